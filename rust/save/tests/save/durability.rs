//! Failures at every file operation, and damage at every bit.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::{fs, io};

use ferrokit_save::cipher::{Cipher, Negation, Password};
use ferrokit_save::disk::{self, Disk, System};
use ferrokit_save::slot::{Encoding, Folder, Need, Slot};
use ferrokit_save::{ErrorKind, Result, Value};
use tempfile::TempDir;

use crate::support::{self, EXPECTED, JSON, YAML};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Fault {
    /// The operation fails and does nothing.
    Refused,
    /// It takes effect and still reports an error, as when the flush after a rename fails.
    Unconfirmed,
    /// Neither it nor any later one happens, as when the process dies.
    Fatal,
}

/// The real disk, with a fault at one operation.
struct Faulty {
    fault: Fault,
    at: usize,
    log: RefCell<Vec<&'static str>>,
    was_hit: Cell<bool>,
}

impl Faulty {
    fn new(fault: Fault, at: usize) -> Self {
        Self {
            fault,
            at,
            log: RefCell::default(),
            was_hit: Cell::new(false),
        }
    }

    fn step<T>(
        &self,
        name: &'static str,
        operation: impl FnOnce() -> io::Result<T>,
    ) -> io::Result<T> {
        let is_due = self.log.borrow().len() == self.at;
        self.log.borrow_mut().push(name);
        if !(is_due || self.was_hit.get() && self.fault == Fault::Fatal) {
            return operation();
        }
        self.was_hit.set(true);
        if self.fault == Fault::Unconfirmed {
            drop(operation());
        }
        Err(io::ErrorKind::StorageFull.into())
    }
}

impl Disk for Faulty {
    type Staged = <System as Disk>::Staged;
    type Lock = <System as Disk>::Lock;

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.step("read", || System.read(path))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        self.step("list", || System.list(folder))
    }

    fn create_folder(&self, folder: &Path) -> io::Result<()> {
        self.step("create", || System.create_folder(folder))
    }

    fn lock(&self, folder: &Path) -> io::Result<Self::Lock> {
        self.step("lock", || System.lock(folder))
    }

    fn stage(&self, path: &Path, bytes: &[u8]) -> io::Result<Self::Staged> {
        self.step("stage", || System.stage(path, bytes))
    }

    fn commit(&self, staged: Self::Staged) -> io::Result<()> {
        self.step("commit", || System.commit(staged))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.step("rename", || System.rename(from, to))
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.step("remove", || System.remove(path))
    }

    fn sync_folder(&self, folder: &Path) -> io::Result<()> {
        self.step("sync", || System.sync_folder(folder))
    }
}

/// A slot that has been saved with the numbers from 1 to `saves`.
fn history(saves: i64) -> (TempDir, Slot) {
    let root = TempDir::new().unwrap();
    let slot = Folder::new(root.path().join("new/saves"), "save")
        .unwrap()
        .slot("a")
        .unwrap();
    (1..=saves).for_each(|number| save(&slot, &System, number).unwrap());
    (root, slot)
}

fn save(slot: &Slot, disk: &impl Disk, number: i64) -> Result<()> {
    slot.write(
        disk,
        &support::file(Value::Int(number), JSON, false, None),
        EXPECTED,
        2,
    )
}

/// The number that the slot loads as, if it exists.
fn load(slot: &Slot) -> Option<i64> {
    match slot
        .read(&System, EXPECTED, Need::Data)
        .and_then(|found| support::data(found.file, None))
    {
        Ok(Value::Int(number)) => Some(number),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        other => panic!("the slot is not whole: {other:?}"),
    }
}

/// Runs `scenario` with each fault at each of its operations, and gives their names.
fn at_every_operation(scenario: impl Fn(&Faulty)) -> Vec<&'static str> {
    let sound = Faulty::new(Fault::Refused, usize::MAX);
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

#[test]
fn save_that_fails_anywhere_leaves_the_earlier_or_the_new_one() {
    for (saves, is_damaged, earlier) in [(0, false, None), (3, false, Some(3)), (3, true, Some(2))]
    {
        let operations = at_every_operation(|disk| {
            let (_root, slot) = history(saves);
            if is_damaged {
                fs::write(slot.path(), "{").unwrap();
            }
            match (save(&slot, disk, 9), disk.fault) {
                (Ok(()), _) => assert_eq!(load(&slot), Some(9)),
                (Err(_), Fault::Unconfirmed) => assert!([earlier, Some(9)].contains(&load(&slot))),
                (Err(_), _) => assert_eq!(load(&slot), earlier),
            }
            save(&slot, &System, 10).unwrap();
            assert_eq!(load(&slot), Some(10));
        });
        assert!(operations.contains(&"commit"));
    }
}

