//! The cells of a tile layer, by chunk, and how they differ from those that it began with.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

/// A chunk is this many cells wide and high.
const CHUNK_SIDE: i32 = 16;

/// The coordinates of a cell.
pub type Cell = [i32; 2];

/// The coordinates of a chunk.
pub type Chunk = [i32; 2];

/// What a cell holds: the id of a source, two atlas coordinates, and the id of an alternative.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Tile(pub [i16; 4]);

impl Tile {
    /// What an empty cell holds.
    pub const NONE: Self = Self([-1; 4]);
}

/// The tile of each cell that no longer holds its first one. A copy takes constant time.
pub type Edits = Arc<BTreeMap<Cell, Tile>>;

/// The edits of each layer, by the UUID of its entity.
pub type LayerEdits = Vec<(Uuid, Edits)>;

/// A copy of a layer's cells.
#[derive(Default)]
pub struct Cells {
    chunks: BTreeMap<Chunk, BTreeMap<Cell, Tile>>,
    edits: Edits,
    /// The first tile of each cell in `edits`.
    originals: BTreeMap<Cell, Tile>,
}

impl Cells {
    /// Starts from these cells, with no edits.
    pub fn new(cells: impl IntoIterator<Item = (Cell, Tile)>) -> Self {
        let mut new = Self::default();
        for (cell, tile) in cells {
            new.replace(cell, tile);
        }
        new
    }

    /// The chunk that a cell lies in.
    pub fn chunk_of(cell: Cell) -> Chunk {
        cell.map(|it| it.div_euclid(CHUNK_SIDE))
    }

    /// The cells of a chunk that hold a tile.
    pub fn within(&self, chunk: Chunk) -> impl Iterator<Item = (Cell, Tile)> {
        let cells = self.chunks.get(&chunk).into_iter().flatten();
        cells.map(|(cell, tile)| (*cell, *tile))
    }

    /// The chunks that hold a tile.
    pub fn chunks(&self) -> impl Iterator<Item = Chunk> {
        self.chunks.keys().copied()
    }

    /// All cells that hold a tile.
    pub fn all(&self) -> impl Iterator<Item = (Cell, Tile)> {
        self.chunks().flat_map(|chunk| self.within(chunk))
    }

    /// Notes an edit, and tells whether it changed the cell.
    pub fn set(&mut self, cell: Cell, tile: Tile) -> bool {
        let old = self.replace(cell, tile);
        if old == tile {
            return false;
        }
        let edits = Arc::make_mut(&mut self.edits);
        if *self.originals.entry(cell).or_insert(old) == tile {
            self.originals.remove(&cell);
            edits.remove(&cell);
        } else {
            edits.insert(cell, tile);
        }
        true
    }

    /// How it differs from the cells that it began with.
    pub fn edits(&self) -> Edits {
        self.edits.clone()
    }

    /// The cells to set so that its edits become `edits`.
    pub fn way_to(&self, edits: &Edits) -> Vec<(Cell, Tile)> {
        if Arc::ptr_eq(edits, &self.edits) {
            return Vec::new();
        }
        let undone = (self.originals.iter()).filter(|(cell, _)| !edits.contains_key(*cell));
        let redone = (edits.iter()).filter(|(cell, tile)| self.edits.get(*cell) != Some(tile));
        (undone.chain(redone).map(|(cell, tile)| (*cell, *tile))).collect()
    }

    fn replace(&mut self, cell: Cell, tile: Tile) -> Tile {
        let chunk = Self::chunk_of(cell);
        let cells = self.chunks.entry(chunk).or_default();
        let old = match tile {
            Tile::NONE => cells.remove(&cell),
            _ => cells.insert(cell, tile),
        };
        if cells.is_empty() {
            self.chunks.remove(&chunk);
        }
        old.unwrap_or(Tile::NONE)
    }
}
