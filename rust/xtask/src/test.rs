//! `cargo xtask test`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::engine;
use crate::library::{self, Library};
use crate::project::Project;
use crate::suite::{self, Tally};
use crate::workspace::{self, Build};

#[derive(clap::Args)]
pub struct Options {
    /// Only tests whose file or name holds this text
    filter: Option<String>,
    /// Only one kind of test
    #[arg(long)]
    only: Option<Kind>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Kind {
    Rust,
    Engine,
}

pub fn run(options: &Options) -> Result<()> {
    let filter = options.filter.as_deref().unwrap_or_default();
    let mut tally = Tally::default();
    if options.only != Some(Kind::Rust) {
        library::build(Build::Checked)?;
        library::place(Library::Extension)?;
        let project = Project::prepare(&engine::find()?, "tests")?;
        tally = suite::run(&project, "test", filter, Duration::from_secs(120))?;
    }
    if options.only != Some(Kind::Engine) {
        run_rust(filter, &mut tally)?;
    }
    println!("{} passed, {} failed", tally.passed, tally.failed);
    if tally.failed > 0 || tally.passed == 0 {
        std::process::exit(1);
    }
    Ok(())
}

fn run_rust(filter: &str, tally: &mut Tally) -> Result<()> {
    let mut cargo = workspace::cargo("test", Build::Checked)
        .args(["--no-fail-fast", "--", filter])
        .stdout(Stdio::piped())
        .spawn()?;
    let failed_before = tally.failed;
    for line in BufReader::new(cargo.stdout.take().context("cargo has no output")?).lines() {
        let line = line?;
        println!("{line}");
        if line.starts_with("test result:") {
            tally.passed += count(&line, "passed;");
            tally.failed += count(&line, "failed;");
        }
    }
    // A compile error or a crash gives no result line.
    if !cargo.wait()?.success() && tally.failed == failed_before {
        tally.failed += 1;
    }
    Ok(())
}

fn count(line: &str, label: &str) -> usize {
    let before = line.split(label).next().unwrap_or_default();
    before
        .split_whitespace()
        .last()
        .and_then(|number| number.parse().ok())
        .unwrap_or(0)
}
