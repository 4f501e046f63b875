//! Impulses and forces on bodies.
//!
//! Between steps, Rapier holds only a body's constant force. The others are added for each of its
//! steps and taken off again.

use glam::Vec2;
use rapier2d::parry::bounding_volume::Aabb;
use rapier2d::prelude::{RigidBody as RapierBody, RigidBodyHandle};
use serde::{Deserialize, Serialize};

use super::{Physics, State};
use crate::Store;
use crate::collision::Convex;
use crate::declare::MAX_MAGNITUDE;

/// A force on the centre of mass with a torque, or an impulse of each kind.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Load {
    pub force: Vec2,
    pub torque: f32,
}

impl Load {
    pub(super) fn of(body: &RapierBody) -> Self {
        Self {
            force: body.user_force(),
            torque: body.user_torque(),
        }
    }

    /// Makes it the only one on a body.
    pub(super) fn put_on(self, body: &mut RapierBody) {
        body.reset_forces(false);
        body.reset_torques(false);
        self.add_to(body);
    }

    fn add_to(self, body: &mut RapierBody) {
        body.add_force(self.force, false);
        body.add_torque(self.torque, false);
    }
}

/// What a game does to a body.
#[derive(Clone, Copy)]
pub(crate) struct Push {
    pub load: Load,
    /// Where in the world it acts, if not on the centre of mass.
    pub point: Option<Vec2>,
    /// Whether it is a force for the next step, and not an impulse.
    pub lasts: bool,
    /// Whether it acts on a sleeping body too.
    pub wakes: bool,
}

impl Push {
    pub fn impulse(force: Vec2, torque: f32, wakes: bool) -> Self {
        Self {
            load: Load { force, torque },
            point: None,
            lasts: false,
            wakes,
        }
    }

    pub fn force(force: Vec2, torque: f32, wakes: bool) -> Self {
        Self {
            lasts: true,
            ..Self::impulse(force, torque, wakes)
        }
    }

    pub fn at(self, point: Vec2) -> Self {
        let point = Some(point);
        Self { point, ..self }
    }
}

impl Physics {
    /// Pushes the body of an entity that has one.
    pub fn push(&mut self, store: &mut Store, slot: u32, push: Push) {
        self.weigh_changed(store);
        let state = &mut self.state;
        let handle = state.body_links[&slot].handle;
        let (body, mut load) = (&state.bodies[handle], push.load);
        if !body.is_dynamic() || (body.is_sleeping() && !push.wakes) || load == Load::default() {
            return;
        }
        let arm = push
            .point
            .map_or(Vec2::ZERO, |it| it - body.center_of_mass());
        load.torque += arm.perp_dot(load.force);
        let body = &mut state.bodies[handle];
        body.wake_up(true);
        if push.lasts {
            state.add_force(handle, load);
        } else {
            body.apply_impulse(load.force, false);
            body.apply_torque_impulse(load.torque, false);
            // A tiny body would overflow.
            body.set_angvel(body.angvel().clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE), false);
        }
        self.copy_motion(store, slot);
    }

    /// Forgets the forces for the next step.
    pub fn drop_forces(&mut self) {
        self.state.forces.clear();
    }

    /// Pushes the dynamic bodies in a circle away from its centre, and tells how many there were.
    pub fn explode(
        &mut self,
        store: &mut Store,
        centre: Vec2,
        radius: f32,
        impulse: f32,
        mask: u32,
    ) -> usize {
        self.weigh_changed(store);
        let area = Aabb::from_half_extents(centre, Vec2::splat(radius));
        let mut count = 0;
        let found = self.dynamic_colliders(store, &area, mask);
        for colliders in found.chunk_by(|a, b| a.0 == b.0) {
            let mut distance = radius;
            for (shape, pose) in colliders.iter().map(|it| self.state.placed(it.1)) {
                Convex::pieces(shape, pose, &area, &mut |piece| {
                    distance = distance.min(piece.locate(centre.as_dvec2()).distance as f32);
                });
            }
            if distance < radius {
                let body = &self.state.bodies[colliders[0].0];
                let direction = (body.center_of_mass() - centre).normalize_or(Vec2::NEG_Y);
                let strength = impulse * (1.0 - distance.max(0.0) / radius);
                let push = Push::impulse(direction * strength, 0.0, true);
                self.push(store, body.user_data as u32, push);
                count += 1;
            }
        }
        count
    }
}

impl State {
    fn add_force(&mut self, handle: RigidBodyHandle, load: Load) {
        self.forces.push((handle, load));
        // A game may push on and on without stepping.
        if self.forces.len() > self.bodies.len() * 4 + 64 {
            self.forces.retain(|it| self.bodies.contains(it.0));
            self.forces.sort_by_key(|it| it.0.into_raw_parts());
            self.forces.dedup_by(|(handle, load), (earlier, sum)| {
                if handle == earlier {
                    sum.force += load.force;
                    sum.torque += load.torque;
                }
                handle == earlier
            });
        }
    }

    /// Adds loads to bodies, and notes in `before` what they had.
    pub(super) fn load(
        &mut self,
        loads: &[(RigidBodyHandle, Load)],
        before: &mut Vec<(RigidBodyHandle, Load)>,
    ) {
        for (handle, load) in loads {
            if let Some(body) = self.bodies.get_mut(*handle) {
                before.push((*handle, Load::of(body)));
                load.add_to(body);
            }
        }
    }

    /// Takes off what [`load`](Self::load) has added.
    pub(super) fn unload(&mut self, before: Vec<(RigidBodyHandle, Load)>) {
        for (handle, load) in before.into_iter().rev() {
            load.put_on(&mut self.bodies[handle]);
        }
    }
}
