//! Keeps the work on each file in the order of its calls, across threads.

use std::collections::{BTreeMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// Work for another thread.
pub type Job = Box<dyn FnOnce() + Send>;

/// Identifies a file's line of jobs. Names that differ in case are one file on most systems.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lane(String);

impl Lane {
    /// The lane of the file at `path`.
    pub fn of(path: &Path) -> Self {
        Self(path.to_string_lossy().to_lowercase())
    }
}

/// Runs the jobs of one lane one after another, and different lanes side by side.
#[derive(Default)]
pub struct Queue {
    /// A lane is here while a thread works through it.
    lanes: Mutex<BTreeMap<Lane, VecDeque<Job>>>,
    emptied: Condvar,
}

impl Queue {
    /// A queue without work.
    pub const fn new() -> Self {
        Self {
            lanes: Mutex::new(BTreeMap::new()),
            emptied: Condvar::new(),
        }
    }

    /// Adds a job to a lane. If that was empty, `spawn` is given the work of draining it.
    ///
    /// The receiver gets the job's outcome, or is disconnected if the job panics.
    pub fn submit<T: Send + 'static>(
        &'static self,
        lane: Lane,
        job: impl FnOnce() -> T + Send + 'static,
        spawn: impl FnOnce(Job),
    ) -> Receiver<T> {
        let (sender, receiver) = mpsc::channel();
        let mut lanes = self.lanes();
        let is_draining = lanes.contains_key(&lane);
        let jobs = lanes.entry(lane.clone()).or_default();
        jobs.push_back(Box::new(move || _ = sender.send(job())));
        drop(lanes);
        if !is_draining {
            spawn(Box::new(move || self.drain(&lane)));
        }
        receiver
    }

    /// Whether any job is waiting or running.
    pub fn is_busy(&self) -> bool {
        !self.lanes().is_empty()
    }

    /// Blocks until the jobs of every file under `folder` have ended.
    pub fn wait_for_folder(&self, folder: &Path) {
        let folder = Lane::of(folder);
        self.wait_while(|lane| Path::new(&lane.0).starts_with(&folder.0));
    }

    /// Blocks until every job has ended.
    pub fn wait_for_all(&self) {
        self.wait_while(|_| true);
    }

    fn wait_while(&self, matters: impl Fn(&Lane) -> bool) {
        let is_busy = |lanes: &mut BTreeMap<_, _>| lanes.keys().any(&matters);
        drop(self.emptied.wait_while(self.lanes(), is_busy));
    }

    fn drain(&self, lane: &Lane) {
        loop {
            let mut lanes = self.lanes();
            let Some(job) = lanes.get_mut(lane).and_then(VecDeque::pop_front) else {
                lanes.remove(lane);
                self.emptied.notify_all();
                return;
            };
            drop(lanes);
            // A game's own cipher may panic; the saves behind it must still be written.
            _ = catch_unwind(AssertUnwindSafe(job));
        }
    }

    fn lanes(&self) -> MutexGuard<'_, BTreeMap<Lane, VecDeque<Job>>> {
        self.lanes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on_thread(job: Job) {
        std::thread::spawn(job);
    }

    #[test]
    fn jobs_of_a_lane_keep_their_order_while_other_lanes_run() {
        static QUEUE: Queue = Queue::new();
        let lane = |name| Lane::of(Path::new(name));
        let (open, gate) = mpsc::channel::<()>();
        let (log, order) = mpsc::channel();
        QUEUE.submit(lane("a"), move || gate.recv(), on_thread);
        for number in 0..100 {
            let log = log.clone();
            QUEUE.submit(lane("A"), move || log.send(number), on_thread);
        }
        assert_eq!(QUEUE.submit(lane("b"), || 7, on_thread).recv(), Ok(7));
        assert!(QUEUE.is_busy() && order.try_recv().is_err());
        drop(open);
        QUEUE.wait_for_all();
        assert!(order.try_iter().eq(0..100));
    }

    #[test]
    fn panicking_job_does_not_block_its_lane() {
        static QUEUE: Queue = Queue::new();
        let lane = Lane::of(Path::new("a"));
        let first = QUEUE.submit::<()>(lane.clone(), || panic!("on purpose"), on_thread);
        assert_eq!(QUEUE.submit(lane, || 2, on_thread).recv(), Ok(2));
        assert!(first.recv().is_err());
    }
}
