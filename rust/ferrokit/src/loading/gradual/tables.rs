//! Reads and writes `PackedScene._bundled`, the form in which Godot stores a scene in binary files.
//!
//! Here a path leads from the scene's root, whose own path is empty.

use godot::prelude::*;
use rustc_hash::FxHashMap;

use crate::runtime::{as_array, as_dictionary, as_packed};

/// A scene of any other version is instantiated whole.
const VERSION: i32 = 3;

/// Marks a node that is named by a path, an instance that is a placeholder, and a property that
/// holds nodes.
const FLAG: i32 = 1 << 30;
const INSTANTIATED: i32 = i32::MAX;
/// The bits of a node's name. Those above hold its index among its siblings.
const NAME_MASK: i32 = (1 << 18) - 1;

pub(super) struct Tables {
    names: PackedStringArray,
    variants: AnyArray,
    node_paths: AnyArray,
    id_paths: Option<AnyArray>,
    base_scene: Option<i32>,
    pub nodes: Vec<Record>,
    pub wires: Vec<Wire>,
}

/// A node that the file makes or changes.
pub(super) struct Record {
    pub path: String,
    pub parent: End,
    pub owner: Option<End>,
    id: i32,
    class: i32,
    name: i32,
    instance: i32,
    properties: Vec<(i32, i32)>,
    groups: Vec<i32>,
}

/// A node as another part of the file names it.
#[derive(Default)]
pub(super) struct End {
    pub path: String,
    /// The entry of `id_paths` by which Godot finds it after it was renamed in another scene.
    id_path: Option<usize>,
}

/// A connection.
pub(super) struct Wire {
    pub from: End,
    pub to: End,
    pub signal: i32,
    pub method: i32,
    pub flags: i32,
    pub binds: Vec<i32>,
    pub unbinds: i32,
}

pub(super) fn join(parent: &str, name: &str) -> String {
    match (parent, name) {
        ("", only) | (only, "") => only.to_owned(),
        _ => format!("{parent}/{name}"),
    }
}

