//! The stages of a step for steered entities, movers and the followers of paths.

use super::World;
use crate::path::Paths;
use crate::physics::Starts;
use crate::places::Places;
use crate::steering::{Fields, lost_seekers, steer_all};
use crate::{Entity, Filter, Steering, TypeKey, hierarchy, motion};

impl World {
    pub(super) fn prepare_walls(&mut self) {
        let mask = self.movers.solid_mask() | Fields::solid_mask(&self.store);
        self.walls.prepare(&self.store, &self.physics, mask);
        self.fields.prepare(&self.store, &mut self.walls);
    }

    /// It looks for targets and walks characters as a script would.
    pub(super) fn steer(&mut self, delta: f32) {
        if self.count(TypeKey::of::<Steering>()) == 0 {
            return;
        }
        for (seeker, mask, sight) in lost_seekers(&mut self.store, delta) {
            let filter = Filter {
                mask,
                sensors: true,
                exclude: &[seeker],
            };
            let place = self.placements[seeker.slot()].transform.position;
            if let Ok(Some(found)) = self.nearest(place, sight, filter) {
                self.edit_steering(seeker, |it| it.target = Some(found));
            }
        }
        let (store, physics) = (&mut self.store, &mut self.physics);
        let orders = steer_all(store, physics, &mut self.walls, &mut self.fields);
        self.doomed.extend(orders.ended);
        for walker in orders.walkers {
            // One at the edge of the world stays there.
            self.move_and_slide(walker).ok();
            self.edit_steering(walker, |it| it.was_walked = false);
        }
    }

    pub(super) fn advance_movers(&mut self, listening: bool) {
        let (store, frame, physics) = (&mut self.store, &mut self.frame, &mut self.physics);
        let ended = (self.movers).advance(store, frame, physics, &mut self.walls, listening);
        self.doomed.extend(ended);
    }

    /// Whether any stage has to know how the bodies moved.
    pub(super) fn needs_starts(&self) -> bool {
        self.physics.has_sensors() || self.walls.is_in_use() || self.movers.seeks_hits()
    }

    pub(super) fn shove_movers(&mut self, starts: &Starts) {
        self.walls.follow_step(&self.store, &self.physics, starts);
        let mut places = Places {
            store: &mut self.store,
            frame: &mut self.frame,
            physics: &mut self.physics,
            movers: &mut self.movers,
        };
        (self.doomed).extend(motion::shove_all(&mut places, &mut self.walls, starts));
    }

    /// The entities that the last step brought to the end of their path, in spawn order.
    pub fn finished_paths(&self) -> &[Entity] {
        &self.paths.finished
    }

    pub(super) fn follow_paths(&mut self, delta: f32) {
        for slot in self.with_paths(|paths, places| paths.advance(places, delta)) {
            self.finish_jump(self.entities.at(slot));
            for slot in hierarchy::moving_with(&self.store, slot) {
                self.movers.jumped(&self.store, slot);
            }
        }
    }

    /// Lends the paths together with what they move.
    pub(super) fn with_paths<R>(&mut self, act: impl FnOnce(&mut Paths, &mut Places) -> R) -> R {
        let mut paths = std::mem::take(&mut self.paths);
        let result = act(&mut paths, &mut self.places());
        self.paths = paths;
        result
    }

    pub(super) fn edit_steering(&mut self, entity: Entity, change: impl FnOnce(&mut Steering)) {
        if let Some(steering) = self.store.columns.view_mut().into_mut(entity.slot) {
            change(steering);
        }
    }
}
