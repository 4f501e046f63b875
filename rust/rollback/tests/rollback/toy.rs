//! A game whose state is a hash of all that has happened, and which notes what is done to it.

use std::collections::BTreeMap;

use ferrokit_rollback::{Effects, End, Frame, Game, Input, PeerId, Result, Step, Tick};
use twox_hash::XxHash64;

/// The first byte of an input that the game does not accept.
pub const BAD: u8 = 0xEE;

pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, count: u64) -> u64 {
        self.0 = XxHash64::oneshot(self.0, b"dice");
        self.0 % count
    }

    pub fn chance(&mut self, percent: u64) -> bool {
        self.below(100) < percent
    }
}

/// How a player plays.
#[derive(Debug, Clone, Copy)]
pub enum Hand {
    /// Holds a few buttons for a while.
    Keys,
    /// Changes eight of thirty bytes in each tick.
    Stick,
    /// Any length, and all of it new.
    Wild,
    Unacceptable,
}

/// A confirmed tick, with the state after it.
#[derive(Debug, Clone, PartialEq)]
pub struct Played {
    pub frame: Frame,
    pub joined: Vec<PeerId>,
    pub left: Vec<PeerId>,
    pub state: u64,
}

impl Played {
    /// The state after it, from the one before.
    pub fn follow(&self, state: u64) -> u64 {
        let text = format!("{:?}", (&self.frame, &self.joined, &self.left));
        XxHash64::oneshot(state, text.as_bytes())
    }

    /// A key for each sound that it makes: one for each player who fires.
    pub fn sounds(&self) -> impl Iterator<Item = u64> {
        let firing = self
            .frame
            .iter()
            .filter(|it| it.1.first().is_some_and(|it| it % 4 == 1));
        firing.map(|it| it.0 as u64)
    }
}

pub struct Toy {
    pub state: u64,
    pub hand: Hand,
    /// How many bytes that do not compress go with an encoded state.
    pub ballast: usize,
    /// In this tick it computes something else than other peers.
    pub slip: Option<Tick>,
    /// Whether a step depends on how many have run, which no rewind takes back.
    pub counts_steps: bool,
    /// Whether it notes what it does, which takes memory.
    pub takes_notes: bool,
    pub read: Vec<Input>,
    pub confirmed: Vec<(Tick, Played)>,
    /// How often each sound was heard.
    pub heard: BTreeMap<(Tick, u64), u32>,
    pub saves: u64,
    pub steps: u64,
    pub deepest_rewind: Tick,
    tick: Tick,
    /// The first tick that has never run.
    reached: Tick,
    input: Vec<u8>,
    dice: Dice,
    effects: Effects<(Tick, Played)>,
}

impl Toy {
    pub fn new(seed: u64, hand: Hand) -> Self {
        Self {
            state: seed,
            hand,
            ballast: 0,
            slip: None,
            counts_steps: false,
            takes_notes: true,
            read: Vec::new(),
            confirmed: Vec::new(),
            heard: BTreeMap::new(),
            saves: 0,
            steps: 0,
            deepest_rewind: 0,
            tick: 0,
            reached: 0,
            input: vec![0; 30],
            dice: Dice(seed),
            effects: Effects::default(),
        }
    }

    pub fn confirm(&mut self, until: Tick) {
        self.confirmed.extend(self.effects.confirm(until));
    }
}

impl Game for Toy {
    type State = u64;

    fn input(&mut self) -> Result<Input> {
        let dice = &mut self.dice;
        match self.hand {
            Hand::Keys if dice.chance(10) => self.input[0] = dice.below(16) as u8,
            Hand::Keys => {}
            Hand::Stick => self.input[..8].fill_with(|| dice.below(200) as u8),
            Hand::Wild => {
                self.input = (0..dice.below(256))
                    .map(|_| dice.below(200) as u8)
                    .collect()
            }
            Hand::Unacceptable => self.input[0] = BAD,
        }
        let input = Input::from(&self.input[..]);
        self.read.extend(self.takes_notes.then(|| input.clone()));
        Ok(input)
    }

    fn accepts(&mut self, input: &[u8]) -> bool {
        input.first() != Some(&BAD)
    }

    fn step(&mut self, step: Step) -> Result<()> {
        assert_eq!(
            (step.tick, step.is_repeat),
            (self.tick, self.tick < self.reached)
        );
        let mut played = Played {
            frame: step.frame.clone(),
            joined: step.joined().collect(),
            left: step.left().collect(),
            state: 0,
        };
        self.steps += 1;
        self.state = played.follow(self.state) ^ u64::from(self.slip == Some(step.tick));
        self.state ^= if self.counts_steps { self.steps } else { 0 };
        played.state = self.state;
        self.tick += 1;
        self.reached = self.reached.max(self.tick);
        if self.takes_notes {
            for key in played
                .sounds()
                .filter(|it| self.effects.is_new(step.tick, *it, false))
            {
                *self.heard.entry((step.tick, key)).or_default() += 1;
            }
            self.effects.defer(step.tick, (step.tick, played));
        }
        Ok(())
    }

    fn save(&mut self, _: bool) -> Result<u64> {
        self.saves += 1;
        Ok(self.state)
    }

    fn checksum(&mut self) -> Result<u64> {
        Ok(self.state)
    }

    fn rewind(&mut self, tick: Tick, state: &u64) -> Result<()> {
        self.deepest_rewind = self.deepest_rewind.max(self.tick - tick);
        self.adopt(tick, state)
    }

    fn adopt(&mut self, tick: Tick, state: &u64) -> Result<()> {
        (self.tick, self.state) = (tick, *state);
        self.effects.rewind(tick);
        Ok(())
    }

    fn caught_up(&mut self) -> Result<()> {
        assert!(self.tick >= self.reached);
        Ok(())
    }

    fn encode(&mut self, state: &u64) -> Result<Vec<u8>> {
        let mut dice = Dice(*state);
        let ballast = (0..self.ballast).map(|_| dice.below(256) as u8);
        Ok(state.to_le_bytes().into_iter().chain(ballast).collect())
    }

    fn decode(&mut self, bytes: &[u8]) -> Result<u64> {
        let damaged = || End::Failed("no toy".into());
        let (state, ballast) = bytes.split_first_chunk().ok_or_else(damaged)?;
        let (state, mut dice) = (u64::from_le_bytes(*state), Dice(u64::from_le_bytes(*state)));
        let is_whole = ballast.iter().all(|it| *it == dice.below(256) as u8);
        is_whole.then_some(state).ok_or_else(damaged)
    }
}
