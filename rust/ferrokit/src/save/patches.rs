//! The methods that tell a subsystem what to leave out, what has been renamed, and what to do with
//! things that are gone or that come from before Ferrokit.

use godot::classes::{ClassDb, Script};
use godot::prelude::*;

use super::convert::{self, Converter, Rules};
use super::import::is_built_in_importer;
use super::saves::default_of;
use super::{KitSaveSubsystem, KitSaves};
use crate::runtime::{Misuse, OrReport, call_method, describe, require_main_thread};

#[godot_api(secondary)]
impl KitSaveSubsystem {
    /// Leaves the variables with these `names` out of saves, for `script` and the scripts that
    /// extend it. Use it for caches, and for references to nodes. They load with their defaults.
    #[func]
    pub fn skip_fields(&mut self, script: Option<Gd<Script>>, names: PackedStringArray) {
        let checked = || {
            let script = script.ok_or_else(|| Misuse::new("the script is null", PASS_A_CLASS))?;
            let known = variables_of(&script);
            if let Some(name) = names.as_slice().iter().find(|name| !known.contains(name)) {
                let cause = format_args!("the class has no variable \"{name}\"");
                return Err(Misuse::new(cause, "Correct the name"));
            }
            let names = names
                .to_vec()
                .into_iter()
                .map(|name| name.to_string().into());
            Ok(move |rules: &mut Rules| rules.script(&script).skipped.extend(names))
        };
        self.change("skip_fields", checked);
    }

    /// Makes the variable that saves call `old_name` load into the one called `new_name`. `script`
    /// may also be the name of a registered class. It also reaches changed resources, and the
    /// properties of captured nodes that have this script.
    #[func]
    pub fn rename_field(&mut self, script: Variant, old_name: GString, new_name: GString) {
        let classes = self.classes.clone();
        let checked = || {
            let named = || {
                classes
                    .script(&script.try_to_relaxed::<String>().ok()?)
                    .ok()
                    .cloned()
            };
            let script = script
                .try_to::<Gd<Script>>()
                .ok()
                .or_else(named)
                .ok_or_else(|| {
                    let found = describe(&script);
                    Misuse::new(
                        format_args!(
                            "{found} is neither a script nor the name of a registered one"
                        ),
                        PASS_A_CLASS,
                    )
                })?;
            if variables_of(&script).contains(&old_name) {
                let cause = format_args!("the class still has a variable \"{old_name}\"");
                return Err(Misuse::new(
                    cause,
                    "Pass the old name first, or move the value in a migration",
                ));
            }
            let [old, new] = [old_name, new_name].map(|name| name.to_string().into());
            Ok(move |rules: &mut Rules| _ = rules.script(&script).renamed.insert(old, new))
        };
        self.change("rename_field", checked);
    }

    /// Lets saves hold instances of one of Godot's classes, and of those that extend it. Pass
    /// the class or its name. `to_data` takes an instance and returns data that can be saved, and
    /// `from_data` takes that data and returns a new instance. Input events, [Image] and
    /// [RandomNumberGenerator] need no registration.
    #[func]
    pub fn register_type(&mut self, engine_class: Variant, to_data: Callable, from_data: Callable) {
        let checked = || {
            let name = registrable(&engine_class)?;
            let converter = Converter {
                to_data: valid(to_data, "to_data", "an instance and returns data")?,
                from_data: valid(from_data, "from_data", "the data and returns an instance")?,
            };
            Ok(move |rules: &mut Rules| _ = rules.types.insert(name.into(), converter))
        };
        self.change("register_type", checked);
    }

    /// Sets the function that gets a [KitMissing] for each resource or class in a save that the game
    /// no longer has. It runs before the migrations, and can call [method KitMissing.remove] or
    /// [method KitMissing.replace_with].
    #[func]
    pub fn on_missing(&mut self, handler: Callable) {
        let checked = || {
            let handler = valid(handler, "the handler", "a KitMissing")?;
            Ok(move |rules: &mut Rules| rules.on_missing = Some(handler))
        };
        self.change("on_missing", checked);
    }

    /// Adds a way to read the files that your game wrote before it used Ferrokit. `importer` takes
    /// the bytes of such a file, and returns its data, or `null` if the file is of another kind. It
    /// can be one of the methods of [KitImport]. The data loads as version 0, and the next save
    /// keeps the file aside.
    #[func]
    pub fn add_importer(&mut self, importer: Callable) {
        let checked = require_main_thread().and_then(|()| match is_built_in_importer(&importer) {
            true => Ok(importer),
            false => valid(
                importer,
                "the importer",
                "the bytes of a file and returns its data",
            ),
        });
        if let Some(importer) = checked.or_report("KitSaveSubsystem.add_importer") {
            self.importers.push(importer);
        }
    }
}

