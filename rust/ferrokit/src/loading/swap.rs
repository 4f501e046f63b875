//! The tree's current scene, and what is about to take its place.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::task::Poll;

use godot::classes::Engine;
use godot::prelude::*;

use super::failure::Failure;
use super::request;
use super::task::Task;
use crate::runtime::frame;

thread_local! {
    static LATEST: RefCell<Weak<Pending>> = const { RefCell::new(Weak::new()) };
    /// The path of the scene that was last handed to the tree, until it has entered.
    static ARRIVING: RefCell<Option<String>> = const { RefCell::new(None) };
    static QUITTING: Cell<bool> = const { Cell::new(false) };
}

/// A loading screen, as `change_through` takes it.
#[derive(Clone, PartialEq)]
pub(super) enum Screen {
    /// As `Source` spells it.
    Path(String),
    Scene(Gd<PackedScene>),
}

/// Where a change leads.
#[derive(PartialEq)]
pub(super) struct Route {
    /// As `Source` spells it.
    pub path: String,
    pub screen: Option<Screen>,
}

/// A change that has not removed the old scene yet. There is one tree, so only the latest counts.
pub(super) struct Pending {
    pub route: Route,
    pub task: Task,
}

impl Pending {
    pub fn begin(route: Route, task: Task) -> Rc<Self> {
        let pending = Rc::new(Self { route, task });
        LATEST.set(Rc::downgrade(&pending));
        pending
    }

    pub fn latest() -> Option<Rc<Self>> {
        let latest = LATEST.with_borrow(Weak::upgrade);
        latest.filter(|change| !change.task.is_cancelled())
    }

    pub fn is_given_up(&self) -> bool {
        self.task.is_cancelled() || QUITTING.get()
    }

    /// Lets a handler ask for the same change again, and get a new task.
    pub fn end(&self) {
        if LATEST.with_borrow(|latest| std::ptr::eq(latest.as_ptr(), self)) {
            LATEST.set(Weak::new());
        }
    }
}

/// Whether a loading screen must wait: the game has asked for another scene, or to quit.
pub(super) fn is_busy() -> bool {
    Pending::latest().is_some() || ARRIVING.with_borrow(Option::is_some) || QUITTING.get()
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

pub(super) fn tree() -> Option<Gd<SceneTree>> {
    Engine::singleton().get_main_loop()?.try_cast().ok()
}
