//! A bounded set of workers, which keep the work on each file in the order of its calls.

use std::collections::{BTreeMap, VecDeque};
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

/// Runs the jobs of one lane one after another, and different lanes side by side.
///
/// A thread that waits for a lane runs that lane's jobs itself, so it never waits behind the jobs
/// of other lanes. A job's receiver gets its outcome, or is disconnected if the job panics.
#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    job_ended: Condvar,
}

#[derive(Default)]
struct State {
    /// Only the lanes with a waiting or running job.
    lanes: BTreeMap<Lane, Pending>,
    /// The lanes that workers turn to next. A waiting thread may have emptied one since.
    turns: VecDeque<Lane>,
    workers: usize,
}

#[derive(Default)]
struct Pending {
    jobs: VecDeque<Job>,
    is_running: bool,
}

impl Queue {
    /// A queue without work.
    pub const fn new() -> Self {
        Self {
            state: Mutex::new(State {
                lanes: BTreeMap::new(),
                turns: VecDeque::new(),
                workers: 0,
            }),
            job_ended: Condvar::new(),
        }
    }

    /// Adds a job to a lane. If there is room for another worker, `spawn` is given one to run.
    pub fn start<T: Send + 'static>(
        &'static self,
        lane: Lane,
        job: impl FnOnce() -> T + Send + 'static,
        spawn: impl FnOnce(Job),
    ) -> Receiver<T> {
        let mut state = self.state();
        if !state.lanes.contains_key(&lane) {
            state.turns.push_back(lane.clone());
        }
        let outcome = state.add(lane, job);
        if state.workers < MAX_WORKERS && !state.turns.is_empty() {
            state.workers += 1;
            drop(state);
            spawn(Box::new(|| self.work()));
        }
        outcome
    }

    /// Adds a job to a lane, and blocks until it has ended.
    pub fn run<T: Send + 'static>(
        &self,
        lane: Lane,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Receiver<T> {
        let outcome = self.state().add(lane.clone(), job);
        self.finish(&lane);
        outcome
    }

    /// Whether any job is waiting or running.
    pub fn is_busy(&self) -> bool {
        !self.state().lanes.is_empty()
    }

    /// Blocks until the jobs of a lane have ended.
    pub fn finish(&self, lane: &Lane) {
        let mut state = self.state();
        while let Some(pending) = state.lanes.get(lane) {
            state = match pending.is_running {
                true => (self.job_ended.wait(state)).unwrap_or_else(PoisonError::into_inner),
                false => self.run_next(state, lane),
            };
        }
    }

    /// Blocks until the jobs of every file under `folder` have ended.
    pub fn finish_folder(&self, folder: &Path) {
        let folder = Lane::of(folder);
        self.finish_each(|lane| Path::new(&lane.0).starts_with(&folder.0));
    }

    /// Blocks until every job has ended.
    pub fn finish_all(&self) {
        self.finish_each(|_| true);
    }

    fn finish_each(&self, matters: impl Fn(&&Lane) -> bool) {
        let lanes: Vec<_> = self.state().lanes.keys().filter(matters).cloned().collect();
        for lane in lanes {
            self.finish(&lane);
        }
    }

    /// Gives each lane one job's time in turn, so that a busy slot does not hold up the others.
    fn work(&self) {
        let mut state = self.state();
        while let Some(lane) = state.turns.pop_front() {
            // Only a thread in `finish` can be running it, and that one stays until it is empty.
            if (state.lanes.get(&lane)).is_some_and(|pending| !pending.is_running) {
                state = self.run_next(state, &lane);
                if state.lanes.contains_key(&lane) {
                    state.turns.push_back(lane);
                }
            }
        }
        state.turns.shrink_to(MAX_WORKERS);
        state.workers -= 1;
    }

    /// Runs the first job of a lane that is not running.
    fn run_next<'a>(
        &'a self,
        mut state: MutexGuard<'a, State>,
        lane: &Lane,
    ) -> MutexGuard<'a, State> {
        let job = state.lanes.get_mut(lane).and_then(|pending| {
            pending.is_running = true;
            pending.jobs.pop_front()
        });
        drop(state);
        // A game's own cipher may panic; the saves behind it must still be written.
        _ = catch_unwind(AssertUnwindSafe(|| job.map(|job| job())));
        let mut state = self.state();
        match state.lanes.get_mut(lane) {
            Some(pending) if !pending.jobs.is_empty() => pending.is_running = false,
            _ => _ = state.lanes.remove(lane),
        }
        self.job_ended.notify_all();
        state
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn add<T: Send + 'static>(
        &mut self,
        lane: Lane,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Receiver<T> {
        let (sender, receiver) = mpsc::sync_channel(1);
        let jobs = &mut self.lanes.entry(lane).or_default().jobs;
        jobs.push_back(Box::new(move || _ = sender.send(job())));
        receiver
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    fn on_thread(job: Job) {
        std::thread::spawn(job);
    }

    fn lane(name: impl ToString) -> Lane {
        Lane::of(Path::new(&name.to_string()))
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
            let (which, log) = (random % 7, logs[random % 7].clone());
            // `try_lock` fails if another job of the lane is running.
            let job = move || log.try_lock().unwrap().push(number);
            outcomes.push(match (random >> 8) % 10 {
                0 => QUEUE.run(lane(which), job),
                _ => QUEUE.start(lane(which), job, on_thread),
            });
            expected[which].push(number);
        }
        assert!(outcomes.iter().all(|outcome| outcome.recv().is_ok()));
        assert_eq!(logs.map(|log| log.lock().unwrap().clone()), expected);
    }
}
