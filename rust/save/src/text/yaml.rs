//! YAML to plain values.

use std::collections::HashMap;

use granit_parser::{Event, Marker, Parser, ScalarStyle, StrInput, Tag};

use super::position::{self, Token};
use super::{Extent, MAX_PLAIN_DEPTH};
use crate::limits::{self, Budget, MAX_ALIASED_VALUES, MAX_VALUES};
use crate::{Error, ErrorKind, Position, Result, Value};

pub(super) fn parse(text: &str, extent: Extent) -> Result<Value> {
    // Counting takes no memory, so a text that could be past the limit is counted before it is built.
    if extent == Extent::Whole && most_values(text) > MAX_VALUES {
        let values = tokens(text).filter(|token| token.0 != Token::Close);
        Budget::default().spend(values.take(MAX_VALUES + 1).count())?;
    }
    let mut reader = Reader {
        parser: parser(text),
        extent,
        position: Position { line: 1, column: 1 },
        budget: Budget::default(),
        anchors: HashMap::new(),
        copied: 0,
    };
    let document = reader.document();
    document.map_err(|error| match text.find(":\u{a0}") {
        // Text that is pasted from a web page has these, and the parser trips only a line later.
        Some(at) if error.cause().starts_with("invalid YAML: mapping values") => {
            Error::corrupt("invalid YAML: a no-break space follows the key (type a plain one)")
                .at(Some(position::of_offset(text, at + 1)))
        }
        _ => error.at(Some(reader.position)),
    })
}

/// It looks at most 1024 characters ahead, so its memory does not grow with the length of a list.
fn parser(text: &str) -> Parser<'_, StrInput<'_>> {
    let options = granit_parser::options! {
        flow_nesting_limit: MAX_PLAIN_DEPTH + 1,
        block_nesting_limit: MAX_PLAIN_DEPTH + 1,
    };
    Parser::new_from_str_with_options(text, options)
}

/// A bound on the number of values in a text. Each value but the first follows from a mark, which
/// gives at most a dictionary, a key and a value.
fn most_values(text: &str) -> usize {
    let is_mark = |byte: &u8| matches!(byte, b',' | b':' | b'-' | b'?' | b'[' | b'{');
    1 + 3 * text.bytes().filter(is_mark).count()
}

/// The structure of a YAML text.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = (Token, Position)> {
    let events = parser(text).map_while(|event| event.ok());
    events.filter_map(|(event, span)| {
        let token = match event {
            Event::SequenceStart { .. } | Event::MappingStart { .. } => Token::Open,
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => Token::Close,
            Event::Scalar { .. } | Event::Alias { .. } => Token::Leaf,
            _ => return None,
        };
        Some((token, position(&span.start)))
    })
}

fn position(marker: &Marker) -> Position {
    Position {
        line: marker.line(),
        column: marker.col() + 1,
    }
}

struct Reader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    extent: Extent,
    /// Of the latest event.
    position: Position,
    budget: Budget,
    anchors: HashMap<usize, Value>,
    copied: usize,
}

impl<'a> Reader<'a> {
    fn document(&mut self) -> Result<Value> {
        let mut document = None;
        loop {
            match self.next()? {
                Event::StreamEnd { .. } => {
                    return document.ok_or_else(|| Error::corrupt("the YAML holds no data"));
                }
                Event::StreamStart { .. }
                | Event::DocumentStart { .. }
                | Event::DocumentEnd { .. } => {}
                // What a closing `---` leaves.
                Event::Scalar { style, .. } if style.is_omitted() && document.is_some() => {}
                _ if document.is_some() => {
                    return Err(Error::corrupt("the YAML holds a second document"));
                }
                event if self.extent == Extent::FirstEntry => return self.node(event, 0),
                event => document = Some(self.node(event, 0)?),
            }
        }
    }

