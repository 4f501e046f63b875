//! The properties of single nodes, for a streamer, which keeps track of the nodes themselves.
//!
//! A node's *state* is the part of its entry in a capture that holds its properties.

use ferrokit_save::{Error, Result, Value};
use godot::prelude::*;

use super::KitPersist;
use super::links::PathOf;
use super::properties::Filler;
use super::record::{self, Entry, LINKED, LINKS, PROPERTIES};
use crate::runtime::as_dictionary;
use crate::save::convert::{self, Classes, Detacher};

/// `label` names the node in errors.
pub(crate) fn capture_node(
    node: &Gd<Node>,
    label: &str,
    path_of: PathOf,
    detacher: &mut Detacher,
) -> VarDictionary {
    record::state_of(
        node,
        &KitPersist::markers_of(node),
        label,
        path_of,
        detacher,
    )
}

fn entry_of(label: &str, state: &Variant) -> Result<Entry> {
    let is_section = |key: Variant| [PROPERTIES, LINKS, LINKED].contains(&&*key.to_string());
    match as_dictionary(state).is_some_and(|it| it.keys_array().iter_shared().all(is_section)) {
        true => Entry::parse(label, state),
        false => Err(Error::invalid_data("expected the properties of a node")),
    }
}

pub(crate) fn check_node_state(state: &Variant) -> Result<()> {
    entry_of("", state).map(drop)
}

/// A node, which may have been freed, and its saved state.
pub(crate) struct Restoring<'a> {
    pub node: Gd<Node>,
    pub state: &'a VarDictionary,
}

/// Gives for each node the properties that did not get all of their values.
pub(crate) fn restore_nodes(
    nodes: &[Restoring],
    find: &dyn Fn(&str) -> Option<Gd<Node>>,
) -> Vec<Vec<GString>> {
    let (mut detacher, mut lost) = (Detacher::new(), vec![Vec::new(); nodes.len()]);
    let mut filler = Filler::new(find, &mut detacher);
    for (index, Restoring { node, state }) in nodes.iter().enumerate() {
        if let Ok(entry) = entry_of(&index.to_string(), &state.to_variant())
            && node.is_instance_valid()
        {
            filler.fill(&entry, node, &KitPersist::markers_of(node));
        }
    }
    for line in filler.finish() {
        if let Some((index, property)) = line.split_once(':')
            && let Ok(index) = index.parse::<usize>()
        {
            lost[index].push(property.into());
        }
    }
    lost
}

fn section(state: &VarDictionary, name: &Variant) -> Option<VarDictionary> {
    state.get(name)?.try_to().ok()
}

/// The section, the name and the saved value of each property that holds nodes.
pub(crate) fn captured_links(state: &VarDictionary) -> Vec<(Variant, GString, Variant)> {
    let mut found = Vec::new();
    for name in [LINKS, LINKED].map(|it| it.to_variant()) {
        let values = state.get(&name).as_ref().and_then(as_dictionary);
        let values = values.iter().flat_map(AnyDictionary::iter_shared);
        found.extend(values.map(|(property, saved)| (name.clone(), property.stringify(), saved)));
    }
    found
}

/// Puts what [`captured_links`] gave in the place of what a state holds for that property.
pub(crate) fn put_captured(
    state: &mut VarDictionary,
    name: &Variant,
    property: &GString,
    saved: &Variant,
) {
    for other in [PROPERTIES, LINKS, LINKED] {
        section(state, &other.to_variant()).map(|mut it| it.remove(property));
    }
    let mut values = section(state, name).unwrap_or_default();
    values.set(property, saved);
    state.set(name, &values);
}

/// Gives a plain property another value, if the state has it.
pub(crate) fn replace_captured(state: &VarDictionary, property: &str, value: &Variant) {
    let values = section(state, &PROPERTIES.to_variant());
    if let Some(mut values) = values.filter(|it| it.contains_key(property)) {
        values.set(property, value);
    }
}

/// A value in a form that can be compared. `None` if no save could hold it, or if it holds a resource
/// that differs from its file, since that lasts only as long as something refers to it.
pub(crate) fn unchanged_state(value: &Variant) -> Option<Value> {
    fn check(value: &Value) -> Result<()> {
        match value {
            Value::ChangedResource(_) => Err(Error::invalid_data("a resource has changed")),
            _ => value.try_for_each_child(check),
        }
    }
    let value = convert::to_value(value, &Classes::of_all_subsystems()).ok()?;
    check(&value).is_ok().then_some(value)
}
