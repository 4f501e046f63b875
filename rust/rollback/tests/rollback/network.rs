//! Peers with clocks of their own, and the wires between them.

use std::collections::BTreeMap;

use ferrokit_rollback::{End, Event, MAX_PACKET, PeerId, Session, Settings, Tick};

use crate::toy::{Dice, Hand, Toy};

pub const BUILD: &str = "toy 1";
pub const HOST: PeerId = 1;

/// A tick at 60 Hz, in microseconds.
pub const TICK: u64 = 16_667;

#[derive(Debug, Clone, Copy, Default)]
pub struct Wires {
    /// One way, in microseconds. Jitter adds up to so much, and so reorders packets.
    pub delay: u64,
    pub jitter: u64,
    /// In percent.
    pub loss: u64,
    pub duplicates: u64,
}

pub struct Peer {
    pub id: PeerId,
    pub session: Session<u64>,
    pub toy: Toy,
    pub settings: Settings,
    /// The length of its tick, and when the next is due.
    pub period: u64,
    pub due: u64,
    pub desyncs: Vec<(Tick, Option<(u64, u64)>)>,
    pub reports: Vec<(Tick, Vec<u8>)>,
    pub end: Option<End>,
    pub sent_bytes: usize,
    pub waits: u32,
    inbox: BTreeMap<(u64, u64), (PeerId, Vec<u8>)>,
}

pub struct Network {
    pub peers: Vec<Peer>,
    pub wires: Wires,
    pub now: u64,
    /// While it is `Some`, it gets each packet's sender, receiver and bytes.
    pub tapped: Option<Vec<(PeerId, PeerId, Vec<u8>)>>,
    count: u64,
    dice: Dice,
}

impl Network {
    pub fn new(seed: u64, wires: Wires, hand: Hand) -> Self {
        let mut toy = Toy::new(seed, hand);
        let session = Session::host(HOST, BUILD, &mut toy).unwrap();
        let mut network = Self {
            peers: Vec::new(),
            wires,
            now: 0,
            tapped: None,
            count: 0,
            dice: Dice(seed),
        };
        network.add(HOST, session, toy);
        network
    }

    /// Its token is its id.
    pub fn join(&mut self, hand: Hand) -> &mut Peer {
        let id = self.peers.len() as PeerId + 1;
        let toy = Toy::new(self.dice.below(u64::MAX), hand);
        self.add(id, Session::guest(HOST, BUILD, id as u64), toy)
    }

    pub fn add(&mut self, id: PeerId, session: Session<u64>, toy: Toy) -> &mut Peer {
        self.peers.push(Peer {
            id,
            session,
            toy,
            settings: Settings::default(),
            period: TICK,
            due: self.now + self.dice.below(TICK),
            desyncs: Vec::new(),
            reports: Vec::new(),
            end: None,
            sent_bytes: 0,
            waits: 0,
            inbox: BTreeMap::new(),
        });
        self.peers.last_mut().unwrap()
    }

    /// Lets the time of some ticks pass.
    pub fn run(&mut self, ticks: u64) {
        let until = self.now + ticks * TICK;
        while let Some(index) = (0..self.peers.len()).min_by_key(|it| self.peers[*it].due)
            && self.peers[index].due < until
        {
            self.now = self.peers[index].due;
            self.peers[index].advance();
            self.send(index);
        }
        self.now = until;
    }

    fn send(&mut self, index: usize) {
        let (from, wires) = (self.peers[index].id, self.wires);
        for packet in self.peers[index].session.take_packets() {
            assert!(packet.bytes.len() <= MAX_PACKET, "{}", packet.bytes.len());
            self.peers[index].sent_bytes += packet.bytes.len();
            if let Some(tapped) = &mut self.tapped {
                tapped.push((from, packet.to, packet.bytes.clone()));
            }
            for _ in 0..1 + u32::from(self.dice.chance(wires.duplicates)) {
                let arrival = self.now + wires.delay + self.dice.below(wires.jitter + 1);
                let receiver = self.peers.iter_mut().rfind(|it| it.id == packet.to);
                if let Some(receiver) = receiver.filter(|_| !self.dice.chance(wires.loss)) {
                    self.count += 1;
                    (receiver.inbox).insert((arrival, self.count), (from, packet.bytes.clone()));
                }
            }
        }
    }
}

impl Peer {
    /// The players in its last confirmed tick.
    pub fn players(&self) -> Vec<PeerId> {
        let frame = self.toy.confirmed.last().map(|it| &it.1.frame);
        let mut players = Vec::from_iter(frame.into_iter().flatten().map(|it| it.0));
        players.sort();
        players
    }

    fn advance(&mut self) {
        let later = self.inbox.split_off(&(self.due + 1, 0));
        for (from, bytes) in std::mem::replace(&mut self.inbox, later).into_values() {
            self.session.receive(from, &bytes, &mut self.toy);
        }
        self.due += self.period;
        self.session.advance(&self.settings, &mut self.toy);
        self.waits += u32::from(self.session.is_waiting());
        self.toy.confirm(self.session.confirmed());
        for event in self.session.take_events() {
            match event {
                Event::Started => {}
                Event::Desynced { tick, states } => {
                    self.desyncs
                        .push((tick, states.map(|(own, other)| (*own, *other))));
                    self.session.report(tick, b"it differs".to_vec());
                }
                Event::Reported { tick, report } => self.reports.push((tick, report)),
                Event::Ended(end) => self.end = Some(end),
            }
        }
    }
}
