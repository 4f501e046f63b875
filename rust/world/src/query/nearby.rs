//! Finds the entities of a query by their positions.
//!
//! Each combination of types that is searched gets a [`SlotIndex`] of its own, so a tower's search
//! for creeps pays nothing for the bullets. None of this is state: a search gives the same entities
//! whatever was searched before.

use ferrokit_ecs::{Journal, Query};
use glam::Vec2;
use rapier2d::parry::bounding_volume::{Aabb, BoundingVolume};

use super::area::holds;
use crate::Store;
use crate::collision::SlotIndex;
use crate::transform::Frame;

/// Testing this few entities one by one is as fast as any index.
pub(super) const FEW: usize = 128;

/// Keeping a moving crowd sorted costs about as much as this many passes over it in each step.
const SCANS_PER_SORT: u32 = 4;

/// An index that nobody has searched for this many steps is dropped.
const IDLE_STEPS: u32 = 600;

/// A world that does not step drops the oldest beyond this many.
const MOST_INDEXES: usize = 32;

/// For how many steps, at least, an entity that keeps its speed stays in its bounds.
const STEPS_AHEAD: u32 = 12;

#[derive(Default)]
pub(crate) struct Nearby {
    /// The one that was searched last is first.
    indexes: Vec<Index>,
    step: u32,
}

struct Index {
    journal: Journal,
    /// By slot, for its members.
    anchors: Vec<Option<Anchor>>,
    slots: SlotIndex,
    /// How often it was searched since most of its members moved.
    searches: u32,
    searched_in: u32,
    /// Half the size of the last search. Bounds far larger than that would defeat the index.
    reach: f32,
}

/// The room in which a member can move before the index must hear of it.
#[derive(Clone, Copy)]
struct Anchor {
    centre: Vec2,
    slack: f32,
    step: u32,
}

impl Anchor {
    #[inline]
    fn bounds(self) -> Aabb {
        Aabb::from_half_extents(self.centre, Vec2::splat(self.slack))
    }
}

impl Nearby {
    pub fn end_step(&mut self) {
        self.step = self.step.wrapping_add(1);
        (self.indexes).retain(|it| self.step.wrapping_sub(it.searched_in) < IDLE_STEPS);
    }

    /// The slots of the entities with the query's types whose positions pass `is_inside`, and maybe
    /// some that have lost those types. No position outside `bounds` may pass.
    #[inline]
    pub(super) fn search(
        &mut self,
        store: &mut Store,
        frame: &mut Frame,
        query: &Query,
        bounds: Aabb,
        is_inside: impl Fn(Vec2) -> bool,
    ) -> Vec<u32> {
        let slots = self.prepare(store, frame, query, bounds.half_extents().max_element());
        let mut found = Vec::with_capacity(FEW);
        slots.search(
            |it| it.intersects(&bounds),
            |slot| {
                if is_inside(store.placements[slot as usize].transform.position) {
                    found.push(slot);
                }
            },
        );
        found
    }

    /// Brings the index of a query's types up to date.
    fn prepare(
        &mut self,
        store: &mut Store,
        frame: &mut Frame,
        query: &Query,
        reach: f32,
    ) -> &SlotIndex {
        let moved = frame.take_moved();
        for index in &mut self.indexes {
            index.follow_moves(store, &moved, self.step);
        }
        match (self.indexes.iter()).position(|it| it.journal.follows(query)) {
            Some(position) => self.indexes[..=position].rotate_right(1),
            None => {
                self.indexes.truncate(MOST_INDEXES - 1);
                self.indexes.insert(0, Index::new(store.journal(query)));
            }
        }
        let index = &mut self.indexes[0];
        (index.searched_in, index.reach) = (self.step, reach.max(0.0));
        index.follow_members(store, self.step);
        index.searches = index.searches.saturating_add(1);
        if index.searches > SCANS_PER_SORT {
            let anchors = &index.anchors;
            (index.slots).prepare(|slot| anchors[slot as usize].map(Anchor::bounds));
        }
        &index.slots
    }
}

impl Index {
    fn new(journal: Journal) -> Self {
        Self {
            journal,
            anchors: Vec::new(),
            slots: SlotIndex::default(),
            searches: 0,
            searched_in: 0,
            reach: 0.0,
        }
    }

    fn follow_moves(&mut self, store: &mut Store, moved: &[u32], step: u32) {
        let mut count = 0;
        for slot in moved {
            if let Some(Some(_)) = self.anchors.get(*slot as usize) {
                self.follow(store, *slot, step);
                count += 1;
            }
        }
        if count * 4 > self.slots.members().len() {
            self.searches = 0;
        }
    }

    fn follow_members(&mut self, store: &mut Store, step: u32) {
        let changed = store.take_changes(&mut self.journal).unwrap_or_else(|| {
            let (old, new) = (self.slots.members(), store.rows(self.journal.types()));
            (old.iter().copied().chain(new.iter().map(|it| it.slot))).collect()
        });
        for slot in changed {
            if slot as usize >= self.anchors.len() {
                self.anchors.resize(slot as usize + 1, None);
            }
            if store.is_match(self.journal.types(), store.entities.at(slot)) {
                self.follow(store, slot, step);
            } else if self.anchors[slot as usize].take().is_some() {
                self.slots.touch(slot);
            }
        }
    }

    /// Gives a member bounds that hold its position, and asks to hear of its next move.
    #[inline]
    fn follow(&mut self, store: &mut Store, slot: u32, step: u32) {
        let placement = &mut store.placements[slot as usize];
        placement.reports_move = true;
        let (centre, anchor) = (
            placement.transform.position,
            &mut self.anchors[slot as usize],
        );
        let slack = match *anchor {
            Some(old) if holds(&old.bounds(), centre) => return,
            Some(old) => {
                let steps = step.wrapping_sub(old.step).max(1);
                let speed = (centre - old.centre).abs().max_element() / steps as f32;
                // It varies, so that a crowd does not leave its bounds all in one step.
                (speed * (STEPS_AHEAD + slot % STEPS_AHEAD) as f32).min(2.0 * self.reach)
            }
            None => 0.0,
        };
        *anchor = Some(Anchor {
            centre,
            slack,
            step,
        });
        self.slots.touch(slot);
    }
}
