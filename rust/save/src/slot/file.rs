//! A save file that was found whole.

use super::packed::Packed;
use super::plain::{self, Plain};
use super::{FORMAT_VERSION, Header, Payload, Preview};
use crate::cipher::Cipher;
use crate::text::{self, Syntax};
use crate::{Error, ErrorKind, Result, Step, Value, import};

/// What the game expects of its files.
#[derive(Debug, Clone, Copy)]
pub struct Expected {
    /// The newest version of the data that it understands.
    pub version: i64,
    /// The syntax to assume for a text that could be either.
    pub syntax: Syntax,
    /// Whether it has importers, so that a file which Ferrokit did not write is a save of version 0.
    pub imports: bool,
}

/// How much of a file will be used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// [`SaveFile::preview`] alone.
    Preview,
    /// [`SaveFile::data`] too.
    Data,
    /// Nothing but the certainty that the data could be read.
    Verdict,
}

/// A file that has passed its checksum or, if it is text, has been parsed.
#[derive(Debug)]
pub struct SaveFile {
    bytes: Vec<u8>,
    body: Body,
}

#[derive(Debug)]
enum Body {
    Plain(Plain),
    Packed(Packed),
    /// With its data as JSON or YAML, or with what is wrong with it as such.
    Foreign(Result<Value>),
}

/// What data was read from.
#[derive(Debug)]
pub struct Source {
    format: u16,
    /// The text, if it was one, to find the line of a value that is refused later.
    text: Option<(Vec<u8>, Syntax)>,
}

impl SaveFile {
    /// Checks a file without its key.
    pub fn check(bytes: Vec<u8>, expected: Expected, need: Need) -> Result<Self> {
        let body = match Packed::check(&bytes)? {
            Some(packed) => Body::Packed(packed),
            None => match Plain::parse(&bytes, expected.syntax, need) {
                Ok(plain) if expected.imports && plain.format == 0 => {
                    Body::Foreign(Ok(plain.data.unwrap_or_default()))
                }
                Err(error)
                    if expected.imports
                        && error.kind() != ErrorKind::Newer
                        && plain::may_be_foreign(&bytes) =>
                {
                    Body::Foreign(Err(error))
                }
                plain => Body::Plain(plain?),
            },
        };
        let file = Self { bytes, body };
        let (version, known) = (file.header().version, expected.version);
        if version > known {
            let cause = format!("it is from a newer game: its version is {version}, not {known}");
            return Err(Error::new(ErrorKind::Newer, cause));
        }
        Ok(file)
    }

    /// The version and the time.
    pub fn header(&self) -> Header {
        match &self.body {
            Body::Plain(plain) => plain.header,
            Body::Packed(packed) => packed.header,
            Body::Foreign(_) => Header::default(),
        }
    }

    /// The file as it is on disk.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The preview, without decrypting or decoding the data.
    pub fn preview(&self, cipher: Option<&dyn Cipher>) -> Result<Preview> {
        let checked = self.check_cipher(cipher);
        match &self.body {
            Body::Plain(plain) => checked.map(|()| plain.preview.clone()),
            Body::Packed(packed) => checked.and_then(|()| packed.preview(&self.bytes, cipher)),
            Body::Foreign(_) => Ok(Preview::default()),
        }
    }

    /// The data. The file must have been checked with [`Need::Data`].
    pub fn data(self, cipher: Option<&dyn Cipher>) -> Result<(Payload, Source)> {
        let checked = self.check_cipher(cipher);
        match self.body {
            // The game's importers decide what they take, whatever its encryption is now.
            Body::Foreign(plain) => {
                let (bytes, plain) = (self.bytes, plain.and_then(|it| checked.map(|()| it)));
                Ok((Payload::Foreign { bytes, plain }, Source::FOREIGN))
            }
            Body::Plain(plain) => {
                checked?;
                let data = plain.data.expect("the file was checked for its data");
                let source = Source {
                    format: plain.format,
                    text: Some((self.bytes, plain.syntax)),
                };
                Ok((Payload::Value(data), source))
            }
            Body::Packed(packed) => {
                checked?;
                let source = Source {
                    format: packed.format,
                    text: None,
                };
                Ok((packed.data(&self.bytes, cipher)?, source))
            }
        }
    }

    pub(super) fn is_foreign(&self) -> bool {
        matches!(self.body, Body::Foreign(_))
    }

    /// Only an importer can tell a game's own format from a damaged save. Ferrokit has written to a
    /// slot that has a backup, so there a file of no known kind is the latter.
    pub(super) fn unless_junk(self, has_backup: impl FnOnce() -> bool) -> Result<Self> {
        match &self.body {
            Body::Foreign(Err(fault)) if has_backup() && !import::is_recognised(&self.bytes) => {
                Err(fault.clone())
            }
            _ => Ok(self),
        }
    }

    pub(super) fn is_encrypted(&self) -> bool {
        matches!(&self.body, Body::Packed(packed) if packed.is_encrypted())
    }

    /// The same save as a file that is not encrypted. Its data is not decoded.
    pub(super) fn without_encryption(self, cipher: Option<&dyn Cipher>) -> Result<Vec<u8>> {
        self.check_cipher(cipher)?;
        match &self.body {
            Body::Plain(_) | Body::Foreign(_) => Ok(self.bytes),
            Body::Packed(packed) => packed.without_encryption(&self.bytes, cipher),
        }
    }

    fn check_cipher(&self, cipher: Option<&dyn Cipher>) -> Result<()> {
        let cause = match (self.is_encrypted(), cipher) {
            (true, None) => "the file is encrypted, but no encryption is set",
            (false, Some(_)) => "the file is not encrypted, but encryption is set",
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::Unauthorized, cause))
    }
}

impl Source {
    /// Of a file that Ferrokit did not write.
    pub const FOREIGN: Self = Self {
        format: 0,
        text: None,
    };

    /// Whether the data has every change to the resources that it holds. Format 1 has only their
    /// paths, and so does not say that they were as in their files.
    pub fn has_resource_changes(&self) -> bool {
        self.format >= 2
    }

    /// Adds the line and the column to an error about a value in the data.
    pub fn place(&self, error: Error) -> Error {
        match &self.text {
            Some((bytes, syntax)) => text::place(error.within(Step::key("data")), bytes, *syntax),
            None => error,
        }
    }
}

/// Whether a file that Ferrokit wrote is all there. It parses nothing, so a file that a person has
/// edited may be whole and still fail this.
pub(crate) fn ends_as_written(file: &[u8]) -> bool {
    let is_ended = |syntax| file.ends_with(plain::ending(syntax).as_bytes());
    Packed::check(file)
        .is_ok_and(|it| it.is_some() || is_ended(Syntax::Json) || is_ended(Syntax::Yaml))
}

pub(super) fn check_format(format: i64) -> Result<u16> {
    if format > FORMAT_VERSION.into() {
        let cause = format!(
            "it is from a newer Ferrokit: its file format is {format}, not {FORMAT_VERSION}"
        );
        Err(Error::new(ErrorKind::Newer, cause))
    } else if format < 1 {
        Err(Error::corrupt(format_args!("{format} is no file format")))
    } else {
        Ok(format as u16)
    }
}
