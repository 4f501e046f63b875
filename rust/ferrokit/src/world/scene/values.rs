//! How a value is read from a scene: the reverse of [`spell`](super::spell).
//!
//! Each method gives a value that the conversion of saves can build, and that fits its place.

use std::sync::Arc;

use ferrokit_save::{Entries, Error, Result, Step, Text, TypedArray, TypedDictionary, Value};
use godot::builtin::{AnyArray, AnyDictionary};
use godot::classes::Script;
use godot::meta::inspect::ElementType;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::data::{class_and_fields, entries, expected, list, number, string, whole_number};
use super::directory::Directory;
use super::mistakes::Mistakes;
use super::{OBJECTS, marks, numbers};
use crate::save::shared::{self, Copies, UNTYPED, Undo, type_name};
use crate::world::hosting::ENTITY_CLASS;
use crate::world::state::{Declared, Layout, Live, Maker, Names};

/// A component or an object whose variables are read.
#[derive(Clone)]
pub(super) struct Owner {
    pub layout: Arc<Layout>,
    pub object: Variant,
}

/// One of the scene's `objects` that has been made, and whose variables are still to be read.
pub(super) struct Made<'a> {
    pub owner: Owner,
    /// The one through which it was first reached.
    pub component: Owner,
    /// The way to `fields` from the root of the scene.
    pub way: [Step; 3],
    pub fields: &'a Value,
    /// Its index among the live things.
    pub thing: u32,
}

/// The variable that is being read.
struct Place {
    owner: Owner,
    variable: usize,
    component: Owner,
    /// Whether the maker has been offered the objects that the variable holds now.
    is_offered: bool,
}

pub(super) struct Values<'a> {
    pub live: Live,
    /// The index in the scene of each live thing that is an entity. They are null until it is spawned.
    pub entities: FxHashMap<u32, usize>,
    pub made: Vec<Made<'a>>,
    /// Breaks the circles of the objects that were made, if the load fails.
    pub undo: Undo,
    /// How many live things came with the data.
    given: usize,
    mistakes: &'a Mistakes,
    directory: &'a Directory,
    /// The data of each object, and its live thing once it is made. `None` in a scene without marks.
    objects: Option<FxHashMap<&'a str, (&'a Value, Option<Value>)>>,
    resources: FxHashMap<Text, u32>,
    files: Copies,
    names: Names,
    maker: Maker,
    place: Option<Place>,
}

