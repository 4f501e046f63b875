//! Readies one of the checkout's own Godot projects for a run.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::workspace;

/// A Godot project in the checkout, linked to the addon and imported.
pub struct Project {
    godot: PathBuf,
    pub folder: PathBuf,
}

impl Project {
    pub fn prepare(godot: &Path, name: &str) -> Result<Self> {
        let project = Self {
            godot: godot.to_owned(),
            folder: workspace::root().join(name),
        };
        let link = project.folder.join("addons").join("ferrokit");
        if !link.exists() {
            fs::create_dir_all(project.folder.join("addons"))?;
            std::os::unix::fs::symlink("../../addons/ferrokit", link)?;
        }
        // Without this list the first import loads the extension late, and crashes on exit.
        fs::create_dir_all(project.folder.join(".godot"))?;
        fs::write(
            project.folder.join(".godot").join("extension_list.cfg"),
            "res://addons/ferrokit/ferrokit.gdextension\n",
        )?;
        project.import()?;
        Ok(project)
    }

    /// A run without a window, whose frames are 1/60 s long and pass as fast as they compute.
    pub fn headless(&self) -> Command {
        let mut command = Command::new(&self.godot);
        command
            .args(["--headless", "--fixed-fps", "60", "--path"])
            .arg(&self.folder);
        command
    }

    /// Imports the project, unless no file was added or changed that the import would record.
    fn import(&self) -> Result<()> {
        let stamp_file = self.folder.join(".godot").join("xtask_import_stamp");
        if fs::read_to_string(&stamp_file).is_ok_and(|old| Some(old) == self.stamp().ok()) {
            return Ok(());
        }
        let output = self.headless().arg("--import").output()?;
        let log = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "Godot could not import the project:\n{log}"
        );
        Ok(fs::write(stamp_file, self.stamp()?)?)
    }

    fn stamp(&self) -> Result<String> {
        let mut stamp = String::new();
        for file in files_under(&self.folder)? {
            let recorded = match file.extension().and_then(|extension| extension.to_str()) {
                Some("gd") => fs::read_to_string(&file)?
                    .lines()
                    .filter(|line| line.starts_with("class_name") || line.starts_with("extends"))
                    .collect(),
                Some("so" | "dll" | "dylib") => continue,
                _ => format!("{:?}", file.metadata()?.modified()?),
            };
            stamp += &format!("{} {recorded}\n", file.display());
        }
        Ok(stamp)
    }
}

/// Every file under a folder, sorted, without the hidden ones.
pub fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        } else if path.is_dir() {
            files.extend(files_under(&path)?);
        } else {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}
