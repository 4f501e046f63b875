//! A plain value back to what it spells. People edit these, so each error says what was expected.

use std::collections::HashSet;
use std::mem::take;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::tag::{CLASS, ID, RESOURCE, int_key, is_tag};
use crate::{
    ChangedResource, Entries, Error, Fields, FloatShape, IntShape, Linked, Object, Result, Shape,
    Step, Text, TypedArray, TypedDictionary, Value, limits,
};

/// The bits of the NaNs that are spelled `nan`. The others keep their bits in the text.
pub(super) const NAN_64: u64 = 0x7ff8 << 48;
pub(super) const NAN_32: u32 = 0x7fc0 << 16;

pub(crate) fn untag(mut plain: Value) -> Result<Value> {
    resolve(&mut plain, 0).map(|()| plain)
}

fn resolve(value: &mut Value, depth: usize) -> Result<()> {
    match value {
        Value::Array(items) => resolve_items(items, depth),
        Value::Dictionary(entries) => {
            let has_tag = |entry: &(Value, Value)| entry.0.as_str().is_some_and(is_tag);
            let Some(at) = entries.iter().position(has_tag) else {
                return resolve_entries(entries, depth);
            };
            *value = with_tag(take(entries), at, depth)?;
            Ok(())
        }
        _ => Ok(()),
    }
}

/// What a dictionary spells whose first tag is the entry `at`.
fn with_tag(mut entries: Entries, at: usize, depth: usize) -> Result<Value> {
    if let Some(class) = remove(&mut entries, CLASS) {
        return Ok(Value::Object(Box::new(Object {
            class: string(class)?,
            id: remove(&mut entries, ID).map(integer).transpose()?,
            fields: fields(entries, depth)?,
        })));
    }
    if entries.len() == 1 {
        let (tag, content) = entries.remove(at);
        return tagged(&tag.as_str().unwrap_or_default()[1..], content, depth);
    }
    if let Some(path) = remove(&mut entries, RESOURCE) {
        return Ok(Value::ChangedResource(Box::new(ChangedResource {
            path: string(path)?,
            fields: fields(entries, depth)?,
        })));
    }
    let tag = Text::new(entries[at].0.as_str().unwrap_or_default());
    match [Linked::DATA, Linked::REST].map(|key| remove(&mut entries, key)) {
        [Some(data), Some(rest)] if entries.is_empty() => linked(data, rest, depth),
        _ => Err(Error::corrupt(format_args!(
            "the tag {tag} must be alone in its braces; as a key, write it ${tag}"
        ))),
    }
}

fn remove(entries: &mut Entries, key: &str) -> Option<Value> {
    let at = entries.iter().position(|it| it.0.as_str() == Some(key))?;
    Some(entries.remove(at).1)
}

fn linked(mut data: Value, rest: Value, depth: usize) -> Result<Value> {
    let inside = |key| move |error: Error| error.within(Step::key(key));
    resolve(&mut data, limits::deeper(depth)?).map_err(inside(Linked::DATA))?;
    let mut rest = array(rest).map_err(inside(Linked::REST))?;
    resolve_items(&mut rest, depth).map_err(inside(Linked::REST))?;
    Ok(Value::Linked(Box::new(Linked { data, rest })))
}

fn resolve_items(items: &mut [Value], depth: usize) -> Result<()> {
    let depth = limits::deeper(depth)?;
    items.iter_mut().enumerate().try_for_each(|(index, item)| {
        resolve(item, depth).map_err(|error| error.within(Step::Index(index)))
    })
}

fn resolve_entries(entries: &mut Entries, depth: usize) -> Result<()> {
    for (key, _) in entries.iter_mut() {
        if let Value::String(text) = key {
            match text.as_bytes() {
                [b'&', ..] => *key = Value::StringName(text[1..].into()),
                [b'$', b'$' | b'&' | b'#', ..] => *text = text[1..].into(),
                _ => {
                    if let Some(number) = int_key(text) {
                        *key = Value::Int(number);
                    }
                }
            }
        }
    }
    resolve_pairs(entries, depth)
}

fn resolve_pairs(entries: &mut Entries, depth: usize) -> Result<()> {
    let depth = limits::deeper(depth)?;
    for (key, value) in entries.iter_mut() {
        resolve(key, depth)?;
        resolve(value, depth).map_err(|error| error.within(Step::Key(key.clone())))?;
    }
    match repeated_key(entries) {
        Some(key) => Err(Error::corrupt("a key appears twice").within(Step::Key(key.clone()))),
        None => Ok(()),
    }
}

/// A name or number that an earlier entry has too, so that one of the two values would be lost.
fn repeated_key(entries: &Entries) -> Option<&Value> {
    /// Up to this size, comparing every pair is faster than hashing.
    const SMALL: usize = 16;

    fn identity(key: &Value) -> Option<(&str, Option<i64>)> {
        match key {
            Value::Int(number) => Some(("", Some(*number))),
            _ => Some((key.as_str()?, None)),
        }
    }

    let mut seen = (entries.len() > SMALL).then(HashSet::new);
    entries.iter().enumerate().find_map(|(index, (key, _))| {
        let own = identity(key)?;
        let is_repeated = match &mut seen {
            Some(seen) => !seen.insert(own),
            None => entries[..index].iter().any(|e| identity(&e.0) == Some(own)),
        };
        is_repeated.then_some(key)
    })
}

fn fields(mut entries: Entries, depth: usize) -> Result<Fields> {
    resolve_entries(&mut entries, depth)?;
    let fields = entries
        .into_iter()
        .map(|(name, value)| Ok((string(name)?, value)));
    fields.collect()
}

