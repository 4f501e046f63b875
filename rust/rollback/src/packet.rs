//! What peers send each other.
//!
//! A packet is [`MARK`], four bytes of a hash, and a [`Message`] in postcard's encoding. The hash is
//! seeded with the token of the guest's `Hello`, so a packet of an earlier session does not fit.

use serde::{Deserialize, Serialize};
use twox_hash::XxHash64;

use crate::track::{Seat, Stay};
use crate::{LAST_TICK, MAX_PACKET, PeerId, Tick};

/// The first byte of every packet, which tells it from a game's own on the same connection.
pub const MARK: u8 = 0xFB;

/// The first byte of a `Hello`, whose hash has no token for a seed.
const HELLO: u8 = 0;

/// Bytes for another peer.
#[derive(Debug, Clone)]
pub struct Packet {
    /// Who is to get them.
    pub to: PeerId,
    /// At most [`MAX_PACKET`].
    pub bytes: Vec<u8>,
}

/// How many packets a session has dropped, by their fault.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Dropped {
    /// Those that are no packet of this session, or hold what no honest peer sends.
    pub damaged: u64,
    /// Those over [`MAX_PACKET`].
    pub too_large: u64,
    /// The greetings of another build.
    pub other_build: u64,
    /// Those that speak for another player, or for the host.
    pub forged: u64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Fault {
    Damaged,
    TooLarge,
    OtherBuild,
    Forged,
}

impl Dropped {
    /// All of them.
    pub fn total(&self) -> u64 {
        self.damaged + self.too_large + self.other_build + self.forged
    }

    pub(crate) fn count(&mut self, fault: Fault) {
        *match fault {
            Fault::Damaged => &mut self.damaged,
            Fault::TooLarge => &mut self.too_large,
            Fault::OtherBuild => &mut self.other_build,
            Fault::Forged => &mut self.forged,
        } += 1;
    }
}

/// Why a host ends a guest's session.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[allow(missing_docs)]
pub enum Reason {
    #[error("the host runs another build of the game")]
    OtherBuild,
    #[error("the host has ended the session")]
    Left,
    #[error("the session is full")]
    Full,
    #[error("the host has waited too long for this peer")]
    TooSlow,
    #[error("the host does not accept this player's input, whose types differ from its own")]
    BadInput,
    #[error("the host's snapshot is too large or cannot be encoded")]
    NoSnapshot,
}

/// The first two, and the first [`Reason`], keep their form, so that any two builds can refuse each
/// other.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Message {
    /// A guest asks to join. Each of its attempts has a greater token.
    Hello {
        token: u64,
        build: u64,
    },
    Goodbye(Reason),
    Chunk(Chunk),
    Receipt(Receipt),
    Roster(Roster),
    Update(Update),
    Status(Status),
    Report {
        tick: Tick,
        bytes: Vec<u8>,
    },
}

/// A part of the host's state before `tick`, which has `size` bytes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Chunk {
    pub tick: Tick,
    pub size: u32,
    pub index: u32,
    pub bytes: Vec<u8>,
}

/// A guest has all chunks before `next`, and of those from there on the ones whose bit is set.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Receipt {
    pub tick: Tick,
    pub next: u32,
    pub later: u128,
}

/// Who plays when. The host repeats it until the guest's status names its version.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Roster {
    pub version: u32,
    pub own: Option<Seat>,
    pub stays: Vec<Stay>,
}

/// What the host tells a guest on each tick. Its other ticks are relative to `horizon`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Update {
    pub pulse: Pulse,
    /// Nobody joins before this tick who is not in the version `roster`.
    pub horizon: Tick,
    pub roster: u32,
    /// The first of the guest's inputs that the host lacks.
    pub taken: Option<i32>,
    pub checksum: Option<(i32, u64)>,
    pub runs: Vec<Run>,
}

/// What a guest tells the host on each tick. Its other ticks are relative to `tick`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Status {
    pub pulse: Pulse,
    pub tick: Tick,
    pub roster: u32,
    /// For each of the other tracks, the first input that the guest lacks.
    pub known: Vec<(Seat, i32)>,
    pub wish: Wish,
    pub run: Option<Run>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Wish {
    Nothing,
    Seat,
    /// The host's state before this tick.
    Repair(Tick),
}

/// Inputs of one player for the ticks from `first` on, as [changes](crate::changes).
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Run {
    pub seat: Seat,
    pub first: i32,
    pub changes: Vec<u8>,
}

/// What measures a connection.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Pulse {
    /// The sender's clock.
    pub stamp: u8,
    /// The last stamp that the sender got, plus the time since.
    pub echo: Option<u8>,
    /// Whether the sender misses packets, and wants every input repeated until it confirms that.
    pub is_lossy: bool,
}

/// A tick as a packet has it. Ticks near each other take one byte that way.
pub(crate) fn relative(tick: Tick, base: Tick) -> i32 {
    tick.wrapping_sub(base) as i32
}

pub(crate) fn absolute(offset: i32, base: Tick) -> Result<Tick, Fault> {
    let tick = base.checked_add_signed(offset);
    (tick.filter(|it| base.max(*it) <= LAST_TICK)).ok_or(Fault::Damaged)
}

fn hash(token: u64, body: &[u8]) -> [u8; 4] {
    let seed = if body.first() == Some(&HELLO) {
        0
    } else {
        token
    };
    (XxHash64::oneshot(seed, body) as u32).to_le_bytes()
}

impl Message {
    pub fn seal(&self, to: PeerId, token: u64) -> Packet {
        let body = postcard::to_stdvec(self).expect("a message is plain data");
        let bytes = [&[MARK][..], &hash(token, &body), &body].concat();
        Packet { to, bytes }
    }

    pub fn open(bytes: &[u8], token: u64) -> Result<Self, Fault> {
        match *bytes {
            _ if bytes.len() > MAX_PACKET => Err(Fault::TooLarge),
            [MARK, a, b, c, d, ref body @ ..] if [a, b, c, d] == hash(token, body) => {
                match postcard::take_from_bytes(body) {
                    Ok((message, [])) => Ok(message),
                    _ => Err(Fault::Damaged),
                }
            }
            _ => Err(Fault::Damaged),
        }
    }
}
