//! Ferrokit's save logic, without Godot.
//!
//! A [`Value`] is a copy of a Godot `Variant` that any thread may hold. [`text`] and [`binary`]
//! turn it into bytes and back, [`disk`] replaces files safely, and [`slot`] joins them into save
//! files with versions, previews, encryption and backups. [`links`] handles objects that are shared.
//! `docs/save-format.md` specifies the bytes. [`import`] reads what Godot's own classes wrote.
//!
//! ```
//! use ferrokit_save::text::{self, Syntax};
//! use ferrokit_save::{Step, Value};
//!
//! let value = Value::record([("lives", Value::Int(3))]);
//! let bytes = text::encode(&value, Syntax::Yaml)?;
//! assert_eq!(bytes, b"lives: 3\n");
//! assert_eq!(text::decode(&bytes, Syntax::Yaml)?, value);
//!
//! let position = text::locate(&bytes, Syntax::Yaml, &[Step::key("lives")]).unwrap();
//! assert_eq!((position.line, position.column), (1, 8));
//! # Ok::<(), ferrokit_save::Error>(())
//! ```

pub mod binary;
pub mod cipher;
pub mod disk;
pub mod import;
pub mod limits;
pub mod links;
pub mod queue;
pub mod slot;
pub mod text;

mod error;
mod shape;
mod value;

pub use error::{Error, ErrorKind, Position, Result, Step};
pub use shape::{FloatShape, IntShape, Shape};
pub use value::{
    ChangedResource, Entries, Fields, Linked, Object, Text, TypedArray, TypedDictionary, Value,
};
