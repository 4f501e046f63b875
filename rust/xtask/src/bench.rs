//! `cargo xtask bench`.

use anyhow::{Result, ensure};

use crate::csharp;
use crate::engine::{self, Dotnet};
use crate::export::Export;
use crate::library::{self, Library};
use crate::project::Project;
use crate::suite::{self, Suite};
use crate::workspace::{self, Build};

pub fn run(filter: &str) -> Result<()> {
    let godot = engine::get()?;
    workspace::announce("Building the release library");
    // The examples and the binary are the baselines that run outside Godot.
    workspace::run(workspace::cargo("build", Build::Release).args([
        "--lib",
        "--examples",
        "--bins",
        "--all-features",
    ]))?;
    library::place(Library::Extension)?;

    let project = Project::in_checkout(&godot, "tests");
    project.prepare()?;
    let export = Export::or_skip(&project, suite::EXPORTED, "the export")?;
    let suite = match &export {
        Some(export) => Suite::BENCHMARKS.in_export(export),
        None => {
            eprintln!(
                "note: the editor's build is measured, whose nodes are slower than a game's."
            );
            Suite::BENCHMARKS
        }
    };
    let mut tally = suite::run_jobs(&suite.discover(&project, filter)?, 1)?;
    if let Some(dotnet) = Dotnet::find_or_skip("the C# benchmarks")? {
        let jobs = csharp::jobs(&dotnet, Suite::BENCHMARKS, &project, filter)?;
        tally += suite::run_jobs(&jobs, 1)?;
    }
    let count = tally.passed + tally.failed;
    ensure!(count > 0, "no benchmark's name holds {filter:?}");
    ensure!(
        tally.failed == 0,
        "{} benchmarks failed to run",
        tally.failed
    );
    Ok(())
}
