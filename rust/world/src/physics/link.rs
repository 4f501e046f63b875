//! Passes writes to components on to their twins in Rapier.

use glam::Vec2;
use rapier2d::prelude as rapier;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::body::Weight;
use super::mount::{Mount, body_above};
use super::outcome::Velocities;
use super::{
    BodyType, BoundaryCollider, Collider, Joint, Physics, RigidBody, State, Tag, build_shape,
};
use crate::collision::Layers;
use crate::{Character, ComponentRef, Entity, Part, Result, Settings, Store, TypeKey};

/// In metres: a body that a scale has shrunk is at least as hard to turn as a ring of this radius. A
/// speck would be spun up by the lightest touch, and shoot off when it grows again.
const LEAST_GYRATION: f32 = 0.01;

/// An entity's body in Rapier. One with colliders or joints but no [`RigidBody`] has a fixed one.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct BodyLink {
    pub handle: rapier::RigidBodyHandle,
    /// What the colliders were last weighed for.
    weighed: Weight,
    /// Whether it is in the list of those to weigh.
    is_unweighed: bool,
    /// How many steps had run when it was made. Before its first one, it jumps and does not slide.
    born: u64,
    pub is_sliding: bool,
    /// How many steps had run after its last slide, and how far that went.
    pub slid: (u64, Vec2),
}

impl State {
    /// The colliders of the entity in a slot, if there is one, in the order in which they were added.
    pub fn colliders_of<'a>(
        &'a self,
        store: &'a Store,
        slot: u32,
    ) -> impl Iterator<Item = (Part<'a>, rapier::ColliderHandle)> {
        let parts = store.parts(store.entities.at(slot)).into_iter().flatten();
        parts.filter_map(|(it, part)| Some((part, *self.collider_links.get(&it.serial)?)))
    }

    /// The body of an entity that has one, or the body that it is mounted on.
    #[inline]
    pub fn body(&self, slot: u32) -> &rapier::RigidBody {
        &self.bodies[self.handle_of(slot)]
    }

    #[inline]
    pub(super) fn handle_of(&self, slot: u32) -> rapier::RigidBodyHandle {
        self.body_links[&self.body_slot(slot)].handle
    }

    #[inline]
    pub(super) fn body_mut(&mut self, slot: u32) -> &mut rapier::RigidBody {
        &mut self.bodies[self.body_links[&slot].handle]
    }

    fn configure_body(&mut self, slot: u32, settings: &RigidBody) {
        let body = &mut self.bodies[self.body_links[&slot].handle];
        let old_type = body.body_type();
        settings.configure(body, self.settings.pixels_per_meter);
        match settings.continuous {
            true => self.continuous.insert(slot),
            false => self.continuous.remove(&slot),
        };
        if body.body_type() != old_type {
            for handle in body.colliders() {
                let collider = &mut self.colliders[*handle];
                Layers::of(collider).give_to(collider, body.body_type());
            }
        }
    }

    pub(super) fn link_mut(&mut self, slot: u32) -> &mut BodyLink {
        (self.body_links.get_mut(&slot)).expect("an entity with a body or a collider is linked")
    }
}

impl Physics {
    pub fn set_settings(&mut self, store: &mut Store, settings: Settings) -> Result<()> {
        settings.check()?;
        let old = std::mem::replace(&mut self.state.settings, settings);
        if (old.gravity, old.pixels_per_meter) != (settings.gravity, settings.pixels_per_meter) {
            for slot in Vec::from_iter(store.slots(TypeKey::of::<RigidBody>())) {
                (self.state).configure_body(slot, &body_settings(store, slot));
                self.weigh(store, slot);
                self.wake(store, slot);
            }
        }
        Ok(())
    }

    /// Gives an entity the body and colliders that its components ask for, and no others.
    pub fn link_entity(&mut self, store: &mut Store, entity: Entity) {
        if self.link_body(store, entity) {
            for (component, part) in store.parts(entity).into_iter().flatten() {
                if !self.state.collider_links.contains_key(&component.serial) {
                    self.link_collider(store, component, part);
                }
            }
            match self.state.is_mounted(entity.slot) {
                true => self.weigh_later(entity.slot),
                false => self.weigh(store, entity.slot),
            }
        }
    }

    /// Follows the addition of a component, in a time that does not grow with the entity's others.
    pub fn link_part(&mut self, store: &mut Store, component: ComponentRef) {
        if self.link_body(store, component.entity) {
            self.reshape(store, component);
        }
    }

