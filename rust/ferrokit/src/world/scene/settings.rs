//! The `settings` of a scene.

use ferrokit_save::{Error, Result, Value};
use ferrokit_world::{Settings, Vec2};

use super::data::{expected, list, number, whole_number};
use super::mistakes::Mistakes;
use super::numbers::shortest;

const NAMES: [&str; 3] = ["gravity", "pixels_per_meter", "solver_iterations"];

pub(super) fn spell(settings: Settings) -> Value {
    let Settings {
        gravity,
        pixels_per_meter,
        solver_iterations,
    } = settings;
    let values = [
        Value::Array(gravity.to_array().map(shortest).into()),
        shortest(pixels_per_meter),
        Value::Int(solver_iterations),
    ];
    Value::record(NAMES.into_iter().zip(values))
}

pub(super) fn read(data: &Value, mistakes: &Mistakes) -> Result<Settings> {
    let mut settings = Settings::default();
    mistakes.fields(data, super::SETTINGS, NAMES.into_iter(), |index, value| {
        let mut changed = settings;
        match index {
            0 => changed.gravity = vector(value)?,
            1 => changed.pixels_per_meter = number(value)? as f32,
            _ => changed.solver_iterations = whole_number(value)?,
        }
        changed.check().map_err(Error::invalid_data)?;
        settings = changed;
        Ok(())
    })?;
    Ok(settings)
}

fn vector(data: &Value) -> Result<Vec2> {
    let numbers = match data {
        Value::Floats(_, numbers) => numbers.to_vec(),
        _ => list(data, |it| Ok(number(it)? as f32))?,
    };
    let pair: [f32; 2] = numbers
        .try_into()
        .map_err(|_| expected("a list of 2 numbers", data))?;
    Ok(pair.into())
}
