//! The values that a component's fields can hold.

use std::any::Any;
use std::fmt::{self, Debug, Display};
use std::ops::{Deref, RangeInclusive};
use std::sync::Arc;

use glam::{IVec2, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::Rules;
use crate::Entity;

/// Red, green, blue and alpha, where 1 is full strength.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Color(pub [f32; 4]);

impl Color {
    /// The colour that tints nothing.
    pub const WHITE: Self = Self([1.0; 4]);
}

impl std::ops::Mul for Color {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self(std::array::from_fn(|it| self.0[it] * other.0[it]))
    }
}

/// A shared reference to something of the host's, such as a texture, or to nothing.
#[derive(Clone, Default)]
pub struct Asset(Option<Arc<Shared>>);

struct Shared {
    id: u64,
    object: Box<dyn Any + Send + Sync>,
}

impl Asset {
    /// No asset.
    pub const NONE: Self = Self(None);

    /// Wraps an object. Assets with the same `id`, which must not be 0, are equal.
    pub fn new(id: u64, object: impl Any + Send + Sync) -> Self {
        Self(Some(Arc::new(Shared {
            id,
            object: Box::new(object),
        })))
    }

    /// The id that it was made with, or 0 for no asset.
    #[inline]
    pub fn id(&self) -> u64 {
        self.0.as_ref().map_or(0, |shared| shared.id)
    }

    /// The object, if there is one and it is a `T`.
    pub fn get<T: Any>(&self) -> Option<&T> {
        self.0.as_ref()?.object.downcast_ref()
    }
}

impl PartialEq for Asset {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Debug for Asset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Asset({})", self.id())
    }
}

/// Text that names something. Copies share it, and scripts see a `StringName`.
#[derive(Debug, Clone, Default, Eq)]
pub struct Name(Arc<str>);

impl PartialEq for Name {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl Deref for Name {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.0
    }
}

impl FieldType for Name {
    const TYPE: ValueType = ValueType::Name;

    fn to_value(&self) -> Value {
        Value::Text(self.to_string())
    }

    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Text(text) => Some(text.as_str().into()),
            _ => None,
        }
    }
}

/// The value of any field, argument or result.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Value {
    #[default]
    Nil,
    Bool(bool),
    Int(i64),
    Float(f64),
    Vector(Vec2),
    IntVector(IVec2),
    Vector3(Vec3),
    Color(Color),
    Text(String),
    Points(Vec<Vec2>),
    Entity(Option<Entity>),
    /// Only the host can store an asset.
    #[serde(skip)]
    Asset(Asset),
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nil | Self::Entity(None) => write!(f, "null"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) if (*value as f32).is_infinite() => write!(f, "{value:?}"),
            Self::Float(value) => write!(f, "{:?}", *value as f32),
            Self::Vector(value) => write!(f, "({:?}, {:?})", value.x, value.y),
            Self::IntVector(value) => write!(f, "({}, {})", value.x, value.y),
            Self::Vector3(value) => write!(f, "({:?}, {:?}, {:?})", value.x, value.y, value.z),
            Self::Color(Color([r, g, b, a])) => write!(f, "({r:?}, {g:?}, {b:?}, {a:?})"),
            Self::Text(value) if value.len() > 1000 => {
                write!(f, "a text of {} characters", value.chars().count())
            }
            Self::Text(value) => write!(f, "{value:?}"),
            Self::Points(points) => write!(f, "a list of {} points", points.len()),
            Self::Entity(Some(_)) => write!(f, "an entity"),
            Self::Asset(_) => write!(f, "a resource"),
        }
    }
}

/// How wide an int is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Integer {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
}

impl Integer {
    /// The values that it holds.
    #[inline(always)]
    pub fn range(self) -> RangeInclusive<i64> {
        match self {
            Self::I8 => i8::MIN.into()..=i8::MAX.into(),
            Self::U8 => 0..=u8::MAX.into(),
            Self::I16 => i16::MIN.into()..=i16::MAX.into(),
            Self::U16 => 0..=u16::MAX.into(),
            Self::I32 => i32::MIN.into()..=i32::MAX.into(),
            Self::U32 => 0..=u32::MAX.into(),
            Self::I64 => i64::MIN..=i64::MAX,
        }
    }
}

/// Which kind of [`Value`] a field holds.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum ValueType {
    Bool,
    Int(Integer),
    /// An int that is one of these constants.
    Enum(&'static Enumeration),
    /// A float of 32 bits.
    Float,
    /// A float of 64 bits.
    Double,
    Vector,
    IntVector,
    Vector3,
    Color,
    Text,
    /// Text that scripts see as a `StringName`.
    Name,
    Points,
    Entity,
    Asset,
}

