//! Rigid bodies against textbook answers.

use std::f32::consts::PI;

use ferrokit_world::{
    BodyType, BoxCollider, CircleCollider, Entity, Error, RigidBody, Settings, Sprite, Transform,
    Value, Vec2, World,
};

use crate::support::*;

fn spawn_box(world: &mut World, body: RigidBody) -> Entity {
    let parts = parts![body, rectangle(100.0, 100.0)];
    world.spawn(&parts, Vec2::ZERO).unwrap()
}

fn weighing(mass: f32) -> RigidBody {
    with(RigidBody::default(), |it| it.mass = mass)
}

fn effective_mass(world: &mut World, entity: Entity) -> f32 {
    match call::<RigidBody>(world, entity, "get_effective_mass", &[]) {
        Ok(Value::Float(mass)) => mass as f32,
        other => panic!("{other:?} is no mass"),
    }
}

#[test]
fn free_fall_covers_half_g_t_squared() {
    let mut world = earth();
    let ball = ball(&mut world, Vec2::ZERO, Vec2::ZERO);
    run(&mut world, 120);
    assert_near(velocity(&world, ball).y, GRAVITY * 2.0, 0.1);
    assert_near_point(position(&world, ball), at(0.0, GRAVITY * 2.0), 5.0);
}

#[test]
fn gravity_scale_scales_the_fall_of_a_body_without_a_collider() {
    let mut world = earth();
    let parts = parts![with(weighing(7.0), |it| it.gravity_scale = -0.5)];
    let balloon = world.spawn(&parts, Vec2::ZERO).unwrap();
    run(&mut world, 60);
    assert_near(velocity(&world, balloon).y, -GRAVITY / 2.0, 0.1);
}

#[test]
fn impulse_changes_velocity_by_impulse_over_mass_at_once() {
    let mut world = space();
    let block = spawn_box(&mut world, weighing(4.0));
    world
        .apply_central_impulse(block, at(400.0, -80.0))
        .unwrap();
    assert_near_point(velocity(&world, block), at(100.0, -20.0), 1e-3);
    run(&mut world, 60);
    assert_near_point(position(&world, block), at(100.0, -20.0), 0.01);

    write::<RigidBody>(&mut world, block, "mass", Value::Float(0.5)).unwrap();
    world.apply_central_impulse(block, at(0.0, 10.0)).unwrap();
    assert_near_point(velocity(&world, block), at(100.0, 0.0), 1e-3);
}

#[test]
fn square_metre_of_density_one_weighs_a_kilogram() {
    let mut world = space();
    let by_density = with(weighing(9.0), |it| it.mass_from_density = true);
    let block = spawn_box(&mut world, by_density);
    assert_near(effective_mass(&mut world, block), 1.0, 1e-5);

    write::<BoxCollider>(&mut world, block, "density", Value::Float(3.0)).unwrap();
    assert_near(effective_mass(&mut world, block), 3.0, 1e-5);
    write::<Transform>(&mut world, block, "scale", Value::Vector(at(-2.0, 1.0))).unwrap();
    assert_near(effective_mass(&mut world, block), 6.0, 1e-5);
    let disc = world.add(block, &circle(100.0).into()).unwrap();
    assert_near(effective_mass(&mut world, block), 6.0 + 2.0 * PI, 0.05);
    world.remove(disc).unwrap();
    let settings = with(world.settings(), |it| it.pixels_per_meter = 50.0);
    world.set_settings(settings).unwrap();
    run(&mut world, 1);
    assert_near(effective_mass(&mut world, block), 24.0, 1e-4);
}

#[test]
fn mass_stays_while_colliders_come_and_go() {
    let mut world = space();
    let block = spawn_box(&mut world, weighing(5.0));
    let check = |world: &mut World| {
        assert_near(effective_mass(world, block), 5.0, 1e-4);
        run(world, 1);
        assert_near(effective_mass(world, block), 5.0, 1e-4);
    };
    for (field, on) in [("sensor", true), ("sensor", false), ("disabled", true)] {
        write::<BoxCollider>(&mut world, block, field, Value::Bool(on)).unwrap();
        check(&mut world);
    }
    world.remove(find::<BoxCollider>(&world, block)).unwrap();
    check(&mut world);
    world.add(block, &circle(3.0).into()).unwrap();
    check(&mut world);
}

