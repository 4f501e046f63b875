//! Ferrokit's entries in the Project Settings.

use godot::classes::{ClassDb, ProjectSettings};
use godot::obj::EngineEnum;
use godot::prelude::*;

use super::Misuse;

/// Gives a setting its default, and shows it in the editor with the hint that `info` holds.
pub(crate) fn define(name: &str, default: &Variant, mut info: VarDictionary) {
    let mut settings = ProjectSettings::singleton();
    if !settings.has_setting(name) {
        settings.set_setting(name, default);
    }
    settings.set_initial_value(name, default);
    settings.set_as_basic(name, true);
    info.set("name", name);
    info.set("type", default.get_type().ord());
    settings.add_property_info(&info);
}

/// The properties of a class whose defaults a project can change.
pub(crate) struct Defaults {
    pub class: &'static str,
    /// Each property is the setting `ferrokit/SECTION/PROPERTY`.
    pub section: &'static str,
    /// Their names, and the values that they have unless the project says otherwise.
    pub properties: fn() -> Vec<(&'static str, Variant)>,
}

impl Defaults {
    /// Defines the settings, with the ranges and units of their properties.
    pub fn register(&self) {
        let declared = ClassDb::singleton().class_get_property_list(self.class);
        for (property, default) in (self.properties)() {
            let mut info = VarDictionary::new();
            let found = (declared.iter_shared()).find(|it| it.at("name").to_string() == property);
            for key in ["hint", "hint_string"] {
                if let Some(found) = &found {
                    info.set(key, &found.at(key));
                }
            }
            let name = self.setting(property);
            define(&name, &default, info);
            // The editor asks a class for its defaults only once.
            ProjectSettings::singleton().set_restart_if_changed(&name, true);
        }
    }

    /// Hands the project's value to a new object's setter, which refuses a bad one as from a script.
    ///
    /// The setter must not use `base()`, which panics until after `NOTIFICATION_POSTINITIALIZE`.
    pub fn apply<T: FromGodot>(&self, property: &str, set: impl FnOnce(T)) {
        let setting = self.setting(property);
        let value = ProjectSettings::singleton().get_setting_with_override(&setting);
        match value.try_to_relaxed() {
            Ok(value) => set(value),
            Err(_) => Misuse::new(
                format_args!("{setting} cannot be {value}"),
                "Correct it in the Project Settings",
            )
            .report(self.class),
        }
    }

    fn setting(&self, property: &str) -> String {
        format!("ferrokit/{}/{property}", self.section)
    }
}
