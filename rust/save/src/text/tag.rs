//! Any value to a plain one.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use smol_str::format_smolstr;

use crate::limits::{self, Budget};
use crate::{Entries, Result, Shape, Value};

/// The key that makes a dictionary an object, and holds the name of its class.
pub(super) const CLASS: &str = "$class";

/// Whether a key names a type. One that only looks like it is written with another `$` in front.
pub(super) fn is_tag(key: &str) -> bool {
    matches!(key.as_bytes(), [b'$', second, ..] if second.is_ascii_alphabetic())
}

/// The number in a key such as `#12`, which is how JSON spells an integer key.
pub(super) fn int_key(key: &str) -> Option<i64> {
    let digits = key.strip_prefix('#')?;
    let number: i64 = digits.parse().ok()?;
    (number.to_string() == digits).then_some(number)
}

/// The plain spelling of a key, for the types that have one.
pub(super) fn key(key: &Value) -> Option<Value> {
    Some(match key {
        Value::String(text) => string_key(text),
        Value::StringName(text) => Value::String(format_smolstr!("&{text}")),
        Value::Int(number) => Value::Int(*number),
        _ => return None,
    })
}

fn string_key(text: &crate::Text) -> Value {
    if text.starts_with(['$', '&']) || int_key(text).is_some() {
        Value::String(format_smolstr!("${text}"))
    } else {
        Value::String(text.clone())
    }
}

pub(crate) fn tag(value: &Value) -> Result<Value> {
    plain(value, 0)
}

fn plain(value: &Value, depth: usize) -> Result<Value> {
    let content = match value {
        Value::Float(number) if !number.is_finite() => double(*number),
        Value::Nil | Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::String(_) => {
            return Ok(value.clone());
        }
        Value::StringName(text) | Value::NodePath(text) | Value::Resource(text) => {
            Value::String(text.clone())
        }
        Value::Floats(shape, numbers) => {
            debug_assert!(shape.fits(numbers.len()));
            list(numbers, |number| single(*number))?
        }
        Value::Ints(_, numbers) => list(numbers, |number| Value::Int((*number).into()))?,
        Value::Int64s(numbers) => list(numbers, |number| Value::Int(*number))?,
        Value::Float64s(numbers) => list(numbers, |number| double(*number))?,
        Value::Strings(texts) => list(texts, |text| Value::String(text.clone()))?,
        Value::Bytes(bytes) => Value::String(BASE64_STANDARD.encode(bytes).into()),
        Value::Array(items) => return array(items, depth),
        Value::Dictionary(entries) => match dictionary(entries, depth)? {
            pairs @ Value::Array(_) => pairs,
            ordinary => return Ok(ordinary),
        },
        Value::TypedArray(typed) => {
            let name = format!("Array[{}]", typed.element);
            return Ok(tagged(&name, array(&typed.items, depth)?));
        }
        Value::TypedDictionary(typed) => {
            let name = format!("Dictionary[{}, {}]", typed.key, typed.value);
            return Ok(tagged(&name, dictionary(&typed.entries, depth)?));
        }
        Value::Object(object) => {
            let depth = limits::deeper(depth)?;
            let mut entries = vec![(CLASS.into(), Value::String(object.class.clone()))];
            for (name, value) in &object.fields {
                entries.push((string_key(name), plain(value, depth)?));
            }
            return Ok(Value::Dictionary(entries));
        }
    };
    Ok(tagged(value.type_name(), content))
}

fn tagged(name: &str, content: Value) -> Value {
    Value::Dictionary(vec![(Value::String(format_smolstr!("${name}")), content)])
}

fn list<T>(items: &[T], convert: impl Fn(&T) -> Value) -> Result<Value> {
    Budget::default().spend(items.len())?;
    Ok(Value::Array(items.iter().map(convert).collect()))
}

fn array(items: &[Value], depth: usize) -> Result<Value> {
    let depth = limits::deeper(depth)?;
    let mut converted = Vec::with_capacity(items.len());
    for item in items {
        converted.push(plain(item, depth)?);
    }
    Ok(Value::Array(converted))
}

/// A plain dictionary when every key has a spelling, or else a list of pairs.
fn dictionary(entries: &Entries, depth: usize) -> Result<Value> {
    let depth = limits::deeper(depth)?;
    let mut converted = Vec::with_capacity(entries.len());
    converted.extend(
        entries
            .iter()
            .map_while(|entry| Some((key(&entry.0)?, Value::Nil))),
    );
    if converted.len() == entries.len() {
        for (target, (_, value)) in converted.iter_mut().zip(entries) {
            target.1 = plain(value, depth)?;
        }
        return Ok(Value::Dictionary(converted));
    }
    let pairs = entries
        .iter()
        .map(|(key, value)| Ok(Value::Array(vec![plain(key, depth)?, plain(value, depth)?])));
    pairs.collect::<Result<_>>().map(Value::Array)
}

fn double(number: f64) -> Value {
    match number {
        f64::INFINITY => "inf".into(),
        f64::NEG_INFINITY => "-inf".into(),
        _ if !number.is_nan() => Value::Float(number),
        _ if number.to_bits() == super::untag::NAN_64 => "nan".into(),
        _ => Value::String(format_smolstr!("nan:{:x}", number.to_bits())),
    }
}

/// The double with the fewest digits that rounds to `number`: 0.1, not 0.10000000149011612.
fn single(number: f32) -> Value {
    if number.is_nan() {
        return match number.to_bits() {
            super::untag::NAN_32 => "nan".into(),
            bits => Value::String(format_smolstr!("nan:{bits:x}")),
        };
    }
    let shortest = format_smolstr!("{number:e}").parse::<f64>().ok();
    // Rounding twice, to a double and then to a single, can land on a neighbour.
    let exact = shortest.filter(|shortest| *shortest as f32 == number);
    double(exact.unwrap_or(number.into()))
}
