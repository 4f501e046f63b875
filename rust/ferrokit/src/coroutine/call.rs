//! Checks and calls the Callables that users hand over.

use godot::prelude::*;

use crate::runtime::{Misuse, call_method};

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
    let result = call_method(
        &callable.to_variant(),
        &"call".into(),
        &arguments.each_ref(),
    );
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
