//! Finds colliders by place, where they are right now.
//!
//! Rapier's broad phase only learns of a move during a step, and telling it earlier would let a
//! cast change the simulation. So entities that moved since then are searched on the side.

use rapier2d::math::Pose;
use rapier2d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier2d::parry::query::DefaultQueryDispatcher;
use rapier2d::prelude::{self as rapier, QueryFilter};

use super::stand_in::is_stand_in;
use super::{Physics, State, Tag};
use crate::Store;
use crate::collision::{Layers, Target, search_tree};

/// The colliders of a world, ready for one search.
#[derive(Clone, Copy)]
pub(crate) struct Colliders<'a> {
    pub physics: &'a Physics,
    store: &'a Store,
}

impl Physics {
    /// Call it anew for each search, since it counts them to tell when an index pays.
    pub fn colliders<'a>(&'a mut self, store: &'a Store) -> Colliders<'a> {
        self.stale.prepare(|slot| {
            let targets = self.state.targets_of(store, slot);
            (targets.map(|it| it.shape.compute_aabb(&it.pose))).reduce(|a, b| a.merged(&b))
        });
        Colliders {
            physics: self,
            store,
        }
    }
}

impl Colliders<'_> {
    /// Visits each enabled collider whose bounds pass `near`, and maybe others, in no certain order.
    pub fn search(self, near: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(Target)) {
        let (state, stale) = (&self.physics.state, &self.physics.stale);
        let pipeline = state.broad_phase.as_query_pipeline(
            &DefaultQueryDispatcher,
            &state.bodies,
            &state.colliders,
            QueryFilter::default(),
        );
        search_tree(pipeline.bvh, &near, |leaf| {
            if let Some((collider, _)) = state.colliders.get_unknown_gen(leaf)
                && collider.is_enabled()
                && (state.stand_ins.is_empty()
                    || !collider
                        .parent()
                        .is_some_and(|it| is_stand_in(&state.bodies[it])))
                && !stale.contains(Tag::of(collider).body)
            {
                visit(target(self.store, collider, *collider.position()));
            }
        });
        stale.search(&near, |slot| {
            let targets = state.targets_of(self.store, slot);
            (targets.filter(|it| near(&it.shape.compute_aabb(&it.pose)))).for_each(&mut visit);
        });
    }
}

impl State {
    /// The enabled colliders on the body of the entity in a slot, if it has one of its own. Those of
    /// its mounted children are among them.
    pub fn targets_of<'a>(
        &'a self,
        store: &'a Store,
        slot: u32,
    ) -> impl Iterator<Item = Target<'a>> {
        let own = (self.colliders_of(store, slot)).take_while(move |_| !self.is_mounted(slot));
        let handles = own.map(|it| it.1).chain(self.mounted_colliders(slot));
        self.targets(store, slot, handles)
    }

    /// The enabled colliders of the entity in a slot, whichever body they are on.
    pub fn own_targets<'a>(
        &'a self,
        store: &'a Store,
        slot: u32,
    ) -> impl Iterator<Item = Target<'a>> {
        let handles = self.colliders_of(store, slot).map(|it| it.1);
        self.targets(store, self.body_slot(slot), handles)
    }

    fn targets<'a>(
        &'a self,
        store: &'a Store,
        body_slot: u32,
        handles: impl Iterator<Item = rapier::ColliderHandle>,
    ) -> impl Iterator<Item = Target<'a>> {
        let pose = store.placements[body_slot as usize].transform.pose();
        handles.filter_map(move |handle| {
            let collider = Some(&self.colliders[handle]).filter(|it| it.is_enabled())?;
            let pose = pose * *collider.position_wrt_parent()?;
            Some(target(store, collider, pose))
        })
    }
}

#[inline]
fn target<'a>(store: &Store, collider: &'a rapier::Collider, pose: Pose) -> Target<'a> {
    let tag = Tag::of(collider);
    Target {
        component: tag.component(store),
        pose,
        shape: collider.shape(),
        layers: Layers::of(collider),
        is_sensor: collider.is_sensor(),
        is_one_way: tag.one_way,
        is_trigger: collider.is_sensor(),
    }
}
