//! What a save holds, and the settings that shape its file.

use super::{packed, plain};
use crate::cipher::Cipher;
use crate::text::Syntax;
use crate::{Result, Value};

/// A game's own way to turn its data into bytes.
///
/// It must keep an object's `id` and each [`Value::Reference`] to it as they are. To wrap a built-in
/// encoding, call [`binary`](crate::binary) or [`text`](crate::text).
pub trait Serializer {
    /// Gives the bytes to store. An error fails the save, and leaves the file as it was.
    fn serialize(&self, data: &Value) -> Result<Vec<u8>>;

    /// Undoes [`serialize`](Self::serialize). The bytes have passed the file's checksum.
    fn deserialize(&self, bytes: &[u8]) -> Result<Value>;
}

/// The built-in ways to turn data into bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    /// See [`text`](crate::text).
    Text(Syntax),
    /// See [`binary`](crate::binary).
    Binary,
}

/// How a save is written.
#[derive(Clone, Copy)]
pub struct Format<'a> {
    /// Of a [`Payload::Value`].
    pub encoding: Encoding,
    /// Whether to compress the data with LZ4.
    pub compressed: bool,
    /// Encrypts the preview and the data.
    pub cipher: Option<&'a dyn Cipher>,
}

/// What can be read from a save without its key.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Header {
    /// The game's own version of its data.
    pub version: i64,
    /// When it was saved, in seconds since 1970 in UTC; 0 if the file does not say.
    pub time: f64,
}

/// What a menu shows of a save.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Preview {
    /// Any small value.
    pub summary: Value,
    /// A PNG file, or nothing.
    pub thumbnail: Vec<u8>,
}

/// The data of a save.
#[derive(Debug, Clone, PartialEq)]
pub enum Payload {
    /// For a built-in [`Encoding`].
    Value(Value),
    /// What a game's own serializer gave.
    Custom {
        /// The serialized data.
        bytes: Vec<u8>,
        /// Whether the data was null, zero or empty. A script that fails gives such a value, so
        /// only then may a script's deserializer give one.
        is_blank: bool,
    },
    /// A file from before the game used Ferrokit, for the game's importers. It is never written.
    Foreign {
        /// The whole file.
        bytes: Vec<u8>,
        /// What it loads as if no importer takes it.
        plain: Result<Value>,
    },
}

/// Everything that goes into a save file.
#[derive(Debug, Clone, PartialEq)]
pub struct Save {
    /// The version and the time.
    pub header: Header,
    /// For a menu.
    pub preview: Preview,
    /// The game's data.
    pub payload: Payload,
}

impl Save {
    /// The bytes of the file: editable text if the format allows it, and otherwise a packed file.
    pub fn encode(&self, format: Format<'_>) -> Result<Vec<u8>> {
        match (&self.payload, format.encoding) {
            (Payload::Value(data), Encoding::Text(syntax))
                if !format.compressed && format.cipher.is_none() =>
            {
                plain::encode(self.header, &self.preview, data, syntax)
            }
            _ => packed::encode(self, format),
        }
    }
}
