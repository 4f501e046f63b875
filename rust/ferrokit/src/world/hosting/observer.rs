//! Lets the layer above hear of what happens to a world's entities.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use ferrokit_world::{Entity, Event};

use super::host::Host;
use crate::runtime::Misuse;

/// Its methods may run the game's code.
pub trait Observer {
    /// Entities or components are about to come or go.
    fn before_changes(&self, host: &Host);

    /// They have, and their callbacks have run.
    fn after_changes(&self, host: &Host) -> Result<(), Misuse>;

    /// An entity is about to be despawned, and can still be read.
    fn before_despawn(&self, host: &Host, entity: Entity) -> Result<(), Misuse>;

    /// Whether the coming step must look for collisions.
    fn wants_collisions(&self) -> bool;

    /// A collision has reached all other listeners.
    fn collision(&self, host: &Host, event: Event) -> Result<(), Misuse>;
}

#[derive(Default)]
pub(super) struct Observation {
    observer: OnceCell<Rc<dyn Observer>>,
    /// How many calls of [`Host::changing`] are running.
    depth: Cell<u32>,
}

impl Host {
    /// Sets the world's one observer, unless it has it.
    pub fn observe(&self, observer: Rc<dyn Observer>) {
        self.observation.observer.get_or_init(|| observer);
    }

    #[inline]
    pub(super) fn observer(&self) -> Option<&dyn Observer> {
        self.observation.observer.get().map(|it| &**it)
    }

    /// Runs something that may change which entities there are, or what they consist of. The
    /// observer hears of it once the outermost such call is over, and so never of half a change.
    #[inline]
    pub fn changing<R>(&self, change: impl FnOnce() -> Result<R, Misuse>) -> Result<R, Misuse> {
        let depth = &self.observation.depth;
        depth.update(|it| it + 1);
        scopeguard::defer! { depth.update(|it| it - 1) }
        if let Some(observer) = self.observer() {
            observer.before_changes(self);
        }
        let result = change()?;
        match self.observer() {
            Some(observer) if depth.get() == 1 && !self.is_looping() => {
                observer.after_changes(self).map(|()| result)
            }
            _ => Ok(result),
        }
    }
}
