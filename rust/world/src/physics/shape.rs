//! Turns collider components into Rapier's shapes, at any scale.

use std::f32::consts::{PI, TAU};

use glam::{DMat2, DVec2, Vec2};
use rapier2d::math::{Pose, Rotation};
use rapier2d::parry::shape::{ConvexPolygon, Polyline, PolylineFlags, SharedShape};

use super::collider::LONGEST;
use super::polygon::{convex_hull, convex_pieces};
use super::{
    BoundaryCollider, BoxCollider, CapsuleCollider, ChainCollider, CircleCollider, Collider,
    PolygonCollider,
};
use crate::transform::nonzero;
use crate::{AnyComponent, ChunkCollider, Class, Component, Error, Result};

/// In pixels: how far the polygon that stands in for a stretched circle may stray from it.
const MOST_STRAY: f32 = 0.1;

/// In pixels: the radius of what is left of a shape that a scale has crushed.
const SPECK: f32 = 1e-4;

/// The fewest and the most corners of that polygon.
const ROUND_CORNERS: (usize, usize) = (32, 512);

pub(super) fn check_polygon(points: &[Vec2]) -> Result<(), &'static str> {
    convex_pieces(points).map(drop)
}

pub(super) fn check_chain(points: &[Vec2]) -> Result<(), &'static str> {
    match points.iter().any(|point| *point != points[0]) {
        true => Ok(()),
        false => Err("a line through at least two different points"),
    }
}

/// Whether a class is a collider, and this field has a part in its shape.
#[inline]
pub(crate) fn is_shape_field(class: &'static Class, index: usize) -> bool {
    let shared = Collider::class().fields.get(index);
    class.is::<Collider>() && shared.is_none_or(|it| matches!(it.name, "offset" | "rotation"))
}

/// Refuses a collider whose fields obey their rules, but which has no shape. Any other component passes.
pub(crate) fn check_shape(component: &dyn AnyComponent) -> Result<()> {
    match component
        .cast()
        .is_some_and(|it: &ChainCollider| it.disjoint)
    {
        true => build_shape(component, Vec2::ONE).map(drop),
        false => Ok(()),
    }
}

/// A collider's shape on an entity with this scale, and its pose relative to the entity. A shape of
/// which the scale leaves too little to tell its points apart becomes the line or point that is left.
pub(crate) fn build_shape(
    component: &dyn AnyComponent,
    scale: Vec2,
) -> Result<(SharedShape, Pose)> {
    let collider = (component.cast::<Collider>())
        .ok_or_else(|| Error::bad_value("shape", "a collider", component.dyn_class().name))?;
    let (pose, stretch) = pose_and_stretch(collider, scale);
    let shape = match stretched(component, stretch)? {
        Some(shape) => shape,
        None => crushed(stretched(component, DMat2::IDENTITY)?, stretch),
    };
    Ok((shape, pose))
}

/// What a stretch that has next to no area leaves of a shape.
fn crushed(whole: Option<SharedShape>, stretch: DMat2) -> SharedShape {
    let longer = |a: DVec2, b: DVec2| if a.length() > b.length() { a } else { b };
    let line = longer(stretch.x_axis, stretch.y_axis).normalize_or(DVec2::X);
    // A point of the whole shape ends up as far along the line as it is along `axis`, times `factor`.
    let (axis, factor) = (stretch.transpose() * line).normalize_and_length();
    let turn = Rotation::from_cos_sin_unchecked(axis.x as f32, -axis.y as f32);
    let bounds = whole.map(|it| it.compute_aabb(&Pose::from_parts(Vec2::ZERO, turn)));
    let [a, b] = (bounds.map_or([0.0; 2], |it| [it.mins.x, it.maxs.x]))
        .map(|it| (line * factor * f64::from(it)).as_vec2());
    match a.distance(b) > SPECK {
        true => SharedShape::capsule(a, b, SPECK),
        false => SharedShape::ball(SPECK),
    }
}

/// The pose that [`build_shape`] gives.
pub(super) fn pose_of(collider: &Collider, scale: Vec2) -> Pose {
    pose_and_stretch(collider, scale).0
}

/// The pose's up follows the collider's through the scale, so that one-way sides mirror too. What
/// remains is the stretch, in the pose's frame.
fn pose_and_stretch(collider: &Collider, scale: Vec2) -> (Pose, DMat2) {
    let (turn, scale) = (Rotation::new(collider.rotation), nonzero(scale));
    let (rotation, stretch) = if scale.x == scale.y && scale.x > 0.0 {
        (turn, DMat2::from_diagonal(scale.as_dvec2()))
    } else {
        let [right, down] = [Vec2::X, Vec2::Y].map(|it| scale.as_dvec2() * (turn * it).as_dvec2());
        let along = right.normalize() * f64::from((scale.x * scale.y).signum());
        let back = along.with_y(-along.y);
        (
            Rotation::from_cos_sin_unchecked(along.x as f32, along.y as f32),
            DMat2::from_cols(back.rotate(right), back.rotate(down)),
        )
    };
    (Pose::from_parts(collider.offset * scale, rotation), stretch)
}

