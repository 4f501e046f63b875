//! Draws a world: its sprites, bars and labels in batches, and its debug outlines.

mod art;
mod bars;
mod census;
mod materials;
mod outlines;
mod painter;
mod pick;
mod surface;
mod surroundings;
mod text;
mod y_sort;

use ferrokit_world::{Affine2, DebugLine, Rect, Speed};
use godot::classes::node::{InternalMode, ProcessMode};
use godot::classes::{DisplayServer, Engine, Os, RenderingServer};
use godot::prelude::*;

pub(super) use art::GodotArt;

use super::hosting::value::{to_vec2, to_vector2};
use super::hosting::{Host, WorldId};
use super::{KitWorld2D, entity_node};
use crate::runtime::{Misuse, OrReport};

/// A hidden child of a world, which draws it just before each frame is rendered, when cameras and
/// tweens have moved, and also while the game is paused.
#[derive(GodotClass)]
#[class(base = Node, init, internal)]
pub(super) struct KitWorldView {
    world: Option<WorldId>,
    painter: painter::Painter,
    outlines: outlines::Outlines,
    base: Base<Node>,
}

#[godot_api]
impl INode for KitWorldView {
    fn ready(&mut self) {
        let draw = self.base().callable("_draw_world");
        if !RenderingServer::singleton().is_connected("frame_pre_draw", &draw) {
            RenderingServer::singleton().connect("frame_pre_draw", &draw);
        }
    }

    fn physics_process(&mut self, delta: f64) {
        if let Some(host) = self.host()
            && let Ok(mut world) = host.world()
        {
            let node = host.node().and_then(|it| it.try_cast::<KitWorld2D>().ok());
            // In slow motion, the blending of one step goes on over several ticks.
            if !(node.as_ref()).is_some_and(|it| KitWorld2D::running_speed(it).is_between_steps()) {
                world.begin_tick();
            }
            if node.is_some_and(|it| it.bind().auto_step) {
                // At a time scale of 0 no step follows, and a character barely moves.
                world.set_delta((delta as f32).max(1e-6)).ok();
            }
        }
    }

    fn process(&mut self, _delta: f64) {
        if let Some(host) = self.host() {
            {
                // Moving a node can run its script.
                let _reentrant = self.base_mut();
                entity_node::move_entities(&host).or_report("KitWorld2D");
                // Before the cameras among their children settle on this frame's view.
                if let Some((speed, fraction)) = blend(&host)
                    && speed.needs_blending()
                {
                    entity_node::show_between_steps(&host, fraction).or_report("KitWorld2D");
                }
            }
            if let Ok(world) = host.world() {
                host.tweens.follow(&world);
            }
            // No frame is rendered without a screen, or in low processor mode until one differs.
            if Os::singleton().is_in_low_processor_usage_mode()
                || DisplayServer::singleton().get_name() == "headless"
            {
                self._draw_world();
            }
        }
    }
}

#[godot_api]
impl KitWorldView {
    #[func]
    fn _draw_world(&mut self) {
        if let Some(host) = self.host() {
            self.draw(&host).or_report("KitWorld2D");
        }
    }

    pub fn add_to(node: &mut Gd<Node2D>, world: WorldId) {
        let mut view = Self::new_alloc();
        view.bind_mut().world = Some(world);
        view.set_process_mode(ProcessMode::ALWAYS);
        view.set_physics_process_priority(i32::MIN);
        view.set_process_priority(i32::MAX);
        node.add_child_ex(&view)
            .internal(InternalMode::FRONT)
            .done();
    }

    fn host(&self) -> Option<std::rc::Rc<Host>> {
        Host::find(self.world?).ok()
    }

    fn draw(&mut self, host: &Host) -> Result<(), Misuse> {
        let Some(node) = host.node().filter(|node| node.is_visible_in_tree()) else {
            return Ok(());
        };
        let Some((speed, fraction)) = blend(host) else {
            return Ok(());
        };
        if !speed.needs_blending() && !host.nodes.is_empty() {
            // A tween may have moved their ancestors since this node processed.
            let _reentrant = self.base_mut();
            entity_node::move_entities(host)?;
        }
        entity_node::follow_looks(host);
        let blending = speed.needs_blending() || node.is_physics_interpolated_and_enabled();
        let changed = host.world()?.take_redraw(blending);
        self.painter.draw(host, &node, fraction, changed)?;

        let shows_outlines = node.get_tree().is_debugging_collisions_hint()
            || node.clone().cast::<KitWorld2D>().bind().debug_draw;
        let lines = shows_outlines
            .then(|| host.world().map(|world| DebugLine::all(&world, fraction)))
            .transpose()?;
        self.outlines.draw(&node, &lines.unwrap_or_default());
        Ok(())
    }
}

/// The speed of a world in the tree, and how far this frame is through its last steps.
fn blend(host: &Host) -> Option<(Speed, f32)> {
    let node = host.node().filter(|it| it.is_inside_tree())?;
    let tick_fraction = match node.is_physics_interpolated_and_enabled() {
        true => Engine::singleton().get_physics_interpolation_fraction(),
        false => 1.0,
    };
    let speed = KitWorld2D::running_speed(&node.cast());
    Some((speed, speed.blend_fraction(tick_fraction)))
}

/// A resource of the rendering server, which is freed with this.
struct Owned(Rid);

impl Owned {
    /// A canvas item that is drawn as a child of `parent`, and is not blended between ticks.
    fn canvas_item(parent: &Gd<Node2D>) -> Self {
        let mut server = RenderingServer::singleton();
        let item = server.canvas_item_create();
        server.canvas_item_set_parent(item, parent.get_canvas_item());
        server.canvas_item_set_interpolated(item, false);
        // The parent's layers alone decide which viewports show it.
        server.canvas_item_set_visibility_layer(item, u32::MAX);
        Self(item)
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.0);
    }
}

fn to_rect2(rect: Rect) -> Rect2 {
    Rect2::new(to_vector2(rect.min), to_vector2(rect.size()))
}

fn from_rect2(rect: Rect2) -> Rect {
    Rect::new(to_vec2(rect.position), to_vec2(rect.size))
}

fn to_transform(transform: Affine2) -> Transform2D {
    let [a, b, origin] = transform.to_cols_array_2d().map(Vector2::from_array);
    Transform2D::from_cols(a, b, origin)
}

fn from_transform(Transform2D { a, b, origin }: Transform2D) -> Affine2 {
    Affine2::from_cols(to_vec2(a), to_vec2(b), to_vec2(origin))
}
