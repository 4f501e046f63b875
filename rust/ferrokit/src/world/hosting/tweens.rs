//! The tweens that belong to entities.

use std::cell::RefCell;

use ferrokit_world::{Entity, World};
use godot::classes::Tween;
use godot::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The scene tree keeps a tween alive, along with all that it refers to.
struct Entry {
    tween: InstanceId,
    /// Whether it was paused because its entity is disabled.
    is_held: bool,
}

impl Entry {
    fn tween(&self) -> Option<Gd<Tween>> {
        Gd::try_from_instance_id(self.tween).ok()
    }
}

/// Nothing here runs the game's code: a killed tween is dropped when the tree next steps it.
#[derive(Default)]
pub struct Tweens(RefCell<FxHashMap<Entity, SmallVec<[Entry; 1]>>>);

impl Tweens {
    pub(super) fn add(&self, entity: Entity, tween: &Gd<Tween>) {
        let mut tweens = self.0.borrow_mut();
        let entries = tweens.entry(entity).or_default();
        if entries.len() == entries.capacity() {
            entries.retain(|it| it.tween.lookup_validity());
        }
        entries.push(Entry {
            tween: tween.instance_id(),
            is_held: false,
        });
    }

    #[inline]
    pub(super) fn kill(&self, entity: Entity) {
        let mut tweens = self.0.borrow_mut();
        if !tweens.is_empty() {
            kill(&tweens.remove(&entity).unwrap_or_default());
        }
    }

    /// Kills those of entities that are gone, pauses those of disabled ones, and forgets those that
    /// have ended.
    pub fn follow(&self, world: &World) {
        self.0.borrow_mut().retain(|entity, entries| {
            if !world.contains(*entity) {
                kill(entries);
                return false;
            }
            let is_active = world.is_active(entity.slot);
            entries.retain(|entry| {
                let Some(mut tween) = entry.tween().filter(|it| it.clone().is_valid()) else {
                    return false;
                };
                if !is_active && tween.is_running() {
                    tween.pause();
                    entry.is_held = true;
                } else if is_active && std::mem::take(&mut entry.is_held) {
                    tween.play();
                }
                true
            });
            !entries.is_empty()
        });
    }
}

fn kill(entries: &[Entry]) {
    for mut tween in entries.iter().filter_map(Entry::tween) {
        tween.kill();
    }
}
