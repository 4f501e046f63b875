//! Puts a world and its scripts back into the state of a snapshot.

use ferrokit_world::{ComponentRef, Error, Hosted};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::Contents;
use crate::runtime::Misuse;
use crate::world::hosting::value::from_asset;
use crate::world::hosting::{Attachment, Host, ScriptType, attach, attachment_of};
use crate::world::query::Listeners;
use crate::world::{node_colliders, state, tile_map};

/// Gives the script components whose objects it has made anew, in spawn order.
pub(super) fn restore(
    host: &Host,
    contents: &Contents,
) -> Result<Vec<(ComponentRef, Hosted)>, Misuse> {
    let bad_snapshot = |error: ferrokit_save::Error| Error::BadSnapshot(error.to_string());
    let is_home = contents.home == Some(host.id);
    // Held to the end, so that no script is freed while the world is borrowed.
    let present = state::scripts(host)?.into_iter().collect();
    let mut made = Vec::new();
    let components = components(host, contents, &present, &mut made)?;
    let objects = components.iter().map(|it| from_asset(&it.object)).collect();
    let objects = contents
        .state
        .objects(objects, is_home)
        .map_err(bad_snapshot)?;
    let restore_world = || {
        let script = |component, _: &Hosted| components[contents.holders[&component]].clone();
        host.world()?.restore_with(&contents.world, script)?;
        tile_map::rewind(host, &contents.world.tile_edits);
        node_colliders::note_restore(host, if is_home { contents.level_epoch } else { 0 });
        host.release_dead_objects()
    };
    restore_world()?;
    let restored = contents.state.restore(host, &objects, is_home)?;
    if restored.ran_setter {
        let _spawned_by_setters = state::scripts(host)?;
        restore_world()?;
    }
    Listeners::of(host).restore(host, &contents.announced)?;
    if let Some(error) = restored.refusal {
        let cause = format_args!("a variable did not take its value: {error}");
        Misuse::from(Error::BadSnapshot(cause.to_string())).warn("KitWorld2D.restore");
    }
    Ok(made)
}

/// The object of each script component, in the order of the state: the one that the world has, or
/// the one that it had, or else a new one, which it adds to `made`.
fn components(
    host: &Host,
    contents: &Contents,
    present: &FxHashMap<ComponentRef, Hosted>,
    made: &mut Vec<(ComponentRef, Hosted)>,
) -> Result<Vec<Hosted>, Misuse> {
    let mut components = Vec::with_capacity(contents.holders.len());
    for (component, saved) in contents.world.hosted() {
        let attachment = Attachment {
            world: host.id,
            component,
        };
        // In bytes from another run, the same handle may stand for another component.
        let survivor = present
            .get(&component)
            .filter(|it| it.types.first() == saved.types.first());
        let hosted = match (survivor, ScriptType::of_hosted(saved)) {
            (Some(survivor), _) => survivor.clone(),
            (None, Some(script))
                if attachment_of(&from_asset(&saved.object)) != Some(attachment) =>
            {
                let object = script.instantiate()?;
                attach(&object.to_variant(), attachment);
                made.push((component, script.host(&object)));
                script.host(&object)
            }
            (None, _) => saved.clone(),
        };
        components.push((contents.holders[&component], hosted));
    }
    components.sort_by_key(|(holder, _)| *holder);
    Ok(components.into_iter().map(|(_, hosted)| hosted).collect())
}
