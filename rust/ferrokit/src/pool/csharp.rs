//! The fields of a C# script, which the addon's `PooledFields.cs` saves and restores.
//!
//! The engine cannot do that. It knows only members of Variant types, and in the editor only the
//! exported ones.

use godot::classes::Script;
use godot::prelude::*;

use crate::runtime::has_csharp_script;

const HELPER: &str = "res://addons/ferrokit/csharp/Pools/PooledFields.cs";

/// The fields of one node, as they were.
pub(super) struct SavedFields(Callable);

impl SavedFields {
    /// Gives `None` for a node without a C# script.
    pub fn capture(node: &Gd<Node>) -> Option<Self> {
        if !has_csharp_script(node) {
            return None;
        }
        let mut helper = try_load::<Script>(HELPER).ok()?;
        let restore = helper.try_call("Capture", &[node.to_variant()]).ok()?;
        restore.try_to().ok().map(Self)
    }

    /// Puts back the handlers of its events, which are no connections to the engine.
    pub fn restore_events(&self) {
        self.0.call(vslice![true]);
    }

    pub fn restore_values(&self) {
        self.0.call(vslice![false]);
    }
}
