//! `KitEntity2D`.
//!
//! No node does anything in a frame. The engine tells a node of its own changes, and the world
//! lists the entities that have moved. What neither tells of is looked for in `surroundings`.

mod fields;
mod ledger;
mod lifetime;
mod link;
mod listing;
mod place;
mod presence;
mod saved;
mod surroundings;

use std::cell::{Cell, RefCell};

use godot::classes::notify::CanvasItemNotification;
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use self::fields::Assigned;
pub(super) use self::fields::resolve_references;
pub(super) use self::ledger::Ledger;
use self::link::{Link, Stay};
pub(super) use self::link::{entity_in, has_lost_entity, last_load};
pub(super) use self::listing::Listing;
pub(super) use self::place::show_between_steps;
pub(super) use self::presence::{follow_process_modes, is_switched_off};
pub(super) use self::saved::{Load, despawned_paths, follow_restore, paths};
pub(super) use self::surroundings::{follow_looks, move_entities};
use super::KitWorld2D;
use super::hosting::{ContactObject, EntityObject, KitPrefab};
use crate::runtime::{Misuse, ObjectList, OrReport, require_main_thread};

/// Places an entity in a scene, and ties it to a node.
///
/// The entity is spawned when the node first enters the tree or leaves a pool, and despawned when the
/// node is freed or released. It is disabled while the node is outside the tree or its
/// [member Node.process_mode] is disabled. Its world is the nearest [KitWorld2D] above the node, or
/// else the only one in the tree. Under another [KitEntity2D], it is the child of that one's entity.
///
/// The node's [member CanvasItem.visible] and [member modulate] apply to the entity's sprite. The
/// fields of its components are properties such as `components/KitSprite2D/frame`, which an
/// [AnimationPlayer] can key.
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
    /// Its entity, which has the node's name. Null before the node first enters the tree, and after a
    /// despawn.
    #[var(get, no_set)]
    entity: PhantomVar<EntityObject>,
    // The engine tells nobody of a new `modulate`, so this one stands in front of it.
    /// The node's [member CanvasItem.modulate], which also multiplies the colour of its entity's sprite.
    #[var(get = _get_modulate, set = _set_modulate, usage_flags = [NONE])]
    modulate: PhantomVar<Color>,

    /// The editor plugin works them out, since it shows the same ones for a prefab.
    warnings: PackedStringArray,
    link: Cell<Option<Link>>,
    stay: RefCell<Stay>,
    assigned: RefCell<Assigned>,
    /// Whether it is being moved to its entity, which it must not take for the game's doing.
    is_following: Cell<bool>,
    base: Base<Node2D>,
}

#[godot_api]
impl INode2D for KitEntity2D {
    fn on_notification(&mut self, what: CanvasItemNotification) {
        use CanvasItemNotification as N;

        let act: fn(&Gd<Self>) = match what {
            N::LOCAL_TRANSFORM_CHANGED if !self.is_following.get() => Self::on_moved,
            // In time for the `_ready` of its children, unless its world may have yet to enter.
            N::ENTER_TREE if KitWorld2D::above(&self.base()).is_some() => Self::arrive,
            N::POST_ENTER_TREE => Self::settle,
            N::EXIT_TREE => Self::on_exit,
            N::PREDELETE => Self::on_free,
            N::VISIBILITY_CHANGED if self.link.get().is_some() => Self::apply_tint,
            N::DISABLED | N::ENABLED if self.link.get().is_some() => Self::apply_process_mode,
            _ => return,
        };
        let this = self.to_gd();
        let _reentrant = self.base_mut();
        act(&this);
    }

    fn on_get(&self, property: StringName) -> Option<Variant> {
        fields::is_field(&property).then(|| self.get_field(&property))?
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        if !fields::is_field(&property) {
            return false;
        }
        let this = self.to_gd();
        let _reentrant = self.base_mut();
        Self::set_field(&this, &property, &value)
    }

    fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
        self.field_properties()
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings.clone()
    }
}

#[godot_api]
impl KitEntity2D {
    /// The node and its children, such as a [Camera2D], follow the entity. Moving the node or one of
    /// its ancestors by hand teleports the entity.
    #[constant]
    const NODE_FOLLOWS_ENTITY: i64 = 0;

    /// The entity follows the node, for example as the child of a [CharacterBody2D], and has no
    /// parent. Give it a kinematic [KitRigidBody2D] if it should push bodies.
    #[constant]
    const ENTITY_FOLLOWS_NODE: i64 = 1;

    /// Emitted when the entity begins to touch something.
    #[signal]
    fn collision_started(contact: ContactObject);

    /// Emitted when the entity ceases to touch something, or one of the two is despawned.
    #[signal]
    fn collision_ended(contact: ContactObject);

    /// Emitted when the entity was despawned, unless the node or the world is being freed, the node
    /// is released to its pool, or a load replaces the entity.
    #[signal]
    fn despawned();

    /// Emitted when the node gets an entity that it did not have: when it spawns one, and after a load
    /// or a restore. Get the proxies that you keep here. The first time comes before `_ready`.
    #[signal]
    fn entity_assigned(entity: EntityObject);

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
        if value != Self::NODE_FOLLOWS_ENTITY && value != Self::ENTITY_FOLLOWS_NODE {
            let fix = "Use NODE_FOLLOWS_ENTITY or ENTITY_FOLLOWS_NODE";
            return Misuse::new(format!("{value} is no mode"), fix).report("KitEntity2D.sync_mode");
        }
        if std::mem::replace(&mut self.sync_mode, value) != value && self.link.get().is_some() {
            let this = self.to_gd();
            let _reentrant = self.base_mut();
            Self::nest_again(&this);
        }
    }

    #[func]
    fn _get_modulate(&self) -> Color {
        self.base().get_modulate()
    }

    #[func]
    fn _set_modulate(&mut self, value: Color) {
        let (this, is_linked) = (self.to_gd(), self.link.get().is_some());
        let mut base = self.base_mut();
        base.set_modulate(value);
        if is_linked {
            Self::apply_tints(&this);
        }
    }

    #[func]
    fn _show_warnings(&mut self, warnings: PackedStringArray) {
        if warnings != self.warnings {
            self.warnings = warnings;
            self.base_mut().update_configuration_warnings();
        }
    }

    // What the properties of a template's fields start with. Empty if its type has no name.
    #[func]
    fn _get_field_prefix(&self, template: Option<Gd<Resource>>) -> GString {
        let mut prefixes = self.prefixes().into_iter();
        let found = prefixes.find(|(it, _)| Some(it) == template.as_ref());
        found.map(|(_, it)| GString::from(&it)).unwrap_or_default()
    }

    #[func(gd_self)]
    fn _kit_pool_acquire(this: Gd<Self>) {
        Self::arrive_in_tree_order(&this);
        Self::settle(&this);
    }

    #[func(gd_self)]
    fn _kit_pool_release(this: Gd<Self>) {
        Self::end_stay(&this);
    }

    #[func(gd_self)]
    fn _kit_after_exit(this: Gd<Self>) {
        Self::after_exit(&this);
    }

    #[func(gd_self)]
    fn _kit_after_thread(this: Gd<Self>) {
        Self::on_moved(&this);
    }
}
