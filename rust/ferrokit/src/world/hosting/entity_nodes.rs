//! The nodes that stand for entities in a scene.

use std::cell::RefCell;

use ferrokit_world::Entity;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::despawn_reason::DespawnReason;
use super::host::Host;
use crate::runtime::Misuse;

/// How a node hears of its entity. Both may run the game's code.
pub struct NodeHooks {
    /// The entity has moved, relative to its parent or to the world.
    pub moved: fn(&Host, InstanceId),
    /// The entity is gone.
    pub despawned: fn(&Host, InstanceId, DespawnReason),
}

/// The node of each entity that has one. It gets the entity's collision signals.
#[derive(Default)]
pub struct EntityNodes(RefCell<FxHashMap<Entity, (InstanceId, &'static NodeHooks)>>);

impl EntityNodes {
    pub fn insert(&self, entity: Entity, node: InstanceId, hooks: &'static NodeHooks) {
        self.0.borrow_mut().insert(entity, (node, hooks));
    }

    pub fn remove(&self, entity: Entity) {
        self.0.borrow_mut().remove(&entity);
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    pub fn find(&self, entity: Entity) -> Option<Gd<Node2D>> {
        Gd::try_from_instance_id(self.0.borrow().get(&entity)?.0).ok()
    }

    /// Whether any of them may have a listener. The engine does not tell when a signal is connected,
    /// and asking many nodes in each step costs more than the events that it could save.
    pub(super) fn may_be_heard(&self, is_heard: impl Fn(&Gd<Node2D>) -> bool) -> bool {
        const MOST_ASKED: usize = 64;

        let nodes = self.0.borrow();
        let find = |(node, _): &(InstanceId, _)| Gd::try_from_instance_id(*node).ok();
        nodes.len() > MOST_ASKED || nodes.values().filter_map(find).any(|it| is_heard(&it))
    }

    pub(super) fn tell_of_moves(&self, host: &Host) -> Result<(), Misuse> {
        let moved = host.world()?.take_moved();
        for entity in moved {
            let entry = self.0.borrow().get(&entity).copied();
            if let Some((node, hooks)) = entry {
                host.callback(|| (hooks.moved)(host, node));
            }
        }
        Ok(())
    }

    /// Tells the node of an entity that was despawned.
    pub(super) fn tell_of_despawn(&self, host: &Host, entity: Entity, reason: DespawnReason) {
        let entry = self.0.borrow_mut().remove(&entity);
        if let Some((node, hooks)) = entry {
            host.callback(|| (hooks.despawned)(host, node, reason));
        }
    }
}
