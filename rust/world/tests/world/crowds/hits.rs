//! Hits on what moves, hits that are counted, and separation at any size and speed of the game.

use ferrokit_world::{Event, Filter, Phase, Stages, Transform};

use super::*;

fn shot(radius: f32, velocity: Vec2) -> Motion {
    with(Motion::default(), |it| {
        (it.hit_radius, it.velocity) = (radius, velocity)
    })
}

fn starts(events: &[Event]) -> usize {
    events
        .iter()
        .filter(|it| it.phase == Phase::Started)
        .count()
}

#[test]
fn shot_hits_a_crossing_body_only_if_both_are_there_at_one_time() {
    let (own, other) = (at(3000.0, 0.0), at(0.0, 1800.0));
    let spinning = with(dynamic(other), |it| it.angular_velocity = 9.0);
    let targets = [
        parts![kinematic(other), circle(10.0)],
        parts![spinning.clone(), circle(10.0)],
        parts![spinning, rectangle(12.0, 12.0)],
        parts![shot(0.0, other), circle(10.0)],
        parts![kinematic(other), with(circle(10.0), |it| it.sensor = true)],
    ];
    for (index, target) in targets.iter().enumerate() {
        for (phase, (late, hits)) in (0..8).flat_map(|it| [(it, (0.0, 1)), (it, (22.0, 0))]) {
            let (mut world, time) = (space(), (3.06 + phase as f32 / 8.0) * DELTA);
            world.spawn(target, -other * time - at(0.0, late)).unwrap();
            spawn(&mut world, shot(2.0, own), -own * time);
            assert_eq!(
                starts(&run(&mut world, 8)),
                hits,
                "target {index}, phase {phase}"
            );
        }
    }
}

#[test]
fn shots_of_any_speed_hit_those_that_they_come_close_to() {
    let (mut world, mut dice) = (space(), Dice::new(6));
    let shots = Vec::from_iter((0..400).map(|index| {
        let (start, way) = (
            dice.point(1000.0),
            dice.point([1.0, 100.0, 3000.0, 30_000.0][index % 4]),
        );
        (spawn(&mut world, shot(6.0, way / DELTA), start), start, way)
    }));
    let events = run(&mut world, 1);
    assert!(events.len() > 30);
    for (index, a) in shots.iter().enumerate() {
        for b in &shots[..index] {
            let (apart, closing) = ((a.1 - b.1).as_dvec2(), (a.2 - b.2).as_dvec2());
            let time = (-apart.dot(closing) / closing.length_squared()).clamp(0.0, 1.0);
            let gap = (apart + closing * time).length() - 12.0;
            let is_pair =
                |it: &&Event| (it.contact.collider.entity, it.contact.other.entity) == (a.0, b.0);
            assert!(
                gap.abs() < 0.05 || events.iter().filter(is_pair).count() == usize::from(gap < 0.0)
            );
        }
    }
}

#[test]
fn last_hit_despawns_a_mover_whether_or_not_anybody_listens() {
    for (listening, speed) in [
        (true, 600.0),
        (false, 600.0),
        (true, 60_000.0),
        (false, 60_000.0),
    ] {
        let mut world = space();
        world.set_listening(listening);
        spawn(&mut world, rectangle(30.0, 30.0), at(50.0, 0.0));
        for x in [100.0, 150.0, 200.0] {
            spawn(&mut world, shot(10.0, Vec2::ZERO), at(x, 0.0));
        }
        let [three, five] = [3, 5].map(|hits| {
            let piercing = with(shot(1.0, at(speed, 0.0)), |it| {
                (it.max_hits, it.collision_layer) = (hits, 0)
            });
            spawn(&mut world, piercing, Vec2::ZERO)
        });
        let events = run(&mut world, 30);
        assert!(!world.contains(three));
        assert_eq!(motion(&world, five).max_hits, 1);
        assert_eq!(
            (starts(&events), events.len()),
            if listening { (7, 14) } else { (0, 0) }
        );
    }
}

