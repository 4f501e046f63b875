//! Keeps joints, their partners and their twins in Rapier in step.
//!
//! Both ends of a joint have a body in Rapier for as long as the joint lasts, a fixed one if need
//! be. So a joint outlives the coming and going of rigid bodies and colliders. It has no twin while
//! an end is inactive, or while both are on one body.

use std::collections::BTreeMap;

use rapier2d::prelude::{ImpulseJointHandle, RigidBodyBuilder, RigidBodyHandle};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::upkeep::Upkeep;
use super::{Ends, Joint};
use crate::physics::Physics;
use crate::{AnyComponent, ComponentRef, Entity, Error, Result, Store, Transform, TypeKey, Value};

/// Who is joined to whom.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct JointLinks {
    pub(super) twins: FxHashMap<ComponentRef, ImpulseJointHandle>,
    /// By the raw parts of the twins' handles.
    pub(super) upkeep: BTreeMap<(u32, u32), Upkeep>,
    /// For each joint with a partner, that partner.
    partners: FxHashMap<ComponentRef, Entity>,
    /// For each partner, the joints that name it, oldest first.
    holders: FxHashMap<Entity, Vec<ComponentRef>>,
    /// The joints that the next step passes on to Rapier.
    changed: Vec<ComponentRef>,
    /// The body that stands for the world.
    ground: Option<RigidBodyHandle>,
}

impl JointLinks {
    pub fn is_partner(&self, entity: Entity) -> bool {
        !self.holders.is_empty() && self.holders.contains_key(&entity)
    }

    /// Follows a move of the bodies and joints to new handles.
    pub fn renumber(
        &mut self,
        bodies: &FxHashMap<RigidBodyHandle, RigidBodyHandle>,
        joints: &FxHashMap<ImpulseJointHandle, ImpulseJointHandle>,
    ) {
        self.ground = self.ground.map(|handle| bodies[&handle]);
        (self.twins.values_mut()).for_each(|handle| *handle = joints[handle]);
        let upkeep = std::mem::take(&mut self.upkeep).into_values();
        self.upkeep = (upkeep.map(|it| (self.twins[&it.joint].into_raw_parts(), it))).collect();
        self.twins.shrink_to_fit();
        self.partners.shrink_to_fit();
        self.holders.shrink_to_fit();
    }
}

/// Refuses a joint that ties its entity to itself.
pub(crate) fn check_partner(owner: Entity, component: &dyn AnyComponent) -> Result<()> {
    let other = component.cast::<Joint>().and_then(|joint| joint.other);
    check_partner_value(owner, &Value::Entity(other))
}

/// Like [`check_partner`], for a value on its way into a joint.
pub(crate) fn check_partner_value(owner: Entity, value: &Value) -> Result<()> {
    match *value == Value::Entity(Some(owner)) {
        true => Err(Error::bad_value(
            "other",
            "another entity",
            "the joint's own",
        )),
        false => Ok(()),
    }
}

impl Physics {
    pub fn joint_changed(&mut self, store: &mut Store, joint: ComponentRef) {
        let other = store.get_at::<Joint>(joint).ok().and_then(|it| it.other);
        if self.state.joint_links.partners.get(&joint).copied() != other {
            self.unlink_joint(store, joint);
            if let Some(other) = other {
                let links = &mut self.state.joint_links;
                links.partners.insert(joint, other);
                links.holders.entry(other).or_default().push(joint);
                if !store.placements[other.slot()].has_body {
                    self.link_entity(store, other);
                }
            }
        }
        let changed = &mut self.state.joint_links.changed;
        if changed.last() != Some(&joint) {
            changed.push(joint);
        }
    }

    /// Follows a change of an entity's scale, which moves its anchors.
    pub fn rescale_joints(&mut self, store: &Store, entity: Entity) {
        let joints = self.joints_at(store, entity);
        self.state.joint_links.changed.extend(joints);
    }

    /// Whether a joint keeps two entities with bodies from colliding.
    pub fn joint_disables_collision(&self, a: Entity, b: Entity) -> bool {
        let [a, b] = [a, b].map(|entity| self.state.handle_of(entity.slot));
        (self.state.joints.joints_between(a, b)).any(|(_, joint)| !joint.data.contacts_enabled)
    }

