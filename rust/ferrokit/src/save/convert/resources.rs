//! References to the project's resources.

use std::borrow::Cow;

use ferrokit_save::{Error, ErrorKind, Result, Text};
use godot::classes::{ResourceLoader, ResourceUid, Script};
use godot::prelude::*;

use super::raw;

/// What joins the path of a file and the id of a resource that is built into it.
const BUILT_IN: &str = "::";

/// The file in a resource's path.
pub(super) fn file_of(path: &str) -> &str {
    path.split_once(BUILT_IN).map_or(path, |(file, _)| file)
}

/// Whether a resource is in a file that Godot's own format describes, and not in a scene or an
/// imported file.
pub(super) fn is_resource_file(path: &str) -> bool {
    let extension = file_of(path).rsplit('.').next().unwrap_or_default();
    extension.eq_ignore_ascii_case("tres") || extension.eq_ignore_ascii_case("res")
}

/// The path by which [`Copies::load`](super::Copies::load) finds a resource again, if it has one.
pub(crate) fn project_path(resource: &Gd<Resource>) -> Option<Text> {
    let path = raw::text(&resource.get_path());
    let is_found = !path.is_empty() && check_resource_path(file_of(&path)).is_ok();
    (is_found && resource.clone().try_cast::<Script>().is_err()).then_some(path)
}

/// The path by which a save names a resource. A script has none, nor has what is built into a scene.
pub(crate) fn lasting_path(resource: &Gd<Resource>) -> Option<Text> {
    let path = raw::text(&resource.get_path());
    let lasts = path.starts_with("res://") && (file_of(&path) == path || is_resource_file(&path));
    (lasts && resource.clone().try_cast::<Script>().is_err()).then_some(path)
}

/// Whether a resource is the one that `load` gives for its path.
pub(super) fn is_the_projects(resource: &Gd<Resource>, path: &str) -> bool {
    ResourceLoader::singleton().get_cached_ref(path).as_ref() == Some(resource)
}

/// The `res://` path that a `uid://` path stands for. Any other path stays, as does an unknown UID.
pub(crate) fn resolve_uid(path: &str) -> Cow<'_, str> {
    let digits = path.strip_prefix("uid://");
    if !digits.is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_alphanumeric())) {
        return path.into();
    }
    let uids = ResourceUid::singleton();
    match uids.text_to_id(path) {
        id if uids.has_id(id) => uids.get_id_path(id).to_string().into(),
        _ => path.into(),
    }
}

/// Like [`check_resource_path`], for a resource that may be built into a resource file.
pub(super) fn check_lasting_path(path: &str) -> Result<()> {
    let is_built_in = is_resource_file(path) && !path.contains(char::is_control);
    check_resource_path(if is_built_in { file_of(path) } else { path })
}

/// Refuses a path that could leave the project, or that names code. It may be a `uid://` path.
pub(crate) fn check_resource_path(path: &str) -> Result<()> {
    let path = &*resolve_uid(path);
    if path.starts_with("uid://") {
        return Err(missing(path));
    }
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
    let (path, mut loader) = (&*resolve_uid(path), ResourceLoader::singleton());
    let loaded = loader.exists(path).then(|| loader.load(path)).flatten();
    refuse_script(loaded.ok_or_else(|| missing(path))?, path)
}

pub(super) fn refuse_script(resource: Gd<Resource>, path: &str) -> Result<Gd<Resource>> {
    match resource.try_cast::<Script>() {
        Ok(_) => Err(script_refused(path)),
        Err(resource) => Ok(resource),
    }
}

pub(super) fn missing(path: &str) -> Error {
    let cause = format_args!("the project has no resource {path}");
    Error::new(ErrorKind::MissingResource, cause)
}

pub(super) fn script_refused(path: &str) -> Error {
    Error::invalid_data(format_args!("{path:?} is a script, and saves hold no code"))
}
