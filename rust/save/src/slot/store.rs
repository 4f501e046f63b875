//! Reading, writing and deleting a slot.
//!
//! After every single operation here, the slot loads as either the earlier save or the new one.

use std::time::SystemTime;

use super::files::{BACKUPS, Files};
use super::kept::Reason;
use super::rekey::{Keying, Rekeying};
use super::{Expected, Need, SaveFile, Slot};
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
    /// The time of the file on disk.
    pub modified: Option<SystemTime>,
    /// Which backup it is; 0 for the save.
    pub(super) number: usize,
}

impl Slot {
    /// Reads the save or, if that is damaged or missing, the newest whole backup.
    pub fn read(&self, disk: &dyn Disk, expected: Expected, need: Need) -> Result<Found> {
        let found = self
            .existing(disk)
            .and_then(|it| it.read(disk, expected, need));
        match &found {
            Ok(found) if need == Need::Data => self.folder.doubts().note_seen(found.file.bytes()),
            Err(error) if matches!(error.kind(), ErrorKind::Io(_)) => {
                self.folder.doubts().note_fault()
            }
            _ => {}
        }
        found
    }

    /// Makes `bytes` the save, and the earlier save the newest of `backups` backups.
    ///
    /// A file from a newer version is left untouched. A damaged one never pushes out a backup.
    /// It is kept aside, as are the last file of an older version and one with an unknown key.
    pub fn write(
        &self,
        disk: &dyn Disk,
        bytes: &[u8],
        expected: Expected,
        backups: usize,
        keying: Keying<'_>,
    ) -> Result<()> {
        disk::create_folder(disk, self.folder.path())?;
        let _lock = self.folder.lock(disk)?;
        let files = self.find_or_choose(disk)?;
        let earlier = files.earlier(disk, expected)?;
        let rekeying = match keying {
            Keying::Keys(keys) => Rekeying::plan(disk, &files, earlier.as_ref(), expected, keys)?,
            Keying::Planned(rekeying) => rekeying,
        };
        if rekeying.replaces_backups() {
            self.folder.index().refresh(disk, files.folder())?;
        }
        files.remove_leftovers(disk)?;

        // Staged first, so that a full disk changes nothing.
        let new = files.stage_save(disk, bytes)?;
        if earlier.as_ref().is_none_or(|found| found.number > 0) {
            files.keep_damaged(disk)?;
        }
        if let Some(found) = &earlier {
            for reason in Reason::all_for(&files, &found.file, expected, rekeying.is_locked_out()) {
                files.keep(disk, found.file.bytes(), reason)?;
            }
        }
        // The save goes last: as long as it has the old key, the next write does all this again.
        rekeying.apply(disk, &files)?;
        let backups = backups.min(MAX_BACKUPS);
        // Where the save can be left half written, a backup stands in for it meanwhile.
        let copies = backups.max(usize::from(!disk.renames_atomically()));
        if rekeying.replaces_backups() {
            files.restart_backups(disk, earlier.as_ref(), bytes, copies)?;
        } else if let Some(found) = earlier.filter(|found| found.number == 0) {
            files.rotate(disk, found.file.bytes(), copies)?;
        }
        files.doubts().note_seen(bytes);
        let committed = new.commit();
        self.folder.index().insert(&files.name);
        committed?;
        disk::sync_folder(disk, files.folder())?;

        // The save is safe now, and a backup too many does no harm until the next one.
        for number in backups + 1..=MAX_BACKUPS {
            _ = disk.remove(&files.backup(number));
        }
        Ok(())
    }

    /// Removes the save, its backups and the files that were kept aside.
    pub fn delete(&self, disk: &dyn Disk) -> Result<()> {
        self.existing(disk)?;
        let _lock = self.folder.lock(disk)?;
        self.remove(disk, &self.existing(disk)?)
    }

    /// The lock must be held.
    pub(super) fn remove(&self, disk: &dyn Disk, files: &Files<'_>) -> Result<()> {
        files.remove_leftovers(disk)?;
        files.remove_all_kept(disk)?;
        // The save goes last, or a delete that is cut short would bring back an older one.
        files.remove_backups(disk)?;
        disk::sync_folder(disk, files.folder())?;
        disk::remove(disk, &files.save())?;
        self.folder.index().remove(&files.name);
        disk::sync_folder(disk, files.folder())
    }
}

impl Files<'_> {
    pub fn read(&self, disk: &dyn Disk, expected: Expected, need: Need) -> Result<Found> {
        let mut fault = None;
        for number in 0..=MAX_BACKUPS {
            let path = self.backup(number);
            let bytes = disk::read_from(disk, &path);
            let has_backup = || (number + 1..=MAX_BACKUPS).any(|it| disk.is_file(&self.backup(it)));
            let file = bytes.and_then(|bytes| SaveFile::check(bytes, expected, need));
            match file.and_then(|file| file.unless_junk(has_backup)) {
                Ok(file) => {
                    return Ok(Found {
                        file,
                        recovered_from: fault,
                        modified: disk.modified(&path),
                        number,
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

    /// The file that a load would use. An error means that it must not be saved over.
    pub fn earlier(&self, disk: &dyn Disk, expected: Expected) -> Result<Option<Found>> {
        match self.read(disk, expected, Need::Verdict) {
            Err(error) if matches!(error.kind(), ErrorKind::Newer | ErrorKind::Io(_)) => Err(error),
            found => Ok(found.ok()),
        }
    }

    /// Copies the save rather than moving it, so that its name never stands empty.
    fn rotate(&self, disk: &dyn Disk, earlier: &[u8], backups: usize) -> Result<()> {
        if backups == 0 {
            return Ok(());
        }
        let copy = self.stage_copy(disk, &self.backup(1), earlier)?;
        for number in (1..backups).rev() {
            disk::rename(disk, &self.backup(number), &self.backup(number + 1))?;
        }
        copy.commit()
    }

    /// Replaces all backups, which have another key, by a copy of the `new` save.
    fn restart_backups(
        &self,
        disk: &dyn Disk,
        earlier: Option<&Found>,
        new: &[u8],
        backups: usize,
    ) -> Result<()> {
        let copy = (backups > 0).then(|| self.stage_copy(disk, &self.backup(1), new));
        let copy = copy.transpose()?;
        if let Some(found) = earlier.filter(|found| found.number > 0) {
            disk::rename(disk, &self.backup(found.number), &self.save())?;
            disk::sync_folder(disk, self.folder())?;
        }
        self.remove_backups(disk)?;
        copy.map_or(Ok(()), |copy| copy.commit())?;
        disk::sync_folder(disk, self.folder())
    }

    fn remove_backups(&self, disk: &dyn Disk) -> Result<()> {
        (BACKUPS.rev()).try_for_each(|number| disk::remove(disk, &self.backup(number)))
    }
}
