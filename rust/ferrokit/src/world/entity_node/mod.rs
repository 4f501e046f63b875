//! `KitEntity2D`.

mod link;

use std::cell::Cell;

use ferrokit_world::{Entity, Template, Transform};
use godot::classes::notify::CanvasItemNotification;
use godot::prelude::*;

use self::link::Link;
pub(super) use self::link::{move_entities, move_nodes};
use super::KitWorld2D;
use super::hosting::{Blueprint, ContactObject, EntityObject, Host, KitPrefab};
use crate::pool;
use crate::runtime::{Misuse, ObjectList, OrReport, require_main_thread};

/// Places an entity in a scene, and ties it to a node.
///
/// The entity is spawned when the node enters the tree or leaves a pool, and despawned when it
/// leaves the tree or is released. Its world is the nearest [KitWorld2D] above it, or else the only
/// one in the tree.
#[derive(GodotClass)]
#[class(base = Node2D, init, tool)]
pub struct KitEntity2D {
    /// Which of the two follows the other.
    #[var(set, hint = ENUM, hint_string = "Node Follows Entity,Entity Follows Node", usage_flags = [DEFAULT])]
    sync_mode: i64,
    /// Whether the node is freed, or released to its pool, when its entity is despawned.
    #[export]
    #[init(val = true)]
    free_on_despawn: bool,
    /// The components that the entity starts from.
    #[export]
    prefab: Option<Gd<KitPrefab>>,
    /// More components. One replaces the prefab's of its type; colliders and joints are added.
    #[export]
    #[var(get, set)]
    components: ObjectList<Resource>,
    /// Its entity, which has the node's name. Null outside the tree and after a despawn.
    #[var(get, no_set)]
    entity: PhantomVar<EntityObject>,

    /// The editor plugin works them out, since it shows the same ones for a prefab.
    warnings: PackedStringArray,
    link: Cell<Option<Link>>,
    /// Whether it has had its entity for this stay in the tree, or this use from a pool.
    has_spawned: Cell<bool>,
    base: Base<Node2D>,
}

#[godot_api]
impl INode2D for KitEntity2D {
    fn on_notification(&mut self, what: CanvasItemNotification) {
        let act = match what {
            // In time for the `_ready` of its children, unless its world may have yet to enter.
            CanvasItemNotification::ENTER_TREE if KitWorld2D::above(&self.base()).is_some() => {
                Self::spawn
            }
            CanvasItemNotification::POST_ENTER_TREE => Self::spawn,
            CanvasItemNotification::EXIT_TREE => Self::_kit_pool_release,
            _ => return,
        };
        let this = self.to_gd();
        let _reentrant = self.base_mut();
        act(this);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings.clone()
    }
}

#[godot_api]
impl KitEntity2D {
    /// The node and its children, such as a [Camera2D], follow the entity. Moving the node by hand
    /// teleports the entity.
    #[constant]
    const NODE_FOLLOWS_ENTITY: i64 = 0;

    /// The entity follows the node, for example as the child of a [CharacterBody2D]. Give it a
    /// kinematic [KitRigidBody2D] if it should push bodies.
    #[constant]
    const ENTITY_FOLLOWS_NODE: i64 = 1;

    /// Emitted when the entity begins to touch something.
    #[signal]
    fn collision_started(contact: ContactObject);

    /// Emitted when the entity ceases to touch something, or one of the two is despawned.
    #[signal]
    fn collision_ended(contact: ContactObject);

    /// Emitted when the entity was despawned by anything but the node's own leaving.
    #[signal]
    fn despawned();

    #[func]
    fn get_entity(&self) -> EntityObject {
        let object = require_main_thread().and_then(|()| {
            let this = self.to_gd();
            let Some((host, link)) = Self::link(&this) else {
                return Ok(Variant::nil());
            };
            Self::move_entity(&this, &host);
            host.entity_object(link.entity)
        });
        EntityObject(object.or_report("KitEntity2D.entity").unwrap_or_default())
    }

    #[func]
    fn get_components(&self) -> ObjectList<Resource> {
        self.components.clone()
    }

    #[func]
    fn set_components(&mut self, components: ObjectList<Resource>) {
        self.components.assign(components, "KitEntity2D.components");
    }

