//! The script classes that a save may hold, and the names of types.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::LazyLock;

use ferrokit_save::{Error, Result, Text};
use godot::classes::{ClassDb, Script};
use godot::global::type_string;
use godot::meta::inspect;
use godot::obj::EngineEnum;
use godot::prelude::*;

use super::rules::Rules;
use super::{raw, types};
use crate::runtime::{Misuse, as_array};

/// The name of an untyped container's type.
pub(crate) const UNTYPED: &str = "Variant";

/// The class of the engine whose instances are saved as their `seed` and `state`.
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
    rules: Rc<Rules>,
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
    pub fn of_all_subsystems() -> Self {
        Self {
            scripts: registered_classes().into_iter().rev().collect(),
            names: ALL_NAMES.with_borrow(Clone::clone),
            rules: Rc::new(Rules::of_all_subsystems()),
        }
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    pub fn change_rules(&mut self, change: impl FnOnce(&mut Rules)) {
        Rules::change(&mut self.rules, change);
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

    /// Whether an object is saved whole: its script is registered, or it has none and is of one of
    /// the [`types`].
    pub(super) fn has_class_of(&self, object: &Object) -> bool {
        match object.get_script() {
            Some(script) => self.names.contains_key(&script.instance_id()),
            None => types::name_of(object, &self.rules).is_some(),
        }
    }

    /// A registered script, by its name, or by its path as Godot's own files have it.
    pub fn script(&self, name: &str) -> Result<&Gd<Script>> {
        let by_path = || {
            let path = name
                .contains("://")
                .then(|| self.rules.resource_path(name))?;
            self.scripts
                .values()
                .find(|script| script.get_path() == path.as_str())
        };
        self.scripts
            .get(name)
            .or_else(by_path)
            .ok_or_else(|| unregistered(name))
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
            None => {
                ElementType::named(name).or_else(|_| self.script(name).map(ElementType::script))
            }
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
