//! How entities and their components come and go.

use glam::Vec2;
use uuid::Uuid;

use super::part::Home;
use super::{ComponentRef, Entity, Identity, Link, Part, Piece, Template, next_serial};
use crate::{Class, Component, Error, Motion, Result, Transform, World};

impl World {
    /// Adds an entity with copies of the components.
    ///
    /// A [`Transform`] among them gives the rotation and scale, and its position is added to
    /// `position`.
    pub fn spawn(&mut self, components: &[Template], position: Vec2) -> Result<Entity> {
        let transform = self.check_templates(components)?.moved_by(position)?;
        Ok(self.create(components, transform, None))
    }

    /// Like [`spawn`](Self::spawn), for an entity that had this UUID before.
    pub fn spawn_with_uuid(&mut self, components: &[Template], uuid: Uuid) -> Result<Entity> {
        let transform = self.check_templates(components)?;
        match self.find_by_uuid(uuid) {
            Some(_) => Err(Error::UuidTaken(uuid)),
            None => Ok(self.create(components, transform, Some(uuid))),
        }
    }

    /// Adds an entity at each position, or none when anything is refused.
    ///
    /// `prepare` sees the components before each entity, to replace the hosted ones by new objects.
    pub fn spawn_batch(
        &mut self,
        components: &mut [Template],
        positions: &[Vec2],
        mut prepare: impl FnMut(&mut [Template]),
    ) -> Result<Vec<Entity>> {
        let origin = self.check_templates(components)?;
        let transforms = positions.iter().map(|position| origin.moved_by(*position));
        let transforms = transforms.collect::<Result<Vec<_>>>()?;
        if components
            .iter()
            .filter_map(class_of)
            .any(crate::physics::is_solid)
        {
            self.physics.reserve(positions.len());
        }
        let spawn = |(index, transform)| {
            prepare(components);
            let entity = self.create(components, transform, None);
            if index == 0 {
                self.table.reserve_like(entity.slot, positions.len() - 1);
            }
            entity
        };
        Ok(transforms.into_iter().enumerate().map(spawn).collect())
    }

    /// Removes an entity. From inside a native script, that waits until the script has returned.
    ///
    /// Native scripts hear that its contacts end. To get those events too, take them from
    /// [`next_parting`](Self::next_parting) first.
    pub fn despawn(&mut self, entity: Entity) -> Result<()> {
        self.table.record(entity)?;
        if self.scripts.is_running() {
            self.doomed.push_back(entity.transform());
            return Ok(());
        }
        while self.next_parting(entity.transform()).is_some() {}
        self.destroy_scripts(entity.transform());
        self.release_joints(entity.transform());
        self.unlink_entity(entity);
        self.disassemble(entity);
        self.frame.mark_changed();
        Ok(())
    }

    /// Adds a copy of a component to an entity.
    pub fn add(&mut self, entity: Entity, template: &Template) -> Result<ComponentRef> {
        let record = self.table.record(entity)?;
        let classes = record.parts.iter().filter_map(Part::class);
        self.check_template(template, classes.chain([Transform::class()]))?;
        if let Template::Native(component) = template {
            Self::check_partner(entity, &**component)?;
        }

        let row = record.row;
        let mut part = self.build_part(Piece::new(template));
        if let Home::Row(class, home) = &mut part.home
            && !class.is_repeatable
        {
            *home = row;
            self.ecs
                .insert(row, self.builder.build())
                .expect("an entity has a row");
        }
        let component = ComponentRef {
            entity,
            serial: part.serial,
        };
        let class = part.class();
        self.table.push_part(entity.slot, part);
        self.parts_changed(entity);
        class
            .into_iter()
            .for_each(|class| self.changed(class, component));
        Ok(component)
    }

