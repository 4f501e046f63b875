//! Keeps joints, their partners and their twins in Rapier in step.
//!
//! Both ends of a joint have a body in Rapier for as long as the joint lasts, a fixed one if need
//! be. So a joint outlives the coming and going of rigid bodies and colliders.

use rapier2d::prelude::{RigidBodyBuilder, RigidBodyHandle};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Ends, Joint};
use crate::entity::Link;
use crate::{AnyComponent, ComponentRef, Entity, Error, Result, Transform, TypeKey, Value, World};

/// Who is joined to whom.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Ties {
    /// For each joint with a partner, that partner.
    partners: FxHashMap<ComponentRef, Entity>,
    /// For each partner, the joints that name it, oldest first.
    holders: FxHashMap<Entity, Vec<ComponentRef>>,
    /// The joints that the next step passes on to Rapier.
    changed: Vec<ComponentRef>,
    /// The body that stands for the world.
    ground: Option<RigidBodyHandle>,
}

impl Ties {
    pub fn is_partner(&self, entity: Entity) -> bool {
        !self.holders.is_empty() && self.holders.contains_key(&entity)
    }
}

impl World {
    /// Refuses a joint that ties its entity to itself.
    pub(crate) fn check_partner(owner: Entity, component: &dyn AnyComponent) -> Result<()> {
        let other = component.cast::<Joint>().and_then(|joint| joint.other);
        Self::check_partner_value(owner, &Value::Entity(other))
    }

    /// Like [`check_partner`](Self::check_partner), for a value on its way into a joint.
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

    pub(super) fn joint_changed(&mut self, joint: ComponentRef) {
        let other = self.get_at::<Joint>(joint).ok().and_then(|it| it.other);
        if self.physics.state.ties.partners.get(&joint).copied() != other {
            self.untie(joint);
            if let Some(other) = other {
                let ties = &mut self.physics.state.ties;
                ties.partners.insert(joint, other);
                ties.holders.entry(other).or_default().push(joint);
                if self.table.at(other.slot).body.is_none() {
                    self.link_entity(other);
                }
            }
        }
        let changed = &mut self.physics.state.ties.changed;
        if changed.last() != Some(&joint) {
            changed.push(joint);
        }
    }

    /// Lets go of the joints of a component that is about to be removed. A transform stands for its
    /// entity, and also ends the joints that name it.
    pub(crate) fn release_joints(&mut self, leaving: ComponentRef) {
        if !self.table.placements[leaving.entity.slot()].has_body
            || self.count(TypeKey::of::<Joint>()) == 0
        {
            return;
        }
        for joint in self.joints_at(leaving.entity) {
            if joint.entity == leaving.entity && (leaving.is_transform() || joint == leaving) {
                self.untie(joint);
            } else if leaving.is_transform() {
                self.remove(joint).expect("a holder is alive");
            }
        }
    }

    /// Follows a change of an entity's scale, which moves its anchors.
    pub(crate) fn rescale_joints(&mut self, entity: Entity) {
        let joints = self.joints_at(entity);
        self.physics.state.ties.changed.extend(joints);
    }

    /// Whether a joint keeps two entities with bodies from colliding.
    pub(crate) fn joint_disables_collision(&self, a: Entity, b: Entity) -> bool {
        let [a, b] = [a, b].map(|entity| self.body_link(entity.slot).handle);
        let mut joints = self.physics.state.joints.joints_between(a, b);
        joints.any(|(_, joint)| !joint.data.contacts_enabled)
    }

    /// Passes the joints that changed on to Rapier.
    pub(crate) fn link_joints(&mut self) {
        for joint in std::mem::take(&mut self.physics.state.ties.changed) {
            // One that has been removed since needs no twin.
            self.link_joint(joint).ok();
        }
    }

    pub(super) fn joint_ends(&self, joint: ComponentRef) -> Result<Ends> {
        let other = self.physics.state.ties.partners.get(&joint);
        Ok(Ends {
            own: self.transform(joint.entity)?,
            other: other.map_or(Ok(Transform::default()), |it| self.transform(*it))?,
        })
    }

    fn link_joint(&mut self, joint: ComponentRef) -> Result<()> {
        let (ends, position) = (self.joint_ends(joint)?, self.table.position(joint)?);
        let (class, row) = self.row(joint)?.ok_or(Error::RemovedComponent)?;
        ends.configure(class.storage.get_mut(&mut self.ecs, row));
        let settings: Joint = self.get_at(joint)?;
        let data = ends.build(&*self.read(joint)?, &settings);

        let own = self.body_link(joint.entity.slot).handle;
        let other = settings
            .other
            .map(|other| self.body_link(other.slot).handle);
        let state = &mut self.physics.state;
        let link = &mut self.table.at_mut(joint.entity.slot).parts[position].link;
        let collided = if let Link::Joint(handle) = *link
            && let Some(twin) = state.joints.get_mut(handle, true)
        {
            std::mem::replace(&mut twin.data, data).contacts_enabled
        } else {
            let ground = || state.bodies.insert(RigidBodyBuilder::fixed());
            let other = other.unwrap_or_else(|| *state.ties.ground.get_or_insert_with(ground));
            *link = Link::Joint(state.joints.insert(other, own, data, true));
            true
        };
        if collided != data.contacts_enabled {
            self.refresh_contacts(joint.entity.slot);
        }
        Ok(())
    }

    /// Takes a joint's twin out of Rapier, and forgets its partner.
    fn untie(&mut self, joint: ComponentRef) {
        if let Ok(position) = self.table.position(joint) {
            let link = &mut self.table.at_mut(joint.entity.slot).parts[position].link;
            self.physics.unlink(std::mem::take(link));
            self.refresh_contacts(joint.entity.slot);
        }
        let ties = &mut self.physics.state.ties;
        let Some(partner) = ties.partners.remove(&joint) else {
            return;
        };
        let holders = ties.holders.entry(partner).or_default();
        holders.retain(|holder| *holder != joint);
        if holders.is_empty() {
            ties.holders.remove(&partner);
            if !self.needs_body(partner) {
                self.unlink_entity(partner);
            }
        }
    }

    /// The entity's own joints, and those that name it.
    fn joints_at(&self, entity: Entity) -> Vec<ComponentRef> {
        let own = self
            .find_all(entity, TypeKey::of::<Joint>())
            .into_iter()
            .flatten();
        let holders = self.physics.state.ties.holders.get(&entity);
        own.chain(holders.into_iter().flatten().copied()).collect()
    }

    /// Rapier reuses the contacts of bodies at rest without asking their joints, unless a shape is new.
    fn refresh_contacts(&mut self, slot: u32) {
        for part in &self.table.at(slot).parts {
            if let Link::Collider(handle) = part.link {
                let collider = &mut self.physics.state.colliders[handle];
                collider.set_shape(collider.shared_shape().clone());
            }
        }
    }
}
