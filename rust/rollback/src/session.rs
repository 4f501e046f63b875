//! One peer's part in a game.

use twox_hash::XxHash64;

use crate::guest::Guest;
use crate::host::Host;
use crate::packet::Message;
use crate::replay::{self, Playback};
use crate::timeline::{Purpose, Timeline};
use crate::{Dropped, End, Event, Game, Packet, PeerId, Reason, Result, Settings, Tick};

/// Nothing confirms a goodbye, so it is sent this often. If all are lost, the timeout remains.
const GOODBYE_REPEATS: usize = 4;

/// What waits for the session's owner.
pub(crate) struct Outbox<S> {
    pub packets: Vec<Packet>,
    pub events: Vec<Event<S>>,
}

impl<S> Outbox<S> {
    pub fn say_goodbye(&mut self, to: PeerId, token: u64, reason: Reason) {
        let goodbye = Message::Goodbye(reason).seal(to, token);
        (self.packets).extend(std::iter::repeat_n(goodbye, GOODBYE_REPEATS));
    }
}

enum Role<S> {
    Host(Host<S>),
    Guest(Guest<S>),
    Playback(Playback<S>),
}

/// Steps a [`Game`] whose states are of type `S`: alone, as a host, as a guest or from a replay.
///
/// Each way to make one takes the name of the build. Peers and replays of another are refused.
pub struct Session<S> {
    role: Role<S>,
    build: String,
    outbox: Outbox<S>,
    dropped: Dropped,
    is_over: bool,
}

/// Stands for a build and for this form of packets.
fn build_number(build: &str) -> u64 {
    const PROTOCOL: u64 = 1;
    XxHash64::oneshot(PROTOCOL, build.as_bytes())
}

impl<S> Session<S> {
    /// Starts from the game's present state, with the `local` player alone.
    pub fn alone(local: PeerId, build: &str, game: &mut impl Game<State = S>) -> Result<Self> {
        Self::lead(local, build, Purpose::Private, game)
    }

    /// Like [`alone`](Self::alone), but after each tick it goes back by
    /// [`max_prediction`](Settings::max_prediction) ticks, which must then give the same checksums.
    pub fn sync_test(local: PeerId, build: &str, game: &mut impl Game<State = S>) -> Result<Self> {
        Self::lead(local, build, Purpose::SyncTest, game)
    }

    /// Starts from the game's present state, and lets guests join.
    pub fn host(local: PeerId, build: &str, game: &mut impl Game<State = S>) -> Result<Self> {
        Self::lead(local, build, Purpose::Hosting, game)
    }

    /// Joins a host. `attempt` must be greater than in this peer's earlier sessions with that host.
    pub fn guest(host: PeerId, build: &str, attempt: u64) -> Self {
        let guest = Guest::new(host, attempt, build_number(build));
        Self::new(Role::Guest(guest), build)
    }

    /// Gives the game the state that a [replay](Self::replay) starts from. An error changes nothing,
    /// unless it is the game's own.
    pub fn playback(bytes: &[u8], build: &str, game: &mut impl Game<State = S>) -> Result<Self> {
        let playback = Playback::open(bytes, build, game)?;
        Ok(Self::new(Role::Playback(playback), build))
    }

    /// Takes a packet, whatever it holds. `from` must be who has really sent it.
    pub fn receive(&mut self, from: PeerId, bytes: &[u8], game: &mut impl Game<State = S>) {
        let taken = match &mut self.role {
            _ if self.is_over => Ok(()),
            Role::Host(host) => host.receive((from, bytes), game, &mut self.outbox),
            Role::Guest(guest) => guest.receive((from, bytes), game),
            Role::Playback(_) => Ok(()),
        };
        taken.unwrap_or_else(|fault| self.dropped.count(fault));
    }

    /// Hears that the connection to a peer has closed.
    pub fn disconnect(&mut self, peer: PeerId) {
        match &mut self.role {
            Role::Host(host) => host.disconnect(peer),
            Role::Guest(guest) if guest.host == peer => self.stop(End::Disconnected),
            _ => {}
        }
    }

    /// Lets the time of one tick pass. It first corrects what was predicted wrong. Then it runs one
    /// tick, or none while it is too far ahead, or several while it is behind.
    pub fn advance(&mut self, settings: &Settings, game: &mut impl Game<State = S>) {
        let advanced = match &mut self.role {
            _ if self.is_over => Ok(()),
            Role::Host(host) => host.advance(settings, game, &mut self.outbox),
            Role::Guest(guest) => guest.advance(settings, game, &mut self.outbox),
            Role::Playback(playback) => playback.advance(game, &mut self.outbox.events),
        };
        advanced.unwrap_or_else(|end| self.stop(end));
    }

