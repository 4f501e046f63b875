//! Random values, and short ways to make and open files.

use ferrokit_save::cipher::Cipher;
use ferrokit_save::slot::{
    Encoding, Expected, Format, Header, Need, Payload, Preview, Save, SaveFile,
};
use ferrokit_save::text::Syntax;
use ferrokit_save::{
    ChangedResource, FloatShape, IntShape, Linked, Object, Result, Shape, Text, TypedArray,
    TypedDictionary, Value,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

pub const SYNTAXES: [Syntax; 2] = [Syntax::Json, Syntax::Yaml];
pub const JSON: Encoding = Encoding::Text(Syntax::Json);
pub const YAML: Encoding = Encoding::Text(Syntax::Yaml);
pub const EXPECTED: Expected = Expected {
    version: 1,
    syntax: Syntax::Json,
    imports: false,
};

/// Seeded, so that a run can be repeated. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` search further.
pub fn config() -> ProptestConfig {
    let mut config = ProptestConfig::default();
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(4);
    }
    config.failure_persistence = None;
    config
}

pub fn file(
    data: Value,
    encoding: Encoding,
    compressed: bool,
    cipher: Option<&dyn Cipher>,
) -> Vec<u8> {
    let save = Save {
        header: Header {
            version: 1,
            time: 5.0,
        },
        preview: Preview {
            summary: "summary".into(),
            thumbnail: vec![1, 2, 3],
        },
        payload: Payload::Value(data),
    };
    save.encode(Format {
        encoding,
        compressed,
        cipher,
    })
    .unwrap()
}

pub fn data(file: SaveFile, cipher: Option<&dyn Cipher>) -> Result<Value> {
    Ok(match file.data(cipher)?.0 {
        Payload::Value(value) => value,
        Payload::Custom { bytes, .. } | Payload::Foreign { bytes, .. } => {
            Value::Bytes(bytes.into())
        }
    })
}

pub fn open(bytes: impl Into<Vec<u8>>, cipher: Option<&dyn Cipher>) -> Result<Value> {
    data(SaveFile::check(bytes.into(), EXPECTED, Need::Data)?, cipher)
}

/// Gives a packed file that was changed the checksum that it would have had.
pub fn mend_checksum(file: &mut [u8]) {
    if let Some((body, sum)) = file.split_last_chunk_mut() {
        *sum = crc32fast::hash(body).to_le_bytes();
    }
}

fn text() -> impl Strategy<Value = Text> + Clone {
    const TRICKY: &[&str] = &[
        "", " ", "-", "- ", ":", ": ", "#", " #", "$", "&", "1", "-1", ".", "e", "0x", "null",
        "no", "~", "class", "Vector2", "\n", "\r", "\t", "\"", "'", "\\", "[", "]", "{", ",", "<<",
        "---", "\u{85}", "\u{feff}", "\u{2028}", "a", "é", "inf", "nan", "?", "*", "!", "|", "%",
        "@",
    ];
    prop_oneof![
        8 => vec(select(TRICKY), 0..4).prop_map(|parts| parts.concat().into()),
        3 => vec(any::<char>(), 0..8).prop_map(Text::from_iter),
        1 => (select(TRICKY), 150..1100_usize).prop_map(|(part, count)| part.repeat(count).into()),
    ]
}

fn double() -> impl Strategy<Value = f64> {
    prop_oneof![
        any::<u64>().prop_map(f64::from_bits),
        prop::num::f64::ANY,
        (-9..9).prop_map(f64::from)
    ]
}

fn shaped<S: Shape + std::fmt::Debug, N: Strategy + Clone>(
    number: N,
) -> impl Strategy<Value = (S, Vec<N::Value>)> {
    (select(S::ALL), 0..3_usize).prop_flat_map(move |(shape, elements)| {
        let count = shape.width() * if shape.is_packed() { elements } else { 1 };
        (Just(shape), vec(number.clone(), count))
    })
}

/// Drops the entries whose key Godot would take for an earlier one.
fn distinct<V>(mut entries: Vec<(Value, V)>) -> Vec<(Value, V)> {
    let mut seen = std::collections::HashSet::new();
    entries.retain(|(key, _)| seen.insert(key.as_str().map_or(format!("{key:?}"), str::to_owned)));
    entries
}

pub fn value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Nil),
        any::<bool>().prop_map(Value::Bool),
        (any::<i64>(), 0..64).prop_map(|(number, shift)| Value::Int(number >> shift)),
        double().prop_map(Value::Float),
        text().prop_map(Value::String),
        text().prop_map(Value::StringName),
        text().prop_map(Value::NodePath),
        text().prop_map(Value::Resource),
        any::<u32>().prop_map(Value::Reference),
        shaped::<FloatShape, _>(prop::num::f32::ANY).prop_map(|(s, n)| Value::Floats(s, n.into())),
        shaped::<IntShape, _>(any::<i32>()).prop_map(|(s, n)| Value::Ints(s, n.into())),
        vec(any::<u8>(), 0..9).prop_map(|run| Value::Bytes(run.into())),
        vec(any::<i64>(), 0..3).prop_map(|run| Value::Int64s(run.into())),
        vec(double(), 0..3).prop_map(|run| Value::Float64s(run.into())),
        vec(text(), 0..3).prop_map(|run| Value::Strings(run.into())),
    ];
    leaf.prop_recursive(4, 40, 5, |inner| {
        let key = prop_oneof![
            4 => text().prop_map(Value::String),
            1 => text().prop_map(Value::StringName),
            1 => (-2..3_i64).prop_map(Value::Int),
            1 => inner.clone(),
        ];
        let entries = vec((key, inner.clone()), 0..5).prop_map(distinct);
        let fields = |fewest| {
            prop::collection::btree_map(text(), inner.clone(), fewest..4).prop_map(Vec::from_iter)
        };
        prop_oneof![
            vec(inner.clone(), 0..5).prop_map(Value::Array),
            entries.clone().prop_map(Value::Dictionary),
            vec(inner.clone(), 0..3).prop_map(|items| {
                Value::TypedArray(Box::new(TypedArray {
                    element: "Item".into(),
                    items,
                }))
            }),
            entries.prop_map(|entries| {
                let (key, value) = ("Variant".into(), "res://a b.gd".into());
                Value::TypedDictionary(Box::new(TypedDictionary {
                    key,
                    value,
                    entries,
                }))
            }),
            (text(), any::<Option<u32>>(), fields(0)).prop_map(|(class, id, fields)| {
                Value::Object(Box::new(Object { class, id, fields }))
            }),
            (text(), fields(1)).prop_map(|(path, fields)| {
                Value::ChangedResource(Box::new(ChangedResource { path, fields }))
            }),
            (inner.clone(), vec(inner.clone(), 0..3))
                .prop_map(|(data, rest)| Value::Linked(Box::new(Linked { data, rest }))),
        ]
    })
}
