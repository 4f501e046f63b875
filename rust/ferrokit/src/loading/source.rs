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
        if self.path.is_empty() {
            Err(Failure::EmptyPath)
        } else if self.path.starts_with("uid://") || !self.exists_as("") {
            Err(Failure::Missing(self.path.clone()))
        } else {
            Ok(())
        }
    }

    /// Like [`check_file`](Self::check_file), and refuses a file that no loader of scenes reads.
    pub fn check_scene_file(&self) -> Result<(), Failure> {
        self.check_file()?;
        let fits = self.exists_as("PackedScene");
        fits.then_some(()).ok_or_else(|| self.wrong_type())
    }

    /// The hint for Godot, which picks the loader. A loader may answer only to its resource's own
    /// class and not to a base class, and none knows script classes. Any other hint is left out.
    pub fn engine_hint(&self) -> &str {
        let hint = &self.options.type_hint;
        // A cached file exists as any type, so it tells nothing about the loaders.
        let has_loader = ClassDb::singleton().class_exists(hint)
            && !ResourceLoader::singleton().has_cached(&self.path)
            && self.exists_as(hint);
        if has_loader { hint } else { "" }
    }

    fn exists_as(&self, hint: &str) -> bool {
        let mut loader = ResourceLoader::singleton();
        loader.exists_ex(&self.path).type_hint(hint).done()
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
