//! Lists of entities, as scripts get them.

use ferrokit_world::Entity;
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::info::{ParamMetadata, PropertyHint, PropertyHintInfo, PropertyUsageFlags};

use super::handle::ENTITY_CLASS;
use super::host::Host;
use crate::runtime::Misuse;
use crate::world::classdb::typed_array;

/// An `Array[KitEntity]`, in the signature of a method.
pub struct EntityArray(AnyArray);

impl EntityArray {
    pub fn new(host: &Host, entities: &[Entity]) -> Result<Self, Misuse> {
        let objects = entities.iter().map(|entity| host.entity_object(*entity));
        Ok(Self(
            typed_array(ENTITY_CLASS, objects.collect::<Result<Vec<_>, _>>()?).to(),
        ))
    }
}

impl Default for EntityArray {
    fn default() -> Self {
        Self(typed_array(ENTITY_CLASS, []).to())
    }
}

impl GodotConvert for EntityArray {
    type Via = AnyArray;

    fn godot_shape() -> GodotShape {
        let hint = PropertyHintInfo {
            hint: PropertyHint::ARRAY_TYPE,
            hint_string: ENTITY_CLASS.into(),
        };
        GodotShape::Custom {
            variant_type: VariantType::ARRAY,
            var_hint: hint.clone(),
            export_hint: hint,
            class_name: None,
            usage_flags: PropertyUsageFlags::NONE,
            metadata: ParamMetadata::NONE,
        }
    }
}

impl ToGodot for EntityArray {
    type Pass = godot::meta::conv::ByValue;

    fn to_godot(&self) -> AnyArray {
        self.0.clone()
    }
}
