use super::*;

const PLUGIN: &str = "\"res://addons/ferrokit/plugin.cfg\"";
const ENTRIES: &str = r#"Coroutines="*res://addons/ferrokit/autoloads/coroutines.gd"
Pools="*res://addons/ferrokit/autoloads/pools.gd"
Saves="*res://addons/ferrokit/autoloads/saves.gd"
Scenes="*res://addons/ferrokit/autoloads/scenes.gd"
Sounds="*res://addons/ferrokit/autoloads/sounds.gd"
"#;

/// A project with text that only looks like the sections to edit.
const BUSY: &str = r#"; [autoload] in a comment, with a stray " and (
config_version=5

[application]

config/description="Ünïcode; \"quoted\" \\
[autoload]
Pools=1"

[autoload] ; ours

<autoloads>Game="*res://game.gd"

[editor_plugins]

enabled = PackedStringArray("res://addons/a (1)/plugin.cfg"<plugin>) ; "note"

[input]

jump={
"events": [
[]
]
}
"#;

/// Enables Ferrokit, and checks that doing so again changes nothing.
fn enabled(text: &str) -> (String, Vec<&'static str>) {
    let mut settings = Settings::parse(text.to_owned()).unwrap();
    let left_out = enable(&mut settings, &[]).unwrap();
    let once = settings.text().to_owned();
    assert_eq!(enable(&mut settings, &[]).unwrap(), left_out);
    assert_eq!(settings.text(), once);
    (once, left_out)
}

#[test]
fn missing_sections_are_appended() {
    let expected = format!(
        "config_version=5\n\n[autoload]\n\n{ENTRIES}\n\
         [editor_plugins]\n\nenabled=PackedStringArray({PLUGIN})\n"
    );
    assert_eq!(enabled("config_version=5\n").0, expected);
    assert_eq!(enabled("config_version=5").0, expected);
}

#[test]
fn everything_else_is_kept_with_either_line_ending_and_a_byte_order_mark() {
    let before = BUSY.replace("<autoloads>", "").replace("<plugin>", "");
    let after = BUSY.replace("<autoloads>", ENTRIES);
    let after = after.replace("<plugin>", &format!(", {PLUGIN}"));
    assert_eq!(enabled(&before), (after.clone(), vec![]));

    let from_notepad = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(enabled(&from_notepad(&before)).0, from_notepad(&after));
}

#[test]
fn empty_list_and_empty_last_section_are_filled() {
    let (text, _) = enabled("[editor_plugins]\nenabled=PackedStringArray()\n[autoload]");
    let list = format!("enabled=PackedStringArray({PLUGIN})");
    assert_eq!(
        text,
        format!("[editor_plugins]\n{list}\n[autoload]\n{ENTRIES}")
    );
}

#[test]
fn users_autoload_keeps_its_name_and_ours_is_known_by_its_uid() {
    let uid = fs::read_to_string(workspace::addon().join("autoloads/pools.gd.uid")).unwrap();
    let own = format!("Saves=\"*res://saves.gd\"\nPools=\"*{}\"\n", uid.trim());
    let (text, left_out) = enabled(&format!("[autoload]\n{own}"));
    assert_eq!(left_out, ["Saves"]);
    assert!(text.contains(&own) && text.contains("scenes.gd"));
    assert!(!text.contains("autoloads/saves.gd") && !text.contains("autoloads/pools.gd"));
}

#[test]
fn unfit_project_is_refused_and_untouched() {
    let library = Library::Extension.built();
    for (settings, expected) in [
        (None, "holds no project.godot"),
        (Some("config_version=4\n"), "Godot 3"),
        (Some("a=1\nname=\"open\n"), "from line 2 on"),
        (Some("[editor_plugins]\nenabled=true\n"), "not a list"),
    ] {
        let project = tempfile::tempdir().unwrap();
        let file = project.path().join("project.godot");
        settings.inspect(|text| fs::write(&file, text).unwrap());
        let error = install(project.path(), &library).unwrap_err();
        assert!(format!("{error:#}").contains(expected), "{error:#}");
        assert_eq!(fs::read_to_string(file).ok().as_deref(), settings);
        assert!(!project.path().join("addons").exists());
    }
}

#[test]
fn other_extensions_and_other_systems_libraries_stay() {
    let guard = tempfile::tempdir().unwrap();
    let at = |name: &str| guard.path().join(name);
    let library = format!("game{}", std::env::consts::DLL_SUFFIX);
    for (name, text) in [
        ("project.godot", "config_version=5\n"),
        (".godot/extension_list.cfg", "res://other.gdextension"),
        ("addons/ferrokit/bin/other.system", "kept"),
        (
            "audio/sounds.gd",
            "# class_name Pools\nextends Node\nclass_name Sounds # mine\n",
        ),
        (&library, "code"),
    ] {
        workspace::replace_file(&at(name), text.as_bytes()).unwrap();
    }
    for _ in 0..2 {
        assert_eq!(install(guard.path(), &at(&library)).unwrap(), ["Sounds"]);
        assert_eq!(
            fs::read_to_string(at(".godot/extension_list.cfg")).unwrap(),
            "res://other.gdextension\nres://addons/ferrokit/ferrokit.gdextension\n"
        );
        let libraries = workspace::files_under(&at("addons/ferrokit/bin")).unwrap();
        assert_eq!(libraries.len(), 2, "{libraries:?}");
    }
}

#[test]
fn files_that_this_version_lacks_leave_the_addon_and_are_not_lost() {
    let guard = tempfile::tempdir().unwrap();
    let (project, addon) = (guard.path(), guard.path().join(ADDON));
    let library = project.join(format!("game{}", std::env::consts::DLL_SUFFIX));
    fs::write(&library, "code").unwrap();
    fs::write(project.join("project.godot"), "config_version=5\n").unwrap();
    install(project, &library).unwrap();
    let mut expected = workspace::files_under(&addon).unwrap();

    let kept = ["bin/ferrokit.other.dll", "plugin.cfg.uid"];
    let stale = ["csharp/Old/Inner/A.cs", "old.gd", "old.gd.uid"];
    for name in kept.iter().chain(&stale) {
        workspace::replace_file(&addon.join(name), name.as_bytes()).unwrap();
    }
    install(project, &library).unwrap();
    expected.extend(kept.map(str::to_owned));
    expected.sort();
    assert_eq!(workspace::files_under(&addon).unwrap(), expected);
    assert!(!addon.join("csharp/Old").exists());
    for name in stale {
        let aside = project.join(stale::SET_ASIDE).join(name);
        assert_eq!(fs::read_to_string(aside).unwrap(), name);
    }
}
