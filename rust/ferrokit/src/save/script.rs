//! Calls into a game's scripts. The engine does not tell a caller that a script stopped with an
//! error, so failure has to be read from what comes back.

use ferrokit_save::{Error, ErrorKind, Result};
use godot::prelude::*;

use crate::runtime::{Callback, as_packed};

/// Whether a resource has both methods of a plug-in. It need not extend any class of ours.
pub(super) fn has_methods(plugin: &Gd<Resource>, methods: [&str; 2]) -> bool {
    methods.iter().all(|method| plugin.has_method(*method))
}

/// Gives null if the method cannot be called with this argument.
pub(super) fn call(plugin: &Gd<Resource>, method: &str, argument: Variant) -> Variant {
    plugin
        .clone()
        .try_call(method, &[argument])
        .unwrap_or_default()
}

/// Calls one of the game's functions, which messages call `name`.
pub(super) fn call_back(
    name: impl std::fmt::Display,
    function: &Callable,
    argument: &Variant,
) -> Result<Variant> {
    (Callback::new(function.clone()).and_then(|function| function.call([argument])))
        .map_err(|_| script_failed(&name, "cannot be called with the data as its one argument"))?
        .ok_or_else(|| script_failed(&name, "belongs to an object that was freed"))
}

/// Calls a method that must give at least one byte.
pub(super) fn call_for_bytes(
    plugin: &Gd<Resource>,
    method: &str,
    argument: Variant,
) -> Result<Vec<u8>> {
    match as_packed::<u8>(&call(plugin, method, argument)) {
        Some(bytes) if !bytes.is_empty() => Ok(bytes.to_vec()),
        _ => Err(script_failed(method, "failed or returned no bytes")),
    }
}

/// Whether a value is what a GDScript function gives when it stops with an error: the default of
/// its return type.
pub(super) fn is_blank(data: &Variant) -> bool {
    !data.booleanize()
}

/// Accepts what a script gave as data, unless it shows that the script did not reach its end.
pub(super) fn check_data(
    given: Variant,
    may_be_blank: bool,
    name: impl std::fmt::Display,
) -> Result<Variant> {
    let object = given.try_to::<Gd<Object>>();
    if object.is_ok_and(|object| object.is_class(crate::runtime::Suspended::CLASS)) {
        Err(script_failed(name, "awaits, but must return at once"))
    } else if is_blank(&given) && !may_be_blank {
        Err(script_failed(name, "failed or returned no data"))
    } else {
        Ok(given)
    }
}

pub(super) fn script_failed(name: impl std::fmt::Display, how: &str) -> Error {
    Error::new(ErrorKind::Plugin, format_args!("{name} {how}"))
}

/// Which of the addon's own serializers or ciphers a resource is, if any. Those are scripts,
/// because a godot-rust class cannot extend another.
pub(super) fn built_in_name(plugin: &Gd<Resource>) -> String {
    let name = plugin.get("_BUILT_IN").try_to::<String>();
    name.unwrap_or_default()
}
