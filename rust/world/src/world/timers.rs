//! Timers that call a script, and components that last for a while.

use std::sync::Arc;

use super::World;
use crate::declare::Rules;
use crate::time::Due;
use crate::{
    ComponentRef, Entity, Error, Result, Script, Template, Timer, TimerAction, TimerId, script,
};

impl Timer {
    /// Checks that a world can wait for its times.
    pub fn check(&self) -> Result<()> {
        World::check_seconds(self.time_left)?;
        match self.interval {
            Some(seconds) if seconds <= 0.0 => Err(Error::bad_value("seconds", "above 0", seconds)),
            interval => interval.map_or(Ok(()), World::check_seconds),
        }
    }
}

impl World {
    /// Has a script called at the end of the step in which `seconds` have passed. A native script
    /// gets `method` in [`on_timer`](crate::NativeScript::on_timer).
    ///
    /// The timer waits while its entity is disabled, and ends with the script.
    pub fn after(
        &mut self,
        script: ComponentRef,
        seconds: f64,
        method: impl Into<Arc<str>>,
    ) -> Result<TimerId> {
        self.start_call(script, seconds, None, method.into())
    }

    /// Like [`after`](Self::after), again and again, but at most once in a step.
    pub fn every(
        &mut self,
        script: ComponentRef,
        seconds: f64,
        method: impl Into<Arc<str>>,
    ) -> Result<TimerId> {
        self.start_call(script, seconds, Some(seconds), method.into())
    }

    /// Ends a timer of the entity, and tells whether it was still waiting.
    pub fn cancel_timer(&mut self, entity: Entity, id: TimerId) -> bool {
        let is_waiting = self.timer_time_left(entity, id).is_some();
        if is_waiting && !self.is_rerun_of(entity) {
            self.timers.cancel(entity, id);
        }
        is_waiting
    }

    /// The seconds until a timer of the entity next calls its script, unless it has ended.
    pub fn timer_time_left(&self, entity: Entity, id: TimerId) -> Option<f64> {
        self.entities.check(entity).ok()?;
        let timer = self.timers.get(entity, id)?;
        (timer.action != TimerAction::Remove).then_some(timer.time_left)
    }

    /// Adds a component, and removes it after `seconds`. If the entity has one of that very type from
    /// an earlier call, that one keeps its values and gets the new time.
    pub fn add_for(
        &mut self,
        entity: Entity,
        template: &Template,
        seconds: f64,
    ) -> Result<ComponentRef> {
        Self::check_seconds(seconds)?;
        let timed = self.timed_components(entity, template).next();
        let component = timed.map_or_else(|| self.add(entity, template), Ok)?;
        self.remove_after(component, seconds).map(|()| component)
    }

    /// Removes a component after `seconds`, in place of any earlier such time. The handle may be a
    /// [promise](ComponentRef::promise).
    pub fn remove_after(&mut self, component: ComponentRef, seconds: f64) -> Result<()> {
        Self::check_seconds(seconds)?;
        self.entities.check(component.entity)?;
        if self.is_rerun_of(component.entity) {
            return Ok(());
        }
        let earlier = (self.timers.of(component.entity))
            .find(|(it, timer)| *it == component && timer.action == TimerAction::Remove);
        let timer = Timer {
            id: earlier.map_or(self.timers.next_id(), |(_, it)| it.id),
            action: TimerAction::Remove,
            time_left: seconds,
            interval: None,
        };
        self.add_timer(component, timer)
    }

    /// The entity's components of the template's very type that wait to be removed.
    pub fn timed_components(
        &self,
        entity: Entity,
        template: &Template,
    ) -> impl Iterator<Item = ComponentRef> {
        let timers = self.timers(entity);
        let timed = timers.filter(|(_, it)| it.action == TimerAction::Remove);
        (timed.map(|(component, _)| component)).filter(|it| self.is_like(*it, template))
    }

    /// Checks the time of a timer.
    pub fn check_seconds(seconds: f64) -> Result<()> {
        Rules::NONE
            .range(0.0, 1e9)
            .check("seconds", &(seconds as f32))
    }

    /// The entity's timers with their components, oldest first.
    pub fn timers(&self, entity: Entity) -> impl Iterator<Item = (ComponentRef, Timer)> {
        (self.timers.of(entity)).filter(move |(it, _)| it.entity == entity)
    }

    /// Starts a timer that [`timers`](Self::timers) gave, under its id.
    pub fn add_timer(&mut self, component: ComponentRef, timer: Timer) -> Result<()> {
        timer.check()?;
        self.entities.check(component.entity)?;
        if component.is_transform() {
            return Err(Error::TransformRequired);
        }
        let is_held = !self.store.is_active(component.entity.slot);
        self.timers.start(component, timer, is_held);
        Ok(())
    }

    /// The highest id that a timer has had.
    pub fn last_timer_id(&self) -> TimerId {
        self.timers.last_id
    }

    /// Has the ids of new timers follow this one, which no living timer's may be above.
    pub fn set_last_timer_id(&mut self, id: TimerId) {
        self.timers.last_id = id;
    }

    pub(super) fn due_timers(&self) -> Vec<Due> {
        self.timers.due(&self.store)
    }

    /// Calls a native script itself, and gives what is for the host to do.
    pub(super) fn fire_timer(&mut self, timer: Due) -> Option<(ComponentRef, TimerAction)> {
        let (component, action) = self.timers.fire(timer)?;
        let Ok(Some(part)) = self.part(component) else {
            // It was promised, and never came.
            self.timers.end_with(component);
            return None;
        };
        match (part.class(), &action) {
            (Some(_), TimerAction::Call(method)) => script::call_timer(self, component, method),
            _ => return Some((component, action)),
        }
        None
    }

    fn start_call(
        &mut self,
        script: ComponentRef,
        seconds: f64,
        interval: Option<f64>,
        method: Arc<str>,
    ) -> Result<TimerId> {
        let part = self.part(script)?;
        if !part.is_some_and(|it| it.class().is_none_or(|class| class.is::<Script>())) {
            return Err(Error::bad_value("script", "a script", "another component"));
        }
        let timer = Timer {
            id: self.timers.next_id(),
            action: TimerAction::Call(method),
            time_left: seconds,
            interval,
        };
        timer.check()?;
        if self.is_rerun_of(script.entity) {
            return Ok(self.claim_timer(script, &timer));
        }
        let id = timer.id;
        self.add_timer(script, timer).map(|()| id)
    }

    /// Whether a component is there, and of the template's very type.
    pub(super) fn is_like(&self, component: ComponentRef, template: &Template) -> bool {
        let Ok(Some(part)) = self.part(component) else {
            return false;
        };
        match template {
            Template::Native(it) => part.class().map(|it| it.key()) == Some(it.dyn_class().key()),
            Template::Hosted(it) => part.hosted().is_some_and(|own| own.types == it.types),
        }
    }
}
