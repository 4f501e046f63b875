//! Keeps the picture smooth through a rollback.

use super::World;
use crate::{Entity, Transform, TypeKey};

/// Where a world's entities were last drawn.
pub struct Shown(Vec<(Entity, Transform)>);

impl World {
    /// Notes where the running tick began for each entity. Call it before a rollback.
    pub fn shown(&self) -> Shown {
        let start = |it: Entity| (it, self.placements[it.slot()].blended(self.frame.tick, 0.0));
        Shown(Vec::from_iter(
            self.entities_with_disabled(TypeKey::ANY).map(start),
        ))
    }

    /// Has this tick drawn as a move from where entities were `shown`, and not as the jump that a
    /// restore is. Call it once the undone steps have run again. Entities that those steps spawned
    /// start from where they are.
    pub fn blend_from(&mut self, shown: &Shown) {
        let tick = self.frame.tick;
        for entity in Vec::from_iter(self.entities_with_disabled(TypeKey::ANY)) {
            let placement = &mut self.store.placements[entity.slot()];
            placement.blend_from(tick, Some(placement.transform));
        }
        for (entity, start) in &shown.0 {
            if self.contains(*entity) {
                self.store.placements[entity.slot()].blend_from(tick, Some(*start));
            }
        }
        self.frame.mark_changed();
    }
}
