//! The C# types and literals of a component's values.

use ferrokit_world::declare::{Hint, ValueType};
use ferrokit_world::{Class, Color, Value};

use super::{INTEROP, names};

/// The type of a parameter or a result.
pub(super) fn of_value(of: ValueType) -> String {
    match of {
        ValueType::Bool => "bool",
        ValueType::Int => "long",
        ValueType::Enum(enumeration) => enumeration.name,
        ValueType::Float => "float",
        ValueType::Vector => "Vector2",
        ValueType::Color => "Color",
        ValueType::Text => "string",
        ValueType::Points => "Vector2[]",
        ValueType::Entity => "KitEntity?",
        ValueType::Asset => "Resource?",
    }
    .to_owned()
}

pub(super) fn of_field(class: &Class, index: usize) -> String {
    let field = &class.fields[index];
    match (field.value_type, field.rules.hint) {
        (ValueType::Int, _) if holds(class, index, i64::MAX) => "long".to_owned(),
        (ValueType::Int, _) if is_unsigned(class, index) => "uint".to_owned(),
        (ValueType::Int, _) => "int".to_owned(),
        // C# spells some of the engine's classes differently, and does not know the game's own.
        (_, Hint::Resource(name @ ("Texture2D" | "PackedScene" | "AudioStream"))) => {
            format!("{name}?")
        }
        (_, Hint::Resource(names)) if names.split(',').all(|it| it.ends_with("Material")) => {
            "Material?".to_owned()
        }
        (of, _) => of_value(of),
    }
}

/// Whether a field is a `uint` in C#: one that needs all 32 bits, such as a mask.
pub(in crate::world::csharp) fn is_unsigned(class: &Class, index: usize) -> bool {
    holds(class, index, u32::MAX.into()) && !holds(class, index, -1)
}

fn holds(class: &Class, index: usize, value: i64) -> bool {
    class
        .instantiate()
        .set_field(index, Value::Int(value))
        .is_ok()
}

/// The expression that puts `value`, which has the type `of`, into a cell.
pub(super) fn pack(of: ValueType, value: &str) -> String {
    match of {
        ValueType::Enum(_) => format!("{INTEROP}.Cell.Of((long){value})"),
        _ => format!("{INTEROP}.Cell.Of({value})"),
    }
}

/// The expression that takes a value of the C# type `name` out of `cell`.
pub(super) fn unpack(of: ValueType, name: &str, cell: &str) -> String {
    match of {
        ValueType::Bool => format!("{cell}.AsBool()"),
        ValueType::Int | ValueType::Enum(_) => format!("({name}){cell}.AsInt()"),
        ValueType::Float => format!("{cell}.AsFloat()"),
        ValueType::Vector => format!("{cell}.AsVector()"),
        ValueType::Color => format!("{cell}.AsColor()"),
        ValueType::Text => format!("{cell}.TakeText()"),
        ValueType::Points => format!("{cell}.TakeList<Vector2>()"),
        ValueType::Entity => format!("{cell}.AsEntity()"),
        ValueType::Asset => format!("({name}){cell}.TakeObject()"),
    }
}

/// A parameter's default.
pub(super) enum Fallback {
    /// One that can stand in a signature.
    Constant(String),
    /// One that takes the place of null.
    Expression(String),
}

pub(super) fn fallback(of: ValueType, value: &Value) -> Fallback {
    let vector = |it: &ferrokit_world::Vec2| format!("new Vector2({:?}f, {:?}f)", it.x, it.y);
    Fallback::Constant(match (value, of) {
        (Value::Int(value), ValueType::Enum(it)) => {
            format!("{}.{}", it.name, names::constant(it, *value as usize))
        }
        (Value::Bool(_) | Value::Int(_), _) => value.to_string(),
        (Value::Float(value), _) => format!("{:?}f", *value as f32),
        (Value::Text(text), _) => format!("@\"{}\"", text.replace('"', "\"\"")),
        (Value::Vector(it), _) if *it == ferrokit_world::Vec2::ZERO => "default".to_owned(),
        (Value::Vector(it), _) => return Fallback::Expression(vector(it)),
        (Value::Color(Color([r, g, b, a])), _) => {
            return Fallback::Expression(format!("new Color({r:?}f, {g:?}f, {b:?}f, {a:?}f)"));
        }
        (Value::Points(points), _) => {
            let points = Vec::from_iter(points.iter().map(vector)).join(", ");
            return Fallback::Expression(format!("new Vector2[] {{ {points} }}"));
        }
        (Value::Nil | Value::Entity(_) | Value::Asset(_), _) => "null".to_owned(),
    })
}
