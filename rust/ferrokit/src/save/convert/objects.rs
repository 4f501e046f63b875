//! The objects of data that is being loaded.

use std::collections::{HashMap, HashSet};
use std::mem::take;
use std::rc::Rc;

use ferrokit_save::links::Graph;
use ferrokit_save::{Error, ErrorKind, Result, Step, Text, Value};
use godot::prelude::*;

use super::assign::Assignments;
use super::built::Built;
use super::changes::Files;
use super::check::{Checked, named_type};
use super::classes::{Classes, ElementType};
use super::missing::KitMissing;
use super::resources::{self, file_of};
use super::revert::{Saved, revert};
use super::types::{self, DATA, Type};
use super::variables::Variable;
use super::{Manner, Resources};

/// The metadata in which a loaded object keeps the saved fields that its class does not take.
pub(super) const UNKNOWN_FIELDS: &str = "kit_unknown_fields";

/// The field with the members of a C# class that the engine does not reach.
pub(super) const MEMBERS: &str = "@members";

/// Makes each object when it is first named, and sets no variable until all the data is built. So
/// data that is refused has run no setter, linked no objects and changed no resource.
pub(super) struct Objects<'a> {
    files: Files<'a>,
    resources: Resources,
    graph: Graph,
    /// By the graph's nodes.
    nodes: Vec<Node>,
    /// The node of the last object that [`next_node`](Self::next_node) has passed.
    last: usize,
    /// By the paths that the data has.
    loaded: HashMap<Text, Gd<Resource>>,
    /// The files whose resources are loaded as copies.
    copied: HashSet<Text>,
    /// Whether a resource or a class that is gone becomes a [`KitMissing`], or fails the load.
    allows_missing: bool,
    /// The data of each object of a [`Type`], by its node. Its ids are its own.
    typed: HashMap<usize, Value>,
    /// All but the data.
    pub built: Built,
}

#[derive(Default)]
struct Node {
    object: Option<Gd<Object>>,
    is_resource: bool,
    fields: Vec<Field>,
}

/// A saved variable, and the one that the class has under its name.
pub(super) struct Field {
    pub name: Text,
    pub variable: Option<Variable>,
    pub value: Variant,
}

impl<'a> Objects<'a> {
    /// Refuses, before anything is built, the names and links that a file may not have.
    pub fn check(
        value: &mut Value,
        classes: &'a Classes,
        resources: Resources,
        allows_missing: bool,
    ) -> Result<Self> {
        let checked = Checked::of(value, classes, resources, allows_missing)?;
        let graph = if checked.has_links {
            Graph::of(value)?
        } else {
            Graph::default()
        };
        let copied = graph
            .changed_paths()
            .filter(|_| resources == Resources::Copied);
        let copied = copied.map(|path| file_of(&classes.rules().resource_path(path)).into());
        Ok(Self {
            files: Files::new(classes),
            resources,
            nodes: (0..graph.node_count()).map(|_| Node::default()).collect(),
            last: 0,
            loaded: HashMap::new(),
            copied: copied.collect(),
            graph,
            allows_missing,
            typed: checked.typed,
            built: Built::default(),
        })
    }