#[test]
fn off_centre_impulse_turns_by_torque_over_inertia() {
    let mut world = space();
    let parts = parts![weighing(3.0), rectangle(100.0, 100.0)];
    let inertia = 3.0 * (100.0 * 100.0 + 100.0 * 100.0) / 12.0;
    let [first, second] = [500.0, 900.0].map(|x| world.spawn(&parts, at(x, 70.0)).unwrap());
    world
        .apply_impulse_at(first, at(0.0, 30.0), at(550.0, 70.0))
        .unwrap();
    let arguments = [
        Value::Vector(at(0.0, 30.0)),
        Value::Vector(at(50.0, 0.0)),
        Value::Bool(true),
    ];
    call::<RigidBody>(&mut world, second, "apply_impulse", &arguments).unwrap();
    for block in [first, second] {
        assert_near_point(velocity(&world, block), at(0.0, 10.0), 1e-4);
        assert_near(
            body(&world, block).angular_velocity,
            50.0 * 30.0 / inertia,
            1e-5,
        );
    }
    run(&mut world, 60);
    assert_near(world.transform(first).unwrap().rotation, 0.3, 1e-3);
}

#[test]
fn fixed_rotation_ignores_torque_and_keeps_its_angle() {
    let mut world = space();
    let block = spawn_box(
        &mut world,
        with(weighing(1.0), |it| it.fixed_rotation = true),
    );
    write::<Transform>(&mut world, block, "rotation", Value::Float(4.0)).unwrap();
    world
        .apply_impulse_at(block, at(0.0, 30.0), at(50.0, 0.0))
        .unwrap();
    run(&mut world, 10);
    assert_eq!(world.transform(block).unwrap().rotation, 4.0);
}

#[test]
fn forces_and_torques_add_up_and_last_one_step() {
    let mut world = space();
    let block = spawn_box(&mut world, weighing(2.0));
    world.apply_central_force(block, at(700.0, 0.0)).unwrap();
    world.apply_central_force(block, at(500.0, 0.0)).unwrap();
    world.apply_torque(block, 200_000.0).unwrap();
    assert_eq!(velocity(&world, block), Vec2::ZERO);
    for _ in 0..3 {
        run(&mut world, 1);
        assert_near_point(velocity(&world, block), at(10.0, 0.0), 1e-3);
        assert_near(body(&world, block).angular_velocity, 1.0, 1e-4);
    }
}

#[test]
fn damping_leaves_exp_of_minus_damp_after_a_second() {
    let mut world = space();
    let damped = with(dynamic(at(1000.0, 0.0)), |it| {
        (it.linear_damp, it.angular_damp, it.angular_velocity) = (1.0, 2.0, 10.0);
    });
    let block = spawn_box(&mut world, damped);
    run(&mut world, 60);
    assert_near(velocity(&world, block).x, 1000.0 * (-1.0_f32).exp(), 5.0);
    assert_near(
        body(&world, block).angular_velocity,
        10.0 * (-2.0_f32).exp(),
        0.06,
    );
}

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

#[test]
fn fast_body_does_not_pass_a_thin_wall() {
    let mut world = space();
    world
        .spawn(&parts![rectangle(1.0, 500.0)], at(1000.0, 0.0))
        .unwrap();
    let bullet = ball(&mut world, Vec2::ZERO, at(20_000.0, 0.0));
    let events = run(&mut world, 10);
    assert_near(position(&world, bullet).x, 989.5, 2.0);
    assert_near_point(events[0].contact.relative_velocity, at(20_000.0, 0.0), 1.0);
}

