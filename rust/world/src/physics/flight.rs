//! Corrects what Rapier's step gets wrong about a fast body's way.

use glam::Vec2;
use rapier2d::math::{Pose, Rotation};
use rapier2d::prelude::{IntegrationParameters, JointAxesMask, RigidBodyHandle};

use super::State;
use crate::Transform;

/// In radians: a body that turns less in a substep loses under 0.4% of its turn.
const SLOW_TURN: f32 = 0.1;

/// Whether Rapier turns a body with this angular velocity noticeably too little.
#[inline]
pub(super) fn spins_fast(angular_velocity: f32, parameters: &IntegrationParameters) -> bool {
    angular_velocity.abs() * parameters.dt > SLOW_TURN * parameters.num_solver_iterations as f32
}

impl State {
    /// Each substep turns a body by the arctangent of what it should. This adds the rest, for one that
    /// began the step at `start` and that nothing has got in the way of.
    pub(super) fn complete_turn(
        &mut self,
        handle: RigidBodyHandle,
        start: &Transform,
        parameters: &IntegrationParameters,
    ) -> bool {
        let (body, substeps) = (
            &self.bodies[handle],
            parameters.num_solver_iterations as f32,
        );
        let wanted = body.angvel() * (1.0 + parameters.dt * body.angular_damping()) * parameters.dt;
        let each = Vec2::new(1.0, wanted / substeps).normalize_or(Vec2::X);
        let made = Rotation::from_cos_sin_unchecked(each.x, each.y).angle() * substeps;
        let off = body.rotation() * Rotation::new(-made - start.rotation);
        let is_as_expected = body.is_kinematic() || off.angle().abs() < made.abs() * 0.05;
        let Some(pivot) = self.pivot_of(handle).filter(|_| is_as_expected) else {
            return false;
        };
        let turn = Rotation::new(wanted - made);
        let place = pivot + turn * (body.translation() - pivot);
        let of_pivot = body.velocity_at_point(pivot);
        let velocity = of_pivot + turn * (body.linvel() - of_pivot);
        let pose = Pose::from_parts(place, Rotation::new((turn * *body.rotation()).angle()));
        self.bodies[handle].set_position(pose, false);
        self.bodies[handle].set_linvel(velocity, false);
        true
    }

    /// Brings along the colliders of a body that was put elsewhere after Rapier's step, as that does.
    pub(super) fn move_colliders(
        &mut self,
        handle: RigidBodyHandle,
        parameters: &IntegrationParameters,
    ) {
        let body = &self.bodies[handle];
        for own in body.colliders() {
            let collider = &mut self.colliders[*own];
            let local = collider.position_wrt_parent().copied().unwrap_or_default();
            collider.set_position(body.position() * local);
            if collider.is_enabled() {
                let area = collider.compute_broad_phase_aabb(parameters, &self.bodies);
                self.broad_phase.set_aabb(parameters, *own, area);
            }
        }
    }

    /// The point around which a body can turn without straining a joint, if there is one.
    fn pivot_of(&self, handle: RigidBodyHandle) -> Option<Vec2> {
        let body = &self.bodies[handle];
        let mut joints = self.joints.attached_joints(handle);
        let Some((first, _, _, joint)) = joints.next().filter(|_| body.is_dynamic()) else {
            return Some(body.center_of_mass());
        };
        let data = &joint.data;
        let turns = !(data.locked_axes | data.limit_axes).contains(JointAxesMask::ANG_X);
        let anchor = match first == handle {
            _ if data.locked_axes.is_empty() => body.local_center_of_mass(),
            true => data.local_frame1.translation,
            false => data.local_frame2.translation,
        };
        (turns && joints.next().is_none()).then(|| body.position() * anchor)
    }

    /// A body that is stopped short of an obstacle keeps the velocity of the whole step, so each bounce
    /// would go higher than the last. This takes back what it gained in the time that it did not fly.
    pub(super) fn shorten_fall(
        &mut self,
        handle: RigidBodyHandle,
        start: &Transform,
        parameters: &IntegrationParameters,
    ) -> bool {
        let (body, delta) = (&self.bodies[handle], parameters.dt);
        let gain = self.acceleration(body) * delta;
        let substeps = parameters.num_solver_iterations as f32;
        let undamped = body.linvel() * (1.0 + delta * body.linear_damping());
        let whole_way = (undamped - gain * (substeps - 1.0) / (2.0 * substeps)) * delta;
        let way = body.center_of_mass() - start.pose() * body.local_center_of_mass();
        let flown = way.dot(whole_way) / whole_way.length_squared();
        if gain == Vec2::ZERO || !(0.0..0.99).contains(&flown) || !self.is_free(handle) {
            return false;
        }
        let velocity = body.linvel() - gain * (1.0 - flown);
        self.bodies[handle].set_linvel(velocity, false);
        true
    }
}
