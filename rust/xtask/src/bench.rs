//! `cargo xtask bench`.

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::library::{self, Library};
use crate::project::Project;
use crate::workspace::{self, Build};
use crate::{engine, suite};

pub fn run(filter: &str) -> Result<()> {
    // The examples are the baselines that run outside Godot.
    workspace::run(workspace::cargo("build", Build::Release).args(["--lib", "--examples"]))?;
    library::place(Library::Extension)?;
    let project = Project::prepare(&engine::find()?, "tests")?;
    let tally = suite::run(&project, "bench", filter, Duration::from_secs(900))?;
    ensure!(
        tally.failed == 0,
        "{} benchmarks failed to run",
        tally.failed
    );
    ensure!(tally.passed > 0, "no benchmark's name holds {filter:?}");
    Ok(())
}
