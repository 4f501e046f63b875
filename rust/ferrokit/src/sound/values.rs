//! Checks on the arguments of the sound classes.

use godot::classes::{AudioServer, AudioStream};
use godot::prelude::*;

use super::player::Place;
use crate::runtime::{Misuse, describe};

/// The top of the volume range that Godot's 3D player offers.
const MAX_DB: f64 = 80.0;

/// The mixer's work grows with the pitch, so a huge one would stall it.
const MAX_PITCH_SCALE: f64 = 64.0;

const MAX_VOICES: usize = 4096;

pub(super) fn stream(stream: Option<Gd<AudioStream>>) -> Result<Gd<AudioStream>, Misuse> {
    stream.ok_or_else(|| {
        Misuse::new(
            "the stream is null",
            "Pass an AudioStream, for example from preload",
        )
    })
}

/// Decibels as a factor.
pub(super) fn amplitude(db: f64) -> Result<f64, Misuse> {
    match db {
        ..=MAX_DB => Ok(godot::global::db_to_linear(db)),
        _ => Err(Misuse::new(
            format!("the volume is {db} dB"),
            format!("Give at most {MAX_DB}; 0 is unchanged"),
        )),
    }
}

pub(super) fn linear_volume(volume: f64) -> Result<f64, Misuse> {
    amplitude(godot::global::linear_to_db(volume))
        .map(|_| volume)
        .map_err(|_| {
            Misuse::new(
                format!("the volume is {volume}"),
                "Give 0 for silence, or 1 for unchanged",
            )
        })
}

pub(super) fn pitch_scale(scale: f64) -> Result<f32, Misuse> {
    if scale as f32 > 0.0 && scale <= MAX_PITCH_SCALE {
        return Ok(scale as f32);
    }
    Err(Misuse::new(
        format!("the pitch scale is {scale}"),
        format!("Give more than 0 and at most {MAX_PITCH_SCALE}; 1 is unchanged"),
    ))
}

pub(super) fn seconds(seconds: f64) -> Result<f64, Misuse> {
    match seconds {
        0.0..=f64::MAX => Ok(seconds),
        _ => Err(Misuse::new(
            format!("the fade takes {seconds} seconds"),
            "Give a finite time, 0 or more",
        )),
    }
}

pub(super) fn distance(distance: f64) -> Result<f32, Misuse> {
    match distance as f32 {
        distance @ f32::MIN_POSITIVE..=f32::MAX => Ok(distance),
        _ => Err(Misuse::new(
            format!("the distance is {distance}"),
            "Give a finite one above 0",
        )),
    }
}

pub(super) fn voice_limit(limit: i64) -> Result<usize, Misuse> {
    match usize::try_from(limit) {
        Ok(limit @ 1..=MAX_VOICES) => Ok(limit),
        _ => Err(Misuse::new(
            format!("the voice limit is {limit}"),
            format!("Give one from 1 to {MAX_VOICES}"),
        )),
    }
}

pub(super) fn place(position: &Variant) -> Result<Place, Misuse> {
    let place = match position.get_type() {
        VariantType::VECTOR2 => Some(Place::Flat(position.to())),
        VariantType::VECTOR2I => Some(Place::Flat(position.to::<Vector2i>().to_vector2())),
        VariantType::VECTOR3 => Some(Place::Spatial(position.to())),
        VariantType::VECTOR3I => Some(Place::Spatial(position.to::<Vector3i>().to_vector3())),
        _ => None,
    };
    place.filter(Place::is_finite).ok_or_else(|| {
        // An array that contains itself has no text.
        let found = place.map_or_else(|| describe(position), |_| position.to_string());
        Misuse::new(
            format!("the position is {found}"),
            "Give a finite Vector2 or Vector3",
        )
    })
}

pub(super) fn bus_index(bus: &StringName) -> Result<i32, Misuse> {
    match AudioServer::singleton().get_bus_index(bus) {
        index @ 0.. => Ok(index),
        _ => Err(Misuse::new(
            format!("there is no bus \"{bus}\""),
            "Add it in the editor's Audio panel",
        )),
    }
}
