//! A world's time: what waits for it, and how fast it passes.

mod speed;
mod timers;

pub use speed::Speed;
pub(crate) use timers::{Due, Timers};
pub use timers::{Timer, TimerAction, TimerId};
