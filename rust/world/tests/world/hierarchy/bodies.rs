//! The colliders, bodies and characters of children.

use ferrokit_world::{
    Character, Entity, Filter, Phase, PinJoint, RigidBody, Transform, Value, Vec2, World,
};

use super::mover;
use crate::support::*;

fn hit_at(world: &mut World, point: Vec2) -> Vec<Entity> {
    world.overlap_point(point, Filter::default()).unwrap()
}

fn centre_of_mass(world: &mut World, entity: Entity) -> Vec2 {
    match call::<RigidBody>(world, entity, "get_effective_center_of_mass", &[]) {
        Ok(Value::Vector(centre)) => centre,
        other => panic!("{other:?}"),
    }
}

#[test]
fn body_tumbles_with_the_colliders_of_its_children_as_with_its_own() {
    let play = |has_children: bool| {
        let mut world = earth();
        floor(&mut world);
        let place = with(Transform::default(), |it| {
            (it.rotation, it.scale) = (0.3, at(-1.5, 1.5))
        });
        let parts = parts![place, dynamic(at(40.0, 0.0)), rectangle(20.0, 10.0)];
        let hammer = world.spawn(&parts, at(0.0, -90.0)).unwrap();
        if has_children {
            let arm = world.spawn_child(hammer, &[], at(20.0, 0.0)).unwrap();
            (world.spawn_child(arm, &parts![circle(8.0)], at(5.0, 6.0))).unwrap();
        } else {
            let head = with(circle(8.0), |it| it.offset = at(25.0, 6.0));
            world.add(hammer, &head.into()).unwrap();
        }
        let events = run(&mut world, 150);
        (world.transform(hammer).unwrap(), phases(&events))
    };
    let ((own, own_events), (shared, events)) = (play(false), play(true));
    assert_near_point(shared.position, own.position, 0.05);
    assert_near(shared.rotation, own.rotation, 0.005);
    assert_eq!(events.len(), own_events.len());
}

#[test]
fn shield_stops_its_tank_and_contacts_and_casts_name_the_shield() {
    let mut world = space();
    let wall = (world.spawn(&parts![rectangle(20.0, 400.0)], at(110.0, 0.0))).unwrap();
    let tank = ball(&mut world, Vec2::ZERO, at(200.0, 0.0));
    let shield = (world.spawn_child(tank, &parts![circle(10.0)], at(15.0, 0.0))).unwrap();
    assert_eq!(hit_at(&mut world, at(20.0, 0.0)), [shield]);
    let events = run(&mut world, 60);
    assert_eq!(phases(&events), [Phase::Started]);
    let contact = events[0].contact;
    assert_eq!(
        (contact.collider.entity, contact.other.entity),
        (shield, wall)
    );
    assert_near(position(&world, tank).x, 75.0, 1.0);
    assert_eq!(world.contacts(shield).unwrap().len(), 1);
    assert_eq!(world.contacts(tank), Ok(Vec::new()));

    let behind = with(Transform::default(), |it| it.position = at(-30.0, 0.0));
    world.set_local_transform(shield, behind).unwrap();
    assert_eq!(hit_at(&mut world, at(45.0, 0.0)), [shield]);
    assert_eq!(hit_at(&mut world, at(95.0, 0.0)), []);
    assert_near_point(centre_of_mass(&mut world, tank), at(-15.0, 0.0), 0.01);
    assert_eq!(phases(&run(&mut world, 2)), [Phase::Ended]);
}

#[test]
fn colliders_pass_to_the_nearest_body_as_bodies_and_parents_come_and_go() {
    let mut world = space();
    let top = ball(&mut world, Vec2::ZERO, Vec2::ZERO);
    let middle = world.spawn_child(top, &[], at(40.0, 0.0)).unwrap();
    let end = (world.spawn_child(middle, &parts![circle(10.0)], at(40.0, 0.0))).unwrap();
    let assert_centre = |world: &mut World, x| {
        assert_near_point(centre_of_mass(world, top), at(x, 0.0), 0.01);
        run(world, 1);
        assert_eq!(hit_at(world, at(80.0, 0.0)), [end]);
    };
    assert_centre(&mut world, 40.0);
    let own = world.add(middle, &dynamic(Vec2::ZERO).into()).unwrap();
    assert_centre(&mut world, 0.0);
    assert_near_point(centre_of_mass(&mut world, middle), at(40.0, 0.0), 0.01);
    world.remove(own).unwrap();
    assert_centre(&mut world, 40.0);
    world.set_parent(middle, None).unwrap();
    assert_centre(&mut world, 0.0);
    world.set_parent(middle, Some(top)).unwrap();
    assert_centre(&mut world, 40.0);
    world.remove(find::<RigidBody>(&world, top)).unwrap();
    assert_eq!(hit_at(&mut world, at(80.0, 0.0)), [end]);
    world.add(top, &dynamic(Vec2::ZERO).into()).unwrap();
    assert_centre(&mut world, 40.0);
    world.despawn(end).unwrap();
    assert_near_point(centre_of_mass(&mut world, top), Vec2::ZERO, 0.01);
    assert_eq!(hit_at(&mut world, at(80.0, 0.0)), []);
}

