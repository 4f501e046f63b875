//! The data of a save, apart from the engine.

use crate::{FloatShape, IntShape, Result, Shape, Step};

/// An immutable string. Up to 23 bytes, as most keys are, it needs no allocation.
pub type Text = smol_str::SmolStr;

/// A dictionary's keys and values, in order.
pub type Entries = Vec<(Value, Value)>;

/// An object's variables, by name.
pub type Fields = Vec<(Text, Value)>;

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
    /// A resource of the project, with the variables in which it differs from its file. Other
    /// places that hold it have a [`Resource`](Self::Resource).
    ChangedResource(Box<ChangedResource>),
    /// The object with this [`id`](Object::id), which stands elsewhere in the tree.
    Reference(u32),
    /// Data with objects that have no place inside it. Only the root of a save is one.
    Linked(Box<Linked>),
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
    /// What each [`Value::Reference`] to it holds, if there is any.
    pub id: Option<u32>,
    /// The variables.
    pub fields: Fields,
}

/// The contents of [`Value::ChangedResource`].
#[derive(Debug, Clone, PartialEq)]
pub struct ChangedResource {
    /// The path of the file, followed by `::` and an id for a resource that is built into it.
    pub path: Text,
    /// The variables that differ from the file.
    pub fields: Fields,
}

/// The contents of [`Value::Linked`].
#[derive(Debug, Clone, PartialEq)]
pub struct Linked {
    /// What the game saved.
    pub data: Value,
    /// The objects that would stand too deep in the data, and the changed resources that the data
    /// holds only through other resources.
    pub rest: Vec<Value>,
}

impl Linked {
    /// The key of [`data`](Self::data), in a text and in the path of an error.
    pub const DATA: &str = "$data";
    /// The key of [`rest`](Self::rest).
    pub const REST: &str = "$rest";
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
            Self::Resource(_) | Self::ChangedResource(_) => "Resource",
            Self::Reference(_) => "Object",
            Self::Linked(linked) => linked.data.type_name(),
        }
    }

    /// Visits the values directly inside this one, keys included, in the order of a file. An error
    /// gets the step to its value.
    pub fn try_for_each_child(&self, mut visit: impl FnMut(&Value) -> Result<()>) -> Result<()> {
        match self {
            Self::Array(items) => visit_items(items, visit),
            Self::TypedArray(array) => visit_items(&array.items, visit),
            Self::Dictionary(entries) => visit_entries(entries, visit),
            Self::TypedDictionary(typed) => visit_entries(&typed.entries, visit),
            Self::Object(object) => visit_fields(&object.fields, visit),
            Self::ChangedResource(changed) => visit_fields(&changed.fields, visit),
            Self::Linked(linked) => {
                visit(&linked.data).map_err(|error| error.within(Step::key(Linked::DATA)))?;
                visit_items(&linked.rest, visit)
                    .map_err(|error| error.within(Step::key(Linked::REST)))
            }
            _ => Ok(()),
        }
    }

    /// Like [`try_for_each_child`](Self::try_for_each_child), to change the values.
    pub fn try_for_each_child_mut(
        &mut self,
        mut visit: impl FnMut(&mut Value) -> Result<()>,
    ) -> Result<()> {
        match self {
            Self::Array(items) => change_items(items, visit),
            Self::TypedArray(array) => change_items(&mut array.items, visit),
            Self::Dictionary(entries) => change_entries(entries, visit),
            Self::TypedDictionary(typed) => change_entries(&mut typed.entries, visit),
            Self::Object(object) => change_fields(&mut object.fields, visit),
            Self::ChangedResource(changed) => change_fields(&mut changed.fields, visit),
            Self::Linked(linked) => {
                visit(&mut linked.data).map_err(|error| error.within(Step::key(Linked::DATA)))?;
                change_items(&mut linked.rest, visit)
                    .map_err(|error| error.within(Step::key(Linked::REST)))
            }
            _ => Ok(()),
        }
    }

    /// Like [`try_for_each_child_mut`](Self::try_for_each_child_mut), where nothing can fail.
    pub fn for_each_child_mut(&mut self, mut visit: impl FnMut(&mut Value)) {
        _ = self.try_for_each_child_mut(|child| {
            visit(child);
            Ok(())
        });
    }
}

fn change_items(
    items: &mut [Value],
    mut visit: impl FnMut(&mut Value) -> Result<()>,
) -> Result<()> {
    let mut items = items.iter_mut().enumerate();
    items.try_for_each(|(index, item)| visit(item).map_err(|e| e.within(Step::Index(index))))
}

fn change_entries(
    entries: &mut Entries,
    mut visit: impl FnMut(&mut Value) -> Result<()>,
) -> Result<()> {
    entries.iter_mut().try_for_each(|(key, value)| {
        visit(key)?;
        visit(value).map_err(|error| error.within(Step::Key(key.clone())))
    })
}

fn change_fields(
    fields: &mut Fields,
    mut visit: impl FnMut(&mut Value) -> Result<()>,
) -> Result<()> {
    let mut fields = fields.iter_mut();
    fields.try_for_each(|(name, value)| visit(value).map_err(|e| e.within(Step::key(name))))
}

fn visit_items(items: &[Value], mut visit: impl FnMut(&Value) -> Result<()>) -> Result<()> {
    let mut items = items.iter().enumerate();
    items.try_for_each(|(index, item)| visit(item).map_err(|e| e.within(Step::Index(index))))
}

fn visit_entries(entries: &Entries, mut visit: impl FnMut(&Value) -> Result<()>) -> Result<()> {
    entries.iter().try_for_each(|(key, value)| {
        visit(key)?;
        visit(value).map_err(|error| error.within(Step::Key(key.clone())))
    })
}

fn visit_fields(fields: &Fields, mut visit: impl FnMut(&Value) -> Result<()>) -> Result<()> {
    let mut fields = fields.iter();
    fields.try_for_each(|(name, value)| visit(value).map_err(|e| e.within(Step::key(name))))
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}
