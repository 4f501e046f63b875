//! Where things are in the checkout, and how cargo is called on it.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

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
    let mut command = plain_cargo();
    command.args([subcommand, "--release", "--workspace", "--exclude", "xtask"]);
    if let Build::Checked = build {
        command.args(["--config", ".cargo/checked.toml"]);
    }
    command
}

/// Cargo, in the checkout.
pub fn plain_cargo() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(root());
    command
}

/// Says what a step that takes a while is doing. Standard output is kept for results.
pub fn announce(step: impl Display) {
    eprintln!("==> {step}");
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

/// Runs a command and gives its standard output, or fails with its standard error.
pub fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command
        .output()
        .with_context(|| format!("could not start {program}"))?;
    let log = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{program} failed:\n{log}");
    Ok(String::from_utf8(output.stdout)?)
}

/// Every file under a folder, without the hidden ones: sorted, relative and with `/` separators.
pub fn files_under(folder: &Path) -> Result<Vec<String>> {
    let mut files = Vec::new();
    let unreadable = || format!("could not read {}", folder.display());
    for entry in fs::read_dir(folder).with_context(unreadable)? {
        let entry = entry.with_context(unreadable)?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with('.') {
            continue;
        }
        // Links are not followed, so a project's link to the addon does not list it again.
        if entry.file_type()?.is_dir() {
            let inner = files_under(&entry.path())?;
            files.extend(inner.iter().map(|file| format!("{name}/{file}")));
        } else if entry.path().is_file() {
            files.push(name);
        }
    }
    files.sort();
    Ok(files)
}

/// Gives a file new contents in one step, and leaves it alone when it has them already.
///
/// Writing in place would crash an editor that has the file open as a library, and would leave half
/// a `project.godot` behind on a full disk.
pub fn replace_file(path: &Path, contents: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == contents) {
        return Ok(());
    }
    // A link stays a link.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let write = || {
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let staging = tempfile::tempdir_in(folder)?;
        let staged = staging.path().join("staged");
        fs::write(&staged, contents)?;
        if let Ok(old) = path.metadata() {
            fs::set_permissions(&staged, old.permissions())?;
        }
        fs::rename(staged, &path)
    };
    write().with_context(|| format!("could not write {}", path.display()))
}

/// Copies a file as [`replace_file`] writes one.
pub fn copy_file(from: &Path, to: &Path) -> Result<()> {
    let contents = fs::read(from).with_context(|| format!("could not read {}", from.display()))?;
    replace_file(to, &contents)
}
