//! Damage numbers and name tags.

use std::hash::BuildHasher;

use glam::Vec2;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::order::layer_finder;
use super::paint::matrix;
use super::{Art, Glyph, Moment, Tints};
use crate::batch::{Batch, Batcher, Fallback, Paint, Picture, Rect, Technique, View};
use crate::{Asset, Color, Store, TypeKey};

/// How many texts are kept that no label in sight has, such as the damage numbers that come again.
const SPARE_TEXTS: usize = 4096;

component! {
    /// Draws a text centred on its entity, such as a damage number or a name.
    ///
    /// It turns and scales with the entity, but is never mirrored. The letters of all labels are
    /// drawn together, over the sprites and bars of their [member z_index].
    #[class("KitLabel2D")]
    pub struct Label {
        /// What it shows, in any script. It is never read as markup, and never translated. Each line
        /// is centred. It can have 10,000 characters.
        #[field(no_longer_than(10_000))]
        text: String = String::new(),
        /// The font, with its fallbacks. Without one, it has the project's default font.
        #[field(resource("Font"))]
        font: Asset = Asset::NONE,
        /// The size of the font.
        #[field(range(1.0, 1024.0), unit("px"))]
        font_size: u16 = 16,
        /// The colour of the text. Its outline is multiplied by it too.
        modulate: Color = Color::WHITE,
        /// Where its centre is, relative to the entity.
        #[field(unit("px"))]
        offset: Vec2 = Vec2::ZERO,
        /// Whether it is drawn.
        visible: bool = true,
        /// Sprites and nodes with a higher one are drawn over it. It is added to that of the entity's
        /// sprite.
        #[field(range(-4096.0, 4096.0))]
        z_index: i16 = 0,
        /// The size of the outline around its letters. At 0 it has none.
        #[field(group("Outline"), range(0.0, 127.0), unit("px"))]
        outline_size: u16 = 0,
        /// The colour of that outline.
        outline_color: Color = Color([0.0, 0.0, 0.0, 1.0]),
    }
}

/// What decides the shape of a label, beside its text.
type Typeface = (u64, u16, u16);

fn typeface(label: &Label) -> Typeface {
    (label.font.id(), label.font_size, label.outline_size)
}

/// A text that has been shaped.
struct Text {
    text: String,
    typeface: Typeface,
    /// How far it reaches from its centre.
    reach: f32,
    /// The index of each one's picture, its place, and whether it is an outline.
    glyphs: Vec<(usize, Vec2, bool)>,
}

#[derive(Default)]
pub(crate) struct Labels {
    /// By the hash of the text and the typeface, so that a look-up copies no text.
    texts: FxHashMap<u64, Text>,
    pictures: Vec<Picture>,
    pictures_by_place: FxHashMap<(u64, [u32; 4]), usize>,
    oversampling: f32,
    /// The layer and the slot of each label that may be in sight.
    shown: Vec<(i16, u32)>,
    batcher: Batcher,
}

impl Labels {
    pub(super) fn clear(&mut self) {
        self.texts.clear();
        self.pictures.clear();
        self.pictures_by_place.clear();
    }

    /// Gives `output` the batches of the labels, and returns their table.
    pub fn draw(
        &mut self,
        (store, moment, view): (&Store, Moment, &View),
        (art, tints): (&mut dyn Art, &Tints),
        output: &mut dyn FnMut(&Batch),
    ) -> &[f32] {
        let is_bloated = self.texts.len() > 2 * self.shown.len() + SPARE_TEXTS;
        let oversampling = std::mem::replace(&mut self.oversampling, view.oversampling);
        if is_bloated || oversampling != view.oversampling {
            self.clear();
        }
        self.find_shown(store, moment, view);
        let (labels, tint) = (store.columns.view::<Label>(), tints.reader(store));
        let (shown, mut batcher) = (
            std::mem::take(&mut self.shown),
            std::mem::take(&mut self.batcher),
        );
        let (mut drawing, sees) = (batcher.begin(view, output), view.sight());
        for layer in shown.chunk_by(|a, b| a.0 == b.0) {
            drawing.start_group(layer[0].0, view.foreground());
            for (slot, label) in layer
                .iter()
                .filter_map(|it| Some((it.1, labels.get(it.1)?)))
            {
                let (mut transform, color) = (moment.transform(slot), label.modulate * tint(slot));
                transform.position = moment.position(view, slot, transform.position);
                transform.scale = transform.scale.abs();
                let mut matrix = matrix(&transform, label.offset, Vec2::ONE);
                let (centre, key) = (view.snap(matrix.translation), self.shape(label, art));
                let text = &self.texts[&key];
                if color.0[3] <= 0.0 || !sees(centre, text.reach * transform.scale.max_element()) {
                    continue;
                }
                let paints = [color, color * label.outline_color].map(Paint::of);
                for (picture, place, is_outline) in &text.glyphs {
                    matrix.translation = centre + matrix.matrix2 * *place;
                    let paint = &paints[usize::from(*is_outline)];
                    drawing.add(&self.pictures[*picture], matrix, Some(paint));
                }
            }
        }
        drawing.finish();
        (self.shown, self.batcher) = (shown, batcher);
        self.batcher.table()
    }

