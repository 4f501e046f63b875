//! A copy of what a world's files hold, which another thread can read.

use super::World;
use crate::Transform;
use crate::time::Timers;
use crate::transform::Placement;

/// A world's entities, components and timers at one moment. It costs less than a
/// [`Snapshot`](super::Snapshot), since it lacks what a world needs to go on.
pub struct Contents {
    store: ferrokit_ecs::Snapshot<Transform>,
    timers: Timers,
}

impl World {
    /// Copies its entities, components and timers.
    pub fn contents(&self) -> Contents {
        Contents {
            store: self.store.snapshot(),
            timers: self.timers.clone(),
        }
    }
}

impl Contents {
    /// Lends them as a world, which has no physics and the default settings.
    pub fn read<R>(&self, read: impl FnOnce(&World) -> R) -> R {
        let mut world = World {
            timers: self.timers.clone(),
            ..World::default()
        };
        let place = |it: &Transform| Placement::new(*it, Default::default());
        (world.store).restore(&self.store, place, |_, hosted| hosted.clone());
        read(&world)
    }
}
