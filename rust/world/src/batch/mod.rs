//! Turns pictures, in drawing order, into the few batches that a renderer draws.
//!
//! A batch is one MultiMesh. Its instances may show different pictures of up to [`MOST_PAGES`]
//! textures, which a [shader](shader) looks up in a [table](Batcher::table). A picture joins an
//! earlier batch only if nothing in a later one overlaps it, so the result is always what drawing
//! one by one would give.

mod batcher;
mod grid;
mod picture;
pub mod shader;
mod table;
mod view;

use glam::Affine2;
use smallvec::SmallVec;

pub use picture::Fallback;
pub use table::TABLE_WIDTH;
pub use view::{Barriers, MOST_LIGHTS, Rect, Rows, View};

pub(crate) use batcher::{Batcher, Drawing};
pub(crate) use picture::{Paint, Picture, Technique};

use crate::Color;

/// How many textures one batch can show. With the table, that fills the texture units which Godot
/// leaves to a material on the smallest OpenGL devices.
pub const MOST_PAGES: usize = 8;

/// What one call draws.
#[derive(Debug, Default)]
pub struct Batch {
    /// The layer.
    pub z_index: i16,
    /// The height by which it is sorted among other things.
    pub y: f32,
    /// The id of the material's asset, or 0.
    pub material: u64,
    /// Its textures, by the ids that the host gave them.
    pub pages: SmallVec<[u64; MOST_PAGES]>,
    /// Whether its shader must turn normals along with each instance.
    pub has_normals: bool,
    /// Where there are many lights: its bounds, in the space of [`View::lights`].
    pub bounds: Option<Rect>,
    /// What its instances are.
    pub content: Content,
    instances: Vec<[f32; 8]>,
}

/// The kinds of [`Batch`].
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Content {
    /// Instances of one mesh, with only a transform each. They need no shader of ours.
    Alike {
        /// The mesh's corners, in pixels.
        rect: Rect,
        /// The UVs at those corners.
        uv: Rect,
    },
    /// Instances of a unit square, with a transform, a colour and custom data for the
    /// [shader](shader).
    #[default]
    Varied,
    /// What no MultiMesh can show. The host draws each by itself.
    Singles(Vec<Single>),
}

/// One picture of [`Content::Singles`].
#[derive(Debug, Clone, PartialEq)]
pub struct Single {
    /// What to draw.
    pub picture: Fallback,
    /// Where.
    pub transform: Affine2,
    /// What it is multiplied by.
    pub color: Color,
}

impl Batch {
    /// Its instances, in MultiMesh's 2D layout.
    pub fn buffer(&self) -> &[f32] {
        self.instances.as_flattened()
    }

    /// How many floats an instance takes.
    #[inline]
    pub fn stride(&self) -> usize {
        match self.content {
            Content::Alike { .. } => 8,
            _ => 16,
        }
    }

    /// How many pictures it has.
    pub fn count(&self) -> usize {
        match &self.content {
            Content::Singles(singles) => singles.len(),
            _ => self.buffer().len() / self.stride(),
        }
    }
}
