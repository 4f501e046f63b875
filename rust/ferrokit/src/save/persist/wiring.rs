//! Remembers the connections that code made to saved nodes, for when a restore makes one again.
//!
//! A callable cannot be saved, so they are kept with the running level and not in a capture.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use godot::prelude::*;

use super::connections::{self, Lister, participants};
use super::survey::{self, Member, Origin};
use crate::runtime::Connection;

/// A spawned node is forgotten once this many captures have been taken without it.
const REMEMBERED_CAPTURES: u64 = 64;

/// What one running scene remembers of its saved nodes, by their paths from its root.
#[derive(Default)]
struct Wiring {
    records: HashMap<String, Rc<Record>>,
    captures: u64,
    lister: Lister,
}

/// The connections of a saved node and of the nodes that its scene puts under it.
struct Record {
    node: InstanceId,
    /// The capture that held it, or `None` for a placed node, of which a scene has only so many.
    capture: Option<u64>,
    connections: Vec<Connection>,
    /// Where the nodes that take part in them were.
    places: HashMap<InstanceId, Place>,
}

enum Place {
    /// A path from the saved node.
    Within(NodePath),
    /// A path from the scene's root.
    Elsewhere(String),
}

thread_local! {
    static SCENES: RefCell<HashMap<InstanceId, Weak<RefCell<Wiring>>>> = RefCell::default();
}

fn wiring_of(scene: &Gd<Node>) -> Rc<RefCell<Wiring>> {
    SCENES.with_borrow_mut(|scenes| {
        if let Some(known) = scenes.get(&scene.instance_id()).and_then(Weak::upgrade) {
            return known;
        }
        if scenes.len() == scenes.capacity() {
            scenes.retain(|_, wiring| wiring.strong_count() > 0);
        }
        let wiring = Rc::default();
        scenes.insert(scene.instance_id(), Rc::downgrade(&wiring));
        // A connection ends with its node. Unlike metadata, it is neither packed nor duplicated.
        let held = Rc::clone(&wiring);
        let holder = Callable::from_fn("hold", move |_| _ = &held);
        scene.clone().connect("editor_state_changed", &holder);
        wiring
    })
}

/// Notes a placed node's connections once its scene is ready, in case no capture comes before it
/// is freed.
pub(super) fn remember_soon(node: &Gd<Node>) {
    let node = node.clone();
    let remember = move |_: &[&Variant]| {
        if node.is_instance_valid() && node.is_inside_tree() && node.get_owner().is_some() {
            let scene = survey::top_owner(&node);
            let _replaced = wiring_of(&scene).borrow_mut().note(&scene, &node, None);
        }
    };
    Callable::from_fn("remember", remember).call_deferred(&[]);
}

/// Notes the connections of the members of a capture.
pub(super) fn remember(root: &Gd<Node>, members: &[Member]) {
    let scene = survey::top_owner(root);
    let wiring = wiring_of(&scene);
    // Dropped after the borrow, since a lambda may hold the last reference to a script's object.
    let mut dropped = Vec::new();
    let mut wiring = wiring.borrow_mut();
    wiring.captures += 1;
    let now = wiring.captures;
    for member in members.iter().filter(|member| member.node != *root) {
        let capture = matches!(member.origin, Origin::Spawned { .. }).then_some(now);
        dropped.extend(wiring.note(&scene, &member.node, capture));
    }
    let is_old = |record: &Record| {
        record
            .capture
            .is_some_and(|it| it + REMEMBERED_CAPTURES <= now)
    };
    let old = wiring.records.extract_if(|_, record| is_old(record));
    dropped.extend(old.map(|(_, record)| record));
}

