//! The peer that decides who plays when, and passes everyone's inputs on.

mod visitor;

use std::collections::BTreeMap;

use self::visitor::Visitor;
use crate::checkpoint::Checkpoint;
use crate::packet::{Fault, Message, Status, Wish, absolute};
use crate::session::Outbox;
use crate::timeline::{Purpose, Timeline};
use crate::track::{MAX_TRACKS, Seat, Stay, Track, Tracks, Untaken};
use crate::transfer::Upload;
use crate::{Event, Game, MAX_PEERS, MAX_WINDOW, PeerId, Reason, Result, Settings, Tick};

/// No honest guest's inputs lie further beyond the horizon.
const MOST_AHEAD: Tick = 4 * MAX_WINDOW;

/// A guest may be so many ticks behind while it joins, since the host keeps their inputs for it.
const MOST_BEHIND: Tick = 7200;

pub(crate) struct Host<S> {
    pub timeline: Timeline<S>,
    pub is_waiting: bool,
    local: PeerId,
    build: u64,
    tracks: Tracks,
    own: Option<Seat>,
    last_seat: Seat,
    /// Grows with each change of the tracks' stays.
    roster: u32,
    /// Nobody joins before this tick any more. It is 0 until there are enough players.
    horizon: Tick,
    visitors: BTreeMap<PeerId, Visitor>,
}

impl<S> Host<S> {
    pub fn new(
        local: PeerId,
        build: u64,
        purpose: Purpose,
        game: &mut impl Game<State = S>,
    ) -> Result<Self> {
        let origin = Checkpoint::new(0, Vec::new(), game.save(true)?.into(), game.checksum()?);
        Ok(Self {
            timeline: Timeline::new(origin, purpose),
            is_waiting: false,
            local,
            build,
            tracks: Tracks::default(),
            own: None,
            last_seat: 0,
            roster: 0,
            horizon: 0,
            visitors: BTreeMap::new(),
        })
    }

    /// The longest round trip to a guest.
    pub fn round_trip(&self) -> f32 {
        let trips = self.visitors.values().map(|it| it.link.round_trip());
        trips.fold(0.0, f32::max)
    }

    pub fn receive(
        &mut self,
        (from, bytes): (PeerId, &[u8]),
        game: &mut impl Game<State = S>,
        outbox: &mut Outbox<S>,
    ) -> std::result::Result<(), Fault> {
        let token = self.visitors.get(&from).map_or(0, |it| it.token);
        let message = Message::open(bytes, token)?;
        if from == self.local {
            return Err(Fault::Forged);
        } else if let Message::Hello { token, build } = message {
            return self.greet(from, token, build, game, outbox);
        }
        let visitor = self.visitors.get_mut(&from).ok_or(Fault::Damaged)?;
        visitor.link.silence = 0;
        match message {
            Message::Status(status) => return self.hear(from, status, game, outbox),
            Message::Receipt(receipt) => visitor.upload.iter_mut().for_each(|it| it.hear(&receipt)),
            Message::Goodbye(_) => self.disconnect(from),
            Message::Report { tick, bytes } => {
                if visitor.takes_report(tick) {
                    let report = bytes;
                    outbox.events.push(Event::Reported { tick, report });
                }
            }
            _ => return Err(Fault::Forged),
        }
        Ok(())
    }

    /// Ends a guest's track after the last input that has come.
    pub fn disconnect(&mut self, peer: PeerId) {
        let seat = self.visitors.remove(&peer).and_then(|it| it.seat);
        if let Some(track) = seat.and_then(|it| self.tracks.find(it)) {
            // One who leaves while the host waits for players has never played.
            track.stay.end = Some(if self.horizon > 0 { track.known() } else { 0 });
            self.roster += 1;
        }
    }

