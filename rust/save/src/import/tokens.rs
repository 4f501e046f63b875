//! The words, numbers and strings of the text that Godot writes for values.

use std::fmt::Display;

use crate::{Error, Result, Text, Value, text};

pub(super) enum Number {
    Int(i64),
    Float(f64),
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        match number {
            Number::Int(number) => Self::Int(number),
            Number::Float(number) => Self::Float(number),
        }
    }
}

/// Godot's own spaces, and those that come with text which is copied from a web page.
pub(super) fn is_space(character: char) -> bool {
    character <= ' ' || character.is_whitespace()
}

/// A place in a text. Spaces and comments before a token are passed over.
pub(super) struct Tokens<'a> {
    text: &'a str,
    pub rest: &'a str,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, rest: text }
    }

    /// An error at the present place.
    pub fn mistake(&self, cause: impl Display) -> Error {
        self.place(Error::corrupt(cause))
    }

    pub fn place(&self, error: Error) -> Error {
        let offset = self.text.len() - self.rest.len();
        error.at(Some(text::of_offset(self.text, offset)))
    }

    /// The first character of the next token.
    pub fn peek(&mut self) -> Option<char> {
        loop {
            self.take_while(is_space);
            if !self.rest.starts_with(';') {
                return self.rest.chars().next();
            }
            self.take_while(|it| it != '\n');
        }
    }

    /// Takes the next token if it is this mark.
    pub fn skip(&mut self, mark: char) -> bool {
        let is_there = self.peek() == Some(mark);
        if is_there {
            self.rest = &self.rest[mark.len_utf8()..];
        }
        is_there
    }

    pub fn expect(&mut self, mark: char) -> Result<()> {
        match self.skip(mark) {
            true => Ok(()),
            false => Err(self.mistake(format_args!("expected {mark}"))),
        }
    }

    pub fn take_while(&mut self, mut is_wanted: impl FnMut(char) -> bool) -> &'a str {
        let end = self.rest.find(|it| !is_wanted(it));
        let (taken, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// A name such as `Vector2`, or nothing.
    pub fn word(&mut self) -> &'a str {
        self.peek();
        self.take_while(|it| it.is_ascii_alphanumeric() || it == '_')
    }

    pub fn number(&mut self) -> Result<Number> {
        self.peek();
        let start = self.rest;
        let digits = self.take_while(|it| it.is_ascii_alphanumeric() || "_.+-".contains(it));
        let number = match digits {
            // Godot adds the point to this one, and cannot read it back itself.
            "inf_neg" | "inf_neg.0" => Some(Number::Float(f64::NEG_INFINITY)),
            _ if digits.bytes().all(|it| it.is_ascii_digit() || it == b'-') => {
                digits.parse().ok().map(Number::Int)
            }
            _ => digits.parse().ok().map(Number::Float),
        };
        number.ok_or_else(|| {
            self.rest = start;
            self.mistake("expected a number that fits 64 bits")
        })
    }

    /// A string in quotes, which may span lines.
    pub fn string(&mut self) -> Result<Text> {
        self.peek();
        let start = self.rest;
        self.expect('"')?;
        let mut string = String::new();
        loop {
            string += self.take_while(|it| it != '"' && it != '\\');
            let mut characters = self.rest.chars();
            let (mark, escaped) = (characters.next(), characters.next());
            match (mark, escaped) {
                (Some('"'), _) => {
                    self.rest = &self.rest[1..];
                    return Ok(string.into());
                }
                (Some(_), Some(escaped)) => {
                    self.rest = characters.as_str();
                    string.push(self.escape(escaped)?);
                }
                _ => {
                    self.rest = start;
                    return Err(self.mistake("this string has no closing quote"));
                }
            }
        }
    }

    fn escape(&mut self, letter: char) -> Result<char> {
        let character = match letter {
            'a' => Some('\x07'),
            'b' => Some('\x08'),
            'f' => Some('\x0c'),
            'n' => Some('\n'),
            'r' => Some('\r'),
            't' => Some('\t'),
            'v' => Some('\x0b'),
            'U' => self.hex(6).and_then(char::from_u32),
            'u' => self.hex(4).and_then(|first| self.pair(first)),
            other => Some(other),
        };
        character
            .ok_or_else(|| self.mistake("this escape is no character (write \\\\ for a backslash)"))
    }

    /// The character that starts with a unit of UTF-16.
    fn pair(&mut self, first: u32) -> Option<char> {
        char::from_u32(first).or_else(|| {
            self.rest = self.rest.strip_prefix("\\u")?;
            char::decode_utf16([first as u16, self.hex(4)? as u16])
                .next()?
                .ok()
        })
    }

    fn hex(&mut self, length: usize) -> Option<u32> {
        let (digits, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        u32::from_str_radix(digits, 16).ok()
    }
}
