//! Copying a slot's save to another slot, and moving the whole slot there.
//!
//! After every single operation here, one of the two slots loads as that save.

use std::io;

use super::files::{BACKUPS, Files};
use super::{Expected, Found, Keying, Need, Slot};
use crate::disk::{self, Disk};
use crate::{Error, ErrorKind, Result};

impl Slot {
    /// Makes the file that this slot loads the save of `to`, as [`write`](Self::write) does. That
    /// file must have the current key, which the caller has checked if the keying is planned.
    pub fn copy(
        &self,
        disk: &dyn Disk,
        to: &Self,
        expected: Expected,
        backups: usize,
        keying: Keying<'_>,
    ) -> Result<Found> {
        let found = self.read(disk, expected, Need::Verdict)?;
        if let Keying::Keys(keys) = &keying {
            found.file.preview(keys.current)?;
        }
        let is_there = |files: Files<'_>| {
            disk::read_from(disk, &files.save()).is_ok_and(|it| it == found.file.bytes())
        };
        // Repeating a copy that was cut short must not push the target's earlier save out.
        if !self.is(disk, to)? && !to.find(disk)?.is_some_and(is_there) {
            to.write(disk, found.file.bytes(), expected, backups, keying)?;
        }
        Ok(found)
    }

    /// Like [`copy`](Self::copy), and then removes this slot. Its kept files go along, and so do its
    /// backups unless `to` has its own.
    pub fn rename(
        &self,
        disk: &dyn Disk,
        to: &Self,
        expected: Expected,
        backups: usize,
        keying: Keying<'_>,
    ) -> Result<()> {
        let found = self.copy(disk, to, expected, backups, keying)?;
        if self.is(disk, to)? {
            return Ok(());
        }
        let _lock = self.folder.lock(disk)?;
        let (source, target) = (self.existing(disk)?, to.existing(disk)?);
        if source.read(disk, expected, Need::Verdict)?.file.bytes() != found.file.bytes() {
            let cause = "another program has saved the slot meanwhile";
            return Err(Error::new(
                ErrorKind::Io(io::ErrorKind::ResourceBusy),
                cause,
            ));
        }
        target.remove_leftovers(disk)?;
        if found.number > 0 {
            source.keep_damaged(disk)?;
        }
        for kept in source.all_kept(disk)?.iter().rev() {
            target.keep(disk, &kept.read(disk)?, kept.reason)?;
        }
        if !BACKUPS
            .into_iter()
            .any(|it| disk.is_file(&target.backup(it)))
        {
            for (number, older) in BACKUPS.zip(BACKUPS.skip(found.number)).take(backups) {
                disk::rename(disk, &source.backup(older), &target.backup(number))?;
            }
        }
        self.remove(disk, &source)
    }

    /// Two names are one slot if they only encode their accents in other ways.
    fn is(&self, disk: &dyn Disk, other: &Self) -> Result<bool> {
        let own = self.existing(disk)?.name;
        Ok(other.find(disk)?.is_some_and(|it| it.name == own))
    }
}
