//! Bullets and crowds.

use ferrokit_world::Phase::{Ended, Started};
use ferrokit_world::{Entity, Filter, Motion, Transform, Value, Vec2, World};

use crate::support::*;

fn mover(world: &mut World, position: Vec2, change: impl FnOnce(&mut Motion)) -> Entity {
    world
        .spawn(&parts![with(Motion::default(), change)], position)
        .unwrap()
}

fn bullet(world: &mut World, position: Vec2, velocity: Vec2) -> Entity {
    mover(world, position, |it| {
        (it.velocity, it.hit_radius) = (velocity, 2.0)
    })
}

#[test]
fn mover_flies_straight_and_turns_whatever_the_gravity() {
    let mut world = earth();
    let arrow = mover(&mut world, at(5.0, 5.0), |it| {
        (it.velocity, it.angular_velocity) = (at(120.0, -60.0), 1.5)
    });
    run(&mut world, 60);
    assert_near_point(position(&world, arrow), at(125.0, -55.0), 1e-3);
    assert_near(world.transform(arrow).unwrap().rotation, 1.5, 1e-4);
}

#[test]
fn mover_that_flew_for_ever_can_still_be_written_and_copied() {
    let mut world = World::new();
    let comet = mover(&mut world, Vec2::ZERO, |it| {
        (it.velocity, it.angular_velocity) = (at(1e9, -1e9), 1e9)
    });
    world.step(10.0).unwrap();
    world
        .edit(comet, |it: &mut Transform| it.scale *= 2.0)
        .unwrap();
    world
        .spawn(&parts![world.transform(comet).unwrap()], Vec2::ZERO)
        .unwrap();
    world.teleport(comet, Vec2::ZERO).unwrap();
}

#[test]
fn lifetime_of_n_steps_lasts_n_steps() {
    for steps in [1, 2, 30, 60, 600] {
        let mut world = World::new();
        let spark = mover(&mut world, Vec2::ZERO, |it| {
            it.lifetime = steps as f32 * DELTA
        });
        let immortal = mover(&mut world, Vec2::ZERO, |_| {});
        run(&mut world, steps - 1);
        assert!(world.contains(spark), "{steps}");
        run(&mut world, 1);
        assert!(
            !world.contains(spark) && world.contains(immortal),
            "{steps}"
        );
    }
}

#[test]
fn expiring_inside_something_ends_the_hit() {
    let mut world = space();
    floor(&mut world);
    mover(&mut world, at(0.0, 20.0), |it| {
        (it.lifetime, it.hit_radius) = (0.1, 2.0)
    });
    assert_eq!(phases(&run(&mut world, 10)), [Started, Ended]);
}

#[test]
fn slow_bullet_hits_once_per_overlap() {
    let mut world = space();
    world
        .spawn(&parts![rectangle(40.0, 40.0)], at(50.0, 0.0))
        .unwrap();
    mover(&mut world, at(150.0, 0.0), |it| it.hit_radius = 20.0);
    let bullet = bullet(&mut world, Vec2::ZERO, at(200.0, 0.0));
    assert_eq!(
        phases(&run(&mut world, 60)),
        [Started, Ended, Started, Ended]
    );
    write::<Motion>(
        &mut world,
        bullet,
        "velocity",
        Value::Vector(at(-200.0, 0.0)),
    )
    .unwrap();
    assert_eq!(
        phases(&run(&mut world, 60)),
        [Started, Ended, Started, Ended]
    );
}

#[test]
fn fast_bullet_hits_a_thin_wall_and_then_what_is_behind_it() {
    let mut world = space();
    let enemy = mover(&mut world, at(900.0, 7.0), |it| it.hit_radius = 1.0);
    let wall = world
        .spawn(&parts![rectangle(0.5, 100.0)], at(500.0, 0.0))
        .unwrap();
    let bullet = bullet(&mut world, at(0.0, 7.0), at(600_000.0, 0.0));
    let events = run(&mut world, 1);
    assert_eq!(events.len(), 2);
    for (event, (other, x)) in events.iter().zip([(wall, 499.75), (enemy, 899.0)]) {
        let contact = event.contact;
        assert_eq!(
            (contact.collider.entity, contact.other.entity),
            (bullet, other)
        );
        assert_near_point(contact.point, at(x, 7.0), 0.1);
        assert_near_point(contact.normal, Vec2::NEG_X, 1e-2);
        assert_eq!(contact.relative_velocity, at(600_000.0, 0.0));
    }
    assert_eq!(phases(&run(&mut world, 1)), [Ended, Ended]);
}

