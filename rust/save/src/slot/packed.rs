//! The save file for binary, compressed or encrypted data: a header, two sections and a checksum.

use std::borrow::Cow;
use std::ops::Range;

use super::file::check_format;
use super::{Encoding, FORMAT_VERSION, Format, Header, Payload, Preview, Save};
use crate::cipher::{self, Cipher};
use crate::text::{self, Syntax};
use crate::{Error, ErrorKind, Result, Value, binary, limits};

/// No text starts like this, even with one bit flipped.
const MAGIC: &[u8; 8] = b"\x89FKS\r\n\x1a\n";
const HEADER_SIZE: usize = 28;
const FLAGS_AT: usize = 11;

const JSON: u8 = 0;
const YAML: u8 = 1;
const BINARY: u8 = 2;
const CUSTOM: u8 = 3;

const COMPRESSED: u8 = 1;
const ENCRYPTED: u8 = 2;
const BLANK: u8 = 4;

const PREVIEW_SECTION: u8 = b'P';
const DATA_SECTION: u8 = b'D';

#[derive(Debug)]
pub(super) struct Packed {
    pub format: u16,
    pub header: Header,
    encoding: u8,
    flags: u8,
    preview: Range<usize>,
    data: Range<usize>,
}

pub(super) fn encode(save: &Save, format: Format<'_>) -> Result<Vec<u8>> {
    let (encoding, mut data) = match (&save.payload, format.encoding) {
        (Payload::Custom { bytes, .. }, _) => (CUSTOM, Cow::from(bytes)),
        (Payload::Foreign { .. }, _) => {
            return Err(Error::invalid_data("a game's old file is only read"));
        }
        (Payload::Value(data), Encoding::Binary) => (BINARY, binary::encode(data)?.into()),
        (Payload::Value(data), Encoding::Text(syntax)) => {
            let code = if syntax == Syntax::Json { JSON } else { YAML };
            (code, text::encode(data, syntax)?.into())
        }
    };
    limits::check_size(data.len())?;
    if format.compressed {
        data = lz4_flex::compress_prepend_size(&data).into();
    }
    let is_blank = matches!(save.payload, Payload::Custom { is_blank: true, .. });
    let flags = (COMPRESSED * u8::from(format.compressed))
        | (ENCRYPTED * u8::from(format.cipher.is_some()))
        | (BLANK * u8::from(is_blank));
    let header = [
        &MAGIC[..],
        &FORMAT_VERSION.to_le_bytes(),
        &[encoding, flags],
        &save.header.version.to_le_bytes(),
        &save.header.time.to_le_bytes(),
    ]
    .concat();

    let mut preview = Cow::from(encode_preview(&save.preview)?);
    if let Some(cipher) = format.cipher {
        let sealed = seal(cipher, &header, PREVIEW_SECTION, &preview)?;
        // The small section shows, before the last good save is replaced, that the cipher works.
        if unseal(cipher, &header, PREVIEW_SECTION, &sealed)
            .ok()
            .as_deref()
            != Some(&preview)
        {
            let cause = "the encryption cannot decrypt what it has encrypted";
            return Err(Error::new(ErrorKind::Plugin, cause));
        }
        preview = sealed.into();
        data = seal(cipher, &header, DATA_SECTION, &data)?.into();
    }

    assemble(&header, &preview, &data)
}

fn assemble(header: &[u8], preview: &[u8], data: &[u8]) -> Result<Vec<u8>> {
    let size = header.len() + 4 + preview.len() + data.len() + 4;
    limits::check_size(size)?;
    let mut file = Vec::with_capacity(size);
    for part in [header, &length(preview), preview, data] {
        file.extend_from_slice(part);
    }
    file.extend(crc32fast::hash(&file).to_le_bytes());
    Ok(file)
}

impl Packed {
    /// `None` means that the file is not of this kind.
    pub fn check(file: &[u8]) -> Result<Option<Self>> {
        if !file.starts_with(MAGIC) {
            return Ok(None);
        }
        // The checksum comes before the format, so that damage is never taken for a newer file.
        let mut rest = match file[MAGIC.len()..].split_last_chunk() {
            Some((rest, sum)) if crc32fast::hash(&file[..file.len() - 4]).to_le_bytes() == *sum => {
                rest
            }
            _ => return Err(Error::corrupt("the file is damaged: its checksum is wrong")),
        };
        let format = check_format(u16::from_le_bytes(field(&mut rest)?).into())?;
        let [encoding, flags] = field(&mut rest)?;
        let header = Header {
            version: i64::from_le_bytes(field(&mut rest)?),
            time: f64::from_le_bytes(field(&mut rest)?),
        };
        let preview_size = u32::from_le_bytes(field(&mut rest)?) as usize;
        if preview_size > rest.len() || encoding > CUSTOM || flags > COMPRESSED | ENCRYPTED | BLANK
        {
            return Err(malformed());
        }
        let start = HEADER_SIZE + 4;
        Ok(Some(Self {
            format,
            header,
            encoding,
            flags,
            preview: start..start + preview_size,
            data: start + preview_size..start + rest.len(),
        }))
    }

