//! What each sprite looks like, kept up to date one sprite at a time.
//!
//! A crowd has few different looks. Each is worked out once, and a sprite keeps only its number, so
//! drawing reads four bytes for it instead of the whole component.

use glam::{BVec2, Vec2};
use rustc_hash::FxHashMap;

use super::clips::{ClipId, NO_CLIP};
use super::{Art, MaterialInfo, Sprite, Sprites, TextureInfo, TextureKind};
use crate::batch::{Fallback, Paint, Picture, Rect, Technique};
use crate::{Asset, Store, TypeKey};

/// With more sheets than this, new ones leave their [`Style`] to each sprite.
const MOST_STYLED_SHEETS: usize = 1024;

/// How many looks may be made, beyond those that were in use, before all are made anew.
const SPARE_LOOKS: usize = 8192;

/// A sprite's look in the low bits, and these flags in the high ones.
pub(super) type Entry = u32;

pub(super) const LOOK: Entry = (1 << 28) - 1;
pub(super) const IS_FLASHING: Entry = 1 << 28;
pub(super) const HAS_TINT: Entry = 1 << 29;
pub(super) const HAS_PARENT: Entry = 1 << 30;
const IS_TOUCHED: Entry = 1 << 31;

/// The fields of a sprite that change its instance, but not its picture.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Style {
    pub scale: Vec2,
    pub offset: Vec2,
    pub paint: Paint,
    /// Whether `paint` is [`Paint::PLAIN`].
    pub is_plain: bool,
    /// How far the sprite reaches from its entity.
    pub reach: f32,
}

impl Style {
    #[inline]
    pub fn of(sprite: &Sprite, look: &Look) -> Self {
        let paint = Paint {
            custom_data: sprite.extras.custom_data,
            ..Paint::of(sprite.modulate)
        };
        let offset = match look.holds_offset {
            true => Vec2::ZERO,
            false => sprite.offset,
        };
        // The pixel covers snapping.
        let reach = look.reach * sprite.scale.abs().max_element() + offset.length() + 1.0;
        Self {
            scale: sprite.scale,
            offset,
            paint,
            is_plain: paint == Paint::PLAIN,
            reach,
        }
    }
}

/// One frame of a [`Sheet`].
#[derive(Default)]
pub(super) struct Look {
    /// Nothing if there is nothing to draw.
    pub picture: Option<Picture>,
    /// Nothing if each sprite has its own.
    pub style: Option<Style>,
    pub z_index: i16,
    /// How far the picture reaches from its origin.
    reach: f32,
    /// Whether the sprite's offset is a part of the picture.
    holds_offset: bool,
    sheet: u32,
    /// The frame that a sprite last went on to from here, and its look.
    next: Option<(u32, u32)>,
}

/// All that decides a sprite's look, but for its frame. Floats are kept as their bits.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Sheet {
    texture: u64,
    material: u64,
    clip: ClipId,
    cuts: [u16; 2],
    z_index: i16,
    flips: [bool; 2],
    is_visible: bool,
    /// Where the picture's centre is, if that must be exact for a shader or for snapping.
    centre: Option<[u32; 2]>,
    style: Option<[[u32; 4]; 3]>,
}

impl Sheet {
    #[inline]
    fn of(sprite: &Sprite, clip: ClipId, snaps: bool) -> Self {
        let (offset, scale) = (sprite.offset, sprite.scale);
        let is_exact = (snaps || sprite.material.id() != 0) && offset != Vec2::ZERO;
        let centre = is_exact.then(|| offset / scale).filter(|it| it.is_finite());
        let style = [
            [offset.x, offset.y, scale.x, scale.y],
            sprite.modulate.0,
            sprite.extras.custom_data.0,
        ];
        Self {
            texture: match sprite.has_sprite_frames() {
                true => 0,
                false => sprite.texture.id(),
            },
            material: sprite.material.id(),
            clip,
            cuts: match clip {
                NO_CLIP => [sprite.hframes.max(1), sprite.vframes.max(1)],
                _ => [1, 1],
            },
            z_index: sprite.z_index,
            flips: [sprite.flip_h, sprite.flip_v],
            is_visible: sprite.visible,
            centre: centre.map(|it| it.to_array().map(f32::to_bits)),
            style: Some(style.map(|it| it.map(f32::to_bits))),
        }
    }

