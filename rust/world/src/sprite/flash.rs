//! Sprites that are painted in one colour for a moment.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Sprite;
use crate::{Color, ComponentRef, Store};

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Flash {
    pub sprite: ComponentRef,
    pub color: Color,
    pub seconds: f32,
    pub seconds_left: f32,
}

/// By slot. Few sprites flash at a time, so the others keep no room for it.
#[derive(Default)]
pub(crate) struct Flashes(FxHashMap<u32, Flash>);

impl Flashes {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn start(&mut self, flash: Flash) {
        self.0.insert(flash.sprite.entity.slot, flash);
    }

    /// The colour that covers the sprite in a slot. Its alpha says how far.
    #[inline]
    pub fn color(&self, slot: u32) -> Option<Color> {
        let flash = self.0.get(&slot).filter(|it| it.seconds_left > 0.0)?;
        let Color([r, g, b, a]) = flash.color;
        let strength = (2.0 * flash.seconds_left / flash.seconds).min(1.0);
        Some(Color([r, g, b, a.clamp(0.0, 1.0) * strength]))
    }

    /// Ends the flash of an earlier sprite in this one's slot.
    #[inline]
    pub(super) fn forget_predecessor(&mut self, sprite: ComponentRef) {
        let slot = sprite.entity.slot;
        if self.0.get(&slot).is_some_and(|it| it.sprite != sprite) {
            self.0.remove(&slot);
        }
    }

    /// Lets time pass, and tells `end` the slot of each flash that is over.
    pub(super) fn advance(&mut self, store: &Store, delta: f32, mut end: impl FnMut(u32)) {
        if self.is_empty() {
            return;
        }
        let sprites = store.columns.view::<Sprite>();
        self.0.retain(|slot, flash| {
            if store.is_active(*slot) {
                flash.seconds_left -= delta;
            }
            // The allowance absorbs rounding, so that a flash of n steps lasts n steps.
            let goes_on = flash.seconds_left > 0.01 * delta && sprites.get(*slot).is_some();
            if !goes_on {
                end(*slot);
            }
            goes_on
        });
        if self.0.capacity() > 8 * self.0.len() + 1024 {
            self.0.shrink_to_fit();
        }
    }

    pub fn snapshot(&self) -> Vec<Flash> {
        let mut flashes = Vec::from_iter(self.0.values().copied());
        flashes.sort_unstable_by_key(|it| it.sprite.entity.slot);
        flashes
    }

    pub(super) fn restore(&mut self, flashes: &[Flash]) {
        self.0.clear();
        flashes.iter().for_each(|it| self.start(*it));
    }
}
