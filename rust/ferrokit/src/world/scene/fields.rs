//! The fields of a built-in component, a Rust component or a data class, as a scene spells them.

use ferrokit_world::Class;
use ferrokit_world::declare::{Field, Hint, ValueType};

use crate::world::classdb::Type;
use crate::world::hosting::{ENTITY_CLASS, data_script, type_of};
use crate::world::state::{Declared, Variable, script_variables};

/// Each public field of a class: its index, its declaration and its type in Godot.
pub(super) type Fields = Vec<(usize, &'static Field, Declared)>;

pub(super) fn of(class: &'static Class) -> Fields {
    // To its column a script's enum is an int, so only the script has the names.
    let variables = data_script(class)
        .as_ref()
        .map(script_variables)
        .unwrap_or_default();
    let declared = |field: &Field| {
        let is_enum = |it: &&Variable| it.name == field.name && !it.declared.constants.is_empty();
        variables
            .iter()
            .find(is_enum)
            .map_or_else(|| declared(class, field), |it| it.declared.clone())
    };
    class
        .public_fields()
        .map(|(index, field)| (index, field, declared(field)))
        .collect()
}

fn declared(class: &Class, field: &Field) -> Declared {
    match (
        field.value_type,
        field.rules.hint,
        type_of(class, field.value_type, &field.rules),
    ) {
        (.., Type::Builtin(builtin)) => Declared::builtin(builtin),
        (ValueType::Enum(enumeration), ..) => {
            let names = enumeration.constants.iter().map(|(name, _)| (*name).into());
            Declared::enumeration(names.zip(0..).collect())
        }
        (ValueType::Entity, ..) => Declared::object(ENTITY_CLASS),
        (_, Hint::Resource(classes), _) => Declared::object(classes),
        _ => Declared::object("Resource"),
    }
}
