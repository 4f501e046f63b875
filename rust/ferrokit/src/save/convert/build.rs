//! From a value to a `Variant`.

use ferrokit_save::{Entries, Error, Result, Step, Text, Value};
use godot::prelude::*;

use super::classes::ElementType;
use super::{fit, numbers, raw};
use crate::runtime::{to_gstring, zero};

/// What a [`Builder`] makes of the values that are no plain data.
pub(crate) trait Resolver: Sized {
    /// The variant for an object, a resource or a reference.
    fn resolve(builder: &mut Builder<Self>, value: Value) -> Result<Variant>;

    /// The type that a typed container names.
    fn element_type(&self, name: &str) -> Result<ElementType>;

    /// The array or dictionary to fill in place of a new one. It is asked for each of them, after
    /// those inside it.
    fn original(&mut self) -> Option<Variant> {
        None
    }

    /// Whether a variant stands for something that is missing. A typed container that holds one is
    /// left untyped.
    fn is_missing(&self, _: &Variant) -> bool {
        false
    }

    /// Hears of such a container, and of an empty one with the types that it was saved with.
    fn left_untyped(&mut self, _container: &Variant, _model: Variant) {}
}

/// Consumes what it builds from, so that the engine reuses that memory while it is in the cache.
pub(crate) struct Builder<R> {
    pub objects: R,
    /// Records repeat their keys, so recent ones are shared instead of being made again.
    recent_keys: [Option<Box<(Value, Variant)>>; 256],
    /// Whether the typed container that is being filled holds something that is missing.
    has_missing: bool,
}

impl<R: Resolver> Builder<R> {
    pub fn new(objects: R) -> Self {
        Self {
            objects,
            recent_keys: [const { None }; 256],
            has_missing: false,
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
            Value::Array(items) => {
                let items = self.array(items, None)?;
                self.container(items, |items| items)
            }
            Value::Dictionary(entries) => {
                let entries = self.dictionary(entries, None, None)?;
                self.container(entries, |entries| entries)
            }
            Value::TypedArray(array) => {
                let element = self.objects.element_type(&array.element)?;
                let fill =
                    |this: &mut Self| this.array(array.items, Some((&array.element, &element)));
                self.typed(fill, |items| match element.builtin {
                    VariantType::NIL => items,
                    _ => raw::typed_array(&element, items),
                })?
            }
            Value::TypedDictionary(typed) => {
                let typed = *typed;
                let key = self.objects.element_type(&typed.key)?;
                let value = self.objects.element_type(&typed.value)?;
                let types = (Some((&typed.key, &key)), Some((&typed.value, &value)));
                let fill = |this: &mut Self| this.dictionary(typed.entries, types.0, types.1);
                self.typed(fill, |entries| raw::typed_dictionary(&key, &value, entries))?
            }
            other => R::resolve(self, other)?,
        })
    }

    fn typed(
        &mut self,
        fill: impl FnOnce(&mut Self) -> Result<Variant>,
        new: impl FnOnce(Variant) -> Variant,
    ) -> Result<Variant> {
        let outer = std::mem::take(&mut self.has_missing);
        let contents = fill(self)?;
        if !std::mem::replace(&mut self.has_missing, outer) {
            return Ok(self.container(contents, new));
        }
        self.objects
            .left_untyped(&contents, new(zero(contents.get_type())));
        Ok(contents)
    }

    /// Puts the contents of an untyped container into the original, or else into a `new` one.
    fn container(&mut self, contents: Variant, new: impl FnOnce(Variant) -> Variant) -> Variant {
        let Some(original) = self.objects.original() else {
            return new(contents);
        };
        let is_constant = match original.get_type() {
            VariantType::ARRAY => original.to::<AnyArray>().is_read_only(),
            _ => original.to::<AnyDictionary>().is_read_only(),
        };
        if is_constant {
            original
        } else {
            raw::assigned(original, contents)
        }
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
        } else if self.objects.is_missing(&variant) {
            self.has_missing = true;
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
}

pub(super) fn check_int(number: f64) -> Result<()> {
    if fit::is_within_int(number) {
        return Ok(());
    }
    Err(Error::invalid_data(format_args!(
        "{number:e} does not fit an int"
    )))
}

/// The name and the type of a typed container's elements.
type Wanted<'a> = Option<(&'a Text, &'a ElementType)>;

pub(super) fn string(text: &Text) -> Result<GString> {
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
