//! Follows the nodes that own or launch coroutines, at no cost per frame.
//!
//! A node is *watched* once it has a [`KitOwnerWatcher`] child. A child cannot be added at every
//! moment, so that happens at the start of the next frame; until then the node is asked directly.
//! A freed node loses its watcher first, and [`freed`] then tells of its end.

use std::cell::RefCell;
use std::collections::HashMap;

use ferrokit_schedule::ScopeId;
use godot::prelude::*;

use super::routine::{Routine, schedule};
use super::watcher::KitOwnerWatcher;
use super::{ending, freed, held};

#[derive(Default)]
struct Owners {
    is_watched: HashMap<InstanceId, bool>,
    unwatched: Vec<InstanceId>,
}

thread_local! {
    static OWNERS: RefCell<Owners> = RefCell::default();
}

/// Stops the coroutines that `root` or a descendant owns or launched, on every launcher.
///
/// The cost follows the size of the subtree, not the number of coroutines. Main thread only.
pub(crate) fn stop_owned_within(root: &Gd<Node>) {
    if schedule(|schedule| schedule.is_empty()) {
        return;
    }
    let mut ids = Vec::new();
    visit_subtree(root, &mut |node| {
        ids.extend(schedule(|schedule| schedule.members(scope(node))));
    });
    ending::stop(ids);
}

pub(super) fn visit_subtree(root: &Gd<Node>, visit: &mut impl FnMut(InstanceId)) {
    visit(root.instance_id());
    for index in 0..root.get_child_count_ex().include_internal(true).done() {
        if let Some(child) = root.get_child_ex(index).include_internal(true).done() {
            visit_subtree(&child, visit);
        }
    }
}

pub(super) fn scope(node: InstanceId) -> ScopeId {
    ScopeId(node.to_i64().cast_unsigned())
}

/// Follows `node` from now until it is freed.
pub(super) fn track(node: InstanceId) {
    OWNERS.with_borrow_mut(|owners| {
        owners.is_watched.entry(node).or_insert_with(|| {
            freed::follow(node);
            owners.unwatched.push(node);
            false
        });
    });
}

/// Notes that `node` has lost its watcher, most likely because it is being freed.
pub(super) fn unwatch(node: InstanceId) {
    OWNERS.with_borrow_mut(|owners| {
        owners.is_watched.insert(node, false);
        owners.unwatched.push(node);
    });
    set_halted(node, true);
}

pub(super) fn set_halted(node: InstanceId, halted: bool) {
    schedule(|schedule| schedule.set_halted(scope(node), halted));
}

/// Whether time passes for a coroutine at this moment, which may be in the middle of a frame.
pub(super) fn is_active_now(routine: &Routine) -> bool {
    for id in [routine.home.owner, routine.home.launcher] {
        if OWNERS.with_borrow(|owners| owners.is_watched.get(&id) == Some(&false)) {
            refresh(id);
        }
    }
    schedule(|schedule| schedule.is_active(routine.id))
}

/// Asks a node directly whether it can process.
pub(super) fn refresh(id: InstanceId) {
    // News from another thread can arrive after its node was forgotten.
    if OWNERS.with_borrow(|owners| owners.is_watched.contains_key(&id)) {
        let node = Gd::<Node>::try_from_instance_id(id);
        set_halted(id, !node.is_ok_and(|node| can_process(&node)));
    }
}

pub(super) fn can_process(node: &Node) -> bool {
    node.is_inside_tree() && node.can_process()
}

/// Ends the coroutines of the nodes that have been freed.
pub(super) fn reap() {
    freed::take().into_iter().for_each(forget);
}

/// Gives each unwatched node a watcher. Call it only where children can be added to any node.
pub(super) fn watch_all() {
    reap();
    for id in OWNERS.with_borrow_mut(|owners| std::mem::take(&mut owners.unwatched)) {
        match Gd::<Node>::try_from_instance_id(id) {
            Ok(node) => {
                OWNERS.with_borrow_mut(|owners| owners.is_watched.insert(id, true));
                set_halted(id, !can_process(&node));
                KitOwnerWatcher::attach(node);
            }
            Err(_) => forget(id),
        }
    }
}

fn forget(node: InstanceId) {
    OWNERS.with_borrow_mut(|owners| owners.is_watched.remove(&node));
    ending::stop_removed(schedule(|schedule| schedule.remove_scope(scope(node))));
    held::release(node);
}
