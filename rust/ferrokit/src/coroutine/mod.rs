//! Coroutines that can be stopped, paused and counted.
//!
//! Scripts use [`KitCoroutineLauncher`] and [`KitCoroutine`]. Rust code passes a future to
//! [`start`] or [`start_on`], and awaits the methods of [`Waits`].
//!
//! All launchers share one schedule, in which a launcher is a second owner of what it starts.
//! Dropping a Variant or a Callable can run a script, so like every call into user code it happens
//! only while none of this module's state is borrowed.

mod call;
mod children;
mod driver;
mod ending;
mod freed;
mod futures;
mod gate;
mod handle;
mod held;
mod launcher;
mod listener;
mod listing;
mod mailbox;
mod owners;
mod probe;
mod routine;
mod tags;
mod tick;
mod tweens;
mod wait;
mod watcher;
mod work;

pub use ferrokit_schedule::Phase;
pub use futures::{Child, Waits, start, start_on};
pub use handle::KitCoroutine;
pub(crate) use held::held_within;
pub use launcher::KitCoroutineLauncher;
pub(crate) use owners::stop_owned_within;
pub(crate) use probe::check_engine;
