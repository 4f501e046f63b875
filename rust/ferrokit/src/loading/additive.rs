//! Scenes that are added beside the current one, and removed again.

use std::cell::RefCell;
use std::task::{Poll, ready};

use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::fade::Fade;
use super::gradual::{Arrival, Budget, Departure, Next, Reading};
use super::source::Source;
use super::task::Task;
use crate::runtime::{Misuse, frame};

/// Reading is this much of an addition's progress, and entering is the rest.
const READING_SHARE: f64 = 0.5;

/// Only the end of the task makes its progress 1.
const ENTERING_SHARE: f64 = 0.49;

thread_local! {
    /// The id of each removal's task, by that of its node.
    static REMOVALS: RefCell<FxHashMap<InstanceId, InstanceId>> = RefCell::default();
}

enum Stage {
    Reading(Reading),
    Entering(Gd<Node>, Arrival, Fade),
}

struct Addition {
    parent: Gd<Node>,
    task: Task,
    stage: Stage,
}

pub(super) fn add(path: &GString, parent: Gd<Node>) -> Task {
    let path = Source::scene(path).path;
    let stage = Stage::Reading(Reading::start(&path));
    let task = Task::new(&path);
    let mut addition = Addition {
        parent,
        task: task.clone(),
        stage,
    };
    frame::poll_each_frame(move || addition.poll());
    task
}

impl Addition {
    fn poll(&mut self) -> Poll<()> {
        let mut budget = Budget::open();
        if let Stage::Reading(reading) = &self.stage {
            self.task.advance(reading.progress() * READING_SHARE);
            if self.is_given_up() {
                return self.task.abandon();
            }
            let (root, arrival) = match ready!(reading.poll()).and_then(|it| it.instantiate()) {
                Ok(made) => made,
                Err(failure) => return self.task.fail_aloud("Scenes.add", &failure),
            };
            // A script's `_init` has run meanwhile.
            if self.is_given_up() {
                drop(arrival);
                root.free();
                return self.task.abandon();
            }
            self.task.commit();
            self.parent.add_child(&root);
            let fade = Fade::of(&root, 0.0);
            self.stage = Stage::Entering(root, arrival, fade);
        }
        let Stage::Entering(root, arrival, fade) = &mut self.stage else {
            return Poll::Pending;
        };
        loop {
            let id = root.instance_id_unchecked();
            if !is_staying(root) || REMOVALS.with_borrow(|it| it.contains_key(&id)) {
                return self.task.abandon();
            }
            match arrival.step() {
                Next::Child(child) => child.enter(),
                Next::Worked => {}
                Next::Done => break,
            }
            if !budget.has_room(arrival.budget_msec()) {
                (self.task).advance(READING_SHARE + arrival.progress() * ENTERING_SHARE);
                return Poll::Pending;
            }
        }
        let mut fade = std::mem::take(fade);
        frame::poll_each_frame(move || fade.toward(1.0));
        self.task.succeed(root.to_variant())
    }

    fn is_given_up(&self) -> bool {
        self.task.is_cancelled() || !is_staying(&self.parent)
    }
}

fn is_staying(node: &Gd<Node>) -> bool {
    node.is_instance_valid() && !node.is_queued_for_deletion()
}

/// Gives the running removal, if the node has one.
pub(super) fn remove(node: Gd<Node>) -> Result<Task, Misuse> {
    if node.is_inside_tree() && node.get_parent().is_none() {
        let fix = "Pass a scene that is in the tree, or call quit";
        return Err(Misuse::new("the node is the tree's root", fix));
    }
    let id = node.instance_id();
    if let Some(running) = REMOVALS.with_borrow(|it| Task::with_id(*it.get(&id)?)) {
        return Ok(running);
    }
    let task = Task::new(&node.get_scene_file_path().to_string());
    task.commit();
    REMOVALS.with_borrow_mut(|it| it.insert(id, task.object().instance_id()));
    let (own, mut fade, mut departure) = (task.clone(), Fade::of(&node, 1.0), None);
    frame::poll_each_frame(move || {
        ready!(fade.toward(0.0));
        if departure.is_none() && node.is_instance_valid() {
            departure = Some(Departure::of(&node));
        }
        let mut budget = Budget::open();
        while let Some(departure) = &mut departure
            && !departure.step()
        {
            if !budget.has_room(departure.budget_msec()) {
                return Poll::Pending;
            }
        }
        REMOVALS.with_borrow_mut(|it| it.remove(&id));
        own.succeed(Variant::nil())
    });
    Ok(task)
}
