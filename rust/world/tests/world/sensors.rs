//! What sensors notice, and what an entity says that it touches.

use std::collections::HashSet;

use ferrokit_world::Phase::{Ended, Started};
use ferrokit_world::{
    CapsuleCollider, ChainCollider, Character, Collider, Entity, Motion, Phase, PolygonCollider,
    RigidBody, Template, Transform, Vec2, World,
};

use crate::support::*;

fn line() -> Template {
    with(rectangle(2.0, 200.0), |it| it.sensor = true).into()
}

fn runners() -> [Template; 5] {
    let arrow = vec![at(-5.0, -4.0), at(5.0, 0.0), at(-5.0, 4.0), at(-1.0, 0.0)];
    parts![
        circle(1.0),
        rectangle(8.0, 8.0),
        CapsuleCollider::default(),
        with(PolygonCollider::default(), |it| it.points = arrow),
        ChainCollider::default(),
    ]
}

/// Sends a collider across x = 0 in one of five ways, and gives the phases of the events.
fn cross(world: &mut World, collider: Template, way: usize, from: Vec2, speed: f32) -> Vec<Phase> {
    let velocity = at(speed, 0.0);
    let driver: Template = match way {
        0 => with(dynamic(velocity), |it| it.angular_velocity = 9.0).into(),
        1 => kinematic(velocity).into(),
        2 => kinematic(Vec2::ZERO).into(),
        3 => Character::default().into(),
        _ => with(Motion::default(), |it| it.velocity = velocity).into(),
    };
    let runner = world.spawn(&[driver, collider], from).unwrap();
    let mut events = run(world, 1);
    while position(world, runner).x < 100.0 {
        let next = position(world, runner) + velocity * DELTA;
        if way == 2 {
            world.set_position(runner, next).unwrap();
        } else if way == 3 {
            world
                .edit(runner, |it: &mut Character| it.velocity = velocity)
                .unwrap();
            world.move_and_slide(runner).unwrap();
        }
        events.extend(run(world, 1));
    }
    events.extend(run(world, 2));
    phases(&events)
}

#[test]
fn whatever_crosses_a_thin_sensor_starts_and_ends_once() {
    let mut dice = Dice::new(1);
    for round in 0..300 {
        let mut world = space();
        match round % 3 {
            0 => world.spawn(&[line()], Vec2::ZERO),
            1 => world.spawn(&[line(), kinematic(Vec2::ZERO).into()], Vec2::ZERO),
            _ => world.spawn(&[line(), kinematic(at(0.0, 20.0)).into()], Vec2::ZERO),
        }
        .unwrap();
        let (shape, way) = (runners()[round / 3 % 5].clone(), round / 15 % 5);
        let from = at(dice.between(-300.0, -50.0), dice.between(-50.0, 50.0));
        let speed = dice.between(400.0, 9000.0);
        let heard = cross(&mut world, shape, way, from, speed);
        assert_eq!(heard, [Started, Ended], "round {round}");
    }
}

#[test]
fn fast_sensor_notices_what_it_passes_and_not_what_it_misses() {
    for way in 0..5 {
        for (height, expected) in [(100.5, &[Started, Ended][..]), (101.5, &[])] {
            let mut world = space();
            world.spawn(&parts![circle(1.0)], at(0.0, height)).unwrap();
            let sensor = with(circle(100.0), |it| it.sensor = true).into();
            let heard = cross(&mut world, sensor, way, at(-250.0, 0.0), 20_000.0);
            assert_eq!(heard, expected, "way {way}");
        }
    }
}

#[test]
fn two_fast_things_meet_only_if_they_cross_at_the_same_time() {
    for (start, count) in [(-50.0, 2), (-80.0, 0)] {
        let mut world = space();
        let sensor = with(circle(3.0), |it| it.sensor = true);
        let across = parts![kinematic(at(6000.0, 0.0)), sensor];
        world.spawn(&across, at(-50.0, 0.0)).unwrap();
        let down = parts![dynamic(at(0.0, 6000.0)), circle(3.0)];
        world.spawn(&down, at(0.0, start)).unwrap();
        assert_eq!(run(&mut world, 3).len(), count);
    }
}

