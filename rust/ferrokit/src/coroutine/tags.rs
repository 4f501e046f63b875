//! Finds a launcher's coroutines by their tag, at a cost that follows how many have it.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use ferrokit_schedule::TaskId;
use godot::prelude::*;

use super::routine::Routine;

/// A launcher and a tag.
type Key = (InstanceId, StringName);

thread_local! {
    /// It holds no empty set, so a tag is forgotten with its last coroutine.
    static TAGGED: RefCell<HashMap<Key, BTreeSet<TaskId>>> = RefCell::default();
}

/// Changes the tag of a coroutine. `None` or an empty one takes it out of the index.
pub(super) fn set(routine: &Routine, tag: Option<StringName>) {
    let tag = tag.filter(|tag| !tag.is_empty());
    let old = routine.tag.replace(tag.clone());
    let launcher = routine.home.launcher;
    TAGGED.with_borrow_mut(|tagged| {
        if let Some(key) = old.map(|old| (launcher, old))
            && let Some(ids) = tagged.get_mut(&key)
        {
            ids.remove(&routine.id);
            if ids.is_empty() {
                tagged.remove(&key);
            }
        }
        if let Some(tag) = tag {
            let ids = tagged.entry((launcher, tag)).or_default();
            ids.insert(routine.id);
        }
    });
}

/// Oldest first.
pub(super) fn find(launcher: InstanceId, tag: StringName) -> Vec<TaskId> {
    TAGGED.with_borrow(|tagged| {
        let ids = tagged.get(&(launcher, tag));
        ids.into_iter().flatten().copied().collect()
    })
}
