//! From a world to the data of a scene.
//!
//! A [`Sketch`] holds what only the main thread can tell. Joining it with the entities needs no engine.

use std::sync::Arc;

use ferrokit_save::{Error, Result, Step, Value};
use ferrokit_world::level::{LayerEdits, is_mirror};
use ferrokit_world::{ComponentRef, Entity, Hosted, TimerId, TypeKey, World};
use godot::prelude::*;

use super::natives::{self, Natives};
use super::report::in_entity;
use super::spell::{Prepared, Speller, Things};
use super::{COMPONENTS, settings, tiles};
use super::{DESPAWNED_NODES, ENTITIES, FORMAT, LAST_TIMER_ID, OBJECTS, SETTINGS, TILES, VERSION};
use crate::runtime::Misuse;
use crate::save::KitWorldCapture;
use crate::save::shared::Builder;
use crate::world::hosting::{Host, ScriptType};
use crate::world::state::{Holder, Live, Purpose, State};
use crate::world::{entity_node, tile_map};

/// What is wrong with a component's variables, if anything is, inside what is wrong with the call.
type Outcome<T> = std::result::Result<Result<T>, Misuse>;

/// The data of a scene, and the things in it that no file can hold.
pub(super) struct Written {
    pub data: Value,
    pub things: Vec<Variant>,
}

impl Written {
    pub fn into_variant(self) -> Result<Variant> {
        let mut live = Live::default();
        live.things = self.things;
        Builder::new(live).variant(self.data)
    }
}

/// How much of a world is written.
#[derive(Clone, Copy)]
pub(super) enum Extent<'a> {
    World,
    /// These entities, in spawn order, and nothing of the world's own or of its nodes.
    Part(&'a [Entity]),
}

/// A scene without its entities.
struct Sketch {
    before: Vec<(&'static str, Value)>,
    /// The script components of all entities, one after the other.
    scripts: Vec<Prepared>,
    after: Vec<(&'static str, Value)>,
    /// With their keys.
    objects: Vec<(Value, Prepared)>,
    has_marks: bool,
    tiles: LayerEdits,
}

pub(super) fn write(host: &Host, extent: Extent) -> Outcome<Written> {
    entity_node::move_entities(host)?;
    let mut things = Things::default();
    let natives = survey(host, extent, &mut things)?;
    // They come first, since a script's getter may change the world.
    let entities = spell_entities(&*host.world()?, extent, &natives);
    let sketch = Sketch::of(host, extent, &mut things)?;
    let data = sketch.and_then(|sketch| Ok(sketch.join(entities?)));
    Ok(data.map(|data| Written {
        data,
        things: things.list,
    }))
}

/// Like [`write`], but leaves all that it can for later.
pub(super) fn capture(host: &Host) -> Outcome<Gd<KitWorldCapture>> {
    entity_node::move_entities(host)?;
    let mut things = Things::default();
    let natives = survey(host, Extent::World, &mut things)?;
    let contents = host.world()?.contents();
    Ok(Sketch::of(host, Extent::World, &mut things)?.map(|sketch| {
        let draft = move || {
            let entities = contents.read(|world| spell_entities(world, Extent::World, &natives))?;
            Ok(sketch.join(entities))
        };
        let build = |data, things| Written { data, things }.into_variant();
        KitWorldCapture::new(Arc::new(draft), things.list, build)
    }))
}

fn survey(
    host: &Host,
    extent: Extent,
    things: &mut Things,
) -> std::result::Result<Natives, Misuse> {
    if let Extent::Part(entities) = extent {
        return Ok(Natives::of_entities(&*host.world()?, entities, things));
    }
    let mut natives = Natives::of_world(&*host.world()?, things);
    natives.nodes = entity_node::paths(host);
    Ok(natives)
}

fn spell_entities(world: &World, extent: Extent, natives: &Natives) -> Result<Vec<Value>> {
    let entities = extent.entities(world, TypeKey::ANY).into_iter();
    entities.map(|it| natives.entity(world, it)).collect()
}

impl Extent<'_> {
    /// Those of its entities that have a type.
    fn entities(self, world: &World, key: TypeKey) -> Vec<Entity> {
        match self {
            Self::World => Vec::from_iter(
                world
                    .entities_with_disabled(key)
                    .filter(|it| !is_mirror(world, *it)),
            ),
            Self::Part(entities) => {
                Vec::from_iter(entities.iter().copied().filter(|it| world.has(*it, key)))
            }
        }
    }
}

impl Sketch {
    /// This runs the getters of scripts.
    fn of(host: &Host, extent: Extent, things: &mut Things) -> Outcome<Self> {
        let is_whole = matches!(extent, Extent::World);
        let world = host.world()?;
        let mut scripts = Vec::new();
        for entity in extent.entities(&world, ScriptType::ANY) {
            let hosted = world.parts(entity)?.filter_map(|(_, it)| it.hosted());
            scripts.extend(hosted.map(|it| (entity, it.clone())));
        }
        let settings = is_whole.then(|| (SETTINGS, settings::spell(world.settings())));
        let TimerId(last_timer_id) = world.last_timer_id();
        drop(world);
        let despawned = is_whole.then(|| entity_node::despawned_paths(host));
        let despawned = Vec::from_iter(despawned.iter().flatten().map(|it| it.as_str().into()));
        let edits = is_whole.then(|| tile_map::edits(host));

        let mark = scripts.first().map(|(it, _)| ComponentRef::promise(*it));
        let mut state = match read_state(host, extent, &scripts) {
            Ok(state) => state,
            Err(error) => return Ok(Err(error)),
        };
        // A part may refer to any other entity, but a whole world to none that a getter has spawned.
        let is_new = mark.filter(|_| is_whole).map(Entity::spawned_since);
        let uuid_of = |entity| {
            let is_left_out = is_new.as_ref().is_some_and(|it| it(entity));
            host.world()
                .ok()?
                .uuid(entity)
                .ok()
                .filter(|_| !is_left_out)
        };
        let values = Vec::from_iter(
            state
                .holders
                .iter_mut()
                .map(|it| std::mem::take(&mut it.values)),
        );
        let mut speller = Speller::new(&state, &uuid_of, things);
        let mut holders = values.into_iter().enumerate();
        let scripts = holders.by_ref().take(state.component_count);
        let scripts = scripts
            .map(|(index, values)| speller.prepare(index, values))
            .collect();
        let objects = holders
            .map(|(index, values)| (speller.object_key(index), speller.prepare(index, values)));
        let objects = objects.collect();
        let before = [Some((FORMAT, Value::Int(VERSION))), settings];
        let after = [
            (last_timer_id > 0).then_some((LAST_TIMER_ID, Value::Int(last_timer_id))),
            (!despawned.is_empty()).then_some((DESPAWNED_NODES, Value::Array(despawned))),
        ];
        Ok(Ok(Self {
            before: before.into_iter().flatten().collect(),
            scripts,
            after: after.into_iter().flatten().collect(),
            objects,
            has_marks: speller.mark_count > 0,
            tiles: edits.unwrap_or_default(),
        }))
    }

