//! What a collision object was like when it was last read.
//!
//! Godot has no signal for most changes to one, so they are found by comparing. A [`Glance`] takes
//! a few quick calls and covers what games change all the time. A [`Survey`] covers the rest.

use ferrokit_world::{Collider, ForceZone};
use godot::classes::collision_object_2d::DisableMode;
use godot::classes::node::ProcessMode;
use godot::classes::{
    AnimatableBody2D, Area2D, CollisionObject2D, CollisionPolygon2D, CollisionShape2D, RigidBody2D,
    StaticBody2D,
};
use godot::prelude::*;
use smallvec::SmallVec;

use super::zone;
use crate::runtime::direct;
use crate::world::hosting::value::{to_asset, to_vec2};

/// The object's place, layers and process state, and the place and switch of each shape's node.
pub(super) struct Glance {
    object: ObjectState,
    shapes: SmallVec<[(ShapeNode, ShapeState); 1]>,
}

type ObjectState = (Transform2D, i64, i64, bool);
type ShapeState = (Transform2D, bool);

enum ShapeNode {
    Shape(Gd<CollisionShape2D>),
    /// With the first shape that it made, which is freed when the polygon is edited.
    Polygon(Gd<CollisionPolygon2D>, Option<InstanceId>),
}

impl Glance {
    pub fn of(object: &Gd<CollisionObject2D>, survey: &Survey) -> Option<Self> {
        let shape_node = |owner: &Owner| {
            let node = match Gd::try_from_instance_id(owner.node?) {
                Ok(shape) => ShapeNode::Shape(shape),
                Err(_) => ShapeNode::Polygon(
                    Gd::try_from_instance_id(owner.node?).ok()?,
                    owner.shapes.first().copied(),
                ),
            };
            node.state().map(|state| (node, state))
        };
        Some(Self {
            object: object_state(object)?,
            shapes: survey.owners.iter().filter_map(shape_node).collect(),
        })
    }

    pub fn still_holds(&self, object: &Gd<CollisionObject2D>) -> bool {
        object_state(object) == Some(self.object)
            && (self.shapes.iter()).all(|(node, state)| node.state() == Some(*state))
    }
}

fn object_state(object: &Gd<CollisionObject2D>) -> Option<ObjectState> {
    Some((
        direct::global_transform_2d(object)?,
        direct::collision_layer_2d(object)?,
        direct::collision_mask_2d(object)?,
        direct::can_process(object)?,
    ))
}

impl ShapeNode {
    fn state(&self) -> Option<ShapeState> {
        match self {
            Self::Shape(node) => direct::transform_2d(node).zip(direct::is_shape_disabled_2d(node)),
            Self::Polygon(_, Some(first)) if !first.lookup_validity() => None,
            Self::Polygon(node, _) => {
                direct::transform_2d(node).zip(direct::is_polygon_disabled_2d(node))
            }
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Presence {
    #[default]
    Absent,
    Static,
    Kinematic,
}

/// All that decides the colliders of an object's entity, but for the contents of its shapes.
#[derive(Default, PartialEq)]
pub(super) struct Survey {
    pub presence: Presence,
    /// The fields that all of its colliders share.
    pub base: Collider,
    pub owners: Vec<Owner>,
    pub zone: Option<ForceZone>,
}

/// One of the object's shape owners, which is usually a child.
#[derive(PartialEq)]
pub(super) struct Owner {
    pub node: Option<InstanceId>,
    pub transform: Transform2D,
    pub disabled: bool,
    pub one_way: bool,
    /// Only their ids, since a pool replaces a node whose resources are held elsewhere.
    pub shapes: SmallVec<[InstanceId; 1]>,
}

impl Survey {
    /// The object is inside the tree.
    pub fn of(object: &Gd<CollisionObject2D>, ignored_layers: u32) -> Self {
        let mut base = Collider {
            collision_layer: object.get_collision_layer(),
            collision_mask: object.get_collision_mask(),
            ..Collider::default()
        };
        let is_ignored = base.collision_layer & ignored_layers != 0;
        let mut zone = None;
        let presence = read_class(object, &mut base, &mut zone);
        let presence = match is_disabled(object).then(|| object.get_disable_mode()) {
            _ if is_ignored => Presence::Absent,
            Some(DisableMode::REMOVE) => Presence::Absent,
            Some(DisableMode::MAKE_STATIC) => Presence::Static,
            _ => presence,
        };
        if presence == Presence::Absent {
            return Self::default();
        }
        let ids = object.clone().get_shape_owners();
        let owners = ids
            .as_slice()
            .iter()
            .map(|id| Owner::of(object, *id as u32));
        Self {
            presence,
            base,
            owners: owners.collect(),
            zone,
        }
    }

    pub fn shapes(&self) -> impl Iterator<Item = InstanceId> {
        (self.owners.iter()).flat_map(|owner| owner.shapes.iter().copied())
    }
}

impl Owner {
    fn of(object: &Gd<CollisionObject2D>, id: u32) -> Self {
        let shapes = (0..object.shape_owner_get_shape_count(id))
            .filter_map(|index| object.shape_owner_get_shape(id, index));
        Self {
            node: (object.shape_owner_get_owner(id)).map(|it| it.instance_id()),
            transform: object.shape_owner_get_transform(id),
            disabled: object.is_shape_owner_disabled(id),
            one_way: object.is_shape_owner_one_way_collision_enabled(id),
            shapes: shapes.map(|it| it.instance_id()).collect(),
        }
    }
}

/// Fills in what only some classes have, and tells what their entities are while they are enabled.
fn read_class(
    object: &Gd<CollisionObject2D>,
    base: &mut Collider,
    zone: &mut Option<ForceZone>,
) -> Presence {
    if let Ok(body) = object.clone().try_cast::<StaticBody2D>() {
        base.physics_material = to_asset(&body.get_physics_material_override().to_variant());
        base.constant_linear_velocity = to_vec2(body.get_constant_linear_velocity());
        base.constant_angular_velocity = body.get_constant_angular_velocity();
        if body.try_cast::<AnimatableBody2D>().is_err() {
            return Presence::Static;
        }
    } else if let Ok(area) = object.clone().try_cast::<Area2D>() {
        (base.sensor, *zone) = (true, zone::read(&area));
        base.collision_layer *= u32::from(area.is_monitorable());
        base.collision_mask *= u32::from(area.is_monitoring() || zone.is_some());
        return Presence::Static;
    } else if let Ok(body) = object.clone().try_cast::<RigidBody2D>() {
        base.physics_material = to_asset(&body.get_physics_material_override().to_variant());
    }
    Presence::Kinematic
}

/// Unlike `!can_process()`, this is false for a node that is only paused.
fn is_disabled(object: &Gd<CollisionObject2D>) -> bool {
    let lineage = std::iter::successors(Some(object.clone().upcast()), |it: &Gd<Node>| {
        it.get_parent()
    });
    let mut modes = lineage.map(|node| node.get_process_mode());
    !object.can_process()
        && modes.find(|it| *it != ProcessMode::INHERIT) == Some(ProcessMode::DISABLED)
}
