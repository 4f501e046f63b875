//! The store as data for a save. `docs/streaming.md` specifies it.

use ferrokit_save::{Error, ErrorKind, Result, Step};
use ferrokit_world::Uuid;
use godot::prelude::*;
use rustc_hash::FxHashSet;

use super::key;
use super::place::Place;
use super::store::{Bundle, Held, Record, Seat, Sleeper, Store};
use crate::runtime::{as_array, as_dictionary, deep_copy};
use crate::save::shared::{check_node_state, check_resource_path, redirected};

const VERSION: i64 = 1;

const FORMAT: &str = "ferrokit_stream";
const ABSENT: &str = "absent";
const LAST_SPAWN: &str = "last_spawn";
const CHUNKS: &str = "chunks";
const FILLED: &str = "filled";
const GROUPS: &str = "groups";
const NODES: &str = "nodes";
const ENTITIES: &str = "entities";
const KEY: &str = "key";
const SCENE: &str = "scene";
const POOLED: &str = "pooled";
const GUEST: &str = "guest";
const PARENT: &str = "parent";
const NAME: &str = "name";
const PLACE: &str = "place";
const STATE: &str = "state";
const ENTITY: &str = "entity";

/// A dictionary of the entries that have a value.
fn entries<const N: usize>(entries: [(&str, Option<Variant>); N]) -> Variant {
    let mut dictionary = VarDictionary::new();
    for (key, value) in entries {
        value.inspect(|value| dictionary.set(key, value));
    }
    dictionary.to_variant()
}

fn list(items: impl Iterator<Item = Variant>) -> Option<Variant> {
    let array = VarArray::from_iter(items);
    (!array.is_empty()).then(|| array.to_variant())
}

/// The game may edit what it gets and what it gave, so neither shares a container with the store.
fn copied(data: &VarDictionary) -> Variant {
    let data = data.to_variant();
    deep_copy(&data).unwrap_or(data)
}

pub(super) fn write(store: &Store) -> VarDictionary {
    let mut chunks = VarDictionary::new();
    for (cell, record) in &store.records {
        chunks.set(key::of_cell(*cell).as_str(), &write_record(record));
    }
    let data = entries([
        (FORMAT, Some(VERSION.to_variant())),
        (
            LAST_SPAWN,
            (store.last_spawn > 0).then(|| store.last_spawn.to_variant()),
        ),
        (ABSENT, list(store.absent.iter().map(ToGodot::to_variant))),
        (CHUNKS, (!chunks.is_empty()).then(|| chunks.to_variant())),
    ]);
    data.to()
}

fn write_record(record: &Record) -> Variant {
    let group = |bundle: &Bundle| {
        entries([
            (NODES, list(bundle.sleepers.iter().map(write_sleeper))),
            (ENTITIES, bundle.entities.as_ref().map(copied)),
        ])
    };
    entries([
        (FILLED, list(record.filled.iter().map(ToGodot::to_variant))),
        (GROUPS, list(record.bundles.values().map(|it| group(it)))),
    ])
}

fn write_sleeper(sleeper: &Sleeper) -> Variant {
    let parent = match &sleeper.seat {
        Seat::Under(parent) => Some(parent.to_variant()),
        Seat::Home | Seat::Guest => None,
    };
    let entity = match sleeper.entity {
        Held::Unchanged => None,
        Held::Despawned => Some(false.to_variant()),
        Held::Saved(uuid) => Some(uuid.to_string().to_variant()),
    };
    entries([
        (KEY, Some(sleeper.key.to_variant())),
        (SCENE, sleeper.scene.as_ref().map(ToGodot::to_variant)),
        (POOLED, sleeper.is_pooled.then(|| true.to_variant())),
        (
            GUEST,
            (sleeper.seat == Seat::Guest).then(|| true.to_variant()),
        ),
        (PARENT, parent),
        (NAME, sleeper.name.as_ref().map(ToGodot::to_variant)),
        (PLACE, sleeper.place.map(Place::to_variant)),
        (
            STATE,
            (!sleeper.state.is_empty()).then(|| copied(&sleeper.state)),
        ),
        (ENTITY, entity),
    ])
}

fn foreign() -> Error {
    Error::invalid_data("the data is not what KitStreamer.to_data gives")
}

fn dictionary(value: &Variant) -> Result<AnyDictionary> {
    as_dictionary(value).ok_or_else(foreign)
}

/// Reads an entry, if it is there.
fn entry<T>(
    of: &AnyDictionary,
    name: &str,
    read: impl FnOnce(&Variant) -> Result<T>,
) -> Result<Option<T>> {
    let value = of.get(&name.to_variant()).map(|it| read(&it));
    value.transpose().map_err(|it| it.within(Step::key(name)))
}

