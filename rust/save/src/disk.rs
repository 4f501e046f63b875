//! Files that are replaced whole or not at all.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use atomic_write_file::AtomicWriteFile;

use crate::{Error, ErrorKind, Result, limits};

/// Reads a whole file, unless it is past the size limit. A missing one is [`ErrorKind::NotFound`].
pub fn read(path: &Path) -> Result<Vec<u8>> {
    read_from(&System, path)
}

/// Replaces or creates a file, and its folders. Once this returns `Ok` the bytes survive a power
/// loss; if it fails or is cut short, the file has either all of its old bytes or all the new ones.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    limits::check_size(bytes.len())?;
    if let Some(folder) = path.parent() {
        let created = System.create_folder(folder);
        created.map_err(|error| Error::io("create", folder, &error))?;
    }
    let written = System.stage(path, bytes).and_then(|new| System.commit(new));
    written.map_err(|error| Error::io("write", path, &error))
}

pub(crate) fn read_from(disk: &impl Disk, path: &Path) -> Result<Vec<u8>> {
    disk.read(path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => {
            let cause = format!("there is no file {}", path.display());
            Error::new(ErrorKind::NotFound, cause)
        }
        io::ErrorKind::FileTooLarge => Error::new(ErrorKind::Limit, error),
        _ => Error::io("read", path, &error),
    })
}

/// Every file operation behind a slot, so that tests can make each one fail.
pub trait Disk {
    /// A file's next contents, on disk under another name. Dropping it discards them.
    type Staged;
    /// Keeps other processes out until it is dropped.
    type Lock;

    /// Reads a file within the size limit.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
    /// The names of the files in a folder; none if it is missing.
    fn list(&self, folder: &Path) -> io::Result<Vec<String>>;
    /// Durably creates a folder and those above it.
    fn create_folder(&self, folder: &Path) -> io::Result<()>;
    /// Waits until no other process writes saves in the folder.
    fn lock(&self, folder: &Path) -> io::Result<Self::Lock>;
    /// Writes a temporary file beside `path`, and flushes it to the device.
    fn stage(&self, path: &Path, bytes: &[u8]) -> io::Result<Self::Staged>;
    /// Atomically puts a staged file in its place, and flushes the folder.
    fn commit(&self, staged: Self::Staged) -> io::Result<()>;
    /// Atomically renames a file, over any other.
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;
    /// Removes a file.
    fn remove(&self, path: &Path) -> io::Result<()>;
    /// Flushes a folder's list of files to the device.
    fn sync_folder(&self, folder: &Path) -> io::Result<()>;
}

/// The operating system's files.
#[derive(Debug, Clone, Copy, Default)]
pub struct System;

const LOCK_FILE: &str = ".ferrokit-lock";

/// A game that is stopped in a debugger while it saves must not hang another one for good.
const LOCK_TIMEOUT: Duration = Duration::from_secs(20);

/// Whether `name` is a temporary file that [`Disk::stage`] made for a file named as `is_target` says.
pub(crate) fn is_staged(name: &str, is_target: impl Fn(&str) -> bool) -> bool {
    let parts = name
        .strip_prefix('.')
        .and_then(|name| name.rsplit_once('.'));
    parts.is_some_and(|(target, random)| random.len() == 6 && is_target(target))
}

impl Disk for System {
    type Staged = AtomicWriteFile;
    type Lock = File;

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let check = |size| {
            limits::check_size(size).map_err(|e| io::Error::new(io::ErrorKind::FileTooLarge, e))
        };
        let file = File::open(path)?;
        let size = file.metadata()?.len().try_into().unwrap_or(usize::MAX);
        check(size)?;
        let mut bytes = Vec::with_capacity(size);
        // The file may still be growing, or be a device with no size.
        let mut file = file.take(limits::MAX_BYTES as u64 + 1);
        check(file.read_to_end(&mut bytes)?)?;
        Ok(bytes)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let entries = match fs::read_dir(folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let mut names = Vec::new();
        for entry in entries {
            let entry = entry?;
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                names.extend(entry.file_name().into_string());
            }
        }
        Ok(names)
    }

    fn create_folder(&self, folder: &Path) -> io::Result<()> {
        let is_missing = |path: &&Path| !path.as_os_str().is_empty() && !path.is_dir();
        let missing: Vec<_> = folder.ancestors().take_while(is_missing).collect();
        fs::create_dir_all(folder)?;
        let mut parents = missing.iter().filter_map(|created| created.parent());
        parents.try_for_each(|parent| self.sync_folder(&Path::new(".").join(parent)))
    }

    fn lock(&self, folder: &Path) -> io::Result<File> {
        let mut options = File::options();
        let file = options
            .create(true)
            .write(true)
            .open(folder.join(LOCK_FILE))?;
        let start = Instant::now();
        // Any other failure means a file system without locks. Replacement is still atomic there.
        while let Err(TryLockError::WouldBlock) = file.try_lock() {
            if start.elapsed() > LOCK_TIMEOUT {
                let cause = "another program is saving there";
                return Err(io::Error::new(io::ErrorKind::ResourceBusy, cause));
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(file)
    }

    fn stage(&self, path: &Path, bytes: &[u8]) -> io::Result<AtomicWriteFile> {
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        Ok(file)
    }

    fn commit(&self, staged: AtomicWriteFile) -> io::Result<()> {
        // Windows cannot flush a folder, but flushing the renamed file writes out its new name.
        let renamed = cfg!(windows).then(|| staged.as_file().try_clone());
        staged.commit()?;
        renamed.map_or(Ok(()), |file| file?.sync_all())
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn sync_folder(&self, folder: &Path) -> io::Result<()> {
        if cfg!(unix) {
            File::open(folder)?.sync_all().or_else(allow_unsupported)?;
        }
        Ok(())
    }
}

/// Some network and shared-folder file systems cannot flush a folder.
fn allow_unsupported(error: io::Error) -> io::Result<()> {
    match error.kind() {
        io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported => Ok(()),
        _ => Err(error),
    }
}
