//! Drives `after` and `every`, which have no function to suspend and so leave nothing behind.

use std::rc::Rc;

use ferrokit_schedule::{Unit, nanoseconds};
use godot::prelude::*;

use super::{Driver, Step};
use crate::coroutine::call::{call, check_callable};
use crate::coroutine::routine::Routine;
use crate::coroutine::wait::check_seconds;
use crate::runtime::{Callback, Misuse, OrReport, Suspended};

pub struct Timer {
    /// A mistake here stops the coroutine as it starts, as it does for a function.
    callback: Result<Callback<0>, Misuse>,
    interval: u64,
    repeats: bool,
}

impl Timer {
    pub fn boxed(
        seconds: f64,
        callback: Callable,
        repeats: bool,
    ) -> Result<Box<dyn Driver>, Misuse> {
        check_seconds(seconds)?;
        check_callable(&callback)?;
        Ok(Box::new(Self {
            callback: Callback::new(callback),
            interval: nanoseconds(seconds),
            repeats,
        }))
    }
}

impl Driver for Timer {
    fn name(&self) -> Variant {
        let callback = self.callback.as_ref();
        callback.map_or_else(|_| Variant::nil(), |it| it.callable().to_variant())
    }

    fn resume(&mut self, routine: &Rc<Routine>, value: Option<Variant>) -> Step {
        let caller = match self.repeats {
            true => "Coroutines.every",
            false => "Coroutines.after",
        };
        let Some(callback) = self
            .callback
            .as_ref()
            .map_err(Misuse::clone)
            .or_report(caller)
        else {
            return Step::Lost;
        };
        if let Some(elapsed) = value {
            if !elapsed.booleanize() {
                return Step::Finished(Variant::nil());
            }
            let Some(result) = call(caller, callback, []) else {
                return Step::Lost;
            };
            if !self.repeats {
                let result = Some(result).filter(|result| !Suspended::is_state(result));
                return Step::Finished(result.unwrap_or_default());
            }
        }
        // The remainder keeps the beat, and skips the calls that a long frame has missed.
        let late = routine.late.get().checked_rem(self.interval).unwrap_or(0);
        routine.sleep(Unit::Scaled, self.interval - late);
        Step::Suspended
    }
}
