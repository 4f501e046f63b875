//! Failures at every file operation, and damage at every bit.

use std::time::Duration;
use std::{fs, io};

use ferrokit_save::cipher::{Cipher, Negation, Password};
use ferrokit_save::disk::{self, Disk, System};
use ferrokit_save::slot::{Encoding, Folder, Keying, Keys, Need, Slot};
use ferrokit_save::{ErrorKind, Result, Value};
use tempfile::TempDir;

use crate::disks::{Fault, Faulty, Names, all_files, at_every_operation};
use crate::support::{self, EXPECTED, JSON, YAML};

/// A slot that has been saved with the numbers from 1 to `saves`.
fn history(saves: i64) -> (TempDir, Slot) {
    let root = TempDir::new().unwrap();
    let slot = Folder::new(root.path().join("new/saves"), "save")
        .unwrap()
        .slot("a")
        .unwrap();
    let disk = Faulty::sound(Names::Exact);
    (1..=saves).for_each(|number| save(&slot, &disk, number).unwrap());
    (root, slot)
}

fn save(slot: &Slot, disk: &dyn Disk, number: i64) -> Result<()> {
    slot.write(
        disk,
        &support::file(Value::Int(number), JSON, false, None),
        EXPECTED,
        2,
        Keying::Keys(Keys::only(None)),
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

fn hidden_files(root: &TempDir) -> Vec<String> {
    let files = all_files(root.path()).into_iter();
    let names = files.map(|file| file.file_name().unwrap().to_str().unwrap().to_owned());
    names.filter(|name| name.starts_with('.')).collect()
}

#[test]
fn save_that_fails_anywhere_leaves_the_earlier_or_the_new_one() {
    for (saves, is_damaged, earlier) in [(0, false, None), (3, false, Some(3)), (3, true, Some(2))]
    {
        let operations = at_every_operation(|disk| {
            let (root, slot) = history(saves);
            if is_damaged {
                fs::write(slot.path(&System), "{").unwrap();
            }
            match (save(&slot, disk, 9), disk.fault) {
                (Ok(()), _) => assert_eq!(load(&slot), Some(9)),
                (Err(_), Fault::Unconfirmed) => assert!([earlier, Some(9)].contains(&load(&slot))),
                // Only the flush of the folder can fail once the save is in its place.
                (Err(error), _) if error.cause().starts_with("cannot flush") => {
                    assert_eq!(load(&slot), Some(9));
                }
                (Err(_), _) => assert_eq!(load(&slot), earlier),
            }
            save(&slot, &Faulty::sound(Names::Exact), 10).unwrap();
            assert_eq!(load(&slot), Some(10));
            assert_eq!(hidden_files(&root), [".ferrokit-lock"]);
        });
        assert!(operations.contains(&"rename"));
    }
}

#[test]
fn delete_that_fails_anywhere_never_brings_back_an_older_save() {
    at_every_operation(|disk| {
        let (_root, slot) = history(3);
        match slot.delete(disk) {
            Ok(()) => assert!(!slot.exists(&System)),
            Err(_) => assert!([None, Some(3)].contains(&load(&slot))),
        }
    });
}

#[test]
fn file_that_a_virus_scanner_holds_for_a_moment_is_waited_for() {
    let denied = || io::ErrorKind::PermissionDenied.into();
    let busy = || io::ErrorKind::ResourceBusy.into();
    let holds: [(_, fn() -> _); 4] = [
        ("rename", denied),
        ("rename", busy),
        ("remove", denied),
        ("read", busy),
    ];
    for (operation, error) in holds {
        let (_root, slot) = history(3);
        let disk = Faulty::lasting(operation, error, Duration::from_millis(700));
        save(&slot, &disk, 4).unwrap();
        assert_eq!(load(&slot), Some(4));
        assert!(disk.paused.get() >= Duration::from_millis(700));
    }
}

#[test]
fn file_that_stays_held_fails_the_save_after_about_a_second() {
    for saves in [0, 3] {
        let (root, slot) = history(saves);
        let disk = Faulty::lasting(
            "rename",
            || io::ErrorKind::ResourceBusy.into(),
            Duration::MAX,
        );
        let error = save(&slot, &disk, 9).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Io(io::ErrorKind::ResourceBusy));
        assert_eq!(disk.paused.get().as_secs(), 1);
        assert_eq!(load(&slot), (saves > 0).then_some(saves));
        assert_eq!(hidden_files(&root), [".ferrokit-lock"]);
    }
}

#[test]
fn full_disk_is_not_waited_for() {
    let (_root, slot) = history(1);
    let disk = Faulty::lasting(
        "rename",
        || io::ErrorKind::StorageFull.into(),
        Duration::MAX,
    );
    assert!(save(&slot, &disk, 2).is_err());
    assert_eq!(disk.paused.get(), Duration::ZERO);
}

#[cfg(unix)]
#[test]
fn folder_that_cannot_be_flushed_is_no_failure_but_one_whose_flush_fails_is() {
    let errors: [(fn() -> _, _); 3] = [
        (|| io::Error::from_raw_os_error(libc::EINVAL), true),
        (|| io::Error::from_raw_os_error(libc::ENOTSUP), true),
        (|| io::Error::from_raw_os_error(libc::EIO), false),
    ];
    for (error, is_ok) in errors {
        let (_root, slot) = history(2);
        fs::write(slot.path(&System), "{").unwrap();
        let disk = Faulty::lasting("sync", error, Duration::MAX);
        assert_eq!(save(&slot, &disk, 3).is_ok(), is_ok);
        assert_eq!(slot.delete(&disk).is_ok(), is_ok);
    }
}

#[test]
fn new_save_is_flushed_before_it_is_renamed_and_its_folder_after() {
    let (_root, slot) = history(1);
    let disk = Faulty::sound(Names::Exact);
    save(&slot, &disk, 2).unwrap();
    let mut log = disk.log.into_inner();
    log.retain(|name| ["create", "rename", "sync"].contains(name));
    log.dedup();
    assert_eq!(log, ["create", "rename", "sync"]);
}

#[test]
fn pending_saves_do_not_each_wait_for_a_lock_that_is_never_released() {
    let (_root, slot) = history(1);
    let lock = slot.path(&System).with_file_name(".ferrokit-lock");
    let other_game = System.try_lock(&lock).unwrap();
    let disk = Faulty::sound(Names::Exact);
    for _ in 0..100 {
        let error = save(&slot, &disk, 2).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Io(io::ErrorKind::ResourceBusy));
    }
    assert_eq!(disk.paused.get(), Duration::from_secs(20));
    drop(other_game);
    save(&slot, &disk, 2).unwrap();
}

