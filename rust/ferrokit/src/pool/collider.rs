//! Bodies and areas: taking them out of their space and back, also during physics callbacks.

use std::cell::RefCell;

use godot::classes::{
    Area2D, Area3D, CollisionObject2D, CollisionObject3D, Engine, PhysicsServer2D, PhysicsServer3D,
    collision_object_2d, collision_object_3d, physics_server_2d, physics_server_3d,
};
use godot::prelude::*;

use super::{direct, live, scene_tree};
use crate::runtime::Connection;

/// Where reused areas wait to be placed, within one frame: in a row, far outside of any level.
const WAITING_DISTANCE: f32 = 1e8;
const WAITING_GAP: f32 = 256.0;

/// The number of physics ticks whose callbacks have all been delivered.
pub(super) fn flushed_ticks() -> i64 {
    thread_local! {
        // Asking the engine for the tree takes longer than all the rest.
        static TREE: RefCell<Option<Gd<SceneTree>>> = const { RefCell::new(None) };
    }
    TREE.with_borrow_mut(|tree| {
        let frames = |tree: &Option<Gd<SceneTree>>| direct::tree_frames(tree.as_ref()?);
        frames(tree).unwrap_or_else(|| {
            *tree = scene_tree();
            frames(tree).unwrap_or_default()
        })
    })
}

/// Whether the physics servers are delivering `body_entered` and its kin.
pub(super) fn in_physics_callback() -> bool {
    // The engine counts a tick before those callbacks, and the tree counts it after them.
    let engine = Engine::singleton();
    direct::is_in_physics_frame(&engine) == Some(true)
        && direct::physics_frames(&engine) != Some(flushed_ticks())
}

/// `CollisionObject2D.DisableMode` and its 3D twin, which have the same numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct DisableMode(i32);

impl DisableMode {
    pub const REMOVE: Self = Self(0);
    pub const KEEP_ACTIVE: Self = Self(2);
}

pub(super) struct Collider {
    object: Dimension,
    rid: Rid,
    is_area: bool,
    tree_entered: StringName,
}

enum Dimension {
    Flat(Gd<CollisionObject2D>),
    Spatial(Gd<CollisionObject3D>),
}

/// Expands `$body` for both dimensions, or gives the default if the object has been freed.
macro_rules! in_either_dimension {
    ($collider:expr, |$object:ident| $body:expr) => {
        match &$collider.object {
            Dimension::Flat(object) => live(object).map(|mut $object| {
                use {
                    PhysicsServer2D as Server, collision_object_2d as node_enums,
                    physics_server_2d as server_enums,
                };
                $body
            }),
            Dimension::Spatial(object) => live(object).map(|mut $object| {
                use {
                    PhysicsServer3D as Server, collision_object_3d as node_enums,
                    physics_server_3d as server_enums,
                };
                $body
            }),
        }
        .unwrap_or_default()
    };
}

#[expect(
    unused_imports,
    unused_mut,
    reason = "each use of the macro needs only some of its names"
)]
impl Collider {
    pub fn of(node: &Gd<Node>) -> Option<Self> {
        let (object, is_area) = match_class! { node.clone(),
            area @ Area2D => (Dimension::Flat(area.upcast()), true),
            area @ Area3D => (Dimension::Spatial(area.upcast()), true),
            body @ CollisionObject2D => (Dimension::Flat(body), false),
            body @ CollisionObject3D => (Dimension::Spatial(body), false),
            _ => return None,
        };
        let rid = match &object {
            Dimension::Flat(object) => object.get_rid(),
            Dimension::Spatial(object) => object.get_rid(),
        };
        Some(Self {
            object,
            rid,
            is_area,
            tree_entered: "tree_entered".into(),
        })
    }

    pub fn disable_mode(&self) -> DisableMode {
        let mode = match &self.object {
            Dimension::Flat(object) => direct::disable_mode_2d(object),
            Dimension::Spatial(object) => direct::disable_mode_3d(object),
        };
        DisableMode(mode.unwrap_or_default() as i32)
    }

    pub fn set_disable_mode(&self, mode: DisableMode) {
        in_either_dimension!(self, |object| object
            .set_disable_mode(node_enums::DisableMode::from_ord(mode.0)));
    }

    /// Whether an area or a body has reported touching this one, and so will report its exit.
    pub fn is_watched(&self) -> bool {
        // Such a watcher follows the node's comings and goings through this signal.
        let is_followed = match &self.object {
            Dimension::Flat(object) => direct::has_connections(object, &self.tree_entered),
            Dimension::Spatial(object) => direct::has_connections(object, &self.tree_entered),
        };
        is_followed == Some(true)
    }

