//! The world that a load builds aside, and then swaps in as a restore would.
//!
//! It starts as a copy of the game's world with only the entities that mirror nodes, since those
//! outlast a load. If anything else must outlast it by the time of the swap, there is none.

use ferrokit_save::Result;
use ferrokit_world::level::is_mirror;
use ferrokit_world::{
    ComponentRef, Entity, NodeBody, Script, Snapshot, TileMapBody, TypeKey, World,
};

use super::load::rewind_timer_ids;
use super::mistakes::Mistakes;
use super::pace::{Pace, next_slice};
use super::plan::Plan;
use crate::runtime::Misuse;
use crate::world::hosting::{CLEARING_ROUNDS, Callback, Host};
use crate::world::query::Listeners;
use crate::world::{node_colliders, state, tile_map};

type Call<T> = std::result::Result<T, Misuse>;

pub(super) struct Staged {
    snapshot: Snapshot,
    /// What [`Plan::spawn`] gave.
    pub targets: Vec<Option<Entity>>,
    /// The components of the mirrors when they were copied.
    mirrors: Vec<ComponentRef>,
    level_epoch: u64,
}

impl Staged {
    /// Spawns the plan, which thereby has had its rehearsal. Gives what is wrong with it, if anything is.
    pub async fn build(
        host: &Host,
        plan: &mut Plan,
        mistakes: &Mistakes,
        pace: &Pace,
    ) -> Call<Result<Self>> {
        next_slice().await;
        tile_map::follow_all(host)?;
        node_colliders::follow_all(host)?;
        let (present, mirrors) = {
            let world = host.world()?;
            (world.snapshot()?, mirrored_components(&world))
        };
        let level_epoch = node_colliders::note_snapshot(host);

        next_slice().await;
        let mut world = World::new();
        Host::set_readers(&mut world);
        world.restore(&present)?;
        next_slice().await;
        drop(present);
        // The copies of native scripts must not hear of them.
        world.forget_contacts();
        orphan_mirrors(&mut world)?;
        for entity in Vec::from_iter(world.entities_with_disabled(TypeKey::ANY)) {
            pace.breathe().await;
            if world.contains(entity) && !is_mirror(&world, entity) {
                world.discard(entity)?;
            }
        }
        rewind_timer_ids(&mut world);
        let targets = match plan.spawn_paced(&mut world, mistakes, pace).await {
            Ok(targets) => targets,
            Err(error) => return Ok(Err(error)),
        };

        next_slice().await;
        let snapshot = world.snapshot()?;
        next_slice().await;
        drop(world);
        Ok(Ok(Self {
            snapshot,
            targets,
            mirrors,
            level_epoch,
        }))
    }

    /// Despawns the world's entities and puts its own in their place, and tells whether it could. If
    /// not, some of them may be gone.
    pub fn swap_in(&self, host: &Host, plan: &Plan) -> Call<bool> {
        // A node of the level that is missing may come with the scene's cells.
        let fits = || -> Call<bool> {
            let is_same = mirrored_components(&*host.world()?) == self.mirrors;
            Ok(is_same && host.nodes.is_empty() && self.targets.iter().all(Option::is_some))
        };
        if !fits()? {
            return Ok(false);
        }
        orphan_mirrors(&mut *host.world()?)?;
        take_leave(host)?;
        if !fits()? {
            return Ok(false);
        }
        // Held to the end, so that no script is freed while the world is borrowed.
        let _scripts = state::scripts(host)?;
        let mut world = host.world()?;
        let places = self.mirrors.iter().filter(|it| it.is_transform());
        let places = Vec::from_iter(places.map(|it| (it.entity, world.transform(it.entity))));
        let (settings, random) = (world.settings(), world.random().clone());
        world.restore(&self.snapshot)?;
        // The game has gone on since the copy.
        *world.random() = random;
        for (entity, place) in places {
            if world.transform(entity) != place {
                world.set_transform(entity, place?)?;
            }
        }
        if plan.settings.is_none() && world.settings() != settings {
            world.set_settings(settings)?;
        }
        drop(world);
        node_colliders::note_restore(host, self.level_epoch);
        host.release_dead_objects().map(|()| true)
    }
}

/// Runs the callbacks and emits the signals of a despawn of all that is no mirror. Only the entities
/// that have such a callback are really despawned, since that is slow.
fn take_leave(host: &Host) -> Call<()> {
    let keys = [Callback::Destroy.key(), TypeKey::of::<Script>()];
    let is_heard = host.has_listeners()? || Listeners::of(host).hear_any_query();
    for _ in 0..CLEARING_ROUNDS {
        let world = host.world()?;
        if !is_heard && keys.iter().all(|it| world.count_with_disabled(*it) == 0) {
            break;
        }
        let all = Vec::from_iter(world.entities_with_disabled(TypeKey::ANY));
        let mark = all.first().map(|it| ComponentRef::promise(*it));
        drop(world);
        for entity in all {
            let world = host.world()?;
            let goes = world.contains(entity)
                && !is_mirror(&world, entity)
                && host.nodes.find(entity).is_none();
            let has_callback = keys.iter().any(|it| world.has(entity, *it));
            drop(world);
            if goes && has_callback {
                host.remove(entity.transform())?;
            } else if goes && is_heard {
                host.announce_despawn(entity)?;
            }
        }
        let world = host.world()?;
        if mark.is_none_or(|it| world.spawned_since(it).is_empty()) {
            break;
        }
    }
    Ok(())
}

fn mirrors(world: &World) -> impl Iterator<Item = Entity> {
    let keys = [TypeKey::of::<TileMapBody>(), TypeKey::of::<NodeBody>()];
    keys.into_iter()
        .flat_map(|it| world.entities_with_disabled(it))
}

fn mirrored_components(world: &World) -> Vec<ComponentRef> {
    let components = mirrors(world).filter_map(|it| world.find_all(it, TypeKey::ANY).ok());
    components.flatten().collect()
}

/// A mirror must not go with its parent.
fn orphan_mirrors(world: &mut World) -> ferrokit_world::Result<()> {
    for mirror in Vec::from_iter(mirrors(world)) {
        if world
            .parent(mirror)?
            .is_some_and(|it| !is_mirror(world, it))
        {
            world.set_parent(mirror, None)?;
        }
    }
    Ok(())
}
