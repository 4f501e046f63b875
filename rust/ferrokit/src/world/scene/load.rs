//! Replaces a world's entities with those of a scene.

use std::collections::BTreeSet;

use ferrokit_save::{Error, Value};
use ferrokit_world::level::is_mirror;
use ferrokit_world::{Entity, TimerId, TypeKey, World};
use rustc_hash::FxHashSet;

use super::directory::Outside;
use super::mistakes::Mistakes;
use super::pace::{self, Pace};
use super::plan::Plan;
use super::staged::Staged;
use super::variables::Variables;
use super::{gradual, read};
use crate::runtime::Misuse;
use crate::world::hosting::{CLEARING_ROUNDS, DespawnReason, Host, start_loaded_scripts};
use crate::world::state::{self, Live};
use crate::world::{entity_node, node_colliders, tile_map};

/// Gives what is wrong with the data, if anything is. The world is then as it was.
pub(super) fn load(
    host: &Host,
    data: &Value,
    live: Live,
    mistakes: &Mistakes,
) -> Result<ferrokit_save::Result<()>, Misuse> {
    let prepare = async |pace: &Pace| {
        let (mut plan, mut variables) =
            read::read(data, live, Outside::Mirrors, mistakes, pace).await?;
        rehearse(&mut plan, &mut variables, mistakes, pace)
            .await
            .map(|()| (plan, variables))
    };
    host.callback(|| match pace::at_once(prepare) {
        Ok((mut plan, mut variables)) => {
            replace(host, &mut plan, &mut variables, mistakes, None).map(Ok)
        }
        Err(error) => Ok(Err(error)),
    })
}

/// Meets whatever the real world would refuse, in a world of its own.
pub(super) async fn rehearse(
    plan: &mut Plan,
    variables: &mut Variables,
    mistakes: &Mistakes,
    pace: &Pace,
) -> ferrokit_save::Result<()> {
    plan.spawn_paced(&mut World::new(), mistakes, pace).await?;
    variables.set_before_spawning(mistakes, pace).await
}

/// Carries out a plan that has been rehearsed. With the `staged` world, it spawns nothing if it can.
pub(super) fn replace(
    host: &Host,
    plan: &mut Plan,
    variables: &mut Variables,
    mistakes: &Mistakes,
    staged: Option<&Staged>,
) -> Result<(), Misuse> {
    gradual::supersede(host);
    host.changing(|| {
        entity_node::move_entities(host)?;
        let saved = plan.entities.iter().map(|it| (it.uuid, it.node.as_ref()));
        let mut nodes = entity_node::Load::begin(host, saved, &plan.despawned_nodes)?;
        let swapped = host.despawning_for(DespawnReason::Load, || match staged {
            Some(staged) if staged.swap_in(host, plan)? => Ok(Some(staged.targets.clone())),
            _ => clear(host, plan).map(|()| None),
        })?;
        if swapped.is_none() && host.nodes.is_empty() {
            rewind_timer_ids(&mut *host.world()?);
        }
        tile_map::rewind(host, &plan.tiles);
        tile_map::follow_all(host)?;
        node_colliders::follow_all(host)?;
        note_missing_nodes(host, plan, mistakes)?;

        let unforeseen =
            |error| Misuse::new(error, "The scene passed its checks, so please report this");
        let targets = match swapped {
            Some(targets) => targets,
            None => plan
                .spawn(&mut *host.world()?, &Mistakes::refused())
                .map_err(unforeseen)?,
        };
        let entities = Vec::from_iter(targets.iter().flatten().copied());
        nodes.hand_over(host, &entities, plan.has_parents)?;
        start(host, plan, &targets, variables, mistakes)?;
        nodes.finish(host)
    })
}

/// Sets the variables of the entities that a plan has spawned and starts their scripts. It takes
/// what [`Plan::spawn`] gave, and gives those entities.
pub(super) fn start(
    host: &Host,
    plan: &Plan,
    targets: &[Option<Entity>],
    variables: &mut Variables,
    mistakes: &Mistakes,
) -> Result<Vec<Entity>, Misuse> {
    let entities = Vec::from_iter(targets[..plan.entities.len()].iter().flatten().copied());
    variables.set_entities(
        |index| (targets[index].and_then(|it| host.entity_object(it).ok())).unwrap_or_default(),
        mistakes,
    );
    let created = FxHashSet::from_iter(plan.entities.iter().flat_map(|it| &it.created));
    start_loaded_scripts(
        host,
        &entities,
        |it| created.contains(&it),
        |it| variables.set_again(it),
    )?;
    variables.set_accessors(mistakes);
    Ok(entities)
}

/// Lets the ids of a scene's timers go on as they would have, unless a script is left that may know one.
pub(super) fn rewind_timer_ids(world: &mut World) {
    let has_timers = |it| world.timers(it).next().is_some();
    if !world.entities_with_disabled(TypeKey::ANY).any(has_timers) {
        world.set_last_timer_id(TimerId::default());
    }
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

/// The entities below those that nodes keep, such as the player's weapon, unless the scene has them too.
fn carried_by_nodes(host: &Host, plan: &Plan) -> Result<FxHashSet<Entity>, Misuse> {
    let (world, mut carried) = (host.world()?, FxHashSet::default());
    if world.hierarchy.is_flat() {
        return Ok(carried);
    }
    let saved = FxHashSet::from_iter(plan.entities.iter().filter_map(|it| it.uuid));
    let all = world.entities_with_disabled(TypeKey::ANY);
    let mut waiting = Vec::from_iter(all.filter(|it| host.nodes.find(*it).is_some()));
    while let Some(parent) = waiting.pop() {
        for child in world.children(parent)? {
            if !saved.contains(&world.uuid(child)?) && carried.insert(child) {
                waiting.push(child);
            }
        }
    }
    Ok(carried)
}

/// Despawns every entity that no node holds or carries.
fn clear(host: &Host, plan: &Plan) -> Result<(), Misuse> {
    let carried = carried_by_nodes(host, plan)?;
    let is_held = |world: &World, it: Entity| {
        host.nodes.find(it).is_some() || is_mirror(world, it) || carried.contains(&it)
    };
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
