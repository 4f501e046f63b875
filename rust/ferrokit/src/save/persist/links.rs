//! The nodes that a property holds, as paths.
//!
//! In a property with nodes, each node is `{"@node": path}`. A typed container there is
//! `{"@array": [type, items]}` or `{"@dictionary": [key type, value type, entries]}`, since a save
//! cannot name the class of a node. A dictionary of the game's that looks like one of these is
//! written as the last.

use ferrokit_save::limits::{self, Budget};
use ferrokit_save::{Error, Result};
use godot::classes::{ClassDb, ResourceLoader, Script};
use godot::prelude::*;

use super::record::{check_length, inside_path};
use crate::runtime::{as_array, as_dictionary};
use crate::save::convert::assign::is_container;
use crate::save::convert::{ElementType, builtin_name, collect, parts, raw};

const NODE: &str = "@node";
const ARRAY: &str = "@array";
const DICTIONARY: &str = "@dictionary";
const TREE: &str = "/root";

/// Gives what a link to a node is saved as.
pub(crate) type PathOf<'a> = &'a dyn Fn(&Gd<Node>) -> String;

/// The path from `root` to a node of the level, or the absolute one of any other node. It is empty
/// for a node outside the tree.
pub(super) fn path_to(node: &Gd<Node>, root: &Gd<Node>) -> String {
    if node == root || root.is_ancestor_of(node) {
        return root.get_path_to(node).to_string();
    }
    path_outside(node)
}

pub(crate) fn path_outside(node: &Gd<Node>) -> String {
    match node.is_inside_tree().then(|| node.get_path().to_string()) {
        // In another run, some other node may have a name that the engine made up.
        Some(path) if path.contains('@') => format!("{path}:{}", node.instance_id()),
        path => path.unwrap_or_default(),
    }
}

/// Refuses what [`path_to`] never gives.
pub(super) fn check_path(path: &Variant) -> Result<String> {
    match path.try_to_relaxed::<String>() {
        Ok(path) if is_outside(&path) => check_length(&path).map(|()| path),
        _ => inside_path(path),
    }
}

pub(super) fn is_outside(path: &str) -> bool {
    path.is_empty() || path.starts_with(TREE)
}

/// The node at a path that [`is_outside`].
pub(crate) fn find_outside(path: &str, root: &Gd<Node>) -> Option<Gd<Node>> {
    let (path, id) = path
        .split_once(':')
        .map_or((path, None), |it| (it.0, Some(it.1)));
    let node =
        (!path.is_empty() && root.is_inside_tree()).then(|| root.get_node_or_null(path))??;
    id.is_none_or(|id| id == node.instance_id().to_string())
        .then_some(node)
}

/// A container with paths in place of its nodes, unless it has none and is typed for none. It fails
/// for data without an end.
pub(super) fn with_paths(container: &Variant, path_of: PathOf) -> Result<Option<Variant>> {
    let has_nodes = has_nodes(container, 0, &mut Budget::default())?;
    Ok(has_nodes.then(|| marked(container, path_of)))
}

fn is_freed(value: &Variant) -> bool {
    value.get_type() == VariantType::OBJECT && !value.booleanize()
}

fn node_in(value: &Variant) -> Option<Gd<Node>> {
    (value.get_type() == VariantType::OBJECT).then(|| value.try_to().ok())?
}

/// The types of a container's elements, or of its keys and its values. An untyped one has none.
fn types_of(container: &Variant) -> Vec<ElementType> {
    let getters: &[&str] = match container.get_type() {
        _ if !container.call("is_typed", &[]).booleanize() => &[],
        VariantType::ARRAY => &["get_typed"],
        _ => &["get_typed_key", "get_typed_value"],
    };
    getters
        .iter()
        .map(|getter| ElementType::of(container, getter))
        .collect()
}

/// It goes through all of the value, so that [`marked`] needs no limits.
fn has_nodes(value: &Variant, depth: usize, budget: &mut Budget) -> Result<bool> {
    if !is_container(value) {
        return Ok(is_freed(value) || node_in(value).is_some());
    }
    let (parts, depth) = (parts(value), limits::deeper(depth)?);
    budget.spend(parts.len())?;
    let is_for_nodes = |it: &ElementType| {
        it.builtin == VariantType::OBJECT && ClassDb::singleton().is_parent_class(&it.class, "Node")
    };
    let mut found = types_of(value).iter().any(is_for_nodes);
    for (key, value) in &parts {
        found |= has_nodes(key, depth, budget)? | has_nodes(value, depth, budget)?;
    }
    Ok(found)
}