#[test]
fn hit_on_what_an_earlier_shot_has_killed_is_not_counted() {
    struct Killer<'a>(&'a mut World);

    impl Stages for Killer<'_> {
        type Error = ferrokit_world::Error;

        fn world(&mut self) -> ferrokit_world::Result<impl std::ops::DerefMut<Target = World>> {
            Ok(&mut *self.0)
        }

        fn deliver(&mut self, event: Event) -> ferrokit_world::Result<()> {
            self.0.despawn(event.contact.other.entity)
        }

        fn remove(&mut self, doomed: ferrokit_world::ComponentRef) -> ferrokit_world::Result<()> {
            self.0.despawn(doomed.entity)
        }
    }

    let mut world = space();
    for x in [100.0, 200.0] {
        spawn(&mut world, shot(10.0, Vec2::ZERO), at(x, 0.0));
    }
    let single = with(shot(1.0, at(60_000.0, 0.0)), |it| {
        (it.max_hits, it.collision_layer) = (1, 0)
    });
    let shots = [0.0, -5.0, -10.0].map(|x| spawn(&mut world, single.clone(), at(x, 0.0)));
    ferrokit_world::step(&mut Killer(&mut world), DELTA).unwrap();
    assert_eq!(shots.map(|it| world.contains(it)), [false, false, true]);
    assert_eq!(world.entity_count(), 1);
}

#[test]
fn scale_sizes_both_circles() {
    let mut world = space();
    let large = with(Transform::default(), |it| it.scale = at(-4.0, 2.0));
    let boss = with(shot(10.0, Vec2::ZERO), |it| it.separation_radius = 10.0);
    let boss = world.spawn(&parts![large, boss], Vec2::ZERO).unwrap();
    spawn(&mut world, shot(2.0, at(240.0, 0.0)), at(-100.0, 41.0));
    spawn(&mut world, shot(0.5, at(240.0, 0.0)), at(-120.0, -41.0));
    assert_eq!(starts(&run(&mut world, 60)), 1);
    let small = spawn(
        &mut world,
        with(Motion::default(), |it| it.separation_radius = 10.0),
        at(30.0, 0.0),
    );
    run(&mut world, 30);
    assert_near(
        position(&world, small).distance(position(&world, boss)),
        50.0,
        0.01,
    );
}

#[test]
fn separation_takes_the_same_time_in_steps_of_any_length() {
    for steps in [1, 2, 4, 16] {
        let mut world = World::new();
        let pair = [0.0, 4.0].map(|x| spawn(&mut world, walker(20.0), at(x, 0.0)));
        (0..steps).for_each(|_| _ = world.step(4.0 * DELTA / steps as f32).unwrap());
        let gap = position(&world, pair[1]).x - position(&world, pair[0]).x;
        assert_near(gap, 40.0 - 36.0 / 16.0, 0.01);
    }
}

#[test]
fn pile_on_one_spot_is_laid_out_at_once() {
    let mut world = World::new();
    let places = [at(500.0, -300.0); 1000];
    let crowd = (world.spawn_batch(&mut parts![walker(8.0)], &places, |_| {})).unwrap();
    run(&mut world, 2);
    let now = Vec::from_iter(crowd.iter().map(|it| position(&world, *it)));
    for (index, place) in now.iter().enumerate() {
        assert!(place.distance(places[0]) < 300.0);
        assert!(now[..index].iter().all(|it| it.distance(*place) > 13.0));
    }
}

#[test]
fn rays_of_many_masks_follow_movers_that_change_their_layers() {
    let mut world = World::new();
    let on_layer = |bit: u32| with(shot(4.0, Vec2::ZERO), |it| it.collision_layer = 1 << bit);
    let movers = Vec::from_iter(
        (0..24).map(|it| spawn(&mut world, on_layer(it), at(20.0 + it as f32 * 20.0, 0.0))),
    );
    let first = |world: &mut World, bit: usize| {
        let filter = with(Filter::default(), |it| it.mask = 1 << bit);
        let hit = world.raycast(Vec2::ZERO, at(900.0, 0.0), filter).unwrap();
        hit.map(|it| it.collider.entity)
    };
    for (bit, mover) in movers.iter().enumerate() {
        assert_eq!(first(&mut world, bit), Some(*mover));
    }
    assert_eq!(first(&mut world, 30), None);
    (world.edit(movers[0], |it: &mut Motion| {
        it.collision_layer = 1 << 30 | 1 << 3
    }))
    .unwrap();
    let found = [0, 3, 30].map(|bit| first(&mut world, bit));
    assert_eq!(found, [None, Some(movers[0]), Some(movers[0])]);
}
