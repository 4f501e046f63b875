//! Keeps a function that awaits a task from leaking when its object is freed first.
//!
//! A door that awaits its own scene change is such a function, and its locals hold the task and so
//! the level. The engine frees them only if the function's state is still referenced, as
//! [`Suspended`] explains. So each such state is kept here for as long as it waits.
//!
//! `await` connects to a task only after `wait()` has returned. The states are therefore collected
//! at the first chance after that: when a node leaves the tree, which it does before it is freed,
//! with the deferred calls, or at the end of the frame.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet, VecDeque};
use std::task::Poll;

use godot::classes::Engine;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;

use super::exit::{ExitStage, at_exit};
use super::{Source, Suspended, frame, require_main_thread};

/// How many functions that still wait are looked at in each frame, at least.
const CHECKS_PER_FRAME: usize = 16;

#[derive(Default)]
struct Waiters {
    /// The tasks whose `wait()` was called since the last collection.
    awaited: BTreeMap<InstanceId, Gd<RefCounted>>,
    /// In the order in which they are due for a check.
    kept: VecDeque<Suspended>,
    kept_ids: HashSet<Option<InstanceId>>,
    added_in_this_frame: usize,
    is_polled: bool,
    is_listening: bool,
}

thread_local! {
    static WAITERS: RefCell<Waiters> = {
        at_exit(ExitStage::BeforeTreeExits, collect);
        // Only then are the scripts gone, and with them the locals.
        at_exit(ExitStage::BeforeUnload, || drop(WAITERS.take()));
        RefCell::default()
    };
}

/// What the `wait()` of an unfinished task returns: its `finished` signal.
pub(crate) fn wait_for(task: Gd<impl Inherits<RefCounted>>) -> Variant {
    let task = task.upcast();
    let signal = Signal::from_object_signal(&task, "finished");
    if require_main_thread().is_ok() {
        let is_first = WAITERS.with_borrow_mut(|waiters| {
            let is_first = waiters.awaited.is_empty();
            waiters.awaited.insert(task.instance_id(), task);
            is_first
        });
        if is_first {
            collect_soon();
        }
    }
    signal.to_variant()
}

/// Keeps the functions that await the `finished` of `task` at this moment.
pub(crate) fn keep_waiters_of(task: Gd<impl Inherits<RefCounted>>) {
    keep(Source::new(task.upcast(), "finished").waiters());
}

/// Keeps `functions`, and those that await them, until they no longer wait. Main thread only.
pub(crate) fn keep(mut functions: Vec<Suspended>) {
    while let Some(function) = functions.pop() {
        if WAITERS.with_borrow_mut(|waiters| waiters.kept_ids.insert(function.id())) {
            functions.extend(function.callers());
            WAITERS.with_borrow_mut(|waiters| {
                waiters.kept.push_back(function);
                waiters.added_in_this_frame += 1;
            });
            keep_polling();
        }
    }
}

fn collect_soon() {
    keep_polling();
    // After the last frame, a deferred call would outlive this library.
    if !frame::has_stopped() {
        Callable::from_fn("Ferrokit waiters", |_| collect()).call_deferred(&[]);
    }
    let main_loop = Engine::singleton().get_main_loop();
    if let Some(tree) = main_loop.filter(|it| it.is_class("SceneTree"))
        && !WAITERS.with_borrow_mut(|waiters| std::mem::replace(&mut waiters.is_listening, true))
    {
        // The signal is emitted on the main thread, since only that can remove a node from the tree.
        let listener = Callable::from_fn("Ferrokit waiters", |_| {
            WAITERS.with_borrow_mut(|waiters| waiters.is_listening = false);
            collect();
        });
        Signal::from_object_signal(&tree, "node_removed")
            .connect_flags(&listener, ConnectFlags::ONE_SHOT);
    }
}

fn collect() {
    let awaited = WAITERS.with_borrow_mut(|waiters| std::mem::take(&mut waiters.awaited));
    awaited.into_values().for_each(keep_waiters_of);
}

fn keep_polling() {
    if WAITERS.with_borrow_mut(|waiters| std::mem::replace(&mut waiters.is_polled, true)) {
        return;
    }
    frame::poll_each_frame(|| {
        collect();
        // They are dropped outside the borrow, since that can free a task and so run a script.
        drop(WAITERS.with_borrow_mut(Waiters::take_ended));
        WAITERS.with_borrow_mut(|waiters| {
            waiters.is_polled = !waiters.kept.is_empty() || !waiters.awaited.is_empty();
            match waiters.is_polled {
                true => Poll::Pending,
                false => Poll::Ready(()),
            }
        })
    });
}

impl Waiters {
    /// Checks a part of the queue. The part grows with the additions, so that the functions which
    /// have ended cannot pile up, while a frame does not pay for all those that wait.
    fn take_ended(&mut self) -> Vec<Suspended> {
        let mut checks = CHECKS_PER_FRAME + 2 * std::mem::take(&mut self.added_in_this_frame);
        let mut ended = Vec::new();
        for _ in 0..self.kept.len() {
            let Some(function) = self.kept.pop_front_if(|_| checks > 0) else {
                break;
            };
            if function.is_waiting() {
                checks -= 1;
                self.kept.push_back(function);
            } else {
                self.kept_ids.remove(&function.id());
                ended.push(function);
            }
        }
        ended
    }
}
