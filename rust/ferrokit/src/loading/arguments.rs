//! The dictionary that one scene hands to the next.

use std::cell::RefCell;

use godot::prelude::*;

use crate::runtime::exit::{self, ExitStage};

struct Store {
    values: VarDictionary,
    /// A copy from when the current scene arrived, to notice edits in place. `None` once the game
    /// has assigned new values.
    delivered: Option<VarDictionary>,
}

thread_local! {
    static ARGUMENTS: RefCell<Option<Store>> = const { RefCell::new(None) };
}

/// What a scene change does with arguments that were meant for the scene that is leaving.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Leftovers {
    Drop,
    /// For a reload, and for the step from a loading screen to its scene.
    Keep,
}

pub(super) fn get() -> VarDictionary {
    let values = ARGUMENTS.with_borrow(|now| now.as_ref().map(|now| now.values.clone()));
    values.unwrap_or_else(|| {
        let values = VarDictionary::new();
        set(values.clone());
        values
    })
}

pub(super) fn set(values: VarDictionary) {
    let delivered = None;
    store(Store { values, delivered });
}

/// Call this right before the next scene is instantiated, so that its `_init` sees the result.
pub(super) fn deliver(leftovers: Leftovers) {
    let is_left_over = ARGUMENTS.with_borrow(|now| {
        now.as_ref()
            .is_some_and(|now| now.delivered.as_ref() == Some(&now.values))
    });
    let values = match leftovers {
        Leftovers::Drop if is_left_over => VarDictionary::new(),
        _ => get(),
    };
    let delivered = Some(values.duplicate_shallow());
    store(Store { values, delivered });
}

/// Drops the values while scripts still exist, since they may hold script objects.
fn clear() {
    drop(ARGUMENTS.take());
}

fn store(arguments: Store) {
    // The old values are dropped outside the borrow, since that can run a script.
    if ARGUMENTS.replace(Some(arguments)).is_none() {
        exit::at_exit(ExitStage::BeforeTreeExits, clear);
    }
}
