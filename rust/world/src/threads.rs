//! The threads that all worlds share. Nothing else in this crate knows of any.

use std::num::NonZero;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// With fewer bodies to a thread, the threads wait for each other longer than they work.
const BODIES_PER_THREAD: usize = 256;

/// The most that a world picks by itself. The game needs cores too.
const MOST_AUTOMATIC: usize = 8;

#[derive(Default)]
struct Pools {
    pools: Vec<Arc<ThreadPool>>,
    workers: Vec<JoinHandle<()>>,
}

static POOLS: Mutex<Option<Pools>> = Mutex::new(None);

/// A pool of `threads`, or for 0 one that suits this many bodies.
///
/// Gives `None`, which means rayon's global pool, when the system refuses to start threads.
pub(crate) fn pool(threads: usize, bodies: usize) -> Option<Arc<ThreadPool>> {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));
    let threads = match threads {
        // Powers of two keep the number of pools small.
        0 => (1
            << (bodies / BODIES_PER_THREAD)
                .clamp(1, MOST_AUTOMATIC)
                .ilog2())
        .min(*CORES),
        threads => threads,
    };
    let mut guard = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    let Pools { pools, workers } = guard.get_or_insert_default();
    if let Some(pool) = pools
        .iter()
        .find(|pool| pool.current_num_threads() == threads)
    {
        return Some(pool.clone());
    }
    let builder = ThreadPoolBuilder::new()
        .num_threads(threads)
        .spawn_handler(|worker| {
            let builder = thread::Builder::new().name("ferrokit-physics".to_owned());
            workers.push(builder.spawn(|| worker.run())?);
            Ok(())
        });
    pools.push(Arc::new(builder.build().ok()?));
    pools.last().cloned()
}

/// Runs `job`, and whatever it does in parallel, on the pool.
pub(crate) fn within<T: Send>(pool: Option<Arc<ThreadPool>>, job: impl FnOnce() -> T + Send) -> T {
    match pool {
        Some(pool) => pool.install(job),
        None => job(),
    }
}

/// Maps a list of bodies in order, on the threads of the pool that this runs within.
pub(crate) fn map<T: Sync, U: Send>(bodies: &[T], each: impl Fn(&T) -> U + Sync + Send) -> Vec<U> {
    (bodies.par_iter().with_min_len(BODIES_PER_THREAD))
        .map(each)
        .collect()
}

/// Runs `job` on the pool while this thread does its `own` work, unless one thread is enough.
pub(crate) fn beside<T: Send, U>(
    pool: Option<Arc<ThreadPool>>,
    job: impl FnOnce() -> T + Send,
    own: impl FnOnce() -> U,
) -> (T, U) {
    let Some(pool) = pool.filter(|pool| pool.current_num_threads() > 1) else {
        return (job(), own());
    };
    let mut outcome = None;
    let own = pool.in_place_scope(|scope| {
        scope.spawn(|_| outcome = Some(job()));
        own()
    });
    (outcome.expect("a scope waits for its jobs"), own)
}

/// Ends the physics threads and waits for them. Call it before unloading the library, while no
/// world is stepping.
pub fn join_threads() {
    let pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner).take();
    if let Some(Pools { pools, workers }) = pools {
        drop(pools);
        // A worker only panics when rayon has already aborted.
        workers.into_iter().for_each(|worker| drop(worker.join()));
    }
}
