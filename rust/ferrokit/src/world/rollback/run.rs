//! All that a `KitRollback` keeps from one `start` to the next, and what it does in a tick.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use ferrokit_rollback::{Effects, End, Event, Input, PeerId, Session, Tick};
use godot::classes::{Engine, ProjectSettings};
use godot::prelude::*;

use super::effect::Effect;
use super::game::{Saved, WorldGame};
use super::input::Shape;
use super::wire::Wire;
use super::{KitRollback, desync};
use crate::runtime::{Misuse, OrReport, to_gstring};
use crate::world::entity_node::Ledger;
use crate::world::hosting::{Host, WorldId};

/// What the world is doing while the game's code runs.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Phase {
    #[default]
    Between,
    Tick,
    /// A tick that has run before.
    Repeat,
    /// It goes back, and no effect is due.
    Restore,
}

/// What the game may ask while the session is borrowed for a tick.
#[derive(Clone, Copy, Default)]
pub(super) struct Figures {
    pub confirmed: Tick,
    pub is_waiting: bool,
    /// In ticks.
    pub round_trip: f32,
    pub rollbacks_per_second: u64,
    pub dropped_packets: u64,
    pub sent_bytes: u64,
    pub local_player: PeerId,
    /// The part of `dropped_packets` that never reached the session.
    surplus: u64,
}

/// The `session`, the `wire` and the `ledger` stay borrowed while the game's code runs. So nothing that
/// a game can call in a tick touches them. No other borrow lasts across the game's code.
pub(super) struct Run {
    pub world: WorldId,
    pub delta: f64,
    pub build: String,
    pub is_host: bool,
    /// `None` until the first tick, so that a game may go on building its world after `start`.
    pub session: RefCell<Option<Session<Saved>>>,
    pub ledger: RefCell<Ledger>,
    wire: RefCell<Option<Wire>>,

    pub phase: Cell<Phase>,
    pub tick: Cell<Tick>,
    /// The inputs of the running or last tick, each decoded when it is first asked for.
    pub frame: RefCell<Vec<(PeerId, Input, OnceCell<Variant>)>>,
    pub effects: RefCell<Effects<Effect>>,
    pub shape: RefCell<Shape>,
    pub last_input: RefCell<Option<Input>>,
    pub has_input_failed: Cell<bool>,
    pub has_started: Cell<bool>,
    pub is_over: Cell<bool>,
    /// Whether the game has called `stop` where the session could not end at once.
    pub wants_stop: Cell<bool>,
    pub figures: Cell<Figures>,
    pub last_desync: RefCell<String>,
    host_id: PeerId,
    is_sync_test: bool,
    /// The session's count after each tick of the last second.
    rollback_counts: RefCell<VecDeque<u64>>,
}

