//! The node or entity that a sound follows.

use godot::classes::CanvasItem;
use godot::prelude::*;

use super::player::Place;
use crate::pool;
use crate::runtime::{Misuse, describe};
use crate::world::EntityPlace;

#[derive(Clone, Copy)]
pub(super) enum Emitter {
    Node(InstanceId),
    Entity(EntityPlace),
}

impl Emitter {
    /// Also gives where it is now.
    pub fn of(value: &Variant) -> Result<(Self, Place), Misuse> {
        let has_place = |node: &Gd<Node>| node.is_class("CanvasItem") || node.is_class("Node3D");
        let node = value.try_to::<Gd<Node>>().ok().filter(has_place);
        let emitter = (node.map(|it| Self::Node(it.instance_id())))
            .or_else(|| EntityPlace::of(value).map(Self::Entity))
            .ok_or_else(|| {
                Misuse::new(
                    format!("a sound cannot follow {}", describe(value)),
                    "Pass a Node2D, a Control, a Node3D or a KitEntity",
                )
            })?;
        let place = emitter.place().ok_or_else(|| {
            Misuse::new(
                "the node is not in the tree, or the entity was despawned",
                "Play the sound before that, or use play_at",
            )
        })?;
        Ok((emitter, place))
    }

    /// `None` once it has left the game.
    pub fn place(self) -> Option<Place> {
        let place = match self {
            Self::Entity(entity) => Place::Flat(entity.global_position()?),
            Self::Node(id) => {
                let node = Gd::<Node>::try_from_instance_id(id).ok();
                let node = node.filter(|it| it.is_inside_tree() && !pool::is_within_idle(it))?;
                match node.try_cast::<CanvasItem>() {
                    Ok(item) => Place::Flat(item.get_global_transform().origin),
                    Err(node) => Place::Spatial(node.cast::<Node3D>().get_global_position()),
                }
            }
        };
        Some(place).filter(Place::is_finite)
    }
}
