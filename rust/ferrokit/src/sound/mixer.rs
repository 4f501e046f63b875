//! The voices of one `KitSounds`, their limits, and the players that they take turns on.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::task::Poll;
use std::time::Instant;

use godot::classes::node::ProcessMode;
use godot::classes::{AudioStream, Engine};
use godot::prelude::*;

use super::earshot::Listeners;
use super::handle::KitVoice;
use super::limit;
use super::player::{Falloff, Place, Player};
use super::shutdown;
use super::voice::{Request, Voice};
use crate::runtime::{Misuse, frame};

/// How many tracks can overlap when the music changes faster than it fades.
const MAX_MUSIC_VOICES: usize = 4;

/// The properties of a `KitSounds`.
pub(super) struct Settings {
    pub max_voices: usize,
    pub max_voices_per_stream: usize,
    pub default_bus: StringName,
    pub music_bus: StringName,
    pub falloff: Falloff,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            max_voices: 32,
            max_voices_per_stream: 8,
            default_bus: "Master".into(),
            music_bus: "Music".into(),
            falloff: Falloff {
                max_distance_2d: 2000.0,
                unit_size_3d: 10.0,
            },
        }
    }
}

/// What `register` was told about a stream.
pub(super) struct Registration {
    /// Held so that loading its file again gives the same object.
    pub _stream: Gd<AudioStream>,
    pub bus: StringName,
    pub max_voices: Option<usize>,
}

#[derive(Clone)]
struct Entry {
    voice: Rc<Voice>,
    handle: Gd<KitVoice>,
}

pub(super) struct Mixer {
    pub node: Gd<Node>,
    pub settings: RefCell<Settings>,
    pub registrations: RefCell<HashMap<InstanceId, Registration>>,
    /// The voices that have a player, oldest first.
    sounding: RefCell<Vec<Entry>>,
    /// The voices whose `finished` is still to be emitted.
    ended: RefCell<Vec<Entry>>,
    spare_players: RefCell<Vec<Player>>,
    is_polled: Cell<bool>,
}

impl Mixer {
    pub fn new(node: Gd<Node>) -> Rc<Self> {
        Rc::new(Self {
            node,
            settings: RefCell::default(),
            registrations: RefCell::default(),
            sounding: RefCell::default(),
            ended: RefCell::default(),
            spare_players: RefCell::default(),
            is_polled: Cell::default(),
        })
    }

    /// The voices that are playing and pass the filter, oldest first.
    pub fn voices(&self, filter: impl Fn(&Voice) -> bool) -> Vec<Rc<Voice>> {
        (self.sounding.borrow().iter())
            .filter(|entry| entry.voice.is_playing() && filter(&entry.voice))
            .map(|entry| entry.voice.clone())
            .collect()
    }

    /// The track that is playing and not on its way out.
    pub fn music(&self) -> Option<Gd<KitVoice>> {
        self.find_music(|voice| !voice.is_fading_out())
            .map(|entry| entry.handle)
    }

    fn find_music(&self, filter: impl Fn(&Voice) -> bool) -> Option<Entry> {
        let is_match = |voice: &Voice| voice.is_music && voice.is_playing() && filter(voice);
        self.sounding
            .borrow()
            .iter()
            .find(|entry| is_match(&entry.voice))
            .cloned()
    }

    pub fn play(self: &Rc<Self>, request: Request) -> Result<Gd<KitVoice>, Misuse> {
        self.start(request).map(|entry| entry.handle)
    }

    pub fn play_music(
        self: &Rc<Self>,
        stream: Gd<AudioStream>,
        fade_seconds: f64,
    ) -> Result<Gd<KitVoice>, Misuse> {
        let track = match self.find_music(|voice| voice.stream == stream) {
            Some(track) if !track.voice.is_fading_out() => return Ok(track.handle),
            Some(track) => track,
            None => self.start(Request {
                stream,
                place: Place::Everywhere,
                amplitude: 1.0,
                pitch_scale: 1.0,
                is_music: true,
                emitter: None,
                priority: 0,
            })?,
        };
        self.fade_out_music(fade_seconds, Some(&track.voice.stream));
        track.voice.fade_in(fade_seconds);
        Ok(track.handle)
    }

    pub fn fade_out_music(&self, seconds: f64, except: Option<&Gd<AudioStream>>) {
        for track in self.voices(|voice| voice.is_music && Some(&voice.stream) != except) {
            track.fade_out(seconds);
        }
    }

    fn start(self: &Rc<Self>, request: Request) -> Result<Entry, Misuse> {
        if !self.node.is_inside_tree() {
            return Err(Misuse::new(
                "this KitSounds is not in the tree",
                "Add it to the tree first",
            ));
        }
        let voice = Rc::new(Voice::new(
            request,
            self.settings.borrow().falloff,
            Engine::singleton().get_process_frames(),
        ));
        let entry = Entry {
            handle: KitVoice::new(voice.clone()),
            voice: voice.clone(),
        };
        if !shutdown::admit(self) {
            voice.stop();
            return Ok(entry);
        }
        let running = self.make_room(&voice);
        self.collect_ended();
        if !voice.is_playing() {
            self.ended.borrow_mut().push(entry.clone());
            self.keep_polling();
            return Ok(entry);
        }
        let is_running = running.is_some();
        let mut player = running.unwrap_or_else(|| self.spare_player(voice.place()));
        player.set_bus(&self.bus_for(&voice));
        // What starts during a pause belongs to the pause menu.
        let ignores_pause = voice.is_music || !self.node.can_process();
        player.node().set_process_mode(if ignores_pause {
            ProcessMode::ALWAYS
        } else {
            ProcessMode::INHERIT
        });
        voice.start(player, is_running);
        self.sounding.borrow_mut().push(entry.clone());
        self.keep_polling();
        Ok(entry)
    }

