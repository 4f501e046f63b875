//! Draws debug lines over a world.

use ferrokit_world::DebugLine;
use godot::classes::RenderingServer;
use godot::prelude::*;

use super::Owned;
use crate::world::hosting::value::{to_color, to_vector2};

#[derive(Default)]
pub(super) struct Outlines {
    item: Option<Owned>,
}

impl Outlines {
    pub fn draw(&mut self, node: &Gd<Node2D>, lines: &[DebugLine]) {
        if lines.is_empty() {
            self.item = None;
            return;
        }
        let item = self.item.get_or_insert_with(|| Owned::canvas_item(node)).0;
        let points = lines
            .iter()
            .flat_map(|line| [line.from, line.to].map(to_vector2))
            .collect();
        let colors = lines.iter().map(|line| to_color(line.color)).collect();
        let mut server = RenderingServer::singleton();
        server.canvas_item_set_z_index(item, RenderingServer::CANVAS_ITEM_Z_MAX);
        server.canvas_item_clear(item);
        server.canvas_item_add_multiline(item, &points, &colors);
    }
}
