//! The entities of a scene, ready to be spawned.

use std::rc::Rc;

use ferrokit_save::{Error, Result};
use ferrokit_world::{
    Class, Component, Entity, Settings, Template, Transform, Uuid, Value, Vec2, World,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::data::Within;
use super::scripts::Layout;
use super::{COMPONENTS, ENTITIES, UUID};

#[derive(Default)]
pub(super) struct Plan {
    pub settings: Option<Settings>,
    pub entities: Vec<Planned>,
    pub directory: Directory,
}

#[derive(Default)]
pub(super) struct Planned {
    pub name: String,
    pub uuid: Option<Uuid>,
    pub node: Option<NodePath>,
    pub components: Vec<Template>,
    pub native_links: Vec<NativeLink>,
    pub script_links: Vec<ScriptLink>,
}

/// A field of a declared component that names an entity, and so is set once all of them exist.
pub(super) struct NativeLink {
    /// An index into the entity's components.
    pub component: usize,
    pub class: &'static Class,
    pub field: usize,
    pub target: String,
}

/// Like [`NativeLink`], for a script's variable.
pub(super) struct ScriptLink {
    pub component: usize,
    pub class: String,
    pub object: Gd<Object>,
    pub layout: Rc<Layout>,
    pub field: usize,
    pub data: Variant,
}

/// Finds a scene's entities by UUID or by name.
#[derive(Default)]
pub(super) struct Directory {
    by_uuid: FxHashMap<Uuid, usize>,
    /// `None` for a name that several have.
    by_name: FxHashMap<String, Option<usize>>,
}

impl Directory {
    pub fn of(entities: &[Planned]) -> Result<Self> {
        let mut directory = Self::default();
        for (index, Planned { name, uuid, .. }) in entities.iter().enumerate() {
            if uuid.is_some_and(|uuid| directory.by_uuid.insert(uuid, index).is_some()) {
                let error =
                    Error::invalid_data("an earlier entity has the same UUID (a copy needs none)");
                return Err(error).under(UUID).at_index(index).under(ENTITIES);
            }
            if !name.is_empty() {
                directory
                    .by_name
                    .entry(name.clone())
                    .and_modify(|it| *it = None)
                    .or_insert(Some(index));
            }
        }
        Ok(directory)
    }

    fn find(&self, target: &str) -> Result<usize> {
        let by_uuid = Uuid::parse_str(target)
            .ok()
            .and_then(|it| self.by_uuid.get(&it));
        let cause = match (by_uuid, self.by_name.get(target)) {
            (Some(index), _) | (_, Some(Some(index))) => return Ok(*index),
            (_, Some(None)) => format!("several entities are named {target:?}, so use a UUID"),
            (_, None) => format!("no entity of the scene has the UUID or name {target:?}"),
        };
        Err(Error::invalid_data(cause))
    }
}

impl Plan {
    /// Builds the scene in a world of its own, to meet whatever a real one would refuse.
    pub fn rehearse(&self) -> Result<()> {
        self.spawn(&mut World::new())?;
        self.script_values(&|_| Variant::nil()).map(drop)
    }

    /// Adds the entities to a world, all but the [script values](Self::script_values). Runs no script.
    pub fn spawn(&self, world: &mut World) -> Result<Vec<Entity>> {
        if let Some(settings) = self.settings {
            world.set_settings(settings).map_err(Error::invalid_data)?;
        }
        let entities = self.each(|_, planned| planned.spawn(world))?;
        self.each(|index, planned| {
            planned.native_links.iter().try_for_each(|link| {
                let linked = (self.directory.find(&link.target)).and_then(|target| {
                    planned
                        .link(world, entities[index], link, entities[target])
                        .map_err(Error::invalid_data)
                });
                in_field(
                    linked,
                    link.component,
                    link.class.name,
                    link.class.fields[link.field].name,
                )
            })
        })?;
        Ok(entities)
    }

    /// The values of the script variables that hold entities, given the object for each entity's index.
    pub fn script_values(
        &self,
        object: &dyn Fn(usize) -> Variant,
    ) -> Result<Vec<(&ScriptLink, Variant)>> {
        let find = |target: &str| self.directory.find(target).map(object);
        let values = self.each(|_, planned| {
            let values = planned.script_links.iter().map(|link| {
                let value = link.layout.kinds[link.field].read(&link.data, &find);
                Ok((
                    link,
                    in_field(
                        value,
                        link.component,
                        &link.class,
                        &link.layout.names[link.field],
                    )?,
                ))
            });
            values.collect::<Result<Vec<_>>>()
        })?;
        Ok(values.into_iter().flatten().collect())
    }

    fn each<'a, T>(
        &'a self,
        mut act: impl FnMut(usize, &'a Planned) -> Result<T>,
    ) -> Result<Vec<T>> {
        let entities = self.entities.iter().enumerate();
        entities
            .map(|(index, it)| {
                act(index, it)
                    .under(COMPONENTS)
                    .at_index(index)
                    .under(ENTITIES)
            })
            .collect()
    }
}

impl Planned {
    fn spawn(&self, world: &mut World) -> Result<Entity> {
        let uuid = self.uuid.filter(|uuid| world.find_by_uuid(*uuid).is_none());
        let spawned = match uuid {
            Some(uuid) => world.spawn_with_uuid(&self.components, uuid),
            None => world.spawn(&self.components, Vec2::ZERO),
        };
        let named = spawned.and_then(|entity| world.set_name(entity, &self.name).map(|()| entity));
        named.or_else(|error| {
            let is_refused = |last: &usize| {
                World::new()
                    .spawn(&self.components[..=*last], Vec2::ZERO)
                    .is_err()
            };
            let culprit = (0..self.components.len())
                .find(is_refused)
                .unwrap_or_default();
            Err(Error::invalid_data(error)).at_index(culprit)
        })
    }

    fn link(
        &self,
        world: &mut World,
        entity: Entity,
        link: &NativeLink,
        target: Entity,
    ) -> ferrokit_world::Result<()> {
        // A transform is none of an entity's parts.
        let is_part = |it: &&Template| !matches!(it, Template::Native(it) if it.dyn_class() == Transform::class());
        let position = self.components[..link.component]
            .iter()
            .filter(is_part)
            .count();
        let part = world
            .parts(entity)?
            .nth(position)
            .map(|(component, _)| component);
        let component = part.ok_or(ferrokit_world::Error::RemovedComponent)?;
        world.set_field(component, link.field, Value::Entity(Some(target)))
    }
}

fn in_field<T>(result: Result<T>, component: usize, class: &str, field: &str) -> Result<T> {
    result.under(field).under(class).at_index(component)
}
