//! One interface to Godot's three audio players.

use godot::classes::{
    AudioStream, AudioStreamPlayback, AudioStreamPlayer, AudioStreamPlayer2D, AudioStreamPlayer3D,
};
use godot::prelude::*;

/// How much louder a 3D sound gets as it comes close to the listener. It is Godot's default.
const NEAR_BOOST_DB: f64 = 3.0;

/// Where a sound comes from, in global coordinates.
#[derive(Debug, Clone, Copy)]
pub(super) enum Place {
    Everywhere,
    Flat(Vector2),
    Spatial(Vector3),
}

impl Place {
    pub fn is_same_kind(self, other: Self) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }

    pub fn is_finite(&self) -> bool {
        match self {
            Self::Everywhere => true,
            Self::Flat(position) => position.is_finite(),
            Self::Spatial(position) => position.is_finite(),
        }
    }
}

/// How positional sounds get quieter with distance.
#[derive(Debug, Clone, Copy)]
pub(super) struct Falloff {
    pub max_distance_2d: f32,
    pub unit_size_3d: f32,
}

/// A handle to a player node. Its methods need the node to be alive.
pub(super) enum Player {
    Plain(Gd<AudioStreamPlayer>),
    Flat(Gd<AudioStreamPlayer2D>),
    Spatial(Gd<AudioStreamPlayer3D>),
}

macro_rules! on_any {
    ($player:expr, |$node:ident| $body:expr) => {
        match $player {
            Player::Plain($node) => $body,
            Player::Flat($node) => $body,
            Player::Spatial($node) => $body,
        }
    };
}

impl Player {
    pub fn new(place: Place) -> Self {
        match place {
            Place::Everywhere => Self::Plain(AudioStreamPlayer::new_alloc()),
            Place::Flat(_) => Self::Flat(AudioStreamPlayer2D::new_alloc()),
            Place::Spatial(_) => Self::Spatial(AudioStreamPlayer3D::new_alloc()),
        }
    }

    pub fn is_alive(&self) -> bool {
        on_any!(self, |node| node.is_instance_valid())
    }

    pub fn node(&self) -> Gd<Node> {
        on_any!(self, |node| node.clone().upcast())
    }

    pub fn suits(&self, place: Place) -> bool {
        matches!(
            (self, place),
            (Self::Plain(_), Place::Everywhere)
                | (Self::Flat(_), Place::Flat(_))
                | (Self::Spatial(_), Place::Spatial(_))
        )
    }

    pub fn move_to(&mut self, place: Place) {
        match (self, place) {
            (Self::Flat(node), Place::Flat(position)) => node.set_position(position),
            (Self::Spatial(node), Place::Spatial(position)) => node.set_position(position),
            _ => {}
        }
    }

    pub fn set_falloff(&mut self, falloff: Falloff) {
        match self {
            Self::Plain(_) => {}
            Self::Flat(node) => node.set_max_distance(falloff.max_distance_2d),
            Self::Spatial(node) => node.set_unit_size(falloff.unit_size_3d),
        }
    }

    pub fn set_bus(&mut self, bus: &StringName) {
        on_any!(self, |node| node.set_bus(bus));
    }

    pub fn set_amplitude(&mut self, amplitude: f64) {
        on_any!(self, |node| node.set_volume_linear(amplitude as f32));
        // The engine caps the sum of volume and nearness, which would hide the volume close by.
        if let Self::Spatial(node) = self {
            node.set_max_db((godot::global::linear_to_db(amplitude) + NEAR_BOOST_DB) as f32);
        }
    }

    pub fn set_pitch_scale(&mut self, scale: f32) {
        on_any!(self, |node| node.set_pitch_scale(scale));
    }

    pub fn play(&mut self, stream: &Gd<AudioStream>) {
        on_any!(self, |node| {
            node.set_stream(stream);
            node.play();
        });
    }

    /// Stops, and lets go of the stream.
    pub fn clear(&mut self) {
        on_any!(self, |node| node.set_stream(Gd::null_arg()));
    }

    pub fn playback(&mut self) -> Option<Gd<AudioStreamPlayback>> {
        let has_one = self.has_more_to_play();
        has_one.then(|| on_any!(self, |node| node.get_stream_playback()))?
    }

    /// Unlike `playing`, this stays true while the sound is paused.
    pub fn has_more_to_play(&mut self) -> bool {
        on_any!(self, |node| node.has_stream_playback())
    }
}
