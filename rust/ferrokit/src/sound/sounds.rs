//! The class of the `Sounds` autoload.

use std::rc::Rc;

use godot::classes::AudioStream;
use godot::prelude::*;

use super::DEFAULTS;
use super::emitter::Emitter;
use super::handle::KitVoice;
use super::mixer::{Mixer, Registration, Settings};
use super::player::Place;
use super::values;
use super::voice::Request;
use crate::runtime::{Misuse, OrReport, require_main_thread, require_main_thread_in_tree};

/// Plays sounds and music with no player nodes to set up. The `Sounds` autoload.
///
/// ```gdscript
/// Sounds.play(CLICK)
/// Sounds.play_at(EXPLOSION, global_position)
/// Sounds.play_music(BOSS_THEME, 2.0)
/// ```
/// A sound outlives the node that asked for it. Sounds pause with the tree, except for music and
/// those that start during the pause. A [KitSounds] in a scene has its own limits, is heard in its
/// own viewport, and ends its sounds when it is freed.
#[derive(GodotClass)]
#[class(base = Node)]
pub struct KitSounds {
    /// How many sounds can play at once, music aside. One more cuts off the sound that is missed
    /// least: the lowest [member KitVoice.priority], then one out of earshot before one that is heard,
    /// then one that would end anyway before one that loops, and then the oldest.
    #[export(range = (1.0, 128.0, 1.0, or_greater))]
    #[var(get, set)]
    max_voices: PhantomVar<i64>,

    /// How many times one stream can play at once, unless [method register] gave it its own limit.
    /// One more cuts off one of them, chosen as for [member max_voices].
    #[export(range = (1.0, 128.0, 1.0, or_greater))]
    #[var(get, set)]
    max_voices_per_stream: PhantomVar<i64>,

    /// The bus of sounds that are not registered. Master is used while there is no such bus.
    #[export]
    #[var(get, set)]
    default_bus: PhantomVar<StringName>,

    /// The bus of music that is not registered. Master is used while there is no such bus.
    #[export]
    #[var(get, set)]
    music_bus: PhantomVar<StringName>,

    /// The [member AudioStreamPlayer2D.max_distance] of the 2D sounds that start from now on.
    #[export(range = (1.0, 4096.0, 1.0, or_greater, suffix = "px"))]
    #[var(get, set)]
    max_distance_2d: PhantomVar<f64>,

    /// The [member AudioStreamPlayer3D.unit_size] of the 3D sounds that start from now on.
    #[export(range = (0.1, 100.0, 0.01, or_greater))]
    #[var(get, set)]
    unit_size_3d: PhantomVar<f64>,

    mixer: Rc<Mixer>,
    base: Base<Node>,
}

#[godot_api]
impl INode for KitSounds {
    fn init(base: Base<Node>) -> Self {
        let mut sounds = Self {
            max_voices: PhantomVar::default(),
            max_voices_per_stream: PhantomVar::default(),
            default_bus: PhantomVar::default(),
            music_bus: PhantomVar::default(),
            max_distance_2d: PhantomVar::default(),
            unit_size_3d: PhantomVar::default(),
            mixer: Mixer::new(base.to_init_gd()),
            base,
        };
        DEFAULTS.apply(&mut sounds);
        sounds
    }
}

#[godot_api]
impl KitSounds {
    /// Sends `stream` to `bus` from now on. A `max_voices` above 0 takes the place of
    /// [member max_voices_per_stream] for it. A stream also plays without being registered.
    #[func]
    pub fn register(
        &self,
        stream: Option<Gd<AudioStream>>,
        bus: StringName,
        #[opt(default = 0)] max_voices: i64,
    ) {
        self.with_mixer("register", |mixer| {
            let stream = values::stream(stream)?;
            values::bus_index(&bus)?;
            let max_voices = (max_voices != 0)
                .then(|| values::voice_limit(max_voices))
                .transpose()?;
            let id = stream.instance_id();
            mixer.registrations.borrow_mut().insert(
                id,
                Registration {
                    _stream: stream,
                    bus,
                    max_voices,
                },
            );
            Ok(())
        });
    }

