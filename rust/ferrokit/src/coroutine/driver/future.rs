//! Drives a Rust future.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

use ferrokit_schedule::TaskId;
use godot::prelude::*;

use super::{Driver, Step};
use crate::coroutine::Waits;
use crate::coroutine::mailbox::{self, Mail};
use crate::coroutine::routine::Routine;
use crate::coroutine::wait::Wait;

type Body = Pin<Box<dyn Future<Output = Variant>>>;

/// Carries a wait's outcome from the driver to the future that began the wait.
#[derive(Default)]
pub struct Inbox {
    /// Counts the waits that were begun. Only the latest may take the outcome.
    pub latest: Cell<u64>,
    pub outcome: Cell<Option<Variant>>,
}

pub struct RustFuture {
    name: &'static str,
    make: Option<Box<dyn FnOnce(Waits) -> Body>>,
    started: Option<(Body, Waker)>,
    inbox: Rc<Inbox>,
}

impl RustFuture {
    pub fn boxed<F, R>(function: F) -> Box<dyn Driver>
    where
        F: AsyncFnOnce(Waits) -> R + 'static,
        R: ToGodot,
    {
        Box::new(Self {
            name: std::any::type_name::<F>().trim_end_matches("::{{closure}}"),
            make: Some(Box::new(|waits| {
                Box::pin(async move { function(waits).await.to_variant() })
            })),
            started: None,
            inbox: Rc::default(),
        })
    }
}

impl Driver for RustFuture {
    fn name(&self) -> Variant {
        self.name.to_variant()
    }

    fn resume(&mut self, routine: &Rc<Routine>, value: Option<Variant>) -> Step {
        if let Some(make) = self.make.take() {
            let body = make(Waits::new(routine, self.inbox.clone()));
            self.started = Some((body, Arc::new(Doorbell(routine.id)).into()));
        }
        let Some((body, waker)) = &mut self.started else {
            return Step::Lost;
        };
        self.inbox.outcome.set(value);
        let poll = || body.as_mut().poll(&mut Context::from_waker(waker));
        match catch_unwind(AssertUnwindSafe(poll)) {
            Ok(Poll::Ready(result)) => Step::Finished(result),
            Ok(Poll::Pending) => {
                if matches!(*routine.wait.borrow(), Wait::None) {
                    routine.set_wait(Wait::PlainFuture);
                }
                Step::Suspended
            }
            // The panic hook has reported it.
            Err(_) => Step::Lost,
        }
    }
}

/// Wakes a coroutine from any thread. Its future is polled on the main one.
struct Doorbell(TaskId);

impl Wake for Doorbell {
    fn wake(self: Arc<Self>) {
        mailbox::post(Mail::Woken(self.0));
    }
}
