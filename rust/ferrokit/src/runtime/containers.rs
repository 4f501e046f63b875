//! Containers out of Variants, with a check that they are what they claim.

use godot::meta::PackedElement;
use godot::prelude::*;

/// The array in a value, whatever its element type.
pub(crate) fn as_array(value: &Variant) -> Option<AnyArray> {
    value.try_to().ok()
}

/// The dictionary in a value, whatever its key and value types.
pub(crate) fn as_dictionary(value: &Variant) -> Option<AnyDictionary> {
    value.try_to().ok()
}

/// The packed array in a value. godot-rust's own conversion takes any Variant at all, and gives an
/// empty array for it.
pub(crate) fn as_packed<T: PackedElement>(value: &Variant) -> Option<PackedArray<T>> {
    let wanted = PackedArray::<T>::godot_shape().variant_type();
    (value.get_type() == wanted).then(|| value.to())
}
