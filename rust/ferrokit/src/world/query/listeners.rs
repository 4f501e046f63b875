//! The queries and collision watches of a world that have listeners.
//!
//! Godot does not tell an object that one of its signals was connected. A query learns of it when
//! a script reads `entered` or `exited`. For `connect("entered", …)`, each query that is still alive
//! is asked before the first change after it was made, and then before each step.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use ferrokit_world::{Entity, Event, Members, OpenContacts};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::collisions::{KitCollisionWatch, WatchedCollisions};
use super::heard::{HeardQuery, SIGNALS};
use super::{KitQuery, Selection};
use crate::runtime::{Misuse, OrReport};
use crate::world::hosting::{Host, Observer};

/// What listeners set off is announced in the next round. But one may do so for ever, so what is
/// left after these rounds waits for the next change or step.
const ROUNDS: usize = 16;

#[derive(Default)]
pub(in crate::world) struct Listeners {
    /// In the order in which they got their first listener.
    queries: RefCell<Vec<Rc<HeardQuery>>>,
    collisions: RefCell<Vec<Rc<WatchedCollisions>>>,
    /// The queries that may get a listener unseen, and some that were freed.
    candidates: RefCell<Vec<InstanceId>>,
    /// How many at the start of `candidates` have been asked.
    asked: Cell<usize>,
}

/// What the listeners of a world had been told when a snapshot was taken.
#[derive(Default)]
pub(in crate::world) struct Announced {
    members: FxHashMap<InstanceId, Members>,
    contacts: FxHashMap<InstanceId, OpenContacts>,
}

/// Visits the items of a list that may grow meanwhile.
fn each<T>(list: &RefCell<Vec<Rc<T>>>) -> impl Iterator<Item = Rc<T>> {
    (0..).map_while(|index| list.borrow().get(index).cloned())
}

/// The others are dropped after the borrow, since freeing a connection runs code.
fn remove_unless<T>(list: &RefCell<Vec<Rc<T>>>, keep: impl Fn(&T) -> bool) -> Vec<Rc<T>> {
    list.borrow_mut().extract_if(.., |it| !keep(it)).collect()
}

impl Listeners {
    pub fn of(host: &Host) -> Rc<Self> {
        let listeners = host.extension::<Self>();
        host.observe(listeners.clone());
        listeners
    }

    /// Notes a new query, which may get a listener unseen.
    pub(super) fn expect(&self, host: &Host, query: InstanceId) {
        // A world that neither changes nor steps must not collect the ids of freed queries.
        if self.candidates.borrow().len() >= self.asked.get() + 64 {
            self.ask(host, self.asked.get());
        }
        self.candidates.borrow_mut().push(query);
    }

    /// Starts to follow a query, unless it does.
    pub(super) fn hear(&self, host: &Host, query: &KitQuery) -> Result<(), Misuse> {
        if !query.is_heard.replace(true) {
            let heard = HeardQuery::new(host, query.to_gd(), query.selection.clone());
            let heard = heard.inspect_err(|_| query.is_heard.set(false))?;
            self.queries.borrow_mut().push(heard.into());
        }
        Ok(())
    }

    pub(super) fn watch_collisions(
        &self,
        query: Selection,
        other: Selection,
    ) -> Gd<KitCollisionWatch> {
        let watch = Rc::new(WatchedCollisions::new(query, other));
        self.collisions.borrow_mut().push(watch.clone());
        watch.signals.object.clone().cast()
    }

    /// Finds out who listens, before a step.
    pub fn survey(&self, host: &Host) {
        for query in remove_unless(&self.queries, |it| it.signals.are_connected()) {
            query
                .signals
                .object
                .clone()
                .cast::<KitQuery>()
                .bind()
                .is_heard
                .set(false);
        }
        remove_unless(&self.collisions, WatchedCollisions::is_wanted);
        self.ask(host, 0);
    }

    /// Whether the `entered` or `exited` of any query has a listener.
    pub fn hear_any_query(&self) -> bool {
        !self.queries.borrow().is_empty()
    }

    /// Disconnects everything, for a world that is being freed.
    pub fn close(&self) {
        self.candidates.take();
        self.asked.set(0);
        self.queries.take();
        self.collisions.take();
    }

    /// Announces all changes, also those that writes and moves have made to queries with conditions.
    pub fn announce_all(&self, host: &Host) -> Result<(), Misuse> {
        if self.queries.borrow().is_empty() {
            return Ok(());
        }
        host.changing(|| self.announce(host, |_| true))
    }

    pub fn announced(&self) -> Announced {
        let members = |it: Rc<HeardQuery>| (it.signals.object.instance_id(), it.members());
        let contacts = |it: Rc<WatchedCollisions>| (it.signals.object.instance_id(), it.contacts());
        Announced {
            members: each(&self.queries).map(members).collect(),
            contacts: each(&self.collisions).map(contacts).collect(),
        }
    }

    /// Follows a restore, with no signal. What the snapshot does not know starts from the world as
    /// it is now.
    pub fn restore(&self, host: &Host, saved: &Announced) -> Result<(), Misuse> {
        for query in each(&self.queries) {
            let members = saved.members.get(&query.signals.object.instance_id());
            query.set_members(host, members.cloned())?;
        }
        for watch in each(&self.collisions) {
            let contacts = saved.contacts.get(&watch.signals.object.instance_id());
            watch.set_contacts(host, contacts.cloned())?;
        }
        Ok(())
    }

    fn announce(&self, host: &Host, is_due: impl Fn(&HeardQuery) -> bool) -> Result<(), Misuse> {
        for _ in 0..ROUNDS {
            let mut has_announced = false;
            for query in each(&self.queries).filter(|it| is_due(it)) {
                has_announced |= query.announce_changes(host)?;
            }
            if !has_announced {
                break;
            }
        }
        Ok(())
    }

    /// Looks for listeners among the candidates from an index on, and forgets the freed ones.
    fn ask(&self, host: &Host, from: usize) {
        if from >= self.candidates.borrow().len() {
            return;
        }
        let (names, mut found) = (SIGNALS.map(StringName::from), Vec::new());
        let mut candidates = self.candidates.borrow_mut();
        for id in candidates.split_off(from) {
            if let Ok(query) = Gd::<KitQuery>::try_from_instance_id(id) {
                candidates.push(id);
                let is_connected = names.iter().any(|it| query.has_connections(it));
                found.extend(is_connected.then_some(query));
            }
        }
        self.asked.set(candidates.len());
        drop(candidates);
        for query in found {
            self.hear(host, &query.bind()).or_report("KitQuery.entered");
        }
    }
}

impl Observer for Listeners {
    fn before_changes(&self, host: &Host) {
        self.ask(host, self.asked.get());
    }

    /// A query with conditions waits for the step, since a game sets the fields of a new entity
    /// after it has spawned that.
    fn after_changes(&self, host: &Host) -> Result<(), Misuse> {
        self.announce(host, |it| !it.has_conditions())
    }

    fn before_despawn(&self, host: &Host, entity: Entity) -> Result<(), Misuse> {
        each(&self.queries).try_for_each(|it| it.announce_despawn(host, entity))
    }

    fn wants_collisions(&self) -> bool {
        each(&self.collisions).filter(|it| it.prepare()).count() > 0
    }

    fn collision(&self, host: &Host, event: Event) -> Result<(), Misuse> {
        each(&self.collisions).try_for_each(|it| it.announce(host, event))
    }
}
