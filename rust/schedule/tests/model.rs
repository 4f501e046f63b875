//! Compares the schedule with a model that counts every alarm down in every frame.

use ferrokit_schedule::{Clock, Due, Phase, Schedule, ScopeId, Step, TaskId, Unit};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

const SCOPES: u64 = 3;

#[derive(Debug, Clone)]
enum Action {
    Insert(u64, u64),
    InsertChild(Index),
    Remove(Index),
    SetAlarm(Index, Clock, u64),
    /// In the frame of the latest advance, the next one, or one that gets no advance.
    SetAlarmDuring(u64, Index, Clock, u64),
    ClearAlarm(Index),
    SetPaused(Index, bool),
    SetHalted(u64, bool),
    RemoveScope(u64),
    /// Each inner action is done by a task that is due, before the next one is taken.
    Frame(Phase, Step, Vec<Action>),
}

struct ModelTask {
    id: TaskId,
    owner: u64,
    launcher: u64,
    parent: Option<usize>,
    removed: bool,
    paused: bool,
    alarm: Option<(Clock, i128)>,
    /// The frame in which the alarm must not ring.
    set_during: Option<u64>,
    rung: bool,
}

#[derive(Default)]
struct Pair {
    schedule: Schedule<TaskId>,
    /// Removed tasks stay, so that actions also pick stale ids.
    tasks: Vec<ModelTask>,
    halted: [bool; SCOPES as usize],
    /// The latest frame of each phase. The numbers go up by two.
    frames: [u64; 2],
}

impl Pair {
    fn lineage(&self, at: usize) -> impl Iterator<Item = &ModelTask> {
        std::iter::successors(Some(&self.tasks[at]), |task| {
            task.parent.map(|parent| &self.tasks[parent])
        })
    }

    fn is_alive(&self, at: usize) -> bool {
        self.lineage(at).all(|task| !task.removed)
    }

    fn is_active(&self, at: usize) -> bool {
        let task = &self.tasks[at];
        self.lineage(at).all(|task| !task.paused && !task.removed)
            && !self.halted[task.owner as usize]
            && !self.halted[task.launcher as usize]
    }

    fn alive(&self) -> Vec<usize> {
        let all = 0..self.tasks.len();
        all.filter(|&at| self.is_alive(at)).collect()
    }

    fn add(&mut self, id: TaskId, owner: u64, launcher: u64, parent: Option<usize>) {
        self.tasks.push(ModelTask {
            id,
            owner,
            launcher,
            parent,
            removed: false,
            paused: false,
            alarm: None,
            set_during: None,
            rung: false,
        });
    }

    fn remove_where(&mut self, mut removed: Vec<TaskId>, doomed: impl Fn(&ModelTask) -> bool) {
        let mut expected = self.alive();
        for task in &mut self.tasks {
            task.removed |= doomed(task);
        }
        expected.retain(|&at| !self.is_alive(at));
        removed.sort_unstable();
        assert_eq!(
            removed,
            Vec::from_iter(expected.iter().map(|&at| self.tasks[at].id))
        );
    }

    fn apply(&mut self, action: &Action) {
        let count = self.tasks.len();
        match *action {
            Action::Insert(owner, launcher) => {
                let (a, b) = (ScopeId(owner), ScopeId(launcher));
                let id = *self.schedule.insert(a, b, |id| id);
                self.add(id, owner, launcher, None);
            }
            Action::InsertChild(pick) => {
                let at = pick.index(count);
                let child = self
                    .schedule
                    .insert_child(self.tasks[at].id, |id| id)
                    .copied();
                assert_eq!(child.is_some(), self.is_alive(at));
                if let Some(id) = child {
                    self.add(id, self.tasks[at].owner, self.tasks[at].launcher, Some(at));
                }
            }
            Action::Remove(pick) => {
                let id = pick.get(&self.tasks).id;
                let removed = self.schedule.remove(id);
                self.remove_where(removed, |task| task.id == id);
            }
            Action::SetAlarm(pick, clock, amount) => {
                let task = pick.get_mut(&mut self.tasks);
                self.schedule.set_alarm(task.id, clock, amount);
                (task.alarm, task.rung) = (Some((clock, amount.into())), false);
                task.set_during = None;
            }
            Action::SetAlarmDuring(ahead, pick, clock, amount) => {
                let task = pick.get_mut(&mut self.tasks);
                let frame = self.frames[clock.phase as usize] + ahead;
                self.schedule
                    .set_alarm_during(frame, task.id, clock, amount);
                (task.alarm, task.rung) = (Some((clock, amount.into())), false);
                task.set_during = Some(frame);
            }
            Action::ClearAlarm(pick) => {
                let task = pick.get_mut(&mut self.tasks);
                self.schedule.clear_alarm(task.id);
                (task.alarm, task.rung) = (None, false);
            }
            Action::SetPaused(pick, paused) => {
                let task = pick.get_mut(&mut self.tasks);
                self.schedule.set_paused(task.id, paused);
                task.paused = paused;
            }
            Action::SetHalted(scope, halted) => {
                self.schedule.set_halted(ScopeId(scope), halted);
                self.halted[scope as usize] = halted;
            }
            Action::RemoveScope(scope) => {
                let removed = self.schedule.remove_scope(ScopeId(scope));
                self.remove_where(removed, |task| {
                    task.owner == scope || task.launcher == scope
                });
                self.halted[scope as usize] = false;
            }
            Action::Frame(phase, step, ref inner) => self.frame(phase, step, inner),
        }
        self.compare();
    }

