//! The Project Settings of sounds.

use godot::prelude::*;

use super::mixer::Settings;
use crate::runtime::settings::Defaults;

pub(crate) const DEFAULTS: Defaults = Defaults {
    class: "KitSounds",
    section: "sounds",
    properties: || {
        let settings = Settings::default();
        let count = |count: usize| (count as i64).to_variant();
        vec![
            ("max_voices", count(settings.max_voices)),
            (
                "max_voices_per_stream",
                count(settings.max_voices_per_stream),
            ),
            ("default_bus", settings.default_bus.to_variant()),
            ("music_bus", settings.music_bus.to_variant()),
            (
                "max_distance_2d",
                settings.falloff.max_distance_2d.to_variant(),
            ),
            ("unit_size_3d", settings.falloff.unit_size_3d.to_variant()),
        ]
    },
};
