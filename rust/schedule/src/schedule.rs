//! The set of tasks, and the rules for which of them move.

use std::collections::{BTreeSet, HashMap};

use slab::Slab;

use crate::alarm::{Alarm, Clocks};
use crate::task::{Scope, Task};
use crate::{Clock, Due, Phase, ScopeId, Step, TaskId, Unit};

/// Tasks that each carry a `T` and at most one alarm.
///
/// A task is *active* unless it or an ancestor is paused, or its owner or launcher is halted. The
/// alarm of an inactive task keeps its remaining time. A sleeping task costs nothing per frame;
/// halting a scope costs one step for each of its tasks. Every method ignores a stale [`TaskId`].
pub struct Schedule<T> {
    tasks: Slab<Task<T>>,
    scopes: HashMap<ScopeId, Scope>,
    clocks: Clocks,
    /// The tasks whose alarms rang, oldest last. Some may have been removed or reset since.
    rung: Vec<TaskId>,
    /// For each phase, the tasks that were given an [`Alarm::Early`], which some have lost since.
    early: [Vec<TaskId>; 2],
    /// For each phase, the frame of its latest advance.
    frames: [Option<u64>; 2],
    next_serial: u64,
}

impl<T> Default for Schedule<T> {
    fn default() -> Self {
        Self {
            tasks: Slab::new(),
            scopes: HashMap::new(),
            clocks: Clocks::default(),
            rung: Vec::new(),
            early: Default::default(),
            frames: [None; 2],
            next_serial: 0,
        }
    }
}

impl<T> Schedule<T> {
    /// Adds a task without an alarm. `data` is told its id, and what it makes is given back.
    pub fn insert(
        &mut self,
        owner: ScopeId,
        launcher: ScopeId,
        data: impl FnOnce(TaskId) -> T,
    ) -> &T {
        let active = !self.is_halted(owner) && !self.is_halted(launcher);
        self.link(owner, launcher, None, active, data)
    }

    /// Adds a task that shares the scopes of `parent`, pauses with it and is removed with it.
    pub fn insert_child(&mut self, parent: TaskId, data: impl FnOnce(TaskId) -> T) -> Option<&T> {
        let task = self.task(parent)?;
        Some(self.link(task.owner, task.launcher, Some(parent), task.active, data))
    }

    /// Removes a task and its descendants, and gives their data, parents first.
    pub fn remove(&mut self, id: TaskId) -> Vec<T> {
        if let Some(parent) = self.task(id).and_then(|task| task.parent) {
            self.tasks[parent.slot].children.remove(&id);
        }
        let family = self.family(id).into_iter();
        family.map(|member| self.unlink(member)).collect()
    }

    /// A task and its descendants, parents before their children.
    pub fn family(&self, id: TaskId) -> Vec<TaskId> {
        let mut family = Vec::from_iter(self.task(id).map(|task| task.id));
        let mut next = 0;
        while let Some(member) = family.get(next) {
            family.extend(&self.tasks[member.slot].children);
            next += 1;
        }
        family
    }

    /// The data of a task.
    pub fn get(&self, id: TaskId) -> Option<&T> {
        self.task(id).map(|task| &task.data)
    }

    /// Whether there are no tasks.
    pub fn is_empty(&self) -> bool {
        self.tasks.is_empty()
    }

    /// Every task, in no particular order.
    pub fn ids(&self) -> impl Iterator<Item = TaskId> {
        self.tasks.iter().map(|(_, task)| task.id)
    }

    /// The tasks that `scope` launched, oldest first.
    pub fn launched_by(&self, scope: ScopeId) -> impl ExactSizeIterator<Item = TaskId> {
        let tasks = self.scopes.get(&scope).map(|scope| scope.launched.iter());
        tasks.unwrap_or_default().copied()
    }

    /// The tasks that `owner` owns and `launcher` launched, oldest first. It goes through the
    /// smaller of the two sets.
    pub fn shared_by(&self, owner: ScopeId, launcher: ScopeId) -> impl Iterator<Item = TaskId> {
        let scopes = self.scopes.get(&owner).zip(self.scopes.get(&launcher));
        let shared = scopes.map(|(owner, launcher)| owner.owned.intersection(&launcher.launched));
        shared.into_iter().flatten().copied()
    }

