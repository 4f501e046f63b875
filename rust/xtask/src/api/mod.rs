//! `cargo xtask api`, and the check that its listings are those of the code.

mod listing;

use std::fs;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::CommandFactory;

use crate::engine::{self, Dotnet};
use crate::library::{self, Library};
use crate::project::Project;
use crate::workspace::{self, Build};
use crate::{Task, csharp, install, session};
use listing::Listing;

pub fn run() -> Result<()> {
    listings()?.iter().try_for_each(Listing::write)
}

/// Fails unless the committed listings are those of the code.
pub fn check() -> Result<()> {
    let faults = Vec::from_iter(listings()?.iter().filter_map(Listing::staleness));
    ensure!(faults.is_empty(), "{}", faults.join("\n\n"));
    Ok(())
}

fn listings() -> Result<Vec<Listing>> {
    library::build(Build::Checked)?;
    let mut listings = vec![
        Listing::new("xtask", &commands()),
        Listing::new("godot", &engine_entries()?),
    ];
    if let Some(dotnet) = Dotnet::find_or_skip("the C# API")? {
        listings.push(Listing::new("csharp", &csharp_entries(&dotnet)?));
    }
    Ok(listings)
}

fn commands() -> String {
    let mut entries = String::new();
    let mut xtask = Task::command().disable_help_subcommand(true);
    xtask.build();
    for command in xtask.get_subcommands() {
        let name = format!("cargo xtask {}", command.get_name());
        entries += &format!("{name}\n");
        for argument in command.get_arguments().filter(|it| it.get_id() != "help") {
            entries += &format!("{name} {argument}\n");
            if let Some(short) = argument.get_short() {
                entries += &format!("{name} {argument} is also -{short}\n");
            }
            for value in argument.get_possible_values() {
                entries += &format!("{name} {argument} takes {}\n", value.get_name());
            }
        }
    }
    entries
}

/// Asks a new project, so that nothing of the tests' own is listed.
fn engine_entries() -> Result<String> {
    let guard = tempfile::tempdir()?;
    let project = Project {
        godot: engine::get()?,
        folder: guard.path().to_owned(),
    };
    fs::write(project.folder.join("project.godot"), "config_version=5\n")?;
    install::install(&project.folder, &Library::Extension.built())?;
    project.import()?;
    let mut godot = project.headless();
    let script = workspace::root().join("rust/xtask/scripts/list_api.gd");
    godot.arg("--script").arg(script);
    written_by(godot)
}

fn csharp_entries(dotnet: &Dotnet) -> Result<String> {
    let tests = Project::in_checkout(&engine::get()?, "tests");
    library::place(Library::Extension)?;
    csharp::prepare(dotnet, &tests)?;
    let mut godot = tests.headless_in(dotnet);
    godot.args(["--script", "res://harness/ListApi.cs"]);
    written_by(godot)
}

/// Runs a script that writes to the file that it is given.
fn written_by(mut godot: Command) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("entries.txt");
    godot.arg("--").arg(&file);
    session::run_cleanly(godot, Duration::from_secs(180))?;
    Ok(fs::read_to_string(file)?)
}
