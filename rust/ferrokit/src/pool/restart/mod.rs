//! The nodes that have state beyond their properties, and how each kind starts afresh.
//!
//! The 2D and 3D twins of a class share their names but no base class, so most calls go by name.

mod animation;
mod physics;

use godot::classes::{AnimationPlayer, AnimationTree, RichTextLabel, Timer};
use godot::prelude::*;

use super::layout::is_a;
use super::live;
use animation::{Player, Tree};
use physics::{Cast, Exceptions, Motion};

/// What one such node was doing after `_ready`.
///
/// A reuse calls [`Self::stop`], restores the properties, calls [`Self::rewind`], lets the game set
/// its own properties, wakes the node, and calls [`Self::start`].
pub(super) struct Restart {
    node: Gd<Node>,
    kind: Kind,
    exceptions: Option<Exceptions>,
}

enum Kind {
    Timer {
        was_running: bool,
    },
    Particles {
        was_emitting: bool,
    },
    Audio {
        was_playing: bool,
    },
    Sprite {
        was_playing: bool,
    },
    Player(Player),
    Tree(Tree),
    /// What was appended to such a label is in none of its properties.
    RichText {
        shown: GString,
    },
    RigidBody(Motion),
    CharacterBody,
    OtherBody,
    Cast(Cast),
}

impl Restart {
    /// `is_set_up_by_script` says whether any script of the scene has a `_ready` or the like.
    pub fn capture(node: &Gd<Node>, is_set_up_by_script: bool) -> Option<Self> {
        let mut node = node.clone();
        let is = |class| is_a(&node, class);
        let exceptions = is("PhysicsBody").then(|| Exceptions::capture(&node));
        let kind = if let Ok(timer) = node.clone().try_cast::<Timer>() {
            let was_running = !timer.is_stopped();
            Kind::Timer { was_running }
        } else if is("GPUParticles") || is("CPUParticles") {
            let was_emitting = node.get("emitting").booleanize();
            Kind::Particles { was_emitting }
        } else if is("AudioStreamPlayer") {
            let was_playing = node.call("has_stream_playback", &[]).booleanize();
            Kind::Audio { was_playing }
        } else if is("VideoStreamPlayer") {
            let was_playing = node.call("is_playing", &[]).booleanize();
            Kind::Audio { was_playing }
        } else if is("AnimatedSprite") {
            let was_playing = node.call("is_playing", &[]).booleanize();
            Kind::Sprite { was_playing }
        } else if let Ok(player) = node.clone().try_cast::<AnimationPlayer>() {
            Kind::Player(Player::capture(player))
        } else if let Ok(tree) = node.clone().try_cast::<AnimationTree>() {
            Kind::Tree(Tree::capture(tree, is_set_up_by_script))
        } else if let Ok(label) = node.clone().try_cast::<RichTextLabel>() {
            let shown = label.get_parsed_text();
            Kind::RichText { shown }
        } else if is("RigidBody") {
            Kind::RigidBody(Motion::capture(&node))
        } else if is("CharacterBody") {
            Kind::CharacterBody
        } else if exceptions.is_some() {
            Kind::OtherBody
        } else if is("RayCast") || is("ShapeCast") {
            Kind::Cast(Cast::capture(&node, is_set_up_by_script))
        } else {
            return None;
        };
        Some(Self {
            node,
            kind,
            exceptions,
        })
    }

    /// Ends the last use. Gives `None` if that leaves something which only a new node is without.
    pub fn stop(&self) -> Option<()> {
        let mut node = live(&self.node)?;
        if let Some(exceptions) = &self.exceptions {
            exceptions.restore(&node)?;
        }
        match &self.kind {
            Kind::Timer { .. } | Kind::Sprite { .. } => drop(node.call("stop", &[])),
            Kind::Player(player) => player.stop()?,
            Kind::Tree(tree) => tree.stop()?,
            Kind::RigidBody(_) => drop(physics::forget_contacts(&node)),
            _ => {}
        }
        Some(())
    }

    /// Follows the properties. The node is still hidden, so no particle is emitted at the wrong
    /// place. Gives `None` as [`Self::stop`] does.
    pub fn rewind(&self) -> Option<()> {
        let mut node = live(&self.node)?;
        match &self.kind {
            Kind::Particles { was_emitting } => {
                node.call("restart", &[]);
                // Setting it to true once more would cancel `finished`.
                if !was_emitting {
                    live(&node)?.set("emitting", &false.to_variant());
                }
            }
            Kind::RichText { shown } => {
                let mut label = node.cast::<RichTextLabel>();
                if label.get_parsed_text() != *shown {
                    let text = label.get_text();
                    label.clear();
                    label.set_text("");
                    label.set_text(&text);
                }
                return (live(&label)?.get_parsed_text() == *shown).then_some(());
            }
            Kind::RigidBody(motion) => motion.restore(&mut node),
            Kind::Cast(cast) => cast.forget(&node)?,
            _ => {}
        }
        Some(())
    }

    /// Starts what was running after `_ready`, once the node is back in the game.
    pub fn start(&self) -> Option<()> {
        let mut node = live(&self.node).filter(|node| node.is_inside_tree())?;
        match &self.kind {
            Kind::Timer { was_running: true } => drop(node.call("start", &[])),
            Kind::Audio { was_playing: true } | Kind::Sprite { was_playing: true } => {
                node.call("play", &[]);
            }
            Kind::Player(player) => player.start()?,
            Kind::RigidBody(_) => physics::forget_forces(&node)?,
            Kind::CharacterBody => physics::forget_floor(&node)?,
            _ => {}
        }
        Some(())
    }
}
