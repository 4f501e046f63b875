//! The points at which two convex pieces touch.

use glam::{DVec2, Vec2};
use smallvec::{SmallVec, smallvec};

use super::{Convex, Face, Gap, Separation};

/// In pixels: two points of contact that are closer than this are one.
const SAME: f64 = 1e-4;

/// A point of each piece, the two facing each other along the normal.
#[derive(Clone, Copy)]
pub(crate) struct Touch {
    pub own: DVec2,
    pub other: DVec2,
    /// Negative when they overlap.
    pub distance: f64,
}

/// At most two, in order along the surface.
pub(crate) type Touches = SmallVec<[Touch; 2]>;

impl Convex {
    /// Where it touches `other`, or comes closest to it. There is at least one such point.
    pub fn touches(&self, other: &Self, gap: Separation) -> Touches {
        let Separation { distance, normal } = gap;
        let side = Face {
            ends: other.edge_towards(normal),
            normal,
        };
        let touches = self.touches_on(other, side, 0.0);
        if !touches.is_empty() {
            return touches;
        }
        // They meet corner to corner.
        let [a, b] = self.edge_towards(-normal);
        let aside = |corner: DVec2| normal.perp_dot(corner - side.ends[0]).abs();
        let own = match other.corners.len() {
            1 => other.furthest(normal) + normal * distance,
            _ if aside(a) < aside(b) => a - normal * self.radius,
            _ => b - normal * self.radius,
        };
        let other = own - normal * distance;
        smallvec![Touch {
            own,
            other,
            distance
        }]
    }

    /// Where it lies over one side of `other`, if it does. `overhang` lengthens that side.
    pub fn touches_on(&self, other: &Self, side: Face, overhang: f64) -> Touches {
        let (normal, along) = (side.normal, side.normal.perp());
        let own = self.edge_towards(-normal);
        let span = |[a, b]: [DVec2; 2]| {
            let (a, b) = (a.dot(along), b.dot(along));
            (a.min(b), a.max(b))
        };
        let (own_span, other_span) = (span(own), span(side.ends));
        let low = own_span.0.max(other_span.0 - overhang);
        let high = own_span.1.min(other_span.1 + overhang);
        // The point of an edge at one place along the surface. One that is seen end on is met at its tip.
        let point = |[a, b]: [DVec2; 2], place: f64, outward: DVec2| match (b - a).dot(along) {
            width if width.abs() > 1e-9 => a + (b - a) * ((place - a.dot(along)) / width),
            _ if (b - a).dot(outward) > 0.0 => b,
            _ => a,
        };
        let touch = |place: f64| {
            let own = point(own, place, -normal) - normal * self.radius;
            let other = point(side.ends, place, normal) + normal * other.radius;
            let distance = (own - other).dot(normal);
            Touch {
                own,
                other,
                distance,
            }
        };
        match high - low {
            width if width < 0.0 => Touches::new(),
            // The ends of an edge that is seen nearly end on are at one place, but far apart in depth.
            width if width < SAME => {
                let by_distance = |a: &Touch, b: &Touch| a.distance.total_cmp(&b.distance);
                smallvec![std::cmp::min_by(touch(low), touch(high), by_distance)]
            }
            _ => smallvec![touch(low), touch(high)],
        }
    }

    /// The point of `other` that it touches, or comes closest to, when it is moved by `shift` and
    /// they lie as `gap` says. Where two sides lie flat on each other, it is the middle.
    pub fn contact_point(&self, shift: Vec2, other: &Self, gap: Gap) -> Vec2 {
        let exact = Separation {
            distance: gap.distance.into(),
            normal: gap.normal.as_dvec2().normalize_or(DVec2::NEG_Y),
        };
        let [a, b] = self.meeting_place(shift.as_dvec2(), other, exact);
        a.midpoint(b).as_vec2()
    }

    /// The ends of the stretch of `other` that it touches when it is moved by `shift`.
    pub(super) fn meeting_place(&self, shift: DVec2, other: &Self, gap: Separation) -> [DVec2; 2] {
        let mut moved = self.clone();
        moved.corners.iter_mut().for_each(|it| *it += shift);
        match moved.touches(other, gap)[..] {
            [a, b] if (a.distance - b.distance).abs() <= SAME * 10.0 => [a.other, b.other],
            [a, b] if b.distance < a.distance => [b.other; 2],
            ref touches => [touches[0].other; 2],
        }
    }

    /// The ends of the side that faces a direction most. A circle's are its centre.
    fn edge_towards(&self, direction: DVec2) -> [DVec2; 2] {
        let facing = |side: &Face| side.normal.dot(direction);
        let best = self.sides().max_by(|a, b| facing(a).total_cmp(&facing(b)));
        best.map_or([self.corners[0]; 2], |side| side.ends)
    }
}
