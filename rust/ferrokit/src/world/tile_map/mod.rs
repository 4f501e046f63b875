//! `KitTileMapCollider2D`.

mod layer;
mod layers;
mod runtime_data;
mod scanner;
mod tile_set;

use std::rc::Rc;

use godot::classes::TileMapLayer;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;

pub(super) use self::layers::{edits, follow_all, rewind};
use super::KitWorld2D;
use super::hosting::{EntityObject, Host, WorldId};
use crate::runtime::{Misuse, OrReport, require_main_thread};

/// Makes the tiles of its parent, a [TileMapLayer], solid in a [KitWorld2D].
///
/// It welds the collision polygons of the [TileSet] into solid chunks without seams, with the
/// layers, masks, materials and constant velocities that they have for Godot's bodies. Its world is
/// the nearest [KitWorld2D] above it, or else the only one in the tree.
///
/// The cells that change after it has entered the tree are part of the world's snapshots and saves,
/// so a restore or a load changes the layer too.
#[derive(GodotClass)]
#[class(base = Node, init, tool)]
pub struct KitTileMapCollider2D {
    /// Looks for changed cells before each step. Godot has no signal for them, so that takes time
    /// in proportion to the layer's size. For a large layer, turn it off and call [method update]
    /// after edits. Snapshots and saves then know of an edit from that call on.
    #[export]
    #[init(val = true)]
    follow_edits: bool,
    /// The entity with the colliders, which has a [KitTileMapBody2D]. Null outside the tree, and
    /// from a despawn until the next step.
    #[var(get, no_set)]
    entity: PhantomVar<EntityObject>,

    world: Option<WorldId>,
    /// The layer's `self_modulate` and `z_index` when it last emitted `changed`.
    look: (Color, i32),
    base: Base<Node>,
}

#[godot_api]
impl INode for KitTileMapCollider2D {
    fn on_notification(&mut self, what: NodeNotification) {
        let act = match what {
            // In time for the entities below it in the scene, unless its world may have yet to enter.
            NodeNotification::ENTER_TREE if KitWorld2D::above(&self.base()).is_some() => {
                Self::enter
            }
            NodeNotification::POST_ENTER_TREE if KitWorld2D::above(&self.base()).is_none() => {
                Self::enter
            }
            NodeNotification::EXIT_TREE => Self::leave,
            _ => return,
        };
        let this = self.to_gd();
        let _reentrant = self.base_mut();
        act(this).or_report("KitTileMapCollider2D");
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warning().into_iter().map(GString::from).collect()
    }
}

#[godot_api]
impl KitTileMapCollider2D {
    /// Takes over the layer's cells and place at once, so that casts see an edit before the next step.
    #[func(gd_self)]
    fn update(this: Gd<Self>) {
        let update = || {
            require_main_thread()?;
            let entry = this.bind().entry();
            entry.map_or(Ok(()), |(host, entry)| entry.update(&host, true))
        };
        update().or_report("KitTileMapCollider2D.update");
    }

    #[func]
    fn get_entity(&self) -> EntityObject {
        let object = require_main_thread().and_then(|()| {
            let Some((host, entry)) = self.entry() else {
                return Ok(Variant::nil());
            };
            let entity = entry.entity(&host)?;
            entity.map_or(Ok(Variant::nil()), |it| host.entity_object(it))
        });
        EntityObject(
            object
                .or_report("KitTileMapCollider2D.entity")
                .unwrap_or_default(),
        )
    }

    /// `notify_runtime_tile_data_update` emits the same signal as each frame of a fade does.
    #[func]
    fn _on_layer_changed(&mut self) {
        let look = self.layer().map(|it| look_of(&it)).unwrap_or_default();
        if std::mem::replace(&mut self.look, look) == look
            && let Some((_, entry)) = self.entry()
        {
            entry.has_news.set(true);
        }
        self.base_mut().update_configuration_warnings();
    }

    /// What the editor warns of. Only it can ask for the warnings themselves.
    #[func]
    fn _get_warning(&self) -> GString {
        self.warning().unwrap_or_default().into()
    }
}

impl KitTileMapCollider2D {
    fn layer(&self) -> Option<Gd<TileMapLayer>> {
        self.base().get_parent()?.try_cast().ok()
    }

    fn entry(&self) -> Option<(Rc<Host>, Rc<layers::Entry>)> {
        let host = Host::find(self.world?).ok()?;
        layers::find(&host, self.base().instance_id()).map(|entry| (host, entry))
    }

    fn warning(&self) -> Option<&'static str> {
        let Some(layer) = self.layer() else {
            return Some("It only works as a child of a TileMapLayer.");
        };
        let set = layer.get_tile_set();
        set.is_none_or(|set| set.get_physics_layers_count() == 0).then_some(
            "The layer needs a TileSet with a physics layer, and collision polygons on its tiles.",
        )
    }

    fn enter(mut this: Gd<Self>) -> Result<(), Misuse> {
        let (layer, is_editor) = (this.bind().layer(), godot::init::is_editor_hint());
        let Some(mut layer) = layer else {
            let cause = format!("{} has no tiles to read", this.get_path());
            return if is_editor {
                Ok(())
            } else {
                Err(Misuse::new(cause, "Make it a child of a TileMapLayer"))
            };
        };
        layer.connect("changed", &this.callable("_on_layer_changed"));
        if is_editor {
            return Ok(());
        }
        let host = KitWorld2D::host_around(&this.clone().upcast())?;
        {
            let mut this = this.bind_mut();
            (this.world, this.look) = (Some(host.id), look_of(&layer));
        }
        layers::add(&host, this, layer)
    }

    fn leave(mut this: Gd<Self>) -> Result<(), Misuse> {
        let (layer, on_changed) = (this.bind().layer(), this.callable("_on_layer_changed"));
        if let Some(mut layer) = layer.filter(|it| it.is_connected("changed", &on_changed)) {
            layer.disconnect("changed", &on_changed);
        }
        let world = this.bind_mut().world.take();
        let host = world.and_then(|id| Host::find(id).ok());
        host.map_or(Ok(()), |host| layers::remove(&host, this.instance_id()))
    }
}

fn look_of(layer: &Gd<TileMapLayer>) -> (Color, i32) {
    (layer.get_self_modulate(), layer.get_z_index())
}
