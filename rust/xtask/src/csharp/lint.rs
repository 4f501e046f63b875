//! The C# checks of `cargo xtask lint`.

use std::fs;

use anyhow::Result;

use super::manual;
use crate::engine::{self, Dotnet};
use crate::project::{ADDON, Project};
use crate::workspace;

/// What the Godot editor writes for a new C# project.
pub(super) const NEW_PROJECT: &str = r#"<Project Sdk="Godot.NET.Sdk/4.6.3">
  <PropertyGroup>
    <TargetFramework>net8.0</TargetFramework>
    <EnableDynamicLoading>true</EnableDynamicLoading>
  </PropertyGroup>
</Project>
"#;

/// A game's global class hides what a `using` at the top of one of the addon's files brings in.
const LIKELY_NAMES: &str = "class Bridge; class Cell; class Column; class Contact; class Entities; \
    class Found; class Handle; class Hit; class Hooks; class Origin; class Search; class Table;";

pub fn run() -> Result<()> {
    let Some(dotnet) = Dotnet::find_or_skip("the C# checks")? else {
        return Ok(());
    };
    // The test project treats warnings as errors, with nullable references and XML docs on.
    let tests = Project::in_checkout(&engine::get()?, "tests");
    super::prepare(&dotnet, &tests)?;
    compile_in_a_new_project(&dotnet)?;
    let format = ["format", "whitespace", "--folder", "--verify-no-changes"];
    let folders = ["--include", "addons/", "godot-project/examples/", "tests/"];
    let mut sdk = dotnet.sdk(&workspace::root());
    sdk.args(format).args(folders);
    workspace::run(sdk.args(["--exclude", "tests/addons/", "tests/.godot/"]))
}

/// Compiles the addon and the manual's examples as an exported game would.
fn compile_in_a_new_project(dotnet: &Dotnet) -> Result<()> {
    let guard = tempfile::tempdir()?;
    let (project, root) = (guard.path(), workspace::root());
    fs::write(project.join("Game.csproj"), NEW_PROJECT)?;
    fs::write(project.join("Names.cs"), LIKELY_NAMES)?;
    for file in workspace::files_under(&workspace::addon())? {
        if file.ends_with(".cs") {
            let copy = project.join(ADDON).join(&file);
            workspace::copy_file(&workspace::addon().join(&file), &copy)?;
        }
    }
    let pages = workspace::files_under(&root.join("docs"))?.into_iter();
    let pages = pages.map(|page| format!("docs/{page}"));
    for (index, page) in pages.chain(["README.md".to_owned()]).enumerate() {
        let file = root.join(&page);
        // This page's examples are tests, which need the harness.
        if page.ends_with(".md") && page != "docs/development.md" && file.exists() {
            let source = manual::source(index, &page, &fs::read_to_string(file)?);
            fs::write(project.join(format!("Manual{index}.cs")), source)?;
        }
    }
    let strictly = ["--configuration", "ExportRelease", "-warnaserror"];
    super::build(dotnet, project, &strictly)
}
