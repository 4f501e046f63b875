//! The one rule for layers and masks, and the one for one-way shapes.

use glam::Vec2;
use rapier2d::math::Rotation;
use rapier2d::prelude::{Collider, Group, InteractionGroups, InteractionTestMode, RigidBodyType};

/// The layers that something is in, and those that it looks for.
///
/// The rule is Godot's: a body or a character is stopped, and a sensor or a hit circle is
/// triggered, only by what it [`sees`](Self::sees).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Layers {
    pub layer: u32,
    pub mask: u32,
}

impl Layers {
    /// Whether its mask holds a layer of the other.
    #[inline]
    pub fn sees(self, other: Self) -> bool {
        other.is_in(self.mask)
    }

    #[inline]
    pub fn is_in(self, mask: u32) -> bool {
        self.layer & mask != 0
    }

    /// Gives a collider the groups with which Rapier follows the rule without a hook.
    ///
    /// Rapier lets a pair pass when either side sees the other. So the mask is left out of the
    /// collision groups where a collider reports nothing, and out of the solver groups where it gives
    /// way to nothing. One of the two always keeps it, for [`of`](Self::of).
    pub fn give_to(self, collider: &mut Collider, body: RigidBodyType) {
        let blind = Self { mask: 0, ..self };
        let (collision, solver) = match body {
            _ if collider.is_sensor() => (Self { layer: 0, mask: 0 }, self),
            RigidBodyType::Fixed => (blind, self),
            RigidBodyType::Dynamic => (self, self),
            _ => (self, blind),
        };
        let groups = |it: Self| {
            let [layer, mask] = [it.layer, it.mask].map(Group::from_bits_retain);
            InteractionGroups::new(layer, mask, InteractionTestMode::Or)
        };
        collider.set_collision_groups(groups(collision));
        collider.set_solver_groups(groups(solver));
    }

    /// Those that a collider was given.
    #[inline]
    pub fn of(collider: &Collider) -> Self {
        let (collision, solver) = (collider.collision_groups(), collider.solver_groups());
        Self {
            layer: solver.memberships.bits(),
            mask: (collision.filter | solver.filter).bits(),
        }
    }
}

/// Where the solid side of a one-way collider with this rotation faces.
#[inline]
pub(crate) fn up_of(rotation: Rotation) -> Vec2 {
    rotation * Vec2::NEG_Y
}

/// Whether a contact with this normal is on the upper side of a one-way collider: within 60° of up.
#[inline]
pub(crate) fn lands_on(normal: Vec2, up: Vec2) -> bool {
    normal.dot(up) >= 0.5
}
