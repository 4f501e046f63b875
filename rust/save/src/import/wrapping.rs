//! The parts of the files that `FileAccess.open_encrypted` and `open_compressed` write.

use crate::{Error, Result, limits};

/// A file that is encrypted with AES-256 in CFB mode.
#[derive(Debug)]
pub struct Encrypted<'a> {
    /// The MD5 of the contents.
    pub digest: &'a [u8; 16],
    /// The initialisation vector, and then the ciphertext in whole blocks.
    pub blocks: &'a [u8],
    /// The size of the contents.
    pub size: usize,
}

impl<'a> Encrypted<'a> {
    /// The size of one block.
    pub const BLOCK: usize = 16;

    /// Gives `None` for a file of another kind.
    pub fn parse(file: &'a [u8]) -> Result<Option<Self>> {
        let Some(rest) = file.strip_prefix(b"GDEC") else {
            return Ok(None);
        };
        let parse = || {
            let (digest, rest) = rest.split_first_chunk()?;
            let (size, rest) = rest.split_first_chunk()?;
            let size = usize::try_from(u64::from_le_bytes(*size)).ok()?;
            let padded = size.checked_next_multiple_of(Self::BLOCK)?;
            let blocks = rest.get(..padded.checked_add(Self::BLOCK)?)?;
            Some(Self {
                digest,
                blocks,
                size,
            })
        };
        parse().map(Some).ok_or_else(cut_off)
    }
}

/// A file of blocks that are compressed one by one.
#[derive(Debug)]
pub struct Compressed<'a> {
    /// The number of a `FileAccess.CompressionMode`.
    pub mode: u8,
    /// Each block, with the size of its contents.
    pub blocks: Vec<(&'a [u8], usize)>,
}

impl<'a> Compressed<'a> {
    const BLOCK: usize = 4096;
    /// Godot reads Brotli, which comes after this one, but cannot write it.
    const GZIP: usize = 3;

    /// Gives `None` for a file of another kind.
    pub fn parse(file: &'a [u8]) -> Result<Option<Self>> {
        let Some(mut rest) = file.strip_prefix(b"GCPF") else {
            return Ok(None);
        };
        let (mode, block, size) = (number(&mut rest)?, number(&mut rest)?, number(&mut rest)?);
        if mode > Self::GZIP || block != Self::BLOCK {
            return Err(Error::corrupt("the compressed file is damaged"));
        }
        limits::check_size(size)?;
        let count = size / block + 1;
        let mut table = rest.split_off(..count * 4).ok_or_else(cut_off)?;
        let mut blocks = Vec::with_capacity(count);
        for start in (0..size).step_by(block) {
            let bytes = rest.split_off(..number(&mut table)?).ok_or_else(cut_off)?;
            blocks.push((bytes, block.min(size - start)));
        }
        let mode = mode as u8;
        Ok(Some(Self { mode, blocks }))
    }
}

fn number(rest: &mut &[u8]) -> Result<usize> {
    let (bytes, after) = rest.split_first_chunk().ok_or_else(cut_off)?;
    *rest = after;
    Ok(u32::from_le_bytes(*bytes) as usize)
}

fn cut_off() -> Error {
    Error::corrupt("the file is cut off")
}
