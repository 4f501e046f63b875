//! Textures, materials and other resources, by path.

use ferrokit_save::{Error, ErrorKind, Result};
use godot::classes::{ResourceLoader, Script};
use godot::prelude::*;

use crate::save::shared::{check_resource_path, load_resource};

/// What joins the path of a file and the id of a resource that is built into it.
const BUILT_IN: &str = "::";

/// The path by which [`load`] finds a resource again, if it has one.
pub(super) fn lasting_path(value: &Variant) -> Option<GString> {
    let resource = value.try_to::<Gd<Resource>>().ok()?;
    let path = resource.get_path();
    check_resource_path(path.to_string().split(BUILT_IN).next()?).ok()?;
    resource.try_cast::<Script>().is_err().then_some(path)
}

/// Loads a resource of the project that is no script, also one that is built into another's file.
pub(super) fn load(path: &str) -> Result<Gd<Resource>> {
    let Some((file, _)) = path.split_once(BUILT_IN) else {
        return load_resource(path);
    };
    check_resource_path(file)?;
    let cached = || ResourceLoader::singleton().get_cached_ref(path);
    // A built-in resource is in the cache for as long as something, such as its file, holds it.
    let _file = cached()
        .is_none()
        .then(|| load_resource(file))
        .transpose()?;
    let found = cached().filter(|it| it.clone().try_cast::<Script>().is_err());
    found.ok_or_else(|| {
        Error::new(
            ErrorKind::MissingResource,
            format_args!("the project has no resource {path}"),
        )
    })
}
