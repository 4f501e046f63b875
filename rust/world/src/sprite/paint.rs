//! Draws the sprites, and finds the one under a point.

use glam::{Affine2, Mat2, Vec2};

use super::looks::{Entry, HAS_PARENT, HAS_TINT, IS_FLASHING, LOOK, Look, Looks, Style};
use super::order::SortKey;
use super::{Flashes, Sprite, Sprites};
use crate::batch::{Batch, Drawing, Paint, Picture, Technique, View};
use crate::transform::{Frame, Placement};
use crate::{Color, Entity, Store, Transform};

/// How many sprites are drawn one by one before the next look for a crowd.
const DRAWN_BETWEEN_CROWDS: usize = 32;

/// Where entities are drawn in one frame.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    store: &'a Store,
    placements: &'a [Placement],
    tick: u32,
    fraction: f32,
}

impl<'a> Moment<'a> {
    pub fn new(store: &'a Store, frame: &Frame, fraction: f32) -> Self {
        Self {
            store,
            placements: &store.placements,
            tick: frame.tick,
            fraction,
        }
    }

    #[inline(always)]
    pub fn transform(&self, slot: u32) -> Transform {
        self.placements[slot as usize].blended(self.tick, self.fraction)
    }

    /// Where a view draws the entity in a slot, whose transform has this position.
    #[inline(always)]
    pub fn position(&self, view: &View, slot: u32, position: Vec2) -> Vec2 {
        match view.snaps_to_pixels {
            true => self.snapped(view, slot, position),
            false => position,
        }
    }

    /// As with nodes, each position is snapped relative to its parent, so a child never jitters on it.
    #[inline(never)]
    fn snapped(&self, view: &View, slot: u32, mut position: Vec2) -> Vec2 {
        let mut below = Vec2::ZERO;
        for parent in (self.store.hierarchy.ancestors(slot)).map(|it| self.transform(it)) {
            let basis = matrix(&parent, Vec2::ZERO, Vec2::ONE).matrix2;
            let local = Some(basis.inverse() * (position - parent.position));
            below += basis * view.snap(local.filter(|it| it.is_finite()).unwrap_or_default());
            position = parent.position;
        }
        view.snap(position) + below
    }
}

/// The matrix of something with its own offset and scale on an entity.
#[inline(always)]
pub(super) fn matrix(entity: &Transform, offset: Vec2, scale: Vec2) -> Affine2 {
    let (offset, scale) = (offset * entity.scale, scale * entity.scale);
    if entity.rotation == 0.0 {
        return Affine2::from_mat2_translation(
            Mat2::from_diagonal(scale),
            entity.position + offset,
        );
    }
    let (sin, cos) = entity.rotation.sin_cos();
    let (x, y) = (Vec2::new(cos, sin), Vec2::new(-sin, cos));
    Affine2::from_cols(x * scale.x, y * scale.y, entity.position + x.rotate(offset))
}

/// How far a sprite can reach from its entity. The pixel covers snapping.
#[inline(always)]
fn reach(style: &Style, entity: &Transform) -> f32 {
    let Vec2 { x, y } = entity.scale.abs();
    style.reach * if x > y { x } else { y } + 1.0
}

/// Reads what is needed to draw any one sprite.
struct Reader<'a, T> {
    store: &'a Store,
    moment: Moment<'a>,
    view: &'a View,
    entries: &'a [Entry],
    looks: &'a [Look],
    sprites: ferrokit_ecs::View<'a, &'a [Sprite]>,
    flashes: &'a Flashes,
    tint: T,
    /// The flags of a sprite whose paint may differ from its style's.
    repainted: Entry,
}

