//! Finds the nodes of a level that are saved, and how each came to be there.

use std::collections::{HashMap, HashSet};

use godot::prelude::*;

use super::KitPersist;
use crate::pool;
use crate::runtime::streamed;

/// The metadata in which a scene's root maps the homes of its placed nodes to their ids. It
/// outlives those nodes, which is how their removal is known.
const HOMES: &str = "_kit_persist_homes";

pub(super) const ROOT: &str = ".";

/// A node that is saved.
pub(super) struct Member {
    pub node: Gd<Node>,
    pub path: String,
    pub origin: Origin,
    pub markers: Vec<Gd<KitPersist>>,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Origin {
    /// Placed in a scene, or made by code without one.
    Placed {
        home: String,
    },
    Spawned {
        scene: String,
        is_pooled: bool,
    },
}

/// The state of a level, without the properties.
pub(super) struct Survey {
    /// In tree order.
    pub members: Vec<Member>,
    /// The homes of placed nodes that are no longer in the level.
    pub removed: Vec<String>,
}

pub(super) fn remember_home(node: &Gd<Node>) {
    let mut scope = top_owner(node);
    if scope == *node {
        return;
    }
    let mut homes = homes_of(&scope).unwrap_or_default();
    let home = GString::from(&scope.get_path_to(node));
    homes.set(&home.to_variant(), node.instance_id().to_i64());
    scope.set_meta(HOMES, &homes.to_variant());
}

fn homes_of(scope: &Gd<Node>) -> Option<VarDictionary> {
    scope
        .has_meta(HOMES)
        .then(|| scope.get_meta(HOMES).try_to().ok())?
}

/// The root of the outermost scene that a node was instantiated with.
pub(super) fn top_owner(node: &Gd<Node>) -> Gd<Node> {
    let owners = std::iter::successors(node.get_owner(), |owner| owner.get_owner());
    owners.last().unwrap_or_else(|| node.clone())
}

pub(super) fn join(parent: &str, name: &str) -> String {
    match parent {
        ROOT => name.to_owned(),
        _ => format!("{parent}/{name}"),
    }
}

/// The path of the parent, and the name.
pub(super) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or((ROOT, path))
}

/// A node and all the nodes under it, parents first.
pub(super) fn subtree(root: &Gd<Node>) -> Vec<Gd<Node>> {
    let mut nodes = vec![root.clone()];
    let mut next = 0;
    while let Some(children) = nodes.get(next).map(|node| node.get_children()) {
        nodes.extend(children.iter_shared());
        next += 1;
    }
    nodes
}

pub(super) fn is_present(node: &Gd<Node>) -> bool {
    !node.is_queued_for_deletion() && !pool::is_idle(node)
}

/// Renames a node that is about to go, so that another can have its name.
pub(super) fn give_up_name(mut node: Gd<Node>) {
    let name = format!("Removed{}", node.instance_id());
    node.set_name(&name);
}

impl Survey {
    pub fn of(root: &Gd<Node>) -> Self {
        let mut walk = Walk::default();
        let scope = top_owner(root);
        if scope != *root {
            let prefix = format!("{}/", scope.get_path_to(root));
            walk.note_homes(&scope, |home| home.strip_prefix(&prefix).map(str::to_owned));
        }
        walk.visit(root, ROOT.to_owned());
        walk.finish()
    }
}

#[derive(Default)]
struct Walk {
    /// Nodes with a marker, and instances that may turn out to hold one.
    candidates: Vec<Member>,
    homes: Vec<(String, i64)>,
    /// The roots of the scenes that have a marker in them.
    marked_scenes: HashSet<InstanceId>,
}

impl Walk {
    fn visit(&mut self, node: &Gd<Node>, path: String) {
        let children: Vec<_> = node
            .get_children()
            .iter_shared()
            .filter(|child| is_present(child) && streamed::streamer_right_above(child).is_none())
            .collect();
        let markers = children
            .iter()
            .filter_map(|child| child.clone().try_cast().ok());
        let markers: Vec<Gd<KitPersist>> = markers.collect();
        let scenes = markers
            .iter()
            .map(|marker| top_owner(&marker.clone().upcast()));
        self.marked_scenes
            .extend(scenes.map(|scene| scene.instance_id()));
        self.note_homes(node, |home| Some(join(&path, home)));

        let scene = node.get_scene_file_path();
        let is_instance = path != ROOT && node.get_owner().is_none() && !scene.is_empty();
        if is_instance || !markers.is_empty() {
            let origin = Origin::Spawned {
                scene: scene.to_string(),
                is_pooled: pool::origin(node).is_some(),
            };
            self.candidates.push(Member {
                node: node.clone(),
                origin: if is_instance {
                    origin
                } else {
                    Origin::Placed { home: path.clone() }
                },
                path: path.clone(),
                markers,
            });
        }
        for child in children {
            self.visit(&child, join(&path, &child.get_name().to_string()));
        }
    }

    fn note_homes(&mut self, scope: &Gd<Node>, from_root: impl Fn(&str) -> Option<String>) {
        for (home, id) in homes_of(scope).iter().flat_map(VarDictionary::iter_shared) {
            let id = id.try_to().unwrap_or_default();
            self.homes
                .extend(from_root(&home.to_string()).map(|home| (home, id)));
        }
    }

    fn finish(self) -> Survey {
        let mut homes: HashMap<_, _> = self
            .homes
            .into_iter()
            .map(|(home, id)| (id, home))
            .collect();
        let mut members = self.candidates;
        members.retain_mut(|member| {
            let id = member.node.instance_id();
            if let Some(home) = homes.remove(&id.to_i64()) {
                member.origin = Origin::Placed { home };
            } else if !self.marked_scenes.contains(&id) {
                // Its scene would come back without the marker, if code added one.
                member.origin = Origin::Placed {
                    home: member.path.clone(),
                };
                return !member.markers.is_empty();
            }
            true
        });
        let mut removed: Vec<_> = homes.into_values().collect();
        removed.sort();
        Survey { members, removed }
    }
}
