//! One coroutine, and the loop that runs it from one wait to the next.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use ferrokit_schedule::{Clock, Phase, Schedule, TaskId, Unit};
use godot::prelude::*;

use super::driver::{Driver, Step};
use super::wait::Wait;
use super::{KitCoroutine, KitCoroutineLauncher, ending, owners, tick};
use crate::runtime::{Misuse, require_main_thread};

/// How many coroutines can be in the middle of a call at once without risking the native stack.
const MAX_DEPTH: usize = 128;

thread_local! {
    static SCHEDULE: RefCell<Schedule<Rc<Routine>>> = RefCell::default();
    /// The coroutines whose code is on the stack, innermost last.
    static RUNNING: RefCell<Vec<Rc<Routine>>> = const { RefCell::new(Vec::new()) };
}

/// Borrows the schedule. `action` must neither run user code nor drop a [`Routine`].
pub(super) fn schedule<R>(action: impl FnOnce(&mut Schedule<Rc<Routine>>) -> R) -> R {
    SCHEDULE.with_borrow_mut(action)
}

/// How far a call of `cancel` has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cancel {
    No,
    /// The next thing that the function sees is a wait that gives `false`.
    Requested,
    /// It has seen that, and stops if it waits again.
    Delivered,
}

/// What a coroutine lives on. Children share their parent's.
#[derive(Clone, Copy)]
pub(super) struct Home {
    pub owner: InstanceId,
    pub launcher: InstanceId,
    pub phase: Phase,
}

impl Home {
    /// Checks what every way of starting a coroutine must check.
    pub fn new(
        launcher: &Gd<KitCoroutineLauncher>,
        owner: Option<&Gd<impl GodotClass>>,
        phase: Phase,
    ) -> Result<Self, Misuse> {
        require_main_thread()?;
        Ok(Self {
            owner: live_id(owner, "owner")?,
            launcher: live_id(Some(launcher), "launcher")?,
            phase,
        })
    }
}

pub(super) fn live_id(
    node: Option<&Gd<impl GodotClass>>,
    role: &str,
) -> Result<InstanceId, Misuse> {
    let id = node.map(Gd::instance_id_unchecked);
    id.filter(|id| id.lookup_validity()).ok_or_else(|| {
        Misuse::new(
            format_args!("the {role} is null, was freed or is not a node"),
            "Pass a node that exists, such as self, or world in a behaviour",
        )
    })
}

/// The launcher's side of a coroutine. It is in the schedule until it has ended.
pub(super) struct Routine {
    pub id: TaskId,
    pub home: Home,
    pub parent: Option<TaskId>,
    pub handle: Gd<KitCoroutine>,
    pub name: RefCell<Variant>,
    /// The tag under which [`tags`](super::tags) lists it.
    pub tag: RefCell<Option<StringName>>,
    /// `None` while its code is on the stack, and once it has ended.
    pub driver: RefCell<Option<Box<dyn Driver>>>,
    /// A driver that takes over when the present one returns.
    pub successor: Cell<Option<Box<dyn Driver>>>,
    /// The result that an external driver has announced in this step.
    pub returned: Cell<Option<Variant>>,
    pub wait: RefCell<Wait>,
    /// Changes with `wait`, so that news about an earlier wait can be told apart.
    pub ticket: Cell<u64>,
    /// How many nanoseconds late its last alarm rang.
    pub late: Cell<u64>,
    pub timed_out: Cell<bool>,
    pub cancel: Cell<Cancel>,
    pub ended: Cell<bool>,
}

impl Routine {
    /// Starts a coroutine without a parent, and runs it up to its first wait.
    pub fn start(home: Home, driver: Box<dyn Driver>) -> Result<Gd<KitCoroutine>, Misuse> {
        require_stack_room()?;
        tick::prepare();
        owners::track(home.owner);
        owners::track(home.launcher);
        let (owner, launcher) = (owners::scope(home.owner), owners::scope(home.launcher));
        let routine = schedule(|schedule| {
            schedule
                .insert(owner, launcher, |id| Self::new(id, home, None, driver))
                .clone()
        });
        let handle = routine.handle.clone();
        routine.run(None);
        Ok(handle)
    }

    pub fn new(
        id: TaskId,
        home: Home,
        parent: Option<TaskId>,
        driver: Box<dyn Driver>,
    ) -> Rc<Self> {
        Rc::new(Self {
            id,
            home,
            parent,
            handle: KitCoroutine::create(id),
            name: RefCell::new(driver.name()),
            tag: RefCell::default(),
            driver: RefCell::new(Some(driver)),
            successor: Cell::new(None),
            returned: Cell::new(None),
            wait: RefCell::new(Wait::None),
            ticket: Cell::new(0),
            late: Cell::new(0),
            timed_out: Cell::new(false),
            cancel: Cell::new(Cancel::No),
            ended: Cell::new(false),
        })
    }