/// Gives `None` when the stretch leaves too little of the shape to tell its points apart.
fn stretched(component: &dyn AnyComponent, stretch: DMat2) -> Result<Option<SharedShape>> {
    let size = DVec2::new(stretch.x_axis.x, stretch.y_axis.y)
        .abs()
        .as_vec2();
    let is_square = stretch.y_axis.x.abs() as f32 <= 1e-6 * size.min_element();
    let keeps_circles = is_square && (size.x - size.y).abs() <= 1e-6 * size.y;
    let round = |radius: f32, reach: f32| match (keeps_circles, reach > 0.0) {
        (true, true) => Some(SharedShape::capsule_y(reach * size.x, radius * size.x)),
        (true, false) => Some(SharedShape::ball(radius * size.x)),
        (false, _) => convex(round_outline(radius, reach, stretch), stretch),
    };

    Ok(
        if let Some(BoxCollider { size: full, .. }) = component.cast() {
            let half = *full / 2.0;
            let corners = [half, -half, half.with_x(-half.x), half.with_y(-half.y)];
            match is_square {
                true => Some(SharedShape::cuboid(half.x * size.x, half.y * size.y)),
                false => convex(corners.map(DVec2::from), stretch),
            }
        } else if let Some(CircleCollider { radius, .. }) = component.cast() {
            round(*radius, 0.0)
        } else if let Some(CapsuleCollider { radius, height, .. }) = component.cast() {
            round(*radius, (height / 2.0 - radius).max(0.0))
        } else if let Some(PolygonCollider { points, .. }) = component.cast() {
            let refusal = |expected| Error::bad_value("points", expected, "another");
            polygon(convex_pieces(points).map_err(refusal)?, stretch)
        } else if let Some(chunk) = component.cast::<ChunkCollider>() {
            let corners = |piece: &[Vec2]| piece.iter().map(|it| it.as_dvec2()).collect();
            polygon(chunk.pieces().map(corners).collect(), stretch)
        } else if component.cast::<BoundaryCollider>().is_some() {
            // A box would have its origin far below its surface, where `f32` is coarse.
            let corners = [(-1.0, 0.0), (1.0, 0.0), (1.0, 1.0), (-1.0, 1.0)];
            convex(
                corners.map(DVec2::from),
                DMat2::IDENTITY * f64::from(LONGEST),
            )
        } else if let Some(collider) = component.cast::<ChainCollider>() {
            let has_pair = collider.points.chunks_exact(2).any(|it| it[0] != it[1]);
            if collider.disjoint && !has_pair {
                let expected = "at least one pair of different points, in a disjoint chain";
                return Err(Error::bad_value("points", expected, "none"));
            }
            chain(collider, stretch)
        } else {
            let name = component.dyn_class().name;
            return Err(Error::bad_value(
                "shape",
                "one of Ferrokit's colliders",
                name,
            ));
        },
    )
}

/// The corners of the polygon that stands in for a stretched circle or capsule.
pub(crate) fn stretched_round(radius: f32, height: f32, stretch: DMat2) -> Vec<Vec2> {
    let outline = round_outline(radius, (height / 2.0 - radius).max(0.0), stretch);
    convex_hull(outline.map(|it| (stretch * it).as_vec2()).collect())
}

/// A circle whose halves are `reach` above and below the origin.
fn round_outline(radius: f32, reach: f32, stretch: DMat2) -> impl Iterator<Item = DVec2> {
    let longest = radius * (stretch.x_axis.length() + stretch.y_axis.length()) as f32;
    let count = (PI * (longest / (2.0 * MOST_STRAY)).sqrt()) as usize;
    let count = (count.clamp(ROUND_CORNERS.0, ROUND_CORNERS.1)).next_multiple_of(4);
    (0..count).flat_map(move |index| {
        let point = Rotation::new(index as f32 * TAU / count as f32) * Vec2::X * radius;
        [point + Vec2::Y * reach, point - Vec2::Y * reach].map(DVec2::from)
    })
}

/// Rounding may dent a convex outline, so this is the hull of the stretched points.
fn convex(points: impl IntoIterator<Item = DVec2>, stretch: DMat2) -> Option<SharedShape> {
    let points = points.into_iter().map(|it| (stretch * it).as_vec2());
    ConvexPolygon::from_convex_polyline_unmodified(convex_hull(points.collect()))
        .map(SharedShape::new)
}

/// Leaves out the pieces that are too thin for `f32`.
fn polygon(pieces: Vec<Vec<DVec2>>, stretch: DMat2) -> Option<SharedShape> {
    let pieces = pieces.into_iter().filter_map(|it| convex(it, stretch));
    let mut pieces: Vec<_> = pieces.map(|it| (Pose::IDENTITY, it)).collect();
    match pieces.len() {
        0 | 1 => pieces.pop().map(|(_, piece)| piece),
        _ => Some(SharedShape::compound(pieces)),
    }
}

fn chain(collider: &ChainCollider, stretch: DMat2) -> Option<SharedShape> {
    let points = collider.points.iter();
    let mut points: Vec<_> = points
        .map(|it| (stretch * it.as_dvec2()).as_vec2())
        .collect();
    let mut closed = collider.closed;
    if !collider.disjoint {
        points.dedup();
        if points.len() > 2 && points.first() == points.last() {
            points.pop();
            closed = true;
        }
    }
    let count = u32::try_from(points.len()).ok()?;
    let starts = match collider.disjoint {
        true => (0..count.checked_sub(1)?).step_by(2),
        false if closed && count > 2 => (0..count).step_by(1),
        false => (0..count.checked_sub(1)?).step_by(1),
    };
    let is_mirrored = stretch.determinant() < 0.0;
    let segments: Vec<_> = (starts.map(|from| [from, (from + 1) % count]))
        .filter(|[from, to]| points[*from as usize] != points[*to as usize])
        .map(|[from, to]| if is_mirrored { [to, from] } else { [from, to] })
        .collect();
    let mut flags = PolylineFlags::empty();
    flags.set(PolylineFlags::ORIENTED, collider.one_sided);
    (!segments.is_empty())
        .then(|| SharedShape::new(Polyline::with_flags(points, Some(segments), flags)))
}
