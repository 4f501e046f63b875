//! Finds the boxes that overlap among thousands that all move on every step.
//!
//! Boxes of one kind and about one size form a level, whose cells are as large as they are. So a
//! box has few cells to look in, however the sizes are mixed. Sorting a level takes two passes, which
//! is several times faster than building a tree.

use std::hash::Hash;
use std::ops::Range;

use glam::{I64Vec2, Vec2};
use rapier2d::parry::bounding_volume::Aabb;
use rustc_hash::FxHashMap;

/// More boxes than this in one cell are a pile. A tight crowd has up to five there.
const PILE: usize = 32;

#[derive(Clone, Copy)]
struct Entry {
    bounds: Aabb,
    /// The row of the cell that holds its upper left corner.
    row: u32,
    index: u32,
}

/// The boxes of one kind, of which none is twice as large as another.
struct Level<K> {
    kind: K,
    /// No box is wider or higher than this, and a cell is as large.
    size: f32,
    cells_per_pixel: f64,
    entries: Vec<Entry>,
    /// Where each bucket starts in `entries`, once those are sorted. The cells of a row have buckets
    /// that follow each other, and cells far apart may share one.
    starts: Vec<u32>,
}

/// Boxes, each of a kind that decides which others it can meet. They are numbered as they are given.
pub(crate) struct Grid<K> {
    levels: Vec<Level<K>>,
}

impl<K: Copy + Eq + Hash> Grid<K> {
    pub fn new(boxes: impl Iterator<Item = (K, Aabb)>) -> Self {
        let (mut levels, mut numbers) = (Vec::<Level<K>>::new(), FxHashMap::default());
        let mut last = None;
        for (index, (kind, bounds)) in (0..).zip(boxes) {
            // A little more, so that rounding moves no box by two cells, nor a round size to another level.
            let size = bounds.extents().max_element().max(1.0) * 1.01;
            let key = (kind, size.to_bits() >> (f32::MANTISSA_DIGITS - 1));
            let number = match last {
                Some((known, number)) if known == key => number,
                _ => *numbers.entry(key).or_insert_with(|| {
                    levels.push(Level::new(kind));
                    levels.len() - 1
                }),
            };
            last = Some((key, number));
            let level = &mut levels[number];
            level.size = level.size.max(size);
            level.entries.push(Entry {
                bounds,
                row: 0,
                index,
            });
        }
        Self { levels }
    }

    /// Takes out the boxes that lie too many on one spot to compare each two, and gives each such pile.
    pub fn take_piles(&mut self) -> Vec<Vec<usize>> {
        let levels = self.levels.iter_mut().filter(|it| it.entries.len() > PILE);
        levels.flat_map(Level::take_piles).collect()
    }

    /// Visits each two boxes that overlap and whose kinds `meet`, once. The order depends on the boxes
    /// alone.
    pub fn pairs(&mut self, meet: impl Fn(K, K) -> bool, mut visit: impl FnMut(usize, usize)) {
        let mut rest = &mut self.levels[..];
        while let Some(own) = rest.split_off_first_mut() {
            let kind = own.kind;
            if meet(kind, kind) {
                own.pairs(&mut visit);
            }
            for other in rest.iter_mut().filter(|it| meet(kind, it.kind)) {
                match own.cost_to_search(other) <= other.cost_to_search(own) {
                    true => own.search(&other.entries, &mut visit),
                    false => other.search(&own.entries, &mut visit),
                }
            }
        }
    }
}

impl<K> Level<K> {
    fn new(kind: K) -> Self {
        Self {
            kind,
            size: 0.0,
            cells_per_pixel: 0.0,
            entries: Vec::new(),
            starts: Vec::new(),
        }
    }

    fn sort(&mut self) {
        if !self.starts.is_empty() {
            return;
        }
        self.cells_per_pixel = f64::from(self.size).recip();
        self.starts = vec![0; (self.entries.len() * 2).max(8).next_power_of_two() + 1];
        let mut unsorted = self.entries.clone();
        let place = |entry: &mut Entry| {
            let cell = self.cell(entry.bounds.mins);
            entry.row = cell.y as u32;
            self.bucket(cell) as u32
        };
        let buckets = Vec::from_iter(unsorted.iter_mut().map(place));
        (buckets.iter()).for_each(|it| self.starts[*it as usize] += 1);
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        for (entry, bucket) in unsorted.into_iter().zip(buckets).rev() {
            let start = &mut self.starts[bucket as usize];
            *start -= 1;
            self.entries[*start as usize] = entry;
        }
    }

    fn take_piles(&mut self) -> Vec<Vec<usize>> {
        self.sort();
        let (mut piles, mut is_taken) = (Vec::new(), Vec::new());
        for bucket in (self.starts.windows(2)).filter(|it| (it[1] - it[0]) as usize > PILE) {
            let cell = |at: &usize| self.cell(self.entries[*at].bounds.mins).to_array();
            let mut members = Vec::from_iter(bucket[0] as usize..bucket[1] as usize);
            members.sort_by_key(cell);
            for pile in (members.chunk_by(|a, b| cell(a) == cell(b))).filter(|it| it.len() > PILE) {
                is_taken.resize(self.entries.len(), false);
                pile.iter().for_each(|at| is_taken[*at] = true);
                piles.push(Vec::from_iter(
                    pile.iter().map(|at| self.entries[*at].index as usize),
                ));
            }
        }
        if !piles.is_empty() {
            let mut is_taken = is_taken.into_iter();
            self.entries.retain(|_| is_taken.next() != Some(true));
            self.starts.clear();
        }
        piles
    }

