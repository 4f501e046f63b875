//! Which entities have each type and match each query, kept up to date with every change.
//!
//! A set holds ranks, so it lists its entities in spawn order however they joined it.

use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use crate::bits::BitSet;
use crate::{Entities, Entity, TypeKey};

/// The index of the set of all entities.
pub(crate) const EVERYONE: usize = 0;

/// How many queries that nobody holds are kept up, for games that make theirs anew in each frame.
const SPARE_QUERIES: usize = 32;

/// The types that a query asks for and leaves out, sorted.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Terms {
    pub with: Vec<TypeKey>,
    pub without: Vec<TypeKey>,
    /// It asks for at least one type of each list.
    pub any: Vec<Vec<TypeKey>>,
    /// Whether entities that are not active match too.
    pub with_disabled: bool,
}

/// Where a living entity stands.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub slot: u32,
    pub rank: u32,
}

#[derive(Default)]
struct TypeSet {
    /// The active entities that have the type.
    ranks: BitSet,
    /// The others, which are kept apart so that no pass meets them.
    inactive: BitSet,
    /// The queries whose terms name the type.
    queries: Vec<usize>,
}

/// The entities that match some terms.
pub(crate) struct QuerySet {
    /// A [`Query`](crate::Query) that holds this keeps the set.
    pub terms: Arc<Terms>,
    with: Vec<usize>,
    without: Vec<usize>,
    any: Vec<Vec<usize>>,
    pub ranks: BitSet,
    /// How often it has changed.
    pub changes: u64,
    rows: Option<Arc<[Entity]>>,
    notes: Vec<Notes>,
}

/// What a set keeps for one [`Journal`](crate::Journal).
struct Notes {
    token: Weak<()>,
    /// The slots that have joined or left, or `None` if any may have.
    slots: Option<BitSet>,
}

impl QuerySet {
    /// Tells whether the entity has joined or left.
    #[inline]
    fn update(&mut self, types: &[TypeSet], rank: u32) -> bool {
        let has = |set: &usize| {
            types[*set].ranks.contains(rank)
                || self.terms.with_disabled && types[*set].inactive.contains(rank)
        };
        let matches = self.with.iter().all(has)
            && !self.without.iter().any(has)
            && self.any.iter().all(|choice| choice.iter().any(has));
        let has_changed = self.ranks.set(rank, matches);
        if has_changed {
            self.changes += 1;
            self.rows = None;
        }
        has_changed
    }

    /// The sets of all types that it names.
    fn sets(&self) -> impl Iterator<Item = usize> {
        let choices = self.any.iter().flatten();
        self.with
            .iter()
            .chain(&self.without)
            .chain(choices)
            .copied()
    }

    #[inline(never)]
    fn note(&mut self, slot: u32) {
        self.notes.retain(|it| it.token.strong_count() > 0);
        for slots in self.notes.iter_mut().filter_map(|it| it.slots.as_mut()) {
            slots.set(slot, true);
        }
    }

    /// Keeps notes for as long as the token is held.
    pub fn start_notes(&mut self) -> Arc<()> {
        let held = Arc::new(());
        let (token, slots) = (Arc::downgrade(&held), None);
        self.notes.retain(|it| it.token.strong_count() > 0);
        self.notes.push(Notes { token, slots });
        held
    }

    pub fn take_notes(&mut self, token: &Arc<()>) -> Option<Vec<u32>> {
        let is_own = |it: &&mut Notes| it.token.as_ptr() == Arc::as_ptr(token);
        let notes = &mut self.notes.iter_mut().find(is_own)?.slots;
        let slots = notes.as_mut().map(BitSet::take_members);
        notes.get_or_insert_default();
        slots
    }

    pub fn rows(&mut self, entities: &Entities) -> Arc<[Entity]> {
        let list = || {
            let ranks = self.ranks.iter();
            (ranks.map(|rank| entities.at(entities.slot_at_rank(rank)))).collect()
        };
        self.rows.get_or_insert_with(list).clone()
    }
}

pub(crate) struct Matches {
    by_key: FxHashMap<TypeKey, usize>,
    types: Vec<TypeSet>,
    pub queries: Vec<QuerySet>,
}

impl Matches {
    /// Every entity counts as the `universal` type.
    pub fn new(universal: TypeKey) -> Self {
        Self {
            by_key: FxHashMap::from_iter([(TypeKey::ANY, EVERYONE), (universal, EVERYONE)]),
            types: vec![TypeSet::default()],
            queries: Vec::new(),
        }
    }

