//! The texture in which the shader finds each instance's picture and effects.

use glam::{Mat2, Vec2};

use super::{Picture, Rect};
use crate::Color;

/// An instance names an entry by its column and row. The Compatibility renderer keeps those in half
/// floats, which hold the integers up to 2048. That leaves two bits beside each column, for the page.
pub(super) const COLUMNS: u32 = 512;
const ROWS: u32 = 2048;

type Entry = [[f32; 4]; 3];

/// How many texels a row of the table has.
pub const TABLE_WIDTH: usize = 3 * COLUMNS as usize;

/// The entry of an instance with no effects.
pub(super) const NO_EFFECTS: u32 = 0;

#[derive(Default)]
pub(super) struct Table {
    entries: Vec<Entry>,
    last_effects: u32,
}

impl Table {
    pub fn reset(&mut self) {
        self.entries.clear();
        (self.entries).push([[0.0; 4], [0.0; 4], Mat2::IDENTITY.to_cols_array()]);
        self.last_effects = NO_EFFECTS;
    }

    pub fn floats(&self) -> &[f32] {
        self.entries.as_flattened().as_flattened()
    }

    /// Gives nothing once the table is full.
    pub fn add_picture(&mut self, picture: &Picture) -> Option<u32> {
        let texel = |first: Vec2, second: Vec2| [first.x, first.y, second.x, second.y];
        let Picture { rect, uv, .. } = *picture;
        let limits = picture.uv_limits.unwrap_or(Rect::EVERYWHERE);
        self.push([
            texel(rect.min, rect.size()),
            // As in Godot's REGION_RECT, a negative size is a flip.
            texel(uv.min, Vec2::select(picture.flips, -uv.size(), uv.size())),
            texel(limits.min, limits.max),
        ])
    }

    pub fn add_effects(&mut self, flash: Color, custom_data: Color, normal_basis: Mat2) -> u32 {
        let entry = [flash.0, custom_data.0, normal_basis.to_cols_array()];
        if self.entries[self.last_effects as usize] != entry {
            self.last_effects = self.push(entry).unwrap_or(NO_EFFECTS);
        }
        self.last_effects
    }

    fn push(&mut self, entry: Entry) -> Option<u32> {
        let index = Some(self.entries.len() as u32).filter(|it| *it < COLUMNS * ROWS)?;
        self.entries.push(entry);
        Some(index)
    }
}

/// The custom data of an instance with no effects, whose picture is on this page of its batch.
pub(super) fn code(picture: u32, page: u32) -> [f32; 4] {
    let column = picture % COLUMNS + (page & 3) * COLUMNS;
    [column, picture / COLUMNS, (page >> 2) * COLUMNS, 0].map(|it| it as f32)
}

/// Points such custom data to an entry of effects.
pub(super) fn with_effects([x, y, z, _]: [f32; 4], effects: u32) -> [f32; 4] {
    let (column, row) = (effects % COLUMNS, effects / COLUMNS);
    [x, y, z + column as f32, row as f32]
}
