//! Files from before a game used Ferrokit: their limits, and failures while they are replaced.

use std::fs;

use ferrokit_save::disk::System;
use ferrokit_save::import::{self, Compressed, Encrypted};
use ferrokit_save::slot::{Expected, Folder, Keying, Keys, Need, Payload, Slot};
use ferrokit_save::{ErrorKind, Result, Value};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use tempfile::TempDir;

use crate::disks::{Faulty, Names, at_every_operation};
use crate::support::{self, EXPECTED, JSON};

const IMPORTING: Expected = Expected {
    imports: true,
    ..EXPECTED
};

const CONFIG: &str = "[a]\nk=Object(InputEventKey,\"x\":{1: &\"n\\u00e9\"},\"script\":null)\n\
    l=Dictionary[int, Resource(\"res://a.gd\")]({2: PackedByteArray(\"AP8=\")})\n\
    m=[Vector2i(1, -2), #ff8000, inf_neg, 1e-3, NodePath(\"a\"), PackedStringArray(\"x\")]\n";

fn config(text: &str) -> Result<Value> {
    import::config_file(text.as_bytes(), &|_| None)
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn read_in_every_way(file: &[u8]) -> usize {
    let outcomes = [
        import::config_file(file, &|_| None).is_ok(),
        import::stored_values(file).is_ok(),
        import::json_lines(file).is_ok(),
        Encrypted::parse(file).is_ok_and(|it| it.is_some()),
        Compressed::parse(file).is_ok_and(|it| it.is_some()),
    ];
    outcomes.into_iter().filter(|is_read| *is_read).count()
}

fn samples() -> Vec<Vec<u8>> {
    vec![
        CONFIG.into(),
        words(&[32, 27, 1, 4, 1, 97, 28 | 1 << 16, 2, 0, 4, 0]),
        b"{\"a\": [1]}\n2\n".into(),
        [b"GDEC".as_slice(), &[0; 16], &words(&[3, 0]), &[7; 32]].concat(),
        [b"GCPF".as_slice(), &words(&[2, 4096, 5, 3]), b"abcGCPF"].concat(),
    ]
}

#[test]
fn each_kind_of_file_is_read_by_one_reader_alone() {
    for sample in samples() {
        assert_eq!(read_in_every_way(&sample), 1, "{sample:?}");
    }
}

proptest! {
    #![proptest_config(support::config())]

    #[test]
    fn mutated_old_files_never_panic(
        mut file in select(samples()),
        edits in vec((any::<Index>(), any::<u8>()), 1..4),
        end in any::<Index>(),
    ) {
        for (at, byte) in edits {
            *at.get_mut(&mut file) = byte;
        }
        read_in_every_way(&file);
        read_in_every_way(&file[..end.index(file.len())]);
    }
}

#[test]
fn later_key_replaces_an_earlier_one_and_null_erases_it() {
    let keys = Value::record([("a", Value::Int(3)), ("c", Value::Float(f64::NEG_INFINITY))]);
    let text = "[s]\na=1\nb=2\n[empty]\n[s]\na=3\nb=null\nc=inf_neg.0";
    assert_eq!(config(text), Ok(Value::record([("s", keys)])));
}

#[test]
fn nesting_without_end_is_refused() {
    for opener in ["[", "{1:", "Array[Array]([", "Object(A,\"a\":"] {
        let error = config(&format!("k={}", opener.repeat(100_000))).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit, "{opener}");
    }
    let stored = import::stored_values(&words(&[28, 1].repeat(100_000)));
    assert_eq!(stored.unwrap_err().kind(), ErrorKind::Limit);
    let lines = import::json_lines(format!("{}{}", "[".repeat(200), "]".repeat(200)).as_bytes());
    assert_eq!(lines.unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn counts_that_the_file_cannot_fill_take_no_memory() {
    for kind in 27..=38 {
        assert!(import::stored_values(&words(&[8, kind, i32::MAX as u32])).is_err());
    }
    let compressed = [b"GCPF".as_slice(), &words(&[2, 4096, u32::MAX])].concat();
    assert_eq!(
        Compressed::parse(&compressed).unwrap_err().kind(),
        ErrorKind::Limit
    );
    let encrypted = [b"GDEC".as_slice(), &[0xff; 40]].concat();
    assert!(Encrypted::parse(&encrypted).is_err());
}

#[test]
fn too_many_values_are_refused() {
    let mut stored = words(&[28, 10_000_001]);
    stored.resize(8 + 4 * 10_000_001, 0);
    assert_eq!(
        import::stored_values(&stored).unwrap_err().kind(),
        ErrorKind::Limit
    );
}

/// Whether the slot loads as the old file, and not as the new save.
fn is_old(slot: &Slot) -> bool {
    let found = slot.read(&System, IMPORTING, Need::Data).unwrap();
    match found.file.data(None).unwrap().0 {
        Payload::Foreign { bytes, .. } if bytes == CONFIG.as_bytes() => true,
        Payload::Value(Value::Int(9)) => false,
        other => panic!("the slot is not whole: {other:?}"),
    }
}

#[test]
fn first_save_that_fails_anywhere_leaves_the_old_file_in_its_place_or_kept() {
    let operations = at_every_operation(|disk| {
        let root = TempDir::new().unwrap();
        fs::write(root.path().join("a.cfg"), CONFIG).unwrap();
        let slot = Folder::new(root.path(), "cfg").unwrap().slot("a").unwrap();
        let new = support::file(Value::Int(9), JSON, false, None);
        let save =
            |disk: &Faulty| slot.write(disk, &new, IMPORTING, 0, Keying::Keys(Keys::only(None)));
        let is_kept = || {
            let kept = slot.list_kept(&System).unwrap();
            kept.iter()
                .any(|it| it.read(&System).unwrap() == CONFIG.as_bytes())
        };
        let outcome = save(disk);
        assert!(if is_old(&slot) {
            outcome.is_err()
        } else {
            is_kept()
        });
        save(&Faulty::sound(Names::Exact)).unwrap();
        assert!(!is_old(&slot) && is_kept());
    });
    assert!(operations.contains(&"rename"));
}
