//! Files that are replaced whole or not at all.
//!
//! A [`Disk`] does each operation once and reports what the system said. What to try again and what
//! to pass over is decided above it, in this module, where tests can make any operation fail.

mod storage;
mod system;

use std::any::Any;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

pub(crate) use storage::Session;
pub use storage::Storage;
pub use system::System;

use crate::{Error, ErrorKind, Result, limits};

/// The pauses before the attempts that follow a refusal double from the first to the last, and add
/// up to about a second. A virus scanner or an indexer holds a new file for less than that.
const FIRST_PAUSE: Duration = Duration::from_millis(1);
const LAST_PAUSE: Duration = Duration::from_millis(512);

/// Keeps other processes out until it is dropped.
pub type FileLock = Box<dyn Any>;

/// Every file operation behind a slot.
pub trait Disk {
    /// Reads a file within the size limit.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
    /// Whether the system finds a file under this name.
    fn is_file(&self, path: &Path) -> bool;
    /// The names of the files in a folder; none if it is missing.
    fn list(&self, folder: &Path) -> io::Result<Vec<String>>;
    /// When a file or the list of a folder last changed, if it exists.
    fn modified(&self, path: &Path) -> Option<SystemTime>;
    /// Durably creates a folder and those above it.
    fn create_folder(&self, folder: &Path) -> io::Result<()>;
    /// Removes an empty folder.
    fn remove_folder(&self, folder: &Path) -> io::Result<()>;
    /// Locks a file, and creates it if need be. Gives `None` while another process has the lock.
    fn try_lock(&self, path: &Path) -> io::Result<Option<FileLock>>;
    /// Creates a file that does not exist yet, and flushes it to the device. It gets the
    /// permissions of the file `model`, if there is one.
    fn create(&self, path: &Path, bytes: &[u8], model: &Path) -> io::Result<()>;
    /// Renames a file, over any other.
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;
    /// Whether a rename that is cut short leaves the file that it replaces whole.
    fn renames_atomically(&self) -> bool {
        true
    }
    /// Removes a file.
    fn remove(&self, path: &Path) -> io::Result<()>;
    /// Flushes a folder's list of files to the device.
    fn sync_folder(&self, folder: &Path) -> io::Result<()>;
    /// Lets time pass before another attempt.
    fn pause(&self, duration: Duration);
}

/// Reads a whole file, unless it is past the size limit. A missing one is [`ErrorKind::NotFound`].
pub fn read(path: &Path) -> Result<Vec<u8>> {
    read_from(&System, path)
}

/// Replaces or creates a file, and its folders. Once this returns `Ok` the bytes survive a power
/// loss; if it fails or is cut short, the file has either all of its old bytes or all the new ones.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    limits::check_size(bytes.len())?;
    let folder = path.parent().unwrap_or(path);
    create_folder(&System, folder)?;
    // Nothing locks such a file, so each writer needs a temporary name of its own.
    let random = getrandom::u32().unwrap_or_else(|_| std::process::id());
    let temporary = folder.join(format!(".ferrokit-{random:08x}"));
    Staged::new(&System, temporary, path, bytes)?.commit()?;
    sync_folder(&System, folder)
}

/// A file's next contents, flushed to disk under another name. Dropping it discards them.
pub(crate) struct Staged<'a> {
    disk: &'a dyn Disk,
    temporary: Option<PathBuf>,
    target: PathBuf,
}

impl<'a> Staged<'a> {
    pub fn new(
        disk: &'a dyn Disk,
        temporary: PathBuf,
        target: &Path,
        bytes: &[u8],
    ) -> Result<Self> {
        let created = disk.create(&temporary, bytes, target);
        let staged = Self {
            disk,
            temporary: Some(temporary),
            target: target.to_owned(),
        };
        created.map(|()| staged).map_err(failed("write", target))
    }

    /// Puts the file in its place. That is durable once the folder has been flushed.
    pub fn commit(mut self) -> Result<()> {
        if let Some(temporary) = &self.temporary {
            let rename = || self.disk.rename(temporary, &self.target);
            retry(self.disk, is_held, rename).map_err(failed("replace", &self.target))?;
        }
        self.temporary = None;
        Ok(())
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        if let Some(temporary) = &self.temporary {
            _ = remove(self.disk, temporary);
        }
    }
}

pub(crate) fn read_from(disk: &dyn Disk, path: &Path) -> Result<Vec<u8>> {
    retry(disk, is_busy, || disk.read(path)).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => not_found(path),
        io::ErrorKind::FileTooLarge => Error::new(ErrorKind::Limit, error),
        _ => Error::io("read", path, &error),
    })
}

pub(crate) fn list(disk: &dyn Disk, folder: &Path) -> Result<Vec<String>> {
    disk.list(folder).map_err(failed("list", folder))
}

pub(crate) fn create_folder(disk: &dyn Disk, folder: &Path) -> Result<()> {
    disk.create_folder(folder).map_err(failed("create", folder))
}

/// Renames a file, if there is one.
pub(crate) fn rename(disk: &dyn Disk, from: &Path, to: &Path) -> Result<()> {
    if_present(retry(disk, is_held, || disk.rename(from, to))).map_err(failed("move", from))
}

/// Removes a file, if there is one.
pub(crate) fn remove(disk: &dyn Disk, path: &Path) -> Result<()> {
    if_present(retry(disk, is_held, || disk.remove(path))).map_err(failed("delete", path))
}

/// Flushes a folder, unless its file system has no way to, as some network and shared ones do not.
pub(crate) fn sync_folder(disk: &dyn Disk, folder: &Path) -> Result<()> {
    if_supported(disk.sync_folder(folder)).map_err(failed("flush", folder))
}

pub(crate) fn not_found(path: &Path) -> Error {
    let cause = format_args!("there is no file {}", path.display());
    Error::new(ErrorKind::NotFound, cause)
}

fn retry<T>(
    disk: &dyn Disk,
    may_pass: fn(&io::Error) -> bool,
    operation: impl Fn() -> io::Result<T>,
) -> io::Result<T> {
    let mut pause = FIRST_PAUSE;
    loop {
        match operation() {
            Err(error) if may_pass(&error) && pause <= LAST_PAUSE => disk.pause(pause),
            outcome => return outcome,
        }
        pause *= 2;
    }
}

fn is_busy(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::ResourceBusy
}

/// Windows, and its shared folders on other systems, also deny access to a file that is open.
fn is_held(error: &io::Error) -> bool {
    is_busy(error) || error.kind() == io::ErrorKind::PermissionDenied
}

fn is_unsupported(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidInput, Unsupported};
    // The standard library has no kind for the ENOTSUP of macOS, nor for ENOTTY.
    #[cfg(unix)]
    if let Some(libc::ENOTSUP | libc::ENOTTY) = error.raw_os_error() {
        return true;
    }
    matches!(error.kind(), InvalidInput | Unsupported)
}

fn if_supported(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if is_unsupported(&error) => Ok(()),
        result => result,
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
