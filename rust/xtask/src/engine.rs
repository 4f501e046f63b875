//! Finds a Godot.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use crate::workspace;

pub fn find() -> Result<PathBuf> {
    if let Some(path) = std::env::var_os("GODOT_BIN") {
        return Ok(path.into());
    }
    let script = workspace::root().join("rust/xtask/engine/install-godot");
    let output = Command::new("bash")
        .arg(script)
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "could not install Godot");
    Ok(String::from_utf8(output.stdout)?.trim().into())
}
