//! A guest that has the host's state, and follows the host's ticks.

use super::audit::Audit;
use crate::link::{Feed, Link};
use crate::pace::Pace;
use crate::packet::{Fault, Message, Roster, Status, Update, Wish, absolute, relative};
use crate::timeline::Timeline;
use crate::track::{MAX_TRACKS, Seat, Track, Tracks, Untaken};
use crate::{Event, Game, LAST_TICK, MAX_WINDOW, Result, Settings, Tick};

/// It takes no input that lies further ahead of its own tick. The host sends that again.
const MOST_AHEAD: Tick = 1024;

/// It waits when so many of its ticks are unconfirmed, which bounds the states that it keeps.
const MOST_UNCONFIRMED: Tick = 4 * MAX_WINDOW;

pub(crate) struct Playing<S> {
    pub timeline: Timeline<S>,
    pub audit: Audit<S>,
    pub is_waiting: bool,
    /// The tick that it joined at. A repair moves the timeline's origin, but not this.
    origin: Tick,
    tracks: Tracks,
    own: Option<(Seat, Feed)>,
    roster: u32,
    /// The seats in that roster.
    listed: Vec<Seat>,
    /// Up to where it knows who plays.
    horizon: Tick,
    /// The horizon of the latest update, and whether that is news.
    host_time: (Tick, bool),
    pace: Pace,
}

impl<S> Playing<S> {
    pub fn new(timeline: Timeline<S>) -> Self {
        Self {
            audit: Audit::default(),
            is_waiting: true,
            origin: timeline.tick(),
            tracks: Tracks::default(),
            own: None,
            roster: 0,
            listed: Vec::new(),
            horizon: 0,
            host_time: (0, false),
            pace: Pace::default(),
            timeline,
        }
    }

    pub(super) fn hear_roster(&mut self, roster: Roster) -> std::result::Result<(), Fault> {
        if roster.version <= self.roster {
            return Ok(());
        }
        let stays = &roster.stays;
        let is_sound = stays.len() <= MAX_TRACKS
            && stays.is_sorted_by(|a, b| a.seat < b.seat)
            && (stays.iter()).all(|it| it.end.unwrap_or(0).max(it.start) <= LAST_TICK);
        if !is_sound {
            return Err(Fault::Damaged);
        } else if self.tracks.0.len() > 4 * MAX_TRACKS {
            // The host repeats it, and by then more of the old tracks have been played.
            return Ok(());
        }
        for stay in stays {
            match self.tracks.find(stay.seat) {
                Some(track) => track.stay.end = stay.end,
                None => self.tracks.0.push(Track::new(*stay, self.origin)),
            }
        }
        if let Some(track) = roster.own.and_then(|it| self.tracks.find(it)) {
            let feed = (track.stay.seat, Feed::new(track.known()));
            self.own.get_or_insert(feed);
        }
        self.listed = stays.iter().map(|it| it.seat).collect();
        self.roster = roster.version;
        Ok(())
    }

    pub(super) fn hear_update(
        &mut self,
        update: Update,
        link: &mut Link,
        game: &mut impl Game<State = S>,
    ) -> std::result::Result<(), Fault> {
        let horizon = absolute(0, update.horizon)?;
        for run in &update.runs {
            if Some(run.seat) == self.seat() {
                return Err(Fault::Forged);
            }
            let inputs = (absolute(run.first, horizon)?, &run.changes[..]);
            let limit = self.timeline.tick() + MOST_AHEAD;
            // The roster with a new seat may still be on its way.
            match (self.tracks.find(run.seat)).map(|it| it.take(inputs, limit, game)) {
                None | Some(Ok(())) => {}
                Some(Err(Untaken::Gap)) => link.note_loss(),
                Some(Err(_)) => return Err(Fault::Damaged),
            }
        }
        if let Some(((seat, feed), taken)) = self.own.as_mut().zip(update.taken)
            && let Some(track) = self.tracks.find(*seat)
        {
            feed.confirm(absolute(taken, horizon)?, track);
        }
        if let Some((tick, checksum)) = update.checksum {
            self.audit.hear(absolute(tick, horizon)?, checksum);
        }
        if update.roster <= self.roster {
            self.horizon = self.horizon.max(horizon);
        }
        if horizon >= self.host_time.0 {
            self.host_time = (horizon, true);
        }
        link.hear(update.pulse);
        Ok(())
    }

