//! One node in the subtree of a pooled instance.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::CanvasItem;
use godot::classes::node::ProcessMode;
use godot::prelude::*;

use super::baseline::Baseline;
use super::collider::{Collider, DisableMode};
use super::connections::Connection;
use super::layout::{Layout, Layouts};
use super::placement::reenter_tree;
use super::restart::Restart;
use super::settings::ResetMode;
use super::{direct, live};

pub(super) struct Part {
    pub node: Gd<Node>,
    pub layout: Rc<Layout>,
    pub collider: Option<Collider>,
    // Boxed, since most parts have neither and a release visits them all.
    pub restart: Option<Box<Restart>>,
    pub baseline: Option<Box<Baseline>>,
    is_root: bool,
    face: Option<Face>,
    /// How the node took part in the game after `_ready`, if it has a baseline.
    first_presence: Option<Presence>,
    /// How it did at its release; `None` while it is awake.
    last_presence: Cell<Option<Presence>>,
    /// The handlers that were cut off by a release during a physics callback.
    muted: RefCell<Vec<Connection>>,
    /// Whether `sync_to_physics` is off until the game has placed the node.
    is_unsynced: Cell<bool>,
    is_animatable: bool,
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
    pub fn new(node: &Gd<Node>, is_root: bool, mode: ResetMode, layouts: &Layouts) -> Option<Self> {
        let node = live(node)?;
        let parent = node.get_parent().filter(|_| !is_root);
        let is_under = |class| parent.as_ref().is_some_and(|parent| parent.is_class(class));
        let mut part = Self {
            layout: layouts.of(&node),
            collider: Collider::of(&node),
            restart: Restart::capture(&node).map(Box::new),
            baseline: None,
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
        if mode == ResetMode::Full || (mode == ResetMode::Default && is_root) {
            part.first_presence = Some(part.presence()?);
            let is_managed = |name: &StringName| part.is_managed(name);
            part.baseline =
                Baseline::capture(&part.node, &part.layout, mode, is_managed).map(Box::new);
        }
        part.is_passive = part.face.is_none()
            && part.collider.is_none()
            && part.restart.is_none()
            && part.first_presence.is_none()
            && part.layout.switches.is_empty()
            && !part.layout.is_notifier;
        Some(part)
    }

    fn is_managed(&self, property: &StringName) -> bool {
        *property == "process_mode"
            || (*property == "visible" && self.face.is_some())
            || (*property == "disable_mode" && self.collider.is_some())
            || (*property == "sync_to_physics" && self.is_animatable)
            || self.layout.switches.contains(property)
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
            // The engine's own groups start with an underscore.
            groups: (direct::groups(node)?.iter_shared())
                .filter(|group| !group.begins_with("_"))
                .collect(),
            switches: (self.layout.switches.iter())
                .map(|name| node.get(name))
                .collect(),
        })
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
        let (node, presence) = (&self.node, self.presence()?);
        let must_disable = self.is_root || presence.process_mode != ProcessMode::INHERIT;
        if self.is_passive && !must_disable && presence.groups.is_empty() {
            return None;
        }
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
        if self.restart.as_deref().is_some_and(Restart::is_audio) {
            live(node)?.call("stop", &[]);
        }
        for switch in &self.layout.switches {
            live(node)?.set(switch, &0.to_variant());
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
            && node.get("sync_to_physics").booleanize()
        {
            node.set("sync_to_physics", &false.to_variant());
            self.is_unsynced.set(true);
        }
    }

    /// Brings the node back into the game, unless it never left.
    pub fn wake(&self, is_placed: bool) -> Option<()> {
        let last = self.last_presence.take()?;
        let presence = self.first_presence.as_ref().unwrap_or(&last);
        for group in &presence.groups {
            live(&self.node)?.add_to_group(group);
        }
        self.mute_notifier(false);
        for (switch, value) in self.layout.switches.iter().zip(&presence.switches) {
            live(&self.node)?.set(switch, value);
        }
        if let (Some(collider), Some(mode)) = (&self.collider, presence.disable_mode) {
            if is_placed {
                collider.teleport();
            } else {
                collider.wait_for_placement();
            }
            if mode != DisableMode::REMOVE {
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
        self.restart.as_ref().filter(|restart| restart.is_joint())?;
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
