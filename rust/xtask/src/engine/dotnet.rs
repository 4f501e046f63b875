//! Finds a Godot .NET: `GODOT_DOTNET_BIN`, then the one that `cargo xtask setup dotnet` builds.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::{cache, debian, usable, variable};
use crate::workspace;

pub const HOW_TO_GET: &str = "Set GODOT_DOTNET_BIN to the .NET build of Godot, or on Debian run \
                              `cargo xtask setup dotnet`";

/// A Godot that runs C#, and the SDK that goes with it.
pub struct Dotnet {
    pub godot: PathBuf,
    /// The `dotnet` program.
    sdk: PathBuf,
    variables: Vec<(&'static str, OsString)>,
}

impl Dotnet {
    pub fn find() -> Result<Option<Self>> {
        if let Some(chosen) = variable("GODOT_DOTNET_BIN") {
            let found = Self::at(&super::in_bundle(chosen));
            return found.map(Some).context("GODOT_DOTNET_BIN cannot be used");
        }
        let built = cache().ok().map(|cache| prefix(&cache));
        let built = built.filter(|prefix| is_built(prefix));
        built.map(|at| Self::at(&at.join("godot"))).transpose()
    }

    /// Like [`find`](Self::find), and says what is left out when there is none.
    pub fn find_or_skip(what: &str) -> Result<Option<Self>> {
        let found = Self::find()?;
        if found.is_none() {
            eprintln!("note: skipped {what}, since there is no Godot .NET. {HOW_TO_GET}.");
        }
        Ok(found)
    }

    /// Builds one in the cache if the machine has none.
    pub fn get() -> Result<Self> {
        if let Some(found) = Self::find()? {
            return Ok(found);
        }
        ensure!(
            debian::is_available(),
            "Godot .NET can be built only on Debian, as root. Install it and the .NET 8 SDK \
             yourself, and set GODOT_DOTNET_BIN to its path"
        );
        workspace::announce("Building Godot .NET. This takes about 20 minutes, once");
        let script = workspace::root().join("rust/xtask/engine/build-godot-dotnet");
        let mut bash = Command::new("bash");
        bash.arg(script).arg(prefix(&cache()?));
        workspace::run(bash.stdout(Stdio::null()))?;
        Self::find()?.context("the build is incomplete")
    }

    fn at(godot: &Path) -> Result<Self> {
        let godot = usable(godot)?;
        let mut tell = Command::new(&godot);
        let version = tell.args(["--headless", "--version"]).output()?.stdout;
        ensure!(
            String::from_utf8_lossy(&version).contains(".mono"),
            "{} is not the .NET build of Godot",
            godot.display()
        );
        let mut sdk = PathBuf::from("dotnet");
        let mut variables = vec![
            ("DOTNET_CLI_TELEMETRY_OPTOUT", "1".into()),
            ("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "1".into()),
            ("DOTNET_NOLOGO", "1".into()),
            // For the setting in `tests/project.godot` that turns 3D physics off.
            ("GODOT_EDITOR_CUSTOM_FEATURES", "csharp_suite".into()),
        ];
        if let Some(prefix) = godot.parent().filter(|folder| is_built(folder)) {
            let root = prefix.join("sdk/lib/dotnet");
            let path = env::var_os("PATH").unwrap_or_default();
            let path = std::iter::once(root.clone()).chain(env::split_paths(&path));
            sdk = root.join("dotnet");
            variables.extend([
                ("PATH", env::join_paths(path)?),
                ("DOTNET_ROOT", root.into()),
                // It names the local NuGet feed.
                ("DOTNET_CLI_HOME", prefix.join("home").into()),
            ]);
        }
        Ok(Self {
            godot,
            sdk,
            variables,
        })
    }

    /// The `dotnet` program, in `folder`.
    pub fn sdk(&self, folder: &Path) -> Command {
        let mut command = Command::new(&self.sdk);
        self.configure(command.current_dir(folder));
        command
    }

    /// Gives a command what this engine and its SDK need in their environment.
    pub fn configure(&self, command: &mut Command) {
        command.envs(self.variables.iter().cloned());
    }
}

fn prefix(cache: &Path) -> PathBuf {
    cache.join("godot-dotnet")
}

/// The script writes `env` last.
fn is_built(prefix: &Path) -> bool {
    prefix.join("env").is_file() && prefix.join("sdk").is_dir()
}
