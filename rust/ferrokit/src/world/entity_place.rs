//! Where an entity is, for the features that follow one.

use godot::prelude::*;

use super::hosting::{Host, WorldId, handle_of};

/// Names an entity, alive or not.
#[derive(Clone, Copy)]
pub(crate) struct EntityPlace {
    world: WorldId,
    pub entity: ferrokit_world::Entity,
}

impl EntityPlace {
    /// `None` unless the value is a `KitEntity`.
    pub fn of(value: &Variant) -> Option<Self> {
        handle_of(value).map(|it| Self {
            world: it.world,
            entity: it.entity,
        })
    }

    /// `None` once the entity is gone, and while its world is outside the tree.
    pub fn global_position(self) -> Option<Vector2> {
        let host = Host::find(self.world).ok()?;
        let position = host.world().ok()?.transform(self.entity).ok()?.position;
        let node = host.node().filter(|it| it.is_inside_tree())?;
        Some(node.to_global(Vector2::new(position.x, position.y)))
    }
}
