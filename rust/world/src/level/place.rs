//! Splits a node's matrix into what a transform can hold, and the skew that it cannot.

use glam::{Affine2, Mat2, Vec2};
use rapier2d::math::Rotation;

use crate::Transform;

/// The relative error that a few products of matrices leave.
const NOISE: f32 = 4e-6;

/// Where a node is in a world.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Place {
    /// The transform of its entity.
    pub transform: Transform,
    /// How far x shifts for each unit of y, before the transform. The colliders must have it built in.
    pub shear: f32,
}

impl Place {
    /// The place with this matrix that is most like `self`.
    ///
    /// A new scale or shear rebuilds every shape, so rounding must not change them while a node turns.
    /// And a node that is mirrored must not seem to have made half a turn.
    #[must_use]
    pub fn moved_to(&self, matrix: Affine2) -> Self {
        let Mat2 { x_axis, y_axis } = matrix.matrix2;
        let (old, area) = (self.transform, x_axis.perp_dot(y_axis));
        let mirrors_x = area < 0.0 && x_axis.dot(Rotation::new(old.rotation) * Vec2::X) < 0.0;
        let width = x_axis.length() * if mirrors_x { -1.0 } else { 1.0 };
        let settle = |new: f32, old: f32, size: f32| {
            let candidates = [old, (new * 1024.0).round() / 1024.0];
            let is_near = |it: &f32| (*it - new).abs() <= NOISE * size.abs();
            candidates.into_iter().find(is_near).unwrap_or(new)
        };
        let height = area / width;
        let shear = x_axis.dot(y_axis) / x_axis.length_squared();
        Self {
            transform: Transform {
                position: matrix.translation,
                rotation: angle_of(x_axis / width),
                scale: Vec2::new(
                    settle(width, old.scale.x, width),
                    settle(height, old.scale.y, height),
                ),
            },
            shear: settle(shear, self.shear, y_axis.length() / width),
        }
    }

    /// Takes a point of the node into the space of its entity.
    pub fn skew(&self) -> Affine2 {
        Affine2::from_mat2(Mat2::from_cols(Vec2::X, Vec2::new(self.shear, 1.0)))
    }
}

/// The angle of a unit vector, the same on every platform.
pub(super) fn angle_of(direction: Vec2) -> f32 {
    // Adding zero turns -0 into 0, which a checksum tells apart.
    Rotation::from_cos_sin_unchecked(direction.x, direction.y + 0.0).angle()
}
