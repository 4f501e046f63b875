//! `KitTileMapCollider2D`.

mod body;
mod tiles;

use std::rc::Rc;

use ferrokit_world::{ChainCollider, Transform};
use godot::classes::TileMapLayer;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;

pub(super) use self::body::{invalidate, update_all};
use super::KitWorld2D;
use super::hosting::value::to_vec2;
use super::hosting::{EntityObject, Host, WorldId};
use crate::runtime::{Misuse, OrReport, require_main_thread};

/// Makes the tiles of its parent, a [TileMapLayer], solid in a [KitWorld2D].
///
/// It welds the collision polygons of the [TileSet] into outlines without seams, with the layers,
/// masks and materials of the set's physics layers. One-way polygons become ledges. Its world is
/// the nearest [KitWorld2D] above it, or else the only one in the tree.
///
/// The layer is the truth: scene files and saves leave the entity out, and the first step after a
/// `restore`, a load or a `clear` brings it back in line with the layer.
#[derive(GodotClass)]
#[class(base = Node, init, tool)]
pub struct KitTileMapCollider2D {
    /// Looks for changed cells before each step. Godot has no signal for them, so that takes time
    /// in proportion to the layer's size. For a large layer, turn it off and call [method update]
    /// after edits.
    #[export]
    #[init(val = true)]
    follow_edits: bool,
    /// The entity with the colliders, which has a [KitTileMapBody2D]. Null outside the tree, and
    /// from a despawn until the next step.
    #[var(get, no_set)]
    entity: PhantomVar<EntityObject>,

    world: Option<WorldId>,
    /// The cells that `outlines` was made from, or `None` after a change of the layer or its set.
    cells: Option<PackedByteArray>,
    outlines: Rc<[ChainCollider]>,
    base: Base<Node>,
}

/// What a layer's entity should be like.
struct Plan {
    outlines: Rc<[ChainCollider]>,
    place: Transform,
    is_kinematic: bool,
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
            this.clone().bind_mut().cells = None;
            Self::host(&this).map_or(Ok(()), |host| body::update(&host, &this))
        };
        update().or_report("KitTileMapCollider2D.update");
    }

    #[func]
    fn get_entity(&self) -> EntityObject {
        let object = require_main_thread().and_then(|()| {
            let Some(host) = self.world.and_then(|id| Host::find(id).ok()) else {
                return Ok(Variant::nil());
            };
            let entity = body::entity_of(&host, &self.to_gd())?;
            entity.map_or(Ok(Variant::nil()), |it| host.entity_object(it))
        });
        EntityObject(
            object
                .or_report("KitTileMapCollider2D.entity")
                .unwrap_or_default(),
        )
    }

    #[func]
    fn _on_layer_changed(&mut self) {
        self.cells = None;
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

    fn host(this: &Gd<Self>) -> Option<Rc<Host>> {
        Host::find(this.bind().world?).ok()
    }

    fn warning(&self) -> Option<&'static str> {
        let Some(layer) = self.layer() else {
            return Some("It only works as a child of a TileMapLayer.");
        };
        if layer
            .get_tile_set()
            .is_none_or(|set| set.get_physics_layers_count() == 0)
        {
            return Some(
                "The layer needs a TileSet with a physics layer, and collision polygons on its tiles.",
            );
        }
        (layer.get_skew().abs() > 1e-4)
            .then_some("The layer is skewed, which its colliders cannot be.")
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
            (this.world, this.cells) = (Some(host.id), None);
        }
        body::add(&host, &this)
    }

    fn leave(mut this: Gd<Self>) -> Result<(), Misuse> {
        let (layer, on_changed) = (this.bind().layer(), this.callable("_on_layer_changed"));
        if let Some(mut layer) = layer.filter(|it| it.is_connected("changed", &on_changed)) {
            layer.disconnect("changed", &on_changed);
        }
        let host = Self::host(&this);
        this.bind_mut().world = None;
        host.map_or(Ok(()), |host| body::remove(&host, &this))
    }

    fn plan(&mut self, host: &Host) -> Option<Plan> {
        let layer = self.layer()?;
        if self.follow_edits || self.cells.is_none() {
            let cells = layer.get_tile_map_data_as_array();
            if self
                .cells
                .as_ref()
                .is_none_or(|old| old.as_slice() != cells.as_slice())
            {
                (self.cells, self.outlines) = (Some(cells), tiles::outlines(&layer).into());
            }
        }
        let world = host.node().filter(|world| world.is_inside_tree())?;
        // Going through global space would let the world's own place round the layer's.
        let place = match layer
            .get_parent()
            .is_some_and(|it| it.instance_id() == world.instance_id())
            && !layer.is_set_as_top_level()
        {
            true => layer.get_transform(),
            false => {
                let frame = Some(world.get_global_transform())
                    .filter(|it| it.is_finite() && it.determinant() != 0.0)?;
                frame.affine_inverse() * layer.get_global_transform()
            }
        };
        Some(Plan {
            outlines: self.outlines.clone(),
            place: Transform {
                position: to_vec2(place.origin),
                rotation: place.rotation(),
                scale: to_vec2(place.scale()),
            },
            is_kinematic: layer.is_using_kinematic_bodies(),
        })
    }
}
