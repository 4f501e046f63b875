//! `KitHitBatch2D`.

use ferrokit_world::{Hit, Vec2};
use godot::prelude::*;

use super::cast::{HitObject, hit_object};
use super::hosting::WorldId;
use super::hosting::value::to_vector2;
use crate::runtime::Misuse;

/// What the rays of [method KitWorld2D.raycast_batch] ran into, in the order of the rays.
///
/// The arrays serve a field of view or a row of feelers without a loop. [method get_hit] tells what
/// one ray hit.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct KitHitBatch2D {
    /// Where each ray stopped: at its hit, or else at its end.
    #[var(no_set)]
    points: PackedVector2Array,
    /// The unit vector that points out of what each ray hit, or zero if it hit nothing.
    #[var(no_set)]
    normals: PackedVector2Array,
    /// How much of each ray was free, from 0 to 1. It is 1 for one that hit nothing.
    #[var(no_set)]
    fractions: PackedFloat32Array,
    world: WorldId,
    hits: Vec<Option<Hit>>,
}

impl KitHitBatch2D {
    pub(super) fn new(world: WorldId, hits: Vec<Option<Hit>>, ends: &[Vec2]) -> Gd<Self> {
        let points = (hits.iter().zip(ends)).map(|(hit, end)| hit.map_or(*end, |it| it.point));
        let normals = hits
            .iter()
            .map(|hit| hit.map_or(Vec2::ZERO, |it| it.normal));
        let fractions = hits.iter().map(|hit| hit.map_or(1.0, |it| it.fraction));
        Gd::from_object(Self {
            points: points.map(to_vector2).collect(),
            normals: normals.map(to_vector2).collect(),
            fractions: fractions.collect(),
            world,
            hits,
        })
    }
}

#[godot_api]
impl KitHitBatch2D {
    /// How many rays there were.
    #[func]
    fn size(&self) -> i64 {
        self.hits.len() as i64
    }

    /// What one ray hit, as [method KitWorld2D.raycast] returns it, or null.
    #[func]
    fn get_hit(&self, index: i64) -> HitObject {
        let hit = usize::try_from(index).ok().and_then(|it| self.hits.get(it));
        if hit.is_none() {
            let cause = format!("there is no ray {index} among {}", self.hits.len());
            Misuse::new(cause, "Pass an index from 0 up to size() - 1")
                .report("KitHitBatch2D.get_hit");
        }
        hit_object(self.world, hit.copied().flatten())
    }
}
