//! A game's function that runs on a worker thread, for `background`.

use std::cell::RefCell;
use std::task::Poll;

use godot::prelude::*;

use super::call::check_callable;
use crate::runtime::job::{Job, Length};
use crate::runtime::{Callback, Misuse, call_method, frame};

pub(super) struct Work {
    function: Callable,
    /// A Callable does not keep its object alive.
    object: Option<Gd<RefCounted>>,
    /// Its result is `None` if the function could not be called.
    job: RefCell<Option<Job<Option<Variant>>>>,
}

impl Work {
    pub fn new(function: Callable) -> Result<Self, Misuse> {
        check_callable(&function)?;
        Callback::<0>::new(function.clone())?;
        Ok(Self {
            object: function.object().and_then(|it| it.try_cast().ok()),
            function,
            job: RefCell::default(),
        })
    }

    pub fn start(&self) {
        let (function, object) = (self.function.clone(), self.object.clone());
        let work = move || {
            let _held = object;
            call_method(&function.to_variant(), &"call".into(), &[])
        };
        // SAFETY: the work holds only Godot's values, and gives one.
        let job = unsafe { Job::start(Length::Long, work) };
        if let Some(node) = self.function.object().filter(|it| it.is_class("Node")) {
            recall_when_leaving(&node, &job);
        }
        self.job.replace(Some(job));
    }

    /// Gives what the function returned, or `None` if it cannot be called.
    pub fn poll(&self) -> Poll<Option<Variant>> {
        let outcome = self.job.borrow().as_ref().map(Job::poll);
        match outcome {
            Some(Poll::Pending) => Poll::Pending,
            Some(Poll::Ready(Some(Some(result)))) => Poll::Ready(Some(result)),
            _ if !self.function.is_valid() => Poll::Ready(None),
            // Only the main thread may ask a node for the function's name.
            Some(Poll::Ready(Some(None))) => {
                Callback::<0>::misfit(&self.function).report("KitCoroutine.background");
                Poll::Ready(None)
            }
            // It was recalled, and its node has outlived that.
            _ => {
                self.start();
                Poll::Pending
            }
        }
    }
}

/// A node leaves the tree before it is freed. Freeing it under its running method would crash.
fn recall_when_leaving<T: 'static>(node: &Gd<Object>, job: &Job<T>) {
    let (recall, is_over) = (job.recaller(), job.watcher());
    let guard = Callable::from_fn("Ferrokit background work", move |_| recall());
    let leaving = Signal::from_object_signal(node, "tree_exiting");
    leaving.connect(&guard);
    frame::poll_each_frame(move || {
        if !is_over() {
            return Poll::Pending;
        }
        if leaving.object_id().is_some_and(InstanceId::lookup_validity)
            && leaving.is_connected(&guard)
        {
            leaving.disconnect(&guard);
        }
        Poll::Ready(())
    });
}
