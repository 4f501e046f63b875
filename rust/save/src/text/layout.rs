//! Values to text, laid out for people: one entry a line, and a vector on one line.

use std::borrow::Cow;
use std::io::Write;

use super::Syntax;
use super::tag::{self, Tagger};
use crate::limits::{self, Budget};
use crate::{Result, Value};

/// YAML allows a key of 1024 characters without the `?` form, and an escape takes up to six.
const LONGEST_SIMPLE_KEY: usize = 160;

pub(super) fn write(value: &Value, syntax: Syntax) -> Result<Vec<u8>> {
    let mut writer = Writer::new(syntax);
    let (value, depth) = writer.spell(value, Some(0))?;
    writer.value(&value, depth, 0)?;
    writer.finish()
}

/// Writes a dictionary, each of whose values has the nesting limit to itself.
pub(crate) fn write_document(entries: &[(&str, &Value)], syntax: Syntax) -> Result<Vec<u8>> {
    let mut writer = Writer::new(syntax);
    writer.budget.spend(1 + entries.len())?;
    let keys = Vec::from_iter(entries.iter().map(|entry| Value::from(entry.0)));
    let values = entries.iter().map(|entry| entry.1);
    writer.entries(keys.iter().zip(values), Some(0), 0)?;
    writer.finish()
}

/// How deep a value stands in the data, or `None` once it is plain through and through and counted.
type Depth = Option<usize>;

/// Counts values as the parsers do.
fn count(plain: &Value, budget: &mut Budget) -> Result<()> {
    budget.spend(1)?;
    match plain {
        Value::Array(items) => items.iter().try_for_each(|item| count(item, budget)),
        Value::Dictionary(entries) => entries
            .iter()
            .try_for_each(|(_, value)| budget.spend(1).and_then(|()| count(value, budget))),
        _ => Ok(()),
    }
}

fn fits_a_line(plain: &Value) -> bool {
    match plain {
        Value::Array(items) => items
            .iter()
            .all(|item| matches!(item, Value::Int(_) | Value::Float(_))),
        Value::Dictionary(entries) => match entries.as_slice() {
            [(Value::String(key), content)] => {
                tag::is_tag(key) && key.len() <= LONGEST_SIMPLE_KEY && fits_a_line(content)
            }
            entries => entries.is_empty(),
        },
        _ => true,
    }
}

/// Tags each value when its turn comes, so that the data is not copied as a whole. It writes to
/// memory, which cannot fail, so the results of `Write` are dropped.
struct Writer {
    out: Vec<u8>,
    syntax: Syntax,
    tagger: Tagger,
    budget: Budget,
}

impl Writer {
    fn new(syntax: Syntax) -> Self {
        Self {
            out: Vec::new(),
            syntax,
            tagger: Tagger::default(),
            budget: Budget::default(),
        }
    }

    fn finish(mut self) -> Result<Vec<u8>> {
        self.new_line(0).map(|()| self.out)
    }

