//! The entities that a streamer puts away and brings back, as parts of a world.

use ferrokit_world::Entity;
use godot::prelude::*;

use super::{ENABLED, ENTITIES, LAST_TIMER_ID, UUID, part};
use crate::runtime::{Misuse, as_array};
use crate::world::hosting::Host;

fn entities_in(data: &VarDictionary) -> Vec<VarDictionary> {
    let entities = as_array(&data.get_or_nil(ENTITIES));
    let entities = entities.iter().flat_map(AnyArray::iter_shared);
    entities.filter_map(|it| it.try_to().ok()).collect()
}

/// Just these living entities, which are in spawn order. One that `is_on` is written as enabled. It
/// holds nothing of the world's own, so that it is equal for as long as the entities are.
pub(in crate::world) fn write_part(
    host: &Host,
    entities: &[Entity],
    is_on: impl Fn(Entity) -> bool,
) -> Result<VarDictionary, Misuse> {
    let mut data = part::to_data(host, entities)?;
    data.remove(LAST_TIMER_ID);
    for (entity, mut written) in entities.iter().zip(entities_in(&data)) {
        if is_on(*entity) {
            written.remove(ENABLED);
        }
    }
    Ok(data)
}

pub(in crate::world) fn uuids_in(data: &VarDictionary) -> Vec<Variant> {
    let entities = entities_in(data);
    entities.iter().filter_map(|it| it.get(UUID)).collect()
}
