//! Selects entities by their components, and by the values in those.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use crate::condition::Condition;
use crate::matches::{QuerySet, Terms};
use crate::{Class, Comparison, Entity, Placement, Result, Store, TypeKey, Value};

/// The entities that have some types of component and lack others, in spawn order.
///
/// From its first use on, its store keeps it up to date with each change, so counting takes
/// constant time, and its rows are listed again only after an entity has joined or left it.
/// Queries with the same types share that work. Use it with one store only.
///
/// Its [conditions](Self::where_field) are tested on each use instead, so the store keeps nothing
/// for them.
#[derive(Debug, Clone, Default)]
pub struct Query {
    terms: Arc<Terms>,
    /// Where the store keeps the entities that match the terms.
    index: usize,
    among: Option<Among>,
    conditions: Vec<Condition>,
    /// What [`Store::select`] gave last.
    selected: Option<Arc<[Entity]>>,
}

/// Some entities, and those of them that matched when the terms' set had changed so often.
#[derive(Debug, Clone)]
struct Among {
    all: Arc<EntityList>,
    matching: Option<(u64, Arc<[Entity]>)>,
}

#[derive(Debug)]
struct EntityList {
    list: Vec<Entity>,
    set: OnceLock<FxHashSet<Entity>>,
}

impl EntityList {
    fn contains(&self, entity: Entity) -> bool {
        let set = self.set.get_or_init(|| self.list.iter().copied().collect());
        set.contains(&entity)
    }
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
        Self::default().with_terms(|terms| terms.with = sorted(with))
    }

    /// Those of these entities that are still alive. Give them in spawn order.
    pub fn among(entities: Vec<Entity>) -> Self {
        let (list, set) = (entities, OnceLock::new());
        let (all, matching) = (EntityList { list, set }.into(), None);
        Self {
            among: Some(Among { all, matching }),
            ..Self::default()
        }
    }

    /// A query that also leaves out the entities with any of these types.
    pub fn without(&self, types: impl IntoIterator<Item = TypeKey>) -> Self {
        self.with_terms(|terms| terms.without = sorted(terms.without.drain(..).chain(types)))
    }

    /// A query that also matches the entities that are disabled, or below a disabled one.
    pub fn with_disabled(&self) -> Self {
        self.with_terms(|terms| terms.with_disabled = true)
    }

    /// A query of those of its entities that have at least one of these types.
    pub fn with_any(&self, types: impl IntoIterator<Item = TypeKey>) -> Self {
        self.with_terms(|terms| {
            let types = sorted(types);
            if let Err(position) = terms.any.binary_search(&types) {
                terms.any.insert(position, types);
            }
        })
    }

    /// A query of those of its entities whose first `class` component has a field that compares so
    /// with `value`.
    ///
    /// Each use tests all of its entities, unless the field must be equal to an entity. An index
    /// answers that at the cost of the matches, and of the components that were written since.
    pub fn where_field(
        &self,
        class: &'static Class,
        field: usize,
        value: Value,
        comparison: Comparison,
    ) -> Result<Self> {
        let condition = Condition::new(class, field, value, comparison)?;
        let mut query = self.clone();
        query.conditions.push(condition);
        Ok(query)
    }

    /// Whether a write to a field can change its rows.
    pub fn has_conditions(&self) -> bool {
        !self.conditions.is_empty()
    }

    /// The query of just its types.
    pub(crate) fn types(&self) -> Self {
        Self {
            terms: self.terms.clone(),
            index: self.index,
            ..Self::default()
        }
    }

    pub(crate) fn has_types_of(&self, other: &Self) -> bool {
        self.terms == other.terms
    }

    fn with_terms(&self, change: impl FnOnce(&mut Terms)) -> Self {
        let mut query = self.clone();
        let mut terms = Terms::clone(&self.terms);
        change(&mut terms);
        query.terms = terms.into();
        if let Some(among) = &mut query.among {
            among.matching = None;
        }
        query
    }

    /// The entity that one of its conditions asks for, with that condition.
    fn reference(&self) -> Option<(&Condition, Entity)> {
        (self.conditions.iter()).find_map(|it| Some((it, it.target()?)))
    }
}

impl<P: Placement> Store<P> {
    /// How many entities match a query.
    pub fn row_count(&mut self, query: &mut Query) -> usize {
        match query.among.is_some() || query.has_conditions() {
            true => self.rows(query).len(),
            false => self.set_of(query).ranks.len(),
        }
    }

    /// The entities that match a query. It is the same allocation until one joins or leaves, or
    /// the store is restored.
    pub fn rows(&mut self, query: &mut Query) -> Arc<[Entity]> {
        match query.has_conditions() {
            true => self.select(query, None, |_| true),
            false => self.rows_of_types(query),
        }
    }

