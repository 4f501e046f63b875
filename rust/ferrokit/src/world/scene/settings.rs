//! The `settings` of a scene.

use ferrokit_save::{Error, Result};
use ferrokit_world::Settings;
use godot::prelude::*;

use super::data::{fields, number, whole_number};
use super::kind::read_builtin;
use super::numbers;
use crate::world::hosting::value::{to_vec2, to_vector2};

const NAMES: [&str; 3] = ["gravity", "pixels_per_meter", "solver_iterations"];

pub(super) fn spell(settings: Settings) -> VarDictionary {
    let Settings {
        gravity,
        pixels_per_meter,
        solver_iterations,
    } = settings;
    let values = [
        numbers::spell(&to_vector2(gravity).to_variant()).unwrap_or_default(),
        numbers::shortest(pixels_per_meter).to_variant(),
        solver_iterations.to_variant(),
    ];
    let mut data = VarDictionary::new();
    NAMES
        .iter()
        .zip(&values)
        .for_each(|(name, value)| data.set(*name, value));
    data
}

pub(super) fn read(data: &Variant) -> Result<Settings> {
    let mut settings = Settings::default();
    fields(data, super::SETTINGS, &NAMES, |index, value| {
        match index {
            0 => settings.gravity = to_vec2(read_builtin(VariantType::VECTOR2, value)?.to()),
            1 => settings.pixels_per_meter = number(value)? as f32,
            _ => settings.solver_iterations = whole_number(value)?,
        }
        settings.check().map_err(Error::invalid_data)
    })?;
    Ok(settings)
}
