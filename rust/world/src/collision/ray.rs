//! Rays against what a search found.
//!
//! Each side is lengthened by its rounding, so no ray slips through a corner, a joint of a chain or
//! the seam between two shapes.

use glam::DVec2;
use rapier2d::parry::bounding_volume::Aabb;
use smallvec::SmallVec;

use super::{Convex, Face, Hit, Path, Target};

/// A ray's [`Hit`].
#[derive(Clone, Copy)]
pub(crate) struct RayHit {
    pub hit: Hit,
    pub fraction: f64,
    /// If it is at a corner, whose sides may be seams: how far to the side a ray is clear of that.
    pub corner_size: Option<f64>,
}

/// What a ray does at one target.
pub(crate) struct Crossing {
    pub hit: Option<RayHit>,
    /// Whether it starts inside the target or on its outline.
    pub starts_there: bool,
}

/// Where a ray enters a target. One that starts inside it never does, and one that starts on its
/// outline does so at once if it points inwards.
pub(crate) fn cast_ray(ray: &Path, target: &Target) -> Crossing {
    let mut first: Option<RayHit> = None;
    let mut around_start = SmallVec::<[Convex; 1]>::new();
    let near = || {
        let local = ray.seen_from(&target.pose);
        move |bounds: &Aabb| local.reaches(bounds, 1.0)
    };
    Convex::pieces_near(target.shape, target.pose, near, |piece| {
        let (slack, start) = (piece.rounding(), piece.locate(ray.from));
        let entry = match start.distance <= slack {
            // A ray that starts on a chain has come from neither side.
            true if piece.is_segment() => None,
            true => piece.entry_from_outline(ray, slack),
            false => piece.entry(ray, slack),
        };
        if let Some((fraction, normal)) = entry
            && first.is_none_or(|first| fraction < first.fraction)
        {
            let (point, size) = (ray.from + ray.by * fraction, 16.0 * slack);
            let is_near = |corner: &DVec2| corner.distance_squared(point) <= size * size;
            first = Some(RayHit {
                hit: Hit::new(target, point, normal, fraction),
                fraction,
                corner_size: piece.corners.iter().any(is_near).then_some(2.0 * size),
            });
        }
        if start.distance <= slack && !piece.is_segment() {
            around_start.push(piece);
        }
    });
    Crossing {
        hit: first.filter(|_| !surround(&around_start, ray.from)),
        starts_there: !around_start.is_empty(),
    }
}

/// Whether a point is inside the union of some pieces, also where it lies on the cut between two.
fn surround(pieces: &[Convex], point: DVec2) -> bool {
    let slack = pieces.iter().map(Convex::rounding).fold(0.0, f64::max);
    let depth = |piece: &Convex, point| -piece.locate(point).distance;
    let is_covered =
        |offset: DVec2| (pieces.iter()).any(|it| depth(it, point + offset * slack) >= -slack / 2.0);
    let step = DVec2::new(3.0, 1.0);
    pieces.iter().any(|it| depth(it, point) > slack)
        || (pieces.len() > 1
            && [step, step.perp(), -step, -step.perp()].map(is_covered) == [true; 4])
}

impl Convex {
    /// The fraction at which a ray from outside enters it, and the normal there.
    fn entry(&self, ray: &Path, slack: f64) -> Option<(f64, DVec2)> {
        let length = ray.by.length();
        let direction = ray.by.try_normalize()?;
        let through_side = |side: Face| {
            let [a, b] = (side.ends).map(|it| it + side.normal * self.radius - ray.from);
            let (left, right) = (direction.perp_dot(a), direction.perp_dot(b));
            if left.min(right) > slack || left.max(right) < -slack {
                return None;
            }
            let way = (a.lerp(b, (left / (left - right)).clamp(0.0, 1.0))).dot(direction);
            // A ray that ends on a chain hits it, since the next one, from there, will not.
            let ends_on_it = self.is_segment() && self.locate(ray.from + ray.by).distance <= slack;
            (way >= 0.0 && (way <= length || ends_on_it)).then(|| (way.min(length), side.normal))
        };
        let through_arc = |centre: &DVec2| {
            // Measured from the closest approach, since the usual quadratic loses a thin hit on a long way.
            let (to_centre, radius) = (*centre - ray.from, self.radius);
            let aside = direction.perp_dot(to_centre).abs();
            let way = to_centre.dot(direction) - (radius * radius - aside * aside).max(0.0).sqrt();
            let normal = (direction * way - to_centre).normalize_or(-direction);
            (aside <= radius + slack && (0.0..=length).contains(&way)).then_some((way, normal))
        };
        let facing = self.sides().filter(|it| it.normal.dot(direction) < -1e-7);
        let arcs = self.corners.iter().filter(|_| self.radius > 0.0);
        let entries = (facing.filter_map(through_side)).chain(arcs.filter_map(through_arc));
        let (way, normal) = entries.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((way / length, normal))
    }

    /// Like [`entry`](Self::entry), for a ray that starts no further than `slack` outside it.
    fn entry_from_outline(&self, ray: &Path, slack: f64) -> Option<(f64, DVec2)> {
        let (start, direction) = (self.locate(ray.from), ray.by.try_normalize()?);
        if self.locate(ray.from + direction * 8.0 * slack).distance > start.distance.max(0.0) + 1e-9
        {
            return None;
        }
        let height = |side: &Face| (ray.from - side.ends[0]).dot(side.normal) - self.radius;
        let beside = self.sides().filter(|it| height(it) >= -slack);
        let normal = (beside.map(|it| it.normal).chain([start.normal]))
            .filter(|it| it.dot(direction) < -1e-6)
            .max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))?;
        let fraction = start.distance.max(0.0) / -normal.dot(ray.by);
        (fraction <= 1.0).then_some((fraction, normal))
    }
}
