//! The compact encoding of a value: MessagePack, with extension types for what it lacks.

mod read;
mod write;

pub use read::decode;
pub use write::encode;

// Extension types below 64 are numbered as in Godot's `Variant.Type`.
const STRING_NAME: i8 = 21;
const NODE_PATH: i8 = 22;
const INT64S: i8 = 31;
const FLOAT64S: i8 = 33;
const RESOURCE: i8 = 64;
const REFERENCE: i8 = 65;

// These are empty, and open an array whose other elements describe the value.
const OBJECT: i8 = 24;
const TYPED_DICTIONARY: i8 = 27;
const TYPED_ARRAY: i8 = 28;
const STRINGS: i8 = 34;
const CHANGED_RESOURCE: i8 = 66;
const LINKED: i8 = 67;
