//! A saved value for a variable whose type a patch has changed.

use godot::builtin::{AnyArray, AnyDictionary};
use godot::global::{is_same, type_convert};
use godot::obj::EngineEnum;
use godot::prelude::*;

use super::classes::ElementType;
use super::raw::{self, Elements};

/// Converts values by Godot's rules for an assignment, and notes whether that loses anything.
/// Where Godot would make up a value or print an error, its methods give `None`.
#[derive(Default)]
pub(super) struct Fitter {
    /// Whether some value cannot be told from its conversion, as 2.5 cannot from 2.
    pub is_lossy: bool,
}

/// Whether an `int` can hold the whole part of a number. Its least value is left out, since the
/// numbers just past it are rounded to it when they are read.
pub(super) fn is_within_int(number: f64) -> bool {
    number.abs() < -(i64::MIN as f64)
}

impl Fitter {
    pub fn builtin(&mut self, value: &Variant, wanted: VariantType) -> Option<Variant> {
        use VariantType as Type;
        let found = value.get_type();
        if found == wanted || wanted == Type::NIL {
            return Some(value.clone());
        }
        if let Some(element) = packed_element(wanted) {
            return self.packed(value, wanted, element);
        }
        let converts = match (found, wanted) {
            (Type::NIL, Type::OBJECT) => return Some(Variant::nil()),
            (Type::INT, Type::FLOAT) => return Some(convert(value, wanted)),
            (Type::OBJECT, _) => false,
            (Type::FLOAT, Type::INT) => is_within_int(value.to()),
            (Type::STRING, Type::INT) => value.stringify().to_string().parse::<i64>().is_ok(),
            (Type::STRING, Type::FLOAT) => value.stringify().is_valid_float(),
            (Type::STRING, Type::COLOR) => Color::from_string(&value.stringify()).is_some(),
            (Type::STRING, Type::NODE_PATH) => !value.stringify().contains("::"),
            _ => raw::can_convert(found, wanted),
        };
        let converted = converts.then(|| convert(value, wanted))?;
        let back = convert(&converted, found);
        self.is_lossy |= back != *value && !is_same(&back, value);
        Some(converted)
    }

    /// An array or a dictionary with the element types of `model`, which is one of the same kind.
    pub fn container(&mut self, value: &Variant, model: &Variant) -> Option<Variant> {
        if value.get_type() != model.get_type() {
            return None;
        }
        if value.get_type() == VariantType::ARRAY {
            let element = ElementType::of(model, "get_typed");
            let items = self.items(value, &element)?.to_variant();
            return (element.builtin != VariantType::NIL)
                .then(|| raw::typed_array(&element, items));
        }
        let saved: AnyDictionary = value.try_to().ok()?;
        let key_type = ElementType::of(model, "get_typed_key");
        let value_type = ElementType::of(model, "get_typed_value");
        let (keys, values) = (Elements::keys(&saved), Elements::values(&saved));
        let mut entries = VarDictionary::new();
        for (key, value) in keys.iter().zip(values.iter()) {
            entries.set(
                &self.element(key, &key_type)?,
                &self.element(value, &value_type)?,
            );
        }
        // Two keys can become one, as 1 and 1.0 do.
        (entries.len() == saved.len())
            .then(|| raw::typed_dictionary(&key_type, &value_type, entries.to_variant()))
    }

    fn packed(
        &mut self,
        value: &Variant,
        wanted: VariantType,
        element: VariantType,
    ) -> Option<Variant> {
        let list = self.builtin(value, VariantType::ARRAY)?;
        let items = self
            .items(&list, &ElementType::builtin(element))?
            .to_variant();
        let packed = convert(&items, wanted);
        let is_exact = convert(&packed, VariantType::ARRAY) == items;
        self.is_lossy |= !is_exact;
        // A float that has fewer bits is rounded, but an integer is another number.
        (is_exact || element != VariantType::INT).then_some(packed)
    }

    fn items(&mut self, array: &Variant, element: &ElementType) -> Option<VarArray> {
        let items = Elements::of(&array.to::<AnyArray>());
        items
            .iter()
            .map(|item| self.element(item, element))
            .collect()
    }

    fn element(&mut self, value: &Variant, element: &ElementType) -> Option<Variant> {
        let converted = self.builtin(value, element.builtin)?;
        element.accepts(&converted).then_some(converted)
    }
}

fn convert(value: &Variant, wanted: VariantType) -> Variant {
    type_convert(value, wanted.ord().into())
}

fn packed_element(packed: VariantType) -> Option<VariantType> {
    use VariantType as Type;
    Some(match packed {
        Type::PACKED_BYTE_ARRAY | Type::PACKED_INT32_ARRAY | Type::PACKED_INT64_ARRAY => Type::INT,
        Type::PACKED_FLOAT32_ARRAY | Type::PACKED_FLOAT64_ARRAY => Type::FLOAT,
        Type::PACKED_STRING_ARRAY => Type::STRING,
        Type::PACKED_VECTOR2_ARRAY => Type::VECTOR2,
        Type::PACKED_VECTOR3_ARRAY => Type::VECTOR3,
        Type::PACKED_VECTOR4_ARRAY => Type::VECTOR4,
        Type::PACKED_COLOR_ARRAY => Type::COLOR,
        _ => return None,
    })
}
