//! The Godot type of each type of field, and the reverse.

use ferrokit_world::Class;
use ferrokit_world::declare::{Hint, Integer, Rules, ValueType};
use godot::prelude::*;

use super::handle::ENTITY_CLASS;
use crate::world::classdb::Type;

/// The type of a field, parameter or result of `class`.
pub fn type_of(class: &Class, value_type: ValueType, rules: &Rules) -> Type {
    Type::Builtin(match value_type {
        ValueType::Bool => VariantType::BOOL,
        ValueType::Int(_) => VariantType::INT,
        ValueType::IntVector => VariantType::VECTOR2I,
        ValueType::Vector3 => VariantType::VECTOR3,
        ValueType::Name => VariantType::STRING_NAME,
        ValueType::Float | ValueType::Double => VariantType::FLOAT,
        ValueType::Vector => VariantType::VECTOR2,
        ValueType::Color => VariantType::COLOR,
        ValueType::Text => VariantType::STRING,
        ValueType::Points => VariantType::PACKED_VECTOR2_ARRAY,
        ValueType::Enum(enumeration) => {
            return Type::Enum(format!("{}.{}", class.name, enumeration.name));
        }
        ValueType::Entity => return Type::Object(ENTITY_CLASS),
        ValueType::Asset => match rules.hint {
            Hint::Resource(class) if !class.contains(',') => return Type::Object(class),
            _ => return Type::Object("Resource"),
        },
    })
}

/// The field that holds every value of a GDScript type, unless that is an object or a container.
pub fn plain_value_type(of: VariantType) -> Option<ValueType> {
    Some(match of {
        VariantType::BOOL => ValueType::Bool,
        VariantType::INT => ValueType::Int(Integer::I64),
        VariantType::FLOAT => ValueType::Double,
        VariantType::VECTOR2 => ValueType::Vector,
        VariantType::VECTOR2I => ValueType::IntVector,
        VariantType::VECTOR3 => ValueType::Vector3,
        VariantType::COLOR => ValueType::Color,
        VariantType::STRING => ValueType::Text,
        VariantType::STRING_NAME => ValueType::Name,
        VariantType::PACKED_VECTOR2_ARRAY => ValueType::Points,
        _ => return None,
    })
}
