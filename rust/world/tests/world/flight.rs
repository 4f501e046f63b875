//! Free bodies keep their speed, their spin and their drift, in steps of any length.

use std::f32::consts::{PI, TAU};

use ferrokit_world::{Entity, PinJoint, RigidBody, Transform, Value, Vec2, World};

use crate::support::*;

/// How far an entity turns in some steps, if it turns by about `guess` in each.
pub fn turning(world: &mut World, entity: Entity, steps: usize, guess: f32) -> f32 {
    let angle = |world: &World| world.transform(entity).unwrap().rotation;
    let turns = (0..steps).map(|_| {
        let before = angle(world);
        run(world, 1);
        (angle(world) - before - guess + PI).rem_euclid(TAU) - PI + guess
    });
    turns.sum()
}

#[test]
fn free_body_keeps_any_speed_at_any_scale() {
    for (pixels_per_meter, speed) in [(1.0, 900.0), (16.0, 10_000.0), (100.0, 2e6)] {
        let mut world = space();
        let settings = with(world.settings(), |it| {
            it.pixels_per_meter = pixels_per_meter
        });
        world.set_settings(settings).unwrap();
        let shell = ball(&mut world, Vec2::ZERO, at(speed, 0.0));
        run(&mut world, 30);
        assert_eq!(velocity(&world, shell).x, speed);
        assert_near(position(&world, shell).x, speed / 2.0, speed * 1e-4);
    }
}

#[test]
fn free_body_turns_as_fast_as_it_spins() {
    for spin in [10.0, 30.0, 80.0, -200.0, 3000.0] {
        for base in [dynamic(Vec2::ZERO), kinematic(Vec2::ZERO)] {
            let mut world = space();
            let parts = parts![
                with(base, |it| it.angular_velocity = spin),
                rectangle(40.0, 8.0)
            ];
            let wheel = world.spawn(&parts, at(50.0, 0.0)).unwrap();
            let turned = turning(&mut world, wheel, 60, spin * DELTA);
            assert_near(turned, spin, spin.abs() * 0.004);
            assert_eq!(body(&world, wheel).angular_velocity, spin);
            assert_near_point(position(&world, wheel), at(50.0, 0.0), 0.01);
        }
    }
}

#[test]
fn motor_turns_a_wheel_or_an_arm_at_its_target() {
    for (speed, anchor) in [(100.0, 0.0), (-400.0, 0.0), (60.0, 15.0)] {
        let mut world = space();
        let axle = with(PinJoint::default(), |it| {
            (it.motor_enabled, it.motor_target_velocity, it.anchor.x) = (true, speed, anchor)
        });
        let parts = parts![RigidBody::default(), circle(20.0), axle];
        let wheel = world.spawn(&parts, Vec2::ZERO).unwrap();
        run(&mut world, 30);
        let turned = turning(&mut world, wheel, 60, speed * DELTA);
        assert_near(
            turned,
            speed,
            speed.abs() * if anchor == 0.0 { 0.005 } else { 0.03 },
        );
    }
}

#[test]
fn long_step_does_what_as_many_short_ones_do() {
    for delta in [0.05, 0.25, 0.5, 1.0, 10.0] {
        let mut world = earth();
        floor(&mut world);
        let lands = ball(&mut world, at(0.0, -11.0), Vec2::ZERO);
        let falls = ball(&mut world, at(20_000.0, 0.0), Vec2::ZERO);
        world.apply_central_force(falls, at(100.0, 0.0)).unwrap();
        world.step(delta).unwrap();
        assert_near_point(velocity(&world, falls), at(100.0, GRAVITY) * delta, delta);
        let fall = GRAVITY * delta * delta / 2.0;
        assert_near(position(&world, falls).y, fall, GRAVITY * delta / 200.0);
        assert_near(position(&world, lands).y, -10.0, 0.5);
    }
}

#[test]
fn slow_body_drifts_on_above_its_sleep_threshold() {
    for (speed, threshold, sleeps) in [
        (0.0, 2.0, true),
        (1.5, 2.0, true),
        (3.0, 2.0, false),
        (20.0, 30.0, true),
        (0.1, 0.0, false),
    ] {
        let mut world = space();
        let rock = ball(&mut world, Vec2::ZERO, at(speed, 0.0));
        write::<RigidBody>(&mut world, rock, "sleep_threshold", Value::Float(threshold)).unwrap();
        run(&mut world, 120);
        assert_eq!(body(&world, rock).sleeping, sleeps, "at {speed} px/s");
    }
}

#[test]
fn weak_pull_or_slow_turn_keeps_a_free_body_awake() {
    type Stir = fn(&mut RigidBody);
    let stirs: [Stir; 4] = [
        |it| it.gravity_scale = 0.001,
        |it| it.constant_force.x = 0.5,
        |it| it.constant_torque = 0.2,
        |it| it.angular_velocity = 0.3,
    ];
    for (way, stir) in stirs.into_iter().enumerate() {
        let mut world = earth();
        let weightless = with(RigidBody::default(), |it| it.gravity_scale = 0.0);
        let parts = parts![with(weightless, stir), circle(2.0)];
        let mote = world.spawn(&parts, Vec2::ZERO).unwrap();
        run(&mut world, 200);
        assert!(!body(&world, mote).sleeping, "way {way}");
    }
}

#[test]
fn block_follows_a_floor_that_is_nudged() {
    for shift in [at(0.0, -4.0), at(0.0, 0.5), at(3.0, 4.0), at(0.0, 8.0)] {
        for together in [Vec2::ZERO, at(500.0, -300.0)] {
            let mut world = earth();
            let ground = floor(&mut world);
            let parts = parts![RigidBody::default(), rectangle(20.0, 20.0)];
            let block = world.spawn(&parts, at(0.0, -10.0)).unwrap();
            run(&mut world, 60);
            for (entity, shift) in [(ground, shift + together), (block, together)] {
                (world.edit(entity, |it: &mut Transform| it.position += shift)).unwrap();
            }
            run(&mut world, 90);
            assert_near(position(&world, block).y, shift.y + together.y - 10.0, 0.3);
        }
    }
}

#[test]
fn body_that_is_put_or_slides_just_past_a_ledge_falls() {
    for (slides, can_sleep) in [(false, true), (true, true), (true, false)] {
        let mut world = earth();
        (world.spawn(&parts![rectangle(200.0, 20.0)], at(-100.0, 10.0))).unwrap();
        let own = with(RigidBody::default(), |it| it.can_sleep = can_sleep);
        let chip = (world.spawn(&parts![own, rectangle(2.0, 2.0)], at(-1.5, -1.0))).unwrap();
        run(&mut world, 20);
        match slides {
            // Friction stops it after 4 px.
            true => world.apply_central_impulse(chip, at(62.0, 0.0)).unwrap(),
            false => world.set_position(chip, at(2.5, -1.0)).unwrap(),
        }
        run(&mut world, 90);
        assert!(position(&world, chip).y > 100.0, "{slides} {can_sleep}");
    }
}
