//! `cargo xtask bench`.

use anyhow::{Result, ensure};

use crate::csharp;
use crate::engine::{self, Dotnet};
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
    let dotnet = Dotnet::find_or_skip("the C# benchmarks")?;
    let mut files = Suite::BENCHMARKS.discover(&project, filter)?;
    if let Some(dotnet) = &dotnet {
        files.extend(csharp::jobs(dotnet, Suite::BENCHMARKS, &project, filter)?);
    }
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
