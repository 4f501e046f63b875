//! The object through which scripts make a coroutine wait, and control it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use ferrokit_schedule::TaskId;
use godot::classes::Tween;
use godot::prelude::*;

use super::call::{call, check_callable};
use super::children::Join;
use super::driver::{Driver, External, Script, SignalWaiter};
use super::routine::{Routine, schedule};
use super::wait::{self, Request, Wait};
use super::work::Work;
use super::{ending, gate, tags, tick, tweens};
use crate::runtime::{Callback, Misuse, OrReport, require_main_thread, waiters};

/// A running function that can be stopped, paused and awaited. `Coroutines.start` makes one.
///
/// The function gets its coroutine as an argument, and awaits its waits: `await co.seconds(1.0)`.
/// Each wait gives `false` if the coroutine is cancelled during it. Any code can call the controls,
/// such as [method stop]. You need not keep a reference for the coroutine to go on.
// It is only ever bound shared, since its methods run user code that calls it again. Each method
// checks the thread before it touches a cell.
#[derive(GodotClass)]
#[class(base = RefCounted, no_init)]
pub struct KitCoroutine {
    /// A name by which `Coroutines.stop_tagged` finds this coroutine. Many can share one.
    #[var(get = get_tag, set = set_tag)]
    tag: PhantomVar<StringName>,

    /// What the function returned. It is null until then, and if the coroutine was stopped.
    #[var(get = get_result, no_set)]
    result: PhantomVar<Variant>,

    id: TaskId,
    stored_tag: RefCell<StringName>,
    /// `Some` once it has ended.
    outcome: RefCell<Option<Variant>>,
    cancelled: Cell<bool>,
    base: Base<RefCounted>,
}

// The waits take `this` rather than `&self`, which would cost a lock and a system call each time.
#[godot_api]
impl KitCoroutine {
    /// Emitted once, in the frame in which the coroutine ends, however it ends. `result` is null
    /// if it was stopped.
    #[signal]
    fn finished(result: Variant);

    /// Waits for the frame after the one in which it is called, or in `PHYSICS` mode for the physics
    /// tick after this one. Gives `true`.
    #[func(gd_self)]
    fn next_frame(this: Gd<Self>) -> Signal {
        begin(&this, "KitCoroutine.next_frame", Ok(Request::Frames(1)))
    }

    /// Waits for `count` frames of the coroutine's mode, and at least one. Gives `true`.
    #[func(gd_self)]
    fn frames(this: Gd<Self>, count: i64) -> Signal {
        begin(&this, "KitCoroutine.frames", Ok(Request::Frames(count)))
    }

    /// Waits for the next physics tick, in either mode. Gives `true`.
    #[func(gd_self)]
    fn physics_frame(this: Gd<Self>) -> Signal {
        begin(
            &this,
            "KitCoroutine.physics_frame",
            Ok(Request::PhysicsFrame),
        )
    }

    /// Waits for game time, which follows `Engine.time_scale`, and at least a frame. Gives `true`.
    #[func(gd_self)]
    fn seconds(this: Gd<Self>, seconds: f64) -> Signal {
        begin(&this, "KitCoroutine.seconds", Ok(Request::Seconds(seconds)))
    }

    /// Like `seconds`, but ignores `Engine.time_scale`. It too stands still with its owner.
    #[func(gd_self)]
    fn real_seconds(this: Gd<Self>, seconds: f64) -> Signal {
        begin(
            &this,
            "KitCoroutine.real_seconds",
            Ok(Request::RealSeconds(seconds)),
        )
    }

    /// Calls `condition` now and then once a frame, until it returns a true value. Gives `true`,
    /// or `false` after `timeout` seconds of game time. A negative `timeout` means none.
    #[func(gd_self)]
    fn until(this: Gd<Self>, condition: Callable, #[opt(default = -1.0)] timeout: f64) -> Signal {
        let request = check_callable(&condition).map(|()| {
            const CALL: &str = "KitCoroutine.until";
            let condition = Callback::new(condition).or_report(CALL);
            let ask = move || Some(call(CALL, condition.as_ref()?, [])?.booleanize());
            Request::Until(Rc::new(ask), optional(timeout))
        });
        begin(&this, "KitCoroutine.until", request)
    }

    /// Waits for a signal. Gives its one argument, an [Array] of several, or `true` if it has none.
    ///
    /// Gives `false` after `timeout` seconds of game time; a negative `timeout` means none. If the
    /// signal's object is freed first, the coroutine stops. Without a timeout, it also stops if
    /// the object is a [Tween] that is killed or loses its node.
    #[func(gd_self)]
    fn wait_signal(this: Gd<Self>, signal: Signal, #[opt(default = -1.0)] timeout: f64) -> Signal {
        let request = Request::Signal(signal, optional(timeout));
        begin(&this, "KitCoroutine.wait_signal", Ok(request))
    }

