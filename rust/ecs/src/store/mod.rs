//! The store.

mod change;
mod check;
mod family;
mod read;

use crate::matches::Matches;
use crate::{Columns, Component, Entities, Hierarchy, TypeKey};

/// What every entity has from its spawn to its end. It holds the entity's transform, whatever that
/// is in the world that uses the store.
pub trait Placement: Default {
    /// The component that scripts, snapshots and checksums see.
    type Transform: Component;

    /// That component.
    fn transform(&self) -> &Self::Transform;
}

/// Entities and all of their components.
///
/// Adding and removing take constant time, in any order, and whatever lists entities does so in
/// spawn order. Its members can be borrowed apart. Methods that give a `Result` check their
/// handles; the others take entities that are alive, and templates that were checked.
pub struct Store<P: Placement> {
    /// Who is alive.
    pub entities: Entities,
    /// By slot. Nearly every pass reads these, so they need no look-up.
    pub placements: Vec<P>,
    /// All other components.
    pub columns: Columns,
    /// Parents and children.
    pub hierarchy: Hierarchy<P::Transform>,
    pub(crate) matches: Matches,
}

impl<P: Placement> Default for Store<P> {
    fn default() -> Self {
        Self {
            entities: Entities::default(),
            placements: Vec::new(),
            columns: Columns::default(),
            hierarchy: Hierarchy::default(),
            matches: Matches::new(TypeKey::of::<P::Transform>()),
        }
    }
}
