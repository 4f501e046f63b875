//! Exports a project with the release template, which gives the game that players get.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::library::{self, Library};
use crate::project::Project;
use crate::{engine, session, workspace};

pub const HOW_TO_GET: &str = "On Linux, set GODOT_TEMPLATE to a release template";

const PROGRAM: &str = "game";

/// What an export holds besides the project's resources, as an export preset spells it.
#[derive(Clone, Copy, Default)]
pub struct Preset {
    pub include: &'static str,
    pub exclude: &'static str,
    pub features: &'static str,
}

/// An exported game in a temporary folder.
pub struct Export(TempDir);

impl Export {
    /// Gives `None`, and says what is left out, when there is no template.
    pub fn or_skip(project: &Project, preset: Preset, what: &str) -> Result<Option<Self>> {
        if engine::release_template(&project.godot).is_none() {
            eprintln!("note: skipped {what}, since there is no template. {HOW_TO_GET}.");
            return Ok(None);
        }
        Self::of(project, preset).map(Some)
    }

    /// Replaces the project's export presets, and fails on any complaint from the editor.
    pub fn of(project: &Project, preset: Preset) -> Result<Self> {
        let template = engine::release_template(&project.godot).context(HOW_TO_GET)?;
        workspace::announce(format_args!("Exporting {}", project.folder.display()));
        let presets = project.folder.join("export_presets.cfg");
        workspace::replace_file(&presets, preset.text(&template).as_bytes())?;

        let export = Self(tempfile::tempdir()?);
        let mut editor = project.windowed();
        editor.args(["--headless", "--export-release", "Linux"]);
        editor.arg(export.program());
        let exported = session::run_cleanly(editor, Duration::from_secs(600));
        fs::remove_file(presets)?;
        exported.context("Godot could not export the project")?;
        Ok(export)
    }

    /// Swaps the game's library for another.
    pub fn place(&self, library: Library) -> Result<()> {
        let built = library.built();
        let place = library::path_in_addon(&library::platform(OS, ARCH), &built)?;
        let name = Path::new(&place).file_name().unwrap_or_default();
        workspace::copy_file(&built, &self.0.path().join(name))
    }

    /// Like [`Project::headless`].
    pub fn headless(&self) -> Command {
        let mut command = Command::new(self.program());
        command.args(["--headless", "--fixed-fps", "60"]);
        command
    }

    fn program(&self) -> PathBuf {
        self.0.path().join(PROGRAM)
    }
}

impl Preset {
    fn text(self, template: &Path) -> String {
        let Self {
            include,
            exclude,
            features,
        } = self;
        let architecture = ARCH.replace("aarch64", "arm64");
        format!(
            r#"[preset.0]

name="Linux"
platform="Linux"
runnable=true
custom_features="{features}"
export_filter="all_resources"
include_filter="{include}"
exclude_filter="{exclude}"

[preset.0.options]

custom_template/release={template:?}
binary_format/architecture="{architecture}"
"#
        )
    }
}
