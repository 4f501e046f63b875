//! The Project Settings that set up the `Saves` autoload.

use godot::classes::{Os, ProjectSettings, ResourceLoader};
use godot::obj::EngineEnum;
use godot::prelude::*;
use godot::register::info::PropertyHint;

use super::KitSaveSubsystem;
use crate::runtime::settings::define;
use crate::runtime::{Misuse, as_dictionary};

const DIRECTORY: &str = "ferrokit/saves/directory";
const DEFAULT_SUBSYSTEM: &str = "ferrokit/saves/default_subsystem";
const NAMED_SUBSYSTEMS: &str = "ferrokit/saves/named_subsystems";
const EDITOR_SUFFIX: &str = "ferrokit/saves/editor_suffix";

/// Gives the settings their defaults, and shows them in the editor.
pub(crate) fn register() {
    let resource = (PropertyHint::FILE, "*.tres,*.res".to_owned());
    let (string, file) = (VariantType::STRING.ord(), PropertyHint::FILE.ord());
    let by_name = (
        PropertyHint::TYPE_STRING,
        format!("{string}:;{string}/{file}:{}", resource.1),
    );
    let none = (PropertyHint::NONE, String::new());
    for (name, default, (hint, hint_string)) in [
        (DIRECTORY, "user://saves".to_variant(), none.clone()),
        (DEFAULT_SUBSYSTEM, "".to_variant(), resource),
        (NAMED_SUBSYSTEMS, VarDictionary::new().to_variant(), by_name),
        (EDITOR_SUFFIX, "_editor".to_variant(), none),
    ] {
        let info = vdict! { "hint" => hint.ord(), "hint_string" => hint_string };
        define(name, &default, info);
    }
}

pub(super) fn default_subsystem() -> Result<Gd<KitSaveSubsystem>, Misuse> {
    let path = setting(DEFAULT_SUBSYSTEM).stringify();
    if !path.is_empty() {
        return load(&path, DEFAULT_SUBSYSTEM);
    }
    let mut subsystem = KitSaveSubsystem::new_gd();
    subsystem.bind_mut().directory = for_this_run(&setting(DIRECTORY).stringify());
    Ok(subsystem)
}

pub(super) fn named_subsystem(name: &StringName) -> Result<Gd<KitSaveSubsystem>, Misuse> {
    let paths = as_dictionary(&setting(NAMED_SUBSYSTEMS));
    match paths.and_then(|paths| paths.get(&GString::from(name).to_variant())) {
        Some(path) => load(&path.stringify(), NAMED_SUBSYSTEMS),
        None => Err(Misuse::new(
            format_args!("no subsystem is called \"{name}\""),
            format_args!("Add it with add_subsystem, or to the project setting {NAMED_SUBSYSTEMS}"),
        )),
    }
}

/// Gives a copy, so that the folder for this run never reaches the resource that others share.
fn load(path: &GString, setting: &str) -> Result<Gd<KitSaveSubsystem>, Misuse> {
    let mut loader = ResourceLoader::singleton();
    let resource = loader.exists(path).then(|| loader.load(path)).flatten();
    let subsystem = resource.and_then(|resource| resource.try_cast::<KitSaveSubsystem>().ok());
    let mut copy = subsystem
        .map(|subsystem| subsystem.duplicate_resource())
        .ok_or_else(|| {
            Misuse::new(
                format_args!("{path} is no KitSaveSubsystem"),
                format_args!("Correct the project setting {setting}"),
            )
        })?;
    let directory = for_this_run(&copy.bind().directory);
    copy.bind_mut().directory = directory;
    Ok(copy)
}

/// Keeps what is saved while developing apart from the saves of an exported game.
fn for_this_run(directory: &GString) -> GString {
    let suffix = setting(EDITOR_SUFFIX).stringify();
    if suffix.is_empty() || !Os::singleton().has_feature("editor") {
        return directory.clone();
    }
    GString::from(&format!("{}{suffix}", directory.simplify_path()))
}

fn setting(name: &str) -> Variant {
    ProjectSettings::singleton().get_setting_with_override(name)
}
