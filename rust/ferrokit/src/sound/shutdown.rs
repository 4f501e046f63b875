//! Ends all sound before the engine exits.
//!
//! Only the audio thread can let go of a playback. If the game ends before that thread has run
//! once more, Godot reports the playback and its stream as leaked.

use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use godot::classes::AudioServer;
use godot::prelude::*;

use super::mixer::Mixer;
use crate::runtime::exit::{self, ExitStage};

/// Long enough for a few of the server's blocks, which a driver may ask for in smaller pieces.
const MIN_WAIT: Duration = Duration::from_millis(25);

/// Some drivers mix only when the main thread lets them.
const MAX_WAIT: Duration = Duration::from_millis(300);

thread_local! {
    /// The mixers that have played something, or `None` once the game is ending.
    static MIXERS: RefCell<Option<Vec<Weak<Mixer>>>> = {
        exit::at_exit(ExitStage::BeforeTreeExits, silence);
        RefCell::new(Some(Vec::new()))
    };
}

/// Tells whether the mixer may still start a sound, and if so has it silenced at the exit.
pub(super) fn admit(mixer: &Rc<Mixer>) -> bool {
    MIXERS.with_borrow_mut(|mixers| {
        let Some(mixers) = mixers else { return false };
        mixers.retain(|other| other.strong_count() > 0 && other.as_ptr() != Rc::as_ptr(mixer));
        mixers.push(Rc::downgrade(mixer));
        true
    })
}

fn silence() {
    for mixer in MIXERS.take().iter().flatten().filter_map(Weak::upgrade) {
        mixer.voices(|_| true).iter().for_each(|voice| voice.stop());
    }
    let (mut server, start) = (AudioServer::singleton(), Instant::now());
    thread::sleep(MIN_WAIT);
    while server.get_time_since_last_mix() > start.elapsed().as_secs_f64()
        && start.elapsed() < MAX_WAIT
    {
        thread::sleep(Duration::from_millis(2));
    }
    // The driver holds this lock until the mix that it has begun is done.
    server.lock();
    server.unlock();
}
