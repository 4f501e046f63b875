//! Reads the columns that a `KitData` script declares.

use std::fmt::Display;

use ferrokit_world::declare::{DataClass, DataField, Hint, Rules, ValueType};
use ferrokit_world::{Class, TypeKey};
use godot::classes::{ClassDb, ProjectSettings, Script};
use godot::global::type_string;
use godot::prelude::*;
use godot::register::info::{
    MethodFlags, PropertyHint, PropertyHintInfo, PropertyInfo, PropertyUsageFlags,
};

use crate::runtime::{Misuse, call_method, zero};
use crate::world::hosting::field_type::plain_value_type;
use crate::world::hosting::handle::{DATA_CLASS, ENTITY_CLASS};
use crate::world::hosting::value::from_variant;

pub fn is_data(script: &Gd<Script>) -> bool {
    script.get_instance_base_type() == DATA_CLASS
}

/// What queries know a script by.
pub fn key_of(script: &Gd<Script>) -> TypeKey {
    TypeKey(script.instance_id().to_i64() as u64)
}

/// The script, the one that it extends, and so on.
pub fn lineage(script: &Gd<Script>) -> impl Iterator<Item = Gd<Script>> {
    std::iter::successors(Some(script.clone()), |it| it.get_base_script())
}

/// Refuses a `KitData` script that is more than columns. No code of the script runs.
pub fn check_data_script(script: &Gd<Script>) -> Result<(), Misuse> {
    match is_data(script) {
        true => columns(script).map(drop),
        false => Ok(()),
    }
}

/// Declares the script's class. This runs the script's initializers, for the defaults.
pub fn declare(
    script: &Gd<Script>,
    parent: Option<&'static Class>,
) -> Result<&'static Class, Misuse> {
    let mut columns = columns(script)?;
    let inherited = parent.map_or(&[][..], |parent| &parent.fields);
    let place = |name: &StringName| inherited.iter().position(|it| *name == it.name);
    columns.sort_by_key(|(variable, _)| place(&variable.property_name).unwrap_or(usize::MAX));

    let sample = (!script.is_abstract()).then(|| instantiate(script));
    let sample = sample.transpose()?;
    let field = |(variable, value_type): (PropertyInfo, ValueType)| {
        let default = match &sample {
            Some(sample) if value_type != ValueType::Entity => sample.get(&variable.property_name),
            _ => zero(variable.variant_type),
        };
        Ok(DataField {
            name: variable.property_name.to_string(),
            value_type,
            default: from_variant(&default, "default", value_type, &Rules::NONE)?,
            hint: match value_type {
                // A class lives for good, and so must its hints.
                ValueType::Asset => Hint::Resource(variable.class_name.to_string().leak()),
                _ => Hint::None,
            },
            offset: None,
        })
    };
    let class = DataClass {
        name: name_of(script),
        key: key_of(script),
        parent,
        fields: columns
            .into_iter()
            .map(field)
            .collect::<Result<_, Misuse>>()?,
        size: None,
    };
    Ok(class.declare()?)
}

/// The script's variables and inspector groups, with those of its bases.
pub fn properties(script: &Gd<Script>) -> Vec<PropertyInfo> {
    let read = |entry: VarDictionary| {
        let number = |key: &str| entry.get(key)?.try_to::<i64>().ok();
        let text = |key: &str| entry.get_or_nil(key).stringify();
        Some(PropertyInfo {
            variant_type: VariantType::try_from_ord(number("type")? as i32)?,
            class_name: StringName::from(&text("class_name")),
            property_name: StringName::from(&text("name")),
            hint_info: PropertyHintInfo {
                hint: PropertyHint::try_from_ord(number("hint")? as i32)
                    .unwrap_or(PropertyHint::NONE),
                hint_string: text("hint_string"),
            },
            usage: PropertyUsageFlags::try_from_ord(number("usage")? as u64)?,
        })
    };
    let list = script.get_script_property_list();
    let properties = list.iter_shared().filter_map(read);
    properties
        .filter(|it| !it.usage.is_set(PropertyUsageFlags::CATEGORY))
        .collect()
}

/// The names of the script's functions that are static, or of those that are not.
pub fn functions(script: &Gd<Script>, is_static: bool) -> Vec<StringName> {
    let has_flag = |it: &VarDictionary| {
        let flags = it.get_or_nil("flags").try_to::<i64>().unwrap_or(0);
        flags as u64 & MethodFlags::STATIC.ord() != 0
    };
    let list = script.get_script_method_list();
    let wanted = list.iter_shared().filter(|it| has_flag(it) == is_static);
    wanted.map(|it| name_in(&it)).collect()
}

