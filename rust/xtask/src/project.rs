//! Readies a Godot project for a run.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::engine::Dotnet;
use crate::workspace;

/// Where the addon sits in a project.
pub const ADDON: &str = "addons/ferrokit";

/// A Godot project, and the engine that runs it.
pub struct Project {
    pub godot: PathBuf,
    pub folder: PathBuf,
}

impl Project {
    pub fn in_checkout(godot: &Path, name: &str) -> Self {
        Self {
            godot: godot.to_owned(),
            folder: workspace::root().join(name),
        }
    }

    /// Links the project to the checkout's addon, and imports it.
    pub fn prepare(&self) -> Result<()> {
        let link = self.folder.join("addons").join("ferrokit");
        if !link.exists() {
            fs::create_dir_all(self.folder.join("addons"))?;
            link_to_addon(&link).with_context(|| format!("could not link {}", link.display()))?;
        }
        list_extension(&self.folder)?;
        self.import_if_changed()
    }

    pub fn windowed(&self) -> Command {
        let mut command = Command::new(&self.godot);
        command.arg("--path").arg(&self.folder);
        command
    }

    /// A run without a window, whose frames are 1/60 s long and pass as fast as they compute.
    pub fn headless(&self) -> Command {
        let mut command = self.windowed();
        command.args(["--headless", "--fixed-fps", "60"]);
        command
    }

    /// Like [`headless`](Self::headless), with the engine that runs C#.
    pub fn headless_in(&self, dotnet: &Dotnet) -> Command {
        let mut command = Command::new(&dotnet.godot);
        dotnet.configure(command.args(self.headless().get_args()));
        command
    }

    pub fn import(&self) -> Result<()> {
        let output = self.headless().arg("--import").output()?;
        let log = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "Godot could not import the project:\n{log}"
        );
        Ok(())
    }

    fn import_if_changed(&self) -> Result<()> {
        let stamp_file = self.folder.join(".godot").join("xtask_import_stamp");
        if fs::read_to_string(&stamp_file).is_ok_and(|old| Some(old) == self.stamp().ok()) {
            return Ok(());
        }
        workspace::announce(format_args!("Importing {}", self.folder.display()));
        self.import()?;
        Ok(fs::write(stamp_file, self.stamp()?)?)
    }

    /// A text that changes whenever an import would record something new.
    fn stamp(&self) -> Result<String> {
        let mut stamp = format!("{}\n", self.godot.display());
        for folder in [&self.folder, &workspace::addon()] {
            for name in workspace::files_under(folder)? {
                let file = folder.join(&name);
                let recorded = match name.rsplit('.').next() {
                    Some("gd") => fs::read_to_string(&file)?
                        .lines()
                        .filter(|line| line.contains("class_name") || line.starts_with("extends"))
                        .collect(),
                    Some("so" | "dll" | "dylib" | "cs") => continue,
                    _ => format!("{:?}", file.metadata()?.modified()?),
                };
                stamp += &format!("{name} {recorded}\n");
            }
        }
        Ok(stamp)
    }
}

/// Adds Ferrokit to the extensions that a project loads at start-up.
///
/// Without that, a game cannot run before the editor has seen the project, and the first import
/// loads the extension late and crashes on exit.
pub fn list_extension(project: &Path) -> Result<()> {
    let file = project.join(".godot").join("extension_list.cfg");
    let ours = format!("res://{ADDON}/ferrokit.gdextension");
    let old = fs::read_to_string(&file).unwrap_or_default();
    let mut listed: Vec<&str> = old.lines().collect();
    if !listed.contains(&ours.as_str()) {
        listed.push(&ours);
    }
    workspace::replace_file(&file, (listed.join("\n") + "\n").as_bytes())
}

#[cfg(unix)]
fn link_to_addon(link: &Path) -> Result<()> {
    Ok(std::os::unix::fs::symlink("../../addons/ferrokit", link)?)
}

/// Makes a junction, which unlike a symbolic link needs no privilege.
#[cfg(windows)]
fn link_to_addon(link: &Path) -> Result<()> {
    // A junction holds an absolute path, so a checkout that was moved has a broken one.
    if link.symlink_metadata().is_ok() {
        fs::remove_dir(link)?;
    }
    let mut mklink = Command::new("cmd");
    mklink.args(["/C", "mklink", "/J"]).arg(link);
    workspace::run(mklink.arg(workspace::addon()))
}

#[cfg(test)]
impl Project {
    /// A project in a temporary folder, which lasts as long as the guard.
    pub fn temporary(files: &[(&str, &str)]) -> (Self, tempfile::TempDir) {
        let guard = tempfile::Builder::new()
            .prefix("my game ")
            .tempdir()
            .unwrap();
        for (name, text) in files {
            workspace::replace_file(&guard.path().join(name), text.as_bytes()).unwrap();
        }
        let project = Self {
            godot: crate::engine::find().unwrap().expect("a Godot"),
            folder: guard.path().to_owned(),
        };
        (project, guard)
    }
}
