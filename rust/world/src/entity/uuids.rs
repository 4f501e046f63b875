//! UUIDs that a replay repeats.

use serde::{Deserialize, Serialize};
use twox_hash::XxHash64;
use uuid::{Builder, Uuid};

/// Starts from a random seed, and gives the same UUIDs again from a copy of its state.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct UuidGenerator {
    seed: (u64, u64),
    count: u64,
}

impl Default for UuidGenerator {
    fn default() -> Self {
        Self {
            seed: Uuid::new_v4().as_u64_pair(),
            count: 0,
        }
    }
}

impl UuidGenerator {
    pub fn generate(&mut self) -> Uuid {
        self.count += 1;
        let half = |seed| XxHash64::oneshot(seed, &self.count.to_le_bytes());
        let random = Uuid::from_u64_pair(half(self.seed.0), half(self.seed.1));
        Builder::from_random_bytes(random.into_bytes()).into_uuid()
    }
}
