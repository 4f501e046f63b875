//! Checks and calls the Callables that users hand over.

use godot::prelude::*;

use crate::runtime::{Callback, Misuse, OrReport};

pub(super) fn check_callable(callable: &Callable) -> Result<(), Misuse> {
    if callable.is_valid() {
        return Ok(());
    }
    Err(Misuse::new(
        "the Callable is empty, or its object or method does not exist",
        "Pass a function by its name, without parentheses",
    ))
}

/// Gives what `callback` returns. Gives `None` if its object has been freed, and also, after
/// reporting it under the name `caller`, if it does not take these arguments.
pub(super) fn call<const N: usize>(
    caller: &str,
    callback: &Callback<N>,
    arguments: [&Variant; N],
) -> Option<Variant> {
    callback.call(arguments).or_report(caller)?
}
