//! Makes shapes that touch act as one, so that nothing catches on the seams between them.
//!
//! That holds for all static colliders, for the colliders of one kinematic body, and for the pieces
//! of one chain or concave polygon. This file finds the colliders with neighbours and has Rapier
//! pass their contacts to [`Seams::smooth`]. The others keep Rapier's faster path.

mod surface;

use std::sync::Arc;

use rapier2d::parry::bounding_volume::BoundingVolume;
use rapier2d::parry::partitioning::Bvh;
use rapier2d::prelude::{ActiveHooks, Collider, ColliderHandle, RigidBodyHandle};
use serde::{Deserialize, Serialize};

use super::dispatcher::Dispatcher;
use super::{Physics, State};

/// In metres: shapes that are no further apart than this touch.
const WELD: f32 = 0.0005;

/// Where the static colliders are. Rapier's own tree cannot be read during its step.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Seams {
    /// By the index of their handle. A leaf outlives its collider, until another takes the index.
    tree: Arc<Bvh>,
    /// In pixels: [`WELD`] when the tree was built, or 0 before that.
    weld: f32,
    has_chains: bool,
}

fn is_solid(collider: &Collider) -> bool {
    collider.is_enabled() && !collider.is_sensor()
}

fn is_hooked(collider: &Collider) -> bool {
    (collider.active_hooks()).contains(ActiveHooks::MODIFY_SOLVER_CONTACTS)
}

impl Seams {
    /// Drops the leaf of a collider whose place another takes, which would count as its neighbour.
    pub(super) fn forget(&mut self, collider: ColliderHandle) {
        let index = collider.into_raw_parts().0;
        if self.tree.leaf_node(index).is_some() {
            Arc::make_mut(&mut self.tree).remove(index);
        }
    }
}

impl Physics {
    /// Takes in what was added, changed or moved since the last step. Call it just before Rapier's.
    pub(super) fn prepare_seams(&mut self) {
        let state = &mut self.state;
        // A snapshot's bytes cannot hold it.
        state.narrow_phase.set_query_dispatcher(Dispatcher);
        let weld = WELD * state.settings.pixels_per_meter;
        let changed: Vec<_> = match std::mem::replace(&mut state.seams.weld, weld) == weld {
            true => (self.stale.members().iter())
                .filter_map(|slot| Some(state.body_links.get(slot)?.handle))
                .collect(),
            false => state.bodies.iter().map(|(handle, _)| handle).collect(),
        };
        changed.into_iter().for_each(|it| state.find_seams(it));
    }
}

impl State {
    fn find_seams(&mut self, handle: RigidBodyHandle) {
        for at in 0..self.bodies[handle].colliders().len() {
            let body = &self.bodies[handle];
            let own = body.colliders()[at];
            let collider = &self.colliders[own];
            if !is_solid(collider) {
                continue;
            }
            let (is_fixed, is_kinematic) = (body.is_fixed(), body.is_kinematic());
            let has_pieces = collider.shape().as_composite_shape().is_some();
            self.seams.has_chains |= collider.shape().as_polyline().is_some();
            if has_pieces || (is_kinematic && body.colliders().len() > 1) {
                self.hook(own);
            }
            if is_fixed {
                self.place_static(handle, own);
            } else if self.seams.has_chains && !is_kinematic {
                self.forget_sides(own);
            }
        }
    }

    fn place_static(&mut self, body: RigidBodyHandle, own: ColliderHandle) {
        let (collider, index) = (&self.colliders[own], own.into_raw_parts().0);
        let local = collider.position_wrt_parent().copied().unwrap_or_default();
        let bounds = (collider.shape()).compute_aabb(&(self.bodies[body].position() * local));
        let far = bounds.mins.abs().max(bounds.maxs.abs()).max_element();
        let bounds = bounds.loosened(self.seams.weld + far * 4.0 * f32::EPSILON);
        match self.seams.tree.leaf_node(index).map(|it| it.aabb()) {
            Some(known) if known == bounds && is_hooked(collider) => return,
            Some(known) if known == bounds => {}
            known => {
                let tree = Arc::make_mut(&mut self.seams.tree);
                known.into_iter().for_each(|_| tree.remove(index));
                tree.insert(bounds, index);
                self.forget_sides(own);
            }
        }
        let tree = Arc::clone(&self.seams.tree);
        for other in tree.intersect_aabb(&bounds).filter(|it| *it != index) {
            self.hook(own);
            if let Some((collider, other)) = self.colliders.get_unknown_gen(other)
                && (collider.parent()).is_some_and(|it| self.bodies[it].is_fixed())
            {
                self.hook(other);
            }
        }
    }

    fn hook(&mut self, handle: ColliderHandle) {
        if !is_hooked(&self.colliders[handle]) {
            let collider = &mut self.colliders[handle];
            collider
                .set_active_hooks(collider.active_hooks() | ActiveHooks::MODIFY_SOLVER_CONTACTS);
        }
    }

    /// A chain pulls back what is pressed through it, but not what the game has put on its other side.
    fn forget_sides(&mut self, handle: ColliderHandle) {
        let is_chain =
            |it| (self.colliders.get(it)).is_some_and(|it| it.shape().as_polyline().is_some());
        let is_on_chain = (self.narrow_phase.contact_pairs_with(handle)).any(|it| {
            it.has_any_active_contact() && (is_chain(it.collider1) || is_chain(it.collider2))
        });
        if is_on_chain {
            self.refresh_contacts(handle);
        }
    }
}
