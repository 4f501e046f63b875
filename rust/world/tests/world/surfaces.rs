//! Restitution and friction against textbook answers.

use ferrokit_world::{BoxCollider, CircleCollider, RigidBody, Value, Vec2};

use crate::support::*;

/// Drops a ball from `height`, and gives how high it comes back.
fn rebound(height: f32, ball: CircleCollider, ground: impl FnOnce(&mut BoxCollider)) -> f32 {
    let mut world = earth();
    let floor = floor(&mut world);
    world.edit(floor, ground).unwrap();
    let parts = parts![RigidBody::default(), ball];
    let ball = world.spawn(&parts, at(0.0, -10.0 - height)).unwrap();
    let (mut has_landed, mut highest) = (false, 0.0_f32);
    for _ in 0..200 {
        run(&mut world, 1);
        has_landed |= velocity(&world, ball).y <= 0.0;
        if has_landed {
            highest = highest.max(-10.0 - position(&world, ball).y);
        }
    }
    highest
}

fn bouncy(restitution: f32, threshold: f32) -> CircleCollider {
    with(circle(10.0), |it| {
        (it.restitution, it.restitution_threshold) = (restitution, threshold)
    })
}

#[test]
fn ball_rebounds_to_restitution_squared_of_its_height() {
    for height in [60.0, 150.0, 200.0, 333.0, 400.0, 900.0] {
        for restitution in [0.0, 0.5, 0.8, 1.0] {
            let found = rebound(height, bouncy(restitution, 50.0), |_| {});
            assert_near(
                found,
                restitution * restitution * height,
                2.0 + height * 0.06,
            );
        }
    }
}

#[test]
fn pair_uses_the_larger_restitution() {
    let found = rebound(400.0, bouncy(0.2, 50.0), |it| it.restitution = 0.5);
    assert_near(found, 100.0, 10.0);
}

#[test]
fn nothing_bounces_under_the_smaller_threshold() {
    // It lands at 443 px/s.
    let drop = |own, floors| {
        rebound(100.0, bouncy(1.0, own), |it| {
            it.restitution_threshold = floors
        })
    };
    assert_near(drop(500.0, 500.0), 0.0, 1.0);
    assert_near(drop(500.0, 400.0), 100.0, 10.0);
    assert_near(drop(400.0, 500.0), 100.0, 10.0);
}

#[test]
fn bouncy_ball_comes_to_rest() {
    let mut world = earth();
    floor(&mut world);
    let parts = parts![RigidBody::default(), bouncy(0.7, 50.0)];
    let ball = world.spawn(&parts, at(0.0, -200.0)).unwrap();
    run(&mut world, 400);
    assert!(body(&world, ball).sleeping);
    assert_near(position(&world, ball).y, -10.0, 0.6);
}

#[test]
fn elastic_balls_of_one_mass_swap_velocities() {
    let mut world = space();
    let mut spawn = |x, speed| {
        let parts = parts![dynamic(at(speed, 0.0)), bouncy(1.0, 0.0)];
        world.spawn(&parts, at(x, 0.0)).unwrap()
    };
    let (cue, target) = (spawn(0.0, 200.0), spawn(100.0, 0.0));
    run(&mut world, 40);
    assert_near_point(velocity(&world, cue), Vec2::ZERO, 2.0);
    assert_near_point(velocity(&world, target), at(200.0, 0.0), 2.0);
}

#[test]
fn sliding_box_slows_by_the_geometric_mean_of_frictions() {
    let mut world = earth();
    let floor = floor(&mut world);
    write::<BoxCollider>(&mut world, floor, "friction", Value::Float(0.9)).unwrap();
    let shape = with(rectangle(80.0, 20.0), |it| it.friction = 0.1);
    let block = world
        .spawn(&parts![dynamic(at(600.0, 0.0)), shape], at(0.0, -10.0))
        .unwrap();
    run(&mut world, 60);
    assert_near(velocity(&world, block).x, 600.0 - 0.3 * GRAVITY, 3.0);
}