    /// Removes a component. From inside a native script, that waits until the script has returned.
    pub fn remove(&mut self, component: ComponentRef) -> Result<()> {
        if self.part(component)?.is_none() {
            return Err(Error::TransformRequired);
        }
        if self.scripts.is_running() {
            self.doomed.push_back(component);
            return Ok(());
        }
        while self.next_parting(component).is_some() {}
        self.destroy_scripts(component);
        self.release_joints(component);
        let slot = component.entity.slot;
        let part = self
            .table
            .remove_part(slot, self.table.position(component)?);
        match part.home {
            Home::Row(class, row) if !class.is_repeatable => {
                class.storage.remove(&mut self.ecs, row)
            }
            _ => self.release_own_row(&part),
        }
        self.physics.unlink(part.link);
        self.parts_changed(component.entity);
        if part.link != Link::None {
            self.wake(slot);
        }
        Ok(())
    }

    /// The next thing that a script asked to remove, or whose lifetime ran out. A transform stands
    /// for its entity. The host removes it, so that it can run callbacks of its own first.
    pub fn next_doomed(&mut self) -> Option<ComponentRef> {
        let doomed = std::iter::from_fn(|| self.doomed.pop_front());
        let table = &self.table;
        let mut alive = doomed.filter(|it| match it.is_transform() {
            true => table.contains(it.entity),
            false => table.position(*it).is_ok(),
        });
        alive.next()
    }

    /// Checks a new entity's components, and gives its transform.
    fn check_templates(&self, templates: &[Template]) -> Result<Transform> {
        let mut transform = Transform::default();
        for (index, template) in templates.iter().enumerate() {
            self.check_template(template, templates[..index].iter().filter_map(class_of))?;
            if let Template::Native(component) = template
                && let Some(given) = component.cast::<Transform>()
            {
                transform = *given;
            }
        }
        Ok(transform)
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
        if !class.is_repeatable && present.any(|other| other == class) {
            return Err(Error::Duplicate(class.name));
        }
        component.check()?;
        // Internal fields are not copied, so they may name the dead.
        class
            .public_fields()
            .try_for_each(|(index, _)| self.check_reference(&**component, index))
    }

    fn create(
        &mut self,
        templates: &[Template],
        transform: Transform,
        uuid: Option<Uuid>,
    ) -> Entity {
        let uuid = uuid.unwrap_or_else(|| self.unused_uuid());
        let allocator = &mut self.table.allocator;
        let slot = allocator.free.pop().unwrap_or_else(|| {
            allocator.slots += 1;
            allocator.slots - 1
        });
        allocator.spawned += 1;
        let entity = Entity {
            slot,
            serial: next_serial(),
        };
        let identity = Identity {
            entity,
            sequence: allocator.spawned,
            uuid,
            name: None,
            body: None,
        };
        let parts = templates
            .iter()
            .filter(|it| class_of(it) != Some(Transform::class()));
        self.assemble(identity, transform, parts.map(Piece::new));
        self.parts_changed(entity);
        for position in 0..self.table.at(slot).parts.len() {
            let part = &self.table.at(slot).parts[position];
            // Bodies and colliders were built together, just above.
            if let Some(class) = part
                .class()
                .filter(|class| !crate::physics::is_solid(class))
            {
                self.changed(
                    class,
                    ComponentRef {
                        entity,
                        serial: part.serial,
                    },
                );
            }
        }
        entity
    }

    fn parts_changed(&mut self, entity: Entity) {
        let is_mover = self
            .ecs
            .satisfies::<&Motion>(self.table.at(entity.slot).row);
        self.table.placements[entity.slot()].is_mover = is_mover;
        self.link_entity(entity);
        self.frame.mark_changed();
    }

    /// A loaded entity may already hold a UUID that the generator has yet to give.
    fn unused_uuid(&mut self) -> Uuid {
        loop {
            let uuid = self.table.allocator.uuids.generate();
            if self.table.find_by_uuid(uuid).is_none() {
                return uuid;
            }
        }
    }
}

fn class_of(template: &Template) -> Option<&'static Class> {
    match template {
        Template::Native(component) => Some(component.dyn_class()),
        Template::Hosted(_) => None,
    }
}
