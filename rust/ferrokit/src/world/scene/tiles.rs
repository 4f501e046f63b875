//! The cells of tile layers that have changed since the layers were added.

use std::collections::BTreeMap;

use ferrokit_save::{Error, Result, Value};
use ferrokit_world::Uuid;
use ferrokit_world::level::{Cell, Edits, LayerEdits, Tile};

use super::data::{expected, list, whole_number};
use super::mistakes::Mistakes;
use super::{CELLS, UUID, directory};

pub(super) fn spell(layers: &LayerEdits) -> Value {
    let cell = |(cell, tile): (&Cell, &Tile)| {
        let tile = Some(tile.0).filter(|_| *tile != Tile::NONE);
        let numbers = (cell.iter().copied()).chain(tile.into_iter().flatten().map(i32::from));
        Value::Array(numbers.map(|it| Value::Int(it.into())).collect())
    };
    let layer = |(uuid, edits): &(Uuid, Edits)| {
        Value::record([
            (UUID, uuid.to_string().as_str().into()),
            (CELLS, Value::Array(edits.iter().map(cell).collect())),
        ])
    };
    Value::Array(layers.iter().map(layer).collect())
}

pub(super) fn read(data: &Value, mistakes: &Mistakes) -> Result<LayerEdits> {
    mistakes.list(data, |_, layer| {
        let (mut uuid, mut cells) = (None, Some(Vec::new()));
        mistakes.fields(layer, "a layer", [UUID, CELLS].into_iter(), |key, value| {
            if key == 0 {
                uuid = Some(directory::uuid(value)?);
            } else {
                cells = None;
                cells = Some(mistakes.list(value, |_, it| cell(it))?);
            }
            Ok(())
        })?;
        let lack = || Error::invalid_data("a layer needs a UUID and a list of cells");
        let (uuid, cells) = uuid.zip(cells).ok_or_else(lack)?;
        Ok((uuid, BTreeMap::from_iter(cells).into()))
    })
}

fn cell(data: &Value) -> Result<(Cell, Tile)> {
    let numbers = list(data, whole_number)?;
    let read = || {
        let ([x, y], tile) = numbers.split_first_chunk()?;
        let tile: Option<Vec<_>> = tile.iter().map(|it| i16::try_from(*it).ok()).collect();
        let tile = match tile?[..] {
            [] => Tile::NONE,
            ref numbers => Tile(numbers.try_into().ok()?),
        };
        Some(([(*x).try_into().ok()?, (*y).try_into().ok()?], tile))
    };
    read().ok_or_else(|| {
        expected(
            "[x, y], or [x, y, source, atlas x, atlas y, alternative]",
            data,
        )
    })
}
