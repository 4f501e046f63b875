//! A node's signal connections, in both directions, as they were after `_ready`.

use std::rc::Rc;

use godot::classes::ClassDb;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;

use super::direct;

#[derive(Clone)]
pub(super) struct Connection {
    signal: Signal,
    callable: Callable,
    flags: u64,
}

impl Connection {
    /// The connections in one of the engine's lists that scripts and scenes made.
    pub fn parse(list: &Array<VarDictionary>) -> Vec<Self> {
        let parse = |entry: VarDictionary| {
            Some(Self {
                signal: entry.get("signal")?.try_to().ok()?,
                callable: entry.get("callable")?.try_to().ok()?,
                flags: entry.get("flags")?.try_to::<u32>().ok()?.into(),
            })
        };
        (list.iter_shared().filter_map(parse))
            .filter(|connection| !is_engines_own(&connection.callable))
            .collect()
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
        (self.callable.object()).is_some_and(|target| target.is_class("GDScriptFunctionState"))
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

    fn restore(&self, current: &Array<VarDictionary>) {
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
    incoming: SavedList,
}

impl SavedConnections {
    pub fn capture(node: &Gd<Node>, signals: Rc<[StringName]>) -> Self {
        let outgoing = (signals.iter().enumerate())
            .filter(|(_, signal)| node.has_connections(*signal))
            .map(|(at, signal)| (at, SavedList::new(node.get_signal_connection_list(signal))))
            .collect();
        Self {
            signals,
            outgoing,
            incoming: SavedList::new(node.get_incoming_connections()),
        }
    }

    pub fn restore(&self, node: &Gd<Node>) -> Option<()> {
        let current = |at: usize| direct::connections(node, &self.signals[at]);
        for at in direct::connected(node, &self.signals)? {
            if self.outgoing.iter().all(|(saved_at, _)| *saved_at != at) {
                let added = Connection::parse(&current(at)?);
                added.iter().for_each(Connection::disconnect);
            }
        }
        for (at, saved) in &self.outgoing {
            saved.restore(&current(*at)?);
        }
        self.incoming.restore(&direct::incoming_connections(node)?);
        Some(())
    }
}
