//! Replaces a world's entities with those of a scene.

use std::collections::BTreeSet;

use ferrokit_save::{Error, Value};
use ferrokit_world::level::is_mirror;
use ferrokit_world::{Entity, TypeKey, World};

use super::directory::Outside;
use super::mistakes::Mistakes;
use super::plan::Plan;
use super::variables::Variables;
use super::{nodes, read};
use crate::runtime::Misuse;
use crate::world::hosting::Host;
use crate::world::state::{self, Live};
use crate::world::{KitEntity2D, entity_node, node_colliders, tile_map};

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
        let (mut plan, mut variables) = read::read(data, live, Outside::Mirrors, mistakes)?;
        rehearse(&mut plan, &mut variables, mistakes).map(|()| (plan, variables))
    };
    host.callback(|| match prepare() {
        Ok((plan, variables)) => host
            .changing(|| replace(host, plan, variables, mistakes))
            .map(Ok),
        Err(error) => Ok(Err(error)),
    })
}

/// Meets whatever the real world would refuse, in a world of its own.
pub(super) fn rehearse(
    plan: &mut Plan,
    variables: &mut Variables,
    mistakes: &Mistakes,
) -> ferrokit_save::Result<()> {
    plan.spawn(&mut World::new(), mistakes)?;
    variables.set_before_spawning(mistakes)
}

fn replace(
    host: &Host,
    mut plan: Plan,
    variables: Variables,
    mistakes: &Mistakes,
) -> Result<(), Misuse> {
    let heirs = nodes::heirs(host, &plan);
    for (_, node) in &heirs {
        KitEntity2D::give_up_entity(node);
    }
    clear(host)?;
    tile_map::rewind(host, &plan.tiles);
    tile_map::follow_all(host)?;
    node_colliders::follow_all(host)?;
    note_missing_nodes(host, &plan, mistakes)?;

    let unforeseen =
        |error| Misuse::new(error, "The scene passed its checks, so please report this");
    let targets = plan
        .spawn(&mut *host.world()?, &Mistakes::refused())
        .map_err(unforeseen)?;
    for (index, node) in &heirs {
        KitEntity2D::adopt(node, host, targets[*index].expect("it was spawned"));
    }
    entity_node::move_nodes(host)?;
    start(host, &plan, &targets, variables, mistakes).map(drop)
}

/// Sets the variables of the entities that a plan has spawned and starts their scripts. It takes
/// what [`Plan::spawn`] gave, and gives those entities.
pub(super) fn start(
    host: &Host,
    plan: &Plan,
    targets: &[Option<Entity>],
    mut variables: Variables,
    mistakes: &Mistakes,
) -> Result<Vec<Entity>, Misuse> {
    let entities = Vec::from_iter(targets[..plan.entities.len()].iter().flatten().copied());
    variables.set_entities(
        |index| (targets[index].and_then(|it| host.entity_object(it).ok())).unwrap_or_default(),
        mistakes,
    );
    host.start_scripts(&entities)?;
    variables.set_accessors(mistakes);
    Ok(entities)
}

fn note_missing_nodes(host: &Host, plan: &Plan, mistakes: &Mistakes) -> Result<(), Misuse> {
    let world = host.world()?;
    let edited = plan.tiles.iter().filter(|(_, edits)| !edits.is_empty());
    let needed = BTreeSet::from_iter(edited.map(|(uuid, _)| uuid).chain(&plan.outside));
    for uuid in needed
        .into_iter()
        .filter(|it| world.find_by_uuid(**it).is_none())
    {
        mistakes.note(Error::invalid_data(format_args!(
            "no node of the level has the entity {uuid}, so its cells and the references to it are left out"
        )));
    }
    Ok(())
}

/// Despawns every entity that no node holds.
fn clear(host: &Host) -> Result<(), Misuse> {
    let is_held = |world: &World, it: Entity| host.nodes.find(it).is_some() || is_mirror(world, it);
    let remaining = || -> Result<Vec<Entity>, Misuse> {
        let world = host.world()?;
        let is_free = |it: &Entity| !is_held(&world, *it);
        Ok(world
            .entities_with_disabled(TypeKey::ANY)
            .filter(is_free)
            .collect())
    };
    // An entity that stays must not go with its parent.
    for entity in remaining()? {
        let mut world = host.world()?;
        for child in world.children(entity)? {
            if is_held(&world, child) {
                world.set_parent(child, None)?;
            }
        }
    }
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
        if host.world()?.contains(entity) {
            host.world()?.discard(entity)?;
        }
    }
    host.release_dead_objects()
}
