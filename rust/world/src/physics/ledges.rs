//! Where the one-way colliders were, so that none of them overtakes a character unnoticed.

use glam::Vec2;
use rapier2d::math::Rotation;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Store, Transform};

/// In pixels. One that gets farther in a step has jumped, as a lift does that starts over.
const LONGEST_SHIFT: f32 = 64.0;

/// The entities that have had a one-way collider.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Ledges {
    /// For each slot, the position and the rotation after the last step.
    places: FxHashMap<u32, (Vec2, f32)>,
    /// The longest way that one has gone, when that was last measured.
    pub greatest_shift: f32,
}

impl Ledges {
    pub fn add(&mut self, slot: u32, now: Transform) {
        self.places
            .entry(slot)
            .or_insert((now.position, now.rotation));
    }

    pub fn remove(&mut self, slot: u32) {
        self.places.remove(&slot);
    }

    /// Follows a teleport, which passes through nothing.
    pub fn jump(&mut self, slot: u32, now: Transform) {
        self.places
            .entry(slot)
            .and_modify(|it| *it = (now.position, now.rotation));
    }

    /// How far the point of an entity that is at `point` has come since the last step ended.
    pub fn shift_at(&self, slot: u32, now: Transform, point: Vec2) -> Vec2 {
        let Some((position, rotation)) = self.places.get(&slot) else {
            return Vec2::ZERO;
        };
        let mut shift = now.position - *position;
        if now.rotation != *rotation {
            let arm = point - now.position;
            shift += arm - Rotation::new(rotation - now.rotation) * arm;
        }
        if shift.length() <= LONGEST_SHIFT {
            shift
        } else {
            Vec2::ZERO
        }
    }

    /// Sets `greatest_shift`, and tells whether any of them has moved or turned.
    pub fn measure(&mut self, store: &Store) -> bool {
        let mut has_moved = false;
        self.greatest_shift = 0.0;
        for (slot, (position, rotation)) in &self.places {
            let now = store.placements[*slot as usize].transform;
            if (now.position, now.rotation) != (*position, *rotation) {
                let shift = now.position.distance(*position).min(LONGEST_SHIFT);
                (has_moved, self.greatest_shift) = (true, self.greatest_shift.max(shift));
            }
        }
        has_moved
    }

    /// Notes where they are at the end of a step.
    pub fn settle(&mut self, store: &Store) {
        for (slot, place) in &mut self.places {
            let now = store.placements[*slot as usize].transform;
            *place = (now.position, now.rotation);
        }
    }
}
