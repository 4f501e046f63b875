//! The names of slots and of their files. The rules are the same on every system, so that a folder
//! of saves made on one can be copied to another.

use unicode_normalization::UnicodeNormalization;

use super::MAX_BACKUPS;
use crate::{Error, ErrorKind, Result};

/// Leaves room, within 255 bytes, for a tag, the extension and the suffixes.
const MAX_NAME_BYTES: usize = 180;
const MAX_EXTENSION_BYTES: usize = 32;

pub(super) const BACKUP: &str = "bak";
pub(super) const DAMAGED: &str = "damaged";

/// Gives the same text for any two names that Windows or macOS takes for one file. It also joins a
/// few that they tell apart, which does no harm.
pub(crate) fn fold(name: &str) -> String {
    if name.is_ascii() {
        return name.to_ascii_uppercase();
    }
    let is_ignored_by_hfs = |c: &char| matches!(u32::from(*c), 0x200c..=0x200f | 0x202a..=0x202e | 0x206a..=0x206f | 0xfeff);
    let letters = name.nfd().filter(|c| !is_ignored_by_hfs(c));
    let capitals = letters
        .flat_map(char::to_lowercase)
        .flat_map(char::to_uppercase);
    capitals.nfd().collect()
}

/// The name itself, and the other ways in which keyboards and systems encode its accents.
pub(super) fn encodings(name: &str) -> Vec<String> {
    let mut all = vec![name.to_owned()];
    if !name.is_ascii() {
        let normal: [String; 2] = [name.nfc().collect(), name.nfd().collect()];
        all.extend(normal.into_iter().filter(|form| form != name));
        all.dedup();
    }
    all
}

/// What stands for a slot in the names of its files, if another slot's name differs only in case.
/// The tag is a checksum of the name, which tells it from a part that a game chose.
pub(super) fn tagged(name: &str) -> String {
    let normal: String = name.nfc().collect();
    format!("{name}~{:08x}", crc32fast::hash(normal.as_bytes()))
}

fn untagged(stem: &str) -> &str {
    match stem.rsplit_once('~') {
        Some((name, _)) if tagged(name) == stem => name,
        _ => stem,
    }
}

/// The name of the save whose backup a file is, or else the file's own name.
pub(super) fn save_of(file_name: &str) -> &str {
    match file_name.rsplit_once('.') {
        Some((save, suffix)) if is_backup(suffix) => save,
        _ => file_name,
    }
}

/// The name of the slot whose save or backup a file is.
pub(super) fn slot_of<'a>(file_name: &'a str, extension: &str) -> Option<&'a str> {
    let stem = save_of(file_name).strip_suffix(extension)?;
    Some(untagged(stem.strip_suffix('.')?)).filter(|name| fault(name).is_none())
}

pub(super) fn check_slot(name: &str) -> Result<()> {
    fault(name).map_or(Ok(()), |fault| {
        let cause = format!("the slot's name {fault}");
        Err(Error::new(ErrorKind::InvalidParameter, cause))
    })
}

/// Gives the extension without the dot that it may start with.
pub(super) fn check_extension(extension: &str) -> Result<&str> {
    let extension = extension.strip_prefix('.').unwrap_or(extension);
    let is_word = |part: &str| {
        let is_allowed = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
        !part.is_empty() && part.chars().all(is_allowed)
    };
    let is_free = |part| is_word(part) && part != DAMAGED && !is_backup(part);
    if extension.len() > MAX_EXTENSION_BYTES || !extension.split('.').all(is_free) {
        let cause = format!("{extension:?} cannot be the extension; use one such as \"save\"");
        return Err(Error::new(ErrorKind::InvalidParameter, cause));
    }
    Ok(extension)
}

fn is_backup(suffix: &str) -> bool {
    let number = suffix.strip_prefix(BACKUP).and_then(|it| it.parse().ok());
    number.is_some_and(|number| (1..=MAX_BACKUPS).contains(&number))
}

fn fault(name: &str) -> Option<&'static str> {
    Some(if name.is_empty() {
        "is empty"
    } else if name.len() > MAX_NAME_BYTES {
        "is longer than 180 bytes"
    } else if name.contains(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c)) {
        r#"must be a plain file name, without control characters or any of / \ : * ? " < > |"#
    } else if name.starts_with(['.', ' ']) || name.ends_with(['.', ' ']) {
        "starts or ends with a dot or a space"
    } else if is_device(name) {
        "is one that Windows reserves for a device"
    } else if untagged(name) != name {
        "is that of another slot's file"
    } else {
        return None;
    })
}

fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default();
    let stem = stem.trim_end().to_ascii_uppercase();
    match stem.strip_prefix("COM").or(stem.strip_prefix("LPT")) {
        Some(number) => number
            .parse()
            .is_ok_and(|c: char| "0123456789¹²³".contains(c)),
        None => ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&stem.as_str()),
    }
}
