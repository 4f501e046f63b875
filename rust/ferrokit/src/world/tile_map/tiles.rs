//! Reads the collision polygons of a `TileMapLayer`.

use ferrokit_world::{ChainCollider, Collider, Terrain, Vec2};
use godot::classes::{TileMapLayer, TileSet, TileSetAtlasSource};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use crate::runtime::Misuse;
use crate::world::hosting::value::to_vec2;

/// One collision polygon of a tile, around the tile's centre.
struct Polygon {
    physics_layer: usize,
    points: Vec<Vec2>,
    one_way: bool,
}

/// The outlines of all tiles, in the layer's own space.
pub(super) fn outlines(layer: &Gd<TileMapLayer>) -> Vec<ChainCollider> {
    let Some(tile_set) = layer.get_tile_set().filter(|_| layer.is_enabled()) else {
        return Vec::new();
    };
    let physics_layers = 0..tile_set.get_physics_layers_count();
    let mut terrains: Vec<_> = physics_layers.clone().map(|_| Terrain::default()).collect();
    let (mut known, mut all_fit) = (FxHashMap::default(), true);
    for cell in layer.get_used_cells().iter_shared() {
        let tile = (
            layer.get_cell_source_id(cell),
            layer.get_cell_atlas_coords(cell),
            layer.get_cell_alternative_tile(cell),
        );
        let centre = to_vec2(layer.map_to_local(cell));
        for polygon in known
            .entry(tile)
            .or_insert_with(|| polygons(&tile_set, tile).unwrap_or_default())
        {
            let points = polygon.points.iter().map(|point| *point + centre);
            all_fit &= terrains[polygon.physics_layer].add(points, polygon.one_way);
        }
    }
    if !all_fit {
        let cause =
            "some tiles are more than a million pixels from the layer's origin, and do not collide";
        Misuse::new(cause, "Move the layer instead").report("KitTileMapCollider2D");
    }
    let chains =
        |(terrain, index): (Terrain, i32)| terrain.into_chains(&settings(&tile_set, index));
    terrains
        .into_iter()
        .zip(physics_layers)
        .flat_map(chains)
        .collect()
}

/// Gives `None` for a scene tile, or one that the set lacks.
fn polygons(
    tile_set: &Gd<TileSet>,
    (source, coords, alternative): (i32, Vector2i, i32),
) -> Option<Vec<Polygon>> {
    let source = tile_set
        .has_source(source)
        .then(|| tile_set.get_source(source))??;
    let atlas = source.try_cast::<TileSetAtlasSource>().ok()?;
    let exists = atlas.has_tile(coords) && atlas.has_alternative_tile(coords, alternative);
    let data = exists.then(|| atlas.get_tile_data(coords, alternative))??;

    let sign = |flag| if alternative & flag == 0 { 1.0 } else { -1.0 };
    let flip = Vec2::new(
        sign(TileSetAtlasSource::TRANSFORM_FLIP_H),
        sign(TileSetAtlasSource::TRANSFORM_FLIP_V),
    );
    let turn = |point: &Vector2| match alternative & TileSetAtlasSource::TRANSFORM_TRANSPOSE {
        0 => Vec2::new(point.x, point.y) * flip,
        _ => Vec2::new(point.y, point.x) * flip,
    };
    let mut polygons = Vec::new();
    for layer in 0..tile_set.get_physics_layers_count() {
        polygons.extend((0..data.get_collision_polygons_count(layer)).map(|index| {
            Polygon {
                physics_layer: layer as usize,
                points: data
                    .get_collision_polygon_points(layer, index)
                    .as_slice()
                    .iter()
                    .map(turn)
                    .collect(),
                one_way: data.is_collision_polygon_one_way(layer, index),
            }
        }));
    }
    Some(polygons)
}

fn settings(tile_set: &Gd<TileSet>, physics_layer: i32) -> Collider {
    let mut collider = Collider {
        collision_layer: tile_set.get_physics_layer_collision_layer(physics_layer),
        collision_mask: tile_set.get_physics_layer_collision_mask(physics_layer),
        ..Collider::default()
    };
    if let Some(material) = tile_set.get_physics_layer_physics_material(physics_layer) {
        let unit = |value: f32| {
            if value.is_nan() {
                0.0
            } else {
                value.clamp(0.0, 1.0)
            }
        };
        collider.friction = unit(material.get_friction());
        // Godot subtracts an absorbent material's bounce, which no collider can do.
        if !material.is_absorbent() {
            collider.restitution = unit(material.get_bounce());
        }
    }
    collider
}
