//! Which of an object's properties are saved.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use ferrokit_save::{Error, Result, Text, Value};
use godot::classes::ClassDb;
use godot::obj::{EngineBitfield, EngineEnum};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

use super::assign::Assignments;
use super::classes::is_generator;
use super::rules::Rules;
use super::{raw, sizes};
use crate::runtime::has_csharp_script;

/// The engine's resources that consist of settings, which a game changes and a save may set. The
/// others are assets: they are large, the engine writes caches into some, and some hold code.
const SETTINGS: &[&str] = &[
    "AtlasTexture",
    "AudioEffect",
    "CameraAttributes",
    "Curve",
    "Curve2D",
    "Curve3D",
    "CurveTexture",
    "Environment",
    "Gradient",
    "GradientTexture1D",
    "GradientTexture2D",
    "InputEvent",
    "LabelSettings",
    "Material",
    "Noise",
    "NoiseTexture2D",
    "PhysicsMaterial",
    "PrimitiveMesh",
    "Shape2D",
    "Shape3D",
    "Shortcut",
    "Sky",
    "StyleBox",
    "Theme",
];

/// A property that is saved.
#[derive(Clone)]
pub(super) struct Variable {
    pub name: Text,
    pub property: StringName,
    /// `NIL` if it takes any type, and for the engine's properties, some of which are declared
    /// with a type that they do not have.
    pub declared: VariantType,
    /// Whether Godot would write it to a file, as it does an exported variable.
    pub is_stored: bool,
    /// Whether it refuses an object of another class without a word, as only GDScript does.
    pub checks_its_type: bool,
    /// Whether a file may put text into it. A game may evaluate a text, or open it as a path, so
    /// only a class that it has registered takes one.
    takes_text: bool,
    /// The most that it may be, if it is a size or a count of the engine's.
    limit: Option<u32>,
}

/// The variables of each script, looked up once for a whole conversion.
#[derive(Default)]
pub(super) struct Variables(HashMap<InstanceId, Rc<[Variable]>>);

impl Variables {
    /// Of a registered class: every script variable, and what the engine's base class stores. Of
    /// another: what its script stores, and what the engine's class stores if it is no asset.
    pub fn of(
        &mut self,
        object: &Gd<Object>,
        is_registered: bool,
        rules: &Rules,
    ) -> Rc<[Variable]> {
        let list = |object: &Gd<Object>, is_registered, has_settings| {
            list(object, is_registered, has_settings, rules.skipped(object))
        };
        let script = object.get_script().map(|script| script.instance_id());
        if let Some(known) = script.and_then(|script| self.0.get(&script)) {
            return known.clone();
        }
        match (script, has_settings(object)) {
            (None, false) if is_generator(object) => list(object, true, false),
            (None, false) => Rc::new([]),
            // The properties of these differ between instances.
            (_, true) => list(object, is_registered, true),
            (Some(script), false) => {
                let variables = list(object, is_registered, false);
                self.0.entry(script).or_insert(variables).clone()
            }
        }
    }
}

impl Variable {
    /// An item of a theme, a shader's parameter or a switch of an input event, which an object lists
    /// only once it is set.
    pub fn unlisted(object: &Gd<Object>, name: &Text) -> Option<Self> {
        let is_item = name.contains('/') && !name.contains('\0') && !is_bookkeeping(name);
        let is_switch =
            name == "command_or_control_autoremap" && object.is_class("InputEventWithModifiers");
        (is_switch || (is_item && has_settings(object))).then(|| Self {
            name: name.clone(),
            property: name.as_str().into(),
            declared: VariantType::NIL,
            is_stored: true,
            checks_its_type: false,
            takes_text: false,
            limit: None,
        })
    }

    /// See [`Assignments::set`].
    pub fn set(&self, object: &Gd<Object>, value: &Variant, assignments: &mut Assignments) -> bool {
        assignments.set(object, &self.property, self.declared, value)
    }

    /// Whether [`check`](Self::check) passes every value.
    pub fn takes_anything(&self) -> bool {
        self.takes_text && self.limit.is_none()
    }

    /// Refuses a value that a file may not put into this variable of `owner`.
    pub fn check(&self, value: &Value, owner: &str) -> Result<()> {
        match self.limit {
            Some(limit) => sizes::check(value, limit, &self.name, owner),
            None => self.check_text(value, owner),
        }
    }

    fn check_text(&self, value: &Value, resource: &str) -> Result<()> {
        match value {
            _ if self.takes_text => Ok(()),
            Value::Object(_) | Value::ChangedResource(_) => Ok(()),
            Value::String(_)
            | Value::StringName(_)
            | Value::NodePath(_)
            | Value::Strings(_)
            | Value::Bytes(_) => Err(Error::invalid_data(format_args!(
                "text that was changed in {resource} needs its class to be registered \
                 (see register_class)"
            ))),
            _ => value.try_for_each_child(|child| self.check_text(child, resource)),
        }
    }
}

fn has_settings(object: &Gd<Object>) -> bool {
    SETTINGS.iter().any(|class| object.is_class(*class))
}

fn is_bookkeeping(name: &str) -> bool {
    name == "script" || name.starts_with("resource_") || name.starts_with("metadata/")
}

fn list(
    object: &Gd<Object>,
    is_registered: bool,
    has_settings: bool,
    skipped: HashSet<Text>,
) -> Rc<[Variable]> {
    // Of a C# script only the exported members count, so that the editor and a game agree.
    let is_csharp = has_csharp_script(object);
    let takes_all = is_registered && !is_csharp;
    // These two store only bookkeeping, so every other property comes from the script.
    let class = object.get_class();
    let is_all_script = class == "Resource" || class == "RefCounted";
    let takes_others = is_registered || has_settings || is_all_script;
    // A name counts once, so one that is here from the start never does.
    let mut names = skipped;
    let variable = |property: VarDictionary| {
        let spelled: GString = property.get("name")?.try_to_relaxed().ok()?;
        let usage: PropertyUsageFlags = property.get("usage")?.try_to().ok()?;
        let name = raw::text(&spelled);
        let is_stored = usage.is_set(PropertyUsageFlags::STORAGE);
        let is_scripted = usage.is_set(PropertyUsageFlags::SCRIPT_VARIABLE);
        let is_saved = if is_scripted {
            is_stored || takes_all
        } else {
            is_stored && takes_others && !is_bookkeeping(&name)
        };
        (is_saved && names.insert(name.clone())).then_some(())?;
        Some(Variable {
            limit: sizes::limit(object, &name).filter(|_| !is_scripted),
            name,
            property: StringName::from(&spelled),
            declared: match is_scripted || is_all_script {
                true => VariantType::from_ord(property.get("type")?.try_to().ok()?),
                false => VariantType::NIL,
            },
            is_stored,
            checks_its_type: is_scripted && !is_csharp,
            takes_text: is_registered || (has_settings && !is_scripted),
        })
    };
    let mut properties = object.get_property_list();
    // A material lists no property of a feature that is off, but its class does. An input event
    // refuses those that it does not list.
    if has_settings && !object.is_class("InputEvent") {
        properties
            .extend_array(&ClassDb::singleton().class_get_property_list(&StringName::from(&class)));
    }
    properties.iter_shared().filter_map(variable).collect()
}
