//! Godot's input, for native scripts.

use ferrokit_world::Vec2;
use godot::classes::Input;
use godot::global::Key;
use godot::prelude::*;

use super::value::to_vec2;

pub struct GodotInput {
    /// The world's node.
    pub node: InstanceId,
}

impl ferrokit_world::Input for GodotInput {
    fn action_strength(&self, action: &str) -> f32 {
        Input::singleton().get_action_strength(action)
    }

    fn is_action_just_pressed(&self, action: &str) -> bool {
        Input::singleton().is_action_just_pressed(action)
    }

    fn is_key_pressed(&self, key: char) -> bool {
        // Godot's codes for letters and digits are those of their capitals in Unicode.
        let key = Key::try_from_ord(key.to_ascii_uppercase() as i32);
        key.is_some_and(|key| Input::singleton().is_physical_key_pressed(key))
    }

    fn mouse_position(&self) -> Vec2 {
        let node = Gd::<Node2D>::try_from_instance_id(self.node)
            .ok()
            .filter(|it| it.is_inside_tree());
        node.map_or(Vec2::ZERO, |node| to_vec2(node.get_local_mouse_position()))
    }
}
