//! News for the main thread from any thread, or from a place where no user code may run.

use std::sync::{Mutex, MutexGuard, PoisonError};

use ferrokit_schedule::{Phase, TaskId};
use godot::prelude::*;

use super::routine::{Routine, schedule};
use super::wait::Wait;
use super::{ending, listener, owners};

pub(super) enum Mail {
    /// The waker of a coroutine's future has fired.
    Woken(TaskId),
    /// The signal of the wait with this ticket was emitted on another thread.
    Emitted(TaskId, u64, Arguments),
    /// The signal of the wait with this ticket has lost its connection without being emitted.
    Disconnected(TaskId, u64),
    /// An owner has lost its watcher on another thread.
    Unwatched(InstanceId),
    /// An owner's process mode has changed on the thread of its process group.
    Changed(InstanceId),
}

pub(super) struct Arguments(pub Vec<Variant>);

// SAFETY: These are copies that only the main thread reads once they are posted. The engine hands
// a signal's arguments to the main thread in the same way for a deferred connection.
unsafe impl Send for Arguments {}

static MAILBOX: Mutex<Vec<Mail>> = Mutex::new(Vec::new());

fn mailbox() -> MutexGuard<'static, Vec<Mail>> {
    MAILBOX.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn post(mail: Mail) {
    mailbox().push(mail);
}

pub(super) fn clear() {
    let unread = std::mem::take(&mut *mailbox());
    drop(unread);
}

/// Acts on what was posted before this frame.
pub(super) fn deliver(phase: Phase) {
    let mails = std::mem::take(&mut *mailbox());
    let mut woken = Vec::new();
    for mail in mails {
        match mail {
            Mail::Woken(id) => woken.push(id),
            Mail::Emitted(id, ticket, Arguments(arguments)) => {
                listener::receive(id, ticket, &arguments);
            }
            Mail::Disconnected(id, ticket) => {
                if Routine::find(id).is_some_and(|routine| routine.ticket.get() == ticket) {
                    ending::stop([id]);
                }
            }
            Mail::Unwatched(owner) => owners::unwatch(owner),
            Mail::Changed(owner) => owners::refresh(owner),
        }
    }
    woken.sort_unstable();
    woken.dedup();
    for routine in woken.into_iter().filter_map(Routine::find) {
        if routine.home.phase != phase || !schedule(|schedule| schedule.is_active(routine.id)) {
            post(Mail::Woken(routine.id));
        } else if !matches!(*routine.wait.borrow(), Wait::Ready(_)) {
            routine.run(None);
        }
    }
}
