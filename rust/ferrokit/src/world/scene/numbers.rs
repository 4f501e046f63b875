//! Vectors, colours and their packed arrays as lists: `[8.0, 2.0]`, and `[[0.0, 0.0], [8.0, 2.0]]`.

use ferrokit_save::{Error, FloatShape, IntShape, Result, Shape, Value};
use godot::obj::EngineEnum;
use godot::prelude::*;

use super::data::{expected, items, list, number, string, whole_number};

/// The double with the fewest digits that rounds to `number`: 0.1, not 0.10000000149011612.
pub(super) fn shortest(number: f32) -> Value {
    let shortest = format!("{number:e}").parse::<f64>().ok();
    // Rounding twice, to a double and then to a single, can land on a neighbour.
    Value::Float(
        shortest
            .filter(|it| *it as f32 == number)
            .unwrap_or(number.into()),
    )
}

/// Gives `None` for a value that is no run of numbers.
pub(super) fn spell(value: &Value) -> Option<Value> {
    match value {
        Value::Floats(shape, run) => Some(lists(*shape, run, |it| shortest(*it))),
        Value::Ints(shape, run) => Some(lists(*shape, run, |it| Value::Int((*it).into()))),
        _ => None,
    }
}

fn lists<N>(shape: impl Shape, run: &[N], spell: impl Fn(&N) -> Value) -> Value {
    let row = |numbers: &[N]| Value::Array(numbers.iter().map(&spell).collect());
    match is_nested(shape) {
        true => Value::Array(run.chunks(shape.width()).map(row).collect()),
        false => row(run),
    }
}

fn is_nested(shape: impl Shape) -> bool {
    shape.is_packed() && shape.width() > 1
}

/// Gives `None` for a type that is no run of numbers.
pub(super) fn read(wanted: VariantType, data: &Value) -> Option<Result<Value>> {
    let code = wanted.ord() as i8;
    Some(
        match (
            FloatShape::from_code(code),
            data.as_str().and_then(|_| string(data).ok()),
        ) {
            (Some(shape @ FloatShape::Color), Some(html)) => Color::from_html(html.as_str())
                .map(|Color { r, g, b, a }| Value::Floats(shape, [r, g, b, a].into()))
                .ok_or_else(|| expected("4 numbers or a code such as \"#ff8000\"", data)),
            (Some(shape), _) => {
                run(shape, data, |it| Ok(number(it)? as f32)).map(|it| Value::Floats(shape, it))
            }
            (None, _) => {
                let shape = IntShape::from_code(code)?;
                run(shape, data, int32).map(|it| Value::Ints(shape, it))
            }
        },
    )
}

fn int32(data: &Value) -> Result<i32> {
    let number = whole_number(data)?;
    (number.try_into())
        .map_err(|_| Error::invalid_data(format_args!("{number} does not fit 32 bits")))
}

fn run<N: Clone>(
    shape: impl Shape,
    data: &Value,
    read: fn(&Value) -> Result<N>,
) -> Result<Box<[N]>> {
    let row = |data: &Value| match items(data) {
        Ok(numbers) if numbers.len() == shape.width() => list(data, read),
        _ => Err(expected(
            format_args!("a list of {} numbers", shape.width()),
            data,
        )),
    };
    Ok(match (is_nested(shape), shape.is_packed()) {
        (true, _) => list(data, row)?.concat().into(),
        (false, true) => list(data, read)?.into(),
        (false, false) => row(data)?.into(),
    })
}
