//! The entities of a scene, ready to be spawned.

use ferrokit_save::{Error, Result, Step, Text};
use ferrokit_world::level::LayerEdits;
use ferrokit_world::{
    Class, Component, ComponentRef, Entity, Joint, Settings, Template, TimerId, Transform, Uuid,
    Value, Vec2, World,
};
use godot::prelude::*;

use super::family::{self, Family};
use super::mistakes::Mistakes;
use super::pace::{self, Pace};
use super::timers::Progress;
use super::{COMPONENTS, ENTITIES};

pub(super) struct Plan {
    pub settings: Option<Settings>,
    pub entities: Vec<Planned>,
    /// The entities that it refers to beside its own.
    pub outside: Vec<Uuid>,
    pub tiles: LayerEdits,
    /// Whether it is of a version that names parents.
    pub has_parents: bool,
    pub last_timer_id: TimerId,
    pub despawned_nodes: Vec<NodePath>,
}

#[derive(Default)]
pub(super) struct Planned {
    pub name: Text,
    pub uuid: Option<Uuid>,
    pub node: Option<NodePath>,
    pub family: Family,
    pub components: Vec<Template>,
    /// The index of each component in the data, which may have more.
    pub places: Vec<usize>,
    pub links: Vec<Link>,
    /// Of the components that have any, by their indices in the data.
    pub progress: Vec<(usize, Progress)>,
    /// Once it is spawned, its scripts whose `_on_create` had run before it was saved.
    pub created: Vec<ComponentRef>,
}

/// A field of a declared component that names an entity, and so is set once all of them exist.
pub(super) struct Link {
    /// The component's index in the data.
    pub place: usize,
    pub class: &'static Class,
    pub field: usize,
    /// An index into the plan's entities, and then into those outside it.
    pub target: usize,
}

fn is_transform(template: &Template) -> bool {
    template.class() == Some(Transform::class())
}

impl Plan {
    /// Makes it a plan for more entities in a world that otherwise stays as it is.
    pub fn make_addition(&mut self, offset: Vec2, keeps_uuids: bool) -> Result<()> {
        self.settings = None;
        for (index, planned) in self.entities.iter_mut().enumerate() {
            planned.uuid = planned.uuid.filter(|_| keeps_uuids);
            planned.family.offset = offset;
            if offset != Vec2::ZERO {
                let way = || [Step::key(ENTITIES), Step::Index(index)];
                (planned.shift(offset)).map_err(|it| Error::invalid_data(it).within_all(way()))?;
            }
        }
        Ok(())
    }

    /// Adds the entities to a world, and runs no script. What the world refuses is a mistake, and
    /// leaves the plan if it is forgiven. It gives them, and then those outside it that are there.
    pub fn spawn(&mut self, world: &mut World, mistakes: &Mistakes) -> Result<Vec<Option<Entity>>> {
        pace::at_once(async |pace| self.spawn_paced(world, mistakes, pace).await)
    }

    /// Like [`spawn`](Self::spawn), for a world that nothing else uses meanwhile.
    pub async fn spawn_paced(
        &mut self,
        world: &mut World,
        mistakes: &Mistakes,
        pace: &Pace,
    ) -> Result<Vec<Option<Entity>>> {
        if let Some(settings) = self.settings {
            world.set_settings(settings).map_err(Error::invalid_data)?;
        }
        let way = |index| {
            move || {
                [
                    Step::key(ENTITIES),
                    Step::Index(index),
                    Step::key(COMPONENTS),
                ]
            }
        };
        let mut entities = Vec::with_capacity(self.entities.len());
        for (index, planned) in self.entities.iter_mut().enumerate() {
            pace.breathe().await;
            entities.push(mistakes.within(way(index), || planned.spawn(world, mistakes))?);
        }
        let outside = self.outside.iter().map(|it| world.find_by_uuid(*it));
        let targets = Vec::from_iter(entities.iter().copied().map(Some).chain(outside));
        family::join(&mut self.entities, &targets, world, mistakes, pace).await?;
        let mut loose_joints = Vec::new();
        for (index, planned) in self.entities.iter_mut().enumerate() {
            for link in std::mem::take(&mut planned.links) {
                pace.breathe().await;
                let field = link.class.fields[link.field].name;
                let steps = || {
                    [
                        Step::Index(link.place),
                        Step::key(link.class.name),
                        Step::key(field),
                    ]
                };
                let linked =
                    planned
                        .find(world, entities[index], link.place)
                        .and_then(|component| {
                            let target = targets[link.target];
                            let is_loose = target.is_none() && link.class.is::<Joint>();
                            loose_joints.extend(is_loose.then_some(component));
                            world.set_field(component, link.field, Value::Entity(target))
                        });
                let linked = linked.map_err(|error| {
                    Error::invalid_data(error)
                        .within_all(steps())
                        .within_all(way(index)())
                });
                planned
                    .links
                    .extend(mistakes.forgive(linked)?.map(|()| link));
            }
        }
        world.set_last_timer_id(world.last_timer_id().max(self.last_timer_id));
        for (planned, entity) in self.entities.iter_mut().zip(&entities) {
            pace.breathe().await;
            planned
                .resume(world, *entity)
                .map_err(Error::invalid_data)?;
        }
        // As when its other end is despawned.
        for joint in loose_joints {
            world.remove(joint).map_err(Error::invalid_data)?;
        }
        Ok(targets)
    }
}

