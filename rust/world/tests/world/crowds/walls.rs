//! Movers that walls stop.

use std::f32::consts::TAU;

use ferrokit_world::SolidResponse::{Bounce, Despawn, Slide};
use ferrokit_world::{
    BoundaryCollider, ChainCollider, Collider, Facing, Phase, RigidBody, Transform,
};

use super::*;

#[test]
fn each_response_does_what_it_says() {
    let mut world = space();
    spawn(&mut world, rectangle(20.0, 1000.0), at(115.0, 0.0));
    let [slider, bouncer, doomed] = [Slide, Bounce, Despawn]
        .map(|it| spawn(&mut world, solid(5.0, at(200.0, 50.0), it), Vec2::ZERO));
    let ghost = with(solid(5.0, at(200.0, 50.0), Slide), |it| it.solid_mask = 4);
    let ghost = spawn(&mut world, ghost, Vec2::ZERO);
    assert_eq!(run(&mut world, 60), []);
    assert_near_point(position(&world, slider), at(100.0, 50.0), 0.05);
    assert_eq!(motion(&world, slider).velocity, at(0.0, 50.0));
    assert_near_point(position(&world, bouncer), at(0.0, 50.0), 0.05);
    assert_eq!(motion(&world, bouncer).velocity, at(-200.0, 50.0));
    assert!(!world.contains(doomed));
    assert_near_point(position(&world, ghost), at(200.0, 50.0), 0.05);
}

/// A ball in a box goes where a free one would, folded back into the box.
#[test]
fn bounces_in_a_room_of_tiles_follow_the_mirror_rule() {
    let (mut world, mut dice) = (space(), Dice::new(1));
    build(
        &mut world,
        &["######", "#    #", "#    #", "#    #", "#    #", "######"],
    );
    let shots = Vec::from_iter((0..60).map(|index| {
        let (radius, start) = ([0.0, 2.0, 9.0][index % 3], 96.0 + dice.point(50.0));
        let velocity = dice.point([200.0, 3000.0, 20_000.0][index / 20]);
        let shot = spawn(&mut world, solid(radius, velocity, Bounce), start);
        (shot, radius, start, velocity)
    }));
    run(&mut world, 30);
    for (shot, radius, start, velocity) in shots {
        let (low, width) = (32.0 + radius, 128.0 - 2.0 * radius);
        let fold = |it: f32| low + width - ((it - low).rem_euclid(2.0 * width) - width).abs();
        let tolerance = 0.1 + velocity.length() * 2e-4;
        let expected = (start + velocity * 0.5).map(fold);
        assert_near_point(position(&world, shot), expected, tolerance);
        assert_near_point(motion(&world, shot).velocity.abs(), velocity.abs(), 0.1);
    }
}

#[test]
fn nothing_leaves_a_thin_ring_or_enters_what_stands_in_it_at_any_speed() {
    for seed in 0..6 {
        let (mut world, mut dice) = (space(), Dice::new(seed));
        let centre = dice.point([0.0, 3000.0, 100_000.0][seed as usize % 3]);
        let corner = |it: u8| Vec2::from_angle(f32::from(it) * TAU / 7.0) * 400.0;
        let ring = ChainCollider {
            points: (0..7).map(corner).collect(),
            closed: true,
            ..ChainCollider::default()
        };
        spawn(&mut world, ring, centre);
        let posts = [0, 2, 4].map(|it| centre + corner(it) * 0.5);
        let slab = with(rectangle(120.0, 0.5), |it| it.rotation = 0.7);
        spawn(&mut world, slab, centre + corner(1) * 0.6);
        (posts.iter()).for_each(|it| _ = spawn(&mut world, circle(40.0), *it));
        let movers = Vec::from_iter((0..60).map(|index| {
            let velocity = dice.point(1.0) * 10_f32.powi(2 + index % 7);
            let mut mover = solid(
                [0.0, 1.0, 12.0][dice.below(3)],
                velocity,
                [Slide, Bounce][dice.below(2)],
            );
            (mover.acceleration, mover.separation_radius) = (dice.point(5000.0), 10.0);
            spawn(&mut world, mover, centre + dice.point(60.0))
        }));
        for _ in 0..60 {
            run(&mut world, 1);
            for mover in &movers {
                let (place, radius) = (position(&world, *mover), motion(&world, *mover).hit_radius);
                for side in 0..7 {
                    let inward = (corner(side + 1) - corner(side)).normalize().perp();
                    let depth = (place - centre - corner(side)).dot(inward);
                    assert!(depth > radius - 0.02, "seed {seed}: {depth} from the ring");
                }
                assert!(posts.iter().all(|it| it.distance(place) > 39.98 + radius));
            }
        }
    }
}

