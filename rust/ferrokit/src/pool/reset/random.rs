//! An instance's own `RandomNumberGenerator`s.
//!
//! A new instance has another seed, unless its script sets one. Giving a generator its first state
//! back would make each use of a node draw the same numbers.

use std::cell::RefCell;

use godot::classes::RandomNumberGenerator;
use godot::prelude::*;

/// For each generator of a scene, in the order in which they are found, its seed in the pool's
/// first instance and whether every instance has that one.
#[derive(Default)]
pub(super) struct Seeds(RefCell<Vec<(u64, bool)>>);

impl Seeds {
    /// Notes the generators of a new instance.
    pub fn note(&self, generators: &[Gd<RandomNumberGenerator>], instance: u64) {
        let mut seeds = self.0.borrow_mut();
        for (at, seed) in generators
            .iter()
            .map(|it| it.clone().get_seed())
            .enumerate()
        {
            match seeds.get_mut(at) {
                Some((first, is_fixed)) => {
                    *is_fixed = *first == seed && (*is_fixed || instance == 1)
                }
                // The engine draws a seed of 64 bits. People write small ones, and `hash` gives 32.
                None => seeds.push((seed, u32::try_from(seed).is_ok())),
            }
        }
    }

    pub fn is_fixed(&self, generator: usize) -> bool {
        self.0.borrow().get(generator).is_some_and(|(_, it)| *it)
    }
}
