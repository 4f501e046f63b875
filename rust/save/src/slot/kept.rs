//! The files that a slot keeps aside, out of the reach of later saves.
//!
//! Each is a copy in the slot's own folder of kept files, with a name such as
//! `3-unloaded-1a2b3c4d5e6f7a8b`: its id, the reason, and a hash of the original, by which no file
//! is kept twice. Only the latest damaged save lies beside the save, where a person finds it.

use std::mem::discriminant;
use std::path::PathBuf;
use std::time::SystemTime;

use super::files::Files;
use super::known::{Fingerprint, RecentFiles};
use super::{Expected, SaveFile, Slot};
use crate::disk::{self, Disk};
use crate::{Error, ErrorKind, Result};

/// The most files that a slot keeps for each [`Reason`].
pub const MAX_KEPT: usize = 8;

/// The id of the damaged file beside the save. Those in the folder count up from 1.
const LATEST_DAMAGED: u32 = 0;

/// Files that have no copy yet: it failed with their load, as on a full disk, or only their preview
/// was refused. The write that would replace one makes the copy, or fails.
static UNLOADED_TO_KEEP: RecentFiles<1024> = RecentFiles::new();
static LOCKED_TO_KEEP: RecentFiles<1024> = RecentFiles::new();

/// Why a file is kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// It is whole, but the game could not load it.
    Unloaded,
    /// The game's encryption did not open it.
    Locked,
    /// It is the last save of this older version.
    Version(i64),
    /// It is damaged or mistyped.
    Damaged,
}

/// A file that is kept aside.
#[derive(Debug, Clone)]
pub struct Kept {
    /// Tells it from the slot's other kept files.
    pub id: u32,
    /// Why it is kept.
    pub reason: Reason,
    /// The time of the file on disk.
    pub modified: Option<SystemTime>,
    pub(super) path: PathBuf,
    /// Of the file that it is a copy of, whatever key it has been given since.
    original: Option<Fingerprint>,
}

impl Kept {
    /// The contents, for [`open_kept`](super::open_kept).
    pub fn read(&self, disk: &dyn Disk) -> Result<Vec<u8>> {
        disk::read_from(disk, &self.path)
    }
}

impl Reason {
    /// The reasons to keep a whole file that is about to be replaced.
    pub(super) fn all_for(
        files: &Files<'_>,
        file: &SaveFile,
        expected: Expected,
        is_locked: bool,
    ) -> Vec<Self> {
        let is_unloaded =
            UNLOADED_TO_KEEP.contains(file.bytes()) || files.doubts().may_have_missed(file.bytes());
        let version = file.header().version;
        let reasons = [
            (Self::Locked, is_locked),
            (
                Self::Version(version),
                version < expected.version || file.is_foreign(),
            ),
            (Self::Unloaded, is_unloaded),
        ];
        let due = reasons.into_iter().filter(|(_, is_due)| *is_due);
        // A locked file is never pushed out, so it needs no second copy.
        let copies = if is_locked { 1 } else { usize::MAX };
        due.map(|(reason, _)| reason).take(copies).collect()
    }

    fn word(self) -> String {
        match self {
            Self::Unloaded => "unloaded".into(),
            Self::Locked => "locked".into(),
            Self::Version(version) => format!("version{version}"),
            Self::Damaged => "damaged".into(),
        }
    }

    fn from_word(word: &str) -> Option<Self> {
        let version = word.strip_prefix("version").and_then(|it| it.parse().ok());
        let mut all = [Self::Unloaded, Self::Locked, Self::Damaged].into_iter();
        (version.map(Self::Version)).or_else(|| all.find(|reason| reason.word() == word))
    }
}

impl Slot {
    /// The files that are kept aside, from the last one kept to the first.
    pub fn list_kept(&self, disk: &dyn Disk) -> Result<Vec<Kept>> {
        self.find_or_guess(disk)?.all_kept(disk)
    }

    /// The kept file with this id.
    pub fn kept(&self, disk: &dyn Disk, id: i64) -> Result<Kept> {
        let mut all = self.list_kept(disk)?.into_iter();
        all.find(|kept| i64::from(kept.id) == id).ok_or_else(|| {
            let cause = format!("the slot keeps no file with the id {id}");
            Error::new(ErrorKind::NotFound, cause)
        })
    }

