//! Lists the moves of the entities that a host has asked about, so that it need not look at the rest.

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Untracked,
    Still,
    Moved,
}

/// A tracked entity's moves take the way of a parent's, which is where they are noted.
#[derive(Default)]
pub(crate) struct Tracking {
    /// By slot, up to the highest that is tracked.
    states: Vec<State>,
    moved: Vec<u32>,
}

impl Tracking {
    pub fn start(&mut self, slot: u32) {
        if self.states.len() <= slot as usize {
            self.states.resize(slot as usize + 1, State::Untracked);
        }
        if !self.has(slot) {
            self.states[slot as usize] = State::Still;
        }
    }

    #[inline]
    pub fn stop(&mut self, slot: u32) {
        if let Some(state) = self.states.get_mut(slot as usize) {
            *state = State::Untracked;
        }
    }

    #[inline]
    pub fn has(&self, slot: u32) -> bool {
        (self.states.get(slot as usize)).is_some_and(|it| *it != State::Untracked)
    }

    #[inline]
    pub fn note(&mut self, slot: u32) {
        if let Some(state @ State::Still) = self.states.get_mut(slot as usize) {
            *state = State::Moved;
            self.moved.push(slot);
        }
    }

    /// The slots of those that have moved since this was last asked.
    pub fn take_moved(&mut self) -> Vec<u32> {
        let mut moved = std::mem::take(&mut self.moved);
        moved.retain(|slot| {
            let state = &mut self.states[*slot as usize];
            let has_moved = *state == State::Moved;
            if has_moved {
                *state = State::Still;
            }
            has_moved
        });
        moved
    }
}
