//! Lists of entities, as scripts get them.

use ferrokit_world::Entity;
use godot::prelude::*;

use super::handle::ENTITY_CLASS;
use super::host::Host;
use crate::runtime::Misuse;
use crate::world::classdb::{array_type, typed_array};

array_type! {
    /// An `Array[KitEntity]`, in the signature of a method.
    EntityArray = ENTITY_CLASS
}

impl EntityArray {
    pub fn new(host: &Host, entities: &[Entity]) -> Result<Self, Misuse> {
        let objects = entities.iter().map(|entity| host.entity_object(*entity));
        Ok(Self(
            typed_array(ENTITY_CLASS, objects.collect::<Result<Vec<_>, _>>()?).to(),
        ))
    }
}