    /// Makes, updates or removes the entity's body or its mount, and tells whether it has either. One
    /// that it has stays, also if it [should not](Self::is_misplaced).
    fn link_body(&mut self, store: &mut Store, entity: Entity) -> bool {
        let slot = entity.slot;
        if !self.needs_body(store, entity) {
            self.unlink_entity(store, slot);
            return false;
        }
        if !store.placements[slot as usize].has_body
            && let Some(body) = body_above(store, slot)
        {
            if !store.placements[body as usize].has_body {
                self.link_entity(store, store.entities.at(body));
            }
            self.state.mounts.insert(slot, Mount::of(store, slot, body));
            store.placements[slot as usize].has_body = true;
        }
        if self.state.is_mounted(slot) {
            return true;
        }
        let (settings, state) = (body_settings(store, slot), &mut self.state);
        let placement = &mut store.placements[slot as usize];
        if std::mem::replace(&mut placement.has_body, true) {
            state.configure_body(slot, &settings);
            self.stale.touch(slot);
        } else {
            let mut body = rapier::RigidBodyBuilder::dynamic()
                .pose(placement.transform.pose())
                .user_data(slot.into())
                .build();
            settings.configure(&mut body, state.settings.pixels_per_meter);
            state.continuous.extend(settings.continuous.then_some(slot));
            let link = BodyLink {
                handle: state.bodies.insert(body),
                weighed: Weight::default(),
                is_unweighed: false,
                born: state.steps,
                is_sliding: false,
                slid: (0, Vec2::ZERO),
            };
            state.body_links.insert(slot, link);
        }
        true
    }

    pub(super) fn needs_body(&self, store: &Store, entity: Entity) -> bool {
        let keys = [
            TypeKey::of::<Collider>(),
            TypeKey::of::<RigidBody>(),
            TypeKey::of::<Joint>(),
            TypeKey::of::<Character>(),
        ];
        (store.is_active(entity.slot) || self.takes_inactive)
            && (keys.into_iter().any(|key| store.has(entity, key))
                || self.state.joint_links.is_partner(entity))
    }

    /// Removes the entity's body or its mount. Those that are mounted on it must have gone before.
    pub fn unlink_entity(&mut self, store: &mut Store, slot: u32) {
        if !std::mem::take(&mut store.placements[slot as usize].has_body) {
            return;
        }
        if let Some(Mount { body, .. }) = self.state.mounts.remove(&slot) {
            let parts = store.parts(store.entities.at(slot)).into_iter().flatten();
            parts.for_each(|(component, _)| _ = self.unlink_collider(component));
            self.state.ledges.remove(slot);
            self.stale.touch(body);
            self.weigh_later(body);
            self.wake(store, body);
        } else if let Some(link) = self.state.body_links.remove(&slot) {
            for handle in self.state.bodies[link.handle].colliders() {
                let serial = Tag::of(&self.state.colliders[*handle]).serial;
                self.state.collider_links.remove(&serial);
                self.state.surfaces.remove(serial);
            }
            self.state.continuous.remove(&slot);
            self.sensors.remove(slot);
            self.state.ledges.remove(slot);
            self.retire_body(link.handle);
        }
    }

    /// Follows the removal of a component.
    pub fn unlink_part(&mut self, store: &mut Store, component: ComponentRef) {
        let was_collider = self.unlink_collider(component);
        if self.link_body(store, component.entity) {
            self.weigh_later(component.entity.slot);
        }
        if was_collider {
            self.wake(store, self.state.body_slot(component.entity.slot));
        }
    }

    /// Removes the twin of a component, and tells whether that was a collider with one.
    fn unlink_collider(&mut self, component: ComponentRef) -> bool {
        let twin = self.state.collider_links.remove(&component.serial);
        if let Some(handle) = twin {
            self.state.surfaces.remove(component.serial);
            self.remove_collider(handle);
        }
        twin.is_some()
    }

    /// How fast an entity with a body moves at a point, also if it is kinematic and moved by writes.
    pub fn velocity_at(&self, store: &Store, slot: u32, point: Vec2) -> Vec2 {
        let slot = self.state.body_slot(slot);
        let (body, link) = (self.state.body(slot), &self.state.body_links[&slot]);
        let ahead = store.placements[slot as usize].transform.position - body.translation();
        match link.slid {
            _ if link.is_sliding => body.velocity_at_point(point) + ahead / self.delta(),
            (steps, shift) if steps == self.state.steps => shift / self.delta(),
            _ => body.velocity_at_point(point),
        }
    }

    pub fn body_changed(&mut self, store: &mut Store, slot: u32) {
        let Some(&link) = self.state.body_links.get(&slot) else {
            return;
        };
        let settings = body_settings(store, slot);
        if link.is_sliding && settings.body_type != BodyType::Kinematic {
            self.snap_body(store, slot);
        }
        let old_type = self.state.bodies[link.handle].body_type();
        self.state.configure_body(slot, &settings);
        if self.state.bodies[link.handle].body_type() != old_type {
            // It may have seams now.
            self.stale.touch(slot);
        }
        if link.weighed != settings.weight() {
            self.weigh(store, slot);
            // It may tip over now, or strain a joint.
            self.state.body_mut(slot).wake_up(true);
        }
        self.copy_motion(store, slot);
    }