impl ValueType {
    /// Whether it is an int or a float.
    pub fn is_number(self) -> bool {
        matches!(self, Self::Int(_) | Self::Float | Self::Double)
    }
}

impl Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bool => "true or false",
            Self::Int(Integer::I64) => "an int",
            Self::Int(width) => {
                let (least, greatest) = width.range().into_inner();
                return write!(f, "an int from {least} to {greatest}");
            }
            Self::Enum(enumeration) => {
                let names: Vec<_> = enumeration
                    .constants
                    .iter()
                    .map(|(name, _)| *name)
                    .collect();
                return write!(f, "one of {}", names.join(", "));
            }
            Self::Float | Self::Double => "a number",
            Self::Vector => "a Vector2",
            Self::IntVector => "a Vector2i",
            Self::Vector3 => "a Vector3",
            Self::Color => "a Color",
            Self::Text => "a String",
            Self::Name => "a StringName",
            Self::Points => "a PackedVector2Array",
            Self::Entity => "a KitEntity or null",
            Self::Asset => "a Resource or null",
        })
    }
}

/// An enum declared with [`enumeration!`](crate::enumeration).
#[derive(Debug, PartialEq)]
pub struct Enumeration {
    /// The enum's name.
    pub name: &'static str,
    /// Its doc comment.
    pub doc: &'static str,
    /// The name and the help text of each constant, from 0 up.
    pub constants: &'static [(&'static str, &'static str)],
}

/// A type that a component's field, or a method's argument or result, can have.
pub trait FieldType: Sized {
    /// Its kind of value.
    const TYPE: ValueType;

    /// Converts to a value.
    fn to_value(&self) -> Value;

    /// Converts back, if the value fits.
    fn from_value(value: &Value) -> Option<Self>;

    /// Says what it should have been, if it breaks the rules.
    #[inline]
    fn obey(&self, _rules: &Rules) -> Result<(), String> {
        Ok(())
    }
}

macro_rules! plain_field_type {
    ($type:ty, $variant:ident $(, |$this:ident, $rules:ident| $obey:expr)?) => {
        impl FieldType for $type {
            const TYPE: ValueType = ValueType::$variant;

            #[inline]
            fn to_value(&self) -> Value {
                Value::$variant(self.to_owned())
            }

            #[inline]
            fn from_value(value: &Value) -> Option<Self> {
                match value {
                    Value::$variant(value) => Some(value.to_owned()),
                    _ => None,
                }
            }

            $(#[inline(always)]
            fn obey(&self, $rules: &Rules) -> Result<(), String> {
                let $this = self;
                $obey
            })?
        }
    };
}

plain_field_type!(bool, Bool);
plain_field_type!(String, Text, |this, rules| rules.text(this));
plain_field_type!(Asset, Asset);
plain_field_type!(Option<Entity>, Entity);
plain_field_type!(Vec2, Vector, |this, rules| rules.numbers(&this.to_array()));
plain_field_type!(Color, Color, |this, rules| rules.numbers(&this.0));
plain_field_type!(Vec<Vec2>, Points, |this, rules| rules.points(this));

macro_rules! int_field_type {
    ($($type:ty = $width:ident),*) => {$(
        impl FieldType for $type {
            const TYPE: ValueType = ValueType::Int(Integer::$width);

            #[inline]
            fn to_value(&self) -> Value {
                Value::Int((*self).into())
            }

            #[inline]
            fn from_value(value: &Value) -> Option<Self> {
                match value {
                    Value::Int(value) => (*value).try_into().ok(),
                    _ => None,
                }
            }

            #[inline]
            fn obey(&self, rules: &Rules) -> Result<(), String> {
                rules.integer((*self).into())
            }
        }
    )*};
}

int_field_type!(u16 = U16, i16 = I16, u32 = U32, i32 = I32, i64 = I64);

impl FieldType for f32 {
    const TYPE: ValueType = ValueType::Float;

    #[inline]
    fn to_value(&self) -> Value {
        Value::Float((*self).into())
    }

    #[inline]
    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Float(value) => Some(*value as f32),
            Value::Int(value) => Some(*value as f32),
            _ => None,
        }
    }

    #[inline]
    fn obey(&self, rules: &Rules) -> Result<(), String> {
        rules.numbers(&[*self])
    }
}

/// The result of a method that gives nothing.
impl FieldType for () {
    const TYPE: ValueType = ValueType::Bool;

    fn to_value(&self) -> Value {
        Value::Nil
    }

    fn from_value(_: &Value) -> Option<Self> {
        None
    }
}
