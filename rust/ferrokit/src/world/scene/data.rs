//! Takes apart the dictionaries and lists of a scene, with errors that say what was expected.

use ferrokit_save::{Error, Result, Step, Text, Value};
use godot::prelude::*;

/// How alike two names must be for one to be offered as what was meant.
const LIKENESS: f64 = 0.5;

pub(super) fn string(data: &Value) -> Result<Text> {
    match data {
        Value::String(text) | Value::StringName(text) if !text.contains('\0') => Ok(text.clone()),
        Value::String(_) | Value::StringName(_) => Err(Error::invalid_data(
            "a string cannot hold the character U+0000",
        )),
        _ => Err(expected(
            "text, in quotes if it looks like something else",
            data,
        )),
    }
}

pub(super) fn number(data: &Value) -> Result<f64> {
    match *data {
        Value::Int(number) => Ok(number as f64),
        Value::Float(number) => Ok(number),
        _ => Err(expected("a number", data)),
    }
}

/// Takes `3.0` too, since Godot's own JSON class turns every number into a float.
pub(super) fn whole_number(data: &Value) -> Result<i64> {
    match *data {
        Value::Int(number) => Ok(number),
        Value::Float(number) if number.fract() == 0.0 && number.abs() < i64::MAX as f64 => {
            Ok(number as i64)
        }
        _ => Err(expected("a whole number", data)),
    }
}

/// The items of a list. Null, which is what YAML makes of an empty block, has none.
pub(super) fn items(data: &Value) -> Result<&[Value]> {
    match data {
        Value::Array(items) => Ok(items),
        Value::TypedArray(array) => Ok(&array.items),
        Value::Nil => Ok(&[]),
        _ => Err(expected("a list", data)),
    }
}

/// Reads each item of a list, all or none.
pub(super) fn list<T>(data: &Value, read: impl Fn(&Value) -> Result<T>) -> Result<Vec<T>> {
    let item = |(index, item)| read(item).map_err(|error| error.within(Step::Index(index)));
    items(data)?.iter().enumerate().map(item).collect()
}

/// The keys and values of a dictionary. Null has none.
pub(super) fn entries(data: &Value) -> Result<&[(Value, Value)]> {
    match data {
        Value::Dictionary(entries) => Ok(entries),
        Value::TypedDictionary(dictionary) => Ok(&dictionary.entries),
        Value::Nil => Ok(&[]),
        _ => Err(expected("a dictionary", data)),
    }
}

/// The entry of a dictionary with this name.
pub(super) fn entry<'a>(data: &'a Value, name: &str) -> Option<&'a Value> {
    let found = entries(data)
        .ok()?
        .iter()
        .find(|(key, _)| key.as_str() == Some(name));
    found.map(|(_, value)| value)
}

/// Takes `Class`, or `Class: {fields}`, apart.
pub(super) fn class_and_fields(data: &Value) -> Result<(&Value, &Value)> {
    if data.as_str().is_some() {
        return Ok((data, &Value::Nil));
    }
    match entries(data) {
        Ok([(class, fields)]) => Ok((class, fields)),
        Ok([(first, _), (second, _), ..]) => Err(Error::invalid_data(format_args!(
            "expected one class, found {} and {} (indent the fields under their class)",
            describe(first),
            describe(second)
        ))),
        _ => Err(expected("a class and its fields", data)),
    }
}

/// The index of a key among the `known` ones of `owner`.
pub(super) fn find_field<'a>(
    key: &Value,
    owner: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize> {
    known
        .clone()
        .position(|name| Some(name) == key.as_str())
        .ok_or_else(|| {
            let hint = suggestion(key.as_str().unwrap_or_default(), known);
            Error::invalid_data(format_args!("{owner} has no field {}{hint}", describe(key)))
        })
}

/// Offers the known name that is most like a mistyped one, if any is.
pub(super) fn suggestion<'a>(mistyped: &str, known: impl Iterator<Item = &'a str>) -> String {
    let mistyped = GString::from(&mistyped.to_lowercase().replace('\0', ""));
    let scored = known.map(|name| (mistyped.similarity(&name.to_lowercase()), name));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, name)) if likeness >= LIKENESS => format!(" (did you mean {name}?)"),
        _ => String::new(),
    }
}

pub(super) fn expected(what: impl std::fmt::Display, found: &Value) -> Error {
    Error::invalid_data(format_args!("expected {what}, found {}", describe(found)))
}

fn describe(data: &Value) -> String {
    match data {
        Value::Nil => "nothing".to_owned(),
        Value::Bool(flag) => flag.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => format!("{number:?}"),
        Value::String(text) | Value::StringName(text) => {
            format!("{:?}", text.chars().take(60).collect::<String>())
        }
        Value::Array(items) => format!("a list of {}", items.len()),
        _ => format!("a value of type {}", data.type_name()),
    }
}
