//! Answers queries.

use std::cmp::Ordering;
use std::sync::Arc;

use super::World;
use crate::query::Searcher;
use crate::{Change, Class, Entity, Query, Result, Watch};

impl World {
    /// How many entities match a query.
    pub fn row_count(&mut self, query: &mut Query) -> usize {
        self.searcher().row_count(query)
    }

    /// The entities that match a query. It is the same allocation until one joins or leaves, or
    /// the world is restored.
    pub fn rows(&mut self, query: &mut Query) -> Arc<[Entity]> {
        self.searcher().rows(query)
    }

    /// The oldest entity that matches a query.
    pub fn first(&mut self, query: &mut Query) -> Option<Entity> {
        self.searcher().first(query)
    }

    /// Whether an entity is alive, and matches a query.
    pub fn is_match(&mut self, query: &mut Query, entity: Entity) -> bool {
        self.searcher().is_match(query, entity)
    }

    /// The entity of a query with the greatest number in a field of its first `class` component,
    /// or the oldest of several such. Entities without the component are passed over.
    pub fn max_by(
        &mut self,
        query: &mut Query,
        class: &'static Class,
        field: usize,
    ) -> Result<Option<Entity>> {
        self.searcher().best(query, class, field, Ordering::Greater)
    }

    /// Like [`max_by`](Self::max_by), for the least number.
    pub fn min_by(
        &mut self,
        query: &mut Query,
        class: &'static Class,
        field: usize,
    ) -> Result<Option<Entity>> {
        self.searcher().best(query, class, field, Ordering::Less)
    }

    /// Despawns the entities that match a query now.
    pub fn despawn_all(&mut self, query: &mut Query) -> Result<()> {
        self.require_unpinned()?;
        for entity in self.rows(query).iter() {
            if self.contains(*entity) {
                self.despawn(*entity)?;
            }
        }
        Ok(())
    }

    /// Starts to watch a query. The entities that match now count as being in it.
    pub fn watch(&mut self, mut query: Query) -> Watch {
        let rows = self.rows(&mut query);
        Watch::new(&mut self.store, query, &rows)
    }

    /// What has changed since this was last asked: the exits and then the entries, each in spawn
    /// order.
    pub fn changes(&mut self, watch: &mut Watch) -> Vec<Change> {
        let mut changes = self.pending_changes(watch);
        changes.retain(|change| watch.accept(self, *change));
        changes
    }

    /// Like [`changes`](Self::changes), but leaves it to the caller to [accept](Watch::accept) each
    /// one that still holds by then.
    pub fn pending_changes(&mut self, watch: &mut Watch) -> Vec<Change> {
        watch.noted_changes(&mut self.store).unwrap_or_else(|| {
            let rows = self.rows(&mut watch.query);
            watch.changes_to(&rows)
        })
    }

    #[inline]
    fn searcher(&mut self) -> Searcher<'_> {
        Searcher {
            store: &mut self.store,
            frame: &mut self.frame,
            nearby: &mut self.nearby,
        }
    }
}
