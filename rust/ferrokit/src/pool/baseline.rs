//! What a node had right after `_ready`, and how it gets that back.

use godot::builtin::Side;
use godot::classes::{CanvasItem, Control};
use godot::prelude::*;

use super::connections::SavedConnections;
use super::csharp::SavedFields;
use super::layout::Layout;
use super::settings::ResetMode;
use super::values::SavedValue;
use super::{direct, live};

/// The state of the root, or in the full mode of any node.
pub(super) struct Baseline {
    node: Gd<Node>,
    connections: SavedConnections,
    values: Vec<SavedValue>,
    fields: Option<SavedFields>,
    pose: Option<Pose>,
    colors: Option<(Gd<CanvasItem>, Color, Color)>,
    is_processing: bool,
    is_physics_processing: bool,
    /// Only in the full mode.
    metadata: Option<Vec<(StringName, Variant)>>,
}

impl Baseline {
    /// `is_managed` names the properties that keep an idle node out of the game, and so must not
    /// be restored along with the others.
    pub fn capture(
        node: &Gd<Node>,
        layout: &Layout,
        mode: ResetMode,
        is_managed: impl Fn(&StringName) -> bool,
    ) -> Option<Self> {
        let is_full = mode == ResetMode::Full;
        let properties = layout.properties(node);
        let stored = (properties.stored.iter()).filter(|each| is_full && !is_managed(&each.name));
        // Variables come first, so that what their setters do to properties is undone too.
        let values = (properties.variables.iter().chain(stored))
            .filter_map(|property| SavedValue::capture(node, property))
            .collect();
        let node = live(node)?;
        let metadata = || {
            (node.get_meta_list().iter_shared())
                .map(|name| (name.clone(), node.get_meta(&name)))
                .collect()
        };
        Some(Self {
            connections: SavedConnections::capture(&node, layout.signals(&node)),
            values,
            fields: SavedFields::capture(&node),
            pose: Pose::capture(&node),
            colors: (node.clone().try_cast::<CanvasItem>().ok())
                .map(|item| (item.clone(), item.get_modulate(), item.get_self_modulate())),
            is_processing: node.is_processing(),
            is_physics_processing: node.is_physics_processing(),
            metadata: is_full.then(metadata),
            node,
        })
    }

    /// Comes before any value is restored, so that the last use's listeners hear no setter.
    pub fn restore_connections(&self) {
        self.connections.restore(&self.node);
        self.fields.iter().for_each(SavedFields::restore_events);
    }

    pub fn restore_values(&self) -> Option<()> {
        for value in &self.values {
            value.restore(&self.node);
        }
        self.fields.iter().for_each(SavedFields::restore_values);
        direct::set_process(&self.node, &self.is_processing)?;
        direct::set_physics_process(&self.node, &self.is_physics_processing);
        if let Some((item, modulate, self_modulate)) = &self.colors {
            direct::set_modulate(item, modulate);
            direct::set_self_modulate(item, self_modulate);
        }
        if let Some(metadata) = &self.metadata {
            let mut node = live(&self.node)?;
            for name in node.get_meta_list().iter_shared() {
                node.remove_meta(&name);
            }
            for (name, value) in metadata {
                node.set_meta(name, value);
            }
        }
        self.pose.as_ref()?.restore()
    }
}

/// A node's place in its parent.
pub(super) enum Pose {
    /// A matrix alone would lose the signs of the scale and whole turns of the rotation.
    Flat {
        node: Gd<Node2D>,
        position: Vector2,
        rotation: f32,
        scale: Vector2,
        skew: f32,
        transform: Transform2D,
    },
    Spatial(Gd<Node3D>, Transform3D),
    Control {
        node: Gd<Control>,
        anchors_and_offsets: [(f32, f32); 4],
        rotation: f32,
        scale: Vector2,
    },
}

const SIDES: [Side; 4] = [Side::LEFT, Side::TOP, Side::RIGHT, Side::BOTTOM];

impl Pose {
    pub fn capture(node: &Gd<Node>) -> Option<Self> {
        match_class! { node.clone(),
            node @ Node2D => Some(Self::Flat {
                position: node.get_position(),
                rotation: node.get_rotation(),
                scale: node.get_scale(),
                skew: node.get_skew(),
                transform: node.get_transform(),
                node,
            }),
            node @ Node3D => Some(Self::Spatial(node.clone(), node.get_transform())),
            node @ Control => Some(Self::Control {
                anchors_and_offsets: SIDES.map(|side| (node.get_anchor(side), node.get_offset(side))),
                rotation: node.get_rotation(),
                scale: node.get_scale(),
                node,
            }),
            _ => None,
        }
    }

    pub fn restore(&self) -> Option<()> {
        match self {
            Self::Flat {
                node,
                position,
                rotation,
                scale,
                skew,
                transform,
            } => {
                // Each setter updates the whole transform, so the unchanged ones are skipped.
                if direct::position_2d(node)? != *position {
                    direct::set_position_2d(node, position);
                }
                if direct::transform_2d(node)? == *transform {
                    return Some(());
                }
                let node = &mut *live(node)?;
                if node.get_rotation() != *rotation {
                    node.set_rotation(*rotation);
                }
                if node.get_scale() != *scale {
                    node.set_scale(*scale);
                }
                if node.get_skew() != *skew {
                    node.set_skew(*skew);
                }
            }
            Self::Spatial(node, transform) => live(node)?.set_transform(*transform),
            Self::Control {
                node,
                anchors_and_offsets,
                rotation,
                scale,
            } => {
                for (side, (anchor, offset)) in SIDES.into_iter().zip(*anchors_and_offsets) {
                    if live(node)?.get_anchor(side) != anchor {
                        live(node)?.set_anchor(side, anchor);
                    }
                    live(node)?.set_offset(side, offset);
                }
                live(node)?.set_rotation(*rotation);
                live(node)?.set_scale(*scale);
            }
        }
        Some(())
    }
}
