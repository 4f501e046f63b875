//! Finds the boxes that overlap among thousands that all move on every step.
//!
//! Building this takes two passes, which is several times faster than building a tree.

use glam::{IVec2, Vec2};
use rapier2d::parry::bounding_volume::{Aabb, BoundingVolume};

/// A box that covers more cells than this is compared with everything instead.
const MOST_CELLS: i64 = 64;

#[derive(Clone, Copy)]
struct Entry {
    bounds: Aabb,
    cell: IVec2,
    index: u32,
}

/// Boxes sorted into square cells, each into all the cells that it covers.
pub(super) struct Grid<'a> {
    boxes: &'a [Aabb],
    cells_per_pixel: f32,
    /// Where each bucket starts in `entries`. Cells far apart may share a bucket.
    starts: Vec<u32>,
    entries: Vec<Entry>,
    oversized: Vec<u32>,
}

impl<'a> Grid<'a> {
    pub fn new(boxes: &'a [Aabb]) -> Self {
        let mut sizes: Vec<f32> = boxes.iter().map(|it| it.extents().max_element()).collect();
        let typical = match sizes.len() {
            0 => 1.0,
            count => {
                *sizes
                    .select_nth_unstable_by(count * 3 / 4, f32::total_cmp)
                    .1
            }
        };
        let mut grid = Self {
            boxes,
            cells_per_pixel: (typical * 2.0).max(1.0).recip(),
            starts: vec![0; (boxes.len() * 2).next_power_of_two() + 1],
            entries: Vec::new(),
            oversized: Vec::new(),
        };
        let mut unsorted = Vec::with_capacity(boxes.len() * 3);
        for (index, bounds) in (0..).zip(boxes) {
            if !grid.for_cells(bounds, |cell| {
                unsorted.push(Entry {
                    bounds: *bounds,
                    cell,
                    index,
                })
            }) {
                grid.oversized.push(index);
            }
        }
        for entry in &unsorted {
            let bucket = grid.bucket(entry.cell);
            grid.starts[bucket] += 1;
        }
        let mut end = 0;
        for start in &mut grid.starts {
            end += *start;
            *start = end;
        }
        grid.entries.clone_from(&unsorted);
        for entry in unsorted.into_iter().rev() {
            let bucket = grid.bucket(entry.cell);
            grid.starts[bucket] -= 1;
            grid.entries[grid.starts[bucket] as usize] = entry;
        }
        grid
    }

    /// Visits the index of each box that overlaps `area`, once.
    pub fn search(&self, area: &Aabb, mut visit: impl FnMut(usize)) {
        let fits = self.for_cells(area, |cell| {
            for entry in self.entries_in(self.bucket(cell)) {
                if entry.cell == cell && self.meet_in(cell, area, &entry.bounds) {
                    visit(entry.index as usize);
                }
            }
        });
        let overlaps = |index: &usize| self.boxes[*index].intersects(area);
        match fits {
            true => self
                .oversized
                .iter()
                .map(|it| *it as usize)
                .filter(overlaps)
                .for_each(visit),
            false => (0..self.boxes.len()).filter(overlaps).for_each(visit),
        }
    }

    /// Visits each two boxes that overlap, once. The order depends on the boxes alone.
    pub fn pairs(&self, mut visit: impl FnMut(usize, usize)) {
        for bucket in 0..self.starts.len() - 1 {
            let mut rest = self.entries_in(bucket);
            while let Some(first) = rest.split_off_first() {
                for second in rest {
                    if first.cell == second.cell
                        && self.meet_in(first.cell, &first.bounds, &second.bounds)
                    {
                        visit(first.index as usize, second.index as usize);
                    }
                }
            }
        }
        for large in &self.oversized {
            for (other, bounds) in (0..).zip(self.boxes) {
                let is_seen = other <= *large && self.oversized.binary_search(&other).is_ok();
                if bounds.intersects(&self.boxes[*large as usize]) && !is_seen {
                    visit(*large as usize, other as usize);
                }
            }
        }
    }

    /// Two boxes can share several cells. They meet in the one where their overlap begins.
    #[inline]
    fn meet_in(&self, cell: IVec2, a: &Aabb, b: &Aabb) -> bool {
        let (start, end) = (a.mins.max(b.mins), a.maxs.min(b.maxs));
        (start.x <= end.x) & (start.y <= end.y) && self.cell(start) == cell
    }

    #[inline]
    fn entries_in(&self, bucket: usize) -> &[Entry] {
        &self.entries[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
    }

    /// Gives `false`, and visits nothing, when the box is oversized.
    #[inline]
    fn for_cells(&self, bounds: &Aabb, mut visit: impl FnMut(IVec2)) -> bool {
        let (first, last) = (self.cell(bounds.mins), self.cell(bounds.maxs));
        let span = last.as_i64vec2() - first.as_i64vec2() + 1;
        let fits = span.x.saturating_mul(span.y) <= MOST_CELLS;
        if fits {
            for y in first.y..=last.y {
                for x in first.x..=last.x {
                    visit(IVec2::new(x, y));
                }
            }
        }
        fits
    }

    /// Rounds towards zero, which is fast and only makes the cells on the axes twice as large.
    #[inline]
    fn cell(&self, point: Vec2) -> IVec2 {
        (point * self.cells_per_pixel).as_ivec2()
    }

    #[inline]
    fn bucket(&self, cell: IVec2) -> usize {
        cell.y.wrapping_mul(0x2F0B_4C47).wrapping_add(cell.x) as usize & (self.starts.len() - 2)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn any_box() -> impl Strategy<Value = Aabb> {
        let size = || prop_oneof![8 => 0.0..30.0_f32, 1 => 0.0..2000.0_f32];
        (-200.0..200.0_f32, -200.0..200.0_f32, size(), size())
            .prop_map(|(x, y, w, h)| Aabb::from_half_extents(Vec2::new(x, y), Vec2::new(w, h)))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

        #[test]
        fn finds_what_comparing_everything_finds(
            boxes in prop::collection::vec(any_box(), 0..80),
            area in any_box(),
        ) {
            let grid = Grid::new(&boxes);
            let (mut pairs, mut found) = (Vec::new(), Vec::new());
            grid.pairs(|a, b| pairs.push((a.min(b), a.max(b))));
            grid.search(&area, |index| found.push(index));
            pairs.sort_unstable();
            found.sort_unstable();

            let all = (0..boxes.len()).flat_map(|a| (a + 1..boxes.len()).map(move |b| (a, b)));
            let overlapping: Vec<_> = all.filter(|(a, b)| boxes[*a].intersects(&boxes[*b])).collect();
            let in_area: Vec<_> = (0..boxes.len()).filter(|it| boxes[*it].intersects(&area)).collect();
            prop_assert_eq!(pairs, overlapping);
            prop_assert_eq!(found, in_area);
        }
    }
}
