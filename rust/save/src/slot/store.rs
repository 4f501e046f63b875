//! Writing, finding and deleting a slot's files.
//!
//! After every single operation here, the slot loads as either the earlier save or the new one.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use super::{Expected, Folder, Need, SaveFile, Slot};
use crate::disk::{self, Disk};
use crate::{Error, ErrorKind, Result};

/// The most backups that a slot can keep.
pub const MAX_BACKUPS: usize = 16;

/// The newest whole file of a slot.
#[derive(Debug)]
pub struct Found {
    /// The save, or a backup.
    pub file: SaveFile,
    /// What is wrong with the save, if `file` is a backup.
    pub recovered_from: Option<Error>,
}

impl Folder {
    /// The names of the slots that have a save or a backup, sorted.
    pub fn list(&self, disk: &impl Disk) -> Result<Vec<String>> {
        let files = disk.list(&self.path).map_err(failed("list", &self.path))?;
        let names: BTreeSet<_> = files.iter().filter_map(|file| self.slot_of(file)).collect();
        Ok(names.into_iter().map(str::to_owned).collect())
    }
}

impl Slot {
    /// Whether there is a save or a backup, whole or not.
    pub fn exists(&self) -> bool {
        self.path().is_file() || (1..=MAX_BACKUPS).any(|number| self.backup(number).is_file())
    }

    /// Reads the save or, if that is damaged or missing, the newest whole backup.
    pub fn read(&self, disk: &impl Disk, expected: Expected, need: Need) -> Result<Found> {
        let read = |path: &Path| SaveFile::check(disk::read_from(disk, path)?, expected, need);
        let mut fault = None;
        let backups = (1..=MAX_BACKUPS).map(|number| self.backup(number));
        for path in std::iter::once(self.path()).chain(backups) {
            match read(&path) {
                Ok(file) => {
                    return Ok(Found {
                        file,
                        recovered_from: fault,
                    });
                }
                Err(error) if matches!(error.kind(), ErrorKind::Corrupt | ErrorKind::NotFound) => {
                    fault.get_or_insert(error);
                }
                // Loading something older would hide a file that may be fine.
                Err(error) => return Err(error),
            }
        }
        Err(fault.expect("the save itself was tried"))
    }

    /// Makes `bytes` the save, and the earlier save the newest of `backups` backups.
    ///
    /// A file from a newer version is left untouched. One that cannot be loaded never pushes out
    /// a backup: it is kept aside, since a person may be able to mend it.
    pub fn write(
        &self,
        disk: &impl Disk,
        bytes: &[u8],
        expected: Expected,
        backups: usize,
    ) -> Result<()> {
        let (folder, path) = (&self.folder, self.path());
        disk.create_folder(folder)
            .map_err(failed("create", folder))?;
        let _lock = disk.lock(folder).map_err(failed("lock", folder))?;
        let earlier = match self.read(disk, expected, Need::Verdict) {
            Ok(found) => found.recovered_from.is_none().then_some(found.file),
            Err(error) if matches!(error.kind(), ErrorKind::Newer | ErrorKind::Io(_)) => {
                return Err(error);
            }
            Err(_) => None,
        };
        self.remove_leftovers(disk)?;

        // Staged first, so that a full disk changes nothing.
        let new = disk.stage(&path, bytes).map_err(failed("write", &path))?;
        match earlier {
            Some(file) => self.rotate(disk, file.bytes(), backups.min(MAX_BACKUPS))?,
            None => {
                if_present(disk.rename(&path, &self.damaged())).map_err(failed("move", &path))?
            }
        }
        disk.commit(new).map_err(failed("replace", &path))?;

        // The save is safe now, and a backup too many does no harm until the next one.
        for number in backups + 1..=MAX_BACKUPS {
            _ = disk.remove(&self.backup(number));
        }
        Ok(())
    }

    /// Removes the save and its backups.
    pub fn delete(&self, disk: &impl Disk) -> Result<()> {
        let folder = &self.folder;
        if !self.exists() {
            let cause = format!("there is no file {}", self.path().display());
            return Err(Error::new(ErrorKind::NotFound, cause));
        }
        let _lock = disk.lock(folder).map_err(failed("lock", folder))?;
        let remove = |path: &Path| if_present(disk.remove(path)).map_err(failed("delete", path));
        let sync = || disk.sync_folder(folder).map_err(failed("flush", folder));
        self.remove_leftovers(disk)?;
        remove(&self.damaged())?;
        // The save goes last, or a delete that is cut short would bring back an older one.
        for number in (1..=MAX_BACKUPS).rev() {
            remove(&self.backup(number))?;
        }
        sync()?;
        remove(&self.path())?;
        sync()
    }

    /// Copies the save rather than moving it, so that its name never stands empty.
    fn rotate(&self, disk: &impl Disk, earlier: &[u8], backups: usize) -> Result<()> {
        if backups == 0 {
            return Ok(());
        }
        let newest = self.backup(1);
        let copy = disk
            .stage(&newest, earlier)
            .map_err(failed("write", &newest))?;
        for number in (1..backups).rev() {
            let from = self.backup(number);
            let moved = disk.rename(&from, &self.backup(number + 1));
            if_present(moved).map_err(failed("move", &from))?;
        }
        disk.commit(copy).map_err(failed("replace", &newest))
    }

    /// Removes the temporary files of a process that was killed. The lock must be held.
    fn remove_leftovers(&self, disk: &impl Disk) -> Result<()> {
        let names = disk
            .list(&self.folder)
            .map_err(failed("list", &self.folder))?;
        for name in names {
            if disk::is_staged(&name, |target| self.owns(target)) {
                // One that will not go is in nobody's way.
                _ = disk.remove(&self.folder.join(name));
            }
        }
        Ok(())
    }
}

fn if_present(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

fn failed(action: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::io(action, path, &error)
}
