//! The order of a step, with the game's code between its parts.

use godot::prelude::*;

use super::hosting::{Callback, Host};
use super::{KitSystem, entity_node, tile_map};
use crate::runtime::Misuse;

/// Behaviours, native scripts and systems, then physics, then collision events.
pub(super) fn step(host: &Host, delta: f64, systems: &[InstanceId]) -> Result<(), Misuse> {
    host.require_idle()?;
    host.world()?.set_delta(delta as f32)?;
    // All of it counts as a callback, so that nothing frees the world in between.
    host.callback(|| {
        tile_map::update_all(host)?;
        entity_node::move_entities(host);
        update_behaviours(host, delta)?;
        host.world()?.run_scripts(delta as f32)?;
        remove_doomed(host)?;
        systems
            .iter()
            .for_each(|system| KitSystem::run(*system, delta));

        let listening = host.has_listeners()?;
        host.world()?.set_listening(listening);
        host.world()?.simulate(delta as f32)?;
        entity_node::move_nodes(host)?;
        while let Some(event) = { host.world()?.next_event() } {
            host.deliver(event)?;
        }
        remove_doomed(host)
    })
}

/// A behaviour that is added meanwhile gets its first update in the next step.
fn update_behaviours(host: &Host, delta: f64) -> Result<(), Misuse> {
    let key = Callback::Update.key();
    let entities: Vec<_> = host.world()?.entities(key).collect();
    let mut behaviours = Vec::with_capacity(entities.len());
    for entity in entities {
        behaviours.extend(host.scripts(entity, key)?);
    }
    host.call_each(&behaviours, Callback::Update, &[&delta.to_variant()])
}

fn remove_doomed(host: &Host) -> Result<(), Misuse> {
    while let Some(doomed) = { host.world()?.next_doomed() } {
        host.remove(doomed)?;
    }
    host.report_script_failures()
}
