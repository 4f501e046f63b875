//! The two signals of a query or a collision watch, as its world keeps them.

use godot::prelude::*;

use crate::runtime::{Connection, Misuse};
use crate::world::hosting::Host;

/// Which of the two.
#[derive(Clone, Copy)]
pub(super) enum Edge {
    /// `entered` or `started`.
    Begin,
    /// `exited` or `ended`.
    End,
}

/// Keeps its object alive, so that a game need not.
pub(super) struct Signals {
    pub object: Gd<RefCounted>,
    names: [StringName; 2],
}

impl Signals {
    pub fn new(object: Gd<RefCounted>, names: [&str; 2]) -> Self {
        let names = names.map(StringName::from);
        Self { object, names }
    }

    pub fn are_connected(&self) -> bool {
        self.names.iter().any(|it| self.object.has_connections(it))
    }

    /// Makes the argument only if the signal has a listener.
    pub fn emit(
        &self,
        host: &Host,
        edge: Edge,
        argument: impl FnOnce() -> Result<Variant, Misuse>,
    ) -> Result<(), Misuse> {
        let name = &self.names[edge as usize];
        if self.object.has_connections(name) {
            let argument = argument()?;
            host.callback(|| self.object.clone().emit_signal(name, &[argument]));
        }
        Ok(())
    }
}

impl Drop for Signals {
    /// They are never emitted again, and a lambda that has captured the object would keep it for ever.
    fn drop(&mut self) {
        for name in &self.names {
            let connections = Connection::parse(&self.object.get_signal_connection_list(name));
            connections.iter().for_each(Connection::disconnect);
        }
    }
}
