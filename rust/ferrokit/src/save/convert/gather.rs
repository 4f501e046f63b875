//! The objects of data that is being saved.

use std::collections::{HashMap, VecDeque};
use std::mem::take;

use ferrokit_save::limits::{self, Budget, MAX_DEPTH};
use ferrokit_save::links::{Graph, Holder, Table};
use ferrokit_save::{ChangedResource, Error, ErrorKind, Fields, Result, Step, Text, Value};
use godot::classes::Script;
use godot::meta::inspect;
use godot::prelude::*;

use super::changes::{Files, State};
use super::classes::{Classes, builtin_name};
use super::objects::MEMBERS;
use super::packed::Packed;
use super::read::{Reader, References};
use super::types::{self, DATA, Type};
use super::{Resources, raw, resources};
use crate::save::postponed;
use crate::save::script::call_back;

/// How deeply the data of one [`Type`] may hold objects of others.
const MAX_TYPE_NESTING: usize = 16;

/// Reads the data, and then each object that was met, nearest first. So an object stands where it
/// is least deep, and a chain of them takes no stack.
pub(super) fn gather(data: &Variant, classes: &Classes, resources: Resources) -> Result<Value> {
    gather_within(data, classes, resources, 0, &mut Budget::default())
}

/// `nesting` counts the objects of [`Type`]s whose data this is.
fn gather_within(
    data: &Variant,
    classes: &Classes,
    resources: Resources,
    nesting: usize,
    budget: &mut Budget,
) -> Result<Value> {
    let mut reader = Reader::new(Gatherer {
        nesting,
        typed: Vec::new(),
        files: Files::new(classes),
        resources,
        table: Table::default(),
        ids: HashMap::new(),
        holder: None,
        is_in_resource: false,
        met: Vec::new(),
    });
    reader.budget = take(budget);
    let data = match Packed::of(data) {
        Some(packed) => Packed::read(&packed, &mut reader)?,
        None => reader.read(data, 0)?,
    };
    if reader.references.met.is_empty() {
        *budget = reader.budget;
        return Ok(data);
    }
    let mut waiting = VecDeque::from_iter(reader.references.met.drain(..).map(|met| (met, 0)));
    while let Some((met, made_in_a_row)) = waiting.pop_front() {
        let id = met.id;
        let content = match made_in_a_row {
            0..MAX_DEPTH => read_object(&mut reader, met),
            _ => Err(limits::too_deep()),
        };
        let gatherer = &mut reader.references;
        content
            .and_then(|content| gatherer.table.fill(id, content))
            .map_err(|error| gatherer.table.locate(id, &data, error))?;
        for met in gatherer.met.drain(..) {
            // Only a getter that has just made an object leaves it with no other owner. Getters
            // can do so without end, which shows soonest if those objects go first.
            match met.object.get_reference_count() {
                1 => waiting.push_front((met, made_in_a_row + 1)),
                _ => waiting.push_back((met, 0)),
            }
        }
    }
    *budget = reader.budget;
    let mut value = reader.references.table.finish(data);
    Graph::of(&value)?;
    if !reader.references.typed.is_empty() {
        put_in(&mut value, &mut reader.references.typed, classes);
    }
    Ok(value)
}

/// Gives each object of a [`Type`] its data, whose ids are its own and so had to stay outside.
fn put_in(value: &mut Value, typed: &mut [Value], classes: &Classes) {
    if let Value::Object(object) = value
        && Type::named(&object.class, classes.rules()).is_some()
        && let [(_, data)] = object.fields.as_mut_slice()
        && let Value::Int(index) = *data
    {
        *data = take(&mut typed[index as usize]);
    } else {
        value.for_each_child_mut(|child| put_in(child, typed, classes));
    }
}

/// An object whose variables are still to be read.
struct Met {
    id: u32,
    object: Gd<RefCounted>,
    name: Name,
}

/// What a file calls an object.
enum Name {
    Class(Text),
    Path(Text),
}

