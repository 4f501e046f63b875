//! The requests to Godot's threaded loader: shared between tasks, and always collected.
//!
//! Godot cannot cancel a request and keeps its resource until it is collected. It also merges all
//! requests for one path, whatever their options, so those that cannot be shared take turns.
//!
//! Collecting a request connects the resource to its parts, through bare pointers that were noted
//! during the load. So each is collected once, before the game gets the resource and can free a part.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::{Rc, Weak};
use std::task::Poll;
use std::time::{Duration, Instant};

use godot::classes::ResourceLoader;
use godot::classes::resource_loader::{CacheMode, ThreadLoadStatus};
use godot::prelude::*;

use super::failure::Failure;
use super::source::Source;
use crate::runtime::exit::{self, ExitStage};
use crate::runtime::frame;

/// Godot reports a load as done just before its thread lets go of the request, and leaks a request
/// that is collected in between. Where it cannot be seen that the thread has let go, it gets this long.
const GRACE: Duration = Duration::from_millis(50);

/// Godot's progress can reach 1 long before the end, as it does not count a scene's nodes.
const UNFINISHED_PROGRESS: f64 = 0.99;

type Outcome = Result<Gd<Resource>, Failure>;

#[derive(Default)]
struct Requests {
    /// The requests that a new load of the same path joins.
    shared: HashMap<String, Weak<Request>>,
    /// The paths for which Godot is owed a call of `load_threaded_get`.
    submitted: BTreeSet<String>,
    /// The serial numbers of the requests that have no outcome yet.
    unfinished: BTreeSet<u64>,
    made: u64,
}

thread_local! {
    static REQUESTS: RefCell<Requests> = {
        exit::at_exit(ExitStage::BeforeTreeExits, collect_all);
        RefCell::default()
    };
}

struct Request {
    source: Source,
    progress: Cell<f64>,
    outcome: OnceCell<Outcome>,
}

/// One task's interest in a file. Dropping it gives the load up.
pub(super) struct Load {
    source: Source,
    request: Result<Rc<Request>, Failure>,
}

impl Load {
    /// The thread starts at the end of the next frame, if the load is still wanted by then.
    pub fn start(source: Source) -> Self {
        let request = source.check_file().map(|()| join_or_make(&source));
        Self { source, request }
    }

    /// From 0 to 1, and never less than before.
    pub fn progress(&self) -> f64 {
        let request = self.request.as_ref();
        request.map_or(0.0, |request| request.progress.get())
    }

    pub fn outcome(&self) -> Option<Outcome> {
        let outcome = match &self.request {
            Ok(request) => request.outcome.get()?.clone(),
            Err(failure) => Err(failure.clone()),
        };
        Some(outcome.and_then(|resource| self.source.check_type(resource)))
    }
}

/// Gives a test of whether the requests made so far have ended.
pub(super) fn watch_pending() -> impl Fn() -> bool {
    let made = REQUESTS.with_borrow(|requests| requests.made);
    move || REQUESTS.with_borrow(|requests| requests.unfinished.range(..=made).next().is_none())
}

fn join_or_make(source: &Source) -> Rc<Request> {
    // The other cache modes ask for the file to be read anew.
    let is_shared = source.options.cache_mode == CacheMode::REUSE;
    REQUESTS.with_borrow_mut(|requests| {
        let running = requests.shared.get(&source.path).and_then(Weak::upgrade);
        if let Some(request) = running.filter(|_| is_shared) {
            return request;
        }
        let request = Rc::new(Request {
            source: source.clone(),
            progress: Cell::new(0.0),
            outcome: OnceCell::new(),
        });
        if is_shared {
            let path = source.path.clone();
            requests.shared.insert(path, Rc::downgrade(&request));
        }
        requests.made += 1;
        requests.unfinished.insert(requests.made);
        let mut driver = Driver {
            request: request.clone(),
            serial: requests.made,
            stage: Stage::New,
        };
        frame::poll_each_frame(move || driver.poll());
        request
    })
}

enum Stage {
    /// The task that asked is polled after this request, and has yet to notice a `cancel`.
    New,
    Queued,
    Running,
    /// Godot reported the end at this time. Its thread may not have let go yet.
    Ending(Instant),
}

