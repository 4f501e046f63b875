//! Snapshots: every replay repeats every checksum and event.

mod crowds;
mod diff;
mod forged;
pub mod game;
mod random;
mod replays;
mod sprites;

use ferrokit_world::{
    Asset, Error, Hosted, RigidBody, Snapshot, Sprite, Template, TypeKey, Vec2, World, component,
};

use crate::support::*;

#[test]
fn handle_from_an_undone_spawn_never_reaches_the_next_one() {
    let mut world = World::new();
    let snapshot = world.snapshot().unwrap();
    let a = ball(&mut world, Vec2::ZERO, Vec2::ZERO);
    let uuid = world.uuid(a).unwrap();
    world.restore(&snapshot).unwrap();
    let b = ball(&mut world, Vec2::ONE, Vec2::ZERO);
    assert_eq!(world.teleport(a, Vec2::ZERO), Err(Error::DeadEntity));
    assert_eq!((position(&world, b), world.uuid(b)), (Vec2::ONE, Ok(uuid)));
}

#[test]
fn restore_brings_back_entities_with_their_handles_names_and_settings() {
    let mut world = space();
    let ball = ball(&mut world, Vec2::ZERO, Vec2::X);
    world.set_name(ball, "ball").unwrap();
    let (its_body, snapshot) = (find::<RigidBody>(&world, ball), world.snapshot().unwrap());
    world.despawn(ball).unwrap();
    world.set_settings(Default::default()).unwrap();
    world.restore(&snapshot).unwrap();
    run(&mut world, 1);
    assert_eq!(world.find_by_name("ball"), Some(ball));
    assert_eq!(
        world.get_at::<RigidBody>(its_body).unwrap().linear_velocity,
        Vec2::X
    );
}

#[test]
fn checksum_tells_worlds_apart_by_their_contents_alone() {
    let checksum = |change: fn(&mut RigidBody)| {
        let mut world = World::new();
        world
            .spawn(&parts![with(RigidBody::default(), change)], Vec2::ZERO)
            .unwrap();
        world.checksum()
    };
    assert_eq!(checksum(|_| {}), checksum(|_| {}));
    assert_ne!(checksum(|_| {}), checksum(|it| it.mass = it.mass.next_up()));
    assert_ne!(checksum(|_| {}), checksum(|it| it.continuous = true));
}

#[test]
fn bytes_hand_assets_and_hosted_components_to_the_host() {
    let mut world = World::new();
    let sprite = with(Sprite::default(), |it| it.texture = Asset::new(7, ()));
    let hosted = Hosted {
        object: Asset::new(8, ()),
        types: [TypeKey(1 << 63)].into(),
    };
    let entity = world
        .spawn(
            &[sprite.clone().into(), Template::Hosted(hosted)],
            Vec2::ZERO,
        )
        .unwrap();
    let snapshot = through_bytes(&world.snapshot().unwrap());
    world.restore(&snapshot).unwrap();
    assert_eq!(world.get(entity), Ok(sprite));
    assert_eq!(
        snapshot
            .hosted()
            .map(|(_, it)| it.object.id())
            .collect::<Vec<_>>(),
        [8]
    );
}

#[test]
fn damaged_or_cut_bytes_are_refused() {
    let mut world = World::new();
    ball(&mut world, Vec2::ZERO, Vec2::ZERO);
    let bytes = world.snapshot().unwrap().to_bytes(&mut Ids).unwrap();
    for at in 0..bytes.len() {
        let flipped = with(bytes.clone(), |it| it[at] ^= 4);
        for bad in [&flipped[..], &bytes[..at]] {
            assert!(matches!(
                Snapshot::from_bytes(bad, &mut Ids),
                Err(Error::BadSnapshot(_))
            ));
        }
    }
}

#[test]
fn bytes_from_another_release_of_rapier_are_refused() {
    let mut bytes = World::new().snapshot().unwrap().to_bytes(&mut Ids).unwrap();
    let version = rapier2d::VERSION.as_bytes();
    let at = bytes.windows(version.len()).position(|it| it == version);
    bytes[at.unwrap()] ^= 1;
    let error = Snapshot::from_bytes(&bytes, &mut Ids).err().unwrap();
    assert!(error.to_string().contains("another version"), "{error}");
}

#[test]
fn bytes_with_a_class_that_this_build_lacks_name_it() {
    component! {
        /// Never registered.
        #[class("Stranger")]
        struct Stranger {
            /// Anything.
            value: i64 = 0,
        }
    }
    let mut world = World::new();
    world
        .spawn(&parts![Stranger::default()], Vec2::ZERO)
        .unwrap();
    let bytes = world.snapshot().unwrap().to_bytes(&mut Ids).unwrap();
    let error = Snapshot::from_bytes(&bytes, &mut Ids).err().unwrap();
    assert!(error.to_string().contains("Stranger"));
}
