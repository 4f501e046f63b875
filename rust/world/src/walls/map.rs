//! Remembers where the resting walls of one mask are, and above all where they are not.
//!
//! It is filled as it is asked. What it holds changes how long an answer takes, never the answer.

use glam::{IVec2, Vec2};
use rapier2d::parry::bounding_volume::{Aabb, BoundingVolume};
use rustc_hash::FxHashMap;

use super::Piece;

/// In pixels.
const CELL: f32 = 16.0;

/// A block is this many cells wide and high.
const BLOCK: i32 = 16;

/// In pixels: how far around itself a cell knows the pieces, and how far a block does.
const CELL_REACH: f32 = 24.0;
const BLOCK_REACH: f32 = 64.0;

/// The least and the greatest width of the table of open areas, in cells.
const TABLE_SIDES: (usize, usize) = (64, 1024);

pub(super) const NOWHERE: Aabb = Aabb {
    mins: Vec2::MAX,
    maxs: Vec2::MIN,
};

/// The cell that a point is in, or any cell for one that is more than 60 million pixels out.
#[inline(always)]
fn cell_of(point: Vec2) -> IVec2 {
    // A sum of this size has no digits left for a fraction, which rounds far faster than a cast.
    const WHOLE: f32 = (3 << 22) as f32;
    let round = |it: f32| (((it / CELL - 0.5) + WHOLE).to_bits()).wrapping_sub(WHOLE.to_bits());
    IVec2::new(round(point.x) as i32, round(point.y) as i32)
}

#[inline(always)]
pub(super) fn contains(outer: &Aabb, inner: &Aabb) -> bool {
    (outer.mins.x <= inner.mins.x)
        & (outer.mins.y <= inner.mins.y)
        & (outer.maxs.x >= inner.maxs.x)
        & (outer.maxs.y >= inner.maxs.y)
}

fn area_of(first: IVec2, cells: i32, reach: f32) -> Aabb {
    let corner = first.as_vec2() * CELL;
    Aabb::new(corner - reach, corner + (cells as f32 * CELL + reach))
}

fn block_area(block: IVec2) -> Aabb {
    area_of(block * BLOCK, BLOCK, BLOCK_REACH)
}

#[derive(Clone, Copy)]
struct Cell {
    /// An area at the cell that no piece reaches into.
    open: Aabb,
    /// Where its part of the block's `near` starts and ends.
    near: [u32; 2],
}

#[derive(Default)]
struct Block {
    pieces: Vec<Piece>,
    /// Empty in a block with no pieces.
    cells: Vec<Option<Cell>>,
    /// The bounds and the indices of the pieces that are near each cell.
    near: Vec<(Aabb, u32)>,
}

impl Block {
    /// Works out a cell for a circle at `point`, which picks the side of a wall that divides it.
    fn survey(&mut self, cell: IVec2, point: Vec2, mut open: Aabb) -> Cell {
        let (own, around) = (area_of(cell, 1, 0.0), area_of(cell, 1, CELL_REACH));
        let first = self.near.len();
        let near = ((0..).zip(&self.pieces)).filter(|(_, it)| it.bounds.intersects(&around));
        self.near.extend(near.map(|(index, it)| (it.bounds, index)));

        // The near ones come first, since they hide most of the others.
        let near = (self.near[first..].iter()).map(|(_, index)| &self.pieces[*index as usize]);
        for piece in near.chain(&self.pieces) {
            if piece.bounds.intersects(&open) {
                open = cut(open, piece, &own, point);
            }
        }
        Cell {
            open,
            near: [first as u32, self.near.len() as u32],
        }
    }
}

/// The part of an area around `point` that a piece leaves open, with as much of the cell as may be.
fn cut(mut open: Aabb, piece: &Piece, cell: &Aabb, point: Vec2) -> Aabb {
    let Aabb { mins, maxs } = piece.bounds;
    let cuts = (0..2).filter_map(|axis| match point[axis] {
        it if it < mins[axis] => Some((mins[axis] - cell.maxs[axis], axis)),
        it if it > maxs[axis] => Some((cell.mins[axis] - maxs[axis], axis)),
        _ => None,
    });
    match cuts.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((_, axis)) if point[axis] < mins[axis] => open.maxs[axis] = mins[axis].next_down(),
        Some((_, axis)) => open.mins[axis] = maxs[axis].next_up(),
        // A slanted piece has far larger bounds than it needs. This square fits into the gap.
        None => {
            let gap = piece.gap(point.into(), 0.0).distance as f32;
            let half = gap * 0.7 - point.abs().max_element() * f32::EPSILON;
            open.mins = open.mins.max(point - half);
            open.maxs = open.maxs.min(point + half);
        }
    }
    open
}

pub(super) struct Map {
    pub mask: u32,
    /// Each cell's open area. Cells far apart share an entry, which needs no key: whichever area is
    /// there, what lies inside it is clear.
    table: Vec<Aabb>,
    side: usize,
    blocks: FxHashMap<IVec2, Block>,
}

