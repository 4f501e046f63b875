//! The encodings in which editors save text.

use std::borrow::Cow;

use super::position;
use crate::{Error, Result, limits};

/// The text of a file in UTF-8, or in UTF-16 with a byte-order mark. The mark is left out.
pub(crate) fn to_utf8(bytes: &[u8]) -> Result<Cow<'_, str>> {
    limits::check_size(bytes.len())?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let (cause, at) = match text.find('\0') {
        // A crash can leave zeros in a file. UTF-16 without a mark has them too.
        Some(at) => ("the text holds a zero byte", Some(at)),
        None if is_malformed => (
            "the text is neither UTF-8 nor UTF-16",
            text.find(char::REPLACEMENT_CHARACTER),
        ),
        None => return Ok(text),
    };
    let error = Error::corrupt(format_args!("{cause} (if it was edited, save it as UTF-8)"));
    Err(error.at(at.map(|at| position::of_offset(&text, at))))
}
