//! One playing of a stream.

use std::cell::{Cell, OnceCell, RefCell};
use std::f64::consts::FRAC_PI_2;

use godot::classes::{AudioStream, AudioStreamPlayback};
use godot::prelude::*;

use super::earshot::Listeners;
use super::emitter::Emitter;
use super::limit::Worth;
use super::looping;
use super::player::{Falloff, Place, Player};
use super::ramp::Ramp;

/// How long a loop takes to fade out when what it followed is gone. An abrupt end would click.
const ORPHAN_FADE_SECONDS: f64 = 0.1;

/// What a game asks to hear.
pub(super) struct Request {
    pub stream: Gd<AudioStream>,
    pub place: Place,
    pub amplitude: f64,
    pub pitch_scale: f32,
    pub is_music: bool,
    pub emitter: Option<Emitter>,
    pub priority: i64,
}

/// Once a voice has ended it never touches a player again, so it cannot reach a newer sound.
pub(super) struct Voice {
    pub stream: Gd<AudioStream>,
    pub is_music: bool,
    pub start_frame: u64,
    pub priority: Cell<i64>,
    /// What it follows, for as long as that is in the game.
    pub emitter: Cell<Option<Emitter>>,
    falloff: Falloff,
    is_endless: OnceCell<bool>,
    player: RefCell<Option<Player>>,
    /// Once it has ended, whether it played to its end.
    outcome: Cell<Option<bool>>,
    place: Cell<Place>,
    pitch_scale: Cell<f32>,
    amplitude: Cell<Ramp>,
    /// From 0 to 1, for fading in and out. The voice ends when it has gone down to 0.
    presence: Cell<Ramp>,
}

impl Voice {
    /// Music starts silent, to be faded in.
    pub fn new(request: Request, falloff: Falloff, start_frame: u64) -> Self {
        Self {
            stream: request.stream,
            is_music: request.is_music,
            start_frame,
            priority: Cell::new(request.priority),
            emitter: Cell::new(request.emitter),
            falloff,
            is_endless: OnceCell::new(),
            player: RefCell::default(),
            outcome: Cell::default(),
            place: Cell::new(request.place),
            pitch_scale: Cell::new(request.pitch_scale),
            amplitude: Cell::new(Ramp::at(request.amplitude)),
            presence: Cell::new(Ramp::at(if request.is_music { 0.0 } else { 1.0 })),
        }
    }

    /// Takes over a player, which `is_running` if it has just begun this very stream.
    pub fn start(&self, mut player: Player, is_running: bool) {
        player.move_to(self.place.get());
        player.set_falloff(self.falloff);
        player.set_pitch_scale(self.pitch_scale.get());
        player.set_amplitude(self.gain());
        if !is_running {
            player.play(&self.stream);
        }
        self.player.replace(Some(player));
    }

    pub fn outcome(&self) -> Option<bool> {
        self.outcome.get()
    }

    pub fn is_playing(&self) -> bool {
        self.outcome.get().is_none()
    }

    pub fn is_fading_out(&self) -> bool {
        self.presence.get().target() == 0.0
    }

    /// How much it would be missed. A loop that is fading out is about to end like any other sound.
    pub fn worth(&self, listeners: &Listeners) -> Worth {
        Worth {
            priority: self.priority.get(),
            is_in_earshot: listeners.hear(self.place(), self.falloff, self.amplitude()),
            is_endless: self.is_endless() && !self.is_fading_out(),
        }
    }

    fn is_endless(&self) -> bool {
        self.is_endless.get().copied().unwrap_or_else(|| {
            // Not within `get_or_init`: a stream that is a script may call back into us.
            let is_endless = looping::is_endless(&self.stream);
            *self.is_endless.get_or_init(|| is_endless)
        })
    }

    pub fn playback(&self) -> Option<Gd<AudioStreamPlayback>> {
        self.with_player(Player::playback)?
    }

    /// Without its emitter, a sound plays out where that was last. A loop would never end, so it fades.
    fn follow(&self) {
        match self.emitter.get().map(Emitter::place) {
            None => {}
            Some(Some(place)) => self.move_to(place),
            Some(None) => {
                self.emitter.set(None);
                if self.is_endless() {
                    self.fade_out(ORPHAN_FADE_SECONDS);
                }
            }
        }
    }

    pub fn stop(&self) {
        self.end(false);
    }

    fn end(&self, completed: bool) {
        self.with_player(Player::clear);
        self.outcome.update(|outcome| outcome.or(Some(completed)));
    }

    /// Ends the voice, but leaves its player as it is, for another voice.
    pub fn give_up_player(&self) -> Option<Player> {
        self.outcome.update(|outcome| outcome.or(Some(false)));
        self.player.take().filter(Player::is_alive)
    }

    pub fn place(&self) -> Place {
        self.place.get()
    }

    pub fn move_to(&self, place: Place) {
        self.place.set(place);
        self.with_player(|player| player.move_to(place));
    }

    pub fn pitch_scale(&self) -> f32 {
        self.pitch_scale.get()
    }

    pub fn set_pitch_scale(&self, scale: f32) {
        self.pitch_scale.set(scale);
        self.with_player(|player| player.set_pitch_scale(scale));
    }

    pub fn amplitude(&self) -> f64 {
        self.amplitude.get().value()
    }

    pub fn fade_to(&self, amplitude: f64, seconds: f64) {
        edit(&self.amplitude, |ramp| ramp.head_for(amplitude, seconds));
        self.apply_gain();
    }

    pub fn fade_in(&self, seconds: f64) {
        edit(&self.presence, |ramp| ramp.head_for(1.0, seconds));
        self.apply_gain();
    }

    /// A fade-out that is under way can only get shorter, so that asking in each frame still ends it.
    pub fn fade_out(&self, seconds: f64) {
        let seconds = match self.is_fading_out() {
            true => seconds.min(self.presence.get().seconds_left()),
            false => seconds,
        };
        edit(&self.presence, |ramp| ramp.head_for(0.0, seconds));
        self.apply_gain();
    }

    /// Moves the fades on, unless the sound is paused, and notices its end.
    pub fn advance(&self, seconds: f64) {
        self.follow();
        let state = self.with_player(|player| {
            let node = player.node();
            (
                player.has_more_to_play(),
                node.is_inside_tree() && node.can_process(),
            )
        });
        match state {
            None => self.end(false),
            Some((false, _)) => self.end(true),
            Some((true, false)) => {}
            Some((true, true)) => {
                edit(&self.amplitude, |ramp| ramp.advance(seconds));
                edit(&self.presence, |ramp| ramp.advance(seconds));
                self.apply_gain();
            }
        }
    }

    /// The sine keeps the power of two crossfading tracks constant.
    pub fn gain(&self) -> f64 {
        self.amplitude() * (self.presence.get().value() * FRAC_PI_2).sin()
    }

    fn apply_gain(&self) {
        if self.is_fading_out() && self.presence.get().value() <= 0.0 {
            self.stop();
        }
        self.with_player(|player| player.set_amplitude(self.gain()));
    }

    fn with_player<T>(&self, act: impl FnOnce(&mut Player) -> T) -> Option<T> {
        // The player is taken out meanwhile: a stream that is a script may call back into us.
        let mut player = self
            .player
            .borrow_mut()
            .take_if(|player| self.is_playing() && player.is_alive())?;
        let result = act(&mut player);
        self.player.replace(Some(player));
        Some(result)
    }
}

fn edit(ramp: &Cell<Ramp>, change: impl FnOnce(&mut Ramp)) {
    let mut edited = ramp.get();
    change(&mut edited);
    ramp.set(edited);
}
