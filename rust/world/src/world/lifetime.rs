//! How entities and their components come and go.

use glam::Vec2;
use uuid::Uuid;

use super::World;
use super::access::Follower;
use super::shapes::check_templates;
use crate::physics::check_partner;
use crate::transform::Placement;
use crate::{ComponentRef, Entity, Error, Result, Template, Transform, script};

/// Which subsystems follow the components of a new entity.
#[derive(Clone, Copy)]
struct Followed {
    by_physics: bool,
    by_any: bool,
}

impl Followed {
    fn of(templates: &[Template]) -> Self {
        let followers = || templates.iter().filter_map(|it| Follower::of(it.class()?));
        Self {
            by_physics: followers().any(|it| it.is_solid() || it == Follower::Joint),
            by_any: followers().any(|it| !it.is_solid()),
        }
    }
}

impl World {
    /// Adds an entity with copies of the components.
    ///
    /// A [`Transform`] among them gives the rotation and scale, and its position is added to
    /// `position`.
    pub fn spawn(&mut self, components: &[Template], position: Vec2) -> Result<Entity> {
        self.require_unpinned()?;
        let transform = self.check_new(components, 1)?.moved_by(position)?;
        Ok(self.create(components, Followed::of(components), transform, None))
    }

    /// Like [`spawn`](Self::spawn), for an entity that had this UUID before.
    pub fn spawn_with_uuid(&mut self, components: &[Template], uuid: Uuid) -> Result<Entity> {
        self.require_unpinned()?;
        let transform = self.check_new(components, 1)?;
        match self.find_by_uuid(uuid) {
            Some(_) => Err(Error::UuidTaken(uuid)),
            None => Ok(self.create(components, Followed::of(components), transform, Some(uuid))),
        }
    }

    /// Adds an entity at each position, or none when anything is refused.
    ///
    /// `prepare` sees the components before each entity, to replace the hosted ones by new objects.
    pub fn spawn_batch(
        &mut self,
        components: &mut [Template],
        positions: &[Vec2],
        prepare: impl FnMut(&mut [Template]),
    ) -> Result<Vec<Entity>> {
        self.require_unpinned()?;
        self.create_batch(components, positions, prepare)
    }

    pub(super) fn create_batch(
        &mut self,
        components: &mut [Template],
        positions: &[Vec2],
        prepare: impl FnMut(&mut [Template]),
    ) -> Result<Vec<Entity>> {
        let origin = self.check_new(components, positions.len())?;
        (positions.iter()).try_for_each(|position| origin.moved_by(*position).map(drop))?;
        let followed = Followed::of(components);
        if followed.by_physics {
            self.physics.reserve(positions.len());
        }
        let tick = self.frame.tick;
        let placements = positions.iter().map(|offset| {
            let position = origin.position + *offset;
            Placement::new(Transform { position, ..origin }, tick)
        });
        let entities = self.store.spawn_batch(components, placements, prepare);
        for entity in &entities {
            self.introduce(*entity, followed);
        }
        Ok(entities)
    }

    /// Removes an entity. From inside a native script, that waits until the script has returned.
    ///
    /// Native scripts hear that its contacts end. To get those events too, take them from
    /// [`next_parting`](Self::next_parting) first.
    pub fn despawn(&mut self, entity: Entity) -> Result<()> {
        self.require_unpinned()?;
        self.entities.check(entity)?;
        if self.take_leave(entity.transform()) {
            self.physics.unlink_entity(&mut self.store, entity.slot);
            self.store.despawn(entity);
        }
        Ok(())
    }

    /// Like [`despawn`](Self::despawn), but no native script gets `on_destroy`, which could spawn.
    pub fn discard(&mut self, entity: Entity) -> Result<()> {
        self.require_unpinned()?;
        self.entities.check(entity)?;
        self.scripts.require_idle()?;
        while self.next_parting(entity.transform()).is_some() {}
        self.release_joints(entity.transform());
        self.physics.unlink_entity(&mut self.store, entity.slot);
        self.store.despawn(entity);
        Ok(())
    }

