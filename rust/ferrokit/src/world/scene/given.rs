//! Copies the data that a game gives to a load.

use ferrokit_save::{Entries, Result, Step, Value};
use godot::prelude::*;

use super::pace::{self, Pace};
use crate::runtime::{as_array, as_dictionary};
use crate::save::KitWorldCapture;
use crate::save::shared::Reader;
use crate::world::state::Live;

/// An entity puts four levels around a variable, and each mark two around a container.
const FREE_LEVELS: usize = 16;

pub(super) fn convert_at_once(data: &Variant) -> Result<(Value, Live)> {
    pace::at_once(async |pace| convert(data, pace).await)
}

/// Each entity and each object has the limits of a save to itself, so that any world that `to_data`
/// can write is read back.
pub(super) async fn convert(data: &Variant, pace: &Pace) -> Result<(Value, Live)> {
    let mut reader = Reader::new(Live::default());
    if let Ok(capture) = data.try_to::<Gd<KitWorldCapture>>() {
        let data;
        (data, reader.references.things) = capture.bind().to_value()?;
        return Ok((data, reader.references));
    }
    let Some(parts) = entries(data) else {
        return Ok((Value::Nil, reader.references));
    };
    let mut scene = Entries::new();
    for (key, part) in parts {
        let key = reader.read_alone(&key, 0)?;
        let part = convert_part(&part, &mut reader, pace).await;
        let part = part.map_err(|error| error.within(Step::Key(key.clone())))?;
        scene.push((key, part));
    }
    Ok((Value::Dictionary(scene), reader.references))
}

async fn convert_part(part: &Variant, reader: &mut Reader<Live>, pace: &Pace) -> Result<Value> {
    if let Some(items) = as_array(part).map(|it| it.duplicate_shallow()) {
        let mut list = Vec::with_capacity(items.len());
        for (index, item) in items.iter_shared().enumerate() {
            pace.breathe().await;
            let item = reader.read_alone(&item, FREE_LEVELS);
            list.push(item.map_err(|it| it.within(Step::Index(index)))?);
        }
        return Ok(Value::Array(list));
    }
    let Some(given) = entries(part) else {
        return reader.read_alone(part, FREE_LEVELS);
    };
    let mut table = Entries::with_capacity(given.len());
    for (key, value) in given {
        pace.breathe().await;
        let key = reader.read_alone(&key, 0)?;
        let value = reader.read_alone(&value, FREE_LEVELS);
        let value = value.map_err(|it| it.within(Step::Key(key.clone())))?;
        table.push((key, value));
    }
    Ok(Value::Dictionary(table))
}

/// Iterating over the dictionary itself would hash each key.
fn entries(data: &Variant) -> Option<impl ExactSizeIterator<Item = (Variant, Variant)> + use<>> {
    let dictionary = as_dictionary(data)?;
    let (keys, values) = (dictionary.keys_array(), dictionary.values_array());
    Some((0..keys.len()).map(move |index| (keys.at(index), values.at(index))))
}
