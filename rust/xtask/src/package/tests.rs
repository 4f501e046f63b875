use zip::ZipArchive;

use super::*;

/// Packs files that hold their own names, as `--library` arguments name them.
fn pack(arguments: &[&str]) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let libraries = arguments.iter().map(|argument| {
        let (platform, name) = parse_library(argument);
        let file = folder.path().join(&name);
        fs::write(&file, name.to_str().unwrap()).unwrap();
        (platform, file)
    });
    archive(&Vec::from_iter(libraries))
}

#[test]
fn zip_holds_the_addon_with_each_library_in_its_place() {
    let zip = pack(&["windows.x86_64=a.dll", "macos=b.dylib"]).unwrap();
    let project = tempfile::tempdir().unwrap();
    let mut zip = ZipArchive::new(Cursor::new(zip)).unwrap();
    zip.extract(project.path()).unwrap();
    assert!(zip.file_names().all(|name| name.starts_with(ADDON)));

    let addon = project.path().join(ADDON);
    let text = |name| fs::read_to_string(addon.join(name)).unwrap();
    assert_eq!(workspace::files_under(&addon.join("bin")).unwrap().len(), 2);
    assert_eq!(text("bin/ferrokit.windows.x86_64.dll"), "a.dll");
    assert_eq!(text("bin/libferrokit.macos.dylib"), "b.dylib");
    assert!(text("plugin.cfg").contains(&format!("version=\"{VERSION}\"")));
    assert!(text("LICENSE").contains("MIT"));
    assert!(text("docs/tutorial.md").starts_with("# Tutorial"));
}

#[test]
fn unfit_libraries_are_refused() {
    for (arguments, expected) in [
        (&["amiga=a.so"][..], "which are linux.arm64, linux.x86_64,"),
        (&["macos=a.dll"], "a.dll is not a .dylib library"),
        (&["macos=a.dylib", "macos=b.dylib"], "two libraries"),
    ] {
        let error = pack(arguments).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn library_without_a_platform_is_for_this_system() {
    let here = library::platform(OS, ARCH);
    assert_eq!(parse_library("./a=b/c.so"), (here, "./a=b/c.so".into()));
}

#[test]
fn licences_cover_what_is_linked_on_any_system_and_no_tool() {
    let text = licences::text().unwrap();
    let lists = |name| text.contains(&format!("\n{name} v"));
    for linked in ["godot-core", "rapier2d", "nalgebra", "libc", "argon2"] {
        assert!(lists(linked), "{linked}");
    }
    for other in ["ferrokit", "godot-codegen", "syn", "proptest", "clap"] {
        assert!(!lists(other), "{other}");
    }
    assert!(text.contains("Licence: MPL-2.0\n  Source: https://github.com/godot-rust/gdext"));
    assert!(text.contains("Tokio Contributors") && text.contains("Apache License"));
}
