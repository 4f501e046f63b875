//! The way of a ray or of a shape that is cast, and what it may reach.

use glam::{DVec2, Vec2};
use rapier2d::math::Pose;
use rapier2d::parry::bounding_volume::Aabb;

use super::convex::NOISE;
use super::{rounding, to_local, turn_of};

/// A box that moves along a line. A ray's has no size.
#[derive(Clone, Copy)]
pub(crate) struct Path {
    pub from: DVec2,
    pub by: DVec2,
    half: DVec2,
    /// 1 / `by`, and finite.
    pace: DVec2,
}

impl Path {
    pub fn ray(from: DVec2, to: DVec2) -> Self {
        Self::new(from, to - from, DVec2::ZERO)
    }

    pub fn of_bounds(bounds: &Aabb, motion: Vec2) -> Self {
        let (low, high) = (bounds.mins.as_dvec2(), bounds.maxs.as_dvec2());
        Self::new(low.midpoint(high), motion.as_dvec2(), (high - low) / 2.0)
    }

    fn new(from: DVec2, by: DVec2, half: DVec2) -> Self {
        let room = rounding((from.abs() + half).max_element()) + f64::from(NOISE);
        Self {
            from,
            by,
            half: half + room,
            pace: by.recip().clamp(DVec2::splat(-1e100), DVec2::splat(1e100)),
        }
    }

    /// The same way, as a shape with this pose sees it.
    pub fn seen_from(&self, pose: &Pose) -> Self {
        let from = to_local(pose, self.from);
        let turn = turn_of(pose).abs();
        let room = rounding(pose.translation.abs().max_element().into());
        let half = self.half * turn.x + DVec2::new(self.half.y, self.half.x) * turn.y + room;
        Self::new(from, to_local(pose, self.from + self.by) - from, half)
    }

    /// Whether it may touch something within these bounds, up to a fraction of the way.
    #[inline]
    pub fn reaches(&self, bounds: &Aabb, fraction: f32) -> bool {
        let far = bounds.mins.abs().max(bounds.maxs.abs()).max_element();
        let room = self.half + 2.0 * rounding(far.into());
        let low = (bounds.mins.as_dvec2() - room - self.from) * self.pace;
        let high = (bounds.maxs.as_dvec2() + room - self.from) * self.pace;
        let (enter, leave) = (low.min(high).max_element(), low.max(high).min_element());
        enter <= leave && enter <= f64::from(fraction) && leave >= 0.0
    }
}
