//! Drives `after` and `every`, which have no function to suspend and so leave nothing behind.

use std::rc::Rc;

use ferrokit_schedule::{Unit, nanoseconds};
use godot::prelude::*;

use super::{Driver, Step};
use crate::coroutine::call::{call, check_callable};
use crate::coroutine::gate;
use crate::coroutine::routine::Routine;
use crate::coroutine::wait::check_seconds;
use crate::runtime::Misuse;

pub struct Timer {
    callback: Callable,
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
            callback,
            interval: nanoseconds(seconds),
            repeats,
        }))
    }
}

impl Driver for Timer {
    fn name(&self) -> Variant {
        self.callback.to_variant()
    }

    fn resume(&mut self, routine: &Rc<Routine>, value: Option<Variant>) -> Step {
        if let Some(elapsed) = value {
            if !elapsed.booleanize() {
                return Step::Finished(Variant::nil());
            }
            let caller = if self.repeats {
                "Coroutines.every"
            } else {
                "Coroutines.after"
            };
            let Some(result) = call(caller, &self.callback, []) else {
                return Step::Lost;
            };
            if !self.repeats {
                let result = Some(result).filter(|result| !gate::is_state(result));
                return Step::Finished(result.unwrap_or_default());
            }
        }
        // The remainder keeps the beat, and skips the calls that a long frame has missed.
        let late = routine.late.get().checked_rem(self.interval).unwrap_or(0);
        routine.sleep(Unit::Scaled, self.interval - late);
        Step::Suspended
    }
}
