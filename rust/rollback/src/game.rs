//! What a session asks of a game, and what it tells it.

use std::rc::Rc;

use crate::{MAX_SNAPSHOT, Reason};

/// Counts the steps of a game, from 0.
pub type Tick = u32;

/// Names a peer, and the player on it.
pub type PeerId = i32;

/// What one player does in one tick, as the game has encoded it.
pub type Input = Rc<[u8]>;

/// The players of one tick with their inputs, in the order in which they joined.
pub type Frame = Vec<(PeerId, Input)>;

/// What a game's method gives. An error ends the session.
pub type Result<T> = std::result::Result<T, End>;

/// A simulation that gives the same state for the same state and inputs.
pub trait Game {
    /// A copy of all that decides what it does next.
    type State;

    /// The local player's input, of at most [`MAX_INPUT`](crate::MAX_INPUT) bytes.
    fn input(&mut self) -> Result<Input>;

    /// Whether it can step with these bytes from another peer.
    fn accepts(&mut self, input: &[u8]) -> bool;

    /// Runs one tick.
    fn step(&mut self, step: Step) -> Result<()>;

    /// Copies its state. Only one that `is_shared` is ever encoded.
    fn save(&mut self, is_shared: bool) -> Result<Self::State>;

    /// A number that is the same on all peers that are in the same state.
    fn checksum(&mut self) -> Result<u64>;

    /// Goes back to the state that it saved before `tick`.
    fn rewind(&mut self, tick: Tick, state: &Self::State) -> Result<()>;

    /// Takes a state that was decoded, which it had before `tick` on another peer.
    fn adopt(&mut self, tick: Tick, state: &Self::State) -> Result<()>;

    /// Tells it that the ticks which a rewind or an adopted state undid have all run again.
    fn caught_up(&mut self) -> Result<()>;

    /// Turns a state into bytes for another peer.
    fn encode(&mut self, state: &Self::State) -> Result<Vec<u8>>;

    /// The reverse of [`encode`](Self::encode).
    fn decode(&mut self, bytes: &[u8]) -> Result<Self::State>;
}

/// One tick to run.
#[derive(Debug, Clone, Copy)]
pub struct Step<'a> {
    /// Its number.
    pub tick: Tick,
    /// Who plays in it, and what they do.
    pub frame: &'a Frame,
    /// Who played in the tick before.
    pub before: &'a [PeerId],
    /// Whether it has run before.
    pub is_repeat: bool,
}

impl Step<'_> {
    /// The players who are new in this tick.
    pub fn joined(&self) -> impl Iterator<Item = PeerId> {
        let players = self.frame.iter().map(|it| it.0);
        players.filter(|it| !self.before.contains(it))
    }

    /// The players who are gone from this tick on.
    pub fn left(&self) -> impl Iterator<Item = PeerId> {
        let is_gone = |player: &PeerId| self.frame.iter().all(|it| it.0 != *player);
        self.before.iter().copied().filter(is_gone)
    }
}

/// What each peer chooses for itself. It may change from one tick to the next.
#[derive(Debug, Clone, Copy)]
pub struct Settings {
    /// How many ticks after it was read a local input takes effect.
    pub input_delay: Tick,
    /// How many ticks it runs beyond the inputs that it knows, before it waits.
    pub max_prediction: Tick,
    /// After how many calls of `advance` it gives up on a peer that is silent, or that the game is
    /// waiting for. With 0 it never does.
    pub timeout: u32,
    /// How many players the host waits for before the first tick.
    pub min_players: usize,
    /// Whether this peer has a player. One that has got a player keeps it.
    pub is_playing: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            input_delay: 2,
            max_prediction: 8,
            timeout: 300,
            min_players: 1,
            is_playing: true,
        }
    }
}

impl Settings {
    pub(crate) fn is_overdue(&self, waited: u32) -> bool {
        self.timeout != 0 && waited > self.timeout
    }
}

/// What has happened in a session whose game has states of type `S`.
#[derive(Debug)]
pub enum Event<S> {
    /// The game has the state that the session starts from.
    Started,
    /// The state before `tick` is not what it should be.
    Desynced {
        /// The first tick that is known to have begun differently.
        tick: Tick,
        /// This peer's state and the host's, or in a sync test those of the first and the second run.
        states: Option<(Rc<S>, Rc<S>)>,
    },
    /// A guest has told the host of its desync.
    Reported {
        /// As in `Desynced`.
        tick: Tick,
        /// What the guest passed to [`Session::report`](crate::Session::report), unchecked.
        report: Vec<u8>,
    },
    /// The session is over.
    Ended(End),
}

/// Why a session is over, or could not begin.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum End {
    #[error("it was stopped")]
    Stopped,
    #[error("the replay is over")]
    Finished,
    #[error("the connection to the host is lost")]
    Disconnected,
    #[error("{0}")]
    SentAway(Reason),
    #[error("the snapshot is larger than {} MiB", MAX_SNAPSHOT >> 20)]
    TooLarge,
    #[error("the snapshot is damaged")]
    DamagedSnapshot,
    #[error("the bytes are not a replay")]
    NoReplay,
    #[error("the replay is damaged or cut short")]
    DamagedReplay,
    #[error("the replay is from another build of the game: {recorded:?}, and this is {running:?}")]
    OtherBuild { recorded: String, running: String },
    /// The game's own reason.
    #[error("{0}")]
    Failed(String),
}
