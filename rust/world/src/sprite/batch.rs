//! Turns sprites into the buffers that Godot's MultiMesh draws.

use glam::Vec2;
use rustc_hash::FxHashMap;

use super::Sprite;
use crate::entity::Member;
use crate::{Asset, Color, Transform, TypeKey, World};

/// A rectangle of a texture in pixels: x, y, width and height.
pub type Region = [f32; 4];

/// What the host knows about a sprite's texture.
#[derive(Debug, Clone, Default)]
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

/// How to draw a frame.
#[derive(Debug, Clone, Copy)]
pub struct DrawOptions<'a> {
    /// How far the frame is through the tick, from 0 to 1.
    pub fraction: f32,
    /// To sort by y: the heights, ascending, of other things that are drawn among the sprites.
    /// No batch reaches across one of them.
    pub y_sort: Option<&'a [f32]>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Key {
    page: u64,
    material: u64,
    z_index: i16,
    /// The bits of the one region that all show, if they cannot each carry their own.
    region: Option<[u32; 4]>,
}

/// Sprites that one call draws.
#[derive(Debug, Default)]
pub struct Batch {
    /// The texture.
    pub page: Asset,
    /// The material, or none.
    pub material: Asset,
    /// The layer.
    pub z_index: i16,
    /// The height that it is sorted by. Positions in `instances` are relative to it.
    pub y: f32,
    /// The part of the page that the mesh shows, in UV units.
    pub uv: Region,
    /// Whether each instance's custom data holds its region in pixels, for a shader to apply.
    pub has_regions: bool,
    /// Whether instances have a colour and custom data after their transform.
    pub has_extras: bool,
    /// The instances of a unit square centred on the origin, in MultiMesh's 2D layout.
    pub instances: Vec<f32>,
    key: Key,
    whole_page: Region,
}

impl Batch {
    /// How many floats an instance takes.
    pub fn stride(&self) -> usize {
        if self.has_extras { 16 } else { 8 }
    }

    #[inline]
    fn push(&mut self, sprite: &Sprite, look: &Look, transform: &Transform) {
        let flip = Vec2::new(
            if sprite.flip_h { -1.0 } else { 1.0 },
            if sprite.flip_v { -1.0 } else { 1.0 },
        );
        let stretch = flip * sprite.scale;
        let size = Vec2::new(look.region[2], look.region[3]) * stretch * transform.scale;
        let offset = (sprite.offset + look.offset * stretch) * transform.scale;
        let (sin, cos) = if transform.rotation == 0.0 {
            (0.0, 1.0)
        } else {
            transform.rotation.sin_cos()
        };
        let origin = transform.position + Vec2::new(cos, sin).rotate(offset);

        if !self.has_extras && (look.has_region || sprite.modulate != Color::WHITE) {
            self.add_extras();
        }
        self.instances.extend_from_slice(&[
            cos * size.x,
            -sin * size.y,
            0.0,
            origin.x,
            sin * size.x,
            cos * size.y,
            0.0,
            origin.y - self.y,
        ]);
        if self.has_extras {
            self.has_regions |= look.has_region;
            self.instances
                .extend_from_slice([sprite.modulate.0, look.region].as_flattened());
        }
    }

    /// Most batches never need the extras, which double the data that goes to the GPU.
    #[cold]
    fn add_extras(&mut self) {
        self.has_extras = true;
        let count = self.instances.len() / 8;
        self.instances.resize(count * 16, 0.0);
        for index in (0..count).rev() {
            self.instances
                .copy_within(index * 8..index * 8 + 8, index * 16);
            let extras = [Color::WHITE.0, self.whole_page];
            self.instances[index * 16 + 8..][..8].copy_from_slice(extras.as_flattened());
        }
    }
}

/// The fields of a sprite that decide its [`Look`].
type Source = (u64, u64, i16, u16, u16, u32);

/// What a sprite shows, and the kind of batch that can draw it.
#[derive(Clone, Copy, Default)]
struct Look {
    key: Key,
    region: Region,
    offset: Vec2,
    has_region: bool,
}

