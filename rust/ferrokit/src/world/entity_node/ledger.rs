//! Takes back what predicted ticks did to nodes, which no snapshot holds.
//!
//! A node that such a tick added is freed again. One whose entity such a tick despawned is only taken
//! out of the tree, until the tick is confirmed or undone.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use godot::prelude::*;
use rustc_hash::FxHashSet;

use super::KitEntity2D;
use super::link::Nodes;
use crate::pool;
use crate::runtime::Misuse;
use crate::world::hosting::{DespawnReason, Host};

/// What the nodes of a world tell a [`Ledger`], and what it asks of them.
#[derive(Default)]
pub(super) struct Journal {
    is_open: Cell<bool>,
    added: RefCell<Vec<InstanceId>>,
    dismissed: RefCell<Vec<InstanceId>>,
    /// Whether a node that enters the tree is about to get its entity back, and so spawns none.
    pub holds_spawns: Cell<bool>,
    /// Whether undone ticks are running again, whose jumps are not to be seen.
    pub is_rewinding: Cell<bool>,
}

impl Journal {
    pub fn note_added(&self, node: InstanceId) {
        self.added
            .borrow_mut()
            .extend(self.is_open.get().then_some(node));
    }

    /// Tells whether the ledger sees to a node that is to be freed.
    pub fn takes_dismissed(&self, node: InstanceId) -> bool {
        self.dismissed
            .borrow_mut()
            .extend(self.is_open.get().then_some(node));
        self.is_open.get()
    }
}

enum Entry {
    Added(InstanceId),
    Shelved(Shelf),
}

/// A node outside the tree, and all that puts it back.
struct Shelf {
    node: InstanceId,
    parent: InstanceId,
    index: i32,
    /// The engine forgets an owner that is no longer an ancestor.
    owners: Vec<(InstanceId, InstanceId)>,
}

/// The entries of the unconfirmed ticks, oldest first. Its methods may run the game's code.
#[derive(Default)]
pub struct Ledger {
    entries: VecDeque<(u32, Entry)>,
    /// The nodes that have entered the tree during a rollback.
    arrivals: Vec<InstanceId>,
}

fn node_of(id: InstanceId) -> Option<Gd<Node>> {
    Gd::try_from_instance_id(id).ok()
}

fn subtree(root: Gd<Node>) -> Vec<InstanceId> {
    let (mut nodes, mut next) = (vec![root], 0);
    while let Some(children) = nodes.get(next).map(|it| it.get_children()) {
        nodes.extend(children.iter_shared());
        next += 1;
    }
    nodes.iter().map(Gd::instance_id).collect()
}

/// Those of the nodes that are not inside another of them, which decides for both.
fn outermost(nodes: Vec<InstanceId>) -> Vec<InstanceId> {
    let (all, mut seen) = (
        FxHashSet::from_iter(nodes.iter().copied()),
        FxHashSet::default(),
    );
    let is_outermost = |id: &InstanceId| {
        let mut above = std::iter::successors(node_of(*id), |it| it.get_parent()).skip(1);
        seen.insert(*id) && !above.any(|it| all.contains(&it.instance_id()))
    };
    nodes.into_iter().filter(is_outermost).collect()
}

/// Frees or releases nodes before a restore that takes their entities away. They leave the tree at
/// once, so that new nodes can have their names.
pub(super) fn discard(host: &Host, nodes: Vec<InstanceId>) {
    for id in outermost(nodes) {
        for id in node_of(id).map(subtree).unwrap_or_default() {
            if let Some(node) = KitEntity2D::with_id(id) {
                KitEntity2D::unlink(&node, host);
                KitEntity2D::end_stay(&node);
            }
        }
        let leaving = node_of(id).filter(|it| pool::origin(it).is_none());
        if let Some((node, mut parent)) =
            leaving.and_then(|it| Some((it.clone(), it.get_parent()?)))
        {
            parent.remove_child(&node);
        }
        let_go(id);
    }
}

fn let_go(id: InstanceId) {
    if let Some(mut node) = node_of(id)
        && !pool::take_back(&node)
    {
        node.queue_free();
    }
}

