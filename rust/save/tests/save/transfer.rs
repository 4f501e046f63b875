//! Copying and renaming slots, with a failure at every file operation.

use std::fs;

use ferrokit_save::cipher::Negation;
use ferrokit_save::disk::{Disk, System};
use ferrokit_save::slot::{Folder, Keying, Keys, Need, Reason, Slot};
use ferrokit_save::{ErrorKind, Result, Value};
use tempfile::TempDir;

use crate::disks::{Faulty, Names, all_files, at_every_operation};
use crate::support::{self, EXPECTED, JSON};

pub fn no_key() -> Keying<'static> {
    Keying::Keys(Keys::only(None))
}

pub fn numbered(number: i64) -> Vec<u8> {
    support::file(Value::Int(number), JSON, false, None)
}

/// The number that the slot loads as, if it exists.
pub fn load(slot: &Slot, disk: &dyn Disk) -> Result<Option<i64>> {
    let found = slot.read(disk, EXPECTED, Need::Data);
    match found.and_then(|it| support::data(it.file, None)) {
        Ok(Value::Int(number)) => Ok(Some(number)),
        Ok(other) => panic!("no such save was made: {other:?}"),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

/// Two slots that were saved with these numbers. The first keeps the file of 77 aside.
fn pair(names: [&str; 2], histories: [&[i64]; 2], disk: &Faulty) -> (TempDir, [Slot; 2]) {
    let root = TempDir::new().unwrap();
    let folder = Folder::new(root.path(), "save").unwrap();
    let slots = names.map(|it| folder.slot(it).unwrap());
    for (slot, history) in slots.iter().zip(histories) {
        for number in history {
            slot.write(disk, &numbered(*number), EXPECTED, 2, no_key())
                .unwrap();
        }
    }
    slots[0]
        .keep(disk, &numbered(77), Reason::Unloaded)
        .unwrap();
    (root, slots)
}

fn keeps_77(slot: &Slot) -> bool {
    let kept = slot.list_kept(&System).unwrap();
    kept.iter()
        .any(|it| it.read(&System).unwrap() == numbered(77))
}

fn has_file(root: &TempDir, number: i64) -> bool {
    all_files(root.path())
        .iter()
        .any(|it| fs::read(it).unwrap() == numbered(number))
}

#[test]
fn copy_that_fails_anywhere_leaves_the_source_and_a_whole_target() {
    for target in [&[][..], &[8, 9]] {
        at_every_operation(|disk| {
            let (root, [a, b]) = pair(["a", "b"], [&[1, 2], target], &Faulty::sound(Names::Exact));
            let outcome = a.copy(disk, &b, EXPECTED, 2, no_key());
            let copied = load(&b, &System).unwrap();
            assert!(copied == Some(2) || outcome.is_err() && copied == target.last().copied());
            assert_eq!(load(&a, &System), Ok(Some(2)));
            assert!(target.is_empty() || has_file(&root, 9));
        });
    }
}

#[test]
fn rename_that_fails_anywhere_loses_nothing_and_can_be_repeated() {
    for (target, is_damaged) in [(&[][..], false), (&[8, 9], false), (&[], true)] {
        at_every_operation(|disk| {
            let sound = Faulty::sound(Names::Exact);
            let (root, [a, b]) = pair(["a", "b"], [&[1, 2, 3], target], &sound);
            let newest = Some(if is_damaged { 2 } else { 3 });
            if is_damaged {
                fs::write(a.path(&System), "{").unwrap();
            }
            let outcome = a.rename(disk, &b, EXPECTED, 2, no_key());
            let loaded = [&a, &b].map(|it| load(it, &System).unwrap());
            assert!(loaded.contains(&newest) && [None, newest].contains(&loaded[0]));
            assert!(keeps_77(&a) || keeps_77(&b));
            if loaded[0].is_some() {
                assert!(outcome.is_err());
                a.rename(&sound, &b, EXPECTED, 2, no_key()).unwrap();
            }
            assert_eq!(
                [&a, &b].map(|it| load(it, &System).unwrap()),
                [None, newest]
            );
            assert!(keeps_77(&b) && (target.is_empty() || has_file(&root, 9)));
        });
    }
}

#[test]
fn renamed_slot_has_its_backups() {
    let disk = Faulty::sound(Names::Exact);
    let (root, [a, b]) = pair(["a", "b"], [&[1, 2, 3], &[]], &disk);
    a.rename(&disk, &b, EXPECTED, 2, no_key()).unwrap();
    for (name, number) in [("b.save", 3), ("b.save.bak1", 2), ("b.save.bak2", 1)] {
        assert_eq!(fs::read(root.path().join(name)).unwrap(), numbered(number));
    }
    assert_eq!(a.folder().list(&disk).unwrap(), ["b"]);
}

#[test]
fn rename_to_another_spelling_keeps_the_save_on_every_file_system() {
    for names in [Names::Exact, Names::Ntfs, Names::Apfs, Names::Hfs] {
        for spellings in [["hero", "Hero"], ["é", "e\u{301}"], ["a", "a"]] {
            let disk = Faulty::sound(names);
            let (_root, [a, b]) = pair(spellings, [&[1, 2], &[]], &disk);
            a.rename(&disk, &b, EXPECTED, 2, no_key()).unwrap();
            assert_eq!(load(&b, &disk), Ok(Some(2)), "{names:?} {spellings:?}");
            assert_eq!(a.folder().list(&disk).unwrap().len(), 1);
        }
    }
}

#[test]
fn file_with_another_key_is_not_copied() {
    let disk = Faulty::sound(Names::Exact);
    let (_root, [a, b]) = pair(["a", "b"], [&[1], &[]], &disk);
    let keying = Keying::Keys(Keys::only(Some(&Negation)));
    let error = a.copy(&disk, &b, EXPECTED, 2, keying).unwrap_err();
    assert_eq!(
        (error.kind(), b.exists(&disk)),
        (ErrorKind::Unauthorized, false)
    );
}

#[test]
fn save_that_could_not_be_read_outlasts_the_autosaves_that_follow() {
    let root = TempDir::new().unwrap();
    fs::write(root.path().join("a.save"), numbered(77)).unwrap();
    let slot = Folder::new(root.path(), "save").unwrap().slot("a").unwrap();
    let denied = || std::io::ErrorKind::PermissionDenied.into();
    assert!(
        load(
            &slot,
            &Faulty::lasting("read", denied, std::time::Duration::MAX)
        )
        .is_err()
    );
    let disk = Faulty::sound(Names::Exact);
    for number in 1..5 {
        slot.write(&disk, &numbered(number), EXPECTED, 1, no_key())
            .unwrap();
    }
    assert!(keeps_77(&slot) && slot.list_kept(&disk).unwrap().len() == 1);
}
