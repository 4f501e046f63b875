//! `KitSnapshot`, and the methods of `KitWorld2D` that take and restore one.

mod codec;
mod diff;
mod outside;
mod restore;

use std::hash::Hasher;
use std::sync::Arc;

use ferrokit_world::{ComponentRef, Error, Hosted, Snapshot};
use godot::prelude::*;
use rustc_hash::FxHashMap;

pub(super) use self::diff::{KEYS as DIFFERENCE_KEYS, difference};
use super::hosting::misuse::wrong_type;
use super::hosting::{Callback, DespawnReason, Host, WorldId};
use super::query::{Announced, Listeners};
use super::state::{self, Purpose, State};
use super::{KitWorld2D, entity_node, node_colliders, tile_map};
use crate::runtime::{Misuse, OrReport, UNTANGLE, require_main_thread};

/// A snapshot with the variables of its scripts.
pub(super) struct Contents {
    world: Snapshot,
    state: State,
    /// The index of each script component among the state's holders.
    holders: FxHashMap<ComponentRef, usize>,
    /// The world whose objects it holds, unless it came from bytes.
    home: Option<WorldId>,
    /// Tells that world which of its mirrored entities have changed since.
    level_epoch: u64,
    /// What the signals of that world's queries had told.
    announced: Announced,
}

/// A world's whole state at one moment, for rollback, rewinding and replays.
///
/// It holds the entities, their UUIDs and components, the variables of their scripts with the
/// objects in those, and the contacts. It only suits the build of the game that took it: for a
/// save, use [method KitWorld2D.to_data].
#[derive(GodotClass)]
#[class(no_init)]
pub struct KitSnapshot {
    /// Why [method from_bytes] could not read it. Empty for a valid snapshot.
    #[var(no_set)]
    message: GString,
    contents: Option<Arc<Contents>>,
}

#[godot_api]
impl KitSnapshot {
    /// Whether it can be restored. If not, [member message] says why.
    #[func]
    fn is_valid(&self) -> bool {
        self.contents.is_some()
    }

    /// How many entities it holds.
    #[func]
    fn entity_count(&self) -> i64 {
        self.contents
            .as_ref()
            .map_or(0, |contents| contents.world.entity_count() as i64)
    }

    /// What differs between it and `other`, of all that a checksum covers and the world's settings.
    ///
    /// Each dictionary has the `entity`'s name or else its UUID, its `uuid`, the `component`'s type, the
    /// `field`, its `value` here and its `other_value`. An entity or an object in a value is given as a text.
    #[func]
    fn diff(&self, other: Option<Gd<KitSnapshot>>) -> Array<VarDictionary> {
        let diff = || {
            require_main_thread()?;
            let other =
                other.ok_or_else(|| wrong_type("other", "a KitSnapshot", &Variant::nil()))?;
            self.contents()?.diff(other.bind().contents()?)
        };
        diff().or_report("KitSnapshot.diff").unwrap_or_default()
    }

    /// Encodes it for [method from_bytes]. Scripts and resources are only named, so those without a
    /// file can only be read back in this run of the game.
    #[func]
    fn to_bytes(&self) -> PackedByteArray {
        let bytes = require_main_thread().and_then(|()| Ok(self.contents()?.encode()?));
        PackedByteArray::from(bytes.or_report("KitSnapshot.to_bytes").unwrap_or_default())
    }

    /// Decodes what [method to_bytes] gave. Check the result with [method is_valid].
    ///
    /// It loads no script but the project's components that have a `class_name`. Damage is caught,
    /// but forged physics is not: take bytes only from a source that you trust.
    #[func]
    fn from_bytes(bytes: PackedByteArray) -> Option<Gd<Self>> {
        require_main_thread().or_report("KitSnapshot.from_bytes")?;
        Some(Self::create(Contents::decode(bytes.as_slice())))
    }
}

impl KitSnapshot {
    fn create(contents: Result<Contents, Error>) -> Gd<Self> {
        let message = contents
            .as_ref()
            .err()
            .map(|error| GString::from(&error.to_string()));
        Gd::from_object(Self {
            message: message.unwrap_or_default(),
            contents: contents.ok().map(Into::into),
        })
    }

