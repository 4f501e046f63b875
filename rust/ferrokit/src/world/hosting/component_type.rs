//! The `type` argument of `get_component` and of queries: a class, a script, or a name.

use std::cell::RefCell;

use ferrokit_world::declare::find_class;
use ferrokit_world::{Class, TypeKey};
use godot::classes::Script;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::data::reload::{data_class, data_class_named};
use super::handle::{BASE_CLASS, BEHAVIOUR_CLASS, DATA_CLASS};
use super::misuse::is_a;
use super::script::{self, ScriptType, script_named};
use crate::runtime::{Misuse, call_method, describe};

/// The static method through which each component class tells its name.
pub const NAME_METHOD: &str = "_get_component_class";

/// A type of component.
#[derive(Clone, Copy)]
pub struct ComponentType {
    pub key: TypeKey,
    /// Set for a class whose fields lie in columns. A data class may have been edited since.
    pub class: Option<&'static Class>,
}

thread_local! {
    /// By the id of a data script, or of the object that GDScript passes for a native class.
    static KNOWN: RefCell<FxHashMap<InstanceId, ComponentType>> = RefCell::default();
}

impl ComponentType {
    /// Main thread only.
    #[inline]
    pub fn of(value: &Variant) -> Result<Self, Misuse> {
        let id = value.object_id_unchecked();
        let known = id.and_then(|id| KNOWN.with_borrow(|known| known.get(&id).copied()));
        let hosted = || {
            id.and_then(ScriptType::cached)
                .map(|it| Self::of_key(it.key()))
        };
        match known.or_else(hosted) {
            Some(known) => Ok(known),
            None => Self::resolve(value),
        }
    }

    /// The types in an array.
    pub fn keys(types: &[Variant]) -> Result<Vec<TypeKey>, Misuse> {
        types.iter().map(|it| Ok(Self::of(it)?.key)).collect()
    }

    pub fn of_class(class: &'static Class) -> Self {
        Self {
            key: class.key(),
            class: Some(class),
        }
    }

    pub fn of_key(key: TypeKey) -> Self {
        Self { key, class: None }
    }

    fn resolve(value: &Variant) -> Result<Self, Misuse> {
        if let VariantType::STRING | VariantType::STRING_NAME = value.get_type() {
            return Self::named(&value.to_string());
        }
        let found = match value.try_to::<Gd<Script>>() {
            Ok(script) => match data_class(&script)? {
                Some(class) => Self::of_class(class),
                None => return Self::of_hosted(&script).ok_or_else(|| not_a_type(value)),
            },
            Err(_) => Self::of_native_class(value).ok_or_else(|| not_a_type(value))?,
        };
        KNOWN.with_borrow_mut(|known| known.extend(value.object_id_unchecked().zip(Some(found))));
        Ok(found)
    }

    fn of_hosted(script: &Gd<Script>) -> Option<Self> {
        ScriptType::of(script).ok().map(|it| Self::of_key(it.key()))
    }

    fn of_native_class(value: &Variant) -> Option<Self> {
        let name = is_a(value, "GDScriptNativeClass")
            .then(|| call_method(value, &NAME_METHOD.into(), &[]))??;
        Self::built_in(&name.to_string())
    }

    fn named(name: &str) -> Result<Self, Misuse> {
        if let Some(found) = Self::built_in(name) {
            return Ok(found);
        }
        let data = data_class_named(name)?.map(Self::of_class);
        let found = data.or_else(|| Self::of_hosted(&script_named(name)?));
        found.ok_or_else(|| {
            Misuse::new(
                format!("no component class is named \"{name}\""),
                "Pass the class itself, or its name or class_name",
            )
        })
    }

    fn built_in(name: &str) -> Option<Self> {
        match name {
            BASE_CLASS => Some(Self::of_key(TypeKey::ANY)),
            DATA_CLASS => Some(Self::of_key(TypeKey::DATA)),
            BEHAVIOUR_CLASS => Some(Self::of_key(script::BEHAVIOUR)),
            _ => find_class(name).map(Self::of_class),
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
    KNOWN.take();
}
