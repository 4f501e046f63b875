//! Entities that are switched off.

use ferrokit_world::{
    Character, Filter, Motion, Phase, PinJoint, Query, RigidBody, Template, TypeKey, Value, Vec2,
};

use crate::support::*;

#[test]
fn disabled_family_goes_on_as_if_no_time_had_passed() {
    let play = |pause: usize| {
        let mut world = earth();
        let parent = world.spawn(&[], Vec2::ZERO).unwrap();
        let motion = with(Motion::default(), |it| {
            (it.velocity, it.lifetime) = (Vec2::ONE, 1.0)
        });
        for parts in [
            vec![Template::from(motion)],
            parts![dynamic(at(9.0, -50.0)), circle(3.0)].to_vec(),
            parts![kinematic(at(-9.0, 0.0))].to_vec(),
        ] {
            world.spawn_child(parent, &parts, Vec2::ZERO).unwrap();
        }
        run(&mut world, 10);
        world.set_enabled(parent, false).unwrap();
        let before = world.checksum();
        run(&mut world, pause);
        assert_eq!(world.checksum(), before);
        world.set_enabled(parent, true).unwrap();
        run(&mut world, 10);
        assert_eq!(world.entity_count(), 4);
        world.checksum()
    };
    assert_eq!(play(100), play(0));
}

#[test]
fn child_has_its_own_switch_and_inherits_that_of_each_new_parent() {
    let mut world = space();
    let [on, off] = [(); 2].map(|()| world.spawn(&[], Vec2::ZERO).unwrap());
    world.set_enabled(off, false).unwrap();
    let child = (world.spawn_child(off, &parts![circle(5.0)], Vec2::ZERO)).unwrap();
    let mut query = Query::new([TypeKey::of::<ferrokit_world::Collider>()]);
    for (parent, is_enabled) in [
        (off, true),
        (on, true),
        (on, false),
        (off, false),
        (on, true),
    ] {
        world.set_parent(child, Some(parent)).unwrap();
        world.set_enabled(child, is_enabled).unwrap();
        let expected = Vec::from_iter((parent == on && is_enabled).then_some(child));
        assert_eq!(*world.rows(&mut query), expected);
        assert_eq!(
            world.overlap_point(Vec2::ZERO, Filter::default()),
            Ok(expected)
        );
        assert_eq!(*world.rows(&mut query.with_disabled()), [child]);
    }
}

#[test]
fn contacts_of_every_kind_end_once_and_start_anew() {
    let sensor = with(circle(10.0), |it| it.sensor = true);
    let hitter = with(Motion::default(), |it| it.hit_radius = 10.0);
    for kind in [
        parts![RigidBody::default(), circle(10.0)].to_vec(),
        vec![sensor.into()],
        vec![hitter.into()],
    ] {
        for (side, steps_off) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let mut world = earth();
            let pair = [
                floor(&mut world),
                world.spawn(&kind, at(0.0, -9.9)).unwrap(),
            ];
            assert_eq!(phases(&run(&mut world, 5)), [Phase::Started]);
            world.set_enabled(pair[side], false).unwrap();
            assert_eq!(pair.map(|it| world.contacts(it).unwrap().len()), [0, 0]);
            let mut events = run(&mut world, steps_off);
            assert_eq!(events.len(), steps_off);
            world.set_enabled(pair[side], true).unwrap();
            events.extend(run(&mut world, 5));
            assert_eq!(phases(&events), [Phase::Ended, Phase::Started]);
        }
    }
}

#[test]
fn sleeper_falls_when_its_floor_is_disabled() {
    let mut world = earth();
    let (ground, ball) = (
        floor(&mut world),
        ball(&mut world, at(0.0, -10.0), Vec2::ZERO),
    );
    run(&mut world, 200);
    assert!(body(&world, ball).sleeping);
    world.set_enabled(ground, false).unwrap();
    run(&mut world, 30);
    assert!(position(&world, ball).y > 100.0);
}

