//! Builds the native library and puts it where the `.gdextension` file looks.

use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS};
use std::fs;

use anyhow::{Context, Result};

use crate::workspace::{self, Build};

/// The libraries that can serve as the addon's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Library {
    /// Ferrokit alone.
    Extension,
    /// Ferrokit with a game's own Rust code.
    ExampleGame,
}

pub fn build(build: Build) -> Result<()> {
    workspace::run(&mut workspace::cargo("build", build))
}

/// Copies a built library into the addon.
pub fn place(library: Library) -> Result<()> {
    let name = match library {
        Library::Extension => "ferrokit_extension",
        Library::ExampleGame => "example_game",
    };
    let built = workspace::artifacts().join(format!("{DLL_PREFIX}{name}{DLL_SUFFIX}"));
    let platform = match (OS, ARCH) {
        ("macos", _) => OS.to_owned(),
        (_, "aarch64") => format!("{OS}.arm64"),
        _ => format!("{OS}.{ARCH}"),
    };
    let bin = workspace::addon().join("bin");
    fs::create_dir_all(&bin)?;
    // Writing over a library in place would crash an editor that has it open.
    let staged = bin.join("staged");
    fs::copy(&built, &staged).with_context(|| format!("could not copy {}", built.display()))?;
    fs::rename(
        staged,
        bin.join(format!("{DLL_PREFIX}ferrokit.{platform}{DLL_SUFFIX}")),
    )?;
    Ok(())
}
