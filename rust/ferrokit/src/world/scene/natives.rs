//! How entities and their declared components are written. Once [`Natives`] has asked the engine
//! about the classes and the resources in them, any thread can do that.

use ferrokit_save::{Entries, Error, Result, Value};
use ferrokit_world::declare::ValueType;
use ferrokit_world::level::is_mirror;
use ferrokit_world::{AnyComponent, Class, Component, Entity, Part, Transform, TypeKey, World};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::fields::{self, Fields};
use super::numbers::shortest;
use super::spell::{self, Things};
use super::timers::Progress;
use super::{COMPONENTS, ENABLED, NAME, NODE, PARENT, UUID};
use crate::save::shared::project_path;
use crate::world::hosting::data_script;
use crate::world::hosting::value::from_asset;
use crate::world::state::Declared;

type Field = ferrokit_world::Value;

pub(super) struct Natives {
    classes: FxHashMap<TypeKey, ClassSpelling>,
    /// By their ids.
    assets: FxHashMap<u64, Value>,
    /// The paths of the nodes that have entities.
    pub nodes: FxHashMap<Entity, String>,
}

/// What is the same for all components of a class.
struct ClassSpelling {
    class: &'static Class,
    name: Value,
    fields: Fields,
    /// Ferrokit's defaults are part of the format. A game may change its own in the next patch.
    defaults: Option<Box<dyn AnyComponent>>,
}

impl Natives {
    /// For the entities that mirror no node.
    pub fn of_world(world: &World, things: &mut Things) -> Self {
        let mut natives = Self::new(things);
        for (class, parts) in world.columns.by_class() {
            let assets = Vec::from_iter(asset_fields(class));
            let mut is_noted = false;
            for (slot, part) in parts {
                let is_written = || !is_mirror(world, world.entities.at(slot));
                if !is_noted && is_written() {
                    natives.note_class(class, things);
                    is_noted = true;
                }
                if is_noted && assets.is_empty() {
                    break;
                }
                assets
                    .iter()
                    .for_each(|it| natives.note_asset(part, *it, is_written, things));
            }
        }
        natives
    }

    pub fn of_entities(world: &World, entities: &[Entity], things: &mut Things) -> Self {
        let mut natives = Self::new(things);
        for (_, part) in entities
            .iter()
            .filter_map(|it| world.parts(*it).ok())
            .flatten()
        {
            if let Some(class) = part.class() {
                natives.note_class(class, things);
                asset_fields(class).for_each(|it| natives.note_asset(part, it, || true, things));
            }
        }
        natives
    }

    fn new(things: &mut Things) -> Self {
        let mut natives = Self {
            classes: FxHashMap::default(),
            assets: FxHashMap::default(),
            nodes: FxHashMap::default(),
        };
        natives.note_class(Transform::class(), things);
        natives
    }

    fn note_class(&mut self, class: &'static Class, things: &mut Things) {
        self.classes.entry(class.key()).or_insert_with(|| {
            let is_built_in = (class.name.strip_prefix("Kit"))
                .is_some_and(|it| it.starts_with(char::is_uppercase));
            ClassSpelling {
                class,
                name: data_script(class)
                    .map_or_else(|| class.name.into(), |it| things.component_class(&it)),
                fields: fields::of(class),
                defaults: (is_built_in && !class.is_data()).then(|| class.instantiate()),
            }
        });
    }

    fn note_asset(
        &mut self,
        part: Part,
        field: usize,
        is_written: impl Fn() -> bool,
        things: &mut Things,
    ) {
        if let Some(Field::Asset(asset)) = part.field(field)
            && asset.id() != 0
            && !self.assets.contains_key(&asset.id())
            && is_written()
        {
            let spell = |it: Gd<Resource>| {
                project_path(&it).map_or_else(|| things.as_it_is(it.to_variant()), Value::String)
            };
            let data = from_asset(&asset).try_to().map(spell).unwrap_or_default();
            self.assets.insert(asset.id(), data);
        }
    }

    /// An entity, with a place for each of its script components, which [`put_scripts`] fills.
    pub fn entity(&self, world: &World, entity: Entity) -> Result<Value> {
        let is_known = |part: Part| {
            part.class().is_none_or(|it| {
                self.classes
                    .get(&it.key())
                    .is_some_and(|known| std::ptr::eq(known.class, it))
            })
        };
        if !world
            .parts(entity)
            .into_iter()
            .flatten()
            .all(|(_, part)| is_known(part))
        {
            return Err(Error::invalid_data(
                "a KitData script was edited since the capture",
            ));
        }
        self.spell(world, entity).map_err(Error::invalid_data)
    }

