//! Constant forces, centres of mass, explosions and force zones against textbook answers.

use ferrokit_world::{BoxCollider, Entity, ForceZone, RigidBody, Template, Value, Vec2, World};

use crate::support::*;

#[test]
fn constant_force_lasts_beside_those_of_one_step() {
    let mut world = space();
    let own = with(RigidBody::default(), |it| {
        (it.mass, it.constant_force, it.constant_torque) = (2.0, at(120.0, 0.0), 300.0)
    });
    let rocket = world.spawn(&parts![own, circle(10.0)], Vec2::ZERO).unwrap();
    world.apply_central_force(rocket, at(0.0, 1200.0)).unwrap();
    run(&mut world, 60);
    assert_near_point(velocity(&world, rocket), at(60.0, 10.0), 0.01);
    assert_near(body(&world, rocket).angular_velocity, 3.0, 0.01);

    world.apply_central_force(rocket, at(0.0, 1200.0)).unwrap();
    (world.edit(rocket, |it: &mut RigidBody| it.constant_force = Vec2::ZERO)).unwrap();
    run(&mut world, 60);
    assert_near_point(velocity(&world, rocket), at(60.0, 20.0), 0.01);
}

#[test]
fn constant_force_wakes_a_body_and_lets_it_sleep_against_a_floor() {
    let mut world = space();
    floor(&mut world);
    let own = ball(&mut world, at(0.0, -50.0), Vec2::ZERO);
    run(&mut world, 60);
    write::<RigidBody>(
        &mut world,
        own,
        "constant_force",
        Value::Vector(at(0.0, 500.0)),
    )
    .unwrap();
    run(&mut world, 120);
    assert!(body(&world, own).sleeping);
    assert_near(position(&world, own).y, -10.0, 0.5);
}

#[test]
fn forces_add_up_until_a_step_or_until_they_are_dropped() {
    let mut world = space();
    let balls = [0.0, 100.0].map(|y| ball(&mut world, at(0.0, y), Vec2::ZERO));
    for drops in [true, false] {
        for index in 0..1000 {
            (world.apply_central_force(balls[index % 2], at(6.0, 0.0))).unwrap();
        }
        if drops {
            world.drop_forces();
        }
        run(&mut world, 2);
    }
    assert_near(velocity(&world, balls[0]).x, 50.0, 0.01);
    assert_near(velocity(&world, balls[1]).x, 50.0, 0.01);
}

#[test]
fn body_turns_around_its_centre_of_mass() {
    for (centre, custom, expected) in [
        (at(30.0, 0.0), false, at(30.0, 0.0)),
        (Vec2::ZERO, false, at(10.0, 0.0)),
        (Vec2::ZERO, true, Vec2::ZERO),
    ] {
        let mut world = space();
        let own = with(RigidBody::default(), |it| {
            (it.mass, it.angular_velocity) = (2.0, 3.0)
        });
        let shape = with(circle(10.0), |it| it.offset.x = 10.0);
        let top = world.spawn(&parts![own, shape], Vec2::ZERO).unwrap();
        let set =
            |it: &mut RigidBody| (it.center_of_mass, it.custom_center_of_mass) = (centre, custom);
        world.edit(top, set).unwrap();
        run(&mut world, 40);
        let turn = Vec2::from_angle(world.transform(top).unwrap().rotation);
        assert_near_point(
            position(&world, top) + turn.rotate(expected),
            expected,
            0.01,
        );
        let mut ask = |method| call::<RigidBody>(&mut world, top, method, &[]).unwrap();
        assert_eq!(ask("get_effective_center_of_mass"), Value::Vector(expected));
        let (Value::Float(mass), Value::Float(inertia)) =
            (ask("get_effective_mass"), ask("get_inertia"))
        else {
            panic!("both are numbers");
        };
        assert_near(mass as f32, 2.0, 1e-4);
        assert_near(
            inertia as f32,
            100.0 + 2.0 * (expected.x - 10.0).powi(2),
            0.01,
        );
    }
}

