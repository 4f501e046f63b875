//! Vectors, colours and their packed arrays as lists: `[8.0, 2.0]`, and `[[0.0, 0.0], [8.0, 2.0]]`.

use ferrokit_save::{Error, FloatShape, IntShape, Result, Shape, Value};
use godot::obj::EngineEnum;
use godot::prelude::*;

use super::data::{expected, list, number, text, whole_number};
use crate::save::shared::{to_value, to_variant};

/// The double with the fewest digits that rounds to `number`: 0.1, not 0.10000000149011612.
pub(super) fn shortest(number: f32) -> f64 {
    let shortest = format!("{number:e}").parse::<f64>().ok();
    // Rounding twice, to a double and then to a single, can land on a neighbour.
    shortest
        .filter(|it| *it as f32 == number)
        .unwrap_or(number.into())
}

/// Gives `None` for a value that is no run of numbers.
pub(super) fn spell(value: &Variant) -> Option<Variant> {
    let code = value.get_type().ord() as i8;
    if FloatShape::from_code(code).is_none() && IntShape::from_code(code).is_none() {
        return None;
    }
    match to_value(value).ok()? {
        Value::Floats(shape, run) => Some(lists(shape, &run, |it| shortest(*it).to_variant())),
        Value::Ints(shape, run) => Some(lists(shape, &run, i32::to_variant)),
        _ => None,
    }
}

fn lists<N>(shape: impl Shape, run: &[N], spell: impl Fn(&N) -> Variant) -> Variant {
    let row = |numbers: &[N]| {
        numbers
            .iter()
            .map(&spell)
            .collect::<VarArray>()
            .to_variant()
    };
    match is_nested(shape) {
        true => run
            .chunks(shape.width())
            .map(row)
            .collect::<VarArray>()
            .to_variant(),
        false => row(run),
    }
}

fn is_nested(shape: impl Shape) -> bool {
    shape.is_packed() && shape.width() > 1
}

/// Gives `None` for a type that is no run of numbers.
pub(super) fn read(wanted: VariantType, data: &Variant) -> Option<Result<Variant>> {
    let code = wanted.ord() as i8;
    let value = match (FloatShape::from_code(code), text(data)) {
        (Some(FloatShape::Color), Some(html)) => {
            let color = Color::from_html(&html).map(|color| color.to_variant());
            return Some(
                color.ok_or_else(|| expected("4 numbers or a code such as \"#ff8000\"", data)),
            );
        }
        (Some(shape), _) => {
            run(shape, data, |it| Ok(number(it)? as f32)).map(|it| Value::Floats(shape, it))
        }
        (None, _) => {
            let shape = IntShape::from_code(code)?;
            run(shape, data, int32).map(|it| Value::Ints(shape, it))
        }
    };
    Some(value.and_then(|value| to_variant(&value)))
}

fn int32(data: &Variant) -> Result<i32> {
    let number = whole_number(data)?;
    (number.try_into())
        .map_err(|_| Error::invalid_data(format_args!("{number} does not fit 32 bits")))
}

fn run<N: Clone>(
    shape: impl Shape,
    data: &Variant,
    read: fn(&Variant) -> Result<N>,
) -> Result<Box<[N]>> {
    let row = |data: &Variant| {
        let misfit = || expected(format_args!("a list of {} numbers", shape.width()), data);
        let numbers = (data.get_type() == VariantType::ARRAY).then(|| list(data, read));
        let numbers = numbers.ok_or_else(misfit)??;
        (numbers.len() == shape.width())
            .then_some(numbers)
            .ok_or_else(misfit)
    };
    Ok(match (is_nested(shape), shape.is_packed()) {
        (true, _) => list(data, row)?.concat().into(),
        (false, true) => list(data, read)?.into(),
        (false, false) => row(data)?.into(),
    })
}
