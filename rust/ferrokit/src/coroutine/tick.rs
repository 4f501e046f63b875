//! The work of each frame, and the shutdown.
//!
//! Frames come from the tree's own signals rather than from a launcher's `_process`. Coroutines
//! then resume where a plain `await get_tree().process_frame` would, and may free their launcher.

use std::cell::Cell;
use std::time::Instant;

use ferrokit_schedule::{Phase, Step};
use godot::classes::{Engine, SceneTree};
use godot::prelude::*;

use super::routine::schedule;
use super::{ending, gate, held, mailbox, owners, tweens, wait};
use crate::runtime::exit::{ExitStage, at_exit};

thread_local! {
    static PREPARED: Cell<bool> = const { Cell::new(false) };
    static CONNECTED: Cell<bool> = const { Cell::new(false) };
    static CLOSED: Cell<bool> = const { Cell::new(false) };
    /// The phase and the number of the frame whose coroutines are being resumed.
    static RESUMING: Cell<Option<(Phase, u64)>> = const { Cell::new(None) };
    /// When the latest frame of each phase began.
    static FRAME_STARTS: [Cell<Instant>; 2] = [Instant::now(); 2].map(Cell::new);
}

/// Hooks into the tree and the shutdown, if that has not happened yet.
pub(super) fn prepare() {
    prepare_exit();
    if !CONNECTED.get()
        && let Some(tree) = tree()
        && let Some(root) = tree.get_root()
    {
        CONNECTED.set(true);
        let signals = [
            ("process_frame", Phase::Idle),
            ("physics_frame", Phase::Physics),
        ];
        for (name, phase) in signals {
            let root = root.clone().upcast::<Node>();
            let callable = Callable::from_fn("Ferrokit coroutines", move |_| run(phase, &root));
            Signal::from_object_signal(&tree, name).connect(&callable);
        }
    }
}

pub(super) fn prepare_exit() {
    if !PREPARED.replace(true) {
        at_exit(ExitStage::BeforeTreeExits, close);
        at_exit(ExitStage::BeforeUnload, unload);
    }
}

/// The engine's number for the present frame of `phase`.
pub(super) fn frame_number(phase: Phase) -> u64 {
    match (RESUMING.get(), phase) {
        // Most waits begin while their coroutine is resumed, and need not ask the engine.
        (Some((resuming, number)), _) if resuming == phase => number,
        (_, Phase::Idle) => Engine::singleton().get_process_frames(),
        (_, Phase::Physics) => Engine::singleton().get_physics_frames(),
    }
}

pub(super) fn tree() -> Option<Gd<SceneTree>> {
    Engine::singleton().get_main_loop()?.try_cast().ok()
}

/// Whether the main loop has ended, so that no wait will ever be over.
pub(super) fn is_closed() -> bool {
    CLOSED.get()
}

/// The nanoseconds on the wall clock since the latest frame of `phase` began.
pub(super) fn real_time_since(phase: Phase) -> u64 {
    FRAME_STARTS.with(|starts| starts[phase as usize].get().elapsed().as_nanos() as u64)
}

fn run(phase: Phase, root: &Gd<Node>) {
    let now = Instant::now();
    let real = now - FRAME_STARTS.with(|starts| starts[phase as usize].replace(now));
    let scaled = match phase {
        Phase::Idle => root.get_process_delta_time(),
        Phase::Physics => root.get_physics_process_delta_time(),
    };
    let step = Step::from_seconds(scaled, real.as_secs_f64());

    RESUMING.set(None);
    let frame = frame_number(phase);

    owners::watch_all();
    // The clocks move before any coroutine runs, so that a wait begun now ends in a later frame.
    schedule(|schedule| schedule.advance(frame, phase, step));
    RESUMING.set(Some((phase, frame)));
    mailbox::deliver(phase);
    tweens::end_waits_for_dead();
    while let Some(due) = schedule(|schedule| schedule.pop_due()) {
        wait::ring(due, step.scaled);
    }
    RESUMING.set(None);
    ending::announce();
}

fn close() {
    CLOSED.set(true);
    ending::stop(schedule(|schedule| Vec::from_iter(schedule.ids())));
    ending::close();
    mailbox::clear();
}

/// Only now are the scripts gone, and with them the locals of the held function states.
fn unload() {
    held::clear();
    gate::close();
}
