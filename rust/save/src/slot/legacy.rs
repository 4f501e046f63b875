//! What Godot's `JSON.stringify` writes that is not JSON: control characters in strings, the
//! escape `\v`, and `1e99999` for infinity.

use std::fmt::Write;

use crate::Value;
use crate::text::{self, Extent, Syntax};

const INFINITY: &str = "1e99999";

/// Stands in for infinity while the text is parsed. It is a number that no game stores.
const STAND_IN: f64 = 1.234_567_890_123_456_7e308;

pub(super) fn parse(text: &str) -> Option<Value> {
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
