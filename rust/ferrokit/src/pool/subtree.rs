//! The steps that act on all the nodes of a pooled instance.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use godot::classes::Control;
use godot::prelude::*;

use super::abandoned::AbandonedWaits;
use super::layout::Layouts;
use super::member::Member;
use super::part::Part;
use super::prefetch::{Footprint, NODE_BYTES};
use super::reset::{Baseline, Evidence};
use super::settings::ResetMode;
use super::{direct, live, placement, stock, tally};
use crate::runtime::Connection;

pub(super) struct Subtree {
    pub reset_mode: ResetMode,
    pub waits: Rc<AbandonedWaits>,
    root: Gd<Node>,
    control: Option<Gd<Control>>,
    /// Parents come before their children.
    parts: RefCell<Rc<[Rc<Part>]>>,
    baseline: OnceCell<Baseline>,
    footprint: OnceCell<Footprint>,
    /// Without a baseline, the connections from the game that are cut while it is idle.
    unheard: RefCell<Vec<Connection>>,
    /// No reset can make this instance as good as new, for example since one of its nodes is gone.
    is_spoiled: Cell<bool>,
}

impl Subtree {
    pub fn new(root: Gd<Node>, reset_mode: ResetMode) -> Self {
        Self {
            reset_mode,
            waits: Rc::default(),
            control: root.clone().try_cast().ok(),
            root,
            parts: RefCell::default(),
            baseline: OnceCell::new(),
            footprint: OnceCell::new(),
            unheard: RefCell::default(),
            is_spoiled: Cell::default(),
        }
    }

    pub fn parts(&self) -> Rc<[Rc<Part>]> {
        self.parts.borrow().clone()
    }

    /// Notes the state right after `_ready`.
    pub fn capture(&self, layouts: &Layouts, evidence: &Rc<Evidence>) {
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
        let mut parts: Vec<_> = (nodes.iter().enumerate())
            .filter_map(|(at, node)| Part::new(node, at == 0, layouts))
            .collect();
        let is_reset = self.reset_mode == ResetMode::Default;
        let is_set_up_by_script = parts.iter().any(|part| part.layout.has_set_up);
        for part in parts.iter_mut().filter(|_| is_reset) {
            part.remember(is_set_up_by_script);
        }
        self.keep(parts.into_iter().map(Rc::new).collect());
        let parts = self.parts();
        if is_reset {
            let nodes =
                (parts.iter()).filter_map(|it| Some((live(&it.node)?, it.managed_properties())));
            match Baseline::capture(nodes, evidence, &self.waits) {
                Some(baseline) => drop(self.baseline.set(baseline)),
                None => self.spoil(),
            }
        }
        self.footprint.get_or_init(|| self.find_footprint());
    }

    fn find_footprint(&self) -> Footprint {
        let (mut footprint, parts) = (Footprint::default(), self.parts());
        footprint.add(&*parts);
        for part in parts.iter() {
            footprint.add(&**part);
            if let Some(address) = direct::address(&part.node) {
                footprint.add_bytes(address.addr(), NODE_BYTES);
            }
            tally::add_footprint(&part.node, &mut footprint);
        }
        if let Some(baseline) = self.baseline.get() {
            baseline.add_footprint(&mut footprint);
        }
        footprint
    }

    /// Has the processor fetch what a release or a reuse is about to read.
    pub fn prefetch(&self) {
        self.footprint
            .get()
            .into_iter()
            .for_each(Footprint::prefetch);
    }

    /// Makes these the parts. A guest or a node that is about to be freed is none, so each release
    /// looks for as long as one is there.
    fn keep(&self, parts: Rc<[Rc<Part>]>) {
        let ids: HashSet<_> = (parts.iter().map(|it| it.node.instance_id_unchecked())).collect();
        parts.iter().for_each(|part| part.note_children(&ids));
        self.parts.replace(parts);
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
        (nodes, guests)
    }

    /// Catches up with the nodes that came and went during this use, and gives all that are there.
    pub fn survey(&self, layouts: &Layouts) -> Rc<[Rc<Part>]> {
        let known = self.parts();
        if known.iter().all(|part| part.has_noted_children()) {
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
            } else if let Some(added) = Part::new(node, false, layouts).map(Rc::new) {
                match self.reset_mode {
                    ResetMode::None => kept.push(added.clone()),
                    ResetMode::Default => node.clone().queue_free(),
                }
                present.push(added);
            }
        }
        let is_as_it_was = missing.is_empty()
            && (kept.iter().zip(known.iter()))
                .all(|(part, first)| Rc::ptr_eq(part, first) && part.has_first_parent());
        if !is_as_it_was && self.reset_mode != ResetMode::None {
            self.spoil();
        }
        self.keep(kept.into());
        present.into()
    }

    /// For an instance that is about to be freed, and whose uses have left `await`s behind.
    pub fn keep_last_waits(&self) {
        if self.waits.count() > 0 {
            let parts = self.parts();
            let nodes = parts.iter().filter_map(|part| live(&part.node));
            nodes.for_each(|node| self.waits.keep_all(&node));
        }
    }

    fn spoil(&self) {
        self.is_spoiled.set(true);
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

    /// Takes out of the game again what was brought back after the release.
    pub fn stay_asleep(&self) {
        // Without a reset, sleeping again would overwrite what the next use wakes up to.
        if self.reset_mode == ResetMode::Default {
            for part in self.parts().iter().rev() {
                part.sleep(false);
            }
        }
    }

    /// Cuts the connections from the game's signals to the instance, until it wakes.
    pub fn deafen(&self) {
        if let Some(baseline) = self.baseline.get() {
            return baseline.deafen();
        }
        let parts = self.parts();
        let inside = (parts.iter().map(|it| it.node.instance_id_unchecked())).collect();
        let heard: Vec<_> = (parts.iter())
            .filter_map(|part| direct::incoming_connections(&part.node))
            .flat_map(|list| Connection::parse(&list))
            .filter(|connection| !connection.comes_from(&inside))
            .collect();
        heard.iter().for_each(Connection::disconnect);
        self.unheard.replace(heard);
    }

    /// Gives the nodes, still asleep, their state after `_ready`. Gives `None` if that cannot be done.
    pub fn reset(&self) -> Option<()> {
        let parts = self.parts();
        let restarts = || parts.iter().filter_map(|part| part.restart.as_deref());
        let Some(baseline) = self.baseline.get() else {
            return Some(());
        };
        baseline.restore_handlers()?;
        restarts().try_for_each(|restart| restart.stop())?;
        baseline.restore_values()?;
        restarts().try_for_each(|restart| restart.rewind())
    }

    pub fn is_control(&self) -> bool {
        self.control.is_some()
    }

    /// Puts a `Control` after its siblings, where a container would lay out a new one.
    pub fn move_last(&self) {
        self.control.iter().for_each(placement::move_last);
    }

    /// Brings a reused instance back into the game.
    pub fn wake(&self) {
        let parts = self.parts();
        for part in parts.iter().rev() {
            part.wake();
        }
        for restart in parts.iter().filter_map(|part| part.restart.as_deref()) {
            restart.start();
        }
        self.baseline.get().into_iter().for_each(Baseline::listen);
        self.unheard.take().iter().for_each(Connection::connect);
    }

    /// Lets casts find the bodies and areas where the game has put them.
    pub fn teleport(&self) {
        for collider in self
            .parts()
            .iter()
            .filter_map(|part| part.collider.as_ref())
        {
            collider.teleport();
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