    /// Waits for the end of `tween`, and gives `true`, or `false` if it was killed. The tween pauses
    /// with this coroutine, and is killed if this coroutine is stopped or cancelled.
    #[func(gd_self)]
    fn tween(this: Gd<Self>, tween: Option<Gd<Tween>>) -> Signal {
        let missing = || Misuse::new("the tween is null", "Pass what create_tween() returns");
        let request = tween.map(Request::Tween).ok_or_else(missing);
        begin(&this, "KitCoroutine.tween", request)
    }

    /// Calls `callable` on a worker thread, and gives its result on the main thread, in a later frame.
    ///
    /// The function must not touch the scene tree. If this coroutine ends first, a function that has
    /// begun runs to its end, and its result is dropped. A node that leaves the tree waits for its
    /// running method.
    #[func(gd_self)]
    fn background(this: Gd<Self>, callable: Callable) -> Signal {
        let request = Work::new(callable).map(Request::Work);
        begin(&this, "KitCoroutine.background", request)
    }

    /// Runs `callable` as a child coroutine, and gives its result, or null if it was stopped.
    ///
    /// A child gets a coroutine of its own as its argument. It pauses and ends with this one.
    #[func(gd_self)]
    fn run(this: Gd<Self>, callable: Callable) -> Signal {
        let request =
            Script::boxed(callable).map(|child| Request::Children(Join::Any, vec![child]));
        begin(&this, "KitCoroutine.run", request)
    }

    /// Runs the `callables` side by side as children. Gives an [Array] of their results, in order.
    ///
    /// A [Signal] among them is waited for, and its result is that of [method wait_signal].
    #[func(gd_self)]
    fn all(this: Gd<Self>, callables: AnyArray) -> Signal {
        begin(
            &this,
            "KitCoroutine.all",
            children(&this, Join::All, &callables),
        )
    }

    /// Runs the `callables` side by side as children. Gives the result of the first to return,
    /// and stops the others.
    ///
    /// A [Signal] among them is waited for, and its result is that of [method wait_signal].
    #[func(gd_self)]
    fn any(this: Gd<Self>, callables: AnyArray) -> Signal {
        begin(
            &this,
            "KitCoroutine.any",
            children(&this, Join::Any, &callables),
        )
    }

    /// Whether the latest wait ran into its timeout. Use it when a signal itself can carry `false`.
    #[func]
    pub fn has_timed_out(&self) -> bool {
        let routine = self.routine("KitCoroutine.has_timed_out");
        routine.is_some_and(|routine| routine.timed_out.get())
    }

    /// Ends the coroutine and its children. The function never resumes from an `await`.
    ///
    /// Godot keeps a stopped function's local variables until its object is freed. To end
    /// coroutines very often on an object that lives long, prefer [method cancel].
    #[func]
    pub fn stop(&self) {
        if let Some(routine) = self.routine("KitCoroutine.stop") {
            ending::stop([routine.id]);
        }
    }

    /// Makes the pending wait give `false` at once, so that the function can clean up and return.
    ///
    /// Children are cancelled first. The coroutine stops if it waits again, or if it is awaiting a
    /// signal directly rather than through [method wait_signal].
    #[func]
    pub fn cancel(&self) {
        if let Some(routine) = self.routine("KitCoroutine.cancel") {
            ending::cancel(&routine);
        }
    }

    /// Makes the coroutine and its children stand still until [method resume]. A signal that it
    /// waits for is not missed: the function goes on after [method resume].
    #[func]
    pub fn pause(&self) {
        self.set_paused("KitCoroutine.pause", true);
    }

    /// Undoes [method pause]. The wait goes on with the time that it had left.
    #[func]
    pub fn resume(&self) {
        self.set_paused("KitCoroutine.resume", false);
    }

    /// Whether the coroutine has not ended yet. A paused one counts as running.
    #[func]
    pub fn is_running(&self) -> bool {
        let routine = self.routine("KitCoroutine.is_running");
        routine.is_some_and(|routine| routine.has_home())
    }

    /// Whether [method pause] was called on this coroutine, and [method resume] not yet.
    #[func]
    pub fn is_paused(&self) -> bool {
        on_main("KitCoroutine.is_paused", || {
            schedule(|schedule| schedule.is_paused(self.id))
        })
    }

    /// Whether [method cancel] was called on this coroutine or a parent before it ended.
    #[func]
    pub fn is_cancelled(&self) -> bool {
        on_main("KitCoroutine.is_cancelled", || self.cancelled.get())
    }

    /// Use as `await co.wait()`. Gives the function's result, whether the coroutine has already
    /// ended or not, or null if it was stopped.
    #[func]
    fn wait(&self) -> Variant {
        on_main("KitCoroutine.wait", || {
            let outcome = self.outcome.borrow().clone();
            outcome.unwrap_or_else(|| waiters::wait_for(self.to_gd()))
        })
    }

    /// Gives [member result].
    #[func]
    pub fn get_result(&self) -> Variant {
        on_main("KitCoroutine.result", || {
            self.outcome.borrow().clone().unwrap_or_default()
        })
    }

    /// Gives [member tag].
    #[func]
    pub fn get_tag(&self) -> StringName {
        on_main("KitCoroutine.tag", || self.stored_tag.borrow().clone())
    }

