//! The nodes that stand for entities in a scene.

use std::cell::{Cell, RefCell};

use ferrokit_world::Entity;
use godot::prelude::*;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
struct Entry {
    /// How many nodes came before it.
    order: u64,
    node: InstanceId,
    on_despawn: fn(Gd<Node2D>),
}

impl Entry {
    fn node(&self) -> Option<Gd<Node2D>> {
        Gd::try_from_instance_id(self.node).ok()
    }
}

/// The node of each entity that has one. It gets the entity's collision signals.
#[derive(Default)]
pub struct EntityNodes {
    entries: RefCell<FxHashMap<Entity, Entry>>,
    added: Cell<u64>,
}

impl EntityNodes {
    /// `on_despawn` gets the node once its entity is gone, unless it was removed before.
    pub fn insert(&self, entity: Entity, node: InstanceId, on_despawn: fn(Gd<Node2D>)) {
        let entry = Entry {
            order: self.added.replace(self.added.get() + 1),
            node,
            on_despawn,
        };
        self.entries.borrow_mut().insert(entity, entry);
    }

    pub fn remove(&self, entity: Entity) {
        self.entries.borrow_mut().remove(&entity);
    }

    pub fn find(&self, entity: Entity) -> Option<Gd<Node2D>> {
        self.entries.borrow().get(&entity)?.node()
    }

    /// In the order in which they came, since the order of writes is part of what a replay repeats.
    pub fn all(&self) -> Vec<Gd<Node2D>> {
        let mut entries: Vec<_> = self.entries.borrow().values().copied().collect();
        entries.sort_unstable_by_key(|entry| entry.order);
        entries.iter().filter_map(Entry::node).collect()
    }

    /// Tells the node of an entity that was despawned, which runs the game's code.
    pub(super) fn notify_despawn(&self, entity: Entity) {
        let entry = self.entries.borrow_mut().remove(&entity);
        if let Some(entry) = entry
            && let Some(node) = entry.node()
        {
            (entry.on_despawn)(node);
        }
    }
}
