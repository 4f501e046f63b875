//! What differs between script languages.

use godot::prelude::*;

/// Whether an object's script is C#. Such a script lists only its exported members in the editor,
/// and all of them in an exported game. Only the exported ones have the `STORAGE` usage.
pub(crate) fn has_csharp_script(object: &Object) -> bool {
    let script = object.get_script();
    script.is_some_and(|script| script.is_class("CSharpScript"))
}
