//! The order of a step, and the events that it gives.

use std::ops::DerefMut;

use super::World;
use crate::declare::Rules;
use crate::{
    ComponentRef, Entity, Error, Event, Result, Script, TimerAction, TypeKey, character, hierarchy,
    script,
};

/// What a host does between the stages of a [`step`].
///
/// The world is borrowed anew for each stage, so the host's code may use it freely in between.
pub trait Stages {
    /// What stops the step.
    type Error: From<Error>;

    /// Lends the world.
    fn world(&mut self) -> Result<impl DerefMut<Target = World>, Self::Error>;

    /// Runs before the native scripts.
    fn before_scripts(&mut self) -> Result<(), Self::Error> {
        Ok(())
    }

    /// Runs after the native scripts, before anything moves.
    fn before_simulation(&mut self) -> Result<(), Self::Error> {
        Ok(())
    }

    /// Runs once everything has moved, before the events.
    fn after_simulation(&mut self) -> Result<(), Self::Error> {
        Ok(())
    }

    /// Hears of a joint that has broken, which is removed at the end of the step.
    fn joint_broken(&mut self, _joint: ComponentRef) -> Result<(), Self::Error> {
        Ok(())
    }

    /// Hears of a sprite that has played to its end, and of the name of its animation.
    fn animation_finished(&mut self, _entity: Entity, _name: &str) -> Result<(), Self::Error> {
        Ok(())
    }

    /// Hears of an entity that has come to the end of its path, after the collision events.
    fn path_finished(&mut self, _entity: Entity) -> Result<(), Self::Error> {
        Ok(())
    }

    /// Takes a collision event, which native scripts have had.
    fn deliver(&mut self, event: Event) -> Result<(), Self::Error>;

    /// Calls a method of one of the host's components, whose timer is due.
    fn call_timer(&mut self, _script: ComponentRef, _method: &str) -> Result<(), Self::Error> {
        Ok(())
    }

    /// Removes what a script asked to remove, or whose lifetime ran out. A transform stands for its
    /// entity.
    fn remove(&mut self, doomed: ComponentRef) -> Result<(), Self::Error>;
}

/// Runs one step of a host's world.
pub fn step<H: Stages>(host: &mut H, delta: f32) -> Result<(), H::Error> {
    host.world()?.set_delta(delta)?;
    host.world()?.timers.advance(delta);
    host.before_scripts()?;
    script::update_all(&mut *host.world()?, delta);
    remove_doomed(host)?;
    host.before_simulation()?;
    host.world()?.simulate(delta);
    host.after_simulation()?;
    let broken = host.world()?.broken_joints().to_vec();
    for joint in broken {
        if host.world()?.part(joint).is_ok() {
            host.joint_broken(joint)?;
        }
    }
    while let Some(event) = { host.world()?.next_event() } {
        host.deliver(event)?;
    }
    let finished = host.world()?.finished_animations().to_vec();
    for (entity, name) in finished {
        if host.world()?.contains(entity) {
            host.animation_finished(entity, &name)?;
        }
    }
    let finished = host.world()?.finished_paths().to_vec();
    for entity in finished {
        if host.world()?.contains(entity) {
            host.path_finished(entity)?;
        }
    }
    remove_doomed(host)?;
    fire_timers(host)
}

/// A timer that one of these starts waits for the next step, however short it is.
fn fire_timers<H: Stages>(host: &mut H) -> Result<(), H::Error> {
    let due = host.world()?.due_timers();
    for timer in due {
        let fired = host.world()?.fire_timer(timer);
        match fired {
            Some((component, TimerAction::Remove)) => host.remove(component)?,
            Some((script, TimerAction::Call(method))) => host.call_timer(script, &method)?,
            None => remove_doomed(host)?,
        }
    }
    Ok(())
}

fn remove_doomed<H: Stages>(host: &mut H) -> Result<(), H::Error> {
    while let Some(doomed) = { host.world()?.next_doomed() } {
        host.remove(doomed)?;
    }
    Ok(())
}

/// A world with no host, and the events of its step.
struct Alone<'a>(&'a mut World, Vec<Event>);

impl Stages for Alone<'_> {
    type Error = Error;

    fn world(&mut self) -> Result<impl DerefMut<Target = World>> {
        Ok(&mut *self.0)
    }

    fn deliver(&mut self, event: Event) -> Result<()> {
        self.1.push(event);
        Ok(())
    }

    fn remove(&mut self, doomed: ComponentRef) -> Result<()> {
        let Self(world, events) = self;
        if !doomed.is_transform() {
            events.extend(std::iter::from_fn(|| world.next_parting(doomed)));
            return world.remove(doomed);
        }
        for entity in world.subtree(doomed.entity)? {
            events.extend(std::iter::from_fn(|| {
                world.next_parting(entity.transform())
            }));
        }
        world.despawn(doomed.entity)
    }
}

