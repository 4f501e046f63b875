//! Pins, welds, rails and springs, and how they come and go.

use ferrokit_world::{
    BoxCollider, CircleCollider, Entity, FixedJoint, Joint, PinJoint, RigidBody, SliderJoint,
    SpringJoint, Template, Transform, TypeKey, Value, Vec2, World,
};

use crate::support::*;

fn pin(other: Option<Entity>, anchor: Vec2) -> PinJoint {
    with(PinJoint::default(), |it| {
        (it.other, it.anchor) = (other, anchor)
    })
}

fn weld(other: Entity) -> FixedJoint {
    with(FixedJoint::default(), |it| it.other = Some(other))
}

fn jointed(world: &mut World, position: Vec2, joint: impl Into<Template>) -> Entity {
    let entity = ball(world, position, Vec2::ZERO);
    world.add(entity, &joint.into()).unwrap();
    entity
}

fn measure<T: ferrokit_world::Component>(world: &mut World, entity: Entity, method: &str) -> f32 {
    match call::<T>(world, entity, method, &[]).unwrap() {
        Value::Float(value) => value as f32,
        other => panic!("{other} is no number"),
    }
}

#[test]
fn pendulum_swings_around_its_anchor() {
    let mut world = earth();
    let bob = jointed(&mut world, at(300.0, 0.0), pin(None, at(-100.0, 0.0)));
    let mut leftmost = f32::MAX;
    for _ in 0..90 {
        run(&mut world, 1);
        assert_near(position(&world, bob).distance(at(200.0, 0.0)), 100.0, 0.5);
        leftmost = leftmost.min(position(&world, bob).x);
    }
    assert_near(leftmost, 100.0, 3.0);
}

#[test]
fn new_weld_holds_turned_and_scaled_entities_where_they_are() {
    let mut world = earth();
    let place = Transform {
        position: at(40.0, 7.0),
        rotation: 2.0,
        scale: at(-2.0, 3.0),
    };
    let post = world
        .spawn(&parts![place, rectangle(5.0, 5.0)], Vec2::ZERO)
        .unwrap();
    let sign = jointed(
        &mut world,
        at(90.0, 0.0),
        with(weld(post), |it| it.anchor = at(-9.0, 2.0)),
    );
    world
        .edit(sign, |it: &mut Transform| it.rotation = -2.5)
        .unwrap();
    run(&mut world, 60);
    assert_near_point(position(&world, sign), at(90.0, 0.0), 0.1);
    assert_near(world.transform(sign).unwrap().rotation, -2.5, 0.01);
    assert!(!world.get::<Joint>(sign).unwrap().auto_configure);
}

#[test]
fn given_other_anchor_is_kept() {
    let mut world = space();
    let joint = with(PinJoint::default(), |it| it.other_anchor = at(30.0, 0.0));
    let bob = jointed(&mut world, Vec2::ZERO, joint);
    run(&mut world, 60);
    assert_near_point(position(&world, bob), at(30.0, 0.0), 0.1);
}

#[test]
fn pin_motor_turns_clockwise_up_to_its_limit() {
    let mut world = space();
    let motor = with(PinJoint::default(), |it| {
        (it.motor_enabled, it.motor_target_velocity) = (true, 2.0);
        (it.angular_limit_enabled, it.angular_limit_upper) = (true, 1.0);
    });
    let wheel = jointed(&mut world, Vec2::ZERO, motor);
    run(&mut world, 15);
    assert_near(
        measure::<PinJoint>(&mut world, wheel, "get_angle"),
        0.5,
        0.02,
    );
    run(&mut world, 200);
    assert_near(
        measure::<PinJoint>(&mut world, wheel, "get_angle"),
        1.0,
        0.05,
    );

    world
        .edit(wheel, |it: &mut PinJoint| it.motor_target_velocity = -2.0)
        .unwrap();
    run(&mut world, 15);
    assert_near(
        measure::<PinJoint>(&mut world, wheel, "get_angle"),
        0.5,
        0.06,
    );
}

#[test]
fn slider_runs_down_its_rail_to_the_limit() {
    let mut world = earth();
    let rail = with(SliderJoint::default(), |it| {
        (it.axis, it.limit_enabled) = (at(3.0, 4.0), true)
    });
    let cart = jointed(&mut world, at(10.0, 10.0), rail);
    run(&mut world, 90);
    assert_near_point(position(&world, cart), at(40.0, 50.0), 0.5);
    assert_near(
        measure::<SliderJoint>(&mut world, cart, "get_travel"),
        50.0,
        0.5,
    );
}

