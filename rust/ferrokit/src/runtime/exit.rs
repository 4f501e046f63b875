//! Clean-up that features ask for when they are first used.

use std::cell::RefCell;
use std::collections::VecDeque;

/// The two moments of the engine's shutdown at which a feature can act.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ExitStage {
    /// The main loop has ended, and the nodes are about to get `_exit_tree`. Scripts still work,
    /// so this is the time to drop Callables and script objects.
    BeforeTreeExits,
    /// The tree and the scripts are gone, and the library is about to be unloaded.
    BeforeUnload,
}

type Hook = (ExitStage, Box<dyn FnOnce()>);

thread_local! {
    static HOOKS: RefCell<VecDeque<Hook>> = const { RefCell::new(VecDeque::new()) };
}

/// Runs `hook` once at `stage`, or before the unload if that stage has passed. Main thread only.
pub(crate) fn at_exit(stage: ExitStage, hook: impl FnOnce() + 'static) {
    HOOKS.with_borrow_mut(|hooks| hooks.push_back((stage, Box::new(hook))));
}

pub(crate) fn run(stage: ExitStage) {
    let is_due = |hook: &Hook| hook.0 == stage || stage == ExitStage::BeforeUnload;
    while let Some((_, hook)) = HOOKS.with_borrow_mut(|hooks| {
        hooks
            .iter()
            .position(is_due)
            .and_then(|at| hooks.remove(at))
    }) {
        hook();
    }
}
