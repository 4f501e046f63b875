//! Sprites that one call draws, and the buffer that Godot's MultiMesh draws them from.

use glam::Vec2;

use super::Sprite;
use super::look::{Key, Look, Region, TextureInfo};
use crate::{Asset, Color, Transform, World};

/// The rectangle of a sprite, relative to its entity.
#[derive(Debug, PartialEq)]
struct Quad {
    /// Negative where it is flipped.
    size: Vec2,
    offset: Vec2,
}

impl Quad {
    #[inline(always)]
    fn matrix(&self, transform: &Transform, base_y: f32) -> [[f32; 4]; 2] {
        let (size, offset) = (self.size * transform.scale, self.offset * transform.scale);
        let position = transform.position - Vec2::new(0.0, base_y);
        if transform.rotation == 0.0 {
            let origin = position + offset;
            return [[size.x, 0.0, 0.0, origin.x], [0.0, size.y, 0.0, origin.y]];
        }
        let (sin, cos) = transform.rotation.sin_cos();
        let origin = position + Vec2::new(cos, sin).rotate(offset);
        [
            [cos * size.x, -sin * size.y, 0.0, origin.x],
            [sin * size.x, cos * size.y, 0.0, origin.y],
        ]
    }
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
    /// The height that it is sorted by. The positions of its instances are relative to it.
    pub y: f32,
    /// The part of the page that the mesh shows, in UV units.
    pub uv: Region,
    /// Whether each instance's custom data holds its region in pixels, for a shader to apply.
    pub has_regions: bool,
    pub(super) key: Key,
    slots: Vec<u32>,
    /// Each with how many sprites in a row have it. A crowd mostly shares one.
    quads: Vec<(u32, Quad)>,
    /// A colour and a region for each sprite, or for none. Most batches never need them, and they
    /// double the data that goes to the GPU.
    extras: Vec<[[f32; 4]; 2]>,
    whole_page: Region,
}

impl Batch {
    pub(super) fn with_capacity(count: usize) -> Self {
        Self {
            slots: Vec::with_capacity(count),
            ..Self::default()
        }
    }

    /// How many sprites it has.
    pub fn count(&self) -> usize {
        self.slots.len()
    }

    /// Whether instances have a colour and custom data after their transform.
    pub fn has_extras(&self) -> bool {
        !self.extras.is_empty()
    }

    /// How many floats an instance takes.
    pub fn stride(&self) -> usize {
        if self.has_extras() { 16 } else { 8 }
    }

    /// Fills `buffer` with instances of a unit square centred on the origin, in MultiMesh's 2D
    /// layout, at `fraction` of the way through the tick.
    pub fn write(&self, world: &World, fraction: f32, buffer: &mut [f32]) {
        let halves = buffer.as_chunks_mut::<4>().0.as_chunks_mut::<2>().0;
        if self.has_extras() {
            let instances = halves.as_chunks_mut::<2>().0;
            self.place(world, fraction, instances, |matrix, index| {
                [matrix, self.extras[index]]
            });
        } else {
            self.place(world, fraction, halves, |matrix, _| matrix);
        }
    }

    #[inline(always)]
    fn place<T>(
        &self,
        world: &World,
        fraction: f32,
        instances: &mut [T],
        instance: impl Fn([[f32; 4]; 2], usize) -> T,
    ) {
        let (placements, tick, mut start) = (&world.placements[..], world.frame.tick, 0);
        for (count, quad) in &self.quads {
            let run = start..start + *count as usize;
            start = run.end;
            let sprites = instances[run.clone()]
                .iter_mut()
                .zip(&self.slots[run.clone()]);
            for ((place, slot), index) in sprites.zip(run) {
                let transform = placements[*slot as usize].blended(tick, fraction);
                *place = instance(quad.matrix(&transform, self.y), index);
            }
        }
    }

    /// Empties it for sprites that look like this one, and keeps its memory.
    pub(super) fn reopen(&mut self, sprite: &Sprite, look: &Look, texture: &TextureInfo, y: f32) {
        let size = texture.page_size;
        let whole_page = [0.0, 0.0, size.x, size.y];
        let [left, top, width, height] = look.key.region.map_or(whole_page, |_| look.region);
        self.slots.clear();
        self.quads.clear();
        self.extras.clear();
        *self = Self {
            page: texture.page.clone(),
            material: sprite.material.clone(),
            z_index: sprite.z_index,
            y,
            uv: [left / size.x, top / size.y, width / size.x, height / size.y],
            has_regions: false,
            key: look.key,
            slots: std::mem::take(&mut self.slots),
            quads: std::mem::take(&mut self.quads),
            extras: std::mem::take(&mut self.extras),
            whole_page,
        };
    }

    #[inline(always)]
    pub(super) fn push(&mut self, slot: u32, sprite: &Sprite, look: &Look) {
        if self.has_extras() || look.has_region || sprite.modulate != Color::WHITE {
            if !self.has_extras() {
                self.extras
                    .resize(self.count(), [Color::WHITE.0, self.whole_page]);
            }
            self.extras.push([sprite.modulate.0, look.region]);
            self.has_regions |= look.has_region;
        }
        let sign = |is_flipped| if is_flipped { -1.0 } else { 1.0 };
        let stretch = Vec2::new(sign(sprite.flip_h), sign(sprite.flip_v)) * sprite.scale;
        let quad = Quad {
            size: Vec2::new(look.region[2], look.region[3]) * stretch,
            offset: sprite.offset + look.offset * stretch,
        };
        self.slots.push(slot);
        match self.quads.last_mut() {
            Some((count, last)) if *last == quad => *count += 1,
            _ => self.quads.push((1, quad)),
        }
    }
}
