//! What runs a coroutine's code: one driver for each kind of code.

mod external;
mod future;
mod script;
mod signal;
mod timer;

use std::rc::Rc;

use godot::prelude::*;

pub(super) use external::External;
pub(super) use future::{Inbox, RustFuture};
pub(super) use script::Script;
pub(super) use signal::SignalWaiter;
pub(super) use timer::Timer;

use super::routine::Routine;

/// Where a driver's code has come to.
pub(super) enum Step {
    /// It has begun a wait. If it has not, it waits for the next frame.
    Suspended,
    Finished(Variant),
    /// It cannot go on, for example because its object was freed. The coroutine stops.
    Lost,
}

pub(super) trait Driver {
    /// A Callable or a text that names the code in the debugger.
    fn name(&self) -> Variant;

    /// Runs the code up to its next wait. `value` is as for [`Routine::run`].
    fn resume(&mut self, routine: &Rc<Routine>, value: Option<Variant>) -> Step;

    /// Called in place of any further `resume` when the coroutine is stopped.
    fn stop(self: Box<Self>, _routine: &Routine) {}
}