#[test]
fn slider_keeps_its_speed_across_seams_and_on_an_endless_floor() {
    for is_endless in [false, true] {
        let mut world = space();
        match is_endless {
            true => _ = spawn(&mut world, BoundaryCollider::default(), Vec2::ZERO),
            false => _ = build(&mut world, &[&"#".repeat(30)]),
        }
        for radius in [0.0, 6.0] {
            let mover = with(solid(radius, at(300.0, 0.0), Slide), |it| {
                it.acceleration.y = 980.0
            });
            let mover = spawn(&mut world, mover, at(10.0, -20.0));
            run(&mut world, 120);
            assert_near_point(position(&world, mover), at(610.0, -radius), 0.05);
        }
    }
}

#[test]
fn crowd_that_is_packed_into_a_room_stays_out_of_its_walls() {
    let mut world = space();
    let blocks = build(&mut world, &["#####", "#   #", "# # #", "#   #", "#####"]);
    let crowd = Vec::from_iter((0..200).map(|_| spawn(&mut world, walker(6.0), tile(1, 1))));
    for _ in 0..40 {
        run(&mut world, 1);
        for place in crowd.iter().map(|it| position(&world, *it)) {
            assert!(clearance(&world, &blocks, place) >= 6.0, "{place}");
            assert!((place - 80.0).abs().max_element() < 48.0, "{place}");
        }
    }
}

#[test]
fn mover_that_is_put_into_a_wall_comes_out_on_the_nearest_side() {
    let mut world = space();
    let blocks = build(&mut world, &["######", "######", "######", "######"]);
    let buried = spawn(&mut world, solid(4.0, Vec2::ZERO, Slide), at(100.0, 40.0));
    let grazing = spawn(
        &mut world,
        solid(4.0, at(0.0, -60.0), Despawn),
        at(50.0, -1.0),
    );
    let doomed = spawn(&mut world, solid(4.0, Vec2::ZERO, Despawn), at(100.0, 40.0));
    run(&mut world, 1);
    assert_near_point(position(&world, buried), at(100.0, -4.0), 0.05);
    assert!(clearance(&world, &blocks, position(&world, grazing)) > 4.0);
    assert!(!world.contains(doomed));
}

#[test]
fn walls_that_come_go_and_change_are_seen_in_the_next_step() {
    let mut world = space();
    let pressing = with(solid(5.0, Vec2::ZERO, Slide), |it| {
        it.acceleration.x = 600.0
    });
    let mover = spawn(&mut world, pressing, Vec2::ZERO);
    run(&mut world, 5);
    let walls = [30.0, 60.0, 90.0, 120.0, 150.0]
        .map(|x| spawn(&mut world, rectangle(10.0, 50.0), at(x, 0.0)));
    let changes: [&dyn Fn(&mut World); 4] = [
        &|world| world.despawn(walls[0]).unwrap(),
        &|world| {
            world
                .edit(walls[1], |it: &mut Collider| it.disabled = true)
                .unwrap()
        },
        &|world| {
            world
                .edit(walls[2], |it: &mut Collider| it.collision_layer = 8)
                .unwrap()
        },
        &|world| world.set_position(walls[3], at(0.0, 500.0)).unwrap(),
    ];
    for (change, stop) in changes.into_iter().zip([20.0, 50.0, 80.0, 110.0]) {
        run(&mut world, 40);
        assert_near(position(&world, mover).x, stop, 0.05);
        change(&mut world);
    }
    run(&mut world, 40);
    assert_near(position(&world, mover).x, 140.0, 0.05);
}

