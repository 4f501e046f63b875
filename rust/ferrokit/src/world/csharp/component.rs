//! The fields and methods of declared components, for their generated classes.

use std::sync::LazyLock;

use ferrokit_world::declare::{Field, classes};
use ferrokit_world::{AnyComponent, Class, Component, Part, Transform, Value, Vec2, World};
use godot::prelude::*;
use smallvec::SmallVec;

use super::cell::{Cell, OpenCell, split};
use super::declarations::class_version;
use super::handle::{self, Handle};
use super::structs;
use crate::runtime::{Misuse, require_main_thread};
use crate::world::hosting::misuse::wrong_type;
use crate::world::hosting::value::{from_asset, from_variant};
use crate::world::hosting::{Host, WorldId, attachment_of, with_template};

record! {
    /// A component, and what C# needs to make an object for it. All zeros is none.
    struct Found {
        handle: Handle,
        /// The key of a declared one's class.
        key: u64,
        /// The instance id of a script's object.
        object_id: u64,
    }
}

/// The Rust class or the struct with this key.
pub(super) fn class(key: u64) -> Result<&'static Class, Misuse> {
    // Every class is registered before the engine runs any script.
    static CLASSES: LazyLock<Vec<&'static Class>> = LazyLock::new(classes);
    let found = CLASSES.iter().copied().find(|class| class.key().0 == key);
    // Only the main thread has structs.
    let unknown = || Misuse::new("the class is not in the library", "Use one that is");
    (found.or_else(|| structs::with_key(key)))
        .ok_or_else(|| require_main_thread().err().unwrap_or_else(unknown))
}

pub(super) fn find_class(name: &[u8], key: &mut u64, version: &mut u64) -> Result<(), Misuse> {
    let class = ferrokit_world::declare::find_class(&String::from_utf8_lossy(name));
    (*key, *version) = class.map_or((0, 0), |class| (class.key().0, class_version(class)));
    Ok(())
}

fn template<R>(this: &Handle, act: impl FnOnce(&mut dyn AnyComponent) -> R) -> Result<R, Misuse> {
    let object = handle::variant(this.component)?;
    with_template(&object, act).ok_or_else(|| wrong_type("component", "a template", &object))
}

#[inline]
pub(super) fn get_field(this: &Handle, field: u32, result: &mut Cell) -> Result<(), Misuse> {
    if this.is_template() {
        return get_template_field(this, field, result);
    }
    let position = |world: &mut World| Some(world.transform(this.to_entity()).ok()?.position);
    if is_position(this, field)
        && let Some(position) = Host::try_world(WorldId(this.world), position)
    {
        *result = Cell::new(&Value::Vector(position), WorldId(this.world));
        return Ok(());
    }
    let host = this.host()?;
    let value = host.world()?.field(this.to_component(), field as usize)?;
    *result = Cell::new(&value, host.id);
    Ok(())
}

/// Scripts use the position more than all other fields together, so it goes by a shorter way.
#[inline]
fn is_position(this: &Handle, field: u32) -> bool {
    this.to_component().is_transform() && World::is_position(Transform::class(), field as usize)
}

#[cold]
fn get_template_field(this: &Handle, field: u32, result: &mut Cell) -> Result<(), Misuse> {
    *result = match template(this, |it| it.field(field as usize))? {
        Value::Entity(Some(entity)) => match Host::owning(entity)? {
            Some(host) => Cell::new(&Value::Entity(Some(entity)), host.id),
            None => Cell::default(),
        },
        value => Cell::new(&value, WorldId::NONE),
    };
    Ok(())
}

#[inline]
pub(super) fn set_field(this: &Handle, index: u32, value: &Cell) -> Result<(), Misuse> {
    let field = index as usize;
    if this.is_template() {
        let value = accept(
            value.open(),
            &template(this, |it| it.dyn_class())?.fields[field],
        )?;
        return Ok(template(this, |it| it.set_field(field, value))??);
    }
    let (host, component) = (this.host()?, this.to_component());
    let position = Vec2::from(split(value.low));
    // The long way has the right words for whatever the short one refuses.
    if !is_position(this, index)
        || host
            .world()?
            .set_position(component.entity, position)
            .is_err()
    {
        let class = host.world()?.read(component)?.dyn_class();
        let value = accept(value.open(), &class.fields[field])?;
        host.world()?.set_field(component, field, value)?;
    }
    host.move_nodes()
}

#[inline]
fn accept(cell: OpenCell, field: &Field) -> Result<Value, Misuse> {
    let value = cell.into_value(field.value_type);
    // C# has no type for a choice of several classes.
    if let Value::Asset(asset) = &value {
        from_variant(
            &from_asset(asset),
            field.name,
            field.value_type,
            &field.rules,
        )?;
    }
    Ok(value)
}

pub(super) fn call_method(
    this: &Handle,
    owner: u64,
    method: u32,
    arguments: &[Cell],
    result: &mut Cell,
) -> Result<(), Misuse> {
    let arguments: SmallVec<[OpenCell; 4]> = arguments.iter().map(Cell::open).collect();
    if this.is_template() {
        return Err(Misuse::new(
            "this is a template, which is in no world",
            "Use the component that GetComponent or AddComponent gives",
        ));
    }
    let (host, method) = (this.host()?, &class(owner)?.methods[method as usize]);
    let arguments = arguments.into_iter().zip(&method.parameters);
    let arguments = arguments.map(|(cell, parameter)| cell.into_value(parameter.value_type));
    let arguments: SmallVec<[Value; 4]> = arguments.collect();
    let value = host
        .world()?
        .call(method, this.to_component(), &arguments)?;
    *result = Cell::new(&value, host.id);
    host.move_nodes()
}

/// Finds nothing for a component that is gone.
pub(super) fn identify(this: &Handle, found: &mut Found) -> Result<(), Misuse> {
    let (host, handle) = (this.host()?, *this);
    let world = host.world()?;
    *found = Found::default();
    if let Ok(part) = world.part(this.to_component()) {
        let (key, object_id) = match part.and_then(Part::hosted) {
            Some(hosted) => (0, hosted.object.id()),
            None => (world.read(this.to_component())?.dyn_class().key().0, 0),
        };
        *found = Found {
            handle,
            key,
            object_id,
        };
    }
    Ok(())
}

/// Tells what an engine's object is: a template, a proxy, a script's object, or no component.
pub(super) fn identify_object(id: u64, found: &mut Found) -> Result<(), Misuse> {
    let object = handle::object::<Object>(id)?;
    let template = Handle {
        component: id,
        ..Handle::default()
    };
    let handle = attachment_of(&object.to_variant()).map_or(template, Handle::from);
    let class = ferrokit_world::declare::find_class(&object.get_class().to_string());
    *found = Found {
        handle,
        key: class.map_or(0, |class| class.key().0),
        object_id: id,
    };
    Ok(())
}

pub(super) fn object(this: &Handle, result: &mut Cell) -> Result<(), Misuse> {
    let host = this.host()?;
    host.world()?.part(this.to_component())?;
    *result = Cell::object(host.component_object(this.to_component())?);
    Ok(())
}
