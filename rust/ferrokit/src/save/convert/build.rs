//! From a value to a `Variant`.

use ferrokit_save::{Entries, Error, Result, Step, Text, Value};
use godot::prelude::*;

use super::classes::{Classes, ElementType, Fields};
use super::{numbers, raw, resources};

/// The metadata in which a loaded object keeps the saved fields that its class no longer takes.
const UNKNOWN_FIELDS: &str = "kit_unknown_fields";

/// Refuses, before anything is built, the names that a file may not use.
pub(super) fn check(value: &Value, classes: &Classes) -> Result<()> {
    let items = |items: &[Value]| {
        items.iter().enumerate().try_for_each(|(index, item)| {
            check(item, classes).map_err(|error| error.within(Step::Index(index)))
        })
    };
    let entries = |entries: &Entries| {
        entries.iter().try_for_each(|(key, value)| {
            check(key, classes)?;
            check(value, classes).map_err(|error| error.within(Step::Key(key.clone())))
        })
    };
    match value {
        Value::Array(array) => items(array),
        Value::Dictionary(dictionary) => entries(dictionary),
        Value::TypedArray(array) => {
            classes.element_type(&array.element)?;
            items(&array.items)
        }
        Value::TypedDictionary(dictionary) => {
            classes.element_type(&dictionary.key)?;
            classes.element_type(&dictionary.value)?;
            entries(&dictionary.entries)
        }
        Value::Object(object) => {
            classes.script(&object.class)?;
            object.fields.iter().try_for_each(|(name, value)| {
                check(value, classes).map_err(|error| error.within(Step::key(name)))
            })
        }
        Value::Resource(path) => resources::check_resource_path(classes.resource_path(path)),
        _ => Ok(()),
    }
}

/// Consumes what it builds from, so that the engine reuses that memory while it is in the cache.
pub(super) struct Builder<'a> {
    classes: &'a Classes,
    fields: Fields,
    /// Records repeat their keys, so recent ones are shared instead of being made again.
    recent_keys: [Option<Box<(Value, Variant)>>; 256],
}

impl<'a> Builder<'a> {
    pub fn new(classes: &'a Classes) -> Self {
        Self {
            classes,
            fields: Fields::default(),
            recent_keys: [const { None }; 256],
        }
    }

    pub fn variant(&mut self, value: Value) -> Result<Variant> {
        Ok(match value {
            Value::Nil => Variant::nil(),
            Value::Bool(flag) => flag.to_variant(),
            Value::Int(number) => number.to_variant(),
            Value::Float(number) => number.to_variant(),
            Value::String(text) => string(&text)?.to_variant(),
            Value::StringName(text) => StringName::from(&string(&text)?).to_variant(),
            Value::NodePath(text) => node_path(&text)?.to_variant(),
            Value::Floats(shape, run) => numbers::build_floats(shape, &run)?,
            Value::Ints(shape, run) => numbers::build_ints(shape, &run)?,
            Value::Bytes(bytes) => PackedByteArray::from(&*bytes).to_variant(),
            Value::Int64s(run) => PackedInt64Array::from(&*run).to_variant(),
            Value::Float64s(run) => PackedFloat64Array::from(&*run).to_variant(),
            Value::Strings(texts) => {
                let strings = texts.iter().map(string);
                strings.collect::<Result<PackedStringArray>>()?.to_variant()
            }
            Value::Array(items) => self.array(items, None)?,
            Value::Dictionary(entries) => self.dictionary(entries, None, None)?,
            Value::TypedArray(array) => {
                let element = self.classes.element_type(&array.element)?;
                let items = self.array(array.items, Some((&array.element, &element)))?;
                match element.builtin {
                    VariantType::NIL => items,
                    _ => raw::typed_array(&element, items),
                }
            }
            Value::TypedDictionary(typed) => {
                let key = self.classes.element_type(&typed.key)?;
                let value = self.classes.element_type(&typed.value)?;
                let types = (Some((&typed.key, &key)), Some((&typed.value, &value)));
                let entries = self.dictionary(typed.entries, types.0, types.1)?;
                raw::typed_dictionary(&key, &value, entries)
            }
            Value::Object(object) => self.object(*object)?,
            Value::Resource(path) => {
                resources::load_resource(self.classes.resource_path(&path))?.to_variant()
            }
        })
    }

