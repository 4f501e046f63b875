//! A world's whole state, for rollback and replays.

use std::collections::VecDeque;
use std::hash::Hasher;

use ferrokit_ecs::Encoded;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash64;

use super::World;
use crate::character::LastMoves;
use crate::contact::Contacts;
use crate::declare::find_class;
use crate::level::LayerEdits;
use crate::physics::{self, Physics};
use crate::random::Random;
use crate::sprite::Flash;
use crate::steering::Waves;
use crate::time::Timers;
use crate::tracking::Tracking;
use crate::transform::Placement;
use crate::{ComponentRef, Decoder, Encoder, Error, Hosted, Result, Transform, TypeKey};

/// The bytes start with this and the [`stamp`]. A hash of the rest follows, and then the rest in
/// postcard's encoding.
const MAGIC: &[u8] = b"Ferrokit snapshot ";

/// Names the build. Rapier's state is in a snapshot as it is, and a game's own crate may pick
/// another release of Rapier for the same version of Ferrokit.
pub fn build_name() -> String {
    let ferrokit = env!("CARGO_PKG_VERSION");
    format!("{ferrokit} Rapier {}", rapier2d::VERSION)
}

fn stamp() -> String {
    build_name() + "\0"
}

/// Everything that decides what a world does next, contacts and sleep timers included.
///
/// It holds the host's objects but not their contents. It is tied to this version of Ferrokit, so
/// it is no format for saves.
#[derive(Clone)]
pub struct Snapshot {
    store: ferrokit_ecs::Snapshot<Transform>,
    subsystems: Subsystems,
    /// What the host has to say of its tile layers. The world neither sets nor reads it.
    pub tile_edits: LayerEdits,
}

/// What each subsystem keeps beside the components.
#[derive(Clone, Serialize, Deserialize)]
struct Subsystems {
    physics: physics::State,
    stale: Vec<u32>,
    contacts: Contacts,
    last_moves: LastMoves,
    overlaps: Vec<(ComponentRef, ComponentRef)>,
    flashes: Vec<Flash>,
    waves: Waves,
    doomed: VecDeque<ComponentRef>,
    timers: Timers,
    random: Random,
}

impl Snapshot {
    /// How many entities it holds.
    pub fn entity_count(&self) -> usize {
        self.store.entity_count()
    }

    /// The host's components in it.
    pub fn hosted(&self) -> impl Iterator<Item = (ComponentRef, &Hosted)> {
        self.store.hosted()
    }

    /// Encodes it for another process that runs the same build.
    pub fn to_bytes(&self, encoder: &mut impl Encoder) -> Result<Vec<u8>> {
        let body = postcard::to_stdvec(&(
            &self.subsystems,
            &self.tile_edits,
            self.store.encode(encoder)?,
        ))
        .map_err(|error| Error::BadSnapshot(format!("the snapshot cannot be encoded: {error}")))?;
        let hash = XxHash64::oneshot(0, &body).to_le_bytes();
        Ok([MAGIC, stamp().as_bytes(), &hash, &body].concat())
    }

    /// Decodes what [`to_bytes`](Self::to_bytes) gave.
    ///
    /// Damage is caught, but forgery is not: take snapshots only from a source that you trust.
    pub fn from_bytes(bytes: &[u8], decoder: &mut impl Decoder) -> Result<Self> {
        let refuse = |reason: &str| Error::BadSnapshot(reason.to_owned());
        let rest =
            (bytes.strip_prefix(MAGIC)).ok_or_else(|| refuse("the bytes are not a snapshot"))?;
        let rest = rest
            .strip_prefix(stamp().as_bytes())
            .ok_or_else(|| refuse("the snapshot is from another version of Ferrokit or Rapier"))?;
        let (_, body) = (rest.split_first_chunk())
            .filter(|(hash, body)| u64::from_le_bytes(**hash) == XxHash64::oneshot(0, body))
            .ok_or_else(Error::damaged_snapshot)?;
        let (subsystems, tile_edits, encoded): (_, _, Encoded) =
            postcard::from_bytes(body).map_err(|_| Error::damaged_snapshot())?;
        let store = ferrokit_ecs::Snapshot::decode(encoded, find_class, decoder)?;
        Ok(Self {
            store,
            subsystems,
            tile_edits,
        })
    }
}

impl World {
    /// A hash of the entities, their components, their timers and a seeded generator, on any platform.
    pub fn checksum(&self) -> u64 {
        self.checksum_with(|_, _| {})
    }

    /// Like [`checksum`](Self::checksum), with `hosted` adding the contents of a host's component.
    pub fn checksum_with(&self, hosted: impl FnMut(&Hosted, &mut dyn Hasher)) -> u64 {
        let checksum = (self.timers).checksum(&self.store, self.store.checksum_with(hosted));
        self.random.checksum(checksum)
    }

    /// Copies the world's state.
    pub fn snapshot(&self) -> Result<Snapshot> {
        self.scripts.require_idle()?;
        self.require_unpinned()?;
        let (physics, store) = Physics::copy(&self.physics.state, self.physics.threads, || {
            self.store.snapshot()
        });
        let subsystems = Subsystems {
            physics,
            stale: self.physics.stale.members().to_vec(),
            contacts: self.contacts.clone(),
            last_moves: self.last_moves.clone(),
            overlaps: self.movers.overlaps.clone(),
            flashes: self.sprites.flashes.snapshot(),
            waves: self.fields.waves.clone(),
            doomed: self.doomed.clone(),
            timers: self.timers.clone(),
            random: self.random.clone(),
        };
        Ok(Snapshot {
            store,
            subsystems,
            tile_edits: LayerEdits::new(),
        })
    }

    /// Goes back to a snapshot. No script runs, and no event is given.
    ///
    /// Handles work again for the entities and components that the snapshot holds, and for no others.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.restore_with(snapshot, |_, hosted| hosted.clone())
    }

    /// Like [`restore`](Self::restore), with `adopt` choosing the object of each hosted component.
    pub fn restore_with(
        &mut self,
        snapshot: &Snapshot,
        adopt: impl FnMut(ComponentRef, &Hosted) -> Hosted,
    ) -> Result<()> {
        self.scripts.require_idle()?;
        self.require_unpinned()?;
        let (saved, tick) = (&snapshot.subsystems, self.frame.tick);
        let (physics, ()) = Physics::copy(&saved.physics, self.physics.threads, || {
            (self.store).restore(&snapshot.store, |it| Placement::new(*it, tick), adopt);
            // Freeing the old state takes a while too.
            self.physics.state = physics::State::default();
        });
        if !self.hierarchy.is_flat() {
            let entities = Vec::from_iter(self.entities_with_disabled(TypeKey::ANY));
            entities.iter().for_each(|it| self.note_relatives(it.slot));
        }
        self.physics.restore(&mut self.store, physics, &saved.stale);
        self.contacts.restore(saved.contacts.clone());
        self.last_moves.clone_from(&saved.last_moves);
        self.movers.restore(&self.store, &saved.overlaps);
        self.walls.restore();
        self.fields.waves.clone_from(&saved.waves);
        self.doomed.clone_from(&saved.doomed);
        self.sprites.restore(&mut self.store, &saved.flashes);
        self.timers.clone_from(&saved.timers);
        self.random.clone_from(&saved.random);
        self.frame.tracking = Tracking::default();
        self.frame.mark_changed();
        Ok(())
    }
}
