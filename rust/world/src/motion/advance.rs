//! Moves all movers by a step.

use glam::Vec2;

use super::flight::Flight;
use super::{Facing, Motion, Movers, Needs, separation};
use crate::declare::MAX_MAGNITUDE;
use crate::physics::Physics;
use crate::transform::Frame;
use crate::walls::Walls;
use crate::{ComponentRef, Store, Transform, TypeKey};

/// One that goes left or right with less than this share of its speed keeps its side, or it would
/// flicker on its way up or down.
const LEAST_SIDEWAYS: f32 = 0.1;

/// In px/s: a slower one keeps facing as it does.
const LEAST_SPEED: f32 = 0.01;

/// The movers that a step has more to do for.
#[derive(Default)]
struct Chores {
    /// Those that may meet a wall, and have not moved yet.
    flights: Vec<Flight>,
    ended: Vec<u32>,
    with_bodies: Vec<u32>,
    /// Those with a body that were mirrored.
    mirrored: Vec<u32>,
}

impl Movers {
    /// Moves them all by one step, and gives the transforms of those that are to be despawned.
    pub fn advance(
        &mut self,
        store: &mut Store,
        frame: &mut Frame,
        physics: &mut Physics,
        walls: &mut Walls,
        listening: bool,
    ) -> Vec<ComponentRef> {
        self.ways.start(store, listening, self.needs.counts_hits);
        self.indexes.clear();
        self.needs = Needs::default();
        if store.count(TypeKey::of::<Motion>()) == 0 {
            return Vec::new();
        }
        let (delta, mut chores) = (physics.delta(), Chores::default());
        self.needs = move_free(store, frame, walls, delta, &mut chores);
        self.move_near_walls(store, frame, physics, walls, &mut chores);
        if self.needs.separates {
            separation::separate(store, frame, physics, walls);
        }
        frame.mark_changed();

        // The order of a column differs between a run and its replay.
        for slots in [
            &mut chores.ended,
            &mut chores.with_bodies,
            &mut chores.mirrored,
        ] {
            slots.sort_unstable_by_key(|slot| store.entities.rank(*slot));
        }
        // A mounted child's colliders follow when its family does.
        chores.mirrored.retain(|it| !physics.state.is_mounted(*it));
        for slot in chores.mirrored {
            physics.rescale_body(store, store.entities.at(slot));
        }
        for slot in chores.with_bodies {
            physics.move_body(store, slot);
        }
        (chores.ended.into_iter())
            .map(|slot| store.entities.at(slot).transform())
            .collect()
    }

    fn move_near_walls(
        &mut self,
        store: &mut Store,
        frame: &mut Frame,
        physics: &Physics,
        walls: &mut Walls,
        chores: &mut Chores,
    ) {
        for flight in &mut chores.flights {
            flight.fly(store, physics, walls, &mut self.ways);
        }
        let mut motions = store.columns.view_mut::<Motion>();
        for flight in &chores.flights {
            let motion = motions.get_mut(flight.slot).expect("it is a mover");
            let placement = &mut store.placements[flight.slot as usize];
            let transform = frame.moving(flight.slot, placement);
            transform.carry_to(flight.position);
            motion.velocity = within_limits(flight.velocity);
            if face(transform, motion.face_velocity, motion.velocity) && placement.has_body {
                chores.mirrored.push(flight.slot);
            }
            chores.ended.extend(flight.has_ended.then_some(flight.slot));
        }
    }
}

/// Does all that needs no look at the walls, which for most movers is all there is to do.
// On its own, its loop keeps its variables in registers.
#[inline(never)]
fn move_free(
    store: &mut Store,
    frame: &mut Frame,
    walls: &mut Walls,
    delta: f32,
    chores: &mut Chores,
) -> Needs {
    let placements = &mut store.placements[..];
    // Neighbours are mostly of one kind, so they share the share of the speed that damping leaves.
    let (mut needs, mut damping, mut kept) = (Needs::default(), 0.0, 1.0);
    for (slot, motion) in store.columns.view_mut::<Motion>().iter_mut() {
        needs.add(motion);
        if (motion.acceleration != Vec2::ZERO) | (motion.damping > 0.0) {
            if motion.damping != damping {
                (damping, kept) = (motion.damping, libm::expf(-motion.damping * delta));
            }
            let velocity = (motion.velocity + motion.acceleration * delta) * kept;
            // Arithmetic on the tiniest floats is very slow.
            let is_moving = velocity.abs().max_element() > 1e-6;
            motion.velocity = match is_moving {
                true => within_limits(velocity),
                false => Vec2::ZERO,
            };
        }
        let placement = &mut placements[slot as usize];
        let (from, mask) = (placement.transform.position, motion.solid_mask);
        let (to, radius) = (from + motion.velocity * delta, || {
            placement.transform.scaled(motion.hit_radius)
        });
        if mask != 0 && !walls.is_clear(slot, [from, to], radius(), mask) {
            let transform = frame.moving(slot, placement);
            transform.turn_by(motion.angular_velocity * delta);
            chores.flights.push(Flight::new(slot, transform, motion));
        } else if (motion.velocity != Vec2::ZERO) | (motion.angular_velocity != 0.0) {
            let transform = frame.moving(slot, placement);
            transform.turn_by(motion.angular_velocity * delta);
            transform.carry_to(to);
            if face(transform, motion.face_velocity, motion.velocity) && placement.has_body {
                chores.mirrored.push(slot);
            }
        }
        if placement.has_body {
            chores.with_bodies.push(slot);
        }
        if count_down(motion, delta) {
            chores.ended.push(slot);
        }
    }
    needs
}

/// Tells whether its time has run out.
#[inline(always)]
fn count_down(motion: &mut Motion, delta: f32) -> bool {
    let left = match motion.lifetime {
        0.0 => motion.fade_time,
        left => left,
    };
    // The allowance absorbs rounding, so that a lifetime of n steps lasts n steps.
    if left > delta * 1.01 {
        motion.lifetime = left - delta;
    } else if left > 0.0 {
        motion.lifetime = f32::MIN_POSITIVE;
        return true;
    }
    false
}

/// Keeps a velocity within what a write would accept, so that a copy is a valid template.
#[inline]
pub(super) fn within_limits(velocity: Vec2) -> Vec2 {
    velocity.clamp(Vec2::splat(-MAX_MAGNITUDE), Vec2::splat(MAX_MAGNITUDE))
}

/// Turns or mirrors a transform toward a velocity, and tells whether its scale has changed.
#[inline(always)]
pub(crate) fn face(transform: &mut Transform, face: Facing, velocity: Vec2) -> bool {
    if face == Facing::None || velocity.length_squared() < LEAST_SPEED * LEAST_SPEED {
        return false;
    }
    if face == Facing::Turn {
        transform.rotation = libm::atan2f(velocity.y + 0.0, velocity.x);
        return false;
    }
    let flips = velocity.x * transform.scale.x < 0.0
        && velocity.x.abs() > LEAST_SIDEWAYS * velocity.y.abs();
    if flips {
        transform.scale.x = -transform.scale.x;
    }
    flips
}
