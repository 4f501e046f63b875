//! Decides when each coroutine is due: clocks, alarms, owners and pauses. No Godot. [`chunks`] does
//! the same for the chunks of a streamed world.
//!
//! A [`Schedule`] runs nothing. Its user sets an alarm for each task, advances the clocks once a
//! frame, and takes the tasks that are due one at a time, so that each may change the schedule
//! before the next is taken.
//!
//! ```
//! use ferrokit_schedule::{Clock, Phase, Schedule, ScopeId, Step, Unit, nanoseconds};
//!
//! let mut schedule = Schedule::default();
//! let task = *schedule.insert(ScopeId(1), ScopeId(2), |id| id);
//! schedule.set_alarm(task, Clock::new(Phase::Idle, Unit::Scaled), nanoseconds(0.5));
//!
//! let step = Step { scaled: nanoseconds(0.3), real: 0 };
//! schedule.advance(1, Phase::Idle, step);
//! assert_eq!(schedule.pop_due(), None);
//! schedule.advance(2, Phase::Idle, step);
//! assert_eq!(schedule.pop_due().map(|due| due.task), Some(task));
//! ```

mod alarm;
pub mod chunks;
mod clock;
mod schedule;
mod task;

pub use alarm::Due;
pub use clock::{Clock, Phase, Step, Unit, nanoseconds, seconds};
pub use schedule::Schedule;
pub use task::{ScopeId, TaskId};
