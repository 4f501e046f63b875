//! Draws a world: its sprites in batches, and its debug outlines.

mod outlines;
mod sprites;

use ferrokit_world::DebugLine;
use godot::classes::node::{InternalMode, ProcessMode};
use godot::classes::{Engine, RenderingServer};
use godot::prelude::*;

use super::hosting::{Host, WorldId};
use super::{KitWorld2D, entity_node};
use crate::runtime::{Misuse, OrReport};

/// A hidden child of a world, which draws it after all other nodes have processed, also while the
/// game is paused.
#[derive(GodotClass)]
#[class(base = Node, init, internal)]
pub(super) struct KitWorldView {
    world: Option<WorldId>,
    sprites: sprites::Sprites,
    outlines: outlines::Outlines,
    base: Base<Node>,
}

#[godot_api]
impl INode for KitWorldView {
    fn physics_process(&mut self, delta: f64) {
        if let Some(host) = self.host()
            && let Ok(mut world) = host.world()
        {
            world.begin_tick();
            let node = host.node().and_then(|it| it.try_cast::<KitWorld2D>().ok());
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
                host.callback(|| {
                    entity_node::move_entities(&host);
                    entity_node::move_nodes(&host)
                })
                .or_report("KitWorld2D");
            }
            self.draw(&host).or_report("KitWorld2D");
        }
    }
}

impl KitWorldView {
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
        let blending = node.is_physics_interpolated_and_enabled();
        let fraction = if blending {
            Engine::singleton().get_physics_interpolation_fraction() as f32
        } else {
            1.0
        };
        let changed = host.world()?.take_redraw(blending);
        self.sprites.draw(host, &node, fraction, changed)?;

        let shows_outlines = node.get_tree().is_debugging_collisions_hint()
            || node.clone().cast::<KitWorld2D>().bind().debug_draw;
        let lines = shows_outlines
            .then(|| host.world().map(|world| DebugLine::all(&world, fraction)))
            .transpose()?;
        self.outlines.draw(&node, &lines.unwrap_or_default());
        Ok(())
    }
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
        Self(item)
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.0);
    }
}
