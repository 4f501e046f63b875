//! Between `Variant`s, which belong to the main thread, and [`Value`]s, which any thread can hold.
//!
//! [`Reader`] and [`Builder`] convert the built-in types, for saves, snapshots and scene files alike.
//! A save's objects are read by `gather`, and built by `build_objects` and `objects`. `changes`
//! compares a resource with its file for both. `gaps` follows what is missing through a load.

pub(crate) mod assign;
mod build;
mod build_objects;
mod built;
mod captured;
mod changes;
mod check;
mod classes;
mod copies;
mod detach;
mod fit;
mod gaps;
mod gather;
mod layout;
mod missing;
mod numbers;
mod objects;
mod packed;
pub(crate) mod raw;
mod reach;
mod read;
mod resources;
mod revert;
mod rules;
mod sizes;
mod types;
mod undo;
mod variables;

use ferrokit_save::slot::Source;
use ferrokit_save::{Result, Value};
use godot::prelude::*;

pub(crate) use build::{Builder, Resolver};
pub(crate) use built::Built;
pub(crate) use captured::{capture_resources, restore_resources};
pub(crate) use classes::{
    Classes, ElementType, GENERATOR, UNTYPED, builtin_name, registered_classes, type_name,
};
pub(crate) use copies::Copies;
pub(crate) use detach::Detacher;
pub use missing::KitMissing;
pub(crate) use packed::{Packed, unpack};
pub(crate) use reach::{collect, parts};
pub(crate) use read::{Reader, References};
pub(crate) use resources::{
    check_resource_path, lasting_path, load_resource, project_path, resolve_uid,
};
pub(crate) use rules::{Converter, Rules, redirected};
pub(crate) use types::is_built_in;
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

/// How a load builds its data.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Manner {
    /// Whether the file is from an older version, so that what is gone becomes a [`KitMissing`].
    pub is_old: bool,
    /// Whether the data goes straight to C#, which takes it [packed](unpack).
    pub is_packed: bool,
}

/// Copies a variant, with the changes to the resources in it. What cannot be saved gives an error
/// with the path to it.
pub(crate) fn to_value(variant: &Variant, classes: &Classes) -> Result<Value> {
    read(variant, classes, Resources::Restored)
}

/// The reverse of [`to_value`]. It changes none of the project's resources: one that was saved
/// with changes comes back as a copy.
pub(crate) fn to_variant(value: &Value, classes: &Classes) -> Result<Variant> {
    build(value.clone(), classes, Resources::Copied, Manner::default())?.accept(classes)
}

/// Builds the data of a save, and makes the project's resources in it as they were.
pub(crate) fn load(
    value: Value,
    source: &Source,
    classes: &Classes,
    manner: Manner,
) -> Result<Built> {
    let resources = match source.has_resource_changes() {
        true => Resources::Restored,
        false => Resources::ByPath,
    };
    build(value, classes, resources, manner).map_err(|error| source.place(error))
}

/// Like [`to_value`], with a choice about resources.
pub(crate) fn read(variant: &Variant, classes: &Classes, resources: Resources) -> Result<Value> {
    gather::gather(variant, classes, resources)
}

/// Builds a variant. If the value names a class or a path that is not allowed, nothing is built,
/// loaded or run, and the error has the path to it.
fn build(
    mut value: Value,
    classes: &Classes,
    resources: Resources,
    manner: Manner,
) -> Result<Built> {
    let allows_missing = manner.is_old || classes.rules().on_missing.is_some();
    let mut builder = Builder::new(objects::Objects::check(
        &mut value,
        classes,
        resources,
        allows_missing,
    )?);
    let data = builder.root(value, manner.is_packed)?;
    let mut built = builder.objects.finish();
    built.data = if built.gaps.missing.is_empty() {
        data
    } else {
        unpack(&data)?
    };
    Ok(built)
}