    fn next(&mut self) -> Result<Event<'a>> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => {
                self.position = position(&span.tag_start.unwrap_or(span.start));
                Ok(event)
            }
            Some(Err(error)) => {
                self.position = position(error.marker());
                Err(match error.kind() {
                    granit_parser::ErrorKind::RecursionLimitExceeded => limits::too_deep(),
                    _ => Error::corrupt(format_args!("invalid YAML: {}", error.info())),
                })
            }
            None => Ok(Event::stream_end()),
        }
    }

    fn node(&mut self, event: Event<'a>, depth: usize) -> Result<Value> {
        self.budget.spend(1)?;
        if depth > MAX_PLAIN_DEPTH {
            return Err(limits::too_deep());
        }
        let (value, anchor) = match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => (scalar(&value, style, core_tag(tag.as_deref())?)?, anchor_id),
            Event::SequenceStart { anchor_id, tag, .. } => {
                core_tag(tag.as_deref())?;
                (self.sequence(depth)?, anchor_id)
            }
            Event::MappingStart { anchor_id, tag, .. } => {
                core_tag(tag.as_deref())?;
                (self.mapping(depth)?, anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                let value = self.anchors.get(&anchor_id);
                let value = value.ok_or_else(|| Error::corrupt("an alias contains itself"))?;
                return copy(value, depth, &mut self.copied);
            }
            _ => return Err(Error::corrupt("the YAML ends too early")),
        };
        if anchor != 0 {
            let kept = copy(&value, depth, &mut self.copied)?;
            self.anchors.insert(anchor, kept);
        }
        Ok(value)
    }

    fn sequence(&mut self, depth: usize) -> Result<Value> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                Event::SequenceEnd { .. } => break,
                event => items.push(self.node(event, depth + 1)?),
            }
        }
        items.shrink_to_fit();
        Ok(Value::Array(items))
    }

    fn mapping(&mut self, depth: usize) -> Result<Value> {
        let mut entries = Vec::new();
        loop {
            let key = match self.next()? {
                Event::MappingEnd { .. } => break,
                Event::Scalar { value, style, .. } if style.is_plain() && value == "<<" => {
                    let cause = "YAML 1.2 has no merge key (<<); write the entries out";
                    return Err(Error::corrupt(cause));
                }
                event => self.node(event, depth + 1)?,
            };
            let event = self.next()?;
            entries.push((key, self.node(event, depth + 1)?));
            if depth == 0 && self.extent == Extent::FirstEntry {
                break;
            }
        }
        entries.shrink_to_fit();
        Ok(Value::Dictionary(entries))
    }
}

/// Copies an anchored value, once its size and depth are known to be within the limits.
fn copy(value: &Value, depth: usize, copied: &mut usize) -> Result<Value> {
    fn weigh(value: &Value, depth: usize, copied: &mut usize) -> Result<()> {
        *copied += 1 + value.as_str().map_or(0, str::len) / size_of::<Value>();
        if *copied > MAX_ALIASED_VALUES {
            let cause = format!("the YAML aliases pass the limit of {MAX_ALIASED_VALUES} values");
            return Err(Error::new(ErrorKind::Limit, cause));
        }
        let mut child = |value| weigh(value, depth + 1, copied);
        match value {
            _ if depth > MAX_PLAIN_DEPTH => Err(limits::too_deep()),
            Value::Array(items) => items.iter().try_for_each(child),
            Value::Dictionary(entries) => entries
                .iter()
                .try_for_each(|(key, value)| child(key).and_then(|()| child(value))),
            _ => Ok(()),
        }
    }
    weigh(value, depth, copied).map(|()| value.clone())
}

fn core_tag(tag: Option<&Tag>) -> Result<Option<&str>> {
    let Some(tag) = tag else {
        return Ok(None);
    };
    tag.core_suffix().map(Some).ok_or_else(|| {
        Error::corrupt(format_args!(
            "the YAML tag !{} is not supported; write a type as in {{$Vector2: [1, 2]}}",
            tag.suffix()
        ))
    })
}

fn scalar(text: &str, style: ScalarStyle, tag: Option<&str>) -> Result<Value> {
    match tag {
        None if style.is_plain() => Ok(resolve(text)),
        None | Some("str") => Ok(text.into()),
        Some(tag) => match resolve(text) {
            Value::Int(number) if tag == "float" => Ok(Value::Float(number as f64)),
            value if value.type_name() == tag => Ok(value),
            _ => Err(Error::corrupt(format_args!("{text:?} is no !!{tag}"))),
        },
    }
}

/// The meaning of an unquoted scalar in the core schema.
fn resolve(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Nil,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Value::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Value::Float(f64::NEG_INFINITY),
        ".nan" | ".NaN" | ".NAN" => Value::Float(f64::NAN),
        _ => number(text).unwrap_or_else(|| text.into()),
    }
}

fn number(text: &str) -> Option<Value> {
    // Rust would also read "inf" and "nan", which YAML takes for strings.
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    if !digits.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return None;
    }
    let integer = match text.split_at_checked(2) {
        Some(("0x", digits)) => i64::from_str_radix(digits, 16),
        Some(("0o", digits)) => i64::from_str_radix(digits, 8),
        _ => text.parse(),
    };
    let float = || text.parse().ok().map(Value::Float);
    integer.ok().map(Value::Int).or_else(float)
}