    fn frame(&mut self, phase: Phase, step: Step, inner: &[Action]) {
        self.frames[phase as usize] += 2;
        let frame = self.frames[phase as usize];
        self.schedule.advance(frame, phase, step);
        for at in 0..self.tasks.len() {
            let active = self.is_active(at);
            let task = &mut self.tasks[at];
            if let Some((clock, left)) = &mut task.alarm
                && active
                && clock.phase == phase
            {
                let is_early = task.set_during == Some(frame);
                *left -= i128::from(match clock.unit {
                    Unit::Frames => u64::from(!is_early),
                    Unit::Scaled => step.scaled,
                    Unit::Real => step.real,
                });
                task.rung = *left <= 0 && !is_early;
                if is_early {
                    *left = (*left).max(0);
                }
            }
        }
        let mut inner = inner.iter();
        for at in 0..self.tasks.len() {
            let active = self.is_active(at);
            let task = &mut self.tasks[at];
            let (true, Some((clock, left))) = (std::mem::take(&mut task.rung), task.alarm) else {
                continue;
            };
            task.alarm = (!active).then_some((clock, 0));
            if active {
                let (task, late) = (task.id, -left as u64);
                assert_eq!(self.schedule.pop_due(), Some(Due { task, late }));
                inner.by_ref().take(2).for_each(|action| self.apply(action));
            }
        }
        assert_eq!(self.schedule.pop_due(), None);
    }

    fn compare(&self) {
        for (at, task) in self.tasks.iter().enumerate() {
            let alive = self.is_alive(at);
            let alarm = task.alarm.filter(|_| alive);
            let alarm = alarm.map(|(clock, left)| (clock, left.max(0) as u64));
            assert_eq!(self.schedule.get(task.id), alive.then_some(&task.id));
            assert_eq!(self.schedule.is_active(task.id), self.is_active(at));
            assert_eq!(self.schedule.is_paused(task.id), alive && task.paused);
            assert_eq!(self.schedule.alarm(task.id), alarm);
        }
        let alive = self.alive();
        assert_eq!(self.schedule.ids().count(), alive.len());
        for scope in 0..SCOPES {
            let tasks = || alive.iter().map(|&at| &self.tasks[at]);
            let launched = || tasks().filter(|task| task.launcher == scope);
            let (schedule, scope) = (&self.schedule, ScopeId(scope));
            assert!(
                schedule
                    .launched_by(scope)
                    .eq(launched().map(|task| task.id))
            );
            for owner in 0..SCOPES {
                let shared = launched().filter(|task| task.owner == owner);
                let found = schedule.shared_by(ScopeId(owner), scope);
                assert!(found.eq(shared.map(|task| task.id)));
            }
        }
    }
}

fn phase() -> impl Strategy<Value = Phase> {
    prop_oneof![3 => Just(Phase::Idle), 1 => Just(Phase::Physics)]
}

fn edit() -> impl Strategy<Value = Action> {
    let unit = || prop_oneof![Just(Unit::Frames), Just(Unit::Scaled), Just(Unit::Real)];
    let rarely = || prop::bool::weighted(0.3);
    prop_oneof![
        6 => (0..SCOPES, 0..SCOPES).prop_map(|(owner, launcher)| Action::Insert(owner, launcher)),
        4 => any::<Index>().prop_map(Action::InsertChild),
        2 => any::<Index>().prop_map(Action::Remove),
        20 => (any::<Index>(), phase(), unit(), 0..5u64).prop_map(|(task, phase, unit, amount)| {
            Action::SetAlarm(task, Clock::new(phase, unit), amount)
        }),
        20 => (0..3u64, any::<Index>(), phase(), unit(), 0..5u64).prop_map(
            |(ahead, task, phase, unit, amount)| {
                Action::SetAlarmDuring(ahead, task, Clock::new(phase, unit), amount)
            }
        ),
        2 => any::<Index>().prop_map(Action::ClearAlarm),
        8 => (any::<Index>(), rarely()).prop_map(|(task, on)| Action::SetPaused(task, on)),
        8 => (0..SCOPES, rarely()).prop_map(|(scope, on)| Action::SetHalted(scope, on)),
        1 => (0..SCOPES).prop_map(Action::RemoveScope),
    ]
}

fn action() -> impl Strategy<Value = Action> {
    let frame = (
        phase(),
        0..4u64,
        0..4u64,
        prop::collection::vec(edit(), 0..6),
    );
    prop_oneof![
        5 => edit(),
        1 => frame.prop_map(|(phase, scaled, real, inner)| {
            Action::Frame(phase, Step { scaled, real }, inner)
        }),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn schedule_agrees_with_the_model(actions in prop::collection::vec(action(), 0..200)) {
        let mut pair = Pair::default();
        pair.apply(&Action::Insert(0, 1));
        actions.iter().for_each(|action| pair.apply(action));
    }
}

#[test]
fn endless_alarm_never_rings() {
    let mut schedule = Schedule::default();
    let task = *schedule.insert(ScopeId(0), ScopeId(0), |id| id);
    schedule.set_alarm(task, Clock::new(Phase::Idle, Unit::Scaled), u64::MAX);
    schedule.advance(1, Phase::Idle, Step::from_seconds(f64::INFINITY, 0.0));
    assert_eq!(schedule.pop_due(), None);
}

#[test]
fn long_chain_of_children_needs_no_deep_stack() {
    let mut schedule = Schedule::default();
    let root = *schedule.insert(ScopeId(0), ScopeId(0), |id| id);
    let last = (0..50_000).fold(root, |task, _| {
        *schedule.insert_child(task, |id| id).unwrap()
    });
    schedule.set_paused(root, true);
    assert!(!schedule.is_active(last));
    assert_eq!(schedule.remove(root).len(), 50_001);
}
