//! What a world asks its host about textures, materials, animations and fonts.

use glam::Vec2;

use super::Label;
use crate::batch::Rect;
use crate::{Asset, Name};

/// Reads the host's assets. Each method has a default that knows of none.
pub trait Art {
    /// Whether anything that it has described has announced a change since this was last asked.
    fn take_edits(&mut self) -> bool {
        false
    }

    /// Like [`take_edits`](Self::take_edits), for what announces nothing. It is asked once a frame.
    fn poll_edits(&mut self) -> bool {
        false
    }

    /// Describes a texture, unless it has nothing to draw.
    fn texture(&mut self, _texture: &Asset) -> Option<TextureInfo> {
        None
    }

    /// Describes a material.
    fn material(&mut self, _material: &Asset) -> MaterialInfo {
        MaterialInfo::Blend
    }

    /// The names of the animations in a `SpriteFrames`.
    fn animation_names(&mut self, _frames: &Asset) -> Vec<Name> {
        Vec::new()
    }

    /// One of those animations.
    fn animation(&mut self, _frames: &Asset, _name: &str) -> Option<Animation> {
        None
    }

    /// Its timing alone. Each step asks for it, since Godot announces no change of that.
    fn timing(&mut self, _frames: &Asset, _name: &str) -> Option<Timing> {
        None
    }

    /// Lays out the text of a label around the origin.
    fn shape(&mut self, _label: &Label, _oversampling: f32) -> ShapedText {
        ShapedText::default()
    }
}

struct NoArt;

impl Art for NoArt {}

impl Default for Box<dyn Art> {
    fn default() -> Self {
        Box::new(NoArt)
    }
}

/// A texture, which may be a part of a larger one.
#[derive(Debug, Clone, PartialEq)]
pub struct TextureInfo {
    /// Its size, with its margins.
    pub size: Vec2,
    /// The host's id of the texture that holds its pixels: itself, or its atlas.
    pub page: u64,
    /// The size of the page.
    pub page_size: Vec2,
    /// Where on the page its top left corner would be, with its margins.
    pub origin: Vec2,
    /// The part of the page outside which it is empty.
    pub region: Rect,
    /// Whether its neighbours on the page must not bleed into it.
    pub is_clipped: bool,
    /// What kind of texture the page is.
    pub kind: TextureKind,
}

impl TextureInfo {
    /// That of a plain texture which is all of its page.
    pub fn whole(page: u64, size: Vec2) -> Self {
        Self {
            size,
            page,
            page_size: size,
            origin: Vec2::ZERO,
            region: Rect::EVERYWHERE,
            is_clipped: false,
            kind: TextureKind::Plain,
        }
    }
}

/// The kinds of texture that are drawn differently.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TextureKind {
    /// Only colours.
    Plain,
    /// It has a filter, a repeat mode or a specular map of its own.
    WithSettings,
    /// Like `WithSettings`, with a normal map.
    WithNormals,
    /// It has code of its own that draws it.
    DrawsItself,
}

/// The kinds of material that are drawn differently.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MaterialInfo {
    /// It only chooses how to blend and to light.
    Blend,
    /// A shader that can be [adapted](crate::shader).
    Shader {
        /// Whether it reads `REGION_RECT`, or anything else that only the adapted shader has.
        needs_adapting: bool,
        /// Whether it reads or writes normals.
        has_normals: bool,
    },
    /// Any other.
    Unknown,
}

/// How fast an [`Animation`] plays.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Timing {
    /// How many frames of duration 1 it shows in a second.
    pub fps: f32,
    /// Whether it starts over at its end.
    pub is_looping: bool,
}

/// One animation of a `SpriteFrames`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Animation {
    /// How fast it plays.
    pub timing: Timing,
    /// Each frame's texture and relative duration.
    pub frames: Vec<(Asset, f32)>,
}

/// A label's text, ready to draw.
#[derive(Debug, Clone, Default)]
pub struct ShapedText {
    /// Its size.
    pub size: Vec2,
    /// Its outlines, and then its letters.
    pub glyphs: Vec<Glyph>,
    /// Set instead of `glyphs` if the host must draw it by itself.
    pub fallback: Option<Asset>,
}

/// One picture of a [`ShapedText`].
#[derive(Debug, Clone)]
pub struct Glyph {
    /// The host's id of the texture that holds it.
    pub page: u64,
    /// Where it is on the page.
    pub uv: Rect,
    /// Where it is drawn.
    pub rect: Rect,
    /// Whether it is an outline.
    pub is_outline: bool,
}
