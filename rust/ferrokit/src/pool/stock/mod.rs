//! The nodes of one pool, and the rules for handing them out and taking them back.

mod acquire;
mod order;
mod release;
mod settle;

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use godot::prelude::*;

pub(super) use acquire::SetUp;
pub(super) use release::{release, release_if_in_use};

use super::layout::Layouts;
use super::member::Member;
use super::reset::Evidence;
use super::roster::{Queue, Roster, Ticket};
use super::settings::Settings;
use super::{direct, live, scene_tree, tally};

thread_local! {
    /// The stocks whose `KitPool` has been in the tree.
    static KNOWN: RefCell<Vec<Weak<Stock>>> = const { RefCell::new(Vec::new()) };
}

pub(super) struct Stock {
    /// The `KitPool`, as a plain node so that nothing here can borrow it.
    pub node: Gd<Node>,
    pub scene: RefCell<Option<Gd<PackedScene>>>,
    pub settings: Cell<Settings>,
    /// How many acquires found no idle node.
    pub misses: Cell<u64>,
    /// Whether the pool is on its way to `initial_size`.
    pub is_filling: Cell<bool>,
    /// The last frame in which prewarming used up its budget.
    pub exhausted_frame: Cell<Option<u64>>,
    is_closed: Cell<bool>,
    roster: RefCell<Roster<Rc<Member>>>,
    chosen_container: RefCell<Option<Gd<Node>>>,
    layouts: Layouts,
    evidence: RefCell<Rc<Evidence>>,
    tail: RefCell<order::Tail>,
    acquired: StringName,
    released: StringName,
    unsettled: RefCell<Vec<Rc<Member>>>,
    is_settle_queued: Cell<bool>,
    /// For each `_follow_deferred_calls` in the engine's queue, the members that wait for it.
    released_lately: RefCell<VecDeque<Vec<Released>>>,
    /// Nodes under a stand-in for a container that was busy.
    detours: RefCell<Vec<Detour>>,
}

/// A member, and the place that it took at its release.
type Released = (Rc<Member>, Ticket);

struct Detour {
    stand_in: Gd<Node>,
    container: Gd<Node>,
}

impl Stock {
    pub fn new(node: Gd<Node>) -> Rc<Self> {
        Rc::new(Self {
            node,
            scene: RefCell::default(),
            settings: Cell::default(),
            misses: Cell::default(),
            is_filling: Cell::default(),
            exhausted_frame: Cell::default(),
            is_closed: Cell::default(),
            roster: RefCell::default(),
            chosen_container: RefCell::default(),
            layouts: Layouts::default(),
            evidence: RefCell::default(),
            tail: RefCell::default(),
            acquired: "acquired".into(),
            released: "released".into(),
            unsettled: RefCell::default(),
            is_settle_queued: Cell::default(),
            released_lately: RefCell::default(),
            detours: RefCell::default(),
        })
    }

    pub fn announce(self: &Rc<Self>) {
        KNOWN.with_borrow_mut(|known| {
            known.retain(|other| other.strong_count() > 0 && other.as_ptr() != Rc::as_ptr(self));
            known.push(Rc::downgrade(self));
        });
    }

    /// Every pool that is in the tree.
    pub fn all() -> Vec<Rc<Self>> {
        let known: Vec<_> =
            KNOWN.with_borrow(|known| known.iter().filter_map(Weak::upgrade).collect());
        (known.into_iter())
            .filter(|stock| stock.is_open() && stock.node.is_inside_tree())
            .collect()
    }

    pub fn serving(scene: &Gd<PackedScene>, container: &Gd<Node>) -> Option<Rc<Self>> {
        Self::all()
            .into_iter()
            .find(|stock| stock.is_for(scene) && stock.container().as_ref() == Some(container))
    }

    pub fn set_scene(&self, scene: Option<Gd<PackedScene>>) {
        if self.scene.replace(scene.clone()) != scene {
            self.evidence.take();
        }
    }

