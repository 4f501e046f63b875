//! The timers of a world, in the order in which they are due.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hasher;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use twox_hash::XxHash64;

use crate::{ComponentRef, Entity, Store};

/// Time is counted in whole numbers, so that it does not matter when a timer was started or loaded.
const NANOSECONDS: f64 = 1e9;

/// A step counts as this much longer than it is. Its length has only 32 bits, and 50 steps of 1/50 s
/// must not fall short of a second.
const ROUNDING_UP: f64 = 1.0 + 2e-7;

/// Names a timer of an entity. A world counts them from 1.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct TimerId(pub i64);

/// What a timer does to its component.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum TimerAction {
    /// Calls the script's method of this name.
    Call(Arc<str>),
    /// Removes it.
    Remove,
}

/// A timer, as a file holds it.
#[derive(Debug, Clone, PartialEq)]
pub struct Timer {
    /// What cancels it.
    pub id: TimerId,
    /// What it does.
    pub action: TimerAction,
    /// The seconds until it next does so.
    pub time_left: f64,
    /// The seconds from then to the time after, if it repeats.
    pub interval: Option<f64>,
}

/// An entity's slot, and the id of one of its timers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Due(u32, TimerId);

#[derive(Clone, Serialize, Deserialize)]
struct Waiting {
    component: ComponentRef,
    action: TimerAction,
    time: Time,
    interval: Option<i64>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Time {
    At(i64),
    /// Its entity is disabled, with this much left.
    Held(i64),
}

/// A step looks only at the timers that are due.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Timers {
    now: i64,
    pub last_id: TimerId,
    waiting: BTreeMap<Due, Waiting>,
    /// Those that are not held, by their time.
    queue: BTreeSet<(i64, Due)>,
}

fn to_nanoseconds(seconds: f64) -> i64 {
    (seconds * NANOSECONDS).round() as i64
}

impl Timers {
    pub fn advance(&mut self, delta: f32) {
        let passed = (f64::from(delta) * NANOSECONDS * ROUNDING_UP).ceil();
        self.now = self.now.saturating_add(passed as i64);
    }

    pub fn next_id(&self) -> TimerId {
        TimerId(self.last_id.0.saturating_add(1))
    }

    /// Starts a timer, in place of the entity's with that id.
    pub fn start(&mut self, component: ComponentRef, timer: Timer, is_held: bool) {
        let (key, left) = (
            Due(component.entity.slot, timer.id),
            to_nanoseconds(timer.time_left),
        );
        self.last_id = self.last_id.max(timer.id);
        self.take(key);
        let waiting = Waiting {
            component,
            action: timer.action,
            time: self.time_in(left, is_held),
            interval: timer.interval.map(to_nanoseconds),
        };
        self.put(key, waiting);
    }

    pub fn cancel(&mut self, entity: Entity, id: TimerId) {
        self.take(Due(entity.slot, id));
    }

    pub fn get(&self, entity: Entity, id: TimerId) -> Option<Timer> {
        Some(self.describe(id, self.waiting.get(&Due(entity.slot, id))?))
    }

    /// The entity's timers, oldest first.
    pub fn of(&self, entity: Entity) -> impl Iterator<Item = (ComponentRef, Timer)> {
        (self.in_slot(entity.slot)).map(|(key, it)| (it.component, self.describe(key.1, it)))
    }

    /// Ends the timers of a component that goes. A transform stands for its entity.
    #[inline]
    pub fn end_with(&mut self, leaving: ComponentRef) {
        if self.waiting.is_empty() {
            return;
        }
        let ending = (self.in_slot(leaving.entity.slot))
            .filter(|(_, it)| leaving.is_transform() || it.component == leaving);
        for key in Vec::from_iter(ending.map(|(key, _)| *key)) {
            self.take(key);
        }
    }

    /// Stops the time of an entity's timers, or lets it go on.
    #[inline]
    pub fn hold(&mut self, entity: Entity, is_held: bool) {
        if self.waiting.is_empty() {
            return;
        }
        for key in Vec::from_iter(self.in_slot(entity.slot).map(|(key, _)| *key)) {
            let waiting = self.take(key).expect("it was just listed");
            let time = self.time_in(self.left(&waiting), is_held);
            self.put(key, Waiting { time, ..waiting });
        }
    }

