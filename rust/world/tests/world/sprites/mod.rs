//! Sprites, bars and labels, with a host that decodes their batches as the shader would.

mod animation;
mod bars_and_labels;
mod drawing;
mod shaders;

use ferrokit_world::{
    Affine2, Animation, Art, Asset, Batch, Color, Content, Entity, Glyph, Label, Name, Rect,
    ShapedText, Sprite, TABLE_WIDTH, TextureInfo, Timing, Vec2, View, World,
};

use crate::support::*;

/// The id of a texture that is a part of page 1. Any other is a page of 64 × 32 pixels.
const FROM_ATLAS: u64 = 99;

/// Every `SpriteFrames` has "walk", which loops, and "hit", whose second frame lasts three times as
/// long. Each letter is a square of 10 pixels.
pub struct Gallery;

impl Art for Gallery {
    fn texture(&mut self, texture: &Asset) -> Option<TextureInfo> {
        let page = |id| TextureInfo::whole(id, at(64.0, 32.0));
        Some(match texture.id() {
            FROM_ATLAS => with(page(1), |it| {
                it.region = Rect::new(at(8.0, 4.0), at(16.0, 8.0));
                (it.origin, it.size) = (it.region.min, it.region.size());
            }),
            id => page(id),
        })
    }

    fn animation_names(&mut self, _: &Asset) -> Vec<Name> {
        vec!["hit".into(), "walk".into()]
    }

    fn animation(&mut self, frames: &Asset, name: &str) -> Option<Animation> {
        let list: &[_] = match name {
            "walk" => &[(11, 1.0), (12, 1.0), (13, 1.0)],
            _ => &[(21, 1.0), (22, 3.0), (23, 1.0)],
        };
        Some(Animation {
            timing: self.timing(frames, name)?,
            frames: Vec::from_iter(list.iter().map(|(id, it)| (Asset::new(*id, ()), *it))),
        })
    }

    fn timing(&mut self, _: &Asset, name: &str) -> Option<Timing> {
        ["hit", "walk"].contains(&name).then_some(Timing {
            fps: 10.0,
            is_looping: name == "walk",
        })
    }

    fn shape(&mut self, label: &Label, _: f32) -> ShapedText {
        let size = at(10.0 * label.text.len() as f32, 10.0);
        let glyph = |(index, letter): (usize, u8)| Glyph {
            page: 50,
            uv: Rect::new(at(letter.into(), 0.0), Vec2::ONE),
            rect: Rect::new(at(10.0 * index as f32, 0.0) - size / 2.0, Vec2::splat(10.0)),
            is_outline: false,
        };
        ShapedText {
            size,
            glyphs: label.text.bytes().enumerate().map(glyph).collect(),
            fallback: None,
        }
    }
}

pub fn studio() -> World {
    with(World::new(), |it| it.set_art(Gallery))
}

fn sprite(
    world: &mut World,
    texture: u64,
    place: Vec2,
    change: impl FnOnce(&mut Sprite),
) -> Entity {
    let sprite = with(Sprite::default(), |it| it.texture = Asset::new(texture, ()));
    world.spawn(&parts![with(sprite, change)], place).unwrap()
}

/// One picture as it reaches the screen.
#[derive(Debug, Clone, PartialEq)]
pub struct Quad {
    batch: usize,
    z_index: i16,
    y: f32,
    page: u64,
    material: u64,
    bounds: Rect,
    /// At its top left and bottom right corners, before its transform.
    uv: Rect,
    color: Color,
    flash: Color,
    custom_data: Color,
}

fn decode(draw: impl FnOnce(&mut dyn FnMut(&Batch)) -> Vec<f32>) -> Vec<Quad> {
    let (mut instances, mut count) = (Vec::new(), 0);
    let table = draw(&mut |batch| {
        for floats in batch.buffer().chunks(batch.stride()) {
            let settings = (count, batch.z_index, batch.y, batch.material);
            instances.push((
                settings,
                batch.pages.to_vec(),
                batch.content.clone(),
                floats.to_vec(),
            ));
        }
        count += 1;
    });
    let columns = TABLE_WIDTH / 3;
    let entry = |column: f32, row: f32| -> [[f32; 4]; 3] {
        let index = row as usize * columns + column as usize % columns;
        table.as_chunks().0.as_chunks().0[index]
    };
    let quad = |((batch, z_index, y, material), pages, content, it): (_, Vec<u64>, _, Vec<f32>)| {
        let (page, rect, uv, color, effects) = match content {
            Content::Alike { rect, uv } => (0, rect, uv, Color::WHITE, entry(0.0, 0.0)),
            _ => {
                let [[x, y, width, height], [u, v, across, down], _] = entry(it[12], it[13]);
                let start = at(u, v) - at(across, down).min(Vec2::ZERO);
                (
                    it[12] as usize / columns + it[14] as usize / columns * 4,
                    Rect::new(at(x, y), at(width, height)),
                    Rect::new(start, at(across, down)),
                    Color([it[8], it[9], it[10], it[11]]),
                    entry(it[14], it[15]),
                )
            }
        };
        let transform = Affine2::from_cols_array(&[it[0], it[4], it[1], it[5], it[3], it[7]]);
        Quad {
            batch,
            z_index,
            y,
            page: pages[page],
            material,
            bounds: rect.transformed(&transform),
            uv,
            color,
            flash: Color(effects[0]),
            custom_data: Color(effects[1]),
        }
    };
    instances.into_iter().map(quad).collect()
}

fn draw_at(world: &mut World, view: &View, fraction: f32) -> Vec<Quad> {
    decode(|output| world.draw_sprites(view, fraction, output).to_vec())
}

pub fn draw(world: &mut World) -> Vec<Quad> {
    draw_at(world, &View::default(), 1.0)
}

fn batch_count(quads: &[Quad]) -> usize {
    quads.last().map_or(0, |it| it.batch + 1)
}

fn centre(quad: &Quad) -> Vec2 {
    quad.bounds.min.midpoint(quad.bounds.max)
}