    fn spell(&self, world: &World, entity: Entity) -> ferrokit_world::Result<Value> {
        let (parent, timers) = (world.parent(entity)?, Vec::from_iter(world.timers(entity)));
        let local = parent.map(|_| world.local_transform(entity)).transpose()?;
        let mut components = vec![self.component(world, &world.transform(entity)?, local)];
        for (component, part) in world.parts(entity)? {
            let mut data = match part.hosted() {
                Some(_) => Value::Dictionary(vec![(Value::Nil, Value::Dictionary(Vec::new()))]),
                None => self.component(world, &*world.read(component)?, local),
            };
            Progress::of(world, component, &timers).spell(&mut data);
            components.push(data);
        }
        let name = world.name(entity)?;
        let parts = [
            (!name.is_empty()).then(|| (NAME, name.into())),
            Some((UUID, reference(world, entity))),
            self.nodes
                .get(&entity)
                .map(|path| (NODE, path.as_str().into())),
            parent.map(|it| (PARENT, reference(world, it))),
            (!world.is_enabled(entity)?).then_some((ENABLED, Value::Bool(false))),
            Some((COMPONENTS, Value::Array(components))),
        ];
        Ok(Value::record(parts.into_iter().flatten()))
    }

    /// `local` is the transform of its entity relative to the parent, if that has one.
    fn component(
        &self,
        world: &World,
        component: &dyn AnyComponent,
        local: Option<Transform>,
    ) -> Value {
        let class = &self.classes[&component.dyn_class().key()];
        let mut fields = Vec::new();
        for (index, field, declared) in &class.fields {
            let value = match (class.class.absolute_twin(*index), local) {
                (None, _) => component.field(*index),
                (Some(twin), Some(local)) => local.field(twin),
                (Some(_), None) => continue,
            };
            // A local field that is left out would follow from its twin, if that is written.
            let is_default = |it: &dyn AnyComponent| {
                let default = it.field(*index);
                is_same(&default, &value) && is_same(&default, &component.field(*index))
            };
            if !class.defaults.as_deref().is_some_and(is_default) {
                fields.push((
                    field.name.into(),
                    self.field(world, value, field.value_type, declared),
                ));
            }
        }
        Value::Dictionary(vec![(class.name.clone(), Value::Dictionary(fields))])
    }

    fn field(&self, world: &World, value: Field, of: ValueType, declared: &Declared) -> Value {
        let list = |numbers: &[f32]| Value::Array(numbers.iter().copied().map(shortest).collect());
        match value {
            Field::Nil | Field::Entity(None) => Value::Nil,
            Field::Bool(flag) => Value::Bool(flag),
            Field::Int(number) => {
                spell::constant(&Value::Int(number), declared).unwrap_or(Value::Int(number))
            }
            Field::Float(number) if of == ValueType::Float => shortest(number as f32),
            Field::Float(number) => Value::Float(number),
            Field::Vector(vector) => list(&vector.to_array()),
            Field::IntVector(vector) => {
                Value::Array(vector.to_array().map(|it| Value::Int(it.into())).into())
            }
            Field::Vector3(vector) => list(&vector.to_array()),
            Field::Color(color) => list(&color.0),
            Field::Text(text) => Value::String(text.into()),
            Field::Points(points) => {
                Value::Array(points.iter().map(|it| list(&it.to_array())).collect())
            }
            Field::Entity(Some(entity)) => reference(world, entity),
            Field::Asset(asset) => self.assets.get(&asset.id()).cloned().unwrap_or_default(),
        }
    }
}

/// Puts the script components, each as `Class: {variables}`, into their places in the entities.
pub(super) fn put_scripts(entities: &mut [Value], mut scripts: impl Iterator<Item = Value>) {
    let lists = entities.iter_mut().filter_map(|entity| match entity {
        Value::Dictionary(parts) => match parts.last_mut() {
            Some((_, Value::Array(components))) => Some(components),
            _ => None,
        },
        _ => None,
    });
    for component in lists.flatten() {
        if let Some((Value::Nil, progress)) = class_and_fields(component) {
            let (progress, mut script) =
                (std::mem::take(progress), scripts.next().unwrap_or_default());
            if let Some((_, fields)) = class_and_fields(&mut script) {
                fields.extend(progress);
            }
            *component = script;
        }
    }
}

fn class_and_fields(component: &mut Value) -> Option<(&Value, &mut Entries)> {
    match component {
        Value::Dictionary(entries) => match &mut entries[..] {
            [(class, Value::Dictionary(fields))] => Some((class, fields)),
            _ => None,
        },
        _ => None,
    }
}

fn asset_fields(class: &'static Class) -> impl Iterator<Item = usize> {
    let fields = class.public_fields();
    fields
        .filter(|(_, it)| it.value_type == ValueType::Asset)
        .map(|(index, _)| index)
}

/// Null for an entity that is gone.
fn reference(world: &World, entity: Entity) -> Value {
    world.uuid(entity).map(spell::uuid).unwrap_or_default()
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