    /// Follows any write to a collider, but leaves its shape as it is.
    pub fn collider_changed(&mut self, store: &Store, component: ComponentRef) {
        if let Some(part) = linked_part(store, component) {
            self.configure_collider(store, component, part);
            self.weigh_later(component.entity.slot);
        }
    }

    /// Follows a write that gives a collider another shape.
    pub fn reshape(&mut self, store: &Store, component: ComponentRef) {
        if let Some(part) = linked_part(store, component) {
            self.link_collider(store, component, part);
            self.weigh_later(component.entity.slot);
        }
    }

    /// Follows a write to the position alone, which needs no sine and cosine.
    pub fn shift_body(&mut self, store: &mut Store, slot: u32, position: Vec2) {
        let body = self.state.body_mut(slot);
        if body.is_kinematic() || body.is_sleeping() {
            return self.move_body(store, slot);
        }
        body.set_translation(position, true);
        self.stale.touch(slot);
    }

    /// Follows a write to the scale.
    pub fn rescale_body(&mut self, store: &Store, entity: Entity) {
        for (component, part) in store.parts(entity).into_iter().flatten() {
            self.link_collider(store, component, part);
        }
        self.rescale_joints(store, entity);
        self.weigh(store, entity.slot);
    }

    /// Follows a write to the position and the rotation. A mounted entity has no body to move.
    pub fn move_body(&mut self, store: &mut Store, slot: u32) {
        let state = &mut self.state;
        if state.is_mounted(slot) {
            return;
        }
        if !state.body(slot).is_kinematic() || state.body_links[&slot].born == state.steps {
            return self.snap_body(store, slot);
        }
        self.stale.touch(slot);
        if !std::mem::replace(&mut state.link_mut(slot).is_sliding, true) {
            state.sliding.push(store.entities.at(slot));
        }
    }

    /// Puts the entity's body, if it has one, where its transform is.
    pub fn snap_body(&mut self, store: &mut Store, slot: u32) {
        let Some(link) = self.state.body_links.get_mut(&slot) else {
            return;
        };
        link.is_sliding = false;
        let body = &mut self.state.bodies[link.handle];
        let was_sleeping = body.is_sleeping();
        body.set_position(store.placements[slot as usize].transform.pose(), true);
        self.stale.touch(slot);
        if was_sleeping {
            self.copy_motion(store, slot);
        }
    }

    /// Wakes the entity's body, if it has one.
    fn wake(&mut self, store: &mut Store, slot: u32) {
        if store.placements[slot as usize].has_body {
            self.state.body_mut(slot).wake_up(true);
            self.copy_motion(store, slot);
        }
    }

    /// A static body keeps the velocity that it was given, for when it starts to move.
    pub(super) fn copy_motion(&self, store: &mut Store, slot: u32) {
        let body = self.state.body(slot);
        if let Some(component) = store.columns.view_mut().into_mut(slot)
            && !body.is_fixed()
        {
            Velocities::of(body).give_to(component);
        }
    }

    /// Makes the twin of a part, if it is a collider, or gives that a new shape.
    pub(super) fn link_collider(&mut self, store: &Store, component: ComponentRef, part: Part) {
        let slot = component.entity.slot;
        let scale = store.placements[slot as usize].transform.scale;
        let collider = part.typed().filter(|it| it.cast::<Collider>().is_some());
        let Some((shape, pose)) = collider.and_then(|it| build_shape(it, scale).ok()) else {
            return;
        };
        let (pose, state) = (self.state.on_body(slot, pose), &mut self.state);
        if let Some(handle) = state.collider_links.get(&component.serial) {
            let collider = &mut state.colliders[*handle];
            collider.set_shape(shape);
            collider.set_position_wrt_parent(pose);
        } else {
            let collider = rapier::ColliderBuilder::new(shape)
                .position(pose)
                .density(0.0);
            let body = state.handle_of(slot);
            let handle = (state.colliders).insert_with_parent(collider, body, &mut state.bodies);
            state.collider_links.insert(component.serial, handle);
        }
        self.configure_collider(store, component, part);
    }