#[test]
fn joint_rests_while_either_end_is_disabled() {
    let mut world = earth();
    let hook = world.spawn(&[], Vec2::ZERO).unwrap();
    let lamp = ball(&mut world, at(0.0, 50.0), Vec2::ZERO);
    let pin = with(PinJoint::default(), |it| it.other = Some(hook));
    world.add(lamp, &pin.into()).unwrap();
    for off in [lamp, hook] {
        run(&mut world, 5);
        world.set_enabled(off, false).unwrap();
        run(&mut world, 10);
        assert_eq!(position(&world, lamp).y > 60.0, off == hook);
        world.set_enabled(off, true).unwrap();
        run(&mut world, 120);
        assert_near_point(position(&world, lamp), at(0.0, 50.0), 0.5);
    }
}

#[test]
fn disabled_body_takes_writes_and_impulses_for_when_it_is_back() {
    let mut world = space();
    let shell = ball(&mut world, Vec2::ZERO, Vec2::ZERO);
    world
        .spawn_child(shell, &parts![circle(10.0)], at(30.0, 0.0))
        .unwrap();
    let inertia = call::<RigidBody>(&mut world, shell, "get_inertia", &[]);
    world.set_enabled(shell, false).unwrap();
    assert_eq!(
        call::<RigidBody>(&mut world, shell, "get_inertia", &[]),
        inertia
    );

    world.set_position(shell, at(500.0, 0.0)).unwrap();
    write::<RigidBody>(&mut world, shell, "mass", Value::Float(2.0)).unwrap();
    world.apply_central_impulse(shell, at(120.0, 0.0)).unwrap();
    world.apply_central_force(shell, at(0.0, 1e6)).unwrap();
    world.add(shell, &circle(1.0).into()).unwrap();
    run(&mut world, 5);
    world.begin_tick();
    world.set_enabled(shell, true).unwrap();
    assert_eq!(
        world.blended_transform(shell, 0.0).unwrap().position.x,
        500.0
    );
    run(&mut world, 60);
    assert_near_point(position(&world, shell), at(560.0, 0.0), 0.01);
}

#[test]
fn disabled_character_neither_walks_nor_rides() {
    let mut world = earth();
    let parts = parts![kinematic(at(60.0, 0.0)), rectangle(2000.0, 20.0)];
    world.spawn(&parts, at(0.0, 10.0)).unwrap();
    let walker = with(Character::default(), |it| it.velocity = at(0.0, 100.0));
    let hero = (world.spawn(&parts![walker, circle(10.0)], at(0.0, -10.5))).unwrap();
    assert_eq!(world.move_and_slide(hero), Ok(true));
    world.set_enabled(hero, false).unwrap();
    let before = position(&world, hero);
    (world.edit(hero, |it: &mut Character| it.velocity = at(100.0, 100.0))).unwrap();
    assert_eq!(world.move_and_slide(hero), Ok(false));
    assert_eq!(world.move_and_collide(hero, Vec2::ONE, false), Ok(None));
    run(&mut world, 30);
    world.set_enabled(hero, true).unwrap();
    assert_eq!(position(&world, hero), before);
    run(&mut world, 1);
    assert_near_point(position(&world, hero), before + Vec2::X, 0.01);
}

#[test]
fn late_listener_hears_the_end_of_each_contact_of_a_crowd_that_was_disabled() {
    let mut world = earth();
    world.set_listening(false);
    floor(&mut world);
    let sensor = with(circle(1.0), |it| it.sensor = true);
    let places = Vec::from_iter((0..300).map(|it| at(it as f32 * 5.0, 0.0)));
    let crowd = (world.spawn_batch(&mut parts![sensor], &places, |_| {})).unwrap();
    run(&mut world, 1);
    (crowd.iter()).for_each(|it| world.set_enabled(*it, false).unwrap());
    world.set_listening(true);
    assert_eq!(phases(&run(&mut world, 2)), [Phase::Ended; 300]);
}