    /// Ends it, and tells the other peers. Its figures and its replay stay.
    pub fn stop(&mut self, end: End) {
        if std::mem::replace(&mut self.is_over, true) {
            return;
        }
        match &mut self.role {
            Role::Host(host) => host.leave(&mut self.outbox),
            Role::Guest(guest) if !matches!(end, End::SentAway(_)) => guest.leave(&mut self.outbox),
            _ => {}
        }
        if let Some(timeline) = self.timeline_mut() {
            timeline.drop_states();
        }
        self.outbox.events.push(Event::Ended(end));
    }

    /// Tells the host, in at most [`MAX_REPORT`](crate::MAX_REPORT) bytes, what differed in a desync.
    pub fn report(&mut self, tick: Tick, report: Vec<u8>) {
        if let Role::Guest(Guest {
            playing: Some(playing),
            ..
        }) = &mut self.role
        {
            playing.audit.report(tick, report);
        }
    }

    /// The packets to send now.
    pub fn take_packets(&mut self) -> Vec<Packet> {
        std::mem::take(&mut self.outbox.packets)
    }

    /// What has happened since this was last asked.
    pub fn take_events(&mut self) -> Vec<Event<S>> {
        std::mem::take(&mut self.outbox.events)
    }

    /// The state that it started from and the inputs of all confirmed ticks. For a guest that is
    /// the last state that the host sent, and `None` before the first.
    pub fn replay(&self, game: &mut impl Game<State = S>) -> Option<Result<Vec<u8>>> {
        Some(replay::encode(self.timeline()?, &self.build, game))
    }

    /// The next tick to run.
    pub fn tick(&self) -> Tick {
        self.timeline().map_or(0, Timeline::tick)
    }

    /// The ticks before this one have run with their final inputs.
    pub fn confirmed(&self) -> Tick {
        self.timeline().map_or(0, |it| it.confirmed)
    }

    /// How often it has gone back.
    pub fn rollbacks(&self) -> u64 {
        self.timeline().map_or(0, |it| it.rollbacks)
    }

    /// Whether the last [`advance`](Self::advance) ran no tick, for want of players or their inputs.
    pub fn is_waiting(&self) -> bool {
        match &self.role {
            _ if self.is_over => false,
            Role::Host(host) => host.is_waiting,
            Role::Guest(guest) => guest.playing.as_ref().is_none_or(|it| it.is_waiting),
            Role::Playback(_) => false,
        }
    }

    /// In ticks: to the host and back, or for the host to the farthest guest.
    pub fn round_trip(&self) -> f32 {
        match &self.role {
            Role::Host(host) => host.round_trip(),
            Role::Guest(guest) => guest.link.round_trip(),
            Role::Playback(_) => 0.0,
        }
    }

    /// The packets that it did not take.
    pub fn dropped(&self) -> Dropped {
        self.dropped
    }

    fn lead(
        local: PeerId,
        build: &str,
        purpose: Purpose,
        game: &mut impl Game<State = S>,
    ) -> Result<Self> {
        let host = Host::new(local, build_number(build), purpose, game)?;
        Ok(Self::new(Role::Host(host), build))
    }

    fn new(role: Role<S>, build: &str) -> Self {
        let has_state = !matches!(role, Role::Guest(_));
        Self {
            role,
            build: build.to_owned(),
            outbox: Outbox {
                packets: Vec::new(),
                events: Vec::from_iter(has_state.then_some(Event::Started)),
            },
            dropped: Dropped::default(),
            is_over: false,
        }
    }

    /// Who played in the tick before the state that it started from.
    pub fn first_players(&self) -> &[PeerId] {
        self.timeline().map_or(&[], |it| &it.origin.players)
    }

    fn timeline(&self) -> Option<&Timeline<S>> {
        match &self.role {
            Role::Host(Host { timeline, .. }) | Role::Playback(Playback { timeline, .. }) => {
                Some(timeline)
            }
            Role::Guest(guest) => guest.playing.as_ref().map(|it| &it.timeline),
        }
    }

    fn timeline_mut(&mut self) -> Option<&mut Timeline<S>> {
        match &mut self.role {
            Role::Host(Host { timeline, .. }) | Role::Playback(Playback { timeline, .. }) => {
                Some(timeline)
            }
            Role::Guest(guest) => guest.playing.as_mut().map(|it| &mut it.timeline),
        }
    }
}