    /// Passes on everything of a collider but its shape and its mass.
    fn configure_collider(&mut self, store: &Store, component: ComponentRef, part: Part) {
        let (slot, state) = (component.entity.slot, &mut self.state);
        let settings = part.typed().and_then(|it| it.cast::<Collider>());
        let handle = state.collider_links.get(&component.serial).copied();
        let Some((settings, handle)) = settings.zip(handle) else {
            return;
        };
        let tag = Tag {
            slot,
            body: state.body_slot(slot),
            serial: component.serial,
            one_way: settings.one_way,
        };
        let body_type = state.body(slot).body_type();
        let collider = &mut state.colliders[handle];
        collider.user_data = tag.pack();
        settings.configure(collider, body_type);
        state.refresh_contacts(handle);
        state.stand_ins.outdate(handle);
        self.link_surface(component.serial, settings);
        if settings.one_way {
            let now = store.placements[slot as usize].transform;
            self.state.ledges.add(slot, now);
        }
        if settings.sensor {
            self.sensors.add(tag.body);
        }
        self.stale.touch(tag.body);
    }

    /// Weighing takes all colliders, so a body that is built of many is weighed once, when needed.
    pub(super) fn weigh_later(&mut self, slot: u32) {
        let slot = self.state.body_slot(slot);
        if !std::mem::replace(&mut self.state.link_mut(slot).is_unweighed, true) {
            self.state.unweighed.push(slot);
        }
    }

    /// Brings every body's mass up to date. Call it before anything that depends on a mass.
    pub fn weigh_changed(&mut self, store: &Store) {
        for slot in std::mem::take(&mut self.state.unweighed) {
            let link = self.state.body_links.get_mut(&slot);
            if link.is_some_and(|it| std::mem::take(&mut it.is_unweighed)) {
                self.weigh(store, slot);
            }
        }
    }

    /// Sets the colliders' densities so that together they have the body's mass.
    fn weigh(&mut self, store: &Store, slot: u32) {
        let (weight, state) = (body_settings(store, slot).weight(), &mut self.state);
        let mut weights = SmallVec::<[(rapier::ColliderHandle, f32); 4]>::new();
        let mut total = 0.0;
        let mounted = state.mounted_colliders(slot).filter_map(|handle| {
            let component = Tag::of(&state.colliders[handle]).component(store);
            Some((store.part(component).ok()??, handle))
        });
        for (part, handle) in state.colliders_of(store, slot).chain(mounted) {
            let part = (part.typed()).filter(|it| it.cast::<BoundaryCollider>().is_none());
            let weight = part.and_then(|it| it.cast()).map_or(0.0, Collider::weight);
            total += weight * state.colliders[handle].volume();
            weights.push((handle, weight));
        }

        let has_substance = total.is_normal();
        let factor = match (has_substance, weight.is_from_density) {
            (false, _) => 0.0,
            (true, true) => state.settings.pixels_per_meter.powi(2).recip(),
            (true, false) => weight.mass / total,
        };
        for (handle, share) in &weights {
            state.colliders[*handle].set_density(share * factor);
        }
        let link = state.link_mut(slot);
        link.weighed = weight;
        let handle = link.handle;
        let body = &mut state.bodies[handle];
        if !has_substance || body.mass_properties().additional_local_mprops.is_some() {
            body.set_additional_mass(if has_substance { 0.0 } else { weight.mass }, false);
        }
        // Rapier would wait for its next step, but an impulse may come first.
        body.recompute_mass_properties_from_colliders(&state.colliders);
        let scale = store.placements[slot as usize].transform.scale;
        let own = body.mass_properties().local_mprops;
        let least_inertia = match has_substance && scale.abs().max_element() < 1.0 {
            true => own.mass() * (LEAST_GYRATION * state.settings.pixels_per_meter).powi(2),
            false => 0.0,
        };
        if weight.centre.is_some() || own.principal_inertia() < least_inertia {
            // As in Godot, the colliders' mass stays where it is, and turns around the new centre.
            let centre = weight.centre.map_or(own.local_com, |it| it * scale);
            let inertia =
                own.principal_inertia() + own.mass() * own.local_com.distance_squared(centre);
            let whole = rapier::MassProperties::new(centre, own.mass(), inertia.max(least_inertia));
            (weights.iter()).for_each(|(handle, _)| state.colliders[*handle].set_density(0.0));
            body.set_additional_mass_properties(whole, false);
            body.recompute_mass_properties_from_colliders(&state.colliders);
        }
    }
}

/// A component, if physics knows its entity.
fn linked_part(store: &Store, component: ComponentRef) -> Option<Part<'_>> {
    let part = store.part(component).ok()??;
    (store.placements[component.entity.slot()].has_body).then_some(part)
}

/// What the entity's body is like. Without a [`RigidBody`] it is static, and a character's is kinematic.
pub(super) fn body_settings(store: &Store, slot: u32) -> RigidBody {
    let own = store.columns.view().get(slot).cloned();
    let mut settings = own.unwrap_or_else(|| RigidBody {
        body_type: BodyType::Static,
        ..RigidBody::default()
    });
    if store.columns.view::<Character>().get(slot).is_some() {
        settings.body_type = BodyType::Kinematic;
    }
    settings
}
