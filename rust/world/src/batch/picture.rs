//! One rectangle of a texture, and how it is coloured.

use std::cell::Cell;

use glam::{BVec2, Vec2};

use super::Rect;
use crate::{Asset, Color};

/// What a host draws by itself, because no MultiMesh can show it.
#[derive(Debug, Clone, PartialEq)]
pub enum Fallback {
    /// A part of a texture.
    Texture {
        /// The id of its asset.
        texture: u64,
        /// Where it is drawn.
        rect: Rect,
        /// Which part, in pixels.
        source: Rect,
        /// On which axes it is mirrored.
        flips: BVec2,
    },
    /// A text that the host has shaped.
    Text {
        /// The host's object.
        text: Asset,
        /// The size of the outline to draw, or 0 for the letters.
        outline_size: u16,
    },
}

/// How a picture gets to the screen. Those with one technique and one material can share a batch.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Technique {
    /// Beside pictures of other pages.
    #[default]
    AnyPage,
    /// Only beside those of its own page, because its texture or its shader needs `TEXTURE`.
    OnePage,
    /// Like `OnePage`, with normals that turn along with it.
    Normals,
    /// As its [`Fallback`].
    Single,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Picture {
    pub page: u64,
    pub material: u64,
    pub technique: Technique,
    pub rect: Rect,
    pub uv: Rect,
    pub flips: BVec2,
    /// The UVs that it may sample, if its neighbours on the page must not bleed in.
    pub uv_limits: Option<Rect>,
    /// Whether it looks wrong on a mesh of its own, without our shader.
    pub needs_shader: bool,
    pub fallback: Option<Box<Fallback>>,
    pub last_use: Cell<LastUse>,
}

/// What the batcher worked out when it last saw a picture, so that the next instance is cheap.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct LastUse {
    /// The serial of the batch.
    pub(super) batch: u64,
    /// Its entry in the table of that batch's frame.
    pub(super) entry: u32,
    /// The custom data of an instance with no effects.
    pub(super) code: [f32; 4],
}

impl Picture {
    /// A white square from the origin to (1, 1).
    pub fn white_square() -> Self {
        let rect = Rect::new(Vec2::ZERO, Vec2::ONE);
        Self {
            rect,
            uv: rect,
            ..Self::default()
        }
    }

    /// The UVs at the corners of `rect`.
    pub(super) fn corner_uvs(&self) -> Rect {
        Rect {
            min: Vec2::select(self.flips, self.uv.max, self.uv.min),
            max: Vec2::select(self.flips, self.uv.min, self.uv.max),
        }
    }
}

/// The colours of one instance.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Paint {
    pub color: Color,
    /// Replaces the picture's colours, as far as its alpha says.
    pub flash: Color,
    pub custom_data: Color,
}

impl Paint {
    pub const PLAIN: Self = Self::of(Color::WHITE);

    pub const fn of(color: Color) -> Self {
        Self {
            color,
            flash: Color([0.0; 4]),
            custom_data: Color([0.0; 4]),
        }
    }

    #[inline(always)]
    pub(super) fn has_effects(&self) -> bool {
        self.flash.0[3] != 0.0 || self.custom_data.0 != [0.0; 4]
    }
}
