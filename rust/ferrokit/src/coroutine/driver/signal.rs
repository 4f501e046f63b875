//! Waits for one signal, as a child of `all` or `any`.

use std::rc::Rc;

use godot::prelude::*;

use super::{Driver, Step};
use crate::coroutine::listener::Link;
use crate::coroutine::routine::Routine;
use crate::coroutine::wait::Wait;
use crate::runtime::Misuse;

pub struct SignalWaiter(Signal);

impl SignalWaiter {
    pub fn boxed(signal: Signal) -> Result<Box<dyn Driver>, Misuse> {
        Link::check(&signal)?;
        Ok(Box::new(Self(signal)))
    }
}

impl Driver for SignalWaiter {
    fn name(&self) -> Variant {
        self.0.name().to_variant()
    }

    fn resume(&mut self, routine: &Rc<Routine>, value: Option<Variant>) -> Step {
        match value {
            Some(value) => Step::Finished(value),
            // An earlier child may have freed the signal's object.
            None if Link::check(&self.0).is_err() => Step::Lost,
            None => {
                routine.listen(self.0.clone(), Wait::Signal, None);
                Step::Suspended
            }
        }
    }
}