    pub fn classes(&self) -> &'a Classes {
        self.files.classes
    }

    /// The node of an object or a changed resource. Call it for each, in the order of the file.
    pub fn next_node(&mut self) -> usize {
        self.last += 1;
        self.last
    }

    pub fn referred_to(&mut self, id: u32) -> Result<Gd<Object>> {
        let (node, class) = self.graph.object(id)?;
        self.instance(node, &class.clone())
    }

    pub fn instance(&mut self, node: usize, class: &str) -> Result<Gd<Object>> {
        if let Some(object) = &self.nodes[node].object {
            return Ok(object.clone());
        }
        let object = match Type::named(class, self.classes().rules()) {
            Some(kind) => self.make(node, kind),
            None => self.instantiate(class),
        };
        Ok(self.nodes[node].object.insert(object?).clone())
    }

    fn instantiate(&mut self, class: &str) -> Result<Gd<Object>> {
        if types::is_saved_by_properties(class) {
            return Ok(types::instantiate(class).upcast());
        }
        let mut script = match self.classes().script(class) {
            Ok(script) => script.clone(),
            Err(error) => return Ok(self.stand_in("", class, error)?.upcast()),
        };
        let built = script.can_instantiate() && !script.is_abstract();
        let built = built.then(|| script.try_call("new", &[]).ok()).flatten();
        let object = built.and_then(|built| built.try_to().ok());
        object.ok_or_else(|| Error::invalid_data(format_args!("the class {class} cannot be built")))
    }

    /// An object of a type is missing as a whole if a resource in its data is.
    fn make(&mut self, node: usize, kind: Type<'_>) -> Result<Gd<Object>> {
        let (data, classes) = (self.typed.remove(&node).unwrap_or_default(), self.classes());
        let built = super::build(data, classes, Resources::ByPath, Manner::default());
        match built.and_then(|built| built.accept(classes)) {
            Ok(data) => kind.make(&data).map(Gd::upcast),
            Err(error) if error.kind() == ErrorKind::MissingResource && self.allows_missing => {
                self.stand_in("", kind.name, error).map(Gd::upcast)
            }
            Err(error) => Err(error.within(Step::key(DATA))),
        }
    }

    fn stand_in(&mut self, path: &str, class: &str, cause: Error) -> Result<Gd<KitMissing>> {
        if !self.allows_missing {
            return Err(cause);
        }
        let missing = KitMissing::new(path, class, cause);
        self.built.gaps.missing.push(missing.clone());
        Ok(missing)
    }

    /// A container of a class that is gone has no type.
    pub fn named_type(&self, name: &str) -> Result<ElementType> {
        named_type(name, self.classes(), self.allows_missing)
    }

    pub fn resource(&mut self, saved_path: &Text) -> Result<Gd<Resource>> {
        match self.find(saved_path) {
            Err(error) if error.kind() == ErrorKind::MissingResource => {
                let missing = self.stand_in(saved_path, "", error)?.upcast::<Resource>();
                self.loaded.insert(saved_path.clone(), missing.clone());
                Ok(missing)
            }
            found => found,
        }
    }

    fn find(&mut self, saved_path: &Text) -> Result<Gd<Resource>> {
        if let Some(resource) = self.loaded.get(saved_path) {
            return Ok(resource.clone());
        }
        let path = self.classes().rules().resource_path(saved_path);
        let resource = if self.copied.contains(file_of(&path)) {
            let copy = self.files.copies.get(&path);
            resources::refuse_script(copy.ok_or_else(|| resources::missing(&path))?, &path)?
        } else {
            self.files.copies.load(&path)?
        };
        self.loaded.insert(saved_path.clone(), resource.clone());
        Ok(resource)
    }

    /// Whether a patch has taken a built-in resource out of a file that is still there.
    pub fn is_cut(&mut self, saved_path: &Text) -> bool {
        self.find(saved_path).is_err() && self.find(&file_of(saved_path).into()).is_ok()
    }

    /// Makes a resource that of a node, so that it gets the node's fields.
    pub fn change(&mut self, node: usize, resource: Gd<Resource>) {
        self.nodes[node].object = Some(resource.upcast());
        self.nodes[node].is_resource = true;
    }

    pub fn variables(&mut self, object: &Gd<Object>) -> Rc<[Variable]> {
        let is_registered = self.classes().has_class_of(object);
        self.files
            .variables
            .of(object, is_registered, self.files.classes.rules())
    }

    pub fn fill(&mut self, node: usize, fields: Vec<Field>) {
        self.nodes[node].fields = fields;
    }

    /// Sets every variable. An object's setters find the objects that it holds complete.
    pub fn finish(mut self) -> Built {
        let (mut assignments, mut built) = (Assignments::default(), take(&mut self.built));
        if self.resources == Resources::Restored {
            let (loaded, saved) = (self.loaded.values().cloned().collect(), self.saved());
            revert(
                loaded,
                &saved,
                &mut self.files,
                &mut assignments,
                &mut built.undo,
            );
        }
        for at in self.graph.held_first() {
            let node = &mut self.nodes[at];
            let Some(object) = &mut node.object else {
                continue;
            };
            let mut fields = take(&mut node.fields);
            if let Some(at) = fields.iter().position(|field| field.name == MEMBERS)
                && let Some(converter) = self.files.classes.rules().members(object)
            {
                let (setter, data) = (converter.from_data.clone(), fields.remove(at).value);
                built.members.push((object.to_variant(), setter, data));
            }
            set_fields(object, fields, &mut assignments, &mut built);
            if node.is_resource {
                built.changed.push(object.to_variant());
            } else if self.graph.is_in_circle(at) {
                built.undo.circles.push(object.clone());
            }
        }
        assignments.settle();
        built
    }

    fn saved(&self) -> Saved {
        let changed = self.nodes.iter().filter(|node| node.is_resource);
        let names = |node: &Node| {
            let names = node.fields.iter().map(|field| field.name.clone());
            Some((node.object.as_ref()?.instance_id(), names.collect()))
        };
        changed.filter_map(names).collect()
    }
}

fn set_fields(
    object: &mut Gd<Object>,
    fields: Vec<Field>,
    assignments: &mut Assignments,
    built: &mut Built,
) {
    let mut unknown = None;
    for field in fields {
        let is_taken = field.variable.is_some_and(|variable| {
            built.gaps.set(object, &variable, &field.value, assignments)
                || variable.set(object, &field.value, assignments)
        });
        if !is_taken {
            let unknown = unknown.get_or_insert_with(VarDictionary::new);
            unknown.set(field.name.as_str(), &field.value);
        }
    }
    if let Some(unknown) = unknown {
        object.set_meta(UNKNOWN_FIELDS, &unknown.to_variant());
    }
}
