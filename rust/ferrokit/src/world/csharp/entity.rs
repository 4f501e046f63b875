//! Worlds and their entities.

use ferrokit_world::{Error, TypeKey, Uuid};
use godot::prelude::*;

use super::cell::Cell;
use super::component::{Found, identify};
use super::for_each;
use super::handle::{self, Handle};
use crate::runtime::{Misuse, require_main_thread};
use crate::world::hosting::misuse::wrong_type;
use crate::world::hosting::value::to_vec2;
use crate::world::hosting::{Blueprint, Host, WorldId, handle_of};
use crate::world::query::Selection;
use crate::world::{KitQuery, KitWorld2D};

pub(super) fn open_world(node: u64, world: &mut u32) -> Result<(), Misuse> {
    *world = KitWorld2D::host(handle::object(node)?)?.id.0;
    Ok(())
}

pub(super) fn world_node(world: u32, node: &mut u64) -> Result<(), Misuse> {
    *node = node_id(Host::find(WorldId(world))?.node());
    Ok(())
}

fn node_id<T: GodotClass>(node: Option<Gd<T>>) -> u64 {
    node.map_or(0, |node| node.instance_id().to_i64() as u64)
}

pub(super) fn blueprint(components: &[u64]) -> Result<Blueprint, Misuse> {
    let objects = components.iter().map(|id| handle::variant(*id));
    Blueprint::of(objects.collect::<Result<_, _>>()?)
}

pub(super) fn spawn(
    world: u32,
    components: &[u64],
    position: &Vector2,
    entity: &mut Handle,
) -> Result<(), Misuse> {
    let host = Host::find(WorldId(world))?;
    let entities = host.spawn(&blueprint(components)?, &[to_vec2(*position)])?;
    *entity = Handle::new(host.id, entities[0].transform());
    Ok(())
}

pub(super) fn spawn_batch(
    world: u32,
    components: &[u64],
    positions: &[Vector2],
    result: &mut Cell,
) -> Result<(), Misuse> {
    let host = Host::find(WorldId(world))?;
    let positions: Vec<_> = positions.iter().copied().map(to_vec2).collect();
    let spawned = Selection::among(host.spawn(&blueprint(components)?, &positions)?);
    *result = Cell::object(KitQuery::create_for_csharp(&host, spawned).to_variant());
    Ok(())
}

pub(super) fn find_by_uuid(world: u32, uuid: &[u8], entity: &mut Handle) -> Result<(), Misuse> {
    let host = Host::find(WorldId(world))?;
    let uuid = Uuid::from_slice(uuid).unwrap_or_default();
    *entity = Handle::of_entity(host.id, host.world()?.find_by_uuid(uuid));
    Ok(())
}

pub(super) fn find_by_name(world: u32, name: &Cell, entity: &mut Handle) -> Result<(), Misuse> {
    let name = name.open().into_text();
    let host = Host::find(WorldId(world))?;
    *entity = Handle::of_entity(host.id, host.world()?.find_by_name(&name));
    Ok(())
}

pub(super) fn read_entity(id: u64, entity: &mut Handle) -> Result<(), Misuse> {
    let object = handle::variant(id)?;
    let handle = handle_of(&object).ok_or_else(|| wrong_type("entity", "a KitEntity", &object))?;
    *entity = Handle::new(handle.world, handle.entity.transform());
    Ok(())
}

pub(super) fn object(this: &Handle, result: &mut Cell) -> Result<(), Misuse> {
    *result = Cell::object(this.host()?.entity_object(this.to_entity())?);
    Ok(())
}

pub(super) fn node(this: &Handle, node: &mut u64) -> Result<(), Misuse> {
    *node = node_id(this.host()?.nodes.find(this.to_entity()));
    Ok(())
}

pub(super) fn is_alive(this: &Handle, alive: &mut u32) -> Result<(), Misuse> {
    require_main_thread()?;
    let is_staying = |host: std::rc::Rc<Host>| host.is_staying(this.to_entity().transform());
    *alive = this.host().map_or(Ok(false), is_staying)?.into();
    Ok(())
}

/// Finds a living entity. Without a world, it looks in that of the running `ForEach`, and then in all.
pub(super) fn find(wanted: &Handle, living: &mut Handle) -> Result<(), Misuse> {
    require_main_thread()?;
    let entity = wanted.to_entity();
    let host = match (WorldId(wanted.world), for_each::host()) {
        (WorldId::NONE, Some(host)) if host.world()?.contains(entity) => Some(host),
        (WorldId::NONE, _) => Host::owning(entity)?,
        _ => Some(wanted.host()?),
    };
    *living = match host {
        Some(host) if host.is_staying(entity.transform())? => {
            Handle::of_entity(host.id, Some(entity))
        }
        _ => Handle::default(),
    };
    Ok(())
}

pub(super) fn get_uuid(this: &Handle, uuid: &mut [u8]) -> Result<(), Misuse> {
    uuid.copy_from_slice(this.host()?.world()?.uuid(this.to_entity())?.as_bytes());
    Ok(())
}

pub(super) fn get_name(this: &Handle, name: &mut Cell) -> Result<(), Misuse> {
    *name = Cell::bytes(this.host()?.world()?.name(this.to_entity())?.into());
    Ok(())
}

pub(super) fn set_name(this: &Handle, name: &Cell) -> Result<(), Misuse> {
    let name = name.open().into_text();
    Ok(this.host()?.world()?.set_name(this.to_entity(), &name)?)
}

pub(super) fn find_component(
    this: &Handle,
    key: u64,
    index: u32,
    found: &mut Found,
) -> Result<(), Misuse> {
    let host = this.host()?;
    let component = (host.world()?.find_all(this.to_entity(), TypeKey(key))?).nth(index as usize);
    *found = Found::default();
    component.map_or(Ok(()), |it| identify(&Handle::new(host.id, it), found))
}

pub(super) fn add_component(this: &Handle, template: u64, result: &mut Cell) -> Result<(), Misuse> {
    let host = this.host()?;
    let blueprint = Blueprint::of_one(&handle::variant(template)?)?;
    *result = Cell::object(host.add(this.to_entity(), &blueprint)?);
    Ok(())
}

pub(super) fn remove_component(this: &Handle) -> Result<(), Misuse> {
    if this.to_component().is_transform() {
        return Err(Error::TransformRequired.into());
    }
    this.host()?.remove(this.to_component())
}

pub(super) fn remove_type(this: &Handle, key: u64, removed: &mut u32) -> Result<(), Misuse> {
    let host = this.host()?;
    let component = host.find_to_remove(this.to_entity(), TypeKey(key))?;
    *removed = component.is_some().into();
    component.map_or(Ok(()), |it| remove_component(&Handle::new(host.id, it)))
}

pub(super) fn despawn(this: &Handle) -> Result<(), Misuse> {
    Host::despawn(WorldId(this.world), this.to_entity())
}
