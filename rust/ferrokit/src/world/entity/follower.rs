//! Keeps the `KitEntity2D` nodes of a world in step with their entities.

use ferrokit_world::Entity;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::KitEntity2D;
use crate::runtime::Misuse;
use crate::world::host::Host;

#[derive(Default)]
pub(in crate::world) struct Followers {
    /// Each with the count of nodes that came before it.
    nodes: FxHashMap<Entity, (u64, InstanceId)>,
    added: u64,
}

impl Followers {
    pub(super) fn insert(&mut self, entity: Entity, node: InstanceId) {
        self.added += 1;
        self.nodes.insert(entity, (self.added, node));
    }

    pub(super) fn remove(&mut self, entity: Entity) -> Option<Gd<KitEntity2D>> {
        Gd::try_from_instance_id(self.nodes.remove(&entity)?.1).ok()
    }
}

impl Host {
    /// The node that placed an entity.
    pub(in crate::world) fn follower(&self, entity: Entity) -> Option<Gd<KitEntity2D>> {
        Gd::try_from_instance_id(self.followers.borrow().nodes.get(&entity)?.1).ok()
    }

    /// In the order in which they came, since the order of writes is part of what a replay repeats.
    pub(in crate::world) fn follower_nodes(&self) -> Vec<(Entity, Gd<KitEntity2D>)> {
        let followers = self.followers.borrow();
        let mut nodes: Vec<_> = followers.nodes.iter().collect();
        nodes.sort_unstable_by_key(|(_, (order, _))| *order);
        let alive = |(entity, (_, node)): (&Entity, &(u64, InstanceId))| {
            Some((*entity, Gd::try_from_instance_id(*node).ok()?))
        };
        nodes.into_iter().filter_map(alive).collect()
    }

    /// Moves the entities whose nodes have moved.
    pub(in crate::world) fn read_followers(&self) -> Result<(), Misuse> {
        for (_, node) in self.follower_nodes() {
            KitEntity2D::move_entity(&node, self);
        }
        Ok(())
    }

    /// Moves the nodes whose entities have moved.
    pub(in crate::world) fn move_followers(&self) -> Result<(), Misuse> {
        self.follower_nodes()
            .iter()
            .try_for_each(|(_, node)| KitEntity2D::follow(node, self))
    }

    /// Tells the node of an entity that was despawned.
    pub(in crate::world) fn dismiss_follower(&self, entity: Entity) {
        let node = self.followers.borrow_mut().remove(entity);
        if let Some(node) = node {
            self.callback(|| KitEntity2D::dismiss(node));
        }
    }
}
