//! Moves a shape against what a search found.

use glam::{DVec2, Vec2};
use rapier2d::math::Pose;
use rapier2d::parry::bounding_volume::Aabb;
use rapier2d::parry::shape::Shape;

use super::convex::NOISE;
use super::{Convex, Path, Separation, Target};
use crate::ComponentRef;

/// A shape that grazes a round one halves what is left of its way in each round.
const MOST_ROUNDS: usize = 48;

/// In pixels: how close is touching.
const TOUCHING: f64 = 1e-7;

/// The first thing in a cast's way.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    /// A collider, or the [`Motion`](crate::Motion) whose circle was hit.
    pub collider: ComponentRef,
    /// Where it was touched.
    pub point: Vec2,
    /// The unit vector that points out of it there.
    pub normal: Vec2,
    /// How much of the way was free, from 0 to 1.
    pub fraction: f32,
}

impl Hit {
    pub(super) fn new(target: &Target, point: DVec2, normal: DVec2, fraction: f64) -> Self {
        Self {
            collider: target.component,
            // Adding zero turns -0 into 0, which is what a game prints.
            point: point.as_vec2() + Vec2::ZERO,
            normal: normal.as_vec2() + Vec2::ZERO,
            fraction: fraction as f32 + 0.0,
        }
    }
}

/// Where a shape that moves by `motion` first runs into a target.
///
/// What it overlaps at the start is hit at once. What it only touches, at the start or on the way,
/// is hit if it moves into it, or does not move at all.
pub(crate) fn sweep(shape: &dyn Shape, pose: Pose, motion: Vec2, target: &Target) -> Option<Hit> {
    ranked_sweep(shape, pose, motion, target).map(|(_, hit)| hit)
}

/// Like [`sweep`], with a number that orders hits and is never less than the fraction.
pub(crate) fn ranked_sweep(
    shape: &dyn Shape,
    pose: Pose,
    motion: Vec2,
    target: &Target,
) -> Option<(f64, Hit)> {
    let mut first: Option<((f64, f64), Hit)> = None;
    let everything = || |_: &Aabb| true;
    Convex::pieces_near(shape, pose, everything, |own| {
        let path = Path::of_bounds(&own.bounds(), motion);
        let near = || {
            let local = path.seen_from(&target.pose);
            move |bounds: &Aabb| local.reaches(bounds, 1.0)
        };
        Convex::pieces_near(target.shape, target.pose, near, |other| {
            let Some((fraction, gap)) = own.impact(path.by, &other) else {
                return;
            };
            let ([a, b], slack) = (
                own.meeting_place(path.by * fraction, &other, gap),
                own.slack(&other),
            );
            let is_at = |corner: &DVec2| corner.distance(a).max(corner.distance(b)) <= 8.0 * slack;
            let rank = match gap.distance < -slack {
                // Of the pieces that it starts in, the deepest tells the way out.
                true => (0.0, gap.distance),
                // A corner may be that of a seam, so a side that is hit at the same time comes first.
                false if other.corners.iter().any(is_at) => {
                    (fraction + 2.0 * slack / path.by.length().max(slack), 0.0)
                }
                false => (fraction, 0.0),
            };
            if first.is_none_or(|first| rank < first.0) {
                first = Some((rank, Hit::new(target, a.midpoint(b), gap.normal, fraction)));
            }
        });
    });
    first.map(|((rank, _), hit)| (rank, hit))
}

impl Convex {
    /// How deep two pieces may be in each other that were meant only to touch.
    fn slack(&self, other: &Self) -> f64 {
        let rounding = self.rounding().max(other.rounding()).max(NOISE.into());
        // Something tiny must not pass a huge chain within that chain's rounding.
        rounding.min((self.core_radius() + other.core_radius()) / 2.0 + TOUCHING * 10.0)
    }

    /// The radius of a circle round its centre that fits inside it.
    fn core_radius(&self) -> f64 {
        let centre = self.centre();
        let depths = self.sides().map(|it| (it.ends[0] - centre).dot(it.normal));
        depths.reduce(f64::min).unwrap_or(0.0).max(0.0) + self.radius
    }

    /// The fraction of `motion` at which it runs into `other`, and how they lie then.
    fn impact(&self, motion: DVec2, other: &Self) -> Option<(f64, Separation)> {
        let start = self.separation(DVec2::ZERO, other);
        let (fraction, touch) = self.approach(motion, other, (0.0, start), 0.0, 1.0 + 1e-9)?;
        let slack = self.slack(other);
        if start.distance < -slack || (motion == DVec2::ZERO && start.distance <= 0.0) {
            return Some((0.0, start));
        }
        // It slides along a floor and over its seams, unless it would go on to sink in.
        let (_, sunk) = self.approach(motion, other, (fraction, touch), -slack, f64::MAX)?;
        // Corner to corner, the side that it grazes counts.
        let is_sharp = self.radius + other.radius == 0.0 && sunk.normal.dot(motion) < 0.0;
        let normal = if is_sharp { sunk.normal } else { touch.normal };
        Some((fraction.min(1.0), Separation { normal, ..touch }))
    }

    /// Newton's method, from a known place until the distance is down to `goal`. The distance is
    /// convex in time, so no round goes too far.
    fn approach(
        &self,
        motion: DVec2,
        other: &Self,
        (mut fraction, mut gap): (f64, Separation),
        goal: f64,
        limit: f64,
    ) -> Option<(f64, Separation)> {
        let least_closing = motion.length() * 1e-6;
        for _ in 0..MOST_ROUNDS {
            if gap.distance <= goal + TOUCHING {
                break;
            }
            let closing = -motion.dot(gap.normal);
            if closing <= least_closing {
                return None;
            }
            fraction += (gap.distance - goal) / closing;
            if fraction > limit {
                return None;
            }
            let next = self.separation(motion * fraction, other);
            // Both are so thin that it has come out on the other side.
            if goal < 0.0 && next.normal.dot(gap.normal) < -0.999 {
                break;
            }
            gap = next;
        }
        Some((fraction, gap))
    }
}
