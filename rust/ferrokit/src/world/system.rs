//! `KitSystem`.

use godot::prelude::*;

use super::{KitQuery, KitWorld2D};
use crate::runtime::call_method;

/// Code that runs once a step over many entities.
///
/// Extend it with a script, and make it a child of a [KitWorld2D]. Systems run in tree order, after
/// the behaviours and before physics. One that cannot process, such as a disabled one, is skipped.
#[derive(GodotClass)]
#[class(base = Node, init, tool)]
pub struct KitSystem {
    /// The entities that it works on. Set it in `_ready`, for example to `world.query([Health])`.
    #[var]
    query: Option<Gd<KitQuery>>,
    /// Its parent, if that is a world.
    #[var(get, no_set)]
    world: PhantomVar<Option<Gd<KitWorld2D>>>,
    base: Base<Node>,
}

#[godot_api]
impl INode for KitSystem {
    fn get_configuration_warnings(&self) -> PackedStringArray {
        match self.get_world() {
            Some(_) => PackedStringArray::new(),
            None => ["A KitSystem only runs as a child of a KitWorld2D.".into()].into(),
        }
    }
}

#[godot_api]
impl KitSystem {
    /// Called once a step.
    #[func(virtual)]
    fn on_update(&mut self, delta: f64) {
        let _ = delta;
    }

    #[func]
    fn get_world(&self) -> Option<Gd<KitWorld2D>> {
        self.base().get_parent()?.try_cast().ok()
    }

    /// A system in C# can be any node.
    pub(super) fn is_one(node: &Gd<Node>) -> bool {
        node.is_class("KitSystem") || super::csharp::script::is_system(node)
    }

    /// Runs a system's script without binding it, so that the script can use the system.
    pub(super) fn run(system: InstanceId, delta: f64) {
        let Ok(system) = Gd::<Node>::try_from_instance_id(system) else {
            return;
        };
        let can_run = match system.is_inside_tree() {
            true => system.can_process(),
            false => system.get_process_mode() != godot::classes::node::ProcessMode::DISABLED,
        };
        if can_run {
            call_method(
                &system.to_variant(),
                &"_on_update".into(),
                &[&delta.to_variant()],
            );
        }
    }
}
