//! Scripts written in Rust.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{PoisonError, RwLock};

use glam::Vec2;

use crate::entity::{Column, Member};
use crate::{
    Class, Component, ComponentRef, Contact, Entity, Error, Phase, Result, Transform, TypeKey,
    World,
};

component! {
    /// The base of the scripts that a game writes in Rust.
    #[class("KitNativeScript", abstract_base())]
    pub struct Script {
        /// Whether the script runs. A panic or an error in it turns this off.
        enabled: bool = true,
        /// Whether `on_create` has run.
        #[field(internal())]
        created: bool = false,
    }
}

/// A component with code, which runs on the main thread at the start of each step.
///
/// Declare it with [`component!`](crate::component) as `struct Name: Script`, and register it with
/// [`register_script`](crate::declare::register_script). Its fields are then properties in Godot,
/// and part of snapshots. A callback that panics or gives an error disables this one script.
#[allow(unused_variables)]
pub trait NativeScript: Component + std::ops::DerefMut<Target = Script> {
    /// Runs once, just before the first update.
    fn on_create(&mut self, context: &mut Context) -> Result<()> {
        Ok(())
    }

    /// Runs once a step, before physics.
    fn on_update(&mut self, context: &mut Context, delta: f32) -> Result<()> {
        Ok(())
    }

    /// Runs once when a created script, or its entity, is removed. Its components can still be read.
    fn on_destroy(&mut self, context: &mut Context) -> Result<()> {
        Ok(())
    }

    /// Runs when its entity begins to touch something.
    fn on_collision_started(&mut self, context: &mut Context, contact: &Contact) -> Result<()> {
        Ok(())
    }

    /// Runs when such a contact is over.
    fn on_collision_ended(&mut self, context: &mut Context, contact: &Contact) -> Result<()> {
        Ok(())
    }
}

/// The player's input, as the host sees it.
pub trait Input {
    /// How far an action of the input map is pressed, from 0 to 1.
    fn action_strength(&self, action: &str) -> f32;

    /// Whether an action was pressed since the last tick.
    fn is_action_just_pressed(&self, action: &str) -> bool;

    /// Whether the key is down that bears this letter or digit on a US keyboard.
    fn is_key_pressed(&self, key: char) -> bool;

    /// Where the mouse is, in the world's coordinates.
    fn mouse_position(&self) -> Vec2;

    /// Whether an action is pressed.
    fn is_action_pressed(&self, action: &str) -> bool {
        self.action_strength(action) > 0.0
    }
}

struct NoInput;

impl Input for NoInput {
    fn action_strength(&self, _: &str) -> f32 {
        0.0
    }

    fn is_action_just_pressed(&self, _: &str) -> bool {
        false
    }

    fn is_key_pressed(&self, _: char) -> bool {
        false
    }

    fn mouse_position(&self) -> Vec2 {
        Vec2::ZERO
    }
}

/// What a running script can reach.
///
/// The script itself is lent to its callback as `self`. Seen through the world meanwhile, it has
/// its default values, and writes to it there are lost.
pub struct Context<'a> {
    /// The whole world, for other entities, casts and spawning.
    pub world: &'a mut World,
    /// The entity that the script belongs to.
    pub entity: Entity,
}

impl Context<'_> {
    /// The entity's transform.
    #[inline]
    pub fn transform(&self) -> Transform {
        self.world.table.placements[self.entity.slot()].transform
    }

    /// Changes the entity's transform.
    #[inline(always)]
    pub fn edit_transform(&mut self, change: impl FnOnce(&mut Transform)) -> Result<()> {
        let old = self.transform();
        let mut new = old;
        change(&mut new);
        // With bits, the compiler can tell that `change` only moves, and drops the other checks.
        let rest = |it: Transform| {
            (
                it.rotation.to_bits(),
                it.scale.x.to_bits(),
                it.scale.y.to_bits(),
            )
        };
        match rest(new) == rest(old) {
            true => self.world.set_position(self.entity, new.position),
            false => self.world.set_transform(self.entity, new),
        }
    }

    /// A copy of the entity's `T`.
    pub fn get<T: Component>(&self) -> Result<T> {
        self.world.get(self.entity)
    }

    /// Changes the entity's `T`.
    pub fn edit<T: Component, R>(&mut self, change: impl FnOnce(&mut T) -> R) -> Result<R> {
        self.world.edit(self.entity, change)
    }

    /// The player's input.
    pub fn input(&self) -> &dyn Input {
        self.world.scripts.input.as_deref().unwrap_or(&NoInput)
    }

    /// Despawns the entity once the scripts have run.
    pub fn despawn(&mut self) {
        self.world.doomed.push_back(self.entity.transform());
    }
}

/// Why a script was disabled.
#[derive(Debug, Clone, PartialEq)]
pub struct ScriptFailure {
    /// The script's class.
    pub class: &'static str,
    /// The callback that failed.
    pub callback: &'static str,
    /// The panic's or the error's message.
    pub message: String,
}

#[derive(Default)]
pub(crate) struct Scripts {
    input: Option<Box<dyn Input>>,
    failures: Vec<ScriptFailure>,
    running: bool,
    /// For each type of script, the entities that have one, and the table's `structure` when they
    /// were listed.
    members: Vec<(Option<u64>, Vec<Member>)>,
}

