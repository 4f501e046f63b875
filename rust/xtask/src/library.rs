//! Builds the native library and puts it where the `.gdextension` file looks.

use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::workspace::{self, Build};

/// The libraries that can serve as the addon's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Library {
    /// Ferrokit alone.
    Extension,
    /// Ferrokit with a game's own Rust code.
    ExampleGame,
}

impl Library {
    /// The library that the test, benchmark or example at this path runs with.
    pub fn for_path(path: &str) -> Self {
        if path.contains("example_game") {
            Self::ExampleGame
        } else {
            Self::Extension
        }
    }

    /// Where cargo leaves it.
    pub fn built(self) -> PathBuf {
        let name = match self {
            Self::Extension => "ferrokit_extension",
            Self::ExampleGame => "example_game",
        };
        workspace::artifacts().join(format!("{DLL_PREFIX}{name}{DLL_SUFFIX}"))
    }
}

pub fn build(build: Build) -> Result<()> {
    if Library::Extension.built().exists() {
        workspace::announce("Building the extension");
    } else {
        workspace::announce("Building the extension. The first build takes several minutes");
    }
    workspace::run(&mut workspace::cargo("build", build))
}

/// Copies a built library into the checkout's addon.
pub fn place(library: Library) -> Result<()> {
    copy_into(&library.built(), &workspace::addon())
}

/// Copies a library into an addon folder, as the one for this system.
pub fn copy_into(library: &Path, addon: &Path) -> Result<()> {
    workspace::copy_file(library, &addon.join(path_in_addon(OS, ARCH)))
}

fn path_in_addon(os: &str, arch: &str) -> String {
    let arch = if arch == "aarch64" { "arm64" } else { arch };
    match os {
        "macos" => "bin/libferrokit.macos.dylib".to_owned(),
        "windows" => format!("bin/ferrokit.windows.{arch}.dll"),
        _ => format!("bin/libferrokit.{os}.{arch}.so"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_gets_the_name_that_the_gdextension_file_lists() {
        let listed = std::fs::read_to_string(workspace::addon().join("ferrokit.gdextension"));
        let listed = listed.unwrap();
        for (os, arch, key) in [
            ("linux", "x86_64", "linux.x86_64"),
            ("linux", "aarch64", "linux.arm64"),
            ("windows", "x86_64", "windows.x86_64"),
            ("windows", "aarch64", "windows.arm64"),
            ("macos", "x86_64", "macos"),
            ("macos", "aarch64", "macos"),
        ] {
            let line = format!("{key} = \"{}\"", path_in_addon(os, arch));
            assert!(listed.contains(&line), "{line}");
        }
    }
}