#[test]
fn delete_that_fails_anywhere_never_brings_back_an_older_save() {
    at_every_operation(|disk| {
        let (_root, slot) = history(3);
        match slot.delete(disk) {
            Ok(()) => assert!(!slot.exists()),
            Err(_) => assert!([None, Some(3)].contains(&load(&slot))),
        }
    });
}

#[test]
fn text_that_is_damaged_in_the_middle_does_not_become_the_backup() {
    let (_root, slot) = history(2);
    let text = fs::read_to_string(slot.path()).unwrap();
    fs::write(slot.path(), text.replace("\"data\": 2", "\"data\": ?")).unwrap();
    save(&slot, &System, 3).unwrap();
    fs::remove_file(slot.path()).unwrap();
    assert_eq!(load(&slot), Some(1));
}

#[test]
fn read_error_is_not_taken_for_damage() {
    let (_root, slot) = history(2);
    let outcome = slot.read(&Faulty::new(Fault::Refused, 0), EXPECTED, Need::Data);
    assert_eq!(
        outcome.unwrap_err().kind(),
        ErrorKind::Io(io::ErrorKind::StorageFull)
    );
}

#[test]
fn backups_rotate_and_are_used_newest_first() {
    let (_root, slot) = history(5);
    for (suffix, next) in [
        ("save", Some(4)),
        ("save.bak1", Some(3)),
        ("save.bak2", None),
    ] {
        fs::remove_file(slot.path().with_extension(suffix)).unwrap();
        assert_eq!(load(&slot), next);
    }
}

#[test]
fn every_flipped_bit_is_caught_and_the_backup_is_used() {
    let password = Password::new("secret");
    let kinds: [(_, _, Option<&dyn Cipher>); 4] = [
        (Encoding::Binary, false, None),
        (JSON, true, None),
        (YAML, false, Some(&Negation)),
        (Encoding::Binary, true, Some(&password)),
    ];
    for (encoding, compressed, cipher) in kinds {
        let (_root, slot) = history(0);
        let [backup, newest] =
            [1, 2].map(|n| support::file(Value::Int(n), encoding, compressed, cipher));
        slot.write(&System, &backup, EXPECTED, 1).unwrap();
        slot.write(&System, &newest, EXPECTED, 1).unwrap();
        for bit in 0..newest.len() * 8 {
            let mut damaged = newest.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            fs::write(slot.path(), damaged).unwrap();
            let found = slot.read(&System, EXPECTED, Need::Data).unwrap();
            assert!(found.recovered_from.is_some(), "bit {bit}");
            assert_eq!(support::data(found.file, cipher), Ok(Value::Int(1)));
        }
    }
}

#[test]
fn header_of_an_encrypted_file_cannot_be_forged() {
    let password = Password::new("secret");
    let mut file = support::file(Value::Int(1), JSON, false, Some(&password));
    let version = 12;
    file[version] = 0;
    support::mend_checksum(&mut file);
    assert_eq!(
        support::open(file, Some(&password)).unwrap_err().kind(),
        ErrorKind::Unauthorized
    );
}

#[test]
fn text_that_is_cut_off_anywhere_is_corrupt() {
    for encoding in [JSON, YAML] {
        let file = support::file(
            Value::Array(vec![Value::Int(12), "ab".into()]),
            encoding,
            false,
            None,
        );
        for kept in 0..file.trim_ascii_end().len() {
            let outcome = support::open(&file[..kept], None);
            assert_eq!(
                outcome.map_err(|error| error.kind()),
                Err(ErrorKind::Corrupt),
                "{kept}"
            );
        }
    }
}

#[test]
fn replace_creates_folders_and_leaves_no_other_file() {
    let root = TempDir::new().unwrap();
    let path = root.path().join("new/scene.yaml");
    assert_eq!(disk::read(&path).unwrap_err().kind(), ErrorKind::NotFound);
    disk::replace(&path, b"first").unwrap();
    disk::replace(&path, b"2").unwrap();
    assert_eq!(disk::read(&path).unwrap(), b"2");
    assert_eq!(System.list(path.parent().unwrap()).unwrap(), ["scene.yaml"]);
}
