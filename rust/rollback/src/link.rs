//! One end of a connection: its round trip and losses, and which inputs to send over it.

use crate::Tick;
use crate::changes::Writer;
use crate::packet::{Pulse, Run, relative};
use crate::track::Track;

/// In how many packets an input goes at least, unless it is confirmed sooner.
const REPEATS: usize = 3;

/// So many bytes of unconfirmed inputs are always repeated. Buttons alone rarely need more.
const CHEAP_BYTES: usize = 32;

/// A run is closed at this size. With one more input and the rest of a message, it fits a packet.
const RUN_BYTES: usize = 400;

/// How many runs of one track go out in a tick.
const MOST_RUNS: usize = 16;

/// For how many ticks a connection counts as lossy after it has shown that.
const LOSSY_TICKS: u32 = 300;

#[derive(Default)]
pub(crate) struct Link {
    clock: u8,
    echo: Option<u8>,
    newest_stamp: Option<u8>,
    lossy_for: u32,
    /// Whether the other end says that it misses packets.
    pub is_other_lossy: bool,
    /// In ticks, smoothed.
    round_trip: Option<f32>,
    /// The ticks since the last packet.
    pub silence: u32,
}

impl Link {
    pub fn tick(&mut self) {
        self.clock = self.clock.wrapping_add(1);
        self.echo = self.echo.map(|it| it.wrapping_add(1));
        self.lossy_for = self.lossy_for.saturating_sub(1);
        self.silence = self.silence.saturating_add(1);
    }

    pub fn round_trip(&self) -> f32 {
        self.round_trip.unwrap_or_default()
    }

    pub fn pulse(&self) -> Pulse {
        Pulse {
            stamp: self.clock,
            echo: self.echo,
            is_lossy: self.lossy_for > 0,
        }
    }

    pub fn hear(&mut self, pulse: Pulse) {
        let ahead = (self.newest_stamp).map_or(1, |it| pulse.stamp.wrapping_sub(it) as i8);
        if ahead >= REPEATS as i8 {
            self.note_loss();
        }
        // A stamp far behind has come round again.
        if !(-64..=0).contains(&ahead) {
            self.newest_stamp = Some(pulse.stamp);
        }
        (self.echo, self.is_other_lossy) = (Some(pulse.stamp), pulse.is_lossy);
        // The two clocks need not run alike, so an echo can seem to come from the future.
        let sample = pulse.echo.map(|it| self.clock.wrapping_sub(it) as i8);
        if let Some(sample) = sample.map(|it| f32::from(it.max(0))) {
            let old = self.round_trip.unwrap_or(sample);
            self.round_trip = Some(old + (sample - old) * 0.1);
        }
    }

    pub fn note_loss(&mut self) {
        self.lossy_for = LOSSY_TICKS;
    }
}

/// Sends one track to one peer.
pub(crate) struct Feed {
    /// The first tick that the peer needs. Its input is written as a change of nothing.
    origin: Tick,
    /// The first input that the peer is not known to have.
    pub taken: Tick,
    /// How far each of the last packets went, oldest first.
    sent: [Tick; REPEATS],
}

impl Feed {
    pub fn new(origin: Tick) -> Self {
        Self {
            origin,
            taken: origin,
            sent: [origin; REPEATS],
        }
    }

    /// Hears that the peer has the inputs before `tick`.
    pub fn confirm(&mut self, tick: Tick, track: &Track) {
        self.taken = self.taken.max(tick.min(track.known()));
    }

    /// What to send in this tick, in a message whose ticks are relative to `base`.
    pub fn runs(&mut self, track: &Track, base: Tick, is_lossy: bool) -> Vec<Run> {
        let (mut runs, mut end) = self.write(track, self.taken, base);
        let is_cheap = matches!(&runs[..], [only] if only.changes.len() <= CHEAP_BYTES);
        if !is_lossy && !is_cheap && self.sent[0] > self.taken {
            (runs, end) = self.write(track, self.sent[0], base);
        }
        // Without any, a peer that has lost the last packets could not tell that it lacks them.
        if runs.is_empty() && self.taken < track.known() {
            (runs, end) = self.write(track, track.known() - 1, base);
        }
        self.sent.rotate_left(1);
        self.sent[REPEATS - 1] = end;
        runs
    }

    /// Also gives the tick after the last that it wrote.
    fn write(&self, track: &Track, mut tick: Tick, base: Tick) -> (Vec<Run>, Tick) {
        let mut runs = Vec::new();
        while runs.len() < MOST_RUNS && track.get(tick).is_some() {
            let (first, mut writer) = (relative(tick, base), Writer::default());
            while let Some(input) = track.get(tick).filter(|_| writer.bytes.len() < RUN_BYTES) {
                let before = (tick > self.origin).then(|| track.get(tick - 1)).flatten();
                writer.push(before.map_or(&[], |it| it), input);
                tick += 1;
            }
            runs.push(Run {
                seat: track.stay.seat,
                first,
                changes: writer.bytes,
            });
        }
        (runs, tick)
    }
}