#[test]
fn slider_motor_lifts_only_what_its_force_allows() {
    for (force, rises) in [(GRAVITY * 2.0, true), (GRAVITY / 2.0, false)] {
        let mut world = earth();
        let piston = with(SliderJoint::default(), |it| {
            (it.axis, it.motor_enabled) = (Vec2::NEG_Y, true);
            (it.motor_target_velocity, it.motor_max_force) = (40.0, force);
        });
        let lift = jointed(&mut world, Vec2::ZERO, piston);
        run(&mut world, 60);
        assert_near(
            velocity(&world, lift).y,
            if rises { -40.0 } else { GRAVITY / 2.0 },
            2.0,
        );
    }
}

#[test]
fn spring_stretches_by_weight_over_stiffness() {
    let mut world = earth();
    let spring = with(SpringJoint::default(), |it| it.damping = 8.0);
    let weight = jointed(&mut world, at(0.0, 80.0), spring);
    world
        .edit(weight, |it: &mut RigidBody| it.can_sleep = false)
        .unwrap();
    run(&mut world, 240);
    assert_near(
        measure::<SpringJoint>(&mut world, weight, "get_length"),
        80.0 + GRAVITY / 20.0,
        0.5,
    );
}

#[test]
fn rope_is_slack_until_its_length() {
    let mut world = earth();
    let rope = with(SpringJoint::default(), |it| {
        (it.stiffness, it.damping, it.max_length) = (0.0, 0.0, 100.0)
    });
    // It starts on its own anchor, where the rope has no direction.
    let weight = jointed(&mut world, Vec2::ZERO, rope);
    run(&mut world, 12);
    assert_near(velocity(&world, weight).y, GRAVITY / 5.0, 0.1);
    run(&mut world, 120);
    assert_near_point(position(&world, weight), at(0.0, 100.0), 0.5);
}

#[test]
fn joined_bodies_collide_only_when_asked_to() {
    let mut world = earth();
    let ground = floor(&mut world);
    let resting = ball(&mut world, at(0.0, -10.0), Vec2::ZERO);
    run(&mut world, 120);
    let rail = with(SliderJoint::default(), |it| {
        (it.other, it.axis, it.disable_collision) = (Some(ground), Vec2::Y, false);
    });
    world.add(resting, &rail.into()).unwrap();
    run(&mut world, 120);
    assert_near(position(&world, resting).y, -10.0, 0.6);
    world
        .edit(resting, |it: &mut Joint| it.disable_collision = true)
        .unwrap();
    run(&mut world, 30);
    assert!(position(&world, resting).y > 50.0);
}

#[test]
fn joint_ends_with_its_partner() {
    let mut world = earth();
    let hook = world.spawn(&[], Vec2::ZERO).unwrap();
    let hanging = jointed(&mut world, at(0.0, 50.0), weld(hook));
    let joint = find::<Joint>(&world, hanging);
    run(&mut world, 200);
    assert!(body(&world, hanging).sleeping);
    world.despawn(hook).unwrap();
    assert!(world.part(joint).is_err());
    run(&mut world, 30);
    assert!(position(&world, hanging).y > 150.0);
}

#[test]
fn entities_that_hold_each_other_can_go_in_any_order() {
    for first in 0..2 {
        let mut world = earth();
        let pair = [0.0, 50.0].map(|x| world.spawn(&[], at(x, 0.0)).unwrap());
        for (own, other) in [(0, 1), (1, 0), (0, 1)] {
            world.add(pair[own], &weld(pair[other]).into()).unwrap();
        }
        for index in [first, 1 - first] {
            run(&mut world, 1);
            world.despawn(pair[index]).unwrap();
            assert_eq!(world.count(TypeKey::of::<Joint>()), 0);
        }
        run(&mut world, 1);
    }
}

