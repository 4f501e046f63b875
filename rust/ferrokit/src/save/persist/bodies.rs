//! Puts Godot's physics bodies where a restore has put their nodes, with no journey between.
//!
//! Left alone, a rigid body that has been moving flies on from where it was, a character is met once
//! more at its old place, and a platform that is synced to physics undoes all but the last change.

use godot::classes::{
    PhysicsBody2D, PhysicsBody3D, PhysicsServer2D, PhysicsServer3D, physics_server_2d,
    physics_server_3d,
};
use godot::prelude::*;

use super::survey;

const SYNC: &str = "sync_to_physics";

/// Runs `change`, which sets properties of the nodes under `roots`.
pub(crate) fn teleporting<R>(roots: &[Gd<Node>], change: impl FnOnce() -> R) -> R {
    let is_body =
        |node: &Gd<Node>| node.is_class("PhysicsBody2D") || node.is_class("PhysicsBody3D");
    let nodes = roots.iter().flat_map(survey::subtree).filter(is_body);
    let bodies = Vec::from_iter(nodes.map(|mut body| {
        let is_platform = body.is_class("AnimatableBody2D") || body.is_class("AnimatableBody3D");
        let was_synced = is_platform && body.get(SYNC).booleanize();
        if was_synced {
            body.set(SYNC, &false.to_variant());
        }
        (place(&body), was_synced, body)
    }));
    let result = change();
    for (before, was_synced, mut body) in bodies {
        if !body.is_instance_valid() {
            continue;
        }
        if was_synced {
            body.set(SYNC, &true.to_variant());
        }
        if place(&body) != before {
            // The first is in time for the next sync of a rigid body. A change of mode is refused in
            // a physics callback, so the second is deferred, which still comes before the next step.
            send(&body, false);
            let resend = move |_: &[&Variant]| send(&body, true);
            Callable::from_fn("teleport", resend).call_deferred(&[]);
        }
    }
    result
}

fn place(body: &Gd<Node>) -> Option<Variant> {
    (body.is_instance_valid() && body.is_inside_tree()).then(|| body.get("global_transform"))
}

/// A kinematic body takes a new transform as the goal of a step, unless it is static meanwhile.
fn send(body: &Gd<Node>, may_change_mode: bool) {
    let Some(transform) = place(body) else {
        return;
    };
    macro_rules! send_to {
        ($server:ty, $module:ident, $rid:expr) => {{
            use $module::{BodyMode, BodyState};
            let (mut server, rid) = (<$server>::singleton(), $rid);
            if may_change_mode && server.body_get_mode(rid) == BodyMode::KINEMATIC {
                server.body_set_mode(rid, BodyMode::STATIC);
                server.body_set_state(rid, BodyState::TRANSFORM, &transform);
                server.body_set_mode(rid, BodyMode::KINEMATIC);
            }
            server.body_set_state(rid, BodyState::TRANSFORM, &transform);
        }};
    }
    if let Ok(body) = body.clone().try_cast::<PhysicsBody2D>() {
        send_to!(PhysicsServer2D, physics_server_2d, body.get_rid());
    } else if let Ok(body) = body.clone().try_cast::<PhysicsBody3D>() {
        send_to!(PhysicsServer3D, physics_server_3d, body.get_rid());
    }
}
