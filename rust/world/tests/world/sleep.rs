//! What wakes a sleeping body, and what does not.

use ferrokit_world::{BoxCollider, Entity, RigidBody, Sprite, Value, Vec2, World};

use crate::support::*;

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
    let asleep = with(RigidBody::default(), |it| it.sleeping = true);
    let parts = parts![asleep, rectangle(100.0, 100.0)];
    let born_asleep = world.spawn(&parts, Vec2::ZERO).unwrap();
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