/// The names of the script's constants, enums, inner classes and static variables.
pub fn static_values(script: &Gd<Script>) -> Vec<StringName> {
    let mut names = Vec::new();
    for script in lineage(script) {
        let constants = script.get_script_constant_map().keys_array();
        names.extend(
            constants
                .iter_shared()
                .map(|it| StringName::from(&it.stringify())),
        );
    }
    let is_variable = |it: &VarDictionary| {
        let usage = it.get_or_nil("usage").try_to::<i64>().unwrap_or(0);
        usage as u64 & PropertyUsageFlags::SCRIPT_VARIABLE.ord() != 0
    };
    let own = script.get_property_list();
    names.extend(own.iter_shared().filter(is_variable).map(|it| name_in(&it)));
    names
}

fn name_in(member: &VarDictionary) -> StringName {
    StringName::from(&member.get_or_nil("name").stringify())
}

/// What messages and the debugger call it. The engine does not tell the name of an inner class.
fn name_of(script: &Gd<Script>) -> String {
    let names = [
        GString::from(&script.get_global_name()),
        script.get_path().get_file(),
    ];
    let name = names.iter().find(|it| !it.is_empty());
    name.map_or_else(
        || {
            let names: Vec<_> = variables(script)
                .map(|it| it.property_name.to_string())
                .collect();
            format!("{DATA_CLASS}({})", names.join(", "))
        },
        GString::to_string,
    )
}

fn variables(script: &Gd<Script>) -> impl Iterator<Item = PropertyInfo> + use<> {
    let properties = properties(script).into_iter();
    properties.filter(|it| it.usage.is_set(PropertyUsageFlags::SCRIPT_VARIABLE))
}

fn columns(script: &Gd<Script>) -> Result<Vec<(PropertyInfo, ValueType)>, Misuse> {
    let refuse = |what: &dyn Display, other_fix: &str| {
        Misuse::new(
            format_args!(
                "{} has {what}, but a KitData holds only columns",
                name_of(script)
            ),
            format_args!("{other_fix}, or extend KitComponent instead"),
        )
    };
    if let Some(function) = functions(script, false).first().map(StringName::to_string) {
        let accessor = function
            .strip_prefix('@')
            .and_then(|it| it.rsplit_once('_'));
        return Err(match accessor {
            Some((variable, kind)) => {
                refuse(&format_args!("a {kind} for `{variable}`"), "Remove it")
            }
            None => refuse(
                &format_args!("the method `{function}`"),
                "Use a static function",
            ),
        });
    }
    if let Some(signal) = script.get_script_signal_list().front() {
        return Err(refuse(
            &format_args!("the signal `{}`", name_in(&signal)),
            "Remove it",
        ));
    }
    let column = |variable: PropertyInfo| {
        let name = &variable.property_name;
        match column_type(&variable) {
            Some(value_type) => Ok((variable, value_type)),
            None => Err(refuse(
                &format_args!("the variable `{name}` {}", describe_type(&variable)),
                "Give it the type bool, int, float, Vector2, Vector2i, Vector3, Color, String, \
                StringName, PackedVector2Array, KitEntity, an enum or a resource",
            )),
        }
    };
    variables(script).map(column).collect()
}

fn describe_type(variable: &PropertyInfo) -> String {
    match variable.variant_type {
        VariantType::NIL => "without a type".to_owned(),
        VariantType::OBJECT => format!("of type {}", variable.class_name),
        other => format!("of type {}", type_string(other.ord().into())),
    }
}

fn column_type(variable: &PropertyInfo) -> Option<ValueType> {
    let class = &variable.class_name;
    match variable.variant_type {
        VariantType::OBJECT if *class == ENTITY_CLASS => Some(ValueType::Entity),
        VariantType::OBJECT => is_resource(class).then_some(ValueType::Asset),
        other => plain_value_type(other),
    }
}

/// Whether an engine class or a `class_name` is that of a resource.
fn is_resource(class: &StringName) -> bool {
    let (engine, list) = (
        ClassDb::singleton(),
        ProjectSettings::singleton().get_global_class_list(),
    );
    let base = |class: &StringName| {
        let entry = list
            .iter_shared()
            .find(|it| it.get_or_nil("class") == class.to_variant())?;
        Some(StringName::from(&entry.get_or_nil("base").stringify()))
    };
    // Scripts that extend each other in a circle are listed too.
    let mut lineage = std::iter::successors(Some(class.clone()), base).take(list.len() + 1);
    lineage.any(|it| engine.class_exists(&it) && engine.is_parent_class(&it, "Resource"))
}

fn instantiate(script: &Gd<Script>) -> Result<Gd<Object>, Misuse> {
    let object = call_method(&script.to_variant(), &"new".into(), &[]);
    object.and_then(|it| it.try_to().ok()).ok_or_else(|| {
        Misuse::new(
            format_args!("{} cannot be made with new()", name_of(script)),
            "Correct the script's errors",
        )
    })
}