#[test]
fn swung_sensor_notices_what_is_in_its_arc() {
    for (distance, count) in [(95.0, 2), (105.0, 0)] {
        let mut world = space();
        let blade = with(rectangle(100.0, 2.0), |it| {
            (it.sensor, it.offset.x) = (true, 50.0)
        });
        let sword = (world.spawn(&parts![kinematic(Vec2::ZERO), blade], Vec2::ZERO)).unwrap();
        let place = Vec2::from_angle(0.6) * distance;
        world.spawn(&parts![circle(2.0)], place).unwrap();
        run(&mut world, 1);
        world
            .edit(sword, |it: &mut Transform| it.rotation = 1.5)
            .unwrap();
        assert_eq!(run(&mut world, 3).len(), count);
    }
}

#[test]
fn teleport_crosses_nothing() {
    let mut world = space();
    world.spawn(&[line()], Vec2::ZERO).unwrap();
    for body in [kinematic(Vec2::ZERO), dynamic(Vec2::ZERO)] {
        let runner = world
            .spawn(&parts![body, circle(4.0)], at(-50.0, 0.0))
            .unwrap();
        run(&mut world, 2);
        world.teleport(runner, at(50.0, 0.0)).unwrap();
        assert_eq!(run(&mut world, 2), []);
        world.despawn(runner).unwrap();
    }
}

#[test]
fn sensors_are_crossed_in_the_order_in_which_they_stand() {
    let mut world = space();
    let [far, near] = [60.0, 30.0].map(|x| world.spawn(&[line()], at(x, 0.0)).unwrap());
    ball(&mut world, Vec2::ZERO, at(6000.0, 0.0));
    let events = run(&mut world, 1);
    let heard: Vec<_> = events
        .iter()
        .map(|it| (it.phase, it.contact.other.entity))
        .collect();
    assert_eq!(
        heard,
        [(Started, near), (Ended, near), (Started, far), (Ended, far)]
    );
    let contact = events[0].contact;
    assert_near_point(contact.point, at(29.0, 0.0), 0.2);
    assert_near_point(contact.normal, Vec2::NEG_X, 1e-3);
    assert_near_point(contact.relative_velocity, at(6000.0, 0.0), 1.0);
}

#[test]
fn sensor_that_turns_solid_ends_its_overlap_and_starts_a_touch() {
    let mut world = space();
    let zone = world.spawn(&[line()], Vec2::ZERO).unwrap();
    let parts = parts![kinematic(Vec2::ZERO), circle(4.0)];
    world.spawn(&parts, Vec2::ZERO).unwrap();
    assert_eq!(phases(&run(&mut world, 2)), [Started]);
    for sensor in [false, true] {
        world
            .edit(zone, |it: &mut Collider| it.sensor = sensor)
            .unwrap();
        assert_eq!(phases(&run(&mut world, 2)), [Ended, Started]);
    }
}

/// A circle of the random scene.
#[derive(Clone, Copy)]
struct Disc {
    entity: Entity,
    is_sensor: bool,
    radius: f32,
    layer: u32,
    mask: u32,
}

impl Disc {
    fn apply(&self, world: &mut World) {
        let apply = |it: &mut Collider| {
            (it.sensor, it.collision_layer, it.collision_mask) =
                (self.is_sensor, self.layer, self.mask)
        };
        world.edit(self.entity, apply).unwrap();
    }

    /// None when it is too close to call.
    fn overlaps(&self, other: &Self, world: &World) -> Option<bool> {
        let sees = |a: &Self, b: &Self| a.is_sensor && a.mask & b.layer != 0;
        let apart = position(world, self.entity).distance(position(world, other.entity));
        let gap = apart - self.radius - other.radius;
        (gap.abs() > 0.01).then_some(gap < 0.0 && (sees(self, other) || sees(other, self)))
    }
}

