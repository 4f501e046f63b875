//! Plays the frames of sheets and of `SpriteFrames`.

use rustc_hash::FxHashSet;

use super::clips::{Clip, ClipId, Clips, NO_CLIP};
use super::{Art, Sprite};
use crate::{Asset, ComponentRef, Entity, Name, Store};

/// Absorbs rounding, so that 10 fps at 60 ticks is every sixth tick.
const ALLOWANCE: f32 = 1e-4;

/// The `progress` of a sheet that has played to its end. Unlike an animation it stays `playing`, so
/// that it goes on as soon as it is given another frame or run.
const FINISHED: f32 = 2.0;

/// How many steps pass between two searches for `SpriteFrames` that no sprite has any longer.
const STEPS_PER_SWEEP: u32 = 256;

/// An animated sprite as it was last seen, which tells what a write has changed.
#[derive(Clone, Copy, Default)]
struct Playhead {
    /// Of its component, or 0.
    serial: u64,
    clip: ClipId,
    frame: u32,
    is_playing: bool,
}

/// The frames that a sprite plays.
struct Run<'a> {
    start: u32,
    length: u32,
    fps: f32,
    is_looping: bool,
    /// The sum of the frames' durations.
    duration: f32,
    /// Empty for a sheet, whose frames all have a duration of 1.
    frames: &'a [(Asset, f32)],
}

impl<'a> Run<'a> {
    #[inline]
    fn of(sprite: &Sprite, clip: ClipId, clips: &'a Clips) -> Option<Self> {
        match clip {
            NO_CLIP => Some(Self::of_sheet(sprite)),
            _ => Self::of_clip(clips.get(clip)?),
        }
    }

    #[inline]
    fn of_sheet(sprite: &Sprite) -> Self {
        let sheet = u32::from(sprite.hframes) * u32::from(sprite.vframes);
        let length = match sprite.animation_length {
            0 => sheet.saturating_sub(sprite.animation_start).max(1),
            length => length,
        };
        Self {
            start: sprite.animation_start,
            length,
            fps: sprite.fps,
            is_looping: sprite.looping,
            duration: length as f32,
            frames: &[],
        }
    }

    #[inline]
    fn of_clip(clip: &'a Clip) -> Option<Self> {
        let animation = clip.animation()?;
        Some(Self {
            start: 0,
            length: animation.frames.len() as u32,
            fps: animation.timing.fps,
            is_looping: animation.timing.is_looping,
            duration: clip.duration,
            frames: &animation.frames,
        })
    }

    #[inline]
    fn duration_of(&self, frame: u32) -> f32 {
        self.frames.get(frame as usize).map_or(1.0, |it| it.1)
    }

    /// The frame and the progress at which it begins, and those at which it ends.
    #[inline]
    fn ends(&self, is_backwards: bool) -> [(u32, f32); 2] {
        let (first, last) = ((self.start, 0.0), (self.start + self.length - 1, 1.0));
        if is_backwards {
            [last, first]
        } else {
            [first, last]
        }
    }

    /// How much `progress` the sprite gains in a second.
    #[inline]
    fn rate(&self, sprite: &Sprite) -> f32 {
        match sprite.extras.playing && sprite.progress != FINISHED {
            true => self.fps * sprite.extras.speed_scale / self.duration_of(sprite.frame),
            false => 0.0,
        }
    }

    /// Takes a sprite whose progress has left its frame to the right one. Tells whether it finished.
    #[inline]
    fn carry_on(&self, sprite: &mut Sprite, is_backwards: bool) -> bool {
        let [(first, _), end] = self.ends(is_backwards);
        let mut surplus = match is_backwards {
            true => -sprite.progress,
            false => sprite.progress - 1.0,
        };
        // In frames of duration 1 from here on.
        surplus *= self.duration_of(sprite.frame);
        if self.is_looping && surplus > self.duration {
            surplus %= self.duration;
        }
        // One round is enough. The limit guards against frames too short to show in the sum.
        for _ in 0..=self.length {
            sprite.frame = match sprite.frame == end.0 {
                true if self.is_looping => first,
                true => {
                    self.finish(sprite, end.1);
                    return true;
                }
                false if is_backwards => sprite.frame - 1,
                false => sprite.frame + 1,
            };
            let duration = self.duration_of(sprite.frame);
            let shown = (surplus / duration).min(1.0);
            sprite.progress = if is_backwards { 1.0 - shown } else { shown };
            if shown + ALLOWANCE < 1.0 {
                break;
            }
            surplus -= duration;
        }
        false
    }

