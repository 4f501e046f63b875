//! The properties that a reset compares, listed once for each of the engine's classes.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use godot::classes::ClassDb;
use godot::classes::class_db::ApiType;
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

use super::getters::{Getter, Methods, PlainGetter};
use crate::pool::collider::in_physics_callback;
use crate::pool::{direct, live};
use crate::runtime::exit::{self, ExitStage};

/// State that no scene file holds, as class, getter and setter.
const UNSTORED: [(&str, &str, &str); 12] = [
    ("Object", "is_blocking_signals", "set_block_signals"),
    ("Node", "get_name", "set_name"),
    ("Node", "is_processing", "set_process"),
    ("Node", "is_physics_processing", "set_physics_process"),
    ("Node", "is_processing_input", "set_process_input"),
    (
        "Node",
        "is_processing_shortcut_input",
        "set_process_shortcut_input",
    ),
    (
        "Node",
        "is_processing_unhandled_input",
        "set_process_unhandled_input",
    ),
    (
        "Node",
        "is_processing_unhandled_key_input",
        "set_process_unhandled_key_input",
    ),
    (
        "Node",
        "get_multiplayer_authority",
        "set_multiplayer_authority",
    ),
    (
        "CanvasItem",
        "is_transform_notification_enabled",
        "set_notify_transform",
    ),
    (
        "Node3D",
        "is_transform_notification_enabled",
        "set_notify_transform",
    ),
    ("Timer", "is_paused", "set_paused"),
];

/// Stored properties that are left alone. They serve the editor, stand for other properties, or
/// are the business of a restart.
const IGNORED: [&str; 9] = [
    "anchors_preset",
    "editor_description",
    "emitting",
    "layout_mode",
    "process_mode",
    "resource_path",
    "script",
    "stream_paused",
    "_import_path",
];

/// Properties that most uses change, and whose setters change no other property.
const INDEPENDENT: [&str; 7] = [
    "modulate",
    "position",
    "rotation",
    "scale",
    "self_modulate",
    "transform",
    "velocity",
];

thread_local! {
    static CLASSES: RefCell<HashMap<String, Rc<Class>>> = {
        exit::at_exit(ExitStage::BeforeUnload, || drop(CLASSES.take()));
        RefCell::default()
    };
}

#[derive(Clone)]
pub(super) struct Property {
    /// That of the property, or of the setter if there is no property.
    pub name: StringName,
    setter: Setter,
    pub is_independent: bool,
}

#[derive(Clone, Copy)]
enum Setter {
    Property,
    Method,
    /// The engine refuses it during physics callbacks, even for an area that is in no space.
    RefusedInCallbacks,
}

impl Property {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            setter: match name {
                "monitorable" => Setter::RefusedInCallbacks,
                _ => Setter::Property,
            },
            is_independent: INDEPENDENT.contains(&name),
        }
    }

    pub fn write(&self, object: &Gd<Object>, value: &Variant) -> Option<()> {
        match self.setter {
            Setter::Method => drop(live(object)?.call(&self.name, std::slice::from_ref(value))),
            Setter::RefusedInCallbacks if in_physics_callback() => {
                live(object)?.set_deferred(&self.name, value);
            }
            Setter::Property | Setter::RefusedInCallbacks => {
                direct::set(object, &self.name, value)?
            }
        }
        Some(())
    }
}

/// The properties of a class and its bases, bases first, as a scene sets them.
#[derive(Clone, Default)]
pub(super) struct Class {
    /// Apart from `plain`, so that a comparison reads as little memory as it can.
    pub plain_getters: Vec<PlainGetter>,
    pub plain: Vec<Property>,
    /// The others. One without a getter is read by its name.
    pub boxed: Vec<(Property, Option<Getter>)>,
    /// The properties that it compares, and those that it leaves alone on purpose.
    pub covered: HashSet<String>,
}

impl Class {
    pub fn named(name: &StringName) -> Rc<Self> {
        let key = name.to_string();
        if let Some(known) = CLASSES.with_borrow(|classes| classes.get(&key).cloned()) {
            return known;
        }
        let class = Rc::new(Self::list(name));
        CLASSES.with_borrow_mut(|classes| classes.insert(key, class.clone()));
        class
    }

    fn list(name: &StringName) -> Self {
        let mut classes = ClassDb::singleton();
        let base = classes.get_parent_class(name);
        let mut class = match base.is_empty() {
            true => Self::default(),
            false => Self::clone(&Self::named(&base)),
        };
        // An extension's methods go when it is reloaded, so they are not bound.
        let methods =
            (classes.class_get_api_type(name) == ApiType::CORE).then(|| Methods::of(name));
        let getter = |method: &str| methods.as_ref()?.getter(method);
        let list = classes
            .class_get_property_list_ex(name)
            .no_inheritance(true);
        for info in list.done().iter_shared() {
            let property = info.get_or_nil("name").to_string();
            // Reading a pass that the particles do not have is an error, so each node lists its own.
            if property.starts_with("draw_pass_") {
                continue;
            }
            if IGNORED.contains(&property.as_str()) {
                class.covered.insert(property);
            } else if has_usage(&info, PropertyUsageFlags::STORAGE) {
                if !classes
                    .class_get_property_setter(name, &property)
                    .is_empty()
                {
                    let method = classes.class_get_property_getter(name, &property);
                    class.add(Property::new(&property), getter(&method.to_string()));
                }
                class.covered.insert(property);
            }
        }
        for (_, method, setter) in UNSTORED.iter().filter(|(owner, ..)| *name == *owner) {
            let property = Property {
                setter: Setter::Method,
                ..Property::new(setter)
            };
            if let Some(getter) = getter(method) {
                class.add(property, Some(getter));
            }
        }
        class
    }

    fn add(&mut self, property: Property, getter: Option<Getter>) {
        match getter.and_then(Getter::plain) {
            Some(getter) => {
                self.plain_getters.push(getter);
                self.plain.push(property);
            }
            None => self.boxed.push((property, getter)),
        }
    }
}

/// Whether an entry of a property list has this flag.
pub(in crate::pool) fn has_usage(info: &VarDictionary, flag: PropertyUsageFlags) -> bool {
    let usage = info.get_or_nil("usage").try_to::<i64>();
    usage.is_ok_and(|usage| usage as u64 & flag.ord() != 0)
}
