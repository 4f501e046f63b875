//! The objects of data that is being loaded.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use ferrokit_save::links::Graph;
use ferrokit_save::{Error, Result, Text, Value};
use godot::classes::RandomNumberGenerator;
use godot::prelude::*;

use super::Resources;
use super::assign::Assignments;
use super::changes::Files;
use super::classes::{Classes, GENERATOR};
use super::resources::{self, file_of};
use super::revert::{Saved, revert};
use super::undo::Undo;
use super::variables::Variable;

/// The metadata in which a loaded object keeps the saved fields that its class does not take.
pub(super) const UNKNOWN_FIELDS: &str = "kit_unknown_fields";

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
    pub fn check(value: &Value, classes: &'a Classes, resources: Resources) -> Result<Self> {
        let mut has_links = false;
        check(value, classes, resources, &mut has_links)?;
        let graph = if has_links {
            Graph::of(value)?
        } else {
            Graph::default()
        };
        let copied = graph
            .changed_paths()
            .filter(|_| resources == Resources::Copied);
        let copied = copied.map(|path| file_of(&classes.resource_path(path)).into());
        Ok(Self {
            files: Files::new(classes),
            resources,
            nodes: (0..graph.node_count()).map(|_| Node::default()).collect(),
            last: 0,
            loaded: HashMap::new(),
            copied: copied.collect(),
            graph,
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
        if class == GENERATOR {
            let generator = RandomNumberGenerator::new_gd().upcast();
            return Ok(self.nodes[node].object.insert(generator).clone());
        }
        let mut script = self.classes().script(class)?.clone();
        let built = script.can_instantiate() && !script.is_abstract();
        let built = built.then(|| script.try_call("new", &[]).ok()).flatten();
        let object = built.and_then(|built| built.try_to().ok());
        let object = object.ok_or_else(|| {
            Error::invalid_data(format_args!("the class {class} cannot be built"))
        })?;
        Ok(self.nodes[node].object.insert(object).clone())
    }

    pub fn resource(&mut self, saved_path: &Text) -> Result<Gd<Resource>> {
        if let Some(resource) = self.loaded.get(saved_path) {
            return Ok(resource.clone());
        }
        let path = self.classes().resource_path(saved_path);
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
        self.resource(saved_path).is_err() && self.resource(&file_of(saved_path).into()).is_ok()
    }

    /// Makes a resource that of a node, so that it gets the node's fields.
    pub fn change(&mut self, node: usize, resource: Gd<Resource>) {
        self.nodes[node].object = Some(resource.upcast());
        self.nodes[node].is_resource = true;
    }

    pub fn variables(&mut self, object: &Gd<Object>) -> Rc<[Variable]> {
        let is_registered = self.classes().has_class_of(object);
        self.files.variables.of(object, is_registered)
    }

    pub fn fill(&mut self, node: usize, fields: Vec<Field>) {
        self.nodes[node].fields = fields;
    }

    /// Sets every variable. An object's setters find the objects that it holds complete.
    pub fn finish(mut self) -> Undo {
        let (mut assignments, mut undo) = (Assignments::default(), Undo::default());
        if self.resources == Resources::Restored {
            let (loaded, saved) = (self.loaded.values().cloned().collect(), self.saved());
            revert(loaded, &saved, &mut self.files, &mut assignments, &mut undo);
        }
        for at in self.graph.held_first() {
            let node = &mut self.nodes[at];
            let Some(object) = &mut node.object else {
                continue;
            };
            set_fields(object, std::mem::take(&mut node.fields), &mut assignments);
            if self.graph.is_in_circle(at) && !node.is_resource {
                undo.circles.push(object.clone());
            }
        }
        assignments.settle();
        undo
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

fn set_fields(object: &mut Gd<Object>, fields: Vec<Field>, assignments: &mut Assignments) {
    let mut unknown = None;
    for field in fields {
        let is_taken = field.variable.is_some_and(|variable| {
            assignments.set(object, &variable.property, variable.declared, &field.value)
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

fn check(
    value: &Value,
    classes: &Classes,
    resources: Resources,
    has_links: &mut bool,
) -> Result<()> {
    match value {
        Value::Array(_) | Value::Dictionary(_) | Value::Linked(_) => {}
        Value::TypedArray(array) => _ = classes.element_type(&array.element)?,
        Value::TypedDictionary(dictionary) => {
            classes.element_type(&dictionary.key)?;
            classes.element_type(&dictionary.value)?;
        }
        Value::Object(object) => {
            if object.class != GENERATOR {
                classes.script(&object.class)?;
            }
            *has_links = true;
        }
        Value::Reference(_) => *has_links = true,
        Value::Resource(path) => resources::check_lasting_path(&classes.resource_path(path))?,
        Value::ChangedResource(changed) => {
            let path = classes.resource_path(&changed.path);
            resources::check_lasting_path(&path)?;
            if resources == Resources::ByPath || !resources::is_resource_file(&path) {
                let cause = format_args!("this file cannot hold changes to {path}");
                return Err(Error::invalid_data(cause));
            }
            *has_links = true;
        }
        _ => return Ok(()),
    }
    value.try_for_each_child(|child| check(child, classes, resources, has_links))
}
