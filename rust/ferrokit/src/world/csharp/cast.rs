//! Casts and overlaps.

use ferrokit_world::{AnyComponent, Entity, Filter, Transform, World};
use godot::prelude::*;
use smallvec::SmallVec;

use super::cell::Cell;
use super::handle::{self, Handle};
use crate::runtime::Misuse;
use crate::world::cast::probe;
use crate::world::hosting::value::{to_vec2, to_vector2};
use crate::world::hosting::{Host, WorldId};

record! {
    /// The arguments of any cast.
    struct Search {
        /// The instance id of a collider, or 0 for a ray or a point.
        shape: u64,
        from: Vector2,
        to: Vector2,
        radius: f32,
        world: u32,
        mask: u32,
        sensors: u32,
    }
}

record! {
    /// What a cast ran into. All zeros is nothing.
    struct Hit {
        collider: Handle,
        point: Vector2,
        normal: Vector2,
        fraction: f32,
    }
}

type Shape = Option<(Box<dyn AnyComponent>, Transform)>;

impl Search {
    fn record(&self, hit: ferrokit_world::Hit) -> Hit {
        Hit {
            collider: Handle::new(WorldId(self.world), hit.collider),
            point: to_vector2(hit.point),
            normal: to_vector2(hit.normal),
            fraction: hit.fraction,
        }
    }

    fn run<R>(
        &self,
        exclude: &[Handle],
        search: impl FnOnce(&mut World, Shape, Filter) -> ferrokit_world::Result<R>,
    ) -> Result<R, Misuse> {
        let host = Host::find(WorldId(self.world))?;
        let shape = (self.shape != 0).then(|| probe(&handle::variant(self.shape)?, self.from));
        let shape = shape.transpose()?;
        let exclude: SmallVec<[Entity; 4]> = exclude.iter().map(|it| it.to_entity()).collect();
        let filter = Filter {
            mask: self.mask,
            sensors: self.sensors != 0,
            exclude: &exclude,
        };
        Ok(search(&mut *host.world()?, shape, filter)?)
    }
}

pub(super) fn cast(search: &Search, exclude: &[Handle], result: &mut Hit) -> Result<(), Misuse> {
    let (from, to) = (to_vec2(search.from), to_vec2(search.to));
    let hit = search.run(exclude, |world, shape, filter| match shape {
        Some((shape, start)) => world.cast_shape(&*shape, start, to - from, filter),
        None => world.raycast(from, to, filter),
    })?;
    *result = hit.map_or_else(Hit::default, |hit| search.record(hit));
    Ok(())
}

/// Fills `results` as far as it has room, and gives the number of all hits.
pub(super) fn raycast_hits(
    search: &Search,
    exclude: &[Handle],
    results: &mut [Hit],
    total: &mut u32,
) -> Result<(), Misuse> {
    let (from, to) = (to_vec2(search.from), to_vec2(search.to));
    let hits = search.run(exclude, |world, _, filter| {
        world.raycast_hits(from, to, filter)
    })?;
    *total = hits.len() as u32;
    (results.iter_mut().zip(hits)).for_each(|(result, hit)| *result = search.record(hit));
    Ok(())
}

/// Gives a list of each entity's slot and serial.
pub(super) fn overlap(search: &Search, exclude: &[Handle], list: &mut Cell) -> Result<(), Misuse> {
    let entities = search.run(exclude, |world, shape, filter| match shape {
        Some((shape, place)) => world.overlap_shape(&*shape, place, filter),
        None => world.overlap_point(to_vec2(search.from), filter),
    })?;
    let numbers = entities.into_iter().flat_map(|entity| {
        let [slot, serial, _] = entity.transform().to_bits();
        [slot, serial]
    });
    *list = Cell::bytes(numbers.flat_map(u64::to_le_bytes).collect());
    Ok(())
}

pub(super) fn nearest(search: &Search, exclude: &[Handle], it: &mut Handle) -> Result<(), Misuse> {
    let entity = search.run(exclude, |world, _, filter| {
        world.nearest(to_vec2(search.from), search.radius, filter)
    })?;
    *it = Handle::of_entity(WorldId(search.world), entity);
    Ok(())
}
