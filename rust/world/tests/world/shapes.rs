//! Bodies against capsules, polygons, chains, one-way platforms and kinematic bodies.

use ferrokit_world::{
    CapsuleCollider, ChainCollider, Phase, PolygonCollider, Template, Transform, Vec2, World,
};

use crate::support::*;

fn polygon(points: &[Vec2]) -> PolygonCollider {
    with(PolygonCollider::default(), |it| it.points = points.to_vec())
}

fn chain(points: &[Vec2]) -> ChainCollider {
    with(ChainCollider::default(), |it| it.points = points.to_vec())
}

fn scaled(x: f32, y: f32) -> Transform {
    with(Transform::default(), |it| it.scale = at(x, y))
}

/// Each has its top at y = 0, from x = -100 to 100.
fn platforms() -> [Template; 3] {
    let notched = [
        at(-100.0, 0.0),
        at(100.0, 0.0),
        at(100.0, 20.0),
        at(0.0, 8.0),
        at(-100.0, 20.0),
    ];
    parts![
        with(rectangle(200.0, 10.0), |it| (it.one_way, it.offset.y) =
            (true, 5.0)),
        with(polygon(&notched), |it| it.one_way = true),
        with(
            chain(&[at(-100.0, 0.0), at(3.0, 0.0), at(100.0, 0.0)]),
            |it| it.one_way = true
        ),
    ]
}

#[test]
fn capsule_rests_on_its_scaled_height() {
    for (scale, height) in [
        (scaled(1.0, 1.0), 15.0),
        (scaled(-2.0, -2.0), 30.0),
        (scaled(1.0, 3.0), 45.0),
    ] {
        let mut world = earth();
        floor(&mut world);
        let upright = with(dynamic(Vec2::ZERO), |it| it.fixed_rotation = true);
        let capsule = world
            .spawn(
                &parts![scale, upright, CapsuleCollider::default()],
                at(0.0, -60.0),
            )
            .unwrap();
        run(&mut world, 90);
        assert_near(position(&world, capsule).y, -height, 0.6);
    }
}

#[test]
fn ball_rests_inside_a_concave_polygon_of_either_winding() {
    let cup = [
        (-50, -60),
        (-30, -60),
        (-30, 0),
        (30, 0),
        (30, -60),
        (50, -60),
        (50, 20),
        (-50, 20),
    ];
    for scale in [scaled(1.0, 1.0), scaled(-1.0, 1.0), scaled(2.0, 0.5)] {
        let mut world = earth();
        let points = cup.map(|(x, y)| at(x as f32, y as f32));
        world
            .spawn(&parts![scale, polygon(&points)], Vec2::ZERO)
            .unwrap();
        let dropped = ball(&mut world, at(5.0, -100.0), Vec2::ZERO);
        run(&mut world, 90);
        assert_near_point(position(&world, dropped), at(5.0, -10.0), 0.6);
    }
}

#[test]
fn outlines_without_an_area_or_with_a_crossing_are_refused() {
    let mut world = World::new();
    let bow = [at(0.0, 0.0), at(30.0, 20.0), at(30.0, 0.0), at(0.0, 9.0)];
    for points in [
        &[][..],
        &[Vec2::ZERO, Vec2::X, Vec2::X * 2.0],
        &bow,
        &[Vec2::X, Vec2::Y, Vec2::NAN],
    ] {
        assert_refused(world.spawn(&parts![polygon(points)], Vec2::ZERO), "points");
    }
    for points in [&[][..], &[Vec2::X], &[Vec2::X, Vec2::X]] {
        assert_refused(world.spawn(&parts![chain(points)], Vec2::ZERO), "points");
    }
    assert_eq!(world.entity_count(), 0);
}

