//! What is on its way out of a world.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use ferrokit_world::{ComponentRef, Entity, Event};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::despawn_reason::DespawnReason;
use crate::runtime::Misuse;

/// The components that were asked to go and are not gone yet. A transform stands for its entity.
#[derive(Default)]
pub struct Removals {
    /// Why what is asked to go now goes.
    pub reason: Cell<DespawnReason>,
    leaving: RefCell<FxHashMap<ComponentRef, DespawnReason>>,
    /// The behaviours among those that have had `_on_destroy`.
    destroyed: RefCell<FxHashSet<ComponentRef>>,
}

impl Removals {
    /// Notes that a component is to go, now or once an event has reached its listeners.
    pub fn request(&self, component: ComponentRef) {
        self.leaving
            .borrow_mut()
            .entry(component)
            .or_insert(self.reason.get());
    }

    /// Why it was asked to go, if it was.
    pub fn reason_of(&self, component: ComponentRef) -> Option<DespawnReason> {
        self.leaving.borrow().get(&component).copied()
    }

    /// Whether the component or its entity was asked to go.
    #[inline]
    pub fn is_leaving(&self, component: ComponentRef) -> bool {
        let leaving = self.leaving.borrow();
        !leaving.is_empty()
            && (leaving.contains_key(&component)
                || leaving.contains_key(&component.entity.transform()))
    }

    #[inline]
    pub fn is_destroyed(&self, script: ComponentRef) -> bool {
        self.destroyed.borrow().contains(&script)
    }

    /// Starts to carry out a request.
    pub fn begin(&self, component: ComponentRef) -> Removal<'_> {
        Removal {
            removals: self,
            component,
            destroyed: SmallVec::new(),
        }
    }
}

/// A removal whose callbacks are running. Dropping it clears its marks, however it ended.
pub struct Removal<'a> {
    removals: &'a Removals,
    component: ComponentRef,
    destroyed: SmallVec<[ComponentRef; 2]>,
}

impl Removal<'_> {
    /// Tells whether a script goes with it and is still due its `_on_destroy`, and marks it if so.
    pub fn claim(&mut self, script: ComponentRef) -> bool {
        let is_due = (self.component.is_transform() || self.component == script)
            && self.removals.destroyed.borrow_mut().insert(script);
        self.destroyed.extend(is_due.then_some(script));
        is_due
    }
}

impl Drop for Removal<'_> {
    fn drop(&mut self) {
        self.removals.leaving.borrow_mut().remove(&self.component);
        for script in &self.destroyed {
            self.removals.destroyed.borrow_mut().remove(script);
        }
    }
}

/// Holds back events and despawns while an event goes round, since the other side of a hit must
/// hear of it before its end.
#[derive(Default)]
pub struct Delivery {
    is_running: Cell<bool>,
    events: RefCell<VecDeque<Event>>,
    despawns: RefCell<VecDeque<Entity>>,
}

impl Delivery {
    /// Queues the despawn if an event is going round, and tells whether it did.
    pub fn defer_despawn(&self, entity: Entity) -> bool {
        if self.is_running.get() {
            self.despawns.borrow_mut().push_back(entity);
        }
        self.is_running.get()
    }

    /// Announces an event and those that it sets off, and then carries out the despawns that were
    /// deferred. Inside another delivery it only queues the event. What is left after an error or a
    /// panic stays queued for the next one.
    pub fn run(
        &self,
        event: Event,
        announce: impl FnMut(Event) -> Result<(), Misuse>,
        despawn: impl FnMut(Entity) -> Result<(), Misuse>,
    ) -> Result<(), Misuse> {
        self.events.borrow_mut().push_back(event);
        if self.is_running.replace(true) {
            return Ok(());
        }
        {
            scopeguard::defer! { self.is_running.set(false) }
            std::iter::from_fn(|| self.events.borrow_mut().pop_front()).try_for_each(announce)?;
        }
        // Taken as a whole, so that a chain of despawns does not nest a call for each link.
        let mut due = scopeguard::guard(self.despawns.take(), |rest| {
            self.despawns.borrow_mut().extend(rest);
        });
        std::iter::from_fn(|| due.pop_front()).try_for_each(despawn)
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use ferrokit_world::{Contact, Phase, Vec2, World};

    use super::*;

    fn entities<const N: usize>() -> [Entity; N] {
        let mut world = World::new();
        [(); N].map(|()| world.spawn(&[], Vec2::ZERO).unwrap())
    }

    fn hit(entity: Entity, other: Entity) -> Event {
        let contact = Contact {
            collider: entity.transform(),
            other: other.transform(),
            point: Vec2::ZERO,
            normal: Vec2::X,
            relative_velocity: Vec2::ZERO,
            impulse: 0.0,
        };
        let phase = Phase::Started;
        Event { phase, contact }
    }

    #[test]
    fn removal_that_panics_leaves_no_marks() {
        let (removals, [entity]) = (Removals::default(), entities());
        removals.request(entity.transform());
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let mut removal = removals.begin(entity.transform());
            removal.claim(entity.transform());
            panic!("in a callback");
        }));
        assert!(outcome.is_err());
        assert!(!removals.is_leaving(entity.transform()));
        assert!(!removals.is_destroyed(entity.transform()));
    }

    #[test]
    fn despawns_outlast_a_delivery_that_panics() {
        let (delivery, [a, b]) = (Delivery::default(), entities());
        let attempt = |announce: &dyn Fn(Event) -> _, despawn: &dyn Fn(Entity) -> _| {
            catch_unwind(AssertUnwindSafe(|| {
                delivery.run(hit(a, b), announce, despawn)
            }))
        };
        let despawn_both_and_panic = |_| {
            assert!(delivery.defer_despawn(a) && delivery.defer_despawn(b));
            panic!("in a listener")
        };
        assert!(attempt(&despawn_both_and_panic, &|_| Ok(())).is_err());
        assert!(!delivery.defer_despawn(a), "the delivery is over");
        assert!(attempt(&|_| Ok(()), &|_| panic!("in the first despawn")).is_err());

        let despawned = RefCell::new(Vec::new());
        let note = |entity| {
            despawned.borrow_mut().push(entity);
            Ok(())
        };
        assert!(attempt(&|_| Ok(()), &note).is_ok());
        assert_eq!(despawned.into_inner(), [b]);
    }
}
