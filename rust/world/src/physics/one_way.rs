//! Which bodies a one-way collider stops.

use glam::Vec2;
use rapier2d::parry::bounding_volume::BoundingVolume;
use rapier2d::prelude::{Collider, ModifiableManifold};

use crate::collision::{Convex, lands_on, up_of};

/// Judges the pairs of one step.
pub(super) struct OneWay {
    pub delta: f32,
    /// In pixels: how far the solver lets things sink into each other, with room to spare.
    pub slack: f32,
}

impl OneWay {
    /// Whether something with this relative velocity flies through a platform or past it.
    ///
    /// Rapier's sweep of a fast body looks at no contacts, and would stop it on any side.
    pub fn flies_through(&self, platform: &Collider, other: &Collider, velocity: Vec2) -> bool {
        let motion = velocity * self.delta;
        if motion.length() < self.slack / 4.0 {
            return false;
        }
        let up = up_of(platform.rotation());
        let area = other.compute_aabb().loosened(motion.length() + self.slack);
        let own = Convex::all(other.shape(), *other.position(), &area);
        let mut lands = false;
        for piece in &Convex::all(platform.shape(), *platform.position(), &area) {
            for own in &own {
                let gap = own.gap(Vec2::ZERO, piece);
                // What is inside a concave polygon must not land on the cuts between its pieces.
                let is_inside = gap.distance < -self.slack + motion.dot(up).min(0.0);
                if is_inside && platform.shape().as_compound().is_some() {
                    return true;
                }
                let meeting = match gap.distance < self.slack {
                    true => Some((0.0, gap)),
                    false => own.sweep(Vec2::ZERO, motion * 2.0, piece, self.slack),
                };
                lands |= meeting.is_some_and(|(_, gap)| lands_on(gap.normal, up));
            }
        }
        !lands
    }

    /// Drops a contact unless it came from above. `normal` points out of the platform, and `approach`
    /// is the speed against it.
    pub fn judge(&self, manifold: &mut ModifiableManifold, normal: Vec2, up: Vec2, approach: f32) {
        let travel = approach * self.delta;
        let was_holding = *manifold.user_data != 0;
        // What is deeper in than one step could have brought it, or still rising, is passing through.
        let contacts = &mut manifold.solver_contacts;
        let has_landed = travel > -self.slack / 4.0
            && contacts
                .iter()
                .all(|it| -it.dist <= self.slack + travel.max(0.0));
        let holds = !contacts.is_empty() && lands_on(normal, up) && (was_holding || has_landed);
        if !holds {
            contacts.clear();
        }
        *manifold.user_data = holds.into();
    }
}
