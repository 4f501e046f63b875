//! The crate of `docs/rust.md`, built outside the checkout against Ferrokit's git URL.

use std::collections::BTreeSet;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::Page;
use crate::project::Project;
use crate::{install, session, workspace};

const PLAYER: &str = r#"extends SceneTree
func _initialize():
	var world := KitWorld2D.new()
	world.auto_step = false
	root.add_child(world)
	await process_frame
	var walker := world.spawn([Walker.new()])
	var key := InputEventKey.new()
	key.keycode = KEY_D
	key.physical_keycode = KEY_D
	key.pressed = true
	Input.parse_input_event(key)
	Input.flush_buffered_events()
	world.step(0.0625)
	print("walked to ", walker.transform.position)
	quit()
"#;

/// Commits the Rust sources as they are now to a repository of their own, and gives its URL.
///
/// The same sources give the same URL and commit, so that cargo does not compile them again.
fn publish() -> String {
    let repository = workspace::artifacts().with_file_name("published");
    if repository.exists() {
        fs::remove_dir_all(&repository).unwrap();
    }
    fs::create_dir_all(&repository).unwrap();
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.current_dir(workspace::root());
        git.env("GIT_DIR", &repository).env_remove("GIT_INDEX_FILE");
        git.args(["--work-tree=.", "-c", "commit.gpgSign=false"]);
        for role in ["AUTHOR", "COMMITTER"] {
            git.env(format!("GIT_{role}_NAME"), "xtask");
            git.env(format!("GIT_{role}_EMAIL"), "");
            git.env(format!("GIT_{role}_DATE"), "2000-01-01T00:00:00Z");
        }
        workspace::output(git.args(arguments)).unwrap();
    };
    git(&["init"]);
    git(&["add", "Cargo.toml", "rust", ":!rust/xtask"]);
    git(&["commit", "--no-verify", "--message", "The working tree"]);
    let path = repository.to_str().unwrap().replace('\\', "/");
    format!("file:///{}", path.trim_start_matches('/'))
}

/// The crates from the registry that a build compiles, each with its features.
fn dependencies(manifest: &Path, selection: &[&str]) -> BTreeSet<String> {
    let mut tree = workspace::plain_cargo();
    tree.args(["tree", "--edges", "normal,build", "--prefix", "none"]);
    tree.args(["--format", "{p} {f}"]).args(selection);
    let tree = workspace::output(tree.arg("--manifest-path").arg(manifest)).unwrap();
    let crates = tree.lines().map(|line| line.trim_end_matches(" (*)"));
    // The others have a path or a URL.
    let from_registry = crates.filter(|line| !line.is_empty() && !line.contains(['/', '\\']));
    from_registry.map(str::to_owned).collect()
}

#[test]
#[ignore = "needs Godot, and compiles Ferrokit once more"]
fn crate_that_depends_on_the_git_url_runs_its_native_script() {
    let page = Page::read("docs/rust.md");
    let first = |language| {
        let mut blocks = page.code_blocks();
        let block = blocks.find(|block| block.lang.as_deref() == Some(language));
        block.unwrap().value.clone()
    };
    // With the workspace's versions, profiles and target folder, only Ferrokit is compiled.
    let ours = workspace::root().join("Cargo.toml");
    let profiles = fs::read_to_string(&ours).unwrap();
    let profiles = &profiles[profiles.find("\n[profile.").unwrap()..];
    let lock = fs::read_to_string(ours.with_extension("lock")).unwrap();
    let manifest = first("toml").replace("file:///path/to/ferrokit", &publish()) + profiles;
    let (project, _guard) = Project::temporary(&[
        ("project.godot", "config_version=5\n"),
        ("player.gd", PLAYER),
        ("rust/Cargo.lock", &lock),
        ("rust/Cargo.toml", &manifest),
        ("rust/src/lib.rs", &first("rust")),
    ]);
    let manifest = project.folder.join("rust/Cargo.toml");
    let theirs = dependencies(&manifest, &[]);
    let ours = dependencies(&ours, &["--workspace", "--exclude", "xtask"]);
    let differences = Vec::from_iter(theirs.difference(&ours));
    assert!(theirs.iter().any(|line| line.starts_with("rapier2d ")));
    assert!(
        differences.is_empty(),
        "the workspace has other features, so these would be compiled again: {differences:#?}"
    );

    let mut build = workspace::plain_cargo();
    build.args(["build", "--release", "--config", ".cargo/checked.toml"]);
    build.arg("--manifest-path").arg(manifest);
    build.env("CARGO_TARGET_DIR", workspace::artifacts().parent().unwrap());
    workspace::output(&mut build).unwrap();

    let library = workspace::artifacts().join(format!("{DLL_PREFIX}my_game{DLL_SUFFIX}"));
    install::install(&project.folder, &library).unwrap();
    let mut game = project.headless();
    game.args(["--script", "player.gd"]);
    let output = session::run_cleanly(game, Duration::from_secs(120)).unwrap();
    assert_eq!(output.lines.last().unwrap(), "walked to (25.0, 0.0)");
}
