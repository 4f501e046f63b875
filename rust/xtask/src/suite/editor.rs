//! Runs tests inside a headless editor.

use std::fs;
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use crate::project::{ADDON, Project};
use crate::workspace;

/// The tests that need the editor.
pub const FOLDER: &str = "editor/";

const SETTINGS: &str = r#"
[editor]

run/main_run_args="--headless"

[editor_plugins]

enabled=PackedStringArray("res://addons/ferrokit/plugin.cfg", "res://editor/runner/plugin.cfg")

[ferrokit]

world/solver_iterations=6
"#;

/// A copy of an imported project, since an editor writes to files that other tests are reading.
pub struct Copy {
    project: Project,
    guard: TempDir,
}

impl Copy {
    pub fn of(original: &Project) -> Result<Self> {
        let guard = tempfile::tempdir()?;
        let folder = guard.path().join("project");
        for part in [FOLDER, "harness", ADDON, ".godot"] {
            let (from, to) = (original.folder.join(part), folder.join(part));
            for file in workspace::files_under(&from)? {
                if !file.starts_with("mono/") && !file.ends_with(".cs") {
                    workspace::copy_file(&from.join(&file), &to.join(&file))?;
                }
            }
        }
        let settings = fs::read_to_string(original.folder.join("project.godot"))?;
        fs::write(folder.join("project.godot"), settings + SETTINGS)?;
        let godot = original.godot.clone();
        let project = Project { godot, folder };
        Ok(Self { project, guard })
    }

    /// On Linux it has settings of its own. Elsewhere they move with `user://`.
    pub fn editor(&self) -> Command {
        let mut editor = self.project.windowed();
        editor.args(["--headless", "--editor"]);
        editor.env("XDG_CONFIG_HOME", self.guard.path().join("config"));
        editor
    }
}
