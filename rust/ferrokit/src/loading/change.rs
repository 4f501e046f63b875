//! Changes of the current scene. There is one tree, so there is one pending change: the latest.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::task::Poll;

use godot::classes::Engine;
use godot::prelude::*;

use super::cutscene::KitCutScene;
use super::failure::Failure;
use super::playback;
use super::request::{self, Load};
use super::source::Source;
use super::task::Task;
use crate::runtime::{Misuse, frame, waiters};

thread_local! {
    static LATEST: RefCell<Weak<Change>> = const { RefCell::new(Weak::new()) };
    /// The path of the scene that was last handed to the tree, until it has entered.
    static ARRIVING: RefCell<Option<String>> = const { RefCell::new(None) };
    static QUITTING: Cell<bool> = const { Cell::new(false) };
}

/// A loading screen, as `change_through` takes it.
#[derive(Clone, PartialEq)]
pub(super) enum Screen {
    /// As [`Source`] spells it.
    Path(String),
    Scene(Gd<PackedScene>),
}

/// Where a change leads.
#[derive(PartialEq)]
pub(super) struct Route {
    /// As [`Source`] spells it.
    pub path: String,
    pub screen: Option<Screen>,
}

/// A change that has not removed the old scene yet.
struct Change {
    route: Route,
    task: Task,
}

/// Starts a change in place of the pending one, or gives the pending one if it is the same.
pub(super) fn start(route: Route) -> Task {
    if let Some(pending) = pending() {
        if pending.route == route {
            return pending.task.clone();
        }
        pending.task.object().bind_mut().cancel();
    }
    let first_stop = match &route.screen {
        None => Stop::load(&route.path),
        Some(Screen::Path(path)) => Stop::load(path),
        Some(Screen::Scene(scene)) => Stop::Ready(scene.clone()),
    };
    let task = Task::new(&route.path);
    let change = Rc::new(Change {
        route,
        task: task.clone(),
    });
    LATEST.set(Rc::downgrade(&change));
    frame::poll_each_frame(move || change.poll(&first_stop));
    task
}

/// Whether a loading screen must wait: the game has asked for another scene, or to quit.
pub(super) fn is_busy() -> bool {
    pending().is_some() || ARRIVING.with_borrow(Option::is_some) || QUITTING.get()
}

/// The file of the current scene, or of the one that is about to enter the tree.
pub(super) fn current_path() -> Option<String> {
    let current = tree().and_then(|tree| tree.get_current_scene());
    let path = current.map(|scene| scene.get_scene_file_path().to_string());
    let path = path.or_else(|| ARRIVING.with_borrow(Clone::clone));
    path.filter(|path| !path.is_empty())
}

/// Quits once the loads started so far, and all saves, have ended.
pub(super) fn quit(exit_code: i32) {
    if QUITTING.replace(true) {
        return;
    }
    let loads_have_ended = request::watch_pending();
    frame::poll_each_frame(move || {
        if !loads_have_ended() || crate::save::is_busy() {
            return Poll::Pending;
        }
        if let Some(mut tree) = tree() {
            tree.quit_ex().exit_code(exit_code).done();
        }
        Poll::Ready(())
    });
}

pub(super) fn instantiate(scene: &Gd<PackedScene>) -> Result<Gd<Node>, Failure> {
    let failure = || Failure::NotInstantiable(scene.get_path().to_string());
    if !scene.can_instantiate() {
        return Err(failure());
    }
    scene.instantiate().ok_or_else(failure)
}

/// Removes the current scene. The tree adds the new one during the next frame, before it draws, and
/// `then` runs at the end of that frame.
pub(super) fn swap(root: Gd<Node>, mut then: impl FnMut() -> Poll<()> + 'static) {
    let path = root.get_scene_file_path().to_string();
    ARRIVING.set(Some(path));
    // Before the old scene's `_exit_tree`, so that a change started there comes after this.
    frame::poll_each_frame(move || {
        ARRIVING.set(None);
        then()
    });
    match tree() {
        Some(mut tree) => drop(tree.change_scene_to_node(&root)),
        None => root.free(),
    }
}

fn tree() -> Option<Gd<SceneTree>> {
    Engine::singleton().get_main_loop()?.try_cast().ok()
}

fn pending() -> Option<Rc<Change>> {
    let latest = LATEST.with_borrow(Weak::upgrade);
    latest.filter(|change| !change.task.is_cancelled())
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
    fn poll(&self, stop: &Stop) -> Poll<()> {
        if let (Stop::Loading(load), None) = (stop, &self.route.screen) {
            self.task.advance(load.progress());
        }
        if self.is_given_up() {
            return self.task.abandon();
        }
        let scene = match stop {
            Stop::Ready(scene) => Ok(scene.clone()),
            Stop::Loading(load) => match load.outcome() {
                Some(outcome) => outcome.map(Gd::cast),
                None => return Poll::Pending,
            },
        };
        if let Err(failure) = scene.and_then(|scene| self.enter(scene)) {
            self.stop_pending();
            if self.task.is_unwatched() {
                let call = match self.route.screen {
                    Some(_) => "Scenes.change_through",
                    None => "Scenes.change_to",
                };
                let fix = format!("{failure} Correct the path, or wait for the task");
                Misuse::new("the change failed unnoticed", fix).warn(call);
            }
            return self.task.fail(failure);
        }
        Poll::Ready(())
    }

    fn enter(&self, scene: Gd<PackedScene>) -> Result<(), Failure> {
        let root = instantiate(&scene)?;
        let task = self.task.clone();
        // A script's `_init` may have asked for another scene.
        if self.is_given_up() {
            root.free();
            let _ = task.abandon();
            return Ok(());
        }
        let cutscene = match self.route.screen.as_ref().map(|_| find_cutscene(&root)) {
            Some(None) => {
                root.free();
                return Err(Failure::NoCutScene(scene.get_path().to_string()));
            }
            found => found.flatten(),
        };
        self.stop_pending();
        task.commit();
        // The old scene may await `finished` itself, without a call of `wait()`.
        waiters::keep_waiters_of(task.object());
        if let Some(mut cutscene) = cutscene {
            cutscene.bind_mut().lead_to(&self.route.path);
            playback::start(cutscene.instance_id(), Some(task));
            swap(root, || Poll::Ready(()));
        } else {
            swap(root, move || task.succeed(scene.to_variant()));
        }
        Ok(())
    }

    fn is_given_up(&self) -> bool {
        self.task.is_cancelled() || QUITTING.get()
    }

    /// Lets a handler ask for the same change again, and get a new task.
    fn stop_pending(&self) {
        if LATEST.with_borrow(|latest| std::ptr::eq(latest.as_ptr(), self)) {
            LATEST.set(Weak::new());
        }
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
