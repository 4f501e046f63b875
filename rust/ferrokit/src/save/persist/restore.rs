//! Puts a level back as it was captured.
//!
//! Adding, removing and setting all run the game's scripts, which may free any node. So a node is
//! checked for life whenever it is taken up again.

use std::collections::{HashMap, HashSet};

use ferrokit_save::Result;
use godot::prelude::*;

use super::properties::Filler;
use super::record::{Entry, Level, Source};
use super::revive::Originals;
use super::survey::{self, Origin, ROOT, Survey};
use super::wiring::Rewirer;
use super::{KitPersist, bodies, links};
use crate::pool;
use crate::save::convert::{Detacher, restore_resources};

/// Gives the paths of the saved nodes, properties and resources that the game has no place for.
pub(crate) fn restore(root: &Gd<Node>, data: &Variant) -> Result<PackedStringArray> {
    let level = Level::parse(data)?;
    let mut restoration = Restoration {
        root: root.clone(),
        paths: HashMap::new(),
        homes: HashMap::new(),
        claimed: HashSet::new(),
        originals: Originals::default(),
    };
    let (mut skipped, mut detacher) = (PackedStringArray::new(), Detacher::new());
    // First, so that the `_ready` of a node that is made again finds them as they were.
    if let Some(states) = &level.resources {
        skipped.extend(
            restore_resources(states, &mut detacher)
                .iter()
                .map(GString::from),
        );
    }
    restoration.prepare(&level);
    for entry in &level.entries {
        if restoration.place(entry).is_none() {
            skipped.push(entry.path.as_str());
        }
    }
    restoration.remove_the_rest(&level);
    restoration.order(&level);
    restoration.rewire(&level);
    let fill = |root| bodies::teleporting(&[root], || restoration.fill_all(&level, &mut detacher));
    let (markers, lost) = live(root).map(fill).unwrap_or_default();
    skipped.extend(lost.iter().map(GString::from));
    for marker in markers.iter().filter(|marker| marker.is_instance_valid()) {
        marker.signals().restored().emit();
    }
    Ok(skipped)
}

/// What [`restore`] has left out, in words. It is empty if that is nothing.
pub(crate) fn summary(left_out: &PackedStringArray) -> String {
    const SHOWN: usize = 5;

    let first = Vec::from_iter(
        left_out
            .as_slice()
            .iter()
            .take(SHOWN)
            .map(GString::to_string),
    );
    match left_out.len() {
        0 => String::new(),
        1..=SHOWN => format!("Not restored: {}.", first.join(", ")),
        count => format!(
            "Not restored: {}, and {} more.",
            first.join(", "),
            count - SHOWN
        ),
    }
}

struct Restoration {
    root: Gd<Node>,
    /// By saved path. A spawned node cannot always get its old name back.
    paths: HashMap<String, Gd<Node>>,
    /// The placed nodes, wherever they are now.
    homes: HashMap<String, Gd<Node>>,
    claimed: HashSet<InstanceId>,
    originals: Originals,
}

impl Restoration {
    fn prepare(&mut self, level: &Level) {
        for member in self.survey() {
            if matches!(
                member.origin,
                Origin::Spawned {
                    is_pooled: true,
                    ..
                }
            ) {
                // First, so that a full pool has room for the saved ones.
                discard(member.node);
            }
        }
        let removed: HashSet<_> = level.removed.iter().collect();
        for member in self.survey() {
            if let Origin::Placed { home } = member.origin
                && let is_removed = removed.contains(&home)
                && (is_removed || home != member.path)
                && home != ROOT
            {
                if is_removed {
                    // A spawned node may have taken over its name.
                    survey::give_up_name(member.node.clone());
                }
                self.homes.insert(home, member.node);
            }
        }
    }

    fn survey(&self) -> Vec<survey::Member> {
        live(&self.root).map_or_else(Vec::new, |root| Survey::of(&root).members)
    }

    /// The node at a saved path.
    fn find(&self, path: &str) -> Option<Gd<Node>> {
        match self.paths.get(path) {
            _ if path == ROOT => live(&self.root),
            Some(node) => live(node),
            None => {
                let (parent, name) = survey::split(path);
                child(&self.find(parent)?, name)
            }
        }
    }

    /// The placed node with this home. If `may_revive`, one that was freed is made again.
    fn find_home(&mut self, home: &str, may_revive: bool) -> Option<Gd<Node>> {
        if home == ROOT {
            return live(&self.root);
        }
        if let Some(node) = self.homes.get(home).or(self.paths.get(home)) {
            return live(node);
        }
        let (parent, name) = survey::split(home);
        let parent = self.find_home(parent, may_revive)?;
        child(&parent, name).or_else(|| may_revive.then(|| self.originals.revive(parent, name))?)
    }