    /// The index of a type's set.
    pub fn set_of(&mut self, key: TypeKey) -> usize {
        *self.by_key.entry(key).or_insert_with(|| {
            self.types.push(TypeSet::default());
            self.types.len() - 1
        })
    }

    /// The entities that have a type: the active ones, and the others.
    #[inline]
    pub fn ranks(&self, key: TypeKey) -> [&BitSet; 2] {
        static NOBODY: BitSet = BitSet::EMPTY;
        let set = self.by_key.get(&key).map(|it| &self.types[*it]);
        set.map_or([&NOBODY; 2], |it| [&it.ranks, &it.inactive])
    }

    /// Has an entity join or leave some sets, and then tells the queries that name them.
    #[inline]
    pub fn change(
        &mut self,
        member: Member,
        sets: impl Iterator<Item = usize> + Clone,
        joins: bool,
    ) {
        let rank = member.rank;
        let is_inactive = self.types[EVERYONE].inactive.contains(rank);
        for set in sets.clone() {
            match is_inactive {
                true => self.types[set].inactive.set(rank, joins),
                false => self.types[set].ranks.set(rank, joins),
            };
        }
        self.tell_queries(member, sets);
    }

    /// Moves an entity to the other half of each of its sets.
    pub fn set_active(
        &mut self,
        member: Member,
        sets: impl Iterator<Item = usize> + Clone,
        is_active: bool,
    ) {
        for set in sets.clone() {
            self.types[set].ranks.set(member.rank, is_active);
            self.types[set].inactive.set(member.rank, !is_active);
        }
        self.tell_queries(member, sets);
    }

    #[inline]
    fn tell_queries(&mut self, member: Member, sets: impl Iterator<Item = usize>) {
        for set in sets {
            for query in &self.types[set].queries {
                let query = &mut self.queries[*query];
                if query.update(&self.types, member.rank) && !query.notes.is_empty() {
                    query.note(member.slot);
                }
            }
        }
    }

    /// The index of the set for some terms, which is made if there is none.
    pub fn query(&mut self, terms: &Arc<Terms>) -> usize {
        if let Some(known) = self.queries.iter().position(|it| it.terms == *terms) {
            return known;
        }
        let mut sets = |keys: &[TypeKey]| Vec::from_iter(keys.iter().map(|it| self.set_of(*it)));
        let (mut with, without) = (sets(&terms.with), sets(&terms.without));
        let any = terms.any.iter().map(|it| sets(it)).collect();
        if with.is_empty() {
            with.push(EVERYONE);
        }
        with.sort_by_key(|set| self.types[*set].ranks.len());
        let rarest = &self.types[with[0]];
        let mut query = QuerySet {
            terms: terms.clone(),
            with,
            without,
            any,
            ranks: BitSet::default(),
            changes: 0,
            rows: None,
            notes: Vec::new(),
        };
        let inactive = rarest.inactive.iter().take_while(|_| terms.with_disabled);
        for rank in rarest.ranks.iter().chain(inactive) {
            query.update(&self.types, rank);
        }

        let index = self.place_for_query();
        for set in query.sets() {
            self.types[set].queries.push(index);
        }
        match self.queries.get_mut(index) {
            Some(spare) => *spare = query,
            None => self.queries.push(query),
        }
        index
    }

    /// The end of the list, or the index of a query that nobody holds once there are enough such.
    fn place_for_query(&mut self) -> usize {
        let is_spare = |index: &usize| Arc::strong_count(&self.queries[*index].terms) == 1;
        let Some(index) = (0..self.queries.len()).filter(is_spare).nth(SPARE_QUERIES) else {
            return self.queries.len();
        };
        let spare = &self.queries[index];
        for set in spare.sets() {
            self.types[set].queries.retain(|it| *it != index);
        }
        index
    }

    /// Follows [`Entities::close_gaps`].
    pub fn renumber(&mut self, new_ranks: &[u32]) {
        let of_types = (self.types.iter_mut()).flat_map(|it| [&mut it.ranks, &mut it.inactive]);
        for ranks in of_types.chain(self.queries.iter_mut().map(|it| &mut it.ranks)) {
            *ranks = ranks.iter().map(|old| new_ranks[old as usize]).collect();
        }
    }

    pub fn clear(&mut self) {
        for set in &mut self.types {
            set.ranks.clear();
            set.inactive.clear();
        }
        for query in &mut self.queries {
            query.ranks.clear();
            query.changes += 1;
            query.rows = None;
            query.notes.iter_mut().for_each(|it| it.slots = None);
        }
    }
}