struct Gatherer<'a> {
    files: Files<'a>,
    resources: Resources,
    table: Table,
    ids: HashMap<InstanceId, u32>,
    /// The object whose variables are being read.
    holder: Holder,
    is_in_resource: bool,
    /// The objects that were first met in those variables.
    met: Vec<Met>,
    nesting: usize,
    /// The data of the objects of [`Type`]s, which have only its index so far.
    typed: Vec<Value>,
}

fn read_object(reader: &mut Reader<Gatherer<'_>>, met: Met) -> Result<Value> {
    let depth = reader.references.table.field_depth(met.id);
    reader.references.holder = Some(met.id);
    reader.references.is_in_resource = matches!(met.name, Name::Path(_));
    Ok(match met.name {
        Name::Class(class) => Value::Object(Box::new(ferrokit_save::Object {
            fields: match Type::named(&class, reader.references.files.classes.rules()) {
                Some(kind) => read_type(reader, kind, &met.object)?,
                None => read_variables(reader, &met.object.upcast(), &class, depth)?,
            },
            class,
            id: None,
        })),
        Name::Path(path) => match read_changes(reader, &met.object.cast(), &path, depth)? {
            fields if fields.is_empty() => Value::Resource(path),
            fields => Value::ChangedResource(Box::new(ChangedResource { path, fields })),
        },
    })
}

fn read_type(
    reader: &mut Reader<Gatherer<'_>>,
    kind: Type<'_>,
    object: &Gd<RefCounted>,
) -> Result<Fields> {
    let (classes, nesting) = (
        reader.references.files.classes,
        reader.references.nesting + 1,
    );
    if nesting > MAX_TYPE_NESTING {
        let cause = format_args!(
            "the data of a {} holds its own object, or passes the limit of {MAX_TYPE_NESTING} registered types in one another",
            kind.name
        );
        return Err(Error::new(ErrorKind::Limit, cause));
    }
    let data = gather_within(
        &kind.data_of(object)?,
        classes,
        Resources::ByPath,
        nesting,
        &mut reader.budget,
    );
    let typed = &mut reader.references.typed;
    typed.push(data.map_err(|error| error.within(Step::key(DATA)))?);
    Ok(vec![(DATA.into(), Value::Int(typed.len() as i64 - 1))])
}

fn read_variables(
    reader: &mut Reader<Gatherer<'_>>,
    object: &Gd<Object>,
    class: &str,
    depth: usize,
) -> Result<Fields> {
    let rules = reader.references.files.classes.rules();
    let variables = reader.references.files.variables.of(object, true, rules);
    reader.budget.spend(variables.len() * 2)?;
    let mut fields = Vec::with_capacity(variables.len());
    for variable in variables.iter() {
        let value = reader
            .read(&object.get(&variable.property), depth)
            .and_then(|value| variable.check(&value, class).map(|()| value))
            .map_err(|error| error.within(Step::key(&variable.name)))?;
        fields.push((variable.name.clone(), value));
    }
    if let Some(converter) = rules.members(object) {
        let members = call_back(
            format_args!("reading the members of {class}"),
            &converter.to_data,
            &object.to_variant(),
        )?;
        if let Ok(fault) = members.try_to::<String>() {
            return Err(Error::invalid_data(fault));
        }
        let members = reader.read(&members, depth);
        fields.push((
            MEMBERS.into(),
            members.map_err(|error| error.within(Step::key(MEMBERS)))?,
        ));
    }
    Ok(fields)
}

fn read_changes(
    reader: &mut Reader<Gatherer<'_>>,
    resource: &Gd<Resource>,
    path: &str,
    depth: usize,
) -> Result<Fields> {
    let (mut fields, mut held) = (Vec::new(), Vec::new());
    for compared in reader.references.files.compare(resource, path) {
        let variable = compared.variable;
        match compared.state {
            State::Transient => {}
            State::Same(resources) => held.extend(resources),
            State::Changed | State::Added => {
                reader.budget.spend(2)?;
                let value = reader
                    .read(&compared.value, depth)
                    .map_err(|error| in_resource(&error, path))
                    .and_then(|value| variable.check(&value, path).map(|()| value))
                    .map_err(|error| error.within(Step::key(&variable.name)))?;
                fields.push((variable.name, value));
            }
        }
    }
    for resource in held {
        reader.references.meet(resource.upcast(), None)?;
    }
    Ok(fields)
}

