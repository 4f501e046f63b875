//! Drives the iterators and async methods of another language, through two Callables.

use std::rc::Rc;

use godot::prelude::*;

use super::{Driver, Step};
use crate::coroutine::call::{call, check_callable};
use crate::coroutine::routine::Routine;
use crate::runtime::{Callback, Misuse};

pub struct External {
    step: Callback<2>,
    on_stopped: Callback<0>,
    name: GString,
}

impl External {
    pub fn boxed(
        step: Callable,
        on_stopped: Callable,
        name: GString,
    ) -> Result<Box<dyn Driver>, Misuse> {
        check_callable(&step)?;
        Ok(Box::new(Self {
            step: Callback::new(step)?,
            on_stopped: Callback::new(on_stopped)?,
            name,
        }))
    }
}

impl Driver for External {
    fn name(&self) -> Variant {
        self.name.to_variant()
    }

    fn resume(&mut self, routine: &Rc<Routine>, value: Option<Variant>) -> Step {
        let arguments = [routine.handle.to_variant(), value.unwrap_or_default()];
        if call("KitCoroutine", &self.step, arguments.each_ref()).is_none() {
            return Step::Lost;
        }
        routine
            .returned
            .take()
            .map_or(Step::Suspended, Step::Finished)
    }

    fn stop(self: Box<Self>, _routine: &Routine) {
        call("KitCoroutine.stop", &self.on_stopped, []);
    }
}
