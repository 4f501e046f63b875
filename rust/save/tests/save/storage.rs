//! Slots in a game's own storage, which fails, dies in the middle of a write, or halves files.

use std::collections::BTreeMap;
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use ferrokit_save::cipher::Negation;
use ferrokit_save::disk::{Disk, Storage, System};
use ferrokit_save::slot::{Folder, Keying, Keys, Need, Reason, Slot, open_kept};
use ferrokit_save::{Result, Value};
use proptest::prelude::*;
use tempfile::TempDir;

use crate::disks::{Faulty, Names};
use crate::support::{self, EXPECTED, JSON};
use crate::transfer::{load, no_key, numbered};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Fault {
    /// The call fails and does nothing.
    Refused,
    /// It takes effect and still fails.
    Unconfirmed,
    /// A write stores half of the bytes and fails, as does every later call.
    Fatal,
    /// A write stores half of the bytes, and says that all went well.
    HalfStored,
    /// This many reads in a row give half of the bytes.
    HalfRead(usize),
    /// From then on, reads give no bytes.
    Blank,
}

const FAULTS: [Fault; 8] = [
    Fault::Refused,
    Fault::Unconfirmed,
    Fault::Fatal,
    Fault::HalfStored,
    Fault::HalfRead(1),
    Fault::HalfRead(3),
    Fault::HalfRead(usize::MAX),
    Fault::Blank,
];

type Files = BTreeMap<String, Vec<u8>>;

#[derive(Debug, Default)]
struct Cloud {
    files: Mutex<Files>,
    /// With the number of the call at which it starts.
    fault: Mutex<Option<(Fault, usize)>>,
    calls: AtomicUsize,
}

impl Cloud {
    /// The storage as a new run of the game finds it.
    fn holding(files: Files) -> (Arc<Self>, [Slot; 2]) {
        static RUNS: AtomicUsize = AtomicUsize::new(0);
        let cloud = Arc::new(Self {
            files: files.into(),
            ..Self::default()
        });
        let label = format!("cloud {}", RUNS.fetch_add(1, Ordering::Relaxed));
        let folder = Folder::in_storage(cloud.clone(), &label, "save").unwrap();
        (cloud, ["a", "b"].map(|it| folder.slot(it).unwrap()))
    }

    fn files(&self) -> Files {
        self.files.lock().unwrap().clone()
    }

    fn holds(&self, number: i64) -> bool {
        self.files().values().any(|it| *it == numbered(number))
    }

    fn set_fault(&self, fault: Option<(Fault, usize)>) {
        self.calls.store(0, Ordering::Relaxed);
        *self.fault.lock().unwrap() = fault;
    }

    fn call<T>(&self, act: impl FnOnce(&mut Files, Option<Fault>) -> T) -> io::Result<T> {
        let call = self.calls.fetch_add(1, Ordering::Relaxed);
        let begun = self.fault.lock().unwrap().filter(|(_, at)| call >= *at);
        let fault = match begun.map(|(fault, at)| (fault, call - at)) {
            Some((Fault::Refused, 0) | (Fault::Fatal, 1..)) => {
                return Err(io::ErrorKind::NotFound.into());
            }
            Some((fault @ Fault::HalfRead(count), since)) if since < count => Some(fault),
            Some((fault, 0) | (fault @ Fault::Blank, _)) => Some(fault),
            _ => None,
        };
        let outcome = act(&mut self.files.lock().unwrap(), fault);
        match fault {
            Some(Fault::Unconfirmed | Fault::Fatal) => Err(io::Error::other("offline")),
            _ => Ok(outcome),
        }
    }
}

impl Storage for Cloud {
    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        self.call(|files, fault| match fault {
            Some(Fault::HalfRead(_)) => files[name][..files[name].len() / 2].to_vec(),
            Some(Fault::Blank) => Vec::new(),
            _ => files[name].clone(),
        })
    }

    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        assert!(
            !name.contains(['/', '\\']) && !name.starts_with('.'),
            "{name}"
        );
        self.call(|files, fault| {
            let is_cut = matches!(fault, Some(Fault::Fatal | Fault::HalfStored));
            files.insert(
                name.into(),
                bytes[..bytes.len() >> u8::from(is_cut)].to_vec(),
            );
        })
    }

    fn delete(&self, name: &str) -> io::Result<()> {
        self.call(|files, _| _ = files.remove(name))
    }

    fn list(&self) -> io::Result<Vec<String>> {
        self.call(|files, _| files.keys().cloned().collect())
    }
}

fn save(slot: &Slot, number: i64, backups: usize) -> Result<()> {
    slot.write(
        &*slot.folder().disk()?,
        &numbered(number),
        EXPECTED,
        backups,
        no_key(),
    )
}

fn loaded(slot: &Slot) -> Result<Option<i64>> {
    load(slot, &*slot.folder().disk()?)
}

/// The files of a slot that was saved with the numbers up to `saves`.
fn history(saves: i64, backups: usize) -> Files {
    let (cloud, [slot, _]) = Cloud::holding(Files::new());
    (1..=saves).for_each(|it| save(&slot, it, backups).unwrap());
    cloud.files()
}

