//! Finds the heights of what Godot y-sorts among a world's sprites.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ferrokit_world::{Barriers, Rows};
use godot::classes::tile_set::{TileOffsetAxis, TileShape};
use godot::classes::{CanvasItem, TileMapLayer, TileSet, TileSetAtlasSource};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use crate::world::level::Subscription;

/// Rows at a height of 0 that repeat after one pixel.
const EVERY_PIXEL: (f32, f32) = (0.0, 1.0);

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
    pub fn find(&mut self, lineage: &[Gd<CanvasItem>], snaps: bool) -> Barriers {
        let is_current = |it: &Origins| !it.was_edited.load(Ordering::Relaxed);
        (self.tile_sets).retain(|id, it| id.lookup_validity() && is_current(it));
        let drawn_at = |item: &Gd<CanvasItem>| {
            let mut place = item.get_transform();
            if snaps {
                place.origin = (place.origin + Vector2::splat(0.5)).floor();
            }
            place
        };
        // Godot sorts all that is below the topmost of the y-sorted nodes together.
        let (world, mut root, mut to_world) = (&lineage[0], &lineage[0], Transform2D::IDENTITY);
        for parent in lineage[1..].iter().take_while(|it| it.is_y_sort_enabled()) {
            let place = drawn_at(root);
            // The heights of a world that is turned have no order in its parent.
            if place.a.y != 0.0 || place.b.y <= 0.0 || place.determinant() == 0.0 {
                break;
            }
            (root, to_world) = (parent, to_world * place.affine_inverse());
        }
        let mut barriers = Barriers::default();
        let mut unvisited = vec![(root.clone(), to_world)];
        while let Some((node, place)) = unvisited.pop() {
            // What is at one height is drawn in the order of the tree.
            let is_earlier = root != world && world.is_greater_than(&node);
            if node != *world {
                let y = place.origin.y;
                barriers
                    .heights
                    .push(if is_earlier { y.next_down() } else { y });
            }
            if !node.is_y_sort_enabled() {
                continue;
            }
            let rows = match node.clone().try_cast::<TileMapLayer>() {
                Ok(layer) => self.rows_of(&layer, snaps),
                // The sprites of another world can be at any height.
                Err(_) if node != *world && node.is_class("KitWorld2D") => vec![EVERY_PIXEL],
                Err(_) => Vec::new(),
            };
            let rows = rows.into_iter().map(|(height, spacing)| Rows {
                height: (place * Vector2::new(0.0, height)).y,
                spacing: (spacing * place.b.y).abs(),
                is_earlier,
            });
            barriers.rows.extend(rows.filter(|it| it.spacing > 0.0));
            let children = node.get_children_ex().include_internal(true).done();
            let children = (children.iter_shared()).filter_map(|it| it.try_cast().ok());
            let shown = children.filter(|it: &Gd<CanvasItem>| may_draw(it) && it.is_visible());
            unvisited.extend(shown.map(|it| (it.clone(), place * drawn_at(&it))));
        }
        barriers.heights.sort_by(f32::total_cmp);
        barriers
    }

    /// Every height at which the layer could have a tile, each with the distance at which it repeats.
    /// No signal tells where the layer has one.
    fn rows_of(&mut self, layer: &Gd<TileMapLayer>, snaps: bool) -> Vec<(f32, f32)> {
        let Some(tile_set) = layer.get_tile_set() else {
            return Vec::new();
        };
        let height = tile_set.get_tile_size().y as f32;
        let overlap = match (tile_set.get_tile_shape(), tile_set.get_tile_offset_axis()) {
            (TileShape::SQUARE, _) => 1.0,
            (TileShape::ISOMETRIC, _) | (_, TileOffsetAxis::VERTICAL) => 0.5,
            (TileShape::HEXAGON, _) => 0.75,
            _ => 1.0,
        };
        let spacing = height * overlap;
        if snaps && spacing.fract() != 0.0 {
            return vec![EVERY_PIXEL];
        }
        let centre = if snaps {
            (height / 2.0).ceil()
        } else {
            height / 2.0
        };
        let first = centre + layer.get_y_sort_origin() as f32;
        let known = self.tile_sets.entry(tile_set.instance_id());
        let origins = &known.or_insert_with(|| Origins::of(&tile_set)).origins;
        Vec::from_iter(origins.iter().map(|it| (first + *it as f32, spacing)))
    }
}

/// A `KitEntity2D` with no script and no children draws nothing, so it need not split a batch.
fn may_draw(item: &Gd<CanvasItem>) -> bool {
    item.get_child_count() > 0 || item.get_script().is_some() || !item.is_class("KitEntity2D")
}
