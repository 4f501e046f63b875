//! UUIDs that a replay repeats.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash64;
use uuid::{Builder, Uuid, Version};

/// Gives each entity a number, from which its UUID follows. A copy gives the same ones again.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Uuids {
    pub seed: (u64, u64),
    count: u64,
    /// The count when the seed was set.
    base: u64,
    /// The UUIDs that entities brought with them, by their numbers.
    adopted: FxHashMap<u64, Uuid>,
}

/// Whether it has version 8, which is for UUIDs that a program derives in its own way.
pub(super) fn is_custom(uuid: Uuid) -> bool {
    uuid.get_version() == Some(Version::Custom)
}

impl Default for Uuids {
    fn default() -> Self {
        Self {
            seed: Uuid::new_v4().as_u64_pair(),
            count: 0,
            base: 0,
            adopted: FxHashMap::default(),
        }
    }
}

impl Uuids {
    /// The next number, which stands for `own` if that is given.
    #[inline]
    pub fn next(&mut self, own: Option<Uuid>) -> u64 {
        self.count = self.count.wrapping_add(1);
        if let Some(own) = own {
            self.adopted.insert(self.count, own);
        }
        self.count
    }

    /// How many entities brought their own, which may be one that is yet to be given.
    pub fn adopted_count(&self) -> usize {
        self.adopted.len()
    }

    /// The UUID for a number, if it [is custom](is_custom).
    #[inline]
    pub fn custom(&self, number: u64) -> Option<Uuid> {
        (self.adopted.get(&number).copied()).filter(|it| is_custom(*it))
    }

    pub fn get(&self, number: u64) -> Uuid {
        self.adopted.get(&number).copied().unwrap_or_else(|| {
            let number = number.wrapping_sub(self.base);
            let half = |seed| XxHash64::oneshot(seed, &number.to_le_bytes());
            let random = Uuid::from_u64_pair(half(self.seed.0), half(self.seed.1));
            Builder::from_random_bytes(random.into_bytes()).into_uuid()
        })
    }

    /// Has the next UUIDs follow from `seed` alone. The `living` numbers keep theirs.
    pub fn reseed(&mut self, seed: u64, living: impl Iterator<Item = u64>) {
        self.adopted = living.map(|number| (number, self.get(number))).collect();
        self.seed = (
            XxHash64::oneshot(seed, b"high"),
            XxHash64::oneshot(seed, b"low"),
        );
        self.base = self.count;
    }

    pub fn release(&mut self, number: u64) {
        // A snapshot copies the map's room too.
        if self.adopted.remove(&number).is_some()
            && self.adopted.len() * 8 < self.adopted.capacity()
        {
            self.adopted.shrink_to_fit();
        }
    }
}