#[test]
fn one_way_wall_stops_only_what_lands_on_it() {
    let mut world = space();
    spawn(
        &mut world,
        with(rectangle(200.0, 10.0), |it| it.one_way = true),
        at(0.0, 5.0),
    );
    let jumper = with(solid(4.0, at(0.0, -500.0), Slide), |it| {
        it.acceleration.y = 980.0
    });
    let jumper = spawn(&mut world, jumper, at(0.0, 60.0));
    let passer = spawn(
        &mut world,
        solid(4.0, at(200.0, 0.0), Despawn),
        at(-150.0, 5.0),
    );
    run(&mut world, 120);
    assert_near(position(&world, jumper).y, -4.0, 0.05);
    assert_near(position(&world, passer).x, 250.0, 0.05);
}

#[test]
fn thin_wall_that_moves_pushes_what_is_in_its_way_however_it_is_moved() {
    for (way, speed) in (0..3).flat_map(|way| [(way, 60.0), (way, 6000.0)]) {
        let mut world = space();
        let driver: Template = match way {
            0 => kinematic(at(speed, 0.0)).into(),
            1 => kinematic(Vec2::ZERO).into(),
            _ => with(Motion::default(), |it| it.velocity.x = speed).into(),
        };
        let wall = (world.spawn(&[driver, rectangle(1.0, 200.0).into()], at(-20.0, 0.0))).unwrap();
        run(&mut world, usize::from(way == 1));
        let [point, slider, bouncer, doomed] =
            [(0.0, Slide), (3.0, Slide), (3.0, Bounce), (3.0, Despawn)]
                .map(|(radius, it)| spawn(&mut world, solid(radius, Vec2::ZERO, it), Vec2::ZERO));
        for _ in 0..40 {
            if way == 1 {
                let next = position(&world, wall) + at(speed * DELTA, 0.0);
                world.set_position(wall, next).unwrap();
            }
            run(&mut world, 1);
            for (mover, reach) in [(point, 0.5), (slider, 3.5), (bouncer, 3.5)] {
                let ahead = position(&world, mover).x - position(&world, wall).x;
                assert!(ahead >= reach - 0.01, "way {way} at {speed}: {ahead} ahead");
            }
        }
        assert_near(
            motion(&world, bouncer).velocity.x,
            2.0 * speed,
            speed * 0.01,
        );
        assert_eq!(motion(&world, slider).velocity, Vec2::ZERO);
        assert!(!world.contains(doomed));
    }
}

#[test]
fn blade_that_turns_sweeps_a_mover_before_it() {
    let mut world = space();
    let hub = with(kinematic(Vec2::ZERO), |it: &mut RigidBody| {
        it.angular_velocity = 12.0
    });
    let blade = (world.spawn(&parts![hub, rectangle(4000.0, 1.0)], Vec2::ZERO)).unwrap();
    let mover = spawn(&mut world, solid(2.0, Vec2::ZERO, Slide), at(100.0, 30.0));
    for _ in 0..30 {
        run(&mut world, 1);
        let ahead = Vec2::from_angle(world.transform(blade).unwrap().rotation).perp();
        assert!(position(&world, mover).dot(ahead) >= 2.49);
    }
}

#[test]
fn press_never_squeezes_a_mover_through_the_level() {
    let mut world = space();
    spawn(&mut world, rectangle(0.5, 1000.0), at(50.0, 0.0));
    let press = parts![kinematic(at(120.0, 0.0)), rectangle(60.0, 200.0)];
    world.spawn(&press, at(-40.0, 0.0)).unwrap();
    let mover = spawn(&mut world, solid(4.0, Vec2::ZERO, Slide), Vec2::ZERO);
    for _ in 0..90 {
        run(&mut world, 1);
        assert!(position(&world, mover).x <= 45.76);
    }
}

