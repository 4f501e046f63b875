//! Keeps one entity in line with each tile layer of a world.
//!
//! A restore can bring back any older form of these entities, or those of another process. So they
//! are compared with their layers, and only what differs is touched: a replay stays exact.

use std::cell::RefCell;
use std::rc::Rc;

use ferrokit_world::{
    AnyComponent, BodyType, ChainCollider, ComponentRef, Entity, RigidBody, Template, TileMapBody,
    Transform, TypeKey, Vec2, World,
};
use godot::prelude::*;

use super::{KitTileMapCollider2D, Plan};
use crate::runtime::{Misuse, OrReport};
use crate::world::hosting::Host;

/// A world's `KitTileMapCollider2D` nodes, in the order in which they came.
#[derive(Default)]
struct TileMaps(Vec<TileMap>);

struct TileMap {
    node: InstanceId,
    entity: Option<Entity>,
    /// The outlines that the entity is known to have.
    fitted: Option<Rc<[ChainCollider]>>,
    /// A place that was refused is reported once, not on every step.
    is_misplaced: bool,
}

impl TileMaps {
    fn of(host: &Host) -> Rc<RefCell<Self>> {
        host.extension()
    }

    fn find(&mut self, node: &Gd<KitTileMapCollider2D>) -> Option<&mut TileMap> {
        self.0.iter_mut().find(|map| map.node == node.instance_id())
    }

    /// The marked entities that belong to no node.
    fn strays(&self, world: &World) -> Vec<Entity> {
        let marked = world.entities(TypeKey::of::<TileMapBody>());
        marked
            .filter(|entity| self.0.iter().all(|map| map.entity != Some(*entity)))
            .collect()
    }
}

/// After a restore, nothing is known of the entities' colliders.
pub(in crate::world) fn invalidate(host: &Host) {
    for map in &mut TileMaps::of(host).borrow_mut().0 {
        map.fitted = None;
    }
}

/// Runs before each step.
pub(in crate::world) fn update_all(host: &Host) -> Result<(), Misuse> {
    let tile_maps = TileMaps::of(host);
    let nodes: Vec<_> = tile_maps.borrow().0.iter().map(|map| map.node).collect();
    for node in nodes {
        if let Ok(node) = Gd::try_from_instance_id(node) {
            update(host, &node).or_report("KitTileMapCollider2D");
        }
    }
    let strays = tile_maps.borrow().strays(&*host.world()?);
    remove_each(host, strays.into_iter().map(Entity::transform))
}

pub(super) fn add(host: &Host, node: &Gd<KitTileMapCollider2D>) -> Result<(), Misuse> {
    let tile_maps = TileMaps::of(host);
    let map = TileMap {
        node: node.instance_id(),
        entity: None,
        fitted: None,
        is_misplaced: false,
    };
    tile_maps.borrow_mut().0.push(map);
    update(host, node)
}

pub(super) fn remove(host: &Host, node: &Gd<KitTileMapCollider2D>) -> Result<(), Misuse> {
    let tile_maps = TileMaps::of(host);
    let entity = tile_maps.borrow_mut().find(node).and_then(|map| map.entity);
    tile_maps
        .borrow_mut()
        .0
        .retain(|map| map.node != node.instance_id());
    remove_each(host, entity.map(Entity::transform))
}

/// The node's entity, if that is alive.
pub(super) fn entity_of(
    host: &Host,
    node: &Gd<KitTileMapCollider2D>,
) -> Result<Option<Entity>, Misuse> {
    let tile_maps = TileMaps::of(host);
    let world = host.world()?;
    let entity = tile_maps.borrow_mut().find(node).and_then(|map| map.entity);
    Ok(entity.filter(|entity| world.contains(*entity)))
}

pub(super) fn update(host: &Host, node: &Gd<KitTileMapCollider2D>) -> Result<(), Misuse> {
    let tile_maps = TileMaps::of(host);
    let Some(plan) = node.clone().bind_mut().plan(host) else {
        return Ok(());
    };
    let spare = {
        let (mut maps, mut world) = (tile_maps.borrow_mut(), host.world()?);
        let stray = maps.strays(&world).first().copied();
        let Some(map) = maps.find(node) else {
            return Ok(());
        };
        let entity = map.claim(&mut world, stray, &plan)?;
        map.fit(&mut world, entity, &plan)?
    };
    remove_each(host, spare)
}

/// The callbacks that one removal sets off may have removed the next.
fn remove_each(
    host: &Host,
    components: impl IntoIterator<Item = ComponentRef>,
) -> Result<(), Misuse> {
    for component in components {
        if host.world()?.part(component).is_ok() {
            host.remove(component)?;
        }
    }
    Ok(())
}

impl TileMap {
    /// Its entity, or else the stray, or else a new one.
    fn claim(
        &mut self,
        world: &mut World,
        stray: Option<Entity>,
        plan: &Plan,
    ) -> Result<Entity, Misuse> {
        if let Some(entity) = self.entity.filter(|entity| world.contains(*entity)) {
            return Ok(entity);
        }
        self.fitted = stray.is_none().then(|| plan.outlines.clone());
        let spawn = || {
            let place = if plan.place.check().is_ok() {
                plan.place
            } else {
                Transform::default()
            };
            let mut parts = vec![place.into(), TileMapBody::default().into()];
            parts.extend(plan.outlines.iter().cloned().map(Template::from));
            world.spawn(&parts, Vec2::ZERO)
        };
        Ok(*self.entity.insert(stray.map_or_else(spawn, Ok)?))
    }

    /// Gives the components that are left to remove.
    fn fit(
        &mut self,
        world: &mut World,
        entity: Entity,
        plan: &Plan,
    ) -> Result<Vec<ComponentRef>, Misuse> {
        let mut spare = Vec::new();
        if !self
            .fitted
            .replace(plan.outlines.clone())
            .is_some_and(|old| Rc::ptr_eq(&old, &plan.outlines))
        {
            spare = ferrokit_world::Terrain::fit_chains(world, entity, &plan.outlines)?;
        }
        match (
            world.find(entity, TypeKey::of::<RigidBody>())?,
            plan.is_kinematic,
        ) {
            (None, true) => {
                let body = RigidBody {
                    body_type: BodyType::Kinematic,
                    ..RigidBody::default()
                };
                world.add(entity, &body.into())?;
            }
            (Some(body), false) => spare.push(body),
            _ => {}
        }
        let was_misplaced = std::mem::take(&mut self.is_misplaced);
        if world.transform(entity)? != plan.place
            && let Err(error) = world.set_transform(entity, plan.place)
        {
            self.is_misplaced = true;
            if !was_misplaced {
                Misuse::new(
                    error,
                    "Give the TileMapLayer a finite position and a scale that is not 0",
                )
                .report("KitTileMapCollider2D");
            }
        }
        Ok(spare)
    }
}
