//! Tells a tween's access to a property from a script's.

use std::cell::Cell;

use godot::classes::{Engine, SceneTree};
use godot::prelude::*;

use super::require_main_thread;

thread_local! {
    /// The last frame and tick in which the tree was seen to have tweens.
    static SEEN_IN: Cell<Option<(u64, u64)>> = const { Cell::new(None) };
}

/// Whether the running call may come from a tween: there are tweens, and no script is on the stack.
///
/// The engine does not say who sets a property. A release export shows no scripts on the stack, so
/// there any call may be a tween's while one runs.
pub(super) fn may_be_calling() -> bool {
    if require_main_thread().is_err() || !has_tweens() {
        return false;
    }
    let stacks = Engine::singleton().capture_script_backtraces();
    stacks.iter_shared().all(|stack| stack.is_empty())
}

/// Listing them takes long, and each of a thousand tweens may ask.
fn has_tweens() -> bool {
    let engine = Engine::singleton();
    let now = Some((engine.get_process_frames(), engine.get_physics_frames()));
    let tree = || engine.get_main_loop()?.try_cast::<SceneTree>().ok();
    if SEEN_IN.get() != now && tree().is_some_and(|it| !it.get_processed_tweens().is_empty()) {
        SEEN_IN.set(now);
    }
    SEEN_IN.get() == now
}
