//! A bounded set of workers, which keep the work on each file in the order of its calls.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::slot::fold;

/// The most workers at a time. They mostly wait for the disk, and more would not make it faster.
pub const MAX_WORKERS: usize = 4;

/// Work for another thread.
pub type Job = Box<dyn FnOnce() + Send>;

/// Identifies a file's line of jobs. Names that some system takes for one file share a lane.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lane(String);

impl Lane {
    /// The lane of the file at `path`.
    pub fn of(path: &Path) -> Self {
        Self(fold(&path.to_string_lossy()))
    }
}

/// Runs the jobs of one lane one after another, and different lanes side by side. A job of several
/// lanes has its place in each.
///
/// A thread that waits for a lane runs that lane's jobs itself, so it never waits behind the jobs
/// of other lanes. A job's receiver gets its outcome, or is disconnected if the job panics.
#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// The ids of the jobs that have not ended, in order. No lane here is empty.
    lanes: BTreeMap<Lane, VecDeque<u64>>,
    jobs: BTreeMap<u64, Pending>,
    /// The jobs that have come first in all of their lanes, for the workers. A waiting thread may
    /// have taken one since.
    turns: VecDeque<u64>,
    workers: usize,
    last_id: u64,
}

struct Pending {
    /// `None` while it runs.
    job: Option<Job>,
    lanes: Vec<Lane>,
    /// Those of its lanes in which another job comes first.
    blocked: BTreeSet<Lane>,
}

type Locked<'a> = MutexGuard<'a, State>;

impl Queue {
    /// A queue without work.
    pub const fn new() -> Self {
        Self {
            state: Mutex::new(State {
                lanes: BTreeMap::new(),
                jobs: BTreeMap::new(),
                turns: VecDeque::new(),
                workers: 0,
                last_id: 0,
            }),
            changed: Condvar::new(),
        }
    }

