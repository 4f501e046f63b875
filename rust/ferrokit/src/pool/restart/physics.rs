//! What bodies and casts remember of a use, beyond their properties.

use godot::classes::{
    CollisionObject2D, CollisionObject3D, Engine, PhysicsServer2D, PhysicsServer3D,
    ProjectSettings, physics_server_2d, physics_server_3d,
};
use godot::prelude::*;

use crate::pool::live;
use crate::runtime::as_array;

/// The bodies that a body passes through.
pub(super) struct Exceptions(Vec<Variant>);

impl Exceptions {
    pub fn capture(body: &Gd<Node>) -> Self {
        // The engine prints an error for each exception whose body has been freed, and lists null.
        let list = as_array(&without_errors(|| {
            body.clone().call("get_collision_exceptions", &[])
        }));
        Self(list.map_or_else(Vec::new, |list| list.iter_shared().collect()))
    }

    /// Gives `None` if the body has an exception that cannot be removed, since its body is gone.
    pub fn restore(&self, body: &Gd<Node>) -> Option<()> {
        let present = Self::capture(body).0;
        present.iter().all(Variant::booleanize).then_some(())?;
        for added in present.iter().filter(|other| !self.0.contains(other)) {
            live(body)?.call(
                "remove_collision_exception_with",
                std::slice::from_ref(added),
            );
        }
        for removed in (self.0.iter()).filter(|it| it.booleanize() && !present.contains(it)) {
            live(body)?.call(
                "add_collision_exception_with",
                std::slice::from_ref(removed),
            );
        }
        Some(())
    }
}

