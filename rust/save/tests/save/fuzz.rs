//! Mutated files give a value or an error, never a panic, and a value that can be saved again.

use ferrokit_save::links::Graph;
use ferrokit_save::slot::{Encoding, Need, SaveFile};
use ferrokit_save::{Value, binary, text};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::{self, EXPECTED, JSON, SYNTAXES, YAML};

const FRAGMENTS: &[&[u8]] = &[
    b"",
    b"[",
    b"]",
    b"{",
    b"}",
    b"\"",
    b"\\",
    b",",
    b": ",
    b"\n",
    b"\r",
    b"\t",
    b"- ",
    b"? ",
    b"&a ",
    b"*a",
    b"!!int ",
    b"|\n",
    b"#",
    b"$",
    b"---\n",
    b"%",
    b"1e99999",
    b"\xff\xfe",
    b"\0",
    b"\xc7\0\x18",
    b"\xdd\0\0\xff\xff",
    b"\xf0\x9f\x8e\xae",
    b"\"$class\"",
    b"\"$id\": 1,",
    b"\"$Resource\"",
];

/// Where to edit, how many bytes to remove, and what to put there.
type Edit = (Index, usize, Vec<u8>);

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let inserted = prop_oneof![select(FRAGMENTS).prop_map(Vec::from), vec(any::<u8>(), 1)];
    vec((any::<Index>(), 0..3_usize, inserted), 1..4)
}

fn mutate(mut bytes: Vec<u8>, edits: &[Edit]) -> Vec<u8> {
    for (at, removed, inserted) in edits {
        let at = at.index(bytes.len() + 1);
        bytes.splice(at..bytes.len().min(at + removed), inserted.iter().copied());
    }
    bytes
}

fn assert_savable(value: &Value) {
    _ = Graph::of(value);
    binary::decode(&binary::encode(value).unwrap()).unwrap();
}

proptest! {
    #![proptest_config(support::config())]

    #[test]
    fn mutated_values(value in support::value(), attempts in vec(edits(), 16)) {
        for edits in attempts {
            if let Ok(decoded) = binary::decode(&mutate(binary::encode(&value).unwrap(), &edits)) {
                assert_savable(&decoded);
            }
            for syntax in SYNTAXES {
                match text::decode(&mutate(text::encode(&value, syntax).unwrap(), &edits), syntax) {
                    Ok(decoded) => assert_savable(&decoded),
                    Err(error) => prop_assert!(error.position().is_some(), "{}", error),
                }
            }
        }
    }

    #[test]
    fn mutated_files(value in support::value(), attempts in vec(edits(), 8)) {
        for (encoding, is_packed) in [(JSON, false), (YAML, false), (JSON, true), (Encoding::Binary, true)] {
            let whole = support::file(value.clone(), encoding, is_packed, None);
            for edits in &attempts {
                let mut file = mutate(whole.clone(), edits);
                if is_packed {
                    // Otherwise the checksum would keep every mutation from the parsers.
                    support::mend_checksum(&mut file);
                }
                if let Ok(checked) = SaveFile::check(file.clone(), EXPECTED, Need::Preview) {
                    checked.preview(None).iter().for_each(|preview| assert_savable(&preview.summary));
                }
                support::open(file, None).iter().for_each(assert_savable);
            }
        }
    }
}
