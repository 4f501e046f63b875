//! Names the type of a value in an error, and makes the value that a refused call gives.

use godot::global::type_string;
use godot::prelude::*;
use godot::sys::{self, GodotFfi, interface_fn};

/// How an error names a value of the wrong type.
pub(crate) fn describe(value: &Variant) -> String {
    if value.is_nil() {
        return "null".to_owned();
    }
    match (value.get_type(), value.try_to::<Gd<Object>>()) {
        (_, Ok(class)) if class.is_class("GDScriptNativeClass") => "a class".to_owned(),
        (_, Ok(class)) if class.is_class("Script") => "a script".to_owned(),
        (_, Ok(object)) => format!("a {}", object.get_class()),
        (VariantType::OBJECT, _) => "a freed object".to_owned(),
        (other, _) => format!("a value of type {}", type_string(other.ord().into())),
    }
}

/// The null, zero or empty value of a type.
pub(crate) fn zero(of: VariantType) -> Variant {
    if of == VariantType::OBJECT {
        return Variant::nil();
    }
    let mut error = sys::default_call_error();
    // SAFETY: every type can be made from no arguments, which initialises the Variant.
    unsafe {
        Variant::new_with_uninit(|zero| {
            let arguments = std::ptr::null();
            interface_fn!(variant_construct)(of.sys(), zero.cast(), arguments, 0, &mut error);
        })
    }
}
