//! Finds the heights of what Godot y-sorts among a world's sprites.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ferrokit_world::{Barriers, Rows};
use godot::classes::tile_set::{TileOffsetAxis, TileShape};
use godot::classes::{CanvasItem, TileMapLayer, TileSet, TileSetAtlasSource};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use crate::world::level::Subscription;

/// The different `y_sort_origin`s of a tile set's tiles.
struct Origins {
    origins: Vec<i32>,
    was_edited: Arc<AtomicBool>,
    _subscription: Subscription,
}

impl Origins {
    fn of(tile_set: &Gd<TileSet>) -> Self {
        let sources = (0..tile_set.get_source_count())
            .filter_map(|it| tile_set.get_source(tile_set.get_source_id(it)))
            .filter_map(|it| it.try_cast::<TileSetAtlasSource>().ok());
        let mut origins = Vec::new();
        for source in sources {
            for tile in (0..source.get_tiles_count()).map(|it| source.get_tile_id(it)) {
                let alternatives = (0..source.get_alternative_tiles_count(tile)).filter_map(|it| {
                    source.get_tile_data(tile, source.get_alternative_tile_id(tile, it))
                });
                origins.extend(alternatives.map(|it| it.get_y_sort_origin()));
            }
        }
        origins.sort_unstable();
        origins.dedup();
        let was_edited = Arc::<AtomicBool>::default();
        let flag = was_edited.clone();
        let on_change = move || flag.store(true, Ordering::Relaxed);
        Self {
            origins,
            was_edited,
            _subscription: Subscription::new(tile_set.clone().upcast(), on_change),
        }
    }
}

#[derive(Default)]
pub(super) struct BarrierFinder {
    tile_sets: FxHashMap<InstanceId, Origins>,
}

impl BarrierFinder {
    /// `lineage` is the world's node and its ancestors.
    pub fn find(&mut self, lineage: &[Gd<CanvasItem>]) -> Barriers {
        let is_current = |it: &Origins| !it.was_edited.load(Ordering::Relaxed);
        (self.tile_sets).retain(|id, it| id.lookup_validity() && is_current(it));
        // Godot sorts all that is below the topmost of the y-sorted nodes together.
        let (world, mut root, mut to_world) = (&lineage[0], &lineage[0], Transform2D::IDENTITY);
        for parent in lineage[1..].iter().take_while(|it| it.is_y_sort_enabled()) {
            let place = root.get_transform();
            // The heights of a world that is turned have no order in its parent.
            if place.a.y != 0.0 || place.b.y <= 0.0 || place.determinant() == 0.0 {
                break;
            }
            (root, to_world) = (parent, to_world * place.affine_inverse());
        }
        let mut barriers = Barriers::default();
        let mut unvisited = vec![(root.clone(), to_world)];
        while let Some((node, place)) = unvisited.pop() {
            if node != *world {
                barriers.heights.push(place.origin.y);
            }
            if !node.is_y_sort_enabled() {
                continue;
            }
            if let Ok(layer) = node.clone().try_cast::<TileMapLayer>() {
                self.add_rows(&layer, place, &mut barriers.rows);
            } else if node != *world && node.is_class("KitWorld2D") {
                // Its sprites can be at any height.
                barriers.rows.push(Rows {
                    height: 0.0,
                    spacing: 1.0,
                });
            }
            let children = node.get_children_ex().include_internal(true).done();
            let children = (children.iter_shared()).filter_map(|it| it.try_cast().ok());
            let shown = children.filter(|it: &Gd<CanvasItem>| may_draw(it) && it.is_visible());
            unvisited.extend(shown.map(|it| (it.clone(), place * it.get_transform())));
        }
        barriers.heights.sort_by(f32::total_cmp);
        barriers
    }

    /// Every height at which the layer could have a tile. No signal tells where it has one.
    fn add_rows(&mut self, layer: &Gd<TileMapLayer>, place: Transform2D, rows: &mut Vec<Rows>) {
        let Some(tile_set) = layer.get_tile_set() else {
            return;
        };
        let height = tile_set.get_tile_size().y as f32;
        let overlap = match (tile_set.get_tile_shape(), tile_set.get_tile_offset_axis()) {
            (TileShape::SQUARE, _) => 1.0,
            (TileShape::ISOMETRIC, _) | (_, TileOffsetAxis::VERTICAL) => 0.5,
            (TileShape::HEXAGON, _) => 0.75,
            _ => 1.0,
        };
        let spacing = (height * overlap * place.b.y).abs();
        let known = self.tile_sets.entry(tile_set.instance_id());
        for origin in &known.or_insert_with(|| Origins::of(&tile_set)).origins {
            let y = height / 2.0 + *origin as f32 + layer.get_y_sort_origin() as f32;
            let height = (place * Vector2::new(0.0, y)).y;
            rows.extend((spacing > 0.0).then_some(Rows { height, spacing }));
        }
    }
}

/// A `KitEntity2D` with no script and no children draws nothing, so it need not split a batch.
fn may_draw(item: &Gd<CanvasItem>) -> bool {
    item.get_child_count() > 0 || item.get_script().is_some() || !item.is_class("KitEntity2D")
}
