//! Replaces a world's entities with those of a scene.

use ferrokit_world::{Entity, TypeKey};
use godot::prelude::*;

use super::plan::Plan;
use super::{nodes, read};
use crate::runtime::Misuse;
use crate::world::hosting::Host;
use crate::world::{KitEntity2D, entity_node};

/// What `_on_destroy` spawns, such as debris, goes too. But a script may spawn itself for ever.
const CLEARING_ROUNDS: usize = 8;

/// Gives what is wrong with the data, if anything is. The world is then as it was.
pub(super) fn load(host: &Host, data: &Variant) -> Result<ferrokit_save::Result<()>, Misuse> {
    host.callback(
        || match read::read(data).and_then(|plan| plan.rehearse().map(|()| plan)) {
            Ok(plan) => replace(host, &plan).map(Ok),
            Err(error) => Ok(Err(error)),
        },
    )
}

fn replace(host: &Host, plan: &Plan) -> Result<(), Misuse> {
    let heirs = nodes::heirs(host, plan);
    for (_, node) in &heirs {
        KitEntity2D::give_up_entity(node);
    }
    clear(host)?;

    let unforeseen =
        |error| Misuse::new(error, "The scene passed its checks, so please report this");
    let entities = plan.spawn(&mut *host.world()?).map_err(unforeseen)?;
    for (index, node) in &heirs {
        KitEntity2D::adopt(node, host, entities[*index]);
    }
    let object = |index: usize| host.entity_object(entities[index]).unwrap_or_default();
    for (link, value) in plan.script_values(&object).map_err(unforeseen)? {
        link.object
            .clone()
            .set(&link.layout.names[link.field], &value);
    }
    entity_node::move_nodes(host)?;
    host.start_scripts(&entities)
}

/// Despawns every entity that no node holds.
fn clear(host: &Host) -> Result<(), Misuse> {
    for _ in 0..CLEARING_ROUNDS {
        let mut entities: Vec<Entity> = host.world()?.entities(TypeKey::ANY).collect();
        entities.retain(|entity| host.nodes.find(*entity).is_none());
        for entity in entities {
            if host.world()?.contains(entity) {
                host.remove(entity.transform())?;
            }
        }
    }
    Ok(())
}