fn items<T>(
    of: &AnyDictionary,
    name: &str,
    mut read: impl FnMut(&Variant) -> Result<T>,
) -> Result<Vec<T>> {
    let read_all = |list: &Variant| {
        let list = as_array(list).ok_or_else(foreign)?;
        let item = |(index, item)| read(&item).map_err(|it| it.within(Step::Index(index)));
        list.iter_shared().enumerate().map(item).collect()
    };
    entry(of, name, read_all).map(Option::unwrap_or_default)
}

fn plain<T: FromGodot>(value: &Variant) -> Result<T> {
    value.try_to_relaxed().map_err(|_| foreign())
}

fn read_key(value: &Variant) -> Result<String> {
    let key: String = plain(value)?;
    match key::is_valid(&key) {
        true => Ok(key),
        false => Err(Error::invalid_data(format_args!(
            "{key:?} names no node of a chunk"
        ))),
    }
}

fn read_copy(value: &Variant) -> Result<VarDictionary> {
    let copy = deep_copy(value).map_err(|why| Error::invalid_data(format_args!("the data {why}")));
    let entries = dictionary(&copy?)?;
    let mut untyped = VarDictionary::new();
    (entries.iter_shared()).for_each(|(key, value)| untyped.set(&key, &value));
    Ok(untyped)
}

/// An empty dictionary is a world in which nothing has changed.
pub(super) fn read(data: &Variant) -> Result<Store> {
    let (data, mut store) = (dictionary(data)?, Store::default());
    match entry(&data, FORMAT, plain::<i64>)? {
        None if data.is_empty() => {}
        Some(VERSION) => {}
        Some(VERSION..) => {
            return Err(Error::new(
                ErrorKind::Newer,
                "the data is from a newer Ferrokit",
            ));
        }
        _ => return Err(foreign()),
    }
    store.absent.extend(items(&data, ABSENT, read_key)?);
    let mut keys = FxHashSet::default();
    entry(&data, CHUNKS, |chunks| {
        for (name, record) in dictionary(chunks)?.iter_shared() {
            let name = read_key(&name)?;
            read_record(&name, &record, &mut store, &mut keys)
                .map_err(|it| it.within(Step::key(&name)))?;
        }
        Ok(())
    })?;
    let numbers = keys
        .iter()
        .chain(&store.absent)
        .filter_map(|it| key::spawn(it));
    let highest = numbers.chain(entry(&data, LAST_SPAWN, plain::<i64>)?).max();
    store.last_spawn = highest.unwrap_or(0).clamp(0, i64::MAX / 2);
    Ok(store)
}

fn read_record(
    name: &str,
    record: &Variant,
    store: &mut Store,
    keys: &mut FxHashSet<String>,
) -> Result<()> {
    let (cell, record) = (key::cell(name).ok_or_else(foreign)?, dictionary(record)?);
    for part in items(&record, FILLED, read_key)? {
        store.records.entry(cell).or_default().filled.insert(part);
    }
    let mut read_unique = |value: &Variant| {
        let sleeper = read_sleeper(&dictionary(value)?)?;
        match keys.insert(sleeper.key.clone()) {
            true => Ok(sleeper),
            false => Err(Error::invalid_data("an earlier node has the same key")),
        }
    };
    let read_group = |group: &Variant| {
        let group = dictionary(group)?;
        Ok(Bundle {
            sleepers: items(&group, NODES, &mut read_unique)?,
            entities: entry(&group, ENTITIES, read_copy)?,
        })
    };
    for bundle in items(&record, GROUPS, read_group)? {
        store.put(cell, bundle);
    }
    Ok(())
}

fn read_sleeper(node: &AnyDictionary) -> Result<Sleeper> {
    let read_scene = |value: &Variant| {
        let path = redirected(&plain::<String>(value)?).to_string();
        check_resource_path(&path).map(|()| path)
    };
    let read_entity = |value: &Variant| match value.get_type() {
        VariantType::BOOL => Ok(Held::Despawned),
        _ => (Uuid::parse_str(&plain::<String>(value)?).map(Held::Saved)).map_err(|_| foreign()),
    };
    let read_state = |value: &Variant| check_node_state(value).and_then(|()| read_copy(value));
    let seat = match (entry(node, PARENT, read_key)?, entry(node, GUEST, plain)?) {
        (Some(parent), _) => Seat::Under(parent),
        (None, Some(true)) => Seat::Guest,
        (None, _) => Seat::Home,
    };
    // A place that is not finite was the node's own, and must not cost the player the save.
    let read_place = |value: &Variant| Ok(Place::from_variant(value));
    Ok(Sleeper {
        key: entry(node, KEY, read_key)?.ok_or_else(foreign)?,
        scene: entry(node, SCENE, read_scene)?,
        is_pooled: entry(node, POOLED, plain)?.unwrap_or(false),
        seat,
        name: entry(node, NAME, plain::<String>)?.filter(|it| !it.is_empty()),
        place: entry(node, PLACE, read_place)?.flatten(),
        state: entry(node, STATE, read_state)?.unwrap_or_default(),
        entity: entry(node, ENTITY, read_entity)?.unwrap_or(Held::Unchanged),
    })
}
