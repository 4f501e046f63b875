//! Exact distances and sweeps between the convex pieces of shapes.
//!
//! Parry's iterative casts give one hit for a whole chain, and normals that wobble when shapes
//! nearly touch. Characters and one-way platforms must judge each piece by its true normal.

use glam::Vec2;
use rapier2d::math::Pose;
use rapier2d::parry::bounding_volume::Aabb;
use rapier2d::parry::shape::{PolylineFlags, Shape, TypedShape};
use smallvec::SmallVec;

/// The distance to a convex piece is convex in time, so Newton's method needs few rounds.
const MOST_ROUNDS: usize = 16;

/// In pixels: what rounding may add to a distance.
const NOISE: f32 = 1e-3;

/// A point, a segment or a convex polygon, grown by a radius.
#[derive(Clone)]
pub(crate) struct Convex {
    corners: SmallVec<[Vec2; 4]>,
    radius: f32,
    /// The outside of a one-sided segment, or zero.
    front: Vec2,
}

/// How two pieces lie to each other.
#[derive(Clone, Copy)]
pub(crate) struct Gap {
    /// Negative when they overlap.
    pub distance: f32,
    /// The unit vector along which the first piece gets away from the second fastest.
    pub normal: Vec2,
}

impl Convex {
    /// Visits the pieces of a shape that may reach into `area`, in a fixed order.
    pub fn pieces(shape: &dyn Shape, pose: Pose, area: &Aabb, visit: &mut dyn FnMut(Self)) {
        let piece = |corners: &[Vec2], radius| Self {
            corners: corners.iter().map(|corner| pose * *corner).collect(),
            radius,
            front: Vec2::ZERO,
        };
        let local_area = || area.transform_by(&pose.inverse());
        match shape.as_typed_shape() {
            TypedShape::Ball(ball) => visit(piece(&[Vec2::ZERO], ball.radius)),
            TypedShape::Capsule(it) => visit(piece(&[it.segment.a, it.segment.b], it.radius)),
            TypedShape::Cuboid(cuboid) => {
                let half = cuboid.half_extents;
                let mirrored = half.with_x(-half.x);
                visit(piece(&[half, mirrored, -half, -mirrored], 0.0));
            }
            TypedShape::Triangle(triangle) => visit(piece(triangle.vertices(), 0.0)),
            TypedShape::ConvexPolygon(polygon) => visit(piece(polygon.points(), 0.0)),
            TypedShape::Polyline(chain) => {
                for index in chain.bvh().intersect_aabb(&local_area()) {
                    let segment = chain.segment(index);
                    let mut piece = piece(&[segment.a, segment.b], 0.0);
                    if chain.flags().contains(PolylineFlags::ORIENTED) {
                        let along = pose.rotation * (segment.b - segment.a);
                        piece.front = -along.perp().normalize_or_zero();
                    }
                    visit(piece);
                }
            }
            TypedShape::Compound(compound) => {
                for index in compound.bvh().intersect_aabb(&local_area()) {
                    let (local, part) = &compound.shapes()[index as usize];
                    Self::pieces(&**part, pose * *local, area, visit);
                }
            }
            _ => {}
        }
    }

    /// Like [`pieces`](Self::pieces), as a list.
    pub fn all(shape: &dyn Shape, pose: Pose, area: &Aabb) -> SmallVec<[Self; 1]> {
        let mut pieces = SmallVec::new();
        Self::pieces(shape, pose, area, &mut |piece| pieces.push(piece));
        pieces
    }

    /// Whether it is solid to what lies in this direction.
    pub fn faces(&self, normal: Vec2) -> bool {
        normal.dot(self.front) > -NOISE
    }

    /// How it would lie to `other` if it were moved by `shift`.
    pub fn gap(&self, shift: Vec2, other: &Self) -> Gap {
        let mut widest = Gap {
            distance: f32::NEG_INFINITY,
            normal: Vec2::NEG_Y,
        };
        // An axis must win clearly, so that the other's own face is preferred among equals.
        let mut try_axis = |axis: Vec2| {
            let Some(axis) = axis.try_normalize() else {
                return;
            };
            let ((low, high), (other_low, other_high)) = (self.span(axis), other.span(axis));
            let moved = shift.dot(axis);
            let ahead = (low + moved - other_high, axis);
            let behind = (other_low - high - moved, -axis);
            for (distance, normal) in [ahead, behind] {
                if distance > widest.distance + NOISE / 10.0 {
                    widest = Gap { distance, normal };
                }
            }
        };
        // Two convex pieces are closest across an edge of one, or between two corners.
        for edge in other.edges().chain(self.edges()) {
            try_axis(edge.perp());
        }
        let from_corner = |own: &Vec2| {
            let own = *own + shift;
            other.corners.iter().map(move |corner| own - *corner)
        };
        let shortest = (self.corners.iter().flat_map(from_corner))
            .min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        try_axis(shortest.unwrap_or_default().normalize_or(Vec2::NEG_Y));
        Gap {
            distance: widest.distance - self.radius - other.radius,
            // Adding zero turns -0 into 0, which is what a game prints.
            normal: widest.normal + Vec2::ZERO,
        }
    }

    /// The fraction of `motion` after which it closes in on `other` to within `margin`, starting
    /// from `shift`, and how they lie then.
    pub fn sweep(
        &self,
        shift: Vec2,
        motion: Vec2,
        other: &Self,
        margin: f32,
    ) -> Option<(f32, Gap)> {
        let least_closing = motion.length() * 1e-4;
        let mut fraction = 0.0;
        for round in 1.. {
            let gap = self.gap(shift + motion * fraction, other);
            let closing = -motion.dot(gap.normal);
            if closing <= least_closing {
                break;
            }
            if gap.distance <= margin + NOISE || round == MOST_ROUNDS {
                return Some((fraction, gap));
            }
            fraction += (gap.distance - margin) / closing;
            if fraction > 1.0 {
                break;
            }
        }
        None
    }

    /// The middle of where it touches `other`, or comes closest to it, when it lies as `gap` says.
    pub fn contact_point(&self, shift: Vec2, other: &Self, gap: Gap) -> Vec2 {
        let (normal, along) = (gap.normal, gap.normal.perp());
        let face = |piece: &Self, outward: Vec2| {
            let top = piece.span(outward).1 - NOISE * 10.0;
            let corners = piece.corners.iter().filter(|it| it.dot(outward) >= top);
            (corners.map(|it| it.dot(along))).fold((f32::MAX, f32::MIN), |(low, high), it| {
                (low.min(it), high.max(it))
            })
        };
        let (own, others, moved) = (face(self, -normal), face(other, normal), shift.dot(along));
        let middle = (own.0 + moved)
            .max(others.0)
            .midpoint((own.1 + moved).min(others.1));
        along * middle + normal * (other.span(normal).1 + other.radius)
    }

    fn edges(&self) -> impl Iterator<Item = Vec2> + '_ {
        let count = self.corners.len();
        let edges = if count > 2 { count } else { count - 1 };
        (0..edges).map(move |at| self.corners[(at + 1) % count] - self.corners[at])
    }

    fn span(&self, axis: Vec2) -> (f32, f32) {
        let along = self.corners.iter().map(|corner| corner.dot(axis));
        along.fold((f32::MAX, f32::MIN), |(low, high), it| {
            (low.min(it), high.max(it))
        })
    }
}
