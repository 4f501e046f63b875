//! The changes that wait while a loop holds the addresses of a world's records.

use std::cell::RefCell;

use ferrokit_world::{ComponentRef, Entity, Template, TypeKey};
use rustc_hash::FxHashMap;

/// Components with the handles that they will have.
pub(super) type Arrivals = Vec<(ComponentRef, Template)>;

#[derive(Default)]
pub struct Waiting(pub(super) RefCell<Changes>);

/// They are carried out in this order. A removal makes room for another of its class, and an arrival
/// may refer to an entity that is to be despawned.
#[derive(Default)]
pub(super) struct Changes {
    pub removals: Vec<ComponentRef>,
    pub arrivals: Vec<Arrivals>,
    pub despawns: Vec<ComponentRef>,
    /// The index of each entity's arrivals.
    by_entity: FxHashMap<Entity, usize>,
}

impl Changes {
    pub fn arrivals_of(&mut self, entity: Entity) -> &mut Arrivals {
        let index = *self.by_entity.entry(entity).or_insert_with(|| {
            self.arrivals.push(Vec::new());
            self.arrivals.len() - 1
        });
        &mut self.arrivals[index]
    }
}

impl Waiting {
    /// The entity's first component of a type that waits to be added.
    pub(super) fn find(&self, entity: Entity, key: TypeKey) -> Option<ComponentRef> {
        let changes = self.0.borrow();
        let arrivals = &changes.arrivals[*changes.by_entity.get(&entity)?];
        (arrivals.iter().find(|(_, it)| it.matches(key))).map(|(component, _)| *component)
    }

    /// Takes back a component that waits to be added. Dropping it can run the game's code.
    pub(super) fn cancel(&self, component: ComponentRef) -> Option<Template> {
        let mut changes = self.0.borrow_mut();
        let index = *changes.by_entity.get(&component.entity)?;
        let arrivals = &mut changes.arrivals[index];
        let position = arrivals.iter().position(|(it, _)| *it == component)?;
        Some(arrivals.remove(position).1)
    }

    /// A transform stands for its entity.
    pub(super) fn remove(&self, leaving: ComponentRef) {
        let mut changes = self.0.borrow_mut();
        match leaving.is_transform() {
            true => changes.despawns.push(leaving),
            false => changes.removals.push(leaving),
        }
    }
}
