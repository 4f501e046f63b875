//! A session's start and inputs, as bytes, and how they are played again.
//!
//! The bytes are [`MAGIC`], a hash of the rest, the build's name, and a [`Body`].

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use twox_hash::XxHash64;

use crate::changes::{Change, Malformed, Reader, Writer};
use crate::checkpoint::Checkpoint;
use crate::timeline::{Purpose, Timeline};
use crate::{
    CHECK_INTERVAL, End, Event, Frame, Game, Input, LAST_TICK, MAX_PEERS, PeerId, Result, Tick,
};

const MAGIC: &[u8] = b"Ferrokit replay\0";

#[derive(Serialize, Deserialize)]
struct Body {
    /// A packed checkpoint.
    origin: Vec<u8>,
    /// Of each checkpoint after that.
    checksums: Vec<u64>,
    spans: VecDeque<Span>,
}

/// Ticks with the same players.
#[derive(Serialize, Deserialize)]
struct Span {
    ticks: Tick,
    /// Each with the [changes](crate::changes) of their input.
    players: Vec<(PeerId, Vec<u8>)>,
}

/// The confirmed ticks of a timeline.
#[derive(Default)]
pub(crate) struct Recording {
    pub checksums: Vec<u64>,
    spans: Vec<(Tick, Vec<(PeerId, Writer)>)>,
    last: Frame,
}

impl Recording {
    pub fn push(&mut self, frame: &Frame) {
        let has_same_players = (frame.iter().map(|it| it.0)).eq(self.last.iter().map(|it| it.0));
        if !has_same_players || self.spans.is_empty() {
            self.last = Vec::from_iter(frame.iter().map(|it| (it.0, Input::default())));
            let writers = frame.iter().map(|it| (it.0, Writer::default()));
            self.spans.push((0, writers.collect()));
        }
        if let Some((ticks, writers)) = self.spans.last_mut() {
            *ticks += 1;
            for ((_, writer), (before, now)) in writers.iter_mut().zip(self.last.iter().zip(frame))
            {
                writer.push(&before.1, &now.1);
            }
        }
        self.last.clone_from(frame);
    }
}

pub(crate) fn encode<G: Game>(
    timeline: &Timeline<G::State>,
    build: &str,
    game: &mut G,
) -> Result<Vec<u8>> {
    let span = |(ticks, writers): &(Tick, Vec<(PeerId, Writer)>)| Span {
        ticks: *ticks,
        players: Vec::from_iter(writers.iter().map(|(id, it)| (*id, it.bytes.clone()))),
    };
    let body = Body {
        origin: timeline.origin.pack(game)?.to_vec(),
        checksums: timeline.recording.checksums.clone(),
        spans: timeline.recording.spans.iter().map(span).collect(),
    };
    let rest = postcard::to_stdvec(&(build, body)).expect("a replay is plain data");
    Ok([MAGIC, &XxHash64::oneshot(0, &rest).to_le_bytes(), &rest].concat())
}

fn decode(bytes: &[u8], running: &str) -> Result<Body> {
    let rest = bytes.strip_prefix(MAGIC).ok_or(End::NoReplay)?;
    let (_, rest) = (rest.split_first_chunk())
        .filter(|(hash, rest)| u64::from_le_bytes(**hash) == XxHash64::oneshot(0, rest))
        .ok_or(End::DamagedReplay)?;
    let (recorded, body): (&str, _) =
        postcard::take_from_bytes(rest).map_err(|_| End::DamagedReplay)?;
    if recorded != running {
        return Err(End::OtherBuild {
            recorded: recorded.chars().take(200).collect(),
            running: running.to_owned(),
        });
    }
    postcard::from_bytes(body).map_err(|_| End::DamagedReplay)
}

impl Span {
    /// Checks that it has an input that the game accepts for each player and tick.
    fn check(&self, game: &mut impl Game) -> std::result::Result<(), Malformed> {
        let require = |holds: bool| holds.then_some(()).ok_or(Malformed);
        require((1..=LAST_TICK).contains(&self.ticks) && self.players.len() <= MAX_PEERS)?;
        for (index, (player, changes)) in self.players.iter().enumerate() {
            require(self.players[..index].iter().all(|it| it.0 != *player))?;
            let (mut reader, mut input) = (Reader::default(), Input::default());
            for tick in 0..self.ticks {
                let change = reader.next(changes)?.ok_or(Malformed)?;
                if tick == 0 || !matches!(change, Change::Keep) {
                    input = change.apply(&input)?;
                    require(game.accepts(&input))?;
                }
            }
        }
        Ok(())
    }
}

pub(crate) struct Playback<S> {
    pub timeline: Timeline<S>,
    /// What is left to play.
    spans: VecDeque<Span>,
    /// For each player of the first span, the place in their changes and their last input.
    places: Vec<(Reader, Input)>,
    /// Emptied at the first that differs, since all later ones would too.
    checksums: Vec<u64>,
}

impl<S> Playback<S> {
    /// The game changes only if the whole replay can be played.
    pub fn open(bytes: &[u8], build: &str, game: &mut impl Game<State = S>) -> Result<Self> {
        let body = decode(bytes, build)?;
        let ticks: u64 = body.spans.iter().map(|it| u64::from(it.ticks)).sum();
        if ticks > LAST_TICK.into() || body.spans.iter().any(|it| it.check(game).is_err()) {
            return Err(End::DamagedReplay);
        }
        let origin = Checkpoint::adopt(body.origin.into(), game)?;
        game.caught_up()?;
        Ok(Self {
            timeline: Timeline::new(origin, Purpose::Private),
            spans: body.spans,
            places: Vec::new(),
            checksums: body.checksums,
        })
    }

    pub fn advance(
        &mut self,
        game: &mut impl Game<State = S>,
        events: &mut Vec<Event<S>>,
    ) -> Result<()> {
        let frame = self.next_frame().ok_or(End::Finished)?;
        self.timeline.step(game, frame, true)?;
        self.timeline.confirm(Tick::MAX, Tick::MAX);
        let latest = self.timeline.latest();
        let count = ((latest.tick - self.timeline.origin.tick) / CHECK_INTERVAL) as usize;
        let recorded = count.checked_sub(1).and_then(|it| self.checksums.get(it));
        if recorded.is_some_and(|it| *it != latest.checksum) {
            self.checksums.clear();
            let (tick, states) = (latest.tick, None);
            events.push(Event::Desynced { tick, states });
        }
        match self.spans.is_empty() {
            true => Err(End::Finished),
            false => Ok(()),
        }
    }

    fn next_frame(&mut self) -> Option<Frame> {
        let span = self.spans.front_mut()?;
        (self.places).resize_with(span.players.len(), Default::default);
        let mut frame = Frame::new();
        for ((player, changes), (reader, input)) in span.players.iter().zip(&mut self.places) {
            *input = reader.next(changes).ok()??.apply(input).ok()?;
            frame.push((*player, input.clone()));
        }
        span.ticks -= 1;
        if span.ticks == 0 {
            self.spans.pop_front();
            self.places.clear();
        }
        Some(frame)
    }
}
