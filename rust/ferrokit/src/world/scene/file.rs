//! Scene files on disk.

use std::path::PathBuf;

use ferrokit_save::text::{self, Syntax};
use ferrokit_save::{Error, ErrorKind, Result, Value, disk, limits};
use godot::classes::file_access::ModeFlags;
use godot::classes::{FileAccess, ProjectSettings};
use godot::prelude::*;

/// The format that a file's name asks for.
pub(super) fn syntax(path: &GString) -> Result<Syntax> {
    match path.get_extension().to_string().to_lowercase().as_str() {
        "yaml" | "yml" => Ok(Syntax::Yaml),
        "json" => Ok(Syntax::Json),
        _ => Err(Error::new(
            ErrorKind::InvalidParameter,
            "the name of a scene file must end in .yaml, .yml or .json",
        )),
    }
}

/// The data in a file, with the text and the format in which to look for a mistake's line.
pub(super) fn open(path: &GString) -> Result<(Value, Vec<u8>, Syntax)> {
    let (syntax, bytes) = (syntax(path)?, read(path)?);
    Ok((text::decode(&bytes, syntax)?, bytes, syntax))
}

fn read(path: &GString) -> Result<Vec<u8>> {
    if !path.begins_with("res://") {
        return disk::read(&on_disk(path)?);
    }
    // In an exported game these are in a pack, which only the engine can open.
    let missing = || {
        Error::new(
            ErrorKind::NotFound,
            "the project has no such file (is it among the exported ones?)",
        )
    };
    let mut file = FileAccess::open(path, ModeFlags::READ).ok_or_else(missing)?;
    let length = usize::try_from(file.get_length()).unwrap_or(usize::MAX);
    limits::check_size(length)?;
    Ok(file.get_buffer(length as i64).to_vec())
}

pub(super) fn write(path: &GString, bytes: &[u8]) -> Result<()> {
    disk::replace(&on_disk(path)?, bytes)
}

fn on_disk(path: &GString) -> Result<PathBuf> {
    let path = PathBuf::from(
        ProjectSettings::singleton()
            .globalize_path(path)
            .to_string(),
    );
    if path.is_absolute() {
        return Ok(path);
    }
    let cause =
        "the path must be absolute, under user://, or under res:// in a game that is not exported";
    Err(Error::new(ErrorKind::InvalidParameter, cause))
}
