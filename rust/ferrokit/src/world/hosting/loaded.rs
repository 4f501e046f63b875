//! Starts the scripts of loaded entities, and clears away what a load does not keep.

use ferrokit_world::{ComponentRef, Entity, Hosted, Script, TypeKey};
use godot::prelude::*;

use super::despawn_reason::DespawnReason;
use super::handle::handle_of;
use super::host::Host;
use super::script::{Callback, ScriptType, attachment_of};
use super::value::from_asset;
use crate::runtime::{Misuse, get_property, set_property};

/// What `_on_destroy` spawns, such as debris, is despawned in the next round. But a script may spawn
/// itself for ever, so what is left after these rounds goes without callbacks.
pub const CLEARING_ROUNDS: usize = 3;

/// Like [`start_scripts`](Host::start_scripts), for entities from a file.
///
/// A script that `was_created` before it was saved makes nothing twice: see
/// [`begin_rerun`](ferrokit_world::World::begin_rerun). If it tries to, `reload` must set its
/// variables again, since they would refer to what is taken back.
pub fn start_loaded_scripts(
    host: &Host,
    entities: &[Entity],
    was_created: impl Fn(ComponentRef) -> bool,
    mut reload: impl FnMut(&Variant),
) -> Result<(), Misuse> {
    if host.world()?.is_rerunning() {
        // A loaded script is adding them, so they are about to go again.
        return host.start_scripts(entities);
    }
    for script in &host.attach_scripts(entities)? {
        let create = || host.call_each(std::slice::from_ref(script), Callback::Create, &[]);
        if !was_created(script.0) || !script.1.types.contains(&Callback::Create.key()) {
            create()?;
            continue;
        }
        host.world()?.begin_rerun(script.0.entity);
        let outcome = create();
        let repeated = host.world()?.end_rerun();
        if repeated.is_any {
            reload_variables(host, &script.1, &mut reload)?;
        }
        outcome.and(remove_surplus(host, script.0.entity, repeated.surplus))?;
    }
    for entity in entities {
        let world = host.world()?;
        let natives = world.find_all(*entity, TypeKey::of::<Script>());
        let natives = Vec::from_iter(natives.into_iter().flatten());
        drop(world);
        for script in natives.into_iter().filter(|it| was_created(*it)) {
            let mut world = host.world()?;
            world.begin_rerun(*entity);
            world.create_script(script);
            let surplus = world.end_rerun().surplus;
            drop(world);
            remove_surplus(host, *entity, surplus)?;
        }
    }
    host.report_script_failures()
}

/// Where a variable held a new entity and gets its loaded one back, the variables that hold the
/// new one's components get those of the loaded one.
fn reload_variables(
    host: &Host,
    script: &Hosted,
    reload: &mut impl FnMut(&Variant),
) -> Result<(), Misuse> {
    let (object, script) = (from_asset(&script.object), ScriptType::of_hosted(script));
    let names = script
        .iter()
        .flat_map(|it| it.variables())
        .map(|it| &it.name);
    let values = || Vec::from_iter(names.clone().map(|name| get_property(&object, name)));
    let before = values();
    reload(&object);
    let after = values();
    let pair = |(new, loaded)| Some((handle_of(new)?.entity, handle_of(loaded)?.entity));
    let pairs = before.iter().zip(&after).filter_map(pair);
    let pairs = Vec::from_iter(pairs.filter(|(new, loaded)| new != loaded));
    for (name, value) in names.zip(&after) {
        let counterpart = attachment_of(value).and_then(|it| {
            let (_, loaded) = pairs.iter().find(|(new, _)| *new == it.component.entity)?;
            host.world().ok()?.counterpart(it.component, *loaded)
        });
        if let Some(component) = counterpart {
            set_property(&object, name, &host.component_object(component)?);
        }
    }
    Ok(())
}

fn remove_surplus(
    host: &Host,
    owner: Entity,
    mut surplus: Vec<ComponentRef>,
) -> Result<(), Misuse> {
    let is_there = |it: &ComponentRef| host.world().is_ok_and(|world| world.part(*it).is_ok());
    for _ in 0..CLEARING_ROUNDS {
        if surplus.is_empty() {
            return Ok(());
        }
        let mark = ComponentRef::promise(owner);
        let outcome = host.despawning_for(DespawnReason::Load, || {
            (surplus.iter().filter(|it| is_there(it))).try_for_each(|it| host.remove(*it))
        });
        surplus = host.world()?.spawned_since(mark);
        outcome?;
    }
    let spawned = surplus
        .iter()
        .filter(|it| it.is_transform() && is_there(it));
    spawned
        .into_iter()
        .try_for_each(|it| host.discard(it.entity))
}
