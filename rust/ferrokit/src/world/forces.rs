//! The forces of `KitWorld2D`.

use godot::prelude::*;

use super::KitWorld2D;
use super::cast::{ALL_LAYERS, layer_mask};
use super::hosting::value::to_vec2;

#[godot_api(secondary)]
impl KitWorld2D {
    /// Sets off an explosion, and returns how many bodies it reached.
    ///
    /// Each dynamic body with a collider in `mask` is pushed away from `point`, without turning it. The
    /// impulse fades from `impulse` at the point to nothing at `radius`, by the distance to the body's
    /// outline. A negative one pulls. Walls give no shelter.
    #[func(gd_self)]
    fn apply_radial_impulse(
        this: Gd<Self>,
        point: Vector2,
        radius: f64,
        impulse: f64,
        #[opt(default = ALL_LAYERS)] mask: i64,
    ) -> i64 {
        let count = Self::call(this, "apply_radial_impulse", |host| {
            let (point, mask) = (to_vec2(point), layer_mask(mask)?);
            Ok((host.world()?).apply_radial_impulse(point, radius as f32, impulse as f32, mask)?)
        });
        count.unwrap_or_default() as i64
    }
}