#[test]
fn kinematic_body_follows_its_velocity_and_writes_alone() {
    let mut world = earth();
    let platform = spawn_box(&mut world, kinematic(at(60.0, 0.0)));
    world
        .apply_central_impulse(platform, at(0.0, 100.0))
        .unwrap();
    run(&mut world, 60);
    assert_near_point(position(&world, platform), at(60.0, 0.0), 1e-3);
    write::<Transform>(
        &mut world,
        platform,
        "position",
        Value::Vector(at(0.0, 5.0)),
    )
    .unwrap();
    run(&mut world, 2);
    assert_near_point(position(&world, platform), at(2.0, 5.0), 1e-3);
    assert_eq!(velocity(&world, platform), at(60.0, 0.0));
}

#[test]
fn platform_moved_by_writes_carries_its_load_and_a_teleport_does_not() {
    let mut world = earth();
    let platform = spawn_box(&mut world, kinematic(Vec2::ZERO));
    let parts = parts![RigidBody::default(), rectangle(20.0, 20.0)];
    let load = world.spawn(&parts, at(0.0, -60.0)).unwrap();
    run(&mut world, 60);
    world.teleport(platform, at(10.0, 0.0)).unwrap();
    run(&mut world, 60);
    assert_near(position(&world, load).x, 0.0, 0.5);
    for _ in 0..100 {
        world
            .edit(platform, |it: &mut Transform| it.position.x += 1.0)
            .unwrap();
        run(&mut world, 1);
    }
    assert_near_point(position(&world, load), at(96.5, -60.0), 2.0);
}

#[test]
fn body_type_and_the_body_itself_can_change() {
    let mut world = earth();
    let block = spawn_box(
        &mut world,
        with(dynamic(at(30.0, 0.0)), |it| it.body_type = BodyType::Static),
    );
    run(&mut world, 10);
    assert_eq!(position(&world, block), Vec2::ZERO);
    world
        .edit(block, |it: &mut RigidBody| it.body_type = BodyType::Dynamic)
        .unwrap();
    run(&mut world, 60);
    assert_near_point(velocity(&world, block), at(30.0, GRAVITY), 0.1);

    world.remove(find::<RigidBody>(&world, block)).unwrap();
    let stopped_at = position(&world, block);
    run(&mut world, 10);
    assert_eq!(position(&world, block), stopped_at);
    let refused = world.apply_central_impulse(block, Vec2::X);
    assert_eq!(refused, Err(Error::Missing("KitRigidBody2D")));
    world.add(block, &RigidBody::default().into()).unwrap();
    run(&mut world, 60);
    assert_near_point(velocity(&world, block), at(0.0, GRAVITY), 0.1);
}

/// A floor and two boxes, one on the other, asleep.
fn sleeping_stack() -> (World, [Entity; 3]) {
    let mut world = earth();
    let floor = floor(&mut world);
    let parts = parts![RigidBody::default(), rectangle(20.0, 20.0)];
    let [lower, upper] = [-10.0, -30.0].map(|y| world.spawn(&parts, at(0.0, y)).unwrap());
    run(&mut world, 90);
    assert!(body(&world, lower).sleeping && body(&world, upper).sleeping);
    assert_eq!(world.awake_count(), 0);
    (world, [floor, lower, upper])
}

#[test]
fn sleeping_body_falls_when_its_support_goes() {
    type Undermine = fn(&mut World, Entity, Entity);
    let ways: [Undermine; 9] = [
        |world, floor, _| world.despawn(floor).unwrap(),
        |world, _, lower| world.despawn(lower).unwrap(),
        |world, floor, _| world.teleport(floor, at(0.0, 900.0)).unwrap(),
        |world, _, lower| world.teleport(lower, at(500.0, -10.0)).unwrap(),
        |world, floor, _| world.remove(find::<BoxCollider>(world, floor)).unwrap(),
        |world, _, lower| world.remove(find::<BoxCollider>(world, lower)).unwrap(),
        |world, floor, _| {
            world
                .edit(floor, |it: &mut BoxCollider| it.disabled = true)
                .unwrap()
        },
        |world, floor, _| {
            world
                .edit(floor, |it: &mut BoxCollider| it.sensor = true)
                .unwrap()
        },
        |world, floor, _| {
            let leave = |it: &mut BoxCollider| (it.collision_layer, it.collision_mask) = (2, 2);
            world.edit(floor, leave).unwrap();
        },
    ];
    for (way, undermine) in ways.into_iter().enumerate() {
        let (mut world, [floor, lower, upper]) = sleeping_stack();
        undermine(&mut world, floor, lower);
        // A write must not pass on a `sleeping` that is no longer true.
        write::<RigidBody>(&mut world, upper, "linear_damp", Value::Float(0.01)).unwrap();
        world.add(upper, &Sprite::default().into()).unwrap();
        run(&mut world, 10);
        assert!(!body(&world, upper).sleeping, "way {way}");
        assert!(position(&world, upper).y > -20.0, "way {way}");
    }
}