impl<'a> Values<'a> {
    pub fn new(
        live: Live,
        objects: Option<&'a Value>,
        directory: &'a Directory,
        mistakes: &'a Mistakes,
    ) -> Result<Self> {
        let table = |objects| {
            let entry = |(key, data): &'a (Value, Value)| {
                Ok((
                    key.as_str().ok_or_else(|| expected("a name", key))?,
                    (data, None),
                ))
            };
            entries(objects)?.iter().map(entry).collect::<Result<_>>()
        };
        Ok(Self {
            given: live.things.len(),
            live,
            entities: FxHashMap::default(),
            made: Vec::new(),
            undo: Undo::default(),
            mistakes,
            directory,
            objects: objects
                .map(table)
                .transpose()
                .map_err(|it| it.within(Step::key(OBJECTS)))?,
            resources: FxHashMap::default(),
            files: Copies::default(),
            names: Names::default(),
            maker: Maker::default(),
            place: None,
        })
    }

    /// The script that stands in the data as it is, in the place of a class's name.
    pub fn given_script(&self, data: &Value) -> Option<Gd<Script>> {
        match data {
            Value::Reference(index) => self.live.things[..self.given]
                .get(*index as usize)?
                .try_to()
                .ok(),
            _ => None,
        }
    }

    /// The value for a variable of `owner`, which `component` leads to.
    pub fn variable(
        &mut self,
        data: &Value,
        owner: &Owner,
        index: usize,
        component: &Owner,
    ) -> Result<Value> {
        let variable = &owner.layout.variables[index];
        if let Some(Ok(number)) = data.as_str().filter(|_| variable.is_wide).map(str::parse) {
            return Ok(Value::Int(number));
        }
        self.place = self.objects.is_some().then(|| Place {
            owner: owner.clone(),
            variable: index,
            component: component.clone(),
            is_offered: false,
        });
        // Only the container that the variable starts with shows the types of its elements.
        let model = variable
            .is_typed_container
            .then(|| owner.layout.value(&owner.object, index));
        let model = model.unwrap_or_default();
        match (
            model.try_to::<AnyArray>(),
            model.try_to::<AnyDictionary>(),
            &variable.element,
        ) {
            (Ok(model), ..) if model.element_type().is_typed() => {
                let (element, declared) = self.element(model.element_type())?;
                let items = self.items(self.contents(data), &declared)?;
                Ok(Value::TypedArray(Box::new(TypedArray { element, items })))
            }
            (_, Ok(model), _) => {
                let (key, keys) = self.element(model.key_element_type())?;
                let (value, values) = self.element(model.value_element_type())?;
                let entries = self.entries(self.contents(data), &keys, &values)?;
                Ok(typed_dictionary(key, value, entries))
            }
            (.., Some(element)) => self.items(self.contents(data), element).map(Value::Array),
            _ => self.declared(data, &variable.declared),
        }
    }

    /// What a typed container calls the type of its elements, and how they are read.
    fn element(&mut self, element: ElementType) -> Result<(Text, Declared)> {
        let declared = match element {
            ElementType::Builtin(builtin) => Declared::builtin(builtin),
            ElementType::Class(class) => Declared::object(&class.to_string()),
            ElementType::ScriptClass(class) => {
                Declared::object(&class.script().as_ref().map(script_name).unwrap_or_default())
            }
            _ => Declared::ANY,
        };
        Ok((
            type_name(element, |script| {
                Ok(self.live.script_type(script.to_variant()))
            })?,
            declared,
        ))
    }

    /// A container without the mark that names its types.
    fn contents<'d>(&self, data: &'d Value) -> &'d Value {
        match self.mark(data) {
            Some((marks::ARRAY | marks::DICTIONARY, Value::Array(parts))) => {
                parts.last().unwrap_or(data)
            }
            _ => data,
        }
    }

    fn mark<'d>(&self, data: &'d Value) -> Option<(&'static str, &'d Value)> {
        match data {
            Value::Dictionary(entries) if self.objects.is_some() => marks::find(entries),
            _ => None,
        }
    }

    pub fn declared(&mut self, data: &Value, declared: &Declared) -> Result<Value> {
        use VariantType as Type;
        let misfit = || expected(format_args!("a value of type {}", declared.name), data);
        Ok(match (declared.builtin, data) {
            (Type::NIL, _) => self.untyped(data)?,
            (Type::OBJECT, _) => self.object(data, &declared.name)?,
            (Type::ARRAY, Value::Nil) => Value::Array(Vec::new()),
            (Type::DICTIONARY, Value::Nil) => Value::Dictionary(Vec::new()),
            (Type::ARRAY | Type::DICTIONARY, _) => {
                let value = self.untyped(data)?;
                (value.type_name() == declared.name)
                    .then_some(value)
                    .ok_or_else(misfit)?
            }
            (Type::CALLABLE | Type::SIGNAL | Type::RID, Value::Reference(_)) => {
                self.untyped(data)?
            }
            (Type::INT, _) if !declared.constants.is_empty() => {
                Value::Int(constant(&declared.constants, data)?)
            }
            (Type::STRING, _) => Value::String(string(data)?),
            (Type::STRING_NAME, _) => Value::StringName(string(data)?),
            _ if data.type_name() == declared.name => self.untyped(data)?,
            (Type::BOOL, _) => return Err(expected("true or false", data)),
            (Type::INT, _) => Value::Int(whole_number(data)?),
            (Type::FLOAT, _) => Value::Float(number(data)?),
            (Type::NODE_PATH, _) => Value::NodePath(string(data)?),
            (Type::PACKED_STRING_ARRAY, _) => Value::Strings(list(data, string)?.into()),
            (other, _) => numbers::read(other, data).ok_or_else(misfit)??,
        })
    }

    fn items(&mut self, data: &Value, declared: &Declared) -> Result<Vec<Value>> {
        self.mistakes
            .list(data, |_, item| self.declared(item, declared))
    }

    fn entries(&mut self, data: &Value, keys: &Declared, values: &Declared) -> Result<Entries> {
        let mut read = Entries::new();
        for (key, value) in entries(data)? {
            let mistakes = self.mistakes;
            let entry = || Ok((self.declared(key, keys)?, self.declared(value, values)?));
            read.extend(mistakes.part(|| Step::Key(key.clone()), entry)?);
        }
        Ok(read)
    }

    fn untyped(&mut self, data: &Value) -> Result<Value> {
        if let Some((mark, content)) = self.mark(data) {
            return self
                .mistakes
                .within(|| [Step::key(mark)], || self.marked(mark, content));
        }
        Ok(match data {
            Value::Array(_) => Value::Array(self.items(data, &Declared::ANY)?),
            Value::Dictionary(_) => {
                Value::Dictionary(self.entries(data, &Declared::ANY, &Declared::ANY)?)
            }
            Value::TypedArray(array) => {
                let (element, items) = (array.element.clone(), self.items(data, &Declared::ANY)?);
                Value::TypedArray(Box::new(TypedArray { element, items }))
            }
            Value::TypedDictionary(typed) => typed_dictionary(
                typed.key.clone(),
                typed.value.clone(),
                self.entries(data, &Declared::ANY, &Declared::ANY)?,
            ),
            Value::Resource(path) => self.resource(path)?,
            Value::Reference(index) if (*index as usize) < self.given => data.clone(),
            Value::Reference(_)
            | Value::Object(_)
            | Value::ChangedResource(_)
            | Value::Linked(_) => {
                let cause = format_args!(
                    "a scene holds no {} in the way that a save does",
                    data.type_name()
                );
                return Err(Error::invalid_data(cause));
            }
            plain => plain.clone(),
        })
    }

    fn marked(&mut self, mark: &str, content: &Value) -> Result<Value> {
        match (mark, content) {
            (marks::ENTITY, _) => self.entity(content),
            (marks::RESOURCE, _) => self.resource(&string(content)?),
            (marks::OBJECT, _) => self.listed_object(&string(content)?),
            (marks::ARRAY, Value::Array(parts)) if parts.len() == 2 => {
                let (element, items) = (&parts[0], &parts[1]);
                let (element, items) = (
                    self.named_type(element)?,
                    self.items(items, &Declared::ANY)?,
                );
                Ok(Value::TypedArray(Box::new(TypedArray { element, items })))
            }
            (marks::DICTIONARY, Value::Array(parts)) if parts.len() == 3 => {
                let (key, value, entries) = (&parts[0], &parts[1], &parts[2]);
                let (key, value) = (self.named_type(key)?, self.named_type(value)?);
                Ok(typed_dictionary(
                    key,
                    value,
                    self.entries(entries, &Declared::ANY, &Declared::ANY)?,
                ))
            }
            _ => Err(expected(
                "the types and the contents of a container",
                content,
            )),
        }
    }

    fn named_type(&mut self, data: &Value) -> Result<Text> {
        let script = match (self.given_script(data), data.as_str(), &self.place) {
            (None, Some(name), _) if shared::ElementType::named(name).is_ok() => {
                return Ok(name.into());
            }
            (None, Some(name), Some(place)) => self.names.script(&place.component.layout, name),
            (script, ..) => script,
        };
        let script = script.ok_or_else(|| expected("the name of a type", data))?;
        Ok(self.live.script_type(script.to_variant()))
    }

    fn entity(&mut self, data: &Value) -> Result<Value> {
        let entity = self.directory.find(data)?;
        let thing = self.live.add(Variant::nil());
        self.entities.insert(thing, entity);
        Ok(Value::Reference(thing))
    }

    fn resource(&mut self, path: &Text) -> Result<Value> {
        if !self.resources.contains_key(path) {
            let thing = self
                .live
                .add(self.files.load(&shared::redirected(path))?.to_variant());
            self.resources.insert(path.clone(), thing);
        }
        Ok(Value::Reference(self.resources[path]))
    }

    /// A value in a place that is declared with one of these classes, which have commas between them.
    fn object(&mut self, data: &Value, classes: &str) -> Result<Value> {
        let value = match (data.as_str(), classes) {
            _ if *data == Value::Nil => return Ok(Value::Nil),
            (_, ENTITY_CLASS) if self.mark(data).is_none() => self.entity(data)?,
            (Some(path), _) => self.resource(&path.into())?,
            _ => self.untyped(data)?,
        };
        let (object, found) = match value {
            Value::Nil => return Ok(value),
            Value::Reference(thing) if self.entities.contains_key(&thing) => {
                (None, ENTITY_CLASS.into())
            }
            Value::Reference(thing) => {
                match self.live.things[thing as usize].try_to::<Gd<Object>>() {
                    Ok(object) => (Some(object.clone()), object.get_class()),
                    Err(_) => return Err(expected("an object that exists", data)),
                }
            }
            _ => return Err(expected("a path that starts with res://", data)),
        };
        let is = |class: &str| match &object {
            None => [ENTITY_CLASS, "RefCounted", "Object"].contains(&class),
            Some(object) => {
                let mut scripts =
                    std::iter::successors(object.get_script(), |it| it.get_base_script());
                object.is_class(class) || scripts.any(|it| script_name(&it) == class)
            }
        };
        let wanted = classes.replace(',', " or ");
        let misfit = || Error::invalid_data(format_args!("expected a {wanted}, found a {found}"));
        classes
            .split(',')
            .any(is)
            .then_some(value)
            .ok_or_else(misfit)
    }

    /// One of the scene's `objects`, which is made when it is first named.
    fn listed_object(&mut self, key: &str) -> Result<Value> {
        let found = self.objects.as_ref().and_then(|objects| objects.get(key));
        let (data, mut place) = match (found, self.place.take()) {
            (Some((data, None)), Some(place)) => (*data, place),
            (found, place) => {
                self.place = place;
                let missing =
                    || Error::invalid_data(format_args!("the scene has no object {key:?}"));
                return found.and_then(|(_, made)| made.clone()).ok_or_else(missing);
            }
        };
        let made = self.make(key, data, &mut place);
        self.place = Some(place);
        let value = made?;
        if let Some((_, made)) = self.objects.as_mut().and_then(|it| it.get_mut(key)) {
            *made = Some(value.clone());
        }
        Ok(value)
    }

    fn make(&mut self, key: &str, data: &'a Value, place: &mut Place) -> Result<Value> {
        let (class, fields) = class_and_fields(data)?;
        let layout = match self.given_script(class) {
            Some(script) => Some(Layout::of_script(&script)).filter(|it| it.is_object),
            None => Some(
                self.names
                    .layout(&place.component.layout, &string(class)?)?,
            ),
        };
        let layout =
            layout.ok_or_else(|| Error::invalid_data("that script's objects are no state"))?;
        if !std::mem::replace(&mut place.is_offered, true) {
            let Place {
                owner,
                variable,
                component,
                ..
            } = place;
            self.maker
                .offer(&owner.layout, &owner.object, *variable, &component.object);
        }
        // `_on_create` may make it, as it made the one that was saved.
        let Ok(object) = self
            .maker
            .make(&layout)
            .map_err(|error| self.mistakes.note(error))
        else {
            return Ok(Value::Nil);
        };
        if layout.script().is_some_and(|it| it.is_class("GDScript")) {
            self.undo.add_object(object.to());
        }
        let thing = self.live.add(object.clone());
        self.made.push(Made {
            owner: Owner { layout, object },
            component: place.component.clone(),
            way: [Step::key(OBJECTS), Step::key(key), Step::Key(class.clone())],
            fields,
            thing,
        });
        Ok(Value::Reference(thing))
    }
}

