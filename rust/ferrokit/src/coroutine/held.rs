//! The function states of stopped GDScript coroutines.
//!
//! Godot 4.6 frees the locals of a suspended function only when it runs to its end, or when its
//! script instance (for a static function, its script) dies while the state is still referenced.
//! A state that is dropped any earlier leaks them for good. So each stays at the gate until the
//! engine has emptied it, which also disconnects it. Later engines need none of this.

use std::cell::RefCell;
use std::collections::HashMap;

use godot::prelude::*;

use super::owners::visit_subtree;
use super::probe;
use crate::runtime::Suspended;

#[derive(Default)]
struct Pile {
    states: Vec<Suspended>,
    /// The size at which to look for emptied states again. Doubling it keeps that cost constant.
    sweep_at: usize,
}

impl Pile {
    /// An emptied state holds no locals, so dropping it runs no script.
    fn add(&mut self, states: impl IntoIterator<Item = Suspended>) {
        self.states
            .extend(states.into_iter().filter(Suspended::is_waiting));
        if self.states.len() >= self.sweep_at {
            self.states.retain(Suspended::is_waiting);
            self.states.shrink_to(self.states.len() * 2);
            self.sweep_at = (self.states.len() * 2).max(8);
        }
    }
}

thread_local! {
    /// By owner. Under `None` are the states that have outlived theirs.
    static PILES: RefCell<HashMap<Option<InstanceId>, Pile>> = RefCell::default();
}

/// How many function states of stopped coroutines are held for `root` and its descendants.
///
/// Freeing those nodes lets go of them, unless the functions belong to another object. A stopped
/// coroutine leaves one state, and one more for each nested `await`. Main thread only.
pub(crate) fn held_within(root: &Gd<Node>) -> usize {
    PILES.with_borrow(|piles| {
        let mut count = 0;
        if !piles.is_empty() {
            visit_subtree(root, &mut |node| {
                count += piles.get(&Some(node)).map_or(0, |pile| pile.states.len());
            });
        }
        count
    })
}

pub(super) fn hold(owner: InstanceId, states: Vec<Suspended>) {
    if states.is_empty() {
        return;
    }
    if probe::dropping_frees_locals() {
        states.into_iter().for_each(|it| drop(it.into_state()));
    } else {
        let owner = Some(owner).filter(|owner| owner.lookup_validity());
        PILES.with_borrow_mut(|piles| piles.entry(owner).or_default().add(states));
    }
}

/// Lets go of what the death of `owner` has emptied.
pub(super) fn release(owner: InstanceId) {
    if let Some(pile) = PILES.with_borrow_mut(|piles| piles.remove(&Some(owner))) {
        hold(owner, pile.states);
    }
}

pub(super) fn total() -> usize {
    PILES.with_borrow(|piles| piles.values().map(|pile| pile.states.len()).sum())
}

pub(super) fn clear() {
    drop(PILES.take());
}