    fn finish(&self, sprite: &mut Sprite, progress: f32) {
        if self.frames.is_empty() {
            sprite.progress = FINISHED;
        } else {
            sprite.progress = progress;
            sprite.extras.playing = false;
        }
    }

    /// Makes the frame and the progress of a sprite fit, after a spawn or a write.
    fn settle(&self, sprite: &mut Sprite, clip: ClipId, before: Option<Playhead>) {
        let [beginning, end] = self.ends(sprite.extras.speed_scale < 0.0);
        let (mut frame, mut progress) = (sprite.frame, sprite.progress);
        if clip == NO_CLIP {
            // A frame outside the run means that another run was just chosen.
            if !(self.start..self.start + self.length).contains(&frame) {
                (frame, progress) = beginning;
            } else if progress == FINISHED && (self.is_looping || frame != end.0) {
                progress = beginning.1;
            }
        } else {
            match before {
                Some(it) if it.frame != frame => progress = beginning.1,
                Some(it) if it.clip != clip => (frame, progress) = beginning,
                Some(it) if !it.is_playing && sprite.extras.playing && (frame, progress) == end => {
                    (frame, progress) = beginning;
                }
                _ => {}
            }
            (frame, progress) = (frame.min(self.length - 1), progress.min(1.0));
        }
        (sprite.frame, sprite.progress) = (frame, progress);
    }
}

/// All but `finished` follows from the sprites, so a snapshot needs none of it.
#[derive(Default)]
pub(crate) struct Animations {
    /// By slot, up to the last sprite that was ever animated: how much `progress` it gains in a second.
    rates: Vec<f32>,
    playheads: Vec<Playhead>,
    /// Whether any rate may be other than 0, so that a world with none skips the pass.
    may_play: bool,
    clips: Clips,
    steps_since_sweep: u32,
    /// The sprites that finished in the last step, in spawn order, each with its animation's name.
    pub finished: Vec<(Entity, Name)>,
}

impl Animations {
    pub fn has_clips(&self) -> bool {
        !self.clips.is_empty()
    }

    /// Whether a `SpriteFrames` has an animation.
    pub fn knows(&mut self, frames: &Asset, name: &Name, art: &mut dyn Art) -> bool {
        self.clips.find(frames, name, art).is_some()
    }

    /// Has a sheet that has played to its end start over.
    pub fn rewind_if_finished(sprite: &mut Sprite) {
        if sprite.progress == FINISHED {
            [(sprite.frame, sprite.progress), _] =
                Run::of_sheet(sprite).ends(sprite.extras.speed_scale < 0.0);
        }
    }

    #[inline]
    pub(super) fn clip_of(&self, slot: u32) -> ClipId {
        (self.playheads.get(slot as usize)).map_or(NO_CLIP, |it| it.clip)
    }

    pub(super) fn texture(&self, clip: ClipId, frame: u32) -> Option<&Asset> {
        let animation = self.clips.get(clip)?.animation()?;
        Some(&animation.frames.get(frame as usize)?.0)
    }

