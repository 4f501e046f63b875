//! What a store refuses.

use crate::declare::ValueType;
use crate::{
    Class, Component, Entity, Error, MAX_ENTITIES, Placement, Result, Store, Template, Value,
};

impl<P: Placement> Store<P> {
    /// Checks the components of `count` new entities, and gives their transform.
    pub fn check_spawn(&self, templates: &[Template], count: usize) -> Result<P::Transform> {
        let total = self.entity_count().saturating_add(count);
        if total > MAX_ENTITIES {
            return Err(Error::TooManyEntities);
        }
        let mut transform = P::Transform::default();
        for (index, template) in templates.iter().enumerate() {
            self.check_template(
                template,
                templates[..index].iter().filter_map(Template::class),
            )?;
            if let Template::Native(component) = template
                && let Some(given) = component.cast()
            {
                transform.clone_from(given);
            }
        }
        Ok(transform)
    }

    /// Checks a component for an entity.
    pub fn check_add(&self, entity: Entity, template: &Template) -> Result<()> {
        let classes = self.parts(entity)?.filter_map(|(_, part)| part.class());
        self.check_template(template, classes.chain([P::Transform::class()]))
    }

    fn check_template(
        &self,
        template: &Template,
        mut present: impl Iterator<Item = &'static Class>,
    ) -> Result<()> {
        let Template::Native(component) = template else {
            return Ok(());
        };
        let class = component.dyn_class();
        if class.is_abstract {
            return Err(Error::Abstract(class.name));
        }
        if !class.is_repeatable && present.any(|other| other.key() == class.key()) {
            return Err(Error::Duplicate(class.name));
        }
        component.check()?;
        // Internal fields are not copied, so they may name the dead.
        (class.public_fields())
            .filter(|(_, field)| field.value_type == ValueType::Entity)
            .try_for_each(|(index, it)| self.check_reference(it.name, &component.field(index)))
    }

    /// Refuses a value for the field `name` that names an entity which is not alive here.
    #[inline]
    pub fn check_reference(&self, name: &'static str, value: &Value) -> Result<()> {
        match value {
            Value::Entity(Some(entity)) if !self.contains(*entity) => Err(Error::bad_value(
                name,
                "a living entity of the same world",
                "dead or in another world",
            )),
            _ => Ok(()),
        }
    }
}
