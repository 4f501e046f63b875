//! `cargo xtask install`.

#[cfg(test)]
mod engine_tests;
mod settings;
mod stale;
#[cfg(test)]
mod tests;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::library::{self, Library};
use crate::package;
use crate::project::{self, ADDON};
use crate::workspace::{self, Build};
use settings::Settings;

/// `addons/ferrokit/plugin.gd` has the same list.
const AUTOLOADS: [&str; 5] = ["Coroutines", "Pools", "Saves", "Scenes", "Sounds"];

#[derive(clap::Args)]
pub struct Options {
    /// The folder that holds the game's project.godot
    project_dir: PathBuf,
    /// Install this library, built from your own crate on top of Ferrokit, in place of the addon's
    #[arg(long, value_name = "FILE")]
    library: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    let project = match &options.project_dir {
        file if file.ends_with("project.godot") => file.with_file_name("."),
        folder => folder.clone(),
    };
    // A wrong folder is reported before the long build.
    read_settings(&project)?;
    let library = match &options.library {
        Some(library) => library.clone(),
        None => library::build(Build::Release).map(|()| Library::Extension.built())?,
    };
    for name in install(&project, &library)? {
        eprintln!(
            "warning: the project has its own {name}, so Ferrokit's was left out. To use it, add \
             res://{ADDON}/{} as an autoload under another name.",
            autoload_script(name)
        );
    }
    println!(
        "Ferrokit is installed in {}. If the project is open in Godot, reload it.",
        project.display()
    );
    Ok(())
}

/// Gives the autoloads that were left out because their names are taken.
pub fn install(project: &Path, library: &Path) -> Result<Vec<&'static str>> {
    let mut settings = read_settings(project)?;
    let left_out = enable(&mut settings, &script_classes(project)?)?;

    let (contents, addon) = (package::contents()?, project.join(ADDON));
    library::copy_into(library, &addon)?;
    for (name, bytes) in &contents {
        workspace::replace_file(&addon.join(name), bytes)?;
    }
    for name in stale::set_aside(project, &contents)? {
        let place = stale::SET_ASIDE;
        eprintln!("note: moved {name} to {place}, since this version of the addon lacks it.");
    }
    project::list_extension(project)?;
    // Last, so that the project never names files that a failed copy left out.
    workspace::replace_file(&project.join("project.godot"), settings.text().as_bytes())?;
    Ok(left_out)
}

fn read_settings(project: &Path) -> Result<Settings> {
    let file = project.join("project.godot");
    ensure!(
        file.is_file(),
        "{} holds no project.godot. Give the folder of a Godot project",
        project.display()
    );
    let settings = fs::read_to_string(&file)
        .map_err(Into::into)
        .and_then(Settings::parse)
        .with_context(|| format!("could not read {}", file.display()))?;
    let version = settings.get("", "config_version");
    ensure!(
        !matches!(version, Some("3" | "4")),
        "{} is a Godot 3 project. Convert it to Godot 4 first",
        project.display()
    );
    Ok(settings)
}

/// Enables the plugin and adds the autoloads, but for those whose names are taken, which it gives.
fn enable(settings: &mut Settings, classes: &[String]) -> Result<Vec<&'static str>> {
    let (mut added, mut left_out) = (Vec::new(), Vec::new());
    for name in AUTOLOADS {
        let script = autoload_script(name);
        let path = format!("res://{ADDON}/{script}");
        // The editor rewrites an autoload's path as a UID.
        let uid = fs::read_to_string(workspace::addon().join(script + ".uid"))?;
        match settings.get("autoload", name) {
            Some(old) if [&path, uid.trim()].contains(&old.trim_matches(['"', '*'])) => {}
            None if !classes.iter().any(|class| class == name) => {
                added.push(format!("{name}=\"*{path}\""));
            }
            _ => left_out.push(name),
        }
    }
    // Before the game's own autoloads, which can then use ours in `_ready`.
    settings.prepend("autoload", &added)?;
    let plugin = format!("res://{ADDON}/plugin.cfg");
    settings.add_to_list("editor_plugins", "enabled", &plugin)?;
    Ok(left_out)
}

fn autoload_script(name: &str) -> String {
    format!("autoloads/{}.gd", name.to_lowercase())
}

/// The project's `class_name`s. An autoload of the same name would stop that script from compiling.
fn script_classes(project: &Path) -> Result<Vec<String>> {
    let mut classes = Vec::new();
    for file in workspace::files_under(project)? {
        if file.ends_with(".gd") {
            let script = fs::read(project.join(file))?;
            classes.extend(
                String::from_utf8_lossy(&script)
                    .lines()
                    .find_map(class_name),
            );
        }
    }
    Ok(classes)
}

fn class_name(line: &str) -> Option<String> {
    let code = line.trim_start_matches('\u{feff}').split('#').next()?;
    let mut words = code.split_whitespace();
    words.find(|word| *word == "class_name")?;
    words.next().map(str::to_owned)
}
