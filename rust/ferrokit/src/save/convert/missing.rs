//! What stands in a load for a resource or an object that the game no longer has.

#![allow(missing_docs, reason = "`#[var]` generates accessors without docs")]

use ferrokit_save::Error;
use godot::prelude::*;

use crate::runtime::{Misuse, OrReport, require_main_thread, to_gstring};

/// Stands in an old save for a resource that is gone, or for an object of a class that is.
///
/// ```gdscript
/// Saves.on_missing(func(missing: KitMissing) -> void:
///     if missing.path == "res://items/wand.tres":
///         missing.remove()
/// )
/// ```
///
/// The function of [method KitSaveSubsystem.on_missing] gets each one, and migrations find it in
/// the data. The load fails if one is still there after the last migration.
#[derive(GodotClass)]
#[class(init, base = Resource)]
pub struct KitMissing {
    /// The path that the save has for the resource. Empty for an object.
    #[var(no_set)]
    path: GString,
    /// The name that the save has for the object's class. Empty for a resource.
    #[var(no_set)]
    saved_class: GString,
    /// The object's variables, or the changes to the resource, by name. They last until the load ends.
    #[var(no_set)]
    pub(super) fields: VarDictionary,
    /// Why the load fails if this stays.
    cause: Option<Error>,
    pub(super) fate: Option<Fate>,
}

/// What the game has decided about a [`KitMissing`].
#[derive(Clone)]
pub(super) enum Fate {
    Removed,
    Replaced(Variant),
}

#[godot_api]
impl KitMissing {
    /// Takes it out of every array and dictionary that holds it, and sets every variable that holds
    /// it to `null`. That happens when your function returns.
    #[func]
    pub fn remove(&mut self) {
        if require_main_thread()
            .or_report("KitMissing.remove")
            .is_some()
        {
            self.fate = Some(Fate::Removed);
        }
    }

    /// Puts `value` in every place that holds it, when your function returns. With `null`, the
    /// other elements of an array keep their indices.
    #[func]
    pub fn replace_with(&mut self, value: Variant) {
        let checked = require_main_thread().and_then(|()| match Self::of(&value) {
            Some(_) => Err(Misuse::new(
                "the value is a KitMissing too",
                "Pass what the game has instead",
            )),
            None => Ok(()),
        });
        if checked.or_report("KitMissing.replace_with").is_some() {
            self.fate = Some(Fate::Replaced(value));
        }
    }

    /// Makes one for a C# class, which the engine does not know.
    #[func]
    fn _of_class(name: GString, fields: VarDictionary) -> Gd<Self> {
        Gd::from_object(Self {
            path: GString::new(),
            saved_class: name,
            fields,
            cause: None,
            fate: None,
        })
    }
}

impl KitMissing {
    pub(super) fn new(path: &str, class: &str, cause: Error) -> Gd<Self> {
        let printable = |text: &str| to_gstring(&text.replace('\0', "\\0"));
        Gd::from_object(Self {
            path: printable(path),
            saved_class: printable(class),
            fields: VarDictionary::new(),
            cause: Some(cause),
            fate: None,
        })
    }

    pub(super) fn of(value: &Variant) -> Option<Gd<Self>> {
        (value.get_type() == VariantType::OBJECT).then(|| value.try_to().ok())?
    }

    pub(super) fn error(&self) -> Error {
        let unknown = || Error::invalid_data("the data holds a KitMissing");
        self.cause.clone().unwrap_or_else(unknown)
    }
}
