//! Arrays and dictionaries of any element type, with a check that they are what they claim.
//!
//! godot-rust's conversions to `AnyArray` and `AnyDictionary` take any Variant at all, and give an
//! empty container for it.

use godot::prelude::*;

/// The array in a value, if it is one.
pub(crate) fn as_array(value: &Variant) -> Option<AnyArray> {
    (value.get_type() == VariantType::ARRAY).then(|| value.to())
}

/// The dictionary in a value, if it is one.
pub(crate) fn as_dictionary(value: &Variant) -> Option<AnyDictionary> {
    (value.get_type() == VariantType::DICTIONARY).then(|| value.to())
}
