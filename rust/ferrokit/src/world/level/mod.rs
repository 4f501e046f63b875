//! What the nodes that bring Godot's own level into a world share.

mod mirror;
mod subscription;

use ferrokit_world::{ComponentRef, Entity, TypeKey, Uuid};
use godot::prelude::*;
use rustc_hash::FxHashSet;

pub(super) use self::mirror::{Mirror, locate, to_affine};
pub(super) use self::subscription::Subscription;
use super::hosting::Host;
use crate::runtime::Misuse;

/// The callbacks that one removal sets off may have removed the next.
pub(super) fn remove_each(
    host: &Host,
    components: impl IntoIterator<Item = ComponentRef>,
) -> Result<(), Misuse> {
    for component in components {
        if host.world()?.part(component).is_ok() {
            host.remove(component)?;
        }
    }
    Ok(())
}

/// Despawns the entities with a marker whose UUID is none of those `in_use`, such as the ones that a
/// restore has brought back after their nodes left.
pub(super) fn remove_strays(
    host: &Host,
    marker: TypeKey,
    in_use: FxHashSet<Uuid>,
) -> Result<(), Misuse> {
    let strays: Vec<_> = {
        let world = host.world()?;
        let is_stray = |it: &Entity| world.uuid(*it).is_ok_and(|uuid| !in_use.contains(&uuid));
        world
            .entities_with_disabled(marker)
            .filter(is_stray)
            .collect()
    };
    remove_each(host, strays.into_iter().map(Entity::transform))
}

/// The world's node, while entities can follow their nodes. They cannot outside the tree, where there
/// is no place to measure from, or while a loop holds the world's components.
pub(super) fn world_node(host: &Host) -> Result<Option<Gd<Node2D>>, Misuse> {
    let is_free = !host.world()?.is_pinned();
    Ok(host.node().filter(|it| is_free && it.is_inside_tree()))
}