#[test]
fn dead_foreign_and_own_partners_are_refused() {
    let mut world = earth();
    let own = jointed(&mut world, Vec2::ZERO, PinJoint::default());
    let dead = world.spawn(&[], Vec2::ZERO).unwrap();
    world.despawn(dead).unwrap();
    let foreign = earth().spawn(&[], Vec2::ZERO).unwrap();
    for other in [dead, foreign, own] {
        assert_refused(world.add(own, &weld(other).into()), "other");
        assert_refused(
            world.edit(own, |it: &mut Joint| it.other = Some(other)),
            "other",
        );
        assert_refused(
            write::<PinJoint>(&mut world, own, "other", Value::Entity(Some(other))),
            "other",
        );
    }
    assert_eq!(world.get::<Joint>(own).unwrap().other, None);
}

#[test]
fn joint_outlives_bodies_and_colliders_at_both_ends() {
    let mut world = earth();
    let post = world
        .spawn(&parts![rectangle(5.0, 5.0)], Vec2::ZERO)
        .unwrap();
    let sign = jointed(&mut world, at(50.0, 0.0), weld(post));
    run(&mut world, 2);
    for component in [
        find::<BoxCollider>(&world, post),
        find::<RigidBody>(&world, sign),
        find::<CircleCollider>(&world, sign),
    ] {
        world.remove(component).unwrap();
        run(&mut world, 2);
    }
    world.add(sign, &RigidBody::default().into()).unwrap();
    world.add(sign, &circle(10.0).into()).unwrap();
    run(&mut world, 30);
    assert_near_point(position(&world, sign), at(50.0, 0.0), 0.1);

    world.remove(find::<Joint>(&world, sign)).unwrap();
    run(&mut world, 30);
    assert!(position(&world, sign).y > 100.0);
}

#[test]
fn moving_or_scaling_a_plain_partner_drags_a_sleeping_body() {
    let mut world = space();
    let cursor = world.spawn(&[], Vec2::ZERO).unwrap();
    let dragged = jointed(&mut world, at(20.0, 0.0), weld(cursor));
    run(&mut world, 200);
    assert!(body(&world, dragged).sleeping);
    for y in [30.0, 60.0] {
        world
            .edit(cursor, |it: &mut Transform| it.position.y = y)
            .unwrap();
        run(&mut world, 20);
        assert_near_point(position(&world, dragged), at(20.0, y), 0.5);
    }
    world
        .edit(cursor, |it: &mut Transform| it.scale.x = 2.0)
        .unwrap();
    run(&mut world, 20);
    assert_near_point(position(&world, dragged), at(40.0, 60.0), 0.5);
}

#[test]
fn stretched_joints_come_back_from_their_public_fields() {
    let mut world = earth();
    let hook = world.spawn(&[], at(5.0, 5.0)).unwrap();
    let spring = with(SpringJoint::default(), |it| it.other = Some(hook));
    let weight = jointed(&mut world, at(5.0, 85.0), spring);
    run(&mut world, 20);

    // As a scene file does it: the partner comes later, and is set last.
    let mut loaded = earth();
    let spring = with(world.get::<SpringJoint>(weight).unwrap(), |it| {
        it.other = None
    });
    let parts = parts![
        world.transform(weight).unwrap(),
        body(&world, weight),
        circle(10.0),
        spring
    ];
    let twin = loaded.spawn(&parts, Vec2::ZERO).unwrap();
    let hook = loaded.spawn(&[], at(5.0, 5.0)).unwrap();
    write::<SpringJoint>(&mut loaded, twin, "other", Value::Entity(Some(hook))).unwrap();
    run(&mut world, 40);
    run(&mut loaded, 40);
    assert_near_point(position(&loaded, twin), position(&world, weight), 0.01);
}

#[test]
fn restore_brings_back_a_joint_that_ended() {
    let mut world = earth();
    let hook = ball(&mut world, Vec2::ZERO, at(90.0, 0.0));
    jointed(&mut world, at(50.0, 0.0), pin(Some(hook), at(-25.0, 0.0)));
    run(&mut world, 5);
    let snapshot = world.snapshot().unwrap();
    let play = |world: &mut World| {
        run(world, 10);
        let joined = world.checksum();
        world.despawn(hook).unwrap();
        run(world, 10);
        (joined, world.checksum())
    };
    let first = play(&mut world);
    world.restore(&snapshot).unwrap();
    assert_eq!(world.count(TypeKey::of::<Joint>()), 1);
    assert_eq!(play(&mut world), first);
}
