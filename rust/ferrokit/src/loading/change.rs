//! Changes of the current scene. There is one tree, so there is one pending change: the latest.

use std::rc::Rc;
use std::task::Poll;

use godot::prelude::*;

use super::cutscene::KitCutScene;
use super::fade::Cover;
use super::failure::Failure;
use super::playback;
use super::request::Load;
use super::source::Source;
use super::swap::{Pending, Route, Screen, instantiate, swap};
use super::task::Task;
use crate::runtime::{frame, waiters};

struct Change {
    pending: Rc<Pending>,
    stop: Stop,
    /// A loading screen has fades of its own.
    cover: Option<Cover>,
}

/// Starts a change in place of the pending one, or gives the pending one if it is the same.
pub(super) fn start(route: Route) -> Task {
    if let Some(pending) = Pending::latest() {
        if pending.route == route {
            return pending.task.clone();
        }
        pending.task.object().bind_mut().cancel();
    }
    let stop = match &route.screen {
        None => Stop::load(&route.path),
        Some(Screen::Path(path)) => Stop::load(path),
        Some(Screen::Scene(scene)) => Stop::Ready(scene.clone()),
    };
    let task = Task::new(&route.path);
    let change = Change {
        cover: route.screen.is_none().then(Cover::draw).flatten(),
        pending: Pending::begin(route, task.clone()),
        stop,
    };
    frame::poll_each_frame(move || change.poll());
    task
}

/// The scene that takes the place of the current one: the destination, or a loading screen.
enum Stop {
    Loading(Load),
    Ready(Gd<PackedScene>),
}

impl Stop {
    fn load(path: &str) -> Self {
        Self::Loading(Load::start(Source::scene(&path.into())))
    }
}

impl Change {
    fn poll(&self) -> Poll<()> {
        let Pending { route, task } = &*self.pending;
        if let (Stop::Loading(load), None) = (&self.stop, &route.screen) {
            task.advance(load.progress());
        }
        if self.pending.is_given_up() {
            return task.abandon();
        }
        let scene = match &self.stop {
            Stop::Ready(scene) => Ok(scene.clone()),
            Stop::Loading(load) => match load.outcome() {
                Some(outcome) => outcome.map(Gd::cast),
                None => return Poll::Pending,
            },
        };
        if scene.is_ok() && self.cover.as_ref().is_some_and(|it| !it.is_closed()) {
            return Poll::Pending;
        }
        if let Err(failure) = scene.and_then(|scene| self.enter(scene)) {
            self.pending.end();
            let call = match route.screen {
                Some(_) => "Scenes.change_through",
                None => "Scenes.change_to",
            };
            return task.fail_aloud(call, &failure);
        }
        Poll::Ready(())
    }

    fn enter(&self, scene: Gd<PackedScene>) -> Result<(), Failure> {
        let root = instantiate(&scene)?;
        let (route, task) = (&self.pending.route, self.pending.task.clone());
        // A script's `_init` may have asked for another scene.
        if self.pending.is_given_up() {
            root.free();
            let _ = task.abandon();
            return Ok(());
        }
        let cutscene = match route.screen.as_ref().map(|_| find_cutscene(&root)) {
            Some(None) => {
                root.free();
                return Err(Failure::NoCutScene(scene.get_path().to_string()));
            }
            found => found.flatten(),
        };
        self.pending.end();
        task.commit();
        // The old scene may await `finished` itself, without a call of `wait()`.
        waiters::keep_waiters_of(task.object());
        if let Some(mut cutscene) = cutscene {
            cutscene.bind_mut().lead_to(&route.path);
            playback::start(cutscene.instance_id(), Some(task));
            swap(root, || Poll::Ready(()));
        } else {
            let mut cover = self.cover.clone();
            swap(root, move || {
                cover.take();
                task.succeed(scene.to_variant())
            });
        }
        Ok(())
    }
}

fn find_cutscene(node: &Gd<Node>) -> Option<Gd<KitCutScene>> {
    node.clone().try_cast().ok().or_else(|| {
        let children = node.get_children();
        children
            .iter_shared()
            .find_map(|child| find_cutscene(&child))
    })
}
