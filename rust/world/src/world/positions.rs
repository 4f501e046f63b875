//! The column of positions, which games read and write more than all others together.

use glam::Vec2;

use super::World;
use crate::declare::{MAX_MAGNITUDE, Rules};
use crate::{Class, Component, Entity, Result, Transform};

impl World {
    /// Whether a field is the position, for which the two methods below are quicker than a column's.
    pub fn is_position(class: &Class, field: usize) -> bool {
        class == Transform::class() && field == Transform::POSITION
    }

    /// Has [`take_moved`](Self::take_moved) list the entity, until it is despawned or the world is restored.
    pub fn track_moves(&mut self, entity: Entity) -> Result<()> {
        let slot = self.entities.check(entity)?;
        self.frame.tracking.start(slot);
        self.note_relatives(slot);
        Ok(())
    }

    /// The tracked entities that may have moved since this was last asked, in the world or relative to
    /// their parents. They are in spawn order.
    pub fn take_moved(&mut self) -> Vec<Entity> {
        let mut slots = self.frame.tracking.take_moved();
        slots.sort_unstable_by_key(|slot| self.entities.rank(*slot));
        slots.into_iter().map(|it| self.entities.at(it)).collect()
    }

    /// Gives `each` the position of an entity and the place that goes with it.
    #[inline]
    pub fn read_positions<T>(
        &self,
        rows: &[Entity],
        places: &mut [T],
        each: impl Fn(Vec2, &mut T),
    ) -> Result<()> {
        let (entities, placements) = (&self.entities, &self.placements[..]);
        for (entity, place) in rows.iter().zip(places) {
            each(
                placements[entities.check(*entity)? as usize]
                    .transform
                    .position,
                place,
            );
        }
        Ok(())
    }

    /// Moves each entity to `position(row)`, or none when anything is refused.
    #[inline]
    pub fn write_positions(
        &mut self,
        rows: &[Entity],
        position: impl Fn(usize) -> Vec2,
    ) -> Result<()> {
        for (row, entity) in rows.iter().enumerate() {
            self.entities.check(*entity)?;
            let position = position(row);
            if !(position.abs().cmple(Vec2::splat(MAX_MAGNITUDE))).all() {
                Rules::NONE.check("position", &position)?;
            }
        }
        self.places().set_positions(rows, position);
        Ok(())
    }
}
