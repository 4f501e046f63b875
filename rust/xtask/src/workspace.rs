//! Where things are in the checkout, and how cargo is called on it.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// How Ferrokit's own crates are compiled. The dependencies are the same for both.
#[derive(Clone, Copy)]
pub enum Build {
    /// Quick to compile, with assertions and overflow checks.
    Checked,
    /// What games get.
    Release,
}

pub fn root() -> PathBuf {
    let xtask = env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    let root = Path::new(&xtask).ancestors().nth(2);
    root.expect("xtask sits in rust/xtask").to_owned()
}

pub fn addon() -> PathBuf {
    root().join("addons").join("ferrokit")
}

/// The folder in which cargo leaves the libraries.
pub fn artifacts() -> PathBuf {
    let target = env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    root().join(target).join("release")
}

/// A cargo command on every crate but xtask.
///
/// Cargo picks a dependency's features from the crates selected, so another selection would compile
/// Godot's bindings and Rapier again.
pub fn cargo(subcommand: &str, build: Build) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(root());
    command.args([subcommand, "--release", "--workspace", "--exclude", "xtask"]);
    if let Build::Checked = build {
        command.args(["--config", ".cargo/checked.toml"]);
    }
    command
}

/// Runs a command with its output shown, and fails when it does.
pub fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command
        .status()
        .with_context(|| format!("could not start {program}"))?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}
