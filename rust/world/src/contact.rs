//! Collision events, and the promise that each start is followed by exactly one end.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use glam::Vec2;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::physics::Physics;
use crate::{ChunkCollider, ComponentRef, Entity, Store, TypeKey};

/// Two things that touch, seen from the side of `collider`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Contact {
    /// A collider, or the [`Motion`](crate::Motion) whose circle was hit.
    pub collider: ComponentRef,
    /// What it touches.
    pub other: ComponentRef,
    /// Where they met. Zero when the contact ends, like the values below.
    pub point: Vec2,
    /// The unit vector that points from `other` to `collider`.
    pub normal: Vec2,
    /// How fast `collider` was moving relative to `other`, before any bounce.
    pub relative_velocity: Vec2,
    /// How hard they hit, along the normal, in kg·px/s. Zero where no dynamic body is stopped.
    pub impulse: f32,
}

impl Contact {
    pub(crate) fn between(collider: ComponentRef, other: ComponentRef) -> Self {
        Self {
            collider,
            other,
            point: Vec2::ZERO,
            normal: Vec2::ZERO,
            relative_velocity: Vec2::ZERO,
            impulse: 0.0,
        }
    }

    /// The same contact, seen from the other side.
    pub fn flipped(self) -> Self {
        Self {
            collider: self.other,
            other: self.collider,
            point: self.point,
            normal: -self.normal,
            relative_velocity: -self.relative_velocity,
            ..self
        }
    }
}

/// Whether a contact began or is over.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Phase {
    Started,
    Ended,
}

/// A change in what touches what, seen from the side of the younger entity.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// What happened.
    pub phase: Phase,
    /// To whom.
    pub contact: Contact,
}

impl Event {
    pub(crate) fn ended(a: ComponentRef, b: ComponentRef) -> Self {
        Self {
            phase: Phase::Ended,
            contact: Contact::between(a, b),
        }
    }
}

/// Up to so many entities are each looked for among all overlaps. For more, learning every contact
/// once is quicker.
const FEW_INTERRUPTIONS: usize = 128;

/// The serials of an entity, of its component, and of what that touches. Sorting by them keeps the
/// contacts of one entity together.
type Key = [u64; 3];

