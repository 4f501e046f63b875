//! What entities look like: sprites with their animation, bars and labels.

mod animation;
mod art;
mod bar;
mod clips;
mod component;
mod flash;
mod label;
mod looks;
mod order;
mod paint;
mod tint;

pub use art::{Animation, Art, Glyph, MaterialInfo, ShapedText, TextureInfo, TextureKind, Timing};
pub use bar::{BarSource, ProgressBar, UnreadBar};
pub use component::{Sprite, SpriteExtras};
pub use label::Label;

pub(crate) use animation::Animations;
pub(crate) use flash::Flash;
pub(crate) use paint::Moment;

use self::bar::Bars;
use self::flash::Flashes;
use self::label::Labels;
use self::looks::Looks;
use self::order::Order;
use self::tint::Tints;
use crate::batch::Batcher;
use crate::transform::Frame;
use crate::{Color, ComponentRef, Entity, Motion, Store, TypeKey};

/// Playheads and flashes are state of the simulation. The rest only serves drawing.
#[derive(Default)]
pub(crate) struct Sprites {
    pub art: Box<dyn Art>,
    pub animations: Animations,
    pub flashes: Flashes,
    pub tints: Tints,
    pub bars: Bars,
    pub labels: Labels,
    looks: Looks,
    order: Order,
    batcher: Batcher,
}

impl Sprites {
    /// Follows a new sprite, or a write to one.
    pub fn sprite_changed(&mut self, store: &mut Store, frame: &mut Frame, sprite: ComponentRef) {
        if self.animations.has_clips() {
            self.follow_art(store, frame);
        }
        self.animations.settle(store, sprite, &mut *self.art);
        self.flashes.forget_predecessor(sprite);
        self.looks.touch(sprite.entity.slot);
    }

    /// Follows a new mover, or a write to one. Tells whether that may change the picture.
    #[inline]
    pub fn motion_changed(&mut self, store: &Store, slot: u32) -> bool {
        self.tints.has_fades |= fades(store, slot);
        if self.tints.has_fades && self.looks.lacks_tint(slot) && fades(store, slot) {
            self.looks.touch(slot);
        }
        self.tints.has_fades
    }

    pub fn set_tint(&mut self, entity: Entity, color: Color) {
        self.tints.set(entity, color);
        self.looks.touch(entity.slot);
    }

    pub fn start_flash(&mut self, flash: Flash) {
        self.looks.set_flashing(flash.sprite.entity.slot, true);
        self.flashes.start(flash);
    }

    /// Plays animations and flashes for one step.
    pub fn advance(&mut self, store: &mut Store, frame: &mut Frame, delta: f32) {
        if self.animations.has_clips() {
            self.follow_art(store, frame);
            self.animations.drop_unused_clips(store);
            self.reread_clips(store, frame, false);
        }
        let looks = &mut self.looks;
        let mut has_changed = !self.flashes.is_empty();
        self.animations.advance(store, delta, |slot, shown| {
            looks.show_frame(slot, shown);
            has_changed = true;
        });
        (self.flashes).advance(store, delta, |slot| looks.set_flashing(slot, false));
        if has_changed {
            frame.mark_changed();
        }
    }

    /// Takes up the state of a snapshot, whose store is in place.
    pub fn restore(&mut self, store: &mut Store, flashes: &[Flash]) {
        self.flashes.restore(flashes);
        self.looks.touch_all();
        self.tints.restore(store);
        self.animations.forget_playheads();
        self.settle_all(store);
    }

    /// Catches up with the textures, materials, frames and fonts that were edited.
    fn follow_art(&mut self, store: &mut Store, frame: &mut Frame) {
        if self.art.take_edits() {
            self.looks.clear();
            self.labels.clear();
            self.reread_clips(store, frame, true);
            frame.mark_changed();
        }
    }

    /// Like [`follow_art`](Self::follow_art), also for the edits that take time to find.
    pub fn poll_art(&mut self, store: &mut Store, frame: &mut Frame) {
        if self.art.poll_edits() {
            self.looks.clear();
            frame.mark_changed();
        }
        self.follow_art(store, frame);
    }

    fn reread_clips(&mut self, store: &mut Store, frame: &mut Frame, was_edited: bool) {
        if self.animations.reread_clips(&mut *self.art, was_edited) {
            self.looks.clear();
            self.settle_all(store);
            frame.mark_changed();
        }
    }

    fn settle_all(&mut self, store: &mut Store) {
        let (key, sprites) = (TypeKey::of::<Sprite>(), store.columns.view::<Sprite>());
        let animated = (store.entities_with_disabled(key))
            .filter(|it| sprites.get(it.slot).is_some_and(Sprite::is_animated))
            .filter_map(|it| store.find(it, key).ok()?);
        for sprite in Vec::from_iter(animated) {
            self.animations.settle(store, sprite, &mut *self.art);
        }
    }
}

fn fades(store: &Store, slot: u32) -> bool {
    (store.columns.view::<Motion>().get(slot)).is_some_and(|it| it.fade_time > 0.0)
}