    /// Removes the kept file with this id.
    pub fn delete_kept(&self, disk: &dyn Disk, id: i64) -> Result<()> {
        self.kept(disk, id)?;
        let _lock = self.folder.lock(disk)?;
        let kept = self.kept(disk, id)?;
        self.find_or_guess(disk)?.remove_kept(disk, [kept])
    }

    /// Keeps a copy of the slot's `file`, which the game could not load.
    pub fn keep(&self, disk: &dyn Disk, file: &[u8], reason: Reason) -> Result<()> {
        let keep = || {
            // A slot that has been deleted since the load has nothing left to protect.
            self.existing(disk)?;
            let _lock = self.folder.lock(disk)?;
            let files = self.existing(disk)?;
            files.remove_leftovers(disk)?;
            files.keep(disk, file, reason)
        };
        keep().inspect_err(|_| match reason {
            Reason::Locked => LOCKED_TO_KEEP.insert(file),
            _ => UNLOADED_TO_KEEP.insert(file),
        })
    }

    /// Notes that the game's encryption did not open the preview of `file`. It writes nothing, since
    /// a menu may look at the slots of every player.
    pub fn note_locked(file: &[u8]) {
        LOCKED_TO_KEEP.insert(file);
    }

    /// Whether the last load of the slot's `file` failed for its encryption.
    pub fn is_locked(&self, disk: &dyn Disk, file: &[u8]) -> Result<bool> {
        self.existing(disk)?.is_locked(disk, file)
    }

    /// Takes back that `file` was [locked](Reason::Locked), since the game has found its key.
    pub fn unlock(&self, disk: &dyn Disk, file: &[u8]) -> Result<()> {
        LOCKED_TO_KEEP.remove(file);
        let files = self.existing(disk)?;
        if files.locked_copy(disk, file)?.is_none() {
            return Ok(());
        }
        let _lock = self.folder.lock(disk)?;
        files.remove_kept(disk, files.locked_copy(disk, file)?)
    }
}

