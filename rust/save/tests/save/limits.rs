//! Small files that would take much memory or stack are refused, with the name of the limit.

use ferrokit_save::limits::{MAX_DEPTH, MAX_VALUES};
use ferrokit_save::slot::Encoding;
use ferrokit_save::text::{self, Syntax};
use ferrokit_save::{ErrorKind, Result, Value, binary};

use crate::support::{self, SYNTAXES};

#[track_caller]
fn assert_limit<T>(outcome: Result<T>, name: &str) {
    let error = outcome.err().expect("it should be refused");
    assert!(
        error.kind() == ErrorKind::Limit && error.cause().contains(name),
        "{error}"
    );
}

#[test]
fn deep_nesting_is_refused_in_every_encoding() {
    for depth in [MAX_DEPTH + 1, 100_000] {
        let brackets = "[".repeat(depth) + &"]".repeat(depth);
        for syntax in SYNTAXES {
            assert_limit(text::decode(brackets.as_bytes(), syntax), "nesting");
        }
        assert_limit(
            text::decode(("- ".repeat(depth) + "1").as_bytes(), Syntax::Yaml),
            "nesting",
        );
        assert_limit(
            binary::decode(&[vec![0x91; depth], vec![0]].concat()),
            "nesting",
        );
    }
}

#[test]
fn what_could_not_be_read_is_not_written() {
    let deep = (0..=MAX_DEPTH).fold(Value::Nil, |inner, _| Value::Array(vec![inner]));
    assert_limit(binary::encode(&deep), "nesting");
    assert_limit(text::encode(&deep, Syntax::Json), "nesting");
    let long = Value::Int64s(vec![0; MAX_VALUES + 1].into());
    assert_limit(text::encode(&long, Syntax::Yaml), "values");
}

#[test]
fn punctuation_inside_a_string_counts_as_no_values() {
    let text = Value::from(format!("\"{}", ", ".repeat(MAX_VALUES + 1)).as_str());
    let bytes = text::encode(&text, Syntax::Yaml).unwrap();
    assert!(text::decode(&bytes, Syntax::Yaml) == Ok(text));
}

#[test]
fn aliases_can_neither_multiply_nor_deepen_the_data() {
    let chain = |link: &dyn Fn(usize) -> String| {
        let links = (1..40).map(|at| format!("- &a{at} {}\n", link(at - 1)));
        let text = "- &a0 x\n".to_owned() + &links.collect::<String>();
        text::decode(text.as_bytes(), Syntax::Yaml)
    };
    assert_limit(chain(&|at| format!("[*a{at}, *a{at}]")), "aliases");
    assert_limit(
        chain(&|at| format!("{}*a{at}{}", "[".repeat(99), "]".repeat(99))),
        "nesting",
    );
    let strings = format!("[&a {}{}]", "x".repeat(100_000), ", *a".repeat(10_000));
    assert_limit(text::decode(strings.as_bytes(), Syntax::Yaml), "aliases");
}

#[test]
fn declared_lengths_are_checked_before_anything_is_allocated() {
    assert_limit(binary::decode(&[0xdd, 0xff, 0xff, 0xff, 0xff]), "values");
    let mut file = support::file(Value::Nil, Encoding::Binary, true, None);
    // From the end: the checksum, LZ4's two bytes for one literal, and the size.
    let size = file.len() - 4 - 2 - 4;
    file[size..size + 4].fill(0xff);
    support::mend_checksum(&mut file);
    assert_limit(support::open(file, None), "size");
}