/// The way from `base` to a path at or below it.
pub(super) fn below<'a>(path: &'a str, base: &str) -> Option<&'a str> {
    match path.strip_prefix(base)? {
        rest if base.is_empty() || rest.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

pub(super) fn node_path(path: &str) -> NodePath {
    NodePath::from(if path.is_empty() { "." } else { path })
}

impl Record {
    /// Whether the file gives its class, and no other scene makes it.
    pub fn is_plain(&self) -> bool {
        self.class != INSTANTIATED && self.instance < 0
    }

    /// Whether the file only changes a node that another scene makes.
    pub fn is_override(&self) -> bool {
        self.class == INSTANTIATED && self.instance < 0
    }
}

impl Tables {
    pub fn read(scene: &Gd<PackedScene>) -> Option<Self> {
        let bundle = as_dictionary(&scene.get("_bundled"))?;
        let entry = |key: &str| bundle.get(&key.to_variant());
        let number = |key: &str| entry(key)?.try_to::<i32>().ok();
        let numbers = |key: &str| as_packed::<i32>(&entry(key)?);
        let mut tables = Self {
            names: as_packed(&entry("names")?)?,
            variants: as_array(&entry("variants")?)?,
            node_paths: as_array(&entry("node_paths")?)?,
            id_paths: entry("id_paths").as_ref().and_then(as_array),
            base_scene: number("base_scene"),
            nodes: Vec::new(),
            wires: Vec::new(),
        };
        if number("version")? != VERSION || tables.names.len() > NAME_MASK as usize {
            return None;
        }
        let (nodes, ids) = (numbers("nodes")?, numbers("node_ids").unwrap_or_default());
        let mut nodes = nodes.as_slice().iter().copied();
        for index in 0..number("node_count")? as usize {
            let record = tables.read_record(&mut nodes, ids.get(index).unwrap_or_default())?;
            tables.nodes.push(record);
        }
        let wires = numbers("conns")?;
        let mut wires = wires.as_slice().iter().copied();
        for _ in 0..number("conn_count")? {
            let wire = Wire {
                from: tables.end(wires.next()?)?,
                to: tables.end(wires.next()?)?,
                signal: wires.next()?,
                method: wires.next()?,
                flags: wires.next()?,
                binds: counted(&mut wires, |it| it.next())?,
                unbinds: wires.next()?,
            };
            tables.wires.push(wire);
        }
        Some(tables)
    }

    fn read_record(&self, numbers: &mut impl Iterator<Item = i32>, id: i32) -> Option<Record> {
        let (parent, owner) = (numbers.next()?, numbers.next()?);
        let (class, name, instance) = (numbers.next()?, numbers.next()?, numbers.next()?);
        let (path, parent) = match self.nodes.is_empty() {
            true => Default::default(),
            false => {
                let parent = self.end(parent)?;
                let name = self.name(name & NAME_MASK).to_string();
                (join(&parent.path, &name), parent)
            }
        };
        Some(Record {
            path,
            parent,
            owner: (owner >= 0).then(|| self.end(owner)).flatten(),
            id,
            class,
            name,
            instance,
            properties: counted(numbers, |it| Some((it.next()?, it.next()?)))?,
            groups: counted(numbers, |it| it.next())?,
        })
    }

    fn end(&self, id: i32) -> Option<End> {
        let index = usize::try_from(id & !FLAG).ok()?;
        if id & FLAG == 0 {
            let path = self.nodes.get(index)?.path.clone();
            return Some(End {
                path,
                id_path: None,
            });
        }
        let path = self.node_paths.get(index)?.to_string();
        let names = Vec::from_iter(path.split('/').filter(|it| *it != "."));
        Some(End {
            path: names.join("/"),
            id_path: Some(index),
        })
    }

    pub fn name(&self, index: i32) -> GString {
        self.names.get(index as usize).unwrap_or_default()
    }

    pub fn value(&self, index: i32) -> Variant {
        self.variants.get(index as usize).unwrap_or_default()
    }

    pub fn class_of(&self, record: &Record) -> Option<GString> {
        record.is_plain().then(|| self.name(record.class))
    }

    /// The scene that a record instantiates, or that the root inherits.
    pub fn scene_of(&self, record: &Record) -> Option<Gd<PackedScene>> {
        let inherited = self.base_scene.filter(|_| record.path.is_empty());
        let index = inherited.or((record.instance >= 0).then_some(record.instance & !FLAG))?;
        self.value(index).try_to().ok()
    }

    /// Each property's name and value, and whether that is a way to nodes.
    pub fn properties_of(&self, record: &Record) -> impl Iterator<Item = (GString, Variant, bool)> {
        (record.properties.iter()).map(|(name, value)| {
            (
                self.name(name & !FLAG),
                self.value(*value),
                name & FLAG != 0,
            )
        })
    }
}

fn counted<I: Iterator<Item = i32>, T>(
    numbers: &mut I,
    read: impl Fn(&mut I) -> Option<T>,
) -> Option<Vec<T>> {
    (0..numbers.next()?).map(|_| read(numbers)).collect()
}

/// Makes a scene of some of another's nodes and connections.
pub(super) struct Writer<'a> {
    source: &'a Tables,
    /// The node of the source that the new root stands for.
    base: &'a str,
    names: PackedStringArray,
    name_indices: FxHashMap<i32, i32>,
    variants: VarArray,
    variant_indices: FxHashMap<i32, i32>,
    node_paths: VarArray,
    id_paths: VarArray,
    indices: FxHashMap<&'a str, i32>,
    ids: Vec<i32>,
    nodes: Vec<i32>,
    wires: Vec<i32>,
    wire_count: i32,
    base_scene: Option<i32>,
}

impl<'a> Writer<'a> {
    /// For a scene with the source's root, which must be the first node that it gets.
    pub fn new(source: &'a Tables) -> Self {
        let mut writer = Self::empty(source, "");
        writer.base_scene = source.base_scene.map(|it| writer.value(it));
        writer
    }

    /// For a scene with a plain node as its root, which gets children of `base`.
    pub fn with_stand_in(source: &'a Tables, base: &'a str) -> Self {
        let mut writer = Self::empty(source, base);
        writer.names.push("Node");
        writer.nodes.extend([-1, -1, 0, 0, -1, 0, 0]);
        writer.ids.push(0);
        writer.indices.insert(base, 0);
        writer
    }

