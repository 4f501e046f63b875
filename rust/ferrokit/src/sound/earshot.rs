//! Whether a positional sound reaches a listener.

use std::cell::OnceCell;

use godot::classes::Viewport;
use godot::prelude::*;

use super::player::{Falloff, Place};

/// A 3D sound never falls silent. This many unit sizes away it has lost 30 dB and its highs, and
/// is drowned by the other sounds that fill a voice limit.
const UNITS_OF_EARSHOT: f32 = 32.0;

/// The group in which the engine keeps the tree's viewports.
const VIEWPORTS: &str = "_viewports";

/// The listeners of the world that a node is in, as the engine's players find them. A split screen
/// has several. They are looked up when they are first needed.
pub(super) struct Listeners<'a> {
    node: &'a Gd<Node>,
    flat: OnceCell<Vec<Vector2>>,
    spatial: OnceCell<Vec<Vector3>>,
}

impl<'a> Listeners<'a> {
    /// `node` must be in the tree.
    pub fn of(node: &'a Gd<Node>) -> Self {
        Self {
            node,
            flat: OnceCell::new(),
            spatial: OnceCell::new(),
        }
    }

    /// With no listener, as before a level's camera has entered the tree, every sound counts.
    pub fn hear(&self, place: Place, falloff: Falloff, amplitude: f64) -> bool {
        match place {
            Place::Everywhere => true,
            Place::Flat(position) => {
                let listeners = self.flat.get_or_init(|| self.find(flat_listener));
                let hears = |at: &Vector2| at.distance_to(position) < falloff.max_distance_2d;
                listeners.is_empty() || listeners.iter().any(hears)
            }
            Place::Spatial(position) => {
                let listeners = self.spatial.get_or_init(|| self.find(spatial_listener));
                // A quiet sound keeps the whole range, since it may be about to fade in.
                let range = falloff.unit_size_3d * UNITS_OF_EARSHOT * amplitude.max(1.0) as f32;
                listeners.is_empty() || listeners.iter().any(|at| at.distance_to(position) < range)
            }
        }
    }

    fn find<T>(&self, listener: fn(&Viewport, &Viewport) -> Option<T>) -> Vec<T> {
        let Some(own) = self.node.get_viewport() else {
            return Vec::new();
        };
        let all = self.node.get_tree().get_nodes_in_group(VIEWPORTS);
        let viewports = all.iter_shared().filter_map(|it| it.try_cast().ok());
        viewports
            .filter_map(|viewport: Gd<Viewport>| listener(&viewport, &own))
            .collect()
    }
}

fn flat_listener(viewport: &Viewport, own: &Viewport) -> Option<Vector2> {
    if !viewport.is_audio_listener_2d() || viewport.find_world_2d() != own.find_world_2d() {
        return None;
    }
    if let Some(listener) = viewport.get_audio_listener_2d() {
        return Some(listener.get_global_position());
    }
    let canvas = viewport.get_global_canvas_transform() * viewport.get_canvas_transform();
    let centre = viewport.get_visible_rect().size / 2.0;
    (canvas.determinant() != 0.0).then(|| canvas.affine_inverse() * centre)
}

fn spatial_listener(viewport: &Viewport, own: &Viewport) -> Option<Vector3> {
    if !viewport.is_audio_listener_3d() || viewport.find_world_3d() != own.find_world_3d() {
        return None;
    }
    let camera = viewport.get_camera_3d()?;
    Some(match viewport.get_audio_listener_3d() {
        Some(listener) => listener.get_global_position(),
        None => camera.get_global_position(),
    })
}