impl Shelf {
    fn take(host: &Host, id: InstanceId) -> Result<Option<Self>, Misuse> {
        let nodes = node_of(id).map(subtree).unwrap_or_default();
        // An entity that follows its node would otherwise last until that is freed, which is no
        // part of any tick.
        for id in &nodes {
            // As when a node is freed, it is no member meanwhile, and so hears of no despawn.
            let members = &Nodes::of(host).members;
            if let Some(node) =
                KitEntity2D::with_id(*id).filter(|_| members.borrow_mut().remove(id))
            {
                KitEntity2D::give_up_entity(&node, host, DespawnReason::NodeFreed)?;
                members
                    .borrow_mut()
                    .extend(KitEntity2D::home(&node).map(|_| *id));
            }
        }
        let Some((node, mut parent)) =
            node_of(id).and_then(|it| Some((it.clone(), it.get_parent()?)))
        else {
            let_go(id);
            return Ok(None);
        };
        let owner = |id: InstanceId| Some((id, node_of(id)?.get_owner()?.instance_id()));
        let shelf = Self {
            node: id,
            parent: parent.instance_id(),
            index: node.get_index(),
            owners: nodes.into_iter().filter_map(owner).collect(),
        };
        parent.remove_child(&node);
        Ok(Some(shelf))
    }

    fn put_back(&self) -> Option<()> {
        let node = node_of(self.node).filter(|it| it.get_parent().is_none())?;
        let Some(mut parent) = node_of(self.parent) else {
            let_go(self.node);
            return None;
        };
        parent.add_child(&node);
        let mut parent = node_of(self.node)?.get_parent()?;
        let index = self.index.min(parent.get_child_count() - 1);
        parent.move_child(&node, index);
        for (owned, owner) in &self.owners {
            if let Some((mut owned, owner)) = node_of(*owned).zip(node_of(*owner))
                && owned.get_owner().is_none()
                && owner.is_ancestor_of(&owned)
            {
                owned.set_owner(&owner);
            }
        }
        Some(())
    }
}

impl Ledger {
    /// Runs a tick, and notes what becomes of nodes in it.
    pub fn record(
        &mut self,
        host: &Host,
        tick: u32,
        run: impl FnOnce() -> Result<(), Misuse>,
    ) -> Result<(), Misuse> {
        let journal = &Nodes::of(host).journal;
        journal.is_open.set(true);
        scopeguard::defer! { journal.is_open.set(false) }
        let outcome = run();
        // Taking a node out runs its script, which may add and despawn others.
        loop {
            let (added, dismissed) = (journal.added.take(), journal.dismissed.take());
            if added.is_empty() && dismissed.is_empty() {
                return outcome;
            } else if journal.is_rewinding.get() {
                self.arrivals.extend(&added);
            }
            (self.entries).extend(added.into_iter().map(|it| (tick, Entry::Added(it))));
            for node in outermost(dismissed) {
                let shelf = host.callback(|| Shelf::take(host, node))?;
                self.entries
                    .extend(shelf.map(|it| (tick, Entry::Shelved(it))));
            }
        }
    }

    /// Puts the tree back as it was before `tick`. A restore of the world must follow, and then
    /// [`end_rewind`](Self::end_rewind).
    pub fn rewind(&mut self, host: &Host, tick: u32) {
        let journal = &Nodes::of(host).journal;
        journal.is_rewinding.set(true);
        let kept = self.entries.partition_point(|it| it.0 < tick);
        let (mut added, mut shelves) = (Vec::new(), Vec::new());
        for (_, entry) in self.entries.drain(kept..).rev() {
            match entry {
                Entry::Added(node) => added.push(node),
                Entry::Shelved(shelf) => shelves.push(shelf),
            }
        }
        let discarded = FxHashSet::from_iter(added.iter().copied());
        shelves.retain(|it| !discarded.contains(&it.node));
        host.callback(|| {
            discard(host, added);
            journal.holds_spawns.set(true);
            scopeguard::defer! { journal.holds_spawns.set(false) }
            for shelf in shelves {
                self.arrivals.extend(shelf.put_back().map(|()| shelf.node));
            }
        });
    }

    /// Has the nodes that a rollback brought be drawn from where they are now.
    pub fn end_rewind(&mut self, host: &Host) {
        Nodes::of(host).journal.is_rewinding.set(false);
        for id in self.arrivals.drain(..) {
            if let Some(mut node) = node_of(id) {
                host.callback(|| node.reset_physics_interpolation());
            }
        }
    }

    /// Frees or releases the nodes that went before the tick `until`.
    pub fn confirm(&mut self, until: u32) {
        let due = self.entries.partition_point(|it| it.0 < until);
        for (_, entry) in self.entries.drain(..due) {
            if let Entry::Shelved(shelf) = entry {
                let_go(shelf.node);
            }
        }
    }
}
