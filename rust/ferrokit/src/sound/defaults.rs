//! The Project Settings of sounds.

use super::KitSounds;
use super::mixer::Settings;
use crate::runtime::settings::{Defaults, Property};

pub(crate) const DEFAULTS: Defaults<KitSounds> = Defaults {
    section: "sounds",
    properties: || {
        let it = Settings::default();
        let (voices, per_stream) = (it.max_voices as i64, it.max_voices_per_stream as i64);
        let (distance, unit) = (it.falloff.max_distance_2d, it.falloff.unit_size_3d);
        vec![
            Property::new("max_voices", voices, |node: &mut KitSounds, it| {
                node.set_max_voices(it)
            }),
            Property::new(
                "max_voices_per_stream",
                per_stream,
                |node: &mut KitSounds, it| node.set_max_voices_per_stream(it),
            ),
            Property::new("default_bus", it.default_bus, |node: &mut KitSounds, it| {
                node.set_default_bus(it)
            }),
            Property::new("music_bus", it.music_bus, |node: &mut KitSounds, it| {
                node.set_music_bus(it)
            }),
            Property::new(
                "max_distance_2d",
                distance.into(),
                |node: &mut KitSounds, it| node.set_max_distance_2d(it),
            ),
            Property::new("unit_size_3d", unit.into(), |node: &mut KitSounds, it| {
                node.set_unit_size_3d(it)
            }),
        ]
    },
};
