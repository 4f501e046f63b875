//! Finishes pending saves when a phone pauses the game, which it may then kill without an exit.

use std::cell::Cell;
use std::task::Poll;

use godot::classes::node::InternalMode;
use godot::classes::notify::NodeNotification;
use godot::classes::{Engine, SceneTree};
use godot::prelude::*;

use super::subsystem::require_free;
use super::{store, worker};
use crate::runtime::frame::poll_each_frame;

thread_local! {
    static IS_PAUSING: Cell<bool> = const { Cell::new(false) };
}

/// Whether the game has been told of a pause, and no frame has ended since. The game's own nodes
/// hear of it after the watcher does, so the saves that they start then must be written at once.
pub(super) fn is_pausing() -> bool {
    IS_PAUSING.get()
}

/// Adds the watcher at start-up, since the root takes no child while it passes on a notification.
pub(super) fn watch() {
    let main_loop = Engine::singleton().get_main_loop();
    let tree = main_loop.and_then(|it| it.try_cast::<SceneTree>().ok());
    if let Some(mut root) = tree.and_then(|tree| tree.get_root())
        && !godot::init::is_editor_hint()
    {
        let watcher = KitPauseWatcher::new_alloc();
        let addition = root.add_child_ex(&watcher);
        addition.internal(InternalMode::FRONT).done();
    }
}

/// Finishes pending saves when the system pauses the game.
///
/// Ferrokit adds it as an internal child of the root. Godot has no signal for that pause.
#[derive(GodotClass)]
#[class(base = Node, init, internal)]
struct KitPauseWatcher;

#[godot_api]
impl INode for KitPauseWatcher {
    fn on_notification(&mut self, what: NodeNotification) {
        if what == NodeNotification::APPLICATION_PAUSED && require_free().is_ok() {
            store::write_all();
            worker::finish_all();
            IS_PAUSING.set(true);
            poll_each_frame(|| {
                IS_PAUSING.set(false);
                Poll::Ready(())
            });
        }
    }
}
