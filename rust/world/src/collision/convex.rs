//! Exact distances and sweeps between the convex pieces of shapes.
//!
//! Parry's iterative queries work in `f32`, so they miss by pixels on a long floor, and their
//! normals wobble when shapes nearly touch. These work on the corners themselves, in `f64`.

use glam::{DVec2, Vec2};
use rapier2d::math::Pose;
use rapier2d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier2d::parry::shape::{PolylineFlags, Shape, TypedShape};
use smallvec::SmallVec;

use super::search_tree;

/// The distance to a convex piece is convex in time, so Newton's method needs few rounds.
const MOST_ROUNDS: usize = 16;

/// In pixels: what rounding may add to a distance near the origin.
pub(super) const NOISE: f32 = 1e-3;

/// In pixels: by how much an axis must be better than an earlier one, so that faces win ties.
const CLEARLY: f64 = 1e-7;

/// How far apart two places may be that `f32` was meant to give as one, at this distance from the
/// origin.
#[inline]
pub(crate) fn rounding(magnitude: f64) -> f64 {
    magnitude * 2.0 * f64::from(f32::EPSILON)
}

/// A point, a segment or a convex polygon, grown by a radius.
#[derive(Clone)]
pub(crate) struct Convex {
    /// With a positive area, which is clockwise on the screen.
    pub(super) corners: SmallVec<[DVec2; 4]>,
    pub radius: f64,
    /// The outside of a one-sided segment, or zero.
    pub front: Vec2,
    /// Which piece of its shape it is.
    pub index: u32,
}

/// A side of a piece, before it is grown by the radius. A segment has two.
#[derive(Clone, Copy)]
pub(crate) struct Face {
    pub ends: [DVec2; 2],
    /// The unit vector that points out of the piece.
    pub normal: DVec2,
}

/// How two pieces lie to each other.
#[derive(Clone, Copy)]
pub(crate) struct Gap {
    /// Negative when they overlap.
    pub distance: f32,
    /// The unit vector along which the first piece gets away from the second fastest.
    pub normal: Vec2,
}

/// A [`Gap`] in full precision.
#[derive(Clone, Copy)]
pub(crate) struct Separation {
    pub distance: f64,
    pub normal: DVec2,
}

impl From<Separation> for Gap {
    fn from(exact: Separation) -> Self {
        Self {
            distance: exact.distance as f32,
            // Adding zero turns -0 into 0, which is what a game prints.
            normal: exact.normal.as_vec2() + Vec2::ZERO,
        }
    }
}

/// Most sides in a level run along an axis, and need no square root.
#[inline]
fn direction_of(vector: DVec2) -> Option<DVec2> {
    match (vector.x == 0.0, vector.y == 0.0) {
        (true, true) => None,
        (true, false) => Some(vector.with_y(vector.y.signum())),
        (false, true) => Some(vector.with_x(vector.x.signum())),
        (false, false) => vector.try_normalize(),
    }
}

/// A pose's rotation, as the unit vector that [`DVec2::rotate`] takes.
#[inline]
pub(crate) fn turn_of(pose: &Pose) -> DVec2 {
    DVec2::new(pose.rotation.re.into(), pose.rotation.im.into())
}

/// A point of the world in a pose's frame.
#[inline]
pub(crate) fn to_local(pose: &Pose, point: DVec2) -> DVec2 {
    let turn = turn_of(pose);
    // The rotation's length is 1 only as nearly as `f32` can tell.
    (turn.with_y(-turn.y) / turn.length_squared()).rotate(point - pose.translation.as_dvec2())
}

/// The pieces of shapes.
impl Convex {
    /// A piece that is one point.
    #[inline]
    pub fn point(point: DVec2) -> Self {
        Self {
            corners: SmallVec::from_buf_and_len([point; 4], 1),
            radius: 0.0,
            front: Vec2::ZERO,
            index: 0,
        }
    }

