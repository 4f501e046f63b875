//! `KitRandom`.

use ferrokit_world::World;
use godot::prelude::*;

use super::KitWorld2D;
use super::hosting::{Host, WorldId};
use crate::runtime::{Misuse, NodeArgument, OrReport};

/// A world's generator of random numbers, which goes back with its snapshots.
///
/// Get it with [method of]. Unlike `randf()`, it gives the same numbers again after a
/// [method KitWorld2D.restore], on every peer of a [KitRollback], and in a replay.
#[derive(GodotClass)]
#[class(no_init)]
pub struct KitRandom {
    /// Worlds with the same seed give the same numbers, and their later entities the same UUIDs.
    /// Until it is set, it is random and outside the world's checksum. Setting it resets [member state].
    #[var(get, set)]
    seed: PhantomVar<i64>,
    /// How far it is in the numbers of its [member seed]. Save both to go on from here.
    #[var(get, set)]
    state: PhantomVar<i64>,
    world: WorldId,
}

#[godot_api]
impl KitRandom {
    /// The generator of a [KitWorld2D].
    #[func]
    fn of(world: NodeArgument) -> Option<Gd<Self>> {
        let host = KitWorld2D::host_of(&world).or_report("KitRandom.of")?;
        Some(Gd::from_object(Self {
            seed: PhantomVar::default(),
            state: PhantomVar::default(),
            world: host.id,
        }))
    }

    /// A whole number from 0 to 4294967295.
    #[func]
    fn randi(&self) -> i64 {
        self.with("randi", |world| (world.random().bits() >> 32) as i64)
    }

    /// A whole number from `from` to `to`, both included.
    #[func]
    fn randi_range(&self, from: i64, to: i64) -> i64 {
        self.with("randi_range", |world| world.random().int_range(from, to))
    }

    /// A number from 0 to 1.
    #[func]
    fn randf(&self) -> f64 {
        self.with("randf", |world| world.random().float())
    }

    /// A number between `from` and `to`.
    #[func]
    fn randf_range(&self, from: f64, to: f64) -> f64 {
        if !from.is_finite() || !to.is_finite() {
            let cause = format_args!("the range from {from} to {to} has no ends");
            Misuse::new(cause, "Pass finite numbers").report("KitRandom.randf_range");
            return 0.0;
        }
        self.with("randf_range", |world| world.random().float_range(from, to))
    }

    #[func]
    fn get_seed(&self) -> i64 {
        self.with("seed", |world| world.random().seed() as i64)
    }

    #[func]
    fn set_seed(&self, value: i64) {
        self.with("seed", |world| world.set_seed(value as u64));
    }

    #[func]
    fn get_state(&self) -> i64 {
        self.with("state", |world| world.random().state as i64)
    }

    #[func]
    fn set_state(&self, value: i64) {
        self.with("state", |world| world.random().state = value as u64);
    }
}

impl KitRandom {
    fn with<R: Default>(&self, member: &str, act: impl FnOnce(&mut World) -> R) -> R {
        let result = Host::find(self.world).and_then(|host| Ok(act(&mut *host.world()?)));
        let report = |misuse: Misuse| misuse.report(&format!("KitRandom.{member}"));
        result.map_err(report).unwrap_or_default()
    }
}
