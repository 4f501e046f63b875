//! The `KitVoice` class.

use std::rc::Rc;

use godot::classes::{AudioStream, AudioStreamPlayback};
use godot::prelude::*;

use super::player::Place;
use super::values;
use super::voice::Voice;
use crate::runtime::{Misuse, OrReport, require_main_thread, waiters};

/// One playing of a sound, as given by [method KitSounds.play].
///
/// ```gdscript
/// var engine := Sounds.play(ENGINE)
/// engine.pitch_scale = 1.5
/// engine.fade_out(2.0)
/// await engine.wait()
/// ```
/// The sound plays on whether or not you keep its voice. Once it has ended, the voice does nothing.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct KitVoice {
    /// What it plays.
    #[var(get, no_set)]
    stream: PhantomVar<Option<Gd<AudioStream>>>,

    /// The volume in decibels, apart from fading in and out. Setting it ends a [method fade_to].
    #[var(get, set)]
    volume_db: PhantomVar<f64>,

    /// The pitch and tempo, as a factor.
    #[var(get, set)]
    pitch_scale: PhantomVar<f64>,

    /// The global [Vector2] or [Vector3] of a sound from [method KitSounds.play_at] or
    /// [method KitSounds.play_on], and otherwise `null`. Setting it ends the following of a node.
    #[var(get, set)]
    position: PhantomVar<Variant>,

    /// When a voice limit is full, the sound with the lowest priority is cut off first. A new sound
    /// cuts off none with a higher priority than its own.
    #[var(get, set)]
    priority: PhantomVar<i64>,

    voice: Rc<Voice>,
    base: Base<RefCounted>,
}

#[godot_api]
impl KitVoice {
    /// Emitted once, at the end of the frame in which the sound ended. `completed` is `false` if it
    /// was stopped, faded out or cut off by a voice limit.
    #[signal]
    fn finished(completed: bool);

    /// Await this for the end of the sound, whether it has come or not. Gives `true` if it played
    /// to its end.
    #[func]
    pub fn wait(&self) -> Variant {
        let outcome = |voice: &Voice| match voice.outcome() {
            Some(completed) => Ok(completed.to_variant()),
            None => Ok(waiters::wait_for(self.to_gd())),
        };
        self.with_voice("wait", outcome)
    }

    /// Whether the sound has yet to end. It is also `true` while the sound is paused.
    #[func]
    pub fn is_playing(&self) -> bool {
        self.with_voice("is_playing", |voice| Ok(voice.is_playing()))
    }

    /// Ends the sound now.
    #[func]
    pub fn stop(&self) {
        self.with_voice("stop", |voice| {
            voice.stop();
            Ok(())
        });
    }

    /// Fades to silence over `seconds`, and then ends the sound.
    #[func]
    pub fn fade_out(&self, seconds: f64) {
        self.with_voice("fade_out", |voice| {
            values::seconds(seconds).map(|seconds| voice.fade_out(seconds))
        });
    }

    /// Moves [member volume_db] to a new value over `seconds`. The sound plays on.
    #[func]
    pub fn fade_to(&self, volume_db: f64, seconds: f64) {
        self.with_voice("fade_to", |voice| {
            voice.fade_to(values::amplitude(volume_db)?, values::seconds(seconds)?);
            Ok(())
        });
    }

    /// The engine's playback of the sound, or `null` once it has ended. Use it to switch the clips of
    /// an [AudioStreamInteractive], or to fill an [AudioStreamGenerator].
    #[func]
    pub fn get_stream_playback(&self) -> Option<Gd<AudioStreamPlayback>> {
        self.with_voice("get_stream_playback", |voice| Ok(voice.playback()))
    }

    #[func]
    fn get_priority(&self) -> i64 {
        self.with_voice("priority", |voice| Ok(voice.priority.get()))
    }

    #[func]
    fn set_priority(&self, priority: i64) {
        self.with_voice("priority", |voice| Ok(voice.priority.replace(priority)));
    }

    #[func]
    fn get_stream(&self) -> Option<Gd<AudioStream>> {
        self.with_voice("stream", |voice| Ok(Some(voice.stream.clone())))
    }

    #[func]
    fn get_volume_db(&self) -> f64 {
        self.with_voice("volume_db", |voice| {
            Ok(godot::global::linear_to_db(voice.amplitude()))
        })
    }

    #[func]
    fn set_volume_db(&self, volume_db: f64) {
        self.with_voice("volume_db", |voice| {
            values::amplitude(volume_db).map(|to| voice.fade_to(to, 0.0))
        });
    }

    #[func]
    fn get_pitch_scale(&self) -> f64 {
        self.with_voice("pitch_scale", |voice| Ok(voice.pitch_scale().into()))
    }

    #[func]
    fn set_pitch_scale(&self, scale: f64) {
        self.with_voice("pitch_scale", |voice| {
            values::pitch_scale(scale).map(|scale| voice.set_pitch_scale(scale))
        });
    }

    #[func]
    fn get_position(&self) -> Variant {
        self.with_voice("position", |voice| match voice.place() {
            Place::Everywhere => Ok(Variant::nil()),
            Place::Flat(position) => Ok(position.to_variant()),
            Place::Spatial(position) => Ok(position.to_variant()),
        })
    }

    #[func]
    fn set_position(&self, position: Variant) {
        self.with_voice("position", |voice| {
            let place = values::place(&position)?;
            if !place.is_same_kind(voice.place()) {
                return Err(Misuse::new(
                    format!("this sound cannot be at {position}"),
                    "Start it with play_at, and keep to that type of position",
                ));
            }
            voice.emitter.set(None);
            voice.move_to(place);
            Ok(())
        });
    }
}

impl KitVoice {
    pub(super) fn new(voice: Rc<Voice>) -> Gd<Self> {
        Gd::from_init_fn(|base| Self {
            stream: PhantomVar::default(),
            volume_db: PhantomVar::default(),
            pitch_scale: PhantomVar::default(),
            position: PhantomVar::default(),
            priority: PhantomVar::default(),
            voice,
            base,
        })
    }

    fn with_voice<T: Default>(
        &self,
        member: &str,
        act: impl FnOnce(&Voice) -> Result<T, Misuse>,
    ) -> T {
        let result = require_main_thread().and_then(|()| act(&self.voice));
        result
            .or_report(&format!("KitVoice.{member}"))
            .unwrap_or_default()
    }
}
