//! Hands a game's own text back to the engine.

use godot::prelude::*;

/// The same characters. `GString::from` drops a leading U+FEFF, as if the text were a file.
pub(crate) fn to_gstring(text: &str) -> GString {
    match text.starts_with('\u{feff}') {
        true => text.chars().collect::<Vec<_>>().as_slice().into(),
        false => text.into(),
    }
}
