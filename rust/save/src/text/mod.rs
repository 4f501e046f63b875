//! JSON and YAML that people can read and edit.
//!
//! The parsers and writers handle *plain* values: null, booleans, numbers, strings, arrays and
//! dictionaries. Tags, such as `{"$Vector2": [8.0, 2.0]}`, spell every other type in those.

mod charset;
mod json;
mod layout;
mod position;
mod tag;
mod untag;
mod yaml;

pub(crate) use charset::to_utf8;
pub(crate) use layout::write_document;
pub(crate) use position::of_offset;
pub(crate) use untag::untag;

use crate::limits::MAX_DEPTH;
use crate::{Error, Position, Result, Step, Value};

/// A level of data takes up to three of text: a tag, a list of pairs and a pair.
const MAX_PLAIN_DEPTH: usize = 3 * MAX_DEPTH + 8;

/// The two text formats.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// JSON, as in RFC 8259.
    Json,
    /// YAML 1.2, with its core schema.
    Yaml,
}

/// How much of a document to parse.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Whole,
    /// Stop after the first entry of a dictionary at the root.
    FirstEntry,
}

/// Writes a value as UTF-8, unless it is past the [`limits`](crate::limits).
pub fn encode(value: &Value, syntax: Syntax) -> Result<Vec<u8>> {
    layout::write(value, syntax)
}

/// Reads UTF-8, or UTF-16 with a byte-order mark. An error has a [`Position`].
pub fn decode(bytes: &[u8], syntax: Syntax) -> Result<Value> {
    let plain = parse(&to_utf8(bytes)?, syntax, Extent::Whole)?;
    untag(plain).map_err(|error| place(error, bytes, syntax))
}

/// Where a text has the value at `path`, or the nearest container of it that the text has.
///
/// The path is one into what [`decode`] gives, so tags take no step. This parses the text again:
/// call it to report an error, not for every value. `None` means that the text does not parse.
pub fn locate(bytes: &[u8], syntax: Syntax, path: &[Step]) -> Option<Position> {
    let text = to_utf8(bytes).ok()?;
    let route = position::route(&parse(&text, syntax, Extent::Whole).ok()?, path);
    match syntax {
        Syntax::Json => {
            position::follow(json::tokens(&text), &route).map(|at| position::of_offset(&text, at))
        }
        Syntax::Yaml => position::follow(yaml::tokens(&text), &route),
    }
}

/// Gives an error the position in a text of the value at its [`path`](Error::path).
pub fn place(error: Error, bytes: &[u8], syntax: Syntax) -> Error {
    let position = locate(bytes, syntax, error.path());
    error.at(position)
}

pub(crate) fn parse(text: &str, syntax: Syntax, extent: Extent) -> Result<Value> {
    match syntax {
        Syntax::Json => json::parse(text, extent),
        Syntax::Yaml => yaml::parse(text, extent),
    }
}
