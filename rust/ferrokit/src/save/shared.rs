//! All that the world and streamers take from saves, so that their data converts values by the
//! same rules, and fail alike.

use ferrokit_save::{Result, Value};
use godot::prelude::*;

use super::KitSaveResult;
pub(crate) use super::convert::assign::{Assignments, has_same_contents, is_container};
use super::convert::{self, Classes, Resources};
pub(crate) use super::convert::{
    Builder, Copies, Detacher, ElementType, GENERATOR, Reader, References, Resolver, UNTYPED, Undo,
    builtin_name, check_resource_path, lasting_path, project_path, redirected, registered_classes,
    type_name,
};
pub(crate) use super::persist::single::{
    Restoring, capture_node, captured_links, check_node_state, put_captured, replace_captured,
    restore_nodes, unchanged_state,
};
pub(crate) use super::persist::{find_outside, path_outside, teleporting};
use super::result::Action;

/// Copies a variant that holds no object but resources with a file.
pub(crate) fn to_value(variant: &Variant) -> Result<Value> {
    convert::read(variant, &Classes::default(), Resources::ByPath)
}

/// The result of saving to `place`.
pub(crate) fn saved(place: &GString, outcome: Result<()>) -> Gd<KitSaveResult> {
    KitSaveResult::without_data(Action::Save, place, outcome)
}

/// The result of adding what is in `place` to a world: a message about what was left out, and the
/// result's `data`.
pub(crate) fn added(place: &GString, outcome: Result<(String, Variant)>) -> Gd<KitSaveResult> {
    match outcome {
        Ok((message, data)) => KitSaveResult::with_message(&message, data),
        Err(error) => KitSaveResult::without_data(Action::Load, place, Err(error)),
    }
}

/// The result of loading from `place`. A load that worked has a message, and a line for each part
/// that it left out.
pub(crate) fn loaded(place: &GString, outcome: Result<(String, Vec<String>)>) -> Gd<KitSaveResult> {
    match outcome {
        Ok((message, left_out)) => KitSaveResult::partial(&message, &left_out),
        Err(error) => KitSaveResult::without_data(Action::Load, place, Err(error)),
    }
}
