//! `cargo xtask test`.

use std::io::{BufRead, BufReader};
use std::num::NonZeroUsize;
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result};

use crate::csharp;
use crate::engine::{self, Dotnet, HOW_TO_GET};
use crate::export::{self, Export, Preset};
use crate::library::{self, Library};
use crate::project::Project;
use crate::suite::{self, Suite, Tally, scenes};
use crate::workspace::{self, Build};

/// The modules of xtask's own tests that need a Godot .NET.
const CSHARP_TESTS: [&str; 2] = ["csharp::example_tests", "csharp::harness_tests"];

/// The test that needs an export template.
const EXPORT_TEST: &str = "exported_game";

#[derive(clap::Args)]
pub struct Options {
    /// Only tests whose file or name holds this text
    filter: Option<String>,
    /// Only one kind of test
    #[arg(long)]
    only: Option<Kind>,
    /// How many Godots run at a time
    #[arg(short, long, default_value = "2")]
    jobs: NonZeroUsize,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Kind {
    /// The tests that need no Godot
    Rust,
    /// The GDScript tests, the demo, the examples, and xtask's tests that start Godot
    Engine,
    /// The GDScript tests in a release export, which needs a template
    Export,
    /// The C# tests, which need a Godot .NET
    Csharp,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let filter = options.filter.as_deref().unwrap_or_default();
    let mut tally = Tally::default();
    let wants = |kind| options.only.is_none_or(|only| only == kind);
    if wants(Kind::Engine) {
        tally += run_in_engine(filter, options.jobs.get())?;
        tally += run_xtask_in_engine(filter, options.jobs.get())?;
    }
    if wants(Kind::Export) {
        tally += run_in_export(filter, options.jobs.get())?;
    }
    if wants(Kind::Rust) {
        let mut tests = workspace::cargo("test", Build::Checked);
        tally += run_cargo(tests.args(["--no-fail-fast", "--", filter]))?;
        tally += run_cargo(xtask_tests().args(["--", filter]))?;
    }
    // Last, so that a note about skipping it stands beside the totals.
    if options.only == Some(Kind::Csharp) {
        let dotnet = Dotnet::find()?.context(format!("there is no Godot .NET. {HOW_TO_GET}"))?;
        tally += run_csharp(&dotnet, filter, options.jobs.get())?;
    } else if wants(Kind::Csharp)
        && let Some(dotnet) = Dotnet::find_or_skip("the C# tests")?
    {
        tally += run_csharp(&dotnet, filter, options.jobs.get())?;
    }
    if tally.passed + tally.failed == 0 {
        eprintln!("error: no test's name holds {filter:?}");
    }
    println!("{} passed, {} failed", tally.passed, tally.failed);
    Ok(if tally.failed == 0 && tally.passed > 0 {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn run_in_engine(filter: &str, at_once: usize) -> Result<Tally> {
    let godot = engine::get()?;
    library::build(Build::Checked)?;
    library::place(Library::Extension)?;

    let tests = Project::in_checkout(&godot, "tests");
    let game = Project::in_checkout(&godot, "godot-project");
    let mut jobs = Vec::new();
    for (project, found) in [
        (&game, scenes::discover(&game, filter)?),
        (&tests, Suite::TESTS.discover(&tests, filter)?),
    ] {
        if !found.is_empty() {
            project.prepare()?;
        }
        jobs.extend(found);
    }
    suite::run_jobs(&jobs, at_once)
}

fn run_in_export(filter: &str, at_once: usize) -> Result<Tally> {
    let tests = Project::in_checkout(&engine::get()?, "tests");
    if Suite::TESTS.discover(&tests, filter)?.is_empty() {
        return Ok(Tally::default());
    }
    library::build(Build::Checked)?;
    library::place(Library::Extension)?;
    tests.prepare()?;
    let preset = Preset {
        // With this, a failed check can name its line.
        features: "call_stacks",
        ..suite::EXPORTED
    };
    let Some(export) = Export::or_skip(&tests, preset, "the tests in an export")? else {
        return Ok(Tally::default());
    };
    let jobs = Suite::TESTS.in_export(&export).discover(&tests, filter)?;
    suite::run_jobs(&jobs, at_once)
}

/// xtask's tests that start Godot are marked as ignored.
fn run_xtask_in_engine(filter: &str, at_once: usize) -> Result<Tally> {
    let mut tests = xtask_tests();
    tests.args(["--", "--ignored", filter]);
    tests.args(CSHARP_TESTS.map(|module| format!("--skip={module}")));
    tests.arg(format!("--test-threads={at_once}"));
    if engine::release_template(&engine::get()?).is_none() {
        eprintln!(
            "note: skipped the tutorial's export. {}.",
            export::HOW_TO_GET
        );
        tests.args(["--skip", EXPORT_TEST]);
    }
    run_cargo(&mut tests)
}

fn run_csharp(dotnet: &Dotnet, filter: &str, at_once: usize) -> Result<Tally> {
    let tests = Project::in_checkout(&engine::get()?, "tests");
    library::build(Build::Checked)?;
    library::place(Library::Extension)?;
    let jobs = csharp::jobs(dotnet, Suite::TESTS, &tests, filter)?;
    let mut tally = suite::run_jobs(&jobs, at_once)?;
    for module in CSHARP_TESTS.into_iter().filter(|it| it.contains(filter)) {
        tally += run_cargo(xtask_tests().args(["--", "--ignored", module]))?;
    }
    Ok(tally)
}

fn xtask_tests() -> Command {
    let mut cargo = workspace::plain_cargo();
    cargo.args(["test", "--package", "xtask"]);
    cargo
}

fn run_cargo(command: &mut Command) -> Result<Tally> {
    let mut cargo = command.stdout(Stdio::piped()).spawn()?;
    let output = BufReader::new(cargo.stdout.take().context("cargo has no output")?);
    let mut tally = Tally::default();
    for line in output.split(b'\n') {
        let line = String::from_utf8_lossy(&line?).trim_end().to_owned();
        let result = parse_result(&line);
        // Programs in which the filter chose nothing would bury the others.
        let is_noise = match &result {
            Some(result) => result.passed + result.failed == 0,
            None => line.is_empty() || line == "running 0 tests",
        };
        if !is_noise {
            println!("{line}");
        }
        tally += result.unwrap_or_default();
    }
    // A compile error or a crash gives no result line.
    if !cargo.wait()?.success() && tally.failed == 0 {
        tally.failed = 1;
    }
    Ok(tally)
}

/// Reads the closing line of one test program.
fn parse_result(line: &str) -> Option<Tally> {
    let words: Vec<&str> = line.strip_prefix("test result: ")?.split(' ').collect();
    match words[..] {
        [_, passed, "passed;", failed, "failed;", ..] => Some(Tally {
            passed: passed.parse().ok()?,
            failed: failed.parse().ok()?,
        }),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn closing_line_gives_both_counts() {
        let tally = parse_result("test result: FAILED. 12 passed; 3 failed; 1 ignored").unwrap();
        assert_eq!((tally.passed, tally.failed), (12, 3));
        assert!(parse_result("test result::parses ... ok").is_none());
    }
}