impl Wiring {
    /// Gives the record that it replaces.
    fn note(
        &mut self,
        scene: &Gd<Node>,
        node: &Gd<Node>,
        capture: Option<u64>,
    ) -> Option<Rc<Record>> {
        let connections = connections_within(node, &mut self.lister);
        let place = |id| {
            let other = Gd::<Node>::try_from_instance_id(id).ok()?;
            let is_in = |outer: &Gd<Node>| *outer == other || outer.is_ancestor_of(&other);
            let place = match is_in(node) {
                true => Place::Within(node.get_path_to(&other)),
                false => {
                    Place::Elsewhere(is_in(scene).then(|| scene.get_path_to(&other))?.to_string())
                }
            };
            Some((id, place))
        };
        let participants = connections.iter().flat_map(participants);
        let record = Record {
            node: node.instance_id(),
            capture,
            places: participants.filter_map(place).collect(),
            connections,
        };
        let path = scene.get_path_to(node).to_string();
        self.records.insert(path, Rc::new(record))
    }
}

fn connections_within(node: &Gd<Node>, lister: &mut Lister) -> Vec<Connection> {
    let mut found = lister.connections(node);
    for child in node.get_children().iter_shared() {
        if child.get_owner().is_some() {
            found.extend(connections_within(&child, lister));
        }
    }
    found
}

/// Gives the nodes that a restore has made again the connections that they lack.
pub(super) struct Rewirer<'a> {
    wiring: Rc<RefCell<Wiring>>,
    /// The path from the scene's root to that of the restore.
    root: String,
    /// Gives the node that has a path of the capture.
    find: &'a dyn Fn(&str) -> Option<Gd<Node>>,
}

impl<'a> Rewirer<'a> {
    pub fn new(root: &Gd<Node>, find: &'a dyn Fn(&str) -> Option<Gd<Node>>) -> Self {
        let scene = survey::top_owner(root);
        Self {
            wiring: wiring_of(&scene),
            root: scene.get_path_to(root).to_string(),
            find,
        }
    }

    /// A pooled node counts as new, whichever instance it is.
    pub fn rewire(&self, path: &str, is_pooled: bool) -> Option<()> {
        let node = (self.find)(path)?;
        let mut wiring = self.wiring.borrow_mut();
        let record = wiring.records.get(&survey::join(&self.root, path))?.clone();
        let is_new = is_pooled || record.node != node.instance_id();
        // Two lambdas are never equal, so one that `_ready` has connected again is known by its name.
        let mut present: HashMap<_, usize> = HashMap::new();
        if is_new {
            for connection in connections_within(&node, &mut wiring.lister) {
                *present.entry(likeness(&connection)).or_default() += 1;
            }
        }
        drop(wiring);
        let successor = |id| match record.places.get(&id)? {
            Place::Within(path) => node.get_node_or_null(path),
            Place::Elsewhere(_) if lives_on(id) => None,
            Place::Elsewhere(path) if self.root == survey::ROOT => (self.find)(path),
            Place::Elsewhere(path) => {
                (self.find)(path.strip_prefix(&self.root)?.strip_prefix('/')?)
            }
        };
        for recorded in &record.connections {
            let Some(connection) = connections::moved(recorded, &successor) else {
                continue;
            };
            // One whose ends have both lived on may have been bound to a node that did not.
            let has_moved = participants(&connection) != participants(recorded);
            if has_moved && connection.exists() {
                connection.signal.disconnect(&connection.callable);
                connection.connect();
            }
            match present.get_mut(&likeness(&connection)) {
                Some(count @ 1..) => *count -= 1,
                _ if is_new => connection.connect(),
                _ => {}
            }
        }
        Some(())
    }
}

/// A node that is queued for deletion or out of the tree still exists, but has been replaced.
fn lives_on(id: InstanceId) -> bool {
    Gd::<Node>::try_from_instance_id(id).is_ok_and(|node| {
        node.is_inside_tree()
            && std::iter::successors(Some(node), |it| it.get_parent())
                .all(|it| survey::is_present(&it))
    })
}

fn likeness(
    Connection {
        signal, callable, ..
    }: &Connection,
) -> impl Eq + std::hash::Hash + use<> {
    let ends = (signal.object_id(), callable.object_id());
    (ends, signal.name(), callable.to_string())
}