    pub fn leave(&mut self, outbox: &mut Outbox<S>) {
        for (peer, mut visitor) in std::mem::take(&mut self.visitors) {
            // Nothing can be sent again later, and guests need the last inputs to confirm the end.
            visitor.link.is_other_lossy = true;
            for _ in 0..3 {
                let news = (self.roster, self.horizon, &**self.timeline.latest());
                let messages = visitor.messages(&self.tracks, news);
                (outbox.packets).extend(messages.iter().map(|it| it.seal(peer, visitor.token)));
            }
            outbox.say_goodbye(peer, visitor.token, Reason::Left);
        }
        if self.timeline.purpose == Purpose::SyncTest {
            self.timeline.confirm(Tick::MAX, Tick::MAX);
        }
    }

    pub fn advance(
        &mut self,
        settings: &Settings,
        game: &mut impl Game<State = S>,
        outbox: &mut Outbox<S>,
    ) -> Result<()> {
        if settings.is_playing && self.own.is_none() {
            self.own = self.admit(self.local, self.horizon);
        }
        self.drop_laggards(settings, outbox);
        let players = self.tracks.0.iter().filter(|it| it.stay.end.is_none());
        let is_alone = self.timeline.purpose != Purpose::Hosting;
        self.is_waiting = true;
        if self.horizon > 0 || is_alone || players.count() >= settings.min_players {
            self.play(settings, game, outbox)?;
        }
        self.forget();
        for (peer, visitor) in &mut self.visitors {
            let news = (self.roster, self.horizon, &**self.timeline.latest());
            let messages = visitor.messages(&self.tracks, news);
            (outbox.packets).extend(messages.iter().map(|it| it.seal(*peer, visitor.token)));
            visitor.link.tick();
        }
        Ok(())
    }

    fn play(
        &mut self,
        settings: &Settings,
        game: &mut impl Game<State = S>,
        outbox: &mut Outbox<S>,
    ) -> Result<()> {
        let tick = self.timeline.tick();
        self.horizon = self.horizon.max(tick + settings.input_delay + 1);
        if let Some(track) = self.own.and_then(|it| self.tracks.find(it)) {
            track.fill(self.horizon, game)?;
        }
        let mut known = self.tracks.known(self.own);
        self.timeline.correct(game, &self.tracks, known)?;
        if self.timeline.may_step(known, settings.max_prediction) {
            self.is_waiting = false;
            (self.timeline).step(game, self.tracks.frame(tick), tick < known)?;
        }
        if self.timeline.purpose == Purpose::SyncTest {
            outbox.events.extend(self.timeline.recheck(game)?);
            known = (tick + 1).saturating_sub(settings.max_prediction.max(1));
        }
        self.timeline.confirm(known, Tick::MAX);
        Ok(())
    }

    fn greet(
        &mut self,
        peer: PeerId,
        token: u64,
        build: u64,
        game: &mut impl Game<State = S>,
        outbox: &mut Outbox<S>,
    ) -> std::result::Result<(), Fault> {
        let mut refuse = |reason| {
            outbox
                .packets
                .push(Message::Goodbye(reason).seal(peer, token))
        };
        if build != self.build {
            refuse(Reason::OtherBuild);
            return Err(Fault::OtherBuild);
        } else if (self.visitors.get(&peer)).is_some_and(|it| token <= it.token) {
            return Ok(());
        }
        self.disconnect(peer);
        let checkpoint = self.timeline.latest();
        if self.visitors.len() + 1 >= MAX_PEERS || self.timeline.purpose != Purpose::Hosting {
            refuse(Reason::Full);
        } else if let Ok(packed) = checkpoint.pack(game) {
            let upload = Upload::new(checkpoint.tick, packed);
            self.visitors.insert(peer, Visitor::new(token, upload));
        } else {
            refuse(Reason::NoSnapshot);
        }
        Ok(())
    }