    /// The value with its tag, if it needs one, and the depth of the values inside it.
    #[inline]
    fn spell<'a>(&mut self, value: &'a Value, depth: Depth) -> Result<(Cow<'a, Value>, Depth)> {
        let Some(depth) = depth else {
            return Ok((Cow::Borrowed(value), None));
        };
        if !tag::needs_no_tag(value) {
            let plain = self.tagger.plain(value, depth)?;
            count(&plain, &mut self.budget)?;
            return Ok((Cow::Owned(plain), None));
        }
        let (values, inner) = match value {
            Value::Array(items) if fits_a_line(value) => (items.len(), limits::deeper(depth)?),
            Value::Array(_) => (0, limits::deeper(depth)?),
            Value::Dictionary(entries) => (entries.len(), limits::deeper(depth)?),
            _ => (0, depth),
        };
        self.budget.spend(1 + values)?;
        Ok((Cow::Borrowed(value), Some(inner)))
    }

    /// Writes from the current column, which in YAML is that of `indent`.
    fn value(&mut self, value: &Value, inner: Depth, indent: usize) -> Result<()> {
        match value {
            Value::Array(items) if !fits_a_line(value) => self.items(items, inner, indent),
            Value::Dictionary(entries) if !fits_a_line(value) => {
                self.entries(entries.iter().map(|it| (&it.0, &it.1)), inner, indent)
            }
            _ => {
                self.inline(value);
                Ok(())
            }
        }
    }

    fn items(&mut self, items: &[Value], depth: Depth, indent: usize) -> Result<()> {
        for (index, item) in items.iter().enumerate() {
            self.begin_entry(index, "[", indent)?;
            if self.syntax == Syntax::Yaml {
                self.put("- ");
            }
            let (item, inner) = self.spell(item, depth)?;
            self.value(&item, inner, indent + 1)?;
        }
        self.close("]", indent)
    }

    fn entries<'a>(
        &mut self,
        entries: impl Iterator<Item = (&'a Value, &'a Value)>,
        depth: Depth,
        indent: usize,
    ) -> Result<()> {
        for (index, (key, value)) in entries.enumerate() {
            self.begin_entry(index, "{", indent)?;
            let (value, inner) = self.spell(value, depth)?;
            match (self.syntax, key) {
                (Syntax::Json, Value::Int(key)) => _ = write!(self.out, "\"#{key}\": "),
                (Syntax::Json, key) => {
                    self.inline(key);
                    self.put(": ");
                }
                (Syntax::Yaml, key) => {
                    self.yaml_key(key, indent)?;
                    match fits_a_line(&value) {
                        true => self.put(" "),
                        false => self.new_line(indent + 1)?,
                    }
                }
            }
            self.value(&value, inner, indent + 1)?;
        }
        self.close("}", indent)
    }

    fn begin_entry(&mut self, index: usize, opener: &str, indent: usize) -> Result<()> {
        match self.syntax {
            Syntax::Json => {
                self.put(if index == 0 { opener } else { "," });
                self.new_line(indent + 1)
            }
            Syntax::Yaml if index > 0 => self.new_line(indent),
            Syntax::Yaml => Ok(()),
        }
    }

    fn close(&mut self, closer: &str, indent: usize) -> Result<()> {
        if self.syntax == Syntax::Json {
            self.new_line(indent)?;
            self.put(closer);
        }
        Ok(())
    }

    fn yaml_key(&mut self, key: &Value, indent: usize) -> Result<()> {
        if key.as_str().map_or(0, str::len) > LONGEST_SIMPLE_KEY {
            self.put("? ");
            self.inline(key);
            self.new_line(indent)?;
        } else {
            self.inline(key);
        }
        self.put(":");
        Ok(())
    }

    fn inline(&mut self, plain: &Value) {
        match plain {
            Value::Bool(flag) => _ = serde_json::to_writer(&mut self.out, flag),
            Value::Int(number) => _ = serde_json::to_writer(&mut self.out, number),
            Value::Float(number) => self.float(*number),
            Value::String(text) => match self.syntax {
                Syntax::Json => _ = serde_json::to_writer(&mut self.out, text.as_str()),
                Syntax::Yaml if needs_no_quotes(text) => self.put(text),
                Syntax::Yaml => self.yaml_quoted(text),
            },
            Value::Array(items) => {
                self.put("[");
                for (index, item) in items.iter().enumerate() {
                    self.put(if index == 0 { "" } else { ", " });
                    self.inline(item);
                }
                self.put("]");
            }
            Value::Dictionary(entries) => {
                self.put("{");
                if let Some((key, content)) = entries.first() {
                    self.inline(key);
                    self.put(": ");
                    self.inline(content);
                }
                self.put("}");
            }
            _ => {
                debug_assert_eq!(*plain, Value::Nil, "only plain values are written");
                self.put("null");
            }
        }
    }

    fn float(&mut self, number: f64) {
        let start = self.out.len();
        _ = serde_json::to_writer(&mut self.out, &number);
        let digits = &self.out[start..];
        // YAML 1.1 takes a number with an exponent for a string, unless it has a point too.
        if self.syntax == Syntax::Yaml
            && !digits.contains(&b'.')
            && let Some(exponent) = digits.iter().position(|byte| *byte == b'e')
        {
            self.out.splice(start + exponent..start + exponent, *b".0");
        }
    }

    fn yaml_quoted(&mut self, text: &str) {
        self.put("\"");
        for character in text.chars() {
            match character {
                '"' => self.put("\\\""),
                '\\' => self.put("\\\\"),
                '\n' => self.put("\\n"),
                '\t' => self.put("\\t"),
                '\0'..' '
                | '\u{7f}'..='\u{9f}'
                | '\u{2028}'
                | '\u{2029}'
                | '\u{feff}'
                | '\u{fffe}'
                | '\u{ffff}' => _ = write!(self.out, "\\u{:04x}", u32::from(character)),
                _ => self.put(character.encode_utf8(&mut [0; 4])),
            }
        }
        self.put("\"");
    }

    fn new_line(&mut self, indent: usize) -> Result<()> {
        let (byte, width) = match self.syntax {
            Syntax::Json => (b'\t', indent),
            Syntax::Yaml => (b' ', indent * 2),
        };
        self.out.push(b'\n');
        self.out.resize(self.out.len() + width, byte);
        limits::check_size(self.out.len())
    }

    fn put(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }
}

/// Whether every YAML reader takes the text for this string, those of YAML 1.1 included.
fn needs_no_quotes(text: &str) -> bool {
    const WORDS: [&str; 9] = ["null", "true", "false", "yes", "no", "y", "n", "on", "off"];
    text.starts_with(|first: char| first.is_ascii_alphabetic() || matches!(first, '_' | '$'))
        && !text.ends_with([' ', '-'])
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || matches!(c, ' ' | '_' | '-' | '.' | '/' | '$'))
        && !WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}
