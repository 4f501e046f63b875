//! The check that keeps main-thread state on the main thread.

use super::Misuse;

thread_local! {
    // godot-rust's own check clones the thread's handle on each call.
    static IS_MAIN: bool = godot::init::is_main_thread();
}

/// Refuses a call from any thread but Godot's main one.
#[inline]
pub fn require_main_thread() -> Result<(), Misuse> {
    if IS_MAIN.with(|is_main| *is_main) {
        Ok(())
    } else {
        Err(Misuse::new(
            "called from another thread",
            "Call it on the main thread, for example with call_deferred",
        ))
    }
}

/// Like [`require_main_thread`], for a node's properties: its scene may be built on any thread.
pub(crate) fn require_main_thread_in_tree(node: &godot::classes::Node) -> Result<(), Misuse> {
    match node.is_inside_tree() {
        true => require_main_thread(),
        false => Ok(()),
    }
}
