//! Moves entities, and tells each subsystem that follows them.

use glam::Vec2;

use crate::motion::Movers;
use crate::physics::Physics;
use crate::transform::Frame;
use crate::{Entity, Store, Transform};

/// What a move of an entity touches. Its methods take living entities and checked values.
pub(crate) struct Places<'a> {
    pub store: &'a mut Store,
    pub frame: &'a mut Frame,
    pub physics: &'a mut Physics,
    pub movers: &'a mut Movers,
}

impl Places<'_> {
    #[inline(always)]
    pub fn set_position(&mut self, slot: u32, position: Vec2) {
        let placement = &mut self.store.placements[slot as usize];
        placement.during(self.frame.tick).position = position;
        self.frame.mark_changed();
        self.movers.moved(self.store, slot);
        if self.store.placements[slot as usize].has_body {
            self.physics.shift_body(self.store, slot, position);
        }
    }

    /// Like [`set_position`](Self::set_position) for each row. Most entities have nothing to tell.
    #[inline]
    pub fn set_positions(&mut self, rows: &[Entity], position: impl Fn(usize) -> Vec2) {
        let (placements, tick) = (&mut self.store.placements[..], self.frame.tick);
        let mut is_followed = self.movers.is_indexed();
        for (row, entity) in rows.iter().enumerate() {
            let placement = &mut placements[entity.slot()];
            placement.during(tick).position = position(row);
            is_followed |= placement.has_body;
        }
        self.frame.mark_changed();
        if is_followed {
            (rows.iter().enumerate())
                .for_each(|(row, it)| self.set_position(it.slot, position(row)));
        }
    }

    #[inline(always)]
    pub fn set_transform(&mut self, slot: u32, new: Transform) {
        let placement = &mut self.store.placements[slot as usize];
        let old = std::mem::replace(placement.during(self.frame.tick), new);
        self.frame.mark_changed();
        self.movers.moved(self.store, slot);
        if !self.store.placements[slot as usize].has_body {
            return;
        }
        if old.scale != new.scale {
            (self.physics).rescale_body(self.store, self.store.entities.at(slot));
        } else if old.rotation == new.rotation {
            return self.physics.shift_body(self.store, slot, new.position);
        }
        self.physics.move_body(self.store, slot);
    }
}
