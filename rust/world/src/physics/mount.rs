//! Puts the colliders of children on the nearest body above them.
//!
//! An entity is *mounted* when it has colliders or joints but no body of its own, and an ancestor has
//! one. Rapier then sees one body with more colliders. Whatever here goes by body, such as the stale
//! entities and the sensors' areas, goes by the slot of that ancestor.

use rapier2d::math::Pose;
use rapier2d::prelude::ColliderHandle;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Physics, RigidBody, State, Tag};
use crate::hierarchy::Space;
use crate::{Character, Class, Component, ComponentRef, Store, Transform};

/// Where an entity sits on the body of an ancestor.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Mount {
    /// The slot of that ancestor.
    pub body: u32,
    /// Relative to the body.
    pub pose: Pose,
    scale: glam::Vec2,
}

/// Whether a component of this class gives its entity a body of its own.
pub(crate) fn is_body_class(class: &'static Class) -> bool {
    class == RigidBody::class() || class == Character::class()
}

fn is_body(store: &Store, slot: u32) -> bool {
    store.columns.view::<RigidBody>().get(slot).is_some()
        || store.columns.view::<Character>().get(slot).is_some()
}

/// The ancestor on whose body the colliders of the entity in a slot belong, if they do not stand alone.
pub(super) fn body_above(store: &Store, slot: u32) -> Option<u32> {
    let body = (store.hierarchy.ancestors(slot)).find(|it| is_body(store, *it));
    body.filter(|_| !is_body(store, slot))
}

impl Mount {
    /// It follows from the local transforms alone, so it stays the very same while the body moves.
    pub fn of(store: &Store, slot: u32, body: u32) -> Self {
        let line = std::iter::once(slot).chain(store.hierarchy.ancestors(slot));
        let line = (line.take_while(|it| *it != body)).filter_map(|it| store.hierarchy.local(it));
        let origin = Transform {
            scale: store.placements[body as usize].transform.scale,
            ..Transform::default()
        };
        let downwards = SmallVec::<[_; 8]>::from_iter(line).into_iter().rev();
        let place = downwards.fold(origin, |above, local| Space::of(above).to_world(*local));
        Self {
            body,
            pose: place.pose(),
            scale: place.scale,
        }
    }
}

impl State {
    #[inline]
    pub fn is_mounted(&self, slot: u32) -> bool {
        self.mount(slot).is_some()
    }

    #[inline]
    pub(super) fn mount(&self, slot: u32) -> Option<&Mount> {
        self.mounts.get(&slot)
    }

    /// The slot of the entity whose body holds the colliders of the one in `slot`. Mostly that is itself.
    #[inline]
    pub fn body_slot(&self, slot: u32) -> u32 {
        self.mount(slot).map_or(slot, |it| it.body)
    }

    /// The colliders that the body of the entity in a slot holds for its children.
    pub(super) fn mounted_colliders(&self, slot: u32) -> impl Iterator<Item = ColliderHandle> {
        let link = (!self.mounts.is_empty()).then(|| self.body_links.get(&slot));
        let all = (link.flatten()).map_or(&[][..], |it| self.bodies[it.handle].colliders());
        (all.iter().copied()).filter(move |it| Tag::of(&self.colliders[*it]).slot != slot)
    }

    /// Whether two components are of one entity or on one body, and so never meet.
    #[inline]
    pub fn are_one(&self, a: ComponentRef, b: ComponentRef) -> bool {
        self.body_slot(a.entity.slot) == self.body_slot(b.entity.slot)
    }

    /// Whether the hit circle of a mover passes over the colliders of an entity, both by slot. It does if
    /// they belong to the same body as the mover, or are static and go along with it.
    pub fn is_spared_by(&self, store: &Store, mover: u32, owner: u32) -> bool {
        owner == mover
            || !store.hierarchy.is_flat()
                && (self.body_slot(owner) == body_above(store, mover).unwrap_or(mover)
                    || self.body(owner).is_fixed()
                        && store.hierarchy.ancestors(owner).any(|it| it == mover))
    }

    /// Turns a pose relative to the entity in a slot into one relative to its body.
    pub(super) fn on_body(&self, slot: u32, pose: Pose) -> Pose {
        self.mount(slot).map_or(pose, |it| it.pose * pose)
    }
}

impl Physics {
    /// Whether the entity in a slot is on another body than it belongs on.
    pub fn is_misplaced(&self, store: &Store, slot: u32) -> bool {
        store.placements[slot as usize].has_body
            && self.state.mount(slot).map(|it| it.body) != body_above(store, slot)
    }

    /// Follows a move of a mounted entity. While it only goes along with its body, nothing changes.
    pub fn remount(&mut self, store: &Store, slot: u32) {
        let old = self.state.mounts[&slot];
        let new = Mount::of(store, slot, old.body);
        if new == old {
            return;
        }
        self.state.mounts.insert(slot, new);
        let (entity, mut has_weight) = (store.entities.at(slot), false);
        for (component, part) in store.parts(entity).into_iter().flatten() {
            let Some(&handle) = self.state.collider_links.get(&component.serial) else {
                continue;
            };
            has_weight |= !self.state.colliders[handle].is_sensor();
            let settings = part.typed().and_then(|it| it.cast::<super::Collider>());
            match settings.filter(|_| new.scale == old.scale) {
                Some(settings) => {
                    let scale = store.placements[slot as usize].transform.scale;
                    let pose = new.pose * super::shape::pose_of(settings, scale);
                    self.state.colliders[handle].set_position_wrt_parent(pose);
                    self.state.refresh_contacts(handle);
                    self.state.stand_ins.outdate(handle);
                }
                None => self.link_collider(store, component, part),
            }
        }
        self.rescale_joints(store, entity);
        self.stale.touch(new.body);
        if has_weight {
            self.weigh_later(new.body);
        }
    }
}
