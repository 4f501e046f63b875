//! A coarse map of the screen: which batch is on top at each place, and which lights reach it.

use glam::{Affine2, UVec2, Vec2};

use super::{Rect, View};

const SIDE: usize = 64;

/// A bit for each light. Godot draws no more than 256 in a frame.
type LightSet = [u64; 4];

/// A rectangle of cells, with both ends.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Cells {
    first: UVec2,
    last: UVec2,
}

impl Cells {
    pub fn merge(self, other: Self) -> Self {
        Self {
            first: self.first.min(other.first),
            last: self.last.max(other.last),
        }
    }

    fn rows(self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let (left, right) = (self.first.x as usize, self.last.x as usize + 1);
        (self.first.y as usize..self.last.y as usize + 1)
            .map(move |row| row * SIDE + left..row * SIDE + right)
    }
}

#[derive(Default)]
pub(super) struct Grid {
    origin: Vec2,
    cells_per_pixel: Vec2,
    /// For each cell, the highest serial of the batches that draw there. Serials only grow, so it
    /// needs no clearing.
    tops: Vec<u64>,
    /// For each column and row: the lights that end at or after it, and that start at or before it.
    lights: Vec<[[LightSet; 2]; 2]>,
}

impl Grid {
    pub fn reset(&mut self, view: &View) {
        let area = (view.bounds()).transformed(&Affine2::from_mat2(view.to_screen));
        self.origin = area.min;
        self.cells_per_pixel = SIDE as f32 / area.size().max(Vec2::splat(1e-3));
        self.lights.clear();
        if !view.lights.is_empty() {
            self.lights.resize(SIDE, Default::default());
        }
        for (index, light) in view.lights.iter().take(256).enumerate() {
            let Cells { first, last } = self.cells(*light);
            for (line, sets) in (0..).zip(&mut self.lights) {
                for (axis, [ending, starting]) in sets.iter_mut().enumerate() {
                    ending[index / 64] |= u64::from(last[axis] >= line) << (index % 64);
                    starting[index / 64] |= u64::from(first[axis] <= line) << (index % 64);
                }
            }
        }
    }

    pub fn has_lights(&self) -> bool {
        !self.lights.is_empty()
    }

    /// The cells that a rectangle touches. The outer ones reach without end.
    #[inline]
    pub fn cells(&self, rect: Rect) -> Cells {
        let last = UVec2::splat(SIDE as u32 - 1);
        let cell = |at: Vec2| ((at - self.origin) * self.cells_per_pixel).as_uvec2();
        let first = cell(rect.min).min(last);
        Cells {
            first,
            last: cell(rect.max).clamp(first, last),
        }
    }

    /// The serial of the topmost batch in some cells.
    #[inline]
    pub fn top(&self, cells: Cells) -> u64 {
        let tops = cells.rows().filter_map(|row| self.tops.get(row)).flatten();
        tops.copied().max().unwrap_or(0)
    }

    #[inline]
    pub fn cover(&mut self, cells: Cells, serial: u64) {
        self.tops.resize(SIDE * SIDE, 0);
        cells.rows().for_each(|row| self.tops[row].fill(serial));
    }

    /// How many lights may reach into some cells.
    pub fn light_count(&self, Cells { first, last }: Cells) -> usize {
        let reaching = |axis: usize, word: usize| {
            self.lights[first[axis] as usize][axis][0][word]
                & self.lights[last[axis] as usize][axis][1][word]
        };
        let count = |word| (reaching(0, word) & reaching(1, word)).count_ones() as usize;
        (0..4).map(count).sum()
    }
}
