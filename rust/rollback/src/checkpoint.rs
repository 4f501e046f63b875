//! A final state, which peers compare and a guest or a replay can start from.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::{CHECK_INTERVAL, End, Game, LAST_TICK, MAX_PEERS, MAX_SNAPSHOT, PeerId, Result, Tick};

pub(crate) struct Checkpoint<S> {
    /// It is the state before this tick.
    pub tick: Tick,
    /// Who played in the tick before.
    pub players: Vec<PeerId>,
    pub state: Rc<S>,
    pub checksum: u64,
    /// However many guests ask, it is encoded once.
    packed: OnceCell<Result<Rc<[u8]>>>,
}

impl<S> Checkpoint<S> {
    pub fn new(tick: Tick, players: Vec<PeerId>, state: Rc<S>, checksum: u64) -> Self {
        Self {
            tick,
            players,
            state,
            checksum,
            packed: OnceCell::new(),
        }
    }

    /// Its tick, its players and its state, compressed.
    pub fn pack(&self, game: &mut impl Game<State = S>) -> Result<Rc<[u8]>> {
        let pack = || {
            let head = postcard::to_stdvec(&(self.tick, &self.players));
            let mut bytes = head.expect("these are plain numbers");
            bytes.extend(game.encode(&self.state)?);
            let packed = (bytes.len() <= MAX_SNAPSHOT)
                .then(|| lz4_flex::compress_prepend_size(&bytes))
                .filter(|it| it.len() <= MAX_SNAPSHOT);
            packed.map(Rc::from).ok_or(End::TooLarge)
        };
        self.packed.get_or_init(pack).clone()
    }

    /// Decodes what [`pack`](Self::pack) gave, and has the game take that state.
    pub fn adopt(packed: Rc<[u8]>, game: &mut impl Game<State = S>) -> Result<Self> {
        let (size, block) = packed.split_first_chunk().ok_or(End::DamagedSnapshot)?;
        let size = u32::from_le_bytes(*size) as usize;
        if size > MAX_SNAPSHOT {
            return Err(End::TooLarge);
        }
        let bytes = lz4_flex::decompress(block, size).map_err(|_| End::DamagedSnapshot)?;
        let ((tick, players), state): ((Tick, Vec<PeerId>), _) =
            postcard::take_from_bytes(&bytes).map_err(|_| End::DamagedSnapshot)?;
        if tick > LAST_TICK || !tick.is_multiple_of(CHECK_INTERVAL) || players.len() > MAX_PEERS {
            return Err(End::DamagedSnapshot);
        }
        let state = game.decode(state)?;
        game.adopt(tick, &state)?;
        Ok(Self {
            packed: Ok(packed).into(),
            ..Self::new(tick, players, state.into(), game.checksum()?)
        })
    }
}
