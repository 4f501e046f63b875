//! Moves the values of a column into and out of packed arrays.

use ferrokit_world::Value;
use ferrokit_world::declare::ValueType;
use godot::meta::PackedElement;
use godot::prelude::*;

use crate::runtime::{Misuse, as_array, to_gstring};
use crate::world::hosting::misuse::wrong_type;
use crate::world::hosting::value::{from_color, to_color, to_vec2, to_vector2};

/// One field of some rows, wherever its values lie.
pub(super) trait Values {
    fn len(&self) -> usize;

    fn read_each(&self, each: impl FnMut(Value)) -> Result<(), Misuse>;

    /// Writes `value(row)` to each row, or nothing.
    fn write_each(&self, value: impl Fn(usize) -> Value) -> Result<(), Misuse>;
}

/// Reads a column, if its type has a packed array.
pub(super) fn read(column: &impl Values, of: ValueType) -> Option<Result<Variant, Misuse>> {
    macro_rules! pack {
        ($value:pat => $element:expr) => {
            pack(column, |value| match value {
                $value => Some($element),
                _ => None,
            })
        };
    }
    Some(match of {
        ValueType::Bool => pack!(Value::Bool(it) => u8::from(it)),
        ValueType::Int(_) | ValueType::Enum(_) => pack!(Value::Int(it) => it),
        ValueType::Float => pack!(Value::Float(it) => it as f32),
        ValueType::Double => pack!(Value::Float(it) => it),
        ValueType::Vector => pack!(Value::Vector(it) => to_vector2(it)),
        ValueType::Vector3 => pack!(Value::Vector3(it) => Vector3::from_array(it.to_array())),
        ValueType::Color => pack!(Value::Color(it) => to_color(it)),
        ValueType::Text => pack!(Value::Text(it) => to_gstring(&it)),
        _ => return None,
    })
}

fn pack<E: PackedElement>(
    column: &impl Values,
    convert: impl Fn(Value) -> Option<E>,
) -> Result<Variant, Misuse> {
    let mut packed = PackedArray::<E>::new();
    packed.resize(column.len());
    let mut places = packed.as_mut_slice().iter_mut();
    column.read_each(|value| {
        if let (Some(place), Some(element)) = (places.next(), convert(value)) {
            *place = element;
        }
    })?;
    Ok(packed.to_variant())
}

/// Writes a column, if the values are a packed array that needs no conversion of each element.
pub(super) fn write(
    column: &impl Values,
    of: ValueType,
    values: &Variant,
) -> Option<Result<(), Misuse>> {
    use {ValueType as T, VariantType as V};
    Some(match (of, values.get_type()) {
        (T::Bool, V::PACKED_BYTE_ARRAY) => unpack(column, values, |it: u8| Value::Bool(it != 0)),
        (T::Int(_) | T::Enum(_), V::PACKED_INT64_ARRAY) => unpack(column, values, Value::Int),
        (T::Int(_) | T::Enum(_), V::PACKED_INT32_ARRAY) => {
            unpack(column, values, |it: i32| Value::Int(it.into()))
        }
        (T::Float | T::Double, V::PACKED_FLOAT64_ARRAY) => unpack(column, values, Value::Float),
        (T::Float | T::Double, V::PACKED_FLOAT32_ARRAY) => {
            unpack(column, values, |it: f32| Value::Float(it.into()))
        }
        (T::Vector, V::PACKED_VECTOR2_ARRAY) => {
            unpack(column, values, |it| Value::Vector(to_vec2(it)))
        }
        (T::Color, V::PACKED_COLOR_ARRAY) => {
            unpack(column, values, |it| Value::Color(from_color(it)))
        }
        _ => return None,
    })
}

fn unpack<E: PackedElement + Copy>(
    column: &impl Values,
    values: &Variant,
    convert: impl Fn(E) -> Value,
) -> Result<(), Misuse> {
    let packed = values.to::<PackedArray<E>>();
    let elements = packed.as_slice();
    check_length(elements.len(), column.len())?;
    column.write_each(|row| convert(elements[row]))
}

/// The elements of an array of any kind, one for each row.
pub(super) fn elements(values: &Variant, rows: usize) -> Result<Vec<Variant>, Misuse> {
    let array =
        as_array(values).or_else(|| values.try_to_relaxed().ok().map(VarArray::upcast_any_array));
    let array = array.ok_or_else(|| wrong_type("values", "an array", values))?;
    check_length(array.len(), rows)?;
    Ok(array.iter_shared().collect())
}

pub(in crate::world) fn check_length(values: usize, rows: usize) -> Result<(), Misuse> {
    match values == rows {
        true => Ok(()),
        false => Err(Misuse::new(
            format!("there are {values} values for {rows} rows"),
            "Pass one value for each row",
        )),
    }
}