#[test]
fn sleeping_body_that_loses_its_collider_falls() {
    let (mut world, [_, lower, _]) = sleeping_stack();
    world.remove(find::<BoxCollider>(&world, lower)).unwrap();
    assert!(!body(&world, lower).sleeping);
    run(&mut world, 10);
    assert!(position(&world, lower).y > 0.0);
}

#[test]
fn writes_that_can_move_a_sleeping_body_wake_it() {
    for (field, value) in [
        ("sleeping", Value::Bool(false)),
        ("can_sleep", Value::Bool(false)),
        ("gravity_scale", Value::Float(-1.0)),
        ("linear_velocity", Value::Vector(at(0.0, -100.0))),
        ("angular_velocity", Value::Float(3.0)),
    ] {
        let mut world = earth();
        floor(&mut world);
        let ball = ball(&mut world, at(0.0, -10.0), Vec2::ZERO);
        run(&mut world, 90);
        write::<RigidBody>(&mut world, ball, field, value).unwrap();
        assert!(!body(&world, ball).sleeping, "{field}");
        run(&mut world, 5);
        assert!(!body(&world, ball).sleeping, "{field}");
        assert_eq!(world.awake_count(), 1, "{field}");
    }
}

#[test]
fn impulse_wakes_the_stack_unless_told_not_to() {
    let (mut world, [_, lower, upper]) = sleeping_stack();
    let mut push = |wake| {
        let arguments = [Value::Vector(at(0.0, -400.0)), Value::Bool(wake)];
        call::<RigidBody>(&mut world, lower, "apply_central_impulse", &arguments).unwrap();
        run(&mut world, 5);
        (
            body(&world, upper).sleeping,
            position(&world, upper).y < -35.0,
        )
    };
    assert_eq!(push(false), (true, false));
    assert_eq!(push(true), (false, true));
}

#[test]
fn body_put_to_sleep_hangs_in_the_air_until_it_is_hit() {
    let mut world = earth();
    let born_asleep = spawn_box(&mut world, with(weighing(1.0), |it| it.sleeping = true));
    let lulled = ball(&mut world, at(500.0, 0.0), Vec2::ZERO);
    ball(&mut world, at(0.0, -300.0), Vec2::ZERO);
    run(&mut world, 5);
    write::<RigidBody>(&mut world, lulled, "sleeping", Value::Bool(true)).unwrap();
    let lulled_at = position(&world, lulled);
    run(&mut world, 15);
    assert_eq!(position(&world, born_asleep), Vec2::ZERO);
    run(&mut world, 40);
    assert!(position(&world, born_asleep).y > 20.0 && !body(&world, born_asleep).sleeping);
    assert_eq!(position(&world, lulled), lulled_at);
}

#[test]
fn new_gravity_wakes_everything() {
    let (mut world, [_, _, upper]) = sleeping_stack();
    let settings = with(world.settings(), |it| it.gravity.y = -GRAVITY);
    world.set_settings(settings).unwrap();
    run(&mut world, 30);
    assert_near(velocity(&world, upper).y, -GRAVITY / 2.0, 10.0);
}

