//! Which solid colliders touch, as Rapier's last step found them.

use glam::Vec2;
use rapier2d::prelude::{ContactPair, RigidBodySet};

use super::{Physics, Tag};
use crate::{ComponentRef, Contact, Entity, Store};

impl Physics {
    /// The pairs that touched after the last step, and are still there.
    pub fn touching(&self, store: &Store) -> impl Iterator<Item = (ComponentRef, ComponentRef)> {
        self.sides(store, self.state.narrow_phase.contact_pairs())
    }

    /// Those of one entity.
    pub fn touching_at<'a>(
        &'a self,
        store: &'a Store,
        entity: Entity,
    ) -> impl Iterator<Item = (ComponentRef, ComponentRef)> {
        self.sides(store, self.pairs_at(store, entity))
    }

    fn sides<'a>(
        &self,
        store: &Store,
        pairs: impl Iterator<Item = &'a ContactPair>,
    ) -> impl Iterator<Item = (ComponentRef, ComponentRef)> {
        let component = |handle| Some(Tag::of(self.state.colliders.get(handle)?).component(store));
        (pairs.filter(|it| it.has_any_active_contact()))
            .filter_map(move |it| component(it.collider1).zip(component(it.collider2)))
    }

    fn pairs_at<'a>(
        &'a self,
        store: &'a Store,
        entity: Entity,
    ) -> impl Iterator<Item = &'a ContactPair> {
        let state = &self.state;
        (state.colliders_of(store, entity.slot))
            .flat_map(|(_, handle)| std::iter::once(handle).chain(state.stand_ins.of(handle)))
            .flat_map(|handle| state.narrow_phase.contact_pairs_with(handle))
    }

    /// The contacts of one entity, seen from its side.
    pub fn contacts_of<'a>(
        &'a self,
        store: &'a Store,
        entity: Entity,
    ) -> impl Iterator<Item = Contact> {
        let (state, pairs) = (&self.state, self.pairs_at(store, entity));
        pairs.filter_map(move |pair| {
            let side = |handle| {
                let collider = state.colliders.get(handle)?;
                (collider.is_enabled() && !collider.is_sensor())
                    .then(|| Tag::of(collider).component(store))
            };
            let (first, second) = (side(pair.collider1)?, side(pair.collider2)?);
            let (point, normal) = meeting_place(&state.bodies, pair)?;
            let velocity = |it: ComponentRef| self.velocity_at(store, it.entity.slot, point);
            let contact = Contact {
                point,
                normal,
                relative_velocity: velocity(first) - velocity(second),
                impulse: state.impulse_of(pair),
                ..Contact::between(first, second)
            };
            Some(if first.entity == entity {
                contact
            } else {
                contact.flipped()
            })
        })
    }
}

/// Where a pair touches, if it does, and the direction from its second collider to its first.
pub(super) fn meeting_place(bodies: &RigidBodySet, pair: &ContactPair) -> Option<(Vec2, Vec2)> {
    let mut manifolds = pair.manifolds().iter().map(|it| &it.data);
    let manifold = manifolds.find(|it| !it.solver_contacts.is_empty())?;
    let contacts = &manifold.solver_contacts;
    let ends = (contacts.iter()).map(|it| manifold.solver_contact_world_points(it, bodies));
    let sum: Vec2 = ends.map(|(on_first, on_second)| on_first + on_second).sum();
    // Subtracting from zero gives no -0, which a game would print.
    Some((
        sum / (2 * contacts.len()) as f32,
        Vec2::ZERO - manifold.normal,
    ))
}
