//! Reads a node's connections, and moves one over to the nodes that stand for its ends.

use std::collections::HashMap;
use std::rc::Rc;

use godot::prelude::*;
use godot::sys::{self, GodotFfi, interface_fn};

use crate::runtime::{Connection, as_array};

/// Lists connections. It remembers each class's signals, which the engine is slow to tell.
#[derive(Default)]
pub(super) struct Lister(HashMap<(GString, Option<InstanceId>), Rc<[StringName]>>);

impl Lister {
    /// Those from and to a node, but for the waits of coroutines and of `await`.
    pub fn connections(&mut self, node: &Gd<Node>) -> Vec<Connection> {
        let class = (
            node.get_class(),
            node.get_script().map(|it| it.instance_id()),
        );
        let signals = self.0.entry(class).or_insert_with(|| {
            let signals = node.get_signal_list();
            let names = signals.iter_shared().filter_map(|it| it.get("name"));
            names
                .map(|name| StringName::from(&name.stringify()))
                .collect()
        });
        let connected = signals.iter().filter(|name| node.has_connections(*name));
        let lists = connected.map(|name| node.get_signal_connection_list(name));
        (lists.chain([node.get_incoming_connections()]))
            .flat_map(|list| Connection::parse(&list))
            .filter(|connection| !connection.is_await() && !is_ours(&connection.callable))
            .collect()
    }
}

/// Whether this library made it, as it does for what a coroutine or a pool waits for.
fn is_ours(callable: &Callable) -> bool {
    // SAFETY: the engine only compares the token, and gives null for any other callable.
    let data = unsafe {
        interface_fn!(callable_custom_get_userdata)(callable.sys(), sys::get_library().cast())
    };
    !data.is_null()
}

fn bound_arguments(callable: &Callable) -> Vec<Variant> {
    let bound = as_array(&callable.to_variant().call("get_bound_arguments", &[]));
    bound.iter().flat_map(AnyArray::iter_shared).collect()
}

/// The objects that take part in a connection: its two ends, and those that are bound to it.
pub(super) fn participants(connection: &Connection) -> Vec<InstanceId> {
    let bound = bound_arguments(&connection.callable);
    let bound = bound.iter().map(Variant::object_id_unchecked);
    let ends = [
        connection.signal.object_id(),
        connection.callable.object_id(),
    ];
    ends.into_iter().chain(bound).flatten().collect()
}

/// The same connection, with the node that `successor` gives in the place of each participant for
/// which it gives one. A lambda cannot be moved to another node, so that gives `None`.
pub(super) fn moved(
    connection: &Connection,
    successor: &dyn Fn(InstanceId) -> Option<Gd<Node>>,
) -> Option<Connection> {
    let (mut moved, callable) = (connection.clone(), &connection.callable);
    let other_than =
        |id: Option<InstanceId>| successor(id?).filter(|it| Some(it.instance_id()) != id);
    if let Some(source) = other_than(connection.signal.object_id()) {
        moved.signal = Signal::from_object_signal(&source, &connection.signal.name());
    }
    let mut bound = bound_arguments(callable);
    let mut has_new_argument = false;
    for argument in &mut bound {
        if let Some(node) = other_than(argument.object_id_unchecked()) {
            (*argument, has_new_argument) = (node.to_variant(), true);
        }
    }
    let target = other_than(callable.object_id()).map(Gd::upcast);
    if target.is_none() && !has_new_argument {
        return Some(moved);
    }
    let unbound = callable
        .to_variant()
        .call("get_unbound_arguments_count", &[]);
    let unbound = unbound.try_to::<u32>().ok()? as usize;
    if callable.is_custom() && bound.is_empty() && unbound == 0 {
        return None;
    }
    let target = target.or_else(|| callable.object())?;
    moved.callable = (target.callable(&callable.method_name()?)).bindv(&VarArray::from_iter(bound));
    if unbound > 0 {
        moved.callable = moved.callable.unbind(unbound);
    }
    Some(moved)
}