/// Runs `act` with each fault at each of its calls, and then `check` on the sound storage.
fn at_every_call<T>(
    files: &Files,
    act: impl Fn(&[Slot; 2]) -> T,
    check: impl Fn(&Cloud, &[Slot; 2], T),
) {
    let (sound, slots) = Cloud::holding(files.clone());
    act(&slots);
    for at in 0..=sound.calls.load(Ordering::Relaxed) {
        for fault in FAULTS {
            println!("{fault:?} at call {at}");
            let (cloud, slots) = Cloud::holding(files.clone());
            cloud.set_fault(Some((fault, at)));
            let outcome = act(&slots);
            cloud.set_fault(None);
            check(&cloud, &slots, outcome);
        }
    }
}

#[test]
fn save_with_a_fault_anywhere_leaves_the_earlier_or_the_new_one() {
    for backups in [0, 1, 3] {
        let check = |_: &Cloud, [slot, _]: &[Slot; 2], outcome: Result<()>| {
            let number = loaded(slot).unwrap();
            assert!(number == Some(9) || outcome.is_err() && number == Some(3));
            save(slot, 10, backups).unwrap();
            assert_eq!(loaded(slot), Ok(Some(10)));
        };
        at_every_call(
            &history(3, backups),
            |[slot, _]| save(slot, 9, backups),
            check,
        );
    }
}

#[test]
fn save_that_a_faulty_load_missed_outlasts_the_autosaves_that_follow() {
    let play = |[slot, _]: &[Slot; 2]| {
        let is_missed = loaded(slot) != Ok(Some(3));
        _ = save(slot, 10, 1);
        is_missed
    };
    at_every_call(&history(3, 1), play, |cloud, [slot, _], is_missed| {
        (11..15).for_each(|it| save(slot, it, 1).unwrap());
        assert!(cloud.holds(3) || !is_missed);
    });
}

#[test]
fn rename_with_a_fault_anywhere_leaves_the_save_in_one_of_the_slots() {
    let rename = |[a, b]: &[Slot; 2]| a.rename(&*a.folder().disk()?, b, EXPECTED, 2, no_key());
    at_every_call(&history(3, 2), rename, |_, slots, outcome| {
        let numbers = slots.each_ref().map(|it| loaded(it).ok().flatten());
        match outcome {
            Ok(()) => assert_eq!(numbers, [None, Some(3)]),
            Err(_) => assert!(numbers.contains(&Some(3))),
        }
    });
}

#[test]
fn change_of_key_with_a_fault_anywhere_keeps_the_save_and_the_kept_file() {
    let (cloud, [slot, _]) = Cloud::holding(history(3, 1));
    slot.keep(
        &*slot.folder().disk().unwrap(),
        &numbered(77),
        Reason::Unloaded,
    )
    .unwrap();
    let encrypt = |[slot, _]: &[Slot; 2]| {
        let keys = Keys {
            former: &[None],
            ..Keys::only(Some(&Negation))
        };
        let file = support::file(Value::Int(9), JSON, false, keys.current);
        slot.write(
            &*slot.folder().disk()?,
            &file,
            EXPECTED,
            0,
            Keying::Keys(keys),
        )
    };
    at_every_call(&cloud.files(), encrypt, |cloud, _, _| {
        let open = |bytes| {
            let (file, key) = open_kept(bytes, &[Some(&Negation), None], EXPECTED, Need::Data)?;
            support::data(file, key)
        };
        let all = Vec::from_iter(cloud.files().into_values().filter_map(|it| open(it).ok()));
        let has = |number| all.contains(&Value::Int(number));
        assert!(has(77) && (has(3) || has(9)));
    });
}

#[test]
fn save_that_was_really_cut_off_is_kept_aside_and_saved_over() {
    for length in [0, 20] {
        let mut files = history(2, 1);
        files.get_mut("a.save").unwrap().truncate(length);
        let (cloud, [slot, _]) = Cloud::holding(files);
        assert_eq!(loaded(&slot), Ok(Some(1)));
        save(&slot, 3, 1).unwrap();
        assert_eq!(loaded(&slot), Ok(Some(3)));
        assert_eq!(
            cloud.files().get("a.save.damaged").map_or(0, Vec::len),
            length
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..support::config() })]

    #[test]
    fn storage_ends_with_the_files_that_a_folder_has(
        calls in prop::collection::vec((0..6, 0..2_usize, 0..3_usize), 1..25),
    ) {
        let root = TempDir::new().unwrap();
        let folder = Folder::new(root.path(), "save").unwrap();
        let on_disk = ["a", "b"].map(|it| folder.slot(it).unwrap());
        let (cloud, in_cloud) = Cloud::holding(Files::new());
        for ((call, which, backups), number) in calls.into_iter().zip(0..) {
            let act = |slots: &[Slot; 2], disk: &dyn Disk| {
                let (slot, other) = (&slots[which], &slots[1 - which]);
                let outcome = match call {
                    0 => slot.delete(disk),
                    1 => slot.copy(disk, other, EXPECTED, backups, no_key()).map(drop),
                    2 => slot.rename(disk, other, EXPECTED, backups, no_key()),
                    _ => slot.write(disk, &numbered(number), EXPECTED, backups, no_key()),
                };
                outcome.map_err(|it| it.kind())
            };
            let expected = act(&on_disk, &Faulty::sound(Names::Exact));
            prop_assert_eq!(act(&in_cloud, &*in_cloud[0].folder().disk().unwrap()), expected);
        }
        let mut names = System.list(root.path()).unwrap();
        names.retain(|it| !it.starts_with('.'));
        let read = |name: String| (name.clone(), std::fs::read(root.path().join(name)).unwrap());
        prop_assert_eq!(cloud.files(), Files::from_iter(names.into_iter().map(read)));
    }
}
