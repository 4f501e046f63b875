//! `KitSnapshot`, and the methods of `KitWorld2D` that take and restore one.

mod codec;
mod fields;

use std::hash::Hasher;
use std::sync::Arc;

use ferrokit_world::{ComponentRef, Error, Hosted, Snapshot, TypeKey};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use self::fields::Fields;
use super::hosting::misuse::wrong_type;
use super::hosting::value::from_asset;
use super::hosting::{Attachment, Host, ScriptType, attach, attachment_of};
use super::{KitWorld2D, entity_node, tile_map};
use crate::runtime::{Misuse, OrReport, require_main_thread};

/// A snapshot with the exported variables of its scripts.
struct Contents {
    world: Snapshot,
    fields: FxHashMap<ComponentRef, Fields>,
}

/// A world's whole state at one moment, for rollback, rewinding and replays.
///
/// It holds the entities, their UUIDs and components, the exported variables of their scripts, and
/// the contacts. It only suits the build of the game that took it: for a save, use
/// [method KitWorld2D.to_data].
#[derive(GodotClass)]
#[class(no_init)]
pub struct KitSnapshot {
    /// Why [method from_bytes] could not read it. Empty for a valid snapshot.
    #[var(no_set)]
    message: GString,
    contents: Option<Arc<Contents>>,
}

#[godot_api]
impl KitSnapshot {
    /// Whether it can be restored. If not, [member message] says why.
    #[func]
    fn is_valid(&self) -> bool {
        self.contents.is_some()
    }

    /// How many entities it holds.
    #[func]
    fn entity_count(&self) -> i64 {
        self.contents
            .as_ref()
            .map_or(0, |contents| contents.world.entity_count() as i64)
    }

    /// Encodes it for [method from_bytes]. Scripts and resources are named by their paths, so those
    /// without one can only be read back in this run of the game.
    #[func]
    fn to_bytes(&self) -> PackedByteArray {
        let bytes = require_main_thread().and_then(|()| Ok(codec::encode(self.contents()?)?));
        PackedByteArray::from(bytes.or_report("KitSnapshot.to_bytes").unwrap_or_default())
    }

    /// Decodes what [method to_bytes] gave. Check the result with [method is_valid].
    ///
    /// Damage is caught, but forgery is not: take bytes only from a source that you trust.
    #[func]
    fn from_bytes(bytes: PackedByteArray) -> Option<Gd<Self>> {
        require_main_thread().or_report("KitSnapshot.from_bytes")?;
        Some(Self::create(codec::decode(bytes.as_slice())))
    }
}

impl KitSnapshot {
    fn create(contents: Result<Contents, Error>) -> Gd<Self> {
        let message = contents
            .as_ref()
            .err()
            .map(|error| GString::from(&error.to_string()));
        Gd::from_object(Self {
            message: message.unwrap_or_default(),
            contents: contents.ok().map(Into::into),
        })
    }

    fn contents(&self) -> Result<&Arc<Contents>, Misuse> {
        self.contents
            .as_ref()
            .ok_or_else(|| Misuse::new(&self.message, "Check is_valid() after from_bytes"))
    }
}

#[godot_api(secondary)]
impl KitWorld2D {
    /// Copies the world's state, to go back to with [method restore].
    #[func(gd_self)]
    fn snapshot(this: Gd<Self>) -> Option<Gd<KitSnapshot>> {
        Self::call(this, "snapshot", |host| {
            entity_node::move_entities(host);
            let world = host.world()?.snapshot()?;
            let fields = world
                .hosted()
                .map(|(component, hosted)| Ok((component, Fields::read(hosted)?)));
            let fields = host.callback(|| fields.collect::<Result<_, Misuse>>())?;
            Ok(KitSnapshot::create(Ok(Contents { world, fields })))
        })
    }

    /// Goes back to a snapshot, and tells whether it did. The same inputs then give the same results.
    ///
    /// The entities and components that the snapshot holds work again, and all others are gone. No
    /// callback runs and no signal is emitted. It cannot be called from inside a callback.
    #[func(gd_self)]
    fn restore(this: Gd<Self>, snapshot: Option<Gd<KitSnapshot>>) -> bool {
        Self::call(this, "restore", |host| {
            let snapshot =
                snapshot.ok_or_else(|| wrong_type("snapshot", "a KitSnapshot", &Variant::nil()))?;
            let contents = snapshot.bind().contents()?.clone();
            host.require_idle()?;
            host.callback(|| restore(host, &contents))
        })
        .is_some()
    }

    /// A number that is the same for two worlds in the same state, on any machine.
    ///
    /// It covers names, components and the exported variables of scripts, but no UUID or resource.
    #[func(gd_self)]
    fn checksum(this: Gd<Self>) -> i64 {
        Self::call(this, "checksum", |host| {
            entity_node::move_entities(host);
            // A getter may use the world, so the scripts are read first.
            let scripts = all_scripts(host)?;
            let digest = |(_, hosted): &(_, Hosted)| {
                Ok((hosted.object.id(), Fields::read(hosted)?.digest(host)))
            };
            let digests = scripts.iter().map(digest);
            let digests = host.callback(|| digests.collect::<Result<FxHashMap<_, _>, Misuse>>())?;
            let checksum = host
                .world()?
                .checksum_with(|hosted, hasher: &mut dyn Hasher| {
                    hasher.write(
                        digests
                            .get(&hosted.object.id())
                            .map_or(&[], PackedByteArray::as_slice),
                    );
                });
            Ok(checksum as i64)
        })
        .unwrap_or_default()
    }
}

fn all_scripts(host: &Host) -> Result<Vec<(ComponentRef, Hosted)>, Misuse> {
    let entities: Vec<_> = host.world()?.entities(ScriptType::ANY).collect();
    let mut scripts = Vec::new();
    for entity in entities {
        scripts.extend(host.scripts(entity, TypeKey::ANY)?);
    }
    Ok(scripts)
}

fn restore(host: &Host, contents: &Contents) -> Result<(), Misuse> {
    // Held to the end, so that no script is freed while the world is borrowed.
    let present: FxHashMap<_, _> = all_scripts(host)?.into_iter().collect();
    let mut adopted = FxHashMap::default();
    for (component, saved) in contents.world.hosted() {
        let attachment = Attachment {
            world: host.id,
            component,
        };
        let hosted = match (present.get(&component), ScriptType::of_hosted(saved)) {
            (Some(survivor), _) => survivor.clone(),
            (None, Some(script))
                if attachment_of(&from_asset(&saved.object)) != Some(attachment) =>
            {
                let object = script.instantiate()?;
                attach(&object.to_variant(), attachment);
                script.host(&object)
            }
            (None, _) => saved.clone(),
        };
        adopted.insert(component, hosted);
    }
    host.world()?
        .restore_with(&contents.world, |component, _| adopted[&component].clone())?;
    tile_map::invalidate(host);
    host.release_dead_objects()?;
    for (component, _) in contents.world.hosted() {
        contents.fields[&component].write(&adopted[&component], host)?;
    }
    entity_node::move_nodes(host)
}
