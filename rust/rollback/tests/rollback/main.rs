//! Sessions of a toy game over a simulated network.

mod hostile;
mod network;
mod online;
mod replays;
mod toy;

use proptest::test_runner::{Config, RngSeed};

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` give more and other cases.
fn seeded(cases: u32) -> Config {
    let (config, is_set) = (Config::default(), |name| std::env::var_os(name).is_some());
    Config {
        cases: if is_set("PROPTEST_CASES") {
            config.cases
        } else {
            cases
        },
        rng_seed: if is_set("PROPTEST_RNG_SEED") {
            config.rng_seed
        } else {
            RngSeed::Fixed(1)
        },
        failure_persistence: None,
        max_shrink_iters: 0,
        ..config
    }
}