/// How a rigid body moved. Its properties lag a step behind the server, where an impulse goes, so
/// they are set whether or not they seem to have changed.
pub(super) struct Motion([(&'static str, Variant); 3]);

impl Motion {
    pub fn capture(body: &Gd<Node>) -> Self {
        let [linear, angular] = match_class! { body.clone(),
            body @ CollisionObject2D => {
                use physics_server_2d::BodyState as State;
                [State::LINEAR_VELOCITY, State::ANGULAR_VELOCITY]
                    .map(|state| PhysicsServer2D::singleton().body_get_state(body.get_rid(), state))
            },
            body @ CollisionObject3D => {
                use physics_server_3d::BodyState as State;
                [State::LINEAR_VELOCITY, State::ANGULAR_VELOCITY]
                    .map(|state| PhysicsServer3D::singleton().body_get_state(body.get_rid(), state))
            },
            _ => Default::default(),
        };
        Self([
            ("linear_velocity", linear),
            ("angular_velocity", angular),
            ("sleeping", body.get("sleeping")),
        ])
    }

    pub fn restore(&self, body: &mut Gd<Node>) {
        for (name, value) in &self.0 {
            body.set(*name, value);
        }
    }
}

/// Makes a rigid body forget whom it was touching. Restoring its properties turns the monitor on again.
pub(super) fn forget_contacts(body: &Gd<Node>) -> Option<()> {
    let mut body = live(body).filter(|body| body.get("contact_monitor").booleanize())?;
    let touched = as_array(&body.call("get_colliding_bodies", &[]))?;
    // Some release templates, such as Debian's, fail here to find their own connections to those
    // bodies. They print an error and leave them, and would print more at each later contact.
    without_errors(|| body.set("contact_monitor", &false.to_variant()));
    (!touched.is_empty()).then_some(())?;
    for entry in live(&body)?.get_incoming_connections().iter_shared() {
        let signal: Signal = entry.get("signal")?.try_to().ok()?;
        let callable = entry.get("callable")?;
        if ["tree_entered", "tree_exiting"]
            .iter()
            .any(|name| signal.name() == *name)
            && callable.stringify().is_empty()
            && touched
                .iter_shared()
                .any(|other| other.object_id_unchecked() == signal.object_id())
        {
            signal.disconnect(&callable.try_to().ok()?);
        }
    }
    Some(())
}

fn without_errors<T>(work: impl FnOnce() -> T) -> T {
    let mut engine = Engine::singleton();
    let was_printing = engine.is_printing_error_messages();
    engine.set_print_error_messages(false);
    let result = work();
    engine.set_print_error_messages(was_printing);
    result
}

fn is_in_space(body: &Gd<Node>) -> bool {
    let space = match_class! { body.clone(),
        body @ CollisionObject2D => PhysicsServer2D::singleton().body_get_space(body.get_rid()),
        body @ CollisionObject3D => PhysicsServer3D::singleton().body_get_space(body.get_rid()),
        _ => Rid::Invalid,
    };
    space.is_valid()
}

/// Drops the forces that were applied after the body's last step.
///
/// The server sums them up, and has no call that reads or clears the sum. Adding a vast force
/// rounds the sum away, and taking that force back leaves exactly zero.
pub(super) fn forget_forces(body: &Gd<Node>) -> Option<()> {
    const VAST: real = (1_u128 << 100) as real;
    let mut body = live(body).filter(is_in_space)?;
    let sleeping = body.get("sleeping");
    for size in [VAST, -VAST] {
        let (force, torque) = match body.is_class("Node2D") {
            true => (Vector2::splat(size).to_variant(), size.to_variant()),
            false => (
                Vector3::splat(size).to_variant(),
                Vector3::splat(size).to_variant(),
            ),
        };
        body.call("apply_central_force", &[force]);
        body.call("apply_torque", &[torque]);
    }
    if sleeping.booleanize() {
        body.set("sleeping", &sleeping);
    }
    Some(())
}

/// Makes a character forget its floor, walls, platform and last slide, through a move of no length
/// that hits nothing.
pub(super) fn forget_floor(body: &Gd<Node>) -> Option<()> {
    let remembers = [
        "get_real_velocity",
        "get_slide_collision_count",
        "is_on_floor",
    ]
    .into_iter()
    .any(|getter| body.clone().call(getter, &[]).booleanize());
    (remembers && is_in_space(body)).then_some(())?;
    let zero = 0.to_variant();
    let at_rest = match body.is_class("Node2D") {
        true => Vector2::ZERO.to_variant(),
        false => Vector3::ZERO.to_variant(),
    };
    let changes = [
        ("velocity", at_rest),
        ("collision_mask", zero.clone()),
        ("platform_floor_layers", zero.clone()),
        ("platform_wall_layers", zero),
    ];
    // The move writes the transform back through the parent's, which can round it.
    let kept = ["position", "rotation", "scale"].map(|name| (name, body.get(name)));
    call_with(body, "move_and_slide", &changes)?;
    for (name, value) in kept {
        if live(body)?.get(name) != value {
            live(body)?.set(name, &value);
        }
    }
    Some(())
}

/// A `RayCast` or a `ShapeCast`.
pub(super) struct Cast {
    is_ray: bool,
    /// The engine does not list a cast's exceptions, so those that a script may have added in
    /// `_ready` could not be put back.
    keeps_exceptions: bool,
}

impl Cast {
    pub fn capture(cast: &Gd<Node>, is_set_up_by_script: bool) -> Self {
        Self {
            is_ray: cast.has_method("force_raycast_update"),
            keeps_exceptions: is_set_up_by_script,
        }
    }

    /// Makes it forget what it hit, through a cast that hits nothing.
    pub fn forget(&self, cast: &Gd<Node>) -> Option<()> {
        let mut cast = live(cast)?;
        if !self.keeps_exceptions {
            cast.call("clear_exceptions", &[]);
            // A shape cast has forgotten its parent too.
            if cast.get("exclude_parent").booleanize() {
                cast.set("exclude_parent", &false.to_variant());
                cast.set("exclude_parent", &true.to_variant());
            }
        }
        let (hit, update) = match self.is_ray {
            true => (cast.call("get_collider_rid", &[]), "force_raycast_update"),
            false => (
                cast.call("get_collision_count", &[]),
                "force_shapecast_update",
            ),
        };
        if !hit.booleanize() {
            return Some(());
        }
        (cast.is_inside_tree() && can_cast(&cast)).then_some(())?;
        call_with(&cast, update, &[("collision_mask", 0.to_variant())])
    }
}

/// A space that steps on a thread of its own answers only during a physics frame.
fn can_cast(cast: &Gd<Node>) -> bool {
    let dimensions = if cast.is_class("Node2D") { 2 } else { 3 };
    let setting = format!("physics/{dimensions}d/run_on_separate_thread");
    Engine::singleton().is_in_physics_frame()
        || !ProjectSettings::singleton()
            .get_setting_with_override(&setting)
            .booleanize()
}

/// Calls a method while some properties have other values.
fn call_with(node: &Gd<Node>, method: &str, changes: &[(&str, Variant)]) -> Option<()> {
    let mut before = Vec::new();
    for (name, value) in changes {
        before.push((*name, live(node)?.get(*name)));
        live(node)?.set(*name, value);
    }
    live(node)?.call(method, &[]);
    for (name, value) in before {
        live(node)?.set(name, &value);
    }
    Some(())
}
