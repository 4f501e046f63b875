//! Selects entities by their components.

use std::sync::Arc;

use crate::matches::Terms;
use crate::{Entity, Placement, Store, TypeKey};

/// The entities that have some types of component and lack others, in spawn order.
///
/// From its first use on, its store keeps it up to date with each change, so counting takes
/// constant time, and its rows are listed again only after an entity has joined or left it.
/// Queries with the same types share that work. Use it with one store only.
#[derive(Debug, Clone, Default)]
pub struct Query {
    terms: Arc<Terms>,
    /// Where the store keeps the entities that match the terms.
    index: usize,
    among: Option<Among>,
}

/// Some entities, and those of them that matched when the terms' set had changed so often.
#[derive(Debug, Clone)]
struct Among {
    all: Arc<Vec<Entity>>,
    matching: Option<(u64, Arc<[Entity]>)>,
}

fn sorted(keys: impl IntoIterator<Item = TypeKey>) -> Vec<TypeKey> {
    let mut keys = Vec::from_iter(keys);
    keys.sort_unstable();
    keys.dedup();
    keys
}

impl Query {
    /// The entities that have all of these types.
    pub fn new(with: impl IntoIterator<Item = TypeKey>) -> Self {
        let terms = Terms {
            with: sorted(with),
            ..Terms::default()
        };
        Self {
            terms: terms.into(),
            ..Self::default()
        }
    }

    /// Those of these entities that are still alive.
    pub fn among(entities: Vec<Entity>) -> Self {
        let (all, matching) = (entities.into(), None);
        Self {
            among: Some(Among { all, matching }),
            ..Self::default()
        }
    }

    /// A query that also leaves out the entities with any of these types.
    pub fn without(&self, types: impl IntoIterator<Item = TypeKey>) -> Self {
        self.with_terms(Terms {
            without: sorted(self.terms.without.iter().copied().chain(types)),
            ..Terms::clone(&self.terms)
        })
    }

    /// A query that also matches the entities that are disabled, or below a disabled one.
    pub fn with_disabled(&self) -> Self {
        self.with_terms(Terms {
            with_disabled: true,
            ..Terms::clone(&self.terms)
        })
    }

    fn with_terms(&self, terms: Terms) -> Self {
        Self {
            terms: terms.into(),
            index: 0,
            among: (self.among.clone()).map(|Among { all, .. }| Among {
                all,
                matching: None,
            }),
        }
    }
}

impl<P: Placement> Store<P> {
    /// How many entities match a query.
    pub fn row_count(&mut self, query: &mut Query) -> usize {
        if query.among.is_some() {
            return self.rows(query).len();
        }
        self.enlist(query);
        self.matches.queries[query.index].ranks.len()
    }

    /// The entities that match a query. It is the same allocation until one joins or leaves, or
    /// the store is restored.
    pub fn rows(&mut self, query: &mut Query) -> Arc<[Entity]> {
        self.enlist(query);
        let (set, entities) = (&mut self.matches.queries[query.index], &self.entities);
        let Some(Among { all, matching }) = &mut query.among else {
            return set.rows(entities);
        };
        let rows = match matching.take() {
            Some((changes, rows)) if changes == set.changes => rows,
            old => {
                let matches = |it: &Entity| {
                    entities.contains(*it) && set.ranks.contains(entities.rank(it.slot))
                };
                let now = || all.iter().copied().filter(matches);
                let same = old.filter(|(_, rows)| now().eq(rows.iter().copied()));
                same.map_or_else(|| now().collect(), |(_, rows)| rows)
            }
        };
        matching.insert((set.changes, rows)).1.clone()
    }

    #[inline]
    fn enlist(&mut self, query: &mut Query) {
        let set = self.matches.queries.get(query.index);
        if !set.is_some_and(|it| Arc::ptr_eq(&it.terms, &query.terms)) {
            query.index = self.matches.query(&query.terms);
            query.terms = self.matches.queries[query.index].terms.clone();
        }
    }
}
