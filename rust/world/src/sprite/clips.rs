//! The animations of `SpriteFrames` that sprites are playing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Animation, Art};
use crate::{Asset, Name};

/// Names a clip. No id is given twice.
pub(super) type ClipId = u32;

/// Stands for a sprite's sheet.
pub(super) const NO_CLIP: ClipId = 0;

pub(super) struct Clip {
    sprite_frames: Asset,
    pub name: Name,
    /// Nothing once its `SpriteFrames` has lost it.
    animation: Option<Animation>,
    /// The sum of the frames' durations.
    pub duration: f32,
}

impl Clip {
    pub fn animation(&self) -> Option<&Animation> {
        (self.animation.as_ref()).filter(|it| !it.frames.is_empty())
    }

    fn set(&mut self, animation: Option<Animation>) {
        let frames = animation.iter().flat_map(|it| &it.frames);
        self.duration = frames.map(|(_, duration)| duration).sum();
        self.animation = animation;
    }
}

#[derive(Default)]
pub(super) struct Clips {
    by_id: FxHashMap<ClipId, Clip>,
    by_sprite_frames: FxHashMap<u64, Vec<(Name, ClipId)>>,
    last_id: ClipId,
}

impl Clips {
    pub fn is_empty(&self) -> bool {
        self.by_id.is_empty()
    }

    #[inline]
    pub fn get(&self, id: ClipId) -> Option<&Clip> {
        self.by_id.get(&id)
    }

    pub fn find(&mut self, frames: &Asset, name: &Name, art: &mut dyn Art) -> Option<ClipId> {
        let mut known = self
            .by_sprite_frames
            .get(&frames.id())
            .into_iter()
            .flatten();
        if let Some((_, id)) = known.find(|(it, _)| it == name) {
            return Some(*id);
        }
        let mut clip = Clip {
            sprite_frames: frames.clone(),
            name: name.clone(),
            animation: None,
            duration: 0.0,
        };
        clip.set(Some(art.animation(frames, name)?));
        self.last_id += 1;
        self.by_id.insert(self.last_id, clip);
        let known = self.by_sprite_frames.entry(frames.id()).or_default();
        known.push((name.clone(), self.last_id));
        Some(self.last_id)
    }

    /// Reads those again whose timing has changed, or all. Tells whether any is different.
    pub fn reread(&mut self, art: &mut dyn Art, all: bool) -> bool {
        let mut has_changed = false;
        for clip in self.by_id.values_mut() {
            let (frames, name) = (&clip.sprite_frames, &clip.name);
            if all || art.timing(frames, name) != clip.animation.as_ref().map(|it| it.timing) {
                let animation = art.animation(frames, name);
                has_changed |= animation != clip.animation;
                clip.set(animation);
            }
        }
        has_changed
    }

    /// Lets go of each `SpriteFrames` of which no clip is in use.
    pub fn retain(&mut self, used: &FxHashSet<ClipId>) {
        self.by_sprite_frames.retain(|_, clips| {
            let is_used = clips.iter().any(|(_, id)| used.contains(id));
            for (_, id) in clips.iter().filter(|_| !is_used) {
                self.by_id.remove(id);
            }
            is_used
        });
    }
}
