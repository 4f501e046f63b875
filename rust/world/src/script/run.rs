//! Calls native scripts, each with the whole world.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{PoisonError, RwLock};

use ferrokit_ecs::Query;

use super::{Context, NativeScript, Script, ScriptFailure};
use crate::{Class, ComponentRef, Contact, Entity, Error, Event, Phase, Result, TypeKey, World};

#[derive(Clone, Copy)]
enum Callback<'a> {
    Create,
    Timer(&'a str),
    Update(f32),
    Destroy,
    Collision(Phase, Contact),
}

/// Runs one callback of one script type on some entities.
type Runner = fn(&mut World, &[Entity], Callback);

static RUNNERS: RwLock<Vec<(&'static Class, Runner)>> = RwLock::new(Vec::new());

pub(crate) fn enlist<T: NativeScript>() {
    let mut runners = RUNNERS.write().unwrap_or_else(PoisonError::into_inner);
    if runners.iter().all(|(class, _)| *class != T::class()) {
        runners.push((T::class(), run::<T>));
    }
}

/// The lock is not held while a script runs.
fn runners() -> impl Iterator<Item = (&'static Class, Runner)> {
    (0..).map_while(|index| {
        (RUNNERS.read().unwrap_or_else(PoisonError::into_inner))
            .get(index)
            .copied()
    })
}

/// Updates the scripts, type by type, each in spawn order.
pub(crate) fn update_all(world: &mut World, delta: f32) {
    for (index, (class, run)) in runners().enumerate() {
        let queries = &mut world.scripts.queries;
        if index == queries.len() {
            queries.push(Query::new([class.key()]));
        }
        let entities = world.store.rows(&mut queries[index]);
        run(world, &entities, Callback::Update(delta));
    }
}

/// Runs `on_destroy` for a component, or for all of its entity if it is a transform.
pub(crate) fn destroy(world: &mut World, leaving: ComponentRef) {
    let only = world.part(leaving).ok().flatten().map(|it| it.class());
    call(world, leaving.entity, Callback::Destroy, |class| {
        only.is_none_or(|it| it == Some(class))
    });
}

/// Runs `on_create` for a script that has not had it.
pub(crate) fn create(world: &mut World, script: ComponentRef) {
    call_one(world, script, Callback::Create);
}

pub(crate) fn call_timer(world: &mut World, script: ComponentRef, name: &str) {
    call_one(world, script, Callback::Timer(name));
}

fn call_one(world: &mut World, script: ComponentRef, callback: Callback) {
    let own = world.part(script).ok().flatten().and_then(|it| it.class());
    call(world, script.entity, callback, |class| own == Some(class));
}

/// Tells the scripts on both sides of an event.
pub(crate) fn announce(world: &mut World, Event { phase, contact }: Event) {
    for side in [contact, contact.flipped()] {
        call(
            world,
            side.collider.entity,
            Callback::Collision(phase, side),
            |_| true,
        );
    }
}

fn call(
    world: &mut World,
    entity: Entity,
    callback: Callback,
    wanted: impl Fn(&'static Class) -> bool,
) {
    if world.has(entity, TypeKey::of::<Script>()) {
        for (_, run) in runners().filter(|(class, _)| wanted(class)) {
            run(world, &[entity], callback);
        }
    }
}

/// A world in which scripts are running, so that removals wait.
struct Running<'a>(&'a mut World);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.scripts.is_running = false;
    }
}

/// A script that was moved out of the world, so that it can be given that world. It goes back when
/// this is dropped.
struct Loan<'a, T: NativeScript> {
    script: T,
    context: Context<'a>,
    column: ferrokit_ecs::ColumnOf<T>,
}

impl<T: NativeScript> Drop for Loan<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        let Context { world, entity, .. } = &mut self.context;
        if let Some(stored) = world.store.columns.get_mut(self.column, entity.slot) {
            std::mem::swap(stored, &mut self.script);
        }
    }
}

fn run<T: NativeScript>(world: &mut World, entities: &[Entity], callback: Callback) {
    world.scripts.is_running = true;
    let running = Running(world);
    let world = &mut *running.0;
    // Each callback gets a loop of its own, into which it is inlined.
    match callback {
        Callback::Update(delta) => {
            let update = |it: &mut T, context: &mut Context| it.on_update(context, delta);
            // An earlier script may have disabled the entity.
            let is_due = |it: &Script, is_active| it.enabled && is_active;
            lend_each(world, entities, is_due, "on_update", update);
        }
        Callback::Create => lend_each(
            world,
            entities,
            |_, _| true,
            "on_create",
            |_: &mut T, _| Ok(()),
        ),
        Callback::Timer(name) => {
            let fire = |it: &mut T, context: &mut Context| it.on_timer(context, name);
            lend_each(world, entities, |it, _| it.enabled, "on_timer", fire);
        }
        Callback::Destroy => {
            lend_each(
                world,
                entities,
                |it, _| it.created,
                "on_destroy",
                T::on_destroy,
            );
        }
        Callback::Collision(phase, contact) => {
            let (name, method): (_, fn(&mut T, &mut Context, &Contact) -> _) = match phase {
                Phase::Started => ("on_collision_started", T::on_collision_started),
                Phase::Ended => ("on_collision_ended", T::on_collision_ended),
            };
            let tell = |it: &mut T, context: &mut Context| method(it, context, &contact);
            lend_each(world, entities, |it, _| it.enabled, name, tell);
        }
    }
}

/// Lends each script that `is_due` to the callback `name`, and disables those for which it fails.
/// `is_due` is also told whether the entity is active.
#[inline(always)]
fn lend_each<T: NativeScript>(
    world: &mut World,
    entities: &[Entity],
    is_due: fn(&Script, bool) -> bool,
    name: &'static str,
    callback: impl Fn(&mut T, &mut Context) -> Result<()>,
) {
    let create = |script: &mut T, context: &mut Context| {
        script.created = true;
        script.on_create(context)
    };
    let class = T::class();
    let Some(column) = world.columns.find::<T>() else {
        return;
    };
    for &entity in entities {
        let is_active = world.is_active(entity.slot);
        let stored = world.store.columns.get_mut(column, entity.slot);
        let Some(script) = stored
            .filter(|it| is_due(it, is_active))
            .map(std::mem::take)
        else {
            continue;
        };
        let context = Context {
            entity,
            world,
            class,
        };
        let Loan {
            script, context, ..
        } = &mut Loan {
            script,
            context,
            column,
        };
        if script.created || guard(script, context, "on_create", create) {
            guard(script, context, name, &callback);
        }
    }
}

/// Whether the callback succeeds. If not, the script is disabled.
#[inline(always)]
fn guard<T: NativeScript>(
    script: &mut T,
    context: &mut Context,
    name: &'static str,
    callback: impl FnOnce(&mut T, &mut Context) -> Result<()>,
) -> bool {
    let call = AssertUnwindSafe(|| match callback(script, context) {
        Ok(()) => None,
        Err(error) => Some(explain(error)),
    });
    let Some(message) = catch_unwind(call).unwrap_or_else(|it| Some(panic_message(&*it))) else {
        return true;
    };
    script.enabled = false;
    context.world.scripts.failures.push(ScriptFailure {
        class: T::class().name,
        callback: name,
        message: message.into(),
    });
    false
}

#[cold]
fn explain(error: Error) -> Box<str> {
    error.to_string().into()
}

#[cold]
fn panic_message(payload: &(dyn Any + Send)) -> Box<str> {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or(payload.downcast_ref::<&str>().copied());
    format!("it panicked: {}", text.unwrap_or("no message")).into()
}