#[test]
fn explosion_fades_with_the_distance_to_each_body() {
    let (mut world, mut dice) = (space(), Dice::new(5));
    let spawn = |_| {
        let own = with(RigidBody::default(), |it| {
            (it.mass, it.sleeping) = (dice.between(1.0, 5.0), dice.below(2) == 0)
        });
        let (radius, layer) = (dice.between(2.0, 30.0), 1 + dice.below(2) as u32);
        let shape = with(circle(radius), |it| it.collision_layer = layer);
        let parts = parts![own, shape.clone(), shape];
        (
            world.spawn(&parts, dice.point(300.0)).unwrap(),
            radius,
            layer,
        )
    };
    let balls = Vec::from_iter((0..300).map(spawn));
    let centre = at(20.0, -30.0);
    let count = world.apply_radial_impulse(centre, 200.0, 500.0, 1).unwrap();
    let mut expected_count = 0;
    for (entity, radius, layer) in balls {
        let away = position(&world, entity) - centre;
        let share = (1.0 - (away.length() - radius) / 200.0).clamp(0.0, 1.0);
        let share = if layer == 1 { share } else { 0.0 };
        expected_count += usize::from(share > 0.0);
        let it = body(&world, entity);
        assert_near_point(
            it.linear_velocity * it.mass,
            away.normalize() * 500.0 * share,
            0.05,
        );
    }
    assert_eq!(count, expected_count);
    assert_refused(world.apply_radial_impulse(centre, -1.0, 1.0, 1), "radius");
    assert_refused(
        world.apply_radial_impulse(centre, 1.0, f32::NAN, 1),
        "impulse",
    );
}

/// A zone of 2,000 px square whose top is at y = 0.
fn zone(world: &mut World, change: impl FnOnce(&mut ForceZone)) -> Entity {
    let sensor = with(rectangle(2000.0, 2000.0), |it| it.sensor = true);
    let parts = parts![with(ForceZone::default(), change), sensor];
    world.spawn(&parts, at(0.0, 1000.0)).unwrap()
}

#[test]
fn zones_add_their_gravities_for_what_their_masks_hold() {
    let mut world = earth();
    zone(&mut world, |it| {
        (it.gravity, it.gravity_direction) = (100.0, at(5.0, 0.0))
    });
    zone(&mut world, |it| {
        (it.gravity, it.replace_gravity) = (-50.0, true)
    });
    let inside = ball(&mut world, at(0.0, 500.0), Vec2::ZERO);
    let outside = ball(&mut world, at(2000.0, 500.0), Vec2::ZERO);
    let unseen = with(circle(10.0), |it| it.collision_layer = 2);
    let unseen = (world.spawn(&parts![RigidBody::default(), unseen], at(300.0, 500.0))).unwrap();
    run(&mut world, 30);
    assert_near_point(velocity(&world, inside), at(50.0, -25.0), 0.01);
    for entity in [outside, unseen] {
        assert_near_point(velocity(&world, entity), at(0.0, GRAVITY / 2.0), 0.01);
    }
}

#[test]
fn moon_keeps_its_orbit_around_a_point() {
    let mut world = space();
    zone(&mut world, |it| {
        (it.gravity, it.gravity_point, it.gravity_point_unit_distance) = (1600.0, true, 100.0)
    });
    // At 400 px the pull is 100 px/s², which holds a moon at 200 px/s.
    let moon = ball(&mut world, at(400.0, 1000.0), at(0.0, 200.0));
    for _ in 0..40 {
        run(&mut world, 60);
        assert_near(position(&world, moon).distance(at(0.0, 1000.0)), 400.0, 4.0);
    }
}

