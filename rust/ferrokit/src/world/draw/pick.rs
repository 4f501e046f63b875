//! The method of `KitWorld2D` that finds a sprite.

use godot::prelude::*;

use crate::world::KitWorld2D;
use crate::world::hosting::EntityObject;
use crate::world::hosting::value::to_vec2;

#[godot_api(secondary)]
impl KitWorld2D {
    /// The entity of the topmost [KitSprite2D] at `point`, or null. It needs no collider.
    ///
    /// The point is relative to this node, as [method CanvasItem.get_local_mouse_position] is. A
    /// sprite counts with its whole rectangle, unless it is hidden or has an alpha of 0.
    #[func(gd_self)]
    fn pick(this: Gd<Self>, point: Vector2) -> EntityObject {
        let node = this.clone();
        Self::find(this, "pick", |world| {
            Ok(world.pick(to_vec2(point), node.is_y_sort_enabled())?)
        })
    }
}