#[godot_api(secondary)]
impl KitSaves {
    /// See [method KitSaveSubsystem.skip_fields].
    #[func(gd_self)]
    pub fn skip_fields(this: Gd<Self>, script: Option<Gd<Script>>, names: PackedStringArray) {
        if let Some(mut subsystem) = default_of(this) {
            subsystem.bind_mut().skip_fields(script, names);
        }
    }

    /// See [method KitSaveSubsystem.rename_field].
    #[func(gd_self)]
    pub fn rename_field(this: Gd<Self>, script: Variant, old_name: GString, new_name: GString) {
        if let Some(mut subsystem) = default_of(this) {
            subsystem
                .bind_mut()
                .rename_field(script, old_name, new_name);
        }
    }

    /// See [method KitSaveSubsystem.register_type].
    #[func(gd_self)]
    pub fn register_type(
        this: Gd<Self>,
        engine_class: Variant,
        to_data: Callable,
        from_data: Callable,
    ) {
        if let Some(mut subsystem) = default_of(this) {
            subsystem
                .bind_mut()
                .register_type(engine_class, to_data, from_data);
        }
    }

    /// See [method KitSaveSubsystem.on_missing].
    #[func(gd_self)]
    pub fn on_missing(this: Gd<Self>, handler: Callable) {
        if let Some(mut subsystem) = default_of(this) {
            subsystem.bind_mut().on_missing(handler);
        }
    }

    /// See [method KitSaveSubsystem.add_importer].
    #[func(gd_self)]
    pub fn add_importer(this: Gd<Self>, importer: Callable) {
        if let Some(mut subsystem) = default_of(this) {
            subsystem.bind_mut().add_importer(importer);
        }
    }
}

const PASS_A_CLASS: &str = "Pass a class, such as Item";

impl KitSaveSubsystem {
    /// Makes the change that `checked` gives, or reports why it gives none.
    fn change<F: FnOnce(&mut Rules)>(
        &mut self,
        method: &str,
        checked: impl FnOnce() -> Result<F, Misuse>,
    ) {
        match require_main_thread().and_then(|()| checked()) {
            Ok(change) => self.classes.change_rules(change),
            Err(misuse) => misuse.report(&format!("KitSaveSubsystem.{method}")),
        }
    }
}

fn valid(function: Callable, name: &str, takes: &str) -> Result<Callable, Misuse> {
    let invalid = || {
        Misuse::new(
            format_args!("{name} cannot be called"),
            format_args!("Pass a function that takes {takes}"),
        )
    };
    function.is_valid().then_some(function).ok_or_else(invalid)
}

/// The names of a script's variables, and of the properties of the engine's class under it.
fn variables_of(script: &Gd<Script>) -> Vec<GString> {
    let inherited = ClassDb::singleton().class_get_property_list(&script.get_instance_base_type());
    let lists = [script.clone().get_script_property_list(), inherited];
    let properties = lists.iter().flat_map(Array::iter_shared);
    properties
        .map(|it| it.get_or_nil("name").stringify())
        .collect()
}

/// The name of a class that `register_type` can take.
fn registrable(value: &Variant) -> Result<String, Misuse> {
    let name = value
        .try_to_relaxed::<String>()
        .ok()
        .or_else(|| name_of_class(value));
    let classes = ClassDb::singleton();
    let Some(name) = name.filter(|name| classes.class_exists(name)) else {
        let cause = format_args!("{} names none of Godot's classes", describe(value));
        return Err(Misuse::new(
            cause,
            "Pass its name, such as \"Shape2D\". A script goes to register_class",
        ));
    };
    let (cause, fix) = if !classes.is_parent_class(&name, "RefCounted") {
        (
            "extends neither RefCounted nor Resource",
            "Save nodes with KitPersist and Saves.capture",
        )
    } else if classes.is_parent_class(&name, "Script") {
        (
            "is code, and saves hold none",
            "Save a name that your game looks the script up by",
        )
    } else if convert::is_built_in(&name) {
        ("is saved without registration", "Remove the call")
    } else {
        return Ok(name);
    };
    Err(Misuse::new(format_args!("{name} {cause}"), fix))
}

/// GDScript's value for a class does not tell its name, but an instance of it does.
fn name_of_class(class: &Variant) -> Option<String> {
    let object = class.try_to::<Gd<Object>>().ok();
    object.filter(|it| it.is_class("GDScriptNativeClass"))?;
    let instance = call_method(class, &"new".into(), &[])?;
    let object = instance.try_to::<Gd<Object>>().ok()?;
    let name = object.get_class().to_string();
    if !object.is_class("RefCounted") {
        object.free();
    }
    Some(name)
}
