//! A save, load or delete that runs in the background.

#![allow(missing_docs, reason = "`#[var]` generates accessors without docs")]

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};
use std::sync::mpsc::{Receiver, TryRecvError};
use std::task::Poll;

use ferrokit_save::Result;
use ferrokit_save::queue::Lane;
use godot::prelude::*;

use super::KitSaveResult;
use super::result::{Action, describe, warn_unnoticed};
use super::worker::{self, Work};
use crate::runtime::exit::{ExitStage, at_exit};
use crate::runtime::frame::poll_each_frame;

/// A save, a load or other work on saves that runs in the background.
///
/// `var result: KitSaveResult = await task.wait()` gives its outcome. The work is done whether or
/// not you keep the task, also while the tree is paused, and before the game exits or a phone
/// pauses it.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct KitSaveTask {
    /// The outcome, or `null` until the task has finished.
    #[var(no_set)]
    result: Option<Gd<KitSaveResult>>,
    base: Base<RefCounted>,
}

#[godot_api]
impl KitSaveTask {
    /// Emitted once, on the main thread, and never during the call that started the task.
    #[signal]
    pub fn finished(result: Gd<KitSaveResult>);

    /// Await this for the [KitSaveResult], whether the task has already finished or not.
    #[func]
    pub fn wait(&self) -> Variant {
        match &self.result {
            Some(result) => result.to_variant(),
            None => crate::runtime::waiters::wait_for(self.to_gd()),
        }
    }

    /// Whether [member result] is there.
    #[func]
    pub fn is_finished(&self) -> bool {
        self.result.is_some()
    }
}

thread_local! {
    /// For each slot with unfinished tasks, the token of the latest.
    static LATEST: RefCell<BTreeMap<Lane, Weak<Token>>> = RefCell::default();
}

/// Lives as long as a task is unfinished, and then takes its slots out of [`LATEST`].
struct Token(Vec<Lane>);

impl Drop for Token {
    fn drop(&mut self) {
        // The thread's variables may be gone, if its pollers were never stopped.
        _ = LATEST.try_with(|latest| {
            let mut latest = latest.borrow_mut();
            for lane in &self.0 {
                if latest.get(lane).is_some_and(|it| it.strong_count() == 0) {
                    latest.remove(lane);
                }
            }
        });
    }
}

/// The outcome of work that was started, or why it could not be, until that is taken.
struct Pending<T: 'static> {
    outcome: Option<Result<Receiver<Result<T>>>>,
    /// Set if the work is a save.
    saved_slot: Option<GString>,
}

impl<T> Pending<T> {
    fn try_take(&mut self) -> Option<Result<T>> {
        let outcome = match self.outcome.as_ref()?.as_ref().map(Receiver::try_recv) {
            Ok(Err(TryRecvError::Empty)) => return None,
            Ok(received) => received.unwrap_or_else(|_| Err(worker::panicked())),
            Err(refusal) => Err(refusal.clone()),
        };
        self.outcome = None;
        Some(outcome)
    }
}

impl<T> Drop for Pending<T> {
    /// Pollers are dropped unfinished only when the game exits.
    fn drop(&mut self) {
        if let (Some(outcome), Some(slot)) = (self.outcome.take(), self.saved_slot.take()) {
            at_exit(ExitStage::BeforeUnload, move || {
                let wait = |it: Receiver<_>| it.recv().unwrap_or_else(|_| Err(worker::panicked()));
                if let Err(error) = outcome.and_then(wait) {
                    warn_unnoticed(&describe(Action::Save, &slot, &error).1);
                }
            });
        }
    }
}

impl KitSaveTask {
    /// Starts the work, if it could be prepared, and ends on the main thread with `finish`.
    pub(super) fn start<T: Send + 'static>(
        work: Result<Work<T>>,
        finish: impl FnOnce(Result<T>) -> Gd<KitSaveResult> + 'static,
    ) -> Gd<Self> {
        Self::poll(work, None, finish)
    }

    /// Starts work that gives no data.
    pub(super) fn start_action(action: Action, work: Result<Work<()>>, slot: GString) -> Gd<Self> {
        let saved_slot = (action == Action::Save).then(|| slot.clone());
        Self::poll(work, saved_slot, move |outcome| {
            KitSaveResult::without_data(action, &slot, outcome)
        })
    }

    /// Starts a save. If it fails when the game has no frame left to learn of that, it warns.
    pub(super) fn start_save(
        work: Result<Work<()>>,
        slot: GString,
        finish: impl FnOnce(Result<()>) -> Gd<KitSaveResult> + 'static,
    ) -> Gd<Self> {
        Self::poll(work, Some(slot), finish)
    }

    /// A task that ends in the first frame for which `advance` gives a result.
    pub(crate) fn of(mut advance: impl FnMut() -> Option<Gd<KitSaveResult>> + 'static) -> Gd<Self> {
        let task = Gd::from_init_fn(|base| Self { result: None, base });
        let mut ending = task.clone();
        poll_each_frame(move || {
            let Some(result) = advance() else {
                return Poll::Pending;
            };
            ending.bind_mut().result = Some(result.clone());
            ending.signals().finished().emit(&result);
            Poll::Ready(())
        });
        task
    }

    fn poll<T: Send + 'static>(
        work: Result<Work<T>>,
        saved_slot: Option<GString>,
        finish: impl FnOnce(Result<T>) -> Gd<KitSaveResult> + 'static,
    ) -> Gd<Self> {
        let token = Rc::new(Token(
            work.as_ref().map(|it| it.lanes.clone()).unwrap_or_default(),
        ));
        let mut earlier = LATEST.with_borrow_mut(|latest| {
            let follow = |lane: &Lane| latest.insert(lane.clone(), Rc::downgrade(&token));
            Vec::from_iter(token.0.iter().filter_map(follow))
        });
        earlier.retain(|it| !std::ptr::eq(it.as_ptr(), &*token));
        let (outcome, held) = match work.map(Work::start) {
            Ok((receiver, held)) => (Ok(receiver), held),
            Err(refusal) => (Err(refusal), Vec::new()),
        };
        let mut pending = Pending {
            outcome: Some(outcome),
            saved_slot,
        };
        let mut ending = Some((finish, held, token));
        Self::of(move || {
            // Two jobs can end between the polls of their tasks; the signals must keep their order.
            while earlier.pop_if(|token| token.strong_count() == 0).is_some() {}
            let outcome = earlier.is_empty().then(|| pending.try_take())??;
            let (finish, ..) = ending.take()?;
            Some(finish(outcome))
        })
    }
}