    /// Follows a new sprite, or a write to one.
    pub(super) fn settle(&mut self, store: &mut Store, component: ComponentRef, art: &mut dyn Art) {
        let slot = component.entity.slot();
        let Some(sprite) = store.columns.view_mut::<Sprite>().into_mut(slot as u32) else {
            return;
        };
        if let Some(rate) = self.rates.get_mut(slot) {
            *rate = 0.0;
        }
        let before = self.playheads.get_mut(slot).map(std::mem::take);
        let clip = match sprite.has_sprite_frames() {
            true => self.choose_clip(sprite, art),
            false => (sprite.fps > 0.0).then_some(NO_CLIP),
        };
        let Some(clip) = clip else {
            return;
        };
        if slot >= self.rates.len() {
            self.rates.resize(slot + 1, 0.0);
            self.playheads.resize(slot + 1, Playhead::default());
        }
        if let Some(run) = Run::of(sprite, clip, &self.clips) {
            let before = before.filter(|it| it.serial == component.serial);
            run.settle(sprite, clip, before);
            self.rates[slot] = run.rate(sprite);
            self.may_play = true;
        }
        self.playheads[slot] = Playhead {
            serial: component.serial,
            clip,
            frame: sprite.frame,
            is_playing: sprite.extras.playing,
        };
    }

    /// As in Godot, a sprite whose `SpriteFrames` lack its animation takes their first one.
    fn choose_clip(&mut self, sprite: &mut Sprite, art: &mut dyn Art) -> Option<ClipId> {
        let frames = &sprite.extras.sprite_frames;
        if let Some(clip) = self.clips.find(frames, &sprite.extras.animation, art) {
            return Some(clip);
        }
        let first = art.animation_names(frames).into_iter().next()?;
        let clip = self.clips.find(frames, &first, art)?;
        sprite.extras.animation = self.clips.get(clip)?.name.clone();
        Some(clip)
    }

    pub(super) fn forget_playheads(&mut self) {
        self.rates.clear();
        self.playheads.clear();
        self.finished.clear();
    }

    pub(super) fn reread_clips(&mut self, art: &mut dyn Art, all: bool) -> bool {
        self.clips.reread(art, all)
    }

    /// Call it once in each step.
    pub(super) fn drop_unused_clips(&mut self, store: &Store) {
        self.steps_since_sweep = (self.steps_since_sweep + 1) % STEPS_PER_SWEEP;
        if self.steps_since_sweep == 0 {
            let sprites = store.columns.view::<Sprite>();
            let living = (0..).zip(&self.playheads);
            let living = living.filter(|(slot, _)| sprites.get(*slot).is_some());
            (self.clips).retain(&FxHashSet::from_iter(living.map(|(_, it)| it.clip)));
        }
    }

    /// Plays one step, and tells `show` the slot and the new frame of each sprite that has one.
    pub(super) fn advance(
        &mut self,
        store: &mut Store,
        delta: f32,
        mut show: impl FnMut(u32, u32),
    ) {
        self.finished.clear();
        if !std::mem::take(&mut self.may_play) {
            return;
        }
        let (rates, mut may_play) = (&mut self.rates[..], false);
        for (slot, sprite) in store.columns.view_mut::<Sprite>().iter_mut() {
            let Some(rate) = rates.get_mut(slot as usize).filter(|it| **it != 0.0) else {
                continue;
            };
            may_play = true;
            sprite.progress += *rate * delta;
            let is_backwards = *rate < 0.0;
            let stays = match is_backwards {
                true => sprite.progress > ALLOWANCE,
                false => sprite.progress + ALLOWANCE < 1.0,
            };
            if stays {
                continue;
            }
            let playhead = &mut self.playheads[slot as usize];
            let Some(run) = Run::of(sprite, playhead.clip, &self.clips) else {
                continue;
            };
            if run.carry_on(sprite, is_backwards) {
                let clip = self.clips.get(playhead.clip);
                let name = clip.map(|it| it.name.clone()).unwrap_or_default();
                self.finished.push((store.entities.at(slot), name));
                playhead.is_playing = sprite.extras.playing;
                *rate = 0.0;
            } else if run.duration_of(sprite.frame) != run.duration_of(playhead.frame) {
                *rate = run.rate(sprite);
            }
            if std::mem::replace(&mut playhead.frame, sprite.frame) != sprite.frame {
                show(slot, sprite.frame);
            }
        }
        self.may_play = may_play;
        // The order of a column differs between a run and its replay.
        (self.finished).sort_unstable_by_key(|(it, _)| store.entities.rank(it.slot));
    }
}
