//! Passes writes to components on to their twins in Rapier.

use glam::Vec2;
use rapier2d::prelude as rapier;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::outcome::Pace;
use super::{BodyType, Collider, Joint, RigidBody, Tag, build_shape};
use crate::entity::Link;
use crate::{Character, Class, Component, ComponentRef, Entity, TypeKey, World};

/// An entity's body in Rapier. One with colliders or joints but no [`RigidBody`] has a fixed one.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct BodyLink {
    pub handle: rapier::RigidBodyHandle,
    /// The `mass` and `mass_from_density` that the colliders were last weighed for.
    weighed: (f32, bool),
    /// How many steps had run when it was made. Before its first one, it jumps and does not slide.
    born: u64,
    pub is_sliding: bool,
    /// How many steps had run after its last slide, and how far that went.
    slid: (u64, Vec2),
}

impl BodyLink {
    pub fn after_slide(self, steps: u64, shift: Vec2) -> Self {
        Self {
            is_sliding: false,
            slid: (steps, shift),
            ..self
        }
    }
}

/// Whether [`World::link_entity`] builds this class's twin.
pub(crate) fn is_solid(class: &'static Class) -> bool {
    class.is::<Collider>() || class == RigidBody::class()
}

impl World {
    /// Gives an entity the body and colliders that its components ask for, and no others.
    pub(crate) fn link_entity(&mut self, entity: Entity) {
        let slot = entity.slot;
        if !self.needs_body(entity) {
            return self.unlink_entity(entity);
        }
        let settings = self.body_settings(slot);
        let state = &mut self.physics.state;
        match self.table.at(slot).body {
            Some(link) => settings.configure(&mut state.bodies[link.handle]),
            None => {
                let pose = self.table.placements[slot as usize].transform.pose();
                let mut body = rapier::RigidBodyBuilder::dynamic()
                    .pose(pose)
                    .user_data(slot.into())
                    .build();
                settings.configure(&mut body);
                let handle = state.bodies.insert(body);
                let link = BodyLink {
                    handle,
                    weighed: (0.0, false),
                    born: state.steps,
                    is_sliding: false,
                    slid: (0, Vec2::ZERO),
                };
                self.table.at_mut(slot).body = Some(link);
                self.table.placements[slot as usize].has_body = true;
            }
        }
        for position in 0..self.table.at(slot).parts.len() {
            if self.table.at(slot).parts[position].link == Link::None {
                self.link_collider(entity, position);
            }
        }
        self.weigh(slot);
    }

    pub(super) fn needs_body(&self, entity: Entity) -> bool {
        let mut classes = self
            .table
            .at(entity.slot)
            .parts
            .iter()
            .filter_map(crate::Part::class);
        classes.any(|class| is_solid(class) || class.is::<Joint>())
            || self.physics.state.ties.is_partner(entity)
    }

    pub(crate) fn is_dynamic(&self, slot: u32) -> bool {
        self.physics.state.bodies[self.body_link(slot).handle].is_dynamic()
    }

    /// How far an entity with a body has moved during the last step and since.
    pub(crate) fn recent_shift(&self, slot: u32) -> Vec2 {
        let (state, link) = (&self.physics.state, self.body_link(slot));
        let body = &state.bodies[link.handle];
        let during = match link.slid {
            (steps, shift) if steps == state.steps => shift,
            _ => body.linvel() * self.delta(),
        };
        during + self.table.placements[slot as usize].transform.position - body.translation()
    }

    pub(crate) fn unlink_entity(&mut self, entity: Entity) {
        if let Some(link) = self.table.at_mut(entity.slot).body.take() {
            self.table.placements[entity.slot()].has_body = false;
            self.physics.retire_body(link.handle);
        }
    }

    pub(super) fn body_changed(&mut self, component: ComponentRef) {
        let slot = component.entity.slot;
        let (settings, link) = (self.body_settings(slot), self.body_link(slot));
        if link.is_sliding && settings.body_type != BodyType::Kinematic {
            self.snap_body(slot);
        }
        settings.configure(&mut self.physics.state.bodies[link.handle]);
        if link.weighed != (settings.mass, settings.mass_from_density) {
            self.weigh(slot);
        }
        self.copy_motion(slot);
    }

    pub(super) fn collider_changed(&mut self, component: ComponentRef) {
        if let Ok(position) = self.table.position(component) {
            self.link_collider(component.entity, position);
            self.weigh(component.entity.slot);
            self.frame.mark_changed();
        }
    }

    /// Follows a write to the position alone, which needs no sine and cosine.
    pub(crate) fn shift_body(&mut self, slot: u32, position: Vec2) {
        let handle = self.body_link(slot).handle;
        let body = &mut self.physics.state.bodies[handle];
        if body.is_kinematic() || body.is_sleeping() {
            return self.move_body(slot, false);
        }
        body.set_translation(position, true);
        self.physics.stale.touch(slot);
    }

    /// Follows a write to the transform.
    pub(crate) fn move_body(&mut self, slot: u32, rescaled: bool) {
        if rescaled {
            let entity = self.table.entity(slot);
            (0..self.table.at(slot).parts.len()).for_each(|at| self.link_collider(entity, at));
            self.rescale_joints(entity);
            self.weigh(slot);
        }
        let link = self.body_link(slot);
        let state = &mut self.physics.state;
        if !state.bodies[link.handle].is_kinematic() || link.born == state.steps {
            return self.snap_body(slot);
        }
        self.physics.stale.touch(slot);
        if !link.is_sliding {
            state.sliding.push(self.table.entity(slot));
            self.table.at_mut(slot).body = Some(BodyLink {
                is_sliding: true,
                ..link
            });
        }
    }

