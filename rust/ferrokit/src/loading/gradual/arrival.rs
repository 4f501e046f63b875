//! The children of a scene's graduals, on their way into the tree.
//!
//! Any node's script may free any other, so each is checked for life when it is taken up again.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use godot::classes::object::ConnectFlags;
use godot::obj::EngineBitfield;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::budget::DEFAULT_BUDGET_MSEC;
use super::node::{budget_of, set_waiting};
use super::split::{Batch, Lineup, Slot, Tie};
use super::tables::{join, node_path};

/// Dropping it frees the children that have not entered.
pub(crate) struct Arrival {
    root: Gd<Node>,
    /// The nodes of the skeleton that batches are connected with, by their paths in the file.
    anchors: FxHashMap<String, Gd<Node>>,
    queues: VecDeque<Queue>,
    count: usize,
    left: usize,
}

struct Queue {
    gradual: Gd<Node>,
    path: String,
    waiting: VecDeque<Waiting>,
}

enum Waiting {
    Child(Entrant),
    Batch(Batch),
}

/// The outcome of one step.
pub(crate) enum Next {
    Child(Entrant),
    /// It instantiated some children, or ended a gradual.
    Worked,
    Done,
}

/// A child that is about to enter. Dropping it instead frees it.
pub(crate) struct Entrant {
    pub node: Gd<Node>,
    /// Its path in the scene.
    pub home: String,
    parent: Gd<Node>,
    /// An owner must be an ancestor, so these get theirs only as the child enters.
    unowned: Vec<Gd<Node>>,
    owner: Option<Gd<Node>>,
    has_entered: bool,
}

impl Arrival {
    /// Takes the graduals' children out of a skeleton that has not been in the tree.
    pub(super) fn hold_back(root: &Gd<Node>, lineups: &[Lineup]) -> Self {
        let find = |path: &str| root.get_node_or_null(&node_path(path));
        let mut anchors = FxHashMap::default();
        for slot in lineups.iter().flat_map(|it| &it.slots) {
            let Slot::Batch(batch) = slot else { continue };
            for Tie { outer, .. } in &batch.ties {
                if !anchors.contains_key(outer) {
                    anchors.extend(find(outer).map(|it| (outer.clone(), it)));
                }
            }
        }
        // All are found first, since one may be under a child of another.
        let graduals = Vec::from_iter(lineups.iter().filter_map(|it| Some((find(&it.path)?, it))));
        let graduals = graduals.into_iter().filter(|(it, _)| set_waiting(it, true));
        let queues = VecDeque::from_iter(graduals.map(|(it, lineup)| Queue::new(it, lineup)));
        let size = |waiting: &Waiting| match waiting {
            Waiting::Child(_) => 1,
            Waiting::Batch(batch) => batch.names.len(),
        };
        let count = queues.iter().flat_map(|it| &it.waiting).map(size).sum();
        Self {
            root: root.clone(),
            anchors,
            queues,
            count,
            left: count,
        }
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        1.0 - self.left as f64 / self.count.max(1) as f64
    }

    /// That of the gradual whose turn it is.
    pub fn budget_msec(&self) -> f64 {
        (self.queues.front()).map_or(DEFAULT_BUDGET_MSEC, |it| budget_of(&it.gradual))
    }

    pub fn step(&mut self) -> Next {
        let Some(mut queue) = self.queues.pop_front() else {
            return Next::Done;
        };
        if !queue.gradual.is_instance_valid() || !self.root.is_instance_valid() {
            return Next::Worked;
        }
        let next = match queue.waiting.pop_front() {
            None => {
                set_waiting(&queue.gradual, false);
                queue.gradual.emit_signal("finished", &[]);
                return Next::Worked;
            }
            Some(Waiting::Child(child)) => {
                self.left = self.left.saturating_sub(1);
                match child.is_free() {
                    true => Next::Child(child),
                    false => Next::Worked,
                }
            }
            Some(Waiting::Batch(batch)) => {
                for child in self.instantiate(&batch, &queue).into_iter().rev() {
                    queue.waiting.push_front(Waiting::Child(child));
                }
                Next::Worked
            }
        };
        self.queues.push_front(queue);
        next
    }

    pub(super) fn finish_at_once(mut self) {
        loop {
            match self.step() {
                Next::Child(child) => child.enter(),
                Next::Worked => {}
                Next::Done => return,
            }
        }
    }

