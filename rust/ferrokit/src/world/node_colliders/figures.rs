//! Turns Godot's shapes into colliders.

use ferrokit_world::level::{Affine2, Figure};
use ferrokit_world::{AnyComponent, Collider, Result, Vec2};
use godot::classes::collision_polygon_2d::BuildMode;
use godot::classes::{
    CapsuleShape2D, CircleShape2D, CollisionPolygon2D, ConcavePolygonShape2D, ConvexPolygonShape2D,
    RectangleShape2D, SegmentShape2D, SeparationRayShape2D, Shape2D, WorldBoundaryShape2D,
};
use godot::prelude::*;

use super::survey::Owner;
use crate::world::hosting::value::to_vec2;
use crate::world::level::to_affine;

/// A collider for each of the owner's shapes, or the reason why there is none.
pub(super) fn colliders(
    owner: &Owner,
    skew: Affine2,
    base: &Collider,
) -> Vec<Result<Box<dyn AnyComponent>>> {
    let frame = skew * to_affine(owner.transform);
    let base = Collider {
        disabled: owner.disabled,
        one_way: owner.one_way,
        ..base.clone()
    };
    // Godot's convex pieces would each report a contact of their own.
    if let Some(Ok(Some(whole))) = whole_polygon(owner).map(|it| it.collider(frame, &base)) {
        return vec![Ok(whole)];
    }
    let shapes = (owner.shapes.iter()).filter_map(|id| Gd::try_from_instance_id(*id).ok());
    let colliders = shapes
        .filter_map(figure)
        .map(|it| it.collider(frame, &base));
    colliders.filter_map(Result::transpose).collect()
}

fn whole_polygon(owner: &Owner) -> Option<Figure> {
    let node = Gd::<CollisionPolygon2D>::try_from_instance_id(owner.node?).ok()?;
    let is_split = owner.shapes.len() > 1 && node.get_build_mode() == BuildMode::SOLIDS;
    is_split.then(|| Figure::Polygon(points(&node.get_polygon())))
}

fn figure(shape: Gd<Shape2D>) -> Option<Figure> {
    Some(match_class! { shape,
        it @ RectangleShape2D => Figure::Box(to_vec2(it.get_size())),
        it @ CircleShape2D => Figure::Round { radius: it.get_radius(), height: 0.0 },
        it @ CapsuleShape2D => Figure::Round { radius: it.get_radius(), height: it.get_height() },
        it @ ConvexPolygonShape2D => Figure::Polygon(points(&it.get_points())),
        it @ ConcavePolygonShape2D => Figure::Segments(points(&it.get_segments())),
        it @ SegmentShape2D => Figure::Segments(vec![to_vec2(it.get_a()), to_vec2(it.get_b())]),
        it @ SeparationRayShape2D => Figure::Segments(vec![Vec2::ZERO, Vec2::Y * it.get_length()]),
        it @ WorldBoundaryShape2D => Figure::HalfPlane {
            normal: to_vec2(it.get_normal()),
            distance: it.get_distance(),
        },
        _ => return None,
    })
}

fn points(packed: &PackedVector2Array) -> Vec<Vec2> {
    packed.as_slice().iter().copied().map(to_vec2).collect()
}
