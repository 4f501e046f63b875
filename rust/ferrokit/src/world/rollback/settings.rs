//! Checks a `KitRollback`'s settings, and turns them into ticks.

use std::fmt::Display;

use ferrokit_rollback::{Settings, Tick};

use super::KitRollback;
use super::wire::Conditions;
use crate::runtime::Misuse;

/// Sets a property to a value from zero to `most`.
pub(super) fn set<T: PartialOrd + Default + Display>(
    name: &str,
    property: &mut T,
    value: T,
    most: T,
) {
    if T::default() <= value && value <= most {
        *property = value;
    } else {
        let cause = format_args!("{value} is out of range");
        Misuse::new(cause, format_args!("Use a value from 0 to {most}"))
            .report(&format!("KitRollback.{name}"));
    }
}

impl KitRollback {
    /// For ticks of `delta` seconds.
    pub(super) fn settings(&self, delta: f64) -> (Settings, Conditions) {
        let settings = Settings {
            input_delay: self.input_delay as Tick,
            max_prediction: self.max_prediction as Tick,
            timeout: (self.timeout / delta).ceil() as u32,
            min_players: self.min_players as usize,
            is_playing: !self.input_source.is_null(),
        };
        let conditions = Conditions {
            delay: (self.simulated_delay / delta).round() as u64,
            loss: self.simulated_loss,
        };
        (settings, conditions)
    }
}