impl Scripts {
    pub fn is_running(&self) -> bool {
        self.running
    }
}

#[derive(Clone, Copy)]
enum Callback {
    Update(f32),
    Destroy,
    Collision(Phase, Contact),
}

/// Runs one callback of one script type on some entities.
type Runner = fn(&mut World, &[Member], Callback);

static RUNNERS: RwLock<Vec<(&'static Class, Runner)>> = RwLock::new(Vec::new());

pub(crate) fn enlist<T: NativeScript>() {
    let mut runners = RUNNERS.write().unwrap_or_else(PoisonError::into_inner);
    if runners.iter().all(|(class, _)| *class != T::class()) {
        runners.push((T::class(), run::<T>));
    }
}

fn runner(index: usize) -> Option<(&'static Class, Runner)> {
    RUNNERS
        .read()
        .unwrap_or_else(PoisonError::into_inner)
        .get(index)
        .copied()
}

fn run<T: NativeScript>(world: &mut World, members: &[Member], callback: Callback) {
    world.scripts.running = true;
    let is_enabled = |it: &Script| it.enabled;
    // Each callback gets a loop of its own, into which it is inlined.
    match callback {
        Callback::Update(delta) => {
            let update = |it: &mut T, context: &mut Context| it.on_update(context, delta);
            lend_each(world, members, is_enabled, "on_update", update);
        }
        Callback::Destroy => {
            lend_each(world, members, |it| it.created, "on_destroy", T::on_destroy);
        }
        Callback::Collision(phase, contact) => {
            let (name, method): (_, fn(&mut T, &mut Context, &Contact) -> _) = match phase {
                Phase::Started => ("on_collision_started", T::on_collision_started),
                Phase::Ended => ("on_collision_ended", T::on_collision_ended),
            };
            let tell = |it: &mut T, context: &mut Context| method(it, context, &contact);
            lend_each(world, members, is_enabled, name, tell);
        }
    }
    world.scripts.running = false;
}

/// Lends each script that `is_due` to the callback `name`, and disables those for which it fails.
#[inline(always)]
fn lend_each<T: NativeScript>(
    world: &mut World,
    members: &[Member],
    is_due: fn(&Script) -> bool,
    name: &'static str,
    callback: impl Fn(&mut T, &mut Context) -> Result<()>,
) {
    let create = |script: &mut T, context: &mut Context| {
        script.created = true;
        script.on_create(context)
    };
    let mut scripts = Column::<T>::new(world);
    for member in members {
        let Some(stored) = scripts.get(world, member.row).filter(|it| is_due(it)) else {
            continue;
        };
        let mut script = std::mem::take(stored);
        let entity = world.table.entity(member.slot);
        let context = &mut Context { entity, world };
        if script.created || guard(&mut script, context, "on_create", create) {
            guard(&mut script, context, name, &callback);
        }
        let stored = scripts.get(world, member.row);
        *stored.expect("removals wait for scripts") = script;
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

impl World {
    /// Gives native scripts their input.
    pub fn set_input(&mut self, input: impl Input + 'static) {
        self.scripts.input = Some(Box::new(input));
    }

    /// Updates the native scripts, type by type, each in spawn order.
    pub fn run_scripts(&mut self, delta: f32) -> Result<()> {
        self.check_step(delta)?;
        let mut members = std::mem::take(&mut self.scripts.members);
        for (index, (class, run)) in (0..).map_while(runner).enumerate() {
            members.resize_with(members.len().max(index + 1), Default::default);
            let (listed_at, list) = &mut members[index];
            if listed_at.replace(self.table.structure()) != Some(self.table.structure()) {
                list.clear();
                list.extend(self.table.members(class.key()));
            }
            run(self, list, Callback::Update(delta));
        }
        self.scripts.members = members;
        Ok(())
    }

    /// The scripts that were disabled since this was last asked.
    pub fn take_script_failures(&mut self) -> Vec<ScriptFailure> {
        std::mem::take(&mut self.scripts.failures)
    }

    pub(crate) fn has_scripts(&self) -> bool {
        self.count(TypeKey::of::<Script>()) > 0
    }

    /// Runs `on_destroy` for a component, or for all of its entity if it is a transform.
    pub(crate) fn destroy_scripts(&mut self, leaving: ComponentRef) {
        let only = self.part(leaving).ok().flatten().map(crate::Part::class);
        self.call_scripts(leaving.entity, Callback::Destroy, |class| {
            only.is_none_or(|it| it == Some(class))
        });
    }

    pub(crate) fn tell_scripts(&mut self, phase: Phase, contact: Contact) {
        self.call_scripts(
            contact.collider.entity,
            Callback::Collision(phase, contact),
            |_| true,
        );
    }

    fn call_scripts(
        &mut self,
        entity: Entity,
        callback: Callback,
        wanted: impl Fn(&'static Class) -> bool,
    ) {
        if self.table.has(entity.slot, TypeKey::of::<Script>()) {
            let member = self.table.member(entity.slot);
            for (_, run) in (0..).map_while(runner).filter(|(class, _)| wanted(class)) {
                run(self, &[member], callback);
            }
        }
    }
}
