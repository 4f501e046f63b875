//! Builds the C# example as a user would, in a new project.

use std::fs;
use std::time::Duration;

use super::*;
use crate::library::{self, Library};
use crate::project::{self, ADDON};
use crate::session;

const SETTINGS: &str = r#"config_version=5
[dotnet]
project/assembly_name="Game"
[physics]
3d/physics_engine="Dummy"
"#;

#[test]
#[ignore = "needs Godot .NET"]
fn example_plays_and_a_version_mismatch_is_reported_at_start_up() {
    let dotnet = Dotnet::find().unwrap().expect("a Godot .NET");
    let files = [
        ("project.godot", SETTINGS),
        ("Game.csproj", lint::NEW_PROJECT),
    ];
    let (game, _guard) = Project::temporary(&files);
    let (root, addon) = (workspace::root(), game.folder.join(ADDON));
    let copy = |from: &Path, to: &Path| {
        for file in workspace::files_under(from).unwrap() {
            workspace::copy_file(&from.join(&file), &to.join(&file)).unwrap();
        }
    };
    let example = "examples/csharp";
    copy(
        &root.join("godot-project").join(example),
        &game.folder.join(example),
    );
    copy(&workspace::addon().join("csharp"), &addon.join("csharp"));
    let description = "ferrokit.gdextension";
    workspace::copy_file(
        &workspace::addon().join(description),
        &addon.join(description),
    )
    .unwrap();
    library::copy_into(&Library::Extension.built(), &addon).unwrap();
    project::list_extension(&game.folder).unwrap();

    let run = |script: &Path| {
        let mut godot = game.headless_in(&dotnet);
        godot.arg("--script").arg(script);
        session::run_cleanly(godot, Duration::from_secs(180)).map(|output| output.lines.join("\n"))
    };
    let play = root.join("rust/xtask/scripts/play_csharp_example.gd");
    let before_the_build = run(&play).unwrap();
    assert!(
        before_the_build.contains("ran: false"),
        "{before_the_build}"
    );
    build(&dotnet, &game.folder, &["-warnaserror"]).unwrap();
    let played = run(&play).unwrap();
    assert!(
        played.contains("ran: true\njumped: true\nfollowed: true"),
        "{played}"
    );

    let table = addon.join("csharp/Generated/Table.cs");
    let older = fs::read_to_string(&table)
        .unwrap()
        .replace("Version = 0x", "Version = 1 ^ 0x");
    fs::write(table, older).unwrap();
    build(&dotnet, &game.folder, &[]).unwrap();
    let idle = game.folder.join("idle.gd");
    fs::write(&idle, "extends SceneTree\nfunc _initialize():\n\tquit()\n").unwrap();
    let error = run(&idle).unwrap_err().to_string();
    assert!(error.contains("different versions of Ferrokit"), "{error}");
}
