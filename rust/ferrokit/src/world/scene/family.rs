//! What a scene holds of an entity's parent, of its place under that parent, and of its switch.

use ferrokit_save::{Error, Result, Step, Value};
use ferrokit_world::{
    AnyComponent, Component, Entity, PathFollow, Transform, TypeKey, Vec2, World,
};

use super::data::expected;
use super::mistakes::Mistakes;
use super::pace::Pace;
use super::plan::Planned;
use super::{ENTITIES, PARENT};

/// The fields of a transform that are relative to the world. A local one follows for each.
const WORLD_FIELDS: usize = Transform::FIELD_COUNT;

/// What was read of an entity.
#[derive(Default)]
pub(super) struct Family {
    /// Whether the data names a parent, which may turn out not to be there.
    pub is_child: bool,
    /// An index as that of a link's target.
    pub parent: Option<usize>,
    pub is_disabled: bool,
    /// How far the whole scene is moved, which its world position has been already.
    pub offset: Vec2,
    /// Which of a child's fields the data gives, and the values of the local ones.
    given: [bool; WORLD_FIELDS * 2],
    local: Transform,
}

impl Family {
    pub fn read_enabled(&mut self, data: &Value) -> Result<()> {
        match *data {
            Value::Bool(is_enabled) => self.is_disabled = !is_enabled,
            _ => return Err(expected("true or false", data)),
        }
        Ok(())
    }

    /// Sets a field of one of the entity's components, unless it has to wait for the parent.
    pub fn set_field(
        &mut self,
        component: &mut dyn AnyComponent,
        index: usize,
        value: ferrokit_world::Value,
    ) -> ferrokit_world::Result<()> {
        if !self.is_child || component.dyn_class() != Transform::class() {
            return component.set_field(index, value);
        }
        match index < WORLD_FIELDS {
            true => component.set_field(index, value)?,
            false => self.local.set_field(index, value)?,
        }
        self.given[index] = true;
        Ok(())
    }

    /// Places a child that was spawned at `spawned`, under a parent that is in its place.
    fn place(
        &self,
        world: &mut World,
        entity: Entity,
        spawned: Transform,
        is_parent_outside: bool,
    ) -> ferrokit_world::Result<()> {
        let mut local = self.local;
        for index in 0..WORLD_FIELDS {
            if self.given[index] && !self.given[index + WORLD_FIELDS] {
                if world.transform(entity)? != spawned {
                    world.set_transform(entity, spawned)?;
                }
                local.set_field(index, world.local_transform(entity)?.field(index))?;
            }
        }
        world.restore_transforms(entity, spawned, local)?;
        // It was put on its curve before it had the parent that the curve is relative to.
        if world.has(entity, TypeKey::of::<PathFollow>()) {
            world.edit(entity, |_: &mut PathFollow| {})?;
        }
        // Such a parent has not been moved with the scene.
        let is_by_parent = self.given[WORLD_FIELDS] || !self.given[0];
        if is_parent_outside && is_by_parent && self.offset != Vec2::ZERO {
            let below = world
                .parent(entity)?
                .map(|it| world.transform_below(it, local));
            if let Some(Ok(moved)) = below.transpose()?.map(|it| it.moved_by(self.offset)) {
                world.teleport(entity, moved.position)?;
            }
        }
        Ok(())
    }
}

/// Gives entities that were just spawned their parents, and disables them. A parent that the world
/// refuses is a mistake, and leaves the plan if it is forgiven.
pub(super) async fn join(
    planned: &mut [Planned],
    targets: &[Option<Entity>],
    world: &mut World,
    mistakes: &Mistakes,
    pace: &Pace,
) -> Result<()> {
    let (mut children, count) = (Vec::new(), planned.len());
    for (index, (planned, entity)) in planned.iter_mut().zip(targets.iter().flatten()).enumerate() {
        if let Some(parent) = planned.family.parent.and_then(|it| targets[it]) {
            pace.breathe().await;
            let way = || [Step::key(ENTITIES), Step::Index(index), Step::key(PARENT)];
            let joined = (world.set_parent(*entity, Some(parent)))
                .and_then(|()| world.transform(*entity))
                .map_err(|error| Error::invalid_data(error).within_all(way()));
            // No rehearsal meets a parent outside the scene. One that is too deep counts as missing.
            let is_outside = planned.family.parent >= Some(count);
            let joined = match is_outside {
                true => joined.ok(),
                false => mistakes.forgive(joined)?,
            };
            match joined {
                Some(spawned) => children.push((index, *entity, spawned, is_outside)),
                None => planned.family.parent = None,
            }
        }
    }
    children.sort_by_key(|(_, entity, ..)| world.hierarchy.depth(entity.slot));
    for (index, entity, spawned, is_outside) in children {
        pace.breathe().await;
        let placed = planned[index]
            .family
            .place(world, entity, spawned, is_outside);
        placed.map_err(Error::invalid_data)?;
    }
    for (planned, entity) in planned.iter().zip(targets.iter().flatten()) {
        if planned.family.is_disabled {
            pace.breathe().await;
            (world.set_enabled(*entity, false)).map_err(Error::invalid_data)?;
        }
    }
    Ok(())
}
