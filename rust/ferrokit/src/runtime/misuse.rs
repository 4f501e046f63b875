//! The one place where a caller's mistake becomes a Godot error.

use std::fmt::Display;

use godot::prelude::*;

/// A mistake in how the API was called, with the way to correct it.
///
/// Expected failures, such as a missing save, are returned values and never become a `Misuse`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{cause}. {fix}.")]
pub struct Misuse {
    cause: String,
    fix: String,
    is_about_the_gone: bool,
}

impl Misuse {
    /// `cause` starts in lower case and `fix` is a sentence; neither ends with a full stop.
    #[cold]
    pub fn new(cause: impl Display, fix: impl Display) -> Self {
        Self {
            cause: cause.to_string(),
            fix: fix.to_string(),
            is_about_the_gone: false,
        }
    }

    /// Marks it as the use of something that is gone, which is no mistake in a tween. One whose node
    /// was freed ends quietly too.
    pub(crate) fn about_the_gone(self) -> Self {
        Self {
            is_about_the_gone: true,
            ..self
        }
    }

    /// Pushes one error that names `call`, such as `KitPool.release`, the cause and the fix.
    #[cold]
    pub fn report(&self, call: &str) {
        if self.is_about_the_gone && super::tweens::may_be_calling() {
            return;
        }
        godot::global::push_error(&[format!("{call}: {self}").to_variant()]);
    }

    /// Pushes a warning instead, for a mistake that does not keep `call` from going on.
    #[cold]
    pub(crate) fn warn(&self, call: &str) {
        godot::global::push_warning(&[format!("{call}: {self}").to_variant()]);
    }
}

/// Ends a fallible call at the engine's boundary.
pub trait OrReport<T> {
    /// Gives the value, or reports the misuse under the name `call` and gives `None`.
    fn or_report(self, call: &str) -> Option<T>;
}

impl<T, E: Into<Misuse>> OrReport<T> for Result<T, E> {
    #[inline]
    fn or_report(self, call: &str) -> Option<T> {
        self.map_err(|error| error.into().report(call)).ok()
    }
}
