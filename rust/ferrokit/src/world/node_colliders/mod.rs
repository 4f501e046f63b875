//! `KitNodeColliders2D`.

mod figures;
mod followed;
mod follower;
mod shape_edits;
mod survey;
mod zone;

use std::rc::Rc;

use godot::classes::notify::NodeNotification;
use godot::classes::{CollisionObject2D, TileMapLayer};
use godot::prelude::*;

pub(super) use self::follower::{follow_all, note_restore, note_snapshot};
use super::hosting::{EntityObject, Host, WorldId};
use super::{KitTileMapCollider2D, KitWorld2D};
use crate::runtime::{Misuse, NodeArgument, OrReport, require_main_thread};

const TREE_SIGNALS: [(&str, &str); 2] = [
    ("node_added", "_on_node_added"),
    ("node_removed", "_on_node_removed"),
];

/// Makes Godot's own bodies and areas solid in a [KitWorld2D].
///
/// Its parent and each [CollisionObject2D] under that get an entity with the same shapes, layers
/// and material, which follows the node. A [StaticBody2D] becomes static, an [Area2D] a sensor, and
/// any other body kinematic: it pushes the world's bodies, and they do not push back.
/// [member KitEntity.source_node] leads back to the node.
///
/// Its world is the nearest [KitWorld2D] above it, or else the only one in the tree. The nodes are
/// the truth, so the next step undoes whatever a `despawn`, a `clear` or a `restore` did to their
/// entities.
#[derive(GodotClass)]
#[class(base = Node, init, tool)]
pub struct KitNodeColliders2D {
    /// Bodies and areas in any of these layers get no entity.
    #[export(flags_2d_physics)]
    #[var(set)]
    ignored_layers: u32,

    world: Option<WorldId>,
    base: Base<Node>,
}

#[godot_api]
impl INode for KitNodeColliders2D {
    fn on_notification(&mut self, what: NodeNotification) {
        let act = match what {
            _ if godot::init::is_editor_hint() => return,
            // By then the rest of its scene has entered the tree, the world included.
            NodeNotification::POST_ENTER_TREE => Self::enter,
            NodeNotification::EXIT_TREE => Self::leave,
            _ => return,
        };
        let this = self.to_gd();
        let _reentrant = self.base_mut();
        act(this).or_report("KitNodeColliders2D");
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warning().iter().map(GString::from).collect()
    }
}

#[godot_api]
impl KitNodeColliders2D {
    /// Takes over every change at once, so that casts see it before the next step.
    #[func(gd_self)]
    fn update(this: Gd<Self>) {
        let update = || {
            require_main_thread()?;
            Self::host(&this).map_or(Ok(()), |host| follower::update(&host, None))
        };
        update().or_report("KitNodeColliders2D.update");
    }

    /// The entity of a body or an area, brought up to date. It is null if the node is not mirrored,
    /// is disabled or is in an ignored layer.
    #[func(gd_self)]
    fn find_entity(this: Gd<Self>, node: NodeArgument) -> EntityObject {
        let find = || {
            require_main_thread()?;
            let node = node.optional("node")?.map(|it| it.instance_id());
            let Some((host, node)) = Self::host(&this).zip(node) else {
                return Ok(Variant::nil());
            };
            follower::update(&host, Some(node))?;
            let entity = follower::entity_of(&host, node)?;
            entity.map_or(Ok(Variant::nil()), |it| host.entity_object(it))
        };
        let found = find().or_report("KitNodeColliders2D.find_entity");
        EntityObject(found.unwrap_or_default())
    }

    #[func]
    fn set_ignored_layers(&mut self, layers: u32) {
        let Some(world) = self.world else {
            self.ignored_layers = layers;
            return;
        };
        if let Some(host) = Host::find(world).or_report("KitNodeColliders2D.ignored_layers") {
            self.ignored_layers = layers;
            follower::set_ignored_layers(&host, self.base().instance_id(), layers);
        }
    }

    #[func(gd_self)]
    fn _on_node_added(this: Gd<Self>, node: NodeArgument) {
        if let Some((host, node)) = Self::host(&this).zip(node.node()) {
            follower::note_arrival(&host, node);
        }
    }

    #[func(gd_self)]
    fn _on_node_removed(this: Gd<Self>, node: NodeArgument) {
        if let Some((host, node)) = Self::host(&this).zip(node.node()) {
            follower::note_departure(&host, &node).or_report("KitNodeColliders2D");
        }
    }

    /// What the editor warns of. Only it can ask for the warnings themselves.
    #[func]
    fn _get_warning(&self) -> GString {
        GString::from(&self.warning().unwrap_or_default())
    }
}

impl KitNodeColliders2D {
    fn host(this: &Gd<Self>) -> Option<Rc<Host>> {
        Host::find(this.bind().world?).ok()
    }

    fn warning(&self) -> Option<String> {
        let has_physics = |layer: &Gd<TileMapLayer>| {
            let set = layer.get_tile_set();
            set.is_some_and(|set| set.get_physics_layers_count() > 0)
        };
        let is_collider = |node: Gd<Node>| node.try_cast::<KitTileMapCollider2D>().is_ok();
        let mut layers = family(self.base().get_parent()?).filter_map(|it| it.try_cast().ok());
        let layer = layers
            .find(|it| has_physics(it) && !it.get_children().iter_shared().any(is_collider))?;
        Some(format!(
            "The tiles of {} are not mirrored. Give that layer a KitTileMapCollider2D.",
            layer.get_name()
        ))
    }

    fn enter(mut this: Gd<Self>) -> Result<(), Misuse> {
        let Some(parent) = this.get_parent().filter(|_| this.is_inside_tree()) else {
            return Ok(());
        };
        let host = KitWorld2D::host_around(&this.clone().upcast())?;
        if this.bind_mut().world.replace(host.id).is_some() {
            return Ok(());
        }
        for (signal, method) in TREE_SIGNALS {
            this.get_tree().connect(signal, &this.callable(method));
        }
        let scope = follower::Scope {
            owner: this.instance_id(),
            parent: parent.clone(),
            ignored_layers: this.bind().ignored_layers,
        };
        let objects = family(parent).filter_map(|it| it.try_cast::<CollisionObject2D>().ok());
        follower::add_scope(&host, scope, objects.filter(|it| it.is_inside_tree()))
    }

    fn leave(mut this: Gd<Self>) -> Result<(), Misuse> {
        let host = Self::host(&this);
        if this.bind_mut().world.take().is_some() {
            for (signal, method) in TREE_SIGNALS {
                this.get_tree().disconnect(signal, &this.callable(method));
            }
        }
        host.map_or(Ok(()), |it| follower::remove_scope(&it, this.instance_id()))
    }
}

/// A node and all below it, in the order of the tree.
fn family(root: Gd<Node>) -> impl Iterator<Item = Gd<Node>> {
    let mut unvisited = vec![root];
    std::iter::from_fn(move || {
        let node = unvisited.pop()?;
        let (children, count) = (
            node.get_children_ex().include_internal(true).done(),
            unvisited.len(),
        );
        unvisited.extend(children.iter_shared());
        unvisited[count..].reverse();
        Some(node)
    })
}
