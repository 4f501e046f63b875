//! The script classes that a save may hold, and the names of types.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::LazyLock;

use ferrokit_save::{Error, Result, Text};
use godot::classes::{ClassDb, Script};
use godot::global::type_string;
use godot::meta::inspect;
use godot::obj::EngineEnum;
use godot::prelude::*;

use super::raw;
use super::resources::{file_of, resolve_uid};
use crate::runtime::{Misuse, as_array};

/// The name of an untyped container's type.
pub(crate) const UNTYPED: &str = "Variant";

/// The one class of the engine whose instances are saved, as their `seed` and `state`.
pub(crate) const GENERATOR: &str = "RandomNumberGenerator";

pub(super) fn is_generator(object: &Object) -> bool {
    object.get_script().is_none() && object.is_class(GENERATOR)
}

/// What a file may name beyond built-in types. The default allows no script class.
#[derive(Debug, Clone, Default)]
pub(crate) struct Classes {
    scripts: HashMap<Text, Gd<Script>>,
    /// The latest name of each script, which is the one that is saved.
    names: HashMap<InstanceId, Text>,
    redirects: HashMap<Text, Text>,
}

/// The type of a typed container's elements, as the engine takes it.
pub(crate) struct ElementType {
    pub builtin: VariantType,
    pub class: StringName,
    pub script: Variant,
}

thread_local! {
    static ALL_NAMES: RefCell<HashMap<InstanceId, Text>> = RefCell::default();
    /// A script may have several names, of which only the latest is written.
    static ALL_SCRIPTS: RefCell<Vec<(Text, InstanceId)>> = RefCell::default();
}

/// Each class that a subsystem has registered, under each of its names, latest first.
pub(crate) fn registered_classes() -> Vec<(Text, Gd<Script>)> {
    let living = |(name, id): &(Text, _)| Some((name.clone(), Gd::try_from_instance_id(*id).ok()?));
    ALL_SCRIPTS.with_borrow(|scripts| scripts.iter().rev().filter_map(living).collect())
}

impl Classes {
    /// Knows each class that any subsystem has, since a capture cannot tell which one will save it.
    /// It can name them, and not build them.
    pub(super) fn of_all_subsystems() -> Self {
        Self {
            names: ALL_NAMES.with_borrow(Clone::clone),
            ..Self::default()
        }
    }

    /// Allows a class under `name`; if that is empty, under its `class_name`, or else its path.
    pub fn register(&mut self, script: &Gd<Script>, name: &str) -> std::result::Result<(), Misuse> {
        let name = match (name, script.get_global_name().to_string()) {
            ("", global) if global.is_empty() => script.get_path().to_string(),
            ("", global) => global,
            _ => name.to_owned(),
        };
        self.check_name(script, &name)?;
        check_buildable(script, &name)?;
        self.scripts.insert(Text::new(&name), script.clone());
        let name = Text::from(name);
        ALL_NAMES.with_borrow_mut(|names| names.insert(script.instance_id(), name.clone()));
        ALL_SCRIPTS.with_borrow_mut(|scripts| {
            let entry = (name.clone(), script.instance_id());
            scripts.retain(|other| *other != entry && other.1.lookup_validity());
            scripts.push(entry);
        });
        self.names.insert(script.instance_id(), name);
        Ok(())
    }

    fn check_name(&self, script: &Gd<Script>, name: &str) -> std::result::Result<(), Misuse> {
        let cause = if name.is_empty() {
            "the class has no class_name and no file of its own".to_owned()
        } else if name.contains([',', '[', ']']) || name.trim() != name {
            format!("{name:?} cannot name a class")
        } else if self.scripts.get(name).is_some_and(|other| other != script)
            || engine_type(name).is_some()
        {
            format!("another class is called {name}")
        } else {
            return Ok(());
        };
        Err(Misuse::new(
            cause,
            "Pass a name of its own as the second argument",
        ))
    }

    /// Makes references to `from` load `to`. Either may be a `uid://` path.
    pub fn redirect(&mut self, from: &str, to: &str) {
        self.redirects
            .insert(resolve_uid(from).into(), resolve_uid(to).into());
    }

    /// Where the resource is that a file names. What is built into a file moves with it.
    pub(super) fn resource_path(&self, saved: &str) -> Text {
        let (file, id) = saved.split_at(file_of(saved).len());
        let file = resolve_uid(file);
        match (self.redirects.get(saved), self.redirects.get(&*file)) {
            (Some(path), _) => path.clone(),
            (None, moved) => [moved.map_or(&*file, Text::as_str), id]
                .into_iter()
                .collect(),
        }
    }

    /// Whether an object is saved whole: its script is registered, or it is a generator.
    pub(super) fn has_class_of(&self, object: &Object) -> bool {
        let script = object.get_script();
        script.is_some_and(|script| self.names.contains_key(&script.instance_id()))
            || is_generator(object)
    }

    pub(super) fn script(&self, name: &str) -> Result<&Gd<Script>> {
        self.scripts.get(name).ok_or_else(|| unregistered(name))
    }

