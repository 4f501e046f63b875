//! The methods of `KitSounds` that reach the engine's audio buses by name.

use godot::classes::AudioServer;
use godot::prelude::*;

use super::{KitSounds, values};
use crate::runtime::Misuse;

#[godot_api(secondary)]
impl KitSounds {
    /// Sets the volume of `bus` as a factor, as a slider gives it: 0 is silent, 1 unchanged.
    #[func]
    pub fn set_bus_volume_linear(&self, bus: StringName, volume: f64) {
        self.with_bus("set_bus_volume_linear", &bus, |server, bus| {
            values::linear_volume(volume)
                .map(|volume| server.set_bus_volume_linear(bus, volume as f32))
        });
    }

    /// The volume of `bus` as a factor.
    #[func]
    pub fn get_bus_volume_linear(&self, bus: StringName) -> f64 {
        self.with_bus("get_bus_volume_linear", &bus, |server, bus| {
            Ok(server.get_bus_volume_linear(bus).into())
        })
    }

    /// Sets the volume of `bus` in decibels.
    #[func]
    pub fn set_bus_volume_db(&self, bus: StringName, volume_db: f64) {
        self.with_bus("set_bus_volume_db", &bus, |server, bus| {
            values::amplitude(volume_db).map(|_| server.set_bus_volume_db(bus, volume_db as f32))
        });
    }

    /// The volume of `bus` in decibels.
    #[func]
    pub fn get_bus_volume_db(&self, bus: StringName) -> f64 {
        self.with_bus("get_bus_volume_db", &bus, |server, bus| {
            Ok(server.get_bus_volume_db(bus).into())
        })
    }

    /// Mutes or unmutes `bus`. It keeps its volume.
    #[func]
    pub fn set_bus_mute(&self, bus: StringName, mute: bool) {
        self.with_bus("set_bus_mute", &bus, |server, bus| {
            server.set_bus_mute(bus, mute);
            Ok(())
        });
    }

    /// Whether `bus` is muted.
    #[func]
    pub fn is_bus_mute(&self, bus: StringName) -> bool {
        self.with_bus("is_bus_mute", &bus, |server, bus| {
            Ok(server.is_bus_mute(bus))
        })
    }
}

impl KitSounds {
    fn with_bus<T: Default>(
        &self,
        member: &str,
        bus: &StringName,
        act: impl FnOnce(&mut AudioServer, i32) -> Result<T, Misuse>,
    ) -> T {
        self.with_mixer(member, |_| {
            act(&mut AudioServer::singleton(), values::bus_index(bus)?)
        })
    }
}
