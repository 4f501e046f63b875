//! Bulk access to the variables of script components.

use ferrokit_world::{Entity, Error, TypeKey};
use godot::global::{type_convert, type_string};
use godot::prelude::*;

use super::{elements, unknown_field};
use crate::runtime::Misuse;
use crate::world::hosting::misuse::wrong_type;
use crate::world::hosting::value::from_asset;
use crate::world::hosting::{Host, ScriptType};

/// The variable's type, and each row's object.
fn column(
    host: &Host,
    rows: &[Entity],
    of: TypeKey,
    field: &StringName,
) -> Result<(VariantType, Vec<Gd<Object>>), Misuse> {
    let script = ScriptType::with_key(of)
        .ok_or_else(|| unknown_field(field, ["a class with fields".to_owned()].into_iter()))?;
    let script = ScriptType::of(&script)?;
    let known = || script.variables().iter().map(|it| it.name.to_string());
    let variable = script
        .variables()
        .iter()
        .find(|it| it.name == *field)
        .ok_or_else(|| unknown_field(field, known()))?;
    let object = |entity: &Entity| -> Result<Gd<Object>, Misuse> {
        let scripts = host.scripts(*entity, script.key())?;
        let object = scripts
            .first()
            .and_then(|(_, hosted)| from_asset(&hosted.object).try_to().ok());
        Ok(object.ok_or(Error::Missing("component of this script"))?)
    };
    Ok((
        variable.of,
        rows.iter().map(object).collect::<Result<_, _>>()?,
    ))
}

pub(super) fn read(
    host: &Host,
    rows: &[Entity],
    of: TypeKey,
    field: &StringName,
) -> Result<Variant, Misuse> {
    let (field_type, objects) = column(host, rows, of, field)?;
    let values: VarArray =
        host.callback(|| objects.iter().map(|object| object.get(field)).collect());
    let packed = match field_type {
        VariantType::BOOL => VariantType::PACKED_BYTE_ARRAY,
        VariantType::INT => VariantType::PACKED_INT64_ARRAY,
        VariantType::FLOAT => VariantType::PACKED_FLOAT64_ARRAY,
        VariantType::STRING => VariantType::PACKED_STRING_ARRAY,
        VariantType::VECTOR2 => VariantType::PACKED_VECTOR2_ARRAY,
        VariantType::COLOR => VariantType::PACKED_COLOR_ARRAY,
        _ => VariantType::ARRAY,
    };
    Ok(type_convert(&values.to_variant(), packed.ord().into()))
}

pub(super) fn write(
    host: &Host,
    rows: &[Entity],
    of: TypeKey,
    field: &StringName,
    values: &Variant,
) -> Result<(), Misuse> {
    let (field_type, mut objects) = column(host, rows, of, field)?;
    let values = elements(values, rows)?;
    if let Some(unfit) = values
        .iter()
        .find(|value| !fits(value.get_type(), field_type))
    {
        return Err(wrong_type(
            "values",
            format!("made of {}", type_string(field_type.ord().into())),
            unfit,
        ));
    }
    host.callback(|| {
        objects
            .iter_mut()
            .zip(&values)
            .for_each(|(object, value)| object.set(field, value))
    });
    Ok(())
}

fn fits(given: VariantType, wanted: VariantType) -> bool {
    use VariantType as T;
    let kinds: [&[T]; 4] = [
        &[T::BOOL, T::INT, T::FLOAT],
        &[T::STRING, T::STRING_NAME],
        &[T::VECTOR2, T::VECTOR2I],
        &[T::NIL, T::OBJECT],
    ];
    wanted == T::NIL
        || given == wanted
        || kinds
            .iter()
            .any(|kind| kind.contains(&given) && kind.contains(&wanted))
}
