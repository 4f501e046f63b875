//! Tells another run of the game which node has which of a snapshot's entities.

use std::collections::VecDeque;

use ferrokit_save::{Error, Result, Value};
use ferrokit_world::{Uuid, lasting_name};
use godot::classes::{ClassDb, ResourceLoader};
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::KitEntity2D;
use super::ledger::discard;
use super::link::Nodes;
use crate::pool;
use crate::runtime::to_gstring;
use crate::world::hosting::Host;

/// The nodes that have an entity, each after the one that it is nested in.
#[derive(Default)]
pub struct Listing(Vec<Listed>);

struct Listed {
    uuid: Uuid,
    /// The index of the nearest listed node above it.
    base: Option<usize>,
    /// The way from there, or else from the world, to its parent.
    parent: String,
    /// Empty for a name that was generated.
    name: String,
    /// The file of the scene whose root it is.
    scene: String,
}

/// The nodes with generated names that are still to be had, by their parent and their scene.
type Unnamed = FxHashMap<(InstanceId, String), VecDeque<InstanceId>>;

fn own_name(node: &Gd<KitEntity2D>) -> String {
    lasting_name(&node.get_name().to_string()).to_owned()
}

/// A scene that the game has loaded itself, and whose root is a `KitEntity2D`.
fn loaded_scene(path: &str) -> Option<Gd<PackedScene>> {
    let cached = path
        .starts_with("res://")
        .then(|| ResourceLoader::singleton().get_cached_ref(path));
    let scene: Gd<PackedScene> = cached??.try_cast().ok()?;
    let state_of = |scene: &Gd<PackedScene>| scene.get_state().filter(|it| it.get_node_count() > 0);
    let inherited =
        std::iter::successors(state_of(&scene), |it| state_of(&it.get_node_instance(0)?));
    let root = inherited.last()?.get_node_type(0);
    (ClassDb::singleton().is_parent_class(&root, "KitEntity2D")).then_some(scene)
}

impl Listing {
    pub fn of(host: &Host) -> Self {
        let world = host.node().filter(|it| it.is_inside_tree());
        let mut nodes = Nodes::list(host);
        nodes.retain(|it| it.is_inside_tree() && world.is_some());
        let ancestors =
            |node: &Gd<KitEntity2D>| std::iter::successors(node.get_parent(), |it| it.get_parent());
        nodes.sort_by_cached_key(|it| ancestors(it).count());
        let mut indices = FxHashMap::default();
        let list = |node: Gd<KitEntity2D>| {
            let entity = KitEntity2D::living_link(&node, host)?.entity;
            let base = ancestors(&node).find(|it| indices.contains_key(&it.instance_id()));
            let from = base.clone().or_else(|| Some(world.clone()?.upcast()))?;
            let listed = Listed {
                uuid: host.world().ok()?.uuid(entity).ok()?,
                base: base.map(|it| indices[&it.instance_id()]),
                parent: from.get_path_to(&node.get_parent()?).to_string(),
                name: own_name(&node),
                scene: node.get_scene_file_path().to_string(),
            };
            indices.insert(node.instance_id(), indices.len());
            Some(listed)
        };
        Self(nodes.into_iter().filter_map(list).collect())
    }

    pub fn to_value(&self) -> Value {
        let row = |it: &Listed| {
            let texts = [&it.uuid.to_string(), &it.parent, &it.name, &it.scene];
            let base = it.base.map(|it| Value::Int(it as i64)).unwrap_or_default();
            Value::Array(vec![base, Value::Strings(texts.map(Into::into).into())])
        };
        Value::Array(self.0.iter().map(row).collect())
    }

    pub fn from_value(value: &Value) -> Result<Self> {
        let read = |(index, row): (usize, &Value)| {
            let Value::Array(row) = row else { return None };
            let [base, Value::Strings(texts)] = &row[..] else {
                return None;
            };
            let [uuid, parent, name, scene] = &texts[..] else {
                return None;
            };
            let listed = Listed {
                uuid: uuid.parse().ok()?,
                base: match base {
                    Value::Int(base) => Some(usize::try_from(*base).ok().filter(|it| *it < index)?),
                    _ => None,
                },
                parent: parent.to_string(),
                name: name.to_string(),
                scene: scene.to_string(),
            };
            texts.iter().all(|it| !it.contains('\0')).then_some(listed)
        };
        let rows = match value {
            Value::Array(rows) => rows.iter().enumerate().map(read).collect(),
            _ => None,
        };
        (rows.map(Self)).ok_or_else(|| Error::corrupt("the snapshot's list of nodes is damaged"))
    }

    /// Readies a world's nodes for a restore of the listed world's snapshot. It adds the nodes that
    /// this world lacks, where it has their scenes, and frees those that the other one lacks.
    pub fn apply(&self, host: &Host) {
        let mut unnamed = Unnamed::default();
        for node in Nodes::list(host) {
            if let Some(parent) = node.get_parent().filter(|_| own_name(&node).is_empty()) {
                let kind = (parent.instance_id(), node.get_scene_file_path().to_string());
                unnamed
                    .entry(kind)
                    .or_default()
                    .push_back(node.instance_id());
            }
        }
        let mut found: Vec<Option<InstanceId>> = Vec::new();
        for listed in &self.0 {
            let base = match listed.base {
                Some(index) => found[index].and_then(|it| Gd::try_from_instance_id(it).ok()),
                None => host.node(),
            };
            let parent = base
                .and_then(|it| it.get_node_or_null(&NodePath::from(&to_gstring(&listed.parent))));
            found.push(parent.and_then(|it| listed.find_under(it, &mut unnamed)));
        }

        let uuids = (found.iter().zip(&self.0)).filter_map(|(node, it)| Some(((*node)?, it.uuid)));
        let uuids = FxHashMap::from_iter(uuids);
        let holds_one =
            |node: &Gd<KitEntity2D>| std::iter::successors(node.get_parent(), |it| it.get_parent());
        let found = uuids.keys().copied().filter_map(KitEntity2D::with_id);
        let holders = FxHashSet::from_iter(
            found
                .flat_map(|it| holds_one(&it))
                .map(|it| it.instance_id()),
        );
        let mut surplus = Vec::new();
        for node in Nodes::list(host) {
            let (id, this) = (node.instance_id(), node.bind());
            this.stay.borrow_mut().uuids = uuids.get(&id).copied().into_iter().collect();
            let is_needed = uuids.contains_key(&id) || holders.contains(&id);
            if !is_needed && this.free_on_despawn && node.is_inside_tree() {
                surplus.push(id);
            }
        }
        discard(host, surplus);
    }
}

impl Listed {
    fn find_under(&self, mut parent: Gd<Node>, unnamed: &mut Unnamed) -> Option<InstanceId> {
        let name = to_gstring(&self.name);
        if self.name.is_empty() {
            let alike = unnamed.get_mut(&(parent.instance_id(), self.scene.clone()));
            if let Some(node) = alike.and_then(VecDeque::pop_front) {
                return Some(node);
            }
        } else if name != name.validate_node_name() {
            return None;
        } else if let Some(node) = parent.get_node_or_null(&NodePath::from(&name)) {
            return (!pool::is_idle(&node)).then(|| node.instance_id());
        }
        let mut node = loaded_scene(&self.scene)?.instantiate()?;
        let id = node.instance_id();
        // The scene's own name must stay free, as it is in the other world.
        let generated = format!("{}~{}", node.get_name(), id.to_i64().unsigned_abs());
        node.set_name(if self.name.is_empty() {
            &generated
        } else {
            &self.name
        });
        parent.add_child(&node);
        Some(id)
    }
}
