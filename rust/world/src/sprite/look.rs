//! Which part of which texture a sprite shows.

use glam::Vec2;

use super::Sprite;
use crate::Asset;

/// A rectangle of a texture in pixels: x, y, width and height.
pub type Region = [f32; 4];

/// What the host knows about a sprite's texture.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TextureInfo {
    /// The texture that holds its pixels: itself, or its atlas.
    pub page: Asset,
    /// The size of the page.
    pub page_size: Vec2,
    /// Where on the page it is.
    pub region: Region,
    /// Where the region's centre is relative to the texture's, when an atlas trimmed its margins.
    pub offset: Vec2,
}

/// Sprites with the same key can share a batch.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Key {
    page: u64,
    material: u64,
    z_index: i16,
    /// The bits of the one region that all show, if they cannot each carry their own.
    pub region: Option<[u32; 4]>,
}

/// The fields of a sprite that decide its [`Look`].
pub(super) type Source = (u64, u64, i16, u16, u16, u32);

/// What a sprite shows, and the kind of batch that can draw it.
#[derive(Clone, Copy, Default)]
pub(super) struct Look {
    pub key: Key,
    pub region: Region,
    pub offset: Vec2,
    pub has_region: bool,
}

impl Look {
    pub fn new(sprite: &Sprite, texture: &TextureInfo) -> Self {
        let [x, y, width, height] = texture.region;
        let (columns, rows) = (u32::from(sprite.hframes), u32::from(sprite.vframes));
        let (width, height) = (width / columns as f32, height / rows as f32);
        let (column, row) = (sprite.frame % columns, sprite.frame / columns % rows);
        let region = [
            x + column as f32 * width,
            y + row as f32 * height,
            width,
            height,
        ];

        let is_whole = region == [0.0, 0.0, texture.page_size.x, texture.page_size.y];
        // Our shader applies regions, so a material rules it out. The Compatibility renderer
        // keeps custom data in half floats, whose 10 bits of mantissa must hold it exactly.
        let can_carry =
            sprite.material.id() == 0 && region.iter().all(|it| it.to_bits() & 0x1FFF == 0);
        let key = Key {
            page: texture.page.id(),
            material: sprite.material.id(),
            z_index: sprite.z_index,
            region: (!is_whole && !can_carry).then(|| region.map(f32::to_bits)),
        };
        Self {
            key,
            region,
            offset: texture.offset,
            has_region: !is_whole && can_carry,
        }
    }
}

#[inline]
pub(super) fn source_of(sprite: &Sprite) -> Source {
    let Sprite {
        z_index,
        hframes,
        vframes,
        frame,
        ..
    } = *sprite;
    (
        sprite.texture.id(),
        sprite.material.id(),
        z_index,
        hframes,
        vframes,
        frame,
    )
}