fn in_resource(error: &Error, path: &str) -> Error {
    Error::new(error.kind(), format_args!("in {path}, {}", error.cause()))
        .within_all(error.path().iter().cloned())
}

impl Gatherer<'_> {
    /// `depth` is `None` for a resource that a file of the project holds, and not the save.
    fn meet(&mut self, object: Gd<RefCounted>, depth: Option<usize>) -> Result<Value> {
        if let Some(id) = self.ids.get(&object.instance_id()) {
            self.table.share(*id);
            return Ok(Value::Reference(*id));
        }
        let name = self.name(&object, depth.is_some())?;
        let path = match &name {
            Name::Class(_) => None,
            Name::Path(path)
                if self.resources != Resources::ByPath && resources::is_resource_file(path) =>
            {
                Some(path.clone())
            }
            Name::Path(path) => return Ok(Value::Resource(path.clone())),
        };
        let id = self.table.add(self.holder, depth, path);
        self.ids.insert(object.instance_id(), id);
        self.met.push(Met { id, object, name });
        Ok(Value::Reference(id))
    }

    fn name(&self, object: &Gd<RefCounted>, is_in_save: bool) -> Result<Name> {
        let classes = self.files.classes;
        if let Ok(resource) = object.clone().try_cast::<Resource>() {
            if let Ok(script) = resource.clone().try_cast::<Script>() {
                return Err(unsavable_script(&script));
            }
            if let Some(path) = resources::lasting_path(&resource) {
                resources::check_resource_path(resources::file_of(&path))?;
                // One that was loaded past the cache has the path, but is an object of its own.
                let is_own = is_in_save
                    && classes.has_class_of(object)
                    && !resources::is_the_projects(&resource, &path);
                if !is_own {
                    return Ok(Name::Path(path));
                }
            }
        }
        match object.get_script() {
            Some(script) => classes.name(&script).map(Name::Class),
            None => (types::name_of(object, classes.rules()).map(Name::Class))
                .ok_or_else(|| unsavable(object)),
        }
    }
}

impl References for Gatherer<'_> {
    fn reference(&mut self, variant: &Variant, depth: usize) -> Result<Value> {
        if variant.get_type() != VariantType::OBJECT {
            let name = builtin_name(variant.get_type());
            return Err(Error::invalid_data(format_args!(
                "a {name} cannot be saved"
            )));
        }
        if let Some(capture) = postponed::stand_in(variant, |it| self.reference(it, depth)) {
            return capture;
        }
        let Ok(object) = variant.try_to::<Gd<Object>>() else {
            return Err(Error::invalid_data("a freed object cannot be saved"));
        };
        let object = object.try_cast().map_err(|object| unsavable(&object))?;
        self.meet(object, Some(depth))
    }

    fn type_name(&mut self, element: inspect::ElementType) -> Result<Text> {
        let name = self.files.classes.type_name(element);
        match element {
            // The variable gives its own type to the array again when that is loaded.
            inspect::ElementType::ScriptClass(_) if self.is_in_resource => {
                name.or_else(|_| Ok("Object".into()))
            }
            _ => name,
        }
    }
}

/// A world's data has the script itself where it has no name for a class.
fn unsavable_script(script: &Gd<Script>) -> Error {
    let path = match raw::text(&script.get_path()) {
        path if path.is_empty() => "(an inner class)".into(),
        path => path,
    };
    let name = match script.is_class("CSharpScript") {
        true => "[GlobalClass]",
        false => "a class_name",
    };
    Error::invalid_data(format_args!(
        "{} (in a world, a component needs {name} and a file of its own, and the class of an \
         object in it needs register_class)",
        resources::script_refused(&path).cause()
    ))
}

fn unsavable(object: &Object) -> Error {
    let why = if object.is_class("Node") {
        "save its path or its properties, or use KitPersist"
    } else if object.is_class("Resource") {
        "it has no file of its own in res://; see register_type"
    } else {
        "only registered script classes can; see register_type"
    };
    let class = object.get_class();
    Error::invalid_data(format_args!("a {class} cannot be saved ({why})"))
}
