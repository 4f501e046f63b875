//! Sprites, and their animation.

mod batch;
mod batcher;
mod look;

use glam::Vec2;

pub use batch::Batch;
pub use batcher::{Batcher, DrawOptions};
pub use look::{Region, TextureInfo};

use crate::transform::Frame;
use crate::{Asset, Color, Store};

/// Those of the largest sheet. An animation's start plus its length is thus a valid `frame`.
const MOST_FRAMES: f32 = 16384.0 * 16384.0;

component! {
    /// Draws a texture centred on its entity.
    ///
    /// Sprites are not nodes. Those with one texture, material and [member z_index] are drawn in one
    /// batch, in spawn order. When the [KitWorld2D] has [member CanvasItem.y_sort_enabled], they are
    /// sorted by the y of their entities instead.
    #[class("KitSprite2D")]
    pub struct Sprite {
        /// What it shows. An [AtlasTexture] shares a batch with the rest of its atlas.
        #[field(resource("Texture2D"))]
        texture: Asset = Asset::NONE,
        /// The colour that the texture is multiplied by.
        modulate: Color = Color::WHITE,
        /// Whether it is drawn.
        visible: bool = true,
        /// Sprites and nodes with a higher one are drawn over it. It is added to the world's.
        #[field(range(-4096.0, 4096.0))]
        z_index: i16 = 0,
        /// The material that it is drawn with. Each frame of a sheet then takes a batch of its own.
        #[field(resource("CanvasItemMaterial,ShaderMaterial"))]
        material: Asset = Asset::NONE,
        /// Where its centre is, relative to the entity.
        #[field(group("Offset"), unit("px"))]
        offset: Vec2 = Vec2::ZERO,
        /// Sizes the texture around its centre. Unlike the entity's scale, it leaves the colliders
        /// and [member offset] as they are.
        #[field(range(-1e4, 1e4))]
        scale: Vec2 = Vec2::ONE,
        /// Mirrors the texture left to right.
        flip_h: bool = false,
        /// Mirrors the texture top to bottom.
        flip_v: bool = false,
        /// How many columns the texture is cut into.
        #[field(group("Animation"), range(1.0, 16384.0))]
        hframes: u16 = 1,
        /// How many rows the texture is cut into.
        #[field(range(1.0, 16384.0))]
        vframes: u16 = 1,
        /// The frame that it shows, counted row by row. Past the last one it starts over.
        #[field(at_least(0.0))]
        frame: u32 = 0,
        /// How many frames it plays in a second. At 0 it stands still.
        #[field(range(0.0, 1000.0))]
        fps: f32 = 0.0,
        /// The first frame of the animation.
        #[field(range(0.0, MOST_FRAMES))]
        animation_start: u32 = 0,
        /// How many frames the animation has. At 0 it runs to the end of the sheet.
        #[field(range(0.0, MOST_FRAMES))]
        animation_length: u32 = 0,
        /// Whether the animation starts over at its end, or stays on its last frame.
        looping: bool = true,
        /// How far it is into its frame, from 0 to 1.
        #[field(internal())]
        progress: f32 = 0.0,
    }
}

impl Sprite {
    fn advance(&mut self, delta: f32) {
        let progress = self.progress + self.fps * delta;
        // The allowance absorbs rounding, so that 10 fps at 60 ticks is every sixth tick.
        let passed = (progress + 1e-4) as u32;
        self.progress = progress - passed as f32;

        let sheet = u32::from(self.hframes) * u32::from(self.vframes);
        let length = match self.animation_length {
            0 => sheet.saturating_sub(self.animation_start).max(1),
            length => length,
        };
        // A frame outside the animation means that another one was just chosen.
        let at = self
            .frame
            .checked_sub(self.animation_start)
            .filter(|at| *at < length);
        let at = at.map_or(0, |at| at + passed);
        self.frame = self.animation_start
            + if self.looping {
                at % length
            } else {
                at.min(length - 1)
            };
    }
}

/// Plays the sprites' frames.
#[derive(Default)]
pub(crate) struct Animations {
    /// Whether any sprite may be animated, so that a world with none skips the pass.
    may_play: bool,
}

impl Animations {
    pub fn sprite_changed(&mut self, store: &Store, slot: u32) {
        self.may_play |= (store.columns.view::<Sprite>().get(slot)).is_some_and(|it| it.fps > 0.0);
    }

    pub fn restore(&mut self) {
        self.may_play = true;
    }

    pub fn advance(&mut self, store: &mut Store, frame: &mut Frame, delta: f32) {
        if !std::mem::take(&mut self.may_play) {
            return;
        }
        let (mut sprites, mut looks_different) = (store.columns.view_mut::<Sprite>(), false);
        for (_, sprite) in sprites.iter_mut().filter(|(_, it)| it.fps > 0.0) {
            let shown = sprite.frame;
            sprite.advance(delta);
            self.may_play = true;
            looks_different |= sprite.frame != shown;
        }
        if looks_different {
            store.columns.mark_edited::<Sprite>();
            frame.mark_changed();
        }
    }
}
