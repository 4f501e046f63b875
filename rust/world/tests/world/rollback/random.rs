//! The world's generator, and the UUIDs that follow from its seed.

use ferrokit_world::{Uuid, Vec2, World};

use crate::support::*;

fn next_uuid(world: &mut World) -> Uuid {
    let entity = world.spawn(&[], Vec2::ZERO).unwrap();
    world.uuid(entity).unwrap()
}

#[test]
fn one_seed_gives_the_same_numbers_and_uuids_whatever_came_before() {
    let (mut one, mut other) = (World::new(), World::new());
    let early = next_uuid(&mut one);
    assert_ne!(one.random().bits(), other.random().bits());
    one.set_seed(7);
    other.set_seed(7);
    assert!(one.find_by_uuid(early).is_some());
    assert_eq!(one.random().bits(), other.random().bits());
    let first = next_uuid(&mut one);
    assert_eq!(first, next_uuid(&mut other));
    one.set_seed(7);
    assert_ne!(next_uuid(&mut one), first, "that one is in use");
}

#[test]
fn generator_is_in_snapshots_and_once_seeded_in_checksums() {
    let mut world = World::new();
    world.random().bits();
    assert_eq!(world.checksum(), World::new().checksum());
    world.set_seed(7);
    let (snapshot, checksum) = (world.snapshot().unwrap(), world.checksum());
    let drawn = (
        world.random().bits(),
        world.checksum(),
        next_uuid(&mut world),
    );
    assert_ne!(drawn.1, checksum);
    let mut other = World::new();
    other.restore(&through_bytes(&snapshot)).unwrap();
    assert_eq!(
        (
            other.random().bits(),
            other.checksum(),
            next_uuid(&mut other)
        ),
        drawn
    );
}

#[test]
fn ranges_are_even_and_hold_both_ends_in_either_order() {
    let mut world = World::new();
    world.set_seed(1);
    let (random, mut counts, mut sum) = (world.random(), [0; 6], 0.0);
    for _ in 0..60_000 {
        counts[(random.int_range(3, -2) + 2) as usize] += 1;
        sum += random.float_range(2.0, -4.0);
        assert_eq!(
            (random.int_range(5, 5), random.float_range(0.1, 0.1)),
            (5, 0.1)
        );
        assert!(random.float_range(f64::MIN, f64::MAX).is_finite());
        random.int_range(i64::MIN, i64::MAX);
    }
    assert!(
        counts.iter().all(|it| (9_600..10_400).contains(it)),
        "{counts:?}"
    );
    assert_near((sum / 60_000.0) as f32, -1.0, 0.03);
}
