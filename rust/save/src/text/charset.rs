//! The encodings in which editors save text.

use std::borrow::Cow;

use super::position;
use crate::{Error, Result, limits};

/// The text of a file in UTF-8 or UTF-16, without its byte-order mark.
pub(crate) fn to_utf8(bytes: &[u8]) -> Result<Cow<'_, str>> {
    limits::check_size(bytes.len())?;
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        // Both formats start with an ASCII character, which gives away UTF-16 without a mark.
        [1..0x80, 0, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0, 1..0x80, ..] => utf16(bytes, u16::from_be_bytes)?,
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => utf8(rest)?,
    };
    // A crash can leave zeros in a file, and the YAML parser would take one for the end.
    match text.find('\0') {
        Some(at) => Err(after(&text[..at], "the text holds a zero byte")),
        None => Ok(text),
    }
}

fn utf8(bytes: &[u8]) -> Result<Cow<'_, str>> {
    str::from_utf8(bytes).map(Cow::Borrowed).map_err(|error| {
        let before = String::from_utf8_lossy(&bytes[..error.valid_up_to()]);
        after(&before, NOT_UNICODE)
    })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'_, str>> {
    let (units, odd_byte) = bytes.as_chunks();
    let mut text = String::with_capacity(units.len());
    for character in char::decode_utf16(units.iter().copied().map(unit)) {
        text.push(character.map_err(|_| after(&text, NOT_UNICODE))?);
    }
    match odd_byte {
        [] => Ok(Cow::Owned(text)),
        _ => Err(after(&text, NOT_UNICODE)),
    }
}

const NOT_UNICODE: &str =
    "the text is neither UTF-8 nor UTF-16 (if it was edited, save it as UTF-8)";

fn after(before: &str, cause: &str) -> Error {
    Error::corrupt(cause).at(Some(position::of_offset(before, before.len())))
}
