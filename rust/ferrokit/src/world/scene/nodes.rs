//! The entities that belong to `KitEntity2D` nodes.

use ferrokit_world::Entity;
use godot::prelude::*;
use rustc_hash::FxHashSet;

use super::plan::Plan;
use crate::world::KitEntity2D;
use crate::world::hosting::Host;

/// The way from the world to the node of an entity, if that finds the same node in another run.
pub(super) fn path(host: &Host, entity: Entity) -> Option<String> {
    let (world, node) = (host.node()?, host.nodes.find(entity)?);
    let path =
        (world.is_inside_tree() && node.is_inside_tree()).then(|| world.get_path_to(&node))?;
    // Godot numbers the nodes that it names, in whatever order they come.
    Some(path.to_string()).filter(|path| !path.contains('@'))
}

/// The nodes that are to get an entity of the plan, each with the index of that entity.
pub(super) fn heirs(host: &Host, plan: &Plan) -> Vec<(usize, Gd<KitEntity2D>)> {
    let by_uuid = plan
        .entities
        .iter()
        .enumerate()
        .filter_map(|(index, planned)| {
            let entity = host.world().ok()?.find_by_uuid(planned.uuid?)?;
            Some((index, KitEntity2D::of(host, entity)?))
        });
    let by_path = plan
        .entities
        .iter()
        .enumerate()
        .filter_map(|(index, planned)| {
            let world = host.node().filter(|world| world.is_inside_tree())?;
            let node = world
                .get_node_or_null(planned.node.as_ref()?)?
                .try_cast()
                .ok()?;
            KitEntity2D::belongs_to(&node, host).then_some((index, node))
        });
    let (mut entities, mut nodes) = (FxHashSet::default(), FxHashSet::default());
    let is_first = |(index, node): &(usize, Gd<KitEntity2D>)| {
        !entities.contains(index) && nodes.insert(node.instance_id()) && entities.insert(*index)
    };
    by_uuid.chain(by_path).filter(is_first).collect()
}
