//! From a value to a `Variant`.

use ferrokit_save::{ChangedResource, Entries, Error, Fields, Linked, Result, Step, Text, Value};
use godot::prelude::*;

use super::classes::ElementType;
use super::objects::{Field, Objects};
use super::variables::Variable;
use super::{fit, numbers, raw};
use crate::runtime::to_gstring;

/// Consumes what it builds from, so that the engine reuses that memory while it is in the cache.
pub(super) struct Builder<'a> {
    pub objects: Objects<'a>,
    /// Records repeat their keys, so recent ones are shared instead of being made again.
    recent_keys: [Option<Box<(Value, Variant)>>; 256],
}

impl<'a> Builder<'a> {
    pub fn new(objects: Objects<'a>) -> Self {
        Self {
            objects,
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
                let element = self.objects.classes().element_type(&array.element)?;
                let items = self.array(array.items, Some((&array.element, &element)))?;
                match element.builtin {
                    VariantType::NIL => items,
                    _ => raw::typed_array(&element, items),
                }
            }
            Value::TypedDictionary(typed) => {
                let key = self.objects.classes().element_type(&typed.key)?;
                let value = self.objects.classes().element_type(&typed.value)?;
                let types = (Some((&typed.key, &key)), Some((&typed.value, &value)));
                let entries = self.dictionary(typed.entries, types.0, types.1)?;
                raw::typed_dictionary(&key, &value, entries)
            }
            Value::Object(object) => self.object(*object)?,
            Value::Reference(id) => self.objects.referred_to(id)?.to_variant(),
            Value::Resource(path) => self.objects.resource(&path)?.to_variant(),
            Value::ChangedResource(changed) => self.changed_resource(*changed)?,
            Value::Linked(linked) => self.linked(*linked)?,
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
                check_int(number).map(|()| (number as i64).to_variant())?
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
            if let (Some(name), None) = (key.as_str(), keys) {
                let value = self.element(value, values).map_err(within)?;
                dictionary.insert(self.shared_key(&key, name)?, value);
            } else {
                // A key can be an object, and objects are built in the order of the file.
                let key = self.element(key.clone(), keys).map_err(within)?;
                dictionary.insert(&key, self.element(value, values).map_err(within)?);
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
        let node = self.objects.next_node();
        let object = self.objects.instance(node, &saved.class)?;
        let fields = self.fields(&object, &saved.class, saved.fields)?;
        self.objects.fill(node, fields);
        Ok(object.to_variant())
    }

    fn changed_resource(&mut self, saved: ChangedResource) -> Result<Variant> {
        let node = self.objects.next_node();
        let resource = self.objects.resource(&saved.path)?;
        let fields = self.fields(&resource.clone().upcast(), &saved.path, saved.fields)?;
        self.objects.change(node, resource.clone());
        self.objects.fill(node, fields);
        Ok(resource.to_variant())
    }

    fn fields(&mut self, object: &Gd<Object>, called: &str, saved: Fields) -> Result<Vec<Field>> {
        let variables = self.objects.variables(object);
        let mut fields = Vec::with_capacity(saved.len());
        for (name, value) in saved {
            let variable = variables
                .iter()
                .find(|variable| variable.name == name)
                .cloned();
            let variable = variable.or_else(|| Variable::unlisted(object, &name));
            let value = check_field(&name, variable.as_ref(), &value, called)
                .and_then(|()| self.variant(value))
                .map_err(|error| error.within(Step::key(&name)))?;
            fields.push(Field {
                name,
                variable,
                value,
            });
        }
        Ok(fields)
    }

    fn linked(&mut self, linked: Linked) -> Result<Variant> {
        let data = self.variant(linked.data);
        let data = data.map_err(|error| error.within(Step::key(Linked::DATA)))?;
        for (index, value) in linked.rest.into_iter().enumerate() {
            self.rest(value)
                .map_err(|error| error.within_all([Step::key(Linked::REST), Step::Index(index)]))?;
        }
        Ok(data)
    }

    /// Changes go with a built-in resource that only its file held, if a patch has removed it.
    fn rest(&mut self, value: Value) -> Result<()> {
        match value {
            Value::ChangedResource(changed) if self.objects.is_cut(&changed.path) => {
                self.objects.next_node();
                // The data may hold the objects in them too.
                let mut values = changed.fields.into_iter().map(|field| field.1);
                values.try_for_each(|value| self.variant(value).map(drop))
            }
            value => self.variant(value).map(drop),
        }
    }
}

fn check_field(name: &Text, variable: Option<&Variable>, value: &Value, owner: &str) -> Result<()> {
    match (variable, value) {
        (None, _) => string(name).map(drop),
        (Some(variable), Value::Float(number)) if variable.declared == VariantType::INT => {
            check_int(*number)
        }
        (Some(variable), _) => variable.check(value, owner),
    }
}

fn check_int(number: f64) -> Result<()> {
    if fit::is_within_int(number) {
        return Ok(());
    }
    Err(Error::invalid_data(format_args!(
        "{number:e} does not fit an int"
    )))
}

/// The name and the type of a typed container's elements.
type Wanted<'a> = Option<(&'a Text, &'a ElementType)>;

fn string(text: &Text) -> Result<GString> {
    if text.contains('\0') {
        Err(Error::invalid_data(
            "a string cannot hold the character U+0000",
        ))
    } else {
        Ok(to_gstring(text))
    }
}

fn node_path(text: &Text) -> Result<NodePath> {
    if text.contains("::") {
        return Err(Error::invalid_data(format_args!("{text:?} is no NodePath")));
    }
    Ok(NodePath::from(&string(text)?))
}
