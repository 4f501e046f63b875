//! The nodes whose children enter and leave the tree over several frames.

#![expect(missing_docs, reason = "godot-rust generates getters without docs")]

use godot::classes::Engine;
use godot::prelude::*;

use super::budget::{DEFAULT_BUDGET_MSEC, check_budget};
use crate::runtime::OrReport;

pub(super) const CLASSES: [&str; 2] = ["KitGradual", "KitGradual3D"];

/// Holds them all, so that a scene need not be searched for them.
pub(super) const GROUP: &str = "_kit_gradual";

/// Lets its children enter the tree over several frames, so that a large scene causes no hitch.
///
/// It does so in a scene that [method KitScenes.add] or a [KitStreamer] adds. The rest of the scene
/// enters first, and is ready. Then each child enters whole, in order. They also leave one by one,
/// for [method KitScenes.remove] and when a streamer frees their chunk. Anywhere else it is a plain
/// [Node2D]. For 3D, use a [KitGradual3D].
#[derive(GodotClass)]
#[class(tool, base = Node2D)]
pub struct KitGradual {
    /// How much of a frame its children may take. At least one enters in each frame. In a chunk,
    /// [member KitStreamer.budget_msec] counts instead.
    #[export(range = (0.0, 16.0, 0.1, or_greater, suffix = "ms"))]
    #[var(set)]
    budget_msec: f64,
    is_waiting: bool,
    base: Base<Node2D>,
}

#[godot_api]
impl INode2D for KitGradual {
    fn init(base: Base<Node2D>) -> Self {
        join_group(base.to_init_gd().upcast());
        Self {
            budget_msec: DEFAULT_BUDGET_MSEC,
            is_waiting: false,
            base,
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let children = self.base().get_children();
        let is_3d = children.iter_shared().any(|it| it.is_class("Node3D"));
        let warning =
            "Its 3D children do not move with the scene. Change its type to KitGradual3D.";
        is_3d.then(|| GString::from(warning)).into_iter().collect()
    }
}

#[godot_api]
impl KitGradual {
    /// Emitted when the last of its children has entered the tree and is ready.
    #[signal]
    fn finished();

    /// Whether none of its children has yet to enter the tree.
    #[func]
    pub fn is_finished(&self) -> bool {
        !self.is_waiting
    }

    #[func]
    fn set_budget_msec(&mut self, msec: f64) {
        let checked = check_budget(msec).or_report("KitGradual.budget_msec");
        self.budget_msec = checked.unwrap_or(self.budget_msec);
    }
}

/// A [KitGradual] for 3D scenes: its children enter the tree over several frames.
#[derive(GodotClass)]
#[class(base = Node3D)]
pub struct KitGradual3D {
    /// How much of a frame its children may take. At least one enters in each frame. In a chunk,
    /// [member KitStreamer.budget_msec] counts instead.
    #[export(range = (0.0, 16.0, 0.1, or_greater, suffix = "ms"))]
    #[var(set)]
    budget_msec: f64,
    is_waiting: bool,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for KitGradual3D {
    fn init(base: Base<Node3D>) -> Self {
        join_group(base.to_init_gd().upcast());
        Self {
            budget_msec: DEFAULT_BUDGET_MSEC,
            is_waiting: false,
            base,
        }
    }
}

#[godot_api]
impl KitGradual3D {
    /// Emitted when the last of its children has entered the tree and is ready.
    #[signal]
    fn finished();

    /// Whether none of its children has yet to enter the tree.
    #[func]
    pub fn is_finished(&self) -> bool {
        !self.is_waiting
    }

    #[func]
    fn set_budget_msec(&mut self, msec: f64) {
        let checked = check_budget(msec).or_report("KitGradual3D.budget_msec");
        self.budget_msec = checked.unwrap_or(self.budget_msec);
    }
}

fn join_group(mut node: Gd<Node>) {
    if !Engine::singleton().is_editor_hint() {
        node.add_to_group(GROUP);
    }
}

pub(super) fn budget_of(gradual: &Gd<Node>) -> f64 {
    let budget = (gradual.is_instance_valid()).then(|| gradual.get("budget_msec").try_to().ok());
    budget.flatten().unwrap_or(DEFAULT_BUDGET_MSEC)
}

/// Gives `false` for a node of another class.
pub(super) fn set_waiting(node: &Gd<Node>, is_waiting: bool) -> bool {
    if let Ok(mut flat) = node.clone().try_cast::<KitGradual>() {
        flat.bind_mut().is_waiting = is_waiting;
    } else if let Ok(mut spatial) = node.clone().try_cast::<KitGradual3D>() {
        spatial.bind_mut().is_waiting = is_waiting;
    } else {
        return false;
    }
    true
}
