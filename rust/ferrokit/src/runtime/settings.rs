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

/// A property whose default a project can change.
pub(crate) struct Property<T> {
    name: &'static str,
    /// What it has unless the project says otherwise.
    default: Variant,
    set: Box<Setter<T>>,
}

type Setter<T> = dyn Fn(&mut T, &Variant) -> Result<(), ConvertError>;

impl<T: 'static> Property<T> {
    pub fn new<V: ToGodot + FromGodot + 'static>(
        name: &'static str,
        default: V,
        set: fn(&mut T, V),
    ) -> Self {
        Self {
            name,
            default: default.to_variant(),
            set: Box::new(move |object, value| value.try_to_relaxed().map(|it| set(object, it))),
        }
    }
}

/// The properties of a class that have Project Settings.
pub(crate) struct Defaults<T> {
    /// Each property is the setting `ferrokit/SECTION/PROPERTY`.
    pub section: &'static str,
    pub properties: fn() -> Vec<Property<T>>,
}

impl<T: GodotClass> Defaults<T> {
    /// Defines the settings, with the ranges and units of their properties.
    pub fn register(&self) {
        let declared =
            ClassDb::singleton().class_get_property_list(&T::class_id().to_string_name());
        for Property { name, default, .. } in (self.properties)() {
            let mut info = VarDictionary::new();
            let found = (declared.iter_shared()).find(|it| it.at("name").to_string() == name);
            for key in ["hint", "hint_string"] {
                if let Some(found) = &found {
                    info.set(key, &found.at(key));
                }
            }
            let name = self.setting(name);
            define(&name, &default, info);
            // The editor asks a class for its defaults only once.
            ProjectSettings::singleton().set_restart_if_changed(&name, true);
        }
    }

    /// Gives a new object the project's values. Its setters refuse a bad one, as from a script.
    ///
    /// The object is still being made, so those setters cannot use `base()`.
    pub fn apply(&self, object: &mut T) {
        let settings = ProjectSettings::singleton();
        for Property { name, default, set } in (self.properties)() {
            let setting = self.setting(name);
            let value = settings.get_setting_with_override(&setting);
            if value != default && set(object, &value).is_err() {
                let fix = format_args!("Give it a value such as {default}");
                Misuse::new(format_args!("{value} has the wrong type"), fix).report(&setting);
            }
        }
    }

    fn setting(&self, property: &str) -> String {
        format!("ferrokit/{}/{property}", self.section)
    }
}
