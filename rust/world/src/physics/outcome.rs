//! Copies what a step did to the bodies back into their components.

use glam::Vec2;
use rapier2d::prelude as rapier;

use super::stand_in::is_stand_in;
use super::{RigidBody, State, flight, rest};
use crate::declare::MAX_MAGNITUDE;
use crate::transform::Frame;
use crate::{Store, threads};

/// The part of a [`RigidBody`] that a step changes.
pub(super) struct Velocities {
    linear: Vec2,
    angular: f32,
    sleeping: bool,
}

impl Velocities {
    /// Keeps the velocities within what a write would accept, so that a copy is a valid template.
    #[inline]
    pub fn of(body: &rapier::RigidBody) -> Self {
        let limit = Vec2::splat(MAX_MAGNITUDE);
        Self {
            linear: body.linvel().clamp(-limit, limit),
            angular: body.angvel().clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE),
            sleeping: body.is_sleeping(),
        }
    }

    #[inline]
    pub fn give_to(&self, component: &mut RigidBody) {
        component.linear_velocity = self.linear;
        component.angular_velocity = self.angular;
        component.sleeping = self.sleeping;
    }
}

/// Where a step left one body.
pub(super) struct Outcome {
    pub handle: rapier::RigidBodyHandle,
    pub slot: u32,
    /// Whether some point of it moves further in a step than contacts are seen from.
    pub is_fast: bool,
    pub spins_fast: bool,
    pub is_drowsy: bool,
    position: Vec2,
    /// A body that does not turn keeps the very angle that it was given.
    rotation: Option<f32>,
    velocities: Velocities,
}

impl Outcome {
    #[inline]
    pub fn of(
        handle: rapier::RigidBodyHandle,
        body: &rapier::RigidBody,
        parameters: &rapier::IntegrationParameters,
    ) -> Self {
        let speed = body.linvel().abs().element_sum()
            + body.angvel().abs() * body.mass_properties().max_extent();
        let turns = body.angvel() != 0.0 || !body.is_rotation_locked() && body.is_dynamic();
        Self {
            handle,
            slot: body.user_data as u32,
            is_fast: body.is_ccd_active()
                || speed * parameters.dt > parameters.prediction_distance() / 2.0,
            spins_fast: flight::spins_fast(body.angvel(), parameters),
            is_drowsy: rest::is_drowsy(body, parameters.dt),
            position: body.translation(),
            rotation: turns.then(|| body.rotation().angle()),
            velocities: Velocities::of(body),
        }
    }
}

impl State {
    /// Reads the bodies that are awake or have just fallen asleep. Call it on the threads that
    /// stepped, whose caches hold them.
    pub(super) fn read_outcomes(
        &mut self,
        parameters: &rapier::IntegrationParameters,
    ) -> Vec<Outcome> {
        let (awake, bodies) = (&mut self.awake, &self.bodies);
        let mut fallen_asleep = 0;
        if !self.islands.active_bodies().eq(awake.iter().copied()) {
            awake.retain(|handle| bodies.get(*handle).is_some_and(|body| body.is_sleeping()));
            fallen_asleep = awake.len();
            awake.extend(self.islands.active_bodies());
        }
        let mut outcomes = threads::map(awake, |handle| {
            Outcome::of(*handle, &bodies[*handle], parameters)
        });
        awake.drain(..fallen_asleep);
        if !self.stand_ins.is_empty() {
            outcomes.retain(|it| !is_stand_in(&bodies[it.handle]));
        }
        outcomes
    }
}

pub(super) fn copy_back(store: &mut Store, frame: &mut Frame, outcomes: &[Outcome]) {
    if !outcomes.is_empty() {
        frame.mark_changed();
    }
    let mut components = store.columns.view_mut::<RigidBody>();
    for outcome in outcomes {
        if let Some(component) = components.get_mut(outcome.slot) {
            outcome.velocities.give_to(component);
        }
        let transform = frame.moving(outcome.slot, &mut store.placements[outcome.slot as usize]);
        transform.carry_to(outcome.position);
        transform.rotation = outcome.rotation.unwrap_or(transform.rotation);
    }
}
