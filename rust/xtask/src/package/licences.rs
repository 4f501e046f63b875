//! The licences of the crates that are linked into the library.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::workspace;

pub const FILE: &str = "THIRD-PARTY-LICENSES.txt";

/// One for each system. The processor changes none of the licences.
const TARGETS: [&str; 3] = [
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
    "x86_64-unknown-linux-gnu",
];

const INTRODUCTION: &str = "\
Ferrokit's library holds the Rust standard library (MIT OR Apache-2.0) and the crates below, all
unchanged. Ship this file and LICENSE with your game.

Each crate's source code is at the address beside it. The licence files follow the list, each text
once. For a crate that comes without one, the standard text of its licence applies; that of MPL-2.0
is at https://mozilla.org/MPL/2.0/.
";

pub fn text() -> Result<String> {
    let mut tree = workspace::plain_cargo();
    tree.args(["tree", "--locked", "--package", "ferrokit-extension"])
        .args(["--edges", "normal,no-proc-macro", "--prefix", "none"])
        .args(TARGETS.map(|target| format!("--target={target}")));
    let tree = workspace::output(&mut tree)?;
    // The metadata alone also lists crates that only an unused feature would bring in.
    let linked = BTreeSet::from_iter(tree.lines().map(|line| line.trim_end_matches(" (*)")));

    let mut metadata = workspace::plain_cargo();
    metadata.args(["metadata", "--locked", "--format-version", "1"]);
    metadata.args(TARGETS.map(|target| format!("--filter-platform={target}")));
    let metadata: Value = serde_json::from_str(&workspace::output(&mut metadata)?)?;

    let mut text = INTRODUCTION.to_owned();
    let mut users_of_text = BTreeMap::<String, BTreeSet<String>>::new();
    for package in metadata["packages"].as_array().context("no packages")? {
        let field = |name| package[name].as_str().unwrap_or_default();
        let name = format!("{} v{}", field("name"), field("version"));
        // Ferrokit's own crates have no match, since the tree adds their paths.
        if !linked.contains(name.as_str()) {
            continue;
        }
        ensure!(!field("license").is_empty(), "{name} names no licence");
        let (licence, source) = (field("license"), field("repository"));
        text += &format!("\n{name}\n  Licence: {licence}\n  Source: {source}\n");
        for author in package["authors"].as_array().into_iter().flatten() {
            text += &format!("  Author: {}\n", author.as_str().unwrap_or_default());
        }
        for licence in texts_in(&Path::new(field("manifest_path")).with_file_name("."))? {
            let users = users_of_text.entry(licence).or_default();
            users.insert(name.clone());
        }
    }
    let rule = "=".repeat(100);
    for (licence, users) in users_of_text {
        let users = Vec::from_iter(users).join("\n");
        text += &format!("\n{rule}\n{users}\n{rule}\n\n{licence}\n");
    }
    Ok(text)
}

/// The licence files and notices in a crate's folder.
fn texts_in(folder: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let starts = ["copying", "copyright", "licen", "notice", "unlicense"];
        if starts.iter().any(|start| name.starts_with(start)) && entry.path().is_file() {
            let text = String::from_utf8_lossy(&fs::read(entry.path())?).replace("\r\n", "\n");
            texts.push(text.trim_matches('\n').to_owned());
        }
    }
    Ok(texts)
}