fn marked(value: &Variant, path_of: PathOf) -> Variant {
    if is_freed(value) {
        return Variant::nil();
    }
    if let Some(node) = node_in(value) {
        return vdict! { NODE => path_of(&node) }.to_variant();
    }
    if !is_container(value) {
        return value.clone();
    }
    let living = parts(value).into_iter().filter(|part| !is_freed(&part.0));
    let contents = collect(
        value,
        living.map(|(key, value)| (marked(&key, path_of), marked(&value, path_of))),
    );
    let mut names = VarArray::from_iter(types_of(value).iter().map(type_name));
    if names.is_empty() && mark_of(&contents).is_some() {
        names.resize(2, &"".to_variant());
    }
    let mark = [None, Some(ARRAY), Some(DICTIONARY)][names.len()];
    mark.map_or(contents.clone(), |mark| {
        names.push(&contents);
        vdict! { mark => &names }.to_variant()
    })
}

/// The path of a script, or else the name of the engine's type.
fn type_name(element: &ElementType) -> Variant {
    let path = element
        .script
        .try_to::<Gd<Script>>()
        .map(|it| it.get_path())
        .unwrap_or_default();
    match element.builtin {
        _ if !path.is_empty() => path.to_variant(),
        VariantType::NIL => "".to_variant(),
        VariantType::OBJECT => GString::from(&element.class).to_variant(),
        other => builtin_name(other).as_str().to_variant(),
    }
}

/// Only a script that the game has loaded counts, so that a file loads none.
fn named_type(name: &Variant) -> ElementType {
    let name = name.stringify();
    let cached = name
        .begins_with("res://")
        .then(|| ResourceLoader::singleton().get_cached_ref(&name));
    match cached.flatten().and_then(|it| it.try_cast().ok()) {
        Some(script) => ElementType::script(&script),
        None => {
            ElementType::named(&name.to_string()).unwrap_or(ElementType::builtin(VariantType::NIL))
        }
    }
}

fn mark_of(value: &Variant) -> Option<(&'static str, Variant)> {
    let dictionary = as_dictionary(value).filter(|it| it.len() == 1)?;
    [NODE, ARRAY, DICTIONARY]
        .into_iter()
        .find_map(|mark| Some((mark, dictionary.get(&mark.to_variant())?)))
}

/// The reverse of [`with_paths`], for data that has an end.
pub(super) struct Linker<'a> {
    pub find: &'a dyn Fn(&str) -> Option<Gd<Node>>,
    /// Whether a node was not found. It is null then, or left out if it was a key.
    pub has_lost: bool,
}

impl Linker<'_> {
    pub fn value(&mut self, value: &Variant) -> Result<Variant> {
        let Some((mark, content)) = mark_of(value) else {
            return self.contents(value);
        };
        if mark == NODE {
            let node = (self.find)(&check_path(&content)?);
            self.has_lost |= node.is_none();
            return Ok(node.map(|it| it.to_variant()).unwrap_or_default());
        }
        let described = Vec::from_iter(as_array(&content).iter().flat_map(AnyArray::iter_shared));
        let (types, contents) = match described.split_last() {
            Some((contents, names)) => (
                Vec::from_iter(names.iter().map(named_type)),
                self.contents(contents)?,
            ),
            None => (Vec::new(), Variant::nil()),
        };
        let fits = |key: Option<&ElementType>, value: &ElementType| {
            parts(&contents)
                .iter()
                .all(|it| key.is_none_or(|key| key.accepts(&it.0)) && value.accepts(&it.1))
        };
        let is_typed = types.iter().any(|it| it.builtin != VariantType::NIL);
        Ok(match (contents.get_type(), types.as_slice()) {
            (VariantType::ARRAY, [element]) if is_typed && fits(None, element) => {
                raw::typed_array(element, contents)
            }
            (VariantType::DICTIONARY, [key, value]) if is_typed && fits(Some(key), value) => {
                raw::typed_dictionary(key, value, contents)
            }
            (VariantType::ARRAY | VariantType::DICTIONARY, _) => contents,
            _ => {
                return Err(Error::invalid_data(
                    "expected the types and the contents of a container",
                ));
            }
        })
    }

    fn contents(&mut self, container: &Variant) -> Result<Variant> {
        if !is_container(container) {
            return Ok(container.clone());
        }
        let mut linked = Vec::new();
        for (saved_key, value) in parts(container) {
            let (key, value) = (self.value(&saved_key)?, self.value(&value)?);
            if key.is_nil() == saved_key.is_nil() {
                linked.push((key, value));
            }
        }
        Ok(collect(container, linked.into_iter()))
    }
}
