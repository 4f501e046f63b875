//! Finds entities, and reads and writes their components.

use std::ops::Deref;

use uuid::Uuid;

use super::{ComponentRef, Entity, Part, TypeKey};
use crate::declare::ValueType;
use crate::declare::storage::Borrowed;
use crate::{AnyComponent, Class, Component, Error, Joint, Result, Transform, Value, World};

/// A component of any class, borrowed from a world.
enum Reading<'a> {
    Transform(&'a Transform),
    Row(Borrowed<'a>),
}

impl Deref for Reading<'_> {
    type Target = dyn AnyComponent;

    #[inline]
    fn deref(&self) -> &Self::Target {
        match self {
            Self::Transform(transform) => *transform,
            Self::Row(component) => &**component,
        }
    }
}

/// Checks only the fields that differ, since a script may have left another outside its rules.
#[cold]
fn check_changes(old: &dyn AnyComponent, new: &dyn AnyComponent) -> Result<()> {
    let mut probe = old.boxed();
    // As text, because a NaN is not equal to itself.
    let text = |of: &dyn AnyComponent, index| format!("{:?}", of.field(index));
    (0..new.dyn_class().fields.len())
        .filter(|index| text(old, *index) != text(new, *index))
        .try_for_each(|index| probe.set_field(index, new.field(index)))
}

impl World {
    /// How many entities are alive.
    pub fn entity_count(&self) -> usize {
        self.table.count(TypeKey::ANY)
    }

    /// How many entities have a component of this type.
    pub fn count(&self, key: TypeKey) -> usize {
        self.table.count(key)
    }

