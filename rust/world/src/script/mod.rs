//! Scripts written in Rust.

mod run;

use glam::Vec2;

pub(crate) use run::{announce, call_timer, create, destroy, enlist, update_all};

use crate::{Component, ComponentRef, Contact, Entity, Error, Result, TimerId, Transform, World};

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

    /// Runs when a timer from [`Context::after`] or [`Context::every`] is due, with its name.
    fn on_timer(&mut self, context: &mut Context, name: &str) -> Result<()> {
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
    class: &'static crate::Class,
}

impl Context<'_> {
    /// The entity's transform.
    #[inline]
    pub fn transform(&self) -> Transform {
        self.world.placements[self.entity.slot()].transform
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

    /// The world's generator of random numbers, which snapshots keep.
    pub fn random(&mut self) -> &mut crate::Random {
        self.world.random()
    }

    /// Has the script's [`on_timer`](NativeScript::on_timer) called with `name` after `seconds`.
    pub fn after(&mut self, seconds: f64, name: &str) -> Result<TimerId> {
        self.world.after(self.script()?, seconds, name)
    }

    /// Like [`after`](Self::after), again and again.
    pub fn every(&mut self, seconds: f64, name: &str) -> Result<TimerId> {
        self.world.every(self.script()?, seconds, name)
    }

    /// Ends a timer of the entity, and tells whether it was still waiting.
    pub fn cancel_timer(&mut self, id: TimerId) -> bool {
        self.world.cancel_timer(self.entity, id)
    }

    fn script(&self) -> Result<ComponentRef> {
        let is_it = |(_, part): &(_, crate::Part)| part.class() == Some(self.class);
        let found = self.world.parts(self.entity)?.find(is_it);
        Ok(found.ok_or(Error::Missing(self.class.name))?.0)
    }

    /// Despawns the entity once the scripts have run.
    pub fn despawn(&mut self) {
        self.world.despawn(self.entity).ok();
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
    pub input: Option<Box<dyn Input>>,
    pub failures: Vec<ScriptFailure>,
    is_running: bool,
    /// For each type of script, the entities that have one.
    queries: Vec<ferrokit_ecs::Query>,
}

impl Scripts {
    /// Refuses what would pull the world from under a running script.
    pub fn require_idle(&self) -> Result<()> {
        match self.is_running {
            true => Err(Error::Stepping),
            false => Ok(()),
        }
    }
}
