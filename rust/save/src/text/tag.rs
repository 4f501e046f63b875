//! Any value to a plain one.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use smol_str::format_smolstr;

use crate::limits::{self, Budget};
use crate::{Entries, Fields, Linked, Result, Shape, Value};

/// The key that makes a dictionary an object, and holds the name of its class.
pub(super) const CLASS: &str = "$class";
/// The key of the number by which references name an object.
pub(super) const ID: &str = "$id";
/// The key of a resource's path. Other keys beside it are the resource's changes.
pub(super) const RESOURCE: &str = "$Resource";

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

fn needs_escape(key: &str) -> bool {
    key.starts_with(['$', '&']) || int_key(key).is_some()
}

fn string_key(text: &crate::Text) -> Value {
    if needs_escape(text) {
        Value::String(format_smolstr!("${text}"))
    } else {
        Value::String(text.clone())
    }
}

/// Whether a value is laid out as it stands. The values inside it may still need tags.
pub(super) fn needs_no_tag(value: &Value) -> bool {
    let is_endless = |value: &Value| matches!(value, Value::Float(it) if !it.is_finite());
    match value {
        Value::Nil | Value::Bool(_) | Value::Int(_) | Value::String(_) => true,
        Value::Float(number) => number.is_finite(),
        // Such a list is not one of numbers alone, which would stand on one line.
        Value::Array(items) => !items.iter().any(is_endless),
        Value::Dictionary(entries) => entries.iter().all(|(key, _)| match key {
            Value::String(text) => !needs_escape(text),
            other => matches!(other, Value::Int(_)),
        }),
        _ => false,
    }
}

#[derive(Default)]
pub(super) struct Tagger {
    /// Of the numbers in packed arrays, which take far more memory as plain values.
    budget: Budget,
}

impl Tagger {
    pub fn plain(&mut self, value: &Value, depth: usize) -> Result<Value> {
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
                self.list(numbers, |number| single(*number))?
            }
            Value::Ints(_, numbers) => self.list(numbers, |number| Value::Int((*number).into()))?,
            Value::Int64s(numbers) => self.list(numbers, |number| Value::Int(*number))?,
            Value::Float64s(numbers) => self.list(numbers, |number| double(*number))?,
            Value::Strings(texts) => self.list(texts, |text| Value::String(text.clone()))?,
            Value::Bytes(bytes) => Value::String(BASE64_STANDARD.encode(bytes).into()),
            Value::Array(items) => return self.array(items, depth),
            Value::Dictionary(entries) => match self.dictionary(entries, depth)? {
                pairs @ Value::Array(_) => pairs,
                ordinary => return Ok(ordinary),
            },
            Value::TypedArray(typed) => {
                let name = format!("Array[{}]", typed.element);
                return Ok(tagged(&name, self.array(&typed.items, depth)?));
            }
            Value::TypedDictionary(typed) => {
                let name = format!("Dictionary[{}, {}]", typed.key, typed.value);
                return Ok(tagged(&name, self.dictionary(&typed.entries, depth)?));
            }
            Value::Object(object) => {
                let mut head = vec![(CLASS.into(), Value::String(object.class.clone()))];
                head.extend(object.id.map(|id| (ID.into(), Value::Int(id.into()))));
                return self.fields(head, &object.fields, depth);
            }
            Value::ChangedResource(changed) => {
                let head = vec![(RESOURCE.into(), Value::String(changed.path.clone()))];
                return self.fields(head, &changed.fields, depth);
            }
            Value::Reference(id) => return Ok(tagged("ref", Value::Int((*id).into()))),
            Value::Linked(linked) => {
                return Ok(Value::record([
                    (
                        Linked::DATA,
                        self.plain(&linked.data, limits::deeper(depth)?)?,
                    ),
                    (Linked::REST, self.array(&linked.rest, depth)?),
                ]));
            }
        };
        Ok(tagged(value.type_name(), content))
    }

    fn list<T>(&mut self, items: &[T], convert: impl Fn(&T) -> Value) -> Result<Value> {
        self.budget.spend(items.len())?;
        Ok(Value::Array(items.iter().map(convert).collect()))
    }

    fn array(&mut self, items: &[Value], depth: usize) -> Result<Value> {
        let depth = limits::deeper(depth)?;
        let mut converted = Vec::with_capacity(items.len());
        for item in items {
            converted.push(self.plain(item, depth)?);
        }
        Ok(Value::Array(converted))
    }

    /// A plain dictionary when every key has a spelling, or else a list of pairs.
    fn dictionary(&mut self, entries: &Entries, depth: usize) -> Result<Value> {
        let depth = limits::deeper(depth)?;
        let mut converted = Vec::with_capacity(entries.len());
        converted.extend(
            entries
                .iter()
                .map_while(|entry| Some((key(&entry.0)?, Value::Nil))),
        );
        if converted.len() == entries.len() {
            for (target, (_, value)) in converted.iter_mut().zip(entries) {
                target.1 = self.plain(value, depth)?;
            }
            return Ok(Value::Dictionary(converted));
        }
        let pairs = entries.iter().map(|(key, value)| {
            Ok(Value::Array(vec![
                self.plain(key, depth)?,
                self.plain(value, depth)?,
            ]))
        });
        pairs.collect::<Result<_>>().map(Value::Array)
    }

    fn fields(&mut self, mut head: Entries, fields: &Fields, depth: usize) -> Result<Value> {
        let depth = limits::deeper(depth)?;
        head.reserve_exact(fields.len());
        for (name, value) in fields {
            head.push((string_key(name), self.plain(value, depth)?));
        }
        Ok(Value::Dictionary(head))
    }
}

fn tagged(name: &str, content: Value) -> Value {
    Value::Dictionary(vec![(Value::String(format_smolstr!("${name}")), content)])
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
    // Most numbers have few decimals, which are found sooner by trying than by printing. The
    // products are exact, and the division rounds as reading the digits would.
    if (1e-3..1e7).contains(&number.abs()) {
        let scales = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11];
        let rounded = |scale: f64| (f64::from(number.abs()) * scale + 0.5) as u64 as f64 / scale;
        if let Some(found) = scales
            .into_iter()
            .map(rounded)
            .find(|it| *it as f32 == number.abs())
        {
            return Value::Float(found.copysign(number.into()));
        }
    }
    let shortest = format_smolstr!("{number:e}").parse::<f64>().ok();
    // Rounding twice, to a double and then to a single, can land on a neighbour.
    let exact = shortest.filter(|shortest| *shortest as f32 == number);
    double(exact.unwrap_or(number.into()))
}
