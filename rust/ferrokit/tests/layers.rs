//! Keeps `src/world` in layers, each of which uses only those below it.

use std::fs;
use std::path::{Path, PathBuf};

/// The modules of `world` that are not in the top layer, from the bottom up.
const LOWER_LAYERS: [&str; 2] = ["classdb", "hosting"];

fn world() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src/world")
}

/// Each file below a folder with its code, which is without comments and unit tests.
fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let read = |path: PathBuf| {
        if path.is_dir() {
            return sources(&path);
        }
        let text = fs::read_to_string(&path).unwrap();
        let lines = text.lines().map(str::trim);
        let code = lines
            .take_while(|line| *line != "#[cfg(test)]")
            .filter(|line| !line.starts_with("//"));
        vec![(path, code.collect::<Vec<_>>().join(" "))]
    };
    let entries = fs::read_dir(folder).unwrap();
    entries.flat_map(|it| read(it.unwrap().path())).collect()
}

/// The items of `world` that code names, given how many modules below `world` it lies. A group in
/// braces or a glob comes out as an empty name.
fn items_of_world(code: &str, depth: usize) -> Vec<&str> {
    let is_in_path = |it: char| it.is_alphanumeric() || matches!(it, '_' | ':');
    let up = "super::".repeat(depth);
    code.split(|it| !is_in_path(it))
        .filter_map(|path| match path {
            "crate::" | "crate::world" => Some(""),
            _ => (path.strip_prefix("crate::world::")).or_else(|| path.strip_prefix(&up)),
        })
        .filter_map(|rest| rest.split("::").next())
        .collect()
}

#[test]
fn every_spelling_of_a_path_into_world_is_found() {
    let code = "use crate::world::node::A; use super::super::query::{B}; use super::sibling::C;
        use crate::world::{D}; use crate::runtime::E; fn f() { crate::world::KitQuery::new(); }";
    assert_eq!(items_of_world(code, 2), ["node", "query", "", "KitQuery"]);
}

#[test]
fn no_layer_names_one_above_it() {
    for (level, layer) in LOWER_LAYERS.iter().enumerate() {
        for (path, code) in sources(&world().join(layer)) {
            let file = path.strip_prefix(world()).unwrap();
            let depth = file.components().count() - usize::from(file.ends_with("mod.rs"));
            for item in items_of_world(&code, depth) {
                assert!(
                    LOWER_LAYERS[..=level].contains(&item),
                    "{} names `world::{item}`, which is not in its layer or below",
                    file.display()
                );
            }
        }
    }
}

#[test]
fn host_is_implemented_in_two_files() {
    let mut files = sources(&world());
    files.retain(|(_, code)| code.contains("impl Host {"));
    let mut names: Vec<_> = files.iter().filter_map(|it| it.0.file_name()).collect();
    names.sort();
    assert_eq!(names, ["host.rs", "lifecycle.rs"]);
}
