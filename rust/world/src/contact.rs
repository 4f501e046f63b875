//! Collision events, and the promise that each start is followed by exactly one end.

use std::collections::VecDeque;

use glam::Vec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::physics::Tag;
use crate::{ComponentRef, World};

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
    fn forget(&mut self) {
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
}

impl World {
    /// Turns collision events on or off. While they are off, no time goes into them.
    ///
    /// A listener that comes late hears of colliders as if it had always been there: the ends of
    /// their contacts, but not the starts that it missed. Hit circles report their overlaps anew.
    pub fn set_listening(&mut self, listening: bool) {
        self.contacts.listening = listening;
    }

    /// Gets the contacts ready for a step, and tells whether anybody wants its events.
    pub(crate) fn prepare_contacts(&mut self) -> bool {
        self.catch_up();
        if !self.is_heard() {
            self.contacts.forget();
            self.crowd.overlaps.clear();
        }
        self.is_heard()
    }

    fn is_heard(&self) -> bool {
        self.contacts.listening || self.has_scripts()
    }

    /// Learns from Rapier what began to touch while nobody listened.
    fn catch_up(&mut self) {
        if !self.contacts.is_behind || !self.is_heard() {
            return;
        }
        self.contacts.is_behind = false;
        let state = &self.physics.state;
        let solid = (state.narrow_phase.contact_pairs())
            .map(|it| (it.collider1, it.collider2, it.has_any_active_contact()));
        let component = |handle| {
            let Tag { slot, serial, .. } = Tag::of(state.colliders.get(handle)?);
            let entity = self.table.entity(slot);
            Some(ComponentRef { entity, serial })
        };
        for (a, b, touches) in solid.chain(state.narrow_phase.intersection_pairs()) {
            if touches && let (Some(a), Some(b)) = (component(a), component(b)) {
                self.contacts.record(Phase::Started, a, b);
            }
        }
    }

    /// Drops the contacts that have started, so that none of them gives an end.
    pub fn forget_contacts(&mut self) {
        self.contacts.forget();
    }

    /// The next event of the last step whose two sides still exist. Native scripts have had it.
    pub fn next_event(&mut self) -> Option<Event> {
        if self.scripts.is_running() {
            return None;
        }
        while let Some(Event { phase, contact }) = self.contacts.pending.pop_front() {
            if self.part(contact.collider).is_ok()
                && self.part(contact.other).is_ok()
                && self.contacts.record(phase, contact.collider, contact.other)
            {
                return Some(self.announce(phase, contact));
            }
        }
        None
    }

    /// Ends one contact of a component that is about to go, while it can still be read. A transform
    /// stands for all of its entity.
    pub fn next_parting(&mut self, leaving: ComponentRef) -> Option<Event> {
        self.catch_up();
        if self.contacts.touching.is_empty() || self.scripts.is_running() {
            return None;
        }
        let (this, other) = self
            .parts(leaving.entity)
            .ok()?
            .filter(|(this, _)| leaving.is_transform() || *this == leaving)
            .find_map(|(this, _)| {
                // The list's own order depends on when listening began.
                let others = self.contacts.touching.get(&this.serial)?.iter();
                Some((this, *others.min_by_key(|it| self.table.rank(**it))?))
            })?;
        self.contacts.record(Phase::Ended, this, other);
        Some(self.announce(Phase::Ended, Contact::between(this, other)))
    }

    fn announce(&mut self, phase: Phase, mut contact: Contact) -> Event {
        if self.table.rank(contact.collider) < self.table.rank(contact.other) {
            contact = contact.flipped();
        }
        self.tell_scripts(phase, contact);
        self.tell_scripts(phase, contact.flipped());
        Event { phase, contact }
    }
}
