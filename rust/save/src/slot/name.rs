//! The names of slots and of their files. The rules are the same on every system, so that a save
//! made on one can be copied to another.

use std::path::{Path, PathBuf};

use super::MAX_BACKUPS;
use crate::{Error, ErrorKind, Result};

/// Leaves room, within 255 bytes, for the extension and the suffixes of temporary files.
const MAX_NAME_BYTES: usize = 180;
const MAX_EXTENSION_BYTES: usize = 32;

const BACKUP: &str = "bak";
const DAMAGED: &str = "damaged";

/// Where a set of slots is kept.
#[derive(Debug, Clone)]
pub struct Folder {
    pub(super) path: PathBuf,
    extension: String,
}

/// One save file, and its backups.
#[derive(Debug, Clone)]
pub struct Slot {
    pub(super) folder: PathBuf,
    file_name: String,
}

impl Folder {
    /// `extension` may start with a dot.
    pub fn new(path: impl Into<PathBuf>, extension: &str) -> Result<Self> {
        let extension = extension.strip_prefix('.').unwrap_or(extension);
        let is_word = |part: &str| {
            let is_allowed = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
            !part.is_empty() && part.chars().all(is_allowed) && part != DAMAGED
        };
        let is_free = |part| is_word(part) && backup_number(part).is_none();
        if extension.len() > MAX_EXTENSION_BYTES || !extension.split('.').all(is_free) {
            let cause = format!("{extension:?} cannot be the extension; use one such as \"save\"");
            return Err(Error::new(ErrorKind::InvalidParameter, cause));
        }
        Ok(Self {
            path: path.into(),
            extension: extension.to_owned(),
        })
    }

    /// The folder itself.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The slot with this name, which must be a plain file name on every system.
    pub fn slot(&self, name: &str) -> Result<Slot> {
        if let Some(fault) = fault(name) {
            let cause = format!("the slot's name {fault}");
            return Err(Error::new(ErrorKind::InvalidParameter, cause));
        }
        Ok(Slot {
            folder: self.path.clone(),
            file_name: format!("{name}.{}", self.extension),
        })
    }

    /// The name of the slot whose save or backup a file is.
    pub(super) fn slot_of<'a>(&self, file_name: &'a str) -> Option<&'a str> {
        let main = match file_name.rsplit_once('.') {
            Some((main, suffix)) if backup_number(suffix).is_some() => main,
            _ => file_name,
        };
        let name = main.strip_suffix(&self.extension)?.strip_suffix('.')?;
        fault(name).is_none().then_some(name)
    }
}

impl Slot {
    /// The path of the save file.
    pub fn path(&self) -> PathBuf {
        self.folder.join(&self.file_name)
    }

    /// The name of the save file.
    pub fn file_name(&self) -> &str {
        &self.file_name
    }

    /// Backup 1 is the newest.
    pub(super) fn backup(&self, number: usize) -> PathBuf {
        self.folder
            .join(format!("{}.{BACKUP}{number}", self.file_name))
    }

    pub(super) fn damaged(&self) -> PathBuf {
        self.folder.join(format!("{}.{DAMAGED}", self.file_name))
    }

    /// Whether a file is this slot's save or one of its backups.
    pub(super) fn owns(&self, file_name: &str) -> bool {
        file_name.strip_prefix(&self.file_name).is_some_and(|rest| {
            rest.is_empty() || rest.strip_prefix('.').and_then(backup_number).is_some()
        })
    }
}

fn backup_number(suffix: &str) -> Option<usize> {
    let number = suffix.strip_prefix(BACKUP)?.parse().ok()?;
    (1..=MAX_BACKUPS).contains(&number).then_some(number)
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
