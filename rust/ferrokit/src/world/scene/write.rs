//! From a world to the data of a scene.

use ferrokit_save::{Error, Result, Step, Value};
use ferrokit_world::declare::ValueType;
use ferrokit_world::level::is_mirror;
use ferrokit_world::{
    AnyComponent, Class, Entity, Template, TimerId, Transform, TypeKey, Uuid, World,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::family::Kinship;
use super::fields::{self, Fields};
use super::report::in_entity;
use super::spell::Speller;
use super::timers::Progress;
use super::{COMPONENTS, ENTITIES, FORMAT, NAME, NODE, OBJECTS, SETTINGS, TILES, UUID, VERSION};
use super::{DESPAWNED_NODES, ENABLED, LAST_TIMER_ID, PARENT, numbers, settings, tiles};
use crate::runtime::Misuse;
use crate::save::shared::{Builder, Reader, project_path};
use crate::world::hosting::value::{from_asset, plain_to_variant};
use crate::world::hosting::{Host, data_script};
use crate::world::state::{Live, Purpose, State};
use crate::world::{entity_node, tile_map};

/// The data of a scene, and the things in it that no file can hold.
pub(super) struct Written {
    pub data: Value,
    pub builder: Builder<Live>,
}

impl Written {
    pub fn into_variant(mut self) -> Result<Variant> {
        self.builder.variant(self.data)
    }
}

/// A copy of an entity, since a script's getter may change the world.
struct Copied {
    entity: Entity,
    name: String,
    uuid: Uuid,
    kinship: Kinship,
    components: Vec<Template>,
    /// Of the components that have any, by their indices.
    progress: Vec<(usize, Progress)>,
}

/// Who gets the data.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Receiver {
    File,
    /// Each entity becomes a variant at once, so that a large world is not in memory twice.
    Game,
}

/// How much of a world is written.
#[derive(Clone, Copy)]
pub(super) enum Extent<'a> {
    World,
    /// These entities, in spawn order, and nothing of the world's own or of its nodes.
    Part(&'a [Entity]),
}

