//! A native script. Put it on a `KitEntity2D` that has a `Camera2D` as its child.

use ferrokit::world::{Context, NativeScript, Result, Script, Vec2, component};

component! {
    /// Moves its entity with the W, A, S and D keys.
    #[class("CameraController")]
    pub struct CameraController: Script {
        /// How fast it moves.
        #[field(at_least(0.0), unit("px/s"))]
        speed: f32 = 400.0,
    }
}

impl NativeScript for CameraController {
    fn on_update(&mut self, context: &mut Context, delta: f32) -> Result<()> {
        let held = |key| f32::from(context.input().is_key_pressed(key));
        let direction = Vec2::new(held('D') - held('A'), held('S') - held('W'));
        context
            .edit_transform(|it| it.position += direction.normalize_or_zero() * self.speed * delta)
    }
}
