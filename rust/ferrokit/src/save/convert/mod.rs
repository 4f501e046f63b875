//! Between `Variant`s, which belong to the main thread, and [`Value`]s, which any thread can hold.

mod build;
mod classes;
mod numbers;
mod raw;
mod read;
mod resources;

use ferrokit_save::{Result, Value};
use godot::prelude::*;

pub(crate) use classes::Classes;
pub(crate) use resources::{check_resource_path, load_resource};

/// Copies a variant. What cannot be saved gives an error with the path to it.
pub(crate) fn to_value(variant: &Variant, classes: &Classes) -> Result<Value> {
    read::Reader::new(classes).read(variant)
}

/// Builds a variant. If the value names a class or a path that is not allowed, nothing is built,
/// loaded or run, and the error has the path to it.
pub(crate) fn to_variant(value: &Value, classes: &Classes) -> Result<Variant> {
    into_variant(value.clone(), classes)
}

/// Like [`to_variant`], and faster, for a value that is no longer needed.
pub(crate) fn into_variant(value: Value, classes: &Classes) -> Result<Variant> {
    build::check(&value, classes)?;
    build::Builder::new(classes).variant(value)
}
