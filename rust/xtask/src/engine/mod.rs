//! Finds a Godot: `GODOT_BIN`, then `PATH`, the cache, Debian's packages and the official release.

mod debian;
mod dotnet;
mod release;

use std::env::{self, consts};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::workspace;
pub use dotnet::{Dotnet, HOW_TO_GET};
use release::Release;

/// The oldest Godot that can load the extension, as major and minor version.
const MINIMUM: (u32, u32) = (4, 6);

/// Gives a Godot, and installs one in the cache if the machine has none.
pub fn get() -> Result<PathBuf> {
    if let Some(godot) = find()? {
        return Ok(godot);
    }
    let cache = cache()?;
    if debian::is_available() {
        workspace::announce("Getting Godot from Debian's packages");
        match debian::install(&cache).and_then(|godot| usable(&godot)) {
            Ok(godot) => return Ok(godot),
            Err(error) => eprintln!("note: Debian's packages gave no Godot: {error:#}"),
        }
    }
    let mirror = env::var("GODOT_MIRROR").unwrap_or(release::OFFICIAL_HOST.to_owned());
    Release::for_system(consts::OS, consts::ARCH)
        .and_then(|release| release.install(&mirror, &cache))
        .and_then(|godot| usable(&godot))
        .context("could not get Godot. Install it yourself, and set GODOT_BIN to its path")
}

/// Gives a Godot that is on the machine already.
pub fn find() -> Result<Option<PathBuf>> {
    let path = env::var_os("PATH").unwrap_or_default();
    find_in(variable("GODOT_BIN"), &path, cache().ok().as_deref())
}

/// The release template for Linux: `GODOT_TEMPLATE`, or the one beside Debian's editor.
pub fn release_template(godot: &Path) -> Option<PathBuf> {
    let beside = godot.with_file_name("godot-template-release");
    variable("GODOT_TEMPLATE").or(beside.is_file().then_some(beside))
}

fn find_in(
    chosen: Option<PathBuf>,
    path: &OsString,
    cache: Option<&Path>,
) -> Result<Option<PathBuf>> {
    if let Some(chosen) = chosen {
        let godot = in_bundle(chosen);
        return usable(&godot).map(Some).context("GODOT_BIN cannot be used");
    }
    let mut candidates = programs_on(path, &["godot", "godot4"]);
    if let Some(cache) = cache {
        candidates.extend(debian::installed(cache));
        let release = Release::for_system(consts::OS, consts::ARCH);
        candidates.extend(release.ok().and_then(|release| release.installed(cache)));
    }
    Ok(candidates.iter().find_map(|godot| {
        usable(godot)
            .inspect_err(|error| eprintln!("note: {error:#}. Looking for another."))
            .ok()
    }))
}

/// The program inside a macOS application, or else the path itself.
fn in_bundle(chosen: PathBuf) -> PathBuf {
    let inside = chosen.join("Contents/MacOS/Godot");
    if inside.is_file() { inside } else { chosen }
}

/// The files in the folders of `path` that have one of the names.
fn programs_on(path: &OsString, names: &[&str]) -> Vec<PathBuf> {
    let files = |folder: PathBuf| {
        let file = move |name| folder.join(format!("{name}{}", consts::EXE_SUFFIX));
        names.iter().map(file)
    };
    let programs = env::split_paths(path).flat_map(files);
    programs.filter(|program| program.is_file()).collect()
}

/// Gives the program back if it is a Godot that is new enough.
fn usable(godot: &Path) -> Result<PathBuf> {
    let name = godot.display();
    let output = Command::new(godot)
        .args(["--headless", "--version"])
        .output()
        .with_context(|| format!("could not start {name}"))?;
    let text = String::from_utf8_lossy(&output.stdout);
    let found = text.lines().find_map(parse_version);
    let found = found.with_context(|| format!("{name} does not tell a Godot version"))?;
    ensure!(
        found >= MINIMUM,
        "{name} is Godot {}.{}, and Ferrokit needs {}.{} or newer",
        found.0,
        found.1,
        MINIMUM.0,
        MINIMUM.1
    );
    Ok(godot.to_owned())
}

/// Reads a line such as `4.6.3.stable.official.1a2b3c`.
fn parse_version(line: &str) -> Option<(u32, u32)> {
    let mut numbers = line.trim().split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}

fn cache() -> Result<PathBuf> {
    let system = match consts::OS {
        "windows" => variable("LOCALAPPDATA"),
        "macos" => env::home_dir().map(|home| home.join("Library/Caches")),
        _ => env::home_dir().map(|home| home.join(".cache")),
    };
    let cache = variable("XDG_CACHE_HOME").or(system);
    Ok(cache
        .context("there is no cache folder. Set XDG_CACHE_HOME to one")?
        .join("ferrokit"))
}

fn variable(name: &str) -> Option<PathBuf> {
    let value = env::var_os(name).filter(|value| !value.is_empty());
    value.map(PathBuf::from)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// Makes a program that tells a version. A child writes it, because a file that this process
    /// has open for writing while another test forks cannot be started.
    fn program(path: PathBuf, version: &str) -> PathBuf {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        let write = r#"printf '#!/bin/sh\necho %s\n' "$1" >"$0" && chmod +x "$0""#;
        let mut shell = Command::new("sh");
        workspace::run(shell.args(["-c", write]).arg(&path).arg(version)).unwrap();
        path
    }

    #[test]
    fn godot_bin_comes_before_path_and_path_before_the_cache() {
        let guard = tempfile::tempdir().unwrap();
        let root = guard.path();
        let path = env::join_paths([root.join("old"), root.join("new")]).unwrap();
        let find = |chosen| find_in(chosen, &path, Some(root)).unwrap();

        program(root.join("old/godot"), "3.6.stable");
        assert_eq!(find(None), None);
        let cached = program(root.join("godot/usr/bin/godot"), "4.6.3.stable");
        assert_eq!(find(None), None, "an unfinished installation");
        std::fs::write(root.join("godot/installed"), "").unwrap();
        assert_eq!(find(None), Some(cached));
        let on_path = program(root.join("new/godot4"), "4.10.dev2");
        assert_eq!(find(None), Some(on_path));
        let chosen = program(root.join("Godot.app/Contents/MacOS/Godot"), "5.0.stable");
        assert_eq!(find(Some(root.join("Godot.app"))), Some(chosen));
    }

    #[test]
    fn unusable_godot_bin_is_explained_and_not_passed_over() {
        let root = tempfile::tempdir().unwrap();
        let at = |name| root.path().join(name);
        for (godot, expected) in [
            (
                program(at("old"), "4.5.1.stable"),
                "is Godot 4.5, and Ferrokit needs 4.6 or newer",
            ),
            (
                program(at("other"), "hello"),
                "does not tell a Godot version",
            ),
            (at("missing"), "could not start"),
        ] {
            let error = find_in(Some(godot), &OsString::new(), None).unwrap_err();
            assert!(format!("{error:#}").contains(expected), "{error:#}");
        }
    }
}
