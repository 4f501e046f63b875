//! Shapes that touch, against one shape with the same surface.

use ferrokit_world::{
    BoundaryCollider, BoxCollider, CapsuleCollider, ChainCollider, Collider, Entity, Filter, Phase,
    PolygonCollider, RigidBody, Template, Transform, Vec2, World,
};

use crate::support::*;

fn polygon(points: impl IntoIterator<Item = Vec2>) -> PolygonCollider {
    with(PolygonCollider::default(), |it| {
        it.points = Vec::from_iter(points)
    })
}

fn chain(points: impl IntoIterator<Item = Vec2>) -> ChainCollider {
    with(ChainCollider::default(), |it| {
        it.points = Vec::from_iter(points)
    })
}

fn block(from: Vec2, to: Vec2) -> BoxCollider {
    with(rectangle(to.x - from.x, to.y - from.y), |it| {
        it.offset = from.midpoint(to)
    })
}

/// Ways to build a floor whose top is at y = 0, from x = -96 to 1,600: the colliders of each entity.
fn floors() -> Vec<(&'static str, Vec<Vec<Template>>)> {
    let xs = || (-3..50).map(|it| it as f32 * 32.0);
    let top = || xs().chain([1600.0]).map(|x| at(x, 0.0));
    let tile = |x| block(at(x, 0.0), at(x + 32.0, 32.0));
    let apart = |parts: Vec<Template>| parts.into_iter().map(|it| vec![it]).collect::<Vec<_>>();
    let tiles = || xs().map(|x| tile(x).into()).collect::<Vec<Template>>();
    let teeth = (0..54)
        .rev()
        .map(|it| at(it as f32 * 32.0 - 96.0, [30.0, 60.0][it % 2]));
    let triangles = xs().flat_map(|x| {
        let (a, b, c) = (at(x, 0.0), at(x + 32.0, 0.0), at(x + 16.0, 20.0));
        parts![polygon([a, b, c]), polygon([b, c + at(32.0, 0.0), c])]
    });
    let mixed = xs().enumerate().map(|(index, x)| match index % 5 {
        0 => tile(x).into(),
        1 => chain([at(x + 32.0, 0.0), at(x, 0.0)]).into(),
        2 => block(at(x - 5.0, 0.0), at(x + 40.0, 3.0)).into(),
        3 => with(tile(x), |it| it.one_way = true).into(),
        _ => polygon([
            at(x, 0.0),
            at(x + 32.0, 0.0),
            at(x + 32.0, 9.0),
            at(x + 9.0, 4.0),
            at(x, 9.0),
        ])
        .into(),
    });
    let thin = |x: f32| [0.0, 2.0].map(|y| block(at(x, y), at(x + 32.0, y + 2.0)).into());
    let uneven = xs().enumerate().map(|(index, x)| {
        block(at(x + 0.01, 0.01 * (index % 2) as f32), at(x + 31.99, 32.0)).into()
    });
    let pairs = xs().flat_map(|x| [at(x, 0.0), at(x + 32.0, 0.0)]);
    vec![
        ("boxes", apart(tiles())),
        ("boxes of one entity", vec![tiles()]),
        (
            "a kinematic body",
            vec![[vec![kinematic(Vec2::ZERO).into()], tiles()].concat()],
        ),
        ("thin layers", apart(xs().flat_map(thin).collect())),
        ("boxes that miss by a hair", apart(uneven.collect())),
        ("triangles", apart(triangles.collect())),
        ("all kinds", apart(mixed.collect())),
        ("a chain", vec![vec![chain(top()).into()]]),
        (
            "a one-sided chain",
            vec![vec![with(chain(top()), |it| it.one_sided = true).into()]],
        ),
        (
            "a disjoint chain",
            vec![vec![with(chain(pairs), |it| it.disjoint = true).into()]],
        ),
        (
            "a concave polygon",
            vec![vec![polygon(top().chain(teeth)).into()]],
        ),
        ("a boundary", vec![vec![BoundaryCollider::default().into()]]),
    ]
}

