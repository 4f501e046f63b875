//! Takes entities out of the game and back.
//!
//! The store leaves an inactive entity out of every pass over a column and of every query. This file
//! tells the subsystems that keep something beside the columns.

use super::World;
use super::lifetime::Followed;
use crate::physics::Physics;
use crate::{Entity, Result, Store, character, hierarchy};

impl World {
    /// Turns the entity's own switch on or off. While it or one of its ancestors is off, an entity
    /// keeps its state, but it does not move, collide, show, run its scripts or match queries.
    ///
    /// Its contacts end with the next events of a step, and its joints hold nothing meanwhile.
    pub fn set_enabled(&mut self, entity: Entity, is_enabled: bool) -> Result<()> {
        self.entities.check(entity)?;
        let switched = self.store.set_enabled(entity, is_enabled);
        self.follow_switches(&switched);
        Ok(())
    }

    /// Takes entities, parents first, that have all become active or all become inactive.
    pub(super) fn follow_switches(&mut self, switched: &[Entity]) {
        match switched.first().map(|it| self.is_active(it.slot)) {
            Some(true) => switched.iter().for_each(|it| self.bring_back(*it)),
            Some(false) => switched.iter().rev().for_each(|it| self.withdraw(*it)),
            None => {}
        }
    }

    /// Hears of each entity that has become inactive.
    fn withdraw(&mut self, entity: Entity) {
        self.timers.hold(entity, true);
        self.contacts.interrupt(&self.store, &self.physics, entity);
        self.physics.withdraw(&mut self.store, entity);
        self.frame.mark_changed();
    }

    /// Hears of each entity that has become active. The subsystems hear of each component as they do
    /// after a spawn.
    fn bring_back(&mut self, entity: Entity) {
        self.timers.hold(entity, false);
        self.physics.bring_back(&mut self.store, entity);
        self.introduce(entity, Followed::BY_ALL_BUT_PHYSICS);
        character::keep_footing(&mut self.store, entity.slot);
        hierarchy::blend_with_parent(&mut self.places(), entity.slot);
    }

    /// Lends the physics that holds an entity's body. A disabled entity gets one of its own for the
    /// call, so that it has its mass, and an impulse changes the velocity that it will go on with.
    pub(crate) fn with_body<R>(
        &mut self,
        entity: Entity,
        act: impl FnOnce(&mut Physics, &mut Store) -> R,
    ) -> R {
        match self.is_active(entity.slot) {
            true => act(&mut self.physics, &mut self.store),
            false => self.physics.rehearse(&mut self.store, entity, act),
        }
    }
}