    pub fn is_encrypted(&self) -> bool {
        self.flags & ENCRYPTED != 0
    }

    pub fn starts_as_encrypted(file: &[u8]) -> bool {
        file.starts_with(MAGIC) && file.get(FLAGS_AT).is_some_and(|it| it & ENCRYPTED != 0)
    }

    pub fn without_encryption(&self, file: &[u8], cipher: Option<&dyn Cipher>) -> Result<Vec<u8>> {
        let mut header = file[..HEADER_SIZE].to_vec();
        header[FLAGS_AT] &= !ENCRYPTED;
        let preview = section(file, &self.preview, PREVIEW_SECTION, cipher)?;
        let data = section(file, &self.data, DATA_SECTION, cipher)?;
        assemble(&header, &preview, &data)
    }

    pub fn preview(&self, file: &[u8], cipher: Option<&dyn Cipher>) -> Result<Preview> {
        let section = section(file, &self.preview, PREVIEW_SECTION, cipher)?;
        let mut rest = section.as_ref();
        let size = u32::from_le_bytes(field(&mut rest)?) as usize;
        let (thumbnail, summary) = rest.split_at_checked(size).ok_or_else(malformed)?;
        Ok(Preview {
            summary: binary::decode(summary)?,
            thumbnail: thumbnail.to_vec(),
        })
    }

    pub fn data(&self, file: &[u8], cipher: Option<&dyn Cipher>) -> Result<Payload> {
        let mut bytes = section(file, &self.data, DATA_SECTION, cipher)?;
        if self.flags & COMPRESSED != 0 {
            bytes = decompress(&bytes)?.into();
        }
        let value: Value = match self.encoding {
            JSON => text::decode(&bytes, Syntax::Json)?,
            YAML => text::decode(&bytes, Syntax::Yaml)?,
            BINARY => binary::decode(&bytes)?,
            _ => {
                return Ok(Payload::Custom {
                    bytes: bytes.into_owned(),
                    is_blank: self.flags & BLANK != 0,
                });
            }
        };
        Ok(Payload::Value(value))
    }
}

fn encode_preview(preview: &Preview) -> Result<Vec<u8>> {
    let summary = binary::encode(&preview.summary)?;
    Ok([
        &length(&preview.thumbnail)[..],
        &preview.thumbnail,
        &summary,
    ]
    .concat())
}

fn decompress(mut bytes: &[u8]) -> Result<Vec<u8>> {
    let size = u32::from_le_bytes(field(&mut bytes)?) as usize;
    limits::check_size(size)?;
    let expanded = lz4_flex::decompress(bytes, size).ok();
    expanded
        .filter(|all| all.len() == size)
        .ok_or_else(malformed)
}

fn section<'a>(
    file: &'a [u8],
    range: &Range<usize>,
    id: u8,
    cipher: Option<&dyn Cipher>,
) -> Result<Cow<'a, [u8]>> {
    let bytes = &file[range.clone()];
    match cipher {
        Some(cipher) => unseal(cipher, &file[..HEADER_SIZE], id, bytes).map(Cow::Owned),
        None => Ok(bytes.into()),
    }
}

/// Encrypts a copy of the header with the content, so that any cipher vouches for the header too.
fn seal(cipher: &dyn Cipher, header: &[u8], id: u8, content: &[u8]) -> Result<Vec<u8>> {
    cipher.encrypt([header, &[id], &length(content), content].concat())
}

fn unseal(cipher: &dyn Cipher, header: &[u8], id: u8, sealed: &[u8]) -> Result<Vec<u8>> {
    let mut plain = cipher.decrypt(sealed.to_vec())?;
    let rest = plain.strip_prefix(header);
    let rest = rest.and_then(|rest| rest.strip_prefix(&[id])?.split_first_chunk());
    let size = rest
        .map(|(size, content)| (u32::from_le_bytes(*size) as usize, content.len()))
        .and_then(|(size, available)| (size <= available).then_some(size))
        .ok_or_else(cipher::wrong_key)?;
    plain.drain(..HEADER_SIZE + 5);
    plain.truncate(size);
    Ok(plain)
}

/// A length that does not fit is past the size limit, which refuses the file afterwards.
fn length(bytes: &[u8]) -> [u8; 4] {
    (bytes.len() as u32).to_le_bytes()
}

fn field<const N: usize>(rest: &mut &[u8]) -> Result<[u8; N]> {
    let (field, after) = rest.split_first_chunk().ok_or_else(malformed)?;
    *rest = after;
    Ok(*field)
}

fn malformed() -> Error {
    Error::corrupt("the file is malformed")
}
