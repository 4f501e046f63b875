//! How entities and their components come and go.

use glam::Vec2;
use uuid::Uuid;

use super::World;
use super::access::Follower;
use super::shapes::check_templates;
use crate::physics::{check_partner, is_body_class};
use crate::transform::Placement;
use crate::{ComponentRef, Entity, Error, Result, Template, Transform, hierarchy, script};

/// Which subsystems follow the components of a new entity.
#[derive(Clone, Copy)]
pub(super) struct Followed {
    by_physics: bool,
    by_any: bool,
}

impl Followed {
    pub const BY_ALL_BUT_PHYSICS: Self = Self {
        by_physics: false,
        by_any: true,
    };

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

    /// Like [`spawn`](Self::spawn), for a child. `offset` and a [`Transform`] among the components
    /// are relative to the parent.
    pub fn spawn_child(
        &mut self,
        parent: Entity,
        components: &[Template],
        offset: Vec2,
    ) -> Result<Entity> {
        self.require_unpinned()?;
        self.create_child(parent, components, offset)
    }

    pub(super) fn create_child(
        &mut self,
        parent: Entity,
        components: &[Template],
        offset: Vec2,
    ) -> Result<Entity> {
        self.check_room_below(parent, 1)?;
        let local = self.check_new(components, 1)?.moved_by(offset)?;
        let placement = Placement::new(self.transform_below(parent, local)?, self.frame.tick);
        let entity = self.store.spawn(components, placement, None);
        self.store.set_parent(entity, Some((parent, local)));
        self.note_relatives(parent.slot);
        self.note_relatives(entity.slot);
        hierarchy::blend_with_parent(&mut self.places(), entity.slot);
        self.introduce(entity, Followed::of(components));
        Ok(entity)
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

    /// Removes an entity and all below it. From inside a native script, that waits until the script
    /// has returned. A parent's `on_destroy` runs first, and it is removed last.
    ///
    /// Native scripts hear that its contacts end. To get those events too, take them from
    /// [`next_parting`](Self::next_parting) first.
    pub fn despawn(&mut self, entity: Entity) -> Result<()> {
        self.require_unpinned()?;
        self.entities.check(entity)?;
        if self.take_leave(entity.transform()) {
            self.remove_with_children(entity, |world, it| _ = world.take_leave(it.transform()));
        }
        Ok(())
    }

    /// Like [`despawn`](Self::despawn), but no native script gets `on_destroy`, which could spawn.
    pub fn discard(&mut self, entity: Entity) -> Result<()> {
        self.require_unpinned()?;
        self.entities.check(entity)?;
        self.scripts.require_idle()?;
        let take_leave = |world: &mut Self, it: Entity| {
            while world.next_parting(it.transform()).is_some() {}
            world.release_joints(it.transform());
        };
        take_leave(self, entity);
        self.remove_with_children(entity, take_leave);
        Ok(())
    }

    /// Removes an entity that has taken its leave. Each child takes its own first, in which a script
    /// may give any of the rest another parent.
    fn remove_with_children(&mut self, root: Entity, take_leave: impl Fn(&mut Self, Entity)) {
        // From the root down to the entity whose turn it is, each with the children that are to come.
        let mut line = smallvec::SmallVec::<[_; 2]>::from_elem((root, Vec::new()), 1);
        while let Some((entity, waiting)) = line.last_mut() {
            let entity = *entity;
            if waiting.is_empty() {
                *waiting = self.children(entity).unwrap_or_default();
                waiting.reverse();
            }
            match waiting.pop() {
                Some(child) if self.parent(child) == Ok(Some(entity)) => {
                    take_leave(self, child);
                    line.push((child, Vec::new()));
                }
                Some(_) => {}
                None => {
                    line.pop();
                    self.remove_childless(entity);
                }
            }
        }
    }

    fn remove_childless(&mut self, entity: Entity) {
        if self.contains(entity) {
            let parent = self.hierarchy.parent(entity.slot);
            self.physics.unlink_entity(&mut self.store, entity.slot);
            self.note_removed(entity.transform());
            self.timers.end_with(entity.transform());
            self.frame.tracking.stop(entity.slot);
            self.store.despawn(entity);
            parent.into_iter().for_each(|it| self.note_relatives(it));
        }
    }

    /// Adds a copy of a component to an entity.
    pub fn add(&mut self, entity: Entity, template: &Template) -> Result<ComponentRef> {
        if let Some(loaded) = self.claim_component(entity, template) {
            return Ok(loaded);
        }
        let component = ComponentRef::promise(entity);
        self.add_promised(component, template).map(|()| component)
    }

    /// Like [`add`](Self::add), under a handle from [`ComponentRef::promise`].
    pub fn add_promised(&mut self, component: ComponentRef, template: &Template) -> Result<()> {
        self.require_unpinned()?;
        self.check_add(component.entity, template)?;
        self.check_fit(component.entity, template)?;
        self.store.add_promised(component, template);
        self.note_added(component);
        self.physics.link_part(&mut self.store, component);
        if template.class().is_some_and(is_body_class) {
            self.regroup_bodies(component.entity);
        }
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
        check_templates(std::slice::from_ref(template))
    }

    /// Removes a component. From inside a native script, that waits until the script has returned.
    pub fn remove(&mut self, component: ComponentRef) -> Result<()> {
        self.require_unpinned()?;
        let class = (self.part(component)?.ok_or(Error::TransformRequired)?).class();
        if self.take_leave(component) {
            self.note_removed(component);
            self.timers.end_with(component);
            self.store.remove(component)?;
            if class.is_some_and(is_body_class) {
                self.regroup_bodies(component.entity);
            }
            self.physics.unlink_part(&mut self.store, component);
        }
        Ok(())
    }

    /// Checks the components of `count` new entities, and gives the transform that they start with.
    pub fn check_new(&self, components: &[Template], count: usize) -> Result<Transform> {
        let transform = self.check_spawn(components, count)?;
        check_templates(components).map(|()| transform)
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
    pub(super) fn introduce(&mut self, entity: Entity, followed: Followed) {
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
