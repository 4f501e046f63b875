//! What is to be loaded, and how.

use godot::classes::resource_loader::CacheMode;
use godot::classes::{ClassDb, ProjectSettings, ResourceLoader, ResourceUid, Script};
use godot::prelude::*;

use super::failure::Failure;

/// The options of Godot's threaded loader.
#[derive(Clone)]
pub(super) struct Options {
    /// An engine class or a script's `class_name`. Empty for any resource.
    pub type_hint: String,
    pub use_sub_threads: bool,
    pub cache_mode: CacheMode,
}

impl Options {
    pub fn scene() -> Self {
        Self {
            type_hint: "PackedScene".to_owned(),
            use_sub_threads: false,
            cache_mode: CacheMode::REUSE,
        }
    }

    /// The hint for Godot's loaders, which know no script classes.
    pub fn engine_hint(&self) -> &str {
        let is_native = ClassDb::singleton().class_exists(&self.type_hint);
        if is_native { &self.type_hint } else { "" }
    }
}

/// A file to load.
#[derive(Clone)]
pub(super) struct Source {
    /// Spelled in one way for each file, since Godot tells requests apart by their text.
    pub path: String,
    pub options: Options,
}

impl Source {
    pub fn new(path: &GString, options: Options) -> Self {
        let path = canonical(path).to_string();
        Self { path, options }
    }

    pub fn scene(path: &GString) -> Self {
        Self::new(path, Options::scene())
    }

    /// Finds what is wrong without reading the file. Godot would print an error for each of these.
    pub fn check_file(&self) -> Result<(), Failure> {
        let exists_as = |hint: &str| {
            let mut loader = ResourceLoader::singleton();
            loader.exists_ex(&self.path).type_hint(hint).done()
        };
        if self.path.is_empty() {
            Err(Failure::EmptyPath)
        } else if self.path.starts_with("uid://") || !exists_as("") {
            Err(Failure::Missing(self.path.clone()))
        } else if !exists_as(self.options.engine_hint()) {
            Err(self.wrong_type())
        } else {
            Ok(())
        }
    }

    /// To Godot the hint only picks a loader, so the result can be of any type.
    pub fn check_type(&self, resource: Gd<Resource>) -> Result<Gd<Resource>, Failure> {
        let hint = self.options.type_hint.as_str();
        let base = |script: &Gd<Script>| script.get_base_script();
        let mut scripts = std::iter::successors(resource.get_script(), base);
        let fits = hint.is_empty()
            || resource.is_class(hint)
            || scripts.any(|script| script.get_global_name() == hint);
        fits.then_some(resource).ok_or_else(|| self.wrong_type())
    }

    fn wrong_type(&self) -> Failure {
        Failure::WrongType {
            path: self.path.clone(),
            expected: self.options.type_hint.clone(),
        }
    }
}

/// A UID that names no file stays as it is.
fn canonical(path: &GString) -> GString {
    if path.is_empty() {
        path.clone()
    } else if path.begins_with("uid://") {
        let uids = ResourceUid::singleton();
        let id = uids.text_to_id(path);
        if uids.has_id(id) {
            uids.get_id_path(id)
        } else {
            path.clone()
        }
    } else if path.is_relative_path() {
        GString::from(&format!("res://{path}")).simplify_path()
    } else {
        ProjectSettings::singleton().localize_path(path)
    }
}
