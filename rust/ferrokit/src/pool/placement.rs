//! Putting nodes into the tree at moments when the engine would object.

use godot::classes::node::ProcessMode;
use godot::classes::{CanvasItem, Control};
use godot::prelude::*;

use super::collider::{Collider, DisableMode, in_physics_callback};
use super::live;

/// Makes `node` a child of `parent`, and tells whether it is one afterwards.
pub(super) fn attach(node: &Gd<Node>, parent: &Gd<Node>) -> bool {
    detach(node);
    let (Some(node), Some(mut parent)) = (live(node), live(parent)) else {
        return false;
    };
    if node.get_parent().is_some() {
        return false;
    }
    // During physics callbacks no shape can be added to an object that is in a space.
    let held_back = match in_physics_callback() {
        true => hold_back_colliders(&node),
        false => Vec::new(),
    };
    parent.add_child(&node);
    for (node, collider, process_mode, disable_mode) in held_back {
        if let Some(mut node) =
            live(&node).filter(|node| node.get_process_mode() == ProcessMode::DISABLED)
        {
            node.set_process_mode(process_mode);
        }
        collider.set_disable_mode(disable_mode);
    }
    live(&node).is_some_and(|node| node.get_parent().is_some())
}

pub(super) fn detach(node: &Gd<Node>) {
    if let Some(mut parent) = live(node).and_then(|node| node.get_parent()) {
        parent.remove_child(node);
    }
}

fn hold_back_colliders(root: &Gd<Node>) -> Vec<(Gd<Node>, Collider, ProcessMode, DisableMode)> {
    let mut held_back = Vec::new();
    let mut unvisited = vec![root.clone()];
    while let Some(mut node) = unvisited.pop() {
        unvisited.extend(node.get_children().iter_shared());
        if let Some(collider) = Collider::of(&node) {
            let (process_mode, disable_mode) = (node.get_process_mode(), collider.disable_mode());
            node.set_process_mode(ProcessMode::DISABLED);
            collider.set_disable_mode(DisableMode::REMOVE);
            held_back.push((node, collider, process_mode, disable_mode));
        }
    }
    held_back
}

/// A child of `host` with the transform of `container`, which refuses children while its own are
/// getting ready. Positions set under the stand-in mean the same once the node has moved over.
pub(super) fn stand_in_for(container: &Gd<Node>, host: &mut Gd<Node>) -> Gd<Node> {
    let stand_in: Gd<Node> = match_class! { container.clone(),
        item @ CanvasItem => {
            let mut flat = Node2D::new_alloc();
            flat.set_transform(item.get_global_transform());
            flat.upcast()
        },
        container @ Node3D => {
            let mut spatial = Node3D::new_alloc();
            spatial.set_transform(container.get_global_transform());
            spatial.upcast()
        },
        _ => Node::new_alloc(),
    };
    host.add_child(&stand_in);
    stand_in
}

/// Puts a reused `Control` after its siblings, where a container would lay out a new one.
pub(super) fn move_last(control: &Gd<Control>) {
    if let Some(mut parent) = live(control).and_then(|control| control.get_parent())
        && parent.is_node_ready()
    {
        parent.move_child(control, -1);
    }
}

/// Takes a node out of the tree and puts it back, for the state that only entering it resets.
pub(super) fn reenter_tree(node: &Gd<Node>) -> Option<()> {
    out_of_tree(node, || Some(()))
}

/// Runs `work` while the node is out of the tree, and puts it back where it was.
pub(super) fn out_of_tree(node: &Gd<Node>, work: impl FnOnce() -> Option<()>) -> Option<()> {
    let parent = live(node)?.get_parent()?;
    let index = node.get_index();
    let mut owners = Vec::new();
    let mut unvisited = vec![node.clone()];
    while let Some(next) = unvisited.pop() {
        unvisited.extend(next.get_children().iter_shared());
        owners.extend(next.get_owner().map(|owner| (next, owner)));
    }
    detach(node);
    live(node).filter(|node| node.get_parent().is_none())?;
    let outcome = work();
    attach(node, &parent).then_some(())?;
    live(&parent)?.move_child(node, index);
    for (owned, owner) in owners {
        live(&owned)?.set_owner(&live(&owner)?);
    }
    outcome
}