    /// What `Sprite2D` and `AtlasTexture` would draw.
    fn picture(
        &self,
        frame: u32,
        (texture, info): (&Asset, TextureInfo),
        material: MaterialInfo,
        snaps: bool,
    ) -> Option<Picture> {
        let [columns, rows] = self.cuts.map(u32::from);
        let size = info.size / Vec2::new(columns as f32, rows as f32);
        let cell = Vec2::new((frame % columns) as f32, (frame / columns % rows) as f32);
        let centre = Vec2::from(self.centre.unwrap_or_default().map(f32::from_bits));
        let corner = match snaps {
            true => (centre - size / 2.0 + 0.5).floor(),
            false => centre - size / 2.0,
        };
        let flips = BVec2::from_array(self.flips);

        let whole = Rect::new(info.origin + cell * size, size);
        let shown = whole.intersection(info.region)?;
        let margin = Vec2::select(flips, whole.max - shown.max, shown.min - whole.min);
        let to_uv = |it: Rect| Rect {
            min: it.min / info.page_size,
            max: it.max / info.page_size,
        };
        let (technique, needs_adapting) = technique(info.kind, material);
        let fallback = Fallback::Texture {
            texture: texture.id(),
            rect: Rect::new(corner, size),
            source: Rect::new(cell * size, size),
            flips,
        };
        Some(Picture {
            page: info.page,
            material: self.material,
            technique,
            rect: Rect::new(corner + margin, shown.size()),
            uv: to_uv(shown),
            flips,
            uv_limits: (info.is_clipped).then(|| to_uv(shown.grow(Vec2::splat(-0.5)))),
            needs_shader: needs_adapting || info.is_clipped || technique == Technique::Normals,
            fallback: (technique == Technique::Single).then(|| Box::new(fallback)),
            last_use: Default::default(),
        })
    }
}

/// How to draw a texture with a material, and whether that material's shader must be adapted.
fn technique(texture: TextureKind, material: MaterialInfo) -> (Technique, bool) {
    let (technique, needs_adapting) = match material {
        MaterialInfo::Unknown => return (Technique::Single, false),
        MaterialInfo::Blend => (Technique::AnyPage, false),
        MaterialInfo::Shader {
            has_normals: true, ..
        } => (Technique::Normals, true),
        MaterialInfo::Shader { needs_adapting, .. } => (Technique::OnePage, needs_adapting),
    };
    let technique = match texture {
        TextureKind::DrawsItself => Technique::Single,
        TextureKind::WithNormals => Technique::Normals,
        TextureKind::WithSettings if technique == Technique::AnyPage => Technique::OnePage,
        _ => technique,
    };
    (technique, needs_adapting)
}

/// It holds no asset, and costs nothing until the world is drawn.
#[derive(Default)]
pub(super) struct Looks {
    /// By slot. Empty while all must be found anew.
    pub entries: Vec<Entry>,
    pub list: Vec<Look>,
    sheets: FxHashMap<Sheet, u32>,
    by_sheet_and_frame: FxHashMap<(u32, u32), u32>,
    /// The slots whose entries have [`IS_TOUCHED`].
    touched: Vec<u32>,
    /// How many looks there were when all had just been made.
    fresh_count: usize,
    snaps: bool,
}

impl Looks {
    /// Has the look of one sprite found anew.
    #[inline]
    pub fn touch(&mut self, slot: u32) {
        if self.entries.is_empty() {
            return;
        }
        if slot as usize >= self.entries.len() {
            self.entries.resize(slot as usize + 1, 0);
        }
        let entry = &mut self.entries[slot as usize];
        if *entry & IS_TOUCHED == 0 {
            *entry |= IS_TOUCHED;
            self.touched.push(slot);
        }
    }

    pub fn touch_all(&mut self) {
        self.entries.clear();
        self.touched.clear();
    }

    /// Forgets what it knew of textures and materials too.
    pub fn clear(&mut self) {
        self.touch_all();
        self.list.clear();
        self.sheets.clear();
        self.by_sheet_and_frame.clear();
    }

    #[inline]
    pub fn lacks_tint(&self, slot: u32) -> bool {
        (self.entries.get(slot as usize)).is_some_and(|it| it & (HAS_TINT | IS_TOUCHED) == 0)
    }

    #[inline]
    pub fn set_flashing(&mut self, slot: u32, is_flashing: bool) {
        if let Some(entry) = self.entries.get_mut(slot as usize) {
            *entry = (*entry & !IS_FLASHING) | if is_flashing { IS_FLASHING } else { 0 };
        }
    }

