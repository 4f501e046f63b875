//! What a coroutine waits for: how a wait begins, and how it comes to its outcome.

use std::rc::Rc;
use std::task::Poll;

use ferrokit_schedule::{Clock, Due, Phase, Unit, nanoseconds};
use godot::classes::Tween;
use godot::prelude::*;

use super::children::{self, Children, Join};
use super::driver::Driver;
use super::listener::Link;
use super::routine::{Cancel, Routine, require_stack_room, schedule};
use super::tweens::Led;
use super::work::Work;
use super::{KitCoroutine, ending, gate, tick, tweens};
use crate::runtime::Misuse;

/// Gives whether the wait is over, or `None` when it can no longer be asked.
pub(super) type Condition = Rc<dyn Fn() -> Option<bool>>;

/// A wait, as a script or a future asks for it.
pub(super) enum Request {
    Frames(i64),
    PhysicsFrame,
    Seconds(f64),
    RealSeconds(f64),
    Until(Condition, Option<f64>),
    Signal(Signal, Option<f64>),
    Children(Join, Vec<Box<dyn Driver>>),
    Background,
    Work(Work),
    Tween(Gd<Tween>),
}

/// A wait in progress.
pub(super) enum Wait {
    None,
    /// For the alarm.
    Alarm,
    /// For a condition, which the alarm checks each frame, with nanoseconds left until the timeout.
    Until(Condition, Option<u64>),
    /// For a signal, in `wait_signal`. The alarm is the timeout.
    Signal(Link),
    /// For a signal that the function awaits directly.
    PlainSignal(Link),
    Children(Children),
    /// For a future's waker, in `Waits::background`.
    Background,
    /// For a function on a worker thread, which the alarm checks each frame.
    Work(Rc<Work>),
    /// For the end of a tween that stops and pauses with the coroutine.
    Tween {
        _link: Link,
        led: Led,
    },
    /// For the waker of a future that is none of ours.
    PlainFuture,
    /// Over, with this outcome. The alarm delivers it, unless something does so sooner.
    Ready(Variant),
}

impl Request {
    fn check(&self) -> Result<(), Misuse> {
        match self {
            Self::Frames(count) if *count < 0 => Err(Misuse::new(
                format_args!("the count is {count}"),
                "Pass a count that is not negative",
            )),
            Self::Seconds(seconds) | Self::RealSeconds(seconds) => check_seconds(*seconds),
            Self::Until(_, timeout) => timeout.map_or(Ok(()), check_seconds),
            Self::Signal(signal, timeout) => {
                Link::check(signal)?;
                timeout.map_or(Ok(()), check_seconds)
            }
            Self::Children(Join::Any, drivers) if drivers.is_empty() => Err(Misuse::new(
                "the list is empty, so the wait would never end",
                "Pass at least one function",
            )),
            Self::Children(..) => require_stack_room(),
            _ => Ok(()),
        }
    }
}

pub(super) fn check_seconds(seconds: f64) -> Result<(), Misuse> {
    if seconds.is_nan() {
        return Err(Misuse::new("the time is NaN", "Pass a number of seconds"));
    }
    Ok(())
}

/// Begins a wait for a coroutine, which must be the one that is running.
pub(super) fn begin(handle: &Gd<KitCoroutine>, call: &str, request: Request) -> Result<(), Misuse> {
    let routine = Routine::current(handle)?;
    request.check()?;
    routine.abandon_unawaited(call);
    routine.timed_out.set(false);
    if routine.ended.get() || routine.cancel.get() != Cancel::No {
        // This wait will not run its course, so it must not start children or ask conditions.
        routine.set_wait(Wait::Alarm);
        return Ok(());
    }
    match request {
        Request::Frames(count) => routine.sleep(Unit::Frames, count.unsigned_abs()),
        Request::PhysicsFrame => {
            routine.set_wait(Wait::Alarm);
            routine.set_alarm_on(Clock::new(Phase::Physics, Unit::Frames), 1);
        }
        Request::Seconds(seconds) => routine.sleep(Unit::Scaled, nanoseconds(seconds)),
        Request::RealSeconds(seconds) => {
            // The clock stands at the start of this frame, which may be long past.
            let behind = tick::real_time_since(routine.home.phase);
            routine.sleep(Unit::Real, nanoseconds(seconds).saturating_add(behind));
        }
        Request::Until(condition, timeout) => {
            routine.set_wait(Wait::Until(condition.clone(), timeout.map(nanoseconds)));
            routine.ask(&condition, false);
        }
        Request::Signal(signal, timeout) => routine.listen(signal, Wait::Signal, timeout),
        Request::Children(join, drivers) => children::start(&routine, join, drivers),
        Request::Background => routine.set_wait(Wait::Background),
        Request::Work(work) => {
            work.start();
            routine.set_wait(Wait::Work(Rc::new(work)));
            routine.set_alarm(Unit::Frames, 1);
        }
        Request::Tween(tween) => tweens::lead(&routine, tween),
    }
    Ok(())
}

