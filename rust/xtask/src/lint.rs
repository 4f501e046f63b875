//! `cargo xtask lint`.

use std::io::ErrorKind;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::library::{self, Library};
use crate::project::Project;
use crate::workspace::{self, Build};
use crate::{api, csharp, engine, session};

/// The folders that hold GDScript.
const SCRIPT_FOLDERS: [&str; 4] = ["addons", "godot-project", "rust/xtask", "tests"];

type Check = fn() -> Result<()>;

/// Runs every check whose name holds `filter`, also after one has failed.
pub fn run(filter: &str) -> Result<()> {
    let checks: [(&str, Check); 9] = [
        ("rustfmt", rustfmt),
        ("gdformat", || gdtoolkit("gdformat", &["--check"])),
        ("gdlint", || gdtoolkit("gdlint", &[])),
        ("clippy", clippy),
        ("GDScript types", script_types),
        ("generated C#", crate::codegen::check),
        ("C#", csharp::lint::run),
        ("API", api::check),
        ("actionlint", actionlint),
    ];
    let checks = Vec::from_iter(checks.into_iter().filter(|(name, _)| name.contains(filter)));
    ensure!(!checks.is_empty(), "no check's name holds {filter:?}");
    let mut failed = Vec::new();
    for (name, check) in checks {
        workspace::announce(format_args!("Checking: {name}"));
        if let Err(error) = check() {
            eprintln!("{error:#}");
            failed.push(name);
        }
    }
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));
    Ok(())
}

fn rustfmt() -> Result<()> {
    workspace::run(workspace::plain_cargo().args(["fmt", "--all", "--check"]))
}

fn clippy() -> Result<()> {
    let strictly = [
        "--all-targets",
        "--all-features",
        "--",
        "--deny",
        "warnings",
    ];
    workspace::run(workspace::cargo("clippy", Build::Checked).args(strictly))?;
    let mut xtask = workspace::plain_cargo();
    workspace::run(xtask.args(["clippy", "--package", "xtask"]).args(strictly))
}

fn gdtoolkit(program: &str, arguments: &[&str]) -> Result<()> {
    let mut command = Command::new(program);
    command.current_dir(workspace::root()).args(arguments);
    for folder in SCRIPT_FOLDERS {
        let files = workspace::files_under(&workspace::root().join(folder))?;
        let scripts = files.iter().filter(|file| file.ends_with(".gd"));
        command.args(scripts.map(|script| format!("{folder}/{script}")));
    }
    let status = command
        .status()
        .with_context(|| format!("could not start {program} (pip install \"gdtoolkit==4.*\")"))?;
    ensure!(status.success(), "{program} found faults");
    Ok(())
}

/// Only those who edit the workflows need the program. `.ci/run` installs it.
fn actionlint() -> Result<()> {
    let mut command = Command::new("actionlint");
    command.current_dir(workspace::root());
    match command.arg(".github/workflows/build.yml").status() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            eprintln!("note: skipped the workflow's check, since actionlint is not on PATH.");
        }
        status => ensure!(status?.success(), "actionlint found faults"),
    }
    Ok(())
}

/// Users read and copy the addon and the examples, so these are typed. The tests need not be.
fn script_types() -> Result<()> {
    let project = Project::in_checkout(&engine::get()?, "godot-project");
    library::build(Build::Checked)?;
    // This library holds every class that a script can name.
    library::place(Library::ExampleGame)?;
    let checked = project.prepare().and_then(|()| require_types(&project));
    library::place(Library::Extension)?;
    checked
}

fn require_types(project: &Project) -> Result<()> {
    let mut godot = project.headless();
    let script = workspace::root().join("rust/xtask/scripts/require_types.gd");
    godot.arg("--script").arg(script);
    session::run_cleanly(godot, Duration::from_secs(180)).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs Godot"]
    fn untyped_declaration_is_refused_even_in_an_addons_autoload() {
        let (project, _guard) = Project::temporary(&[
            ("project.godot", "[autoload]\nA=\"*res://addons/a/a.gd\"\n"),
            ("addons/a/a.gd", "extends Node\nvar speed := 1\n"),
        ]);
        require_types(&project).unwrap();

        let script = project.folder.join("addons/a/a.gd");
        std::fs::write(script, "extends Node\nvar speed = 1\n").unwrap();
        let error = require_types(&project).unwrap_err().to_string();
        assert!(error.contains("\"speed\" has no static type"), "{error}");
    }
}
