//! Turns collider components into Rapier's shapes, at any scale.

use std::f32::consts::TAU;

use glam::{Mat2, Vec2};
use rapier2d::math::{Pose, Rotation};
use rapier2d::parry::shape::{
    Compound, CompoundFlags, Polyline, PolylineFlags, SharedShape, TriMesh,
};
use rapier2d::parry::utils::{SegmentsIntersection, segments_intersection2d};

use super::{
    BoxCollider, CapsuleCollider, ChainCollider, CircleCollider, Collider, PolygonCollider,
};
use crate::AnyComponent;

/// How many corners stand in for a stretched circle. They stray from it by 0.5% of its radius.
const ROUND_CORNERS: usize = 32;

/// Splitting a polygon takes time that grows with the square of its corners, or worse.
const MOST_CORNERS: usize = 1024;

pub(super) fn check_polygon(points: &[Vec2]) -> Result<(), &'static str> {
    if points.len() > MOST_CORNERS {
        return Err("an outline of at most 1024 points");
    }
    let outline = counter_clockwise(points.to_vec());
    if outline.len() < 3 || signed_area(&outline) < 1e-6 {
        return Err("an outline that encloses an area");
    }
    if crosses_itself(&outline) || TriMesh::from_polygon(outline).is_none() {
        return Err("an outline that does not cross itself");
    }
    Ok(())
}

pub(super) fn check_chain(points: &[Vec2]) -> Result<(), &'static str> {
    match points.iter().any(|point| *point != points[0]) {
        true => Ok(()),
        false => Err("a line through at least two different points"),
    }
}

/// A collider's shape on an entity with this scale, and its pose relative to the entity.
///
/// Gives `None` for a component that is no collider.
pub(crate) fn build_shape(
    component: &dyn AnyComponent,
    scale: Vec2,
) -> Option<(SharedShape, Pose)> {
    let collider = component.cast::<Collider>()?;
    // The pose's up follows the collider's through the scale, so that one-way sides mirror too.
    // What remains is `stretch`, in the pose's frame.
    let turn = Rotation::new(collider.rotation);
    let (right, down) = (scale * (turn * Vec2::X), scale * (turn * Vec2::Y));
    let is_even = scale.x == scale.y && scale.x > 0.0;
    let rotation = if is_even {
        turn
    } else {
        let along = right.normalize() * (scale.x * scale.y).signum();
        Rotation::from_cos_sin_unchecked(along.x, along.y)
    };
    let stretch = match is_even {
        true => Mat2::from_diagonal(scale),
        false => Mat2::from_cols(rotation.inverse() * right, rotation.inverse() * down),
    };
    let mut shape = stretched(component, stretch).unwrap_or_else(|| SharedShape::ball(1e-3));
    // Parry takes a ball anywhere behind a one-sided chain to overlap it, but not a capsule.
    if let Some(ball) = shape.as_ball().filter(|_| collider.sensor) {
        shape = SharedShape::capsule_y(0.0, ball.radius);
    }
    Some((shape, Pose::from_parts(collider.offset * scale, rotation)))
}

/// Gives `None` when the stretch leaves too little of the shape to tell its points apart.
fn stretched(component: &dyn AnyComponent, stretch: Mat2) -> Option<SharedShape> {
    let size = Vec2::new(stretch.x_axis.x, stretch.y_axis.y).abs();
    let is_square = stretch.y_axis.x.abs() <= 1e-5 * size.y;
    let keeps_circles = is_square && (size.x - size.y).abs() <= 1e-5 * size.y;
    let apply = |points: &[Vec2]| {
        points
            .iter()
            .map(|point| stretch * *point)
            .collect::<Vec<_>>()
    };

    if let Some(BoxCollider { size: full, .. }) = component.cast() {
        let half = *full / 2.0;
        if is_square {
            return Some(SharedShape::cuboid(half.x * size.x, half.y * size.y));
        }
        SharedShape::convex_hull(&apply(&[
            half,
            -half,
            half.with_x(-half.x),
            half.with_y(-half.y),
        ]))
    } else if let Some(CircleCollider { radius, .. }) = component.cast() {
        if keeps_circles {
            return Some(SharedShape::ball(radius * size.x));
        }
        SharedShape::convex_hull(&apply(&round_outline(*radius, 0.0)))
    } else if let Some(CapsuleCollider { radius, height, .. }) = component.cast() {
        let reach = (height / 2.0 - radius).max(0.0);
        match (keeps_circles, reach > 0.0) {
            (true, true) => Some(SharedShape::capsule_y(reach * size.x, radius * size.x)),
            (true, false) => Some(SharedShape::ball(radius * size.x)),
            (false, _) => SharedShape::convex_hull(&apply(&round_outline(*radius, reach))),
        }
    } else if let Some(PolygonCollider { points, .. }) = component.cast() {
        polygon(counter_clockwise(apply(points)))
    } else {
        let chain_collider = component.cast::<ChainCollider>()?;
        let mut points = apply(&chain_collider.points);
        if stretch.determinant() < 0.0 {
            points.reverse();
        }
        chain(points, chain_collider)
    }
}

