//! Lets the walls that moved during a step push the movers that are in their way.
//!
//! The movers have moved among walls that stood still, and now the walls move among movers that do.
//! So neither passes through the other, whatever their speeds.

use glam::Vec2;
use rapier2d::math::Pose;
use rapier2d::parry::bounding_volume::Aabb;
use rapier2d::parry::shape::Ball;

use super::Motion;
use super::advance::within_limits;
use super::flight::Flight;
use crate::collision::{Grid, Passage, lands_on, up_of};
use crate::physics::{Passing, Physics, Starts};
use crate::places::Places;
use crate::walls::{Traffic, Walls, owner_of, skin};
use crate::{ComponentRef, Store};

/// In pixels: a smaller circle is looked for with this radius, or a thin wall could pass it unseen.
const LEAST_RADIUS: f32 = 0.1;

/// In pixels: how deep a mover may be in a one-way wall that still lifts it.
const ONE_WAY_DEPTH: f32 = 0.5;

/// Where a wall has run into a mover, as things are at the end of the step.
struct Shove {
    point: Vec2,
    normal: Vec2,
    /// How far that point of the wall moves in a step.
    travel: Vec2,
}

/// Gives the transforms of the movers that are to be despawned.
pub(crate) fn shove_all(
    places: &mut Places,
    walls: &mut Walls,
    starts: &Starts,
) -> Vec<ComponentRef> {
    let (store, mask) = (&*places.store, places.movers.solid_mask());
    if mask == 0 {
        return Vec::new();
    }
    let mut moved = places.physics.state.moved(store, starts);
    moved.retain(|it| !it.is_sensor && it.layers.is_in(mask));
    let (mut flights, pairs) = near_pairs(store, places.physics, &moved);

    let mut shoved = Vec::new();
    for (index, wall) in pairs {
        let (flight, wall) = (&mut flights[index], &moved[wall]);
        let Some(Shove {
            point,
            normal,
            travel,
        }) = meet(flight, wall)
        else {
            continue;
        };
        let depth = (point - flight.position).dot(normal) + flight.radius + skin(point);
        if depth <= 0.0 || flight.has_ended {
            continue;
        }
        let velocity = travel / places.physics.delta();
        let relative = flight.velocity - velocity;
        (places.movers.ways).bump(
            store,
            flight.slot,
            1.0,
            wall.component,
            (point, normal),
            relative,
        );
        flight.respond(normal, velocity);
        let mut obstacles = flight
            .obstacles(places.physics, walls)
            .without(wall.component);
        let push = (normal * depth).as_dvec2();
        let end = obstacles.slide(flight.position.into(), push, flight.radius);
        flight.position = (flight.obstacles(places.physics, walls))
            .settle(end, flight.radius)
            .as_vec2();
        shoved.push(index);
    }
    shoved.dedup();

    let mut ended = Vec::new();
    for flight in shoved.into_iter().map(|index| &flights[index]) {
        let motion = places
            .store
            .columns
            .view_mut::<Motion>()
            .into_mut(flight.slot);
        motion.expect("it is a mover").velocity = within_limits(flight.velocity);
        places.set_position(flight.slot, within_limits(flight.position));
        let entity = places.store.entities.at(flight.slot);
        ended.extend(flight.has_ended.then_some(entity.transform()));
    }
    ended
}

/// The movers that the walls may have reached, and the index of each with that of its wall, in spawn order.
fn near_pairs(
    store: &Store,
    physics: &Physics,
    moved: &[Passing],
) -> (Vec<Flight>, Vec<(usize, usize)>) {
    if moved.is_empty() {
        return Default::default();
    }
    let areas = Vec::from_iter(
        moved
            .iter()
            .map(|it| (it.layers.layer, it.passage.bounds())),
    );
    let traffic = Traffic::of(areas.iter().copied());
    let mut flights = Vec::new();
    for (slot, motion) in store.columns.view::<Motion>().iter() {
        let transform = &store.placements[slot as usize].transform;
        let reach = transform.scaled(motion.hit_radius) + LEAST_RADIUS;
        if traffic.is_near(transform.position, reach, motion.solid_mask) {
            flights.push(Flight::new(slot, transform, motion));
        }
    }

    let circles = flights.iter().map(|it| {
        let half = Vec2::splat(it.radius + LEAST_RADIUS);
        (true, Aabb::from_half_extents(it.position, half))
    });
    let mut pairs = Vec::new();
    let mut grid = Grid::new(circles.chain(areas.iter().map(|it| (false, it.1))));
    grid.pairs(
        |a, b| a != b,
        |a, b| pairs.push((a.min(b), a.max(b) - flights.len())),
    );
    pairs.retain(|(own, wall)| {
        let (own, wall) = (&flights[*own], &moved[*wall]);
        let owner = owner_of(store, physics, wall.body).unwrap_or(wall.body);
        wall.layers.is_in(own.mask) && owner != physics.state.body_slot(own.slot)
    });
    pairs.sort_by_cached_key(|(own, wall)| {
        let rank = store.entities.rank(flights[*own].slot);
        (rank, store.rank(moved[*wall].component))
    });
    (flights, pairs)
}

fn meet(flight: &Flight, wall: &Passing) -> Option<Shove> {
    let (passage, place) = (&wall.passage, Pose::from_translation(flight.position));
    let ball = Ball::new(flight.radius.max(LEAST_RADIUS));
    let own = Passage::at_rest(&ball, place);
    let fraction = own.first_overlap(passage)?;
    let (point, normal) = own.meeting_place(passage, fraction)?;
    let then = passage.body_at(fraction);
    let is_oriented = (passage.shape.as_polyline()).is_some_and(|it| !it.flags().is_empty());
    if wall.is_one_way || is_oriented {
        let pose = then * passage.local;
        let is_above = !wall.is_one_way || lands_on(normal, up_of(pose.rotation));
        let depth = flight.radius - (flight.position - point).dot(normal);
        if !is_above || depth > ONE_WAY_DEPTH || !own.is_faced_by(passage, fraction) {
            return None;
        }
    }
    let onward = passage.to * then.inverse();
    Some(Shove {
        point: onward * point,
        normal: onward.rotation * normal,
        travel: passage.travel_at(point, fraction),
    })
}