fn key(this: ComponentRef, other: ComponentRef) -> Key {
    [this.entity.transform().serial, this.serial, other.serial]
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Contacts {
    /// The host's business, not the simulation's.
    #[serde(skip)]
    pub listening: bool,
    pub pending: VecDeque<Event>,
    /// The other side of each contact whose start was given out and whose end was not, from both sides.
    touching: BTreeMap<Key, ComponentRef>,
    /// For the serial of each component that is about to go, its contacts, the next to end last.
    #[serde(skip)]
    partings: FxHashMap<u64, Vec<(ComponentRef, ComponentRef)>>,
    /// Whether steps ran with nobody listening, so that `touching` is empty instead of right.
    is_behind: bool,
    /// The entities that have left the simulation since it last ran, if only for a moment.
    interrupted: FxHashSet<Entity>,
}

impl Contacts {
    pub fn forget(&mut self) {
        self.pending.clear();
        self.touching.clear();
        self.is_behind = true;
    }

    pub fn restore(&mut self, saved: Self) {
        *self = Self {
            listening: self.listening,
            ..saved
        };
    }

    /// Whether nobody has listened since the last step began.
    pub fn is_behind(&self) -> bool {
        self.is_behind
    }

    /// Records an event, and tells whether it is news.
    fn record(&mut self, store: &Store, phase: Phase, a: ComponentRef, b: ComponentRef) -> bool {
        let mut record = |this, other| match phase {
            Phase::Started => self.touching.insert(key(this, other), other).is_none(),
            Phase::Ended => self.touching.remove(&key(this, other)).is_some(),
        };
        record(a, b)
            && record(b, a)
            && !self.touches_more_of(store, a, b)
            && !self.touches_more_of(store, b, a)
    }

    /// Whether `this` touches another chunk of the same tiles. To a game, they are one collider.
    fn touches_more_of(&self, store: &Store, this: ComponentRef, chunk: ComponentRef) -> bool {
        let Some(layer) = layer_of_chunk(store, chunk) else {
            return false;
        };
        let [entity, own, _] = key(this, this);
        let touched = (self.touching).range([entity, own, 0]..=[entity, own, u64::MAX]);
        (touched.map(|(_, other)| *other)).any(|other| {
            other.entity == chunk.entity
                && other != chunk
                && layer_of_chunk(store, other) == Some(layer)
        })
    }

    /// Lets what has crossed into the next chunk within one step touch that before it leaves the last.
    pub fn leave_chunks_last(&mut self, store: &Store) {
        if store.count(TypeKey::of::<ChunkCollider>()) == 0 {
            return;
        }
        let (mut seen, mut late) = (FxHashSet::default(), VecDeque::new());
        for event in std::mem::take(&mut self.pending).into_iter().rev() {
            let (a, b) = (event.contact.collider, event.contact.other);
            let is_last_of_pair = [a, b].iter().any(|it| layer_of_chunk(store, *it).is_some())
                && seen.insert((a.serial.min(b.serial), a.serial.max(b.serial)));
            match is_last_of_pair && event.phase == Phase::Ended {
                true => late.push_front(event),
                false => self.pending.push_front(event),
            }
        }
        self.pending.append(&mut late);
    }

    /// Queues the ends of the contacts of an entity that leaves the simulation but lives on. Those
    /// that were about to start never do.
    pub fn interrupt(&mut self, store: &Store, physics: &Physics, entity: Entity) {
        // A listener may come before the next step.
        let has_body = store.placements[entity.slot()].has_body;
        if has_body && self.interrupted.len() >= FEW_INTERRUPTIONS {
            self.catch_up(store, physics);
        } else if has_body && self.is_behind {
            let overlaps = (physics.state.overlaps.iter().copied())
                .filter(|(a, b)| a.entity == entity || b.entity == entity);
            self.learn(store, physics.touching_at(store, entity).chain(overlaps));
        }
        self.interrupted.insert(entity);
        if !self.touching.is_empty() {
            let pairs = self.contacts_of(store, entity.transform()).into_iter();
            (self.pending).extend(pairs.rev().map(|(a, b)| Event::ended(a, b)));
        }
    }

    /// Drops the overlaps that were interrupted, so that the coming step finds them anew.
    pub fn resume(&mut self, overlaps: [&mut Vec<(ComponentRef, ComponentRef)>; 2]) {
        if !self.interrupted.is_empty() {
            for pairs in overlaps {
                pairs.retain(|(a, b)| !self.is_interrupted(*a, *b));
            }
            self.interrupted = FxHashSet::default();
        }
    }

    fn is_interrupted(&self, a: ComponentRef, b: ComponentRef) -> bool {
        !self.interrupted.is_empty()
            && (self.interrupted.contains(&a.entity) || self.interrupted.contains(&b.entity))
    }

    /// Gets ready for a step whose events somebody wants, or nobody. Even then, a mover's `max_hits`
    /// must count the same starts, so the movers' `overlaps` are kept in mind.
    pub fn prepare(
        &mut self,
        store: &Store,
        physics: &Physics,
        overlaps: &[(ComponentRef, ComponentRef)],
        is_heard: bool,
    ) {
        self.partings.clear();
        if is_heard {
            return self.catch_up(store, physics);
        }
        self.forget();
        for (a, b) in overlaps {
            self.record(store, Phase::Started, *a, *b);
        }
    }

    /// Learns what began to touch while nobody listened.
    pub fn catch_up(&mut self, store: &Store, physics: &Physics) {
        if std::mem::take(&mut self.is_behind) {
            let overlaps = physics.state.overlaps.iter().copied();
            self.learn(store, physics.touching(store).chain(overlaps));
        }
    }

    fn learn(&mut self, store: &Store, pairs: impl Iterator<Item = (ComponentRef, ComponentRef)>) {
        for (a, b) in pairs {
            if store.part(a).is_ok() && store.part(b).is_ok() && !self.is_interrupted(a, b) {
                self.record(store, Phase::Started, a, b);
            }
        }
    }

    /// The next event of the last step whose two sides still exist, and which `is_void` lets pass.
    pub fn next_event(&mut self, store: &Store, is_void: impl Fn(&Event) -> bool) -> Option<Event> {
        while let Some(event @ Event { phase, contact }) = self.pending.pop_front() {
            if store.part(contact.collider).is_ok()
                && store.part(contact.other).is_ok()
                && (phase == Phase::Ended || !self.is_interrupted(contact.collider, contact.other))
                && !is_void(&event)
                && self.record(store, phase, contact.collider, contact.other)
            {
                return Some(from_younger_side(store, phase, contact));
            }
        }
        None
    }

    /// Ends one contact of a component that is about to go. A transform stands for all of its entity.
    pub fn next_parting(&mut self, store: &Store, leaving: ComponentRef) -> Option<Event> {
        if self.touching.is_empty() {
            return None;
        }
        let queued = self.partings.remove(&leaving.serial);
        let mut rest = queued.unwrap_or_else(|| self.contacts_of(store, leaving));
        // A listener may have ended some of them meanwhile.
        let (this, other) = std::iter::from_fn(|| rest.pop())
            .find(|(a, b)| self.record(store, Phase::Ended, *a, *b))?;
        if !rest.is_empty() {
            self.partings.insert(leaving.serial, rest);
        }
        Some(from_younger_side(
            store,
            Phase::Ended,
            Contact::between(this, other),
        ))
    }

    /// The youngest come first, since the order of serials differs between a run and its replay.
    fn contacts_of(
        &self,
        store: &Store,
        leaving: ComponentRef,
    ) -> Vec<(ComponentRef, ComponentRef)> {
        let [entity, own, _] = key(leaving, leaving);
        let range = match leaving.is_transform() {
            true => [entity, 0, 0]..=[entity, u64::MAX, u64::MAX],
            false => [entity, own, 0]..=[entity, own, u64::MAX],
        };
        let mut pairs: Vec<_> = (self.touching.range(range))
            .map(|([_, own, _], other)| (ComponentRef::new(leaving.entity, *own), *other))
            .collect();
        pairs.sort_by_cached_key(|(this, other)| Reverse((store.rank(*this), store.rank(*other))));
        pairs
    }
}

/// The collision layer of a component, if that is a chunk of tiles.
fn layer_of_chunk(store: &Store, component: ComponentRef) -> Option<u32> {
    let chunk: &ChunkCollider = store.part(component).ok()??.typed()?.cast()?;
    Some(chunk.collision_layer)
}

fn from_younger_side(store: &Store, phase: Phase, mut contact: Contact) -> Event {
    if store.rank(contact.collider) < store.rank(contact.other) {
        contact = contact.flipped();
    }
    Event { phase, contact }
}
