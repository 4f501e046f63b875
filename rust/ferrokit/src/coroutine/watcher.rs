//! The internal child through which an owner's notifications reach the schedule.

use godot::classes::node::InternalMode;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;

use super::mailbox::{self, Mail};
use super::owners;
use crate::runtime::require_main_thread;

/// Sent when the editor suspends or continues a running game. The engine does not export them.
const SUSPENDED: i32 = 9003;
const UNSUSPENDED: i32 = 9004;

/// Tells Ferrokit when its parent, which owns coroutines, is paused, leaves the tree or is freed.
///
/// Ferrokit adds it as an internal child. Godot has no signal for a change of process mode.
#[derive(GodotClass)]
#[class(base = Node, init, internal)]
pub(super) struct KitOwnerWatcher {
    watched: Option<InstanceId>,
    base: Base<Node>,
}

impl KitOwnerWatcher {
    pub fn attach(mut owner: Gd<Node>) {
        let watched = Some(owner.instance_id());
        let watcher = Gd::from_init_fn(|base| Self { watched, base });
        // A spawner that listens to its own `child_entered_tree` expects only what it spawned.
        let was_blocking = owner.is_blocking_signals();
        owner.set_block_signals(true);
        owner
            .add_child_ex(&watcher)
            .internal(InternalMode::BACK)
            .done();
        if owner.is_instance_valid() {
            owner.set_block_signals(was_blocking);
        }
    }

    fn resign(&mut self, owner: InstanceId) {
        self.watched = None;
        match require_main_thread() {
            Ok(()) => owners::unwatch(owner),
            Err(_) => mailbox::post(Mail::Unwatched(owner)),
        }
    }
}

fn report_halted(owner: InstanceId, halted: bool) {
    match require_main_thread() {
        Ok(()) => owners::set_halted(owner, halted),
        Err(_) => mailbox::post(Mail::Changed(owner)),
    }
}

#[godot_api]
impl INode for KitOwnerWatcher {
    fn on_notification(&mut self, what: NodeNotification) {
        let Some(owner) = self.watched else {
            return;
        };
        match what {
            NodeNotification::EXIT_TREE | NodeNotification::PAUSED => {
                report_halted(owner, true);
            }
            NodeNotification::ENTER_TREE
            | NodeNotification::UNPAUSED
            | NodeNotification::Unknown(SUSPENDED | UNSUSPENDED) => {
                report_halted(owner, !owners::can_process(&self.base()));
            }
            NodeNotification::PREDELETE => self.resign(owner),
            NodeNotification::UNPARENTED => {
                self.resign(owner);
                self.base_mut().queue_free();
            }
            _ => {}
        }
    }
}
