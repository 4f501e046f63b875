//! Finds the cells of a `TileMapLayer` that have changed, for which Godot has no signal.

use ferrokit_world::level::{Cell, Cells, Tile};
use godot::classes::TileMapLayer;
use godot::prelude::*;
use rustc_hash::FxHashMap;

/// `tile_map_data` is a version of two bytes, and then six numbers of two bytes for each cell: its
/// coordinates and its tile.
type Record = [u8; 12];

/// How many records are compared at once, before any is looked at by itself.
const RUN: usize = 256;

/// Compares a layer's `tile_map_data` with what it last was.
#[derive(Default)]
pub(super) struct Scanner {
    data: PackedByteArray,
    /// Whether the layer had cells whose coordinates that data is too narrow for.
    was_wide: bool,
}

impl Scanner {
    /// The tile of each cell that may differ from `known`.
    pub fn scan(&mut self, layer: &Gd<TileMapLayer>, known: &Cells) -> FxHashMap<Cell, Tile> {
        let old = std::mem::replace(&mut self.data, layer.get_tile_map_data_as_array());
        if old.as_slice() == self.data.as_slice() {
            return FxHashMap::default();
        }
        let changes = differences(records(&old), records(&self.data));
        // Godot looks at every cell to find their extent, which erasing cannot have widened.
        if !self.was_wide && changes.values().all(|tile| *tile == Tile::NONE) {
            return changes;
        }
        let narrow = Rect2i::from_components(-0x8000, -0x8000, 0x10000, 0x10000);
        let is_wide = !narrow.encloses(layer.get_used_rect());
        if !(std::mem::replace(&mut self.was_wide, is_wide) || is_wide) {
            return changes;
        }
        let tile = |cell: Vector2i| {
            let Vector2i { x, y } = layer.get_cell_atlas_coords(cell);
            let source = layer.get_cell_source_id(cell);
            let numbers = [source, x, y, layer.get_cell_alternative_tile(cell)];
            (cell.to_array(), Tile(numbers.map(|it| it as i16)))
        };
        let erased = known.all().map(|(cell, _)| (cell, Tile::NONE));
        (erased.chain(layer.get_used_cells().iter_shared().map(tile))).collect()
    }
}

fn records(data: &PackedByteArray) -> &[Record] {
    data.as_slice().get(2..).unwrap_or_default().as_chunks().0
}

/// Godot keeps its cells in the order in which they were first set, so one pass finds the few that
/// differ. In any other order it finds more than it needs to.
fn differences(old: &[Record], mut new: &[Record]) -> FxHashMap<Cell, Tile> {
    let mut changes = FxHashMap::default();
    for run in old.chunks(RUN) {
        if new.as_flattened().starts_with(run.as_flattened()) {
            new = &new[run.len()..];
            continue;
        }
        for record in run {
            let Some((next, rest)) = new.split_first().filter(|it| it.0[..4] == record[..4]) else {
                changes.insert(decode(record).0, Tile::NONE);
                continue;
            };
            changes.extend((next != record).then(|| decode(next)));
            new = rest;
        }
    }
    changes.extend(new.iter().map(decode));
    changes
}

fn decode(record: &Record) -> (Cell, Tile) {
    let [x, y, tile @ ..]: [i16; 6] =
        std::array::from_fn(|at| i16::from_le_bytes([record[2 * at], record[2 * at + 1]]));
    ([x.into(), y.into()], Tile(tile))
}
