//! The clocks and the alarms set on them. A frame looks only at the alarms that ring in it.

use std::collections::BTreeSet;

use crate::{Clock, Phase, Step, TaskId, Unit};

/// A task whose alarm has rung.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Due {
    /// The task, which now has no alarm.
    pub task: TaskId,
    /// How far its clock has gone past the alarm. A repeating task subtracts this to avoid drift.
    pub late: u64,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Alarm {
    Off,
    /// In its clock's queue.
    Set {
        clock: Clock,
        at: u64,
    },
    /// Rings at the next advance of its phase. Most waits are such, and a list is cheaper than a queue.
    NextFrame(Phase),
    /// Set during `frame`, before that frame's advance, which must not ring it.
    Early {
        clock: Clock,
        left: u64,
        frame: u64,
    },
    /// Out of the queue, because its task stands still.
    Frozen {
        clock: Clock,
        left: u64,
    },
    /// Rung in this frame, and not yet taken.
    Rung {
        clock: Clock,
        late: u64,
    },
}

#[derive(Default)]
pub(crate) struct Clocks {
    now: [u64; Clock::COUNT],
    queues: [BTreeSet<(u64, TaskId)>; Clock::COUNT],
    /// For each phase, the tasks that were given an [`Alarm::NextFrame`], which some have lost since.
    next_frame: [Vec<TaskId>; 2],
}

impl Clocks {
    pub fn set(&mut self, task: TaskId, clock: Clock, left: u64, active: bool) -> Alarm {
        if !active {
            return Alarm::Frozen { clock, left };
        }
        if (clock.unit, left) == (Unit::Frames, 1) {
            self.next_frame[clock.phase as usize].push(task);
            return Alarm::NextFrame(clock.phase);
        }
        let at = self.now[clock.index()].saturating_add(left);
        self.queues[clock.index()].insert((at, task));
        Alarm::Set { clock, at }
    }

    pub fn unset(&mut self, task: TaskId, alarm: Alarm) {
        if let Alarm::Set { clock, at } = alarm {
            self.queues[clock.index()].remove(&(at, task));
        }
    }

    pub fn left(&self, alarm: Alarm) -> Option<(Clock, u64)> {
        match alarm {
            Alarm::Off => None,
            Alarm::Set { clock, at } => Some((clock, at - self.now[clock.index()])),
            Alarm::NextFrame(phase) => Some((Clock::new(phase, Unit::Frames), 1)),
            Alarm::Early { clock, left, .. } | Alarm::Frozen { clock, left } => Some((clock, left)),
            Alarm::Rung { clock, .. } => Some((clock, 0)),
        }
    }

    /// Takes the tasks that may have an [`Alarm::NextFrame`] of `phase`.
    pub fn take_next_frame(&mut self, phase: Phase) -> impl Iterator<Item = TaskId> {
        self.next_frame[phase as usize].drain(..)
    }

    /// Moves the clocks of `phase`, and hands each queued alarm that rings to `ring`.
    pub fn advance(&mut self, phase: Phase, step: Step, mut ring: impl FnMut(TaskId, Alarm)) {
        let amounts = [
            (Unit::Frames, 1),
            (Unit::Scaled, step.scaled),
            (Unit::Real, step.real),
        ];
        for (unit, amount) in amounts {
            let clock = Clock::new(phase, unit);
            // Stopping short of the maximum keeps an endless wait endless.
            let now = self.now[clock.index()]
                .saturating_add(amount)
                .min(u64::MAX - 1);
            self.now[clock.index()] = now;
            let queue = &mut self.queues[clock.index()];
            while let Some(&(at, task)) = queue.first().filter(|(at, _)| *at <= now) {
                queue.pop_first();
                let late = now - at;
                ring(task, Alarm::Rung { clock, late });
            }
        }
    }
}
