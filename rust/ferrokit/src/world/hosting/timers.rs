//! Timers that call the game's scripts, and components that last for a while.

use ferrokit_world::{ComponentRef, Entity, TimerId, World};
use godot::prelude::*;

use super::blueprint::Blueprint;
use super::host::Host;
use super::script::{ScriptType, attachment_of};
use super::value::from_asset;
use crate::runtime::{Misuse, call_method};

/// Starts a timer that calls `method` of `object`, which must be one of the entity's scripts.
pub fn start_timer(
    host: &Host,
    entity: Entity,
    object: &Variant,
    method: &str,
    seconds: f64,
    repeats: bool,
) -> Result<TimerId, Misuse> {
    let owner = attachment_of(object);
    let owner = owner.filter(|it| (it.world, it.component.entity) == (host.id, entity));
    let mut world = host.world()?;
    world.uuid(entity)?;
    let script = owner.and_then(|it| {
        let hosted = world.part(it.component).ok()??.hosted()?;
        Some((it.component, ScriptType::of_hosted(hosted)?))
    });
    let (component, script) = script.ok_or_else(|| {
            Misuse::new(
                "`method` belongs to none of the entity's script components",
                "Start the timer from inside such a component, or pass a method of what get_component gives",
            )
        })?;
    let method = script.timer_method(method)?;
    Ok(match repeats {
        true => world.every(component, seconds, method)?,
        false => world.after(component, seconds, method)?,
    })
}

/// Runs the method of a timer that is due.
pub fn call_timer(host: &Host, script: ComponentRef, method: &str) -> Result<(), Misuse> {
    let object = |world: &World| Some(from_asset(&world.part(script).ok()??.hosted()?.object));
    let Some(object) = object(&*host.world()?) else {
        return Ok(());
    };
    if host
        .callback(|| call_method(&object, &method.into(), &[]))
        .is_none()
    {
        Misuse::new(
            format_args!("a timer cannot call {method}(), which its script no longer has"),
            "Cancel the timer, or give the script that method",
        )
        .report("KitWorld2D.step");
    }
    Ok(())
}

/// Adds a component for some seconds, or renews the time of one of its type, and gives its object.
pub fn add_for(
    host: &Host,
    entity: Entity,
    blueprint: &Blueprint,
    seconds: f64,
) -> Result<Variant, Misuse> {
    host.world()?.uuid(entity)?;
    World::check_seconds(seconds)?;
    let template = host.callback(|| blueprint.build())?.remove(0);
    let timed = (host.world()?.timed_components(entity, &template))
        .find(|it| !host.removals.is_leaving(*it));
    let (component, object) = match timed {
        Some(component) => (component, host.component_object(component)?),
        None => host.add_built(entity, &template)?,
    };
    let is_promised = host.is_looping();
    let mut world = host.world()?;
    // Its `_on_create` may have removed it.
    if is_promised || world.part(component).is_ok() {
        world.remove_after(component, seconds)?;
    }
    Ok(object)
}
