//! Takes a [`KitCutScene`] from the start of its load to the scene change.
//!
//! Any signal handler may free the node, so each step looks it up anew and emits one signal.

use std::task::Poll;
use std::time::Instant;

use godot::classes::Engine;
use godot::prelude::*;

use super::cutscene::KitCutScene;
use super::failure::Failure;
use super::request::Load;
use super::source::Source;
use super::swap;
use super::task::Task;
use crate::runtime::frame;

enum Stage {
    /// Before the start, after a failure and after the change.
    Idle,
    Loading(Load),
    Loaded(Gd<PackedScene>),
    Skippable(Gd<PackedScene>),
    Leaving(Gd<PackedScene>),
}

struct Playback {
    cutscene: InstanceId,
    /// The task of the `change_through` that put the screen up.
    task: Option<Task>,
    stage: Stage,
    seconds_shown: f64,
    last_frame: Instant,
}

/// Runs until the node is freed, and stands still while it is out of the tree.
pub(super) fn start(cutscene: InstanceId, task: Option<Task>) {
    let mut playback = Playback {
        cutscene,
        task,
        stage: Stage::Idle,
        seconds_shown: 0.0,
        last_frame: Instant::now(),
    };
    frame::poll_each_frame(move || playback.poll());
}

impl Playback {
    fn poll(&mut self) -> Poll<()> {
        if self.cutscene.lookup_validity() {
            self.count_time();
            self.restart_if_asked();
            self.report_progress();
            while self.shown().is_some_and(|node| self.step(node)) {}
            Poll::Pending
        } else {
            self.task
                .take()
                .map_or(Poll::Ready(()), |task| task.abandon())
        }
    }

    fn shown(&self) -> Option<Gd<KitCutScene>> {
        let node = Gd::<KitCutScene>::try_from_instance_id(self.cutscene).ok();
        node.filter(|node| node.is_inside_tree() && !node.is_queued_for_deletion())
    }

    /// Frame times rather than the clock, so that a recording at a fixed frame rate is right.
    fn count_time(&mut self) {
        let on_the_clock = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        let Some(node) = self.shown() else { return };
        let time_scale = Engine::singleton().get_time_scale();
        let unscaled = node.get_process_delta_time() / time_scale;
        self.seconds_shown += if unscaled.is_finite() {
            unscaled
        } else {
            on_the_clock.as_secs_f64()
        };
    }

    fn restart_if_asked(&mut self) {
        let Some(mut node) = self.shown() else { return };
        if std::mem::take(&mut node.bind_mut().must_restart) {
            let source = Source::scene(&node.bind().scene_path);
            self.stage = Stage::Loading(Load::start(source));
        }
    }

    fn report_progress(&self) {
        let (Some(mut node), Stage::Loading(load)) = (self.shown(), &self.stage) else {
            return;
        };
        let progress = load.progress();
        if std::mem::replace(&mut node.bind_mut().progress, progress) != progress {
            node.signals().progress_changed().emit(progress);
        }
        if let Some(task) = &self.task {
            task.advance(progress);
        }
    }

    /// Moves to the next stage if it can, and gives whether it did.
    fn step(&mut self, node: Gd<KitCutScene>) -> bool {
        let (is_free, is_skipped) = {
            let node = node.bind();
            if node.must_restart {
                return false;
            }
            let is_due = self.seconds_shown >= node.minimum_duration;
            let is_free = is_due && node.holds == 0 && !swap::is_busy();
            (is_free, node.auto_skip || node.skipped)
        };
        match &self.stage {
            Stage::Loading(load) => match load.outcome() {
                Some(Ok(scene)) => {
                    self.stage = Stage::Loaded(scene.cast());
                    node.signals().loaded().emit();
                }
                Some(Err(failure)) => self.fail(&node, &failure),
                None => return false,
            },
            Stage::Loaded(scene) | Stage::Skippable(scene) if is_free && is_skipped => {
                self.stage = Stage::Leaving(scene.clone());
                node.signals().leaving().emit();
            }
            Stage::Loaded(scene) if is_free => {
                self.stage = Stage::Skippable(scene.clone());
                node.signals().skippable().emit();
            }
            Stage::Leaving(scene) if is_free => self.leave(scene.clone()),
            _ => return false,
        }
        true
    }

    fn leave(&mut self, scene: Gd<PackedScene>) {
        self.stage = Stage::Idle;
        match swap::instantiate(&scene) {
            Ok(root) => {
                let task = self.task.take();
                swap::swap(root, move || match &task {
                    Some(task) => task.succeed(scene.to_variant()),
                    None => Poll::Ready(()),
                });
            }
            Err(failure) => {
                if let Some(node) = self.shown() {
                    self.fail(&node, &failure);
                }
            }
        }
    }

    fn fail(&mut self, node: &Gd<KitCutScene>, failure: &Failure) {
        self.stage = Stage::Idle;
        node.signals().failed().emit(&failure.to_string());
        if let Some(task) = self.task.take() {
            let _ = task.fail(failure);
        }
    }
}
