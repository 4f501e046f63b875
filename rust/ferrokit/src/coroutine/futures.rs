//! Coroutines for Rust: futures on the same launchers, with the same waits and rules.

use std::cell::RefCell;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::task::Poll;

use ferrokit_schedule::{Phase, TaskId};
use godot::classes::Tween;
use godot::prelude::*;
use tokio::task::JoinHandle;

use super::children::Join;
use super::driver::{Driver, Inbox, RustFuture, SignalWaiter};
use super::routine::{Home, Routine};
use super::wait::{self, Request, Wait};
use super::{KitCoroutine, KitCoroutineLauncher, tick};
use crate::runtime::{Misuse, OrReport, background, require_main_thread};

/// Starts `function` as a coroutine of `owner` on the `Coroutines` autoload, in idle mode.
///
/// It runs at once, up to its first wait. So if it binds `owner` before that, and you call this
/// from one of the owner's methods, hold a `base_mut()` guard around the call. Stopping the
/// coroutine drops the future, and a panic stops it. Gives `None` after reporting a misuse.
///
/// ```no_run
/// # use godot::prelude::*;
/// # fn blink(mut lamp: Gd<Node2D>) {
/// ferrokit::coroutine::start(&lamp.clone(), async move |co| {
///     while co.seconds(0.2).await {
///         let visible = lamp.is_visible();
///         lamp.set_visible(!visible);
///     }
/// });
/// # }
/// ```
pub fn start<R: ToGodot>(
    owner: &Gd<impl Inherits<Node>>,
    function: impl AsyncFnOnce(Waits) -> R + 'static,
) -> Option<Gd<KitCoroutine>> {
    let launcher = autoload().or_report("coroutine::start")?;
    start_on(&launcher, owner, Phase::Idle, function)
}

/// Like [`start`], on a launcher and in a mode of your choice.
pub fn start_on<R: ToGodot>(
    launcher: &Gd<KitCoroutineLauncher>,
    owner: &Gd<impl Inherits<Node>>,
    phase: Phase,
    function: impl AsyncFnOnce(Waits) -> R + 'static,
) -> Option<Gd<KitCoroutine>> {
    Home::new(launcher, Some(owner), phase)
        .and_then(|home| Routine::start(home, RustFuture::boxed(function)))
        .or_report("coroutine::start")
}

fn autoload() -> Result<Gd<KitCoroutineLauncher>, Misuse> {
    require_main_thread()?;
    let root = tick::tree().and_then(|tree| tree.get_root());
    let launcher = root.and_then(|root| root.try_get_node_as("Coroutines"));
    launcher.ok_or_else(|| {
        Misuse::new(
            "there is no Coroutines autoload",
            "Enable the Ferrokit plugin, or pass a launcher to start_on",
        )
    })
}

/// A function for [`Waits::all`] or [`Waits::any`] to run as a child coroutine.
pub struct Child(Box<dyn Driver>);

impl Child {
    /// Wraps an async function or closure. Its result becomes a `Variant`.
    pub fn new<R: ToGodot>(function: impl AsyncFnOnce(Waits) -> R + 'static) -> Self {
        Self(RustFuture::boxed(function))
    }

    /// Waits for a signal, with the result of [`Waits::wait_signal`]. `None` after reporting a misuse.
    pub fn signal(signal: Signal) -> Option<Self> {
        (SignalWaiter::boxed(signal).map(Self)).or_report("Child::signal")
    }
}

/// The waits of one Rust coroutine. Each behaves as the [`KitCoroutine`] method of its name.
///
/// A coroutine has one of these pending at a time; for several, use [`all`](Self::all) or
/// [`any`](Self::any). It can also await any other future, alone or in a race with one of these.
pub struct Waits {
    id: TaskId,
    handle: Gd<KitCoroutine>,
    inbox: Rc<Inbox>,
}

impl Waits {
    pub(super) fn new(routine: &Routine, inbox: Rc<Inbox>) -> Self {
        let (id, handle) = (routine.id, routine.handle.clone());
        Self { id, handle, inbox }
    }

    /// This coroutine, to tag, stop or ask whether it was cancelled.
    pub fn coroutine(&self) -> &Gd<KitCoroutine> {
        &self.handle
    }

    /// Waits for the next frame of the coroutine's mode. False if it was cancelled.
    pub async fn next_frame(&self) -> bool {
        self.passes("Waits::next_frame", Request::Frames(1)).await
    }

    /// Waits for `count` frames, and at least one. False if it was cancelled.
    pub async fn frames(&self, count: u32) -> bool {
        self.passes("Waits::frames", Request::Frames(count.into()))
            .await
    }

    /// Waits for the next physics tick. False if it was cancelled.
    pub async fn physics_frame(&self) -> bool {
        self.passes("Waits::physics_frame", Request::PhysicsFrame)
            .await
    }

    /// Waits for game time, which follows `Engine.time_scale`. False if it was cancelled.
    pub async fn seconds(&self, seconds: f64) -> bool {
        self.passes("Waits::seconds", Request::Seconds(seconds))
            .await
    }

    /// Waits for time on the wall clock. False if it was cancelled.
    pub async fn real_seconds(&self, seconds: f64) -> bool {
        self.passes("Waits::real_seconds", Request::RealSeconds(seconds))
            .await
    }

