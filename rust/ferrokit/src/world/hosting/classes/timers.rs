//! The members of `KitEntity` that have to do with time.

use ferrokit_world::{TimerId, World};
use godot::prelude::*;

use super::entity::{COMPONENT, class_of, no_component};
use crate::runtime::{Misuse, require_main_thread};
use crate::world::classdb::{Arguments, ClassSpec, Parameter, Type};
use crate::world::hosting::blueprint::Blueprint;
use crate::world::hosting::handle::EntityHandle;
use crate::world::hosting::host::Host;
use crate::world::hosting::misuse::wrong_type;
use crate::world::hosting::timers;

pub fn add_members(class: &mut ClassSpec<EntityHandle>) {
    let of = |name, builtin| Parameter::new(name, Type::Builtin(builtin));
    let timer = || {
        [
            of("seconds", VariantType::FLOAT),
            of("method", VariantType::CALLABLE),
        ]
    };
    class.method(
        "after",
        "Calls `method` at the end of the step in which `seconds` have passed, and gives the timer's id.

        `method` is a method without parameters of one of the entity's script components, and no
        lambda. The timer waits while the entity is disabled, and ends with that component. It is part
        of snapshots and saves.",
        timer(),
        Type::Builtin(VariantType::INT),
        |this, arguments| start(this, arguments, false),
    );
    class.method(
        "every",
        "Like [method after], again and again until [method cancel_timer]. It calls `method` at most
        once in a step.",
        timer(),
        Type::Builtin(VariantType::INT),
        |this, arguments| start(this, arguments, true),
    );
    class.method(
        "cancel_timer",
        "Ends a timer of this entity, and tells whether it was still waiting. It is no mistake to
        cancel one that has ended.",
        [of("id", VariantType::INT)],
        Type::Builtin(VariantType::BOOL),
        |this, arguments| {
            let cancel = |world: &mut World, id| world.cancel_timer(this.entity, id);
            Ok(with_timer(this, arguments[0], cancel)?.to_variant())
        },
    );
    class.method(
        "get_timer_time_left",
        "The seconds until a timer of this entity next calls its method. 0 for one that has ended.",
        [of("id", VariantType::INT)],
        Type::Builtin(VariantType::FLOAT),
        |this, arguments| {
            let left = |world: &mut World, id| world.timer_time_left(this.entity, id);
            let left = with_timer(this, arguments[0], left)?;
            Ok(left.unwrap_or_default().to_variant())
        },
    );
    class.method(
        "add_component_for",
        "Like [method add_component], and removes the component again after `seconds`, as for a slow
        or a poison.

        If the entity has one of that type from an earlier call, that one keeps its values, gets the
        new time and is returned. The time waits while the entity is disabled, and is part of
        snapshots and saves.",
        [
            Parameter::new("template", Type::Object(COMPONENT)),
            of("seconds", VariantType::FLOAT),
        ],
        Type::Object(COMPONENT),
        |this, arguments| {
            let (host, seconds) = (Host::find(this.world)?, seconds(arguments[1])?);
            timers::add_for(&host, this.entity, &Blueprint::of_one(arguments[0])?, seconds)
        },
    );
    class.or_else(|arguments| no_component(class_of(arguments[0])));
    class.method(
        "create_tween",
        "A [Tween] that is killed when the entity goes, and waits while it is disabled.

        Use it for looks, such as a sprite's `modulate`. It runs in real time, and is no part of
        snapshots or saves.",
        [],
        Type::Object("Tween"),
        |this, _| {
            let host = Host::find(this.world)?;
            host.world()?.uuid(this.entity)?;
            let tween = host.node().map(|mut node| node.create_tween());
            tween.iter().for_each(|it| host.tweens.add(this.entity, it));
            Ok(tween.to_variant())
        },
    );
    class.or_else(|_| idle_tween().to_variant());
}

fn seconds(argument: &Variant) -> Result<f64, Misuse> {
    (argument.try_to_relaxed()).map_err(|_| wrong_type("seconds", "a number", argument))
}

fn start(this: &EntityHandle, arguments: Arguments, repeats: bool) -> Result<Variant, Misuse> {
    let (host, seconds) = (Host::find(this.world)?, seconds(arguments[0])?);
    let method = (arguments[1].try_to::<Callable>())
        .map_err(|_| wrong_type("method", "a Callable", arguments[1]))?;
    if method.is_custom() {
        return Err(Misuse::new(
            "`method` is a lambda or has bound arguments, which no snapshot or save can hold",
            "Pass a method of one of the entity's scripts, and keep its arguments in variables",
        ));
    }
    let (object, name) = (method.object(), method.method_name().unwrap_or_default());
    let (object, name) = (object.to_variant(), name.to_string());
    let id = timers::start_timer(&host, this.entity, &object, &name, seconds, repeats)?;
    Ok(id.0.to_variant())
}

/// The timers of a freed world have ended.
fn with_timer<R: Default>(
    this: &EntityHandle,
    id: &Variant,
    act: impl FnOnce(&mut World, TimerId) -> R,
) -> Result<R, Misuse> {
    require_main_thread()?;
    let id = TimerId(id.try_to().map_err(|_| wrong_type("id", "an int", id))?);
    match Host::find(this.world) {
        Ok(host) => Ok(act(&mut *host.world()?, id)),
        Err(_) => Ok(R::default()),
    }
}

/// What a refused call gives in place of a tween: one that takes tweeners, and never runs them.
fn idle_tween() -> Option<Gd<godot::classes::Tween>> {
    require_main_thread().ok()?;
    // A tween ends with its node, but unlike after `kill`, tweeners can still be added.
    let mut node = Node::new_alloc();
    let tween = node.create_tween();
    node.free();
    Some(tween)
}
