//! Ferrokit's one entry point: `cargo xtask --help`.

mod bench;
mod engine;
mod library;
mod project;
mod suite;
mod test;
mod workspace;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(
    bin_name = "cargo xtask",
    about = "Builds, tests, measures and installs Ferrokit"
)]
enum Task {
    /// Runs the Rust tests and the in-engine tests
    Test(test::Options),
    /// Measures the release build and prints each ratio beside its baseline
    Bench {
        /// Only benchmarks whose file or name holds this text
        filter: Option<String>,
    },
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Test(options) => test::run(&options),
        Task::Bench { filter } => bench::run(filter.as_deref().unwrap_or_default()),
    }
}