    fn hear(
        &mut self,
        peer: PeerId,
        status: Status,
        game: &mut impl Game<State = S>,
        outbox: &mut Outbox<S>,
    ) -> std::result::Result<(), Fault> {
        let visitor = self.visitors.get_mut(&peer).ok_or(Fault::Damaged)?;
        if let Some(run) = &status.run {
            let track = self.tracks.find(run.seat);
            let track = (track.filter(|_| visitor.seat == Some(run.seat))).ok_or(Fault::Forged)?;
            let inputs = (absolute(run.first, status.tick)?, &run.changes[..]);
            match track.take(inputs, self.horizon + MOST_AHEAD, game) {
                Ok(()) => {}
                Err(Untaken::Gap) => visitor.link.note_loss(),
                Err(Untaken::Malformed) => return Err(Fault::Damaged),
                Err(Untaken::Refused) => {
                    self.send_away(peer, Reason::BadInput, outbox);
                    return Err(Fault::Damaged);
                }
            }
        }
        visitor.hear(&status, &mut self.tracks)?;
        match status.wish {
            Wish::Seat if visitor.seat.is_none() => {
                // By then its first input can be here, so that nobody has to wait for that.
                let margin = (visitor.link.round_trip().ceil() as Tick).min(2 * MAX_WINDOW);
                let start = self.horizon + if self.horizon > 0 { margin } else { 0 };
                let seat = self.admit(peer, start);
                self.visitors.entry(peer).and_modify(|it| it.seat = seat);
            }
            Wish::Repair(tick) if visitor.upload.is_none() => {
                let checkpoint = self.timeline.checkpoint(tick);
                if let Some(packed) = checkpoint.and_then(|it| it.pack(game).ok()) {
                    visitor.repair(Upload::new(tick, packed));
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Gives a player a track, unless there are too many for now.
    fn admit(&mut self, player: PeerId, start: Tick) -> Option<Seat> {
        if self.tracks.0.len() >= MAX_TRACKS {
            return None;
        }
        // A tick without them lets the game see that a player has left and come back. It also keeps
        // a frame from having more players than there can be peers.
        let ends = self.tracks.0.iter().map(|it| it.stay);
        let ends = ends.filter_map(|it| it.end.filter(|end| *end > it.start));
        let start = ends.map(|end| end + 1).fold(start, Tick::max);
        (self.last_seat, self.roster) = (self.last_seat + 1, self.roster + 1);
        let stay = Stay {
            seat: self.last_seat,
            player,
            start,
            end: None,
        };
        self.tracks.0.push(Track::new(stay, 0));
        Some(stay.seat)
    }

    fn send_away(&mut self, peer: PeerId, reason: Reason, outbox: &mut Outbox<S>) {
        if let Some(visitor) = self.visitors.get(&peer) {
            outbox.say_goodbye(peer, visitor.token, reason);
        }
        self.disconnect(peer);
    }

    fn drop_laggards(&mut self, settings: &Settings, outbox: &mut Outbox<S>) {
        let (known, mut laggards) = (self.tracks.known(self.own), Vec::new());
        for (peer, visitor) in &mut self.visitors {
            let track = visitor.seat.and_then(|it| self.tracks.find(it));
            let is_awaited = track.is_some_and(|it| it.known() == known);
            visitor.awaited_for = match is_awaited && self.is_waiting && self.horizon > 0 {
                true => visitor.awaited_for.saturating_add(1),
                false => 0,
            };
            if settings.is_overdue(visitor.link.silence.max(visitor.awaited_for))
                || self.horizon.saturating_sub(visitor.needs(&self.tracks)) > MOST_BEHIND
            {
                laggards.push(*peer);
            }
        }
        for peer in laggards {
            self.send_away(peer, Reason::TooSlow, outbox);
        }
    }

    /// Drops the inputs and the tracks that no guest needs, nor one who joins next.
    fn forget(&mut self) {
        let needs = self.visitors.values().map(|it| it.needs(&self.tracks));
        let needed = needs.fold(self.timeline.latest().tick, Tick::min);
        self.tracks.0.iter_mut().for_each(|it| it.trim(needed));
        if self.visitors.values().all(|it| it.roster == self.roster) {
            let count = self.tracks.0.len();
            let is_past = |stay: Stay| stay.end.is_some_and(|end| end <= needed.max(stay.start));
            self.tracks.0.retain(|it| !is_past(it.stay));
            self.roster += u32::from(self.tracks.0.len() < count);
        }
    }
}
