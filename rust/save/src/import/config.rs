//! The text of a `ConfigFile`.

use std::borrow::Cow;
use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::tokens::{Number, Tokens, is_space};
use crate::limits::{self, Budget};
use crate::{
    Entries, FloatShape, IntShape, Result, Shape, Text, TypedArray, TypedDictionary, Value, text,
};

/// Gives the path of the project's file that has a `uid://` path.
type Uids<'a> = &'a dyn Fn(&str) -> Option<Text>;

/// Reads a dictionary of the sections, each a dictionary of its keys. As in Godot, keys before the
/// first section are in the section `""`, a later key replaces an earlier one, and `null` erases it.
pub fn config_file(file: &[u8], uids: Uids<'_>) -> Result<Value> {
    let text = with_plain_line_ends(text::to_utf8(file)?);
    let mut parser = Parser {
        tokens: Tokens::new(&text),
        budget: Budget::default(),
        uids,
    };
    let (mut sections, mut section) = (Table::<Table<Value>>::default(), Text::default());
    while let Some(first) = parser.tokens.peek() {
        parser.budget.spend(2)?;
        if first == '[' {
            section = parser.section()?;
        } else if let Some(key) = parser.key()? {
            *sections.entry(&section).entry(&key) = parser.value(2)?;
        }
    }
    if sections.entries.is_empty() {
        return Err(parser.tokens.mistake("the file has no key with a value"));
    }
    Ok(sections.finish(|keys| keys.finish(|value| value)))
}

