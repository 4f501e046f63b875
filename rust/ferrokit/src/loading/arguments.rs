//! The dictionary that one scene hands to the next.
//!
//! Only the game changes it. Writing an equal value into a dictionary cannot be seen, so no scene
//! change could tell the arguments that were meant for it from those of the scene before.

use std::cell::RefCell;

use godot::prelude::*;

use crate::runtime::exit::{self, ExitStage};

thread_local! {
    static ARGUMENTS: RefCell<Option<VarDictionary>> = const { RefCell::new(None) };
}

pub(super) fn get() -> VarDictionary {
    ARGUMENTS.with_borrow(Clone::clone).unwrap_or_else(|| {
        let values = VarDictionary::new();
        set(values.clone());
        values
    })
}

pub(super) fn set(values: VarDictionary) {
    // The old values are dropped outside the borrow, since that can run a script.
    if ARGUMENTS.replace(Some(values)).is_none() {
        // They may hold script objects, so they go while the scripts still exist.
        exit::at_exit(ExitStage::BeforeTreeExits, || drop(ARGUMENTS.take()));
    }
}
