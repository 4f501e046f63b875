//! The world, and the order of its step.

use std::collections::VecDeque;

use crate::contact::Contacts;
use crate::declare::Rules;
use crate::entity::Table;
use crate::motion::Crowd;
use crate::physics::Physics;
use crate::script::Scripts;
use crate::transform::Frame;
use crate::{ComponentRef, Error, Event, Result, Settings};

/// Entities with components, and their physics.
///
/// Every write takes effect at once: it can be read back, and casts see it. The same calls give
/// the same results, bit for bit, on any number of threads. Reading changes nothing in the
/// simulation, so drawing and casts may run at any rate.
#[derive(Default)]
pub struct World {
    pub(crate) ecs: hecs::World,
    pub(crate) table: Table,
    pub(crate) settings: Settings,
    pub(crate) physics: Physics,
    pub(crate) contacts: Contacts,
    pub(crate) crowd: Crowd,
    pub(crate) scripts: Scripts,
    pub(crate) frame: Frame,
    pub(crate) doomed: VecDeque<ComponentRef>,
    /// Set when a sprite may be animated, so that a world with none skips the pass.
    pub(crate) animated: bool,
    /// Changes whenever a sprite may look different.
    pub(crate) sprite_edits: u64,
    pub(crate) builder: hecs::EntityBuilder,
    pub(crate) own_row_builder: hecs::EntityBuilder,
}

impl World {
    /// An empty world with the default [`Settings`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Its settings.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// Changes its settings, and wakes the bodies that this may move.
    pub fn set_settings(&mut self, settings: Settings) -> Result<()> {
        settings.check()?;
        let old = std::mem::replace(&mut self.settings, settings);
        if (old.gravity, old.pixels_per_meter) != (settings.gravity, settings.pixels_per_meter) {
            self.reweigh_and_wake_all();
        }
        Ok(())
    }

    /// Runs a whole step: native scripts, motion and physics, then collision events.
    ///
    /// It gives the events, which are only looked for after [`set_listening`](Self::set_listening)
    /// or while there are native scripts. A host with callbacks of its own calls the parts instead.
    pub fn step(&mut self, delta: f32) -> Result<Vec<Event>> {
        self.set_delta(delta)?;
        self.run_scripts(delta)?;
        let mut events = Vec::new();
        self.remove_doomed(&mut events)?;
        self.simulate(delta)?;
        while let Some(event) = self.next_event() {
            events.push(event);
        }
        self.remove_doomed(&mut events)?;
        Ok(events)
    }

    /// Advances motion, physics and animation, and queues what [`next_event`](Self::next_event)
    /// and [`next_doomed`](Self::next_doomed) give.
    pub fn simulate(&mut self, delta: f32) -> Result<()> {
        self.set_delta(delta)?;
        let listening = self.prepare_contacts();
        self.move_crowd(delta, listening);
        self.step_physics(delta, listening);
        self.carry_characters();
        self.find_hits();
        self.animate(delta);
        Ok(())
    }

    /// Refuses a step of this length, or at this moment.
    pub fn check_step(&self, delta: f32) -> Result<()> {
        if self.scripts.is_running() {
            return Err(Error::Stepping);
        }
        Rules::NONE.range(1e-7, 10.0).check("delta", &delta)
    }

    fn remove_doomed(&mut self, events: &mut Vec<Event>) -> Result<()> {
        while let Some(doomed) = self.next_doomed() {
            events.extend(std::iter::from_fn(|| self.next_parting(doomed)));
            match doomed.is_transform() {
                true => self.despawn(doomed.entity)?,
                false => self.remove(doomed)?,
            }
        }
        Ok(())
    }
}
