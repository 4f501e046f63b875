//! An object's signal connections, in both directions, as they were after `_ready`.

use std::cell::Cell;
use std::rc::Rc;

use godot::prelude::*;
use rustc_hash::FxHashSet;

use super::object::SavedObject;
use crate::pool::abandoned::AbandonedWaits;
use crate::pool::direct;
use crate::pool::tally::{self, Incoming};
use crate::runtime::Connection;

/// One of the engine's connection lists, as it was.
struct SavedList {
    /// Only if it held more than `wanted`, which is then not enough to recognize it.
    raw: Option<Array<VarDictionary>>,
    wanted: Vec<Connection>,
}

impl SavedList {
    fn new(raw: Array<VarDictionary>) -> Self {
        let mut wanted = Connection::parse(&raw);
        wanted.retain(|connection| !connection.is_await());
        Self {
            raw: (raw.len() != wanted.len()).then_some(raw),
            wanted,
        }
    }

    fn restore(&self, current: &Array<VarDictionary>, waits: &AbandonedWaits) {
        let is_unchanged = match &self.raw {
            Some(raw) => current == raw,
            None => {
                current.len() == self.wanted.len() && self.wanted.iter().all(Connection::exists)
            }
        };
        if is_unchanged {
            return;
        }
        for connection in Connection::parse(current) {
            if !connection.is_among(&self.wanted) {
                waits.keep(&connection);
                connection.disconnect();
            }
        }
        self.wanted.iter().for_each(Connection::connect);
    }
}

pub(super) struct SavedConnections {
    signals: Rc<[StringName]>,
    /// For each signal that had connections, its index and its list.
    outgoing: Vec<(usize, SavedList)>,
    /// How many those were, with the engine's, if the number is enough to tell that none was added.
    outgoing_count: Option<u32>,
    /// What it heard of the game. Those connections are cut while it is idle.
    from_outside: Vec<Connection>,
    /// Its incoming connections when they were last found to have none from the outside.
    quiet: Cell<Incoming>,
}

impl SavedConnections {
    /// `inside` holds the nodes of the instance, and their own objects.
    pub fn capture(saved: &SavedObject, inside: &FxHashSet<InstanceId>) -> Option<Self> {
        let (object, signals) = (&saved.object, saved.schema.signals.clone());
        let mut outgoing = Vec::new();
        let mut has_await = false;
        for at in direct::connected(object, &signals)? {
            let list = direct::connections(object, &signals[at])?;
            has_await |= Connection::parse(&list).iter().any(Connection::is_await);
            outgoing.push((at, SavedList::new(list)));
        }
        let mut from_outside = Connection::parse(&direct::incoming_connections(object)?);
        from_outside.retain(|connection| !connection.comes_from(inside));
        Some(Self {
            signals,
            outgoing,
            outgoing_count: (saved.node.as_ref().filter(|_| !has_await)).and_then(tally::outgoing),
            from_outside,
            quiet: Cell::default(),
        })
    }

    /// Cuts every connection from the outside. `may_cut` is asked first, if there is one.
    pub fn deafen(
        &self,
        saved: &SavedObject,
        inside: &FxHashSet<InstanceId>,
        may_cut: impl Fn() -> bool,
    ) -> Option<()> {
        // Listing a connection costs more than cutting it, so the known ones go first.
        if !self.from_outside.is_empty() {
            may_cut().then_some(())?;
            self.from_outside.iter().for_each(Connection::disconnect);
        }
        let tally = || saved.node.as_ref().and_then(tally::incoming);
        if tally() == Some(self.quiet.get()) {
            return Some(());
        }
        let mut added = Connection::parse(&direct::incoming_connections(&saved.object)?);
        added.retain(|connection| !connection.comes_from(inside));
        if !added.is_empty() {
            may_cut().then_some(())?;
            added.iter().for_each(Connection::disconnect);
        }
        self.quiet.set(tally()?);
        Some(())
    }

    /// Makes the connections from the outside again.
    pub fn listen(&self) {
        self.from_outside.iter().for_each(Connection::connect);
    }

    /// Gives its signals the handlers that they had.
    pub fn restore_outgoing(&self, saved: &SavedObject, waits: &AbandonedWaits) -> Option<()> {
        if self.outgoing_count.is_some()
            && self.outgoing_count == saved.node.as_ref().and_then(tally::outgoing)
            && (self.outgoing.iter().flat_map(|(_, list)| &list.wanted)).all(Connection::exists)
        {
            return Some(());
        }
        let current = |at: usize| direct::connections(&saved.object, &self.signals[at]);
        for at in direct::connected(&saved.object, &self.signals)? {
            if self.outgoing.iter().all(|(saved_at, _)| *saved_at != at) {
                for added in Connection::parse(&current(at)?) {
                    waits.keep(&added);
                    added.disconnect();
                }
            }
        }
        for (at, list) in &self.outgoing {
            list.restore(&current(*at)?, waits);
        }
        Some(())
    }
}