    /// Makes a task due once `clock` has moved by `amount`, and no sooner than its next advance.
    /// This replaces any earlier alarm, also one that has rung and was not yet taken.
    pub fn set_alarm(&mut self, id: TaskId, clock: Clock, amount: u64) {
        if self.task(id).is_some() {
            let task = &mut self.tasks[id.slot];
            self.clocks.unset(id, task.alarm);
            task.alarm = self.clocks.set(id, clock, amount, task.active);
        }
    }

    /// Like [`set_alarm`](Self::set_alarm), for an alarm that is set during `frame` and must ring in
    /// a later one. If the advance of `frame` is yet to come, it counts as time but not as a frame.
    pub fn set_alarm_during(&mut self, frame: u64, id: TaskId, clock: Clock, left: u64) {
        let phase = clock.phase as usize;
        if self.frames[phase] == Some(frame) {
            self.set_alarm(id, clock, left);
        } else if self.task(id).is_some() {
            self.clear_alarm(id);
            self.tasks[id.slot].alarm = Alarm::Early { clock, left, frame };
            self.early[phase].push(id);
        }
    }

    /// Leaves a task without an alarm.
    pub fn clear_alarm(&mut self, id: TaskId) {
        if let Some(alarm) = self.task(id).map(|task| task.alarm) {
            self.clocks.unset(id, alarm);
            self.tasks[id.slot].alarm = Alarm::Off;
        }
    }

    /// The clock of a task's alarm, and how far it has yet to move.
    pub fn alarm(&self, id: TaskId) -> Option<(Clock, u64)> {
        self.clocks.left(self.task(id)?.alarm)
    }

    /// Pauses or unpauses a task, and with it its descendants.
    pub fn set_paused(&mut self, id: TaskId, paused: bool) {
        if self.task(id).is_some() {
            self.tasks[id.slot].paused = paused;
            self.refresh(self.family(id));
        }
    }

    /// Whether this task itself is paused.
    pub fn is_paused(&self, id: TaskId) -> bool {
        self.task(id).is_some_and(|task| task.paused)
    }

    /// Whether time passes for a task.
    pub fn is_active(&self, id: TaskId) -> bool {
        self.task(id).is_some_and(|task| task.active)
    }

    /// Halts or releases every task that `scope` owns or launched, later ones included.
    pub fn set_halted(&mut self, scope: ScopeId, halted: bool) {
        let record = self.scopes.entry(scope).or_default();
        if std::mem::replace(&mut record.halted, halted) != halted {
            self.refresh(self.members(scope));
        }
    }

    /// The tasks that `scope` owns or launched, oldest first.
    pub fn members(&self, scope: ScopeId) -> Vec<TaskId> {
        self.scopes.get(&scope).map_or_else(Vec::new, |scope| {
            scope.owned.union(&scope.launched).copied().collect()
        })
    }

    /// Forgets a scope, which is otherwise kept for its next task. Gives the data of its tasks.
    pub fn remove_scope(&mut self, scope: ScopeId) -> Vec<T> {
        let members = self.members(scope).into_iter();
        let removed = members.flat_map(|id| self.remove(id)).collect();
        self.scopes.remove(&scope);
        removed
    }

    /// Starts the frame of `phase` that has the number `frame`. Follow it with
    /// [`pop_due`](Self::pop_due) until that gives `None`.
    pub fn advance(&mut self, frame: u64, phase: Phase, step: Step) {
        self.frames[phase as usize] = Some(frame);
        let mut early = std::mem::take(&mut self.early[phase as usize]);
        early.retain(|&id| match self.early_alarm(id, phase) {
            Some((clock, left, set_in)) if set_in != frame => {
                self.set_alarm(id, clock, left);
                false
            }
            alarm => alarm.is_some(),
        });
        self.ring(phase, step);
        for id in early {
            if let Some((clock, left, _)) = self.early_alarm(id, phase) {
                let passed = match clock.unit {
                    Unit::Scaled if self.is_active(id) => step.scaled,
                    Unit::Real if self.is_active(id) => step.real,
                    _ => 0,
                };
                self.set_alarm(id, clock, left.saturating_sub(passed));
            }
        }
    }