#[test]
fn temporary_files_that_the_first_release_left_go_with_the_slots_next_save() {
    let (root, slot) = history(0);
    let folder = root.path().join("new/saves");
    fs::create_dir_all(&folder).unwrap();
    for name in [".a.save.Xk3f9Q", ".a.save.bak1.77aB0c", ".b.save.Xk3f9Q"] {
        fs::write(folder.join(name), "{").unwrap();
    }
    save(&slot, &System, 1).unwrap();
    let mut left = hidden_files(&root);
    left.sort();
    assert_eq!(left, [".b.save.Xk3f9Q", ".ferrokit-lock"]);
}

#[cfg(unix)]
#[test]
fn save_keeps_the_permissions_of_its_file() {
    use std::os::unix::fs::PermissionsExt;
    let (_root, slot) = history(1);
    fs::set_permissions(slot.path(&System), fs::Permissions::from_mode(0o600)).unwrap();
    save(&slot, &System, 2).unwrap();
    let permissions = slot.path(&System).metadata().unwrap().permissions();
    assert_eq!(permissions.mode() & 0o777, 0o600);
}

#[test]
fn text_that_is_damaged_in_the_middle_does_not_become_the_backup() {
    let (_root, slot) = history(2);
    let text = fs::read_to_string(slot.path(&System)).unwrap();
    fs::write(
        slot.path(&System),
        text.replace("\"data\": 2", "\"data\": ?"),
    )
    .unwrap();
    save(&slot, &System, 3).unwrap();
    fs::remove_file(slot.path(&System)).unwrap();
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
        fs::remove_file(slot.path(&System).with_extension(suffix)).unwrap();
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
        for file in [&backup, &newest] {
            let keying = Keying::Keys(Keys::only(cipher));
            slot.write(&System, file, EXPECTED, 1, keying).unwrap();
        }
        for bit in 0..newest.len() * 8 {
            let mut damaged = newest.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            fs::write(slot.path(&System), damaged).unwrap();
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