    /// Adds a job to its lanes. If there is room for another worker, `spawn` is given one to run.
    pub fn start<T: Send + 'static>(
        &'static self,
        lanes: impl IntoIterator<Item = Lane>,
        job: impl FnOnce() -> T + Send + 'static,
        spawn: impl FnOnce(Job),
    ) -> Receiver<T> {
        let mut state = self.state();
        let (id, outcome) = state.add(lanes, job);
        let is_ready = state.jobs[&id].blocked.is_empty();
        if is_ready {
            state.turns.push_back(id);
            self.changed.notify_all();
        }
        if state.workers < if is_ready { MAX_WORKERS } else { 1 } {
            state.workers += 1;
            drop(state);
            spawn(Box::new(|| self.work()));
        }
        outcome
    }

    /// Adds a job to its lanes, and blocks until it has ended.
    pub fn run<T: Send + 'static>(
        &self,
        lanes: impl IntoIterator<Item = Lane>,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Receiver<T> {
        let mut state = self.state();
        let (id, outcome) = state.add(lanes, job);
        drop(self.finish_job(state, id));
        outcome
    }

    /// Whether any job is waiting or running.
    pub fn is_busy(&self) -> bool {
        !self.state().jobs.is_empty()
    }

    /// The lanes with a waiting or running job on a file under `folder`.
    pub fn lanes_in(&self, folder: &Path) -> Vec<Lane> {
        let folder = Lane::of(folder);
        let is_inside = |lane: &&Lane| Path::new(&lane.0).starts_with(&folder.0);
        self.state()
            .lanes
            .keys()
            .filter(is_inside)
            .cloned()
            .collect()
    }

    /// Blocks until the jobs of a lane have ended.
    pub fn finish(&self, lane: &Lane) {
        let state = self.state();
        if let Some(last) = state.lanes.get(lane).and_then(VecDeque::back).copied() {
            drop(self.finish_job(state, last));
        }
    }

    /// Blocks until every job has ended.
    pub fn finish_all(&self) {
        let mut state = self.state();
        while let Some(first) = state.jobs.keys().next().copied() {
            state = self.finish_job(state, first);
        }
    }

    /// Runs a job and those that it waits for, except those that another thread is running.
    fn finish_job<'a>(&'a self, mut state: Locked<'a>, id: u64) -> Locked<'a> {
        // Each waits for the one after it, which is older, so this ends.
        let mut waiting = vec![id];
        while let Some(&id) = waiting.last() {
            match state.jobs.get(&id) {
                None => _ = waiting.pop(),
                Some(pending) => match (pending.blocked.first(), &pending.job) {
                    (Some(lane), _) => waiting.push(state.lanes[lane][0]),
                    (None, Some(_)) => state = self.run_job(state, id),
                    (None, None) => state = self.wait(state),
                },
            }
        }
        state
    }

    /// A lane's next job goes behind those of the others, so that a busy slot does not hold them up.
    fn work(&self) {
        let mut state = self.state();
        loop {
            state = match state.turns.pop_front() {
                Some(id) => self.run_job(state, id),
                // The last worker stays for the jobs behind one that a waiting thread is running.
                None if state.workers == 1 && !state.jobs.is_empty() => self.wait(state),
                None => break,
            };
        }
        state.turns.shrink_to(MAX_WORKERS);
        state.workers -= 1;
    }

    /// Runs a job that waits for no other, unless a thread has taken it.
    fn run_job<'a>(&'a self, mut state: Locked<'a>, id: u64) -> Locked<'a> {
        let Some(job) = state.jobs.get_mut(&id).and_then(|it| it.job.take()) else {
            return state;
        };
        drop(state);
        // A game's own cipher may panic; the saves behind it must still be written.
        _ = catch_unwind(AssertUnwindSafe(job));
        let mut state = self.state();
        state.end(id);
        self.changed.notify_all();
        state
    }

    fn wait<'a>(&self, state: Locked<'a>) -> Locked<'a> {
        self.changed
            .wait(state)
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn state(&self) -> Locked<'_> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn add<T: Send + 'static>(
        &mut self,
        lanes: impl IntoIterator<Item = Lane>,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> (u64, Receiver<T>) {
        self.last_id += 1;
        let (sender, receiver) = mpsc::sync_channel(1);
        let lanes = Vec::from_iter(BTreeSet::from_iter(lanes));
        let mut blocked = BTreeSet::new();
        for lane in &lanes {
            let line = self.lanes.entry(lane.clone()).or_default();
            blocked.extend((!line.is_empty()).then(|| lane.clone()));
            line.push_back(self.last_id);
        }
        let job: Option<Job> = Some(Box::new(move || _ = sender.send(job())));
        self.jobs.insert(
            self.last_id,
            Pending {
                job,
                lanes,
                blocked,
            },
        );
        (self.last_id, receiver)
    }

    fn end(&mut self, id: u64) {
        for lane in self.jobs.remove(&id).into_iter().flat_map(|it| it.lanes) {
            let line = self.lanes.get_mut(&lane).expect("a job is in its lanes");
            line.pop_front();
            let Some(&next) = line.front() else {
                self.lanes.remove(&lane);
                continue;
            };
            let blocked = &mut self.jobs.get_mut(&next).expect("a lane holds jobs").blocked;
            blocked.remove(&lane);
            if blocked.is_empty() {
                self.turns.push_back(next);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    fn on_thread(job: Job) {
        std::thread::spawn(job);
    }

    fn lane(name: impl ToString) -> [Lane; 1] {
        [Lane::of(Path::new(&name.to_string()))]
    }

    #[test]
    fn jobs_of_a_lane_keep_their_order_while_other_lanes_run() {
        static QUEUE: Queue = Queue::new();
        let (open, gate) = mpsc::channel::<()>();
        let (log, order) = mpsc::channel();
        QUEUE.start(lane("é"), move || gate.recv(), on_thread);
        for number in 0..100 {
            let log = log.clone();
            QUEUE.start(lane("E\u{301}"), move || log.send(number), on_thread);
        }
        assert_eq!(QUEUE.start(lane("b"), || 7, on_thread).recv(), Ok(7));
        assert!(QUEUE.is_busy() && order.try_recv().is_err());
        drop(open);
        QUEUE.finish_all();
        assert!(order.try_iter().eq(0..100));
    }

    #[test]
    fn panicking_job_does_not_block_its_lane() {
        static QUEUE: Queue = Queue::new();
        let first = QUEUE.start::<()>(lane("a"), || panic!("on purpose"), on_thread);
        assert_eq!(QUEUE.start(lane("a"), || 2, on_thread).recv(), Ok(2));
        assert!(first.recv().is_err());
    }

    #[test]
    fn thousands_of_lanes_share_a_few_workers_and_a_waiting_thread_goes_first() {
        static QUEUE: Queue = Queue::new();
        let mut workers = Vec::new();
        let outcomes: Vec<_> = (0..5000)
            .map(|number| QUEUE.start(lane(number), move || number, |it| workers.push(it)))
            .collect();
        assert_eq!(workers.len(), MAX_WORKERS);

        assert_eq!(QUEUE.run(lane(4999), || "now").try_recv(), Ok("now"));
        assert!(outcomes[0].try_recv().is_err());
        workers.into_iter().for_each(on_thread);
        assert!(outcomes.iter().map(|it| it.recv().unwrap()).eq(0..5000));
    }

    #[test]
    fn any_mix_of_started_and_awaited_jobs_keeps_each_lane_in_order() {
        static QUEUE: Queue = Queue::new();
        let logs: [Arc<Mutex<Vec<usize>>>; 7] = Default::default();
        let mut expected: [Vec<usize>; 7] = Default::default();
        let mut outcomes = Vec::new();
        for number in 0..20_000_usize {
            let random = crc32fast::hash(&number.to_le_bytes()) as usize;
            let mut which = BTreeSet::from([random % 7]);
            which.extend(
                (random >> 16)
                    .is_multiple_of(4)
                    .then_some((random >> 20) % 7),
            );
            let held = Vec::from_iter(which.iter().map(|it| logs[*it].clone()));
            // `try_lock` fails if another job of the lane is running.
            let job = move || {
                held.iter()
                    .for_each(|log| log.try_lock().unwrap().push(number))
            };
            let lanes = which.iter().flat_map(lane);
            outcomes.push(match (random >> 8) % 10 {
                0 => QUEUE.run(lanes, job),
                _ => QUEUE.start(lanes, job, on_thread),
            });
            which.iter().for_each(|it| expected[*it].push(number));
        }
        assert!(outcomes.iter().all(|outcome| outcome.recv().is_ok()));
        assert_eq!(logs.map(|log| log.lock().unwrap().clone()), expected);
    }
}
