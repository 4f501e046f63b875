//! Which names a folder holds, so that a new slot need not list the folder to find a free one.
//!
//! The list is made once and then follows this process's own changes. It is made again when the
//! folder's time shows that something else has changed it.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::SystemTime;

use super::name;
use crate::Result;
use crate::disk::{self, Disk};

/// The length of the random end of the temporary files that Ferrokit 0.1 wrote.
const RANDOM_SUFFIX: usize = 6;

#[derive(Debug, Default)]
pub(super) struct Index {
    /// For each save, the hashes of its folded and of its exact name.
    saves: BTreeSet<(u64, u64)>,
    /// Hidden files with a random suffix, which may be what a crash left of a write.
    leftovers: Vec<String>,
    is_listed: bool,
    /// The folder's time when it held just these names.
    time: Option<SystemTime>,
}

impl Index {
    /// Lists the folder, unless that has ever been done.
    pub fn list_once(&mut self, disk: &dyn Disk, folder: &Path) -> Result<()> {
        match self.is_listed {
            true => Ok(()),
            false => self.list(disk, folder),
        }
    }

    /// Lists the folder, unless it is as this process left it.
    pub fn refresh(&mut self, disk: &dyn Disk, folder: &Path) -> Result<()> {
        match self.is_listed && self.time == disk.modified(folder) {
            true => Ok(()),
            false => self.list(disk, folder),
        }
    }

    pub fn list(&mut self, disk: &dyn Disk, folder: &Path) -> Result<()> {
        let time = disk.modified(folder);
        let files = disk::list(disk, folder)?.into_iter();
        let (mut hidden, shown): (Vec<_>, Vec<_>) = files.partition(|file| file.starts_with('.'));
        hidden.retain(|file| target_of(file).is_some());
        *self = Self {
            saves: shown.iter().map(|file| key(name::save_of(file))).collect(),
            leftovers: hidden,
            is_listed: true,
            time,
        };
        Ok(())
    }

    /// Records that the change of the folder's time from `before` to `after` was this process's.
    pub fn follow(&mut self, before: Option<SystemTime>, after: Option<SystemTime>) {
        if self.time == before {
            self.time = after;
        }
    }

    pub fn insert(&mut self, save: &str) {
        self.saves.insert(key(save));
    }

    pub fn remove(&mut self, save: &str) {
        self.saves.remove(&key(save));
    }

    pub fn contains(&self, save: &str) -> bool {
        self.saves.contains(&key(save))
    }

    /// Whether a save has another name that some system would take for this one.
    pub fn has_namesake(&self, save: &str) -> bool {
        let (folded, exact) = key(save);
        let mut alike = self.saves.range((folded, 0)..=(folded, u64::MAX));
        alike.any(|other| other.1 != exact)
    }

    /// Gives, and forgets, the temporary files with a random name that were made for a save.
    pub fn take_leftovers(&mut self, save: &str) -> Vec<String> {
        let is_for_it = |file: &mut String| target_of(file).map(name::save_of) == Some(save);
        self.leftovers.extract_if(.., is_for_it).collect()
    }
}

fn target_of(temporary: &str) -> Option<&str> {
    let (target, suffix) = temporary.strip_prefix('.')?.rsplit_once('.')?;
    (suffix.len() == RANDOM_SUFFIX).then_some(target)
}

fn key(save: &str) -> (u64, u64) {
    let hash = |text: &str| {
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        hasher.finish()
    };
    (hash(&name::fold(save)), hash(save))
}
