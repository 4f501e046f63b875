//! Reads the physics of a `TileSet` and its tiles.

use std::rc::Rc;

use ferrokit_world::level::Tile;
use ferrokit_world::{Collider, Vec2};
use godot::classes::{TileData, TileSet, TileSetAtlasSource};
use godot::prelude::*;

use crate::world::hosting::value::{to_asset, to_vec2};

/// One collision polygon of a tile, around the tile's centre.
#[derive(PartialEq)]
pub(super) struct Polygon {
    pub points: Vec<Vec2>,
    /// The fields of the collider that it becomes part of.
    pub surface: Collider,
}

pub(super) type Polygons = Rc<[Polygon]>;

/// Gives `None` for a scene tile, or one that the set lacks.
pub(super) fn tile_data(set: &Gd<TileSet>, tile: Tile) -> Option<Gd<TileData>> {
    let [source, x, y, alternative] = tile.0.map(i32::from);
    let source = set.has_source(source).then(|| set.get_source(source))??;
    let (atlas, coords) = (
        source.try_cast::<TileSetAtlasSource>().ok()?,
        Vector2i::new(x, y),
    );
    let exists = atlas.has_tile(coords) && atlas.has_alternative_tile(coords, alternative);
    exists.then(|| atlas.get_tile_data(coords, alternative))?
}

/// The id of each physics layer's material.
pub(super) fn materials(set: &Gd<TileSet>) -> impl Iterator<Item = Option<InstanceId>> {
    let material = |layer| set.get_physics_layer_physics_material(layer);
    (0..set.get_physics_layers_count()).map(move |layer| Some(material(layer)?.instance_id()))
}

/// The polygons that the set has for a tile.
pub(super) fn own_polygons(set: &Gd<TileSet>, tile: Tile) -> Polygons {
    let data = tile_data(set, tile);
    data.map_or_else(Polygons::default, |data| polygons(set, tile, &data))
}

/// The polygons in `data`, flipped and transposed as `tile` is.
pub(super) fn polygons(set: &Gd<TileSet>, tile: Tile, data: &Gd<TileData>) -> Polygons {
    let has = |flag| i32::from(tile.0[3]) & flag != 0;
    let flips = [
        TileSetAtlasSource::TRANSFORM_FLIP_H,
        TileSetAtlasSource::TRANSFORM_FLIP_V,
    ];
    let flip = Vec2::from_array(flips.map(|flag| if has(flag) { -1.0 } else { 1.0 }));
    let turn = |point: &Vector2| match has(TileSetAtlasSource::TRANSFORM_TRANSPOSE) {
        false => Vec2::new(point.x, point.y) * flip,
        true => Vec2::new(point.y, point.x) * flip,
    };
    let mut polygons = Vec::new();
    for layer in 0..set.get_physics_layers_count() {
        let material = set.get_physics_layer_physics_material(layer);
        for index in 0..data.get_collision_polygons_count(layer) {
            let points = data.get_collision_polygon_points(layer, index);
            let points = Vec::from_iter(points.as_slice().iter().map(turn));
            let surface = Collider {
                one_way: data.is_collision_polygon_one_way(layer, index),
                collision_layer: set.get_physics_layer_collision_layer(layer),
                collision_mask: set.get_physics_layer_collision_mask(layer),
                physics_material: to_asset(&material.to_variant()),
                constant_linear_velocity: to_vec2(data.get_constant_linear_velocity(layer)),
                surface_speed: data.get_constant_angular_velocity(layer) * radius(&points),
                ..Collider::default()
            };
            polygons.push(Polygon { points, surface });
        }
    }
    polygons.into()
}

/// How far the sides of a square or a wheel are from its middle.
fn radius(points: &[Vec2]) -> f32 {
    let [low, high] = [Vec2::min, Vec2::max].map(|it| points.iter().copied().reduce(it));
    (high.unwrap_or_default() - low.unwrap_or_default()).element_sum() / 4.0
}