    fn contents(&self) -> Result<&Arc<Contents>, Misuse> {
        self.contents
            .as_ref()
            .ok_or_else(|| Misuse::new(&self.message, "Check is_valid() after from_bytes"))
    }
}

#[godot_api(secondary)]
impl KitWorld2D {
    /// Copies the world's state, to go back to with [method restore].
    #[func(gd_self)]
    fn snapshot(this: Gd<Self>) -> Option<Gd<KitSnapshot>> {
        let contents = Self::call(this, "snapshot", Contents::take)?;
        Some(KitSnapshot::create(Ok(contents)))
    }

    /// Goes back to a snapshot, and tells whether it did. The same inputs then give the same results.
    ///
    /// The entities and components that the snapshot holds work again, and all others are gone. No
    /// callback runs but [method KitBehaviour._on_snapshot_restored], and no signal is emitted but
    /// [signal KitEntity2D.entity_assigned]. It cannot be called from inside a callback.
    #[func(gd_self)]
    fn restore(this: Gd<Self>, snapshot: Option<Gd<KitSnapshot>>) -> bool {
        Self::call(this, "restore", |host| {
            let snapshot =
                snapshot.ok_or_else(|| wrong_type("snapshot", "a KitSnapshot", &Variant::nil()))?;
            let contents = snapshot.bind().contents()?.clone();
            contents.restore(host)
        })
        .is_some()
    }

    /// A number that is the same for two worlds in the same state, on any machine.
    ///
    /// It covers names, components, timers, the variables of scripts and the objects in those, and a
    /// [KitRandom] that was given a seed. It covers no UUID, no name that Godot or a pool has numbered, and
    /// no texture or other resource of a built-in component.
    #[func(gd_self)]
    fn checksum(this: Gd<Self>) -> i64 {
        Self::call(this, "checksum", checksum).unwrap_or_default() as i64
    }
}

impl Contents {
    pub fn take(host: &Host) -> Result<Self, Misuse> {
        entity_node::move_entities(host)?;
        let mut world = host.world()?.snapshot()?;
        world.tile_edits = tile_map::edits(host);
        let state = capture(host, world.hosted().map(|it| it.1), Purpose::Snapshot)?;
        Ok(Self {
            holders: world.hosted().map(|it| it.0).zip(0..).collect(),
            world,
            state,
            home: Some(host.id),
            level_epoch: node_colliders::note_snapshot(host),
            announced: Listeners::of(host).announced(),
        })
    }

    pub fn restore(&self, host: &Host) -> Result<(), Misuse> {
        host.require_idle()?;
        entity_node::move_entities(host)?;
        // As one change, so that a setter that spawns has no query announce the whole restore.
        let restore = || host.callback(|| host.changing(|| restore::restore(host, self)));
        let made = host.despawning_for(DespawnReason::Restore, restore)?;
        host.callback(|| entity_node::follow_restore(host))?;
        host.call_each(&made, Callback::SnapshotRestored, &[])
    }

    pub fn encode(&self) -> Result<Vec<u8>, Error> {
        codec::encode(self)
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, Error> {
        codec::decode(bytes)
    }
}

pub(super) fn checksum(host: &Host) -> Result<u64, Misuse> {
    entity_node::move_entities(host)?;
    let scripts = state::scripts(host)?;
    let state = capture(host, scripts.iter().map(|it| &it.1), Purpose::Lasting)?;
    let world = host.world()?;
    // The mark shows where each script is, and the state has them in that order.
    let checksum = world.checksum_with(|_, hasher: &mut dyn Hasher| hasher.write(b"script"));
    Ok(match scripts.is_empty() {
        true => checksum,
        false => state.checksum(&world, checksum),
    })
}

fn capture<'a>(
    host: &Host,
    scripts: impl Iterator<Item = &'a Hosted>,
    purpose: Purpose,
) -> Result<State, Misuse> {
    let state = host.callback(|| State::capture(host.id, scripts, purpose));
    state.map_err(|(_, error)| Misuse::new(format_args!("in a component, {error}"), UNTANGLE))
}
