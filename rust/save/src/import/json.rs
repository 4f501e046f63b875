//! The text of Godot's `JSON.stringify`. Some of it is not JSON: control characters in strings, the
//! escape `\v`, and `1e99999` for infinity.

use std::fmt::Write;

use crate::limits::{self, Budget};
use crate::text::{self, Extent, Syntax};
use crate::{Error, ErrorKind, Position, Result, Value};

const INFINITY: &str = "1e99999";

/// Stands in for infinity while the text is parsed. It is a number that no game stores.
const STAND_IN: f64 = 1.234_567_890_123_456_7e308;

/// Reads a file that is one JSON document.
pub fn json(file: &[u8]) -> Result<Value> {
    document(&text::to_utf8(file)?, 0, &mut Budget::default())
}

/// Reads a file with one JSON document on each line, as an array. Empty lines are passed over.
pub fn json_lines(file: &[u8]) -> Result<Value> {
    let text = text::to_utf8(file)?;
    let (mut items, mut budget) = (Vec::new(), Budget::default());
    let lines = text.lines().flat_map(|line| line.split('\r'));
    for (line, content) in (1..).zip(lines).filter(|it| !it.1.trim().is_empty()) {
        let item = document(content, 1, &mut budget).map_err(|error| {
            let column = error.position().map_or(1, |it| it.column);
            error.at(Some(Position { line, column }))
        });
        items.push(item?);
    }
    match items.is_empty() {
        true => Err(Error::corrupt("the file is empty")),
        false => Ok(Value::Array(items)),
    }
}

fn document(text: &str, depth: usize, budget: &mut Budget) -> Result<Value> {
    let value = text::parse(text, Syntax::Json, Extent::Whole).or_else(|error| {
        let is_mistyped = error.kind() == ErrorKind::Corrupt;
        let repaired = is_mistyped.then(|| parse_leniently(text));
        repaired.flatten().ok_or(error)
    })?;
    measure(&value, depth, budget).map(|()| value)
}

fn measure(value: &Value, depth: usize, budget: &mut Budget) -> Result<()> {
    budget.spend(1)?;
    if !matches!(value, Value::Array(_) | Value::Dictionary(_)) {
        return Ok(());
    }
    let depth = limits::deeper(depth)?;
    value.try_for_each_child(|child| measure(child, depth, budget))
}

pub(crate) fn parse_leniently(text: &str) -> Option<Value> {
    let mut data = text::parse(&repair(text), Syntax::Json, Extent::Whole).ok()?;
    restore_infinities(&mut data);
    Some(data)
}

fn repair(mut text: &str) -> String {
    let mut repaired = String::with_capacity(text.len());
    while let Some((outside, rest)) = text.split_once('"') {
        repaired += &outside.replace(INFINITY, &format!("{STAND_IN:e}"));
        repaired.push('"');
        let mut characters = rest.chars();
        while let Some(character) = characters.next() {
            match character {
                '\\' => match characters.next() {
                    Some('v') => repaired += "\\u000b",
                    escaped => repaired.extend(['\\'].into_iter().chain(escaped)),
                },
                '\0'..' ' => _ = write!(repaired, "\\u{:04x}", u32::from(character)),
                _ => repaired.push(character),
            }
            if character == '"' {
                break;
            }
        }
        text = characters.as_str();
    }
    repaired + &text.replace(INFINITY, &format!("{STAND_IN:e}"))
}

fn restore_infinities(value: &mut Value) {
    match value {
        Value::Float(number) if number.abs() == STAND_IN => *number *= f64::INFINITY,
        Value::Array(items) => items.iter_mut().for_each(restore_infinities),
        Value::Dictionary(entries) => {
            for (_, value) in entries {
                restore_infinities(value);
            }
        }
        _ => {}
    }
}
