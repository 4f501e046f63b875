//! Cuts a scene into a skeleton and batches. It runs on a worker thread.
//!
//! A *piece* is a child of a gradual with all that is under it. One that must exist together with
//! the rest of the scene is *pinned*: it stays in the skeleton, and only its entry is put off.

use std::sync::Arc;

use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::node::CLASSES;
use super::tables::{Record, Tables, Wire, Writer, below, join};
use crate::runtime::{as_array, as_dictionary};

/// How many nodes a batch has, unless one piece has more.
const BATCH_SIZE: usize = 32;

/// The children of one gradual.
#[derive(Clone)]
pub(super) struct Lineup {
    pub path: String,
    /// In the file's order. Any other child that the skeleton has comes before them.
    pub slots: Vec<Slot>,
}

#[derive(Clone)]
pub(super) enum Slot {
    /// The child of this name is in the skeleton.
    Pinned(String),
    Batch(Batch),
}

/// Pieces under a root that stands for their gradual.
#[derive(Clone)]
pub(super) struct Batch {
    pub scene: Gd<PackedScene>,
    pub names: Arc<[String]>,
    pub ties: Vec<Tie>,
}

/// A connection between a node of a batch and one of the skeleton.
#[derive(Clone)]
pub(super) struct Tie {
    /// From the batch's root.
    pub inner: String,
    /// From the skeleton's root.
    pub outer: String,
    pub is_outgoing: bool,
    pub signal: StringName,
    pub method: StringName,
    pub flags: i32,
    pub binds: VarArray,
    pub unbinds: i32,
}

/// What a scene brings into one that instantiates it.
#[derive(Clone, Default)]
struct Outline {
    node_count: usize,
    /// The path of each gradual, and whether it has children.
    graduals: Vec<(String, bool)>,
}

#[derive(Default)]
struct Outlines(FxHashMap<InstanceId, Outline>);

impl Outlines {
    /// What one record makes, with paths from the root of its file.
    fn of_record(&mut self, tables: &Tables, record: &Record) -> Outline {
        let mut outline = match (tables.scene_of(record), tables.class_of(record)) {
            (Some(scene), _) => self.of_scene(&scene),
            (None, None) => Outline::default(),
            (None, Some(class)) => {
                let is_gradual = CLASSES.iter().any(|it| class == *it);
                Outline {
                    node_count: 1,
                    graduals: Vec::from_iter(is_gradual.then(|| (String::new(), false))),
                }
            }
        };
        for (path, _) in &mut outline.graduals {
            *path = join(&record.path, path);
        }
        outline
    }

    fn of_scene(&mut self, scene: &Gd<PackedScene>) -> Outline {
        if let Some(known) = self.0.get(&scene.instance_id()) {
            return known.clone();
        }
        // For a scene that code has packed into itself.
        self.0.insert(scene.instance_id(), Outline::default());
        let mut whole = Outline::default();
        let tables = Tables::read(scene);
        for (tables, record) in tables
            .iter()
            .flat_map(|it| it.nodes.iter().map(move |node| (it, node)))
        {
            for (path, has_children) in &mut whole.graduals {
                *has_children |= *path == record.parent.path;
            }
            let part = self.of_record(tables, record);
            whole.node_count += part.node_count;
            whole.graduals.extend(part.graduals);
        }
        self.0.insert(scene.instance_id(), whole.clone());
        whole
    }
}

#[derive(Default)]
struct Piece<'a> {
    path: &'a str,
    /// An index into the scene's graduals.
    gradual: usize,
    is_pinned: bool,
    node_count: usize,
    records: Vec<&'a Record>,
    wires: Vec<&'a Wire>,
}

struct Pieces<'a> {
    tables: &'a Tables,
    all: Vec<Piece<'a>>,
    by_path: FxHashMap<&'a str, usize>,
}