#[test]
fn hits_follow_the_bent_way_and_report_a_wall_that_the_mask_holds() {
    let mut world = space();
    let wall = spawn(&mut world, rectangle(10.0, 2000.0), at(107.0, 0.0));
    let mut target = |place| {
        spawn(
            &mut world,
            with(solid(3.0, Vec2::ZERO, Slide), |it| it.collision_layer = 4),
            place,
        )
    };
    let (before, after, _on_the_chord) = (
        target(at(50.0, 50.0)),
        target(at(50.0, 150.0)),
        target(at(0.0, 100.0)),
    );
    let shot = with(solid(2.0, at(12_000.0, 12_000.0), Bounce), |it| {
        it.collision_mask = 5
    });
    spawn(&mut world, shot, Vec2::ZERO);
    let events = run(&mut world, 1);
    let hit = Vec::from_iter(events.iter().map(|it| it.contact.other.entity));
    assert_eq!(hit, [before, wall, after]);
    assert_near_point(events[1].contact.point, at(102.0, 100.0), 0.05);
    assert_eq!(events[1].contact.normal, Vec2::NEG_X);
    assert_eq!(phases(&run(&mut world, 1)), [Phase::Ended; 3]);
}

#[test]
fn acceleration_damping_and_fading_follow_their_formulas() {
    let mut world = space();
    let mut mover =
        |change: fn(&mut Motion)| spawn(&mut world, with(Motion::default(), change), Vec2::ZERO);
    let falling = mover(|it| it.acceleration = at(0.0, 100.0));
    let damped = mover(|it| (it.velocity.x, it.damping) = (100.0, 2.0));
    let fading = mover(|it| (it.lifetime, it.fade_time) = (1.25, 0.5));
    let dying = mover(|it| it.fade_time = 1.25);
    run(&mut world, 30);
    assert_eq!(motion(&world, fading).opacity(), 1.0);
    run(&mut world, 30);
    assert_near_point(position(&world, falling), at(0.0, 50.0), 1.0);
    assert_near(
        motion(&world, damped).velocity.x,
        100.0 * (-2_f32).exp(),
        0.01,
    );
    assert_near(motion(&world, fading).opacity(), 0.5, 1e-3);
    assert_near(motion(&world, dying).opacity(), 0.2, 1e-3);
    run(&mut world, 15);
    assert!(!world.contains(fading) && !world.contains(dying));
}

#[test]
fn mover_faces_where_it_goes_after_a_bounce() {
    let mut world = space();
    spawn(&mut world, rectangle(10.0, 500.0), at(30.0, 0.0));
    let size = with(Transform::default(), |it| it.scale = at(2.0, 2.0));
    let [arrow, bat] = [Facing::Turn, Facing::Flip].map(|facing| {
        let mover = with(solid(2.0, at(100.0, 100.0), Bounce), |it| {
            it.face_velocity = facing
        });
        world.spawn(&parts![size, mover], Vec2::ZERO).unwrap()
    });
    run(&mut world, 1);
    assert_near(world.transform(arrow).unwrap().rotation, TAU / 8.0, 1e-5);
    assert_eq!(world.transform(bat).unwrap().scale, at(2.0, 2.0));
    run(&mut world, 29);
    assert_near(
        world.transform(arrow).unwrap().rotation,
        TAU * 3.0 / 8.0,
        1e-5,
    );
    let bat = world.transform(bat).unwrap();
    assert_eq!((bat.scale, bat.rotation), (at(-2.0, 2.0), 0.0));
    assert_near(bat.position.x, 2.0 * 21.0 - 50.0, 0.05);
}

#[test]
fn own_children_stop_no_mover_and_a_disabled_wall_stops_nobody() {
    let mut world = space();
    let wall = spawn(&mut world, rectangle(10.0, 100.0), at(60.0, 0.0));
    let pressing = with(solid(5.0, Vec2::ZERO, Slide), |it| {
        it.acceleration.x = 600.0
    });
    let mover = spawn(&mut world, pressing, Vec2::ZERO);
    let shield = (world.spawn_child(mover, &parts![circle(6.0)], at(4.0, 0.0))).unwrap();
    run(&mut world, 40);
    assert_near_point(position(&world, shield), at(54.0, 0.0), 0.05);
    world.set_enabled(wall, false).unwrap();
    run(&mut world, 30);
    assert!(position(&world, mover).x > 100.0);
}
