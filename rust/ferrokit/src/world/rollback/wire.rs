//! Carries a session's packets over a `MultiplayerPeer`.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use ferrokit_rollback::{MARK, MAX_PACKET, Packet, PeerId};
use ferrokit_world::Random;
use godot::classes::multiplayer_peer::{ConnectionStatus, TransferMode};
use godot::classes::{MultiplayerApi, MultiplayerPeer};
use godot::obj::EngineEnum;
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::runtime::{Misuse, as_packed};

/// How many packets of one peer are taken between two ticks.
const MOST_PACKETS: usize = 1024;

/// What the network has brought since the last tick.
#[derive(Default)]
pub(super) struct Arrivals {
    pub packets: Vec<(PeerId, Vec<u8>)>,
    /// The peers whose connections have closed.
    pub gone: Vec<PeerId>,
    /// How many packets were over the limit.
    pub surplus: u64,
    counts: FxHashMap<PeerId, usize>,
    connected: Vec<PeerId>,
}

impl Arrivals {
    fn add(&mut self, from: PeerId, bytes: &[u8]) {
        let count = self.counts.entry(from).or_default();
        *count += 1;
        match *count > MOST_PACKETS {
            true => self.surplus += 1,
            // One byte too many is enough for the session to refuse it.
            false => (self.packets).push((from, bytes[..bytes.len().min(MAX_PACKET + 1)].to_vec())),
        }
    }
}

/// How bad a network to imitate, for what this peer sends.
#[derive(Clone, Copy, Default)]
pub(super) struct Conditions {
    pub delay: u64,
    pub loss: f64,
}

pub(super) struct Wire {
    peer: Gd<MultiplayerPeer>,
    /// What polls the peer, and shares it with the game's RPCs. Without one, the peer is this wire's.
    api: Option<Gd<MultiplayerApi>>,
    arrivals: Rc<RefCell<Arrivals>>,
    connections: Vec<(Signal, Callable)>,
    /// The engine reports an error for a packet to any other.
    present: FxHashSet<PeerId>,
    /// Each with the time at which it is sent, in ticks.
    delayed: VecDeque<(u64, Packet)>,
    clock: u64,
    dice: Random,
    pub sent_bytes: u64,
}

impl Wire {
    /// Over a peer of the node's own, or else over its `multiplayer`. `None` if that is offline.
    pub fn open(node: &Gd<Node>, own: Option<Gd<MultiplayerPeer>>) -> Result<Option<Self>, Misuse> {
        let api = node.get_multiplayer().filter(|_| own.is_none());
        let peer = own.or_else(|| api.clone()?.get_multiplayer_peer());
        let Some(peer) = peer.filter(|it| !it.is_class("OfflineMultiplayerPeer")) else {
            return Ok(None);
        };
        let status = peer.get_connection_status();
        if status == ConnectionStatus::DISCONNECTED {
            let fix =
                "Call its create_server or create_client first, or set it to null to play alone";
            return Err(Misuse::new("the MultiplayerPeer is closed", fix));
        } else if api
            .as_ref()
            .is_some_and(|it| !it.is_class("SceneMultiplayer"))
        {
            let fix = "Give this node a MultiplayerPeer of its own, in `peer`";
            return Err(Misuse::new(
                "the node's `multiplayer` is no SceneMultiplayer",
                fix,
            ));
        }
        let present = match api.clone() {
            Some(api) => api.get_peers().to_vec(),
            None => Vec::from_iter(
                (status == ConnectionStatus::CONNECTED).then(|| node.get_multiplayer_authority()),
            ),
        };
        let mut wire = Self {
            peer,
            api,
            arrivals: Rc::default(),
            connections: Vec::new(),
            present: present.into_iter().collect(),
            delayed: VecDeque::new(),
            clock: 0,
            dice: Random::default(),
            sent_bytes: 0,
        };
        wire.listen("peer_connected", |it, peer, _| it.connected.push(peer));
        wire.listen("peer_disconnected", |it, peer, _| it.gone.push(peer));
        if wire.api.is_some() {
            // A packet without the mark is one that the game has sent with `send_bytes`.
            wire.listen("peer_packet", |it, peer, bytes| {
                if bytes.first() == Some(&MARK) {
                    it.add(peer, bytes);
                }
            });
        }
        Ok(Some(wire))
    }

