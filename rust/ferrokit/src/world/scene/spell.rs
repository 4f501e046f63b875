//! How a value is written in a scene.
//!
//! Where its type is declared, it needs no tag: a vector is a list, an enum is a name, a resource is
//! a path and an entity is a UUID. Elsewhere it is as in a save, or one of the [`marks`].

use std::sync::Arc;

use ferrokit_save::{Entries, Text, TypedArray, TypedDictionary, Value};
use ferrokit_world::{Entity, Uuid};
use godot::classes::Script;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::{marks, numbers};
use crate::save::shared::{ElementType, UNTYPED, lasting_path};
use crate::world::hosting::ENTITY_CLASS;
use crate::world::state::{
    Class, Declared, Layout, Names, Referent, Saved, State, Variable, script_index,
};

/// What no file can hold stays in the data as it is, as a reference to one of these. The data thus
/// still works in memory, and a save of it fails instead of losing something.
#[derive(Default)]
pub(super) struct Things {
    pub list: Vec<Variant>,
    indices: FxHashMap<InstanceId, u32>,
}

impl Things {
    pub fn as_it_is(&mut self, thing: Variant) -> Value {
        let (next, is_object) = (
            self.list.len() as u32,
            thing.get_type() == VariantType::OBJECT,
        );
        let id = is_object.then(|| thing.object_id_unchecked()).flatten();
        let index = id.map_or(next, |id| *self.indices.entry(id).or_insert(next));
        self.list.extend((index == next).then_some(thing));
        Value::Reference(index)
    }

    pub fn component_class(&mut self, script: &Gd<Script>) -> Value {
        match script.get_global_name().to_string() {
            name if name.is_empty() => self.as_it_is(script.to_variant()),
            name => Value::String(name.into()),
        }
    }
}

/// A component or an object, spelled as far as that needs the main thread.
pub(super) struct Prepared {
    class: Value,
    layout: Arc<Layout>,
    /// By the layout's variables.
    values: Vec<Stage>,
}

enum Stage {
    LeftOut,
    Plain(Value),
    Spelled(Value),
}

/// Spells the variables of scripts.
pub(super) struct Speller<'a> {
    state: &'a State,
    /// Gives `None` for an entity to which the scene cannot refer.
    uuid_of: &'a dyn Fn(Entity) -> Option<Uuid>,
    names: Names,
    component_classes: FxHashMap<Class, Value>,
    things: &'a mut Things,
    pub mark_count: usize,
    /// The component whose declarations name the classes.
    root: usize,
}

impl<'a> Speller<'a> {
    pub fn new(
        state: &'a State,
        uuid_of: &'a dyn Fn(Entity) -> Option<Uuid>,
        things: &'a mut Things,
    ) -> Self {
        Self {
            state,
            uuid_of,
            names: Names::default(),
            component_classes: FxHashMap::default(),
            things,
            mark_count: 0,
            root: 0,
        }
    }

    /// Spells the class of a component or an object of the state, and those of its `values` that
    /// need the engine or the state.
    pub fn prepare(&mut self, index: usize, values: Vec<Option<Saved>>) -> Prepared {
        let holder = &self.state.holders[index];
        self.root = holder.root;
        let class = match index < self.state.component_count {
            true => self.component_class(&holder.layout),
            false => self.class(&holder.layout.class, holder.layout.script().to_variant()),
        };
        let prepare = |(saved, variable): (Option<Saved>, &Variable)| match saved {
            None => Stage::LeftOut,
            Some(Saved { value, .. }) if is_plain(&value, variable.is_typed_container) => {
                Stage::Plain(value)
            }
            Some(Saved { value, .. }) => Stage::Spelled(self.variable(&value, variable)),
        };
        Prepared {
            class,
            values: values
                .into_iter()
                .zip(&holder.layout.variables)
                .map(prepare)
                .collect(),
            layout: holder.layout.clone(),
        }
    }

