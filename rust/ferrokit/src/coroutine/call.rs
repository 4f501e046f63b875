//! Checks and calls the Callables that users hand over.

use godot::prelude::*;
use godot::sys;

use crate::runtime::Misuse;

pub(super) fn check_callable(callable: &Callable) -> Result<(), Misuse> {
    if callable.is_valid() {
        return Ok(());
    }
    Err(Misuse::new(
        "the Callable is empty, or its object or method does not exist",
        "Pass a function by its name, without parentheses",
    ))
}

/// Gives what `callable` returns. Gives `None` if its object has been freed, and also, after
/// reporting it under the name `caller`, if it does not take these arguments.
pub(super) fn call<const N: usize>(
    caller: &str,
    callable: &Callable,
    arguments: [Variant; N],
) -> Option<Variant> {
    if !callable.is_valid() {
        return None;
    }
    let result = call_method(&callable.to_variant(), &"call".into(), &arguments);
    if result.is_none() {
        let given = match N {
            0 => "no arguments",
            _ => "the coroutine as its first argument",
        };
        Misuse::new(
            format_args!("{callable} cannot be called with {given}"),
            "Check its parameters, and pass values for any others with bind()",
        )
        .report(caller);
    }
    result
}

/// Calls a method of an object or a Callable, and gives `None` if that fails. `Callable::callv`
/// would give null without a word, and `Variant::call` allocates, and panics.
pub(super) fn call_method<const N: usize>(
    receiver: &Variant,
    method: &StringName,
    arguments: &[Variant; N],
) -> Option<Variant> {
    let arguments = arguments.each_ref().map(Variant::var_sys);
    let mut error = sys::default_call_error();
    // SAFETY: The pointers are to locals and arguments that outlive the call, `N` is the length of
    // `arguments`, and `variant_call` initializes the result whether or not the call succeeds. No
    // method changes the variant of an object or a Callable.
    let result = unsafe {
        Variant::new_with_var_uninit(|result| {
            sys::interface_fn!(variant_call)(
                receiver.var_sys().cast_mut(),
                method.string_sys(),
                arguments.as_ptr(),
                N as i64,
                result,
                &raw mut error,
            );
        })
    };
    (error.error == sys::GDEXTENSION_CALL_OK).then_some(result)
}
