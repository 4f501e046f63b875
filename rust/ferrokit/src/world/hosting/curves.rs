//! Reads a `Curve2D` for the entities that follow it.

use std::hash::Hasher;

use ferrokit_world::{Asset, Curve, CurvePoint, CurveReader};
use godot::classes::Curve2D;
use godot::prelude::*;
use rustc_hash::FxHasher;

use super::value::{object_in, to_vec2};

pub(super) const READER: CurveReader = CurveReader { read, revision };

fn curve_in(asset: &Asset) -> Option<Gd<Curve2D>> {
    object_in(asset)?.try_to().ok()
}

fn read(asset: &Asset) -> Curve {
    curve_in(asset).map_or_else(Curve::default, |curve| {
        let point = |index| CurvePoint {
            position: to_vec2(curve.get_point_position(index)),
            handle_in: to_vec2(curve.get_point_in(index)),
            handle_out: to_vec2(curve.get_point_out(index)),
        };
        Curve {
            points: (0..curve.get_point_count()).map(point).collect(),
            bake_interval: curve.get_bake_interval(),
        }
    })
}

/// Godot keeps the baked points until the curve is edited, and gives them all in one call.
fn revision(asset: &Asset) -> u64 {
    let mut hasher = FxHasher::default();
    for point in curve_in(asset)
        .map(|it| it.get_baked_points())
        .unwrap_or_default()
        .as_slice()
    {
        hasher.write_u64(u64::from(point.x.to_bits()) << 32 | u64::from(point.y.to_bits()));
    }
    hasher.finish()
}
