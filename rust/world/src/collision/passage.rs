//! Whether and when two shapes overlap while both move and turn.

use glam::Vec2;
use rapier2d::math::{Pose, Rotation};
use rapier2d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier2d::parry::shape::Shape;

use super::{Convex, Gap};

/// In pixels: each advance aims this far into the other shape, so that it gets there. A graze that
/// is less deep may be missed.
const BITE: f32 = 0.05;

/// Without turning, a few advances are enough. This many cover a blade that whirls closely past.
const MOST_ADVANCES: usize = 128;

/// A shape on a body that goes from one pose to another at an even pace.
pub(crate) struct Passage<'a> {
    pub shape: &'a dyn Shape,
    /// The shape's pose on the body.
    pub local: Pose,
    pub from: Pose,
    pub to: Pose,
}

impl<'a> Passage<'a> {
    pub fn at_rest(shape: &'a dyn Shape, pose: Pose) -> Self {
        Self {
            shape,
            local: Pose::IDENTITY,
            from: pose,
            to: pose,
        }
    }

    /// The part of it between two fractions of the way.
    pub fn during(&self, [start, end]: [f32; 2]) -> Self {
        Self {
            from: self.body_at(start),
            to: self.body_at(end),
            ..*self
        }
    }

    /// Whether turning moves its outline.
    pub fn swings(&self) -> bool {
        self.from.rotation != self.to.rotation && self.reach() > 0.0
    }

    /// Covers its whole way.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        let at = |body: Pose| self.shape.compute_aabb(&(body * self.local));
        let ends = at(self.from).merged(&at(self.to));
        if self.from.rotation == self.to.rotation {
            return ends;
        }
        // An arc bulges from its chord by less than this share of its radius.
        let bulge = (1.0 - (self.to.rotation * self.from.rotation.inverse()).cos()) / 2.0;
        ends.loosened(self.reach() * bulge.max(0.0))
    }

    pub fn overlaps_at_end(&self, other: &Self) -> bool {
        let mut overlaps = false;
        self.visit_gaps(other, 1.0, 0.0, |_, _, gap| overlaps |= gap.distance <= 0.0);
        overlaps
    }

    /// The fraction of the way at which they first overlap.
    pub fn first_overlap(&self, other: &Self) -> Option<f32> {
        let shift = self.shift() - other.shift();
        let swing = self.turn().abs() * self.reach() + other.turn().abs() * other.reach();
        let mut fraction = 0.0;
        for _ in 0..MOST_ADVANCES {
            let (mut overlaps, mut free) = (false, f32::INFINITY);
            let rest = (shift.length() + swing) * (1.0 - fraction);
            self.visit_gaps(other, fraction, rest, |_, _, gap| {
                overlaps |= gap.distance <= 0.0;
                let closing = swing - shift.dot(gap.normal);
                if closing > 0.0 {
                    free = free.min((gap.distance + BITE) / closing);
                }
            });
            if overlaps {
                return Some(fraction);
            }
            fraction += free;
            if fraction > 1.0 {
                break;
            }
        }
        None
    }

    /// Where they overlap most at a fraction of the way, and the direction from `other` to this one.
    pub fn meeting_place(&self, other: &Self, fraction: f32) -> Option<(Vec2, Vec2)> {
        let mut deepest: Option<(Gap, Vec2)> = None;
        self.visit_gaps(other, fraction, 0.0, |own, piece, gap| {
            if gap.distance <= deepest.map_or(0.0, |it| it.0.distance) {
                deepest = Some((gap, own.contact_point(Vec2::ZERO, piece, gap)));
            }
        });
        deepest.map(|(gap, point)| (point + self.body_at(fraction).translation, gap.normal))
    }

    /// Whether it touches a side of `other` that is solid to it, at a fraction of the way.
    pub fn is_faced_by(&self, other: &Self, fraction: f32) -> bool {
        let mut is_faced = false;
        self.visit_gaps(other, fraction, 0.0, |_, piece, gap| {
            is_faced |= gap.distance <= 0.0 && piece.faces(gap.normal);
        });
        is_faced
    }

    /// How far the body's point that is at `point` at a fraction of the way would get at its pace.
    pub fn travel_at(&self, point: Vec2, fraction: f32) -> Vec2 {
        self.shift() + (point - self.body_at(fraction).translation).perp() * self.turn()
    }

    /// Visits the pairs of pieces that may be within `reach` of each other. This body is the origin,
    /// which keeps the numbers small.
    fn visit_gaps(
        &self,
        other: &Self,
        fraction: f32,
        reach: f32,
        mut visit: impl FnMut(&Convex, &Convex, Gap),
    ) {
        let [mut own, mut others] = [self, other].map(|it| it.body_at(fraction));
        others.translation -= std::mem::take(&mut own.translation);
        let (own, others) = (own * self.local, others * other.local);
        let around = |it: &Self, pose| it.shape.compute_aabb(pose).loosened(reach + BITE);
        let own_pieces = Convex::all(self.shape, own, &around(other, &others));
        for piece in &Convex::all(other.shape, others, &around(self, &own)) {
            for own in &own_pieces {
                visit(own, piece, own.gap(Vec2::ZERO, piece));
            }
        }
    }

    pub fn body_at(&self, fraction: f32) -> Pose {
        if fraction == 1.0 {
            return self.to;
        }
        let rotation = match self.turn() * fraction {
            0.0 => self.from.rotation,
            angle => Rotation::new(angle) * self.from.rotation,
        };
        Pose::from_parts(self.from.translation + self.shift() * fraction, rotation)
    }

    pub fn shift(&self) -> Vec2 {
        self.to.translation - self.from.translation
    }

    fn turn(&self) -> f32 {
        match self.from.rotation == self.to.rotation {
            true => 0.0,
            false => (self.to.rotation * self.from.rotation.inverse()).angle(),
        }
    }

    /// How far its outline can move when the body turns by a radian.
    fn reach(&self) -> f32 {
        if self.shape.as_ball().is_some() {
            return self.local.translation.length();
        }
        let bounds = self.shape.compute_aabb(&self.local);
        bounds.mins.abs().max(bounds.maxs.abs()).length()
    }
}
