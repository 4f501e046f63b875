//! Random numbers that a replay repeats.

use serde::{Deserialize, Serialize};
use twox_hash::XxHash64;
use uuid::Uuid;

/// A world's generator. Each number is a hash of the seed and a count, on any platform.
///
/// ```
/// let (mut one, mut other) = (ferrokit_world::World::new(), ferrokit_world::World::new());
/// one.set_seed(7);
/// other.set_seed(7);
/// assert_eq!(one.random().int_range(1, 6), other.random().int_range(1, 6));
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Random {
    seed: u64,
    /// How far it is in the numbers of its seed. Keep it with the seed to go on from here.
    pub state: u64,
    is_seeded: bool,
}

impl Default for Random {
    fn default() -> Self {
        let (high, low) = Uuid::new_v4().as_u64_pair();
        Self {
            is_seeded: false,
            ..Self::with_seed(high ^ low)
        }
    }
}

impl Random {
    pub(crate) fn with_seed(seed: u64) -> Self {
        Self {
            seed,
            state: 0,
            is_seeded: true,
        }
    }

    /// What [`World::set_seed`](crate::World::set_seed) was given, or else a random one.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// 64 random bits.
    pub fn bits(&mut self) -> u64 {
        self.state = self.state.wrapping_add(1);
        XxHash64::oneshot(self.seed, &self.state.to_le_bytes())
    }

    /// One of the whole numbers from one end to the other, each as likely as any.
    pub fn int_range(&mut self, from: i64, to: i64) -> i64 {
        let span = from.abs_diff(to);
        let mask = u64::MAX.checked_shr(span.leading_zeros()).unwrap_or(0);
        loop {
            let offset = self.bits() & mask;
            if offset <= span {
                return from.min(to).wrapping_add_unsigned(offset);
            }
        }
    }

    /// A number from 0 up to, but without, 1.
    pub fn float(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A number between the two.
    pub fn float_range(&mut self, from: f64, to: f64) -> f64 {
        let weight = self.float();
        let number = from * (1.0 - weight) + to * weight;
        // Rounding may have carried it over an end.
        number.max(from.min(to)).min(from.max(to))
    }

    pub(crate) fn is_seeded(&self) -> bool {
        self.is_seeded
    }

    /// Adds it to a checksum, unless its seed is one that no other world has.
    pub(crate) fn checksum(&self, checksum: u64) -> u64 {
        let bytes = [self.seed, self.state].map(u64::to_le_bytes);
        match self.is_seeded {
            true => XxHash64::oneshot(checksum, bytes.as_flattened()),
            false => checksum,
        }
    }
}
