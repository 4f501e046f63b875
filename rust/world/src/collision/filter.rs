//! The one rule for layers and masks, and the one for one-way shapes.

use glam::Vec2;
use rapier2d::math::Rotation;
use rapier2d::prelude::{Group, InteractionGroups, InteractionTestMode};

/// The layers that something is in, and those that it looks for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Layers {
    pub layer: u32,
    pub mask: u32,
}

impl Layers {
    /// Whether the two collide: either one's mask holds the other's layer.
    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.is_in(other.mask) || other.is_in(self.mask)
    }

    #[inline]
    pub fn is_in(self, mask: u32) -> bool {
        self.layer & mask != 0
    }

    /// The groups with which Rapier decides as [`meets`](Self::meets) does.
    pub fn to_groups(self) -> InteractionGroups {
        let [layer, mask] = [self.layer, self.mask].map(Group::from_bits_retain);
        InteractionGroups::new(layer, mask, InteractionTestMode::Or)
    }

    #[inline]
    pub fn from_groups(groups: InteractionGroups) -> Self {
        Self {
            layer: groups.memberships.bits(),
            mask: groups.filter.bits(),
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
