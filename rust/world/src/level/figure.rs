//! The shapes of a host's nodes, and the colliders that match them.

use glam::{Affine2, Mat2, Vec2};

use super::place::angle_of;
use crate::physics::{SHORTEST, stretched_round};
use crate::{
    AnyComponent, BoundaryCollider, BoxCollider, CapsuleCollider, ChainCollider, CircleCollider,
    Collider, PolygonCollider, Result,
};

/// A shape around its own origin.
#[derive(Debug, Clone, PartialEq)]
pub enum Figure {
    /// A rectangle of this size.
    Box(Vec2),
    /// An upright capsule, which is a circle if it is no higher than it is wide.
    #[allow(missing_docs)]
    Round { radius: f32, height: f32 },
    /// A solid outline.
    Polygon(Vec<Vec2>),
    /// Lines, each between two of the points.
    Segments(Vec<Vec2>),
    /// All points whose dot product with `normal` is less than `distance`.
    #[allow(missing_docs)]
    HalfPlane { normal: Vec2, distance: f32 },
}

impl Figure {
    /// The collider that covers it once `frame` has moved, turned, stretched and skewed it, with the
    /// other fields of `base`. A figure that covers nothing has none.
    pub fn collider(
        &self,
        frame: Affine2,
        base: &Collider,
    ) -> Result<Option<Box<dyn AnyComponent>>> {
        if frame.matrix2.determinant() == 0.0 {
            return Ok(None);
        }
        // The collider's down is the frame's, which is the way in which a one-way shape is passed.
        let down = frame.matrix2.y_axis.normalize();
        let base = Collider {
            offset: frame.translation,
            rotation: angle_of(-down.perp()),
            ..base.clone()
        };
        let stretch = Mat2::from_cols(-down.perp(), down).transpose() * frame.matrix2;
        let scale = Vec2::new(stretch.x_axis.x, stretch.y_axis.y).abs();
        let is_square = stretch.x_axis.y.abs() <= 1e-5 * scale.x;
        let keeps_circles = is_square && (scale.x - scale.y).abs() <= 1e-5 * scale.x;
        let apply = |points: &[Vec2]| Vec::from_iter(points.iter().map(|it| stretch * *it));
        let polygon = |base, points: Vec<Vec2>| {
            (!is_flat(&points)).then(|| PolygonCollider { base, points }.boxed())
        };

        let collider = match *self {
            Self::Box(size) if is_square => {
                let size = (size * scale).map(at_least_shortest);
                Some(BoxCollider { base, size }.boxed())
            }
            Self::Box(size) => {
                let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
                polygon(base, apply(&corners.map(|it| Vec2::from(it) * size)))
            }
            Self::Round { radius, height } if keeps_circles => {
                let (radius, height) = (at_least_shortest(radius * scale.y), height * scale.y);
                Some(match height > 2.0 * radius {
                    true => CapsuleCollider {
                        base,
                        radius,
                        height,
                    }
                    .boxed(),
                    false => CircleCollider { base, radius }.boxed(),
                })
            }
            Self::Round { radius, height } => {
                polygon(base, stretched_round(radius, height, stretch.as_dmat2()))
            }
            Self::Polygon(ref outline) => polygon(base, apply(outline)),
            Self::Segments(ref ends) => {
                let (pairs, _) = ends.as_chunks::<2>();
                let lines = pairs.iter().filter(|[from, to]| from != to);
                let chain = ChainCollider {
                    base,
                    points: lines.flat_map(|it| apply(it)).collect(),
                    disjoint: true,
                    ..ChainCollider::default()
                };
                (!chain.points.is_empty()).then(|| chain.boxed())
            }
            Self::HalfPlane { normal, distance } => {
                let outward = (frame.matrix2.inverse().transpose() * normal).try_normalize();
                outward.map(|outward| {
                    let on_line = normal * (distance / normal.length_squared());
                    let base = Collider {
                        offset: frame.transform_point2(on_line),
                        rotation: angle_of(outward.perp()),
                        ..base
                    };
                    BoundaryCollider { base }.boxed()
                })
            }
        };
        collider.map(|it| it.check().map(|()| it)).transpose()
    }
}

/// Unlike `max`, this keeps a NaN, which is then refused.
fn at_least_shortest(length: f32) -> f32 {
    if length < SHORTEST { SHORTEST } else { length }
}

/// Whether all of the points lie on one line.
fn is_flat(points: &[Vec2]) -> bool {
    let triangle = |edge: &[Vec2]| (edge[0] - points[0]).perp_dot(edge[1] - points[0]).abs();
    points.windows(2).map(triangle).sum::<f32>() < 1e-5
}
