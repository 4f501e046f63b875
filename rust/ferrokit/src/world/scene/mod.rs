//! The lasting format of a world: scene files, and data for a save slot.
//!
//! `docs/scene-files.md` specifies it. Both have the same data, which is a save's [`Value`] here.
//! `write`, `natives` and `spell` make it. `read` and `values` turn it into a plan, which `load` carries
//! out, `gradual` over several frames, or `part` for an addition to the world.

mod data;
mod directory;
mod dormant;
mod family;
mod fields;
mod file;
mod given;
mod gradual;
mod load;
mod marks;
mod mistakes;
mod natives;
mod numbers;
mod pace;
mod part;
mod plan;
mod read;
mod report;
mod settings;
mod spell;
mod staged;
mod tiles;
mod timers;
mod values;
mod variables;
mod versions;
mod write;

use ferrokit_save::text;
use godot::prelude::*;

pub(super) use self::dormant::{uuids_in, write_part};
use self::mistakes::Mistakes;
pub(super) use self::part::wake_part;
use self::report::{name_entity, summarize};
use self::write::Extent;
use super::KitWorld2D;
use super::state::Live;
use crate::runtime::{Misuse, UNTANGLE};
use crate::save::shared::{loaded, saved, to_value};
use crate::save::{KitSaveResult, KitWorldCapture};

/// The version that is written. Every earlier one is read too.
const VERSION: i64 = 2;

// The keys of a scene, and then those of an entity.
const FORMAT: &str = "ferrokit_scene";
const SETTINGS: &str = "settings";
const ENTITIES: &str = "entities";
const OBJECTS: &str = "objects";
const TILES: &str = "tiles";
const LAST_TIMER_ID: &str = "last_timer_id";
const DESPAWNED_NODES: &str = "despawned_nodes";
const CELLS: &str = "cells";
const NAME: &str = "name";
const UUID: &str = "uuid";
const NODE: &str = "node";
const PARENT: &str = "parent";
const ENABLED: &str = "enabled";
const COMPONENTS: &str = "components";

#[godot_api(secondary)]
impl KitWorld2D {
    /// The world's settings and entities as plain dictionaries and arrays, for a save slot. Unlike a
    /// snapshot, later versions of the game and of Ferrokit can read it.
    ///
    /// It holds the variables of scripts and the objects in them. A script without a `class_name`,
    /// or a texture without a file, stays in it as an object: [method from_data] takes that, but a
    /// save refuses it.
    #[func(gd_self)]
    fn to_data(this: Gd<Self>) -> VarDictionary {
        Self::call(this, "to_data", |host| {
            let written = host.callback(|| write::write(host, Extent::World))?;
            let data = written.and_then(write::Written::into_variant);
            Ok(data.map_err(|error| Misuse::new(error, UNTANGLE))?.to())
        })
        .unwrap_or_default()
    }

    /// The world as it is now, for a save's data in place of [method to_data]. It takes about as long
    /// as [method snapshot], and [method KitSaveSubsystem.save_async] does the rest in the background.
    #[func(gd_self)]
    fn capture_data(this: Gd<Self>) -> Option<Gd<KitWorldCapture>> {
        Self::call(this, "capture_data", |host| {
            let capture = host.callback(|| write::capture(host))?;
            capture.map_err(|error| Misuse::new(error, UNTANGLE))
        })
    }

    /// Replaces the entities with those that [method to_data] gave. After a failure the world is as
    /// it was.
    ///
    /// What no longer fits the game, such as a variable that a patch has removed, is left out. The
    /// result is then still `ok`, its `message` says so, and its `data` has a line for each part.
    ///
    /// Old behaviours get `_on_destroy`, and new ones `_on_create` once every entity exists. A
    /// [KitEntity2D] gets its saved entity, or keeps its own if it has none in the data. One
    /// whose entity had been despawned loses it again. It cannot
    /// be called from inside a callback of the world.
    #[func(gd_self)]
    fn from_data(this: Gd<Self>, data: Variant) -> Option<Gd<KitSaveResult>> {
        Self::call(this, "from_data", |host| {
            host.require_idle()?;
            let mistakes = Mistakes::left_out();
            let outcome = match given::convert_at_once(&data) {
                Err(error) => Err(error),
                Ok((data, live)) => load::load(host, &data, live, &mistakes)?
                    .map(|()| summarize(mistakes.into_list(), &data))
                    .map_err(|error| name_entity(error, &data)),
            };
            Ok(loaded(&"data".into(), outcome))
        })
    }

    /// Writes what [method to_data] gives to a `.yaml`, `.yml` or `.json` file that a person can
    /// edit. If that fails or is cut short, an earlier file stays whole.
    #[func(gd_self)]
    fn save_scene(this: Gd<Self>, path: GString) -> Option<Gd<KitSaveResult>> {
        Self::call(this, "save_scene", |host| {
            let written = host.callback(|| write::write(host, Extent::World))?;
            let outcome = file::syntax(&path).and_then(|syntax| {
                let mut written = written?;
                let mut data = std::mem::take(&mut written.data);
                // A save's rules name the resources among those things, and refuse the rest.
                if !written.things.is_empty() {
                    written.data = data.clone();
                    let value = written.into_variant().and_then(|it| to_value(&it));
                    data = value.map_err(|error| name_entity(error, &data))?;
                }
                let bytes =
                    text::encode(&data, syntax).map_err(|error| name_entity(error, &data))?;
                file::write(&path, &bytes)
            });
            Ok(saved(&path, outcome))
        })
    }

    /// Like [method from_data], for a scene file, but any mistake in it is a failure. Its `message`
    /// names the line and the entity.
    #[func(gd_self)]
    fn load_scene(this: Gd<Self>, path: GString) -> Option<Gd<KitSaveResult>> {
        Self::call(this, "load_scene", |host| {
            host.require_idle()?;
            let mistakes = Mistakes::refused();
            let outcome = match file::open(&path) {
                Err(error) => Err(error),
                Ok((data, bytes, syntax)) => load::load(host, &data, Live::default(), &mistakes)?
                    .map(|()| summarize(mistakes.into_list(), &data))
                    .map_err(|error| text::place(name_entity(error, &data), &bytes, syntax)),
            };
            Ok(loaded(&path, outcome))
        })
    }
}