/// Takes one request through Godot's loader.
struct Driver {
    request: Rc<Request>,
    serial: u64,
    stage: Stage,
}

impl Driver {
    fn poll(&mut self) -> Poll<()> {
        match self.stage {
            Stage::New => self.stage = Stage::Queued,
            Stage::Queued if Rc::strong_count(&self.request) == 1 => return self.retire(),
            Stage::Queued => return self.submit_if_free(),
            Stage::Running => self.read_progress(),
            Stage::Ending(_) => {}
        }
        match self.stage {
            Stage::Ending(since) if since.elapsed() >= GRACE || self.has_thread_let_go() => {
                self.finish()
            }
            _ => Poll::Pending,
        }
    }

    fn submit_if_free(&mut self) -> Poll<()> {
        let source = &self.request.source;
        let Source { path, options } = source;
        if !REQUESTS.with_borrow_mut(|requests| requests.submitted.insert(path.clone())) {
            return Poll::Pending;
        }
        // Godot starts no thread for a cached resource. Holding it keeps it in the cache meanwhile.
        let cached = self.cached();
        // A refused request shows as an invalid one when it is polled.
        ResourceLoader::singleton()
            .load_threaded_request_ex(path)
            .type_hint(source.engine_hint())
            .use_sub_threads(options.use_sub_threads)
            .cache_mode(options.cache_mode)
            .done();
        self.stage = Stage::Running;
        self.read_progress();
        match self.stage {
            Stage::Ending(_) if cached.is_some() => self.finish(),
            _ => Poll::Pending,
        }
    }

    fn read_progress(&mut self) {
        match progress_of(&self.request.source.path) {
            Some(reported) => {
                let raise = |old: f64| old.max(reported).min(UNFINISHED_PROGRESS);
                self.request.progress.update(raise);
            }
            None => self.stage = Stage::Ending(Instant::now()),
        }
    }

    /// The resource that the request gives, if that is the one in the cache.
    fn cached(&self) -> Option<Gd<Resource>> {
        let Source { path, options } = &self.request.source;
        let is_reused = options.cache_mode == CacheMode::REUSE;
        is_reused.then(|| ResourceLoader::singleton().get_cached_ref(path))?
    }

    /// The thread refers to the resource until after it has let go of the request. So it has, if
    /// the only references are the request's and the one that is made here.
    fn has_thread_let_go(&self) -> bool {
        self.cached()
            .is_some_and(|resource| resource.get_reference_count() == 2)
    }

    fn finish(&self) -> Poll<()> {
        let path = &self.request.source.path;
        let outcome = collect(path).ok_or_else(|| Failure::Broken(path.clone()));
        if outcome.is_ok() {
            self.request.progress.set(1.0);
        }
        self.request.outcome.get_or_init(|| outcome);
        self.retire()
    }

    fn retire(&self) -> Poll<()> {
        let path = &self.request.source.path;
        let is_this = |shared: &Weak<Request>| shared.as_ptr() == Rc::as_ptr(&self.request);
        REQUESTS.with_borrow_mut(|requests| {
            requests.unfinished.remove(&self.serial);
            if requests.shared.get(path).is_some_and(is_this) {
                requests.shared.remove(path);
            }
        });
        Poll::Ready(())
    }
}

/// `None` once the load has ended.
fn progress_of(path: &str) -> Option<f64> {
    let reported = varray![0.0];
    let status = ResourceLoader::singleton()
        .load_threaded_get_status_ex(path)
        .progress(&reported)
        .done();
    (status == ThreadLoadStatus::IN_PROGRESS).then(|| reported.at(0).try_to().unwrap_or_default())
}

fn collect(path: &str) -> Option<Gd<Resource>> {
    REQUESTS.with_borrow_mut(|requests| requests.submitted.remove(path));
    ResourceLoader::singleton().load_threaded_get(path)
}

/// Godot's own clean-up can hang on a running load, or pull the scripts from under it.
fn collect_all() {
    let paths = REQUESTS.with_borrow(|requests| requests.submitted.clone());
    if paths.is_empty() {
        return;
    }
    for path in &paths {
        while progress_of(path).is_some() {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
    std::thread::sleep(GRACE);
    for path in &paths {
        collect(path);
    }
}
