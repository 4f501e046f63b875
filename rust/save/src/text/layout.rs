//! Plain values to text, laid out for people: one entry a line, and a vector on one line.

use std::io::Write;

use super::{Syntax, tag};
use crate::limits::{self, Budget};
use crate::{Result, Value};

/// YAML allows a key of 1024 characters without the `?` form, and an escape takes up to six.
const LONGEST_SIMPLE_KEY: usize = 160;

pub(crate) fn write(plain: &Value, syntax: Syntax) -> Result<Vec<u8>> {
    count(plain, &mut Budget::default())?;
    let mut writer = Writer {
        out: Vec::new(),
        syntax,
    };
    match syntax {
        Syntax::Json => writer.json(plain, 0)?,
        Syntax::Yaml => writer.yaml(plain, 0)?,
    }
    writer.new_line(0)?;
    Ok(writer.out)
}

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

/// Writes to memory, which cannot fail, so the results of `Write` are dropped.
struct Writer {
    out: Vec<u8>,
    syntax: Syntax,
}

impl Writer {
    fn json(&mut self, plain: &Value, indent: usize) -> Result<()> {
        let closer = match plain {
            Value::Array(items) if !fits_a_line(plain) => {
                for (index, item) in items.iter().enumerate() {
                    self.put(if index == 0 { "[" } else { "," });
                    self.new_line(indent + 1)?;
                    self.json(item, indent + 1)?;
                }
                "]"
            }
            Value::Dictionary(entries) if !fits_a_line(plain) => {
                for (index, (key, value)) in entries.iter().enumerate() {
                    self.put(if index == 0 { "{" } else { "," });
                    self.new_line(indent + 1)?;
                    match key {
                        Value::Int(key) => _ = write!(self.out, "\"#{key}\""),
                        key => self.inline(key),
                    }
                    self.put(": ");
                    self.json(value, indent + 1)?;
                }
                "}"
            }
            _ => {
                self.inline(plain);
                return Ok(());
            }
        };
        self.new_line(indent)?;
        self.put(closer);
        Ok(())
    }

    /// Writes from the current column, which is that of `indent`.
    fn yaml(&mut self, plain: &Value, indent: usize) -> Result<()> {
        match plain {
            Value::Array(items) if !fits_a_line(plain) => {
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        self.new_line(indent)?;
                    }
                    self.put("- ");
                    self.yaml(item, indent + 1)?;
                }
            }
            Value::Dictionary(entries) if !fits_a_line(plain) => {
                for (index, (key, value)) in entries.iter().enumerate() {
                    if index > 0 {
                        self.new_line(indent)?;
                    }
                    self.yaml_key(key, indent)?;
                    if fits_a_line(value) {
                        self.put(" ");
                    } else {
                        self.new_line(indent + 1)?;
                    }
                    self.yaml(value, indent + 1)?;
                }
            }
            _ => self.inline(plain),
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