impl World {
    /// Runs a whole step: native scripts, motion and physics, collision events, then timers.
    ///
    /// It gives the events, which are only looked for after [`set_listening`](Self::set_listening)
    /// or while there are native scripts. A host with callbacks of its own calls [`step`] instead.
    pub fn step(&mut self, delta: f32) -> Result<Vec<Event>> {
        let mut alone = Alone(self, Vec::new());
        step(&mut alone, delta).map(|()| alone.1)
    }

    /// Moves everything, and queues the events and the removals that this brings.
    fn simulate(&mut self, delta: f32) {
        self.physics.state.delta = Some(delta);
        let listening = self.is_heard();
        self.prepare_contacts(listening);
        self.prepare_walls();
        self.steer(delta);
        self.advance_movers(listening);
        hierarchy::follow_moves(&mut self.places());
        self.follow_paths(delta);
        let riders = character::lead_all(&mut self.places());
        let starts = (self.needs_starts()).then(|| self.physics.note_starts(&self.store));
        let events = (self.physics).step(&mut self.store, &mut self.frame, listening);
        self.contacts.pending.extend(events);
        self.doomed.extend(&self.physics.broken);
        hierarchy::follow_moves(&mut self.places());
        character::carry_all(&mut self.places(), &riders);
        self.last_moves.drop_gone(&self.store);
        let starts = self.physics.finish_starts(starts);
        self.shove_movers(&starts);
        let events = listening.then_some(&mut self.contacts.pending);
        self.physics.sense(&self.store, &starts, events);
        (self.movers).find_hits(&self.store, &mut self.physics, &starts, &mut self.contacts);
        self.contacts.leave_chunks_last(&self.store);
        (self.sprites).advance(&mut self.store, &mut self.frame, delta);
        self.nearby.end_step();
    }

    fn prepare_contacts(&mut self, listening: bool) {
        let (contacts, overlaps) = (&mut self.contacts, &mut self.movers.overlaps);
        contacts.resume([&mut self.physics.state.overlaps, overlaps]);
        contacts.prepare(&self.store, &self.physics, overlaps, listening);
    }

    /// The joints that the last step broke. They are removed at its end.
    pub fn broken_joints(&self) -> &[ComponentRef] {
        &self.physics.broken
    }

    /// The length of the running step, or else of the last one. It is 1/60 s before the first.
    pub fn delta(&self) -> f32 {
        self.physics.delta()
    }

    /// Announces the length of the coming step, for the characters that move before it.
    pub fn set_delta(&mut self, delta: f32) -> Result<()> {
        self.scripts.require_idle()?;
        self.require_unpinned()?;
        Rules::NONE.range(1e-7, 10.0).check("delta", &delta)?;
        self.physics.state.delta = Some(delta);
        Ok(())
    }

    /// Turns collision events on or off. While they are off, no time goes into them.
    ///
    /// A listener that comes late hears of colliders as if it had always been there: the ends of
    /// their contacts, but not the starts that it missed. Hit circles report their overlaps anew.
    pub fn set_listening(&mut self, listening: bool) {
        self.contacts.listening = listening;
    }

    /// Drops the contacts that have started, so that none of them gives an end.
    pub fn forget_contacts(&mut self) {
        self.contacts.forget();
    }

    /// Ends one contact of a component that is about to go, while it can still be read. A transform
    /// stands for all of its entity.
    pub fn next_parting(&mut self, leaving: ComponentRef) -> Option<Event> {
        self.scripts.require_idle().ok()?;
        if self.is_heard() {
            self.contacts.catch_up(&self.store, &self.physics);
        }
        let event = self.contacts.next_parting(&self.store, leaving)?;
        script::announce(self, event);
        Some(event)
    }

    /// Hits count against a mover's `max_hits` also while nobody listens.
    fn next_event(&mut self) -> Option<Event> {
        while let Some(event) =
            (self.contacts).next_event(&self.store, |it| self.movers.is_too_late(it))
        {
            (self.movers).count_hit(&mut self.store, &event, |it| self.doomed.push_back(it));
            if !self.contacts.is_behind() {
                script::announce(self, event);
                return Some(event);
            }
        }
        if self.contacts.is_behind() {
            self.contacts.forget();
        }
        None
    }

    fn next_doomed(&mut self) -> Option<ComponentRef> {
        std::iter::from_fn(|| self.doomed.pop_front()).find(|it| self.store.part(*it).is_ok())
    }

    fn is_heard(&self) -> bool {
        self.contacts.listening || self.count_with_disabled(TypeKey::of::<Script>()) > 0
    }
}