    /// Cancels the hits that are still to be reported in this round of physics callbacks.
    /// Gives the connections that were cut to that end, to be made again afterwards.
    pub fn cancel_pending_hits(&self) -> Vec<Connection> {
        self.drop_overlaps();
        in_either_dimension!(self, |object| {
            let cut: Vec<_> = [
                "body_entered",
                "body_shape_entered",
                "area_entered",
                "area_shape_entered",
            ]
            .into_iter()
            .filter(|signal| object.has_signal(*signal) && object.has_connections(*signal))
            .flat_map(|signal| Connection::parse(&object.get_signal_connection_list(signal)))
            .collect();
            cut.iter().for_each(Connection::disconnect);
            cut
        })
    }

    /// Makes the server forget this object's overlaps, by giving it its shapes anew. Leaving the
    /// space would do that too, but frees the list that an area in its callback is going through.
    fn drop_overlaps(&self) {
        if self.has_one_way_shape() {
            return;
        }
        in_either_dimension!(self, |object| {
            let (mut server, rid) = (Server::singleton(), self.rid);
            let mut shapes = Vec::new();
            for owner in object
                .get_shape_owners()
                .as_slice()
                .iter()
                .map(|id| *id as u32)
            {
                for at in 0..object.shape_owner_get_shape_count(owner) {
                    let Some(shape) = object.shape_owner_get_shape(owner, at) else {
                        return;
                    };
                    shapes.push((
                        object.shape_owner_get_shape_index(owner, at),
                        shape.get_rid(),
                        object.shape_owner_get_transform(owner),
                        object.is_shape_owner_disabled(owner),
                    ));
                }
            }
            shapes.sort_by_key(|shape| shape.0);
            // Shapes that the game gave straight to the server could not be given back.
            if self.is_area && server.area_get_shape_count(rid) as usize == shapes.len() {
                server.area_clear_shapes(rid);
                for (_, shape, transform, disabled) in shapes {
                    server
                        .area_add_shape_ex(rid, shape)
                        .transform(transform)
                        .disabled(disabled)
                        .done();
                }
            } else if !self.is_area && server.body_get_shape_count(rid) as usize == shapes.len() {
                server.body_clear_shapes(rid);
                for (_, shape, transform, disabled) in shapes {
                    server
                        .body_add_shape_ex(rid, shape)
                        .transform(transform)
                        .disabled(disabled)
                        .done();
                }
            }
        });
    }

    /// The server refuses to mark a shape as one-way during its callbacks.
    fn has_one_way_shape(&self) -> bool {
        let Dimension::Flat(object) = &self.object else {
            return false;
        };
        live(object).is_some_and(|mut object| {
            (object.get_shape_owners().as_slice().iter())
                .any(|owner| object.is_shape_owner_one_way_collision_enabled(*owner as u32))
        })
    }

    /// Moves the server's object away from where its last use ended, until the next `teleport`.
    pub fn wait_for_placement(&self) {
        if !self.is_area {
            return self.teleport();
        }
        // Many areas on the scene's starting point would each be tested against all the others there.
        let spot = |id: InstanceId| WAITING_DISTANCE + f32::from(id.to_i64() as u16) * WAITING_GAP;
        match &self.object {
            Dimension::Flat(area) => {
                let origin = Vector2::new(spot(area.instance_id_unchecked()), WAITING_DISTANCE);
                self.move_flat_area(Transform2D::IDENTITY.translated(origin));
            }
            Dimension::Spatial(area) => {
                let origin =
                    Vector3::new(spot(area.instance_id_unchecked()), WAITING_DISTANCE, 0.0);
                PhysicsServer3D::singleton()
                    .area_set_transform(self.rid, Transform3D::IDENTITY.translated(origin));
            }
        }
    }

    fn move_flat_area(&self, transform: Transform2D) {
        direct::set_area_transform_2d(&PhysicsServer2D::singleton(), &self.rid, &transform);
    }

    /// Puts the server's object where the node is, with no motion in between.
    pub fn teleport(&self) {
        // Most bullets are of this kind.
        if let (true, Dimension::Flat(area)) = (self.is_area, &self.object) {
            if direct::is_inside_tree(area) == Some(true)
                && let Some(transform) = direct::global_transform_2d(area)
            {
                self.move_flat_area(transform);
            }
            return;
        }
        in_either_dimension!(self, |object| {
            if !object.is_inside_tree() {
                return;
            }
            let (mut server, rid) = (Server::singleton(), self.rid);
            let transform = object.get_global_transform();
            if self.is_area {
                return server.area_set_transform(rid, transform);
            }
            let (state, transform) = (server_enums::BodyState::TRANSFORM, transform.to_variant());
            // A kinematic body would sweep there during the next step, from its old place.
            // During callbacks its mode cannot change in a space, so that waits for the next call.
            if server.body_get_mode(rid) == server_enums::BodyMode::KINEMATIC
                && !(in_physics_callback() && server.body_get_space(rid).is_valid())
            {
                server.body_set_mode(rid, server_enums::BodyMode::STATIC);
                server.body_set_state(rid, state, &transform);
                server.body_set_mode(rid, server_enums::BodyMode::KINEMATIC);
            }
            server.body_set_state(rid, state, &transform);
        });
    }
}
