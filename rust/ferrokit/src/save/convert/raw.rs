//! The few calls into the engine that godot-rust has no safe, or no fast, form of.

use ferrokit_save::Text;
use godot::builtin::{AnyArray, AnyDictionary};
use godot::obj::EngineEnum;
use godot::prelude::*;
use godot::sys::{self, GodotFfi, interface_fn};

use super::classes::ElementType;

/// An array that nothing else refers to, so that its elements can be borrowed while scripts run.
pub(super) struct Elements(AnyArray);

impl Elements {
    pub fn of(array: &AnyArray) -> Self {
        Self(array.duplicate_shallow())
    }

    pub fn keys(dictionary: &AnyDictionary) -> Self {
        Self(dictionary.keys_array())
    }

    pub fn values(dictionary: &AnyDictionary) -> Self {
        Self(dictionary.values_array())
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Variant> {
        let element = interface_fn!(array_operator_index_const);
        // SAFETY: the index is in bounds, `Variant` is transparent over the engine's variant, and
        // the array cannot change or die while `self` is borrowed.
        (0..self.0.len()).map(move |at| unsafe { &*element(self.0.sys(), at as i64).cast() })
    }
}

/// An untyped dictionary that is being filled. Values move in, where `set` would copy them twice.
#[derive(Default)]
pub(super) struct NewDictionary(VarDictionary);

impl NewDictionary {
    pub fn insert(&mut self, key: &Variant, value: Variant) {
        // SAFETY: the dictionary is untyped, writable and not shared, so the engine gives a pointer
        // to the entry's own, initialized variant.
        unsafe {
            let entry = interface_fn!(dictionary_operator_index)(self.0.sys_mut(), key.var_sys());
            *entry.cast::<Variant>() = value;
        }
    }

    pub fn finish(self) -> Variant {
        self.0.to_variant()
    }
}

/// The property of an object or a vector, if it has one. Listing properties costs far more.
pub(crate) fn property(object: &Variant, name: &StringName) -> Option<Variant> {
    let mut is_valid = false.into();
    // SAFETY: the engine checks that the object lives, only reads the name, and always initialises
    // the result.
    let value = unsafe {
        Variant::new_with_uninit(|result| {
            let get = interface_fn!(variant_get_named);
            get(
                object.var_sys(),
                name.string_sys(),
                result.cast(),
                &mut is_valid,
            );
        })
    };
    (is_valid != 0).then_some(value)
}

/// The text of a string. Half of a surrogate pair, which UTF-8 cannot hold, becomes U+FFFD.
pub(super) fn text(string: &GString) -> Text {
    const INLINE: usize = 23;

    let characters = string.chars();
    // SAFETY: `char` and `u32` have one layout. The engine does not promise valid `char`s.
    let units: &[u32] =
        unsafe { std::slice::from_raw_parts(characters.as_ptr().cast(), characters.len()) };
    if units.len() <= INLINE && units.iter().all(|unit| *unit < 0x80) {
        let mut bytes = [0; INLINE];
        for (byte, unit) in bytes.iter_mut().zip(units) {
            *byte = *unit as u8;
        }
        // SAFETY: every byte is ASCII.
        return Text::new_inline(unsafe { str::from_utf8_unchecked(&bytes[..units.len()]) });
    }
    let character = |unit: &u32| char::from_u32(*unit).unwrap_or(char::REPLACEMENT_CHARACTER);
    units.iter().map(character).collect::<String>().into()
}

/// Whether Godot converts a value of one type when it is assigned to a variable of the other.
pub(super) fn can_convert(from: VariantType, to: VariantType) -> bool {
    let [from, to] = [from, to].map(|kind| kind.ord() as sys::GDExtensionVariantType);
    // SAFETY: the engine only compares the two numbers.
    unsafe { interface_fn!(variant_can_convert_strict)(from, to) != 0 }
}

/// A typed copy of an array whose elements all have that type.
pub(crate) fn typed_array(element: &ElementType, items: Variant) -> Variant {
    let mut array = VarArray::new();
    // SAFETY: the array is new and empty. It leaves as a variant, never as a `VarArray`.
    unsafe {
        interface_fn!(array_set_typed)(
            array.sys_mut(),
            code(element),
            element.class.string_sys(),
            element.script.var_sys(),
        );
    }
    assigned(array.to_variant(), items)
}

/// A typed copy of a dictionary whose keys and values all have those types.
pub(crate) fn typed_dictionary(
    key: &ElementType,
    value: &ElementType,
    entries: Variant,
) -> Variant {
    let mut dictionary = VarDictionary::new();
    // SAFETY: the dictionary is new and empty. It leaves as a variant, never as a `VarDictionary`.
    unsafe {
        interface_fn!(dictionary_set_typed)(
            dictionary.sys_mut(),
            code(key),
            key.class.string_sys(),
            key.script.var_sys(),
            code(value),
            value.class.string_sys(),
            value.script.var_sys(),
        );
    }
    assigned(dictionary.to_variant(), entries)
}

fn code(element: &ElementType) -> sys::GDExtensionVariantType {
    element.builtin.ord() as sys::GDExtensionVariantType
}

/// Replaces the contents of an array or a dictionary, which keeps its types.
pub(super) fn assigned(container: Variant, contents: Variant) -> Variant {
    container.call("assign", &[contents]);
    container
}
