//! Drives a GDScript function, and the functions that it awaits.

use std::rc::Rc;

use godot::prelude::*;

use super::{Driver, Step};
use crate::coroutine::call::check_callable;
use crate::coroutine::gate::{self, Awaited};
use crate::coroutine::routine::Routine;
use crate::coroutine::wait::Wait;
use crate::coroutine::{held, probe};
use crate::runtime::{Callback, Misuse, OrReport, Suspended};

pub struct Script {
    function: Callable,
    /// The suspended call that waits. It is kept out of the list to save a cache miss on each resume.
    innermost: Option<Suspended>,
    /// The calls that await it, outermost first.
    callers: Vec<Suspended>,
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
        if !probe::is_supported() {
            return None;
        }
        let function = self.function.clone();
        let handle = routine.handle.to_variant();
        let result = match function.get_argument_count() {
            0 => Callback::new(function).and_then(|function| function.call([])),
            _ => Callback::new(function).and_then(|function| function.call([&handle])),
        };
        let misfit = |_| {
            Misuse::new(
                format_args!(
                    "{} cannot be called with the coroutine as its first argument",
                    self.function
                ),
                "Check its parameters, and pass values for any others with bind()",
            )
        };
        result.map_err(misfit).or_report("KitCoroutine")?
    }

    /// Takes over the calls that `state` stands for, or gives it back if it is a return value.
    fn capture(&mut self, routine: &Routine, mut state: Variant) -> Result<(), Variant> {
        loop {
            let (function, awaited) = gate::capture(state)?;
            match awaited {
                Awaited::Function(callee) => {
                    self.callers.push(function);
                    state = callee;
                    continue;
                }
                Awaited::Gate => {}
                Awaited::Signal(signal) => {
                    routine.abandon_unawaited("KitCoroutine");
                    routine.listen(signal, Wait::PlainSignal, None);
                }
            }
            self.innermost = Some(function);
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
            Some(function) => gate::resume(function, &value.unwrap_or_default()),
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
                .and_then(|caller| gate::resume(caller, &result));
        }
        Step::Lost
    }

    fn stop(mut self: Box<Self>, routine: &Routine) {
        self.callers.extend(self.innermost);
        held::hold(routine.home.owner, self.callers);
    }
}