    /// The oldest entity that matches a query.
    pub fn first(&mut self, query: &mut Query) -> Option<Entity> {
        if query.among.is_some() || query.has_conditions() {
            return self.rows(query).first().copied();
        }
        let rank = self.set_of(query).ranks.iter().next()?;
        Some(self.entities.at(self.entities.slot_at_rank(rank)))
    }

    /// Whether an entity is alive, and matches a query.
    pub fn is_match(&mut self, query: &mut Query, entity: Entity) -> bool {
        self.set_of(query);
        self.has_types(query, entity) && query.conditions.iter().all(|it| self.meets(it, entity))
    }

    /// Whether [`select`](Self::select) would test more than `few` entities, and a good part of
    /// those with the query's types. It then pays to give it candidates.
    pub fn is_broad(&mut self, query: &mut Query, few: usize) -> bool {
        let count = self.set_of(query).ranks.len();
        let tested = (query.among.as_ref()).map_or(count, |it| it.all.list.len().min(count));
        tested > few.max(count / 8) && query.reference().is_none()
    }

    /// The entities that match a query and that `keep` passes, in spawn order.
    ///
    /// `candidates` are slots in any order, among which all of those must be.
    #[inline]
    pub fn select(
        &mut self,
        query: &mut Query,
        candidates: Option<Vec<u32>>,
        keep: impl Fn(&P) -> bool,
    ) -> Arc<[Entity]> {
        let rows = match candidates.or_else(|| self.referrers(query)) {
            Some(slots) => self.rows_among(query, slots),
            None => self.rows_of_types(query),
        };
        let passes = |it: &Entity| keep(&self.placements[it.slot()]);
        let mut conditions = query.conditions.iter();
        let mut kept = match conditions.next() {
            Some(first) => self.meeting(first, &rows),
            None => rows.iter().copied().filter(passes).collect(),
        };
        if query.has_conditions() {
            kept.retain(passes);
        }
        for condition in conditions {
            kept = self.meeting(condition, &kept);
        }
        let same = query.selected.take().filter(|old| **old == *kept);
        (query.selected.insert(same.unwrap_or_else(|| kept.into()))).clone()
    }

    /// The slots that may meet the query's condition on an entity field, if it has one.
    fn referrers(&mut self, query: &Query) -> Option<Vec<u32>> {
        let (Condition { field, .. }, target) = query.reference()?;
        let mut slots = Vec::new();
        for column in &mut self.columns.list {
            if column.keys.contains(&field.class.key())
                && let Some(index) = column.cells.class().and_then(|it| field.index_in(it))
            {
                slots.extend(column.holders(index, target));
            }
        }
        Some(slots)
    }

    fn rows_among(&mut self, query: &mut Query, slots: Vec<u32>) -> Arc<[Entity]> {
        self.set_of(query);
        let entities = &self.entities;
        let matching = (slots.into_iter()).filter(|it| self.has_types(query, entities.at(*it)));
        let mut ranks = Vec::from_iter(matching.map(|slot| entities.rank(slot)));
        ranks.sort_unstable();
        ranks.dedup();
        let entity = |rank| entities.at(entities.slot_at_rank(rank));
        ranks.into_iter().map(entity).collect()
    }

    /// Whether an entity matches a query that has its set, apart from the conditions.
    #[inline]
    fn has_types(&self, query: &Query, entity: Entity) -> bool {
        let ranks = &self.matches.queries[query.index].ranks;
        self.contains(entity)
            && ranks.contains(self.entities.rank(entity.slot))
            && (query.among.as_ref()).is_none_or(|it| it.all.contains(entity))
    }

    /// The entities that match a query, apart from its conditions.
    fn rows_of_types(&mut self, query: &mut Query) -> Arc<[Entity]> {
        self.set_of(query);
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
                let now = || all.list.iter().copied().filter(matches);
                let same = old.filter(|(_, rows)| now().eq(rows.iter().copied()));
                same.map_or_else(|| now().collect(), |(_, rows)| rows)
            }
        };
        matching.insert((set.changes, rows)).1.clone()
    }

    /// The set of a query's terms, which is made if there is none.
    #[inline]
    pub(crate) fn set_of(&mut self, query: &mut Query) -> &mut QuerySet {
        let set = self.matches.queries.get(query.index);
        if !set.is_some_and(|it| Arc::ptr_eq(&it.terms, &query.terms)) {
            query.index = self.matches.query(&query.terms);
            query.terms = self.matches.queries[query.index].terms.clone();
        }
        &mut self.matches.queries[query.index]
    }
}