/// Gives the skeleton, and the lineups with outer graduals first.
pub(super) fn split(scene: Gd<PackedScene>) -> (Gd<PackedScene>, Vec<Lineup>) {
    let Some(tables) = Tables::read(&scene) else {
        return (scene, Vec::new());
    };
    let mut outlines = Outlines::default();
    let outlines = Vec::from_iter(
        tables
            .nodes
            .iter()
            .map(|it| outlines.of_record(&tables, it)),
    );
    let mut graduals = Vec::from_iter(outlines.iter().flat_map(|it| it.graduals.clone()));
    graduals.sort_by_key(|(path, _)| path.split_terminator('/').count());

    let mut pieces = Pieces::find(&tables, &graduals);
    pieces.pin_those_that_are_needed(&graduals);
    let mut skeleton = Writer::new(&tables);
    for (record, outline) in tables.nodes.iter().zip(&outlines) {
        match pieces.loose(&record.path) {
            Some(piece) => {
                pieces.all[piece].records.push(record);
                pieces.all[piece].node_count += outline.node_count;
            }
            None => skeleton.add_node(record),
        }
    }
    for wire in &tables.wires {
        match pieces
            .loose(&wire.from.path)
            .or(pieces.loose(&wire.to.path))
        {
            Some(piece) => pieces.all[piece].wires.push(wire),
            None => skeleton.add_wire(wire),
        }
    }
    let lineups = pieces.into_lineups(&graduals);
    let mut slots = lineups.iter().flat_map(|it| &it.slots);
    if !slots.any(|it| matches!(it, Slot::Batch(_))) {
        return (scene, lineups);
    }
    let mut skeleton = skeleton.finish();
    // Its instances then name the file, and Godot's cache still has the scene itself.
    skeleton.set_path_cache(&scene.get_path());
    (skeleton, lineups)
}

impl<'a> Pieces<'a> {
    fn find(tables: &'a Tables, graduals: &[(String, bool)]) -> Self {
        // Among the children from another scene, only Godot knows where the file's own belong.
        let open = graduals.iter().enumerate().filter(|(_, it)| !it.1);
        let open = FxHashMap::from_iter(open.map(|(index, it)| (&*it.0, index)));
        let piece = |record: &'a Record| {
            Some(Piece {
                path: &record.path,
                gradual: *open.get(&*record.parent.path)?,
                ..Piece::default()
            })
        };
        let made = tables.nodes.iter().skip(1).filter(|it| !it.is_override());
        let all = Vec::from_iter(made.filter_map(piece));
        Self {
            tables,
            by_path: all.iter().zip(0..).map(|(it, at)| (it.path, at)).collect(),
            all,
        }
    }

    /// The pieces that hold a node, innermost first.
    fn around(&self, path: &str) -> impl Iterator<Item = usize> {
        let paths = std::iter::successors(Some(path), |it| Some(it.rsplit_once('/')?.0));
        paths.filter_map(|it| self.by_path.get(it).copied())
    }

    /// The piece that takes a node out of the skeleton.
    fn loose(&self, path: &str) -> Option<usize> {
        (self.around(path).next()).filter(|it| !self.all[*it].is_pinned)
    }

    fn pin(&mut self, path: &str) {
        for piece in Vec::from_iter(self.around(path)) {
            self.all[piece].is_pinned = true;
        }
    }

    fn pin_those_that_are_needed(&mut self, graduals: &[(String, bool)]) {
        let tables = self.tables;
        graduals.iter().for_each(|(path, _)| self.pin(path));
        for record in &tables.nodes {
            let top = self.around(&record.path).next().map(|it| self.all[it].path);
            let mut is_needed = record.owner.as_ref().is_some_and(|it| !it.path.is_empty());
            for (name, value, holds_nodes) in tables.properties_of(record) {
                is_needed |= name == "unique_name_in_owner";
                for item in items(value) {
                    if !holds_nodes {
                        is_needed |= record.is_plain() && is_local_to_scene(&item);
                    } else if let Some(target) = way_out(&record.path, &item, top) {
                        is_needed = true;
                        self.pin(&target);
                    }
                }
            }
            if is_needed {
                self.pin(&record.path);
            }
        }
        for wire in &tables.wires {
            let (from, to) = (self.loose(&wire.from.path), self.loose(&wire.to.path));
            if from.is_some() && from != to {
                self.pin(&wire.to.path);
            }
        }
    }

    fn into_lineups(self, graduals: &[(String, bool)]) -> Vec<Lineup> {
        let mut rows = Vec::from_iter(graduals.iter().map(|_| Vec::new()));
        self.all.iter().for_each(|it| rows[it.gradual].push(it));
        let lineup = |((path, _), row): (&(String, bool), Vec<&Piece>)| {
            let (mut slots, mut rest) = (Vec::new(), &row[..]);
            while let Some(first) = rest.first() {
                let mut size = 0;
                let fits = |it: &&&Piece| {
                    size += it.node_count;
                    !it.is_pinned && size <= BATCH_SIZE
                };
                let count = rest.iter().take_while(fits).count().max(1);
                slots.push(match first.is_pinned {
                    true => Slot::Pinned(name(first, path)),
                    false => Slot::Batch(batch(self.tables, path, &rest[..count])),
                });
                rest = &rest[count..];
            }
            let path = path.clone();
            Lineup { path, slots }
        };
        graduals.iter().zip(rows).map(lineup).collect()
    }
}