    /// Runs the ticks that are due, and gives what to tell the host.
    pub(super) fn advance(
        &mut self,
        settings: &Settings,
        link: &Link,
        game: &mut impl Game<State = S>,
        events: &mut Vec<Event<S>>,
    ) -> Result<Vec<Message>> {
        // Peers are in time when they read the input for the same tick at the same moment.
        if std::mem::take(&mut self.host_time.1) {
            let own = self.timeline.tick() + settings.input_delay + 1;
            (self.pace).hear(relative(own, self.host_time.0) as f32 - link.round_trip() / 2.0);
        }
        self.audit.settle(&mut self.timeline, game, events)?;
        let known = self.tracks.known(self.seat()).min(self.horizon);
        self.read_input(settings, game)?;
        self.timeline.correct(game, &self.tracks, known)?;

        let (steps, mut taken) = (self.pace.steps(), 0);
        while taken < steps
            && self.timeline.may_step(known, settings.max_prediction)
            && self.timeline.tick() - self.timeline.confirmed < MOST_UNCONFIRMED
        {
            self.read_input(settings, game)?;
            let tick = self.timeline.tick();
            (self.timeline).step(game, self.tracks.frame(tick), tick < known)?;
            taken += 1;
        }
        self.pace.took(taken);
        self.is_waiting = taken == 0 && steps > 0;

        // The host may still end this player's track before any input that it lacks.
        let taken = self.own.as_ref().map_or(Tick::MAX, |it| it.1.taken);
        self.timeline.confirm(known.min(taken), self.audit.needs());
        self.audit.compare(&self.timeline);
        self.forget();
        Ok(self.messages(settings, link))
    }

    /// Confirms all that the host may have confirmed before it left.
    pub(super) fn finish(&mut self, game: &mut impl Game<State = S>) -> Result<()> {
        let known = self.tracks.known(self.seat()).min(self.horizon);
        let last = known.min(self.own.as_ref().map_or(Tick::MAX, |it| it.1.taken));
        self.timeline.correct(game, &self.tracks, known)?;
        for tick in (self.timeline.tick()..last).take(MAX_WINDOW as usize) {
            self.timeline.step(game, self.tracks.frame(tick), true)?;
        }
        self.timeline.confirm(last, Tick::MAX);
        Ok(())
    }

    fn seat(&self) -> Option<Seat> {
        self.own.as_ref().map(|it| it.0)
    }

    /// While the host waits, its clock says little. Then it is enough to be near and to wait too.
    fn has_caught_up(&self) -> bool {
        let is_near = self.timeline.tick() + 2 * MAX_WINDOW >= self.host_time.0;
        (self.pace.is_in_time()).is_some_and(|it| it || (self.is_waiting && is_near))
    }

    fn read_input(&mut self, settings: &Settings, game: &mut impl Game<State = S>) -> Result<()> {
        let until = self.timeline.tick() + settings.input_delay + 1;
        let track = self.seat().and_then(|it| self.tracks.find(it));
        track.map_or(Ok(()), |it| it.fill(until, game))
    }

    fn forget(&mut self) {
        let confirmed = self.timeline.confirmed;
        self.tracks.0.retain_mut(|track| {
            track.trim(confirmed);
            let stay = track.stay;
            let is_past = stay.end.is_some_and(|end| end <= confirmed.max(stay.start));
            !is_past || self.listed.contains(&stay.seat)
        });
    }

    fn messages(&mut self, settings: &Settings, link: &Link) -> Vec<Message> {
        let (tick, seat) = (self.timeline.tick(), self.seat());
        let is_fed = |it: &Seat| Some(*it) != seat && self.listed.contains(it);
        let fed = self.tracks.0.iter().filter(|it| is_fed(&it.stay.seat));
        let wants_seat = settings.is_playing && seat.is_none() && self.has_caught_up();
        let status = Status {
            pulse: link.pulse(),
            tick,
            roster: self.roster,
            known: Vec::from_iter(fed.map(|it| (it.stay.seat, relative(it.known(), tick)))),
            wish: match self.audit.disputed() {
                Some(tick) => Wish::Repair(tick),
                None if wants_seat => Wish::Seat,
                None => Wish::Nothing,
            },
            run: None,
        };
        let runs = self.own.as_mut().and_then(|(seat, feed)| {
            Some(feed.runs(self.tracks.find(*seat)?, tick, link.is_other_lossy))
        });
        let mut runs = runs.into_iter().flatten();
        let runs = std::iter::once(runs.next()).chain(runs.map(Some));
        let statuses = runs.map(|run| {
            Message::Status(Status {
                run,
                ..status.clone()
            })
        });
        statuses.chain(self.audit.messages()).collect()
    }
}
