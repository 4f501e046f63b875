//! What a scene holds of a component beside its fields: its timers, and whether it has been created.

use std::borrow::Cow;

use ferrokit_save::{Error, Result, Step, Value};
use ferrokit_world::{
    Component, ComponentRef, Script, Template, Timer, TimerAction, TimerId, Transform, World,
};

use super::data::{entries, expected, find_field, number, string, whole_number};
use super::mistakes::Mistakes;
use crate::world::hosting::{Callback, ScriptType};

/// No field's name can start with this.
const SIGN: char = '@';
const CREATED: &str = "@created";
const TIMERS: &str = "@timers";
const TIMER_KEYS: [&str; 4] = ["id", "time_left", "method", "interval"];

/// How far a component's life has come.
#[derive(Default)]
pub(super) struct Progress {
    /// It is a script whose `_on_create` has run, so the scene holds what that made.
    pub is_created: bool,
    pub timers: Vec<Timer>,
}

impl Progress {
    /// Takes the timers of the component's entity.
    pub fn of(world: &World, component: ComponentRef, timers: &[(ComponentRef, Timer)]) -> Self {
        let part = world.part(component).ok().flatten();
        let is_created = part.is_some_and(|part| match part.class() {
            None => part.matches(Callback::Create.key()),
            Some(class) => {
                class.is::<Script>() && world.get_at(component).is_ok_and(|it: Script| it.created)
            }
        });
        let own = timers.iter().filter(|(it, _)| *it == component);
        Self {
            is_created,
            timers: own.map(|(_, timer)| timer.clone()).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        !self.is_created && self.timers.is_empty()
    }

    /// Adds it to a component's `Class: {fields}`.
    pub fn spell(&self, component: &mut Value) {
        if let Value::Dictionary(class) = component
            && let [(_, Value::Dictionary(fields))] = &mut class[..]
        {
            if self.is_created {
                fields.push((CREATED.into(), Value::Bool(true)));
            }
            if !self.timers.is_empty() {
                let timers = self.timers.iter().map(spell_timer).collect();
                fields.push((TIMERS.into(), Value::Array(timers)));
            }
        }
    }

    /// The entries under a component's class that are fields.
    pub fn fields_in(data: &Value) -> Cow<'_, Value> {
        match entries(data) {
            Ok(all) if all.iter().any(is_own) => {
                let fields = all.iter().filter(|it| !is_own(it));
                Cow::Owned(Value::Dictionary(fields.cloned().collect()))
            }
            _ => Cow::Borrowed(data),
        }
    }

    /// Reads the other entries. `taken` tells whether another timer of the entity has an id.
    pub fn read(
        data: &Value,
        template: &Template,
        mut taken: impl FnMut(TimerId) -> bool,
        mistakes: &Mistakes,
    ) -> Result<Self> {
        let mut progress = Self::default();
        for (key, value) in entries(data)?.iter().filter(|it| is_own(it)) {
            let read = || {
                match (
                    find_field(key, "a component", [CREATED, TIMERS].into_iter())?,
                    value,
                ) {
                    (0, Value::Bool(flag)) => progress.is_created = *flag && is_script(template),
                    (0, _) => return Err(expected("true or false", value)),
                    _ => {
                        progress.timers = mistakes.list(value, |_, data| {
                            let timer = read_timer(data, template)?;
                            match taken(timer.id) {
                                true => Err(Error::invalid_data(
                                    "another timer of the entity has this id",
                                )),
                                false => Ok(timer),
                            }
                        })?
                    }
                }
                Ok(())
            };
            mistakes.part(|| Step::Key(key.clone()), read)?;
        }
        Ok(progress)
    }
}

fn is_script(template: &Template) -> bool {
    template.class().is_none_or(|it| it.is::<Script>())
}

fn is_own((key, _): &(Value, Value)) -> bool {
    key.as_str().is_some_and(|it| it.starts_with(SIGN))
}

fn spell_timer(timer: &Timer) -> Value {
    let method = match &timer.action {
        TimerAction::Call(method) => Some(Value::from(&**method)),
        TimerAction::Remove => None,
    };
    let values = [
        Some(Value::Int(timer.id.0)),
        Some(Value::Float(timer.time_left)),
        method,
        timer.interval.map(Value::Float),
    ];
    let entries = TIMER_KEYS.into_iter().zip(values);
    Value::record(entries.filter_map(|(key, value)| Some((key, value?))))
}

/// An id that leaves room for all that a world will ever count on from it.
pub(super) fn read_id(data: &Value) -> Result<TimerId> {
    match whole_number(data)? {
        id @ 1..0x20_0000_0000_0000 => Ok(TimerId(id)),
        _ => Err(expected("a timer's id, from 1 to below 2^53", data)),
    }
}

/// A timer is left out whole, since without its method it would remove its component.
fn read_timer(data: &Value, template: &Template) -> Result<Timer> {
    let (mut id, mut time_left, mut interval) = (None, None, None);
    let mut action = TimerAction::Remove;
    Mistakes::refused().fields(data, "a timer", TIMER_KEYS.into_iter(), |key, value| {
        match key {
            0 => id = Some(read_id(value)?),
            1 => time_left = Some(number(value)?),
            2 => action = call(&string(value)?, template)?,
            _ => interval = Some(number(value)?),
        }
        Ok(())
    })?;
    let (Some(id), Some(time_left)) = (id, time_left) else {
        return Err(Error::invalid_data("a timer needs an id and a time_left"));
    };
    if template.class() == Some(Transform::class()) {
        return Err(Error::invalid_data("a transform can have no timer"));
    }
    let timer = Timer {
        id,
        action,
        time_left,
        interval,
    };
    timer.check().map_err(Error::invalid_data)?;
    Ok(timer)
}

/// This is all the code that a scene's timer can run.
fn call(method: &str, template: &Template) -> Result<TimerAction> {
    let script = match template {
        Template::Native(it) if it.dyn_class().is::<Script>() => {
            return Ok(TimerAction::Call(method.into()));
        }
        Template::Native(_) => None,
        Template::Hosted(hosted) => ScriptType::of_hosted(hosted),
    };
    let script = script.ok_or_else(|| Error::invalid_data("the component has no methods"))?;
    let method = script.timer_method(method).map_err(super::read::refusal)?;
    Ok(TimerAction::Call(method))
}
