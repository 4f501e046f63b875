//! Keeps what a rollback cannot take back, such as a sound, from happening twice or in vain.

use std::collections::{BTreeMap, VecDeque};

use crate::Tick;

/// An effect that a correction moves by up to this many ticks is still the same effect.
pub const MAX_SHIFT: Tick = 6;

/// Remembers the effects of the ticks that may run again. `C` is a call that waits for its tick to
/// be confirmed.
pub struct Effects<C> {
    /// A tick before this one has had all of its effects.
    confirmed: Tick,
    shown: BTreeMap<(Tick, u64), Count>,
    waiting: VecDeque<(Tick, C)>,
}

/// How many effects of one key were shown for a tick, and how many of those its last run asked for.
#[derive(Default)]
struct Count {
    shown: u32,
    claimed: u32,
}

impl<C> Default for Effects<C> {
    fn default() -> Self {
        Self {
            confirmed: 0,
            shown: BTreeMap::new(),
            waiting: VecDeque::new(),
        }
    }
}

impl<C> Effects<C> {
    /// Whether an effect that `tick` asks for has yet to be shown. It then counts as shown.
    ///
    /// Effects with one `key` stand for each other: in the same tick, or with `may_shift` within
    /// [`MAX_SHIFT`] ticks. A key that unlike effects share must not shift.
    pub fn is_new(&mut self, tick: Tick, key: u64, may_shift: bool) -> bool {
        if tick < self.confirmed {
            return false;
        }
        let distances = 0..=if may_shift { MAX_SHIFT } else { 0 };
        let mut nearby = distances.flat_map(|it| [tick.saturating_sub(it), tick + it]);
        let is_shown = nearby.any(|near| match self.shown.get_mut(&(near, key)) {
            Some(count) if count.claimed < count.shown => {
                count.shown -= 1;
                true
            }
            _ => false,
        });
        let count = self.shown.entry((tick, key)).or_default();
        count.shown += 1;
        count.claimed += 1;
        !is_shown
    }

    /// Keeps a call until its tick is confirmed. Gives it back if that tick has had its calls.
    pub fn defer(&mut self, tick: Tick, call: C) -> Option<C> {
        if tick < self.confirmed {
            return Some(call);
        }
        self.waiting.push_back((tick, call));
        None
    }

    /// Hears that the ticks from this one on will run again, and gives the calls that they had left.
    pub fn rewind(&mut self, tick: Tick) -> Vec<C> {
        let undone = self.shown.range_mut((tick.max(self.confirmed), 0)..);
        undone.for_each(|(_, count)| count.claimed = 0);
        let kept = self.waiting.partition_point(|it| it.0 < tick);
        self.waiting.drain(kept..).map(|it| it.1).collect()
    }

    /// Gives the calls of the ticks before `until`, in the order in which they came.
    pub fn confirm(&mut self, until: Tick) -> Vec<C> {
        self.confirmed = self.confirmed.max(until);
        self.shown = (self.shown).split_off(&(until.saturating_sub(MAX_SHIFT), 0));
        let due = self.waiting.partition_point(|it| it.0 < until);
        self.waiting.drain(..due).map(|it| it.1).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ask(effects: &mut Effects<()>, ticks: &[Tick], may_shift: bool) -> Vec<bool> {
        Vec::from_iter(ticks.iter().map(|it| effects.is_new(*it, 7, may_shift)))
    }

    #[test]
    fn only_the_surplus_of_a_repeated_tick_is_new() {
        let mut effects = Effects::default();
        assert_eq!(ask(&mut effects, &[5, 5, 6], false), [true; 3]);
        effects.rewind(5);
        let again = ask(&mut effects, &[5, 5, 5, 7], false);
        assert_eq!(again, [false, false, true, true]);
    }

    #[test]
    fn shifted_effect_is_not_new_however_often_it_moves() {
        let mut effects = Effects::default();
        assert_eq!(ask(&mut effects, &[20], true), [true]);
        for (from, tick) in [(18, 23), (22, 23), (19, 19), (19, 19 + MAX_SHIFT)] {
            effects.rewind(from);
            assert_eq!(ask(&mut effects, &[tick], true), [false]);
        }
        effects.rewind(19);
        assert_eq!(ask(&mut effects, &[20 + 2 * MAX_SHIFT], true), [true]);
    }

    #[test]
    fn confirmed_tick_has_no_effects_when_a_repair_runs_it_again() {
        let mut effects = Effects::default();
        assert!(effects.is_new(3, 1, true));
        assert_eq!(effects.defer(3, 'a'), None);
        assert_eq!(effects.defer(4, 'b'), None);
        assert_eq!(effects.confirm(4), ['a']);
        assert_eq!(effects.rewind(0), ['b']);
        assert!(!effects.is_new(3, 2, true));
        assert_eq!(effects.defer(3, 'c'), Some('c'));
        assert!(effects.is_new(4, 1, true));
    }
}