    /// Each box looks to the right and below, and is found by those to the left and above.
    fn pairs(&mut self, visit: &mut impl FnMut(usize, usize)) {
        self.sort();
        for (at, own) in self.entries.iter().enumerate() {
            let cell = self.cell(own.bounds.mins);
            let [mut beside, wrapped] = self.run(cell, 2);
            beside.start = at + 1;
            self.meet(own, cell.y, [beside, wrapped], visit);
            let below = self.run(cell + I64Vec2::new(-1, 1), 3);
            self.meet(own, cell.y + 1, below, visit);
        }
    }

    /// About how many steps it takes to [`search`](Self::search) it for the boxes of another level.
    fn cost_to_search(&self, other: &Self) -> f32 {
        let (across, count) = (other.size / self.size + 2.0, self.entries.len() as f32);
        let sorting = if self.starts.is_empty() { count } else { 0.0 };
        other.entries.len() as f32 * (across * across).min(count) + 4.0 * sorting
    }

    fn search(&mut self, others: &[Entry], visit: &mut impl FnMut(usize, usize)) {
        self.sort();
        for other in others {
            let first = self.cell((other.bounds.mins - self.size).map(f32::next_down));
            let span = self.cell(other.bounds.maxs) - first + 1;
            if span.x.saturating_mul(span.y) > self.entries.len() as i64 {
                let found = self.entries.iter().filter(|it| overlap(it, other));
                found.for_each(|it| visit(other.index as usize, it.index as usize));
                continue;
            }
            for row in first.y..first.y + span.y {
                let run = self.run(first.with_y(row), span.x as usize);
                self.meet(other, row, run, visit);
            }
        }
    }

    #[inline(always)]
    fn meet(
        &self,
        own: &Entry,
        row: i64,
        run: [Range<usize>; 2],
        visit: &mut impl FnMut(usize, usize),
    ) {
        for range in run {
            for other in &self.entries[range] {
                if (other.row == row as u32) & overlap(own, other) {
                    visit(own.index as usize, other.index as usize);
                }
            }
        }
    }

    /// Where the entries of `count` cells of a row are: up to the last bucket, and on from the first.
    #[inline(always)]
    fn run(&self, first: I64Vec2, count: usize) -> [Range<usize>; 2] {
        let (start, buckets) = (self.bucket(first), self.starts.len() - 1);
        let entry = |bucket: usize| self.starts[bucket] as usize;
        [
            entry(start)..entry((start + count).min(buckets)),
            0..entry((start + count).saturating_sub(buckets)),
        ]
    }

    /// The numbers are shifted to be positive, for which cutting off the fraction rounds down.
    #[inline(always)]
    fn cell(&self, point: Vec2) -> I64Vec2 {
        (point.as_dvec2() * self.cells_per_pixel + f64::from(u32::MAX)).as_i64vec2()
    }

    #[inline(always)]
    fn bucket(&self, cell: I64Vec2) -> usize {
        cell.y.wrapping_mul(0x2F0B_4C47).wrapping_add(cell.x) as usize & (self.starts.len() - 2)
    }
}

#[inline(always)]
fn overlap(Entry { bounds: a, .. }: &Entry, Entry { bounds: b, .. }: &Entry) -> bool {
    (a.mins.x <= b.maxs.x)
        & (b.mins.x <= a.maxs.x)
        & (a.mins.y <= b.maxs.y)
        & (b.mins.y <= a.maxs.y)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use rapier2d::parry::bounding_volume::BoundingVolume;

    use super::*;

    fn any_box() -> impl Strategy<Value = (u8, Aabb)> {
        let size = || prop_oneof![4 => 8.0..16.0_f32, 4 => 0.0..30.0_f32, 1 => 0.0..2000.0_f32];
        let place = || -200.0..200.0_f32;
        (0..3_u8, place(), place(), size(), size()).prop_map(|(kind, x, y, w, h)| {
            (
                kind,
                Aabb::from_half_extents(Vec2::new(x, y), Vec2::new(w, h)),
            )
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

        #[test]
        fn finds_what_comparing_everything_finds(boxes in prop::collection::vec(any_box(), 0..400)) {
            let meet = |a: u8, b: u8| a + b != 2;
            let mut pairs = Vec::new();
            Grid::new(boxes.iter().copied()).pairs(meet, |a, b| pairs.push((a.min(b), a.max(b))));
            pairs.sort_unstable();

            let all = (0..boxes.len()).flat_map(|a| (a + 1..boxes.len()).map(move |b| (a, b)));
            let overlap = |(a, b): &(usize, usize)| {
                meet(boxes[*a].0, boxes[*b].0) && boxes[*a].1.intersects(&boxes[*b].1)
            };
            prop_assert_eq!(pairs, Vec::from_iter(all.filter(overlap)));
        }
    }
}
