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
    /// The suspended call that waits. Like its callers it is connected to nothing, so that only
    /// the launcher resumes it. It is kept out of the list to save a cache miss on each resume.
    innermost: Option<Variant>,
    /// The calls that await it, outermost first.
    callers: Vec<Variant>,
}

impl Script {
    pub fn boxed(function: Callable) -> Result<Box<dyn Driver>, Misuse> {
        check_callable(&function)?;
        Ok(Box::new(Self {
            function,
            innermost: None,
            callers: Vec::new(),
        }))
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

    /// Takes over the calls that `state` stands for, or gives it back if it is a return value.
    fn capture(&mut self, routine: &Routine, mut state: Variant) -> Result<(), Variant> {
        loop {
            match gate::detach(&state) {
                None => return Err(state),
                Some(Awaited::Function(callee)) => {
                    self.callers.push(std::mem::replace(&mut state, callee));
                    continue;
                }
                Some(Awaited::Gate) => {}
                Some(Awaited::Signal(signal)) => {
                    routine.abandon_unawaited("KitCoroutine");
                    routine.listen(signal, Wait::PlainSignal);
                }
            }
            self.innermost = Some(state);
            return Ok(());
        }
    }
}

impl Driver for Script {
    fn name(&self) -> Variant {
        self.function.to_variant()
    }

    fn resume(&mut self, routine: &Rc<Routine>, value: Option<Variant>) -> Step {
        let mut next = match self.innermost.take() {
            Some(state) => gate::resume(&state, value.unwrap_or_default()),
            None => self.call(routine),
        };
        while let Some(returned) = next {
            let Err(result) = self.capture(routine, returned) else {
                return Step::Suspended;
            };
            if self.callers.is_empty() {
                routine.abandon_unawaited("KitCoroutine");
                return Step::Finished(result);
            }
            if routine.ended.get() || !routine.has_home() {
                break;
            }
            next = self
                .callers
                .pop()
                .and_then(|caller| gate::resume(&caller, result));
        }
        Step::Lost
    }

    fn stop(mut self: Box<Self>, routine: &Routine) {
        self.callers.extend(self.innermost);
        held::hold(routine.home.owner, self.callers);
    }
}