    fn element(&mut self, value: Value, wanted: Wanted<'_>) -> Result<Variant> {
        let Some((name, element)) = wanted else {
            return self.variant(value);
        };
        let found = Text::new(value.type_name());
        let variant = match value {
            // Godot's own JSON class turns every number into a float.
            Value::Float(number) if name == "int" && number.fract() == 0.0 => {
                (number as i64).to_variant()
            }
            value => self.variant(value)?,
        };
        if element.accepts(&variant) {
            Ok(variant)
        } else {
            Err(Error::invalid_data(format_args!(
                "expected {name}, found {found}"
            )))
        }
    }

    fn array(&mut self, items: Vec<Value>, wanted: Wanted<'_>) -> Result<Variant> {
        let mut array = VarArray::new();
        array.resize(items.len(), &Variant::nil());
        for (index, item) in items.into_iter().enumerate() {
            let item = self.element(item, wanted);
            array.set(
                index,
                &item.map_err(|error| error.within(Step::Index(index)))?,
            );
        }
        Ok(array.to_variant())
    }

    fn dictionary(
        &mut self,
        entries: Entries,
        keys: Wanted<'_>,
        values: Wanted<'_>,
    ) -> Result<Variant> {
        let mut dictionary = raw::NewDictionary::default();
        for (key, value) in entries {
            let within = |error: Error| error.within(Step::Key(key.clone()));
            let value = self.element(value, values).map_err(within)?;
            match (key.as_str(), keys) {
                (Some(name), None) => dictionary.insert(self.shared_key(&key, name)?, value),
                _ => dictionary.insert(&self.element(key.clone(), keys).map_err(within)?, value),
            }
        }
        Ok(dictionary.finish())
    }

    fn shared_key(&mut self, key: &Value, name: &str) -> Result<&Variant> {
        let hash = |hash: u8, byte| hash.wrapping_mul(31).wrapping_add(byte);
        let at = usize::from(name.bytes().fold(0, hash));
        let entry = match self.recent_keys[at].take() {
            Some(entry) if entry.0 == *key => entry,
            _ => Box::new((key.clone(), self.variant(key.clone())?)),
        };
        Ok(&self.recent_keys[at].insert(entry).1)
    }

    fn object(&mut self, saved: ferrokit_save::Object) -> Result<Variant> {
        let mut script = self.classes.script(&saved.class)?.clone();
        let built = script.can_instantiate() && !script.is_abstract();
        let built = built.then(|| script.try_call("new", &[]).ok()).flatten();
        let mut instance = built.unwrap_or_default();
        let Ok(mut object) = instance.try_to::<Gd<Object>>() else {
            let cause = format_args!("the class {} cannot be built", saved.class);
            return Err(Error::invalid_data(cause));
        };
        let known = self.fields.of(&saved.class, &object);
        let mut unknown = VarDictionary::new();
        for (name, value) in saved.fields {
            let value = self
                .variant(value)
                .map_err(|e| e.within(Step::key(&name)))?;
            let field = known.iter().find(|field| field.0 == name);
            if !field.is_some_and(|field| raw::try_set(&mut instance, &field.1, &value)) {
                unknown.set(&string(&name)?.to_variant(), &value);
            }
        }
        if !unknown.is_empty() {
            object.set_meta(UNKNOWN_FIELDS, &unknown.to_variant());
        }
        Ok(instance)
    }
}

/// The name and the type of a typed container's elements.
type Wanted<'a> = Option<(&'a Text, &'a ElementType)>;

fn string(text: &Text) -> Result<GString> {
    if text.contains('\0') {
        Err(Error::invalid_data(
            "a string cannot hold the character U+0000",
        ))
    } else if text.starts_with('\u{feff}') {
        // The engine would drop it from UTF-8, as a byte-order mark.
        Ok(text.chars().collect::<Vec<_>>().as_slice().into())
    } else {
        Ok(text.as_str().into())
    }
}

fn node_path(text: &Text) -> Result<NodePath> {
    if text.contains("::") {
        return Err(Error::invalid_data(format_args!("{text:?} is no NodePath")));
    }
    Ok(NodePath::from(&string(text)?))
}
