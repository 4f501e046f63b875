//! Sorts a world's sprites into batches.

use rustc_hash::FxHashMap;

use super::look::{Key, Look, Source, TextureInfo, source_of};
use super::{Batch, Sprite};
use crate::{Asset, TypeKey, World};

/// How to draw a frame.
#[derive(Debug, Clone, Copy)]
pub struct DrawOptions<'a> {
    /// How far the frame is through the tick, from 0 to 1.
    pub fraction: f32,
    /// To sort by y: the heights, ascending, of other things that are drawn among the sprites.
    /// No batch reaches across one of them.
    pub y_sort: Option<&'a [f32]>,
}

/// Keeps the batches of one world. While sprites only move, they stay as they are.
#[derive(Default)]
pub struct Batcher {
    batches: Vec<Batch>,
    used: usize,
    by_key: FxHashMap<Key, usize>,
    textures: FxHashMap<u64, (Asset, TextureInfo)>,
    sorted: Vec<(i16, i32, u32, u32)>,
    /// The count of sprite edits that the batches are for, unless they are y-sorted.
    built_for: Option<u64>,
}

impl Batcher {
    /// The batches that show the world, in drawing order within each `z_index`.
    pub fn build(
        &mut self,
        world: &World,
        options: DrawOptions,
        mut describe: impl FnMut(&Asset) -> TextureInfo,
    ) -> &[Batch] {
        let state = (options.y_sort.is_none()).then_some(world.columns.edits::<Sprite>());
        let is_current = std::mem::replace(&mut self.built_for, state) == state
            && state.is_some()
            && !self.has_changed_textures(&mut describe);
        if !is_current {
            self.rebuild(world, options, &mut describe);
        }
        &self.batches
    }

    /// Whether a texture has another size or region than the batches show. The world cannot tell.
    pub fn has_changed_textures(&self, mut describe: impl FnMut(&Asset) -> TextureInfo) -> bool {
        (self.textures.values()).any(|(texture, info)| describe(texture) != *info)
    }

    fn rebuild(
        &mut self,
        world: &World,
        options: DrawOptions,
        describe: &mut impl FnMut(&Asset) -> TextureInfo,
    ) {
        self.used = 0;
        self.by_key.clear();
        if self.batches.is_empty() {
            // Most sprites share the first batch, which then need not grow in steps.
            (self.batches).push(Batch::with_capacity(world.count(TypeKey::of::<Sprite>())));
        }
        self.textures.clear();
        let sprites = world.columns.view::<Sprite>();
        let shown = |slot: u32| {
            let sprite = sprites.get(slot)?;
            (sprite.visible && sprite.texture.id() != 0).then_some((slot, sprite))
        };
        let members = world.slots(TypeKey::of::<Sprite>());

        if let Some(others) = options.y_sort {
            let height = |slot: u32| {
                let placement = &world.placements[slot as usize];
                placement
                    .blended(world.frame.tick, options.fraction)
                    .position
                    .y
            };
            let mut sorted = std::mem::take(&mut self.sorted);
            sorted.clear();
            sorted.extend(members.zip(0..).filter_map(|(slot, order)| {
                let (slot, sprite) = shown(slot)?;
                Some((sprite.z_index, sortable(height(slot)), order, slot))
            }));
            sorted.sort_unstable_by_key(|(z, y, order, _)| (*z, *y, *order));
            let in_order = sorted.iter().filter_map(|it| shown(it.3));
            let in_order = in_order.map(|(slot, sprite)| (slot, sprite, height(slot)));
            self.add_runs(in_order, others, describe);
            self.sorted = sorted;
        } else {
            self.add_by_key(members.filter_map(shown), describe);
        }
        self.batches.truncate(self.used);
    }

    fn add_by_key<'a>(
        &mut self,
        sprites: impl Iterator<Item = (u32, &'a Sprite)>,
        describe: &mut impl FnMut(&Asset) -> TextureInfo,
    ) {
        // Neighbours mostly look the same, which saves both look-ups.
        let (mut source, mut look, mut index) = (Source::default(), Look::default(), 0);
        for (slot, sprite) in sprites {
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
            self.batches[index].push(slot, sprite, &look);
        }
    }

    fn add_runs<'a>(
        &mut self,
        sprites: impl Iterator<Item = (u32, &'a Sprite, f32)>,
        others: &[f32],
        describe: &mut impl FnMut(&Asset) -> TextureInfo,
    ) {
        let mut run_ends = f32::NEG_INFINITY;
        for (slot, sprite, y) in sprites {
            let look = self.look(sprite, describe);
            if y > run_ends || self.batches[self.used - 1].key != look.key {
                let next = others.get(others.partition_point(|other| *other < y));
                run_ends = next.copied().unwrap_or(f32::INFINITY);
                self.open(sprite, &look, y);
            }
            self.batches[self.used - 1].push(slot, sprite, &look);
        }
    }

    fn look(&mut self, sprite: &Sprite, describe: &mut impl FnMut(&Asset) -> TextureInfo) -> Look {
        let known = self.textures.entry(sprite.texture.id());
        let (_, info) =
            known.or_insert_with(|| (sprite.texture.clone(), describe(&sprite.texture)));
        Look::new(sprite, info)
    }

    fn open(&mut self, sprite: &Sprite, look: &Look, y: f32) -> usize {
        if self.used == self.batches.len() {
            self.batches.push(Batch::default());
        }
        let (_, info) = &self.textures[&sprite.texture.id()];
        self.batches[self.used].reopen(sprite, look, info, y);
        self.used += 1;
        self.used - 1
    }
}

/// An int that sorts as the float does.
fn sortable(value: f32) -> i32 {
    let bits = (value + 0.0).to_bits() as i32;
    bits ^ ((bits >> 31) & i32::MAX)
}
