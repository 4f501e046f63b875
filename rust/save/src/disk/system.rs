//! The operating system's files.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::{Disk, FileLock, if_supported};
use crate::limits;

/// The operating system's files.
#[derive(Debug, Clone, Copy, Default)]
pub struct System;

impl Disk for System {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let check = |size| {
            limits::check_size(size).map_err(|e| io::Error::new(io::ErrorKind::FileTooLarge, e))
        };
        let file = File::open(path).map_err(mark_busy)?;
        let size = file.metadata()?.len().try_into().unwrap_or(usize::MAX);
        check(size)?;
        let mut bytes = Vec::with_capacity(size);
        // The file may still be growing, or be a device with no size.
        let mut file = file.take(limits::MAX_BYTES as u64 + 1);
        check(file.read_to_end(&mut bytes).map_err(mark_busy)?)?;
        Ok(bytes)
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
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

    fn modified(&self, path: &Path) -> Option<SystemTime> {
        path.metadata().and_then(|found| found.modified()).ok()
    }

    fn create_folder(&self, folder: &Path) -> io::Result<()> {
        let is_missing = |path: &&Path| !path.as_os_str().is_empty() && !path.is_dir();
        let missing: Vec<_> = folder.ancestors().take_while(is_missing).collect();
        fs::create_dir_all(folder)?;
        let mut parents = missing.iter().filter_map(|created| created.parent());
        parents.try_for_each(|parent| if_supported(self.sync_folder(parent)))
    }

    fn remove_folder(&self, folder: &Path) -> io::Result<()> {
        fs::remove_dir(folder)
    }

    fn try_lock(&self, path: &Path) -> io::Result<Option<FileLock>> {
        let mut options = File::options();
        let options = options.create(true).truncate(false).write(true);
        let file = options.open(path).map_err(mark_busy)?;
        // Any other failure means a file system without locks. Replacement is still atomic there.
        let is_taken = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        Ok((!is_taken).then(|| Box::new(file) as FileLock))
    }

    fn create(&self, path: &Path, bytes: &[u8], model: &Path) -> io::Result<()> {
        let mut file = File::create_new(path)?;
        // The only permission on Windows is "read-only", which would block the next save.
        if cfg!(unix)
            && let Ok(model) = model.metadata()
        {
            // FAT and some shared folders have no permissions to set.
            _ = file.set_permissions(model.permissions());
        }
        file.write_all(bytes)?;
        flush(&file)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        // Windows cannot flush a folder, but flushing the renamed file writes out its new name.
        let renamed = cfg!(windows).then(|| File::options().write(true).open(from));
        fs::rename(from, to).map_err(mark_busy)?;
        match renamed {
            Some(Ok(file)) => flush(&file),
            _ => Ok(()),
        }
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path).map_err(mark_busy)
    }

    fn sync_folder(&self, folder: &Path) -> io::Result<()> {
        match cfg!(unix) {
            true => flush(&File::open(Path::new(".").join(folder))?),
            false => Ok(()),
        }
    }

    fn pause(&self, duration: Duration) {
        std::thread::sleep(duration);
    }
}

/// On Apple's systems `sync_all` is `F_FULLFSYNC`, which also empties the drive's own cache. Their
/// network file systems refuse that, and offer only `fsync`.
fn flush(file: &File) -> io::Result<()> {
    match file.sync_all() {
        #[cfg(unix)]
        Err(error) if cfg!(target_vendor = "apple") && super::is_unsupported(&error) => {
            // SAFETY: `fsync` touches no memory, and `file` keeps the descriptor open.
            match unsafe { libc::fsync(std::os::fd::AsRawFd::as_raw_fd(file)) } {
                0 => Ok(()),
                _ => Err(io::Error::last_os_error()),
            }
        }
        outcome => outcome,
    }
}

/// Gives a kind to the errors with which Windows says that another program has the file open.
fn mark_busy(error: io::Error) -> io::Error {
    const SHARING_VIOLATION: i32 = 32;
    const LOCK_VIOLATION: i32 = 33;
    match error.raw_os_error() {
        Some(SHARING_VIOLATION | LOCK_VIOLATION) if cfg!(windows) => {
            io::Error::new(io::ErrorKind::ResourceBusy, error)
        }
        _ => error,
    }
}
