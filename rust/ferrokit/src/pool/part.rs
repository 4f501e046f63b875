//! One node in the subtree of a pooled instance.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;

use godot::classes::CanvasItem;
use godot::classes::node::ProcessMode;
use godot::prelude::*;
use smallvec::SmallVec;

use super::collider::{Collider, DisableMode};
use super::layout::{Layout, Layouts};
use super::placement::reenter_tree;
use super::restart::Restart;
use super::{direct, live, tally};
use crate::runtime::Connection;

pub(super) struct Part {
    pub node: Gd<Node>,
    pub layout: Rc<Layout>,
    pub collider: Option<Collider>,
    // Boxed, since most parts have none and a release visits them all.
    pub restart: Option<Box<Restart>>,
    /// Its parent after `_ready`, unless it is the root.
    parent: Option<InstanceId>,
    /// Those of its children that are parts, in order.
    children: RefCell<SmallVec<[InstanceId; 4]>>,
    is_root: bool,
    face: Option<Face>,
    /// How the node took part in the game after `_ready`, if it is reset.
    first_presence: Option<Presence>,
    /// How it did at its release; `None` while it is awake.
    last_presence: Cell<Option<Presence>>,
    /// The handlers that were cut off by a release during a physics callback.
    muted: RefCell<Vec<Connection>>,
    /// Whether `sync_to_physics` is off until the game has placed the node.
    is_unsynced: Cell<bool>,
    is_animatable: bool,
    /// Whether it had `sync_to_physics` after `_ready`, if it is reset.
    was_synced: Option<bool>,
    /// Whether it sleeps along with its parent, unless it has groups or a process mode of its own.
    is_passive: bool,
}

/// A node whose visibility does not follow from that of its parent in the subtree.
enum Face {
    Flat(Gd<CanvasItem>),
    Spatial(Gd<Node3D>),
}

/// Everything that is changed to make a node idle.
struct Presence {
    process_mode: ProcessMode,
    disable_mode: Option<DisableMode>,
    visible: bool,
    groups: Vec<StringName>,
    switches: Vec<Variant>,
}

impl Part {
    /// A part that is only put to sleep and woken, until [`Self::remember`].
    pub fn new(node: &Gd<Node>, is_root: bool, layouts: &Layouts) -> Option<Self> {
        let node = live(node)?;
        let parent = node.get_parent().filter(|_| !is_root);
        let is_under = |class| parent.as_ref().is_some_and(|parent| parent.is_class(class));
        let mut part = Self {
            layout: layouts.of(&node),
            collider: Collider::of(&node),
            restart: None,
            parent: parent.as_ref().map(Gd::instance_id),
            children: RefCell::default(),
            was_synced: None,
            is_root,
            face: match_class! { node.clone(),
                item @ CanvasItem => (!is_under("CanvasItem")).then_some(Face::Flat(item)),
                spatial @ Node3D => (!is_under("Node3D")).then_some(Face::Spatial(spatial)),
                _ => None,
            },
            first_presence: None,
            last_presence: Cell::new(None),
            muted: RefCell::default(),
            is_unsynced: Cell::new(false),
            is_passive: false,
            is_animatable: node.is_class("AnimatableBody2D") || node.is_class("AnimatableBody3D"),
            node,
        };
        part.is_passive = part.face.is_none()
            && part.collider.is_none()
            && part.layout.switches.is_empty()
            && !part.layout.is_notifier
            && !part.layout.is_audible;
        Some(part)
    }

    /// Notes how the node is right after `_ready`, so that each use starts that way.
    pub fn remember(&mut self, is_set_up_by_script: bool) -> Option<()> {
        let presence = self.presence()?;
        self.is_passive &=
            presence.groups.is_empty() && presence.process_mode == ProcessMode::INHERIT;
        self.first_presence = Some(presence);
        self.was_synced = self
            .is_animatable
            .then(|| self.node.get("sync_to_physics").booleanize());
        self.restart = Restart::capture(&self.node, is_set_up_by_script).map(Box::new);
        Some(())
    }

    /// The properties that keep an idle node out of the game, or that the pool gives it. A reset
    /// leaves them alone.
    pub fn managed_properties(&self) -> Vec<StringName> {
        let managed = [
            ("set_name", self.is_root),
            ("visible", self.face.is_some()),
            ("disable_mode", self.collider.is_some()),
            ("sync_to_physics", self.is_animatable),
        ];
        (managed.into_iter().filter(|(_, applies)| *applies))
            .map(|(name, _)| name.into())
            .chain(self.layout.switches.iter().cloned())
            .collect()
    }

    pub fn has_first_parent(&self) -> bool {
        self.is_root || direct::parent(&self.node) == self.parent
    }

    pub fn note_children(&self, parts: &HashSet<InstanceId>) {
        let children = live(&self.node).map(|it| it.get_children());
        let ids = (children.iter().flat_map(Array::iter_shared)).map(|it| it.instance_id());
        *self.children.borrow_mut() = ids.filter(|it| parts.contains(it)).collect();
    }

    /// Asking is cheaper than listening to `child_order_changed`: a node with any connection looks up
    /// each signal that it emits, and hiding or drawing it emits several.
    pub fn has_noted_children(&self) -> bool {
        direct::has_children(&self.node, &self.children.borrow())
    }