    pub(super) fn name(&self, script: &Gd<Script>) -> Result<Text> {
        self.names
            .get(&script.instance_id())
            .cloned()
            .ok_or_else(|| {
                let names = [
                    script.get_global_name().to_string(),
                    script.get_path().to_string(),
                ];
                let name = names.iter().find(|name| !name.is_empty());
                unregistered(name.map_or("(an inner class)", String::as_str))
            })
    }

    pub(super) fn type_name(&self, element: inspect::ElementType) -> Result<Text> {
        type_name(element, |script| self.name(script))
    }

    pub(super) fn element_type(&self, name: &str) -> Result<ElementType> {
        match self.scripts.get(name) {
            Some(script) => Ok(ElementType::script(script)),
            None => ElementType::named(name),
        }
    }
}

/// The name of a typed container's type, with `name` for a script's.
pub(crate) fn type_name(
    element: inspect::ElementType,
    name: impl FnOnce(&Gd<Script>) -> Result<Text>,
) -> Result<Text> {
    Ok(match element {
        inspect::ElementType::Builtin(builtin) => builtin_name(builtin),
        inspect::ElementType::Class(class) => class.to_string().into(),
        inspect::ElementType::ScriptClass(class) => name(
            &class
                .script()
                .ok_or_else(|| unregistered("(a freed script)"))?,
        )?,
        _ => UNTYPED.into(),
    })
}

impl ElementType {
    /// A built-in type, or a class of the engine.
    pub fn named(name: &str) -> Result<Self> {
        engine_type(name).ok_or_else(|| unregistered(name))
    }

    pub fn script(script: &Gd<Script>) -> Self {
        Self {
            builtin: VariantType::OBJECT,
            class: script.get_instance_base_type(),
            script: script.to_variant(),
        }
    }

    pub fn builtin(builtin: VariantType) -> Self {
        Self {
            builtin,
            class: StringName::default(),
            script: Variant::nil(),
        }
    }

    /// The type that a container gives through its methods whose names start with `getter`.
    pub fn of(container: &Variant, getter: &str) -> Self {
        let get = |part| container.call(&format!("{getter}_{part}"), &[]);
        Self {
            builtin: VariantType::from_ord(get("builtin").to()),
            class: get("class_name").to(),
            script: get("script"),
        }
    }

    /// Whether a container of this type takes the variant without an error.
    pub fn accepts(&self, variant: &Variant) -> bool {
        use VariantType as Type;
        match (self.builtin, variant.get_type()) {
            (Type::OBJECT, Type::OBJECT) => variant.try_to::<Gd<Object>>().is_ok_and(|object| {
                let mut scripts =
                    std::iter::successors(object.get_script(), |s| s.get_base_script());
                object.is_class(&GString::from(&self.class))
                    && (self.script.is_nil() || scripts.any(|s| s.to_variant() == self.script))
            }),
            (Type::NIL, _)
            | (Type::OBJECT, Type::NIL)
            | (Type::FLOAT, Type::INT)
            | (Type::STRING_NAME, Type::STRING)
            | (Type::STRING, Type::STRING_NAME) => true,
            (wanted, actual) => wanted == actual,
        }
    }
}

pub(crate) fn builtin_name(builtin: VariantType) -> Text {
    static NAMES: LazyLock<Vec<Text>> = LazyLock::new(|| {
        Vec::from_iter((0..VariantType::MAX.ord()).map(|it| raw::text(&type_string(it.into()))))
    });
    NAMES[builtin.ord() as usize].clone()
}

fn engine_type(name: &str) -> Option<ElementType> {
    thread_local! {
        static BUILTINS: HashMap<Text, VariantType> = (1..VariantType::MAX.ord())
            .map(VariantType::from_ord)
            .filter(|builtin| *builtin != VariantType::OBJECT)
            .map(|builtin| (builtin_name(builtin), builtin))
            .chain([(UNTYPED.into(), VariantType::NIL)])
            .collect();
    }
    let (builtin, class) = match BUILTINS.with(|builtins| builtins.get(name).copied()) {
        Some(builtin) => (builtin, StringName::default()),
        None if name.contains('\0') || !ClassDb::singleton().class_exists(name) => return None,
        None => (VariantType::OBJECT, name.into()),
    };
    Some(ElementType {
        builtin,
        class,
        script: Variant::nil(),
    })
}

fn check_buildable(script: &Gd<Script>, name: &str) -> std::result::Result<(), Misuse> {
    if !ClassDb::singleton().is_parent_class(&script.get_instance_base_type(), "RefCounted") {
        return Err(Misuse::new(
            format_args!("{name} extends neither RefCounted nor Resource"),
            "Save nodes with KitPersist and Saves.capture",
        ));
    }
    let count = |method: &VarDictionary, key| {
        let list = method.get(key).and_then(|list| as_array(&list));
        list.map_or(0, |list| list.len())
    };
    let methods = script.clone().get_script_method_list();
    let init = methods
        .iter_shared()
        .find(|method| method.get("name") == Some("_init".to_variant()));
    if init.is_some_and(|init| count(&init, "args") > count(&init, "default_args")) {
        return Err(Misuse::new(
            format_args!("{name} cannot be built without arguments"),
            "Give every parameter of its _init a default value",
        ));
    }
    Ok(())
}

fn unregistered(name: &str) -> Error {
    Error::invalid_data(format_args!(
        "the class {name} is not registered (see register_class)"
    ))
}