impl<'a, T: Fn(u32) -> Color> Reader<'a, T> {
    fn new(
        (store, moment, view): (&'a Store, Moment<'a>, &'a View),
        looks: &'a Looks,
        flashes: &'a Flashes,
        tint: T,
        has_tints: bool,
    ) -> Self {
        Self {
            store,
            moment,
            view,
            entries: &looks.entries,
            looks: &looks.list,
            sprites: store.columns.view(),
            flashes,
            tint,
            repainted: IS_FLASHING | if has_tints { HAS_TINT | HAS_PARENT } else { 0 },
        }
    }

    /// Calls `act` for a sprite that has a picture and is in sight.
    #[inline(always)]
    fn with<R>(
        &self,
        slot: u32,
        sees: impl Fn(Vec2, f32) -> bool,
        act: impl FnOnce(Entry, &Picture, &Style, Transform) -> R,
    ) -> Option<R> {
        let entry = self.entries[slot as usize];
        let look = &self.looks[(entry & LOOK) as usize];
        let own;
        let style = match &look.style {
            Some(style) => style,
            None => {
                own = Style::of(self.sprites.get(slot)?, look);
                &own
            }
        };
        let mut transform = self.moment.transform(slot);
        if !sees(transform.position, reach(style, &transform)) {
            return None;
        }
        transform.position = self.moment.position(self.view, slot, transform.position);
        Some(act(entry, look.picture.as_ref()?, style, transform))
    }

    /// As with nodes, a child is sorted together with its topmost ancestor.
    #[inline(always)]
    fn sorting_height(&self, slot: u32, entry: Entry, own: Transform) -> f32 {
        let root = (entry & HAS_PARENT != 0).then(|| self.store.hierarchy.ancestors(slot).last());
        match root.flatten() {
            Some(root) => self.view.snap(self.moment.transform(root).position).y,
            None => own.position.y,
        }
    }

    #[inline(always)]
    fn draw(&self, slots: impl Iterator<Item = u32>, drawing: &mut Drawing) {
        let sees = self.view.sight();
        for slot in slots {
            self.with(
                slot,
                sees,
                #[inline(always)]
                |entry, picture, style, transform| {
                    let matrix = matrix(&transform, style.offset, style.scale);
                    if entry & self.repainted != 0 {
                        self.draw_repainted(slot, entry, picture, matrix, style.paint, drawing);
                    } else {
                        drawing.add(picture, matrix, (!style.is_plain).then_some(&style.paint));
                    }
                },
            );
        }
    }

    /// Like [`draw`](Self::draw), but faster wherever a crowd looks alike.
    fn draw_in_turn(&self, mut slots: &[u32], drawing: &mut Drawing) {
        while !slots.is_empty() {
            let (some, rest) = slots.split_at(slots.len().min(DRAWN_BETWEEN_CROWDS));
            self.draw(some.iter().copied(), drawing);
            slots = &rest[self.draw_crowd(rest, drawing).unwrap_or(0)..];
        }
    }

    /// Draws the first sprites for as long as they have one plain look, if the open batch has that
    /// too. Tells how many those were.
    #[inline(never)]
    fn draw_crowd(&self, slots: &[u32], drawing: &mut Drawing) -> Option<usize> {
        let (entries, moment, sees) = (self.entries, self.moment, self.view.sight());
        let entry = entries[*slots.first()? as usize];
        let look = &self.looks[(entry & LOOK) as usize];
        let is_usual = entry & self.repainted == 0 && !self.view.snaps_to_pixels;
        let style = look.style.filter(|it| it.is_plain && is_usual)?;
        let room = drawing.room_for_alike(look.picture.as_ref()?);
        let alike = slots.iter().take(room);
        let count = alike
            .take_while(|it| entries[**it as usize] == entry)
            .count();
        if count > 0 {
            drawing.add_alike(slots[..count].iter().filter_map(|slot| {
                let transform = moment.transform(*slot);
                sees(transform.position, reach(&style, &transform))
                    .then(|| matrix(&transform, style.offset, style.scale))
            }));
        }
        Some(count)
    }

    #[inline(never)]
    fn draw_repainted(
        &self,
        slot: u32,
        entry: Entry,
        picture: &Picture,
        matrix: Affine2,
        mut paint: Paint,
        drawing: &mut Drawing,
    ) {
        if entry & self.repainted & !IS_FLASHING != 0 {
            let tint = (self.tint)(slot);
            if tint.0[3] <= 0.0 {
                return;
            }
            paint.color = paint.color * tint;
        }
        let flash = (entry & IS_FLASHING != 0).then(|| self.flashes.color(slot));
        paint.flash = flash.flatten().unwrap_or(paint.flash);
        drawing.add(picture, matrix, (paint != Paint::PLAIN).then_some(&paint));
        // No shader of ours draws such a picture, so its flash is laid over it.
        if let (Technique::Single, Some(Color([r, g, b, a]))) = (picture.technique, flash.flatten())
        {
            let overlay = Picture {
                material: 0,
                technique: Technique::OnePage,
                fallback: None,
                last_use: Default::default(),
                ..*picture
            };
            let paint = Paint {
                flash: Color([r, g, b, 1.0]),
                ..Paint::of(Color([1.0, 1.0, 1.0, a * paint.color.0[3]]))
            };
            if overlay.page != 0 {
                drawing.add(&overlay, matrix, Some(&paint));
            }
        }
    }
}

impl Sprites {
    /// Gives `output` the batches of the sprites, and returns their table.
    pub fn draw(
        &mut self,
        store: &Store,
        moment: Moment,
        view: &View,
        output: &mut dyn FnMut(&Batch),
    ) -> &[f32] {
        self.update_looks(store, Some(view.snaps_to_pixels));
        let (tint, has_tints) = (self.tints.reader(store), !self.tints.is_empty());
        let scene = (store, moment, view);
        let reader = Reader::new(scene, &self.looks, &self.flashes, tint, has_tints);
        let mut drawing = self.batcher.begin(view, output);
        for layer in &mut self.order.layers {
            let z_index = layer.z_index;
            let Some(barriers) = &view.y_sort else {
                drawing.start_group(z_index, 0.0);
                layer.for_each_chunk(|slots| reader.draw_in_turn(slots, &mut drawing));
                continue;
            };
            let sees = view.sight();
            let (slots, mut keys) = layer.sort(|slot| {
                reader.with(slot, sees, |entry, _, _, own| {
                    reader.sorting_height(slot, entry, own)
                })
            });
            while let Some(first) = keys.first() {
                let barrier = barriers.next(first.y());
                let span;
                (span, keys) = keys.split_at(keys.partition_point(|it| it.y() <= barrier).max(1));
                // A node that is blended between ticks is drawn a little off its height. The middle
                // of the span is the safest from it.
                let middle = first.y().midpoint(span[span.len() - 1].y());
                drawing.start_group(z_index, view.snap(Vec2::splat(middle)).y);
                reader.draw(span.iter().map(|it| slots[it.index()]), &mut drawing);
            }
        }
        drawing.finish();
        self.batcher.table()
    }