/// Gives what is wrong with a component's variables, if anything is.
pub(super) fn write(
    host: &Host,
    extent: Extent,
    receiver: Receiver,
) -> std::result::Result<Result<Written>, Misuse> {
    entity_node::move_entities(host)?;
    let world = host.world()?;
    let is_whole = matches!(extent, Extent::World);
    let entities = match extent {
        Extent::World => {
            let all = world.entities_with_disabled(TypeKey::ANY);
            copy_entities(&world, all.filter(|it| !is_mirror(&world, *it)))?
        }
        Extent::Part(entities) => copy_entities(
            &world,
            entities.iter().copied().filter(|it| world.contains(*it)),
        )?,
    };
    let settings = is_whole.then(|| (SETTINGS, settings::spell(world.settings())));
    let TimerId(last_timer_id) = world.last_timer_id();
    drop(world);
    let despawned = is_whole.then(|| entity_node::despawned_paths(host));
    let own = FxHashMap::from_iter(entities.iter().map(|it| (it.entity, it.uuid)));
    // A whole world may refer to its mirrored entities too, and a part to any other.
    let uuid_of = |entity| {
        own.get(&entity).copied().or_else(|| {
            let world = host.world().ok()?;
            (world.uuid(entity).ok()).filter(|_| !is_whole || is_mirror(&world, entity))
        })
    };
    let edits = is_whole
        .then(|| tile_map::edits(host))
        .filter(|it| !it.is_empty());
    let scripts = entities.iter().enumerate().flat_map(|(index, entity)| {
        entity
            .components
            .iter()
            .filter_map(move |template| match template {
                Template::Hosted(hosted) => Some((index, hosted)),
                Template::Native(_) => None,
            })
    });
    let (owners, objects): (Vec<_>, Vec<_>) = scripts.unzip();
    let state =
        State::capture(host.id, objects.into_iter(), Purpose::Lasting).map_err(|(at, error)| {
            let way = [
                Step::key(ENTITIES),
                Step::Index(owners[at]),
                Step::key(COMPONENTS),
            ];
            let Copied { name, uuid, .. } = &entities[owners[at]];
            in_entity(
                &error.within_all(way),
                owners[at],
                Some(name),
                Some(&uuid.to_string()),
            )
        });
    Ok(state.and_then(|state| {
        state.check_chains()?;
        let mut writer = Writer {
            host,
            speller: Speller::new(&state, &uuid_of),
            names_nodes: is_whole,
            reader: Reader::new(Live::default()),
            classes: FxHashMap::default(),
            next_script: 0,
        };
        let entities = entities
            .iter()
            .map(|it| match (writer.entity(it)?, receiver) {
                (data, Receiver::File) => Ok(data),
                (data, Receiver::Game) => writer.speller.built(data),
            })
            .collect::<Result<_>>()?;
        let mut speller = writer.speller;
        let objects = state.component_count..state.holders.len();
        let objects = objects
            .map(|index| (speller.object_key(index), speller.holder(index)))
            .collect();
        let last_timer_id =
            (last_timer_id > 0).then_some((LAST_TIMER_ID, Value::Int(last_timer_id)));
        let despawned = Vec::from_iter(despawned.iter().flatten().map(|it| it.as_str().into()));
        let despawned =
            (!despawned.is_empty()).then_some((DESPAWNED_NODES, Value::Array(despawned)));
        let objects = (speller.mark_count > 0).then_some((OBJECTS, Value::Dictionary(objects)));
        let parts = [
            Some((FORMAT, Value::Int(VERSION))),
            settings,
            Some((ENTITIES, Value::Array(entities))),
            last_timer_id,
            despawned,
            objects,
            edits.map(|it| (TILES, tiles::spell(&it))),
        ];
        Ok(Written {
            data: Value::record(parts.into_iter().flatten()),
            builder: speller.builder,
        })
    }))
}

fn copy_entities(
    world: &World,
    entities: impl Iterator<Item = Entity>,
) -> ferrokit_world::Result<Vec<Copied>> {
    let copy = |entity| {
        let mut components = vec![world.transform(entity)?.into()];
        let (timers, mut progress) = (Vec::from_iter(world.timers(entity)), Vec::new());
        for (component, part) in world.parts(entity)? {
            let own = Progress::of(world, component, &timers);
            progress.extend((!own.is_empty()).then_some((components.len(), own)));
            components.push(match part.hosted() {
                Some(hosted) => Template::Hosted(hosted.clone()),
                None => Template::Native(world.read(component)?.boxed()),
            });
        }
        let (name, uuid) = (world.name(entity)?.to_owned(), world.uuid(entity)?);
        Ok(Copied {
            entity,
            name,
            uuid,
            kinship: Kinship::of(world, entity)?,
            components,
            progress,
        })
    };
    entities.map(copy).collect()
}

struct Writer<'a> {
    host: &'a Host,
    speller: Speller<'a>,
    /// Whether an entity says which node has it.
    names_nodes: bool,
    reader: Reader<Live>,
    classes: FxHashMap<TypeKey, ClassSpelling>,
    /// The holder of the next script component.
    next_script: usize,
}

/// What is the same for all components of a class.
struct ClassSpelling {
    name: Value,
    fields: Fields,
    /// Ferrokit's defaults are part of the format. A game may change its own in the next patch.
    defaults: Option<Box<dyn AnyComponent>>,
}

impl ClassSpelling {
    fn of(class: &'static Class, speller: &mut Speller) -> Self {
        let is_built_in = class
            .name
            .strip_prefix("Kit")
            .is_some_and(|it| it.starts_with(char::is_uppercase));
        Self {
            name: data_script(class)
                .map_or_else(|| class.name.into(), |it| speller.component_class(&it)),
            fields: fields::of(class),
            defaults: (is_built_in && !class.is_data()).then(|| class.instantiate()),
        }
    }
}

