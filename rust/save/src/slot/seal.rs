//! Giving a kept file another key, whatever is in it.
//!
//! A sealed file is an encrypted save with the version -1, whose data is the bytes of another file.

use super::packed::Packed;
use super::{Encoding, Expected, Format, Header, Need, Payload, Preview, Save, SaveFile};
use crate::cipher::Cipher;
use crate::text::Syntax;
use crate::{Error, Result};

/// The cipher that opens a file; `None` for a file without encryption.
pub type Key<'a> = Option<&'a dyn Cipher>;

/// No game has this version.
const SEALED: i64 = -1;

/// Seals may be nested, once for each change of key at which the old key was not at hand.
const MAX_SEALS: usize = 16;

/// Takes the seals off a kept file with any of `keys`, and checks the file inside.
///
/// Gives also the key for that file's own contents. The first key is the game's current one, which
/// must open something: a game with encryption accepts no plain file that a player put there.
pub fn open_kept<'a>(
    mut bytes: Vec<u8>,
    keys: &[Key<'a>],
    expected: Expected,
    need: Need,
) -> Result<(SaveFile, Key<'a>)> {
    let current = keys.first().copied().flatten();
    for seals in 0..MAX_SEALS {
        let file = SaveFile::check(bytes, expected, need)?;
        if seals > 0 && !file.is_encrypted() {
            return Ok((file, None));
        }
        let key = keys.iter().copied().find(|key| opens(&file, *key));
        let key = key.unwrap_or(current);
        if !is_sealed(&file) {
            return Ok((file, key));
        }
        bytes = decrypt(file, key)?;
    }
    Err(Error::corrupt("the file is encrypted too many times over"))
}

pub(super) fn seal(file: &[u8], cipher: &dyn Cipher) -> Result<Vec<u8>> {
    let save = Save {
        header: Header {
            version: SEALED,
            time: 0.0,
        },
        preview: Preview::default(),
        payload: Payload::Custom {
            bytes: file.to_vec(),
            is_blank: false,
        },
    };
    save.encode(Format {
        encoding: Encoding::Binary,
        compressed: false,
        cipher: Some(cipher),
    })
}

/// The file inside a sealed one, or else the same save without its encryption.
pub(super) fn decrypt(file: SaveFile, key: Key<'_>) -> Result<Vec<u8>> {
    if !is_sealed(&file) {
        return file.without_encryption(key);
    }
    match file.data(key)?.0 {
        Payload::Custom { bytes, .. } => Ok(bytes),
        _ => Err(Error::corrupt("the file is malformed")),
    }
}

pub(super) fn opens(file: &SaveFile, key: Key<'_>) -> bool {
    match key {
        None => !file.is_encrypted(),
        Some(_) => file.is_encrypted() && file.preview(key).is_ok(),
    }
}

/// Whether a file, which may be damaged, starts as an encrypted one does.
pub(super) fn looks_encrypted(file: &[u8]) -> bool {
    Packed::starts_as_encrypted(file)
}

/// The file, of any version, unless it is damaged.
pub(super) fn whole(file: &[u8]) -> Option<SaveFile> {
    let any = Expected {
        version: i64::MAX,
        syntax: Syntax::Json,
        imports: false,
    };
    SaveFile::check(file.to_vec(), any, Need::Data).ok()
}

fn is_sealed(file: &SaveFile) -> bool {
    file.is_encrypted() && file.header().version == SEALED
}