    fn presence(&self) -> Option<Presence> {
        let node = &self.node;
        Some(Presence {
            process_mode: ProcessMode::from_ord(direct::process_mode(node)? as i32),
            disable_mode: self.collider.as_ref().map(Collider::disable_mode),
            visible: match &self.face {
                Some(Face::Flat(item)) => direct::is_visible_2d(item)?,
                Some(Face::Spatial(spatial)) => direct::is_visible_3d(spatial)?,
                None => true,
            },
            groups: self.groups()?,
            switches: (self.layout.switches.iter())
                .map(|name| node.get(name))
                .collect(),
        })
    }

    fn groups(&self) -> Option<Vec<StringName>> {
        if tally::groups(&self.node) == Some(0) {
            return Some(Vec::new());
        }
        let groups = direct::groups(&self.node)?;
        // The engine's own groups start with an underscore.
        Some(
            groups
                .iter_shared()
                .filter(|it| !it.begins_with("_"))
                .collect(),
        )
    }

    fn set_visible(&self, visible: bool) -> Option<()> {
        match self.face.as_ref()? {
            Face::Flat(item) => direct::set_visible_2d(item, &visible),
            Face::Spatial(spatial) => direct::set_visible_3d(spatial, &visible),
        }
    }

    fn set_process_mode(&self, mode: ProcessMode) -> Option<()> {
        direct::set_process_mode(&self.node, &mode.ord().into())
    }

    /// Takes the node out of the game. Children must go first: disabling a parent acts on them.
    ///
    /// During a physics callback a collider stays in its space, until [`Self::leave_space`].
    pub fn sleep(&self, in_callback: bool) -> Option<()> {
        let node = &self.node;
        let must_disable =
            self.is_root || direct::process_mode(node)? != i64::from(ProcessMode::INHERIT.ord());
        if self.is_passive && !must_disable && self.groups()?.is_empty() {
            return None;
        }
        let presence = self.presence()?;
        for group in &presence.groups {
            live(node)?.remove_from_group(group);
        }
        let disable_mode = presence.disable_mode;
        self.last_presence.set(Some(presence));

        if let Some(collider) = &self.collider {
            if in_callback {
                self.muted.replace(collider.cancel_pending_hits());
                collider.set_disable_mode(DisableMode::KEEP_ACTIVE);
            } else if disable_mode != Some(DisableMode::REMOVE) {
                collider.set_disable_mode(DisableMode::REMOVE);
            }
        }
        if self.layout.is_audible {
            live(node)?.call("stop", &[]);
        }
        for switch in &self.layout.switches {
            let off = match direct::get(node, switch)?.get_type() {
                VariantType::OBJECT | VariantType::NIL => Variant::nil(),
                _ => 0.to_variant(),
            };
            direct::set(node, switch, &off);
        }
        if must_disable {
            self.set_process_mode(ProcessMode::DISABLED);
        }
        self.set_visible(false)
    }

    pub fn leave_space(&self) {
        if let Some(collider) = &self.collider {
            collider.set_disable_mode(DisableMode::REMOVE);
            self.muted.take().iter().for_each(Connection::connect);
        }
    }

    /// The renderer tells a hidden notifier that it left the screen only when it next draws.
    pub fn mute_notifier(&self, muted: bool) {
        if self.layout.is_notifier
            && let Some(mut node) = live(&self.node)
        {
            node.set_block_signals(muted);
        }
    }

    /// Lets the node be placed at once. With `sync_to_physics` it would move only at the next step.
    pub fn unsync(&self) {
        if self.is_animatable
            && let Some(mut node) = live(&self.node)
        {
            let is_synced = || self.is_unsynced.get() || node.get("sync_to_physics").booleanize();
            self.is_unsynced
                .set(self.was_synced.unwrap_or_else(is_synced));
            node.set("sync_to_physics", &false.to_variant());
        }
    }

    /// Brings the node back into the game.
    pub fn wake(&self) -> Option<()> {
        let last = self.last_presence.take();
        let presence = self.first_presence.as_ref().or(last.as_ref())?;
        for group in &presence.groups {
            live(&self.node)?.add_to_group(group);
        }
        self.mute_notifier(false);
        for (switch, value) in self.layout.switches.iter().zip(&presence.switches) {
            live(&self.node)?.set(switch, value);
        }
        if let (Some(collider), Some(mode)) = (&self.collider, presence.disable_mode) {
            collider.wait_for_placement();
            if mode != collider.disable_mode() {
                collider.set_disable_mode(mode);
            }
        }
        self.set_visible(presence.visible);
        self.set_process_mode(presence.process_mode)
    }

    /// Finishes an acquire, once the game has placed the node.
    pub fn settle(&self) -> Option<()> {
        if self.is_unsynced.take() {
            live(&self.node)?.set("sync_to_physics", &true.to_variant());
            reenter_tree(&self.node);
        }
        if self.layout.is_notifier && live(&self.node)?.call("is_on_screen", &[]).booleanize() {
            reenter_tree(&self.node);
        }
        // An area needs this even in its old place: until it is moved, it overlooks what is at rest.
        if let Some(collider) = &self.collider {
            collider.teleport();
        }
        Some(())
    }

    /// A body that leaves its space loses its joints. Setting a path makes the joint anew.
    pub fn rejoin(&self) -> Option<()> {
        self.layout.is_joint.then_some(())?;
        let mut joint = live(&self.node)?;
        for end in ["node_a", "node_b"] {
            let path = joint.get(end);
            if path.booleanize() {
                joint.set(end, &NodePath::default().to_variant());
                joint.set(end, &path);
                break;
            }
        }
        Some(())
    }
}