    /// Undoes [method register], and lets go of the stream.
    #[func]
    pub fn unregister(&self, stream: Option<Gd<AudioStream>>) {
        self.with_mixer("unregister", |mixer| {
            Ok(mixer
                .registrations
                .borrow_mut()
                .remove(&values::stream(stream)?.instance_id()))
        });
    }

    /// Plays `stream` from no place in particular.
    #[func]
    pub fn play(
        &self,
        stream: Option<Gd<AudioStream>>,
        #[opt(default = 0.0)] volume_db: f64,
        #[opt(default = 1.0)] pitch_scale: f64,
        #[opt(default = 0)] priority: i64,
    ) -> Option<Gd<KitVoice>> {
        self.with_mixer("play", |mixer| {
            let request = effect(stream, Place::Everywhere, volume_db, pitch_scale, priority)?;
            mixer.play(request).map(Some)
        })
    }

    /// Plays `stream` at a global `position`: a [Vector2] in 2D, a [Vector3] in 3D.
    #[func]
    pub fn play_at(
        &self,
        stream: Option<Gd<AudioStream>>,
        position: Variant,
        #[opt(default = 0.0)] volume_db: f64,
        #[opt(default = 1.0)] pitch_scale: f64,
        #[opt(default = 0)] priority: i64,
    ) -> Option<Gd<KitVoice>> {
        self.with_mixer("play_at", |mixer| {
            let place = values::place(&position)?;
            let request = effect(stream, place, volume_db, pitch_scale, priority)?;
            mixer.play(request).map(Some)
        })
    }

    /// Plays `stream` on `node`, which it follows: a [Node2D], a [Control], a [Node3D] or a [KitEntity].
    ///
    /// When that leaves the game, the sound plays to its end where it was last. One that loops fades out.
    #[func]
    pub fn play_on(
        &self,
        stream: Option<Gd<AudioStream>>,
        node: Variant,
        #[opt(default = 0.0)] volume_db: f64,
        #[opt(default = 1.0)] pitch_scale: f64,
        #[opt(default = 0)] priority: i64,
    ) -> Option<Gd<KitVoice>> {
        self.with_mixer("play_on", |mixer| {
            let (emitter, place) = Emitter::of(&node)?;
            let mut request = effect(stream, place, volume_db, pitch_scale, priority)?;
            request.emitter = Some(emitter);
            mixer.play(request).map(Some)
        })
    }

    /// Ends every playing of `stream`, also as music.
    #[func]
    pub fn stop(&self, stream: Option<Gd<AudioStream>>) {
        self.with_mixer("stop", |mixer| {
            let stream = values::stream(stream)?;
            mixer
                .voices(|voice| voice.stream == stream)
                .iter()
                .for_each(|voice| voice.stop());
            Ok(())
        });
    }

    /// Ends every sound but the music.
    #[func]
    pub fn stop_all(&self) {
        self.with_mixer("stop_all", |mixer| {
            mixer
                .voices(|voice| !voice.is_music)
                .iter()
                .for_each(|voice| voice.stop());
            Ok(())
        });
    }

    /// Whether `stream` is playing, as a sound or as music.
    #[func]
    pub fn is_playing(&self, stream: Option<Gd<AudioStream>>) -> bool {
        self.with_mixer("is_playing", |mixer| {
            let stream = values::stream(stream)?;
            Ok(!mixer.voices(|voice| voice.stream == stream).is_empty())
        })
    }

    /// How many sounds are playing, music aside.
    #[func]
    pub fn voice_count(&self) -> i64 {
        self.with_mixer("voice_count", |mixer| {
            Ok(mixer.voices(|voice| !voice.is_music).len() as i64)
        })
    }

    /// Crossfades from the present music to `stream`. If that is the present music it plays on, and
    /// if it is fading out it fades back in. It repeats if the stream is set to loop.
    #[func]
    pub fn play_music(
        &self,
        stream: Option<Gd<AudioStream>>,
        #[opt(default = 1.0)] fade_seconds: f64,
    ) -> Option<Gd<KitVoice>> {
        self.with_mixer("play_music", |mixer| {
            mixer
                .play_music(values::stream(stream)?, values::seconds(fade_seconds)?)
                .map(Some)
        })
    }

