//! Steps a game, keeps the states that it may have to go back to, and goes back to them.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::checkpoint::Checkpoint;
use crate::replay::Recording;
use crate::track::Tracks;
use crate::{CHECK_INTERVAL, End, Event, Frame, Game, PeerId, Result, Step, Tick};

/// A guest must ask for a checkpoint before the host has made so many later ones.
const KEPT_CHECKPOINTS: usize = 6;

/// What the states of a timeline are for, beyond rollbacks.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Private,
    /// Guests start from its checkpoints.
    Hosting,
    /// Every tick runs several times, and must give the same checksum.
    SyncTest,
}

/// A tick that has run, and is not confirmed.
struct Record<S> {
    frame: Frame,
    /// From before the tick. One that ran with its final inputs needs none, unless it is compared.
    state: Option<Rc<S>>,
    checksum: Option<u64>,
}

pub(crate) struct Timeline<S> {
    pub purpose: Purpose,
    /// What the recording starts from.
    pub origin: Rc<Checkpoint<S>>,
    pub recording: Recording,
    /// The ticks before this one have run with their final inputs.
    pub confirmed: Tick,
    /// The latest ones, oldest first. It is never empty.
    pub checkpoints: VecDeque<Rc<Checkpoint<S>>>,
    pub rollbacks: u64,
    /// From `confirmed` on.
    records: VecDeque<Record<S>>,
    /// Who played in the last confirmed tick.
    players: Vec<PeerId>,
    /// The frames of the last confirmed ticks.
    history: VecDeque<Frame>,
}

fn players_of(frame: &Frame) -> Vec<PeerId> {
    frame.iter().map(|it| it.0).collect()
}

impl<S> Timeline<S> {
    /// For a game that is in the state of `origin`.
    pub fn new(origin: Checkpoint<S>, purpose: Purpose) -> Self {
        let origin = Rc::new(origin);
        Self {
            purpose,
            recording: Recording::default(),
            confirmed: origin.tick,
            checkpoints: [origin.clone()].into(),
            rollbacks: 0,
            records: VecDeque::new(),
            players: origin.players.clone(),
            history: VecDeque::new(),
            origin,
        }
    }

    /// The next tick to run.
    pub fn tick(&self) -> Tick {
        self.confirmed + self.records.len() as Tick
    }

    pub fn latest(&self) -> &Rc<Checkpoint<S>> {
        self.checkpoints.back().unwrap_or(&self.origin)
    }

    pub fn checkpoint(&self, tick: Tick) -> Option<&Rc<Checkpoint<S>>> {
        self.checkpoints.iter().find(|it| it.tick == tick)
    }

    /// Whether the next tick may run, if inputs are missing from the tick `known` on. The first is
    /// never predicted, since there is nothing to go by.
    pub fn may_step(&self, known: Tick, max_prediction: Tick) -> bool {
        let tick = self.tick();
        tick < known || (tick > self.origin.tick && tick - known < max_prediction)
    }

    /// Runs the next tick for the first time.
    pub fn step(
        &mut self,
        game: &mut impl Game<State = S>,
        frame: Frame,
        is_final: bool,
    ) -> Result<()> {
        let record = self.prepare(game, frame, is_final)?;
        self.run(game, record, false)
    }

    /// Runs the ticks again from the first whose frame was guessed wrong.
    pub fn correct(
        &mut self,
        game: &mut impl Game<State = S>,
        tracks: &Tracks,
        known: Tick,
    ) -> Result<()> {
        let is_wrong = |(record, tick): &(&Record<S>, Tick)| {
            record.state.is_some() && record.frame != tracks.frame(*tick)
        };
        let wrong = self.records.iter().zip(self.confirmed..).find(is_wrong);
        if let Some((_, tick)) = wrong {
            self.repeat(game, tick, known, |tick, _| tracks.frame(tick))?;
            game.caught_up()?;
        }
        Ok(())
    }

    /// Runs the unconfirmed ticks again with the same inputs, and tells of the first difference.
    pub fn recheck(&mut self, game: &mut impl Game<State = S>) -> Result<Option<Event<S>>> {
        let mut last = self.prepare(game, Frame::new(), false)?;
        let mut first_run = self.repeat(game, self.confirmed, 0, |_, frame| frame.clone())?;
        game.caught_up()?;
        first_run.push_back(last);
        last = self.prepare(game, Frame::new(), false)?;
        let second_run = self.records.iter().chain([&last]);
        let mut pairs = first_run.into_iter().zip(second_run).zip(self.confirmed..);
        let differing = pairs.find(|((first, second), _)| first.checksum != second.checksum);
        Ok(differing.map(|((first, second), tick)| Event::Desynced {
            tick,
            states: first.state.zip(second.state.clone()),
        }))
    }

