//! The world: the store and the subsystems around it, behind one face.
//!
//! Its methods check a call, and pass each subsystem the members that it needs.

mod access;
mod actions;
mod contents;
mod correction;
mod crowds;
mod diff;
mod enabling;
mod family;
mod lifetime;
mod looks;
mod pins;
mod positions;
mod queries;
mod rerun;
mod shapes;
mod snapshot;
mod step;
mod timers;
mod touching;

use std::collections::VecDeque;
use std::ops::Deref;

pub use contents::Contents;
pub use correction::Shown;
pub use diff::{Aspect, Diff, Difference, Side};
pub use pins::RecordPin;
pub use rerun::Repeated;
pub use snapshot::{Snapshot, build_name};
pub use step::{Stages, step};

use crate::character::LastMoves;
use crate::contact::Contacts;
use crate::declare::Rules;
use crate::motion::Movers;
use crate::path::Paths;
use crate::physics::Physics;
use crate::places::Places;
use crate::query::Nearby;
use crate::random::Random;
use crate::script::Scripts;
use crate::sprite::Sprites;
use crate::steering::Fields;
use crate::time::Timers;
use crate::transform::Frame;
use crate::walls::Walls;
use crate::{
    Asset, ComponentRef, CurveReader, Input, Material, Result, ScriptFailure, Settings, Store,
};

/// Entities with components, and their physics.
///
/// It dereferences to its [`Store`], which finds and reads them. Every write takes effect at once:
/// it can be read back, and casts see it. The same calls give the same results, bit for bit, on any
/// number of threads. Reading changes nothing in the simulation, so drawing and casts may run at
/// any rate.
#[derive(Default)]
pub struct World {
    pub(crate) store: Store,
    pub(crate) frame: Frame,
    pub(crate) physics: Physics,
    pub(crate) movers: Movers,
    pub(crate) scripts: Scripts,
    pub(crate) paths: Paths,
    walls: Walls,
    fields: Fields,
    contacts: Contacts,
    last_moves: LastMoves,
    sprites: Sprites,
    nearby: Nearby,
    /// What is to be removed once the running stage is over. A transform stands for its entity.
    doomed: VecDeque<ComponentRef>,
    pin: RecordPin,
    timers: Timers,
    random: Random,
    rerun: Option<rerun::Rerun>,
}

impl Deref for World {
    type Target = Store;

    #[inline]
    fn deref(&self) -> &Store {
        &self.store
    }
}

impl World {
    /// An empty world with the default [`Settings`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Its settings.
    pub fn settings(&self) -> Settings {
        self.physics.state.settings
    }

    /// Changes its settings, and wakes the bodies that this may move.
    pub fn set_settings(&mut self, settings: Settings) -> Result<()> {
        self.physics.set_settings(&mut self.store, settings)
    }

    /// Sets how many threads physics uses. 0, the default, picks a number for each step.
    pub fn set_threads(&mut self, threads: i64) -> Result<()> {
        Rules::NONE.range(0.0, 64.0).check("threads", &threads)?;
        self.physics.threads = threads as usize;
        Ok(())
    }

    /// How many bodies the last step simulated.
    pub fn awake_count(&self) -> usize {
        self.physics.state.awake_count()
    }

    /// Its generator of random numbers.
    pub fn random(&mut self) -> &mut Random {
        &mut self.random
    }

    /// Has its random numbers and the UUIDs of later entities follow from `seed`.
    pub fn set_seed(&mut self, seed: u64) {
        self.random = Random::with_seed(seed);
        self.store.entities.seed_uuids(seed);
    }

    /// Gives native scripts their input.
    pub fn set_input(&mut self, input: impl Input + 'static) {
        self.scripts.input = Some(Box::new(input));
    }

    /// Tells it how to read a collider's `physics_material`. Each step reads those in use again.
    pub fn set_material_reader(&mut self, read: fn(&Asset) -> Material) {
        self.physics.set_material_reader(read);
    }

    /// Tells it how to read the `curve` of a [`PathFollow`](crate::PathFollow).
    pub fn set_curve_reader(&mut self, reader: CurveReader) {
        self.paths.reader = reader;
    }

    /// The scripts that were disabled since this was last asked.
    pub fn take_script_failures(&mut self) -> Vec<ScriptFailure> {
        std::mem::take(&mut self.scripts.failures)
    }

    /// Starts a new span for blending. A host calls it on each physics tick, before any script.
    pub fn begin_tick(&mut self) {
        self.frame.begin_tick();
    }

    #[inline(always)]
    pub(crate) fn places(&mut self) -> Places<'_> {
        Places {
            store: &mut self.store,
            frame: &mut self.frame,
            physics: &mut self.physics,
            movers: &mut self.movers,
        }
    }
}
