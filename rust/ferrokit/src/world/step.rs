//! The order of a step, with the game's code between its parts.

use ferrokit_world::ScriptFailure;
use godot::prelude::*;

use super::KitSystem;
use super::component::Callback;
use super::host::Host;
use crate::runtime::Misuse;

impl Host {
    /// Behaviours, native scripts and systems, then physics, then collision events.
    pub(super) fn step(&self, delta: f64, systems: &[InstanceId]) -> Result<(), Misuse> {
        self.require_idle()?;
        self.world()?.set_delta(delta as f32)?;
        // All of it counts as a callback, so that nothing frees the world in between.
        self.callback(|| {
            self.update_tile_maps()?;
            self.read_followers()?;
            self.update_behaviours(delta)?;
            self.world()?.run_scripts(delta as f32)?;
            self.remove_doomed()?;
            systems
                .iter()
                .for_each(|system| KitSystem::run(*system, delta));

            let listening = self.has_listeners()?;
            self.world()?.set_listening(listening);
            self.world()?.simulate(delta as f32)?;
            self.move_followers()?;
            while let Some(event) = { self.world()?.next_event() } {
                self.deliver(event)?;
            }
            self.remove_doomed()
        })
    }

    /// A behaviour that is added meanwhile gets its first update in the next step.
    fn update_behaviours(&self, delta: f64) -> Result<(), Misuse> {
        let key = Callback::Update.key();
        let entities: Vec<_> = self.world()?.entities(key).collect();
        let mut behaviours = Vec::with_capacity(entities.len());
        for entity in entities {
            behaviours.extend(self.scripts(entity, key)?);
        }
        self.call_each(&behaviours, Callback::Update, &[&delta.to_variant()])
    }

    fn remove_doomed(&self) -> Result<(), Misuse> {
        while let Some(doomed) = { self.world()?.next_doomed() } {
            self.remove(doomed)?;
        }
        self.report_script_failures()
    }

    pub(super) fn report_script_failures(&self) -> Result<(), Misuse> {
        let failures = self.world()?.take_script_failures();
        for ScriptFailure {
            class,
            callback,
            message,
        } in failures
        {
            let fix =
                "The script is now disabled on this entity; set its `enabled` to run it again";
            Misuse::new(message, fix).report(&format!("{class}.{callback}"));
        }
        Ok(())
    }
}