    /// Notes the state of a member that has just run its `_ready`.
    fn capture(&self, member: &Member) {
        let evidence = self.evidence.borrow().clone();
        member.subtree.capture(&self.layouts, &evidence);
    }

    pub fn is_for(&self, scene: &Gd<PackedScene>) -> bool {
        let id = Gd::instance_id_unchecked;
        self.scene.borrow().as_ref().map(id) == Some(id(scene))
    }

    pub fn is_open(&self) -> bool {
        !self.is_closed.get() && self.node.is_instance_valid()
    }

    /// The parent for acquired nodes: the first of the container, the current scene and the pool
    /// itself that is in the tree.
    pub fn container(&self) -> Option<Gd<Node>> {
        let in_tree = |node: &Gd<Node>| direct::is_inside_tree(node) == Some(true);
        // Finding a node by its id takes a checked cast, so the last one is kept.
        let mut chosen = self.chosen_container.borrow_mut();
        let settings = self.settings.get();
        if chosen.as_ref().map(Gd::instance_id_unchecked) != settings.container {
            *chosen = settings.container();
        }
        (chosen.as_ref().filter(|node| in_tree(node)).cloned())
            .or_else(|| scene_tree()?.get_current_scene().filter(in_tree))
            .or_else(|| live(&self.node).filter(in_tree))
    }

    pub fn active_count(&self) -> usize {
        self.roster.borrow().count(Queue::Active)
    }

    pub fn idle_count(&self) -> usize {
        self.total() - self.active_count()
    }

    pub fn total(&self) -> usize {
        self.roster.borrow().total()
    }

    fn list(&self, member: &Rc<Member>, queue: Queue) {
        self.unlist(member);
        // A freed root has been struck off for good.
        if member.root.is_instance_valid() {
            member
                .ticket
                .set(Some(self.roster.borrow_mut().push(queue, member.clone())));
        }
    }

    /// Nodes mostly come and go in turn, so the oldest of a queue is the next to be needed.
    fn prefetch_next(&self, queue: Queue) {
        if let Some(next) = self.roster.borrow().oldest(queue) {
            next.subtree.prefetch();
        }
    }

    pub fn unlist(&self, member: &Member) {
        if let Some(ticket) = member.ticket.take() {
            self.roster.borrow_mut().remove(ticket);
        }
    }

    pub fn discard(&self, member: &Member) {
        self.unlist(member);
        member.subtree.keep_last_waits();
        if let Some(mut root) = live(&member.root) {
            root.queue_free();
        }
    }

    /// Whether the member was made under the present settings, and can still be reset.
    fn is_reusable(&self, member: &Member) -> bool {
        member.subtree.reset_mode == self.settings.get().reset_mode
            && self.is_for(&member.scene)
            && member.is_serviceable()
    }

    /// Frees the idle nodes that the present settings rule out.
    pub fn trim(&self) {
        for queue in [Queue::Idle, Queue::Resting] {
            let members = self.roster.borrow().list(queue);
            for member in members {
                let is_surplus = self.total() > self.settings.get().limit();
                if is_surplus || self.is_closed.get() || !self.is_reusable(&member) {
                    self.discard(&member);
                }
            }
        }
    }

    /// Frees the idle nodes. The active ones stay in the game, and are freed at their release.
    pub fn close(&self) {
        self.is_closed.set(true);
        self.trim();
        // A pool that is freed never settles, and its areas must not go on waiting to be placed.
        for member in self.unsettled.borrow().iter() {
            member.subtree.teleport();
        }
    }

    fn emit(&self, signal: &StringName, member: &Member) {
        if tally::outgoing(&self.node) != Some(0)
            && direct::has_connections(&self.node, signal) == Some(true)
            && member.root.is_instance_valid()
        {
            self.node.clone().emit_signal(signal, vslice![member.root]);
        }
    }
}
