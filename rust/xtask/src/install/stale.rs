//! Clears the addon's folder of the files that this version does not have.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::package::Files;
use crate::project::ADDON;
use crate::workspace;

/// Where they go, in the project. Godot and the C# compiler pass over it, and a file that a user
/// put into the addon's folder is not lost.
pub const SET_ASIDE: &str = ".godot/ferrokit_removed";

/// Gives their paths. The libraries stay, since each comes from a build of its own.
pub fn set_aside(project: &Path, current: &Files) -> Result<Vec<String>> {
    let addon = project.join(ADDON);
    let mut stale = workspace::files_under(&addon)?;
    stale.retain(|name| {
        // The editor writes these beside a file.
        let subject = name.strip_suffix(".uid").or(name.strip_suffix(".import"));
        let is_current = |name: &str| current.contains_key(name);
        !(name.starts_with("bin/") || is_current(name) || subject.is_some_and(is_current))
    });
    for name in &stale {
        let file = addon.join(name);
        workspace::copy_file(&file, &project.join(SET_ASIDE).join(name))?;
        fs::remove_file(&file).with_context(|| format!("could not remove {}", file.display()))?;
        // Only an empty folder can be removed, so this ends at the first that is not.
        let mut folders = file.ancestors().skip(1);
        folders.try_for_each(fs::remove_dir).ok();
    }
    Ok(stale)
}
