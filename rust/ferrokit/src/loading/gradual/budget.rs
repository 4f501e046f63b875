//! The share of a frame that adding and freeing nodes may take.

use std::cell::Cell;
use std::time::{Duration, Instant};

use godot::classes::Engine;
use godot::prelude::*;

use crate::runtime::Misuse;

pub(crate) const DEFAULT_BUDGET_MSEC: f64 = 2.0;

/// The rest is for what the engine defers: it draws new nodes, and orders their siblings again.
const OWN_SHARE: f64 = 0.5;

thread_local! {
    /// A frame's number, and what has been spent in it. All gradual work shares that.
    static SPENT: Cell<(u64, Duration)> = const { Cell::new((0, Duration::ZERO)) };
}

pub(crate) fn check_budget(msec: f64) -> Result<f64, Misuse> {
    match msec {
        0.0..=f64::INFINITY => Ok(msec),
        _ => Err(Misuse::new(
            format!("the budget is {msec} ms"),
            "Give 0 or more",
        )),
    }
}

/// Measures one piece of work's turn in this frame.
pub(crate) struct Budget {
    frame: u64,
    spent_before: Duration,
    start: Instant,
    last_step: Instant,
}

impl Budget {
    pub fn open() -> Self {
        let (frame, now) = (Engine::singleton().get_process_frames(), Instant::now());
        let (last, spent) = SPENT.get();
        Self {
            frame,
            spent_before: if last == frame { spent } else { Duration::ZERO },
            start: now,
            last_step: now,
        }
    }

    /// Whether another step like the last would fit. Ask after each, so that a turn makes at least one.
    pub fn has_room(&mut self, msec: f64) -> bool {
        let now = Instant::now();
        let step = now - std::mem::replace(&mut self.last_step, now);
        let needed = self.spent_before + (now - self.start) + step;
        needed.as_secs_f64() * 1000.0 < msec * OWN_SHARE
    }
}

impl Drop for Budget {
    fn drop(&mut self) {
        SPENT.set((self.frame, self.spent_before + self.start.elapsed()));
    }
}
