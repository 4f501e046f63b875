//! Reads and writes the fields of a Rust class's template or proxy.

use ferrokit_world::Value;
use ferrokit_world::declare::Field;
use godot::prelude::*;

use crate::runtime::Misuse;
use crate::world::classdb::Instance;
use crate::world::hosting::handle::ComponentData;
use crate::world::hosting::host::Host;
use crate::world::hosting::value::{from_variant, plain_to_variant, to_vec2, to_vector2};

/// Like [`get`], for a field that scripts see as a `StringName`.
pub(super) fn get_name(this: &ComponentData, index: usize) -> Result<Variant, Misuse> {
    Ok(StringName::from(&get(this, index)?.stringify()).to_variant())
}

pub(super) fn get(this: &ComponentData, index: usize) -> Result<Variant, Misuse> {
    if let Some(value) = this.template().map(|template| template.field(index)) {
        return to_variant(&value, None);
    }
    let (host, component) = Host::locate(this)?;
    let value = host.world()?.field(component, index)?;
    to_variant(&value, Some(&host))
}

pub(super) fn set(
    this: &Instance<ComponentData>,
    index: usize,
    field: &'static Field,
    value: &Variant,
) -> Result<(), Misuse> {
    let value = from_variant(value, field.name, field.value_type, &field.rules)?;
    if this.template.is_none() {
        let (host, component) = Host::locate(this)?;
        host.world()?.set_field(component, index, value)?;
        return host.move_nodes();
    }
    this.template()
        .map(|mut template| template.set_field(index, value))
        .transpose()?;
    // Only the editor's previews listen, and a game should not pay for them.
    if godot::init::is_editor_hint() {
        this.emit_changed();
    }
    Ok(())
}

/// Scripts use the position more than all other fields together, and going through a [`Value`]
/// would make each access a fifth slower. Whatever is unusual takes the common way.
#[inline(always)]
pub(super) fn get_position(this: &ComponentData, index: usize) -> Result<Variant, Misuse> {
    if this.template.is_none()
        && let Ok((host, component)) = Host::locate(this)
        && let Ok(transform) = host.world()?.transform(component.entity)
    {
        return Ok(to_vector2(transform.position).to_variant());
    }
    get(this, index)
}

#[inline(always)]
pub(super) fn set_position(
    this: &Instance<ComponentData>,
    index: usize,
    field: &'static Field,
    value: &Variant,
) -> Result<(), Misuse> {
    if this.template.is_none()
        && let Ok(position) = value.try_to()
        && let Ok((host, component)) = Host::locate(this)
        && host
            .world()?
            .set_position(component.entity, to_vec2(position))
            .is_ok()
    {
        return host.move_nodes();
    }
    set(this, index, field, value)
}

/// Converts any value. An entity is looked for in `host`, or without one in every world.
#[inline]
pub(super) fn to_variant(value: &Value, host: Option<&Host>) -> Result<Variant, Misuse> {
    match (value, host) {
        (Value::Entity(Some(entity)), Some(host)) => host.entity_object(*entity),
        (Value::Entity(Some(entity)), None) => {
            Host::owning(*entity)?.map_or(Ok(Variant::nil()), |host| host.entity_object(*entity))
        }
        _ => Ok(plain_to_variant(value)),
    }
}
