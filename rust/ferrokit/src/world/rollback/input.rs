//! A player's input as bytes, and which ones a game may be handed.

use ferrokit_rollback::{Input, MAX_INPUT};
use ferrokit_save::{Value, binary};
use godot::prelude::*;

use crate::runtime::Misuse;
use crate::save::shared::{Builder, Reader};
use crate::world::state::Live;

/// A shape remembers no more keys of one dictionary, should a game use ids for keys.
const MOST_KEYS: usize = 64;

/// The types that the local player's input has had in each place.
///
/// A release export does not check types, so a script that gets a text where it expects a vector may
/// crash. Holding other players' inputs to the host's own types keeps a guest from causing that.
#[derive(Default)]
pub(super) struct Shape(Option<Value>);

fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::TypedArray(array) => &array.items,
        _ => &[],
    }
}

fn entries(value: &Value) -> &[(Value, Value)] {
    match value {
        Value::Dictionary(entries) => entries,
        Value::TypedDictionary(typed) => &typed.entries,
        _ => &[],
    }
}

/// GDScript finds a `String` key under the `StringName` of the same text.
fn is_same_key(this: &Value, other: &Value) -> bool {
    use Value::{String, StringName};
    matches!((this, other), (String(a) | StringName(a), String(b) | StringName(b)) if a == b)
        || this == other
}

fn is_plain(value: &Value) -> bool {
    use Value as V;
    match value {
        V::Float(number) => number.is_finite(),
        V::Floats(_, run) => run.iter().all(|it| it.is_finite()),
        V::Float64s(run) => run.iter().all(|it| it.is_finite()),
        V::Array(_) | V::TypedArray(_) => items(value).iter().all(is_plain),
        V::Dictionary(_) | V::TypedDictionary(_) => entries(value)
            .iter()
            .all(|it| is_plain(&it.0) && is_plain(&it.1)),
        V::Nil | V::Bool(_) | V::Int(_) | V::String(_) | V::StringName(_) => true,
        V::Ints(..) | V::Bytes(_) | V::Int64s(_) | V::Strings(_) => true,
        _ => false,
    }
}

/// The first place in which the two have different types: those types.
fn misfit<'a>(shape: &'a Value, value: &'a Value) -> Option<[&'a str; 2]> {
    if shape.type_name() != value.type_name() {
        return Some([shape.type_name(), value.type_name()]);
    }
    let known = |(key, value): &'a (Value, Value)| {
        let (_, shape) = entries(shape).iter().find(|it| is_same_key(&it.0, key))?;
        Some((shape, value))
    };
    let mut pairs =
        (items(shape).iter().zip(items(value))).chain(entries(value).iter().filter_map(known));
    pairs.find_map(|(shape, value)| misfit(shape, value))
}

/// A value like `shape`, with the places that only `value` has.
fn merged(shape: &Value, value: &Value) -> Value {
    let (old_items, old_entries) = (items(shape), entries(shape));
    match shape {
        Value::Array(_) | Value::TypedArray(_) => {
            let both = old_items
                .iter()
                .zip(items(value))
                .map(|(a, b)| merged(a, b));
            let longer = std::cmp::max_by_key(old_items, items(value), |it| it.len());
            let rest = &longer[old_items.len().min(items(value).len())..];
            Value::Array(both.chain(rest.iter().cloned()).collect())
        }
        Value::Dictionary(_) | Value::TypedDictionary(_) => {
            let mut all = old_entries.to_vec();
            for (key, value) in entries(value) {
                match all.iter().position(|it| is_same_key(&it.0, key)) {
                    Some(index) => all[index].1 = merged(&all[index].1, value),
                    None if all.len() < MOST_KEYS => all.push((key.clone(), value.clone())),
                    None => {}
                }
            }
            Value::Dictionary(all)
        }
        _ => shape.clone(),
    }
}

impl Shape {
    /// Encodes an input of the local player, and learns its types.
    pub fn encode(&mut self, input: &Variant) -> Result<Input, Misuse> {
        let value = Reader::new(Live::default()).read_alone(input, 0).ok();
        let (value, bytes) = (value.filter(is_plain))
            .and_then(|value| binary::encode(&value).ok().map(|bytes| (value, bytes)))
            .ok_or_else(|| {
                let fix = "Return only finite numbers, bools, texts, vectors, and arrays or dictionaries of those";
                Misuse::new("the input is not plain data", fix)
            })?;
        if bytes.len() > MAX_INPUT {
            let cause = format_args!(
                "the input takes {} bytes, and the limit is {MAX_INPUT}",
                bytes.len()
            );
            return Err(Misuse::new(
                cause,
                "Return only what the player does in this tick",
            ));
        } else if let Some([before, now]) = self.0.as_ref().and_then(|it| misfit(it, &value)) {
            let cause =
                format_args!("a value in the input was of type {before}, and is now of type {now}");
            return Err(Misuse::new(
                cause,
                "Give each value the same type in every tick",
            ));
        }
        self.0 = Some(merged(self.0.as_ref().unwrap_or(&value), &value));
        Ok(bytes.into())
    }

    /// Whether these bytes from another peer are an input with the types that it knows.
    pub fn accepts(&self, bytes: &[u8]) -> bool {
        let fits = |value: &Value| {
            is_plain(value) && self.0.as_ref().is_none_or(|it| misfit(it, value).is_none())
        };
        binary::decode(bytes)
            .ok()
            .filter(fits)
            .and_then(build)
            .is_some()
    }
}

fn build(value: Value) -> Option<Variant> {
    Builder::new(Live::default()).variant(value).ok()
}

/// An input that was encoded or accepted.
pub(super) fn decode(bytes: &[u8]) -> Variant {
    binary::decode(bytes)
        .ok()
        .and_then(build)
        .unwrap_or_default()
}
