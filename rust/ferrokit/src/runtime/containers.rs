//! Containers out of Variants, with a check that they are what they claim.

use godot::meta::PackedElement;
use godot::prelude::*;
use godot::sys::{GodotFfi, interface_fn};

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

/// The first element of any kind of array, without a new reference to the array.
#[inline]
pub(crate) fn first_element(array: &Variant) -> Option<Variant> {
    let (mut is_valid, mut is_outside) = (0, 0);
    // SAFETY: the engine takes a Variant of any type here, checks the index, and always initialises
    // the result.
    let element = unsafe {
        Variant::new_with_uninit(|result| {
            let get = interface_fn!(variant_get_indexed);
            get(
                array.var_sys(),
                0,
                result.cast(),
                &mut is_valid,
                &mut is_outside,
            );
        })
    };
    (is_valid != 0 && is_outside == 0).then_some(element)
}
