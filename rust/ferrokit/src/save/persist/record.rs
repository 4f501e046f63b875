//! The data that stands for a level: written by a capture, and checked for a restore.

use ferrokit_save::{Error, Result, Step};
use godot::builtin::{AnyArray, AnyDictionary};
use godot::prelude::*;

use super::links;
use super::node::KitPersist;
use super::survey::{Member, Origin, ROOT, Survey};
use super::wiring;
use crate::runtime::{Misuse, UNTANGLE, deep_copy};
use crate::save::convert::assign::is_container;
use crate::save::convert::{self, Detacher, raw};

/// How many names a node's path may have. Finding a node takes a call for each.
const LONGEST_PATH: usize = 256;

const NODES: &str = "nodes";
const REMOVED: &str = "removed";
const RESOURCES: &str = "resources";
const SCENE: &str = "scene";
const POOLED: &str = "pooled";
const HOME: &str = "home";
const INDEX: &str = "index";
pub(super) const PROPERTIES: &str = "properties";
pub(super) const LINKS: &str = "links";
pub(super) const LINKED: &str = "linked";

pub(crate) fn capture(root: &Gd<Node>) -> VarDictionary {
    // The listeners may change the level, so it is surveyed again after them.
    let markers = Survey::of(root)
        .members
        .into_iter()
        .flat_map(|member| member.markers);
    for marker in markers.filter(Gd::is_instance_valid) {
        marker.signals().about_to_capture().emit();
    }
    if !root.is_instance_valid() {
        return VarDictionary::new();
    }
    let survey = Survey::of(root);
    wiring::remember(root, &survey.members);
    let (mut nodes, mut detacher) = (VarDictionary::new(), Detacher::new());
    for member in survey
        .members
        .iter()
        .filter(|member| member.node.is_instance_valid())
    {
        nodes.set(member.path.as_str(), &describe(member, root, &mut detacher));
    }
    let resources = convert::capture_resources(&mut detacher);
    detacher.free_circles_later();
    let removed: VarArray = survey.removed.iter().map(String::to_variant).collect();
    let mut data = vdict! { NODES => &nodes, REMOVED => &removed };
    if !resources.is_empty() {
        data.set(RESOURCES, &resources);
    }
    data
}

fn describe(member: &Member, root: &Gd<Node>, detacher: &mut Detacher) -> VarDictionary {
    let mut entry = VarDictionary::new();
    match &member.origin {
        Origin::Placed { home } if *home == member.path => {}
        Origin::Placed { home } => entry.set(HOME, home.as_str()),
        Origin::Spawned { scene, is_pooled } => {
            entry.set(SCENE, scene.as_str());
            if *is_pooled {
                entry.set(POOLED, true);
            }
        }
    }
    if !entry.is_empty() {
        entry.set(INDEX, member.node.get_index());
    }
    let path_of = |node: &Gd<Node>| links::path_to(node, root);
    let state = state_of(
        &member.node,
        &member.markers,
        &member.path,
        &path_of,
        detacher,
    );
    entry.extend_dictionary(&state, true);
    entry
}

/// The part of a node's entry that holds its properties. `label` names it in errors.
pub(super) fn state_of(
    node: &Gd<Node>,
    markers: &[Gd<KitPersist>],
    label: &str,
    path_of: links::PathOf,
    detacher: &mut Detacher,
) -> VarDictionary {
    let mut entry = VarDictionary::new();
    let [mut properties, mut links, mut linked] = [(); 3].map(|()| VarDictionary::new());
    for name in property_names(markers) {
        // A getter, or the constructor of an object that is copied, may have freed it.
        if !node.is_instance_valid() {
            break;
        }
        let value = node.get_indexed(&NodePath::from(&name));
        let exists = || {
            let first = StringName::from(&name.get_slice(":", 0).unwrap_or_default());
            !node.is_instance_valid() || raw::property(&node.to_variant(), &first).is_some()
        };
        match value.try_to::<Gd<Object>>().map(Gd::try_cast::<Node>) {
            Ok(Ok(target)) => links.set(&name, path_of(&target)),
            // A link to a node that was freed, such as a dead target, must not stop the save.
            Err(_) if value.get_type() == VariantType::OBJECT => {
                properties.set(&name, &Variant::nil())
            }
            _ if value.is_nil() && !exists() => {
                let cause =
                    format_args!("{} has no property \"{name}\"", links::path_outside(node));
                Misuse::new(cause, "Correct the list in its KitPersist").report("KitSaves.capture");
            }
            _ => {
                // The copy tells what is wrong with data that has no end.
                let with_paths =
                    is_container(&value).then(|| links::with_paths(&value, path_of).ok());
                let (values, value) = match with_paths.flatten().flatten() {
                    Some(with_paths) => (&mut linked, with_paths),
                    None => (&mut properties, value),
                };
                let copy = detacher.copy(&value).unwrap_or_else(|why| {
                    let cause = format_args!("the property \"{name}\" of {label} {why}");
                    Misuse::new(cause, UNTANGLE).report("KitSaves.capture");
                    // Left out, it would let a save succeed that lacks it.
                    value.clone()
                });
                values.set(&name, &copy);
            }
        }
    }
    for (key, values) in [(PROPERTIES, properties), (LINKS, links), (LINKED, linked)] {
        if !values.is_empty() {
            entry.set(key, &values);
        }
    }
    entry
}

