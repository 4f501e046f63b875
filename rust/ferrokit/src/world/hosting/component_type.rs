//! The `type` argument of `get_component` and of queries: a class, a script, or a name.

use std::cell::RefCell;

use ferrokit_world::declare::find_class;
use ferrokit_world::{Class, TypeKey};
use godot::classes::Script;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::handle::{BASE_CLASS, BEHAVIOUR_CLASS};
use super::misuse::is_a;
use super::script::{self, ScriptType, script_named};
use crate::runtime::{Misuse, call_method, describe};

/// The static method through which each component class tells its name.
pub const NAME_METHOD: &str = "_get_component_class";

/// A type of component.
#[derive(Clone, Copy)]
pub struct ComponentType {
    pub key: TypeKey,
    /// Set for a class that is declared in Rust.
    pub class: Option<&'static Class>,
}

thread_local! {
    /// By the id of the object that GDScript passes for a native class.
    static NATIVE: RefCell<FxHashMap<InstanceId, ComponentType>> = RefCell::default();
}

impl ComponentType {
    /// Main thread only.
    #[inline]
    pub fn of(value: &Variant) -> Result<Self, Misuse> {
        let id = value.object_id_unchecked();
        if let Some(known) = id.and_then(|id| NATIVE.with_borrow(|native| native.get(&id).copied()))
        {
            return Ok(known);
        }
        if let Some(known) = id.and_then(ScriptType::cached) {
            return Ok(Self {
                key: known.key(),
                class: None,
            });
        }
        if matches!(
            value.get_type(),
            VariantType::STRING | VariantType::STRING_NAME
        ) {
            let name = value.to_string();
            let script = || Self::resolve(&script_named(&name)?.to_variant());
            return Self::named(&name).or_else(script).ok_or_else(|| {
                Misuse::new(
                    format!("no component class is named \"{name}\""),
                    "Pass the class itself, or its name or class_name",
                )
            });
        }
        Self::resolve(value).ok_or_else(|| not_a_type(value))
    }

    /// The types in an array.
    pub fn keys(types: &[Variant]) -> Result<Vec<TypeKey>, Misuse> {
        types.iter().map(|it| Ok(Self::of(it)?.key)).collect()
    }

    fn resolve(value: &Variant) -> Option<Self> {
        if let Ok(script) = value.try_to::<Gd<Script>>() {
            return Some(Self {
                key: ScriptType::of(&script).ok()?.key(),
                class: None,
            });
        }
        let object = value
            .try_to::<Gd<Object>>()
            .ok()
            .filter(|it| it.is_class("GDScriptNativeClass"))?;
        let found = Self::named(&call_method(value, &NAME_METHOD.into(), &[])?.to_string())?;
        NATIVE.with_borrow_mut(|native| native.insert(object.instance_id(), found));
        Some(found)
    }

    fn named(name: &str) -> Option<Self> {
        match name {
            BASE_CLASS => Some(Self {
                key: TypeKey::ANY,
                class: None,
            }),
            BEHAVIOUR_CLASS => Some(Self {
                key: script::BEHAVIOUR,
                class: None,
            }),
            _ => find_class(name).map(|class| Self {
                key: class.key(),
                class: Some(class),
            }),
        }
    }
}

#[cold]
fn not_a_type(value: &Variant) -> Misuse {
    let (found, fix) = if is_a(value, BASE_CLASS) {
        ("a component".to_owned(), "Pass its class, without new()")
    } else if is_a(value, "GDScriptNativeClass") || is_a(value, "Script") {
        let fix = "Pass one such as KitRigidBody2D, or a script that extends KitComponent";
        ("another class".to_owned(), fix)
    } else {
        (describe(value), "Pass one such as KitRigidBody2D")
    };
    Misuse::new(
        format_args!(
            "`type` must be a class that extends KitComponent, or its name, but is {found}"
        ),
        fix,
    )
}

pub fn forget() {
    NATIVE.take();
}
