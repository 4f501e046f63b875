//! The installed addon and its plugin, in a real Godot.

use std::time::Duration;

use super::*;
use crate::project::Project;
use crate::session;

const PATIENCE: Duration = Duration::from_secs(120);

const SETTINGS: &str = r#"config_version=5

[application]

run/main_scene="res://main.tscn"

[autoload]

Saves="*res://my_saves.gd"
"#;

const MY_SAVES: &str = r#"extends Node
func _ready():
	print("autoloads: ", " ".join(get_parent().get_children().map(func(node): return node.name)))
	print("extensions: ", GDExtensionManager.get_loaded_extensions().size())
	get_tree().quit()
"#;

/// An editor plugin that switches Ferrokit's off and on, as the checkbox in the settings does.
const DRIVER: &str = r#"@tool
extends EditorPlugin
func _ready():
	await get_tree().process_frame
	while EditorInterface.get_resource_filesystem().is_scanning():
		await get_tree().process_frame
	for enabled in [false, true, false, true]:
		EditorInterface.set_plugin_enabled("ferrokit", enabled)
		for i in 5:
			await get_tree().process_frame
		ProjectSettings.save()
		var saved := ConfigFile.new()
		saved.load("res://project.godot")
		var names := saved.get_section_keys("autoload")
		names.sort()
		print("autoloads: ", " ".join(names), " ", saved.get_value("autoload", "Saves").get_file())
	get_tree().quit()
"#;

fn installed_game(settings: &str) -> (Project, tempfile::TempDir) {
    let driver =
        "[plugin]\nname=\"\"\ndescription=\"\"\nauthor=\"\"\nversion=\"\"\nscript=\"a.gd\"";
    let (project, guard) = Project::temporary(&[
        ("project.godot", settings),
        (
            "main.tscn",
            "[gd_scene format=3]\n[node name=\"Main\" type=\"Node\"]\n",
        ),
        ("my_saves.gd", MY_SAVES),
        ("my_sounds.gd", "class_name Sounds\n"),
        ("addons/driver/plugin.cfg", driver),
        ("addons/driver/a.gd", DRIVER),
    ]);
    let left_out = install(&project.folder, &Library::Extension.built()).unwrap();
    assert_eq!(left_out, ["Saves", "Sounds"]);
    (project, guard)
}

#[test]
#[ignore = "needs Godot and the built library"]
fn installed_game_runs_before_the_editor_has_seen_it() {
    let (project, _guard) = installed_game(&SETTINGS.replace('\n', "\r\n"));
    let output = session::run_cleanly(project.headless(), PATIENCE).unwrap();
    let expected = [
        "autoloads: Coroutines Pools Scenes Saves Main",
        "extensions: 1",
    ];
    assert_eq!(output.lines[output.lines.len() - 2..], expected);
}

#[test]
#[ignore = "needs Godot and the built library"]
fn plugin_adds_and_removes_only_its_own_autoloads() {
    let driver = "[editor_plugins]\nenabled=PackedStringArray(\"res://addons/driver/plugin.cfg\")";
    let (project, _guard) = installed_game(&format!("{SETTINGS}{driver}"));
    let mut editor = project.headless();
    editor.arg("--editor");
    let (mut states, mut complaints) = (Vec::new(), Vec::new());
    let ending = session::run(editor, PATIENCE, |line| {
        states.extend(line.strip_prefix("autoloads: ").map(str::to_owned));
        if line.contains("ERROR") || line.contains("WARNING") {
            complaints.push(line.to_owned());
        }
    });

    let (off, on) = (
        "Saves my_saves.gd",
        "Coroutines Pools Saves Scenes my_saves.gd",
    );
    assert_eq!(states, [off, on, off, on], "{complaints:#?}");
    assert_eq!(complaints.len(), 4, "{complaints:#?}");
    for (complaint, name) in complaints.iter().zip(["Saves", "Sounds"].iter().cycle()) {
        assert!(
            complaint.contains(&format!("has its own {name}")),
            "{complaint}"
        );
    }
    assert_eq!(ending.unwrap(), None);
    // What the editor wrote is known as ours, so installing again changes nothing.
    let written = fs::read_to_string(project.folder.join("project.godot")).unwrap();
    let left_out = install(&project.folder, &Library::Extension.built()).unwrap();
    assert_eq!(left_out, ["Saves", "Sounds"]);
    assert_eq!(
        fs::read_to_string(project.folder.join("project.godot")).unwrap(),
        written
    );
}
