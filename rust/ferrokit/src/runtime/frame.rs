//! Work that is polled once a frame on the main thread, whether or not the tree is paused.
//!
//! Tasks end here. A poller owns its task, so `finished` fires even when the caller kept no
//! reference, and it first runs after the call that added it has returned.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::task::Poll;

type Poller = Box<dyn FnMut() -> Poll<()>>;

thread_local! {
    /// `None` once the main loop has ended.
    static POLLERS: RefCell<Option<Vec<Poller>>> = const { RefCell::new(Some(Vec::new())) };
}

/// Calls `poller` at the end of each frame until it is ready. Main thread only.
///
/// Pollers run in the order in which they were added, and may run user code. Once the main loop
/// has ended there are no more frames, and they are dropped unpolled.
pub(crate) fn poll_each_frame(poller: impl FnMut() -> Poll<()> + 'static) {
    let poller: Poller = Box::new(poller);
    // A refused poller is dropped outside the borrow, since its drop may free objects.
    let _refused = POLLERS.with_borrow_mut(|pollers| match pollers {
        Some(pollers) => {
            pollers.push(poller);
            None
        }
        None => Some(poller),
    });
}

/// Whether the main loop has ended, so that there will be no further frame.
pub(crate) fn has_stopped() -> bool {
    POLLERS.with_borrow(Option::is_none)
}

pub(crate) fn run() {
    let Some(mut due) = POLLERS.with_borrow_mut(|pollers| pollers.as_mut().map(std::mem::take))
    else {
        return;
    };
    // The panic hook has reported a poller that panics; the others must still run.
    due.retain_mut(|poller| {
        catch_unwind(AssertUnwindSafe(poller)).is_ok_and(|poll| poll.is_pending())
    });
    POLLERS.with_borrow_mut(|pollers| {
        if let Some(added) = pollers {
            due.append(added);
            std::mem::swap(added, &mut due);
        }
    });
}

pub(crate) fn stop() {
    drop(POLLERS.take());
}