    /// One piece of a shape. A convex shape has one, whatever the index.
    pub fn piece(shape: &dyn Shape, pose: Pose, index: u32) -> Option<Self> {
        let (turn, origin) = (turn_of(&pose), pose.translation.as_dvec2());
        let place = |corner: &Vec2| origin + turn.rotate(corner.as_dvec2());
        let piece = |corners: &[Vec2], radius: f32| Self {
            corners: corners.iter().map(place).collect(),
            radius: radius.into(),
            front: Vec2::ZERO,
            index,
        };
        Some(match shape.as_typed_shape() {
            TypedShape::Ball(ball) => Self {
                radius: ball.radius.into(),
                ..Self::point(origin)
            },
            TypedShape::Capsule(it) => piece(&[it.segment.a, it.segment.b], it.radius),
            TypedShape::Cuboid(cuboid) => {
                let half = cuboid.half_extents;
                let mirrored = half.with_x(-half.x);
                piece(&[half, mirrored, -half, -mirrored], 0.0)
            }
            TypedShape::ConvexPolygon(polygon) => piece(polygon.points(), 0.0),
            TypedShape::Polyline(chain) if (index as usize) < chain.num_segments() => {
                let segment = chain.segment(index);
                let mut piece = piece(&[segment.a, segment.b], 0.0);
                if chain.flags().contains(PolylineFlags::ORIENTED) {
                    let side = piece.sides().next()?;
                    piece.front = side.normal.as_vec2();
                }
                piece
            }
            TypedShape::Compound(compound) => {
                let (local, part) = compound.shapes().get(index as usize)?;
                let mut piece = Self::piece(&**part, *local, 0)?;
                (piece.corners.iter_mut()).for_each(|it| *it = origin + turn.rotate(*it));
                Self { index, ..piece }
            }
            _ => return None,
        })
    }

    /// Visits the pieces of a shape in a fixed order. Of a shape with several, it leaves out those
    /// whose bounds, in the shape's own frame, fail the test that `near` makes.
    #[inline]
    pub fn pieces_near<Test: Fn(&Aabb) -> bool>(
        shape: &dyn Shape,
        pose: Pose,
        near: impl FnOnce() -> Test,
        mut visit: impl FnMut(Self),
    ) {
        let mut visit = |index| {
            Self::piece(shape, pose, index)
                .into_iter()
                .for_each(&mut visit)
        };
        match shape.as_composite_shape() {
            Some(composite) => search_tree(composite.bvh(), near(), visit),
            None => visit(0),
        }
    }

    /// Visits the pieces of a shape that may reach into `area`, in a fixed order.
    pub fn pieces(shape: &dyn Shape, pose: Pose, area: &Aabb, visit: &mut dyn FnMut(Self)) {
        let near = || {
            let far = (area.mins.abs().max(area.maxs.abs()) + pose.translation.abs()).max_element();
            let local = (area.transform_by(&pose.inverse())).loosened(far * 4.0 * f32::EPSILON);
            move |bounds: &Aabb| bounds.intersects(&local)
        };
        Self::pieces_near(shape, pose, near, visit);
    }

    /// Like [`pieces`](Self::pieces), as a list.
    pub fn all(shape: &dyn Shape, pose: Pose, area: &Aabb) -> SmallVec<[Self; 1]> {
        let mut pieces = SmallVec::new();
        Self::pieces(shape, pose, area, &mut |piece| pieces.push(piece));
        pieces
    }

    /// Whether two shapes overlap or touch.
    pub fn shapes_overlap(first: (&dyn Shape, Pose), second: (&dyn Shape, Pose)) -> bool {
        let mut overlap = false;
        let area = second.0.compute_aabb(&second.1);
        Self::pieces(first.0, first.1, &area, &mut |own| {
            if !overlap {
                Self::pieces(second.0, second.1, &own.bounds(), &mut |other| {
                    overlap = overlap || own.separation(DVec2::ZERO, &other).distance <= 0.0;
                });
            }
        });
        overlap
    }
}

/// One piece.
impl Convex {
    /// Whether it is solid to what lies in this direction.
    pub fn faces(&self, normal: Vec2) -> bool {
        normal.dot(self.front) > -NOISE
    }

    /// Whether it is a piece of a chain, and so has no inside.
    #[inline]
    pub fn is_segment(&self) -> bool {
        self.corners.len() == 2 && self.radius == 0.0
    }