    /// Adds a copy of a component to an entity.
    pub fn add(&mut self, entity: Entity, template: &Template) -> Result<ComponentRef> {
        let component = ComponentRef::promise(entity);
        self.add_promised(component, template).map(|()| component)
    }

    /// Like [`add`](Self::add), under a handle from [`ComponentRef::promise`].
    pub fn add_promised(&mut self, component: ComponentRef, template: &Template) -> Result<()> {
        self.require_unpinned()?;
        self.check_add(component.entity, template)?;
        self.check_fit(component.entity, template)?;
        self.store.add_promised(component, template);
        self.physics.link_part(&mut self.store, component);
        self.frame.mark_changed();
        if let Some(class) = template.class() {
            self.changed(class, component);
        }
        Ok(())
    }

    /// Checks what depends on the entity that gets a component.
    pub(super) fn check_fit(&self, entity: Entity, template: &Template) -> Result<()> {
        if let Template::Native(component) = template {
            check_partner(entity, &**component)?;
        }
        let scale = self.transform(entity)?.scale;
        check_templates(std::slice::from_ref(template), scale)
    }

    /// Removes a component. From inside a native script, that waits until the script has returned.
    pub fn remove(&mut self, component: ComponentRef) -> Result<()> {
        self.require_unpinned()?;
        self.part(component)?.ok_or(Error::TransformRequired)?;
        if self.take_leave(component) {
            self.store.remove(component)?;
            self.physics.unlink_part(&mut self.store, component);
        }
        Ok(())
    }

    /// Checks the components of `count` new entities, and gives the transform that they start with.
    pub(super) fn check_new(&self, components: &[Template], count: usize) -> Result<Transform> {
        let transform = self.check_spawn(components, count)?;
        check_templates(components, transform.scale).map(|()| transform)
    }

    /// Ends the contacts, scripts and joints of what is about to go, and tells whether it can go
    /// now. A transform stands for its entity.
    fn take_leave(&mut self, leaving: ComponentRef) -> bool {
        if self.scripts.require_idle().is_err() {
            self.doomed.push_back(leaving);
            return false;
        }
        while self.next_parting(leaving).is_some() {}
        script::destroy(self, leaving);
        self.release_joints(leaving);
        true
    }

    fn release_joints(&mut self, leaving: ComponentRef) {
        for joint in self.physics.joints_at(&self.store, leaving.entity) {
            if joint.entity == leaving.entity && (leaving.is_transform() || joint == leaving) {
                self.physics.unlink_joint(&mut self.store, joint);
            } else if leaving.is_transform() {
                self.remove(joint).expect("a holder is alive");
            }
        }
        self.frame.mark_changed();
    }

    #[inline]
    fn create(
        &mut self,
        templates: &[Template],
        followed: Followed,
        transform: Transform,
        uuid: Option<Uuid>,
    ) -> Entity {
        let placement = Placement::new(transform, self.frame.tick);
        let entity = self.store.spawn(templates, placement, uuid);
        self.introduce(entity, followed);
        entity
    }

    /// Tells the subsystems of a new entity.
    #[inline]
    fn introduce(&mut self, entity: Entity, followed: Followed) {
        self.frame.mark_changed();
        if followed.by_physics {
            self.physics.link_entity(&mut self.store, entity);
        }
        if followed.by_any {
            // Bodies and colliders were built together, just above.
            let parts = self.store.parts(entity).into_iter().flatten();
            let parts = parts.filter_map(|(it, part)| Some((Follower::of(part.class()?)?, it)));
            let others: smallvec::SmallVec<[_; 4]> = parts.filter(|it| !it.0.is_solid()).collect();
            for (follower, component) in others {
                self.tell(follower, component);
            }
        }
    }
}