    /// Gives it as `Class: {variables}`. Any speller can, on any thread.
    pub fn finish(&mut self, holder: &Prepared) -> Value {
        let entry = |(variable, stage): (&Variable, &Stage)| {
            let value = match stage {
                Stage::LeftOut => return None,
                Stage::Plain(value) => self.variable(value, variable),
                Stage::Spelled(value) => value.clone(),
            };
            Some((Value::String(variable.name.clone()), value))
        };
        let fields = holder
            .layout
            .variables
            .iter()
            .zip(&holder.values)
            .filter_map(entry);
        Value::Dictionary(vec![(
            holder.class.clone(),
            Value::Dictionary(fields.collect()),
        )])
    }

    /// The key of an object in the scene's `objects`.
    pub fn object_key(&self, holder: usize) -> Value {
        Value::String(format!("object_{}", holder - self.state.component_count + 1).into())
    }

    fn component_class(&mut self, layout: &Layout) -> Value {
        let name = || {
            layout
                .script()
                .map(|it| self.things.component_class(&it))
                .unwrap_or_default()
        };
        self.component_classes
            .entry(layout.class.clone())
            .or_insert_with(name)
            .clone()
    }

    fn class(&mut self, class: &Class, script: Variant) -> Value {
        let name = self
            .names
            .name(&self.state.holders[self.root].layout, class);
        name.map_or_else(|| self.things.as_it_is(script), Value::String)
    }

    /// Null for an entity to which the scene cannot refer.
    fn entity(&self, entity: Entity) -> Value {
        (self.uuid_of)(entity).map(uuid).unwrap_or_default()
    }

    fn variable(&mut self, value: &Value, variable: &Variable) -> Value {
        match (value, &variable.element) {
            (Value::Int(number), _) if variable.is_wide => number.to_string().as_str().into(),
            (Value::Array(items), Some(element)) => self.items(items, &element.name),
            (Value::TypedArray(array), _) if variable.is_typed_container => {
                self.items(&array.items, &array.element)
            }
            (Value::TypedDictionary(typed), _) if variable.is_typed_container => {
                let entries = self.entries(&typed.entries, &typed.key, &typed.value);
                self.dictionary(entries)
            }
            _ => constant(value, &variable.declared)
                .unwrap_or_else(|| self.value(value, &variable.declared.name)),
        }
    }

    /// A value in a place of the type `declared`.
    fn value(&mut self, value: &Value, declared: &str) -> Value {
        if declared == UNTYPED {
            return self.untyped(value);
        }
        match value {
            Value::StringName(text) | Value::NodePath(text) => Value::String(text.clone()),
            Value::Strings(texts) => {
                Value::Array(texts.iter().cloned().map(Value::String).collect())
            }
            Value::Reference(index) => match (&self.state.referents[*index as usize], declared) {
                (Referent::Entity(entity), ENTITY_CLASS) => self.entity(*entity),
                // It is of another world.
                (_, ENTITY_CLASS) => Value::Nil,
                (Referent::File(_, path), _) => Value::String(path.clone()),
                _ => self.untyped(value),
            },
            _ => numbers::spell(value).unwrap_or_else(|| self.untyped(value)),
        }
    }

    fn untyped(&mut self, value: &Value) -> Value {
        let marks_before = self.mark_count;
        match value {
            Value::Reference(index) => self.referent(&self.state.referents[*index as usize]),
            Value::Array(items) => self.items(items, UNTYPED),
            Value::Dictionary(entries) => {
                let entries = self.entries(entries, UNTYPED, UNTYPED);
                self.dictionary(entries)
            }
            Value::TypedArray(array) => {
                let items = Vec::from_iter(array.items.iter().map(|item| self.untyped(item)));
                if self.mark_count == marks_before && is_plain_type(&array.element) {
                    let element = array.element.clone();
                    return Value::TypedArray(Box::new(TypedArray { element, items }));
                }
                let content = vec![self.element_type(&array.element), Value::Array(items)];
                self.mark(marks::ARRAY, Value::Array(content))
            }
            Value::TypedDictionary(typed) => {
                let (key, value) = (typed.key.clone(), typed.value.clone());
                let entries = self.entries(&typed.entries, UNTYPED, UNTYPED);
                let is_plain = is_plain_type(&key) && is_plain_type(&value);
                if self.mark_count == marks_before && is_plain && marks::find(&entries).is_none() {
                    return Value::TypedDictionary(Box::new(TypedDictionary {
                        key,
                        value,
                        entries,
                    }));
                }
                self.marked_dictionary(&key, &value, entries)
            }
            plain => plain.clone(),
        }
    }

