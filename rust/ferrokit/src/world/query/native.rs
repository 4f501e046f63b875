//! Bulk access to the fields of declared components.

use ferrokit_world::declare::{Field, FieldType, ValueType};
use ferrokit_world::{Class, Entity, Value, World};
use godot::meta::PackedElement;
use godot::prelude::*;

use super::{check_length, elements, unknown_field};
use crate::runtime::Misuse;
use crate::runtime::to_gstring;
use crate::world::hosting::value::{from_variant, to_color, to_vec2, to_vector2};
use crate::world::hosting::{Host, to_variant};

/// One field of some entities.
struct Column<'a> {
    rows: &'a [Entity],
    class: &'static Class,
    index: usize,
    field: &'static Field,
}

impl<'a> Column<'a> {
    fn find(rows: &'a [Entity], class: &'static Class, name: &StringName) -> Result<Self, Misuse> {
        let known = || {
            class
                .public_fields()
                .map(|(_, field)| field.name.to_owned())
        };
        let (index, field) = class
            .find_field(&name.to_string())
            .ok_or_else(|| unknown_field(name, known()))?;
        Ok(Self {
            rows,
            class,
            index,
            field,
        })
    }

    fn pack<T: FieldType, E: PackedElement>(
        &self,
        world: &World,
        convert: impl Fn(T) -> E,
    ) -> Result<Variant, Misuse> {
        let mut packed = PackedArray::<E>::new();
        packed.resize(self.rows.len());
        let mut places = packed.as_mut_slice().iter_mut();
        world.read_column(self.rows, self.class, self.index, |value| {
            if let (Some(place), Some(value)) = (places.next(), T::from_value(&value)) {
                *place = convert(value);
            }
        })?;
        Ok(packed.to_variant())
    }

    fn store<E>(
        &self,
        host: &Host,
        values: &[E],
        convert: impl Fn(&E) -> Value,
    ) -> Result<(), Misuse> {
        check_length(values.len(), self.rows)?;
        Ok(host
            .world()?
            .write_column(self.rows, self.class, self.index, |row| {
                convert(&values[row])
            })?)
    }
}

pub(super) fn read(
    host: &Host,
    rows: &[Entity],
    class: &'static Class,
    field: &StringName,
) -> Result<Variant, Misuse> {
    let column = Column::find(rows, class, field)?;
    let world = host.world()?;
    match column.field.value_type {
        ValueType::Bool => column.pack(&world, |value: bool| u8::from(value)),
        ValueType::Int(_) | ValueType::Enum(_) => column.pack(&world, |value: i64| value),
        ValueType::Float => column.pack(&world, |value: f32| value),
        ValueType::Vector => column.pack(&world, to_vector2),
        ValueType::Color => column.pack(&world, to_color),
        ValueType::Text => column.pack(&world, |value: String| to_gstring(&value)),
        _ => {
            let mut values = Vec::with_capacity(rows.len());
            world.read_column(rows, class, column.index, |value| values.push(value))?;
            drop(world);
            let variants = values.iter().map(|value| to_variant(value, Some(host)));
            Ok(variants.collect::<Result<VarArray, _>>()?.to_variant())
        }
    }
}

pub(super) fn write(
    host: &Host,
    rows: &[Entity],
    class: &'static Class,
    field: &StringName,
    values: &Variant,
) -> Result<(), Misuse> {
    let column = Column::find(rows, class, field)?;
    let Field {
        name,
        value_type,
        rules,
        ..
    } = column.field;
    match (value_type, values.get_type()) {
        (ValueType::Vector, VariantType::PACKED_VECTOR2_ARRAY) => {
            column.store(host, values.to::<PackedVector2Array>().as_slice(), |it| {
                Value::Vector(to_vec2(*it))
            })
        }
        (ValueType::Float, VariantType::PACKED_FLOAT32_ARRAY) => column.store(
            host,
            values.to::<PackedFloat32Array>().as_slice(),
            f32::to_value,
        ),
        _ => {
            let values = elements(values, rows)?;
            let values = values
                .iter()
                .map(|value| from_variant(value, name, *value_type, rules));
            column.store(host, &values.collect::<Result<Vec<_>, _>>()?, Value::clone)
        }
    }
}