impl Map {
    pub fn new(mask: u32) -> Self {
        Self {
            mask,
            table: vec![NOWHERE; TABLE_SIDES.0 * TABLE_SIDES.0],
            side: TABLE_SIDES.0,
            blocks: FxHashMap::default(),
        }
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// An area that is known to hold no piece, and that is likely to be around a point.
    #[inline(always)]
    pub fn open_area(&self, point: Vec2) -> Aabb {
        self.table[entry_of(cell_of(point), self.side)]
    }

    /// Visits the pieces that may reach into an area around `point`, or tells that the area is too
    /// large for that. `find` lists the pieces in a block's area.
    #[inline]
    pub fn visit(
        &mut self,
        point: Vec2,
        area: &Aabb,
        find: impl FnOnce(&Aabb) -> Vec<Piece>,
        visit: &mut impl FnMut(&Piece),
    ) -> bool {
        let cell = cell_of(point);
        if contains(&self.open_area(point), area) {
            return true;
        }
        let key = cell >> BLOCK.ilog2();
        let whole = block_area(key);
        if !contains(&whole, area) {
            return false;
        }
        if self.blocks.len() * (BLOCK * BLOCK) as usize > self.table.len()
            && self.side < TABLE_SIDES.1
        {
            self.side *= 2;
            self.table = vec![NOWHERE; self.side * self.side];
        }
        let block = self.blocks.entry(key).or_insert_with(|| {
            let pieces = find(&whole);
            let cells = if pieces.is_empty() { 0 } else { BLOCK * BLOCK };
            Block {
                pieces,
                cells: vec![None; cells as usize],
                near: Vec::new(),
            }
        });
        let (entry, index) = (entry_of(cell, self.side), entry_of(cell, BLOCK as usize));
        let known = match block.cells.get(index) {
            None => {
                self.table[entry] = whole;
                return true;
            }
            Some(Some(known)) => *known,
            Some(None) => {
                let new = block.survey(cell, point, whole);
                *block.cells[index].insert(new)
            }
        };
        self.table[entry] = known.open;
        if contains(&area_of(cell, 1, CELL_REACH), area) {
            let near = &block.near[known.near[0] as usize..known.near[1] as usize];
            let near = near.iter().filter(|(bounds, _)| bounds.intersects(area));
            near.for_each(|(_, index)| visit(&block.pieces[*index as usize]));
        } else {
            (block.pieces.iter().filter(|it| it.bounds.intersects(area))).for_each(visit);
        }
        true
    }

    /// Forgets what it knew of an area whose walls have changed.
    pub fn forget(&mut self, area: &Aabb) {
        let Self { table, side, .. } = self;
        let mut clear = |key: IVec2| {
            for y in 0..BLOCK {
                let first = entry_of(key * BLOCK + IVec2::new(0, y), *side);
                table[first..first + BLOCK as usize].fill(NOWHERE);
            }
        };
        let block = |point: Vec2| (point / (CELL * BLOCK as f32)).floor().as_ivec2();
        let reach = BLOCK_REACH + CELL;
        let (first, last) = (block(area.mins - reach), block(area.maxs + reach));
        let span = (last.as_i64vec2() - first.as_i64vec2() + 1).element_product();
        if span > self.blocks.len() as i64 {
            let gone = (self.blocks).extract_if(|key, _| block_area(*key).intersects(area));
            return gone.for_each(|(key, _)| clear(key));
        }
        for y in first.y..=last.y {
            for key in (first.x..=last.x).map(|x| IVec2::new(x, y)) {
                if block_area(key).intersects(area) && self.blocks.remove(&key).is_some() {
                    clear(key);
                }
            }
        }
    }
}

/// The place of a cell in a square table that repeats, and whose side is a power of two.
#[inline(always)]
fn entry_of(cell: IVec2, side: usize) -> usize {
    (cell.y as usize & (side - 1)) * side + (cell.x as usize & (side - 1))
}

/// The layers of the moving walls that may be near each place. It is made anew whenever they move.
#[derive(Default)]
pub(crate) struct Traffic {
    layers: u32,
    /// For each two by two cells. Like the table of open areas, it repeats.
    table: Vec<u32>,
}

impl Traffic {
    const SIDE: usize = 128;

    /// In pixels: a circle that gets further than this counts as near to everything.
    const REACH: f32 = 32.0;

    pub fn of(walls: impl Iterator<Item = (u32, Aabb)>) -> Self {
        let mut traffic = Self::default();
        for (layer, bounds) in walls {
            traffic.layers |= layer;
            traffic.table.resize(Self::SIDE * Self::SIDE, 0);
            let area = bounds.loosened(Self::REACH + 1.0);
            if area.mins.abs().max(area.maxs.abs()).max_element() > 1e7 {
                traffic.table.iter_mut().for_each(|it| *it |= layer);
                continue;
            }
            let [first, last] = [area.mins, area.maxs].map(|it| cell_of(it) >> 1_i32);
            for y in (first.y..=last.y).take(Self::SIDE) {
                for x in (first.x..=last.x).take(Self::SIDE) {
                    traffic.table[entry_of(IVec2::new(x, y), Self::SIDE)] |= layer;
                }
            }
        }
        traffic
    }

    /// Whether one in `mask` may be within `reach` of a point, along each axis.
    #[inline(always)]
    pub fn is_near(&self, point: Vec2, reach: f32, mask: u32) -> bool {
        self.layers & mask != 0
            && (reach > Self::REACH
                || self.table[entry_of(cell_of(point) >> 1_i32, Self::SIDE)] & mask != 0)
    }
}
