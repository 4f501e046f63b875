//! A folder of slots, and taking turns to write in it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant, SystemTime};

use super::index::Index;
use super::known::Doubts;
use super::{Slot, name};
use crate::disk::{self, Disk, FileLock, Session, Storage, System};
use crate::{Error, Result};

const LOCK_FILE: &str = ".ferrokit-lock";
const LOCK_PAUSE: Duration = Duration::from_millis(1);

/// A game that is stopped in a debugger while it saves must not hang another one for good.
const LOCK_TIMEOUT: Duration = Duration::from_secs(20);

/// For this long after a write gave up on the lock, the next one does not wait for it. Otherwise
/// each of thousands of pending saves would wait for the whole timeout in turn.
const LOCK_GRACE: Duration = Duration::from_secs(2);

/// How many folders keep their index while nothing uses them.
const RECENT_FOLDERS: usize = 16;

/// Where a set of slots is kept.
#[derive(Debug, Clone)]
pub struct Folder {
    shared: Arc<Shared>,
    extension: String,
    /// What holds the files, unless the system does.
    storage: Option<Arc<dyn Storage>>,
}

/// What all users of one folder in this process have in common.
#[derive(Debug)]
struct Shared {
    path: PathBuf,
    index: Mutex<Index>,
    /// Held by the thread that writes, so that only other processes make the file lock wait.
    /// It holds the time at which a write last gave up waiting.
    writer: Mutex<Option<Instant>>,
    doubts: Doubts,
    /// Held during each call of a storage.
    turn: Mutex<()>,
}

static IN_USE: Mutex<BTreeMap<PathBuf, Weak<Shared>>> = Mutex::new(BTreeMap::new());
static RECENT: Mutex<VecDeque<Arc<Shared>>> = Mutex::new(VecDeque::new());

impl Folder {
    /// `extension` may start with a dot.
    pub fn new(path: impl Into<PathBuf>, extension: &str) -> Result<Self> {
        Ok(Self {
            extension: name::check_extension(extension)?.to_owned(),
            shared: Shared::of(path.into()),
            storage: None,
        })
    }

    /// The slots in a game's own storage. `label` tells that storage from all others, and stands
    /// for it in messages.
    pub fn in_storage(storage: Arc<dyn Storage>, label: &str, extension: &str) -> Result<Self> {
        Ok(Self {
            storage: Some(storage),
            ..Self::new(label, extension)?
        })
    }

    /// Whether its files are in a [`Storage`].
    pub fn is_in_storage(&self) -> bool {
        self.storage.is_some()
    }

    /// What reaches its files, for one piece of work.
    pub fn disk(&self) -> Result<Box<dyn Disk + '_>> {
        let Some(storage) = &self.storage else {
            return Ok(Box::new(System));
        };
        let Shared {
            path, doubts, turn, ..
        } = &*self.shared;
        let session = Session::open(&**storage, path, doubts, turn);
        Ok(Box::new(
            session.map_err(|error| Error::io("list", path, &error))?,
        ))
    }

    /// The folder itself.
    pub fn path(&self) -> &Path {
        &self.shared.path
    }

    /// The slot with this name, which must be a plain file name on every system.
    pub fn slot(&self, name: &str) -> Result<Slot> {
        name::check_slot(name)?;
        Ok(Slot::new(self.clone(), name))
    }

    /// The names of the slots that have a save or a backup, sorted.
    pub fn list(&self, disk: &dyn Disk) -> Result<Vec<String>> {
        let files = disk::list(disk, self.path())?;
        let slots = (files.iter()).filter_map(|file| name::slot_of(file, &self.extension));
        let names: BTreeSet<_> = slots.collect();
        Ok(names.into_iter().map(str::to_owned).collect())
    }

    pub(super) fn file_name(&self, stem: &str) -> String {
        format!("{stem}.{}", self.extension)
    }

    pub(super) fn doubts(&self) -> &Doubts {
        &self.shared.doubts
    }

    pub(super) fn index(&self) -> MutexGuard<'_, Index> {
        locked(&self.shared.index)
    }

    /// Waits until no other thread or process writes saves in the folder, which must exist.
    pub(super) fn lock<'a>(&'a self, disk: &'a dyn Disk) -> Result<Lock<'a>> {
        let failed = |error| Error::io("lock", self.path(), &error);
        let mut gave_up = locked(&self.shared.writer);
        let is_hopeless = gave_up.is_some_and(|time| time.elapsed() < LOCK_GRACE);
        let (path, start) = (self.path().join(LOCK_FILE), Instant::now());
        let mut paused = Duration::ZERO;
        let file = loop {
            if let Some(file) = disk.try_lock(&path).map_err(failed)? {
                break file;
            }
            if is_hopeless || start.elapsed().max(paused) >= LOCK_TIMEOUT {
                *gave_up = Some(Instant::now());
                let cause = "another program is saving there";
                return Err(failed(io::Error::new(io::ErrorKind::ResourceBusy, cause)));
            }
            disk.pause(LOCK_PAUSE);
            paused += LOCK_PAUSE;
        };
        *gave_up = None;
        let lock = Lock {
            folder: self,
            disk,
            time: disk.modified(self.path()),
            _file: file,
            _writer: gave_up,
        };
        self.index().list_once(disk, self.path())?;
        Ok(lock)
    }
}

/// The sole right to change a folder.
pub(super) struct Lock<'a> {
    folder: &'a Folder,
    disk: &'a dyn Disk,
    /// The folder's time before the changes.
    time: Option<SystemTime>,
    // The file is unlocked first, or the next thread would find it taken.
    _file: FileLock,
    _writer: MutexGuard<'a, Option<Instant>>,
}

impl Drop for Lock<'_> {
    fn drop(&mut self) {
        let now = self.disk.modified(self.folder.path());
        self.folder.index().follow(self.time, now);
    }
}

impl Shared {
    fn of(path: PathBuf) -> Arc<Self> {
        let mut in_use = locked(&IN_USE);
        let shared = in_use.get(&path).and_then(Weak::upgrade);
        let shared = shared.unwrap_or_else(|| {
            let shared = Arc::new(Self {
                path: path.clone(),
                index: Mutex::default(),
                writer: Mutex::default(),
                doubts: Doubts::default(),
                turn: Mutex::default(),
            });
            in_use.insert(path, Arc::downgrade(&shared));
            shared
        });
        // Dropping the oldest of the recent folders takes this lock.
        drop(in_use);
        let mut recent = locked(&RECENT);
        recent.retain(|other| !Arc::ptr_eq(other, &shared));
        recent.truncate(RECENT_FOLDERS - 1);
        recent.push_front(shared.clone());
        shared
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        let mut in_use = locked(&IN_USE);
        // Another thread may have begun to use the folder anew.
        if (in_use.get(&self.path)).is_some_and(|shared| shared.strong_count() == 0) {
            in_use.remove(&self.path);
        }
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_that_are_no_longer_used_are_forgotten() {
        let held = Folder::new("held", "save").unwrap();
        for number in 0..1000 {
            Folder::new(format!("folder {number}"), "save").unwrap();
        }
        assert!(locked(&IN_USE).len() <= RECENT_FOLDERS + 1);
        let again = Folder::new("held", "json").unwrap();
        assert!(Arc::ptr_eq(&held.shared, &again.shared));
    }
}
