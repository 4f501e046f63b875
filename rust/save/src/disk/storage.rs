//! A game's own place for files, such as a cloud, made to look like a disk.
//!
//! A storage has no rename, may stop in the middle of a write, and may give a part of a file for the
//! whole. So temporary files stay in memory, every write is read back, and a file that seems to be
//! cut off is read again before anyone believes it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use super::{Disk, FileLock};
use crate::limits;
use crate::slot::{Doubts, ends_as_written};

/// How often a file is read before it counts as damaged.
const READS: usize = 3;

/// Holds files by name, in place of a folder on disk.
///
/// Its methods may block. They are called one at a time, on any thread. A name is a plain file name.
pub trait Storage: Debug + Send + Sync {
    /// The contents of a file that [`list`](Self::list) has named.
    fn read(&self, name: &str) -> io::Result<Vec<u8>>;

    /// Creates or replaces a file, and returns once it is stored. It need not be atomic.
    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()>;

    /// Removes a file that [`list`](Self::list) has named.
    fn delete(&self, name: &str) -> io::Result<()>;

    /// The names of all files, as they were written.
    fn list(&self) -> io::Result<Vec<String>>;
}

/// A storage during one piece of work.
pub(crate) struct Session<'a> {
    storage: &'a dyn Storage,
    /// The folder that the storage stands for.
    root: &'a Path,
    doubts: &'a Doubts,
    turn: &'a Mutex<()>,
    listed_at: SystemTime,
    names: RefCell<BTreeSet<String>>,
    staged: RefCell<BTreeMap<PathBuf, Vec<u8>>>,
}

impl<'a> Session<'a> {
    pub fn open(
        storage: &'a dyn Storage,
        root: &'a Path,
        doubts: &'a Doubts,
        turn: &'a Mutex<()>,
    ) -> io::Result<Self> {
        let session = Self {
            storage,
            root,
            doubts,
            turn,
            listed_at: SystemTime::now(),
            names: RefCell::default(),
            staged: RefCell::default(),
        };
        let names = session.call(|it| it.list())?;
        // No names are also what a script gives that has stopped with an error.
        if names.is_empty() {
            doubts.note_fault();
        }
        session.names.borrow_mut().extend(names);
        Ok(session)
    }

    fn call<T>(&self, method: impl FnOnce(&dyn Storage) -> io::Result<T>) -> io::Result<T> {
        let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        // Some kinds of error mean that there is no file, or are passed over. No storage's may.
        let outcome = method(self.storage).map_err(io::Error::other);
        outcome.inspect_err(|_| self.doubts.note_fault())
    }

    /// A storage has no folders, so the name of one becomes the start of its files' names.
    fn name(&self, path: &Path) -> String {
        let parts = path.strip_prefix(self.root).unwrap_or(path).iter();
        Vec::from_iter(parts.map(|it| it.to_string_lossy())).join(".")
    }

    fn existing(&self, path: &Path) -> io::Result<String> {
        let name = Some(self.name(path)).filter(|it| self.names.borrow().contains(it));
        name.ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    /// The first reading that is right, or else the longest.
    fn fetch(&self, name: &str, is_right: impl Fn(&[u8]) -> bool) -> io::Result<Vec<u8>> {
        let mut longest = Vec::new();
        for _ in 0..READS {
            let bytes = self.call(|it| it.read(name))?;
            limits::check_size(bytes.len())
                .map_err(|error| io::Error::new(io::ErrorKind::FileTooLarge, error))?;
            if is_right(&bytes) {
                return Ok(bytes);
            }
            longest = std::cmp::max_by_key(longest, bytes, Vec::len);
        }
        self.doubts.note_fault();
        Ok(longest)
    }

    fn put(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let is_new = self.names.borrow_mut().insert(name.to_owned());
        let outcome = self.call(|it| it.write(name, bytes)).and_then(|()| {
            if self.fetch(name, |it| it == bytes)? != bytes {
                return Err(io::Error::other(
                    "the storage gives other bytes back than it was given",
                ));
            }
            if is_new && !self.call(|it| it.list())?.iter().any(|it| it == name) {
                return Err(io::Error::other(
                    "the storage does not list the file under this name",
                ));
            }
            Ok(())
        });
        if outcome.is_err() && is_new {
            _ = self.call(|it| it.delete(name));
            self.names.borrow_mut().remove(name);
        }
        outcome
    }

    /// Reads a file that is about to be deleted. If it seems to be cut off, the storage must first
    /// show, under the `spare` name, that it gives a longer one back whole.
    fn take(&self, path: &Path, spare: &Path) -> io::Result<Vec<u8>> {
        let bytes = self.read(path)?;
        if ends_as_written(&bytes) {
            return Ok(bytes);
        }
        let length = (bytes.len() + 1024).min(limits::MAX_BYTES);
        self.put(&self.name(spare), &vec![b'?'; length])?;
        self.remove(spare)?;
        match self.read(path)? == bytes {
            true => Ok(bytes),
            false => Err(io::Error::other("the storage gives other bytes each time")),
        }
    }
}

impl Disk for Session<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.fetch(&self.existing(path)?, ends_as_written)
    }

    fn is_file(&self, path: &Path) -> bool {
        self.existing(path).is_ok()
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let start = match folder == self.root {
            true => String::new(),
            false => self.name(folder) + ".",
        };
        let names = self.names.borrow();
        Ok(Vec::from_iter(names.iter().filter_map(|it| {
            Some(it.strip_prefix(&start)?.to_owned())
        })))
    }

    /// Another device may have changed the folder at any time up to the listing.
    fn modified(&self, path: &Path) -> Option<SystemTime> {
        (path == self.root).then_some(self.listed_at)
    }

    fn create_folder(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }

    fn remove_folder(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }

    fn try_lock(&self, _: &Path) -> io::Result<Option<FileLock>> {
        Ok(Some(Box::new(())))
    }

    fn create(&self, path: &Path, bytes: &[u8], _: &Path) -> io::Result<()> {
        self.staged
            .borrow_mut()
            .insert(path.to_owned(), bytes.to_vec());
        Ok(())
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let staged = self.staged.borrow_mut().remove(from);
        if let Some(bytes) = staged {
            return self.put(&self.name(to), &bytes);
        }
        let bytes = self.take(from, to)?;
        // Some storages refuse an empty file, and it holds nothing to keep.
        if !bytes.is_empty() {
            self.put(&self.name(to), &bytes)?;
        }
        self.remove(from)
    }

    fn renames_atomically(&self) -> bool {
        false
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        if self.staged.borrow_mut().remove(path).is_none() {
            let name = self.existing(path)?;
            self.call(|it| it.delete(&name))?;
            self.names.borrow_mut().remove(&name);
        }
        Ok(())
    }

    fn sync_folder(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }

    fn pause(&self, duration: Duration) {
        std::thread::sleep(duration);
    }
}
