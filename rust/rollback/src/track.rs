//! The inputs of each player, as far as a peer knows them.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::changes::{Change, Malformed, Reader};
use crate::{Frame, Game, Input, MAX_INPUT, MAX_PEERS, PeerId, Result, Tick};

/// Numbers the tracks of a session. A player who leaves and comes back gets a new one.
pub(crate) type Seat = u32;

/// How many tracks the host has at most, with those of players who have left lately.
pub(crate) const MAX_TRACKS: usize = 3 * MAX_PEERS;

/// The ticks in which a player takes part.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Stay {
    pub seat: Seat,
    pub player: PeerId,
    pub start: Tick,
    /// The first tick without the player.
    pub end: Option<Tick>,
}

pub(crate) struct Track {
    pub stay: Stay,
    /// The tick of the first of `inputs`.
    first: Tick,
    inputs: VecDeque<Input>,
}

/// Why a track did not take some inputs.
#[derive(Debug, PartialEq)]
pub(crate) enum Untaken {
    /// Inputs before them are missing.
    Gap,
    Malformed,
    /// The game does not accept one of them.
    Refused,
}

impl From<Malformed> for Untaken {
    fn from(_: Malformed) -> Self {
        Self::Malformed
    }
}

impl Track {
    /// For a peer that needs no input from before `origin`.
    pub fn new(stay: Stay, origin: Tick) -> Self {
        Self {
            stay,
            first: stay.start.max(origin),
            inputs: VecDeque::new(),
        }
    }

    /// The first tick whose input it lacks.
    pub fn known(&self) -> Tick {
        self.first + self.inputs.len() as Tick
    }

    pub fn is_complete(&self) -> bool {
        self.stay.end.is_some_and(|end| end <= self.known())
    }

    pub fn get(&self, tick: Tick) -> Option<&Input> {
        self.inputs.get(tick.checked_sub(self.first)? as usize)
    }

    /// Gives the local player's track the game's present input for all ticks before `until`.
    pub fn fill(&mut self, until: Tick, game: &mut impl Game) -> Result<()> {
        if self.known() < until {
            let input = game.input()?;
            assert!(input.len() <= MAX_INPUT, "the game keeps to MAX_INPUT");
            self.inputs.resize((until - self.first) as usize, input);
        }
        Ok(())
    }

    /// Adds those of the inputs from `first` on that are new and before `limit`, or none.
    pub fn take(
        &mut self,
        (first, changes): (Tick, &[u8]),
        limit: Tick,
        game: &mut impl Game,
    ) -> std::result::Result<(), Untaken> {
        let known = self.known();
        if first > known {
            return Err(Untaken::Gap);
        }
        let (mut reader, mut new) = (Reader::default(), Vec::new());
        let mut last = self.inputs.back().cloned().unwrap_or_default();
        for tick in first..limit.min(self.stay.end.unwrap_or(limit)) {
            let Some(change) = reader.next(changes)? else {
                break;
            };
            if tick >= known {
                last = change.apply(&last)?;
                let is_checked = matches!(change, Change::Keep) && tick > self.first;
                if !is_checked && !game.accepts(&last) {
                    return Err(Untaken::Refused);
                }
                new.push(last.clone());
            }
        }
        self.inputs.extend(new);
        Ok(())
    }

    /// Forgets the inputs before `tick`, but for the last, which the next one is a change of.
    pub fn trim(&mut self, tick: Tick) {
        while self.first + 1 < tick && self.inputs.len() > 1 {
            self.inputs.pop_front();
            self.first += 1;
        }
    }
}

/// In the order of their seats.
#[derive(Default)]
pub(crate) struct Tracks(pub Vec<Track>);

impl Tracks {
    pub fn find(&mut self, seat: Seat) -> Option<&mut Track> {
        self.0.iter_mut().find(|it| it.stay.seat == seat)
    }

    /// The first tick in which an input is missing, other than that of the `local` player.
    pub fn known(&self, local: Option<Seat>) -> Tick {
        let open = (self.0.iter()).filter(|it| Some(it.stay.seat) != local && !it.is_complete());
        open.map(Track::known).min().unwrap_or(Tick::MAX)
    }

    /// The best guess at a tick. A player is taken to go on as before, and to be absent until there
    /// is an input to go by.
    pub fn frame(&self, tick: Tick) -> Frame {
        let input = |track: &Track| {
            let Stay { start, end, .. } = track.stay;
            let input = track.get(tick).or(track.inputs.back())?;
            (start <= tick && end.is_none_or(|end| tick < end))
                .then(|| (track.stay.player, input.clone()))
        };
        self.0.iter().filter_map(input).collect()
    }
}
