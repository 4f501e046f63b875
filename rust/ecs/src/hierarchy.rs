//! Which entity is whose child, and which ones are disabled.

use crate::bits::BitSet;

/// How many parents, grandparents and so on an entity can have.
pub const MAX_DEPTH: usize = 1024;

const NOBODY: u32 = u32::MAX;

#[derive(Clone)]
struct Node<T> {
    parent: u32,
    first_child: u32,
    next_sibling: u32,
    previous_sibling: u32,
    depth: u32,
    local: T,
}

impl<T: Default> Default for Node<T> {
    fn default() -> Self {
        Self {
            parent: NOBODY,
            first_child: NOBODY,
            next_sibling: NOBODY,
            previous_sibling: NOBODY,
            depth: 0,
            local: T::default(),
        }
    }
}

/// The parents and children of a store's entities, by slot, and each child's transform relative to
/// its parent. It takes no memory until an entity has a parent or is disabled.
///
/// The order of siblings here depends on the past, so no result may depend on it.
/// [`Store::children`](crate::Store::children) and [`Store::subtree`](crate::Store::subtree) give
/// them in spawn order.
#[derive(Default)]
pub struct Hierarchy<T> {
    nodes: Vec<Node<T>>,
    child_count: usize,
    pub(crate) edits: u64,
    /// The slots of those that were disabled themselves.
    pub(crate) disabled: BitSet,
    /// The slots of those, and of all below them.
    pub(crate) inactive: BitSet,
}

#[inline]
fn somebody(slot: u32) -> Option<u32> {
    (slot != NOBODY).then_some(slot)
}

impl<T> Hierarchy<T> {
    /// Whether no entity has a parent.
    #[inline]
    pub fn is_flat(&self) -> bool {
        self.child_count == 0
    }

    /// A number that grows whenever an entity gets or loses a parent, or is enabled or disabled.
    pub fn edits(&self) -> u64 {
        self.edits
    }

    /// The parent of the entity in a slot.
    #[inline]
    pub fn parent(&self, slot: u32) -> Option<u32> {
        somebody(self.nodes.get(slot as usize)?.parent)
    }

    /// Its parent, that one's parent, and so on.
    #[inline]
    pub fn ancestors(&self, slot: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(self.parent(slot), |it| self.parent(*it))
    }

    /// How many ancestors it has.
    #[inline]
    pub fn depth(&self, slot: u32) -> usize {
        (self.nodes.get(slot as usize)).map_or(0, |it| it.depth as usize)
    }

    /// One of its children, from which [`next_sibling`](Self::next_sibling) leads to the others.
    #[inline]
    pub fn first_child(&self, slot: u32) -> Option<u32> {
        somebody(self.nodes.get(slot as usize)?.first_child)
    }

    /// The next child of its parent.
    #[inline]
    pub fn next_sibling(&self, slot: u32) -> Option<u32> {
        somebody(self.nodes.get(slot as usize)?.next_sibling)
    }

    /// Its children.
    #[inline]
    pub fn children(&self, slot: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(self.first_child(slot), |it| self.next_sibling(*it))
    }

    /// Whether it has a parent or a child.
    #[inline]
    pub fn is_related(&self, slot: u32) -> bool {
        self.parent(slot).or(self.first_child(slot)).is_some()
    }

    /// Its transform relative to its parent, if it has one.
    #[inline]
    pub fn local(&self, slot: u32) -> Option<&T> {
        let node = self.nodes.get(slot as usize)?;
        (node.parent != NOBODY).then_some(&node.local)
    }

    /// Like [`local`](Self::local). Whoever writes it must keep the entity's own transform in step.
    #[inline]
    pub fn local_mut(&mut self, slot: u32) -> Option<&mut T> {
        let node = self.nodes.get_mut(slot as usize)?;
        (node.parent != NOBODY).then_some(&mut node.local)
    }

    /// The entity and all below it, each after its parent.
    pub(crate) fn subtree(&self, root: u32) -> Vec<u32> {
        let (mut slots, mut visited) = (vec![root], 0);
        while let Some(&slot) = slots.get(visited) {
            slots.extend(self.children(slot));
            visited += 1;
        }
        slots
    }
}

impl<T: Default + Clone> Hierarchy<T> {
    /// Gives a parent to an entity that has none. [`count_depths`](Self::count_depths) must follow.
    pub(crate) fn link(&mut self, child: u32, parent: u32, local: T) {
        let needed = child.max(parent) as usize + 1;
        if needed > self.nodes.len() {
            self.nodes.resize(needed, Node::default());
        }
        let next = std::mem::replace(&mut self.nodes[parent as usize].first_child, child);
        if let Some(next) = somebody(next) {
            self.nodes[next as usize].previous_sibling = child;
        }
        let node = &mut self.nodes[child as usize];
        (node.parent, node.next_sibling, node.local) = (parent, next, local);
        self.child_count += 1;
        self.edits += 1;
    }

    /// Takes an entity from its parent, if it has one. It keeps its children.
    pub(crate) fn unlink(&mut self, child: u32) {
        let Some(parent) = self.parent(child) else {
            return;
        };
        let old = std::mem::take(&mut self.nodes[child as usize]);
        self.nodes[child as usize].first_child = old.first_child;
        match somebody(old.previous_sibling) {
            Some(previous) => self.nodes[previous as usize].next_sibling = old.next_sibling,
            None => self.nodes[parent as usize].first_child = old.next_sibling,
        }
        if let Some(next) = somebody(old.next_sibling) {
            self.nodes[next as usize].previous_sibling = old.previous_sibling;
        }
        self.child_count -= 1;
        self.edits += 1;
    }

    /// Brings the depths in a [`subtree`](Self::subtree) up to date.
    pub(crate) fn count_depths(&mut self, subtree: &[u32]) {
        for slot in subtree {
            if let Some(parent) = self.parent(*slot) {
                self.nodes[*slot as usize].depth = self.nodes[parent as usize].depth + 1;
            }
        }
    }

    /// Forgets an entity that has no children.
    #[inline]
    pub(crate) fn remove(&mut self, slot: u32) {
        self.unlink(slot);
        self.disabled.set(slot, false);
        self.inactive.set(slot, false);
    }

    /// Forgets them all. Only `slots` may be in it.
    pub(crate) fn clear(&mut self, slots: impl Iterator<Item = u32>) {
        if std::mem::take(&mut self.child_count) > 0 {
            for slot in slots {
                if let Some(node) = self.nodes.get_mut(slot as usize) {
                    *node = Node::default();
                }
            }
        }
        self.disabled.clear();
        self.inactive.clear();
        self.edits += 1;
    }
}
