//! Calls into the engine, and into the game's code, that may fail.

use godot::prelude::*;
use godot::sys::{self, GodotFfi, interface_fn};

use super::{Misuse, arity};

/// A game's Callable that is safe to call with `N` arguments.
///
/// A release export does not count the arguments of an engine method, and reads past their end if
/// some are missing. Every Callable that a game hands over must therefore be called through this.
pub(crate) struct Callback<const N: usize> {
    callable: Callable,
}

impl<const N: usize> Callback<N> {
    /// Refuses an engine method that takes another number of arguments. A script's function checks
    /// its own in every build, so its mistake shows in [`call`](Self::call).
    pub fn new(callable: Callable) -> Result<Self, Misuse> {
        match arity::accepts(&callable, N) {
            true => Ok(Self { callable }),
            false => Err(Self::misfit(&callable)),
        }
    }

    pub fn callable(&self) -> &Callable {
        &self.callable
    }

    /// Gives what the Callable returns, or `None` if its object or method no longer exists.
    pub fn call(&self, arguments: [&Variant; N]) -> Result<Option<Variant>, Misuse> {
        if !self.callable.is_valid() {
            return Ok(None);
        }
        let result = call_method(&self.callable.to_variant(), &"call".into(), &arguments);
        result.map(Some).ok_or_else(|| Self::misfit(&self.callable))
    }

    pub fn misfit(callable: &Callable) -> Misuse {
        let given = match N {
            0 => "no arguments".to_owned(),
            1 => "one argument".to_owned(),
            _ => format!("{N} arguments"),
        };
        Misuse::new(
            format_args!("{callable} cannot be called with {given}"),
            "Check its parameters, and pass values for any others with bind()",
        )
    }
}

/// Calls a method of an object or a Callable, and gives `None` when it lacks the method or that takes
/// other arguments. The arguments of an engine method must be known to fit; see [`Callback`].
///
/// godot-rust's calls then panic or give null without a word, or they cost twice as much.
pub(crate) fn call_method(
    object: &Variant,
    method: &StringName,
    arguments: &[&Variant],
) -> Option<Variant> {
    let mut error = sys::default_call_error();
    // SAFETY: a `&Variant` is a pointer to a Variant. The engine looks the method up, does not
    // change a Variant that holds an object or a Callable, and always initialises the result.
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

/// Reads an object's property, or gives null. Unlike `Object::get`, it needs no `Gd`.
#[inline]
pub(crate) fn get_property(object: &Variant, name: &StringName) -> Variant {
    let mut is_valid = false.into();
    // SAFETY: the engine checks that the object lives, only reads the name, and always initialises
    // the result.
    unsafe {
        Variant::new_with_uninit(|result| {
            let get = interface_fn!(variant_get_named);
            get(
                object.var_sys(),
                name.string_sys(),
                result.cast(),
                &mut is_valid,
            );
        })
    }
}

/// Writes an object's property, and tells whether the object took the value.
#[inline]
pub(crate) fn set_property(object: &Variant, name: &StringName, value: &Variant) -> bool {
    if object.object_id_unchecked().is_none() {
        return false;
    }
    let mut is_valid = false.into();
    // SAFETY: the Variant holds an object, so the engine changes that object and not the Variant. It
    // checks that the object lives, and only reads the name and the value.
    unsafe {
        let (set, object) = (
            interface_fn!(variant_set_named),
            object.var_sys().cast_mut(),
        );
        set(object, name.string_sys(), value.var_sys(), &mut is_valid);
    }
    is_valid != 0
}
