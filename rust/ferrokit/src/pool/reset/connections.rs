//! An object's signal connections, in both directions, as they were after `_ready`.

use std::cell::Cell;
use std::rc::Rc;

use godot::classes::ClassDb;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use rustc_hash::FxHashSet;

use super::object::SavedObject;
use crate::pool::abandoned::AbandonedWaits;
use crate::pool::direct;
use crate::pool::tally::{self, Incoming};

#[derive(Clone)]
pub(in crate::pool) struct Connection {
    signal: Signal,
    callable: Callable,
    flags: u64,
}

impl Connection {
    /// The connections in one of the engine's lists that scripts and scenes made.
    pub fn parse(list: &Array<VarDictionary>) -> Vec<Self> {
        (list.iter_shared().filter_map(|entry| Self::of(&entry))).collect()
    }

    fn of(entry: &VarDictionary) -> Option<Self> {
        let callable = entry.get("callable")?.try_to().ok()?;
        if is_engines_own(&callable) {
            return None;
        }
        Some(Self {
            signal: entry.get("signal")?.try_to().ok()?,
            callable,
            flags: entry.get("flags")?.try_to::<u32>().ok()?.into(),
        })
    }

    /// Whether the signal belongs to one of these objects.
    pub fn comes_from(&self, objects: &FxHashSet<InstanceId>) -> bool {
        (self.signal.object_id()).is_some_and(|id| objects.contains(&id))
    }

    fn exists(&self) -> bool {
        self.signal
            .object_id()
            .is_some_and(|id| id.lookup_validity())
            && self.signal.is_connected(&self.callable)
    }

    pub fn connect(&self) {
        if let Some(mut source) = self.signal.object()
            && self.callable.is_valid()
            && !self.signal.is_connected(&self.callable)
        {
            let flags = ConnectFlags::from_ord(self.flags);
            source.connect_flags(&self.signal.name(), &self.callable, flags);
        }
    }

    pub fn disconnect(&self) {
        // A reference-counted connection ends only after as many calls as made it.
        while self.exists() {
            self.signal.disconnect(&self.callable);
        }
    }

    /// An `await` can be resumed only once, so its connection is never made again.
    fn is_await(&self) -> bool {
        self.suspended_function().is_some()
    }

    pub fn suspended_function(&self) -> Option<Gd<Object>> {
        (self.callable.object()).filter(|target| target.is_class("GDScriptFunctionState"))
    }

    fn is_among(&self, others: &[Self]) -> bool {
        (others.iter()).any(|other| {
            other.callable == self.callable
                && other.signal.object_id() == self.signal.object_id()
                && other.signal.name() == self.signal.name()
        })
    }
}

/// Whether the callable points to a C++ method. The engine tracks overlaps, themes and resources
/// through such connections, and ends them itself.
fn is_engines_own(callable: &Callable) -> bool {
    if !callable.is_custom() {
        return false;
    }
    // Release builds give these no text. Debug builds give "Class::method", also as the method.
    let text = callable.to_variant().to_string();
    match text.split_once("::") {
        None => text.is_empty(),
        Some((class, _)) => {
            ClassDb::singleton().class_exists(class)
                && (callable.method_name()).is_some_and(|method| method.contains("::"))
        }
    }
}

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
