//! Says how to correct what a world refuses.

use std::fmt::Display;

use ferrokit_world::Error;
use godot::prelude::*;

use crate::runtime::{Endless, Misuse, UNTANGLE, describe};

impl From<Error> for Misuse {
    #[cold]
    fn from(error: Error) -> Self {
        let fix = match error {
            Error::DeadEntity => "Check is_alive() before using an entity that may be gone",
            Error::RemovedComponent => {
                "Check its entity with is_alive(), and get the component again"
            }
            Error::Missing(_) => "Check with has_component(), or add one",
            Error::Duplicate(_) => "Change the one that it has, or remove that first",
            Error::Abstract(_) => "Use one of the classes that extend it",
            Error::TransformRequired => "Call despawn() to remove the whole entity",
            Error::TooManyEntities => "Despawn those that the game no longer needs",
            Error::DeadParent => {
                "Check the parent with is_alive(), and that it has the same `world`"
            }
            Error::CircleOfParents => {
                "Take the other entity out of this one first, by setting its `parent`"
            }
            Error::TooDeep => "Attach it further up",
            Error::UuidTaken(_) => "Despawn the entity that has it first",
            Error::BadValue { .. } => "Nothing was changed; give it a value that fits",
            Error::Stepping => {
                "Wait until the callback has returned, for example with call_deferred"
            }
            Error::Pinned => "Do this before or after the loop",
            Error::BadSnapshot(_) => "Use a snapshot that this build of the game took",
        };
        match error {
            Error::DeadEntity | Error::RemovedComponent => Self::new(error, fix).about_the_gone(),
            _ => Self::new(error, fix),
        }
    }
}

/// Whether the value is a live object of an engine class, or of one that extends it.
pub fn is_a(value: &Variant, class: &str) -> bool {
    let object = value.try_to::<Gd<Object>>();
    object.is_ok_and(|object| object.is_class(class))
}

/// The misuse of keeping data in a component's variable that no copy can hold.
#[cold]
pub fn endless(variable: impl Display, why: Endless) -> Misuse {
    Misuse::new(
        format_args!("the data in the component's variable `{variable}` {why}"),
        UNTANGLE,
    )
}

/// The misuse of passing `value` as `name`.
#[cold]
pub fn wrong_type(name: &'static str, expected: impl ToString, value: &Variant) -> Misuse {
    Error::bad_value(name, expected, describe(value)).into()
}

/// The misuse of naming a field that a type lacks.
#[cold]
pub fn unknown_field(field: impl Display, known: impl IntoIterator<Item: Display>) -> Misuse {
    let known: Vec<_> = known.into_iter().map(|it| it.to_string()).collect();
    Misuse::new(
        format_args!("the type has no field `{field}`"),
        format_args!("Use one of: {}", known.join(", ")),
    )
}