    #[func]
    fn set_sync_mode(&mut self, value: i64) {
        match value {
            Self::NODE_FOLLOWS_ENTITY | Self::ENTITY_FOLLOWS_NODE => self.sync_mode = value,
            _ => Misuse::new(
                format!("{value} is no mode"),
                "Use NODE_FOLLOWS_ENTITY or ENTITY_FOLLOWS_NODE",
            )
            .report("KitEntity2D.sync_mode"),
        }
    }

    #[func]
    fn _show_warnings(&mut self, warnings: PackedStringArray) {
        if warnings != self.warnings {
            self.warnings = warnings;
            self.base_mut().update_configuration_warnings();
        }
    }

    #[func(gd_self)]
    fn _kit_pool_acquire(this: Gd<Self>) {
        Self::spawn(this);
    }

    #[func(gd_self)]
    fn _kit_pool_release(this: Gd<Self>) {
        Self::give_up_entity(&this);
        if this.is_instance_valid() {
            this.bind().link.set(None);
            this.bind().has_spawned.set(false);
        }
    }
}

impl KitEntity2D {
    /// The node that placed an entity.
    pub(super) fn of(host: &Host, entity: Entity) -> Option<Gd<Self>> {
        host.nodes.find(entity).map(Gd::cast)
    }

    fn spawn(this: Gd<Self>) {
        let is_due = this.is_inside_tree()
            && !godot::init::is_editor_hint()
            && !pool::is_within_idle(&this.clone().upcast());
        if is_due && !this.bind().has_spawned.replace(true) {
            Self::try_spawn(this).or_report("KitEntity2D");
        }
    }

    /// Despawns its entity, and stays.
    pub(super) fn give_up_entity(this: &Gd<Self>) {
        if !this.is_instance_valid() {
            return;
        }
        if let Some((host, link)) = Self::link(this) {
            // Its last contacts still reach its signals, but the node is not dismissed.
            if host.world().is_ok_and(|world| world.contains(link.entity)) {
                this.bind().link.set(None);
                host.remove(link.entity.transform())
                    .or_report("KitEntity2D");
            }
            host.nodes.remove(link.entity);
        }
    }

    /// Whether it is in use, and its entities go into this world.
    pub(super) fn belongs_to(this: &Gd<Self>, host: &Host) -> bool {
        this.is_instance_valid()
            && this.is_inside_tree()
            && !this.is_queued_for_deletion()
            && !pool::is_within_idle(&this.clone().upcast())
            && Self::link(this)
                .map_or_else(
                    || KitWorld2D::host_around(&this.clone().upcast()).ok(),
                    |(own, _)| Some(own),
                )
                .is_some_and(|own| own.id == host.id)
    }

    /// Links it to an entity that was loaded for it, unless it has one or has left.
    pub(super) fn adopt(this: &Gd<Self>, host: &Host, entity: Entity) {
        if Self::belongs_to(this, host) && Self::state(this, host).is_none() {
            Self::link_to(this, host, entity, Self::place(this, host));
        }
    }

    fn try_spawn(this: Gd<Self>) -> Result<(), Misuse> {
        let host = KitWorld2D::host_around(&this.clone().upcast())?;
        let items: Vec<Variant> = {
            let this = this.bind();
            let components = this.components.objects().map(|it| it.to_variant());
            this.prefab
                .iter()
                .map(ToGodot::to_variant)
                .chain(components)
                .collect()
        };
        let mut templates = host.callback(|| Blueprint::of(items)?.build())?;
        let place = Self::place(&this, &host);
        templates
            .retain(|it| !matches!(it, Template::Native(it) if it.cast::<Transform>().is_some()));
        templates.push(place.into());

        let entity = host.spawn_unstarted(templates)?;
        host.world()?
            .set_name(entity, &this.get_name().to_string())?;
        Self::link_to(&this, &host, entity, place);
        host.start_scripts(&[entity])
    }

    /// Acts on a despawn that came from the entity's side.
    fn on_despawn(node: Gd<Node2D>) {
        let mut this = node.cast::<Self>();
        if this.bind().link.take().is_none() {
            return;
        }
        this.emit_signal("despawned", &[]);
        if this.is_instance_valid() && this.bind().free_on_despawn {
            let mut node = this.upcast::<Node>();
            if !pool::take_back(&node) {
                node.queue_free();
            }
        }
    }
}
