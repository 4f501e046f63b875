//! `cargo xtask demo`.

use std::env;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::library::{self, Library};
use crate::project::Project;
use crate::workspace::{self, Build};
use crate::{engine, session};

const PATIENCE: Duration = Duration::from_secs(300);

#[derive(clap::Args)]
pub struct Options {
    /// Play a scripted run without a window, and print what happened
    #[arg(long)]
    headless: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let project = Project::in_checkout(&engine::get()?, "godot-project");
    library::build(Build::Release)?;
    library::place(Library::Extension)?;
    project.prepare()?;
    if options.headless || !has_display() {
        workspace::announce("Playing the demo without a window");
        println!("{}", play_scripted(&project)?);
        Ok(())
    } else {
        workspace::announce("Opening the demo");
        workspace::run(&mut project.windowed())
    }
}

/// Plays the demo's scripted run, and gives its line about what happened.
pub fn play_scripted(project: &Project) -> Result<String> {
    let mut godot = project.headless();
    godot.args(["--", "--scripted"]);
    let output = session::run_cleanly(godot, PATIENCE)?;
    let summary = output.lines.iter().find(|line| line.starts_with("Demo:"));
    summary.cloned().with_context(|| {
        let output = output.quoted();
        format!("the demo printed no line that starts with \"Demo:\"{output}")
    })
}

fn has_display() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}