#[test]
fn box_glides_over_the_joints_of_a_one_sided_chain() {
    for scale in [scaled(1.0, 1.0), scaled(-1.0, 1.0)] {
        let mut world = earth();
        let points: Vec<_> = (-50..50).map(|x| at(x as f32 * 16.0, 0.0)).collect();
        let ground = with(chain(&points), |it| {
            (it.one_sided, it.friction) = (true, 0.0)
        });
        world.spawn(&parts![scale, ground], Vec2::ZERO).unwrap();
        let crate_ = world
            .spawn(
                &parts![dynamic(at(200.0, 0.0)), rectangle(20.0, 20.0)],
                at(0.0, -10.0),
            )
            .unwrap();
        run(&mut world, 120);
        assert_near_point(position(&world, crate_), at(400.0, -10.0), 1.0);
    }
}

#[test]
fn one_way_platform_stops_a_fall_at_any_speed() {
    for platform in platforms() {
        for speed in [0.0, 700.0, 20_000.0] {
            for is_older in [true, false] {
                let mut world = earth();
                let early = is_older.then(|| ball(&mut world, at(0.0, -47.0), at(0.0, speed)));
                world
                    .spawn(std::slice::from_ref(&platform), Vec2::ZERO)
                    .unwrap();
                let dropped =
                    early.unwrap_or_else(|| ball(&mut world, at(0.0, -47.0), at(0.0, speed)));
                assert_eq!(
                    phases(&run(&mut world, 60)),
                    [Phase::Started],
                    "{platform:?} {speed}"
                );
                assert_near(position(&world, dropped).y, -10.0, 0.6);
            }
        }
    }
}

#[test]
fn one_way_platform_lets_everything_else_pass_untouched() {
    for platform in platforms() {
        for (from, direction) in [(at(0.0, 60.0), Vec2::NEG_Y), (at(-150.0, 5.0), Vec2::X)] {
            for speed in [60.0, 700.0, 20_000.0] {
                let mut world = space();
                world
                    .spawn(std::slice::from_ref(&platform), Vec2::ZERO)
                    .unwrap();
                let flying = ball(&mut world, from, direction * speed);
                assert_eq!(run(&mut world, 100), [], "{platform:?} {direction} {speed}");
                assert_near_point(
                    position(&world, flying),
                    from + direction * speed * 100.0 * DELTA,
                    0.5,
                );
            }
        }
    }
}

#[test]
fn body_that_gets_only_partly_through_falls_back() {
    let mut world = earth();
    world.spawn(&platforms()[..1], Vec2::ZERO).unwrap();
    let thrown = ball(
        &mut world,
        at(0.0, 45.0),
        at(0.0, -(2.0 * GRAVITY * 50.0).sqrt()),
    );
    run(&mut world, 60);
    assert!(position(&world, thrown).y > 45.0);
}

#[test]
fn mirrored_one_way_platform_faces_down() {
    for (scale, stops_a_fall) in [(scaled(-1.0, 1.0), true), (scaled(1.0, -1.0), false)] {
        let mut world = earth();
        world
            .spawn(&[scale.into(), platforms()[0].clone()], Vec2::ZERO)
            .unwrap();
        let dropped = ball(&mut world, at(0.0, -50.0), Vec2::ZERO);
        run(&mut world, 60);
        assert_eq!(position(&world, dropped).y < 0.0, stops_a_fall);
    }
}

#[test]
fn kinematic_body_slides_to_its_transform_with_its_load() {
    let mut world = earth();
    let platform = world
        .spawn(
            &[kinematic(Vec2::ZERO).into(), platforms()[0].clone()],
            Vec2::ZERO,
        )
        .unwrap();
    let load = world
        .spawn(
            &parts![dynamic(Vec2::ZERO), rectangle(20.0, 20.0)],
            at(0.0, -10.0),
        )
        .unwrap();
    run(&mut world, 200);
    for _ in 0..60 {
        world
            .edit(platform, |it: &mut Transform| it.position += at(1.0, -1.0))
            .unwrap();
        run(&mut world, 1);
    }
    assert_eq!(position(&world, platform), at(60.0, -60.0));
    assert_eq!(velocity(&world, platform), Vec2::ZERO);
    assert_near_point(position(&world, load), at(60.0, -70.0), 4.0);

    world.teleport(platform, at(900.0, -60.0)).unwrap();
    run(&mut world, 30);
    assert!(position(&world, load).x < 120.0 && position(&world, load).y > 0.0);
}
