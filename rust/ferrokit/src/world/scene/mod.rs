//! The lasting format of a world: scene files, and data for a save slot.
//!
//! `docs/scene-files.md` specifies it. Both have the same data, which a file spells as saves do.

mod data;
mod file;
mod kind;
mod load;
mod nodes;
mod numbers;
mod plan;
mod read;
mod resources;
mod scripts;
mod settings;
mod write;

use ferrokit_save::{Error, Result, Step, Value, text};
use godot::prelude::*;

use super::KitWorld2D;
use crate::runtime::{Misuse, UNTANGLE, as_array, as_dictionary};
use crate::save::KitSaveResult;
use crate::save::shared::{loaded, saved, to_value, to_variant};

/// The version that is written. Every earlier one is read too.
const VERSION: i64 = 1;

// The keys of a scene, and then those of an entity.
const FORMAT: &str = "ferrokit_scene";
const SETTINGS: &str = "settings";
const ENTITIES: &str = "entities";
const NAME: &str = "name";
const UUID: &str = "uuid";
const NODE: &str = "node";
const COMPONENTS: &str = "components";

#[godot_api(secondary)]
impl KitWorld2D {
    /// The world's settings and entities as plain dictionaries and arrays, for a save slot. Unlike a
    /// snapshot, later versions of the game and of Ferrokit can read it.
    ///
    /// A resource without a file, or a script without a `class_name`, stays in it as an object.
    /// [method from_data] takes that, but a save refuses it.
    #[func(gd_self)]
    fn to_data(this: Gd<Self>) -> VarDictionary {
        Self::call(this, "to_data", |host| {
            let write::Written {
                data, variables, ..
            } = host.callback(|| write::write(host))?;
            let refusal = |error| Misuse::new(name_entity(error, &data.to_variant()), UNTANGLE);
            variables.map_err(refusal).map(|()| data)
        })
        .unwrap_or_default()
    }

    /// Replaces the entities with those that [method to_data] gave. After a failure the world is as
    /// it was.
    ///
    /// Old behaviours get `_on_destroy`, and new ones `_on_create` once every entity exists. A
    /// [KitEntity2D] gets its saved entity, or keeps its own if it has none in the data. It cannot
    /// be called from inside a callback of the world.
    #[func(gd_self)]
    fn from_data(this: Gd<Self>, data: Variant) -> Option<Gd<KitSaveResult>> {
        Self::call(this, "from_data", |host| {
            host.require_idle()?;
            let outcome = load::load(host, &data)?.map_err(|error| name_entity(error, &data));
            Ok(loaded(&"data".into(), outcome))
        })
    }

    /// Writes what [method to_data] gives to a `.yaml`, `.yml` or `.json` file that a person can
    /// edit. If that fails or is cut short, an earlier file stays whole.
    #[func(gd_self)]
    fn save_scene(this: Gd<Self>, path: GString) -> Option<Gd<KitSaveResult>> {
        Self::call(this, "save_scene", |host| {
            let write::Written {
                data,
                scripts,
                variables,
            } = host.callback(|| write::write(host))?;
            let data = data.to_variant();
            let value = variables.and(scripts).and_then(|()| to_value(&data));
            let outcome = file::syntax(&path).and_then(|syntax| {
                let value = value.map_err(|error| name_entity(error, &data))?;
                file::write(&path, &text::encode(&value, syntax)?)
            });
            Ok(saved(&path, outcome))
        })
    }

    /// Like [method from_data], for a scene file. A failure's `message` names the line and the
    /// entity.
    #[func(gd_self)]
    fn load_scene(this: Gd<Self>, path: GString) -> Option<Gd<KitSaveResult>> {
        Self::call(this, "load_scene", |host| {
            host.require_idle()?;
            let opened = file::syntax(&path).and_then(|syntax| Ok((file::read(&path)?, syntax)));
            let outcome = match opened {
                Err(error) => Err(error),
                Ok((bytes, syntax)) => match host.callback(|| decode(&bytes, syntax)) {
                    Err(error) => Err(error),
                    Ok(data) => load::load(host, &data)?
                        .map_err(|error| text::place(name_entity(error, &data), &bytes, syntax)),
                },
            };
            Ok(loaded(&path, outcome))
        })
    }
}

fn decode(bytes: &[u8], syntax: text::Syntax) -> Result<Variant> {
    let value = text::decode(bytes, syntax)?;
    to_variant(&value).map_err(|error| {
        let entry = |index: usize, key: &str| match value.get(ENTITIES)? {
            Value::Array(entities) => Some(entities.get(index)?.get(key)?.as_str()?.to_owned()),
            _ => None,
        };
        text::place(name_entity_by(error, entry), bytes, syntax)
    })
}

/// Starts the cause of an error inside an entity with that entity's name, UUID or number.
fn name_entity(error: Error, scene: &Variant) -> Error {
    let get = |data: &Variant, key: &str| as_dictionary(data)?.get(key);
    name_entity_by(error, |index, key| {
        let entity = as_array(&get(scene, ENTITIES)?)?.get(index)?;
        data::text(&get(&entity, key)?)
    })
}

fn name_entity_by(error: Error, entry: impl Fn(usize, &str) -> Option<String>) -> Error {
    let index = match error.path() {
        [list, Step::Index(index), ..] if *list == Step::key(ENTITIES) => *index,
        _ => return error,
    };
    let name = entry(index, NAME).map(|name| format!("{name:?}"));
    let label = name
        .or_else(|| entry(index, UUID))
        .unwrap_or_else(|| format!("number {}", index + 1));
    let named = Error::new(
        error.kind(),
        format_args!("entity {label}: {}", error.cause()),
    );
    error
        .path()
        .iter()
        .rev()
        .cloned()
        .fold(named, Error::within)
}
