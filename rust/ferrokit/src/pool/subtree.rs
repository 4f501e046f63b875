//! The steps that act on all the nodes of a pooled instance.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::classes::Control;
use godot::prelude::*;

use super::layout::Layouts;
use super::member::Member;
use super::part::Part;
use super::settings::ResetMode;
use super::{direct, live, placement, stock};

pub(super) struct Subtree {
    pub reset_mode: ResetMode,
    root: Gd<Node>,
    control: Option<Gd<Control>>,
    /// Parents come before their children.
    parts: RefCell<Rc<[Rc<Part>]>>,
    /// Raised when any part gains or loses a child, which spares most releases the walk.
    is_rearranged: Arc<AtomicBool>,
    /// A node of the scene is gone, so no reset can make this instance whole.
    is_spoiled: Cell<bool>,
}

impl Subtree {
    pub fn new(root: Gd<Node>, reset_mode: ResetMode) -> Self {
        Self {
            reset_mode,
            control: root.clone().try_cast().ok(),
            root,
            parts: RefCell::default(),
            is_rearranged: Arc::default(),
            is_spoiled: Cell::default(),
        }
    }

    pub fn parts(&self) -> Rc<[Rc<Part>]> {
        self.parts.borrow().clone()
    }

    /// Notes the state right after `_ready`.
    pub fn capture(&self, layouts: &Layouts) {
        let (mut nodes, _) = self.walk();
        // What `_ready` has queued for deletion, such as an aid for the editor, is no part of a use.
        let doomed: Vec<_> = nodes
            .iter()
            .skip(1)
            .filter(|node| node.is_queued_for_deletion())
            .cloned()
            .collect();
        nodes.retain(|node| {
            !doomed
                .iter()
                .any(|other| other == node || other.is_ancestor_of(node))
        });
        self.is_rearranged
            .fetch_or(!doomed.is_empty(), Ordering::Relaxed);
        let parts = (nodes.iter().enumerate())
            .filter_map(|(at, node)| Part::new(node, at == 0, self.reset_mode, layouts))
            .map(|part| self.adopt(part))
            .collect();
        self.parts.replace(parts);
    }

    fn adopt(&self, part: Part) -> Rc<Part> {
        if let Some(mut node) = live(&part.node) {
            let flag = self.is_rearranged.clone();
            let raise = Callable::from_sync_fn("ferrokit_pool", move |_| {
                flag.store(true, Ordering::Relaxed)
            });
            node.connect("child_order_changed", &raise);
        }
        Rc::new(part)
    }

    /// The nodes of the subtree, and apart from them the pooled instances inside it.
    fn walk(&self) -> (Vec<Gd<Node>>, Vec<Rc<Member>>) {
        let (mut nodes, mut guests) = (Vec::new(), Vec::new());
        let mut unvisited = Vec::from_iter(live(&self.root));
        while let Some(node) = unvisited.pop() {
            for child in (0..node.get_child_count())
                .rev()
                .filter_map(|at| node.get_child(at))
            {
                match Member::of(&child) {
                    Some(guest) => guests.push(guest),
                    None => unvisited.push(child),
                }
            }
            nodes.push(node);
        }
        // A guest can be acquired again without being moved, so each release has to look for it.
        self.is_rearranged
            .store(!guests.is_empty(), Ordering::Relaxed);
        (nodes, guests)
    }

    /// Catches up with the nodes that came and went during this use, and gives all that are there.
    pub fn survey(&self, layouts: &Layouts) -> Rc<[Rc<Part>]> {
        let known = self.parts();
        if !self.is_rearranged.load(Ordering::Relaxed) {
            return known;
        }
        let (nodes, guests) = self.walk();
        guests.iter().for_each(stock::release_if_in_use);
        let id = Gd::<Node>::instance_id_unchecked;
        let mut missing: HashMap<_, _> = known.iter().map(|part| (id(&part.node), part)).collect();
        let (mut present, mut kept) = (Vec::new(), Vec::new());
        for node in &nodes {
            if let Some(part) = missing.remove(&id(node)) {
                present.push(part.clone());
                kept.push(part.clone());
            } else if let Some(added) = Part::new(node, false, ResetMode::None, layouts) {
                if self.reset_mode == ResetMode::None {
                    let added = self.adopt(added);
                    present.push(added.clone());
                    kept.push(added);
                } else {
                    node.clone().queue_free();
                    present.push(Rc::new(added));
                }
            }
        }
        if !missing.is_empty() && self.reset_mode != ResetMode::None {
            self.is_spoiled.set(true);
        }
        self.parts.replace(kept.into());
        present.into()
    }

    pub fn is_spoiled(&self) -> bool {
        self.is_spoiled.get()
    }

    /// Whether no node that the next use needs has been freed, or is about to be.
    pub fn is_whole(&self) -> bool {
        match self.reset_mode {
            ResetMode::None => direct::is_staying(&self.root),
            _ => self
                .parts()
                .iter()
                .all(|part| direct::is_staying(&part.node)),
        }
    }

    /// Gives the nodes, still asleep, their state after `_ready`.
    pub fn reset(&self) {
        if self.reset_mode == ResetMode::None {
            return;
        }
        let parts = self.parts();
        let baselines = || parts.iter().filter_map(|part| part.baseline.as_deref());
        baselines().for_each(|baseline| baseline.restore_connections());
        for restart in parts.iter().filter_map(|part| part.restart.as_deref()) {
            restart.rewind();
        }
        for baseline in baselines() {
            baseline.restore_values();
        }
    }

    /// Brings a reused instance back into the game. It `is_placed` if the game has had its say.
    pub fn wake(&self, is_placed: bool) {
        let parts = self.parts();
        if let Some(control) = &self.control {
            placement::move_last(control);
        }
        for part in parts.iter().rev() {
            part.wake(is_placed);
        }
        if self.reset_mode != ResetMode::None {
            for restart in parts.iter().filter_map(|part| part.restart.as_deref()) {
                restart.start();
            }
        }
    }

    /// Finishes an acquire, once its caller has placed the root.
    pub fn settle(&self) {
        let parts = self.parts();
        for part in parts.iter() {
            part.settle();
        }
        for part in parts.iter() {
            part.rejoin();
        }
        direct::reset_physics_interpolation(&self.root);
    }
}
