//! `cargo xtask package`.

#[cfg(test)]
mod engine_tests;
mod licences;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::env::consts::{ARCH, OS};
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::library::{self, Library};
use crate::project::ADDON;
use crate::workspace::{self, Build};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Files by their paths inside the addon's folder.
pub type Files = BTreeMap<String, Vec<u8>>;

#[derive(clap::Args)]
pub struct Options {
    /// Pack this library and build none. Repeat it for each platform, such as windows.x86_64=a.dll
    #[arg(long, value_name = "[PLATFORM=]FILE")]
    library: Vec<String>,
}

pub fn run(options: &Options) -> Result<()> {
    let mut libraries = Vec::from_iter(options.library.iter().map(|it| parse_library(it)));
    if libraries.is_empty() {
        library::build(Build::Release)?;
        libraries.push((library::platform(OS, ARCH), Library::Extension.built()));
    }
    let dist = workspace::root().join("dist");
    let file = dist.join(format!("ferrokit-{VERSION}.zip"));
    workspace::replace_file(&file, &archive(&libraries)?)?;
    println!("{}", file.display());
    Ok(())
}

/// Everything that a project gets but the libraries: the addon, its licences and the manual.
pub fn contents() -> Result<Files> {
    let (root, addon) = (workspace::root(), workspace::addon());
    let mut files = Files::new();
    for name in workspace::files_under(&addon)? {
        if !name.starts_with("bin/") {
            files.insert(name.clone(), read(&addon.join(name))?);
        }
    }
    let manual = workspace::files_under(&root.join("docs"))?;
    let manual = manual.iter().map(|name| format!("docs/{name}"));
    for name in manual.chain(["CHANGELOG.md", "LICENSE", "README.md"].map(str::to_owned)) {
        files.insert(name.clone(), read(&root.join(name))?);
    }
    // Godot would import the manual's pictures, and export them with the game.
    files.insert("docs/.gdignore".to_owned(), Vec::new());
    files.insert(licences::FILE.to_owned(), licences::text()?.into_bytes());
    Ok(files)
}

/// Gives a platform and a file. A file alone is for this system.
fn parse_library(argument: &str) -> (String, PathBuf) {
    match argument.split_once('=') {
        Some((platform, file)) if !platform.contains(['/', '\\']) => {
            (platform.to_owned(), file.into())
        }
        _ => (library::platform(OS, ARCH), argument.into()),
    }
}

/// The zip's bytes. They depend on no clock, so the same files give the same zip.
fn archive(libraries: &[(String, PathBuf)]) -> Result<Vec<u8>> {
    let mut files = Files::new();
    for (platform, file) in libraries {
        let earlier = files.insert(library::path_in_addon(platform, file)?, read(file)?);
        ensure!(earlier.is_none(), "two libraries are given for {platform}");
    }
    files.extend(contents()?);

    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        let mode = if name.starts_with("bin/") {
            0o755
        } else {
            0o644
        };
        let options = SimpleFileOptions::default().unix_permissions(mode);
        zip.start_file(format!("{ADDON}/{name}"), options)?;
        zip.write_all(&bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

fn read(file: &Path) -> Result<Vec<u8>> {
    fs::read(file).with_context(|| format!("could not read {}", file.display()))
}
