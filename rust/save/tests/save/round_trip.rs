//! What is decoded equals what was encoded, bit for bit.

use ferrokit_save::cipher::{Cipher, Negation};
use ferrokit_save::slot::{Encoding, Need, SaveFile};
use ferrokit_save::{FloatShape, Value, binary, text};
use proptest::prelude::*;

use crate::support::{self, EXPECTED, JSON, SYNTAXES, YAML};

/// Unlike `==`, this tells 0.0 from -0.0 and one NaN from another.
fn bits(value: &Value) -> (String, Vec<u8>) {
    (format!("{value:?}"), binary::encode(value).unwrap())
}

proptest! {
    #![proptest_config(support::config())]

    #[test]
    fn any_value_survives_each_encoding(value in support::value()) {
        let encoded = binary::encode(&value).unwrap();
        prop_assert_eq!(bits(&binary::decode(&encoded).unwrap()), bits(&value));
        for syntax in SYNTAXES {
            let encoded = text::encode(&value, syntax).unwrap();
            let decoded = text::decode(&encoded, syntax).map(|decoded| bits(&decoded));
            prop_assert_eq!(decoded, Ok(bits(&value)), "{}", String::from_utf8_lossy(&encoded));
        }
    }

    #[test]
    fn any_value_survives_each_kind_of_file(value in support::value(), compressed: bool, encrypted: bool) {
        let cipher = encrypted.then_some(&Negation as &dyn Cipher);
        for encoding in [JSON, YAML, Encoding::Binary] {
            let file = support::file(value.clone(), encoding, compressed, cipher);
            prop_assert_eq!(bits(&support::open(file.clone(), cipher).unwrap()), bits(&value));
            let preview = SaveFile::check(file, EXPECTED, Need::Preview).unwrap().preview(cipher).unwrap();
            prop_assert_eq!((preview.summary, preview.thumbnail), ("summary".into(), vec![1, 2, 3]));
        }
    }
}

#[test]
fn single_that_rounds_wrongly_through_a_double_survives() {
    let value = Value::Floats(
        FloatShape::Vector2,
        [f32::from_bits(0x15ae_43fd), 0.1].into(),
    );
    for syntax in SYNTAXES {
        let encoded = text::encode(&value, syntax).unwrap();
        assert_eq!(text::decode(&encoded, syntax), Ok(value.clone()));
    }
}

#[test]
fn ordinary_data_is_ordinary_messagepack() {
    let value = Value::record([("a", Value::Array(vec![Value::Int(1), Value::Nil]))]);
    assert_eq!(
        binary::encode(&value).unwrap(),
        [0x81, 0xa1, b'a', 0x92, 1, 0xc0]
    );
}