    /// Puts the entity's body, if it has one, where its transform is.
    pub(crate) fn snap_body(&mut self, slot: u32) {
        let Some(link) = &mut self.table.at_mut(slot).body else {
            return;
        };
        link.is_sliding = false;
        let body = &mut self.physics.state.bodies[link.handle];
        let was_sleeping = body.is_sleeping();
        body.set_position(self.table.placements[slot as usize].transform.pose(), true);
        self.physics.stale.touch(slot);
        if was_sleeping {
            self.copy_motion(slot);
        }
    }

    pub(crate) fn reweigh_and_wake_all(&mut self) {
        let members: Vec<_> = self.table.members(TypeKey::of::<RigidBody>()).collect();
        for member in members {
            self.weigh(member.slot);
            self.wake(member.slot);
        }
    }

    /// Wakes the entity's body, if it has one.
    pub(crate) fn wake(&mut self, slot: u32) {
        if let Some(link) = self.table.at(slot).body {
            self.physics.state.bodies[link.handle].wake_up(true);
            self.copy_motion(slot);
        }
    }

    pub(super) fn body_link(&self, slot: u32) -> BodyLink {
        self.table
            .at(slot)
            .body
            .expect("an entity with a body or a collider is linked")
    }

    pub(super) fn body_settings(&self, slot: u32) -> RigidBody {
        let row = self.table.at(slot).row;
        let mut settings = match self.ecs.get::<&RigidBody>(row) {
            Ok(body) => (*body).clone(),
            Err(_) => RigidBody {
                body_type: BodyType::Static,
                ..RigidBody::default()
            },
        };
        if self.ecs.satisfies::<&Character>(row) {
            settings.body_type = BodyType::Kinematic;
        }
        settings
    }

    /// A static body keeps the velocity that it was given, for when it starts to move.
    pub(super) fn copy_motion(&mut self, slot: u32) {
        let body = &self.physics.state.bodies[self.body_link(slot).handle];
        if let Ok(component) = self
            .ecs
            .query_one_mut::<&mut RigidBody>(self.table.at(slot).row)
            && !body.is_fixed()
        {
            Pace::of(body).give_to(component);
        }
    }

    /// Makes or updates the twin of a part, if it is a collider.
    fn link_collider(&mut self, entity: Entity, position: usize) {
        let part = &self.table.at(entity.slot).parts[position];
        let (serial, link) = (part.serial, part.link);
        let Some((class, row)) = part.row().filter(|(class, _)| class.is::<Collider>()) else {
            return;
        };
        let body = self.body_link(entity.slot).handle;
        let component = &*class.storage.get_mut(&mut self.ecs, row);
        let scale = self.table.placements[entity.slot()].transform.scale;
        let (Some(settings), Some((shape, pose))) =
            (component.cast::<Collider>(), build_shape(component, scale))
        else {
            return;
        };
        let (restitution_threshold, one_way) = (settings.restitution_threshold, settings.one_way);
        let tag = Tag {
            slot: entity.slot,
            serial,
            restitution_threshold,
            one_way,
        }
        .pack();

        let state = &mut self.physics.state;
        if let Link::Collider(handle) = link {
            let collider = &mut state.colliders[handle];
            collider.set_shape(shape);
            collider.set_position_wrt_parent(pose);
            collider.user_data = tag;
            settings.configure(collider);
        } else {
            let mut collider = rapier::ColliderBuilder::new(shape)
                .position(pose)
                .density(0.0)
                .user_data(tag)
                .build();
            settings.configure(&mut collider);
            let handle = state
                .colliders
                .insert_with_parent(collider, body, &mut state.bodies);
            self.table.at_mut(entity.slot).parts[position].link = Link::Collider(handle);
        }
        self.physics.stale.touch(entity.slot);
    }

    /// Sets the colliders' densities so that together they have the body's mass.
    fn weigh(&mut self, slot: u32) {
        let settings = self.body_settings(slot);
        let state = &mut self.physics.state;
        let mut weights = SmallVec::<[(rapier::ColliderHandle, f32); 4]>::new();
        let mut total = 0.0;
        for part in &self.table.at(slot).parts {
            if let (Link::Collider(handle), Some((class, row))) = (part.link, part.row()) {
                let component = class.storage.get_mut(&mut self.ecs, row);
                let weight = component.cast::<Collider>().map_or(0.0, Collider::weight);
                total += weight * state.colliders[handle].volume();
                weights.push((handle, weight));
            }
        }

        let has_substance = total.is_normal();
        let factor = match (has_substance, settings.mass_from_density) {
            (false, _) => 0.0,
            (true, true) => self.settings.pixels_per_meter.powi(2).recip(),
            (true, false) => settings.mass / total,
        };
        for (handle, weight) in weights {
            state.colliders[handle].set_density(weight * factor);
        }
        let link = self
            .table
            .at_mut(slot)
            .body
            .as_mut()
            .expect("only linked entities are weighed");
        link.weighed = (settings.mass, settings.mass_from_density);
        let body = &mut state.bodies[link.handle];
        if !has_substance || body.mass_properties().additional_local_mprops.is_some() {
            body.set_additional_mass(if has_substance { 0.0 } else { settings.mass }, false);
        }
        // Rapier would wait for its next step, but an impulse may come first.
        body.recompute_mass_properties_from_colliders(&state.colliders);
    }
}