    /// The clock, the amount and the frame of a task's [`Alarm::Early`] of `phase`.
    fn early_alarm(&self, id: TaskId, phase: Phase) -> Option<(Clock, u64, u64)> {
        match self.task(id)?.alarm {
            Alarm::Early { clock, left, frame } if clock.phase == phase => {
                Some((clock, left, frame))
            }
            _ => None,
        }
    }

    fn ring(&mut self, phase: Phase, step: Step) {
        for id in self.clocks.take_next_frame(phase) {
            if let Some(task) = self.tasks.get_mut(id.slot).filter(|task| task.id == id)
                && matches!(task.alarm, Alarm::NextFrame(own) if own == phase)
            {
                let clock = Clock::new(phase, Unit::Frames);
                task.alarm = Alarm::Rung { clock, late: 0 };
                self.rung.push(id);
            }
        }
        self.clocks.advance(phase, step, |id, alarm| {
            self.tasks[id.slot].alarm = alarm;
            self.rung.push(id);
        });
        self.rung.sort_unstable_by(|a, b| b.cmp(a));
    }

    /// Takes the oldest task that is due. One that has become inactive since its alarm rang is
    /// passed over, and is due in the first frame in which it is active again.
    pub fn pop_due(&mut self) -> Option<Due> {
        while let Some(id) = self.rung.pop() {
            let Some(Alarm::Rung { clock, late }) = self.task(id).map(|task| task.alarm) else {
                continue;
            };
            let task = &mut self.tasks[id.slot];
            if task.active {
                task.alarm = Alarm::Off;
                return Some(Due { task: id, late });
            }
            task.alarm = Alarm::Frozen { clock, left: 0 };
        }
        None
    }

    fn task(&self, id: TaskId) -> Option<&Task<T>> {
        self.tasks.get(id.slot).filter(|task| task.id == id)
    }

    fn is_halted(&self, scope: ScopeId) -> bool {
        self.scopes.get(&scope).is_some_and(|scope| scope.halted)
    }

    fn link(
        &mut self,
        owner: ScopeId,
        launcher: ScopeId,
        parent: Option<TaskId>,
        active: bool,
        data: impl FnOnce(TaskId) -> T,
    ) -> &T {
        let id = TaskId {
            serial: self.next_serial,
            slot: self.tasks.vacant_key(),
        };
        self.next_serial += 1;
        self.scopes.entry(owner).or_default().owned.insert(id);
        self.scopes.entry(launcher).or_default().launched.insert(id);
        if let Some(parent) = parent {
            self.tasks[parent.slot].children.insert(id);
        }
        self.tasks.insert(Task {
            id,
            owner,
            launcher,
            parent,
            children: BTreeSet::new(),
            paused: false,
            active,
            alarm: Alarm::Off,
            data: data(id),
        });
        &self.tasks[id.slot].data
    }

    fn unlink(&mut self, id: TaskId) -> T {
        let task = self.tasks.remove(id.slot);
        self.clocks.unset(id, task.alarm);
        if let Some(scope) = self.scopes.get_mut(&task.owner) {
            scope.owned.remove(&id);
        }
        if let Some(scope) = self.scopes.get_mut(&task.launcher) {
            scope.launched.remove(&id);
        }
        task.data
    }

    /// Recomputes which of `ids` are active. Parents must come before their children.
    fn refresh(&mut self, ids: Vec<TaskId>) {
        for id in ids {
            let task = &self.tasks[id.slot];
            let active = !task.paused
                && match task.parent {
                    Some(parent) => self.tasks[parent.slot].active,
                    None => !self.is_halted(task.owner) && !self.is_halted(task.launcher),
                };
            let task = &mut self.tasks[id.slot];
            if std::mem::replace(&mut task.active, active) != active
                && !matches!(task.alarm, Alarm::Rung { .. } | Alarm::Early { .. })
                && let Some((clock, left)) = self.clocks.left(task.alarm)
            {
                self.set_alarm(id, clock, left);
            }
        }
    }
}