    /// The timers whose time has come, by that time and then by their age.
    pub fn due(&self, store: &Store) -> Vec<Due> {
        let due = self.queue.iter().take_while(|(time, _)| *time <= self.now);
        let mut due = Vec::from_iter(due.copied());
        // Copies of a saved entity have timers of the same age.
        let rank = |key: &Due| {
            let entity = self.waiting.get(key)?.component.entity;
            Some(store.entities.rank(store.entities.check(entity).ok()?))
        };
        due.sort_by(|(a_time, a), (b_time, b)| {
            let by_age = (a_time, a.1).cmp(&(b_time, b.1));
            by_age.then_with(|| rank(a).cmp(&rank(b)))
        });
        due.into_iter().map(|(_, key)| key).collect()
    }

    /// Ends or restarts a timer and tells what to do, unless an earlier one has put it off.
    pub fn fire(&mut self, key: Due) -> Option<(ComponentRef, TimerAction)> {
        let time = match self.waiting.get(&key)?.time {
            Time::At(time) if time <= self.now => time,
            _ => return None,
        };
        let waiting = self.take(key)?;
        let fired = (waiting.component, waiting.action.clone());
        if let Some(interval) = waiting.interval {
            // One that is shorter than a step fires once in each, and builds up no debt.
            let time = Time::At(time.saturating_add(interval).max(self.now));
            self.put(key, Waiting { time, ..waiting });
        }
        Some(fired)
    }

    /// Adds the timers to the checksum of the store. Without any, that stays as it is.
    pub fn checksum(&self, store: &Store, seed: u64) -> u64 {
        let mut timers = Vec::from_iter(self.waiting.iter().filter_map(|(key, it)| {
            store.part(it.component).ok()?;
            Some((store.spawn_number(it.component.entity)?, key.1, it))
        }));
        if timers.is_empty() {
            return seed;
        }
        timers.sort_unstable_by_key(|(entity, id, _)| (*entity, *id));
        let mut hasher = XxHash64::with_seed(seed);
        for (entity, id, it) in timers {
            let (part, interval) = (store.rank(it.component).1, it.interval.unwrap_or(-1));
            let numbers = [entity as i64, id.0, part as i64, self.left(it), interval];
            hasher.write(numbers.map(i64::to_le_bytes).as_flattened());
            if let TimerAction::Call(method) = &it.action {
                hasher.write(method.as_bytes());
            }
            hasher.write(&[0xFF]);
        }
        hasher.finish()
    }

    fn in_slot(&self, slot: u32) -> impl Iterator<Item = (&Due, &Waiting)> {
        (self.waiting).range(Due(slot, TimerId(i64::MIN))..=Due(slot, TimerId(i64::MAX)))
    }

    fn time_in(&self, left: i64, is_held: bool) -> Time {
        match is_held {
            true => Time::Held(left),
            false => Time::At(self.now.saturating_add(left)),
        }
    }

    fn left(&self, waiting: &Waiting) -> i64 {
        match waiting.time {
            Time::At(time) => time.saturating_sub(self.now).max(0),
            Time::Held(left) => left,
        }
    }

    fn describe(&self, id: TimerId, waiting: &Waiting) -> Timer {
        Timer {
            id,
            action: waiting.action.clone(),
            time_left: self.left(waiting) as f64 / NANOSECONDS,
            interval: waiting.interval.map(|it| it as f64 / NANOSECONDS),
        }
    }

    fn put(&mut self, key: Due, waiting: Waiting) {
        if let Time::At(time) = waiting.time {
            self.queue.insert((time, key));
        }
        self.waiting.insert(key, waiting);
    }

    fn take(&mut self, key: Due) -> Option<Waiting> {
        let waiting = self.waiting.remove(&key)?;
        if let Time::At(time) = waiting.time {
            self.queue.remove(&(time, key));
        }
        Some(waiting)
    }
}
