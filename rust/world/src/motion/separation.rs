//! Eases movers apart.

use glam::Vec2;
use rapier2d::math::Rotation;
use rapier2d::parry::bounding_volume::Aabb;

use super::Motion;
use super::grid::Grid;
use crate::{Store, TypeKey};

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

pub(super) fn separate(store: &mut Store, delta: f32) {
    let motions = store.columns.view::<Motion>();
    let mover = |slot| {
        let motion = motions.get(slot).filter(|it| it.separation_radius > 0.0)?;
        Some(Mover {
            slot,
            position: store.placements[slot as usize].transform.position,
            radius: motion.separation_radius,
            layer: motion.collision_layer,
        })
    };
    let movers: Vec<_> = store
        .slots(TypeKey::of::<Motion>())
        .filter_map(mover)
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
        store.placements[mover.slot as usize]
            .transform
            .carry_to(mover.position + push);
    }
}
