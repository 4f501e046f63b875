//! Between `Variant`s, which belong to the main thread, and [`Value`]s, which any thread can hold.
//!
//! [`Reader`] and [`Builder`] convert the built-in types, for saves, snapshots and scene files alike.
//! A save's objects are read by `gather`, and built by `build_objects` and `objects`. `changes`
//! compares a resource with its file for both.

pub(crate) mod assign;
mod build;
mod build_objects;
mod captured;
mod changes;
mod classes;
mod copies;
mod detach;
mod fit;
mod gather;
mod numbers;
mod objects;
mod raw;
mod read;
mod resources;
mod revert;
mod sizes;
mod undo;
mod variables;

use ferrokit_save::slot::Source;
use ferrokit_save::{Result, Value};
use godot::prelude::*;

pub(crate) use build::{Builder, Resolver};
pub(crate) use captured::{capture_resources, restore_resources};
pub(crate) use classes::{
    Classes, ElementType, GENERATOR, UNTYPED, builtin_name, registered_classes, type_name,
};
pub(crate) use copies::Copies;
pub(crate) use detach::Detacher;
pub(crate) use read::{Reader, References};
pub(crate) use resources::{check_resource_path, lasting_path, load_resource, project_path};
pub(crate) use undo::Undo;

/// What a conversion does with the project's resources.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Resources {
    /// Each is its path alone. Loading leaves it as it is, and refuses changes.
    ByPath,
    /// Each is its path and its changes. Loading makes it as it was, for all that hold it.
    Restored,
    /// As `Restored`, but loading leaves it as it is, and puts the changes into a copy.
    Copied,
}

/// Copies a variant, with the changes to the resources in it. What cannot be saved gives an error
/// with the path to it.
pub(crate) fn to_value(variant: &Variant, classes: &Classes) -> Result<Value> {
    read(variant, classes, Resources::Restored)
}

/// The reverse of [`to_value`]. It changes none of the project's resources: one that was saved
/// with changes comes back as a copy.
pub(crate) fn to_variant(value: &Value, classes: &Classes) -> Result<Variant> {
    let (variant, undo) = build(value.clone(), classes, Resources::Copied)?;
    undo.dismiss();
    Ok(variant)
}

/// Builds the data of a save, and makes the project's resources in it as they were.
pub(crate) fn load(value: Value, source: &Source, classes: &Classes) -> Result<(Variant, Undo)> {
    let resources = match source.has_resource_changes() {
        true => Resources::Restored,
        false => Resources::ByPath,
    };
    build(value, classes, resources).map_err(|error| source.place(error))
}

/// Like [`to_value`], with a choice about resources.
pub(crate) fn read(variant: &Variant, classes: &Classes, resources: Resources) -> Result<Value> {
    gather::gather(variant, classes, resources)
}

/// Builds a variant. If the value names a class or a path that is not allowed, nothing is built,
/// loaded or run, and the error has the path to it. Dismiss the [`Undo`] once the data is accepted.
pub(crate) fn build(
    value: Value,
    classes: &Classes,
    resources: Resources,
) -> Result<(Variant, Undo)> {
    let mut builder = Builder::new(objects::Objects::check(&value, classes, resources)?);
    let variant = builder.variant(value)?;
    Ok((variant, builder.objects.finish()))
}
