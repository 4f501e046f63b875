//! The task that a load or a scene change gives back.

use std::fmt::Display;
use std::task::Poll;

use godot::prelude::*;

use super::failure::Failure;
use super::request::Load;
use super::source::Source;
use crate::runtime::{Misuse, OrReport, frame, require_main_thread, waiters};

/// A load or a scene change that is running in the background, or has ended.
///
/// ```gdscript
/// var task := Scenes.load("res://levels/cave.tscn")
/// task.progress_changed.connect(bar.set_as_ratio)
/// var cave: PackedScene = await task.wait()
/// if cave == null:
///     print(task.message)
/// ```
///
/// It runs on while the tree is paused, and whether or not you keep a reference to it.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct KitLoadTask {
    /// The file, with a `uid://` path turned into its `res://` one. Empty for `load_all`.
    #[var(no_set)]
    path: GString,
    /// [constant LOADING], [constant LOADED], [constant FAILED] or [constant CANCELLED].
    #[var(no_set)]
    status: i64,
    /// From 0 to 1. It never falls, and is 1 only when everything has been loaded.
    #[var(no_set)]
    progress: f64,
    /// The resource, for `load_all` an array of them, and for `add` the new node. Null unless
    /// [member status] is [constant LOADED]. It can be read any number of times.
    #[var(no_set)]
    result: Variant,
    /// Why the task failed, with the path. Empty unless [member status] is [constant FAILED].
    #[var(no_set)]
    message: GString,
    /// The tree has been changed, so it is too late to cancel.
    committed: bool,
    /// `finished` has fired.
    announced: bool,
    base: Base<RefCounted>,
}

#[godot_api]
impl KitLoadTask {
    /// The task has not ended yet.
    #[constant]
    pub const LOADING: i64 = 0;
    /// The task has succeeded, and [member result] holds what it loaded.
    #[constant]
    pub const LOADED: i64 = 1;
    /// The task has failed, and [member message] says why.
    #[constant]
    pub const FAILED: i64 = 2;
    /// The task was cancelled, or a later scene change took its place.
    #[constant]
    pub const CANCELLED: i64 = 3;

    /// Fires when `progress` has risen, at most once a frame.
    #[signal]
    pub fn progress_changed(progress: f64);

    /// Fires once when the task ends in any way, with the value of `result`.
    #[signal]
    pub fn finished(result: Variant);

    /// Use it as `await task.wait()`, which gives [member result], also when the task has ended
    /// already.
    #[func]
    pub fn wait(&self) -> Variant {
        if require_main_thread()
            .or_report("KitLoadTask.wait")
            .is_none()
        {
            Variant::nil()
        } else if self.status == Self::LOADING {
            waiters::wait_for(self.to_gd())
        } else {
            self.result.clone()
        }
    }

    /// Whether the task has ended, in any way.
    #[func]
    pub fn is_finished(&self) -> bool {
        self.status != Self::LOADING
    }

    /// Gives the task up. Other tasks for the same file go on. It does nothing once the task has
    /// ended, or once a scene change has removed the old scene or an added scene has entered the tree.
    #[func]
    pub fn cancel(&mut self) {
        let allowed = require_main_thread().or_report("KitLoadTask.cancel");
        if allowed.is_some() && self.status == Self::LOADING && !self.committed {
            self.status = Self::CANCELLED;
        }
    }
}

/// The side of a task that the code which drives it holds.
#[derive(Clone, PartialEq)]
pub(super) struct Task(Gd<KitLoadTask>);

impl Task {
    pub fn new(path: &str) -> Self {
        Self(Gd::from_init_fn(|base| KitLoadTask {
            path: path.into(),
            status: KitLoadTask::LOADING,
            progress: 0.0,
            result: Variant::nil(),
            message: GString::new(),
            committed: false,
            announced: false,
            base,
        }))
    }

    /// Loads one file.
    pub fn load(source: Source) -> Self {
        let task = Self::new(&source.path);
        task.follow(vec![source], |resources| resources[0].to_variant());
        task
    }

    /// Loads several files, each with an equal share of the progress.
    pub fn load_all(sources: Vec<Source>) -> Self {
        let task = Self::new("");
        task.follow(sources, |resources| Array::from(resources).to_variant());
        task
    }

    fn follow(&self, sources: Vec<Source>, to_result: fn(&[Gd<Resource>]) -> Variant) {
        let loads: Vec<Load> = sources.into_iter().map(Load::start).collect();
        let mut outcomes = Vec::new();
        let task = self.clone();
        frame::poll_each_frame(move || {
            if task.is_cancelled() {
                return task.abandon();
            }
            outcomes.extend(loads[outcomes.len()..].iter().map_while(Load::outcome));
            if outcomes.len() < loads.len() {
                task.advance(loads.iter().map(Load::progress).sum::<f64>() / loads.len() as f64);
                return Poll::Pending;
            }
            let failures = outcomes.iter().filter_map(|outcome| outcome.as_ref().err());
            let messages: Vec<String> = failures.map(ToString::to_string).collect();
            if messages.is_empty() {
                task.succeed(to_result(&outcomes.drain(..).flatten().collect::<Vec<_>>()))
            } else {
                task.fail(messages.join("\n"))
            }
        });
    }

    pub fn object(&self) -> Gd<KitLoadTask> {
        self.0.clone()
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.bind().status == KitLoadTask::CANCELLED
    }

    pub fn with_id(id: InstanceId) -> Option<Self> {
        Gd::try_from_instance_id(id).ok().map(Self)
    }

    /// Like [`fail`](Self::fail), and warns if the game neither holds the task nor waits for it. The
    /// caller has Rust's only clone.
    pub fn fail_aloud(&self, call: &str, failure: &Failure) -> Poll<()> {
        if self.0.get_reference_count() == 1 && !self.0.has_connections("finished") {
            let fix = format!("{failure} Correct the path, or wait for the task");
            Misuse::new("the change failed unnoticed", fix).warn(call);
        }
        self.fail(failure)
    }

    /// Makes `cancel` do nothing from now on.
    pub fn commit(&self) {
        self.object().bind_mut().committed = true;
    }

    /// Raises the progress of a task that has not ended.
    pub fn advance(&self, progress: f64) {
        let mut object = self.object();
        let mut task = object.bind_mut();
        if task.status == KitLoadTask::LOADING && progress > task.progress {
            task.progress = progress;
            drop(task);
            object.signals().progress_changed().emit(progress);
        }
    }

    pub fn succeed(&self, result: Variant) -> Poll<()> {
        self.advance(1.0);
        self.end(KitLoadTask::LOADED, result, "")
    }

    pub fn fail(&self, message: impl Display) -> Poll<()> {
        self.end(KitLoadTask::FAILED, Variant::nil(), &message.to_string())
    }

    pub fn abandon(&self) -> Poll<()> {
        self.end(KitLoadTask::CANCELLED, Variant::nil(), "")
    }

    /// The first ending counts, and a cancellation is one. Always ready, so a poller can return it.
    fn end(&self, status: i64, result: Variant, message: &str) -> Poll<()> {
        let mut object = self.object();
        let mut task = object.bind_mut();
        if task.status == KitLoadTask::LOADING {
            (task.status, task.result, task.message) = (status, result, message.into());
        }
        if !std::mem::replace(&mut task.announced, true) {
            let result = task.result.clone();
            drop(task);
            object.signals().finished().emit(&result);
        }
        Poll::Ready(())
    }
}