impl Writer<'_> {
    fn entity(&mut self, copied: &Copied) -> Result<Value> {
        let (parent, local) = copied.kinship.parent.unzip();
        let component = |template: &Template| match template {
            Template::Native(component) => self.native(&**component, local),
            Template::Hosted(hosted) => {
                let object = from_asset(&hosted.object).try_to::<Gd<Object>>();
                if !object.is_ok_and(|it| it.get_script().is_some()) {
                    let cause =
                        "a component has lost its script (use remove_component, not set_script)";
                    return Err(Error::invalid_data(cause));
                }
                self.next_script += 1;
                Ok(self.speller.holder(self.next_script - 1))
            }
        };
        let mut components: Vec<_> = copied
            .components
            .iter()
            .map(component)
            .collect::<Result<_>>()?;
        for (index, progress) in &copied.progress {
            progress.spell(&mut components[*index]);
        }
        let parts = [
            (!copied.name.is_empty()).then(|| (NAME, copied.name.as_str().into())),
            Some((UUID, self.speller.entity(copied.entity))),
            (self
                .names_nodes
                .then(|| entity_node::path_of(self.host, copied.entity))
                .flatten())
            .map(|path| (NODE, path.as_str().into())),
            parent.map(|it| (PARENT, self.speller.entity(it))),
            (!copied.kinship.is_enabled).then_some((ENABLED, Value::Bool(false))),
            Some((COMPONENTS, Value::Array(components))),
        ];
        Ok(Value::record(parts.into_iter().flatten()))
    }

    /// `local` is the transform of its entity relative to the parent, if that has one.
    fn native(&mut self, component: &dyn AnyComponent, local: Option<Transform>) -> Result<Value> {
        use ferrokit_world::Value as Field;

        let class = component.dyn_class();
        let class = self
            .classes
            .entry(class.key())
            .or_insert_with(|| ClassSpelling::of(class, &mut self.speller));
        let mut fields = Vec::new();
        for (index, field, declared) in &class.fields {
            let value = match (component.dyn_class().absolute_twin(*index), local) {
                (None, _) => component.field(*index),
                (Some(twin), Some(local)) => local.field(twin),
                (Some(_), None) => continue,
            };
            // A local field that is left out would follow from its twin, if that is written.
            let is_default = |it: &dyn AnyComponent| {
                let default = it.field(*index);
                is_same(&default, &value) && is_same(&default, &component.field(*index))
            };
            if class.defaults.as_deref().is_some_and(is_default) {
                continue;
            }
            let data = match value {
                Field::Float(number) if field.value_type == ValueType::Float => {
                    numbers::shortest(number as f32)
                }
                Field::Entity(Some(entity)) => self.speller.entity(entity),
                Field::Asset(asset) => match from_asset(&asset).try_to::<Gd<Resource>>() {
                    Ok(resource) => project_path(&resource).map_or_else(
                        || self.speller.as_it_is(resource.to_variant()),
                        Value::String,
                    ),
                    Err(_) => Value::Nil,
                },
                plain => {
                    let value = self.reader.read_alone(&plain_to_variant(&plain), 0)?;
                    self.speller.declared(&value, declared)
                }
            };
            fields.push((field.name.into(), data));
        }
        Ok(Value::Dictionary(vec![(
            class.name.clone(),
            Value::Dictionary(fields),
        )]))
    }
}

/// Unlike `==`, this tells 0 from -0, as a checksum does.
fn is_same(a: &ferrokit_world::Value, b: &ferrokit_world::Value) -> bool {
    use ferrokit_world::Value::{Float, Vector};
    match (a, b) {
        (Float(a), Float(b)) => a.to_bits() == b.to_bits(),
        (Vector(a), Vector(b)) => a.to_array().map(f32::to_bits) == b.to_array().map(f32::to_bits),
        _ => a == b,
    }
}