    /// Passes the joints that changed on to Rapier.
    pub fn link_joints(&mut self, store: &mut Store) {
        for joint in std::mem::take(&mut self.state.joint_links.changed) {
            // One that has been removed since needs no twin.
            self.link_joint(store, joint).ok();
        }
    }

    pub(super) fn joint_ends(&self, store: &Store, joint: ComponentRef) -> Result<Ends> {
        let other = self.state.joint_links.partners.get(&joint);
        Ok(Ends {
            own: store.get(joint.entity)?,
            other: other.map_or(Ok(Transform::default()), |it| store.get(*it))?,
        })
    }

    fn link_joint(&mut self, store: &mut Store, joint: ComponentRef) -> Result<()> {
        let (ends, partner) = (
            self.joint_ends(store, joint)?,
            store.get_at::<Joint>(joint)?.other,
        );
        let is_there = |it: Entity| store.placements[it.slot()].has_body;
        let is_apart = |it: Entity| !self.state.are_one(it.transform(), joint);
        if !is_there(joint.entity) || !partner.is_none_or(|it| is_there(it) && is_apart(it)) {
            return Ok(());
        }
        ends.configure(store.typed_mut(joint)?);
        let settings: Joint = store.get_at(joint)?;
        let mut data = ends.build(&*store.read(joint)?, &settings);

        let state = &mut self.state;
        data.local_frame2 = state.on_body(joint.entity.slot, data.local_frame2);
        if let Some(partner) = partner {
            data.local_frame1 = state.on_body(partner.slot, data.local_frame1);
        }
        let body = |entity: Entity| state.handle_of(entity.slot);
        let (own, other, links) = (
            body(joint.entity),
            partner.map(body),
            &mut state.joint_links,
        );
        let collided =
            match (links.twins.get(&joint)).and_then(|it| state.joints.get_mut(*it, true)) {
                Some(twin) => std::mem::replace(&mut twin.data, data).contacts_enabled,
                None => {
                    let ground = || state.bodies.insert(RigidBodyBuilder::fixed());
                    let other = other.unwrap_or_else(|| *links.ground.get_or_insert_with(ground));
                    (links.twins).insert(joint, state.joints.insert(other, own, data, true));
                    true
                }
            };
        let key = links.twins[&joint].into_raw_parts();
        let upkeep = Upkeep::of(
            joint,
            &data,
            settings.break_force,
            links.upkeep.remove(&key),
        );
        links.upkeep.extend(upkeep.map(|it| (key, it)));
        if collided != data.contacts_enabled {
            self.refresh_contacts(store, joint.entity.slot);
        }
        Ok(())
    }

    /// Takes a joint's twin out of Rapier.
    pub(in crate::physics) fn drop_twin(&mut self, store: &Store, joint: ComponentRef) {
        if let Some(twin) = self.state.joint_links.twins.remove(&joint) {
            self.state.joint_links.upkeep.remove(&twin.into_raw_parts());
            self.state.leaving_joints.push(twin);
        }
        self.refresh_contacts(store, joint.entity.slot);
    }

    /// Like [`drop_twin`](Self::drop_twin), and forgets its partner.
    pub fn unlink_joint(&mut self, store: &mut Store, joint: ComponentRef) {
        self.drop_twin(store, joint);
        let links = &mut self.state.joint_links;
        let Some(partner) = links.partners.remove(&joint) else {
            return;
        };
        let holders = links.holders.entry(partner).or_default();
        holders.retain(|holder| *holder != joint);
        if holders.is_empty() {
            links.holders.remove(&partner);
            if !self.needs_body(store, partner) {
                self.unlink_entity(store, partner.slot);
            }
        }
    }

    /// The entity's own joints, and those that name it.
    pub fn joints_at(&self, store: &Store, entity: Entity) -> Vec<ComponentRef> {
        let own = store
            .find_all(entity, TypeKey::of::<Joint>())
            .into_iter()
            .flatten();
        let holders = self.state.joint_links.holders.get(&entity);
        own.chain(holders.into_iter().flatten().copied()).collect()
    }

    /// Rapier reuses the contacts of bodies at rest without asking their joints, unless a shape is new.
    fn refresh_contacts(&mut self, store: &Store, slot: u32) {
        let body = self.state.body_slot(slot);
        let own = self.state.colliders_of(store, body).map(|it| it.1);
        for handle in Vec::from_iter(own.chain(self.state.mounted_colliders(body))) {
            self.state.refresh_contacts(handle);
        }
    }
}
