//! Limits on the settings that make one of the engine's resources allocate or loop.
//!
//! Godot takes any number for these, so a few edited bytes could cost gigabytes or hours.

use ferrokit_save::{Error, Result, Value};
use godot::prelude::*;

/// A class, some of its properties, and the most that each may be.
const LIMITS: &[(&str, &[&str], u32)] = &[
    ("AudioEffect", &["buffer_length"], 600),
    ("Curve", &["point_count"], 16_384),
    ("Curve2D", &["point_count"], 131_072),
    ("Curve3D", &["point_count"], 131_072),
    ("GradientTexture2D", &["width", "height"], 8_192),
    ("HeightMapShape3D", &["map_width", "map_depth"], 8_193),
    (
        "LabelSettings",
        &["stacked_outline_count", "stacked_shadow_count"],
        1_024,
    ),
    (
        "Noise",
        &["fractal_octaves", "domain_warp_fractal_octaves"],
        64,
    ),
    ("NoiseTexture2D", &["width", "height"], 8_192),
    // The first row that matches counts, so this one comes before its base class.
    ("PlaneMesh", &["subdivide_width", "subdivide_depth"], 2_048),
    (
        "PrimitiveMesh",
        &[
            "radial_segments",
            "ring_segments",
            "rings",
            "subdivide_depth",
            "subdivide_height",
            "subdivide_width",
        ],
        1_024,
    ),
    (
        "PrimitiveMesh",
        &[
            "radial_steps",
            "section_rings",
            "section_segments",
            "sections",
        ],
        256,
    ),
];

/// The most that a property of the engine may be, if it is a size or a count.
pub(super) fn limit(object: &Gd<Object>, property: &str) -> Option<u32> {
    LIMITS
        .iter()
        .find(|(class, properties, _)| properties.contains(&property) && object.is_class(*class))
        .map(|(_, _, limit)| *limit)
}

/// Refuses all but a number from 0 to `limit`. Godot would make a large number of a text too, and of
/// a negative one that it cuts to 32 bits.
pub(super) fn check(value: &Value, limit: u32, property: &str, owner: &str) -> Result<()> {
    let is_within = match *value {
        Value::Int(number) => (0..=limit.into()).contains(&number),
        Value::Float(number) => (0.0..=limit.into()).contains(&number),
        _ => false,
    };
    if is_within {
        return Ok(());
    }
    Err(Error::invalid_data(format_args!(
        "the {property} of {owner} must be a number from 0 to its limit of {limit}"
    )))
}
