//! A scene that is ready to be instantiated in parts, and the reading of one from its file.

use std::cell::RefCell;
use std::rc::Rc;
use std::task::Poll;

use godot::prelude::*;

use super::arrival::Arrival;
use super::split::{Lineup, Slot, split};
use super::tables::{below, node_path};
use crate::loading::failure::Failure;
use crate::loading::request::Load;
use crate::loading::source::Source;
use crate::loading::swap::instantiate;
use crate::runtime::job::{Job, Length};

pub(crate) struct Blueprint {
    skeleton: Gd<PackedScene>,
    lineups: Vec<Lineup>,
}

impl Blueprint {
    /// Gives a root that is outside the tree, and what is to follow it.
    pub fn instantiate(&self) -> Result<(Gd<Node>, Arrival), Failure> {
        let root = instantiate(&self.skeleton)?;
        let arrival = Arrival::hold_back(&root, &self.lineups);
        Ok((root, arrival))
    }

    /// The scene itself, if it has no part that comes later.
    pub fn whole(&self) -> Option<&Gd<PackedScene>> {
        let mut slots = self.lineups.iter().flat_map(|it| &it.slots);
        (slots.all(|it| matches!(it, Slot::Pinned(_)))).then_some(&self.skeleton)
    }

    /// Whether it has a node of one of these classes.
    pub fn has_any(&self, classes: &[&str]) -> bool {
        let batches = self
            .lineups
            .iter()
            .flat_map(|it| &it.slots)
            .filter_map(|it| match it {
                Slot::Batch(batch) => Some(&batch.scene),
                Slot::Pinned(_) => None,
            });
        (std::iter::once(&self.skeleton).chain(batches)).any(|it| has_any(it, classes))
    }

    /// Makes the node at a path of the scene with all that is under it, and little else. It has no
    /// parent, and owns what the scene's root would. The root's path is empty.
    pub fn extract(&self, path: &str) -> Option<Gd<Node>> {
        let in_batch = self.lineups.iter().find_map(|lineup| {
            let inner = below(path, &lineup.path)?;
            let name = inner.split('/').next()?;
            lineup.slots.iter().find_map(|slot| match slot {
                Slot::Batch(it) if it.names.iter().any(|it| it == name) => Some((&it.scene, inner)),
                _ => None,
            })
        });
        let (spare, path) = match in_batch {
            Some((scene, inner)) => (scene.instantiate()?, inner),
            None if self
                .lineups
                .iter()
                .any(|it| below(&it.path, path).is_some()) =>
            {
                let (root, arrival) = self.instantiate().ok()?;
                arrival.finish_at_once();
                (root, path)
            }
            None => (instantiate(&self.skeleton).ok()?, path),
        };
        if path.is_empty() {
            return Some(spare);
        }
        let spare = scopeguard::guard(spare, Gd::free);
        let mut node = spare.get_node_or_null(&node_path(path))?;
        let parts = node.find_children_ex("*").done();
        node.set_owner(Gd::null_arg());
        for mut part in parts.iter_shared() {
            if part.get_owner().is_some_and(|it| it.is_ancestor_of(&node)) {
                part.set_owner(&node);
            }
        }
        node.get_parent()?.remove_child(&node);
        Some(node)
    }
}

fn has_any(scene: &Gd<PackedScene>, classes: &[&str]) -> bool {
    scene.get_state().is_some_and(|state| {
        (0..state.get_node_count()).any(|node| {
            classes.iter().any(|it| state.get_node_type(node) == *it)
                || (state.get_node_instance(node)).is_some_and(|it| has_any(&it, classes))
        })
    })
}

enum Stage {
    Loading(Load),
    Splitting(Job<Blueprint>),
    Done(Result<Rc<Blueprint>, Failure>),
}

/// Loads a scene and splits it, both off the main thread.
pub(crate) struct Reading {
    path: String,
    stage: RefCell<Stage>,
}

impl Reading {
    pub fn start(path: &str) -> Self {
        let source = Source::scene(&path.into());
        Self {
            path: source.path.clone(),
            stage: RefCell::new(Stage::Loading(Load::start(source))),
        }
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        match &*self.stage.borrow() {
            Stage::Loading(load) => load.progress(),
            _ => 1.0,
        }
    }

    pub fn poll(&self) -> Poll<Result<Rc<Blueprint>, Failure>> {
        let broken = || Failure::Broken(self.path.clone());
        let mut stage = self.stage.borrow_mut();
        let outcome = match &*stage {
            Stage::Done(outcome) => return Poll::Ready(outcome.clone()),
            Stage::Splitting(job) => std::task::ready!(job.poll())
                .map(Rc::new)
                .ok_or_else(broken),
            Stage::Loading(load) => match load.outcome() {
                None => return Poll::Pending,
                Some(Err(failure)) => Err(failure),
                Some(Ok(scene)) => {
                    // First, so that the worker has the last reference and the cost of freeing it.
                    *stage = Stage::Done(Err(broken()));
                    let work = move || {
                        let (skeleton, lineups) = split(scene.cast());
                        Blueprint { skeleton, lineups }
                    };
                    // SAFETY: a scene and a blueprint hold Godot's values, text and an `Arc`.
                    *stage = Stage::Splitting(unsafe { Job::start(Length::Short, work) });
                    return Poll::Pending;
                }
            },
        };
        *stage = Stage::Done(outcome.clone());
        Poll::Ready(outcome)
    }
}
