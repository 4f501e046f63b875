//! What a write does when the slot's earlier files have another key than the new save.
//!
//! If the game has had the earlier save open, it is changing its encryption, and nothing may stay
//! readable the old way: the backups are replaced, and the kept files get the new key. If it has
//! not, its password may be a wrong one, under which nothing must be locked away: the earlier save
//! is kept as it is. Files without encryption get the new key either way.

use std::collections::HashMap;

use super::files::Files;
use super::kept::Reason;
use super::known::Fingerprint;
use super::seal::{self, Key};
use super::{Expected, Found, Slot};
use crate::disk::{self, Disk};
use crate::{ErrorKind, Result};

/// The keys that a game has shown to have.
#[derive(Clone, Copy)]
pub struct Keys<'a> {
    /// That of the new save.
    pub current: Key<'a>,
    /// Those that it has lately used in this folder.
    pub former: &'a [Key<'a>],
    /// Whether it had a file open, for a cipher whose key may have been changed in place since.
    pub had_open: &'a dyn Fn(&[u8]) -> bool,
}

impl<'a> Keys<'a> {
    /// The keys of a game that has used no other.
    pub fn only(current: Key<'a>) -> Self {
        Self {
            current,
            former: &[],
            had_open: &|_| false,
        }
    }
}

/// How a write learns what to do about other keys.
pub enum Keying<'a> {
    /// It tries these keys itself.
    Keys(Keys<'a>),
    /// [`Slot::plan_rekeying`] has tried them, on the thread that their ciphers are tied to.
    Planned(Rekeying),
}

/// All that a write has to do about other keys, in a form that needs no cipher.
#[derive(Debug, Default)]
pub struct Rekeying {
    replaces_backups: bool,
    is_locked_out: bool,
    /// The new contents of files that are or will be kept aside.
    replacements: HashMap<Fingerprint, Vec<u8>>,
}

/// How the key of the earlier save relates to that of the new one.
#[derive(Clone, Copy)]
enum Change<'a> {
    /// They are the same, or there is no earlier save.
    None,
    /// The game goes from this key to the new one.
    From(Key<'a>),
    /// The game goes to the new key from one that it no longer has.
    FromLost,
    /// The game has not had the earlier save open.
    LockedOut,
}

impl Slot {
    /// Does the part of a [`write`](Self::write) that needs ciphers. It changes no file.
    pub fn plan_rekeying(
        &self,
        disk: &dyn Disk,
        expected: Expected,
        keys: Keys<'_>,
    ) -> Result<Rekeying> {
        let files = self.find_or_guess(disk)?;
        let earlier = files.earlier(disk, expected)?;
        Rekeying::plan(disk, &files, earlier.as_ref(), expected, keys)
    }
}

impl Rekeying {
    /// Whether the write has nothing to do about other keys.
    pub fn is_empty(&self) -> bool {
        !self.replaces_backups && self.replacements.is_empty()
    }

    pub(super) fn replaces_backups(&self) -> bool {
        self.replaces_backups
    }

    pub(super) fn is_locked_out(&self) -> bool {
        self.is_locked_out
    }

    pub(super) fn plan(
        disk: &dyn Disk,
        files: &Files<'_>,
        earlier: Option<&Found>,
        expected: Expected,
        keys: Keys<'_>,
    ) -> Result<Self> {
        let change = earlier.map_or(Ok(Change::None), |it| Change::of(disk, files, it, keys))?;
        let is_change = !matches!(change, Change::None);
        let mut plan = Self {
            replaces_backups: is_change,
            is_locked_out: matches!(change, Change::LockedOut),
            replacements: HashMap::new(),
        };
        if !is_change && keys.current.is_none() {
            return Ok(plan);
        }
        let is_whole = earlier.is_some_and(|found| found.number == 0);
        let mut aside = Vec::new();
        if is_change || !is_whole || disk.is_file(&files.damaged()) {
            let kept = files.all_kept(disk)?.into_iter();
            aside.extend(kept.map(|kept| (kept.path, kept.reason)));
        }
        if !is_whole {
            aside.push((files.save(), Reason::Damaged));
        }
        if let Some(found) = earlier {
            let reasons = Reason::all_for(files, &found.file, expected, plan.is_locked_out);
            aside.extend(reasons.first().map(|it| (files.backup(found.number), *it)));
        } else {
            // Whatever backups there are, are damaged, and may still show their text.
            plan.replaces_backups = files.has_any(disk);
        }
        for (path, reason) in aside {
            if let Some(file) = read_if_possible(disk, &path)?
                && let Some(new) = change.apply(&file, reason, keys.current)?
            {
                plan.replacements.insert(Fingerprint::of(&file), new);
            }
        }
        Ok(plan)
    }

    /// Gives the kept files their new contents. The lock must be held.
    pub(super) fn apply(&self, disk: &dyn Disk, files: &Files<'_>) -> Result<()> {
        if self.replacements.is_empty() {
            return Ok(());
        }
        for kept in files.all_kept(disk)?.into_iter().rev() {
            if let Some(file) = read_if_possible(disk, &kept.path)?
                && let Some(new) = self.replacements.get(&Fingerprint::of(&file))
            {
                files.replace_kept(disk, kept, &file, new)?;
            }
        }
        Ok(())
    }
}

impl<'a> Change<'a> {
    fn of(disk: &dyn Disk, files: &Files<'_>, earlier: &Found, keys: Keys<'a>) -> Result<Self> {
        let file = &earlier.file;
        Ok(if seal::opens(file, keys.current) {
            Self::None
        } else if files.is_locked(disk, file.bytes())? {
            Self::LockedOut
        } else if let Some(key) = keys.former.iter().find(|key| seal::opens(file, **key)) {
            Self::From(*key)
        } else if (keys.had_open)(file.bytes()) {
            Self::FromLost
        } else {
            Self::LockedOut
        })
    }

    /// What a kept file becomes, unless it stays as it is.
    fn apply(self, file: &[u8], reason: Reason, current: Key<'_>) -> Result<Option<Vec<u8>>> {
        let sealed = |file: &[u8]| current.map(|key| seal::seal(file, key)).transpose();
        if !seal::looks_encrypted(file) {
            return sealed(file);
        }
        if matches!(self, Self::None | Self::LockedOut) {
            return Ok(None);
        }
        match (self, seal::whole(file)) {
            (_, Some(whole)) if seal::opens(&whole, current) => Ok(None),
            (Self::From(key), Some(whole)) if seal::opens(&whole, key) => {
                match seal::decrypt(whole, key) {
                    Ok(clear) => Ok(sealed(&clear)?.or(Some(clear))),
                    Err(_) => sealed(file),
                }
            }
            // Its key is not the one that is given up, and may be the only right one.
            (Self::From(_), Some(_)) => Ok(None),
            _ if reason == Reason::Locked => Ok(None),
            _ => sealed(file),
        }
    }
}

/// Gives `None` for a file that is missing, or past the size limit.
fn read_if_possible(disk: &dyn Disk, path: &std::path::Path) -> Result<Option<Vec<u8>>> {
    match disk::read_from(disk, path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::Limit) => Ok(None),
        file => file.map(Some),
    }
}
