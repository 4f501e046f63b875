//! The declaration of a sprite.

use glam::Vec2;

use crate::{Asset, Color, ComponentRef, Name, Result, World};

/// Those of the largest sheet. An animation's start plus its length is thus a valid `frame`.
const MOST_FRAMES: f32 = 16384.0 * 16384.0;

/// The animation that a new `SpriteFrames` has.
const DEFAULT_ANIMATION: &str = "default";

component! {
    /// Draws a texture centred on its entity, as a [Sprite2D] or an [AnimatedSprite2D] would.
    ///
    /// Sprites are not nodes, and thousands of them take one draw call. They are drawn in spawn
    /// order, each child over its parent. When the [KitWorld2D] has
    /// [member CanvasItem.y_sort_enabled], they are sorted by the y of their entities instead.
    #[class("KitSprite2D")]
    pub struct Sprite {
        /// What it shows, unless it has [member sprite_frames].
        #[field(resource("Texture2D"))]
        texture: Asset = Asset::NONE,
        /// The colour that the texture is multiplied by.
        modulate: Color = Color::WHITE,
        /// Whether it is drawn.
        visible: bool = true,
        /// Sprites and nodes with a higher one are drawn over it. It is added to the world's, and to
        /// that of each ancestor's sprite.
        #[field(range(-4096.0, 4096.0))]
        z_index: i16 = 0,
        /// The material that it is drawn with. Sprites share a batch only if they share it.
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
        /// How many columns [member texture] is cut into.
        #[field(group("Sheet"), range(1.0, 16384.0))]
        hframes: u16 = 1,
        /// How many rows [member texture] is cut into.
        #[field(range(1.0, 16384.0))]
        vframes: u16 = 1,
        /// The frame that it shows. A sheet's frames are counted row by row, and start over past the
        /// last one. With [member sprite_frames] it is a frame of the [member animation].
        #[field(at_least(0.0))]
        frame: u32 = 0,
        /// How many frames of the sheet it plays in a second. At 0 it stands still.
        #[field(range(0.0, 1000.0))]
        fps: f32 = 0.0,
        /// The first frame of the sheet that it plays.
        #[field(range(0.0, MOST_FRAMES))]
        animation_start: u32 = 0,
        /// How many frames of the sheet it plays. At 0 it plays to the end of the sheet.
        #[field(range(0.0, MOST_FRAMES))]
        animation_length: u32 = 0,
        /// Whether those frames start over at their end, or it stays on the last one.
        looping: bool = true,
        /// How far it is into its frame, from 0 to 1.
        #[field(internal())]
        progress: f32 = 0.0,
    }
    rare extras: SpriteExtras;

    impl {
        /// Plays an animation of [member sprite_frames] from its start. If that is the current
        /// [member animation], or if `name` is empty, it goes on from where it is, and starts over
        /// only if it had finished. So you can call it in every step.
        fn play(name: Name = Name::default()) = play;
        /// Stops at the current frame.
        fn pause() = pause;
        /// Stops, and goes back to the first frame.
        fn stop() = stop;
        /// Paints the sprite's shape in `color` for `seconds`, and fades back during the second
        /// half of that time. The alpha of `color` is how far it covers the picture.
        fn flash(color: Color, seconds: f32) = flash;
    }
}

component! {
    /// The fields of a [`Sprite`] that few sprites change by themselves.
    #[class("KitSprite2DExtras")]
    pub struct SpriteExtras {
        /// Named animations, which it shows instead of [member texture] and its sheet.
        #[field(group("Animation"), resource("SpriteFrames"))]
        sprite_frames: Asset = Asset::NONE,
        /// The current animation of [member sprite_frames]. Changing it starts the new one from its
        /// beginning. A sprite that is spawned with a name that those lack takes their first one.
        animation: Name = DEFAULT_ANIMATION.into(),
        /// Whether its frames advance. It turns false when an [member animation] that does not loop
        /// has finished.
        playing: bool = true,
        /// Multiplies the speed of its animation. Below 0 it plays backwards.
        #[field(range(-1000.0, 1000.0))]
        speed_scale: f32 = 1.0,
        /// Four numbers for the shader of its [member material], which reads them as
        /// `INSTANCE_CUSTOM` in `vertex()`. Sprites that differ in them still share a batch.
        #[field(group("Shader"))]
        custom_data: Color = Color([0.0; 4]),
    }
}

impl Sprite {
    #[inline]
    pub(super) fn has_sprite_frames(&self) -> bool {
        self.extras.is_set() && self.extras.sprite_frames.id() != 0
    }

    #[inline]
    pub(super) fn is_animated(&self) -> bool {
        self.fps > 0.0 || self.has_sprite_frames()
    }
}

fn play(world: &mut World, this: ComponentRef, name: Name) -> Result<()> {
    world.play(this.entity, &name)
}

fn pause(world: &mut World, this: ComponentRef) -> Result<()> {
    world.edit_at(this, |it: &mut Sprite| {
        it.extras.edit(|it| it.playing = false)
    })
}

fn stop(world: &mut World, this: ComponentRef) -> Result<()> {
    world.edit_at(this, |it: &mut Sprite| {
        it.extras.edit(|it| it.playing = false);
        // A sheet goes on to the start of its run.
        (it.frame, it.progress) = (0, 0.0);
    })
}

fn flash(world: &mut World, this: ComponentRef, color: Color, seconds: f32) -> Result<()> {
    world.flash(this.entity, color, seconds)
}
