//! JSON to plain values.

use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::position::{self, Token};
use super::{Extent, MAX_PLAIN_DEPTH};
use crate::limits::{self, Budget, MAX_VALUES};
use crate::{Entries, Error, Result, Value};

pub(super) fn parse(text: &str, extent: Extent) -> Result<Value> {
    // A value takes two bytes or more, so only a long text needs counting before it is built.
    if extent == Extent::Whole && text.len() >= 2 * MAX_VALUES {
        let values = tokens(text).filter(|token| token.0 != Token::Close);
        Budget::default().spend(values.take(MAX_VALUES + 1).count())?;
    }
    let mut state = State {
        extent,
        budget: Budget::default(),
        stopped: None,
        items: Vec::new(),
        entries: Vec::new(),
    };
    let mut parser = serde_json::Deserializer::from_str(text);
    parser.disable_recursion_limit();
    let seed = Seed {
        state: &mut state,
        depth: 0,
    };
    let parsed = seed.deserialize(&mut parser);
    parsed
        .and_then(|value| parser.end().map(|()| value))
        .or_else(|error| {
            let at = text.floor_char_boundary(offset(text, &error));
            let outcome = state
                .stopped
                .unwrap_or_else(|| Err(describe(&error, &text[at..])));
            let position = position::of_offset(text, at);
            outcome.map_err(|error| error.at(Some(position)))
        })
}

/// `rest` is the text from the fault on.
fn describe(error: &serde_json::Error, rest: &str) -> Error {
    if error.is_eof() {
        return Error::corrupt("the JSON ends too early");
    }
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    let starts = |words: &[&str]| words.iter().any(|word| rest.starts_with(word));
    let hint = if starts(&["//", "/*", "#"]) {
        " (JSON has no comments)"
    } else if starts(&["NaN", "Infinity", "inf", "INF", "NAN"]) {
        r#" (write {"$float": "nan"} or {"$float": "inf"})"#
    } else if starts(&["'", "‘", "“", "”"]) {
        " (use straight double quotes)"
    } else {
        ""
    };
    Error::corrupt(format_args!("invalid JSON: {cause}{hint}"))
}

/// `serde_json` counts columns in bytes, and lines by LF alone.
fn offset(text: &str, error: &serde_json::Error) -> usize {
    let lines = text.split_inclusive('\n');
    let start: usize = lines
        .take(error.line().saturating_sub(1))
        .map(str::len)
        .sum();
    (start + error.column()).saturating_sub(usize::from(!error.is_eof()))
}

/// The structure of a JSON text, with byte offsets. It checks nothing.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = (Token, usize)> {
    let is_gap = |byte: u8| byte.is_ascii_whitespace() || matches!(byte, b',' | b':');
    let mut bytes = text.bytes().enumerate().peekable();
    std::iter::from_fn(move || {
        let (start, first) = bytes.find(|&(_, byte)| !is_gap(byte))?;
        match first {
            b'[' | b'{' => return Some((Token::Open, start)),
            b']' | b'}' => return Some((Token::Close, start)),
            b'"' => {
                while bytes.find(|(_, byte)| matches!(byte, b'"' | b'\\'))?.1 == b'\\' {
                    bytes.next();
                }
            }
            _ => {
                let goes_on = |&(_, byte): &(_, u8)| !is_gap(byte) && !matches!(byte, b']' | b'}');
                while bytes.next_if(goes_on).is_some() {}
            }
        }
        Some((Token::Leaf, start))
    })
}

struct State {
    extent: Extent,
    budget: Budget,
    /// The outcome of a parse that ended early, which serde can only do through an error.
    stopped: Option<Result<Value>>,
    /// The contents of the open containers, so that each is allocated once and at its exact size.
    items: Vec<Value>,
    entries: Entries,
}

struct Seed<'a> {
    state: &'a mut State,
    depth: usize,
}

impl Seed<'_> {
    fn child(&mut self) -> Seed<'_> {
        Seed {
            state: self.state,
            depth: self.depth + 1,
        }
    }

    fn stop<E: de::Error>(self, outcome: Result<Value>) -> std::result::Result<Value, E> {
        self.state.stopped = Some(outcome);
        Err(E::custom("stopped"))
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(
        self,
        parser: D,
    ) -> std::result::Result<Value, D::Error> {
        match self.state.budget.spend(1) {
            Err(error) => self.stop(Err(error)),
            Ok(()) if self.depth > MAX_PLAIN_DEPTH => self.stop(Err(limits::too_deep())),
            Ok(()) => parser.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for Seed<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> std::result::Result<Value, E> {
        Ok(Value::Nil)
    }

    fn visit_bool<E>(self, flag: bool) -> std::result::Result<Value, E> {
        Ok(Value::Bool(flag))
    }

    fn visit_i64<E>(self, number: i64) -> std::result::Result<Value, E> {
        Ok(Value::Int(number))
    }

    fn visit_u64<E>(self, number: u64) -> std::result::Result<Value, E> {
        Ok(i64::try_from(number).map_or(Value::Float(number as f64), Value::Int))
    }

    fn visit_f64<E>(self, number: f64) -> std::result::Result<Value, E> {
        Ok(Value::Float(number))
    }

    fn visit_str<E>(self, text: &str) -> std::result::Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut seq: A) -> std::result::Result<Value, A::Error> {
        let start = self.state.items.len();
        while let Some(item) = seq.next_element_seed(self.child())? {
            self.state.items.push(item);
        }
        Ok(Value::Array(self.state.items.drain(start..).collect()))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> std::result::Result<Value, A::Error> {
        let start = self.state.entries.len();
        while let Some(key) = map.next_key_seed(self.child())? {
            let value = map.next_value_seed(self.child())?;
            self.state.entries.push((key, value));
            if self.depth == 0 && self.state.extent == Extent::FirstEntry {
                let first = std::mem::take(&mut self.state.entries);
                return self.stop(Ok(Value::Dictionary(first)));
            }
        }
        Ok(Value::Dictionary(
            self.state.entries.drain(start..).collect(),
        ))
    }
}