#[test]
fn dynamic_child_moves_by_itself_and_takes_its_own_children() {
    let mut world = space();
    let parent = (world.spawn(&parts![mover(at(60.0, 0.0), 0.0)], Vec2::ZERO)).unwrap();
    let child = (world.spawn_child(parent, &parts![dynamic(at(0.0, 60.0))], at(5.0, 0.0))).unwrap();
    let grandchild = world.spawn_child(child, &[], at(1.0, 1.0)).unwrap();
    run(&mut world, 60);
    world.teleport(parent, at(100.0, 0.0)).unwrap();
    assert_near_point(position(&world, grandchild), at(6.0, 61.0), 0.01);
    let local = world.local_transform(child).unwrap();
    assert_near_point(local.position, at(-95.0, 60.0), 0.01);

    (world.edit(child, |it: &mut RigidBody| *it = kinematic(Vec2::ZERO))).unwrap();
    run(&mut world, 60);
    assert_near_point(position(&world, grandchild), at(66.0, 61.0), 0.01);
}

#[test]
fn sensor_of_a_child_meets_all_that_it_crosses_but_not_its_own_body() {
    let speed = at(30_000.0, 0.0);
    for engine in [
        parts![mover(speed, 0.0)].to_vec(),
        parts![dynamic(speed), circle(3.0)].to_vec(),
    ] {
        let mut world = space();
        let post = world.spawn(&parts![circle(2.0)], at(750.0, 8.0)).unwrap();
        let parent = world.spawn(&engine, Vec2::ZERO).unwrap();
        let sensor = with(circle(4.0), |it| it.sensor = true);
        let blade = (world.spawn_child(parent, &parts![sensor], at(0.0, 5.0))).unwrap();
        assert_eq!(world.overlapping_entities(blade), Ok(Vec::new()));
        let events = run(&mut world, 4);
        assert_eq!(phases(&events), [Phase::Started, Phase::Ended]);
        let contact = events[0].contact;
        assert_eq!(
            (contact.collider.entity, contact.other.entity),
            (blade, post)
        );
    }
}

#[test]
fn joint_of_a_child_holds_the_body_that_it_is_on() {
    let mut world = earth();
    let tank = ball(&mut world, Vec2::ZERO, Vec2::ZERO);
    let hook = (world.spawn_child(tank, &parts![PinJoint::default()], at(50.0, 0.0))).unwrap();
    run(&mut world, 30);
    assert_near_point(position(&world, hook), at(50.0, 0.0), 0.5);
    assert!(position(&world, tank).y > 30.0, "it swings");
}

#[test]
fn character_is_stopped_by_what_the_collider_of_its_child_meets() {
    let mut world = space();
    world
        .spawn(&parts![rectangle(20.0, 400.0)], at(110.0, 0.0))
        .unwrap();
    let hero = world
        .spawn(&parts![Character::default()], Vec2::ZERO)
        .unwrap();
    let shape = (world.spawn_child(hero, &parts![circle(10.0)], at(20.0, 0.0))).unwrap();
    for _ in 0..30 {
        (world.edit(hero, |it: &mut Character| it.velocity = at(300.0, 0.0))).unwrap();
        world.move_and_slide(hero).unwrap();
        assert_eq!(
            position(&world, shape),
            position(&world, hero) + at(20.0, 0.0)
        );
        run(&mut world, 1);
    }
    assert_near(position(&world, hero).x, 70.0, 0.2);
}