impl Planned {
    /// Moves it, with the points of the world to which its joints are fastened.
    fn shift(&mut self, offset: Vec2) -> ferrokit_world::Result<()> {
        if !self.components.iter().any(is_transform) {
            self.places.push(self.places.last().map_or(0, |it| it + 1));
            self.components.push(Transform::default().into());
        }
        for (template, place) in self.components.iter_mut().zip(&self.places) {
            let Template::Native(component) = template else {
                continue;
            };
            if let Some(transform) = component.cast_mut::<Transform>() {
                transform.position += offset;
            } else if let Some(joint) = component.cast_mut::<Joint>()
                && self.links.iter().all(|it| it.place != *place)
                && !(joint.auto_configure && joint.other_anchor == Vec2::ZERO)
            {
                joint.other_anchor += offset;
            } else {
                continue;
            }
            component.check()?;
        }
        Ok(())
    }

    fn spawn(&mut self, world: &mut World, mistakes: &Mistakes) -> Result<Entity> {
        let uuid = self.uuid.filter(|uuid| world.find_by_uuid(*uuid).is_none());
        loop {
            let spawned = match uuid {
                Some(uuid) => world.spawn_with_uuid(&self.components, uuid),
                None => world.spawn(&self.components, Vec2::ZERO),
            };
            let error = match spawned {
                Ok(entity) => {
                    return world
                        .set_name(entity, &self.name)
                        .map(|()| entity)
                        .map_err(Error::invalid_data);
                }
                Err(error) => Error::invalid_data(error),
            };
            let is_refused = |last: &usize| {
                World::new()
                    .spawn(&self.components[..=*last], Vec2::ZERO)
                    .is_err()
            };
            let Some(culprit) = (0..self.components.len()).find(is_refused) else {
                return Err(error);
            };
            self.components.remove(culprit);
            let place = self.places.remove(culprit);
            self.links.retain(|link| link.place != place);
            self.progress.retain(|(it, _)| *it != place);
            mistakes.forgive::<()>(Err(error.within(Step::Index(place))))?;
        }
    }

    /// Starts its timers, and notes which of its scripts have been created.
    fn resume(&mut self, world: &mut World, entity: Entity) -> ferrokit_world::Result<()> {
        self.created.clear();
        for (place, progress) in &self.progress {
            let component = self.find(world, entity, *place)?;
            self.created
                .extend(progress.is_created.then_some(component));
            for timer in &progress.timers {
                world.add_timer(component, timer.clone())?;
            }
        }
        Ok(())
    }

    /// The component with this index in the data.
    fn find(
        &self,
        world: &World,
        entity: Entity,
        wanted: usize,
    ) -> ferrokit_world::Result<ComponentRef> {
        let before = self
            .components
            .iter()
            .zip(&self.places)
            .take_while(|(_, place)| **place < wanted);
        // A transform is none of an entity's parts.
        let position = before
            .filter(|(template, _)| !is_transform(template))
            .count();
        let part = world
            .parts(entity)?
            .nth(position)
            .map(|(component, _)| component);
        part.ok_or(ferrokit_world::Error::RemovedComponent)
    }
}
