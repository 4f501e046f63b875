//! The fields of C# scripts, which the addon's `PooledFields.cs` saves and restores.
//!
//! The engine cannot do that. It knows only members of Variant types, and in the editor only the
//! exported ones.

use godot::classes::Script;
use godot::prelude::*;

use crate::runtime::as_array;

const HELPER: &str = "res://addons/ferrokit/csharp/Pools/PooledFields.cs";

/// The fields of the C# scripts of one instance, as they were.
pub(super) struct SavedFields(Variant);

impl SavedFields {
    pub fn new() -> Option<Self> {
        let mut helper = try_load::<Script>(HELPER).ok()?;
        let saved = helper.try_call("new", &[]).ok()?;
        saved.booleanize().then_some(Self(saved))
    }

    /// Saves the fields of one more object, and gives the engine's objects that they hold.
    pub fn add(&self, object: &Gd<Object>) -> Vec<Variant> {
        let held = as_array(&self.0.call("Add", &[object.to_variant()]));
        held.map_or_else(Vec::new, |held| held.iter_shared().collect())
    }

    /// Whether a use has changed a plain C# object, which may be the game's and not its own.
    pub fn has_changed_objects(&self) -> bool {
        self.0.call("HasChangedObjects", &[]).booleanize()
    }

    /// Puts back the handlers of the object's events, which are no connections to the engine.
    pub fn restore_events(&self, object: &Gd<Object>) {
        self.0.call("RestoreEvents", &[object.to_variant()]);
    }

    pub fn restore_fields(&self, object: &Gd<Object>) {
        self.0.call("RestoreFields", &[object.to_variant()]);
    }

    /// Restores the plain C# objects that are the instance's own.
    pub fn restore_objects(&self) {
        self.0.call("RestoreObjects", &[]);
    }
}