    fn bus_for(&self, voice: &Voice) -> StringName {
        let settings = self.settings.borrow();
        match self.registrations.borrow().get(&voice.stream.instance_id()) {
            Some(registration) => registration.bus.clone(),
            None if voice.is_music => settings.music_bus.clone(),
            None => settings.default_bus.clone(),
        }
    }

    /// Stops voices, or else the new one, to stay within the limits. If one of them began the same
    /// stream in this frame, its player is given back still running, so that a burst costs few
    /// playbacks.
    fn make_room(&self, new: &Voice) -> Option<Player> {
        let cut = match new.is_music {
            true => Some(self.tracks_to_cut()),
            false => self.sounds_to_cut(new),
        };
        let Some(cut) = cut else {
            new.stop();
            return None;
        };
        let mut running = None;
        for old in cut {
            let is_twin = old.start_frame == new.start_frame
                && old.stream == new.stream
                && old.place().is_same_kind(new.place());
            if is_twin && running.is_none() {
                running = old.give_up_player();
            } else {
                old.stop();
            }
        }
        running
    }

    /// The quietest go first.
    fn tracks_to_cut(&self) -> Vec<Rc<Voice>> {
        let mut tracks = self.voices(|voice| voice.is_music);
        tracks.sort_by(|a, b| a.gain().total_cmp(&b.gain()));
        tracks.truncate((tracks.len() + 1).saturating_sub(MAX_MUSIC_VOICES));
        tracks
    }

    /// `None` if the new sound would be missed less than one of those.
    fn sounds_to_cut(&self, new: &Voice) -> Option<Vec<Rc<Voice>>> {
        let own_limit = (self.registrations.borrow().get(&new.stream.instance_id()))
            .and_then(|registration| registration.max_voices);
        let Settings {
            max_voices,
            max_voices_per_stream,
            ..
        } = *self.settings.borrow();
        let listeners = Listeners::of(&self.node);
        let choose = |voices: Vec<Rc<Voice>>, limit: usize| {
            if voices.len() < limit {
                return Some(Vec::new());
            }
            let worths = Vec::from_iter(voices.iter().map(|voice| voice.worth(&listeners)));
            let cut = limit::choose_cut(&worths, new.worth(&listeners), limit)?;
            Some(Vec::from_iter(cut.into_iter().map(|at| voices[at].clone())))
        };
        let same_stream = self.voices(|voice| !voice.is_music && voice.stream == new.stream);
        let mut cut = choose(same_stream, own_limit.unwrap_or(max_voices_per_stream))?;
        let is_cut = |voice: &Voice| cut.iter().any(|it| std::ptr::eq(&**it, voice));
        let others = self.voices(|voice| !voice.is_music && !is_cut(voice));
        cut.extend(choose(others, max_voices)?);
        Some(cut)
    }

    fn spare_player(&self, place: Place) -> Player {
        let spare = {
            let mut spares = self.spare_players.borrow_mut();
            spares.retain(Player::is_alive);
            let at = spares.iter().rposition(|player| player.suits(place));
            at.map(|at| spares.swap_remove(at))
        };
        spare.unwrap_or_else(|| {
            let player = Player::new(place);
            self.node.clone().add_child(&player.node());
            player
        })
    }

    fn collect_ended(&self) {
        for entry in self
            .sounding
            .borrow_mut()
            .extract_if(.., |entry| !entry.voice.is_playing())
        {
            self.spare_players
                .borrow_mut()
                .extend(entry.voice.give_up_player());
            self.ended.borrow_mut().push(entry);
        }
    }

    /// The poller keeps the mixer, so voices finish even if the node is freed.
    fn keep_polling(self: &Rc<Self>) {
        if self.is_polled.replace(true) {
            return;
        }
        let (mixer, mut clock) = (self.clone(), Clock::start());
        frame::poll_each_frame(move || {
            let seconds = clock.lap(&mixer.node);
            mixer
                .voices(|_| true)
                .iter()
                .for_each(|voice| voice.advance(seconds));
            mixer.collect_ended();
            for Entry { voice, mut handle } in mixer.ended.take() {
                handle.emit_signal("finished", vslice![voice.outcome() == Some(true)]);
            }
            let is_busy = !mixer.sounding.borrow().is_empty() || !mixer.ended.borrow().is_empty();
            mixer.is_polled.set(is_busy);
            if is_busy {
                Poll::Pending
            } else {
                Poll::Ready(())
            }
        });
    }
}

/// Measures frames as sound does, without `Engine.time_scale`.
struct Clock {
    last_lap: Instant,
    /// As the frame began: a change counts only from the next one.
    time_scale: f64,
}

impl Clock {
    fn start() -> Self {
        Self {
            last_lap: Instant::now(),
            time_scale: Engine::singleton().get_time_scale(),
        }
    }

    fn lap(&mut self, node: &Gd<Node>) -> f64 {
        let last = std::mem::replace(self, Self::start());
        // The frame's own length is preferred, since it also holds while a movie is recorded.
        if last.time_scale > 0.0 && node.is_instance_valid() {
            node.get_process_delta_time() / last.time_scale
        } else {
            last.last_lap.elapsed().as_secs_f64()
        }
    }
}
