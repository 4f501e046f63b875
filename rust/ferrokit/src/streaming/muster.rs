//! Sorts units into the batches that sleep, and later wake, in one step.

use std::collections::BTreeMap;

use ferrokit_schedule::chunks::Cell;
use ferrokit_world::Entity;
use rustc_hash::{FxHashMap, FxHashSet};

use super::group::{Group, Survey};
use super::stream::Unit;

/// Entities that refer to each other share a batch, since a reference lasts only within what is
/// written together.
pub(super) struct Muster {
    /// The last comes next.
    unseen: Vec<Unit>,
    known: FxHashSet<Unit>,
    leaders: Vec<Leader>,
    holder_of: FxHashMap<Entity, usize>,
    mentions: Vec<(usize, Entity)>,
    batches: Option<Vec<Vec<Unit>>>,
}

struct Leader {
    unit: Unit,
    is_fixture: bool,
    /// Another leader of its batch, or itself.
    partner: usize,
}

/// The outcome of one step.
pub(super) enum Call {
    Worked,
    Batch(Vec<Unit>),
    Done,
}

/// So many entities that have no node and no ties share a batch, to save the cost of one each.
const LOOSE_ENTITIES: usize = 16;

impl Muster {
    pub fn of(mut units: Vec<Unit>) -> Self {
        units.reverse();
        Self {
            unseen: units,
            known: FxHashSet::default(),
            leaders: Vec::new(),
            holder_of: FxHashMap::default(),
            mentions: Vec::new(),
            batches: None,
        }
    }

    pub fn step(&mut self, survey: &Survey) -> Call {
        if let Some(unit) = self.unseen.pop() {
            let group = (!self.known.contains(&unit)).then(|| survey.group_of(unit));
            group.flatten().inspect(|it| self.enlist(survey, it));
            return Call::Worked;
        }
        if self.batches.is_none() {
            self.batches = Some(self.sort());
        }
        (self.batches.as_mut().and_then(Vec::pop)).map_or(Call::Done, Call::Batch)
    }

    fn enlist(&mut self, survey: &Survey, group: &Group) {
        if !self.known.insert(group.units[0]) {
            return;
        }
        self.known.extend(&group.units);
        (self.known).extend(group.members.iter().map(|it| Unit::Node(it.id)));
        let index = self.leaders.len();
        self.leaders.push(Leader {
            unit: group.units[0],
            is_fixture: group.is_fixture,
            partner: index,
        });
        if let Some(habitat) = survey
            .habitat
            .as_ref()
            .filter(|_| !group.entities.is_empty())
        {
            self.holder_of
                .extend(group.entities.iter().map(|it| (*it, index)));
            let mentioned = habitat.mentions(&group.entities).into_iter();
            self.mentions.extend(mentioned.map(|it| (index, it)));
        }
    }

    fn head(&mut self, mut index: usize) -> usize {
        while self.leaders[index].partner != index {
            let next = self.leaders[index].partner;
            self.leaders[index].partner = self.leaders[next].partner;
            index = next;
        }
        index
    }

    /// The last batch comes first. Fixtures are at the end, since what is under them stops with them.
    fn sort(&mut self) -> Vec<Vec<Unit>> {
        for (index, entity) in std::mem::take(&mut self.mentions) {
            if let Some(other) = self.holder_of.get(&entity).copied() {
                let (a, b) = (self.head(index), self.head(other));
                self.leaders[a.max(b)].partner = a.min(b);
            }
        }
        let mut sets = vec![Vec::new(); self.leaders.len()];
        for index in 0..sets.len() {
            sets[self.head(index)].push(self.leaders[index].unit);
        }
        let (mut batches, mut fixtures) = (Vec::<Vec<Unit>>::new(), Vec::new());
        let is_loose = |units: &[Unit]| {
            units.len() < LOOSE_ENTITIES && units.iter().all(|it| matches!(it, Unit::Entity(_)))
        };
        for (set, leader) in sets.into_iter().zip(&self.leaders) {
            match batches.last_mut() {
                _ if set.is_empty() => {}
                _ if leader.is_fixture => fixtures.push(set),
                Some(last) if is_loose(last) && is_loose(&set) => last.extend(set),
                _ => batches.push(set),
            }
        }
        fixtures.extend(batches.into_iter().rev());
        fixtures
    }
}

/// The groups of a batch as they are now, by their cells.
pub(super) fn groups_by_cell(survey: &Survey, batch: &[Unit]) -> Vec<(Cell, Vec<Group>)> {
    let (mut known, mut cells) = (FxHashSet::<Unit>::default(), BTreeMap::new());
    for group in batch.iter().filter_map(|it| survey.group_of(*it)) {
        if !known.contains(&group.units[0]) {
            known.extend(&group.units);
            cells.entry(group.cell).or_insert_with(Vec::new).push(group);
        }
    }
    cells.into_iter().collect()
}