impl Look {
    fn new(sprite: &Sprite, texture: &TextureInfo) -> Self {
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

/// Builds the batches of a frame, and keeps their memory for the next.
#[derive(Default)]
pub struct Batcher {
    batches: Vec<Batch>,
    used: usize,
    by_key: FxHashMap<Key, usize>,
    textures: FxHashMap<u64, TextureInfo>,
    sorted: Vec<(i16, i32, u32, Member)>,
}

impl Batcher {
    /// The batches that show the world, in drawing order within each `z_index`.
    pub fn build(
        &mut self,
        world: &World,
        options: DrawOptions,
        mut describe: impl FnMut(&Asset) -> TextureInfo,
    ) -> &[Batch] {
        self.used = 0;
        self.by_key.clear();
        self.textures.clear();
        let sprites = world.ecs.view::<&Sprite>();
        let shown = |member: Member| {
            let sprite = sprites
                .get(member.row)
                .filter(|it| it.visible && it.texture.id() != 0)?;
            let placement = &world.table.placements[member.slot as usize];
            Some((
                sprite,
                placement.blended(world.frame.tick, options.fraction),
            ))
        };
        let members = world.table.members(TypeKey::of::<Sprite>());

        if let Some(others) = options.y_sort {
            let mut sorted = std::mem::take(&mut self.sorted);
            sorted.clear();
            sorted.extend(members.zip(0..).filter_map(|(member, order)| {
                let (sprite, transform) = shown(member)?;
                Some((
                    sprite.z_index,
                    sortable(transform.position.y),
                    order,
                    member,
                ))
            }));
            sorted.sort_unstable_by_key(|(z, y, order, _)| (*z, *y, *order));
            self.add_runs(
                sorted.iter().filter_map(|it| shown(it.3)),
                others,
                &mut describe,
            );
            self.sorted = sorted;
        } else {
            self.add_by_key(members.filter_map(shown), &mut describe);
        }
        self.batches.truncate(self.used);
        &self.batches
    }

    fn add_by_key<'a>(
        &mut self,
        sprites: impl Iterator<Item = (&'a Sprite, Transform)>,
        describe: &mut impl FnMut(&Asset) -> TextureInfo,
    ) {
        // Neighbours mostly look the same, which saves both look-ups.
        let (mut source, mut look, mut index) = (Source::default(), Look::default(), 0);
        for (sprite, transform) in sprites {
            if source != source_of(sprite) {
                let previous_key = look.key;
                (source, look) = (source_of(sprite), self.look(sprite, describe));
                if look.key != previous_key || self.used == 0 {
                    index = self.by_key.get(&look.key).copied().unwrap_or_else(|| {
                        self.by_key.insert(look.key, self.used);
                        self.open(sprite, &look, 0.0)
                    });
                }
            }
            self.batches[index].push(sprite, &look, &transform);
        }
    }

    fn add_runs<'a>(
        &mut self,
        sprites: impl Iterator<Item = (&'a Sprite, Transform)>,
        others: &[f32],
        describe: &mut impl FnMut(&Asset) -> TextureInfo,
    ) {
        let mut run_ends = f32::NEG_INFINITY;
        for (sprite, transform) in sprites {
            let (look, y) = (self.look(sprite, describe), transform.position.y);
            if y > run_ends || self.batches[self.used - 1].key != look.key {
                let next = others.get(others.partition_point(|other| *other < y));
                run_ends = next.copied().unwrap_or(f32::INFINITY);
                self.open(sprite, &look, y);
            }
            self.batches[self.used - 1].push(sprite, &look, &transform);
        }
    }

    fn look(&mut self, sprite: &Sprite, describe: &mut impl FnMut(&Asset) -> TextureInfo) -> Look {
        let texture = self.textures.entry(sprite.texture.id());
        Look::new(sprite, texture.or_insert_with(|| describe(&sprite.texture)))
    }

    fn open(&mut self, sprite: &Sprite, look: &Look, y: f32) -> usize {
        if self.used == self.batches.len() {
            self.batches.push(Batch::default());
        }
        let TextureInfo {
            page,
            page_size: size,
            ..
        } = &self.textures[&sprite.texture.id()];
        let whole_page = [0.0, 0.0, size.x, size.y];
        let [left, top, width, height] = if look.key.region.is_some() {
            look.region
        } else {
            whole_page
        };
        let batch = &mut self.batches[self.used];
        batch.instances.clear();
        *batch = Batch {
            page: page.clone(),
            material: sprite.material.clone(),
            z_index: sprite.z_index,
            y,
            uv: [left / size.x, top / size.y, width / size.x, height / size.y],
            has_regions: false,
            has_extras: false,
            instances: std::mem::take(&mut batch.instances),
            key: look.key,
            whole_page,
        };
        self.used += 1;
        self.used - 1
    }
}

#[inline]
fn source_of(sprite: &Sprite) -> Source {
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

/// An int that sorts as the float does.
fn sortable(value: f32) -> i32 {
    let bits = (value + 0.0).to_bits() as i32;
    bits ^ ((bits >> 31) & i32::MAX)
}