fn tagged(name: &str, content: Value, depth: usize) -> Result<Value> {
    if let Some(shape) = FloatShape::from_name(name) {
        return Ok(Value::Floats(shape, shaped(shape, content, single)?));
    }
    if let Some(shape) = IntShape::from_name(name) {
        return Ok(Value::Ints(shape, shaped(shape, content, integer)?));
    }
    Ok(match name {
        "float" => Value::Float(double(content)?),
        "StringName" => Value::StringName(string(content)?),
        "NodePath" => Value::NodePath(string(content)?),
        "Resource" => Value::Resource(string(content)?),
        "ref" => Value::Reference(integer(content)?),
        "PackedInt64Array" => Value::Int64s(list(content, integer)?),
        "PackedFloat64Array" => Value::Float64s(list(content, double)?),
        "PackedStringArray" => Value::Strings(list(content, string)?),
        "PackedByteArray" => match BASE64_STANDARD.decode(string(content)?.as_bytes()) {
            Ok(bytes) => Value::Bytes(bytes.into()),
            Err(_) => return Err(Error::corrupt("a PackedByteArray must be Base64")),
        },
        "Dictionary" => Value::Dictionary(dictionary(content, depth)?),
        _ => typed(name, content, depth)?,
    })
}

fn typed(name: &str, content: Value, depth: usize) -> Result<Value> {
    let unknown = || {
        Error::corrupt(format_args!(
            "${name} is no known type; as a key, write it $${name}"
        ))
    };
    match name.strip_suffix(']').and_then(|name| name.split_once('[')) {
        Some(("Array", element)) => {
            let mut items = array(content)?;
            resolve_items(&mut items, depth)?;
            let element = element.trim().into();
            Ok(Value::TypedArray(Box::new(TypedArray { element, items })))
        }
        Some(("Dictionary", types)) => {
            let (key, value) = types.split_once(',').ok_or_else(unknown)?;
            Ok(Value::TypedDictionary(Box::new(TypedDictionary {
                key: key.trim().into(),
                value: value.trim().into(),
                entries: dictionary(content, depth)?,
            })))
        }
        _ => Err(unknown()),
    }
}

fn dictionary(content: Value, depth: usize) -> Result<Entries> {
    if let Value::Dictionary(mut entries) = content {
        return resolve_entries(&mut entries, depth).map(|()| entries);
    }
    let pairs = list(content, |pair| match <[Value; 2]>::try_from(array(pair)?) {
        Ok([key, value]) => Ok((key, value)),
        Err(_) => Err(Error::corrupt("expected a key and a value")),
    });
    let mut entries = pairs?.into_vec();
    resolve_pairs(&mut entries, depth).map(|()| entries)
}

fn shaped<T>(shape: impl Shape, content: Value, read: fn(Value) -> Result<T>) -> Result<Box<[T]>> {
    let numbers = list(content, read)?;
    if shape.fits(numbers.len()) {
        return Ok(numbers);
    }
    let multiple = if shape.is_packed() {
        "a multiple of "
    } else {
        ""
    };
    let (name, width, count) = (shape.name(), shape.width(), numbers.len());
    Err(Error::corrupt(format_args!(
        "{name} takes {multiple}{width} numbers, not {count}"
    )))
}

fn list<T>(content: Value, read: impl Fn(Value) -> Result<T>) -> Result<Box<[T]>> {
    let items = array(content)?;
    let mut list = Vec::with_capacity(items.len());
    for (index, item) in items.into_iter().enumerate() {
        list.push(read(item).map_err(|error| error.within(Step::Index(index)))?);
    }
    Ok(list.into())
}

fn array(content: Value) -> Result<Vec<Value>> {
    match content {
        Value::Array(items) => Ok(items),
        other => Err(expected("a list", &other)),
    }
}

fn string(content: Value) -> Result<Text> {
    match content {
        Value::String(text) => Ok(text),
        other => Err(expected("a string", &other)),
    }
}

fn integer<T: TryFrom<i64>>(content: Value) -> Result<T> {
    /// Up to here a double holds every whole number.
    const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    let number = match content {
        Value::Int(number) => number,
        Value::Float(number) if number.fract() == 0.0 && number.abs() <= EXACT => number as i64,
        other => return Err(expected("a whole number", &other)),
    };
    T::try_from(number).map_err(|_| Error::corrupt(format_args!("{number} does not fit 32 bits")))
}

fn double(content: Value) -> Result<f64> {
    let number = match &content {
        Value::Int(number) => Some(*number as f64),
        Value::Float(number) => Some(*number),
        Value::String(word) => match word.as_str() {
            "inf" => Some(f64::INFINITY),
            "-inf" => Some(f64::NEG_INFINITY),
            "nan" => Some(f64::from_bits(NAN_64)),
            word => nan_bits(word).map(f64::from_bits).filter(|n| n.is_nan()),
        },
        _ => None,
    };
    number.ok_or_else(|| expected("a number", &content))
}

fn single(content: Value) -> Result<f32> {
    let bits = match content.as_str() {
        Some("nan") => Some(NAN_32),
        word => word
            .and_then(nan_bits)
            .and_then(|bits| bits.try_into().ok()),
    };
    match bits.map(f32::from_bits) {
        Some(number) if number.is_nan() => Ok(number),
        _ => match double(content)? {
            number if number.is_finite() && (number as f32).is_infinite() => Err(Error::corrupt(
                format_args!("{number:e} does not fit 32 bits"),
            )),
            number => Ok(number as f32),
        },
    }
}

fn nan_bits(word: &str) -> Option<u64> {
    u64::from_str_radix(word.strip_prefix("nan:")?, 16).ok()
}

fn expected(what: &str, found: &Value) -> Error {
    Error::corrupt(format_args!("expected {what}, found {}", found.type_name()))
}
