//! Debian's build of Godot, unpacked into the cache by `rust/xtask/engine/install-godot`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use crate::workspace;

/// Whether the script can work here. It needs root only to install `patchelf`.
pub fn is_available() -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let has = |program| !super::programs_on(&path, &[program]).is_empty();
    let is_root = || {
        let id = Command::new("id").arg("-u").output();
        id.is_ok_and(|id| id.stdout.trim_ascii() == b"0")
    };
    Path::new("/usr/share/keyrings/debian-archive-keyring.gpg").exists()
        && has("apt-get")
        && (has("patchelf") || is_root())
}

pub fn installed(cache: &Path) -> Option<PathBuf> {
    let prefix = cache.join("godot");
    let is_complete = prefix.join("installed").exists();
    is_complete.then(|| prefix.join("usr/bin/godot"))
}

pub fn install(cache: &Path) -> Result<PathBuf> {
    let script = workspace::root().join("rust/xtask/engine/install-godot");
    let mut bash = Command::new("bash");
    bash.arg(script).arg(cache.join("godot"));
    workspace::run(bash.stdout(Stdio::null()))?;
    installed(cache).context("the installation is incomplete")
}