    /// Sets `tag`.
    #[func]
    pub fn set_tag(&self, tag: StringName) {
        on_main("KitCoroutine.tag", || {
            if let Some(routine) = Routine::find(self.id) {
                tags::set(&routine, Some(tag.clone()));
            }
            self.stored_tag.replace(tag);
        });
    }

    /// For language bindings: begins [method frames] (0), [method physics_frame] (1),
    /// [method seconds] (2) or [method real_seconds] (3). It gives no signal, for which C# would
    /// have to allocate.
    #[func(gd_self)]
    fn _sleep(this: Gd<Self>, kind: i64, amount: f64) {
        let request = match kind {
            0 => Ok(Request::Frames(amount as i64)),
            1 => Ok(Request::PhysicsFrame),
            2 => Ok(Request::Seconds(amount)),
            3 => Ok(Request::RealSeconds(amount)),
            _ => Err(Misuse::new("there is no such wait", "Pass 0, 1, 2 or 3")),
        };
        begin(&this, "KitCoroutine._sleep", request);
    }

    /// For language bindings: ends a driven coroutine with `result` when its step returns.
    #[func(gd_self)]
    fn _finish(this: Gd<Self>, result: Variant) {
        if let Some(routine) = current(&this).or_report("KitCoroutine._finish") {
            routine.returned.set(Some(result));
        }
    }

    /// For language bindings: once the running function has returned, the coroutine goes on as one
    /// from `Coroutines._start_driven`. This is how [method run], [method all] and [method any] get
    /// a driven child.
    #[func(gd_self)]
    fn _drive(this: Gd<Self>, step: Callable, on_stopped: Callable, name: GString) {
        let handed_over = current(&this).and_then(|routine| {
            routine
                .successor
                .set(Some(External::boxed(step, on_stopped, name)?));
            Ok(())
        });
        handed_over.or_report("KitCoroutine._drive");
    }
}

impl KitCoroutine {
    pub(super) fn create(id: TaskId) -> Gd<Self> {
        Gd::from_init_fn(|base| Self {
            tag: PhantomVar::default(),
            result: PhantomVar::default(),
            id,
            stored_tag: RefCell::default(),
            outcome: RefCell::new(None),
            cancelled: Cell::new(false),
            base,
        })
    }

    pub(super) fn mark_ended(&self, result: Variant) {
        self.outcome.replace(Some(result));
    }

    pub(super) fn mark_cancelled(&self) {
        self.cancelled.set(true);
    }

    pub(super) fn emit_finished(this: Gd<Self>) {
        let result = this.bind().get_result();
        this.signals().finished().emit(&result);
    }

    fn routine(&self, call: &str) -> Option<Rc<Routine>> {
        on_main(call, || Routine::find(self.id))
    }

    fn set_paused(&self, call: &str, paused: bool) {
        on_main(call, || {
            schedule(|schedule| schedule.set_paused(self.id, paused));
            tweens::follow_pauses(schedule(|schedule| schedule.family(self.id)));
        });
    }
}

fn current(this: &Gd<KitCoroutine>) -> Result<Rc<Routine>, Misuse> {
    require_main_thread()?;
    Routine::current(this)
}

/// Gives the signal to await. A refused wait takes a frame and gives null, so that a loop around
/// it does not freeze the game.
fn begin(this: &Gd<KitCoroutine>, call: &str, request: Result<Request, Misuse>) -> Signal {
    let begun = require_main_thread().and_then(|()| wait::begin(this, call, request?));
    match begun.or_report(call) {
        Some(()) => gate::signal(),
        None => tick::tree().map_or_else(Signal::invalid, |tree| {
            Signal::from_object_signal(&tree, "process_frame")
        }),
    }
}

fn on_main<T: Default>(call: &str, action: impl FnOnce() -> T) -> T {
    let allowed = require_main_thread().or_report(call);
    allowed.map(|()| action()).unwrap_or_default()
}

/// NaN is kept, to be refused with the other times.
fn optional(timeout: f64) -> Option<f64> {
    (timeout >= 0.0 || timeout.is_nan()).then_some(timeout)
}

fn children(this: &Gd<KitCoroutine>, join: Join, callables: &AnyArray) -> Result<Request, Misuse> {
    let child = |(index, item): (usize, Variant)| -> Result<Box<dyn Driver>, Misuse> {
        match item.try_to::<Signal>() {
            Ok(signal) if require_main_thread().is_ok() && signal == gate::signal() => {
                current(this)?.set_wait(Wait::None);
                Err(Misuse::new(
                    format_args!("item {index} is a wait of the coroutine itself"),
                    "Put it into a function: func(co): await co.seconds(5.0)",
                ))
            }
            Ok(signal) => SignalWaiter::boxed(signal),
            Err(_) => Script::boxed(item.try_to().map_err(|_| {
                Misuse::new(
                    format_args!("item {index} is not a Callable or a Signal"),
                    "Pass functions by their names, without parentheses",
                )
            })?),
        }
    };
    let drivers = callables.iter_shared().enumerate().map(child);
    Ok(Request::Children(join, drivers.collect::<Result<_, _>>()?))
}