pub(super) fn property_names(markers: &[Gd<KitPersist>]) -> Vec<GString> {
    let markers = markers.iter().filter(|marker| marker.is_instance_valid());
    let names = markers.flat_map(KitPersist::names);
    names.filter(|name| !name.is_empty()).collect()
}

/// Captured data that has been checked, with its scenes loaded.
pub(super) struct Level {
    /// Parents come before their children.
    pub entries: Vec<Entry>,
    pub removed: Vec<String>,
    pub resources: Option<AnyDictionary>,
}

pub(super) struct Entry {
    pub path: String,
    pub source: Source,
    pub index: Option<i64>,
    pub properties: Option<AnyDictionary>,
    pub links: Option<AnyDictionary>,
    pub linked: Option<AnyDictionary>,
}

pub(super) enum Source {
    Home(String),
    Scene {
        scene: Gd<PackedScene>,
        is_pooled: bool,
    },
}

impl Level {
    pub fn parse(data: &Variant) -> Result<Self> {
        let data: AnyDictionary = data.try_to().map_err(|_| foreign())?;
        let nodes: AnyDictionary = field(&data, NODES)?.ok_or_else(foreign)?;
        let mut entries = Vec::new();
        for (path, entry) in nodes.iter_shared() {
            let path = inside_path(&path)?;
            let within = |error: Error| error.within(Step::key(&path)).within(Step::key(NODES));
            entries.push(Entry::parse(&path, &entry).map_err(within)?);
        }
        entries.sort_by_key(|entry| entry.path.matches('/').count());
        let removed: Option<AnyArray> = field(&data, REMOVED)?;
        let removed = removed.iter().flat_map(AnyArray::iter_shared);
        let removed = removed
            .map(|path| inside_path(&path))
            .collect::<Result<_>>()?;
        Ok(Self {
            entries,
            removed,
            resources: field(&data, RESOURCES)?,
        })
    }
}

impl Entry {
    pub fn parse(path: &str, entry: &Variant) -> Result<Self> {
        let entry: AnyDictionary = entry.try_to().map_err(|_| foreign())?;
        let source = match (
            field::<String>(&entry, SCENE)?,
            entry.get(&HOME.to_variant()),
        ) {
            (None, None) => Source::Home(path.to_owned()),
            _ if path == ROOT => return Err(foreign()),
            (None, Some(home)) => Source::Home(inside_path(&home)?),
            (Some(scene), _) => Source::Scene {
                scene: load_scene(&scene)?,
                is_pooled: field(&entry, POOLED)?.unwrap_or(false),
            },
        };
        let links: Option<AnyDictionary> = field(&entry, LINKS)?;
        for (_, target) in links.iter().flat_map(AnyDictionary::iter_shared) {
            links::check_path(&target).map_err(|error| error.within(Step::key(LINKS)))?;
        }
        Ok(Self {
            path: path.to_owned(),
            source,
            index: field(&entry, INDEX)?,
            properties: values(&entry, PROPERTIES)?,
            links,
            linked: values(&entry, LINKED)?,
        })
    }
}

/// Values by property name, each of which has an end.
fn values(entry: &AnyDictionary, key: &str) -> Result<Option<AnyDictionary>> {
    let values: Option<AnyDictionary> = field(entry, key)?;
    for (name, value) in values.iter().flat_map(AnyDictionary::iter_shared) {
        deep_copy(&value).map_err(|why| {
            let error = Error::invalid_data(format_args!("the data {why}"));
            error.within_all([Step::key(key), Step::key(&name.to_string())])
        })?;
    }
    Ok(values)
}

fn field<T: FromGodot>(dictionary: &AnyDictionary, key: &str) -> Result<Option<T>> {
    let value = dictionary
        .get(&key.to_variant())
        .map(|value| value.try_to_relaxed());
    value
        .transpose()
        .map_err(|_| foreign().within(Step::key(key)))
}

/// Refuses a path that could reach a node outside the level.
pub(super) fn inside_path(path: &Variant) -> Result<String> {
    let path: String = path.try_to_relaxed().map_err(|_| foreign())?;
    check_length(&path)?;
    let is_name = |name: &str| !name.is_empty() && !name.contains(['.', ':', '%', '"']);
    if path == ROOT || path.split('/').all(is_name) {
        Ok(path)
    } else {
        Err(Error::invalid_data(format_args!(
            "{path:?} is no path inside the level"
        )))
    }
}

pub(super) fn check_length(path: &str) -> Result<()> {
    if path.split('/').nth(LONGEST_PATH).is_none() {
        return Ok(());
    }
    let cause = format_args!("a node's path passes the limit of {LONGEST_PATH} names");
    Err(Error::invalid_data(cause))
}

/// A file can spawn only the scenes that asked to be saved.
fn load_scene(path: &str) -> Result<Gd<PackedScene>> {
    let scene = convert::load_resource(&convert::redirected(path))?
        .try_cast()
        .ok();
    scene.filter(has_marker).ok_or_else(|| {
        Error::invalid_data(format_args!("{path} is no scene with a KitPersist in it"))
    })
}

fn has_marker(scene: &Gd<PackedScene>) -> bool {
    scene.get_state().is_some_and(|state| {
        (0..state.get_node_count()).any(|node| {
            state.get_node_type(node) == "KitPersist"
                || state
                    .get_node_instance(node)
                    .is_some_and(|inner| has_marker(&inner))
        })
    })
}

fn foreign() -> Error {
    Error::invalid_data("the data is not what Saves.capture gives")
}
