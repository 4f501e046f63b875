//! Where a resource of the project differs from its file.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::SystemTime;

use ferrokit_save::{Result, Text, Value};
use godot::classes::ProjectSettings;
use godot::meta::inspect;
use godot::prelude::*;

use super::classes::{Classes, is_generator};
use super::copies::Copies;
use super::read::{Reader, References};
use super::resources;
use super::rules::Rules;
use super::variables::{Variable, Variables};

/// Compares resources with their files, for one conversion.
pub(super) struct Files<'a> {
    pub classes: &'a Classes,
    pub variables: Variables,
    pub copies: Copies,
}

/// A variable of a resource, held against the file.
pub(super) struct Compared {
    pub variable: Variable,
    pub value: Variant,
    pub state: State,
}

pub(super) enum State {
    /// It is as in the file. The resources that it holds may have changes of their own.
    Same(Vec<Gd<Resource>>),
    Changed,
    /// The file has no such property, as with an item that the game has added to a theme.
    Added,
    /// It is not exported, and holds something of the running game, such as a node.
    Transient,
}

impl<'a> Files<'a> {
    pub fn new(classes: &'a Classes) -> Self {
        Self {
            classes,
            variables: Variables::default(),
            copies: Copies::default(),
        }
    }

    /// The variables of a resource that a save may hold.
    pub fn variables(&mut self, resource: &Gd<Resource>) -> Rc<[Variable]> {
        let is_registered = self.classes.has_class_of(resource);
        self.variables.of(
            &resource.clone().upcast(),
            is_registered,
            self.classes.rules(),
        )
    }

    /// Each of those variables. There are none for an asset, or a resource whose file is missing.
    pub fn compare(&mut self, resource: &Gd<Resource>, path: &str) -> Vec<Compared> {
        if !resources::is_resource_file(path) {
            return Vec::new();
        }
        let variables = self.variables(resource);
        let original = (!variables.is_empty()).then(|| self.original(resource, path));
        let Some(original) = original.flatten() else {
            return Vec::new();
        };
        let is_registered = self.classes.has_class_of(resource);
        let compare = |variable: &Variable| {
            let value = resource.get(&variable.property);
            let (outline, found) = outline(&value, self.classes, is_registered);
            let state = match original.get(&variable.name) {
                None => State::Added,
                Some(before) if *before == outline && !found.has_instances => {
                    State::Same(found.resources)
                }
                _ if found.has_unsavable && !variable.is_stored => State::Transient,
                _ => State::Changed,
            };
            Compared {
                variable: variable.clone(),
                value,
                state,
            }
        };
        variables.iter().map(compare).collect()
    }

    /// The project's resources in a value, without those inside of them.
    pub fn resources_in(&self, value: &Variant) -> Vec<Gd<Resource>> {
        outline(value, self.classes, false).1.resources
    }

    fn original(&mut self, resource: &Gd<Resource>, path: &str) -> Option<Rc<Original>> {
        let key = (resource.instance_id(), self.classes.has_class_of(resource));
        let stamp = stamp(path);
        let known = ORIGINALS.with_borrow(|originals| originals.get(&key).cloned());
        if let Some((_, original)) = known.filter(|known| known.0 == stamp) {
            return Some(original);
        }
        let copy = self.copies.get(path)?;
        // Another subsystem may skip other variables.
        let variables = Variables::default().of(&copy.clone().upcast(), key.1, &Rules::default());
        let entry = |variable: &Variable| {
            let value = copy.get(&variable.property);
            (
                variable.name.clone(),
                outline(&value, self.classes, false).0,
            )
        };
        let original = Rc::new(variables.iter().map(entry).collect::<Original>());
        ORIGINALS.with_borrow_mut(|originals| {
            if originals.len() == originals.capacity() {
                originals.retain(|(resource, _), _| resource.lookup_validity());
                originals.reserve(originals.len());
            }
            originals.insert(key, (stamp, original.clone()));
        });
        Some(original)
    }
}

/// The outline of each variable, as a file has it.
type Original = HashMap<Text, Option<Value>>;

/// When a file was written, and its size. A file in an exported game's pack has neither.
type Stamp = Option<(SystemTime, u64)>;

/// By a resource, and by whether its class is registered, which decides on its variables.
type Originals = HashMap<(InstanceId, bool), (Stamp, Rc<Original>)>;

thread_local! {
    /// Kept while a resource lives, so that only its first save reads its file.
    static ORIGINALS: RefCell<Originals> = RefCell::default();
}

fn stamp(path: &str) -> Stamp {
    let file = ProjectSettings::singleton().globalize_path(resources::file_of(path));
    let metadata = std::fs::metadata(file.to_string()).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// A value without the insides of the objects in it, unless it is past the limits.
fn outline<'a>(
    value: &Variant,
    classes: &'a Classes,
    is_in_registered: bool,
) -> (Option<Value>, Found<'a>) {
    let mut reader = Reader::new(Found {
        classes,
        is_in_registered,
        resources: Vec::new(),
        has_instances: false,
        has_unsavable: false,
    });
    (reader.read(value, 0).ok(), reader.references)
}

/// What an outline leaves out.
struct Found<'a> {
    classes: &'a Classes,
    is_in_registered: bool,
    resources: Vec<Gd<Resource>>,
    /// Objects without a file, which are always saved whole since the data may hold them too.
    has_instances: bool,
    has_unsavable: bool,
}

impl References for Found<'_> {
    fn reference(&mut self, variant: &Variant, _depth: usize) -> Result<Value> {
        let resource = variant.try_to::<Gd<Resource>>().ok();
        if let Some(resource) = &resource
            && let Some(path) = resources::lasting_path(resource)
        {
            self.resources.push(resource.clone());
            return Ok(Value::Resource(path));
        }
        // Inside a registered class, a script class that is not registered is a mistake to report.
        let is_instance = variant.try_to::<Gd<RefCounted>>().is_ok_and(|object| {
            self.classes.has_class_of(&object)
                || (self.is_in_registered && object.get_script().is_some())
        });
        self.has_instances |= is_instance;
        // Each instance of a resource starts a generator of its own, so that is no change to save.
        let is_generator = variant
            .try_to::<Gd<Object>>()
            .is_ok_and(|it| is_generator(&it));
        self.has_unsavable |= !is_instance || is_generator;
        // The path tells one script from another.
        let path = resource.map(|resource| resource.get_path().to_string());
        Ok(Value::Resource(path.unwrap_or_default().into()))
    }

    fn type_name(&mut self, _element: inspect::ElementType) -> Result<Text> {
        Ok(Text::default())
    }
}
