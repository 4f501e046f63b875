//! Reads the files that games write with Godot's own classes.
//!
//! Godot's readers build any object and load any script that a file names. These give a
//! [`Value`](crate::Value), in which an object is only a name and some fields.

mod config;
mod json;
mod stored;
mod tokens;
mod wrapping;

pub use config::config_file;
pub(crate) use json::parse_leniently;
pub use json::{json, json_lines};
pub use stored::stored_values;
pub use wrapping::{Compressed, Encrypted};

use crate::{Error, Fields, Object, Result, Text, Value};

/// Whether a file is of a kind that this module reads, and so is no damaged save.
pub(crate) fn is_recognised(file: &[u8]) -> bool {
    matches!(Encrypted::parse(file), Ok(Some(_)))
        || matches!(Compressed::parse(file), Ok(Some(_)))
        || stored_values(file).is_ok()
        || config_file(file, &|_| None).is_ok()
        || json_lines(file).is_ok()
}

/// An object from the properties that Godot wrote. One with a script is called by that script's path.
fn object(mut class: Text, properties: Fields) -> Result<Value> {
    let mut fields = Fields::with_capacity(properties.len());
    for (name, value) in properties {
        match (name.as_str(), value) {
            ("script", Value::Nil) | ("resource_local_to_scene", _) => {}
            ("script", Value::String(path) | Value::Resource(path)) => class = path,
            ("script", _) => {
                let cause = "an object has a script inside the file, and saves hold no code";
                return Err(Error::invalid_data(cause));
            }
            ("resource_name", Value::String(text)) if text.is_empty() => {}
            // Such entries are the editor's own.
            _ if name.starts_with("metadata/_") => {}
            (_, value) => fields.push((name, value)),
        }
    }
    Ok(Value::Object(Box::new(Object {
        class,
        id: None,
        fields,
    })))
}
