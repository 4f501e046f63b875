//! Eases movers apart.

use glam::Vec2;
use rapier2d::math::Rotation;
use rapier2d::parry::bounding_volume::Aabb;

use super::Motion;
use super::grid::Grid;
use crate::{TypeKey, World};

/// The share of an overlap that goes in a second, were it to go at its first rate. Faster would
/// overshoot in a dense crowd, where each mover is pushed by six others.
const EASING_RATE: f32 = 30.0;

/// Spreads movers that stand on the very same spot evenly around it.
const GOLDEN_ANGLE: f32 = 2.399_963;

struct Mover {
    slot: u32,
    position: Vec2,
    radius: f32,
    layer: u32,
}

impl World {
    pub(super) fn separate(&mut self, delta: f32) {
        let motions = self.ecs.view_mut::<&Motion>();
        let movers: Vec<Mover> = (self.table.members(TypeKey::of::<Motion>()))
            .filter_map(|member| {
                let motion = motions
                    .get(member.row)
                    .filter(|it| it.separation_radius > 0.0)?;
                let position = self.table.placements[member.slot as usize]
                    .transform
                    .position;
                let (radius, layer) = (motion.separation_radius, motion.collision_layer);
                Some(Mover {
                    slot: member.slot,
                    position,
                    radius,
                    layer,
                })
            })
            .collect();
        let bounds = |it: &Mover| Aabb::from_half_extents(it.position, Vec2::splat(it.radius));
        let boxes: Vec<Aabb> = movers.iter().map(bounds).collect();

        let mut pushes = vec![Vec2::ZERO; movers.len()];
        Grid::new(&boxes).pairs(|i, j| {
            let (a, b) = (&movers[i], &movers[j]);
            let (apart, reach) = (a.position - b.position, a.radius + b.radius);
            if a.layer & b.layer == 0 || apart.length_squared() >= reach * reach {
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
        });

        let share = (EASING_RATE * delta).min(0.5);
        for (mover, push) in movers.iter().zip(pushes) {
            let push = (push * share).clamp_length_max(mover.radius);
            self.table.placements[mover.slot as usize]
                .transform
                .carry_to(mover.position + push);
        }
    }
}