    fn referent(&mut self, referent: &Referent) -> Value {
        match referent {
            Referent::Entity(entity) => match self.entity(*entity) {
                Value::Nil => Value::Nil,
                uuid => self.mark(marks::ENTITY, uuid),
            },
            Referent::Object(holder) => self.mark(marks::OBJECT, self.object_key(*holder)),
            // A save does not take what is built into a scene.
            Referent::File(resource, path) if lasting_path(&resource.to()).is_none() => {
                self.mark(marks::RESOURCE, Value::String(path.clone()))
            }
            Referent::File(it, _)
            | Referent::Component(_, it)
            | Referent::Unfiled(it)
            | Referent::Foreign(it) => self.things.as_it_is(it.clone()),
            Referent::Missing => Value::Nil,
        }
    }

    fn items(&mut self, items: &[Value], declared: &str) -> Value {
        Value::Array(
            items
                .iter()
                .map(|item| self.value(item, declared))
                .collect(),
        )
    }

    fn entries(&mut self, entries: &Entries, keys: &str, values: &str) -> Entries {
        let mut has_null_key = false;
        let entry = |(key, value): &(Value, Value)| {
            let key = match key {
                // A list makes a poor key, so numbers keep their tag there.
                Value::Floats(..) | Value::Ints(..) => key.clone(),
                _ => self.value(key, keys),
            };
            // Each despawned entity becomes null.
            let is_repeated = key == Value::Nil && std::mem::replace(&mut has_null_key, true);
            (!is_repeated).then(|| (key, self.value(value, values)))
        };
        entries.iter().filter_map(entry).collect()
    }

    fn dictionary(&mut self, entries: Entries) -> Value {
        match marks::find(&entries) {
            Some(_) => self.marked_dictionary(UNTYPED, UNTYPED, entries),
            None => Value::Dictionary(entries),
        }
    }

    fn marked_dictionary(&mut self, key: &str, value: &str, entries: Entries) -> Value {
        let content = vec![
            self.element_type(key),
            self.element_type(value),
            Value::Dictionary(entries),
        ];
        self.mark(marks::DICTIONARY, Value::Array(content))
    }

    fn element_type(&mut self, name: &str) -> Value {
        match script_index(name).map(|index| &self.state.referents[index]) {
            Some(Referent::Unfiled(script)) => match script.object_id() {
                Some(id) => self.class(&Class::Script(id), script.clone()),
                None => Value::Nil,
            },
            _ => Value::String(Text::from(name)),
        }
    }

    fn mark(&mut self, mark: &str, content: Value) -> Value {
        self.mark_count += 1;
        Value::record([(mark, content)])
    }
}

pub(super) fn uuid(uuid: Uuid) -> Value {
    Value::from(&*uuid.hyphenated().encode_lower(&mut Uuid::encode_buffer()))
}

/// The name that an enum has for a value.
pub(super) fn constant(value: &Value, declared: &Declared) -> Option<Value> {
    let mut constants = declared.constants.iter();
    let (name, _) = constants.find(|(_, it)| Value::Int(*it) == *value)?;
    Some(Value::String(name.clone()))
}

/// Whether a value holds no reference, and no container whose type must be looked up. That of a
/// container that `is_declared` is not written.
fn is_plain(value: &Value, is_declared: bool) -> bool {
    let are_plain = |entries: &Entries| {
        entries
            .iter()
            .all(|(key, it)| is_plain(key, false) && is_plain(it, false))
    };
    match value {
        Value::Reference(_) => false,
        Value::Array(items) => items.iter().all(|it| is_plain(it, false)),
        Value::Dictionary(entries) => are_plain(entries),
        Value::TypedArray(array) => is_declared && array.items.iter().all(|it| is_plain(it, false)),
        Value::TypedDictionary(typed) => is_declared && are_plain(&typed.entries),
        _ => true,
    }
}

/// Whether a save knows the type of a container's elements by this name.
fn is_plain_type(name: &str) -> bool {
    ElementType::named(name).is_ok()
}
