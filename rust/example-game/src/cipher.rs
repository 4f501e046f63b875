//! A save cipher and a serializer of the game's own, written in Rust.

use ferrokit::save::{
    Cipher, Error, KitSaveEncryption, KitSaveSerializer, Result, Serializer, Value,
};
use godot::prelude::*;

/// Repeats a key over the bytes. That only hides them: a real game would call a crate here.
struct Xor {
    key: Vec<u8>,
}

impl Cipher for Xor {
    fn encrypt(&self, mut bytes: Vec<u8>) -> Result<Vec<u8>> {
        for (byte, key) in bytes.iter_mut().zip(self.key.iter().cycle()) {
            *byte ^= key;
        }
        Ok(bytes)
    }

    fn decrypt(&self, bytes: Vec<u8>) -> Result<Vec<u8>> {
        self.encrypt(bytes)
    }
}

/// Stores a high score as eight bytes.
struct Score;

impl Serializer for Score {
    fn serialize(&self, data: &Value) -> Result<Vec<u8>> {
        match data {
            Value::Int(score) => Ok(score.to_le_bytes().into()),
            _ => Err(Error::invalid_data("a score is an int")),
        }
    }

    fn deserialize(&self, bytes: &[u8]) -> Result<Value> {
        let bytes = bytes
            .try_into()
            .map_err(|_| Error::corrupt("a score has eight bytes"))?;
        Ok(Value::Int(i64::from_le_bytes(bytes)))
    }
}

/// Hands both to scripts: `saves.encryption = ExampleSavePlugins.xor("key")`.
#[derive(GodotClass)]
#[class(no_init)]
struct ExampleSavePlugins;

#[godot_api]
impl ExampleSavePlugins {
    /// An encryption that repeats `key` over the bytes.
    #[func]
    fn xor(key: String) -> Gd<KitSaveEncryption> {
        KitSaveEncryption::from_rust(Xor { key: key.into() })
    }

    /// A serializer for one `int`.
    #[func]
    fn score() -> Gd<KitSaveSerializer> {
        KitSaveSerializer::from_rust(Score)
    }
}
