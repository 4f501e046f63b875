//! References to the project's resources.

use ferrokit_save::{Error, ErrorKind, Result};
use godot::classes::{ResourceLoader, Script};
use godot::prelude::*;

/// Refuses a path that could leave the project, or that names code.
pub(crate) fn check_resource_path(path: &str) -> Result<()> {
    // Windows drops dots and spaces from the end of a name, and an empty part makes the rest absolute.
    let is_plain = |part: &str| {
        !part.is_empty()
            && !part.ends_with(['.', ' '])
            && !part.contains(|c: char| c.is_control() || matches!(c, '\\' | ':'))
    };
    let inside = path.strip_prefix("res://");
    if !inside.is_some_and(|inside| inside.split('/').all(is_plain)) {
        let cause = format_args!("{path:?} is no path of a file inside res://");
        return Err(Error::invalid_data(cause));
    }
    let extension = path.rsplit('.').next().unwrap_or_default().to_lowercase();
    if is_code(&extension) {
        return Err(script_refused(path));
    }
    Ok(())
}

fn is_code(extension: &str) -> bool {
    match extension {
        "gd" | "gdc" | "cs" | "gdextension" => true,
        // These can hold any resource; `load_resource` looks at what they turn out to be.
        "tres" | "res" | "tscn" | "scn" => false,
        _ => ResourceLoader::singleton()
            .get_recognized_extensions_for_type("Script")
            .contains(extension),
    }
}

/// Loads a resource that a file names, without printing anything if it is missing.
pub(crate) fn load_resource(path: &str) -> Result<Gd<Resource>> {
    check_resource_path(path)?;
    let mut loader = ResourceLoader::singleton();
    match loader.exists(path).then(|| loader.load(path)).flatten() {
        Some(resource) if resource.clone().try_cast::<Script>().is_ok() => {
            Err(script_refused(path))
        }
        Some(resource) => Ok(resource),
        None => Err(Error::new(
            ErrorKind::MissingResource,
            format_args!("the project has no resource {path}"),
        )),
    }
}

pub(super) fn script_refused(path: &str) -> Error {
    Error::invalid_data(format_args!("{path:?} is a script, and saves hold no code"))
}
