//! Moves entities, and tells each subsystem that follows them.

use glam::Vec2;

use crate::motion::Movers;
use crate::physics::Physics;
use crate::transform::Frame;
use crate::{Entity, Store, Transform, hierarchy};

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
        if placement.is_related() {
            return self.set_related_position(slot, position);
        }
        self.frame.placing(slot, placement).position = position;
        self.frame.mark_changed();
        self.movers.moved(self.store, slot);
        if self.store.placements[slot as usize].has_body {
            self.physics.shift_body(self.store, slot, position);
        }
    }

    #[inline(never)]
    fn set_related_position(&mut self, slot: u32, position: Vec2) {
        let old = self.store.placements[slot as usize].transform;
        self.set_transform(slot, Transform { position, ..old });
    }

    /// Like [`set_position`](Self::set_position) for each row. Most entities have nothing to tell.
    #[inline]
    pub fn set_positions(&mut self, rows: &[Entity], position: impl Fn(usize) -> Vec2) {
        let (mut is_followed, mut related) = (self.is_watched(), Vec::new());
        let placements = &mut self.store.placements[..];
        for (row, entity) in rows.iter().enumerate() {
            let placement = &mut placements[entity.slot()];
            if placement.is_related() {
                related.push(row);
                continue;
            }
            self.frame.placing(entity.slot, placement).position = position(row);
            is_followed |= placement.has_body;
        }
        self.frame.mark_changed();
        for (row, entity) in rows.iter().enumerate().take_while(|_| is_followed) {
            if !self.store.placements[entity.slot()].is_related() {
                self.set_position(entity.slot, position(row));
            }
        }
        // Parents first, or they would take their children away from where those were put.
        related.sort_by_key(|row| self.store.hierarchy.depth(rows[*row].slot));
        for row in related {
            self.set_related_position(rows[row].slot, position(row));
        }
    }

    #[inline(always)]
    pub fn set_transform(&mut self, slot: u32, new: Transform) {
        self.place(slot, new, None);
    }

    /// Sets the transform relative to the parent. Without one, that is the transform.
    pub fn set_local_transform(&mut self, slot: u32, local: Transform) {
        let space = hierarchy::space_above(self.store, slot);
        let new = space.map_or(local, |it| it.to_world(local));
        self.place(slot, new, Some(local));
    }

    /// Sets the transform, and with it the `local` one, which is otherwise worked out.
    #[inline(always)]
    pub fn place(&mut self, slot: u32, new: Transform, local: Option<Transform>) {
        let placement = &mut self.store.placements[slot as usize];
        let old = std::mem::replace(self.frame.placing(slot, placement), new);
        self.frame.mark_changed();
        match placement.is_related() {
            true => hierarchy::follow_write(self, slot, old, local),
            false => self.tell_of_move(slot, old),
        }
    }

    /// Whether [`tell_of_move`](Self::tell_of_move) has anything to do for an entity without a body.
    #[inline]
    pub fn is_watched(&self) -> bool {
        self.movers.is_indexed()
    }

    /// Tells the subsystems that the entity in a slot has left `old`.
    #[inline(always)]
    pub fn tell_of_move(&mut self, slot: u32, old: Transform) {
        self.movers.moved(self.store, slot);
        let placement = &self.store.placements[slot as usize];
        if !placement.has_body {
            return;
        }
        let new = placement.transform;
        if placement.is_related() && self.physics.state.is_mounted(slot) {
            return self.physics.remount(self.store, slot);
        }
        if old.scale != new.scale {
            (self.physics).rescale_body(self.store, self.store.entities.at(slot));
        } else if old.rotation == new.rotation {
            return self.physics.shift_body(self.store, slot, new.position);
        }
        self.physics.move_body(self.store, slot);
    }
}