    /// The entities that have a component of this type, in spawn order.
    pub fn entities(&self, key: TypeKey) -> impl Iterator<Item = Entity> + '_ {
        self.table
            .members(key)
            .map(|member| self.table.entity(member.slot))
    }

    /// Whether the entity is alive in this world.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.table.contains(entity)
    }

    /// The entity's UUID.
    pub fn uuid(&self, entity: Entity) -> Result<Uuid> {
        Ok(self.table.record(entity)?.uuid)
    }

    /// The entity's name, which is empty until it is set.
    pub fn name(&self, entity: Entity) -> Result<&str> {
        Ok(self
            .table
            .record(entity)?
            .name
            .as_deref()
            .unwrap_or_default())
    }

    /// Names the entity. Names need not be unique.
    pub fn set_name(&mut self, entity: Entity, name: &str) -> Result<()> {
        self.table.record(entity)?;
        self.table.rename(entity.slot, name);
        Ok(())
    }

    /// The entity with this UUID.
    pub fn find_by_uuid(&self, uuid: Uuid) -> Option<Entity> {
        self.table.find_by_uuid(uuid)
    }

    /// The oldest entity with this name.
    pub fn find_by_name(&self, name: &str) -> Option<Entity> {
        self.table.find_by_name(name)
    }

    /// The entity's components other than its transform, in the order in which they were added.
    pub fn parts(&self, entity: Entity) -> Result<impl Iterator<Item = (ComponentRef, &Part)>> {
        let parts = self.table.record(entity)?.parts.iter();
        Ok(parts.map(move |part| {
            (
                ComponentRef {
                    entity,
                    serial: part.serial,
                },
                part,
            )
        }))
    }

    /// The entity's components of a type, its transform first.
    pub fn find_all(
        &self,
        entity: Entity,
        key: TypeKey,
    ) -> Result<impl Iterator<Item = ComponentRef>> {
        let has_transform = key == TypeKey::ANY || key == TypeKey::of::<Transform>();
        let parts = self
            .parts(entity)?
            .filter(move |(_, part)| part.matches(key));
        Ok(has_transform
            .then(|| entity.transform())
            .into_iter()
            .chain(parts.map(|(it, _)| it)))
    }

    /// The entity's first component of a type.
    pub fn find(&self, entity: Entity, key: TypeKey) -> Result<Option<ComponentRef>> {
        Ok(self.find_all(entity, key)?.next())
    }

    /// The part behind a handle, or `None` for a transform.
    #[inline]
    pub fn part(&self, component: ComponentRef) -> Result<Option<&Part>> {
        if component.is_transform() && self.contains(component.entity) {
            return Ok(None);
        }
        let position = self.table.position(component)?;
        Ok(Some(&self.table.at(component.entity.slot).parts[position]))
    }

    /// Borrows a declared component of any class.
    #[inline]
    pub fn read(&self, component: ComponentRef) -> Result<impl Deref<Target = dyn AnyComponent>> {
        Ok(match self.row(component)? {
            None => Reading::Transform(&self.table.placements[component.entity.slot()].transform),
            Some((class, row)) => Reading::Row(class.storage.get(&self.ecs, row)),
        })
    }

    /// Reads one field of a declared component.
    #[inline]
    pub fn field(&self, component: ComponentRef, index: usize) -> Result<Value> {
        if component.is_transform() && self.contains(component.entity) {
            return Ok(self.table.placements[component.entity.slot()]
                .transform
                .field(index));
        }
        Ok(self.read(component)?.field(index))
    }

    /// Writes one field of a declared component.
    #[inline]
    pub fn set_field(&mut self, component: ComponentRef, index: usize, value: Value) -> Result<()> {
        if !component.is_transform() || !self.contains(component.entity) {
            return self.set_part_field(component, index, value);
        }
        let mut transform = self.table.placements[component.entity.slot()].transform;
        transform.set_field(index, value)?;
        self.place(component.entity.slot, transform);
        Ok(())
    }

    fn set_part_field(
        &mut self,
        component: ComponentRef,
        index: usize,
        value: Value,
    ) -> Result<()> {
        let (class, row) = self.row(component)?.ok_or(Error::RemovedComponent)?;
        if let Some(field) = class.fields.get(index) {
            self.check_entity(field.name, &value)?;
            if field.value_type == ValueType::Entity && class.is::<Joint>() {
                Self::check_partner_value(component.entity, &value)?;
            }
        }
        class
            .storage
            .get_mut(&mut self.ecs, row)
            .set_field(index, value)?;
        self.changed(class, component);
        Ok(())
    }

    /// A copy of the entity's first `T`, which may be the base of its class.
    pub fn get<T: Component>(&self, entity: Entity) -> Result<T> {
        self.get_at(self.require::<T>(entity)?)
    }

    /// Like [`get`](Self::get), for one certain component.
    pub fn get_at<T: Component>(&self, component: ComponentRef) -> Result<T> {
        self.read(component)?
            .cast()
            .cloned()
            .ok_or(Error::Missing(T::class().name))
    }

    /// Changes the entity's first `T`, unless the result breaks a field's rules.
    pub fn edit<T: Component, R>(
        &mut self,
        entity: Entity,
        change: impl FnOnce(&mut T) -> R,
    ) -> Result<R> {
        self.edit_at(self.require::<T>(entity)?, change)
    }

    /// Like [`edit`](Self::edit), for one certain component.
    pub fn edit_at<T: Component, R>(
        &mut self,
        component: ComponentRef,
        change: impl FnOnce(&mut T) -> R,
    ) -> Result<R> {
        let old: T = self.get_at(component)?;
        let mut new = old.clone();
        let result = change(&mut new);
        if new.check().is_err() {
            check_changes(&old, &new)?;
        }
        Self::check_partner(component.entity, &new)?;
        for (index, field) in T::class().fields.iter().enumerate() {
            if field.value_type == ValueType::Entity && new.field(index) != old.field(index) {
                self.check_reference(&new, index)?;
            }
        }
        match self.row(component)? {
            None => {
                let transform = (&new as &dyn AnyComponent)
                    .cast()
                    .expect("it was read as one");
                self.place(component.entity.slot, *transform);
            }
            Some((class, row)) => {
                let stored = class.storage.get_mut(&mut self.ecs, row);
                *stored.cast_mut().expect("it was read as one") = new;
                self.changed(class, component);
            }
        }
        Ok(result)
    }

    pub(crate) fn changed(&mut self, class: &'static Class, component: ComponentRef) {
        if let Some(hook) = class.changed {
            hook(self, component);
        }
    }

    /// Refuses a field that names an entity which is not alive here.
    pub(crate) fn check_reference(&self, component: &dyn AnyComponent, index: usize) -> Result<()> {
        let field = &component.dyn_class().fields[index];
        match field.value_type {
            ValueType::Entity => self.check_entity(field.name, &component.field(index)),
            _ => Ok(()),
        }
    }

    pub(crate) fn check_entity(&self, name: &'static str, value: &Value) -> Result<()> {
        match value {
            Value::Entity(Some(entity)) if !self.contains(*entity) => Err(Error::bad_value(
                name,
                "a living entity of the same world",
                "dead or in another world",
            )),
            _ => Ok(()),
        }
    }

    fn require<T: Component>(&self, entity: Entity) -> Result<ComponentRef> {
        self.find(entity, TypeKey::of::<T>())?
            .ok_or(Error::Missing(T::class().name))
    }

    /// Where hecs keeps a component, or `None` for a transform.
    #[inline]
    pub(crate) fn row(
        &self,
        component: ComponentRef,
    ) -> Result<Option<(&'static Class, hecs::Entity)>> {
        let row = |part: &Part| part.row().ok_or(Error::Missing("such declared component"));
        self.part(component)?.map(row).transpose()
    }
}
