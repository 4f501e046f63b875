//! Keeps a floor that thousands of bodies land on from costing their number squared.
//!
//! Before Rapier adds a pair, it looks for it in the list of the collider with the lower index. A
//! level is built first, so that would be the floor's long list. So when a crowd has arrived, the
//! colliders that much of it could touch at once get indices above it.

use rapier2d::prelude::{Collider, ColliderHandle};

use super::{Physics, State, Tag};

/// Lists are short enough in a world with fewer colliders than this.
const LEAST_CROWD: usize = 1024;

/// A hub has room for this many bodies side by side.
const LEAST_WIDTH: f32 = 128.0;

/// A hub that has pairs with more than one in this many bodies keeps them, and its index.
const MOST_IN_USE: usize = 8;

impl State {
    /// The hubs that need a higher index, and the highest index of the crowd. It looks only each time
    /// that the world has grown by a quarter.
    pub(super) fn find_hubs(&mut self) -> (Vec<ColliderHandle>, u32) {
        if self.colliders.len() < LEAST_CROWD.max(self.searched_for_hubs * 5 / 4) {
            return Default::default();
        }
        self.searched_for_hubs = self.colliders.len();
        let is_dynamic = |it: &Collider| it.parent().is_some_and(|it| self.bodies[it].is_dynamic());
        let width = |it: &Collider| it.shape().compute_local_aabb().extents().max_element();
        let solid = || (self.colliders.iter()).filter(|(_, it)| it.is_enabled() && !it.is_sensor());
        let (mut count, mut widths, mut highest) = (0, 0.0, 0);
        for (handle, collider) in solid().filter(|(_, it)| is_dynamic(it)) {
            (count, widths) = (count + 1, widths + width(collider));
            highest = handle.into_raw_parts().0;
        }
        let hubs = solid().filter(|(handle, it)| {
            count >= LEAST_CROWD / 2
                && handle.into_raw_parts().0 < highest
                && !is_dynamic(it)
                && width(it) * count as f32 > widths * LEAST_WIDTH
                && self.narrow_phase.contact_pairs_with(*handle).count() < count / MOST_IN_USE
                && self.collider_links.get(&Tag::of(it).serial) == Some(handle)
        });
        (hubs.map(|it| it.0).collect(), highest)
    }
}

impl Physics {
    /// Replaces each hub by a copy whose index is above `highest`. Rapier forgets their contacts.
    pub(super) fn raise_hubs(&mut self, hubs: Vec<ColliderHandle>, highest: u32) {
        let (state, mut spent) = (&mut self.state, hubs.clone());
        for hub in hubs {
            let tag = Tag::of(&state.colliders[hub]);
            let body = state.body_links[&tag.body].handle;
            // The set fills its gaps first.
            loop {
                let copy = state.colliders[hub].clone();
                let handle = (state.colliders).insert_with_parent(copy, body, &mut state.bodies);
                if handle.into_raw_parts().0 > highest {
                    state.collider_links.insert(tag.serial, handle);
                    break;
                }
                spent.push(handle);
            }
            state.seams.forget(hub);
            self.stale.touch(tag.body);
        }
        spent.into_iter().for_each(|it| self.remove_collider(it));
    }
}