    /// Fades the music out, and ends it.
    #[func]
    pub fn stop_music(&self, #[opt(default = 1.0)] fade_seconds: f64) {
        self.with_mixer("stop_music", |mixer| {
            values::seconds(fade_seconds).map(|seconds| mixer.fade_out_music(seconds, None))
        });
    }

    /// The voice of the present music, or `null` if there is none or it is fading out.
    #[func]
    pub fn get_music(&self) -> Option<Gd<KitVoice>> {
        self.with_mixer("get_music", |mixer| Ok(mixer.music()))
    }

    #[func]
    fn get_max_voices(&self) -> i64 {
        self.with_settings("max_voices", |settings| Ok(settings.max_voices as i64))
    }

    #[func]
    pub(super) fn set_max_voices(&self, limit: i64) {
        self.with_settings("max_voices", |settings| {
            values::voice_limit(limit).map(|limit| settings.max_voices = limit)
        });
    }

    #[func]
    fn get_max_voices_per_stream(&self) -> i64 {
        self.with_settings("max_voices_per_stream", |settings| {
            Ok(settings.max_voices_per_stream as i64)
        })
    }

    #[func]
    pub(super) fn set_max_voices_per_stream(&self, limit: i64) {
        self.with_settings("max_voices_per_stream", |settings| {
            values::voice_limit(limit).map(|limit| settings.max_voices_per_stream = limit)
        });
    }

    #[func]
    fn get_default_bus(&self) -> StringName {
        self.with_settings("default_bus", |settings| Ok(settings.default_bus.clone()))
    }

    #[func]
    pub(super) fn set_default_bus(&self, bus: StringName) {
        self.with_settings("default_bus", |settings| {
            Ok(std::mem::replace(&mut settings.default_bus, bus))
        });
    }

    #[func]
    fn get_music_bus(&self) -> StringName {
        self.with_settings("music_bus", |settings| Ok(settings.music_bus.clone()))
    }

    #[func]
    pub(super) fn set_music_bus(&self, bus: StringName) {
        self.with_settings("music_bus", |settings| {
            Ok(std::mem::replace(&mut settings.music_bus, bus))
        });
    }

    #[func]
    fn get_max_distance_2d(&self) -> f64 {
        self.with_settings("max_distance_2d", |settings| {
            Ok(settings.falloff.max_distance_2d.into())
        })
    }

    #[func]
    pub(super) fn set_max_distance_2d(&self, distance: f64) {
        self.with_settings("max_distance_2d", |settings| {
            values::distance(distance).map(|distance| settings.falloff.max_distance_2d = distance)
        });
    }

    #[func]
    fn get_unit_size_3d(&self) -> f64 {
        self.with_settings("unit_size_3d", |settings| {
            Ok(settings.falloff.unit_size_3d.into())
        })
    }

    #[func]
    pub(super) fn set_unit_size_3d(&self, size: f64) {
        self.with_settings("unit_size_3d", |settings| {
            values::distance(size).map(|size| settings.falloff.unit_size_3d = size)
        });
    }
}

impl KitSounds {
    pub(super) fn with_mixer<T: Default>(
        &self,
        member: &str,
        act: impl FnOnce(&Rc<Mixer>) -> Result<T, Misuse>,
    ) -> T {
        report(
            member,
            require_main_thread().and_then(|()| act(&self.mixer)),
        )
    }

    fn with_settings<T: Default>(
        &self,
        member: &str,
        act: impl FnOnce(&mut Settings) -> Result<T, Misuse>,
    ) -> T {
        let thread = require_main_thread_in_tree(&self.mixer.node);
        report(
            member,
            thread.and_then(|()| act(&mut self.mixer.settings.borrow_mut())),
        )
    }
}

fn report<T: Default>(member: &str, result: Result<T, Misuse>) -> T {
    result
        .or_report(&format!("Sounds.{member}"))
        .unwrap_or_default()
}

fn effect(
    stream: Option<Gd<AudioStream>>,
    place: Place,
    volume_db: f64,
    pitch_scale: f64,
    priority: i64,
) -> Result<Request, Misuse> {
    Ok(Request {
        stream: values::stream(stream)?,
        place,
        amplitude: values::amplitude(volume_db)?,
        pitch_scale: values::pitch_scale(pitch_scale)?,
        is_music: false,
        emitter: None,
        priority,
    })
}
