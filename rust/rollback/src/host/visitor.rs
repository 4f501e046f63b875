//! What the host knows of one guest, and what it sends that guest.

use std::collections::BTreeMap;

use crate::Tick;
use crate::checkpoint::Checkpoint;
use crate::link::{Feed, Link};
use crate::packet::{Fault, Message, Roster, Run, Status, Update, Wish, absolute, relative};
use crate::track::{Seat, Track, Tracks};
use crate::transfer::Upload;

/// In how many ticks the checksum of a new checkpoint is sent.
const CHECKSUM_REPEATS: u32 = 4;

/// What an update has room for.
const RUN_ROOM: usize = 1100;

/// The most that a run takes beside its changes.
const RUN_HEAD: usize = 12;

pub(super) struct Visitor {
    pub token: u64,
    pub link: Link,
    pub seat: Option<Seat>,
    pub upload: Option<Upload>,
    /// The version of the roster that it has.
    pub roster: u32,
    /// For how many ticks the game has stood still for want of its input.
    pub awaited_for: u32,
    /// The tick that it starts from.
    origin: Tick,
    has_started: bool,
    feeds: BTreeMap<Seat, Feed>,
    /// The last checkpoint whose checksum it was sent, and how often.
    told: (Tick, u32),
    /// The checkpoint that it was sent as a repair, until it has reported on that.
    repaired: Option<Tick>,
    reported: Tick,
}

impl Visitor {
    pub fn new(token: u64, upload: Upload) -> Self {
        Self {
            token,
            link: Link::default(),
            seat: None,
            roster: 0,
            awaited_for: 0,
            origin: upload.tick,
            has_started: false,
            feeds: BTreeMap::new(),
            told: (upload.tick, CHECKSUM_REPEATS),
            repaired: None,
            reported: 0,
            upload: Some(upload),
        }
    }

    pub fn repair(&mut self, upload: Upload) {
        self.repaired = Some(upload.tick).filter(|it| *it > self.reported);
        self.upload = Some(upload);
    }

    /// A guest can report once on each repair, so that it cannot flood the game with signals.
    pub fn takes_report(&mut self, tick: Tick) -> bool {
        let is_due = self.repaired.take_if(|it| *it == tick).is_some();
        if is_due {
            self.reported = tick;
        }
        is_due
    }

    /// The first tick of which it may lack an input.
    pub fn needs(&self, tracks: &Tracks) -> Tick {
        let needs = |track: &Track| {
            let stay = track.stay;
            let taken = (self.feeds.get(&stay.seat)).map(|it| it.taken);
            let taken = taken.unwrap_or(stay.start.max(self.origin));
            (Some(stay.seat) != self.seat && stay.end.is_none_or(|end| taken < end))
                .then_some(taken)
        };
        let needs = tracks.0.iter().filter_map(needs).min();
        needs.unwrap_or(if self.has_started {
            Tick::MAX
        } else {
            self.origin
        })
    }

    pub fn hear(&mut self, status: &Status, tracks: &mut Tracks) -> Result<(), Fault> {
        for (seat, known) in &status.known {
            if let Some((feed, track)) = self.feeds.get_mut(seat).zip(tracks.find(*seat)) {
                feed.confirm(absolute(*known, status.tick)?, track);
            }
        }
        self.link.hear(status.pulse);
        (self.has_started, self.roster) = (true, self.roster.max(status.roster));
        (self.upload).take_if(|it| status.wish != Wish::Repair(it.tick));
        Ok(())
    }

    /// What to send in this tick, given the roster's version, the horizon and the last checkpoint.
    pub fn messages<S>(
        &mut self,
        tracks: &Tracks,
        (roster, horizon, checkpoint): (u32, Tick, &Checkpoint<S>),
    ) -> Vec<Message> {
        let chunks = self.upload.iter_mut().flat_map(Upload::chunks);
        let mut messages = Vec::from_iter(chunks.map(Message::Chunk));
        if !self.has_started {
            return messages;
        }
        // A guest that claims a later version is only sent more than it needs.
        self.roster = self.roster.min(roster);
        if self.roster < roster {
            messages.push(Message::Roster(Roster {
                version: roster,
                own: self.seat,
                stays: tracks.0.iter().map(|it| it.stay).collect(),
            }));
        }
        let repeats = (self.told.0 == checkpoint.tick).then_some(self.told.1);
        self.told = (checkpoint.tick, repeats.unwrap_or(0).saturating_add(1));
        let own = tracks.0.iter().find(|it| Some(it.stay.seat) == self.seat);
        let update = Update {
            pulse: self.link.pulse(),
            horizon,
            roster,
            taken: own.map(|it| relative(it.known(), horizon)),
            checksum: (self.told.1 <= CHECKSUM_REPEATS)
                .then(|| (relative(checkpoint.tick, horizon), checkpoint.checksum)),
            runs: Vec::new(),
        };
        let (mut next, mut room) = (update.clone(), RUN_ROOM);
        for run in self.runs(tracks, horizon) {
            let size = RUN_HEAD + run.changes.len();
            if size > room {
                messages.push(Message::Update(std::mem::replace(
                    &mut next,
                    update.clone(),
                )));
                room = RUN_ROOM;
            }
            room -= size;
            next.runs.push(run);
        }
        messages.push(Message::Update(next));
        messages
    }

    fn runs(&mut self, tracks: &Tracks, horizon: Tick) -> Vec<Run> {
        (self.feeds).retain(|seat, _| tracks.0.iter().any(|it| it.stay.seat == *seat));
        let mut runs = Vec::new();
        for track in tracks.0.iter().filter(|it| Some(it.stay.seat) != self.seat) {
            let new = || Feed::new(track.stay.start.max(self.origin));
            let feed = self.feeds.entry(track.stay.seat).or_insert_with(new);
            runs.extend(feed.runs(track, horizon, self.link.is_other_lossy));
        }
        runs
    }
}