/// Goes on with a coroutine whose alarm has rung, in a frame that took `elapsed` of game time.
pub(super) fn ring(due: Due, elapsed: u64) {
    let Some(routine) = Routine::find(due.task) else {
        return;
    };
    routine.late.set(due.late);
    let mut wait = routine.wait.borrow_mut();
    match &mut *wait {
        Wait::Alarm => {
            *wait = Wait::None;
            drop(wait);
            return routine.run(Some(true.to_variant()));
        }
        Wait::Until(condition, left) => {
            *left = left.map(|left| left.saturating_sub(elapsed));
            let (condition, expired) = (condition.clone(), *left == Some(0));
            drop(wait);
            routine.ask(&condition, expired);
        }
        Wait::Signal(_) => {
            drop(wait);
            routine.time_out();
        }
        Wait::Work(work) => {
            let work = work.clone();
            drop(wait);
            match work.poll() {
                Poll::Pending => routine.set_alarm(Unit::Frames, 1),
                Poll::Ready(Some(result)) => routine.resolve(result),
                Poll::Ready(None) => ending::stop([routine.id]),
            }
        }
        _ => drop(wait),
    }
    routine.resume_if_ready();
}

impl Routine {
    /// Swaps the wait and clears the alarm. The caller takes over the old wait's children.
    pub fn replace_wait(&self, wait: Wait) -> Wait {
        self.ticket.set(self.ticket.get() + 1);
        let old = self.wait.replace(wait);
        if !matches!(old, Wait::None) {
            schedule(|schedule| schedule.clear_alarm(self.id));
        }
        old
    }

    /// Swaps the wait, and stops the children that the old one was still waiting for.
    pub fn set_wait(&self, wait: Wait) {
        if let Wait::Children(children) = self.replace_wait(wait) {
            ending::stop(children.into_started());
        }
    }

    pub fn sleep(&self, unit: Unit, amount: u64) {
        self.set_wait(Wait::Alarm);
        self.set_alarm(unit, amount);
    }

    pub fn listen(&self, signal: Signal, kind: impl FnOnce(Link) -> Wait, timeout: Option<f64>) {
        // The link carries the ticket that its wait is about to get.
        let ticket = self.ticket.get() + 1;
        if timeout.is_none() {
            tweens::watch(&signal, self.id, ticket);
        }
        self.set_wait(kind(Link::connect(signal, self.id, ticket)));
        if let Some(timeout) = timeout {
            self.set_alarm(Unit::Scaled, nanoseconds(timeout));
        }
    }

    /// Gives the wait its outcome, without resuming the function.
    pub fn resolve(&self, value: Variant) {
        self.set_wait(Wait::Ready(value));
        self.set_due();
    }

    /// Makes the wait give `false` and leaves its children running. Fails for what the function
    /// awaits directly, since the code there expects a value of its own kind.
    pub fn interrupt_wait(&self) -> bool {
        if matches!(
            *self.wait.borrow(),
            Wait::PlainSignal(_) | Wait::PlainFuture
        ) {
            return false;
        }
        self.replace_wait(Wait::Ready(false.to_variant()));
        self.set_due();
        true
    }

    /// Reports and drops a wait that the running function began but did not await.
    pub fn abandon_unawaited(&self, call: &str) {
        if matches!(*self.wait.borrow(), Wait::None | Wait::PlainFuture) {
            return;
        }
        Misuse::new(
            "a wait was begun but not awaited",
            "Put await before each wait and before each function that waits, or use all() to wait for several things",
        )
        .report(call);
        gate::keep_strays();
        self.set_wait(Wait::None);
    }

    fn time_out(&self) {
        self.timed_out.set(true);
        self.resolve(false.to_variant());
    }

    fn ask(&self, condition: &Condition, expired: bool) {
        let ticket = self.ticket.get();
        let answer = condition();
        match answer {
            // The condition has stopped or cancelled this coroutine.
            _ if self.ticket.get() != ticket => {}
            None => ending::stop([self.id]),
            Some(true) => self.resolve(true.to_variant()),
            Some(false) if expired => self.time_out(),
            Some(false) => self.set_alarm(Unit::Frames, 1),
        }
    }
}
