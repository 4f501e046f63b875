//! The gravity and the damping that an area overrides.

use ferrokit_world::level::Affine2;
use ferrokit_world::{ForceZone, Vec2};
use godot::classes::Area2D;
use godot::classes::area_2d::SpaceOverride;
use godot::prelude::*;

use crate::world::hosting::value::to_vec2;

/// Its `gravity_direction` is along the world's axes, as the area's is.
pub(super) fn read(area: &Gd<Area2D>) -> Option<ForceZone> {
    let is_on = |mode| mode != SpaceOverride::DISABLED;
    let (mut zone, mode) = (ForceZone::default(), area.get_gravity_space_override_mode());
    zone.replace_gravity = [SpaceOverride::REPLACE, SpaceOverride::REPLACE_COMBINE].contains(&mode);
    if is_on(mode) && area.is_gravity_a_point() {
        (zone.gravity, zone.gravity_point) = (area.get_gravity(), true);
        zone.gravity_point_center = to_vec2(area.get_gravity_point_center());
        zone.gravity_point_unit_distance = area.get_gravity_point_unit_distance().max(0.0);
    } else if is_on(mode) {
        zone.gravity_direction = to_vec2(area.get_gravity_direction());
        zone.gravity = area.get_gravity() * zone.gravity_direction.length();
    }
    if is_on(area.get_linear_damp_space_override_mode()) {
        zone.linear_damp = area.get_linear_damp().max(0.0);
    }
    if is_on(area.get_angular_damp_space_override_mode()) {
        zone.angular_damp = area.get_angular_damp().max(0.0);
    }
    (zone != ForceZone::default()).then_some(zone)
}

/// The zone for an entity with this matrix and scale. It keeps what no area has from the `old` one.
pub(super) fn place(zone: &ForceZone, matrix: Affine2, scale: Vec2, old: &ForceZone) -> ForceZone {
    let (right, direction) = (matrix.x_axis / scale.x, zone.gravity_direction);
    let turned = Vec2::new(direction.dot(right), direction.dot(right.perp()));
    ForceZone {
        gravity_direction: turned * scale.signum(),
        flow_velocity: old.flow_velocity,
        fluid_density: old.fluid_density,
        ..zone.clone()
    }
}
