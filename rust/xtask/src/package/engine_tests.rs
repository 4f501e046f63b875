//! The zip, used outside the checkout as the tutorial tells a new user to.

use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;
use zip::ZipArchive;

use super::*;
use crate::export::{Export, Preset};
use crate::manual::Page;
use crate::project::Project;
use crate::session::{self, Output};

const PATIENCE: Duration = Duration::from_secs(180);

const SETTINGS: &str = r#"config_version=5

[editor_plugins]

enabled=PackedStringArray("res://addons/driver/plugin.cfg")
"#;

const DRIVER_PLUGIN: &str =
    "[plugin]\nname=\"\"\ndescription=\"\"\nauthor=\"\"\nversion=\"\"\nscript=\"driver.gd\"";

/// Unzips the addon into a new project, enables it in the editor, and adds the tutorial's files.
fn tutorial_game() -> (Project, TempDir) {
    let driver = include_str!("../../scripts/enable_plugin.gd");
    let (project, guard) = Project::temporary(&[
        ("project.godot", SETTINGS),
        ("addons/driver/plugin.cfg", DRIVER_PLUGIN),
        ("addons/driver/driver.gd", driver),
        ("player.gd", include_str!("../../scripts/play_tutorial.gd")),
    ]);
    let zip = archive(&[(library::platform(OS, ARCH), Library::Extension.built())]);
    let mut zip = ZipArchive::new(Cursor::new(zip.unwrap())).unwrap();
    zip.extract(&project.folder).unwrap();
    let mut editor = project.windowed();
    editor.args(["--headless", "--editor"]);
    session::run_cleanly(editor, PATIENCE).unwrap();

    for block in Page::read("docs/tutorial.md").code_blocks() {
        if let Some(name) = &block.meta {
            fs::write(project.folder.join(name), &block.value).unwrap();
        }
    }
    (project, guard)
}

fn assert_plays_through(game: Command, build: &str) {
    let mut output = Output::default();
    let ending = session::run(game, PATIENCE, |line| output.push(line));
    let expected = format!("Played in {build}: scored, reused popups, saved, restarted");
    assert_eq!(ending.unwrap(), None, "{}", output.quoted());
    assert!(!output.has_complaint, "{}", output.quoted());
    assert!(output.lines.contains(&expected), "{}", output.quoted());
}

#[test]
#[ignore = "needs Godot and the built library"]
fn tutorials_game_plays_with_the_addon_from_the_zip() {
    let (project, _guard) = tutorial_game();
    assert_plays_through(project.headless(), "the editor's build");
}

#[test]
#[ignore = "needs Godot, its release template and the built library"]
fn exported_game_plays_with_no_warning() {
    let (project, guard) = tutorial_game();
    let preset = Preset {
        exclude: "addons/driver/*",
        ..Preset::default()
    };
    let export = Export::of(&project, preset).unwrap();
    // Nothing that the game needs may have stayed behind.
    drop(guard);
    assert_plays_through(export.headless(), "a release build");
}