fn typed_dictionary(key: Text, value: Text, entries: Entries) -> Value {
    match key == UNTYPED && value == UNTYPED {
        true => Value::Dictionary(entries),
        false => Value::TypedDictionary(Box::new(TypedDictionary {
            key,
            value,
            entries,
        })),
    }
}

fn constant(constants: &[(Text, i64)], data: &Value) -> Result<i64> {
    // Godot hands out a script's constants with their words respaced, so only letters and digits count.
    let letters = |name: &str| name.replace([' ', '_'], "").to_uppercase();
    let found = match data.as_str() {
        Some(name) => {
            let exact = constants.iter().find(|it| it.0 == name);
            let constant =
                exact.or_else(|| constants.iter().find(|it| letters(&it.0) == letters(name)));
            constant.map(|it| it.1)
        }
        None => whole_number(data).ok(),
    };
    found.ok_or_else(|| {
        let names: Vec<_> = constants.iter().map(|it| it.0.as_str()).collect();
        expected(format_args!("one of {}", names.join(", ")), data)
    })
}

/// Tells a script from every other one, and names it as well as it can be named.
fn script_name(script: &Gd<Script>) -> String {
    match script.get_global_name().to_string() {
        name if name.is_empty() => format!("script {}", script.instance_id()),
        name => name,
    }
}
