//! A call into the engine that may fail.

use godot::prelude::*;
use godot::sys::{self, GodotFfi, interface_fn};

/// Calls a method of an object or a Callable, and gives `None` when it lacks the method or that takes
/// other arguments.
///
/// godot-rust's calls then panic or give null without a word, or they cost twice as much.
pub(crate) fn call_method(
    object: &Variant,
    method: &StringName,
    arguments: &[&Variant],
) -> Option<Variant> {
    let mut error = sys::default_call_error();
    // SAFETY: a `&Variant` is a pointer to a Variant. The engine checks the call, does not change a
    // Variant that holds an object or a Callable, and always initialises the result.
    let result = unsafe {
        Variant::new_with_uninit(|result| {
            let (count, arguments) = (arguments.len() as i64, arguments.as_ptr().cast());
            let object = object.var_sys().cast_mut();
            interface_fn!(variant_call)(
                object,
                method.string_sys(),
                arguments,
                count,
                result.cast(),
                &mut error,
            );
        })
    };
    (error.error == sys::GDEXTENSION_CALL_OK).then_some(result)
}
