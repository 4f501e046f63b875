//! The fields of C# objects, which the engine does not list. `StateBridge.cs` is the other side.
//!
//! A C# object that is no object of the engine is handed over as a stand-in that is one.

use std::cell::Cell;

use ferrokit_save::{Error, Result, Text};
use godot::classes::Script;
use godot::prelude::*;

use super::layout::{Access, Declared, Variable};
use crate::runtime::{as_array, as_dictionary, as_packed, call_method};
use crate::world::csharp::call_bridge;
use crate::world::hosting::{ENTITY_CLASS, WorldId};

thread_local! {
    /// C# keeps it alive, and frees it when .NET shuts down.
    static BRIDGE: Cell<Option<InstanceId>> = const { Cell::new(None) };
}

fn call(method: &str, arguments: &[&Variant]) -> Option<Variant> {
    let known = BRIDGE
        .get()
        .and_then(|id| Gd::<Object>::try_from_instance_id(id).ok());
    let bridge = known.or_else(|| call_bridge("GetStateBridge", &[])?.try_to().ok())?;
    BRIDGE.set(Some(bridge.instance_id()));
    call_method(&bridge.to_variant(), &method.into(), arguments)
}

pub(super) fn is_stand_in(script: &Gd<Script>) -> bool {
    script.is_class("CSharpScript") && script.get_path().get_file() == "KitStandIn.cs"
}

pub(super) fn class_name(stand_in: &Variant) -> Option<Text> {
    Some(
        call("ClassOf", &[stand_in])?
            .try_to::<String>()
            .ok()?
            .into(),
    )
}

/// The fields of an object's class.
pub(super) fn fields(object: &Variant) -> Vec<Variable> {
    let kinds = call("Describe", &[object]).and_then(|it| as_dictionary(&it));
    let variable = |(name, kind): (Variant, Variant)| {
        let entity = Declared::object(ENTITY_CLASS);
        let (declared, element) = match kind.to_string().as_str() {
            "entity" => (entity, None),
            "entities" => (Declared::builtin(VariantType::ARRAY), Some(entity)),
            _ => (Declared::ANY, None),
        };
        Variable {
            element,
            ..Variable::new(&name.to_string(), declared, Access::Field)
        }
    };
    kinds
        .iter()
        .flat_map(|it| it.iter_shared())
        .map(variable)
        .collect()
}

/// The values of those fields. A collection is a new array or dictionary, and what is no state is
/// a callable.
pub(super) fn read(object: &Variant, world: WorldId) -> Vec<Variant> {
    let values = call("Read", &[object, &world.0.to_variant()]).and_then(|it| as_array(&it));
    values.iter().flat_map(|it| it.iter_shared()).collect()
}

pub(super) fn write(object: &Variant, field: usize, value: &Variant) -> Result<()> {
    let refusal = call("Write", &[object, &(field as i64).to_variant(), value]);
    match refusal.unwrap_or_default().try_to::<String>() {
        Ok(refusal) if refusal.is_empty() => Ok(()),
        refusal => Err(Error::invalid_data(
            refusal.unwrap_or_else(|_| "C# refused it".to_owned()),
        )),
    }
}

/// A stand-in for a new object of a class that the game's components declare. It has the delegates
/// and the other things that are no state from `like`, unless that is null.
pub(super) fn make(class: &str, like: &Variant) -> Option<Variant> {
    call("Make", &[&class.to_variant(), like]).filter(|it| it.try_to::<Gd<Object>>().is_ok())
}

/// The paths of the C# scripts that the fields of the game's components are declared to hold.
pub(super) fn declared_scripts() -> Vec<GString> {
    let paths = call("ListScripts", &[]).and_then(|it| as_packed::<GString>(&it));
    paths.map(|it| it.to_vec()).unwrap_or_default()
}
