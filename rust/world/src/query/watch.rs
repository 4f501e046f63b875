//! Tells which entities have entered or left a query, and which collisions are between two queries.

use std::sync::Arc;

use ferrokit_ecs::Journal;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Query;
use crate::{ComponentRef, Contact, Entity, Event, Phase, Store, World};

/// What has become of an entity.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Change {
    /// It matches the query now.
    Entered(Entity),
    /// It no longer does, and may be dead.
    Exited(Entity),
}

/// The entities that a [`Watch`] takes to be in its query. A copy costs nothing until one changes.
///
/// Keep one beside a snapshot, and give it back after a restore. A replay then has the same changes.
#[derive(Debug, Clone, Default)]
pub struct Members {
    /// By slot, each with its spawn number.
    entities: Arc<FxHashMap<u32, (u64, Entity)>>,
}

impl Members {
    /// These living entities.
    pub fn of(store: &Store, entities: &[Entity]) -> Self {
        let member = |it: &Entity| (it.slot, (store.entities.spawn_number(it.slot), *it));
        let entities = Arc::new(entities.iter().map(member).collect());
        Self { entities }
    }

    fn contains(&self, entity: Entity) -> bool {
        (self.entities.get(&entity.slot)).is_some_and(|(_, it)| *it == entity)
    }
}

/// Remembers who is in a query, to tell what has changed. [`World::watch`] makes one.
///
/// For a query of types alone, asking costs as much as there are changes. One with
/// [conditions](Query::has_conditions) is answered anew each time.
#[derive(Debug)]
pub struct Watch {
    pub(crate) query: Query,
    /// Only for a query of types alone.
    journal: Option<Journal>,
    members: Members,
    /// Rows that are known to be just the members.
    settled: Option<Arc<[Entity]>>,
}

impl Watch {
    pub(crate) fn new(store: &mut Store, query: Query, rows: &[Entity]) -> Self {
        let mut journal = (!query.has_conditions()).then(|| store.journal(&query.components));
        if let Some(journal) = &mut journal {
            store.take_changes(journal);
        }
        Self {
            query,
            journal,
            members: Members::of(store, rows),
            settled: None,
        }
    }

    /// Who it takes to be in the query.
    pub fn members(&self) -> Members {
        self.members.clone()
    }

    /// Replaces those, after a restore.
    pub fn set_members(&mut self, members: Members) {
        (self.members, self.settled) = (members, None);
    }

    /// Takes in a change, and tells whether it is news. An entity can only enter while it is alive.
    ///
    /// This and [`World::pending_changes`] are for a caller that lets the world change between one
    /// change and the next.
    pub fn accept(&mut self, store: &Store, change: Change) -> bool {
        let entities = &mut self.members.entities;
        match change {
            Change::Entered(it) if store.contains(it) && !entities.contains_key(&it.slot) => {
                let number = store.entities.spawn_number(it.slot);
                Arc::make_mut(entities).insert(it.slot, (number, it));
            }
            Change::Exited(it) if entities.get(&it.slot).is_some_and(|old| old.1 == it) => {
                Arc::make_mut(entities).remove(&it.slot);
            }
            _ => return false,
        }
        self.settled = None;
        true
    }

    /// The changes that the journal knows of, unless the rows must be compared instead.
    pub(crate) fn noted_changes(&mut self, store: &mut Store) -> Option<Vec<Change>> {
        let (mut exited, mut entered) = (Vec::new(), Vec::new());
        for slot in store.take_changes(self.journal.as_mut()?)? {
            let now = Some(store.entities.at(slot));
            let now = now.filter(|it| store.is_match(&mut self.query.components, *it));
            let old = self.members.entities.get(&slot).copied();
            if now != old.map(|(_, it)| it) {
                exited.extend(old);
                entered.extend(now);
            }
        }
        entered.sort_unstable_by_key(|it| store.entities.rank(it.slot));
        Some(in_order(exited, entered))
    }

    /// The changes that would make `rows` its members.
    pub fn changes_to(&mut self, rows: &Arc<[Entity]>) -> Vec<Change> {
        if self.settled.as_ref() == Some(rows) {
            return Vec::new();
        }
        let is_new = |it: &Entity| !self.members.contains(*it);
        let (entered, mut exited) = (Vec::from_iter(rows.iter().copied().filter(is_new)), vec![]);
        if rows.len() - entered.len() < self.members.entities.len() {
            let staying = FxHashSet::from_iter(rows.iter());
            let members = self.members.entities.values();
            exited.extend(members.filter(|(_, it)| !staying.contains(it)));
        }
        self.settled = (entered.is_empty() && exited.is_empty()).then(|| rows.clone());
        in_order(exited, entered)
    }
}

fn in_order(mut exited: Vec<(u64, Entity)>, entered: Vec<Entity>) -> Vec<Change> {
    exited.sort_unstable_by_key(|(spawn_number, _)| *spawn_number);
    let exits = exited.into_iter().map(|(_, it)| Change::Exited(it));
    (exits.chain(entered.into_iter().map(Change::Entered))).collect()
}

/// The contacts whose start was passed on, and whose end was not. A copy costs nothing until one
/// changes.
#[derive(Debug, Clone, Default)]
pub struct OpenContacts(Arc<FxHashSet<(ComponentRef, ComponentRef)>>);

impl OpenContacts {
    /// Adds a contact, unless it has it from either side.
    pub fn open(&mut self, contact: Contact) {
        if !self.0.contains(&(contact.other, contact.collider)) {
            Arc::make_mut(&mut self.0).insert((contact.collider, contact.other));
        }
    }

    /// Takes a contact out, and gives it from the side from which it was opened.
    pub fn close(&mut self, contact: Contact) -> Option<Contact> {
        let mut sides = [contact, contact.flipped()].into_iter();
        let side = sides.find(|it| self.0.contains(&(it.collider, it.other)))?;
        Arc::make_mut(&mut self.0).remove(&(side.collider, side.other));
        Some(side)
    }
}

/// Picks the collisions between the entities of two queries out of a world's events.
///
/// To roll it back, keep a clone beside the snapshot.
#[derive(Debug, Clone)]
pub struct CollisionWatch {
    query: Query,
    other: Query,
    contacts: OpenContacts,
}

impl CollisionWatch {
    /// One that has seen no event yet.
    pub fn new(query: Query, other: Query) -> Self {
        Self {
            query,
            other,
            contacts: OpenContacts::default(),
        }
    }

    /// Gives the event from the side of the entity that matches the first query, if the two match
    /// when their contact starts. Its end follows whatever has become of them.
    pub fn filter(&mut self, world: &mut World, Event { phase, contact }: Event) -> Option<Event> {
        let contact = match phase {
            Phase::Ended => self.contacts.close(contact)?,
            Phase::Started => {
                let side = [contact, contact.flipped()].into_iter().find(|it| {
                    world.is_match(&mut self.query, it.collider.entity)
                        && world.is_match(&mut self.other, it.other.entity)
                })?;
                self.contacts.open(side);
                side
            }
        };
        Some(Event { phase, contact })
    }
}
