//! Turns a child's transform from its parent's space into the world's, and back.

use glam::Vec2;
use rapier2d::math::Rotation;

use crate::Transform;
use crate::declare::MAX_MAGNITUDE;
use crate::transform::{MAX_SCALE, wrapped};

/// The space of an entity's children.
///
/// A transform has no skew. Where a `Node2D` would get one, because it is turned under an uneven
/// scale, a child keeps that node's origin, x axis and area. A result that is out of range becomes
/// the nearest one that a write would accept.
#[derive(Clone, Copy)]
pub(crate) struct Space {
    parent: Transform,
    /// The parent's x axis, as a unit vector.
    axis: Vec2,
    /// -1 if the parent is mirrored, which makes its children turn the other way, and else 1.
    winding: f32,
    is_even: bool,
}

impl Space {
    #[inline(always)]
    pub fn of(parent: Transform) -> Self {
        Self {
            parent,
            axis: direction(parent.rotation),
            winding: signs(parent.scale).element_product(),
            is_even: parent.scale.x.abs() == parent.scale.y.abs(),
        }
    }

    #[inline(always)]
    pub fn to_world(self, local: Transform) -> Transform {
        let offset = self.axis.rotate(local.position * self.parent.scale);
        let (turn, stretch) = self.bend(local.rotation);
        Transform {
            position: within(self.parent.position + offset, MAX_MAGNITUDE),
            rotation: wrapped(self.parent.rotation + turn * self.winding),
            scale: within(local.scale * stretch, MAX_SCALE),
        }
    }

    /// What a scale of zero hides is taken from `known`.
    #[inline(never)]
    pub fn to_local(self, world: Transform, known: Transform) -> Transform {
        let rotation = self.local_rotation(world.rotation);
        Transform {
            position: self.local_position(world.position, known),
            rotation,
            scale: self.local_scale(world.scale, rotation, known),
        }
    }

    /// The local transform of a child that has gone from `old` to `new` in the world. What has not
    /// changed there keeps its very value.
    pub fn after_move(self, mut local: Transform, old: Transform, new: Transform) -> Transform {
        if new.position != old.position {
            local.position = self.local_position(new.position, local);
        }
        if new.rotation != old.rotation {
            local.rotation = self.local_rotation(new.rotation);
        }
        if new.scale != old.scale {
            local.scale = self.local_scale(new.scale, local.rotation, local);
        }
        local
    }

    /// Like [`after_move`](Self::after_move), when the parent has moved too. The child's own way is
    /// added to the parent's.
    pub fn after_both_move(self, local: Transform, old: Transform, new: Transform) -> Transform {
        let from = self.to_world(local);
        let to = Transform {
            position: from.position + (new.position - old.position),
            rotation: from.rotation + (new.rotation - old.rotation),
            scale: from.scale + (new.scale - old.scale),
        };
        self.after_move(local, from, to)
    }

    fn local_position(self, position: Vec2, known: Transform) -> Vec2 {
        let back = self.axis.with_y(-self.axis.y);
        let offset = back.rotate(position - self.parent.position);
        let local = divided(offset, self.parent.scale, known.position);
        within(local, MAX_MAGNITUDE)
    }

    fn local_rotation(self, rotation: f32) -> f32 {
        // Adding zero turns -0 into 0, which a game would print.
        let turn = wrapped(rotation - self.parent.rotation) * self.winding + 0.0;
        if self.is_even || turn == 0.0 {
            return turn;
        }
        let size = self.parent.scale.abs();
        let axis = direction(turn) * Vec2::new(size.y, size.x);
        axis.try_normalize().map_or(turn, angle_of)
    }

    fn local_scale(self, scale: Vec2, local_rotation: f32, known: Transform) -> Vec2 {
        let (_, stretch) = self.bend(local_rotation);
        within(divided(scale, stretch, known.scale), MAX_SCALE)
    }

    /// What the parent's scale makes of a child's rotation, and how it stretches that child's axes.
    #[inline(always)]
    fn bend(self, rotation: f32) -> (f32, Vec2) {
        match self.is_even || rotation == 0.0 {
            true => (rotation, self.parent.scale),
            false => bend_unevenly(rotation, self.parent.scale),
        }
    }
}

#[inline(never)]
fn bend_unevenly(rotation: f32, scale: Vec2) -> (f32, Vec2) {
    let axis = direction(rotation) * scale.abs();
    let Some(along) = axis.try_normalize() else {
        return (rotation, scale);
    };
    let (width, area) = (axis.length(), scale.element_product().abs());
    let stretch = Vec2::new(width, area / width) * signs(scale);
    (angle_of(along), stretch)
}

#[inline]
fn direction(angle: f32) -> Vec2 {
    match angle {
        0.0 => Vec2::X,
        _ => Rotation::new(angle) * Vec2::X,
    }
}

fn angle_of(direction: Vec2) -> f32 {
    Rotation::from_cos_sin_unchecked(direction.x, direction.y + 0.0).angle()
}

/// Zero counts as positive, whatever its own sign.
#[inline]
fn signs(scale: Vec2) -> Vec2 {
    Vec2::select(scale.cmplt(Vec2::ZERO), Vec2::NEG_ONE, Vec2::ONE)
}

#[inline]
fn within(vector: Vec2, limit: f32) -> Vec2 {
    vector.clamp(Vec2::splat(-limit), Vec2::splat(limit))
}

fn divided(vector: Vec2, by: Vec2, otherwise: Vec2) -> Vec2 {
    Vec2::select(by.cmpeq(Vec2::ZERO), otherwise, vector / by + 0.0)
}
