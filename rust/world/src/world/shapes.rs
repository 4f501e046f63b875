//! Refuses a write that would leave a collider without a shape, before anything has changed.

use super::World;
use crate::physics::{check_shape, is_shape_field};
use crate::{AnyComponent, Component, ComponentRef, Result, Template, Value};

/// Checks the colliders among some templates.
pub(super) fn check_templates(templates: &[Template]) -> Result<()> {
    templates.iter().try_for_each(|template| match template {
        Template::Native(component) => check_shape(&**component),
        Template::Hosted(_) => Ok(()),
    })
}

fn check_new_shape(old: &dyn AnyComponent, new: &dyn AnyComponent) -> Result<bool> {
    let class = old.dyn_class();
    let mut fields = (0..class.fields.len()).filter(|it| is_shape_field(class, *it));
    match fields.any(|it| old.field(it) != new.field(it)) {
        true => check_shape(new).map(|()| true),
        false => Ok(false),
    }
}

impl World {
    /// Checks a write to one field of any component, and tells whether it gives a collider a new shape.
    #[inline]
    pub(super) fn check_shape_write(
        &self,
        component: ComponentRef,
        index: usize,
        value: &Value,
    ) -> Result<bool> {
        let entity = component.entity;
        let is_bare = || !self.placements[entity.slot()].has_body && self.is_active(entity.slot);
        if !self.contains(entity) || is_bare() {
            return Ok(false);
        }
        let part = self.part(component)?.and_then(|it| it.typed());
        match part.filter(|it| is_shape_field(it.dyn_class(), index)) {
            Some(old) => {
                let mut new = old.boxed();
                new.set_field(index, value.clone())?;
                check_new_shape(old, &*new)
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
        check_new_shape(old, &*new)
    }
}
