//! Parents and children.

use glam::Vec2;

use super::World;
use crate::declare::Rules;
use crate::hierarchy::{self, Space};
use crate::transform::{Relation, wrapped};
use crate::{AnyComponent, Entity, Result, Transform, character};

/// Whether two transforms differ by no more than rounding can make them.
fn are_near(a: Transform, b: Transform) -> bool {
    let is_small = |difference: Vec2, size: Vec2, least_size: f32| {
        difference.abs().max_element() <= size.abs().max_element().max(least_size) * 1e-5
    };
    let turn = wrapped(a.rotation - b.rotation);
    is_small(a.position - b.position, a.position, 1000.0)
        && is_small(Vec2::splat(turn), Vec2::splat(b.rotation), 10.0)
        && is_small(a.scale - b.scale, a.scale, 1.0)
}

impl World {
    /// Gives the entity a parent, or takes its parent away. It keeps its place in the world.
    ///
    /// A child moves with its parent, unless it has a dynamic body. It is disabled and despawned with
    /// its parent. Without a body of its own, its colliders belong to the nearest body above it.
    pub fn set_parent(&mut self, entity: Entity, parent: Option<Entity>) -> Result<()> {
        if self.parent(entity)? == parent {
            return Ok(());
        }
        parent.map_or(Ok(()), |it| self.check_parent(entity, it))?;
        let now = self.placements[entity.slot()].transform;
        let unseen = Transform {
            position: Vec2::ZERO,
            ..now
        };
        let local =
            |it: Entity| Space::of(self.placements[it.slot()].transform).to_local(now, unseen);
        self.reparent(entity, parent.map(|it| (it, local(it))));
        Ok(())
    }

    /// Makes the entity a child of `parent`, and has it jump to `offset` there. It keeps its local
    /// rotation and scale.
    pub fn attach_to(&mut self, entity: Entity, parent: Entity, offset: Vec2) -> Result<()> {
        let local = Transform {
            position: offset,
            ..self.local_transform(entity)?
        };
        Rules::NONE.check("offset", &offset)?;
        self.set_parent(entity, Some(parent))?;
        self.places().set_local_transform(entity.slot, local);
        self.finish_jump(entity);
        Ok(())
    }

    /// Moves, turns and scales the entity relative to its parent, or without one relative to the world.
    pub fn set_local_transform(&mut self, entity: Entity, local: Transform) -> Result<()> {
        let slot = self.entities.check(entity)?;
        local.check()?;
        self.places().set_local_transform(slot, local);
        Ok(())
    }

    /// Where a child would be in the world with this local transform.
    pub fn transform_below(&self, parent: Entity, local: Transform) -> Result<Transform> {
        Ok(Space::of(self.transform(parent)?).to_world(local))
    }

    /// Gives a child back both of the transforms that it had, to the last bit. If they disagree by
    /// more than rounding, `local` counts.
    pub fn restore_transforms(
        &mut self,
        entity: Entity,
        transform: Transform,
        local: Transform,
    ) -> Result<()> {
        let slot = self.entities.check(entity)?;
        transform.check().and(local.check())?;
        // A parent's scale of zero hides where a dynamic body is.
        let agree = hierarchy::space_above(&self.store, slot).is_some_and(|space| {
            are_near(space.to_world(local), transform)
                || hierarchy::moves_by_itself(&self.store, slot)
                    && are_near(space.to_local(transform, local), local)
        });
        if !agree {
            self.places().set_local_transform(slot, local);
        } else if transform != self.placements[slot as usize].transform
            || self.physics.state.is_mounted(slot)
        {
            self.places().place(slot, transform, Some(local));
        } else {
            // A write would wake its body.
            hierarchy::set_local(&mut self.store, slot, local);
        }
        Ok(())
    }

    /// Gives a living entity a parent that was checked, and the local transform that it has there.
    pub(super) fn reparent(&mut self, entity: Entity, parent: Option<(Entity, Transform)>) {
        let old_parent = self.hierarchy.parent(entity.slot);
        let switched = self.store.set_parent(entity, parent);
        let relatives = [Some(entity.slot), old_parent, parent.map(|it| it.0.slot)];
        (relatives.into_iter().flatten()).for_each(|slot| self.note_relatives(slot));
        self.frame.tracking.note(entity.slot);
        self.follow_switches(&switched);
        self.regroup_bodies(entity);
    }

    #[inline]
    pub(super) fn note_relatives(&mut self, slot: u32) {
        let is_related = self.hierarchy.is_related(slot) || self.frame.tracking.has(slot);
        self.store.placements[slot as usize].relation = match is_related {
            true => Relation::Related,
            false => Relation::Alone,
        };
    }

    /// Moves the colliders of an entity, and of all below it, to the bodies that they now belong to.
    pub(super) fn regroup_bodies(&mut self, root: Entity) {
        let is_alone = self.hierarchy.first_child(root.slot).is_none();
        if is_alone && !self.physics.is_misplaced(&self.store, root.slot) {
            return;
        }
        let mut misplaced = self.subtree(root).unwrap_or_default();
        misplaced.retain(|it| self.physics.is_misplaced(&self.store, it.slot));
        for entity in misplaced.iter().rev() {
            self.contacts.interrupt(&self.store, &self.physics, *entity);
            self.physics.withdraw(&mut self.store, *entity);
        }
        for entity in misplaced {
            self.physics.bring_back(&mut self.store, entity);
        }
    }

    /// Turns the move that an entity and its children have just made into a jump: they are not drawn
    /// on the way, no body slides, and nobody rides along.
    pub(super) fn finish_jump(&mut self, entity: Entity) {
        let mut slots = hierarchy::moving_with(&self.store, entity.slot);
        (slots.iter()).for_each(|slot| hierarchy::blend_with_parent(&mut self.places(), *slot));
        slots.sort_unstable_by_key(|slot| self.entities.rank(*slot));
        for slot in slots {
            self.physics.snap_body(&mut self.store, slot);
            let (entity, now) = (
                self.entities.at(slot),
                self.placements[slot as usize].transform,
            );
            self.physics.state.ledges.jump(slot, now);
            character::drop_riders(&mut self.store, entity);
        }
    }
}
