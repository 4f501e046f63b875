//! Keeps a `KitEntity2D` and its entity in one place, whichever of them moves.

use std::rc::Rc;

use ferrokit_world::{AnyComponent, Entity, Transform};
use godot::classes::CanvasItem;
use godot::prelude::*;

use super::KitEntity2D;
use crate::runtime::{Misuse, OrReport};
use crate::world::hosting::value::{to_vec2, to_vector2};
use crate::world::hosting::{Host, WorldId};

/// The link between a node and its entity.
#[derive(Clone, Copy)]
pub(super) struct Link {
    world: WorldId,
    pub entity: Entity,
    /// The two sides when they last agreed, to tell which has moved since.
    node_was: Transform2D,
    entity_was: Transform,
}

/// Moves the entities whose nodes have moved.
pub fn move_entities(host: &Host) {
    for node in all(host) {
        KitEntity2D::move_entity(&node, host);
    }
}

/// Moves the nodes whose entities have moved.
pub fn move_nodes(host: &Host) -> Result<(), Misuse> {
    (all(host).iter()).try_for_each(|node| KitEntity2D::move_node(node, host))
}

fn all(host: &Host) -> Vec<Gd<KitEntity2D>> {
    host.nodes.all().into_iter().map(Gd::cast).collect()
}

impl KitEntity2D {
    pub(super) fn link(this: &Gd<Self>) -> Option<(Rc<Host>, Link)> {
        let link = this.bind().link.get()?;
        Some((Host::find(link.world).ok()?, link))
    }

    pub(super) fn link_to(this: &Gd<Self>, host: &Host, entity: Entity, place: Transform) {
        host.nodes
            .insert(entity, this.instance_id(), Self::on_despawn);
        let link = Link {
            world: host.id,
            entity,
            node_was: this.get_transform(),
            entity_was: place,
        };
        this.bind().link.set(Some(link));
        this.bind().has_spawned.set(true);
    }

    /// Turns the space of the node's parent into the world's, unless they are one and the same.
    fn parent_to_world(this: &Gd<Self>, host: &Host) -> Option<Transform2D> {
        let world = host
            .node()
            .filter(|world| world.is_inside_tree() && this.is_inside_tree())?;
        let parent = this
            .get_parent()
            .and_then(|it| it.try_cast::<CanvasItem>().ok());
        let parent = parent.filter(|_| !this.is_set_as_top_level());
        if parent
            .as_ref()
            .is_some_and(|parent| parent.instance_id() == world.instance_id())
        {
            return None;
        }
        let parent = parent.map_or(Transform2D::IDENTITY, |parent| {
            parent.get_global_transform()
        });
        Some(world.get_global_transform().affine_inverse() * parent)
            .filter(|it| it.is_finite() && it.determinant() != 0.0)
    }

    /// Where the node is in the world.
    pub(super) fn place(this: &Gd<Self>, host: &Host) -> Transform {
        let (position, rotation, scale) = match Self::parent_to_world(this, host) {
            Some(parent) => {
                let place = parent * this.get_transform();
                (place.origin, place.rotation(), place.scale())
            }
            None => (this.get_position(), this.get_rotation(), this.get_scale()),
        };
        Transform {
            position: to_vec2(position),
            rotation,
            scale: to_vec2(scale),
        }
    }

    /// Moves the entity, if the node has moved.
    pub(super) fn move_entity(this: &Gd<Self>, host: &Host) {
        let Some((link, leads)) = Self::state(this, host) else {
            return;
        };
        let node_is = this.get_transform();
        if !leads && node_is == link.node_was {
            return;
        }
        let place = Self::place(this, host);
        let write = || -> Result<(), Misuse> {
            let mut world = host.world()?;
            // A place that was refused is reported once, not on every step.
            if place != world.transform(link.entity)?
                && (place != link.entity_was || node_is != link.node_was || place.check().is_ok())
            {
                world.set_transform(link.entity, place)?;
                if !leads {
                    world.teleport(link.entity, place.position)?;
                }
            }
            Ok(())
        };
        write().or_report("KitEntity2D.transform");
        this.bind().link.set(Some(Link {
            node_was: node_is,
            entity_was: place,
            ..link
        }));
    }

    /// Moves the node, if it follows and the entity has moved.
    fn move_node(this: &Gd<Self>, host: &Host) -> Result<(), Misuse> {
        let Some((link, false)) = Self::state(this, host) else {
            return Ok(());
        };
        let place = host.world()?.transform(link.entity)?;
        let parent = Self::parent_to_world(this, host);
        if place == link.entity_was && parent.is_none() {
            return Ok(());
        }
        let jumped =
            place != link.entity_was && host.world()?.blended_transform(link.entity, 0.0)? == place;
        let (position, scale) = (to_vector2(place.position), to_vector2(place.scale));
        let mut node = this.clone();
        match parent {
            Some(parent) => {
                let in_world =
                    Transform2D::from_angle_scale_skew_origin(place.rotation, scale, 0.0, position);
                node.set_transform(parent.affine_inverse() * in_world);
            }
            None => {
                node.set_position(position);
                node.set_rotation(place.rotation);
                node.set_scale(scale);
            }
        }
        if jumped {
            node.reset_physics_interpolation();
        }
        let link = Link {
            node_was: node.get_transform(),
            entity_was: place,
            ..link
        };
        node.bind().link.set(Some(link));
        Ok(())
    }

    /// The link and whether the node leads, while the entity is alive.
    pub(super) fn state(this: &Gd<Self>, host: &Host) -> Option<(Link, bool)> {
        let this = this.is_instance_valid().then(|| this.bind())?;
        let link = this
            .link
            .get()
            .filter(|link| host.world().is_ok_and(|world| world.contains(link.entity)))?;
        Some((link, this.sync_mode == Self::ENTITY_FOLLOWS_NODE))
    }
}