    /// The entity of the topmost sprite whose rectangle holds a point.
    pub fn pick(
        &mut self,
        store: &Store,
        moment: Moment,
        point: Vec2,
        is_y_sorted: bool,
    ) -> Option<Entity> {
        self.update_looks(store, None);
        let (view, tint) = (View::default(), self.tints.reader(store));
        let reader = Reader::new(
            (store, moment, &view),
            &self.looks,
            &self.flashes,
            tint,
            true,
        );
        let is_near = |at: Vec2, reach: f32| (at - point).abs().cmple(Vec2::splat(reach)).all();
        let hit = |(slot, index): (u32, u32)| {
            reader.with(slot, is_near, |entry, picture, style, transform| {
                let matrix = matrix(&transform, style.offset, style.scale);
                let local = matrix.matrix2.inverse() * (point - matrix.translation);
                let holds = (local.cmpge(picture.rect.min) & local.cmplt(picture.rect.max)).all();
                let y = match is_y_sorted {
                    true => reader.sorting_height(slot, entry, transform),
                    false => 0.0,
                };
                (holds && style.paint.color.0[3] * (reader.tint)(slot).0[3] > 0.0)
                    .then(|| (SortKey::new(y, index), slot))
            })?
        };
        let mut layers = self.order.layers.iter().rev();
        let (_, slot) = layers.find_map(|it| it.slots().zip(0..).filter_map(hit).max())?;
        Some(store.entities.at(slot))
    }
}