    /// Makes the ticks before `until` final. It keeps the frames from the tick `needed` on, and
    /// those from the oldest checkpoint on.
    pub fn confirm(&mut self, until: Tick, needed: Tick) {
        while self.confirmed < until
            && let Some(record) = self.records.pop_front()
        {
            let players = std::mem::replace(&mut self.players, players_of(&record.frame));
            if let Some((state, checksum)) = record.state.zip(record.checksum)
                && self.confirmed.is_multiple_of(CHECK_INTERVAL)
                && self.confirmed > self.origin.tick
            {
                let checkpoint = Checkpoint::new(self.confirmed, players, state, checksum);
                if self.checkpoints.len() == KEPT_CHECKPOINTS {
                    self.checkpoints.pop_front();
                }
                self.checkpoints.push_back(checkpoint.into());
                self.recording.checksums.push(checksum);
            }
            self.recording.push(&record.frame);
            self.history.push_back(record.frame);
            self.confirmed += 1;
        }
        let kept = self.confirmed - needed.min(self.checkpoints[0].tick);
        let surplus = self.history.len().saturating_sub(kept as usize);
        self.history.drain(..surplus);
    }

    /// Frees all that a replay does not need, once no tick will run any more.
    pub fn drop_states(&mut self) {
        self.checkpoints = [self.origin.clone()].into();
        self.records.iter_mut().for_each(|it| it.state = None);
    }

    /// Takes the host's state before `tick` for this peer's own, and runs the ticks since again.
    pub fn repair(
        &mut self,
        game: &mut impl Game<State = S>,
        tick: Tick,
        packed: Rc<[u8]>,
    ) -> Result<()> {
        let origin = Checkpoint::adopt(packed, game)?;
        if origin.tick != tick {
            return Err(End::DamagedSnapshot);
        }
        let old = std::mem::replace(self, Self::new(origin, self.purpose));
        self.rollbacks = old.rollbacks + 1;
        let earlier = old.history.len() - (old.confirmed - tick) as usize;
        let confirmed = old.history.into_iter().skip(earlier);
        for frame in confirmed.chain(old.records.into_iter().map(|it| it.frame)) {
            let record = self.prepare(game, frame, self.tick() < old.confirmed)?;
            self.run(game, record, true)?;
            self.confirm(old.confirmed, Tick::MAX);
        }
        game.caught_up()
    }

    /// Goes back to before `from`, and runs up to the present again. Gives the records that it replaced.
    fn repeat(
        &mut self,
        game: &mut impl Game<State = S>,
        from: Tick,
        known: Tick,
        frame: impl Fn(Tick, &Frame) -> Frame,
    ) -> Result<VecDeque<Record<S>>> {
        let undone = self.records.split_off((from - self.confirmed) as usize);
        self.rollbacks += 1;
        for (old, tick) in undone.iter().zip(from..) {
            let frame = frame(tick, &old.frame);
            let record = match &old.state {
                Some(state) if tick == from => {
                    game.rewind(tick, state)?;
                    Record {
                        frame,
                        state: Some(state.clone()),
                        checksum: old.checksum,
                    }
                }
                _ => self.prepare(game, frame, tick < known)?,
            };
            self.run(game, record, true)?;
        }
        Ok(undone)
    }

    fn prepare(
        &self,
        game: &mut impl Game<State = S>,
        frame: Frame,
        is_final: bool,
    ) -> Result<Record<S>> {
        let is_checkpoint = self.tick().is_multiple_of(CHECK_INTERVAL);
        let is_compared = is_checkpoint || self.purpose == Purpose::SyncTest;
        let is_shared = is_checkpoint && self.purpose == Purpose::Hosting;
        let state = (is_compared || !is_final).then(|| game.save(is_shared));
        Ok(Record {
            frame,
            state: state.transpose()?.map(Rc::new),
            checksum: is_compared.then(|| game.checksum()).transpose()?,
        })
    }

    fn run(
        &mut self,
        game: &mut impl Game<State = S>,
        record: Record<S>,
        is_repeat: bool,
    ) -> Result<()> {
        let before = self.records.back().map(|it| players_of(&it.frame));
        game.step(Step {
            tick: self.tick(),
            frame: &record.frame,
            before: before.as_ref().unwrap_or(&self.players),
            is_repeat,
        })?;
        self.records.push_back(record);
        Ok(())
    }
}
