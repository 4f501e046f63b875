//! Slots whose names some systems take for one, and folders with many slots.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use ferrokit_save::disk::{Disk, System};
use ferrokit_save::slot::{Folder, Keying, Keys, Need};
use ferrokit_save::{ErrorKind, Value};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use tempfile::TempDir;
use unicode_normalization::UnicodeNormalization;

use crate::disks::{Faulty, Names};
use crate::support::{self, EXPECTED, JSON};

const SYSTEMS: [Names; 4] = [Names::Exact, Names::Ntfs, Names::Apfs, Names::Hfs];
const NAMES: [&str; 9] = [
    "hero",
    "Hero",
    "HERO",
    "Zoë",
    "Zoe\u{308}",
    "zoë",
    "ZOE\u{308}",
    "存档",
    "other",
];

fn file(number: i64) -> Vec<u8> {
    support::file(Value::Int(number), JSON, false, None)
}

fn save(folder: &Folder, disk: &dyn Disk, name: &str, number: i64) {
    let (slot, keying) = (folder.slot(name).unwrap(), Keying::Keys(Keys::only(None)));
    (slot.write(disk, &file(number), EXPECTED, 1, keying)).unwrap();
}

fn load(folder: &Folder, disk: &dyn Disk, name: &str) -> Option<i64> {
    let found = folder.slot(name).unwrap().read(disk, EXPECTED, Need::Data);
    match found.and_then(|found| support::data(found.file, None)) {
        Ok(Value::Int(number)) => Some(number),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        other => panic!("{name} is not whole: {other:?}"),
    }
}

/// The same files at another path, of which this process knows nothing.
fn copy_of(root: &TempDir) -> TempDir {
    let copy = TempDir::new().unwrap();
    for name in System.list(root.path()).unwrap() {
        fs::copy(root.path().join(&name), copy.path().join(&name)).unwrap();
    }
    copy
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..support::config() })]

    #[test]
    fn slots_behave_as_a_map_on_every_system_and_can_be_copied_to_any(
        system in select(&SYSTEMS),
        steps in vec((select(&NAMES), prop::bool::weighted(0.75)), 1..20),
    ) {
        let (root, disk) = (TempDir::new().unwrap(), Faulty::sound(system));
        let folder = Folder::new(root.path(), "save").unwrap();
        let key = |name: &str| name.nfc().collect::<String>();
        let mut model = BTreeMap::new();
        let compare = |folder: &Folder, disk: &Faulty, model: &BTreeMap<String, i64>| {
            for name in NAMES {
                assert_eq!(load(folder, disk, name), model.get(&key(name)).copied(), "{name}");
            }
            let listed: BTreeSet<_> = folder.list(disk).unwrap().iter().map(|it| key(it)).collect();
            assert!(listed.iter().eq(model.keys()));
        };
        for (number, (name, is_save)) in (0..).zip(steps) {
            if is_save {
                save(&folder, &disk, name, number);
                model.insert(key(name), number);
            } else {
                let deleted = folder.slot(name).unwrap().delete(&disk);
                assert_eq!(deleted.is_ok(), model.remove(&key(name)).is_some());
            }
            compare(&folder, &disk, &model);
        }
        let files = System.list(root.path()).unwrap();
        let folded: BTreeSet<_> = files.iter().map(|it| key(&it.to_lowercase())).collect();
        assert_eq!(folded.len(), files.len(), "{files:?}");
        for system in [Names::Exact, Names::Ntfs, Names::Apfs] {
            let copy = copy_of(&root);
            compare(&Folder::new(copy.path(), "save").unwrap(), &Faulty::sound(system), &model);
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn namesakes_that_the_first_release_wrote_stay_slots_of_their_own() {
    let root = TempDir::new().unwrap();
    for (number, name) in (0..).zip(NAMES) {
        fs::write(root.path().join(format!("{name}.save")), file(number)).unwrap();
    }
    let folder = Folder::new(root.path(), "save").unwrap();
    assert_eq!(folder.list(&System).unwrap().len(), NAMES.len());
    for (number, name) in (0..).zip(NAMES) {
        assert_eq!(load(&folder, &System, name), Some(number));
        save(&folder, &System, name, -number);
        let path = root.path().join(format!("{name}.save"));
        assert_eq!(fs::read(path).unwrap(), file(-number));
    }
}

#[test]
fn file_that_another_program_adds_is_not_saved_over() {
    for system in SYSTEMS {
        let (root, disk) = (TempDir::new().unwrap(), Faulty::sound(system));
        let folder = Folder::new(root.path(), "save").unwrap();
        save(&folder, &disk, "other", 0);
        // A folder's time is only as fine as the system's clock tick.
        std::thread::sleep(std::time::Duration::from_millis(20));
        fs::write(root.path().join("Hero.save"), file(40)).unwrap();
        save(&folder, &disk, "hero", 1);
        assert_eq!(load(&folder, &disk, "Hero"), Some(40));
        assert_eq!(
            folder.slot("hero").unwrap().file_name(&disk),
            "hero~51ce6e86.save"
        );
    }
}

#[test]
fn name_of_a_tagged_file_is_no_slot() {
    let folder = Folder::new("/saves", "save").unwrap();
    assert!(folder.slot("hero~51ce6e86").is_err());
    assert!(folder.slot("hero~12345678").is_ok());
}

#[test]
fn folder_is_listed_once_however_many_slots_come_and_go() {
    for system in SYSTEMS {
        let (root, disk) = (TempDir::new().unwrap(), Faulty::sound(system));
        let folder = Folder::new(root.path(), "save").unwrap();
        let mut deletes = 0;
        for number in 0..20 {
            for name in [format!("Chunk {number}"), format!("chunk {number}")] {
                save(&folder, &disk, &name, 0);
                save(&folder, &disk, &name, 1);
                if number % 2 == 0 {
                    folder.slot(&name).unwrap().delete(&disk).unwrap();
                    deletes += 1;
                }
            }
        }
        // Each delete lists the slot's own folder of kept files.
        assert_eq!(disk.count("list"), 1 + deletes);
    }
}