    #[inline]
    pub fn sides(&self) -> impl Iterator<Item = Face> + '_ {
        let corners = &self.corners[..];
        let following = corners[1..].iter().chain(&corners[..1]);
        corners.iter().zip(following).filter_map(|(from, to)| {
            Some(Face {
                ends: [*from, *to],
                normal: direction_of((*from - *to).perp())?,
            })
        })
    }

    /// The mean of its corners.
    pub fn centre(&self) -> DVec2 {
        self.corners.iter().sum::<DVec2>() / self.corners.len() as f64
    }

    pub fn bounds(&self) -> Aabb {
        let (low, high) = (self.corners.iter())
            .fold((DVec2::MAX, DVec2::MIN), |(low, high), it| {
                (low.min(*it), high.max(*it))
            });
        let room = self.radius + self.rounding();
        Aabb::new((low - room).as_vec2(), (high + room).as_vec2())
    }

    /// How far its outline may be from where it was meant to be.
    #[inline]
    pub fn rounding(&self) -> f64 {
        let far = (self.corners.iter()).fold(DVec2::ZERO, |far, it| far.max(it.abs()));
        rounding(far.max_element() + self.radius)
    }

    /// The point of it that lies furthest along a unit vector.
    pub fn furthest(&self, direction: DVec2) -> DVec2 {
        let further = |a: DVec2, b: DVec2| if (b - a).dot(direction) > 0.0 { b } else { a };
        let corner = self.corners.iter().copied().fold(self.corners[0], further);
        corner + direction * self.radius
    }

    /// How a point lies to it.
    #[inline]
    pub fn locate(&self, point: DVec2) -> Separation {
        Self::point(point).separation(DVec2::ZERO, self)
    }

    /// Whether it goes on from a point at its outline along `normal`, by more than `least` and more
    /// steeply than the sine `level`.
    pub fn rises_from(&self, point: DVec2, normal: DVec2, least: f64, level: f64) -> bool {
        let mut ways = (self.corners.iter()).map(|it| *it + normal * self.radius - point);
        ways.any(|way| way.dot(normal) > least + level * way.length())
    }

    /// The least of its corners' heights above a line.
    #[inline]
    fn height_above(&self, point: DVec2, normal: DVec2) -> f64 {
        let heights = self.corners.iter().map(|it| (*it - point).dot(normal));
        heights.fold(f64::MAX, |low, it| if it < low { it } else { low })
    }
}

/// Two pieces.
impl Convex {
    /// How it would lie to `other` if it were moved by `shift`.
    pub fn gap(&self, shift: Vec2, other: &Self) -> Gap {
        self.separation(shift.as_dvec2(), other).into()
    }

    /// Like [`gap`](Self::gap), in full precision.
    pub fn separation(&self, shift: DVec2, other: &Self) -> Separation {
        let (mut distance, mut normal) = (f64::MIN, DVec2::NEG_Y);
        let mut try_axis = |width: f64, axis: DVec2| {
            if width > distance + CLEARLY {
                (distance, normal) = (width, axis);
            }
            distance
        };
        // Two convex pieces are closest across a side of one, or between two corners.
        let mut widest = 0.0;
        for side in other.sides() {
            let width = self.height_above(side.ends[0] - shift, side.normal);
            widest = try_axis(width, side.normal);
        }
        for side in self.sides() {
            let width = other.height_above(side.ends[0] + shift, side.normal);
            widest = try_axis(width, -side.normal);
        }
        if widest > -CLEARLY {
            let mut closest = (f64::MAX, DVec2::ZERO);
            for own in &self.corners {
                for apart in other.corners.iter().map(|it| *own + shift - *it) {
                    if apart.length_squared() < closest.0 {
                        closest = (apart.length_squared(), apart);
                    }
                }
            }
            let axis = closest.1.normalize_or(DVec2::NEG_Y);
            let width = self.height_above(-shift, axis) + other.height_above(DVec2::ZERO, -axis);
            try_axis(width, axis);
        }
        distance -= self.radius + other.radius;
        Separation { distance, normal }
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
        let (shift, motion, margin) = (shift.as_dvec2(), motion.as_dvec2(), f64::from(margin));
        let least_closing = motion.length() * 1e-4;
        let mut fraction = 0.0;
        for round in 1.. {
            let gap = self.separation(shift + motion * fraction, other);
            let closing = -motion.dot(gap.normal);
            if closing <= least_closing {
                break;
            }
            if gap.distance <= margin + f64::from(NOISE) || round == MOST_ROUNDS {
                return Some((fraction as f32, gap.into()));
            }
            fraction += (gap.distance - margin) / closing;
            if fraction > 1.0 {
                break;
            }
        }
        None
    }
}
