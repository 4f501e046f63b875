//! Keeps the meaning of older files, which leave out what had its default at the time.

use ferrokit_world::{AnyComponent, Character, Class, Collider};

/// A component with the defaults that a version of the format has.
pub(super) fn defaults(class: &'static Class, version: i64) -> Box<dyn AnyComponent> {
    let mut component = class.instantiate();
    if version < 2 {
        if let Some(collider) = component.cast_mut::<Collider>() {
            collider.restitution_threshold = 50.0;
        }
        if let Some(character) = component.cast_mut::<Character>() {
            character.wall_min_slide_angle = 0.0;
        }
    }
    component
}