fn name(piece: &Piece, gradual: &str) -> String {
    below(piece.path, gradual).unwrap_or_default().to_owned()
}

fn batch(tables: &Tables, gradual: &str, pieces: &[&Piece]) -> Batch {
    let (mut writer, mut ties) = (Writer::with_stand_in(tables, gradual), Vec::new());
    for piece in pieces {
        piece.records.iter().for_each(|it| writer.add_node(it));
        for wire in &piece.wires {
            let is_inside = |path: &str| below(path, piece.path).is_some();
            let (inner, outer) = match (is_inside(&wire.from.path), is_inside(&wire.to.path)) {
                (true, true) => {
                    writer.add_wire(wire);
                    continue;
                }
                (true, false) => (&wire.from, &wire.to),
                (false, _) => (&wire.to, &wire.from),
            };
            ties.push(Tie {
                inner: below(&inner.path, gradual).unwrap_or_default().to_owned(),
                outer: outer.path.clone(),
                is_outgoing: is_inside(&wire.from.path),
                signal: StringName::from(&tables.name(wire.signal)),
                method: StringName::from(&tables.name(wire.method)),
                flags: wire.flags,
                binds: wire.binds.iter().map(|it| tables.value(*it)).collect(),
                unbinds: wire.unbinds,
            });
        }
    }
    Batch {
        scene: writer.finish(),
        names: pieces.iter().map(|it| name(it, gradual)).collect(),
        ties,
    }
}

/// A value, or what it holds if it is an array or a dictionary. Godot looks no deeper either.
fn items(value: Variant) -> Vec<Variant> {
    let arrays = match value.get_type() {
        VariantType::ARRAY => Vec::from_iter(as_array(&value)),
        VariantType::DICTIONARY => as_dictionary(&value)
            .map_or_else(Vec::new, |it| vec![it.keys_array(), it.values_array()]),
        _ => return vec![value],
    };
    arrays.iter().flat_map(AnyArray::iter_shared).collect()
}

fn is_local_to_scene(value: &Variant) -> bool {
    value.get_type() == VariantType::OBJECT
        && (value.try_to::<Gd<Resource>>()).is_ok_and(|it| it.is_local_to_scene())
}

/// Where a node path leads from `start`, unless it stays within the piece `top` all the way. An
/// absolute path, or one through a unique name, counts as leading to the root.
fn way_out(start: &str, way: &Variant, top: Option<&str>) -> Option<String> {
    let way = (way.get_type() == VariantType::NODE_PATH).then(|| way.to_string())?;
    if way.starts_with('/') || way.contains('%') {
        return Some(String::new());
    }
    let depth = top.map_or(usize::MAX, |it| it.split('/').count());
    let mut names = Vec::from_iter(start.split_terminator('/'));
    let mut has_left = top.is_none();
    for name in way.split(':').next()?.split_terminator('/') {
        match name {
            "." => {}
            ".." => _ = names.pop(),
            name => names.push(name),
        }
        has_left |= names.len() < depth;
    }
    has_left.then(|| names.join("/"))
}
