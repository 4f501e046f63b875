//! `cargo xtask bench`.

use anyhow::{Result, ensure};

use crate::engine;
use crate::library::{self, Library};
use crate::project::Project;
use crate::suite::{self, Suite};
use crate::workspace::{self, Build};

pub fn run(filter: &str) -> Result<()> {
    let godot = engine::get()?;
    workspace::announce("Building the release library");
    // The examples are the baselines that run outside Godot.
    workspace::run(workspace::cargo("build", Build::Release).args(["--lib", "--examples"]))?;
    library::place(Library::Extension)?;

    let project = Project::in_checkout(&godot, "tests");
    let files = Suite::BENCHMARKS.discover(&project, filter)?;
    ensure!(!files.is_empty(), "no benchmark's name holds {filter:?}");
    project.prepare()?;
    let tally = suite::run_jobs(&files, 1)?;
    ensure!(
        tally.failed == 0,
        "{} benchmarks failed to run",
        tally.failed
    );
    Ok(())
}
