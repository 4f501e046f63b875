//! The schedule's record of a task, and of what the task depends on.

use std::collections::BTreeSet;

use crate::alarm::Alarm;

/// Names a task. Ids order as their tasks were inserted, and a stale one never names another task.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskId {
    pub(crate) serial: u64,
    pub(crate) slot: usize,
}

/// Names an owner or a launcher, in numbers of the caller's choice. One scope can be both.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ScopeId(pub u64);

pub(crate) struct Task<T> {
    pub id: TaskId,
    pub owner: ScopeId,
    pub launcher: ScopeId,
    pub parent: Option<TaskId>,
    pub children: BTreeSet<TaskId>,
    pub paused: bool,
    /// Caches that neither it nor an ancestor is paused, and that neither scope is halted.
    pub active: bool,
    pub alarm: Alarm,
    pub data: T,
}

#[derive(Default)]
pub(crate) struct Scope {
    pub halted: bool,
    pub owned: BTreeSet<TaskId>,
    pub launched: BTreeSet<TaskId>,
}