    fn place(&mut self, entry: &Entry) -> Option<()> {
        let (parent, name) = survey::split(&entry.path);
        let node = match &entry.source {
            Source::Home(home) if entry.path == ROOT || home == ROOT => self.find(&entry.path)?,
            Source::Home(home) => {
                let node = self.find_home(home, true)?;
                self.homes.insert(home.clone(), node.clone());
                // Without its saved parent, the node is better left where it is than lost.
                if let Some(parent) = self.find(parent) {
                    relocate(live(&node)?, &parent, name);
                }
                node
            }
            Source::Scene { scene, is_pooled } => {
                self.spawn(scene, *is_pooled, self.find(parent)?, name)?
            }
        };
        self.claimed.insert(live(&node)?.instance_id());
        self.paths.insert(entry.path.clone(), node);
        Some(())
    }

    fn spawn(
        &self,
        scene: &Gd<PackedScene>,
        is_pooled: bool,
        mut parent: Gd<Node>,
        name: &str,
    ) -> Option<Gd<Node>> {
        if is_pooled {
            return pool::acquire_under(scene, &parent);
        }
        // Keeping the instance that is there keeps the game's references to it valid.
        let is_same = |node: &Gd<Node>| {
            node.get_scene_file_path() == scene.get_path()
                && !self.claimed.contains(&node.instance_id())
        };
        child(&parent, name).filter(is_same).or_else(|| {
            let mut node = scene.instantiate()?;
            // Even a name that the engine will alter keeps it from taking that of a later sibling.
            node.set_name(name);
            parent.add_child(&node);
            Some(node)
        })
    }

    fn remove_the_rest(&mut self, level: &Level) {
        let is_spawned = |member: &survey::Member| matches!(member.origin, Origin::Spawned { .. });
        let mut doomed: Vec<_> = self
            .survey()
            .into_iter()
            .filter(is_spawned)
            .map(|m| m.node)
            .collect();
        // Data can remove only what asked to be saved.
        let removed = level.removed.iter().filter(|home| *home != ROOT);
        let removed = removed.filter_map(|home| self.find_home(home, false));
        doomed.extend(removed.filter(|node| !KitPersist::markers_of(node).is_empty()));
        for node in doomed {
            if !self.claimed.contains(&node.instance_id_unchecked()) {
                discard(node);
            }
        }
    }

    fn order(&mut self, level: &Level) {
        let mut order = std::mem::take(&mut self.originals.order);
        for entry in &level.entries {
            if let Some(index) = entry.index
                && let Some(node) = self.paths.get(&entry.path).and_then(live)
                && let Some(parent) = node.get_parent().filter(|_| node != self.root)
            {
                order.place(&node, &parent, index);
            }
        }
        order.apply();
    }

    fn rewire(&self, level: &Level) -> Option<()> {
        let find = |path: &str| self.find(path);
        let rewirer = Rewirer::new(&live(&self.root)?, &find);
        for entry in &level.entries {
            let is_pooled = matches!(entry.source, Source::Scene { is_pooled, .. } if is_pooled);
            rewirer.rewire(&entry.path, is_pooled);
        }
        Some(())
    }

    /// Gives the markers of the nodes, and the properties that were not restored.
    fn fill_all(
        &self,
        level: &Level,
        detacher: &mut Detacher,
    ) -> (Vec<Gd<KitPersist>>, Vec<String>) {
        let find = |path: &str| match links::is_outside(path) {
            true => links::find_outside(path, &live(&self.root)?),
            false => self.find(path),
        };
        let (mut filler, mut all) = (Filler::new(&find, detacher), Vec::new());
        let nodes = || {
            (level.entries.iter())
                .filter_map(|entry| Some((entry, live(self.paths.get(&entry.path)?)?)))
        };
        for (entry, node) in nodes() {
            let markers = KitPersist::markers_of(&node);
            filler.fill(entry, &node, &markers);
            all.extend(markers);
        }
        let lost = filler.finish();
        nodes().for_each(|(_, mut node)| node.reset_physics_interpolation());
        (all, lost)
    }
}

fn live(node: &Gd<Node>) -> Option<Gd<Node>> {
    node.is_instance_valid().then(|| node.clone())
}

fn child(parent: &Gd<Node>, name: &str) -> Option<Gd<Node>> {
    parent.get_node_or_null(name).filter(survey::is_present)
}

/// Whether the engine made the name up. It does not let anyone else give such a name.
fn is_automatic(name: &str) -> bool {
    name.contains('@')
}

fn relocate(mut node: Gd<Node>, parent: &Gd<Node>, name: &str) {
    let is_possible = *parent != node && !node.is_ancestor_of(parent);
    if is_possible && node.get_parent().is_some_and(|current| current != *parent) {
        node.reparent_ex(parent).keep_global_transform(false).done();
    }
    if node.is_instance_valid() && !is_automatic(name) && node.get_name() != name {
        node.set_name(name);
    }
}

/// Takes a node out of the level now, so that the game does not see it for the rest of the frame.
fn discard(mut node: Gd<Node>) {
    if !node.is_instance_valid() || pool::take_back(&node) {
        return;
    }
    node.queue_free();
    if let Some(mut parent) = node.get_parent() {
        parent.remove_child(&node);
    }
}
