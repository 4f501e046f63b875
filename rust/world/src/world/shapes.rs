//! Refuses a write that would leave a collider without a shape, before anything has changed.

use glam::Vec2;

use super::World;
use crate::physics::{check_shape, is_shape_field};
use crate::{AnyComponent, Component, ComponentRef, Entity, Result, Template, Transform, Value};

/// Checks the colliders among some templates, for an entity with this scale.
pub(super) fn check_templates(templates: &[Template], scale: Vec2) -> Result<()> {
    templates.iter().try_for_each(|template| match template {
        Template::Native(component) => check_shape(&**component, scale),
        Template::Hosted(_) => Ok(()),
    })
}

impl World {
    /// Gives a living entity a transform whose fields obey their rules.
    #[inline]
    pub(super) fn place(&mut self, entity: Entity, transform: Transform) -> Result<()> {
        self.check_scale(entity, transform.scale)?;
        self.places().set_transform(entity.slot, transform);
        Ok(())
    }

    #[inline]
    fn check_scale(&self, entity: Entity, scale: Vec2) -> Result<()> {
        let placement = &self.placements[entity.slot()];
        if !placement.has_body || placement.transform.scale == scale {
            return Ok(());
        }
        (self.parts(entity)?.filter_map(|(_, part)| part.typed()))
            .try_for_each(|it| check_shape(it, scale))
    }

    /// Checks a write to one field of any component, and tells whether it gives a collider a new shape.
    #[inline]
    pub(super) fn check_shape_write(
        &self,
        component: ComponentRef,
        index: usize,
        value: &Value,
    ) -> Result<bool> {
        let entity = component.entity;
        if !self.contains(entity) || !self.placements[entity.slot()].has_body {
            return Ok(false);
        }
        let Some(part) = self.part(component)? else {
            let mut transform = self.placements[entity.slot()].transform;
            transform.set_field(index, value.clone())?;
            return self.check_scale(entity, transform.scale).map(|()| false);
        };
        match part
            .typed()
            .filter(|it| is_shape_field(it.dyn_class(), index))
        {
            Some(old) => {
                let mut new = old.boxed();
                new.set_field(index, value.clone())?;
                self.check_new_shape(entity, old, &*new)
            }
            None => Ok(false),
        }
    }

    /// Like [`check_shape_write`](Self::check_shape_write), for all fields of a `T` at once.
    pub(super) fn check_shape_edit<T: Component>(
        &self,
        component: ComponentRef,
        edited: &T,
    ) -> Result<bool> {
        let part = self.part(component)?.and_then(|it| it.typed());
        let Some(old) = part.filter(|_| T::class().is::<crate::Collider>()) else {
            return Ok(false);
        };
        let mut new = old.boxed();
        (new.cast_mut::<T>().expect("it was read as one")).clone_from(edited);
        self.check_new_shape(component.entity, old, &*new)
    }

    fn check_new_shape(
        &self,
        entity: Entity,
        old: &dyn AnyComponent,
        new: &dyn AnyComponent,
    ) -> Result<bool> {
        let class = old.dyn_class();
        let mut fields = (0..class.fields.len()).filter(|it| is_shape_field(class, *it));
        match fields.any(|it| old.field(it) != new.field(it)) {
            true => check_shape(new, self.placements[entity.slot()].transform.scale).map(|()| true),
            false => Ok(false),
        }
    }
}
