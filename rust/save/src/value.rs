//! The data of a save, apart from the engine.

use crate::{FloatShape, IntShape, Shape};

/// An immutable string. Up to 23 bytes, as most keys are, it needs no allocation.
pub type Text = smol_str::SmolStr;

/// A dictionary's keys and values, in order.
pub type Entries = Vec<(Value, Value)>;

/// A copy of any `Variant` that can be saved. As with floats, a NaN is not equal to itself.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Value {
    /// `null`.
    #[default]
    Nil,
    /// A `bool`.
    Bool(bool),
    /// An `int`.
    Int(i64),
    /// A `float`.
    Float(f64),
    /// A `String`.
    String(Text),
    /// A `StringName`.
    StringName(Text),
    /// A `NodePath`.
    NodePath(Text),
    /// A vector, colour, transform or packed array of them. The count must fit the shape.
    Floats(FloatShape, Box<[f32]>),
    /// An integer vector or rectangle, or a `PackedInt32Array`. The count must fit the shape.
    Ints(IntShape, Box<[i32]>),
    /// A `PackedByteArray`.
    Bytes(Box<[u8]>),
    /// A `PackedInt64Array`.
    Int64s(Box<[i64]>),
    /// A `PackedFloat64Array`.
    Float64s(Box<[f64]>),
    /// A `PackedStringArray`.
    Strings(Box<[Text]>),
    /// An untyped `Array`.
    Array(Vec<Value>),
    /// An untyped `Dictionary`.
    Dictionary(Entries),
    /// An `Array[T]`.
    TypedArray(Box<TypedArray>),
    /// A `Dictionary[K, V]`.
    TypedDictionary(Box<TypedDictionary>),
    /// An instance of a registered class.
    Object(Box<Object>),
    /// A reference to a resource of the project, by its path.
    Resource(Text),
}

/// The contents of [`Value::TypedArray`].
#[derive(Debug, Clone, PartialEq)]
pub struct TypedArray {
    /// The name of a built-in type, an engine class or a registered class.
    pub element: Text,
    /// The elements.
    pub items: Vec<Value>,
}

/// The contents of [`Value::TypedDictionary`].
#[derive(Debug, Clone, PartialEq)]
pub struct TypedDictionary {
    /// The name of the keys' type, or `Variant`.
    pub key: Text,
    /// The name of the values' type, or `Variant`.
    pub value: Text,
    /// The keys and values.
    pub entries: Entries,
}

/// The contents of [`Value::Object`].
#[derive(Debug, Clone, PartialEq)]
pub struct Object {
    /// The name under which the class is registered.
    pub class: Text,
    /// The properties, by name.
    pub fields: Vec<(Text, Value)>,
}

impl Value {
    /// A dictionary with `String` keys.
    pub fn record<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        let entries = fields.into_iter().map(|(key, value)| (key.into(), value));
        Self::Dictionary(entries.collect())
    }

    /// The text of a `String` or a `StringName`, which Godot takes for the same key.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) | Self::StringName(text) => Some(text),
            _ => None,
        }
    }

    /// The entry of an untyped dictionary with this name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        let Self::Dictionary(entries) = self else {
            return None;
        };
        let entry = entries.iter().find(|(key, _)| key.as_str() == Some(name))?;
        Some(&entry.1)
    }

    /// Moves out the entry of an untyped dictionary with this name, and leaves `Nil` there.
    pub fn take(&mut self, name: &str) -> Option<Value> {
        let Self::Dictionary(entries) = self else {
            return None;
        };
        let entry = entries.iter_mut().find(|e| e.0.as_str() == Some(name))?;
        Some(std::mem::take(&mut entry.1))
    }

    /// The name of the value's type in GDScript.
    pub fn type_name(&self) -> &str {
        match self {
            Self::Nil => "null",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Float(_) => "float",
            Self::String(_) => "String",
            Self::StringName(_) => "StringName",
            Self::NodePath(_) => "NodePath",
            Self::Floats(shape, _) => shape.name(),
            Self::Ints(shape, _) => shape.name(),
            Self::Bytes(_) => "PackedByteArray",
            Self::Int64s(_) => "PackedInt64Array",
            Self::Float64s(_) => "PackedFloat64Array",
            Self::Strings(_) => "PackedStringArray",
            Self::Array(_) | Self::TypedArray(_) => "Array",
            Self::Dictionary(_) | Self::TypedDictionary(_) => "Dictionary",
            Self::Object(object) => &object.class,
            Self::Resource(_) => "Resource",
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}