/// A circle whose halves are `reach` above and below the origin.
fn round_outline(radius: f32, reach: f32) -> Vec<Vec2> {
    let corner = |index| {
        let point = Rotation::new(index as f32 * TAU / ROUND_CORNERS as f32) * Vec2::X * radius;
        [point + Vec2::Y * reach, point - Vec2::Y * reach]
    };
    (0..ROUND_CORNERS).flat_map(corner).collect()
}

fn polygon(outline: Vec<Vec2>) -> Option<SharedShape> {
    if outline.len() < 3 {
        return None;
    }
    let corner = |index: usize| outline[index % outline.len()];
    let bends_inward =
        |i| (corner(i + 1) - corner(i)).perp_dot(corner(i + 2) - corner(i + 1)) < 0.0;
    if !(0..outline.len()).any(bends_inward) {
        return SharedShape::convex_polyline(outline);
    }
    let mut pieces = Compound::decompose_trimesh(&TriMesh::from_polygon(outline)?)?;
    pieces.set_flags(CompoundFlags::FIX_INTERNAL_EDGES, None);
    Some(SharedShape::new(pieces))
}

fn chain(mut points: Vec<Vec2>, collider: &ChainCollider) -> Option<SharedShape> {
    points.dedup();
    let mut closed = collider.closed;
    if points.len() > 2 && points.first() == points.last() {
        points.pop();
        closed = true;
    }
    let count = u32::try_from(points.len())
        .ok()
        .filter(|count| *count >= 2)?;
    let segments = if closed && count > 2 {
        count
    } else {
        count - 1
    };
    let indices = (0..segments)
        .map(|index| [index, (index + 1) % count])
        .collect();
    let mut flags = PolylineFlags::empty();
    flags.set(
        PolylineFlags::ORIENTED,
        collider.one_sided && !collider.sensor,
    );
    Some(SharedShape::new(Polyline::with_flags(
        points,
        Some(indices),
        flags,
    )))
}

/// The outline without repeated points, wound the way Rapier wants it.
pub(super) fn counter_clockwise(mut points: Vec<Vec2>) -> Vec<Vec2> {
    points.dedup();
    if points.len() > 1 && points.first() == points.last() {
        points.pop();
    }
    if signed_area(&points) < 0.0 {
        points.reverse();
    }
    points
}

fn signed_area(points: &[Vec2]) -> f32 {
    let fan = points
        .windows(2)
        .map(|edge| (edge[0] - points[0]).perp_dot(edge[1] - points[0]));
    fan.sum::<f32>() / 2.0
}

fn crosses_itself(outline: &[Vec2]) -> bool {
    let count = outline.len();
    let edge = |index: usize| (outline[index], outline[(index + 1) % count]);
    let meet = |(a, b), (c, d)| {
        matches!(
            segments_intersection2d(a, b, c, d, 1e-6),
            Some(SegmentsIntersection::Point { .. })
        )
    };
    // Neighbouring edges share a corner, and the last edge is the first one's neighbour.
    (0..count).any(|i| (i + 2..count - usize::from(i == 0)).any(|j| meet(edge(i), edge(j))))
}
