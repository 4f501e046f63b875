//! Parents, children and enabling.

use godot::prelude::*;

use super::entity::blueprint;
use super::handle::Handle;
use crate::runtime::Misuse;
use crate::world::hosting::value::to_vec2;
use crate::world::hosting::{WorldId, family};

pub(super) fn get_parent(this: &Handle, parent: &mut Handle) -> Result<(), Misuse> {
    let host = this.host()?;
    *parent = Handle::of_entity(host.id, host.world()?.parent(this.to_entity())?);
    Ok(())
}

pub(super) fn set_parent(this: &Handle, parent: &Handle) -> Result<(), Misuse> {
    let parent = (WorldId(parent.world) != WorldId::NONE).then(|| parent.to_entity());
    family::set_parent(&*this.host()?, this.to_entity(), parent)
}

pub(super) fn attach_to(this: &Handle, parent: &Handle, offset: &Vector2) -> Result<(), Misuse> {
    family::attach_to(
        &*this.host()?,
        this.to_entity(),
        parent.to_entity(),
        to_vec2(*offset),
    )
}

pub(super) fn spawn_child(
    this: &Handle,
    components: &[u64],
    offset: &Vector2,
    child: &mut Handle,
) -> Result<(), Misuse> {
    let host = this.host()?;
    let entity = family::spawn_child(
        &host,
        this.to_entity(),
        &blueprint(components)?,
        to_vec2(*offset),
    )?;
    *child = Handle::new(host.id, entity.transform());
    Ok(())
}

pub(super) fn get_enabled(this: &Handle, enabled: &mut u32) -> Result<(), Misuse> {
    *enabled = this.host()?.world()?.is_enabled(this.to_entity())?.into();
    Ok(())
}

pub(super) fn set_enabled(this: &Handle, enabled: u32) -> Result<(), Misuse> {
    this.host()?.set_enabled(this.to_entity(), enabled != 0)
}