/// Greater than any before, also in an earlier run of the game that had the same peer id.
fn next_attempt() -> u64 {
    static NEXT: LazyLock<AtomicU64> = LazyLock::new(|| {
        let now = SystemTime::now().duration_since(UNIX_EPOCH);
        AtomicU64::new(now.unwrap_or_default().as_millis() as u64)
    });
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Run {
    pub fn new(world: WorldId, host_id: PeerId, wire: Option<Wire>, is_sync_test: bool) -> Self {
        let rate = Engine::singleton().get_physics_ticks_per_second();
        let version = ProjectSettings::singleton().get_setting("application/config/version");
        let local_player = wire
            .as_ref()
            .map_or(host_id, |it| it.local_id().unwrap_or(0));
        Self {
            world,
            delta: 1.0 / f64::from(rate),
            build: format!(
                "version {version} at {rate} Hz, Ferrokit {}",
                ferrokit_world::build_name()
            ),
            is_host: local_player == host_id,
            session: RefCell::default(),
            ledger: RefCell::default(),
            wire: wire.into(),
            phase: Cell::default(),
            tick: Cell::default(),
            frame: RefCell::default(),
            effects: RefCell::default(),
            shape: RefCell::default(),
            last_input: RefCell::default(),
            has_input_failed: Cell::default(),
            has_started: Cell::default(),
            is_over: Cell::default(),
            wants_stop: Cell::default(),
            figures: Cell::new(Figures {
                local_player,
                ..Figures::default()
            }),
            last_desync: RefCell::default(),
            host_id,
            is_sync_test,
            rollback_counts: RefCell::default(),
        }
    }

    pub fn during<R>(&self, phase: Phase, work: impl FnOnce() -> R) -> R {
        let before = self.phase.replace(phase);
        scopeguard::defer! { self.phase.set(before) }
        work()
    }

    /// Takes what the network has brought, lets the session act, and sends its answer.
    pub fn advance(&self, node: &Gd<KitRollback>) {
        let mut game = WorldGame::new(self, node);
        if self.session.borrow().is_none() {
            match self.open(&mut game) {
                Ok(session) => *self.session.borrow_mut() = Some(session),
                Err(end) => return self.finish(node, &end, true),
            }
        }
        self.announce(node);
        if self.is_over.get() || self.wants_stop.get() {
            return;
        }
        let (settings, conditions) = node.bind().settings(self.delta);
        if let Some(session) = &mut *self.session.borrow_mut() {
            let (mut wire, mut figures) = (self.wire.borrow_mut(), self.figures.get());
            if let Some(wire) = &mut *wire {
                let arrivals = wire.receive();
                for (from, bytes) in &arrivals.packets {
                    session.receive(*from, bytes, &mut game);
                }
                figures.surplus += arrivals.surplus;
                figures.local_player = wire.local_id().unwrap_or(figures.local_player);
                self.figures.set(figures);
                // A goodbye that came just before the connection closed says more than that does.
                let has_host_gone =
                    wire.local_id().is_none() || arrivals.gone.contains(&self.host_id);
                let guests = arrivals.gone.iter().filter(|_| self.is_host);
                guests.for_each(|it| session.disconnect(*it));
                session.advance(&settings, &mut game);
                if has_host_gone {
                    session.disconnect(self.host_id);
                }
                wire.send(session.take_packets(), conditions);
                figures.sent_bytes = wire.sent_bytes;
            } else {
                session.advance(&settings, &mut game);
            }
            self.measure(session, figures);
        }
        self.announce(node);
    }

    /// Ends the session for the game. A node that is leaving the tree runs none of the game's code.
    pub fn stop(&self, node: &Gd<KitRollback>, tells_game: bool) {
        if let Some(session) = &mut *self.session.borrow_mut() {
            session.stop(End::Stopped);
            self.measure(session, self.figures.get());
        }
        if tells_game {
            self.announce(node);
        }
        self.finish(node, &End::Stopped, tells_game);
    }

    fn open(&self, game: &mut WorldGame) -> ferrokit_rollback::Result<Session<Saved>> {
        match (self.wire.borrow().is_some(), self.is_host) {
            _ if self.is_sync_test => Session::sync_test(self.host_id, &self.build, game),
            (false, _) => Session::alone(self.host_id, &self.build, game),
            (true, true) => Session::host(self.host_id, &self.build, game),
            (true, false) => Ok(Session::guest(self.host_id, &self.build, next_attempt())),
        }
    }

    fn measure(&self, session: &Session<Saved>, figures: Figures) {
        let mut counts = self.rollback_counts.borrow_mut();
        let is_full = counts.len() as f64 * self.delta > 0.999;
        let second_ago = counts.pop_front_if(|_| is_full).unwrap_or(0);
        counts.push_back(session.rollbacks());
        self.figures.set(Figures {
            confirmed: session.confirmed(),
            is_waiting: session.is_waiting(),
            round_trip: session.round_trip(),
            rollbacks_per_second: session.rollbacks() - second_ago,
            dropped_packets: session.dropped().total() + figures.surplus,
            ..figures
        });
    }

    /// Runs what is confirmed and emits the session's signals, with nothing borrowed.
    fn announce(&self, node: &Gd<KitRollback>) {
        let confirmed = self.figures.get().confirmed;
        self.ledger.borrow_mut().confirm(confirmed);
        let effects = self.effects.borrow_mut().confirm(confirmed);
        effects
            .iter()
            .for_each(|it| it.run("KitRollback.on_confirmed"));
        let events = self.session.borrow_mut().as_mut().map(Session::take_events);
        for event in events.unwrap_or_default() {
            match event {
                Event::Started => {
                    self.has_started.set(true);
                    if let Some(session) = &*self.session.borrow() {
                        let seat = |it: &PeerId| (*it, Input::default(), OnceCell::new());
                        let mut frame = self.frame.borrow_mut();
                        if frame.is_empty() {
                            frame.extend(session.first_players().iter().map(seat));
                        }
                    }
                    node.clone().emit_signal("started", &[]);
                }
                Event::Desynced { tick, states } => {
                    let diff = states.map(|(own, other)| own.contents.diff(&other.contents));
                    let differences = diff.and_then(|it| it.or_report("KitRollback.desynced"));
                    let differences = differences.unwrap_or_default();
                    if let Some(session) = &mut *self.session.borrow_mut() {
                        session.report(tick, desync::to_report(&differences));
                    }
                    self.tell_of_desync(node, tick, &differences);
                }
                Event::Reported { tick, report } => {
                    self.tell_of_desync(node, tick, &desync::from_report(&report))
                }
                Event::Ended(end) => self.finish(node, &end, true),
            }
        }
    }

    fn tell_of_desync(
        &self,
        node: &Gd<KitRollback>,
        tick: Tick,
        differences: &Array<VarDictionary>,
    ) {
        let summary = desync::summary(tick, differences);
        let is_first = self.last_desync.replace(summary.clone()).is_empty();
        if node.has_connections("desynced") {
            let arguments = [i64::from(tick).to_variant(), differences.to_variant()];
            node.clone().emit_signal("desynced", &arguments);
        } else if is_first {
            let fix = "Keep all state in components and change it only in ticks, and connect `desynced` to hear of each";
            Misuse::new(
                format_args!("the world is out of step before {summary}"),
                fix,
            )
            .warn("KitRollback");
        }
    }

    fn finish(&self, node: &Gd<KitRollback>, end: &End, tells_game: bool) {
        if self.is_over.replace(true) {
            return;
        }
        let goodbyes = self
            .session
            .borrow_mut()
            .as_mut()
            .map(Session::take_packets);
        if let Some(wire) = self.wire.take() {
            wire.close(&goodbyes.unwrap_or_default());
        }
        let mut ledger = self.ledger.take();
        if let Ok(host) = Host::find(self.world) {
            ledger.end_rewind(&host);
        }
        ledger.confirm(Tick::MAX);
        drop(self.effects.take());
        let message = to_gstring(&end.to_string());
        node.bind().message.replace(message.clone());
        if tells_game {
            node.clone().emit_signal("stopped", &[message.to_variant()]);
        }
    }
}
