//! What an entity touches, whether or not anybody listens to collision events.

use glam::Vec2;
use rapier2d::parry::bounding_volume::{Aabb, BoundingVolume};

use super::World;
use crate::collision::{Passage, Target};
use crate::{Component, ComponentRef, Contact, Entity, Motion, Result, motion};

impl World {
    /// Everything that the entity touches, seen from its side, with one contact for each pair of
    /// colliders. They are sorted by the other entity, in spawn order.
    ///
    /// Solid colliders touch as the last step found them. Sensors and hit circles are tested where
    /// they are now.
    pub fn contacts(&mut self, entity: Entity) -> Result<Vec<Contact>> {
        let mut contacts = self.overlaps(entity)?;
        contacts.extend(self.physics.contacts_of(&self.store, entity));
        contacts.sort_by_cached_key(|it| (self.rank(it.other), self.rank(it.collider)));
        Ok(contacts)
    }

    /// The entities that are in its sensors or its hit circle, or in whose it is, in spawn order.
    pub fn overlapping_entities(&mut self, entity: Entity) -> Result<Vec<Entity>> {
        let overlaps = self.overlaps(entity)?.into_iter();
        let mut others: Vec<_> = overlaps.map(|it| it.other.entity).collect();
        others.sort_unstable_by_key(|it| self.entities.rank(it.slot));
        others.dedup();
        Ok(others)
    }

    fn overlaps(&mut self, entity: Entity) -> Result<Vec<Contact>> {
        let slot = self.entities.check(entity)?;
        let (store, movers) = (&self.store, &mut self.movers);
        let colliders = self.physics.colliders(store);
        let state = &colliders.physics.state;
        let velocity = |it: &Target, point| -> Vec2 {
            let slot = it.component.entity.slot;
            match store.columns.view::<Motion>().get(slot) {
                Some(motion) => motion.velocity,
                None => colliders.physics.velocity_at(store, slot, point),
            }
        };
        let is_circle = |it: ComponentRef| {
            (store.part(it).ok().flatten()).is_some_and(|it| it.class() == Some(Motion::class()))
        };
        let are_apart = |a: ComponentRef, b: ComponentRef| match (is_circle(a), is_circle(b)) {
            (true, true) => a != b,
            (true, false) => !state.is_spared_by(store, a.entity.slot, b.entity.slot),
            (false, true) => !state.is_spared_by(store, b.entity.slot, a.entity.slot),
            (false, false) => !state.are_one(a, b),
        };
        let mut found = Vec::new();
        let mut look_around = |own: Target| {
            let (passage, area) = (
                Passage::at_rest(own.shape, own.pose),
                own.shape.compute_aabb(&own.pose),
            );
            let mut test = |other: Target| {
                if are_apart(own.component, other.component)
                    && own.triggers_with(&other)
                    && let Some((point, normal)) =
                        passage.meeting_place(&Passage::at_rest(other.shape, other.pose), 1.0)
                {
                    found.push(Contact {
                        point,
                        normal,
                        relative_velocity: velocity(&own, point) - velocity(&other, point),
                        ..Contact::between(own.component, other.component)
                    });
                }
            };
            let near = |bounds: &Aabb| bounds.intersects(&area);
            colliders.search(near, &mut test);
            movers.search(store, None, near, &mut test);
        };
        (state.own_targets(store, slot)).for_each(&mut look_around);
        motion::with_hit_circle(store, slot, look_around);
        Ok(found)
    }
}
