//! Script components by their `class_name`.

use std::cell::RefCell;

use godot::classes::{ProjectSettings, Script};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::language::Language;
use crate::world::hosting::handle::{BASE_CLASS, BEHAVIOUR_CLASS, DATA_CLASS};

thread_local! {
    /// These stay loaded, since a query knows a script by its id.
    static FOUND: RefCell<FxHashMap<String, Gd<Script>>> = RefCell::default();
}

/// The paths of the project's component scripts, by `class_name`.
///
/// This is all the code that a scene can run. It comes from the editor's index of classes, so no
/// script is loaded to find out what it extends.
pub fn project_components() -> FxHashMap<String, String> {
    let list = ProjectSettings::singleton().get_global_class_list();
    let entry = |class: VarDictionary| {
        let [name, base, path] =
            ["class", "base", "path"].map(|key| class.get_or_nil(key).to_string());
        (name, (base, path))
    };
    let classes: FxHashMap<_, _> = list.iter_shared().map(entry).collect();
    let is_component = |base: &String| {
        let bases = std::iter::successors(Some(base), |name| Some(&classes.get(*name)?.0));
        // Scripts that extend each other in a circle are listed too.
        bases
            .take(classes.len() + 1)
            .any(|name| [BASE_CLASS, BEHAVIOUR_CLASS, DATA_CLASS].contains(&name.as_str()))
    };
    let components = classes.iter().filter(|(_, (base, _))| is_component(base));
    components
        .map(|(name, (_, path))| (name.clone(), path.clone()))
        .chain(Language::registered().map_or_else(Vec::new, |it| (it.global_classes)()))
        .collect()
}

pub fn script_named(name: &str) -> Option<Gd<Script>> {
    if let Some(found) = FOUND.with_borrow(|found| found.get(name).cloned()) {
        return Some(found);
    }
    let script: Gd<Script> = try_load(project_components().get(name)?).ok()?;
    FOUND.with_borrow_mut(|found| found.insert(name.to_owned(), script.clone()));
    Some(script)
}

pub fn forget() {
    FOUND.take();
}