    /// Asks `condition` now and each frame until it holds. False on a timeout or if cancelled.
    pub async fn until(
        &self,
        condition: impl FnMut() -> bool + 'static,
        timeout: Option<f64>,
    ) -> bool {
        let condition = RefCell::new(condition);
        let ask = move || catch_unwind(AssertUnwindSafe(|| condition.borrow_mut()())).ok();
        self.passes("Waits::until", Request::Until(Rc::new(ask), timeout))
            .await
    }

    /// Waits for a signal, and gives its one argument, an array of several, or `true` for none.
    /// `None` on a timeout or if cancelled.
    pub async fn wait_signal(&self, signal: Signal, timeout: Option<f64>) -> Option<Variant> {
        self.wait("Waits::wait_signal", Request::Signal(signal, timeout))
            .await
    }

    /// Waits for a tween, which pauses and ends with this coroutine. False if it was killed, or if
    /// this coroutine was cancelled.
    pub async fn tween(&self, tween: Gd<Tween>) -> bool {
        let outcome = self.wait("Waits::tween", Request::Tween(tween)).await;
        outcome.is_some_and(|it| it.booleanize())
    }

    /// Runs a child coroutine and gives its result. `None` if it was stopped or this one cancelled.
    pub async fn run<R: 'static>(
        &self,
        function: impl AsyncFnOnce(Waits) -> R + 'static,
    ) -> Option<R> {
        let result = Rc::new(RefCell::new(None));
        let slot = result.clone();
        let child = RustFuture::boxed(async move |waits| {
            let value = function(waits).await;
            slot.replace(Some(value));
        });
        self.wait("Waits::run", Request::Children(Join::Any, vec![child]))
            .await?;
        result.take()
    }

    /// Runs children side by side and gives their results in order. `None` if cancelled.
    pub async fn all(&self, children: impl IntoIterator<Item = Child>) -> Option<VarArray> {
        self.join("Waits::all", Join::All, children)
            .await?
            .try_to()
            .ok()
    }

    /// Gives the result of the first child to return, and stops the others. `None` if cancelled.
    pub async fn any(&self, children: impl IntoIterator<Item = Child>) -> Option<Variant> {
        self.join("Waits::any", Join::Any, children).await
    }

    /// Runs `work` on the toolkit's tokio runtime, and goes on with its result on the main thread.
    ///
    /// `work` must not call the engine. It is aborted when this coroutine is stopped or cancelled.
    /// Gives `None` if this coroutine was cancelled, or if `work` panicked.
    pub async fn background<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Option<T> {
        let mut cancelled = pin!(self.wait("Waits::background", Request::Background));
        let mut work = Some(work);
        let mut job: Option<Job<T>> = None;
        poll_fn(|context| {
            if cancelled.as_mut().poll(context).is_ready() {
                return Poll::Ready(None);
            }
            if let Some(job) = &mut job {
                return Pin::new(&mut job.0).poll(context).map(Result::ok);
            }
            // The job is first polled in the next frame. Otherwise quick work would sometimes
            // take no frame at all, depending on the threads' timing.
            job = work
                .take()
                .map(|work| Job(background::handle().spawn(work)));
            context.waker().wake_by_ref();
            Poll::Pending
        })
        .await
    }

    async fn join(
        &self,
        call: &str,
        join: Join,
        children: impl IntoIterator<Item = Child>,
    ) -> Option<Variant> {
        let drivers = children.into_iter().map(|child| child.0).collect();
        self.wait(call, Request::Children(join, drivers)).await
    }

    async fn passes(&self, call: &str, request: Request) -> bool {
        self.wait(call, request).await.is_some()
    }

    /// Gives the wait's outcome, or `None` after a timeout, a cancellation or a misuse.
    async fn wait(&self, call: &str, request: Request) -> Option<Variant> {
        let accepted = wait::begin(&self.handle, call, request).or_report(call);
        if accepted.is_none() {
            // A loop around a refused wait must not freeze the game.
            wait::begin(&self.handle, call, Request::Frames(1)).ok()?;
        }
        let number = self.inbox.latest.get() + 1;
        self.inbox.latest.set(number);
        self.inbox.outcome.take();
        let _pending = Pending {
            waits: self,
            number,
        };
        let outcome = poll_fn(|_| {
            if self.inbox.latest.get() != number {
                return Poll::Ready(None);
            }
            let outcome = self.inbox.outcome.take();
            outcome.map_or(Poll::Pending, |outcome| Poll::Ready(Some(outcome)))
        });
        let outcome = outcome.await;
        let routine = Routine::current(&self.handle).ok()?;
        accepted.and(outcome).filter(|_| !routine.was_cut_short())
    }
}

/// Ends a wait whose future is dropped early, as the loser of a race is.
struct Pending<'a> {
    waits: &'a Waits,
    number: u64,
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        if self.waits.inbox.latest.get() == self.number
            && let Some(routine) = Routine::find(self.waits.id)
        {
            routine.set_wait(Wait::None);
        }
    }
}

/// Work on the tokio runtime that is aborted when nothing waits for it any more.
struct Job<T>(JoinHandle<T>);

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.0.abort();
    }
}