#[test]
fn character_on_a_deck_is_carried_once_whether_or_not_it_is_a_child_of_the_ship() {
    for engine in [
        mover(at(60.0, 0.0), 0.0).into(),
        kinematic(at(60.0, 0.0)).into(),
    ] {
        for is_child in [false, true] {
            let mut world = earth();
            let ship = world
                .spawn(std::slice::from_ref(&engine), Vec2::ZERO)
                .unwrap();
            (world.spawn_child(ship, &parts![rectangle(400.0, 20.0)], at(0.0, 10.0))).unwrap();
            let parts = parts![Character::default(), rectangle(20.0, 20.0)];
            let sailor = world.spawn(&parts, at(0.0, -10.1)).unwrap();
            world.set_parent(sailor, is_child.then_some(ship)).unwrap();
            for _ in 0..60 {
                (world.edit(sailor, |it: &mut Character| it.velocity = at(30.0, 50.0))).unwrap();
                world.move_and_slide(sailor).unwrap();
                run(&mut world, 1);
            }
            assert_near_point(position(&world, sailor), at(90.0, -10.0), 0.5);
        }
    }
}

#[test]
fn kinematic_child_pushes_what_is_in_its_way_unless_its_parent_teleports() {
    for is_teleported in [false, true] {
        let mut world = space();
        let crate_ = ball(&mut world, at(50.0, 0.0), Vec2::ZERO);
        let parent = world.spawn(&[], Vec2::ZERO).unwrap();
        let parts = parts![kinematic(Vec2::ZERO), rectangle(20.0, 100.0)];
        world.spawn_child(parent, &parts, Vec2::ZERO).unwrap();
        run(&mut world, 1);
        for step in 1..=50 {
            match is_teleported {
                true => world.teleport(parent, at(100.0, 0.0)).unwrap(),
                false => world
                    .set_position(parent, at(step as f32 * 2.0, 0.0))
                    .unwrap(),
            }
            run(&mut world, 1);
        }
        let x = position(&world, crate_).x;
        assert!(if is_teleported { x == 50.0 } else { x > 118.0 }, "{x}");
    }
}

#[test]
fn blade_that_whirls_on_a_body_meets_what_it_passes_between_two_steps() {
    let mut world = space();
    let hero = ball(&mut world, Vec2::ZERO, Vec2::ZERO);
    let blade = with(circle(2.0), |it| {
        (it.sensor, it.offset) = (true, at(100.0, 0.0))
    });
    (world.spawn_child(hero, &parts![blade, mover(Vec2::ZERO, 60.0)], Vec2::ZERO)).unwrap();
    (world.spawn(&parts![circle(2.0)], Vec2::from_angle(1.5) * 100.0)).unwrap();
    assert_eq!(phases(&run(&mut world, 4)), [Phase::Started, Phase::Ended]);
}

#[test]
fn hit_circle_spares_the_colliders_that_go_along_with_it_and_the_body_that_it_rides() {
    let hitter = with(mover(Vec2::X, 0.0), |it| it.hit_radius = 5.0);
    let mut world = space();
    let bee = world.spawn(&parts![hitter.clone()], Vec2::ZERO).unwrap();
    let wing = (world.spawn_child(bee, &parts![circle(5.0)], Vec2::ZERO)).unwrap();
    let hero = ball(&mut world, at(100.0, 0.0), Vec2::ZERO);
    let shield = (world.spawn_child(hero, &parts![circle(5.0)], Vec2::ZERO)).unwrap();
    let blade = world
        .spawn_child(hero, &parts![hitter], Vec2::ZERO)
        .unwrap();
    assert_eq!(run(&mut world, 3), []);
    for entity in [bee, wing, hero, shield, blade] {
        assert_eq!(world.overlapping_entities(entity), Ok(Vec::new()));
    }
    world.set_parent(blade, None).unwrap();
    assert_eq!(phases(&run(&mut world, 1)), [Phase::Started; 2]);
    assert_eq!(world.overlapping_entities(blade), Ok(vec![hero, shield]));
}

#[test]
fn cast_that_excludes_a_body_excludes_the_colliders_of_its_children() {
    let mut world = space();
    let tank = ball(&mut world, Vec2::ZERO, Vec2::ZERO);
    let shield = (world.spawn_child(tank, &parts![circle(5.0)], at(30.0, 0.0))).unwrap();
    for (excluded, expected) in [(tank, None), (shield, Some(tank))] {
        let filter = Filter {
            exclude: &[excluded],
            ..Filter::default()
        };
        let hit = world
            .raycast(at(99.0, 0.0), at(-99.0, 0.0), filter)
            .unwrap();
        assert_eq!(hit.map(|it| it.collider.entity), expected);
    }
}