    fn empty(source: &'a Tables, base: &'a str) -> Self {
        Self {
            source,
            base,
            names: PackedStringArray::new(),
            name_indices: FxHashMap::default(),
            variants: VarArray::new(),
            variant_indices: FxHashMap::default(),
            node_paths: VarArray::new(),
            id_paths: VarArray::new(),
            indices: FxHashMap::default(),
            ids: Vec::new(),
            nodes: Vec::new(),
            wires: Vec::new(),
            wire_count: 0,
            base_scene: None,
        }
    }

    /// In a scene with a stand-in, that owns what the source's root did.
    pub fn add_node(&mut self, record: &'a Record) {
        let parent = match self.ids.is_empty() {
            true => -1,
            false => self.end(&record.parent),
        };
        let owner = match &record.owner {
            None => -1,
            Some(owner) if owner.path.is_empty() => 0,
            Some(owner) => self.end(owner),
        };
        let class = match record.class {
            INSTANTIATED => INSTANTIATED,
            class => self.name(class),
        };
        let name = self.name(record.name & NAME_MASK) | (record.name & !NAME_MASK);
        let instance = match record.instance {
            ..0 => -1,
            instance => self.value(instance & !FLAG) | (instance & FLAG),
        };
        let count = record.properties.len() as i32;
        (self.nodes).extend([parent, owner, class, name, instance, count]);
        for (name, value) in &record.properties {
            let pair = [self.name(name & !FLAG) | (name & FLAG), self.value(*value)];
            self.nodes.extend(pair);
        }
        self.nodes.push(record.groups.len() as i32);
        for group in &record.groups {
            let group = self.name(*group);
            self.nodes.push(group);
        }
        self.indices.insert(&record.path, self.ids.len() as i32);
        self.ids.push(record.id);
    }

    pub fn add_wire(&mut self, wire: &Wire) {
        let ends = [self.end(&wire.from), self.end(&wire.to)];
        let names = [self.name(wire.signal), self.name(wire.method)];
        let binds = Vec::from_iter(wire.binds.iter().map(|it| self.value(*it)));
        self.wires.extend(ends.into_iter().chain(names));
        self.wires.extend([wire.flags, binds.len() as i32]);
        self.wires.extend(binds.into_iter().chain([wire.unbinds]));
        self.wire_count += 1;
    }

    pub fn finish(self) -> Gd<PackedScene> {
        let mut bundle = vdict! {
            "version" => VERSION,
            "names" => &self.names,
            "variants" => &self.variants,
            "node_count" => self.ids.len() as i32,
            "nodes" => &PackedInt32Array::from(self.nodes),
            "node_ids" => &PackedInt32Array::from(self.ids),
            "conn_count" => self.wire_count,
            "conns" => &PackedInt32Array::from(self.wires),
            "node_paths" => &self.node_paths,
            "id_paths" => &self.id_paths,
        };
        if let Some(base_scene) = self.base_scene {
            bundle.set("base_scene", base_scene);
        }
        let mut scene = PackedScene::new_gd();
        scene.set("_bundled", &bundle.to_variant());
        scene
    }

    fn name(&mut self, index: i32) -> i32 {
        *self.name_indices.entry(index).or_insert_with(|| {
            self.names.push(&self.source.name(index));
            self.names.len() as i32 - 1
        })
    }

    fn value(&mut self, index: i32) -> i32 {
        *self.variant_indices.entry(index).or_insert_with(|| {
            self.variants.push(&self.source.value(index));
            self.variants.len() as i32 - 1
        })
    }

    fn end(&mut self, end: &End) -> i32 {
        if let Some(index) = self.indices.get(&*end.path) {
            return *index;
        }
        let path = node_path(below(&end.path, self.base).unwrap_or_default());
        let ids = (end.id_path).and_then(|it| self.source.id_paths.as_ref()?.get(it));
        self.node_paths.push(&path.to_variant());
        (self.id_paths).push(&ids.unwrap_or_else(|| PackedInt32Array::new().to_variant()));
        (self.node_paths.len() as i32 - 1) | FLAG
    }
}
