//! A spatial index over entities that is only built when it pays.

use rapier2d::parry::bounding_volume::Aabb;
use rapier2d::parry::partitioning::{Bvh, BvhBuildStrategy, TraversalAction};

/// Looking at this few entities one by one is as fast as a tree.
const FEW: usize = 16;

/// Building a tree costs about as much as this many passes over its entities.
const SCANS_PER_BUILD: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Absent,
    Loose,
    InTree,
}

/// A set of slots. Touching one is constant time; searches sort them into a tree as needed.
#[derive(Default)]
pub(crate) struct SlotIndex {
    places: Vec<Place>,
    members: Vec<u32>,
    /// The members that the tree lacks, or has in the wrong place.
    loose: Vec<u32>,
    tree: Bvh,
    scans: u32,
}

impl SlotIndex {
    pub fn members(&self) -> &[u32] {
        &self.members
    }

    #[inline]
    pub fn contains(&self, slot: u32) -> bool {
        self.places
            .get(slot as usize)
            .is_some_and(|place| *place != Place::Absent)
    }

    /// Adds a slot, or notes that its bounds changed.
    #[inline]
    pub fn touch(&mut self, slot: u32) {
        if slot as usize >= self.places.len() {
            self.places.resize(slot as usize + 1, Place::Absent);
        }
        match std::mem::replace(&mut self.places[slot as usize], Place::Loose) {
            Place::Loose => return,
            Place::Absent => self.members.push(slot),
            Place::InTree => {}
        }
        self.loose.push(slot);
    }

    pub fn clear(&mut self) {
        self.members
            .drain(..)
            .for_each(|slot| self.places[slot as usize] = Place::Absent);
        self.loose.clear();
        self.tree = Bvh::new();
        self.scans = 0;
    }

    /// Gets ready for one search. `bounds` gives `None` for a slot with nothing to find.
    pub fn prepare(&mut self, bounds: impl Fn(u32) -> Option<Aabb>) {
        if self.loose.len() <= FEW {
            return;
        }
        self.scans += 1;
        if self.scans <= SCANS_PER_BUILD {
            return;
        }
        if self.loose.len() * 4 > self.members.len() {
            let leaves = self
                .members
                .iter()
                .filter_map(|slot| Some((*slot as usize, bounds(*slot)?)));
            self.tree = build_tree(leaves.collect());
        } else {
            for slot in &self.loose {
                // Inserting it again would only stretch the bounds above its old place.
                self.tree.remove(*slot);
                bounds(*slot)
                    .into_iter()
                    .for_each(|bounds| self.tree.insert(bounds, *slot));
            }
        }
        self.loose
            .drain(..)
            .for_each(|slot| self.places[slot as usize] = Place::InTree);
        self.scans = 0;
    }

    /// Visits each slot whose bounds pass `near`, and maybe others, in no certain order.
    pub fn search(&self, near: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(u32)) {
        self.loose.iter().copied().for_each(&mut visit);
        search_tree(&self.tree, near, |slot| {
            if self.places[slot as usize] == Place::InTree {
                visit(slot);
            }
        });
    }
}

/// A tree with these leaves, which may have any numbers.
pub(crate) fn build_tree(leaves: Vec<(usize, Aabb)>) -> Bvh {
    if leaves.len() > 2 {
        return Bvh::from_iter(BvhBuildStrategy::Binned, leaves);
    }
    // Parry's builder panics on one or two leaves that are not numbered from 0.
    let mut tree = Bvh::new();
    for (number, bounds) in leaves {
        tree.insert(bounds, number as u32);
    }
    tree
}

/// Visits the leaves whose bounds pass `near`.
#[inline]
pub(crate) fn search_tree(tree: &Bvh, near: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(u32)) {
    tree.traverse(|node| {
        if !near(&node.aabb()) {
            return TraversalAction::Prune;
        }
        node.leaf_data().into_iter().for_each(&mut visit);
        TraversalAction::Continue
    });
}