    /// Like [`touch`](Self::touch) for a sprite of which only the frame has changed, but faster.
    #[inline]
    pub fn show_frame(&mut self, slot: u32, frame: u32) {
        let Some(entry) = self.entries.get_mut(slot as usize) else {
            return;
        };
        let look = &mut self.list[(*entry & LOOK) as usize];
        if look.next.is_none_or(|(known, _)| known != frame) {
            let found = self.by_sheet_and_frame.get(&(look.sheet, frame));
            look.next = found.map(|it| (frame, *it));
        }
        match look.next {
            Some((_, next)) => *entry = (*entry & !LOOK) | next,
            None => self.touch(slot),
        }
    }

    fn sheet_number(&mut self, mut sheet: Sheet) -> (u32, Sheet) {
        if self.sheets.len() >= MOST_STYLED_SHEETS && !self.sheets.contains_key(&sheet) {
            sheet.style = None;
        }
        let next = self.sheets.len() as u32 + 1;
        (*self.sheets.entry(sheet).or_insert(next), sheet)
    }
}

impl Sprites {
    /// Brings the looks and their order up to date. `snaps` may be left as it was.
    pub(super) fn update_looks(&mut self, store: &Store, snaps: Option<bool>) {
        let looks = &mut self.looks;
        let snaps = snaps.unwrap_or(looks.snaps);
        let is_bloated = looks.list.len() > 2 * looks.fresh_count + SPARE_LOOKS;
        if std::mem::replace(&mut looks.snaps, snaps) != snaps || is_bloated {
            looks.clear();
        }
        let is_fresh = looks.list.is_empty();
        if is_fresh {
            looks.list.push(Look::default());
        }
        let mut has_new_order = looks.entries.is_empty();
        if has_new_order {
            looks.entries.resize(store.placements.len(), 0);
            self.find_looks(store, store.slots(TypeKey::of::<Sprite>()));
        } else {
            let touched = std::mem::take(&mut looks.touched);
            has_new_order = self.find_looks(store, touched.into_iter());
        }
        if is_fresh {
            self.looks.fresh_count = self.looks.list.len();
        }
        self.order.update(store, &mut self.looks, has_new_order);
    }

    /// Tells whether any of them has another `z_index` now.
    fn find_looks(&mut self, store: &Store, slots: impl Iterator<Item = u32>) -> bool {
        let (sprites, mut has_new_z) = (store.columns.view::<Sprite>(), false);
        // Neighbours mostly look the same, which saves the look-ups.
        let mut last = None;
        for slot in slots {
            let Some(sprite) = sprites.get(slot) else {
                self.looks.entries[slot as usize] = 0;
                continue;
            };
            let sheet = Sheet::of(sprite, self.animations.clip_of(slot), self.looks.snaps);
            let look = match &last {
                Some((known, frame, look)) if *known == sheet && *frame == sprite.frame => *look,
                _ => {
                    last.insert((sheet, sprite.frame, self.look_of(sprite, sheet)))
                        .2
                }
            };
            let entry = &mut self.looks.entries[slot as usize];
            has_new_z |= self.looks.list[(*entry & LOOK) as usize].z_index != sprite.z_index;
            *entry = look | (*entry & HAS_PARENT);
            if self.flashes.color(slot).is_some() {
                *entry |= IS_FLASHING;
            }
            if self.tints.has_own(store, slot) {
                *entry |= HAS_TINT;
            }
        }
        has_new_z
    }

    fn look_of(&mut self, sprite: &Sprite, sheet: Sheet) -> u32 {
        let (number, sheet) = self.looks.sheet_number(sheet);
        if let Some(look) = self.looks.by_sheet_and_frame.get(&(number, sprite.frame)) {
            return *look;
        }
        let texture = match sprite.has_sprite_frames() {
            true => self.animations.texture(sheet.clip, sprite.frame),
            false => Some(&sprite.texture),
        };
        let art: &mut dyn Art = &mut *self.art;
        let picture = (texture.filter(|it| sheet.is_visible && it.id() != 0)).and_then(|texture| {
            let material = match sheet.material {
                0 => MaterialInfo::Blend,
                _ => art.material(&sprite.material),
            };
            let texture = (texture, art.texture(texture)?);
            sheet.picture(sprite.frame, texture, material, self.looks.snaps)
        });
        let mut look = Look {
            reach: picture.as_ref().map_or(0.0, |it| it.rect.reach()),
            picture,
            z_index: sheet.z_index,
            holds_offset: sheet.centre.is_some(),
            sheet: number,
            ..Look::default()
        };
        look.style = sheet.style.map(|_| Style::of(sprite, &look));
        let index = self.looks.list.len() as u32;
        self.looks.list.push(look);
        (self.looks.by_sheet_and_frame).insert((number, sprite.frame), index);
        index
    }
}
