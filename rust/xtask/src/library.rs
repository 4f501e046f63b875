//! Builds the native library and puts it where the `.gdextension` file looks.

use std::collections::BTreeMap;
use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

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
    let place = path_in_addon(&platform(OS, ARCH), library)?;
    workspace::copy_file(library, &addon.join(place))
}

/// The `.gdextension` file's name for a system.
pub fn platform(os: &str, arch: &str) -> String {
    match (os, arch) {
        ("macos", _) => os.to_owned(),
        (_, "aarch64") => format!("{os}.arm64"),
        _ => format!("{os}.{arch}"),
    }
}

/// Where the `.gdextension` file looks for a platform's library. Fails if `library` cannot be that.
pub fn path_in_addon(platform: &str, library: &Path) -> Result<String> {
    let text = fs::read_to_string(workspace::addon().join("ferrokit.gdextension"))?;
    let listed: BTreeMap<&str, &str> = (text.lines())
        .filter_map(|line| line.split_once(" = "))
        .map(|(key, value)| (key, value.trim_matches('"')))
        .filter(|(_, path)| path.starts_with("bin/"))
        .collect();
    let place = listed.get(platform).with_context(|| {
        let known = Vec::from_iter(listed.keys().copied()).join(", ");
        format!("{platform} is not one of the addon's platforms, which are {known}")
    })?;
    let extension = Path::new(place).extension();
    ensure!(
        library.extension() == extension,
        "{} is not a .{} library",
        library.display(),
        extension.unwrap_or_default().display()
    );
    Ok((*place).to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The last digits of these differ between systems, so a step that called one would too.
    #[test]
    #[cfg(target_os = "linux")]
    #[ignore = "it needs the built library"]
    fn library_imports_and_exports_no_function_of_the_maths_library() {
        const INEXACT: &str = "sin cos tan sincos asin acos atan atan2 sinh cosh tanh asinh acosh \
            atanh exp exp2 exp10 expm1 log log2 log10 log1p pow cbrt hypot erf erfc lgamma tgamma";
        build(Build::Checked).unwrap();
        let mut nm = std::process::Command::new("nm");
        nm.args(["--dynamic", "--format=just-symbols"]);
        let listing = nm.arg(Library::Extension.built()).output().unwrap().stdout;
        let listing = String::from_utf8(listing).unwrap();
        let names: Vec<_> = (listing.lines().filter_map(|it| it.split('@').next())).collect();
        assert!(names.contains(&"memcpy"), "nm listed {names:?}");
        let is_inexact = |name: &&&str| {
            (INEXACT.split_whitespace()).any(|it| matches!(name.strip_prefix(it), Some("" | "f")))
        };
        let found: Vec<_> = names.iter().filter(is_inexact).collect();
        assert!(found.is_empty(), "add {found:?} to rust/world/src/maths.rs");
    }

    #[test]
    fn each_system_has_a_place_in_the_gdextension_file() {
        for (os, arch, expected) in [
            ("linux", "x86_64", "bin/libferrokit.linux.x86_64.so"),
            ("linux", "aarch64", "bin/libferrokit.linux.arm64.so"),
            ("windows", "x86_64", "bin/ferrokit.windows.x86_64.dll"),
            ("windows", "aarch64", "bin/ferrokit.windows.arm64.dll"),
            ("macos", "x86_64", "bin/libferrokit.macos.dylib"),
            ("macos", "aarch64", "bin/libferrokit.macos.dylib"),
        ] {
            let place = path_in_addon(&platform(os, arch), Path::new(expected));
            assert_eq!(place.unwrap(), expected);
        }
    }
}
