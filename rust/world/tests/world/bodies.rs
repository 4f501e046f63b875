//! Rigid bodies against textbook answers.

use std::f32::consts::PI;

use ferrokit_world::{
    BodyType, BoxCollider, CircleCollider, Entity, Error, RigidBody, Settings, Transform, Value,
    Vec2, World,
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
    let huge = Value::Vector(at(1.0, 1e5));
    assert_refused(write::<Transform>(&mut world, ball, "scale", huge), "scale");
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
