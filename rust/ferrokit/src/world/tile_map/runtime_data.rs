//! Asks a layer's script for the tile data that it changes at run time.
//!
//! Godot discards that data once it has used it, and lets no extension copy a `TileData`. So the
//! script is asked again, with a copy that is made in a scratch set.

use ferrokit_world::level::{Cell, Tile};
use godot::classes::{PlaceholderTexture2D, TileData, TileMapLayer, TileSet, TileSetAtlasSource};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use rustc_hash::FxHashMap;

use super::tile_set::{self, Polygons};

const WANTS_TO: &str = "_use_tile_data_runtime_update";
const UPDATES: &str = "_tile_data_runtime_update";

pub(super) fn is_used(layer: &Gd<TileMapLayer>) -> bool {
    layer.has_method(WANTS_TO) && layer.has_method(UPDATES)
}

/// The polygons of each cell, or `None` where the script leaves its tile alone. This runs the game's code.
pub(super) fn ask(
    layer: &Gd<TileMapLayer>,
    set: &Gd<TileSet>,
    cells: Vec<(Cell, Tile)>,
) -> Vec<(Cell, Option<Polygons>)> {
    let call = |method: &str, arguments: &[Variant]| {
        let layer = layer.is_instance_valid().then(|| layer.clone());
        layer.and_then(|mut it| it.try_call(method, arguments).ok())
    };
    let mut scratch = None;
    let mut polygons = |cell: Cell, tile: Tile| {
        let coords = Vector2i::from_array(cell).to_variant();
        tile_set::tile_data(set, tile)?;
        call(WANTS_TO, std::slice::from_ref(&coords)).filter(Variant::booleanize)?;
        let scratch = scratch.get_or_insert_with(|| Scratch::like(set));
        let copy = scratch.copy(tile, &tile_set::tile_data(set, tile)?)?;
        call(UPDATES, &[coords, copy.to_variant()])?;
        let is_intact = copy.is_instance_valid()
            && scratch.set.get_physics_layers_count() == set.get_physics_layers_count();
        is_intact.then(|| tile_set::polygons(set, tile, &copy))
    };
    let answers = cells
        .into_iter()
        .map(|(cell, tile)| (cell, polygons(cell, tile)));
    answers.collect()
}

type Properties = Vec<(StringName, Variant)>;

/// A set with the layers of another, and one tile whose alternative is the copy.
struct Scratch {
    set: Gd<TileSet>,
    atlas: Gd<TileSetAtlasSource>,
    originals: FxHashMap<Tile, Properties>,
}

impl Scratch {
    fn like(original: &Gd<TileSet>) -> Self {
        let mut set = TileSet::new_gd();
        let is_layer = |name: &str| name.contains("_layer_") || name.starts_with("terrain_set_");
        for (name, value) in stored(&original.clone().upcast(), is_layer) {
            set.set(&name, &value);
        }
        // Layers with no stored property are not made on the way.
        while set.get_physics_layers_count() < original.get_physics_layers_count() {
            set.add_physics_layer();
        }
        let (mut atlas, mut texture) =
            (TileSetAtlasSource::new_gd(), PlaceholderTexture2D::new_gd());
        texture.set_size(atlas.get_texture_region_size().to_vector2());
        atlas.set_use_texture_padding(false);
        atlas.set_texture(&texture);
        set.add_source(&atlas);
        atlas.create_tile(Vector2i::ZERO);
        Self {
            set,
            atlas,
            originals: FxHashMap::default(),
        }
    }

    /// Frees the last copy.
    fn copy(&mut self, tile: Tile, original: &Gd<TileData>) -> Option<Gd<TileData>> {
        const COPY: i32 = 1;
        let (atlas, coords) = (&mut self.atlas, Vector2i::ZERO);
        if atlas.has_alternative_tile(coords, COPY) {
            atlas.remove_alternative_tile(coords, COPY);
        }
        let alternative = atlas.create_alternative_tile_ex(coords);
        alternative.alternative_id_override(COPY).done();
        let mut copy = atlas.get_tile_data(coords, COPY)?;
        let read = || stored(&original.clone().upcast(), |name| name != "script");
        for (name, value) in self.originals.entry(tile).or_insert_with(read).iter() {
            copy.set(name, value);
        }
        Some(copy)
    }
}

/// Those of the properties that a file would hold whose names pass a test.
fn stored(object: &Gd<Object>, is_wanted: impl Fn(&str) -> bool) -> Properties {
    let property = |info: VarDictionary| {
        let usage: PropertyUsageFlags = info.get("usage")?.try_to().ok()?;
        let name = info.get("name")?.to_string();
        (usage.is_set(PropertyUsageFlags::STORAGE) && is_wanted(&name))
            .then(|| (StringName::from(&name), object.get(&name)))
    };
    let list = object.get_property_list();
    list.iter_shared().filter_map(property).collect()
}
