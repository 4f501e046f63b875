//! The colours that an entity's looks get from outside their components: from the host's node, and
//! from the fading of a mover. Both reach the entity's children too.

use std::iter::once;

use rustc_hash::FxHashMap;

use super::fades;
use crate::{Color, Entity, Motion, Store, TypeKey};

#[derive(Default)]
pub(crate) struct Tints {
    /// By slot. An entry outlasts its entity, which a restore may bring back.
    given: FxHashMap<u32, (Entity, Color)>,
    /// Whether a mover has ever had a `fade_time`.
    pub(super) has_fades: bool,
}

impl Tints {
    /// Whether no entity can have a tint.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.given.is_empty() && !self.has_fades
    }

    pub(super) fn set(&mut self, entity: Entity, color: Color) {
        if color != Color::WHITE {
            self.given.insert(entity.slot, (entity, color));
        } else if (self.given.get(&entity.slot)).is_some_and(|(owner, _)| *owner == entity) {
            self.given.remove(&entity.slot);
        }
    }

    pub(super) fn restore(&mut self, store: &Store) {
        let mut movers = store.slots(TypeKey::of::<Motion>());
        self.has_fades = self.has_fades || movers.any(|slot| fades(store, slot));
    }

    /// Whether the entity in a slot may have a tint that is not an ancestor's.
    #[inline]
    pub fn has_own(&self, store: &Store, slot: u32) -> bool {
        self.given.contains_key(&slot) || (self.has_fades && fades(store, slot))
    }

    /// Finds what the looks of the entity in a slot are multiplied by.
    #[inline]
    pub fn reader<'a>(&'a self, store: &'a Store) -> impl Fn(u32) -> Color + 'a {
        let motions = store.columns.view::<Motion>();
        move |slot| {
            let lineage = || once(slot).chain(store.hierarchy.ancestors(slot));
            let given = |slot| (self.given.get(&slot)).filter(|(it, _)| store.contains(*it));
            let mut color = Color::WHITE;
            if !self.given.is_empty() {
                color = lineage().find_map(given).map_or(color, |(_, it)| *it);
            }
            if self.has_fades {
                let opacities = lineage().filter_map(|it| motions.get(it).map(Motion::opacity));
                color.0[3] *= opacities.product::<f32>();
            }
            color
        }
    }
}
