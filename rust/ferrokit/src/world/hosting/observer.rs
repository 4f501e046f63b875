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

impl Observation {
    pub fn begin(&self, observer: Rc<dyn Observer>) {
        self.observer.get_or_init(|| observer);
    }

    #[inline]
    pub fn observer(&self) -> Option<&dyn Observer> {
        self.observer.get().map(|it| &**it)
    }

    #[inline]
    pub fn around<R>(
        &self,
        host: &Host,
        change: impl FnOnce() -> Result<R, Misuse>,
    ) -> Result<R, Misuse> {
        self.depth.update(|it| it + 1);
        scopeguard::defer! { self.depth.update(|it| it - 1) }
        if let Some(observer) = self.observer() {
            observer.before_changes(host);
        }
        let result = change()?;
        match self.observer() {
            Some(observer) if self.depth.get() == 1 && !host.is_looping() => {
                observer.after_changes(host).map(|()| result)
            }
            _ => Ok(result),
        }
    }
}
