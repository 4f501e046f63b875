//! Finds movers by place, for casts.

use glam::Vec2;
use rapier2d::math::Pose;
use rapier2d::parry::bounding_volume::Aabb;
use rapier2d::parry::shape::Ball;

use super::{Motion, Movers, motion_of};
use crate::Store;
use crate::collision::{SlotIndex, Target};

/// Searches with further masks share the index of all movers.
const MOST_INDEXES: usize = 16;

/// For each mask that was searched since the last step, the movers in it. `None` stands for all.
#[derive(Default)]
pub(super) struct Indexes {
    filled: Vec<(Option<u32>, SlotIndex)>,
    spare: Vec<SlotIndex>,
}

impl Indexes {
    pub fn clear(&mut self) {
        (self.spare).extend(self.filled.drain(..).map(|(_, index)| index));
    }

    #[inline]
    pub fn touch(&mut self, slot: u32, motion: &Motion) {
        let holding = self.filled.iter_mut().filter(|it| holds(it.0, motion));
        holding.for_each(|(_, index)| index.touch(slot));
    }

    fn of(&mut self, store: &Store, mask: Option<u32>) -> &mut SlotIndex {
        let known = self.filled.iter().position(|it| it.0 == mask);
        if known.is_none() && mask.is_some() && self.filled.len() >= MOST_INDEXES {
            return self.of(store, None);
        }
        let at = known.unwrap_or_else(|| {
            let mut index = self.spare.pop().unwrap_or_default();
            index.clear();
            let motions = store.columns.view::<Motion>();
            (motions.iter().filter(|(_, it)| holds(mask, it))).for_each(|it| index.touch(it.0));
            self.filled.push((mask, index));
            self.filled.len() - 1
        });
        &mut self.filled[at].1
    }
}

#[inline]
fn holds(mask: Option<u32>, motion: &Motion) -> bool {
    mask.is_none_or(|mask| motion.layers().is_in(mask))
}

impl Movers {
    /// Whether it has to hear of each move.
    pub fn is_indexed(&self) -> bool {
        !self.indexes.filled.is_empty()
    }

    /// Follows a write to the transform of any entity.
    #[inline]
    pub fn moved(&mut self, store: &Store, slot: u32) {
        if self.is_indexed() {
            self.changed(store, slot);
        }
    }

    /// Visits each hit circle whose bounds pass `near`, in no certain order. One without a radius
    /// is a point. It may leave out those that are not in `mask`, and then spends no time on them.
    pub fn search(
        &mut self,
        store: &Store,
        mask: Option<u32>,
        near: impl Fn(&Aabb) -> bool,
        mut visit: impl FnMut(Target),
    ) {
        let mask = mask.map(|it| it & self.needs.layers);
        if mask == Some(0) {
            return;
        }
        let motions = store.columns.view::<Motion>();
        let bounds = |slot: u32| {
            let transform = &store.placements[slot as usize].transform;
            let radius = transform.scaled(motions.get(slot)?.hit_radius);
            Some(Aabb::from_half_extents(
                transform.position,
                Vec2::splat(radius),
            ))
        };
        let index = self.indexes.of(store, mask);
        index.prepare(bounds);
        index.search(&near, |slot| {
            if bounds(slot).is_some_and(|it| near(&it)) {
                with_hit_circle(store, slot, &mut visit);
            }
        });
    }
}

/// Visits the hit circle of the entity in a slot, if it is an active mover.
pub(crate) fn with_hit_circle(store: &Store, slot: u32, visit: impl FnOnce(Target)) {
    if let Some(motion) = store.columns.view::<Motion>().get(slot)
        && store.is_active(slot)
    {
        let transform = &store.placements[slot as usize].transform;
        visit(Target {
            component: motion_of(store, slot),
            pose: Pose::from_translation(transform.position),
            shape: &Ball::new(transform.scaled(motion.hit_radius)),
            layers: motion.layers(),
            is_sensor: false,
            is_one_way: false,
            is_trigger: true,
        });
    }
}
