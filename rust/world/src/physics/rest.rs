//! Keeps bodies from coming to rest where nothing holds them.
//!
//! Rapier lets any slow body sleep, and reuses the contacts of a pair that has moved by only a few
//! pixels. Both save much time, and both can leave a body hanging in the air.

use glam::Vec2;
use rapier2d::prelude::{
    ColliderHandle, ContactPair, IntegrationParameters, RigidBody as RapierBody, RigidBodyHandle,
};

use super::bounce::solved_blow;
use super::{Physics, RigidBody, State};

/// In seconds: how long a body must be slow to fall asleep.
const TIME_UNTIL_SLEEP: f32 = 0.5;

/// In radians for each pixel of the threshold. Godot's defaults are 8°/s and 2 px/s.
const TURN_PER_PIXEL: f32 = 0.07;

/// A free body stays awake if it would pass its threshold within this many seconds.
const PATIENCE: f32 = 20.0;

impl RigidBody {
    /// Passes on when it may sleep.
    pub(super) fn configure_sleep(&self, body: &mut RapierBody, pixels_per_meter: f32) {
        // Rapier compares its threshold with half the speed.
        let linear = self.sleep_threshold / 2.0 / pixels_per_meter;
        // The timer of a body that cannot sleep runs too, so that its contacts are checked.
        let time = if self.can_sleep {
            TIME_UNTIL_SLEEP
        } else {
            f32::MAX
        };
        let activation = body.activation_mut();
        let old = (
            std::mem::replace(&mut activation.normalized_linear_threshold, linear),
            std::mem::replace(&mut activation.time_until_sleep, time),
        );
        activation.angular_threshold = self.sleep_threshold * TURN_PER_PIXEL;
        if linear < old.0 || time != old.1 {
            body.wake_up(true);
        }
    }
}

/// Whether a step of this length has brought a body halfway to sleep.
#[inline]
pub(super) fn is_drowsy(body: &RapierBody, delta: f32) -> bool {
    let beyond = body.activation().time_since_can_sleep - TIME_UNTIL_SLEEP / 2.0;
    (0.0..delta * 1.01).contains(&beyond) && body.is_dynamic()
}

impl State {
    /// What gravity and forces do to a body's velocity in a second.
    #[inline]
    pub(super) fn acceleration(&self, body: &RapierBody) -> Vec2 {
        match body.is_dynamic() {
            true => {
                self.settings.gravity * body.gravity_scale()
                    + body.user_force() * body.mass_properties().effective_inv_mass
            }
            false => Vec2::ZERO,
        }
    }

    /// The pairs of a body's colliders, whether they touch or are only close.
    pub(super) fn pairs_of(&self, body: RigidBodyHandle) -> impl Iterator<Item = &ContactPair> {
        let colliders = self.bodies[body].colliders().iter();
        colliders.flat_map(|it| self.narrow_phase.contact_pairs_with(*it))
    }

    /// Whether no contact pushed a body in the last step, and no joint is fastened to it.
    pub(super) fn is_free(&self, body: RigidBodyHandle) -> bool {
        self.joints.attached_joints(body).next().is_none()
            && (self.pairs_of(body)).all(|it| solved_blow(it).strength <= 0.0)
    }

    /// Starts a drowsy body's timer anew if it is only getting up to speed, and finds its contacts
    /// anew if it has slid along them, since it may have left a ledge.
    pub(super) fn check_rest(
        &mut self,
        handle: RigidBodyHandle,
        parameters: &IntegrationParameters,
    ) {
        let body = &self.bodies[handle];
        let activation = body.activation();
        let threshold = activation.normalized_linear_threshold * parameters.length_unit * 2.0;
        let turning = body.user_torque() * body.mass_properties().effective_world_inv_inertia;
        let is_restless = self.acceleration(body).length() * PATIENCE > threshold
            || body.angvel().abs().max(turning.abs() * PATIENCE) > activation.angular_threshold;
        if is_restless && self.is_free(handle) {
            return self.islands.wake_up(&mut self.bodies, handle, true);
        }
        let slid = self.pairs_of(handle);
        let slid = slid.filter(|it| self.has_slid_on_ground(it, parameters.allowed_linear_error()));
        let is_own = |it: &ColliderHandle| self.colliders[*it].parent() == Some(handle);
        let own = slid
            .flat_map(|it| [it.collider1, it.collider2])
            .filter(is_own);
        for collider in Vec::from_iter(own) {
            self.refresh_contacts(collider);
        }
    }

    fn has_slid_on_ground(&self, pair: &ContactPair, tolerance: f32) -> bool {
        pair.manifolds().iter().any(|manifold| {
            let data = &manifold.data;
            let mut ends = [data.rigid_body1, data.rigid_body2].into_iter().flatten();
            !data.solver_contacts.is_empty()
                && ends.any(|it| !self.bodies[it].is_dynamic())
                && data.solver_contacts.iter().any(|contact| {
                    let (first, second) = data.solver_contact_world_points(contact, &self.bodies);
                    (second - first).perp_dot(data.normal).abs() > tolerance
                })
        })
    }
}

impl Physics {
    /// Has Rapier find anew the contacts of the bodies that were put somewhere else. It keeps those
    /// of a static body in the world's frame, so they would stay behind however far that went.
    pub(super) fn refresh_moved(&mut self, parameters: &IntegrationParameters) {
        let state = &mut self.state;
        let mut moved = Vec::new();
        for link in (self.stale.members().iter()).filter_map(|it| state.body_links.get(it)) {
            let body = &state.bodies[link.handle];
            moved.extend(body.colliders().iter().copied().filter(|handle| {
                let collider = &state.colliders[*handle];
                let local = collider.position_wrt_parent().copied().unwrap_or_default();
                let (old, new) = (collider.position(), body.position() * local);
                let distance = old.translation.distance(new.translation);
                let is_near = distance <= parameters.contact_recycle_distance() * 2.0;
                *old != new && (is_near || body.is_fixed())
            }));
        }
        moved.into_iter().for_each(|it| state.refresh_contacts(it));
    }
}