impl Files<'_> {
    pub fn all_kept(&self, disk: &dyn Disk) -> Result<Vec<Kept>> {
        let mut all = self.kept_in_folder(disk)?;
        let path = self.damaged();
        if disk.is_file(&path) {
            all.push(Kept {
                id: LATEST_DAMAGED,
                reason: Reason::Damaged,
                modified: disk.modified(&path),
                path,
                original: None,
            });
        }
        all.reverse();
        Ok(all)
    }

    pub fn is_locked(&self, disk: &dyn Disk, file: &[u8]) -> Result<bool> {
        Ok(LOCKED_TO_KEEP.contains(file) || self.locked_copy(disk, file)?.is_some())
    }

    /// Durably copies a file aside, unless it is there. The lock must be held.
    pub fn keep(&self, disk: &dyn Disk, file: &[u8], reason: Reason) -> Result<()> {
        let mut peers = self.kept_in_folder(disk)?;
        let id = next_id(&peers);
        peers.retain(|kept| discriminant(&kept.reason) == discriminant(&reason));
        let original = Fingerprint::of(file);
        if let Some(copy) = peers.iter().find(|kept| kept.original == Some(original)) {
            // A kill may have cut the copy short. One with another key starts otherwise.
            let is_cut = |copy: Vec<u8>| copy.len() < file.len() && file.starts_with(&copy);
            if !disk.renames_atomically() && is_cut(copy.read(disk)?) {
                self.stage_copy(disk, &copy.path, file)?.commit()?;
            }
            return Ok(());
        }
        let surplus = surplus(disk, peers, reason)?;
        self.add_kept(disk, id, reason, original, file)?;
        self.remove_kept(disk, surplus)
    }

    /// Durably gives a kept file `new` contents in place of its `old` ones. The lock must be held.
    pub fn replace_kept(&self, disk: &dyn Disk, kept: Kept, old: &[u8], new: &[u8]) -> Result<()> {
        if disk.renames_atomically() {
            self.stage_copy(disk, &kept.path, new)?.commit()?;
            return disk::sync_folder(disk, kept.path.parent().unwrap_or(self.folder()));
        }
        let id = next_id(&self.kept_in_folder(disk)?);
        let original = kept.original.unwrap_or_else(|| Fingerprint::of(old));
        self.add_kept(disk, id, kept.reason, original, new)?;
        self.remove_kept(disk, [kept])
    }

    fn add_kept(
        &self,
        disk: &dyn Disk,
        id: u32,
        reason: Reason,
        original: Fingerprint,
        file: &[u8],
    ) -> Result<()> {
        let folder = self.kept_folder();
        disk::create_folder(disk, &folder)?;
        let path = folder.join(format!("{id}-{}-{:016x}", reason.word(), original.0));
        self.stage_copy(disk, &path, file)?.commit()?;
        disk::sync_folder(disk, &folder)
    }

    /// Moves a save that is not whole aside, if there is one. The lock must be held.
    pub fn keep_damaged(&self, disk: &dyn Disk) -> Result<()> {
        if !disk.is_file(&self.save()) {
            return Ok(());
        }
        match disk::read_from(disk, &self.damaged()) {
            Ok(previous) => self.keep(disk, &previous, Reason::Damaged)?,
            // One past the size limit is nothing that a game could load.
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::Limit) => {}
            Err(error) => return Err(error),
        }
        disk::rename(disk, &self.save(), &self.damaged())
    }

    pub fn remove_all_kept(&self, disk: &dyn Disk) -> Result<()> {
        self.remove_kept(disk, self.all_kept(disk)?)
    }

    fn remove_kept(&self, disk: &dyn Disk, kept: impl IntoIterator<Item = Kept>) -> Result<()> {
        (kept.into_iter()).try_for_each(|kept| disk::remove(disk, &kept.path))?;
        // This fails, as it should, unless that was the last file.
        _ = disk.remove_folder(&self.kept_folder());
        Ok(())
    }

    fn locked_copy(&self, disk: &dyn Disk, file: &[u8]) -> Result<Option<Kept>> {
        let all = self.kept_in_folder(disk)?.into_iter();
        let mut locked = all.filter(|kept| kept.reason == Reason::Locked);
        Ok(locked.find(|kept| kept.original == Some(Fingerprint::of(file))))
    }

    /// From the first one kept to the last.
    fn kept_in_folder(&self, disk: &dyn Disk) -> Result<Vec<Kept>> {
        let folder = self.kept_folder();
        let parse = |name: &String| {
            let (id, rest) = name.split_once('-')?;
            let (word, hash) = rest.rsplit_once('-')?;
            let path = folder.join(name);
            Some(Kept {
                id: id.parse().ok().filter(|id| *id != LATEST_DAMAGED)?,
                reason: Reason::from_word(word)?,
                original: Some(Fingerprint(u64::from_str_radix(hash, 16).ok()?)),
                modified: disk.modified(&path),
                path,
            })
        };
        let names = disk::list(disk, &folder)?;
        let mut all: Vec<_> = names.iter().filter_map(parse).collect();
        all.sort_by_key(|kept| kept.id);
        Ok(all)
    }
}

fn next_id(in_folder: &[Kept]) -> u32 {
    in_folder.last().map_or(1, |last| last.id.saturating_add(1))
}

/// The files that make way for a new one, among the `peers` that are kept for the same reason.
fn surplus(disk: &dyn Disk, mut peers: Vec<Kept>, reason: Reason) -> Result<Vec<Kept>> {
    let mut surplus = Vec::new();
    // Junk can pass for a file of version 0, and must not push out the real one.
    if let Reason::Version(1..) = reason {
        surplus.extend(peers.extract_if(.., |kept| kept.reason == reason));
    }
    // The damaged file beside the save counts too.
    let room = MAX_KEPT - 1 - usize::from(reason == Reason::Damaged);
    if peers.len() <= room {
        return Ok(surplus);
    }
    match reason {
        Reason::Locked => {
            let cause = format!(
                "the slot's file does not open with this encryption, and the limit of {MAX_KEPT} \
                 such files that are kept aside is reached; delete one of them, or the slot"
            );
            return Err(Error::new(ErrorKind::Unauthorized, cause));
        }
        Reason::Version(_) => peers.reverse(),
        // A game that cannot load starts anew, and then fails on one small save after another.
        // So the first file stays, and of the others those with the most in them.
        Reason::Unloaded | Reason::Damaged => peers[1..].sort_by_cached_key(|kept| {
            let size = kept.read(disk).map_or(usize::MAX, |file| file.len());
            std::cmp::Reverse(size)
        }),
    }
    surplus.extend(peers.split_off(room));
    Ok(surplus)
}
