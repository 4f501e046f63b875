//! What movers need to know of the colliders: which there are, and how they moved during a step.

use rapier2d::prelude as rapier;

use super::sensors::Passing;
use super::{Starts, State};
use crate::Store;

impl State {
    /// Whether a collider or a body has gone since the last step.
    pub fn has_removals(&self) -> bool {
        self.has_removals
    }

    /// The slots of the entities that have a body, in no certain order.
    pub fn body_slots(&self) -> impl Iterator<Item = u32> {
        self.body_links.keys().copied()
    }

    /// The body of the entity in a slot, if it has one, and the colliders on that.
    pub fn body_with_colliders(
        &self,
        slot: u32,
    ) -> Option<(&rapier::RigidBody, impl Iterator<Item = &rapier::Collider>)> {
        let body = &self.bodies[self.body_links.get(&slot)?.handle];
        Some((body, body.colliders().iter().map(|it| &self.colliders[*it])))
    }

    /// The colliders of the bodies that the step has moved or turned, or on which it has moved a child,
    /// in no certain order.
    pub fn moved<'a>(&'a self, store: &'a Store, starts: &'a Starts) -> Vec<Passing<'a>> {
        let has_moved = |(slot, start): &(&u32, &rapier::Pose)| {
            (self.body_with_colliders(**slot)).is_some_and(|(body, _)| body.position() != *start)
        };
        let mut slots = Vec::from_iter(starts.iter().filter(has_moved).map(|(slot, _)| *slot));
        if !self.mounts.is_empty() {
            let swung = |(slot, start)| self.mount(slot).filter(|it| it.pose != start);
            let mounts = starts
                .iter()
                .filter_map(|(slot, start)| swung((*slot, *start)));
            slots.extend(mounts.map(|it| it.body));
            slots.sort_unstable();
            slots.dedup();
        }
        (slots
            .into_iter()
            .flat_map(|slot| self.passing(store, starts, slot)))
        .collect()
    }
}