#[test]
fn drag_brings_a_body_to_the_flow_however_strong_it_is() {
    for (damp, left) in [(1.0, 0.37), (1e6, 0.0)] {
        let mut world = space();
        zone(&mut world, |it| {
            (it.linear_damp, it.angular_damp, it.flow_velocity) = (damp, damp, at(50.0, 0.0))
        });
        let leaf = ball(&mut world, at(0.0, 500.0), at(150.0, 0.0));
        write::<RigidBody>(&mut world, leaf, "angular_velocity", Value::Float(10.0)).unwrap();
        run(&mut world, 60);
        assert_near_point(velocity(&world, leaf), at(50.0 + 100.0 * left, 0.0), 0.5);
        assert_near(body(&world, leaf).angular_velocity, 10.0 * left, 0.05);
    }
}

fn water(it: &mut ForceZone) {
    (it.fluid_density, it.linear_damp, it.angular_damp) = (10.0, 4.0, 4.0);
}

#[test]
fn float_sinks_until_it_displaces_its_weight() {
    let mut dice = Dice::new(11);
    for round in 0..12 {
        let mut world = earth();
        zone(&mut world, water);
        let (height, share) = (dice.between(10.0, 40.0), dice.between(0.05, 0.9));
        let (shape, area, depth): (Template, _, _) = if round % 2 == 0 {
            let width = height * dice.between(2.0, 6.0);
            (
                rectangle(width, height).into(),
                width * height * share,
                height * share,
            )
        } else {
            // The area of a circle's segment.
            let (radius, half_angle) = (height / 2.0, (1.0 - 2.0 * share).acos());
            let area = radius * radius * (half_angle - (half_angle * 2.0).sin() / 2.0);
            (circle(radius).into(), area, height * share)
        };
        let own = with(RigidBody::default(), |it| {
            (it.mass, it.angular_velocity) = (area * 10.0 / 1e4, 0.3)
        });
        let place = at(0.0, dice.between(-100.0, 100.0));
        let float = world.spawn(&[own.into(), shape], place).unwrap();
        run(&mut world, 1500);
        assert!(body(&world, float).sleeping, "round {round}");
        assert_near(position(&world, float).y + height / 2.0, depth, 0.6);
    }
}

#[test]
fn sleeper_wakes_when_its_zone_comes_changes_or_goes() {
    type Change = fn(&mut World, Entity);
    let changes: [Change; 6] = [
        |world, lake| world.despawn(lake).unwrap(),
        |world, lake| world.set_position(lake, at(0.0, 1100.0)).unwrap(),
        |world, lake| world.remove(find::<ForceZone>(world, lake)).unwrap(),
        |world, lake| (world.edit(lake, |it: &mut ForceZone| it.fluid_density = 1.0)).unwrap(),
        |world, lake| (world.edit(lake, |it: &mut BoxCollider| it.disabled = true)).unwrap(),
        |world, _| _ = zone(world, |it| it.gravity = -5000.0),
    ];
    for (way, change) in changes.into_iter().enumerate() {
        let mut world = earth();
        let lake = zone(&mut world, water);
        let parts = parts![RigidBody::default(), rectangle(100.0, 20.0)];
        let raft = world.spawn(&parts, Vec2::ZERO).unwrap();
        run(&mut world, 60);
        world
            .restore(&through_bytes(&world.snapshot().unwrap()))
            .unwrap();
        run(&mut world, 1);
        assert!(body(&world, raft).sleeping);
        change(&mut world, lake);
        run(&mut world, 2);
        assert!(!body(&world, raft).sleeping, "way {way}");
    }
}

#[test]
fn sleeper_that_is_hit_is_weightless_at_once() {
    let mut world = earth();
    zone(&mut world, |it| it.replace_gravity = true);
    let target = ball(&mut world, at(0.0, 500.0), Vec2::ZERO);
    ball(&mut world, at(-200.0, 500.0), at(100.0, 0.0));
    run(&mut world, 150);
    assert_near_point(velocity(&world, target), at(50.0, 0.0), 0.1);
}