#[test]
fn bullets_whose_ways_cross_hit_only_if_they_are_there_together() {
    for (start, hits) in [(-500.0, 1), (-900.0, 0)] {
        let mut world = space();
        bullet(&mut world, at(-500.0, 0.0), at(60_000.0, 0.0));
        bullet(&mut world, at(0.0, start), at(0.0, 60_000.0));
        assert_eq!(run(&mut world, 1).len(), hits);
    }
}

#[test]
fn hits_follow_layers_and_spare_the_movers_own_collider() {
    let mut world = space();
    let mut spawn = |layer, mask| {
        mover(&mut world, Vec2::ZERO, |it| {
            (it.hit_radius, it.collision_layer, it.collision_mask) = (5.0, layer, mask)
        })
    };
    let (enemy, _, shot) = (spawn(2, 0), spawn(4, 8), spawn(4, 2));
    let own = with(circle(5.0), |it| {
        (it.collision_layer, it.collision_mask) = (2, 0)
    });
    world.add(shot, &own.into()).unwrap();
    let events = run(&mut world, 3);
    let pairs: Vec<_> = events
        .iter()
        .map(|it| (it.contact.collider.entity, it.contact.other.entity))
        .collect();
    assert_eq!(pairs, [(shot, enemy)]);
}

#[test]
fn late_listener_hears_of_overlaps_anew() {
    let mut world = space();
    for _ in 0..2 {
        bullet(&mut world, Vec2::ZERO, Vec2::ZERO);
    }
    for (listening, expected) in [(true, &[Started][..]), (false, &[]), (true, &[Started])] {
        world.set_listening(listening);
        assert_eq!(phases(&run(&mut world, 2)), expected);
    }
}

#[test]
fn crowd_on_one_spot_spreads_until_nobody_overlaps() {
    let mut world = World::new();
    let crowd: Vec<_> = (0..30)
        .map(|_| mover(&mut world, Vec2::ZERO, |it| it.separation_radius = 10.0))
        .collect();
    let stranger = mover(&mut world, Vec2::ZERO, |it| {
        (it.separation_radius, it.collision_layer) = (10.0, 2)
    });
    run(&mut world, 180);
    let places: Vec<_> = crowd.iter().map(|it| position(&world, *it)).collect();
    for (index, place) in places.iter().enumerate() {
        assert!(place.length() < 120.0, "{place} flew off");
        assert!(
            places[..index]
                .iter()
                .all(|other| other.distance(*place) > 19.0)
        );
    }
    assert_eq!(position(&world, stranger), Vec2::ZERO);
}

#[test]
fn casts_see_a_mover_where_it_is_now() {
    let mut world = World::new();
    let crowd: Vec<_> = (0..40)
        .map(|it| bullet(&mut world, at(it as f32 * 100.0, 0.0), at(0.0, 6000.0)))
        .collect();
    let nearest = |world: &mut World, point| world.nearest(point, 5.0, Filter::default()).unwrap();
    for step in 0..3 {
        for (index, entity) in crowd.iter().enumerate() {
            let place = at(index as f32 * 100.0, step as f32 * 100.0);
            assert_eq!(nearest(&mut world, place), Some(*entity));
        }
        run(&mut world, 1);
    }
    world.teleport(crowd[3], at(-70.0, 0.0)).unwrap();
    assert_eq!(nearest(&mut world, at(-70.0, 0.0)), Some(crowd[3]));
    assert_eq!(nearest(&mut world, at(300.0, 300.0)), None);
}