    /// This peer's id, unless the connection has closed. Some clients have none until they connect.
    pub fn local_id(&self) -> Option<PeerId> {
        self.is_open().then(|| self.peer.get_unique_id())
    }

    /// Polling may run the game's code, through the peer's signals.
    pub fn receive(&mut self) -> Arrivals {
        if self.api.is_none() && self.is_open() {
            self.peer.poll();
            while self.is_open() && self.peer.get_available_packet_count() > 0 {
                let (from, bytes) = (self.peer.get_packet_peer(), self.peer.get_packet());
                self.arrivals.borrow_mut().add(from, bytes.as_slice());
            }
        }
        let mut arrivals = self.arrivals.take();
        (self.present).extend(arrivals.counts.keys().chain(&arrivals.connected));
        if !self.is_open() {
            arrivals.gone.extend(&self.present);
        }
        for peer in &arrivals.gone {
            self.present.remove(peer);
        }
        arrivals
    }

    /// Sends what is due in this tick.
    pub fn send(&mut self, packets: Vec<Packet>, conditions: Conditions) {
        self.clock += 1;
        for packet in packets {
            self.sent_bytes += packet.bytes.len() as u64;
            if self.dice.float() >= conditions.loss {
                (self.delayed).push_back((self.clock + conditions.delay, packet));
            }
        }
        while let Some((_, packet)) = self.delayed.pop_front_if(|it| it.0 <= self.clock) {
            self.put(&packet);
        }
    }

    /// Sends the last packets at once, and stops listening.
    pub fn close(mut self, packets: &[Packet]) {
        packets.iter().for_each(|it| self.put(it));
        for (signal, callable) in &self.connections {
            if signal.is_connected(callable) {
                signal.disconnect(callable);
            }
        }
    }

    fn is_open(&self) -> bool {
        let is_in_use =
            |api: Gd<MultiplayerApi>| { api }.get_multiplayer_peer().as_ref() == Some(&self.peer);
        self.api.clone().is_none_or(is_in_use)
            && self.peer.get_connection_status() != ConnectionStatus::DISCONNECTED
    }

    fn put(&mut self, Packet { to, bytes }: &Packet) {
        let can_send = self.present.contains(to)
            && !self.arrivals.borrow().gone.contains(to)
            && self.is_open()
            && self.peer.get_connection_status() == ConnectionStatus::CONNECTED;
        if !can_send {
            return;
        }
        let (bytes, mode) = (PackedByteArray::from(&bytes[..]), TransferMode::UNRELIABLE);
        if let Some(api) = &mut self.api {
            // By name, since an engine can be built without that class.
            api.call(
                "send_bytes",
                &[bytes.to_variant(), to.to_variant(), mode.ord().to_variant()],
            );
        } else {
            self.peer.set_transfer_mode(mode);
            self.peer.set_target_peer(*to);
            self.peer.put_packet(&bytes);
        }
    }

    fn listen(&mut self, name: &'static str, hear: fn(&mut Arrivals, PeerId, &[u8])) {
        let arrivals = self.arrivals.clone();
        let callable = Callable::from_fn(name, move |arguments| {
            let bytes = arguments.get(1).and_then(|it| as_packed::<u8>(it));
            if let Some(peer) = arguments.first().and_then(|it| it.try_to().ok()) {
                hear(
                    &mut arrivals.borrow_mut(),
                    peer,
                    bytes.unwrap_or_default().as_slice(),
                );
            }
        });
        let signal = match &self.api {
            Some(api) => Signal::from_object_signal(api, name),
            None => Signal::from_object_signal(&self.peer, name),
        };
        signal.connect(&callable);
        self.connections.push((signal, callable));
    }
}
