//! Tells who has joined or left a query, at the cost of those changes alone.

use std::sync::Arc;

use crate::{Placement, Query, Store};

/// While it lives, its store notes the slots whose entities join or leave a query's types.
///
/// It looks at types alone, not at the query's conditions or at the entities that it is
/// [among](Query::among). Use it with one store only.
#[derive(Debug)]
pub struct Journal {
    types: Query,
    /// The store keeps its notes for as long as this is held.
    token: Arc<()>,
}

impl Journal {
    /// Whether it follows the types of this query.
    pub fn follows(&self, query: &Query) -> bool {
        self.types.has_types_of(query)
    }

    /// The query of just its types.
    pub fn types(&mut self) -> &mut Query {
        &mut self.types
    }
}

impl<P: Placement> Store<P> {
    /// Starts a journal of a query.
    pub fn journal(&mut self, query: &Query) -> Journal {
        let mut types = query.types();
        let token = self.set_of(&mut types).start_notes();
        Journal { types, token }
    }

    /// The slots that were noted since the last call. It gives `None` for the first call and after
    /// a restore, when any may have changed.
    pub fn take_changes(&mut self, journal: &mut Journal) -> Option<Vec<u32>> {
        self.set_of(&mut journal.types).take_notes(&journal.token)
    }
}
