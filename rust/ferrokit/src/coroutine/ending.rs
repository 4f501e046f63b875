//! The three ways in which a coroutine ends, and the `finished` signal that follows each.

use std::cell::RefCell;
use std::rc::Rc;
use std::task::Poll;

use ferrokit_schedule::TaskId;
use godot::prelude::*;

use super::routine::{Cancel, Routine, schedule};
use super::wait::Wait;
use super::{KitCoroutine, children, tags, tick};
use crate::runtime::frame;

thread_local! {
    /// Coroutines that have ended and have yet to emit `finished`.
    static UNANNOUNCED: RefCell<Vec<Gd<KitCoroutine>>> = const { RefCell::new(Vec::new()) };
}

/// Stops these coroutines and their descendants. None of their functions runs.
pub(super) fn stop(ids: impl IntoIterator<Item = TaskId>) {
    let remove = |id| schedule(|schedule| schedule.remove(id));
    stop_removed(ids.into_iter().flat_map(remove).collect());
}

/// Like [`stop`], for coroutines that are already out of the schedule.
pub(super) fn stop_removed(routines: Vec<Rc<Routine>>) {
    // All are marked first, so that the clean-up code of one sees the others as ended.
    for routine in &routines {
        mark_ended(routine, Variant::nil());
    }
    for routine in routines.iter().rev() {
        if let Some(driver) = routine.driver.take() {
            routine.replace_wait(Wait::None);
            driver.stop(routine);
        } else {
            // It is running, and may be between the start of a wait and its `await`.
            routine.interrupt_running_wait();
        }
    }
    for routine in &routines {
        children::report_end(routine, None);
    }
}

/// Ends a coroutine whose function has returned. Gives its parent, if that can now go on.
pub(super) fn finish(routine: &Routine, result: Variant) -> Option<Rc<Routine>> {
    let mut descendants = schedule(|schedule| schedule.remove(routine.id));
    descendants.retain(|member| member.id != routine.id);
    mark_ended(routine, result.clone());
    routine.replace_wait(Wait::None);
    stop_removed(descendants);
    children::report_end(routine, Some(&result))
}

/// Makes the pending waits of a coroutine and its descendants give `false`, children first.
pub(super) fn cancel(root: &Routine) {
    if !root.has_home() {
        return stop([root.id]);
    }
    let family = schedule(|schedule| schedule.family(root.id)).into_iter();
    let mut family: Vec<_> = family.filter_map(Routine::find).collect();
    family.retain(|routine| routine.cancel.get() == Cancel::No);

    let mut deaf = Vec::new();
    for routine in &family {
        routine.cancel.set(Cancel::Requested);
        routine.handle.bind().mark_cancelled();
        let is_waiting = !matches!(*routine.wait.borrow(), Wait::None);
        if is_waiting && !routine.interrupt_wait() && routine.driver.borrow().is_some() {
            deaf.push(routine.id);
        }
    }
    stop(deaf);
    for routine in family.into_iter().rev() {
        if routine.has_home() {
            routine.resume_if_ready();
        } else {
            stop([routine.id]);
        }
    }
}

/// Emits `finished` for the coroutines that have ended so far.
pub(super) fn announce() {
    for handle in UNANNOUNCED.take() {
        KitCoroutine::emit_finished(handle);
    }
}

/// Lets go of the coroutines that will never be announced, because the main loop has ended.
pub(super) fn close() {
    drop(UNANNOUNCED.take());
}

fn mark_ended(routine: &Routine, result: Variant) {
    routine.ended.set(true);
    tags::set(routine, None);
    routine.handle.bind().mark_ended(result);
    if tick::is_closed() {
        return;
    }
    let is_first = UNANNOUNCED.with_borrow_mut(|handles| {
        handles.push(routine.handle.clone());
        handles.len() == 1
    });
    if is_first {
        frame::poll_each_frame(|| {
            announce();
            Poll::Ready(())
        });
    }
}

impl Routine {
    fn interrupt_running_wait(&self) {
        if !matches!(*self.wait.borrow(), Wait::None | Wait::PlainFuture) {
            self.replace_wait(Wait::Alarm);
        }
    }
}
