//! Work on Godot's own worker threads, where it may call the engine and the game's scripts.
//!
//! It starts no thread. An engine without threads does the work on the main one.

use std::sync::{Arc, Mutex, PoisonError, TryLockError};
use std::task::Poll;

use godot::classes::WorkerThreadPool;
use godot::prelude::*;

use super::frame;

/// Which of the pool's threads may take a job.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Length {
    /// Any thread, ahead of what waits. The engine's own work for a frame waits for it meanwhile.
    Short,
    /// Those that Godot sets aside for long work, such as loading.
    Long,
}

enum State<T> {
    Queued(Box<dyn FnOnce() -> T>),
    Done(T),
    Empty,
}

/// The worker holds the lock for as long as it works.
struct Shared<T>(Mutex<State<T>>);

// SAFETY: the caller of `Job::start` vouches for the work and its result, and the lock lets one
// thread at a time reach either.
unsafe impl<T> Send for Shared<T> {}
// SAFETY: all access is through the lock, so sharing it is no more than sending it.
unsafe impl<T> Sync for Shared<T> {}

/// Work that is queued, running or done. If it is dropped before it has begun, it never runs.
pub(crate) struct Job<T>(Arc<Shared<T>>);

impl<T: 'static> Job<T> {
    /// Main thread only.
    ///
    /// # Safety
    ///
    /// `work` and its result move between threads. They may hold Godot's values, which Rust does not
    /// know to be `Send`, but nothing else that is not, such as an `Rc`.
    pub unsafe fn start(length: Length, work: impl FnOnce() -> T + 'static) -> Self {
        let shared = Arc::new(Shared(Mutex::new(State::Queued(Box::new(work)))));
        let weak = Arc::downgrade(&shared);
        let run = Callable::from_sync_fn("Ferrokit job", move |_| {
            if let Some(shared) = weak.upgrade() {
                let mut state = shared.0.lock().unwrap_or_else(PoisonError::into_inner);
                if let State::Queued(work) = std::mem::replace(&mut *state, State::Empty) {
                    *state = State::Done(work());
                }
            }
        });
        let id = (WorkerThreadPool::singleton().add_task_ex(&run))
            .high_priority(length == Length::Short)
            .done();
        // The pool keeps a task until someone has waited for it. At exit the poller is dropped before
        // the nodes and scripts that the work may use.
        let task = scopeguard::guard(Self(shared.clone()), move |job| {
            job.0.withdraw();
            WorkerThreadPool::singleton().wait_for_task_completion(id);
        });
        frame::poll_each_frame(move || {
            let _held = &task;
            match WorkerThreadPool::singleton().is_task_completed(id) {
                true => Poll::Ready(()),
                false => Poll::Pending,
            }
        });
        Self(shared)
    }

    /// Gives the result once, and `None` after that, after a panic and after a recall.
    pub fn poll(&self) -> Poll<Option<T>> {
        let mut state = match self.0.0.try_lock() {
            Ok(state) => state,
            Err(TryLockError::Poisoned(_)) => return Poll::Ready(None),
            Err(TryLockError::WouldBlock) => return Poll::Pending,
        };
        if matches!(*state, State::Queued(_)) {
            return Poll::Pending;
        }
        Poll::Ready(match std::mem::replace(&mut *state, State::Empty) {
            State::Done(result) => Some(result),
            _ => None,
        })
    }

    /// Gives a function that leaves the work undone if it has not begun, and otherwise waits for
    /// its end. It also does so once the job has been dropped.
    pub fn recaller(&self) -> impl Fn() + use<T> {
        let weak = Arc::downgrade(&self.0);
        move || {
            if let Some(shared) = weak.upgrade() {
                shared.withdraw();
                drop(shared.0.lock());
            }
        }
    }

    /// Gives a test of whether the job has been dropped, and no thread works on it any more.
    pub fn watcher(&self) -> impl Fn() -> bool + use<T> {
        let weak = Arc::downgrade(&self.0);
        move || weak.strong_count() == 0
    }
}

impl<T> Shared<T> {
    fn withdraw(&self) {
        let Ok(mut state) = self.0.try_lock() else {
            return;
        };
        if matches!(*state, State::Queued(_)) {
            let work = std::mem::replace(&mut *state, State::Empty);
            // Dropping the work can run a script.
            drop(state);
            drop(work);
        }
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.0.withdraw();
    }
}
