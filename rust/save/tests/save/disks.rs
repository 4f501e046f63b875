//! The real disk, made to fail or to behave as another system's does.

use std::cell::{Cell, RefCell};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use ferrokit_save::disk::{Disk, FileLock, System};
use unicode_normalization::UnicodeNormalization;

#[derive(Debug, Clone, Copy)]
pub enum Fault {
    /// The operation fails and does nothing.
    Refused,
    /// It takes effect and still reports an error, as when the flush after a write fails.
    Unconfirmed,
    /// Neither it nor any later one happens, as when the process dies.
    Fatal,
    /// Each operation of this name gives this error, until the caller has paused for this long.
    Lasting(&'static str, fn() -> io::Error, Duration),
}

/// How a file system compares names.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Names {
    Exact,
    /// It ignores case, as on Windows.
    Ntfs,
    /// It ignores case and the encoding of accents, as on macOS.
    Apfs,
    /// The same, and it stores every accent decomposed, as older Mac disks do.
    Hfs,
}

/// The real disk, with a fault at one operation. It flushes nothing, which keeps the tests quick.
pub struct Faulty {
    pub fault: Fault,
    pub log: RefCell<Vec<&'static str>>,
    pub paused: Cell<Duration>,
    pub names: Names,
    at: usize,
    was_hit: Cell<bool>,
}

impl Faulty {
    pub fn new(fault: Fault, at: usize) -> Self {
        Self {
            fault,
            at,
            log: RefCell::default(),
            paused: Cell::default(),
            names: Names::Exact,
            was_hit: Cell::new(false),
        }
    }

    pub fn sound(names: Names) -> Self {
        Self {
            names,
            ..Self::new(Fault::Refused, usize::MAX)
        }
    }

    pub fn lasting(operation: &'static str, error: fn() -> io::Error, time: Duration) -> Self {
        Self::new(Fault::Lasting(operation, error, time), usize::MAX)
    }

    pub fn count(&self, operation: &str) -> usize {
        let log = self.log.borrow();
        log.iter().filter(|name| **name == operation).count()
    }

    fn step<T>(
        &self,
        name: &'static str,
        operation: impl FnOnce() -> io::Result<T>,
    ) -> io::Result<T> {
        let is_due = self.log.borrow().len() == self.at;
        self.log.borrow_mut().push(name);
        if let Fault::Lasting(which, error, time) = self.fault
            && which == name
            && self.paused.get() < time
        {
            return Err(error());
        }
        if !(is_due || self.was_hit.get() && matches!(self.fault, Fault::Fatal)) {
            return operation();
        }
        self.was_hit.set(true);
        if matches!(self.fault, Fault::Unconfirmed) {
            drop(operation());
        }
        Err(io::ErrorKind::StorageFull.into())
    }

    /// The path of the entry that this kind of file system would find or make.
    fn resolve(&self, path: &Path) -> PathBuf {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return path.to_owned();
        };
        let name = name.to_str().unwrap();
        let key = |name: &str| match self.names {
            Names::Ntfs => name.to_lowercase(),
            _ => name.to_lowercase().nfd().collect(),
        };
        if self.names == Names::Exact {
            return path.to_owned();
        }
        let folder = match folder.extension().is_some_and(|it| it == "kept") {
            true => self.resolve(folder),
            false => folder.to_owned(),
        };
        let entries = fs::read_dir(&folder).into_iter().flatten();
        let mut names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let found = names.find(|other| key(other) == key(name));
        folder.join(found.unwrap_or_else(|| match self.names {
            Names::Hfs => name.nfd().collect(),
            _ => name.to_owned(),
        }))
    }
}

impl Disk for Faulty {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.step("read", || System.read(&self.resolve(path)))
    }

    fn is_file(&self, path: &Path) -> bool {
        System.is_file(&self.resolve(path))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        self.step("list", || System.list(&self.resolve(folder)))
    }

    fn modified(&self, path: &Path) -> Option<SystemTime> {
        System.modified(&self.resolve(path))
    }

    fn create_folder(&self, folder: &Path) -> io::Result<()> {
        self.step("mkdir", || fs::create_dir_all(self.resolve(folder)))
    }

    fn remove_folder(&self, folder: &Path) -> io::Result<()> {
        self.step("rmdir", || System.remove_folder(&self.resolve(folder)))
    }

    fn try_lock(&self, path: &Path) -> io::Result<Option<FileLock>> {
        self.step("lock", || System.try_lock(path))
    }

    fn create(&self, path: &Path, bytes: &[u8], _model: &Path) -> io::Result<()> {
        let path = self.resolve(path);
        self.step("create", || File::create_new(path)?.write_all(bytes))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let (from, to) = (self.resolve(from), self.resolve(to));
        self.step("rename", || System.rename(&from, &to))
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.step("remove", || System.remove(&self.resolve(path)))
    }

    fn sync_folder(&self, folder: &Path) -> io::Result<()> {
        self.step("sync", || self.resolve(folder).metadata().map(drop))
    }

    fn pause(&self, duration: Duration) {
        self.paused.set(self.paused.get() + duration);
    }
}

/// Runs `scenario` with each fault at each of its operations, and gives their names.
pub fn at_every_operation(scenario: impl Fn(&Faulty)) -> Vec<&'static str> {
    let sound = Faulty::sound(Names::Exact);
    scenario(&sound);
    let operations = sound.log.into_inner();
    for at in 0..operations.len() {
        for fault in [Fault::Refused, Fault::Unconfirmed, Fault::Fatal] {
            let disk = Faulty::new(fault, at);
            scenario(&disk);
            assert!(disk.was_hit.get());
        }
    }
    operations
}

/// Every file under a folder, hidden ones too.
pub fn all_files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let within = |path: PathBuf| match path.is_dir() {
        true => all_files(&path),
        false => vec![path],
    };
    paths.flat_map(within).collect()
}
