//! Keeps a deterministic game in step on several peers, by prediction and rollback.
//!
//! A [`Session`] has no socket and no clock. Its owner hands it the packets that have arrived, calls
//! [`advance`](Session::advance) once a tick, and sends the packets that this gives. Any packet may be
//! lost, repeated or overtaken.
//!
//! Guests talk only to the host, which passes their inputs on and decides at which tick a player
//! joins or leaves. So all peers agree on each tick's [`Frame`] without a vote.

#![forbid(unsafe_code)]

mod changes;
mod checkpoint;
mod effects;
mod game;
mod guest;
mod host;
mod link;
mod pace;
mod packet;
mod replay;
mod session;
mod timeline;
mod track;
mod transfer;

pub use effects::{Effects, MAX_SHIFT};
pub use game::{End, Event, Frame, Game, Input, PeerId, Result, Settings, Step, Tick};
pub use packet::{Dropped, MARK, Packet, Reason};
pub use session::Session;

/// How many peers a session takes, with the host and those who only watch.
pub const MAX_PEERS: usize = 16;

/// The most bytes in one player's input for one tick.
pub const MAX_INPUT: usize = 255;

/// The most bytes in a packet. It fits into one datagram on any network.
pub const MAX_PACKET: usize = 1200;

/// The most bytes in the state that a guest or a replay starts from, before compression.
pub const MAX_SNAPSHOT: usize = 32 << 20;

/// The most bytes in what a guest [reports](Session::report) of a desync.
pub const MAX_REPORT: usize = 1000;

/// The highest [`Settings::input_delay`] and [`Settings::max_prediction`].
pub const MAX_WINDOW: Tick = 32;

/// How many ticks lie between two comparisons of checksums.
pub const CHECK_INTERVAL: Tick = 30;

/// No packet names a later tick, so sums of ticks cannot overflow. It is over a year at 60 Hz.
const LAST_TICK: Tick = i32::MAX as Tick;