    fn join(&self, mut entities: Vec<Value>) -> Value {
        let (state, mut things) = (State::default(), Things::default());
        let mut speller = Speller::new(&state, &|_| None, &mut things);
        natives::put_scripts(
            &mut entities,
            self.scripts.iter().map(|it| speller.finish(it)),
        );
        let objects = self
            .objects
            .iter()
            .map(|(key, it)| (key.clone(), speller.finish(it)));
        let objects = (OBJECTS, Value::Dictionary(objects.collect()));
        let mut parts = self.before.clone();
        parts.push((ENTITIES, Value::Array(entities)));
        parts.extend_from_slice(&self.after);
        parts.extend((self.has_marks || speller.mark_count > 0).then_some(objects));
        parts.extend((!self.tiles.is_empty()).then(|| (TILES, tiles::spell(&self.tiles))));
        Value::record(parts)
    }
}

fn read_state(host: &Host, extent: Extent, scripts: &[(Entity, Hosted)]) -> Result<State> {
    let state = State::capture(host.id, scripts.iter().map(|it| &it.1), Purpose::Lasting);
    let state = state.map_err(|(at, error)| place(host, extent, scripts[at].0, error))?;
    state.check_chains()?;
    // Without its script it has no variables, and looking at those is quicker than asking.
    let has_script = |holder: &Holder| {
        let mut values = holder.values.iter().flatten();
        values.any(|it| it.value != Value::Nil)
            || (holder.object.try_to::<Gd<Object>>()).is_ok_and(|it| it.get_script().is_some())
    };
    let cause = "a component has lost its script (use remove_component, not set_script)";
    match state.holders[..state.component_count]
        .iter()
        .all(has_script)
    {
        true => Ok(state),
        false => Err(Error::invalid_data(cause)),
    }
}

/// Names the entity in whose component an error lies.
fn place(host: &Host, extent: Extent, entity: Entity, error: Error) -> Error {
    let Ok(world) = host.world() else {
        return error;
    };
    let index = extent
        .entities(&world, TypeKey::ANY)
        .iter()
        .position(|it| *it == entity);
    let (index, uuid) = (
        index.unwrap_or_default(),
        world.uuid(entity).map(|it| it.to_string()),
    );
    let way = [
        Step::key(ENTITIES),
        Step::Index(index),
        Step::key(COMPONENTS),
    ];
    in_entity(
        &error.within_all(way),
        index,
        world.name(entity).ok(),
        uuid.as_deref().ok(),
    )
}
