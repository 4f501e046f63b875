//! Keeps values that were read for some rows from being written to others.

use std::sync::Arc;

use ferrokit_world::{Entity, TypeKey};
use godot::classes::Engine;
use godot::global::is_same;
use godot::prelude::*;

use crate::runtime::Misuse;

type Rows = Arc<[Entity]>;

/// The last read of one column.
struct ColumnRead {
    key: TypeKey,
    field: String,
    rows: Rows,
    frame: u64,
    /// The array that the game got, or nil.
    array: Variant,
}

/// Which rows a query has shown to the game.
#[derive(Default)]
pub(super) struct Reads {
    /// By any read, list or loop.
    latest: Option<Rows>,
    columns: Vec<ColumnRead>,
}

impl Reads {
    pub fn note_rows(&mut self, rows: &Rows) {
        self.latest = Some(rows.clone());
    }

    /// Gives the array of the read before, to be dropped once nothing is borrowed.
    pub fn note_column(
        &mut self,
        key: TypeKey,
        field: &str,
        rows: &Rows,
        array: Variant,
    ) -> Option<Variant> {
        self.note_rows(rows);
        let old = self
            .position(key, field)
            .map(|it| self.columns.swap_remove(it));
        self.columns.push(ColumnRead {
            key,
            field: field.to_owned(),
            rows: rows.clone(),
            frame: Engine::singleton().get_process_frames(),
            array,
        });
        old.map(|it| it.array)
    }

    /// Refuses values that may have been made for other rows: when the rows have changed since they
    /// were last shown, since this column was read in this frame, or since this very array was read.
    ///
    /// An older read of the column says nothing, or one look at a column would block it for good.
    pub fn check_write(
        &self,
        key: TypeKey,
        field: &str,
        rows: &Rows,
        array: &Variant,
    ) -> Result<(), Misuse> {
        let differs = |old: &Rows| !Arc::ptr_eq(old, rows) && old != rows;
        let is_source = |read: &ColumnRead| {
            let is_fresh = || read.frame == Engine::singleton().get_process_frames();
            (read.key == key && read.field == field && is_fresh())
                || (!array.is_nil() && is_same(&read.array, array))
        };
        let is_stale = self.latest.as_ref().is_some_and(differs)
            || (self.columns.iter()).any(|read| differs(&read.rows) && is_source(read));
        match is_stale {
            true => Err(Misuse::new(
                "entities joined or left the query since it was read",
                format_args!("Spawn and despawn after the write, or read `{field}` again"),
            )),
            false => Ok(()),
        }
    }

    fn position(&self, key: TypeKey, field: &str) -> Option<usize> {
        (self.columns.iter()).position(|it| it.key == key && it.field == field)
    }
}
