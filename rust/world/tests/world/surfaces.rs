//! Restitution and friction against textbook answers.

use std::sync::Mutex;

use ferrokit_world::{Asset, BoxCollider, CircleCollider, Material, RigidBody, Value, Vec2};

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

fn material(id: u64, change: impl FnOnce(&mut Material)) -> Asset {
    Asset::new(id, with(Material::default(), change))
}

/// The friction by which a block slows down on a floor.
fn friction_between(block: Asset, ground: Asset) -> f32 {
    let mut world = earth();
    let floor = floor(&mut world);
    (world.edit(floor, |it: &mut BoxCollider| it.physics_material = ground)).unwrap();
    let shape = with(rectangle(80.0, 20.0), |it| it.physics_material = block);
    let parts = parts![dynamic(at(600.0, 0.0)), shape];
    let block = world.spawn(&parts, at(0.0, -10.0)).unwrap();
    run(&mut world, 30);
    (600.0 - velocity(&world, block).x) / (GRAVITY / 2.0)
}

#[test]
fn materials_use_the_smaller_friction_unless_one_is_rough() {
    let of = |id, friction, rough| material(id, |it| (it.friction, it.rough) = (friction, rough));
    for (block, ground, expected) in [
        (of(1, 0.2, false), of(2, 0.8, false), 0.2),
        (of(1, 0.2, false), of(2, 0.8, true), 0.8),
        (of(1, 0.2, true), of(2, 0.8, false), 0.2),
        (of(1, 0.2, true), of(2, 0.8, true), 0.8),
        (Asset::NONE, of(2, 0.8, false), 0.5),
        (of(1, 0.9, true), Asset::NONE, 0.9),
        (of(1, f32::NAN, false), Asset::NONE, 0.0),
    ] {
        assert_near(friction_between(block, ground), expected, 0.01);
    }
}

#[test]
fn materials_add_their_bounces_unless_one_is_absorbent() {
    for (own, ground, absorbent, expected) in [
        (0.3, 0.4, false, 0.7_f32),
        (0.8, 0.8, false, 1.0),
        (0.8, 0.3, true, 0.5),
        (0.3, 0.8, true, 0.0),
    ] {
        let ball = with(circle(10.0), |it| {
            it.physics_material = material(1, |it| it.bounce = own)
        });
        let found = rebound(200.0, ball, |it| {
            it.physics_material = material(2, |it| (it.bounce, it.absorbent) = (ground, absorbent))
        });
        assert_near(found, expected * expected * 200.0, 12.0);
    }
}

#[test]
fn change_of_a_material_wakes_its_users_also_after_a_restore() {
    for restores in [false, true] {
        let mut world = earth();
        world.set_material_reader(|it| *it.get::<Mutex<Material>>().unwrap().lock().unwrap());
        let shared = Asset::new(1, Mutex::new(Material::default()));
        let slope = with(rectangle(2000.0, 20.0), |it| {
            (it.rotation, it.physics_material) = (0.2, shared.clone())
        });
        world.spawn(&parts![slope], Vec2::ZERO).unwrap();
        let shape = with(rectangle(40.0, 20.0), |it| it.rotation = 0.2);
        let parts = parts![RigidBody::default(), shape];
        let block = world.spawn(&parts, at(0.0, -21.0)).unwrap();
        run(&mut world, 90);
        assert!(body(&world, block).sleeping);

        if restores {
            world.restore(&world.snapshot().unwrap()).unwrap();
        }
        shared
            .get::<Mutex<Material>>()
            .unwrap()
            .lock()
            .unwrap()
            .friction = 0.0;
        run(&mut world, 30);
        assert_near(velocity(&world, block).length(), GRAVITY * 0.1, 2.0);
    }
}

#[test]
fn conveyor_carries_a_block_clockwise_whichever_was_spawned_first() {
    type Drive = fn(&mut BoxCollider);
    let drives: [(Drive, f32, f32); 4] = [
        (|it| it.surface_speed = 80.0, 1.0, 80.0),
        (|it| it.surface_speed = 80.0, -1.0, -80.0),
        (|it| it.constant_linear_velocity.x = -60.0, 1.0, -60.0),
        (|it| it.constant_linear_velocity.x = -60.0, -1.0, -60.0),
    ];
    for (drive, gravity_scale, expected) in drives {
        for belt_first in [false, true] {
            let mut world = earth();
            let belt = parts![with(rectangle(2000.0, 20.0), drive)];
            let body = with(RigidBody::default(), |it| it.gravity_scale = gravity_scale);
            if belt_first {
                world.spawn(&belt, Vec2::ZERO).unwrap();
            }
            let parts = parts![body, rectangle(40.0, 20.0)];
            let block = world.spawn(&parts, at(0.0, -20.0 * gravity_scale)).unwrap();
            if !belt_first {
                world.spawn(&belt, Vec2::ZERO).unwrap();
            }
            run(&mut world, 120);
            assert_near_point(velocity(&world, block), at(expected, 0.0), 0.5);
        }
    }
}

#[test]
fn turning_surface_moves_a_block_at_the_speed_of_its_rim() {
    let mut world = earth();
    let drum = with(circle(2000.0), |it| it.constant_angular_velocity = 0.02);
    world.spawn(&parts![drum], at(0.0, 2000.0)).unwrap();
    let parts = parts![RigidBody::default(), rectangle(60.0, 10.0)];
    let block = world.spawn(&parts, at(0.0, -5.0)).unwrap();
    run(&mut world, 20);
    assert_near(velocity(&world, block).x, 40.0, 2.0);
}
