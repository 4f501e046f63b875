//! Text as people and their editors leave it: the same data, or the cause with its place.

use ferrokit_save::text::{self, Syntax};
use ferrokit_save::{FloatShape, Step, Value};

use crate::support::{self, JSON, SYNTAXES, YAML};

fn sample() -> Value {
    let at = Value::Floats(FloatShape::Vector2, [1.0, 2.5].into());
    Value::record([
        ("name", "Zoë 🎮".into()),
        ("list", Value::Array(vec![Value::Nil, at])),
    ])
}

fn refusal(text: impl AsRef<[u8]>, syntax: Syntax) -> String {
    text::decode(text.as_ref(), syntax).unwrap_err().to_string()
}

#[test]
fn encodings_and_line_endings_change_nothing() {
    for encoding in [JSON, YAML] {
        let written = String::from_utf8(support::file(sample(), encoding, false, None)).unwrap();
        for (mark, ending) in [
            ("", "\r\n"),
            ("\u{feff}", "\n"),
            ("\u{feff}", "\r"),
            ("", " \n\n"),
        ] {
            let text = mark.to_owned() + written.replace('\n', ending).trim_end();
            let marked = "\u{feff}".to_owned() + text.trim_start_matches('\u{feff}');
            let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
            for bytes in [
                text.clone().into_bytes(),
                utf16(u16::to_le_bytes),
                utf16(u16::to_be_bytes),
            ] {
                assert_eq!(support::open(bytes, None), Ok(sample()), "{text:?}");
            }
        }
    }
}

#[test]
fn yaml_may_use_comments_anchors_and_other_styles() {
    let text = "--- # mine\nname: >-\n  Zoë\n  🎮\nlist:\n- &nothing ~\n- $Vector2:\n  - 0x1\n  - +25e-1\n...\n";
    assert_eq!(text::decode(text.as_bytes(), Syntax::Yaml), Ok(sample()));
    let twice = Value::Array(vec!["1".into(), "1".into()]);
    assert_eq!(text::decode(b"[&a !!str 1, *a]", Syntax::Yaml), Ok(twice));
}

#[test]
fn json_mistakes_name_their_cause_and_place() {
    for (text, message) in [
        (
            "{\n\"é\": 1,\n}",
            "line 3, column 1: invalid JSON: trailing comma",
        ),
        (
            "[\"é\" 2]",
            "line 1, column 6: invalid JSON: expected `,` or `]`",
        ),
        (
            "// mine\n1",
            "line 1, column 1: invalid JSON: expected value (JSON has no comments)",
        ),
        (
            "[“a”]",
            "line 1, column 2: invalid JSON: expected value (use straight double quotes)",
        ),
        ("[1,\r2", "line 2, column 2: the JSON ends too early"),
        (
            "{\"a\": 1,\n \"a\": 2}",
            "line 2, column 7: a key appears twice, at [\"a\"]",
        ),
        (
            "[\n{\"$Vector2\": [1]}]",
            "line 2, column 1: Vector2 takes 2 numbers, not 1, at [0]",
        ),
        (
            "{\"$Vector2i\": [1, 2.5]}",
            "line 1, column 19: expected a whole number, found float, at [1]",
        ),
        (
            "{\"$Vectr2\": []}",
            "line 1, column 1: $Vectr2 is no known type; as a key, write it $$Vectr2",
        ),
    ] {
        assert_eq!(refusal(text, Syntax::Json), message);
    }
}

#[test]
fn yaml_mistakes_name_their_cause_and_place() {
    for (text, start) in [
        ("a: 1\nb: c: d\n", "line 2, column 5: invalid YAML"),
        (
            "a:\u{a0}1\nb: 2\n",
            "line 1, column 3: invalid YAML: a no-break space",
        ),
        ("a: 1\na: 2\n", "line 2, column 4: a key appears twice"),
        (
            "a: !Vector2 [1, 2]\n",
            "line 1, column 4: the YAML tag !Vector2",
        ),
        (
            "a: &x {}\nb:\n  <<: *x\n",
            "line 3, column 3: YAML 1.2 has no merge key",
        ),
        (
            "a: 1\n---\nb: 2\n",
            "line 3, column 1: the YAML holds a second document",
        ),
        (
            "a: 1\n\0b: 2\n",
            "line 2, column 1: the text holds a zero byte",
        ),
    ] {
        let message = refusal(text, Syntax::Yaml);
        assert!(message.starts_with(start), "{message}");
    }
}

#[test]
fn legacy_code_page_is_refused_where_it_shows() {
    for syntax in SYNTAXES {
        let message = refusal(b"[\n\"Zo\xeb\"]", syntax);
        assert!(
            message.starts_with("line 2, column 4: the text is neither"),
            "{message}"
        );
    }
}

#[test]
fn utf16_without_a_mark_is_refused_with_the_fix() {
    let bytes: Vec<u8> = "[1]".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for syntax in SYNTAXES {
        assert!(refusal(&bytes, syntax).ends_with("save it as UTF-8)"));
    }
}

#[test]
fn yaml_is_written_so_that_version_1_1_reads_the_same() {
    let written = |value| String::from_utf8(text::encode(&value, Syntax::Yaml).unwrap()).unwrap();
    let numbers = [1e21, 1e-7, -2.5e30, 5e-324, 1.5].map(Value::Float);
    assert_eq!(
        written(Value::Array(numbers.into())),
        "[1.0e+21, 1.0e-7, -2.5e+30, 5.0e-324, 1.5]\n"
    );
    let vector = Value::Floats(FloatShape::Vector2, [1e-9, 3e20].into());
    assert_eq!(written(vector), "{$Vector2: [1.0e-9, 3.0e+20]}\n");
    for word in ["y", "Y", "n", "N", "yes", "OFF"] {
        let entry = Value::record([(word, word.into())]);
        assert_eq!(written(entry), format!("{word:?}: {word:?}\n"));
    }
}

#[test]
fn entry_outside_the_data_is_not_dropped_silently() {
    let text = "ferrokit: {format: 1, version: 1}\ndata:\n  a: 1\nb: 2\nend: true\n";
    let message = support::open(text, None).unwrap_err().to_string();
    assert!(
        message.starts_with("line 4, column 4: this entry belongs inside"),
        "{message}"
    );
}

#[test]
fn values_are_located_through_tags_and_any_kind_of_key() {
    let keys = [
        "$text".into(),
        Value::StringName("name".into()),
        Value::Int(3),
        Value::Bool(true),
    ];
    for (key, syntax) in keys
        .iter()
        .flat_map(|key| SYNTAXES.map(|syntax| (key, syntax)))
    {
        let list = Value::Array(vec![sample(), Value::Int(777)]);
        let value = Value::Dictionary(vec![("a \" ]".into(), sample()), (key.clone(), list)]);
        let bytes = text::encode(&value, syntax).unwrap();
        let found =
            text::locate(&bytes, syntax, &[Step::Key(key.clone()), Step::Index(1)]).unwrap();
        let line = str::from_utf8(&bytes)
            .unwrap()
            .lines()
            .nth(found.line - 1)
            .unwrap();
        assert_eq!(&line[found.column - 1..], "777");
    }
}