/// Godot writes the line breaks of a string as they are, so an editor changes those too. A file
/// that Godot wrote has a bare LF after each value.
fn with_plain_line_ends(text: Cow<'_, str>) -> Cow<'_, str> {
    match text.contains('\r') && text.matches('\n').count() == text.matches("\r\n").count() {
        true => text.replace("\r\n", "\n").replace('\r', "\n").into(),
        false => text,
    }
}

/// Values by name, in the order in which the names first came.
#[derive(Default)]
struct Table<T> {
    entries: Vec<(Text, T)>,
    indices: HashMap<Text, usize>,
}

impl<T: Default> Table<T> {
    fn entry(&mut self, name: &Text) -> &mut T {
        let index = *self
            .indices
            .entry(name.clone())
            .or_insert(self.entries.len());
        if index == self.entries.len() {
            self.entries.push((name.clone(), T::default()));
        }
        &mut self.entries[index].1
    }

    fn finish(self, value: impl Fn(T) -> Value) -> Value {
        let entries = self.entries.into_iter();
        let entries = entries.map(|(name, it)| (Value::String(name), value(it)));
        Value::Dictionary(entries.filter(|entry| entry.1 != Value::Nil).collect())
    }
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    budget: Budget,
    uids: Uids<'a>,
}

impl<'a> Parser<'a> {
    fn section(&mut self) -> Result<Text> {
        self.tokens.expect('[')?;
        let mut last = '[';
        let name = self.tokens.take_while(|it| {
            let is_escaped = std::mem::replace(&mut last, it) == '\\';
            it != '\n' && (it != ']' || is_escaped)
        });
        if !self.tokens.rest.starts_with(']') {
            return Err(self
                .tokens
                .mistake("the name of the section has no closing ]"));
        }
        self.tokens.expect(']')?;
        Ok(name.trim_matches(|it| it <= ' ').replace("\\]", "]").into())
    }

    /// Reads up to the `=`. Gives `None` for a line that a person meant as a comment.
    fn key(&mut self) -> Result<Option<Text>> {
        if self.tokens.rest.starts_with('"') {
            let key = self.tokens.string()?;
            return self.tokens.expect('=').map(|()| Some(key));
        }
        let start = self.tokens.rest;
        let key = self.tokens.take_while(|it| it != '=' && it != '\n');
        let has_value = self.tokens.rest.starts_with('=');
        if key.starts_with('#') && (!has_value || key.contains(' ')) {
            self.tokens.take_while(|it| it != '\n');
            return Ok(None);
        }
        if !has_value || key.contains('"') {
            self.tokens.rest = start;
            return Err(self
                .tokens
                .mistake("expected a [section], or a key with = and a value"));
        }
        self.tokens.expect('=')?;
        Ok(Some(key.chars().filter(|it| !is_space(*it)).collect()))
    }

    fn value(&mut self, depth: usize) -> Result<Value> {
        match self.tokens.peek() {
            Some('"') => self.tokens.string().map(Value::String),
            Some('&' | '@') => {
                self.tokens.rest = &self.tokens.rest[1..];
                self.tokens.string().map(Value::StringName)
            }
            Some('#') => self.color(),
            Some('[') => self.items(depth).map(Value::Array),
            Some('{') => self.entries(depth).map(Value::Dictionary),
            Some('0'..='9' | '-' | '+' | '.') => self.tokens.number().map(Value::from),
            _ => self.named(depth),
        }
    }

    /// A value that starts with a word.
    fn named(&mut self, depth: usize) -> Result<Value> {
        let start = self.tokens.rest;
        let word = self.tokens.word();
        Ok(match word {
            "true" | "True" | "TRUE" => Value::Bool(true),
            "false" | "False" | "FALSE" => Value::Bool(false),
            "null" | "nil" => Value::Nil,
            "inf" | "inf_neg" | "nan" => {
                self.tokens.rest = start;
                self.tokens.number()?.into()
            }
            // These mean nothing in another run.
            "RID" | "Signal" | "Callable" => self.floats().map(|_| Value::Nil)?,
            "NodePath" => Value::NodePath(self.enclosed(|this| this.tokens.string())?),
            "Resource" => Value::Resource(self.resource()?),
            "Object" => self.object(limits::deeper(depth)?)?,
            "Array" => {
                let [element] = self.types()?;
                let items = self.enclosed(|this| this.items(depth))?;
                Value::TypedArray(Box::new(TypedArray { element, items }))
            }
            "Dictionary" => {
                let [key, value] = self.types()?;
                let entries = self.enclosed(|this| this.entries(depth))?;
                Value::TypedDictionary(Box::new(TypedDictionary {
                    key,
                    value,
                    entries,
                }))
            }
            "PackedByteArray" => Value::Bytes(self.bytes()?),
            "PackedInt64Array" => Value::Int64s(self.integers()?),
            "PackedFloat64Array" => Value::Float64s(self.floats()?.into()),
            "PackedStringArray" => {
                Value::Strings(self.list('(', ')', |this| this.tokens.string())?.into())
            }
            _ => self.shaped(word, start)?,
        })
    }

    /// A vector or the like. `start` is the text from its name on.
    fn shaped(&mut self, name: &str, start: &'a str) -> Result<Value> {
        let (value, fits) = match (FloatShape::from_name(name), IntShape::from_name(name)) {
            (Some(shape), _) => {
                let numbers: Box<_> = self.floats()?.iter().map(|it| *it as f32).collect();
                let fits = shape.fits(numbers.len());
                (Value::Floats(shape, numbers), fits)
            }
            (_, Some(shape)) => {
                let numbers = self.integers()?;
                let fits = shape.fits(numbers.len());
                (Value::Ints(shape, numbers), fits)
            }
            _ => {
                self.tokens.rest = start;
                let cause = "expected a value (text needs straight double quotes)";
                return Err(self.tokens.mistake(cause));
            }
        };
        if fits {
            return Ok(value);
        }
        self.tokens.rest = start;
        Err(self
            .tokens
            .mistake(format_args!("this {name} has the wrong count of numbers")))
    }

    fn color(&mut self) -> Result<Value> {
        self.tokens.expect('#')?;
        let digits = self.tokens.take_while(|it| it.is_ascii_hexdigit());
        let (width, most) = match digits.len() {
            3 | 4 => (1, 15.0),
            6 | 8 => (2, 255.0),
            _ => return Err(self.tokens.mistake("expected a colour such as #ff8000")),
        };
        let channel = |at: usize| {
            let digits = digits.get(at * width..(at + 1) * width);
            let level = digits.and_then(|it| u8::from_str_radix(it, 16).ok());
            level.map_or(1.0, |it| f32::from(it) / most)
        };
        Ok(Value::Floats(
            FloatShape::Color,
            (0..4).map(channel).collect(),
        ))
    }

    fn items(&mut self, depth: usize) -> Result<Vec<Value>> {
        let depth = limits::deeper(depth)?;
        self.list('[', ']', |this| this.value(depth))
    }

    fn entries(&mut self, depth: usize) -> Result<Entries> {
        let depth = limits::deeper(depth)?;
        self.list('{', '}', |this| {
            this.budget.spend(1)?;
            let key = this.value(depth)?;
            this.tokens.expect(':')?;
            Ok((key, this.value(depth)?))
        })
    }

    fn object(&mut self, depth: usize) -> Result<Value> {
        self.tokens.expect('(')?;
        let class = self.tokens.word().into();
        let properties = self.list(',', ')', |this| {
            this.budget.spend(1)?;
            let name = this.tokens.string()?;
            this.tokens.expect(':')?;
            Ok((name, this.value(depth)?))
        })?;
        super::object(class, properties).map_err(|error| self.tokens.place(error))
    }

    /// Godot writes a resource's UID and its path, and goes by the path if it does not know the UID.
    fn resource(&mut self) -> Result<Text> {
        let names = self.list('(', ')', |this| this.tokens.string())?;
        let known = names.iter().find_map(|name| (self.uids)(name));
        let path = names.iter().find(|name| !name.starts_with("uid://"));
        let found = known.or(path.or(names.first()).cloned());
        found.ok_or_else(|| self.tokens.mistake("expected the path of a resource"))
    }

    /// The types of a container. That of a script is its path.
    fn types<const N: usize>(&mut self) -> Result<[Text; N]> {
        let names = self.list('[', ']', |this| match this.tokens.word() {
            "Resource" if this.tokens.peek() == Some('(') => this.resource(),
            // The elements of these are read as null.
            "RID" | "Signal" | "Callable" => Ok("Variant".into()),
            name => Ok(name.into()),
        })?;
        let names = names.try_into();
        names.map_err(|_| self.tokens.mistake("expected the types of a container"))
    }

    fn bytes(&mut self) -> Result<Box<[u8]>> {
        let start = self.tokens.rest;
        if !(self.tokens.skip('(') && self.tokens.peek() == Some('"')) {
            self.tokens.rest = start;
            return self.integers();
        }
        let bytes = BASE64_STANDARD.decode(self.tokens.string()?.as_bytes());
        let bytes = bytes.map_err(|_| self.tokens.mistake("expected Base64"))?;
        self.tokens.expect(')').map(|()| bytes.into())
    }

    fn integers<T: TryFrom<i64>>(&mut self) -> Result<Box<[T]>> {
        let list = self.sequence('(', ')', |this| {
            let number = match this.tokens.number()? {
                Number::Int(number) => T::try_from(number).ok(),
                Number::Float(_) => None,
            };
            number.ok_or_else(|| {
                this.tokens
                    .mistake("expected a whole number that fits its type")
            })
        });
        list.map(Vec::into_boxed_slice)
    }

    fn floats(&mut self) -> Result<Vec<f64>> {
        self.sequence('(', ')', |this| match this.tokens.number()? {
            Number::Int(number) => Ok(number as f64),
            Number::Float(number) => Ok(number),
        })
    }

    fn enclosed<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.tokens.expect('(')?;
        let value = read(self)?;
        self.tokens.expect(')').map(|()| value)
    }

    /// A sequence of things that count as values.
    fn list<T>(
        &mut self,
        opener: char,
        closer: char,
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.sequence(opener, closer, |this| {
            this.budget.spend(1)?;
            read(this)
        })
    }

    /// Things with commas between them, and perhaps one after the last.
    fn sequence<T>(
        &mut self,
        opener: char,
        closer: char,
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.tokens.expect(opener)?;
        let mut list = Vec::new();
        while !self.tokens.skip(closer) {
            // Numbers do not count as values, and can take more room here than in the text.
            limits::check_size(list.len() * size_of::<T>().min(8))?;
            list.push(read(self)?);
            if !self.tokens.skip(',') && self.tokens.peek() != Some(closer) {
                return Err(self.tokens.mistake(format_args!("expected , or {closer}")));
            }
        }
        Ok(list)
    }
}
