//! The game's code between the stages of a step.

use std::ops::DerefMut;

use ferrokit_world::{ComponentRef, Entity, Event, Stages, World};
use godot::prelude::*;

use super::hosting::{Callback, Host, timers};
use super::query::Listeners;
use super::{KitSystem, entity_node, node_colliders, tile_map};
use crate::runtime::{Misuse, to_gstring};

/// Behaviours, native scripts and systems, then physics, then collision events and timers.
pub(super) fn step(host: &Host, delta: f64, systems: &[InstanceId]) -> Result<(), Misuse> {
    host.require_idle()?;
    let listeners = Listeners::of(host);
    let mut stages = GameStages {
        host,
        listeners: &listeners,
        delta,
        systems,
    };
    // All of it counts as a callback, so that nothing frees the world in between.
    host.callback(|| {
        listeners.survey(host);
        ferrokit_world::step(&mut stages, delta as f32)?;
        host.move_nodes()?;
        listeners.announce_all(host)
    })?;
    host.report_script_failures()
}

struct GameStages<'a> {
    host: &'a Host,
    listeners: &'a Listeners,
    /// Scripts get all of its 64 bits.
    delta: f64,
    systems: &'a [InstanceId],
}

impl Stages for GameStages<'_> {
    type Error = Misuse;

    fn world(&mut self) -> Result<impl DerefMut<Target = World>, Misuse> {
        self.host.world()
    }

    fn before_scripts(&mut self) -> Result<(), Misuse> {
        tile_map::follow_all(self.host)?;
        node_colliders::follow_all(self.host)?;
        entity_node::move_entities(self.host)?;
        entity_node::resolve_references(self.host);
        update_behaviours(self.host, self.delta)
    }

    fn before_simulation(&mut self) -> Result<(), Misuse> {
        self.host.report_script_failures()?;
        self.host.move_nodes()?;
        for system in self.systems {
            KitSystem::run(*system, self.delta);
        }
        self.listeners.announce_all(self.host)?;
        let listening = self.host.has_listeners()?;
        self.host.world()?.set_listening(listening);
        Ok(())
    }

    fn after_simulation(&mut self) -> Result<(), Misuse> {
        self.host.move_nodes()
    }

    fn joint_broken(&mut self, joint: ComponentRef) -> Result<(), Misuse> {
        let joint = self.host.component_object(joint)?;
        if let Some(mut node) = self.host.node() {
            node.emit_signal("joint_broken", &[joint]);
        }
        Ok(())
    }

    fn animation_finished(&mut self, entity: Entity, name: &str) -> Result<(), Misuse> {
        const SIGNAL: &str = "sprite_animation_finished";
        if let Some(mut node) = self.host.node().filter(|it| it.has_connections(SIGNAL)) {
            let name = StringName::from(&to_gstring(name)).to_variant();
            node.emit_signal(SIGNAL, &[self.host.entity_object(entity)?, name]);
        }
        Ok(())
    }

    fn path_finished(&mut self, entity: Entity) -> Result<(), Misuse> {
        let entity = self.host.entity_object(entity)?;
        if let Some(mut node) = self.host.node() {
            node.emit_signal("path_finished", &[entity]);
        }
        Ok(())
    }

    fn deliver(&mut self, event: Event) -> Result<(), Misuse> {
        self.host.deliver(event)
    }

    fn call_timer(&mut self, script: ComponentRef, method: &str) -> Result<(), Misuse> {
        self.host.move_nodes()?;
        timers::call_timer(self.host, script, method)
    }

    fn remove(&mut self, doomed: ComponentRef) -> Result<(), Misuse> {
        self.host.remove(doomed)
    }
}

/// A behaviour that is added meanwhile gets its first update in the next step.
fn update_behaviours(host: &Host, delta: f64) -> Result<(), Misuse> {
    let key = Callback::Update.key();
    let entities: Vec<_> = host.world()?.entities(key).collect();
    let mut behaviours = Vec::with_capacity(entities.len());
    for entity in entities {
        behaviours.extend(host.scripts(entity, key)?);
    }
    host.call_each(&behaviours, Callback::Update, &[&delta.to_variant()])
}