    /// The coroutine with this id, unless it has ended.
    pub fn find(id: TaskId) -> Option<Rc<Self>> {
        schedule(|schedule| schedule.get(id).cloned())
    }

    /// The coroutine behind `handle`, if it is the one whose code is running now.
    pub fn current(handle: &Gd<KitCoroutine>) -> Result<Rc<Self>, Misuse> {
        let current = RUNNING.with_borrow(|running| running.last().cloned());
        let id = handle.instance_id_unchecked();
        current.filter(|routine| routine.handle.instance_id_unchecked() == id).ok_or_else(|| {
            Misuse::new(
                "called from outside this coroutine's own function",
                "Wait only with the coroutine that the function was given; others can await its wait()",
            )
        })
    }

    /// Whether its owner and its launcher still exist. The schedule learns of a loss a little later.
    pub fn has_home(&self) -> bool {
        self.home.owner.lookup_validity() && self.home.launcher.lookup_validity()
    }

    /// Whether its last wait gave `false` because of a timeout or a cancellation.
    pub fn was_cut_short(&self) -> bool {
        self.timed_out.get() || self.cancel.get() == Cancel::Delivered
    }

    /// Sets an alarm on a clock of its own mode.
    pub fn set_alarm(&self, unit: Unit, amount: u64) {
        self.set_alarm_on(Clock::new(self.home.phase, unit), amount);
    }

    /// Sets an alarm that rings no sooner than in the engine's next frame of that clock.
    pub fn set_alarm_on(&self, clock: Clock, amount: u64) {
        let frame = tick::frame_number(clock.phase);
        schedule(|schedule| schedule.set_alarm_during(frame, self.id, clock, amount));
    }

    /// Makes it due at the next chance, which may still come in this frame.
    pub fn set_due(&self) {
        let clock = Clock::new(self.home.phase, Unit::Frames);
        schedule(|schedule| schedule.set_alarm(self.id, clock, 1));
    }

    /// Resumes it now if its wait is over and nothing holds it back. Otherwise its alarm will.
    pub fn resume_if_ready(self: Rc<Self>) {
        if let Some(value) = self.take_ready() {
            self.run(Some(value));
        }
    }

    /// Runs it until it has to wait, and then whichever ancestors its end lets go on.
    ///
    /// `value` is the outcome of its wait. It is `None` at the start, and when a waker has fired.
    pub fn run(self: Rc<Self>, value: Option<Variant>) {
        let mut next = self.step(value);
        while let Some(routine) = next {
            next = routine
                .take_ready()
                .and_then(|value| routine.step(Some(value)));
        }
    }

    fn take_ready(&self) -> Option<Variant> {
        let ready = matches!(*self.wait.borrow(), Wait::Ready(_))
            && self.driver.borrow().is_some()
            && require_stack_room().is_ok()
            // A cancelled function cleans up at once, even while it would otherwise stand still.
            && (self.cancel.get() == Cancel::Requested || owners::is_active_now(self));
        match ready.then(|| self.replace_wait(Wait::None))? {
            Wait::Ready(value) => Some(value),
            _ => None,
        }
    }

    /// Calls the driver once. Gives the coroutine that may be able to go on at once.
    fn step(self: Rc<Self>, value: Option<Variant>) -> Option<Rc<Self>> {
        let mut driver = self.driver.take()?;
        if self.cancel.get() == Cancel::Requested && value.is_some() {
            self.cancel.set(Cancel::Delivered);
        }
        RUNNING.with_borrow_mut(|running| running.push(self.clone()));
        let mut step = driver.resume(&self, value);
        while let (Step::Finished(_), Some(successor)) = (&step, self.successor.take()) {
            driver = successor;
            self.name.replace(driver.name());
            step = driver.resume(&self, None);
        }
        RUNNING.with_borrow_mut(Vec::pop);

        if self.ended.get() {
            self.set_wait(Wait::None);
            driver.stop(&self);
            return None;
        }
        if let Step::Finished(result) = step {
            return ending::finish(&self, result);
        }
        self.driver.replace(Some(driver));
        let goes_on = match self.cancel.get() {
            _ if matches!(step, Step::Lost) || tick::is_closed() => false,
            Cancel::No => true,
            Cancel::Requested => self.interrupt_wait(),
            Cancel::Delivered => false,
        };
        if !goes_on {
            ending::stop([self.id]);
            return None;
        }
        if matches!(*self.wait.borrow(), Wait::None) {
            self.sleep(Unit::Frames, 1);
        }
        Some(self)
    }
}

pub(super) fn require_stack_room() -> Result<(), Misuse> {
    if RUNNING.with_borrow(Vec::len) < MAX_DEPTH {
        return Ok(());
    }
    Err(Misuse::new(
        format_args!("{MAX_DEPTH} coroutines have started each other without waiting"),
        "Look for a function that starts itself, and await something before it does",
    ))
}
