//! Two dynamic bodies of which only one sees the other.

use ferrokit_world::Phase::{Ended, Started};
use ferrokit_world::{BodyType, Collider, Entity, Filter, PinJoint, RigidBody, Vec2, World};

use crate::support::*;

/// A box that sees the default layer, but is in the second.
fn debris(world: &mut World, place: Vec2, mass: f32) -> Entity {
    let body = with(RigidBody::default(), |it| it.mass = mass);
    let collider = with(rectangle(20.0, 20.0), |it| it.collision_layer = 2);
    world.spawn(&parts![body, collider], place).unwrap()
}

fn chest(world: &mut World, place: Vec2, velocity: Vec2) -> Entity {
    let parts = parts![dynamic(velocity), rectangle(60.0, 20.0)];
    world.spawn(&parts, place).unwrap()
}

#[test]
fn blind_body_goes_its_way_as_if_it_were_alone() {
    let mut dice = Dice::new(6);
    for round in 0..30 {
        let (speed, restitution) = (dice.between(50.0, 400.0), [0.0, 0.5, 1.0][round % 3]);
        let mut world = space();
        let blind = chest(&mut world, Vec2::ZERO, at(speed, 0.0));
        let pushed = debris(
            &mut world,
            at(dice.between(45.0, 60.0), 0.0),
            dice.between(0.1, 100.0),
        );
        let bouncy = [blind, pushed][round % 2];
        world
            .edit(bouncy, |it: &mut Collider| it.restitution = restitution)
            .unwrap();
        let events = run(&mut world, 40);
        assert_eq!(velocity(&world, blind), at(speed, 0.0));
        assert_near_point(position(&world, blind), at(speed * 40.0 * DELTA, 0.0), 0.01);
        assert!(
            velocity(&world, pushed).x > speed * (0.95 + restitution),
            "round {round}"
        );
        assert!(position(&world, pushed).x > position(&world, blind).x + 39.0);
        let contact = events[0].contact;
        assert_eq!(
            (contact.collider.entity, contact.other.entity),
            (pushed, blind)
        );
    }
}

/// A light chest on a floor, with heavy debris on it.
fn stack() -> (World, Entity, Entity) {
    let mut world = earth();
    floor(&mut world);
    let blind = chest(&mut world, at(0.0, -10.0), Vec2::ZERO);
    let load = debris(&mut world, at(0.0, -35.0), 10_000.0);
    assert_eq!(phases(&run(&mut world, 150)), [Started, Started]);
    (world, blind, load)
}

#[test]
fn load_rests_on_a_blind_body_and_rides_along_without_weighing_on_it() {
    let (mut world, blind, load) = stack();
    assert_near(position(&world, blind).y, -10.0, 0.5);
    assert_near(position(&world, load).y, -30.0, 1.0);
    assert_eq!(world.awake_count(), 0);
    let touched = world.contacts(blind).unwrap();
    assert_eq!((touched.len(), touched[1].other.entity), (2, load));
    let hit = world.raycast(
        at(25.0, -100.0),
        at(25.0, -1.0),
        Filter {
            exclude: &[blind],
            ..Filter::default()
        },
    );
    assert_eq!(hit.unwrap(), None);

    for step in 0..60 {
        let lift = |it: &mut RigidBody| it.linear_velocity = at(step as f32, -100.0);
        world.edit(blind, lift).unwrap();
        assert_eq!(
            run(&mut world, 1)
                .iter()
                .find(|it| it.contact.collider.entity == load),
            None
        );
    }
    assert!(position(&world, blind).y < -90.0);
    assert_near_point(
        position(&world, load) - position(&world, blind),
        at(0.0, -20.0),
        3.0,
    );
    assert_eq!(world.awake_count(), 2);
}

#[test]
fn contact_follows_each_change_of_the_blind_body() {
    type Change = fn(&mut World, Entity);
    let changes: [(Change, bool); 7] = [
        (
            |world, it| {
                world
                    .edit(it, |it: &mut Collider| it.friction = 0.9)
                    .unwrap()
            },
            true,
        ),
        (
            |world, it| {
                world
                    .edit(it, |it: &mut RigidBody| it.body_type = BodyType::Static)
                    .unwrap()
            },
            true,
        ),
        (
            |world, it| {
                world
                    .edit(it, |it: &mut Collider| it.collision_layer = 4)
                    .unwrap()
            },
            false,
        ),
        (
            |world, it| {
                world
                    .edit(it, |it: &mut Collider| it.disabled = true)
                    .unwrap()
            },
            false,
        ),
        (
            |world, it| world.teleport(it, at(500.0, -10.0)).unwrap(),
            false,
        ),
        (
            |world, it| world.remove(find::<Collider>(world, it)).unwrap(),
            false,
        ),
        (|world, it| world.despawn(it).unwrap(), false),
    ];
    for (index, (change, holds)) in changes.into_iter().enumerate() {
        let (mut world, blind, load) = stack();
        change(&mut world, blind);
        let events = run(&mut world, 60);
        assert_near(
            position(&world, load).y,
            if holds { -30.0 } else { -10.0 },
            1.0,
        );
        let between = events.iter().filter(|it| it.contact.other.entity == blind);
        let heard = Vec::from_iter(between.map(|it| it.phase));
        // A removal ends its contacts at once, outside any step.
        let expected = if holds || index >= 5 {
            &[][..]
        } else {
            &[Ended]
        };
        assert_eq!(heard, expected, "change {index}");
    }
}

#[test]
fn contact_goes_on_when_the_two_come_to_see_each_other_and_cease_to() {
    let (mut world, _, load) = stack();
    world
        .edit(load, |it: &mut RigidBody| it.mass = 1.0)
        .unwrap();
    for layer in [1, 2] {
        world
            .edit(load, |it: &mut Collider| it.collision_layer = layer)
            .unwrap();
        assert_eq!(run(&mut world, 60), []);
        assert_near(position(&world, load).y, -30.0, 1.0);
    }
}

#[test]
fn joint_keeps_them_from_colliding() {
    let mut world = space();
    let blind = chest(&mut world, Vec2::ZERO, Vec2::ZERO);
    let held = debris(&mut world, at(5.0, 0.0), 1.0);
    let pin = with(PinJoint::default(), |it| it.other = Some(blind));
    world.add(held, &pin.into()).unwrap();
    assert_eq!(run(&mut world, 20), []);
    assert_near_point(position(&world, held), at(5.0, 0.0), 0.01);
}