    /// Leaves out the labels that are too far away to be worth shaping.
    fn find_shown(&mut self, store: &Store, moment: Moment, view: &View) {
        let (labels, layer_of) = (store.columns.view::<Label>(), layer_finder(store));
        let sees = view.sight();
        let shown = store.slots(TypeKey::of::<Label>()).filter_map(|slot| {
            let label = labels
                .get(slot)
                .filter(|it| it.visible && !it.text.is_empty())?;
            let transform = moment.transform(slot);
            let widest = 4.0 * f32::from(label.font_size) * label.text.len() as f32;
            let reach = widest + f32::from(label.outline_size) + label.offset.length();
            sees(
                transform.position,
                reach * transform.scale.abs().max_element(),
            )
            .then(|| (layer_of(slot, label.z_index), slot))
        });
        self.shown.clear();
        self.shown.extend(shown);
        self.shown.sort_by_key(|(z_index, _)| *z_index);
    }

    /// Gives the key of a label's text.
    #[inline]
    fn shape(&mut self, label: &Label, art: &mut dyn Art) -> u64 {
        let typeface = typeface(label);
        let mut key = FxBuildHasher.hash_one((&label.text, typeface));
        while let Some(known) = self.texts.get(&key) {
            if known.typeface == typeface && known.text == label.text {
                return key;
            }
            key = key.wrapping_add(1);
        }
        let shaped = art.shape(label, self.oversampling);
        // Letters can overhang their lines.
        let margin = Vec2::splat(f32::from(label.font_size + label.outline_size));
        let bounds = Rect::new(-shaped.size / 2.0, shaped.size).grow(margin);
        let glyphs = match &shaped.fallback {
            Some(text) => self.add_fallback(text, bounds, label.outline_size),
            None => shaped.glyphs.iter().map(|it| self.add_glyph(it)).collect(),
        };
        let text = Text {
            text: label.text.clone(),
            typeface,
            reach: bounds.reach(),
            glyphs,
        };
        self.texts.insert(key, text);
        key
    }

    fn add_glyph(&mut self, glyph: &Glyph) -> (usize, Vec2, bool) {
        let (corner, size) = (glyph.uv.min, glyph.rect.size());
        let place = [corner.x, corner.y, size.x, size.y].map(f32::to_bits);
        let known = self.pictures_by_place.entry((glyph.page, place));
        let index = known.or_insert_with(|| {
            self.pictures.push(Picture {
                page: glyph.page,
                rect: Rect::new(Vec2::ZERO, size),
                uv: glyph.uv,
                needs_shader: true,
                ..Picture::default()
            });
            self.pictures.len() - 1
        });
        (*index, glyph.rect.min, glyph.is_outline)
    }

    fn add_fallback(&mut self, text: &Asset, rect: Rect, outline: u16) -> Vec<(usize, Vec2, bool)> {
        let sizes = (outline > 0).then_some(outline).into_iter().chain([0]);
        let add = |outline_size| {
            let text = text.clone();
            self.pictures.push(Picture {
                technique: Technique::Single,
                rect,
                fallback: Some(Box::new(Fallback::Text { text, outline_size })),
                ..Picture::default()
            });
            (self.pictures.len() - 1, Vec2::ZERO, outline_size > 0)
        };
        sizes.map(add).collect()
    }
}
