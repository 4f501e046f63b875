//! The nodes that run by themselves, and how each kind starts afresh.
//!
//! The 2D and 3D twins of a class share their names but no base class, so most calls go by name.

use std::collections::HashSet;

use godot::classes::animation::TrackType;
use godot::classes::{AnimationMixer, AnimationPlayer, Timer};
use godot::prelude::*;

use super::baseline::Pose;
use super::live;

/// What one such node was doing after `_ready`.
pub(super) struct Restart {
    node: Gd<Node>,
    kind: Kind,
    /// Properties that are set on each restart, whether or not they seem to have changed.
    values: Vec<(StringName, Variant)>,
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
    Animation {
        playing: Option<StringName>,
        animated: Vec<Animated>,
    },
    AnimationTree {
        animated: Vec<Animated>,
    },
    RigidBody(Option<Pose>),
    CharacterBody(Option<Pose>),
    Joint,
}

/// A property that some animation changes.
struct Animated {
    node: Gd<Node>,
    property: NodePath,
    value: Variant,
}

impl Restart {
    pub fn capture(node: &Gd<Node>) -> Option<Self> {
        let mut node = node.clone();
        let is = |class: &str| {
            ["", "2D", "3D"]
                .iter()
                .any(|suffix| node.is_class(&format!("{class}{suffix}")))
        };
        let (kind, properties): (Kind, &[&str]) =
            if let Ok(timer) = node.clone().try_cast::<Timer>() {
                let was_running = !timer.is_stopped();
                (Kind::Timer { was_running }, &["wait_time", "paused"])
            } else if is("GPUParticles") || is("CPUParticles") {
                let was_emitting = node.get("emitting").booleanize();
                (Kind::Particles { was_emitting }, &[])
            } else if is("AudioStreamPlayer") {
                let was_playing = node.call("has_stream_playback", &[]).booleanize();
                (Kind::Audio { was_playing }, &[])
            } else if is("AnimatedSprite") {
                let was_playing = node.call("is_playing", &[]).booleanize();
                let properties: &[&str] = match node.get("sprite_frames").booleanize() {
                    true => &["animation", "frame", "frame_progress", "speed_scale"],
                    false => &[],
                };
                (Kind::Sprite { was_playing }, properties)
            } else if let Ok(player) = node.clone().try_cast::<AnimationPlayer>() {
                let playing = player.is_playing().then(|| player.get_current_animation());
                let animated = Animated::capture(&player.upcast());
                (Kind::Animation { playing, animated }, &["speed_scale"])
            } else if let Ok(tree) = node.clone().try_cast::<AnimationMixer>() {
                let animated = Animated::capture(&tree);
                (Kind::AnimationTree { animated }, &["active"])
            } else if is("RigidBody") {
                let properties = &[
                    "freeze",
                    "linear_velocity",
                    "angular_velocity",
                    "constant_force",
                    "constant_torque",
                    "sleeping",
                    "contact_monitor",
                ];
                (Kind::RigidBody(Pose::capture(&node)), properties)
            } else if is("CharacterBody") {
                (Kind::CharacterBody(Pose::capture(&node)), &["velocity"])
            } else if is("Joint") {
                (Kind::Joint, &[])
            } else {
                return None;
            };
        let values = (properties.iter())
            .map(|name| (StringName::from(*name), node.get(*name)))
            .collect();
        Some(Self { node, kind, values })
    }

    /// Ends the last use. The node is still hidden, so no particle is emitted at the wrong place.
    pub fn rewind(&self) -> Option<()> {
        let mut node = live(&self.node)?;
        match &self.kind {
            Kind::Timer { .. } | Kind::Sprite { .. } => drop(node.call("stop", &[])),
            Kind::Particles { was_emitting } => {
                node.call("restart", &[]);
                // Setting it to true once more would cancel `finished`.
                if !was_emitting {
                    node.set("emitting", &false.to_variant());
                }
            }
            Kind::Animation { animated, .. } => {
                node.call("stop", vslice![true]);
                animated.iter().for_each(Animated::restore);
            }
            Kind::AnimationTree { animated } => {
                node.set("active", &false.to_variant());
                animated.iter().for_each(Animated::restore);
            }
            Kind::RigidBody(pose) => {
                // Only this makes the body forget whom it was touching.
                node.set("contact_monitor", &false.to_variant());
                pose.as_ref().and_then(Pose::restore);
            }
            Kind::CharacterBody(pose) => drop(pose.as_ref().and_then(Pose::restore)),
            Kind::Audio { .. } | Kind::Joint => {}
        }
        for (name, value) in &self.values {
            live(&node)?.set(name, value);
        }
        Some(())
    }

    /// Starts what was running after `_ready`.
    pub fn start(&self) -> Option<()> {
        let mut node = live(&self.node).filter(|node| node.is_inside_tree())?;
        match &self.kind {
            Kind::Timer { was_running: true } => node.call("start", &[]),
            Kind::Audio { was_playing: true } | Kind::Sprite { was_playing: true } => {
                node.call("play", &[])
            }
            Kind::Animation {
                playing: Some(name),
                ..
            } => {
                node.call("play", &[name.to_variant()]);
                // Autoplay shows the first frame at once.
                live(&node)?.call("advance", vslice![0.0])
            }
            _ => return None,
        };
        Some(())
    }

    pub fn is_audio(&self) -> bool {
        matches!(self.kind, Kind::Audio { .. })
    }

    pub fn is_joint(&self) -> bool {
        matches!(self.kind, Kind::Joint)
    }
}

impl Animated {
    fn capture(mixer: &Gd<AnimationMixer>) -> Vec<Self> {
        let Some(root) = mixer.get_node_or_null(&mixer.get_root_node()) else {
            return Vec::new();
        };
        let mut seen = HashSet::new();
        let mut animated = Vec::new();
        for name in mixer.get_animation_list().as_slice() {
            let Some(animation) = mixer.get_animation(&StringName::from(name)) else {
                continue;
            };
            for track in 0..animation.get_track_count() {
                let path = animation.track_get_path(track);
                let property = match (animation.track_get_type(track), path.get_subname_count()) {
                    (TrackType::VALUE | TrackType::BEZIER, 1..) => {
                        path.get_concatenated_subnames().to_string()
                    }
                    (TrackType::POSITION_3D | TrackType::ROTATION_3D | TrackType::SCALE_3D, 0) => {
                        "transform".to_owned()
                    }
                    _ => continue,
                };
                if seen.insert(path.to_string())
                    && let Some(node) = root.get_node_or_null(&path)
                {
                    let property = NodePath::from(&property);
                    let value = node.get_indexed(&property);
                    animated.push(Self {
                        node,
                        property,
                        value,
                    });
                }
            }
        }
        animated
    }

    fn restore(&self) {
        if let Some(mut node) = live(&self.node)
            && node.get_indexed(&self.property) != self.value
        {
            node.set_indexed(&self.property, &self.value);
        }
    }
}
