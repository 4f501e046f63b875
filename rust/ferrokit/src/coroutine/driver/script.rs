//! Drives a GDScript function, and the functions that it awaits.

use std::rc::Rc;

use godot::prelude::*;

use super::{Driver, Step};
use crate::coroutine::call::{call, check_callable};
use crate::coroutine::gate::{self, Awaited};
use crate::coroutine::held;
use crate::coroutine::routine::Routine;
use crate::coroutine::wait::Wait;
use crate::runtime::Misuse;

pub struct Script {
    function: Callable,
    /// The suspended calls, innermost last. Each is connected to nothing, so only we resume it.
    states: Vec<Variant>,
}

impl Script {
    pub fn boxed(function: Callable) -> Result<Box<dyn Driver>, Misuse> {
        check_callable(&function)?;
        let states = Vec::new();
        Ok(Box::new(Self { function, states }))
    }

    fn call(&self, routine: &Routine) -> Option<Variant> {
        match self.function.get_argument_count() {
            0 => call("KitCoroutine", &self.function, []),
            _ => call(
                "KitCoroutine",
                &self.function,
                [routine.handle.to_variant()],
            ),
        }
    }

    fn resume_innermost(&mut self, value: Variant) -> Option<Variant> {
        let state = self.states.pop().filter(gate::can_resume)?;
        Some(gate::resume(&state, value))
    }

    /// Takes over the calls that `returned` stands for. False if it is a plain return value.
    fn capture(&mut self, routine: &Routine, returned: &Variant) -> bool {
        let mut state = returned.clone();
        while let Some(awaited) = gate::detach(&state) {
            self.states.push(state);
            match awaited {
                Awaited::Function(callee) => state = callee,
                Awaited::Gate => return true,
                Awaited::Signal(signal) => {
                    routine.abandon_unawaited("KitCoroutine");
                    routine.listen(signal, Wait::PlainSignal);
                    return true;
                }
            }
        }
        false
    }
}

impl Driver for Script {
    fn name(&self) -> Variant {
        self.function.to_variant()
    }

    fn resume(&mut self, routine: &Rc<Routine>, value: Option<Variant>) -> Step {
        let mut next = match value {
            Some(value) => self.resume_innermost(value),
            None => self.call(routine),
        };
        while let Some(returned) = next {
            if self.capture(routine, &returned) {
                return Step::Suspended;
            }
            if self.states.is_empty() {
                routine.abandon_unawaited("KitCoroutine");
                return Step::Finished(returned);
            }
            if routine.ended.get() || !routine.has_home() {
                break;
            }
            next = self.resume_innermost(returned);
        }
        Step::Lost
    }

    fn stop(self: Box<Self>, routine: &Routine) {
        held::hold(routine.home.owner, self.states);
    }
}
