//! The one declaration of a component, and what is known about it at run time.
//!
//! [`component!`](crate::component) turns a struct into a [`Class`], and [`DataClass`] a list of
//! fields. Godot's properties, inspector rows and help, bulk access, snapshots and scene files all read that class.

#[macro_use]
mod macros;

mod class;
mod data;
mod list;
mod rare;
mod record;
mod rules;
mod value;

use std::any::{Any, TypeId};
use std::fmt::Debug;

pub use class::{Class, Field, Method, Parameter};
pub use data::{DataClass, DataField, forget_data_defaults};
pub use rare::Rare;
pub use rules::{Hint, MAX_MAGNITUDE, Rules};
pub use value::{Asset, Color, Enumeration, FieldType, Integer, Name, Value, ValueType};

pub(crate) use class::Storage;
pub(crate) use list::TypedList;
pub(crate) use record::{Place, RecordList, decode, encode, load, load_int, store, store_int};

use crate::Result;

/// The name of a field as scripts spell it, which for a keyword is without Rust's `r#`.
#[doc(hidden)]
pub const fn plain_name(identifier: &str) -> &str {
    match identifier.as_bytes() {
        [b'r', b'#', ..] => identifier.split_at(2).1,
        _ => identifier,
    }
}

/// A type declared with [`component!`](crate::component).
pub trait Component: AnyComponent + Clone + Default {
    /// How many fields it has, those of its bases included.
    const FIELD_COUNT: usize;

    /// One with every field at its default.
    fn defaults() -> &'static Self;

    /// Its description.
    fn class() -> &'static Class;
}

/// A component whose type is only known at run time. Fields are numbered as in [`Class::fields`].
pub trait AnyComponent: Any + Debug + Send + Sync {
    /// The description of its type.
    fn dyn_class(&self) -> &'static Class;

    /// Reads a field, or gives [`Value::Nil`] when there is no such field.
    fn field(&self, index: usize) -> Value;

    /// Writes a field, unless the value has the wrong type or breaks the field's rules.
    fn set_field(&mut self, index: usize, value: Value) -> Result<()>;

    /// Gives a field back a value that it once had, whatever its rules: a script's own writes are
    /// not checked. Tells whether the value had the right type.
    fn restore_field(&mut self, index: usize, value: &Value) -> bool;

    /// Puts the [internal](Rules::internal) fields back to their defaults.
    fn reset_internal(&mut self);

    /// Checks every field against its rules.
    fn check(&self) -> Result<()>;

    /// A copy on the heap.
    fn boxed(&self) -> Box<dyn AnyComponent>;

    /// Itself or the base that has this type.
    fn part(&self, of: TypeId) -> Option<&dyn Any>;

    /// Like [`part`](Self::part).
    fn part_mut(&mut self, of: TypeId) -> Option<&mut dyn Any>;
}

impl dyn AnyComponent {
    /// Views it as a `T`, which may be one of its bases.
    pub fn cast<T: Component>(&self) -> Option<&T> {
        self.part(TypeId::of::<T>())?.downcast_ref()
    }

    /// Like [`cast`](Self::cast).
    pub fn cast_mut<T: Component>(&mut self) -> Option<&mut T> {
        self.part_mut(TypeId::of::<T>())?.downcast_mut()
    }
}

impl Clone for Box<dyn AnyComponent> {
    fn clone(&self) -> Self {
        self.boxed()
    }
}