/// Each reaches 12 px below its centre.
fn sliders() -> [Template; 5] {
    let capsule = with(CapsuleCollider::default(), |it| {
        (it.radius, it.height, it.rotation) = (12.0, 50.0, std::f32::consts::FRAC_PI_2);
    });
    let wedge = [at(-20.0, 12.0), at(20.0, 12.0), at(0.0, -12.0)];
    let arch = [(-20, 12), (-8, 12), (0, 2), (8, 12), (20, 12), (0, -12)];
    parts![
        rectangle(24.0, 24.0),
        circle(12.0),
        capsule,
        polygon(wedge),
        polygon(arch.map(|(x, y)| at(x as f32, y as f32))),
    ]
}

fn lay(world: &mut World, floor: &[Vec<Template>], place: Transform) {
    for parts in floor {
        world
            .spawn(&[&[place.into()], &parts[..]].concat(), Vec2::ZERO)
            .unwrap();
    }
}

fn slippery(world: &mut World, shape: &Template, place: Transform) -> Entity {
    let parts = [place.into(), RigidBody::default().into(), shape.clone()];
    let slider = world.spawn(&parts, Vec2::ZERO).unwrap();
    world
        .edit(slider, |it: &mut Collider| it.friction = 0.0)
        .unwrap();
    slider
}

