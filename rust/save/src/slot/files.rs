//! Which files are a slot's.
//!
//! They are named after the slot, unless another slot got there first with a name that differs
//! only in case. Then they have a tag, so that the two are apart on every system.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::known::Doubts;
use super::name::{self, BACKUP, DAMAGED};
use super::{Folder, MAX_BACKUPS};
use crate::Result;
use crate::disk::{self, Disk, Staged};
use crate::queue::Lane;

/// The numbers that backups can have. Backup 1 is the newest.
pub(super) const BACKUPS: RangeInclusive<usize> = 1..=MAX_BACKUPS;

/// The suffixes of the two temporary files. They are fixed, so that what a crash left is found
/// without listing the folder.
const NEW: &str = "new";
const COPY: &str = "copy";

/// One save, with its backups and the files that are kept aside.
#[derive(Debug, Clone)]
pub struct Slot {
    pub(super) folder: Folder,
    name: String,
}

/// The paths of a slot.
pub(super) struct Files<'a> {
    folder: &'a Folder,
    /// Of the save.
    pub name: String,
}

impl Slot {
    pub(super) fn new(folder: Folder, name: &str) -> Self {
        let name = name.to_owned();
        Self { folder, name }
    }

    /// The folder that it is in.
    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    /// The lane that keeps the work on this slot in order.
    pub fn lane(&self) -> Lane {
        Lane::of(&self.files(&self.name).save())
    }

    /// Whether there is a save or a backup, whole or not.
    pub fn exists(&self, disk: &dyn Disk) -> bool {
        matches!(self.find(disk), Ok(Some(_)))
    }

    /// The name of the save file, or the one that a save would give it now.
    pub fn file_name(&self, disk: &dyn Disk) -> String {
        let files = self.find_or_guess(disk);
        files.unwrap_or_else(|_| self.free_files()).name
    }

    /// The path of [`file_name`](Self::file_name).
    pub fn path(&self, disk: &dyn Disk) -> PathBuf {
        self.folder.path().join(self.file_name(disk))
    }

    /// The slot's files, if it has a save or a backup.
    pub(super) fn find(&self, disk: &dyn Disk) -> Result<Option<Files<'_>>> {
        let stems = name::encodings(&self.name).into_iter();
        let stems = stems.flat_map(|name| [name::tagged(&name), name]);
        let mut candidates: Vec<_> = stems.map(|stem| self.files(&stem)).collect();
        for number in 0..=MAX_BACKUPS {
            for (at, files) in candidates.iter().enumerate() {
                if files.has(disk, number)? {
                    return Ok(Some(candidates.swap_remove(at)));
                }
            }
        }
        Ok(None)
    }

    /// Like [`find`](Self::find), for work that fails without them.
    pub(super) fn existing(&self, disk: &dyn Disk) -> Result<Files<'_>> {
        let missing = || disk::not_found(&self.free_files().save());
        self.find(disk)?.ok_or_else(missing)
    }

    /// The slot's files, or names for them that no system takes for another slot's. The lock must
    /// be held.
    pub(super) fn find_or_choose(&self, disk: &dyn Disk) -> Result<Files<'_>> {
        if let Some(files) = self.find(disk)? {
            return Ok(files);
        }
        self.folder.index().refresh(disk, self.folder.path())?;
        Ok(self.free_files())
    }

    /// Like [`find_or_choose`](Self::find_or_choose), but takes the index as it is. A game that
    /// copies thousands of files to their slots' paths would otherwise list the folder for each.
    pub(super) fn find_or_guess(&self, disk: &dyn Disk) -> Result<Files<'_>> {
        if let Some(files) = self.find(disk)? {
            return Ok(files);
        }
        self.folder.index().list_once(disk, self.folder.path())?;
        Ok(self.free_files())
    }

    fn free_files(&self) -> Files<'_> {
        let plain = self.files(&self.name);
        match self.folder.index().has_namesake(&plain.name) {
            true => self.files(&name::tagged(&self.name)),
            false => plain,
        }
    }

    fn files(&self, stem: &str) -> Files<'_> {
        Files {
            folder: &self.folder,
            name: self.folder.file_name(stem),
        }
    }
}

impl Files<'_> {
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn doubts(&self) -> &Doubts {
        self.folder.doubts()
    }

    pub fn save(&self) -> PathBuf {
        self.folder().join(&self.name)
    }

    /// Number 0 is the save itself.
    pub fn backup(&self, number: usize) -> PathBuf {
        self.folder().join(self.backup_name(number))
    }

    pub fn damaged(&self) -> PathBuf {
        self.folder().join(format!("{}.{DAMAGED}", self.name))
    }

    pub fn kept_folder(&self) -> PathBuf {
        self.folder().join(format!("{}.kept", self.name))
    }

    pub fn has_any(&self, disk: &dyn Disk) -> bool {
        (0..=MAX_BACKUPS).any(|number| disk.is_file(&self.backup(number)))
    }

    pub fn stage_save<'d>(&self, disk: &'d dyn Disk, bytes: &[u8]) -> Result<Staged<'d>> {
        Staged::new(disk, self.temporary(NEW), &self.save(), bytes)
    }

    /// Stages any file of the slot other than the save, one at a time.
    pub fn stage_copy<'d>(
        &self,
        disk: &'d dyn Disk,
        target: &Path,
        bytes: &[u8],
    ) -> Result<Staged<'d>> {
        Staged::new(disk, self.temporary(COPY), target, bytes)
    }

    /// Removes the temporary files of a process that was killed. The lock must be held.
    pub fn remove_leftovers(&self, disk: &dyn Disk) -> Result<()> {
        let random = self.folder.index().take_leftovers(&self.name);
        for name in random {
            // One that will not go is in nobody's way.
            _ = disk::remove(disk, &self.folder().join(name));
        }
        disk::remove(disk, &self.temporary(NEW))?;
        disk::remove(disk, &self.temporary(COPY))
    }

    fn temporary(&self, suffix: &str) -> PathBuf {
        self.folder().join(format!(".{}.{suffix}", self.name))
    }

    fn backup_name(&self, number: usize) -> String {
        match number {
            0 => self.name.clone(),
            _ => format!("{}.{BACKUP}{number}", self.name),
        }
    }

    /// Whether the save or a backup is there under just this name, and not under one like it.
    fn has(&self, disk: &dyn Disk, number: usize) -> Result<bool> {
        let name = self.backup_name(number);
        if !disk.is_file(&self.folder().join(&name)) {
            return Ok(false);
        }
        let swap = |c: char| match c.is_ascii_lowercase() {
            true => c.to_ascii_uppercase(),
            false => c.to_ascii_lowercase(),
        };
        let swapped: String = name.chars().map(swap).collect();
        if !disk.is_file(&self.folder().join(swapped)) {
            return Ok(true);
        }
        // This file system ignores case, so only its list tells how the file is spelled.
        let mut index = self.folder.index();
        if !index.contains(&self.name) {
            match index.has_namesake(&self.name) {
                true => index.refresh(disk, self.folder())?,
                false => index.list(disk, self.folder())?,
            }
        }
        Ok(index.contains(&self.name) || !index.has_namesake(&self.name))
    }
}