    fn instantiate(&self, batch: &Batch, queue: &Queue) -> Vec<Entrant> {
        let Some(stand_in) = batch.scene.instantiate() else {
            return Vec::new();
        };
        let mut stand_in = scopeguard::guard(stand_in, Gd::free);
        if !self.root.is_instance_valid() || !queue.gradual.is_instance_valid() {
            return Vec::new();
        }
        batch.ties.iter().for_each(|it| _ = self.tie(it, &stand_in));
        let children = Vec::from_iter(stand_in.get_children().iter_shared());
        let entrant = |node: Gd<Node>| {
            let mut unowned = vec![node.clone()];
            if node.get_child_count() > 0 {
                unowned.extend(node.find_children_ex("*").done().iter_shared());
            }
            unowned.retain(|it| it.get_owner().as_ref() == Some(&*stand_in));
            stand_in.remove_child(&node);
            Entrant {
                home: join(&queue.path, &node.get_name().to_string()),
                node,
                parent: queue.gradual.clone(),
                unowned,
                owner: Some(self.root.clone()),
                has_entered: false,
            }
        };
        children.into_iter().map(entrant).collect()
    }

    /// Connects as Godot does when it instantiates a scene.
    fn tie(&self, tie: &Tie, stand_in: &Gd<Node>) -> Option<()> {
        let inner = stand_in.get_node_or_null(&node_path(&tie.inner))?;
        let outer = self.anchors.get(&tie.outer);
        let outer = outer.filter(|it| it.is_instance_valid())?.clone();
        let (mut from, to) = match tie.is_outgoing {
            true => (inner, outer),
            false => (outer, inner),
        };
        let mut callable = Callable::from_object_method(&to, &tie.method);
        if !tie.binds.is_empty() {
            callable = callable.bindv(&tie.binds);
        }
        if tie.unbinds > 0 {
            callable = callable.unbind(tie.unbinds as usize);
        }
        let flags = ConnectFlags::from_ord(tie.flags as u64) | ConnectFlags::PERSIST;
        from.connect_flags(&tie.signal, &callable, flags);
        Some(())
    }
}

impl Queue {
    fn new(mut gradual: Gd<Node>, lineup: &Lineup) -> Self {
        let children = Vec::from_iter(gradual.get_children().iter_shared());
        let names = Vec::from_iter(children.iter().map(|it| it.get_name().to_string()));
        let mut take = |node: Gd<Node>, name: &str| {
            // Outside the tree, the nodes keep their owners and so their unique names.
            gradual.remove_child(&node);
            Waiting::Child(Entrant {
                home: join(&lineup.path, name),
                parent: gradual.clone(),
                unowned: vec![node.clone()],
                owner: node.get_owner(),
                has_entered: false,
                node,
            })
        };
        let mut held = FxHashMap::from_iter(names.iter().zip(children));
        let slots = Vec::from_iter(lineup.slots.iter().filter_map(|slot| match slot {
            Slot::Pinned(name) => Some(take(held.remove(name)?, name)),
            Slot::Batch(batch) => Some(Waiting::Batch(batch.clone())),
        }));
        let others = names
            .iter()
            .filter_map(|it| Some(take(held.remove(it)?, it)));
        let waiting = others.chain(slots).collect();
        Self {
            gradual,
            path: lineup.path.clone(),
            waiting,
        }
    }
}

impl Entrant {
    /// Whether the game has neither freed it nor given it a place of its own.
    fn is_free(&self) -> bool {
        self.node.is_instance_valid() && self.node.get_parent().is_none()
    }

    pub fn enter(mut self) {
        if !self.is_free() || !self.parent.is_instance_valid() {
            return;
        }
        let unowned = Rc::new(RefCell::new(std::mem::take(&mut self.unowned)));
        let owner = self.owner.take().filter(Gd::is_instance_valid);
        self.has_entered = true;
        let adopt = move || {
            let owner = owner.as_ref().filter(|it| it.is_instance_valid());
            for mut node in unowned.take().into_iter().filter(Gd::is_instance_valid) {
                if let Some(owner) = owner.filter(|it| it.is_ancestor_of(&node)) {
                    node.set_owner(owner);
                }
            }
        };
        // Godot warns of a child that has an owner before it has a parent.
        self.node.set_owner(Gd::null_arg());
        if self.parent.is_inside_tree() {
            // This comes before the `_enter_tree` of the nodes under it, and before any `_ready`.
            let adopt = adopt.clone();
            let adopt = Callable::from_fn("adopt", move |_| adopt());
            (self.node).connect_flags("tree_entered", &adopt, ConnectFlags::ONE_SHOT);
        }
        self.parent.add_child(&self.node);
        adopt();
    }
}

impl Drop for Entrant {
    fn drop(&mut self) {
        if !self.has_entered && self.is_free() {
            self.node.clone().free();
        }
    }
}