#[test]
fn body_slides_over_seams_as_over_one_box() {
    let mut faults = Vec::new();
    let ways = [
        (0.0, 200.0, Vec2::ZERO),
        (0.0, -700.0, Vec2::ZERO),
        (0.4, 37.0, Vec2::ZERO),
        (-2.0, 500.0, at(9e3, -7e3)),
    ];
    for (name, floor) in floors() {
        for (index, shape) in sliders().iter().enumerate() {
            for (rotation, speed, position) in ways {
                let (mut world, along) = (earth(), Vec2::from_angle(rotation));
                let settings = with(world.settings(), |it| it.gravity = along.perp() * GRAVITY);
                world.set_settings(settings).unwrap();
                let place = Transform {
                    position,
                    rotation,
                    scale: Vec2::ONE,
                };
                lay(&mut world, &floor, place);
                let start =
                    position + along.rotate(at(if speed > 0.0 { -40.0 } else { 1540.0 }, -12.0));
                let slider = slippery(
                    &mut world,
                    shape,
                    Transform {
                        position: start,
                        ..place
                    },
                );
                run(&mut world, 10);
                world
                    .edit(slider, |it: &mut RigidBody| {
                        it.linear_velocity = along * speed
                    })
                    .unwrap();
                let mut hop = 0.0f32;
                for _ in 0..120 {
                    run(&mut world, 1);
                    hop = hop.max(
                        along
                            .perp_dot(crate::support::position(&world, slider) - start)
                            .abs(),
                    );
                }
                let left = velocity(&world, slider).dot(along);
                if hop > 0.5 || (left / speed - 1.0).abs() > 0.02 {
                    faults.push(format!(
                        "{name}, shape {index}: {left} of {speed} px/s, hop {hop}"
                    ));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn casts_pass_over_seams_and_never_through_them() {
    let all = Filter::default();
    for (name, floor) in floors().into_iter().filter(|it| !it.0.contains("hair")) {
        for (rotation, position) in [
            (0.0, Vec2::ZERO),
            (0.7, at(0.1, 0.3)),
            (-2.0, at(9e3, -7e3)),
        ] {
            let (mut world, along) = (space(), Vec2::from_angle(rotation));
            let place = Transform {
                position,
                rotation,
                scale: Vec2::ONE,
            };
            lay(&mut world, &floor, place);
            let (point, up) = (|x, y| position + along.rotate(at(x, y)), -along.perp());
            for seam in (0..40).map(|it| it as f32 * 32.0) {
                for aside in [0.0, 3.0, -3.0, 50.0, -400.0] {
                    let hit =
                        world.raycast(point(seam - aside, -50.0), point(seam + aside, 50.0), all);
                    let hit = hit
                        .unwrap()
                        .unwrap_or_else(|| panic!("through {name} at {seam}"));
                    assert_near_point(hit.point, point(seam, 0.0), 0.3);
                    assert!(
                        hit.normal.distance(up) < 1e-3,
                        "{name} {rotation} {aside}: {hit:?}"
                    );
                }
            }
            for shape in sliders() {
                let Template::Native(shape) = shape else {
                    unreachable!()
                };
                let start = Transform {
                    position: point(20.0, -12.0),
                    ..place
                };
                let mut cast = |x, y| {
                    world
                        .cast_shape(&*shape, start, along.rotate(at(x, y)), all)
                        .unwrap()
                };
                assert_eq!(cast(900.0, 0.0), None, "{name} {rotation} {shape:?}");
                assert_eq!(cast(0.0, -9.0), None, "{name} {rotation} {shape:?}");
                for aside in [0.0, 2.0, 90.0] {
                    let hit = cast(aside, 20.0).unwrap();
                    assert!(
                        hit.fraction < 1e-3 && hit.normal.distance(up) < 0.02,
                        "{name} {rotation} {aside} {shape:?}: {hit:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn step_in_a_floor_still_stops_a_box() {
    for height in [1.0, 4.0, 40.0] {
        let mut world = earth();
        lay(&mut world, &floors()[0].1, Transform::default());
        world
            .spawn(
                &parts![block(at(96.0, -height), at(128.0, 32.0))],
                Vec2::ZERO,
            )
            .unwrap();
        let slider = slippery(
            &mut world,
            &sliders()[0],
            with(Transform::default(), |it| it.position.y = -12.0),
        );
        world
            .edit(slider, |it: &mut RigidBody| {
                (it.linear_velocity.x, it.fixed_rotation) = (40.0, true)
            })
            .unwrap();
        run(&mut world, 180);
        assert_near_point(position(&world, slider), at(84.0, -12.0), 0.6);
    }
}

#[test]
fn neighbour_hides_a_side_only_from_what_it_stops() {
    let changes: [fn(&mut Collider); 3] = [
        |it| it.sensor = true,
        |it| it.disabled = true,
        |it| (it.collision_layer, it.collision_mask) = (2, 2),
    ];
    for change in changes.into_iter().map(Some).chain([None]) {
        let mut world = space();
        let mut tile = |x| {
            world
                .spawn(&parts![rectangle(64.0, 64.0)], at(x, 0.0))
                .unwrap()
        };
        let [near, _] = [tile(0.0), tile(64.0)];
        run(&mut world, 1);
        match change {
            Some(change) => world.edit(near, change).unwrap(),
            None => world.despawn(near).unwrap(),
        }
        let thrown = ball(&mut world, at(-60.0, 0.0), at(100.0, 0.0));
        run(&mut world, 90);
        assert_near(position(&world, thrown).x, 22.0, 0.6);
    }
}

#[test]
fn ball_rests_in_any_valley() {
    for slope in [0.004, 0.02, 0.3, 1.0, 3.0] {
        let rim = [
            at(-90.0, -90.0 * slope),
            Vec2::ZERO,
            at(90.0, -90.0 * slope),
        ];
        let half = |rim: Vec2| polygon([rim, Vec2::ZERO, at(0.0, 20.0), rim.with_y(20.0)]);
        for parts in [&parts![chain(rim)][..], &parts![half(rim[0]), half(rim[2])]] {
            let (mut world, rest) = (earth(), at(0.0, -2.0 * (1.0f32 + slope * slope).sqrt()));
            world.spawn(parts, Vec2::ZERO).unwrap();
            let restless = with(RigidBody::default(), |it| it.can_sleep = false);
            let marble = world.spawn(&parts![restless, circle(2.0)], rest).unwrap();
            run(&mut world, 120);
            assert_near_point(position(&world, marble), rest, 0.5);
        }
    }
}

#[test]
fn buried_body_comes_out_at_the_nearest_open_side() {
    for shape in parts![rectangle(6.0, 6.0), circle(3.0)] {
        for start in [
            at(0.0, 2.0),
            at(16.0, 7.0),
            at(1.0, 15.0),
            at(32.0, 32.0),
            at(-30.0, 45.0),
        ] {
            let mut world = earth();
            for cell in 0..160 {
                let corner = at((cell % 16 - 8) as f32, (cell / 16) as f32) * 16.0;
                world
                    .spawn(&parts![block(corner, corner + 16.0)], Vec2::ZERO)
                    .unwrap();
            }
            let loot = world
                .spawn(&[RigidBody::default().into(), shape.clone()], start)
                .unwrap();
            run(&mut world, 90);
            assert_near_point(position(&world, loot), start.with_y(-3.0), 3.0);
        }
    }
}

#[test]
fn load_does_not_press_gravel_through_a_chain() {
    let corners = [
        at(-64.0, -640.0),
        at(-64.0, 0.0),
        at(64.0, 0.0),
        at(64.0, -640.0),
    ];
    let fine = (0..=16).map(|it| at(it as f32 * 8.0 - 64.0, 0.0));
    let fine: Vec<_> = [corners[0]]
        .into_iter()
        .chain(fine)
        .chain([corners[3]])
        .collect();
    let mut faults = Vec::new();
    for pit in [
        chain(corners),
        chain(fine),
        with(chain(corners), |it| it.one_sided = true),
    ] {
        for grain in parts![rectangle(6.0, 6.0), circle(3.0), rectangle(3.0, 3.0)] {
            for (mass, height) in [
                (200.0, -130.0),
                (2000.0, -130.0),
                (2e4, -130.0),
                (2000.0, -400.0),
            ] {
                let mut world = earth();
                world.spawn(&parts![pit.clone()], Vec2::ZERO).unwrap();
                let place = |it: i32| {
                    at(
                        ((it % 16) as f32 - 7.6 + 0.3 * (it / 16 % 2) as f32) * 7.5,
                        -3.0 - (it / 16 * 6) as f32,
                    )
                };
                let places: Vec<_> = (0..64).map(place).collect();
                let mut parts = [RigidBody::default().into(), grain.clone()];
                let gravel = world.spawn_batch(&mut parts, &places, |_| ()).unwrap();
                let heavy = with(RigidBody::default(), |it| it.mass = mass);
                world
                    .spawn(&parts![heavy, rectangle(120.0, 60.0)], at(0.0, height))
                    .unwrap();
                run(&mut world, 150);
                let places = gravel.iter().map(|it| position(&world, *it));
                let lost: Vec<_> = places
                    .filter(|it| it.y > 6.0 || it.x.abs() > 70.0)
                    .collect();
                if !lost.is_empty() {
                    faults.push(format!(
                        "{} {:?} {mass} {height}: {lost:?}",
                        pit.points.len(),
                        grain.class().map(|it| it.name)
                    ));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn body_that_is_put_behind_a_chain_stays_there() {
    let mut world = earth();
    world
        .spawn(&parts![chain([at(-99.0, 0.0), at(99.0, 0.0)])], Vec2::ZERO)
        .unwrap();
    let dropped = ball(&mut world, at(0.0, -10.0), Vec2::ZERO);
    run(&mut world, 10);
    world.set_position(dropped, at(0.0, 6.0)).unwrap();
    run(&mut world, 30);
    assert!(position(&world, dropped).y > 100.0);
}

#[test]
fn what_passes_with_a_pixel_to_spare_is_not_touched() {
    let spike = polygon([at(0.0, -8.0), at(3.0, 8.0), at(-3.0, 8.0)]);
    for obstacle in parts![
        circle(8.0),
        rectangle(16.0, 16.0),
        spike,
        chain([at(0.0, -8.0), at(0.0, 8.0)])
    ] {
        for shape in parts![circle(8.0), rectangle(16.0, 16.0)] {
            for speed in [30.0, 100.0, 450.0, 3000.0] {
                for gap in [1.0, 1.5, -4.0] {
                    let mut world = space();
                    world
                        .spawn(std::slice::from_ref(&obstacle), at(40.0, 16.0 + gap))
                        .unwrap();
                    let flying = world
                        .spawn(&[dynamic(at(speed, 0.0)).into(), shape.clone()], Vec2::ZERO)
                        .unwrap();
                    let events = phases(&run(&mut world, 150));
                    let is_untouched = velocity(&world, flying) == at(speed, 0.0);
                    assert_eq!(
                        events.contains(&Phase::Started),
                        gap < 0.0,
                        "{obstacle:?} {shape:?} {speed} {gap}"
                    );
                    assert_eq!(
                        is_untouched,
                        gap > 0.0,
                        "{obstacle:?} {shape:?} {speed} {gap}"
                    );
                }
            }
        }
    }
}