#[test]
fn pyramid_stands() {
    let mut world = World::new();
    floor(&mut world);
    let place =
        |row: i32, column: i32| at((column * 20 + row * 10) as f32, (-10 - row * 20) as f32);
    let places: Vec<_> = (0..20)
        .flat_map(|row| (0..20 - row).map(move |it| place(row, it)))
        .collect();
    let mut parts = parts![RigidBody::default(), rectangle(20.0, 20.0)];
    let boxes = world.spawn_batch(&mut parts, &places, |_| {}).unwrap();
    run(&mut world, 180);
    for (block, place) in boxes.into_iter().zip(places) {
        assert_near_point(position(&world, block), place, 4.0);
    }
    assert_eq!(world.awake_count(), 0);
}

#[test]
fn bad_values_are_refused_and_change_nothing() {
    let mut world = earth();
    let ball = ball(&mut world, Vec2::ZERO, Vec2::ZERO);
    let before = world.checksum();
    for bad in [f32::NAN, f32::INFINITY, -1e20] {
        let (number, vector) = (Value::Float(bad.into()), Value::Vector(at(0.0, bad)));
        assert_refused(world.spawn(&[], at(bad, 0.0)), "position");
        assert_refused(world.teleport(ball, at(bad, 0.0)), "position");
        assert_refused(world.spawn(&parts![circle(bad)], Vec2::ZERO), "radius");
        assert_refused(world.apply_central_impulse(ball, at(bad, 0.0)), "impulse");
        assert_refused(world.apply_torque(ball, bad), "torque");
        assert_refused(world.step(bad), "delta");
        assert_refused(
            write::<Transform>(&mut world, ball, "rotation", number),
            "rotation",
        );
        assert_refused(
            write::<RigidBody>(&mut world, ball, "linear_velocity", vector),
            "linear_velocity",
        );
        let settings = Settings {
            gravity: at(bad, 0.0),
            ..world.settings()
        };
        assert_refused(world.set_settings(settings), "gravity");
    }
    let flat = Value::Vector(at(1.0, 0.0));
    assert_refused(write::<Transform>(&mut world, ball, "scale", flat), "scale");
    assert_refused(
        write::<CircleCollider>(&mut world, ball, "radius", Value::Int(0)),
        "radius",
    );
    assert_refused(
        write::<RigidBody>(&mut world, ball, "mass", Value::Bool(true)),
        "mass",
    );
    assert_refused(
        write::<RigidBody>(&mut world, ball, "body_type", Value::Int(3)),
        "body_type",
    );
    assert_refused(world.edit(ball, |it: &mut RigidBody| it.mass = 0.0), "mass");
    assert_refused(world.step(0.0), "delta");
    assert_refused(world.set_threads(-1), "threads");
    assert_eq!(world.checksum(), before);
}

#[test]
fn extreme_values_leave_the_world_running_and_writable() {
    let mut world = earth();
    let mut entities = Vec::new();
    for (index, size) in [0.001, 1.0, 1e6].into_iter().enumerate() {
        for scale in [1e-5, 1e4] {
            for (mass, place) in [(0.001, 1e9), (1e9, -1e9), (1.0, 0.0)] {
                let transform = with(Transform::default(), |it| it.scale = Vec2::splat(scale));
                let body = with(dynamic(Vec2::splat(place)), |it| {
                    (it.mass, it.angular_velocity, it.mass_from_density) =
                        (mass, place, index == 1);
                });
                let parts = parts![transform, body, rectangle(size, size)];
                entities.push(world.spawn(&parts, Vec2::splat(place)).unwrap());
            }
        }
    }
    for delta in [1e-7, DELTA, 10.0, DELTA] {
        for entity in &entities {
            world
                .apply_impulse_at(*entity, Vec2::splat(1e9), at(-1e9, 1e9))
                .unwrap();
        }
        world.step(delta).unwrap();
        for entity in &entities {
            world
                .set_transform(*entity, world.transform(*entity).unwrap())
                .unwrap();
            ferrokit_world::AnyComponent::check(&body(&world, *entity)).unwrap();
        }
    }
}
