//! Eases movers apart.

use glam::Vec2;
use rapier2d::math::Rotation;
use rapier2d::parry::bounding_volume::Aabb;

use super::Motion;
use crate::collision::Grid;
use crate::physics::Physics;
use crate::transform::Frame;
use crate::walls::Walls;
use crate::{Store, TypeKey};

/// In seconds: half of an overlap goes in this time. More in one round would overshoot in a dense
/// crowd, where each mover is pushed by six others, so a longer step takes several rounds.
const HALF_LIFE: f32 = 1.0 / 60.0;

const MOST_ROUNDS: f32 = 16.0;

/// Spreads movers that stand on the very same spot evenly around it.
const GOLDEN_ANGLE: f32 = 2.399_963;

/// How much wider a disc of packed circles is than one with their area alone.
const PACKING: f32 = 1.1;

struct Mover {
    slot: u32,
    position: Vec2,
    radius: f32,
    layer: u32,
    solid_mask: u32,
    hit_radius: f32,
}

pub(super) fn separate(store: &mut Store, frame: &mut Frame, physics: &Physics, walls: &mut Walls) {
    let delta = physics.delta();
    let motions = store.columns.view::<Motion>();
    let mover = |slot| {
        let (motion, transform) = (
            motions.get(slot)?,
            &store.placements[slot as usize].transform,
        );
        let radius = transform.scaled(motion.separation_radius);
        (radius > 0.0 && motion.collision_layer != 0).then(|| Mover {
            slot,
            position: transform.position,
            radius,
            layer: motion.collision_layer,
            solid_mask: motion.solid_mask,
            hit_radius: transform.scaled(motion.hit_radius),
        })
    };
    let mut movers = Vec::from_iter(store.slots(TypeKey::of::<Motion>()).filter_map(mover));

    // The allowance keeps a step of about the usual length to one round.
    let rounds = (delta / HALF_LIFE - 0.25).ceil().clamp(1.0, MOST_ROUNDS);
    let share = 1.0 - libm::exp2f(-(delta / rounds / HALF_LIFE).min(1.0));
    for _ in 0..rounds as usize {
        let pushes = pushes(&movers, share);
        for (mover, push) in movers.iter_mut().zip(pushes) {
            mover.push(physics, walls, push);
        }
    }
    for mover in movers {
        let placement = &mut store.placements[mover.slot as usize];
        if placement.transform.position != mover.position {
            frame.moving(mover.slot, placement).carry_to(mover.position);
        }
    }
}

impl Mover {
    #[inline]
    fn push(&mut self, physics: &Physics, walls: &mut Walls, by: Vec2) {
        let (from, mask, radius) = (self.position, self.solid_mask, self.hit_radius);
        // Both ways must give the same sum where there is no wall.
        let to = from + by;
        self.position =
            match mask == 0 || to == from || walls.is_clear(self.slot, [from, to], radius, mask) {
                true => to,
                false => {
                    let by = to.as_dvec2() - from.as_dvec2();
                    let end = walls
                        .obstacles(mask, physics.state.body_slot(self.slot))
                        .slide(from.into(), by, radius);
                    if end == from.as_dvec2() + by {
                        to
                    } else {
                        end.as_vec2()
                    }
                }
            };
    }
}

/// How far one round moves each.
fn pushes(movers: &[Mover], share: f32) -> Vec<Vec2> {
    let bounds = |it: &Mover| Aabb::from_half_extents(it.position, Vec2::splat(it.radius));
    let mut grid = Grid::new(movers.iter().map(|it| (it.layer, bounds(it))));
    let piles = grid.take_piles();

    let mut pushes = vec![Vec2::ZERO; movers.len()];
    let push_apart = |i: usize, j: usize| {
        let (a, b) = (&movers[i], &movers[j]);
        let (apart, reach) = (a.position - b.position, a.radius + b.radius);
        if apart.length_squared() >= reach * reach {
            return;
        }
        let distance = apart.length();
        let direction = match distance > 1e-3 {
            true => apart / distance,
            false => Rotation::new((i + 7 * j) as f32 * GOLDEN_ANGLE) * Vec2::X,
        };
        // The smaller one gives way more.
        let push = direction * (1.0 - distance / reach);
        pushes[i] += push * b.radius;
        pushes[j] -= push * a.radius;
    };
    grid.pairs(|a, b| a & b != 0, push_apart);
    for (mover, push) in movers.iter().zip(&mut pushes) {
        *push = (*push * share).clamp_length_max(mover.radius);
    }
    for pile in piles {
        spread(movers, &pile, &mut pushes);
    }
    pushes
}

/// Lays a pile out like the seeds of a sunflower. Pushing each two of its movers apart would take
/// time in the square of their number, and many seconds of the game.
fn spread(movers: &[Mover], pile: &[usize], pushes: &mut [Vec2]) {
    let places = pile.iter().map(|it| movers[*it].position.as_dvec2());
    let centre = (places.sum::<glam::DVec2>() / pile.len() as f64).as_vec2();
    let (turn, mut direction, mut area) = (Rotation::new(GOLDEN_ANGLE), Vec2::X, 0.0);
    for index in pile {
        let Mover {
            position, radius, ..
        } = movers[*index];
        let distance = (area + radius * radius / 2.0).sqrt() * PACKING;
        pushes[*index] = centre - position + direction * distance;
        (direction, area) = ((turn * direction).normalize(), area + radius * radius);
    }
}
