//! Replaces a world's entities with those of a scene.

use ferrokit_save::Value;
use ferrokit_world::{Entity, TypeKey, World};

use super::mistakes::Mistakes;
use super::plan::Plan;
use super::variables::Variables;
use super::{nodes, read};
use crate::runtime::Misuse;
use crate::world::hosting::Host;
use crate::world::state::{self, Live};
use crate::world::{KitEntity2D, entity_node};

/// What `_on_destroy` spawns, such as debris, is despawned in the next round. But a script may spawn
/// itself for ever, so what is left after these rounds goes without callbacks.
const CLEARING_ROUNDS: usize = 3;

/// Gives what is wrong with the data, if anything is. The world is then as it was.
pub(super) fn load(
    host: &Host,
    data: &Value,
    live: Live,
    mistakes: &Mistakes,
) -> Result<ferrokit_save::Result<()>, Misuse> {
    let prepare = || {
        let (mut plan, mut variables) = read::read(data, live, mistakes)?;
        // A world of its own meets whatever the real one would refuse.
        plan.spawn(&mut World::new(), mistakes)?;
        variables.set_before_spawning(mistakes)?;
        Ok((plan, variables))
    };
    host.callback(|| match prepare() {
        Ok((plan, variables)) => replace(host, plan, variables, mistakes).map(Ok),
        Err(error) => Ok(Err(error)),
    })
}

fn replace(
    host: &Host,
    mut plan: Plan,
    mut variables: Variables,
    mistakes: &Mistakes,
) -> Result<(), Misuse> {
    let heirs = nodes::heirs(host, &plan);
    for (_, node) in &heirs {
        KitEntity2D::give_up_entity(node);
    }
    clear(host)?;

    let unforeseen =
        |error| Misuse::new(error, "The scene passed its checks, so please report this");
    let entities = plan
        .spawn(&mut *host.world()?, &Mistakes::refused())
        .map_err(unforeseen)?;
    for (index, node) in &heirs {
        KitEntity2D::adopt(node, host, entities[*index]);
    }
    variables.set_entities(
        |index| host.entity_object(entities[index]).unwrap_or_default(),
        mistakes,
    );
    entity_node::move_nodes(host)?;
    host.start_scripts(&entities)?;
    variables.set_accessors(mistakes);
    Ok(())
}

/// Despawns every entity that no node holds.
fn clear(host: &Host) -> Result<(), Misuse> {
    let remaining = || -> Result<Vec<Entity>, Misuse> {
        let mut entities: Vec<_> = host.world()?.entities(TypeKey::ANY).collect();
        entities.retain(|entity| host.nodes.find(*entity).is_none());
        Ok(entities)
    };
    for _ in 0..CLEARING_ROUNDS {
        for entity in remaining()? {
            if host.world()?.contains(entity) {
                host.remove(entity.transform())?;
            }
        }
    }
    // Held to the end, so that no script is freed while the world is borrowed.
    let _scripts = state::scripts(host)?;
    for entity in remaining()? {
        host.world()?.discard(entity)?;
    }
    host.release_dead_objects()
}
