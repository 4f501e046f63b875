//! Lets one piece of code load a scene at once or in slices of time.
//!
//! The stages of a load are `async` functions. No runtime is involved: [`at_once`] polls one to its
//! end, and a load over several frames polls its own once in each.

use std::cell::Cell;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

/// When the running slice ends. The default never does.
#[derive(Default)]
pub(super) struct Pace(Cell<Option<Instant>>);

impl Pace {
    pub fn begin_slice(&self, length: Duration) {
        self.0.set(Instant::now().checked_add(length));
    }

    pub fn is_over(&self) -> bool {
        self.0.get().is_some_and(|end| Instant::now() >= end)
    }

    /// Waits for the next slice, if this one is over.
    pub async fn breathe(&self) {
        if self.is_over() {
            next_slice().await;
        }
    }
}

/// For work that cannot be divided, and so needs a slice to itself.
pub(super) async fn next_slice() {
    let mut has_waited = false;
    let wait = |_: &mut Context| match std::mem::replace(&mut has_waited, true) {
        true => Poll::Ready(()),
        false => Poll::Pending,
    };
    std::future::poll_fn(wait).await;
}

/// Runs one slice of the work.
pub(super) fn advance<T>(work: Pin<&mut (impl Future<Output = T> + ?Sized)>) -> Poll<T> {
    work.poll(&mut Context::from_waker(Waker::noop()))
}

pub(super) fn at_once<T>(work: impl AsyncFnOnce(&Pace) -> T) -> T {
    let pace = Pace::default();
    let mut work = pin!(work(&pace));
    loop {
        if let Poll::Ready(outcome) = advance(work.as_mut()) {
            return outcome;
        }
    }
}
