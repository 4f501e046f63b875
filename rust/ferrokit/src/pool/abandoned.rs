//! The `await`s that a release or a reset has cut off.
//!
//! The engine frees the local variables of a suspended function along with its node, but only if
//! something else still holds the function. Otherwise they leak. So an instance holds on to them.

use std::cell::RefCell;

use godot::prelude::*;

use crate::runtime::Connection;

#[derive(Default)]
pub(super) struct AbandonedWaits(RefCell<Vec<Gd<Object>>>);

impl AbandonedWaits {
    /// Keeps the function that the connection would have resumed, if it is an `await`.
    pub fn keep(&self, connection: &Connection) {
        let function = connection.suspended_function();
        self.0.borrow_mut().extend(function);
    }

    /// Keeps the functions that wait for a signal of a node that is about to be freed.
    pub fn keep_all(&self, node: &Gd<Node>) {
        for signal in node.get_signal_list().iter_shared() {
            let signal = signal.get_or_nil("name").to_string();
            if node.has_connections(&signal) {
                let connections = Connection::parse(&node.get_signal_connection_list(&signal));
                connections.iter().for_each(|it| self.keep(it));
            }
        }
    }

    pub fn count(&self) -> usize {
        self.0.borrow().len()
    }
}
