//! All that the world's scene files take from saves, so that both spell values and fail alike.

use ferrokit_save::{Result, Value};
use godot::prelude::*;

use super::KitSaveResult;
use super::convert::{self, Classes, Resources};
pub(crate) use super::convert::{check_resource_path, load_resource};
use super::result::Action;

/// Copies a variant that holds no object but resources with a file.
pub(crate) fn to_value(variant: &Variant) -> Result<Value> {
    convert::read(variant, &Classes::default(), Resources::ByPath)
}

/// The reverse of [`to_value`].
pub(crate) fn to_variant(value: &Value) -> Result<Variant> {
    let (variant, undo) = convert::build(value.clone(), &Classes::default(), Resources::ByPath)?;
    undo.dismiss();
    Ok(variant)
}

/// The result of saving to `place`.
pub(crate) fn saved(place: &GString, outcome: Result<()>) -> Gd<KitSaveResult> {
    KitSaveResult::without_data(Action::Save, place, outcome)
}

/// The result of loading from `place`.
pub(crate) fn loaded(place: &GString, outcome: Result<()>) -> Gd<KitSaveResult> {
    KitSaveResult::without_data(Action::Load, place, outcome)
}
