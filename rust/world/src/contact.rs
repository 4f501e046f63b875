//! Collision events, and the promise that each start is followed by exactly one end.

use std::collections::VecDeque;

use glam::Vec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::physics::Physics;
use crate::{ComponentRef, Store};

/// Two things that touch, seen from the side of `collider`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Contact {
    /// A collider, or the [`Motion`](crate::Motion) whose circle was hit.
    pub collider: ComponentRef,
    /// What it touches.
    pub other: ComponentRef,
    /// Where they met. Zero when the contact ends, like the two vectors below.
    pub point: Vec2,
    /// The unit vector that points from `other` to `collider`.
    pub normal: Vec2,
    /// How fast `collider` was moving relative to `other`, before any bounce.
    pub relative_velocity: Vec2,
}

impl Contact {
    pub(crate) fn between(collider: ComponentRef, other: ComponentRef) -> Self {
        Self {
            collider,
            other,
            point: Vec2::ZERO,
            normal: Vec2::ZERO,
            relative_velocity: Vec2::ZERO,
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

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Contacts {
    /// The host's business, not the simulation's.
    #[serde(skip)]
    pub listening: bool,
    pub pending: VecDeque<Event>,
    /// For each component's serial, those whose start was given out and whose end was not.
    touching: FxHashMap<u64, SmallVec<[ComponentRef; 2]>>,
    /// Whether steps ran with nobody listening, so that `touching` is empty instead of right.
    is_behind: bool,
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

    pub fn are_touching(&self, a: ComponentRef, b: ComponentRef) -> bool {
        // A floor may touch thousands, so look through the shorter list.
        match (self.touching.get(&a.serial), self.touching.get(&b.serial)) {
            (Some(of_a), Some(of_b)) if of_a.len() <= of_b.len() => of_a.contains(&b),
            (Some(_), Some(of_b)) => of_b.contains(&a),
            _ => false,
        }
    }

    /// Records an event, and tells whether it is news.
    fn record(&mut self, phase: Phase, a: ComponentRef, b: ComponentRef) -> bool {
        if self.are_touching(a, b) == (phase == Phase::Started) {
            return false;
        }
        for (this, other) in [(a, b), (b, a)] {
            let others = self.touching.entry(this.serial).or_default();
            match phase {
                Phase::Started => others.push(other),
                Phase::Ended => others.retain(|it| *it != other),
            }
            if others.is_empty() {
                self.touching.remove(&this.serial);
            }
        }
        true
    }

    /// Gets ready for a step whose events somebody wants, or nobody.
    pub fn prepare(&mut self, store: &Store, physics: &Physics, is_heard: bool) {
        match is_heard {
            true => self.catch_up(store, physics),
            false => self.forget(),
        }
        // A snapshot copies the map's room too.
        if self.touching.capacity() > 1024.max(self.touching.len() * 8) {
            self.touching.shrink_to_fit();
        }
    }

    /// Learns from Rapier what began to touch while nobody listened.
    pub fn catch_up(&mut self, store: &Store, physics: &Physics) {
        if std::mem::take(&mut self.is_behind) {
            for (a, b) in physics.touching(store) {
                self.record(Phase::Started, a, b);
            }
        }
    }

    /// The next event of the last step whose two sides still exist.
    pub fn next_event(&mut self, store: &Store) -> Option<Event> {
        while let Some(Event { phase, contact }) = self.pending.pop_front() {
            if store.part(contact.collider).is_ok()
                && store.part(contact.other).is_ok()
                && self.record(phase, contact.collider, contact.other)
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
        let (this, other) = (store.parts(leaving.entity).ok()?)
            .filter(|(this, _)| leaving.is_transform() || *this == leaving)
            .find_map(|(this, _)| {
                // The list's own order depends on when listening began.
                let others = self.touching.get(&this.serial)?.iter();
                Some((this, *others.min_by_key(|it| store.rank(**it))?))
            })?;
        self.record(Phase::Ended, this, other);
        Some(from_younger_side(
            store,
            Phase::Ended,
            Contact::between(this, other),
        ))
    }
}

fn from_younger_side(store: &Store, phase: Phase, mut contact: Contact) -> Event {
    if store.rank(contact.collider) < store.rank(contact.other) {
        contact = contact.flipped();
    }
    Event { phase, contact }
}