#[test]
fn overlaps_follow_a_naive_model_while_things_move_change_and_die() {
    for seed in 0..6 {
        let (mut dice, mut world) = (Dice::new(seed), space());
        let (mut discs, mut open) = (Vec::<Disc>::new(), HashSet::new());
        let is_heard = seed % 3 != 0;
        world.set_listening(is_heard);
        for step in 0..150 {
            let mut events = Vec::new();
            let (place, pace) = (dice.point(150.0), dice.point(200.0));
            let pick = dice.below(discs.len().max(1));
            match if discs.len() < 25 { 0 } else { dice.below(5) } {
                0 => {
                    let radius = dice.between(3.0, 40.0);
                    let mut parts = vec![circle(radius).into()];
                    parts.extend(
                        [Some(dynamic(pace)), Some(kinematic(pace)), None][dice.below(3)]
                            .clone()
                            .map(Template::from),
                    );
                    let disc = Disc {
                        entity: world.spawn(&parts, place).unwrap(),
                        is_sensor: dice.below(2) == 0,
                        radius,
                        layer: dice.below(4) as u32,
                        mask: dice.below(4) as u32,
                    };
                    disc.apply(&mut world);
                    discs.push(disc);
                }
                1 => {
                    let entity = discs.swap_remove(pick).entity;
                    events.extend(std::iter::from_fn(|| {
                        world.next_parting(entity.transform())
                    }));
                    world.despawn(entity).unwrap();
                }
                2 => world.teleport(discs[pick].entity, place).unwrap(),
                3 => {
                    let disc = &mut discs[pick];
                    (disc.is_sensor, disc.mask) = (dice.below(2) == 0, dice.below(4) as u32);
                    disc.apply(&mut world);
                }
                _ => world
                    .restore(&through_bytes(&world.snapshot().unwrap()))
                    .unwrap(),
            }
            events.extend(run(&mut world, 1));
            for event in events {
                let pair = (event.contact.collider.entity, event.contact.other.entity);
                assert!(match event.phase {
                    Started => open.insert(pair),
                    Ended => open.remove(&pair),
                });
            }
            for a in &discs {
                let found = world.overlapping_entities(a.entity).unwrap();
                let contacts = world.contacts(a.entity).unwrap();
                for b in discs.iter().filter(|it| it.entity != a.entity) {
                    let Some(expected) = a.overlaps(b, &world) else {
                        continue;
                    };
                    assert_eq!(
                        found.contains(&b.entity),
                        expected,
                        "seed {seed}, step {step}"
                    );
                    let is_open = open.contains(&(a.entity, b.entity))
                        || open.contains(&(b.entity, a.entity));
                    let is_listed = contacts.iter().any(|it| it.other.entity == b.entity);
                    if is_heard {
                        assert_eq!(is_open, is_listed, "seed {seed}, step {step}");
                    }
                }
            }
        }
    }
}

#[test]
fn contacts_are_listed_from_the_own_side_without_a_listener() {
    let mut world = World::new();
    let floor = floor(&mut world);
    let ball = ball(&mut world, at(70.0, -10.0), Vec2::ZERO);
    let zone = world.spawn(&[line()], at(70.0, -105.0)).unwrap();
    let shot = with(Motion::default(), |it| {
        (it.hit_radius, it.collision_layer) = (3.0, 0)
    });
    let shot = world.spawn(&parts![shot], at(80.0, -10.0)).unwrap();
    run(&mut world, 90);
    assert!(world.get::<RigidBody>(ball).unwrap().sleeping);

    let contacts = world.contacts(ball).unwrap();
    let others: Vec<_> = contacts.iter().map(|it| it.other.entity).collect();
    assert_eq!(others, [floor, zone, shot]);
    assert_near_point(contacts[0].point, at(70.0, 0.0), 0.5);
    assert_eq!(contacts[0].normal, Vec2::NEG_Y);
    assert_eq!(world.contacts(floor).unwrap(), [contacts[0].flipped()]);
    assert_eq!(world.overlapping_entities(ball).unwrap(), [zone, shot]);
    assert_eq!(world.overlapping_entities(shot).unwrap(), [ball]);

    world.despawn(floor).unwrap();
    assert_eq!(world.contacts(ball).unwrap().len(), 2);
    assert!(world.contacts(floor).is_err());
}
