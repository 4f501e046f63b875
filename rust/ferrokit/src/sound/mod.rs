//! Pooled sound players, with voice limits and music crossfades.
//!
//! [`KitSounds`] checks arguments and hands over to a `Mixer`, which lends each `Voice` a `Player`
//! for as long as it sounds. A [`KitVoice`] is a game's handle to one voice.

mod buses;
mod defaults;
mod earshot;
mod emitter;
mod handle;
mod limit;
mod looping;
mod mixer;
mod player;
mod ramp;
mod shutdown;
mod sounds;
mod values;
mod voice;

pub(crate) use defaults::DEFAULTS;
pub use handle::KitVoice;
pub use sounds::KitSounds;
