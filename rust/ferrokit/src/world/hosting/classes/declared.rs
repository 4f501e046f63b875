//! Turns a component's Rust declaration into a Godot class.

use std::sync::{Arc, Mutex};

use ferrokit_world::declare::{Field, Hint, Method, Rules, ValueType};
use ferrokit_world::{Character, Class, Component, Value, World};
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo};
use smallvec::SmallVec;

use super::fields::{get, get_name, get_position, set, set_position, to_variant};
use super::{layers, slide_collision};
use crate::runtime::Misuse;
use crate::world::classdb::{Arguments, ClassSpec, Creation, Instance, Parameter, Type};
use crate::world::hosting::component_type::NAME_METHOD;
use crate::world::hosting::field_type::type_of;
use crate::world::hosting::handle::{BASE_CLASS, COMPONENTS, ComponentData};
use crate::world::hosting::host::Host;
use crate::world::hosting::value::{field_to_variant, from_variant};

pub fn register(class: &'static Class) {
    let template = || ComponentData {
        template: Some(Mutex::new(class.instantiate())),
        ..ComponentData::default()
    };
    let creation = if class.is_abstract {
        Creation::Internal
    } else {
        Creation::Public(Box::new(template))
    };
    let parent = class.parent.map_or(BASE_CLASS, |parent| parent.name);
    let mut spec = ClassSpec::new(class.name, parent, class.doc, creation);
    spec.name_method(NAME_METHOD);

    let defaults = class.instantiate();
    let mut enumerations = Vec::new();
    for (index, field) in class.own_fields() {
        let of = type_of(class, field.value_type, &field.rules);
        let property = if World::is_position(class, index) {
            let get = move |this: &Instance<_>| get_position(this, index);
            let set = move |this: &Instance<_>, it: &Variant| set_position(this, index, field, it);
            spec.property(field.name, field.doc, of, get, set)
        } else {
            let is_name = field.value_type == ValueType::Name;
            let get = move |this: &Instance<_>| match is_name {
                true => get_name(this, index),
                false => get(this, index),
            };
            let set = move |this: &Instance<_>, it: &Variant| set(this, index, field, it);
            spec.property(field.name, field.doc, of, get, set)
        };
        // Entities and their parents exist only while a game runs, so no file can hold them.
        if field.value_type != ValueType::Entity && index < class.stored_count() {
            property.export(
                hint(field),
                field_to_variant(&defaults.field(index), field.value_type),
                field.rules.group,
            );
        }
        if layers::has_layer_methods(class, field) {
            layers::add_methods(&mut spec, index, field);
        }
        if let ValueType::Enum(enumeration) = field.value_type
            && !enumerations.contains(&enumeration)
        {
            enumerations.push(enumeration);
            for (value, (name, doc)) in (0..).zip(enumeration.constants) {
                spec.constant(enumeration.name, name, value, doc);
            }
        }
    }
    for method in &class.methods {
        let parameters = method.parameters.iter().map(|it| Parameter {
            name: it.name,
            of: type_of(class, it.value_type, &Rules::NONE),
            default: (it.default.as_ref())
                .map(|value| Arc::new(|| field_to_variant(value, it.value_type)) as _),
        });
        let returns = method
            .returns
            .map_or(Type::Void, |it| type_of(class, it, &Rules::NONE));
        let handler = move |this: &Instance<_>, arguments: Arguments| call(this, method, arguments);
        spec.method(
            method.name,
            method.doc,
            parameters.collect::<Vec<_>>(),
            returns,
            handler,
        );
    }
    if class == Character::class() {
        slide_collision::add_to_character(&mut spec);
    }
    spec.register(&COMPONENTS);
}

fn call(this: &ComponentData, method: &Method, arguments: Arguments) -> Result<Variant, Misuse> {
    let (host, component) = Host::locate(this)?;
    let values = method.parameters.iter().zip(arguments);
    let values =
        values.map(|(it, argument)| from_variant(argument, it.name, it.value_type, &Rules::NONE));
    let values: SmallVec<[Value; 4]> = values.collect::<Result<_, _>>()?;
    let result = host.world()?.call(method, component, &values)?;
    host.move_nodes()?;
    to_variant(&result, Some(&host))
}

fn hint(field: &Field) -> PropertyHintInfo {
    let suffix = if let Hint::Unit(unit) = field.rules.hint {
        format!("suffix:{unit}")
    } else {
        String::new()
    };
    let (hint, text) = match (field.value_type, field.rules.hint, field.rules.range) {
        (ValueType::Enum(enumeration), ..) => {
            // As in Godot, MOTION_MODE_GROUNDED reads "Grounded".
            let prefix = GString::from(enumeration.name).capitalize().to_string() + " ";
            let labels = enumeration.constants.iter().map(|(name, _)| {
                let label = GString::from(*name).capitalize().to_string();
                label.strip_prefix(&prefix).unwrap_or(&label).to_owned()
            });
            (PropertyHint::ENUM, labels.collect::<Vec<_>>().join(","))
        }
        (_, Hint::Resource(classes), _) => (PropertyHint::RESOURCE_TYPE, classes.to_owned()),
        (ValueType::Asset, ..) => (PropertyHint::RESOURCE_TYPE, "Resource".to_owned()),
        (_, Hint::Layers, _) => (PropertyHint::LAYERS_2D_PHYSICS, String::new()),
        (_, Hint::Angle, _) => (
            PropertyHint::RANGE,
            "-360,360,0.1,or_less,or_greater,radians_as_degrees".to_owned(),
        ),
        (ValueType::Int(_) | ValueType::Float | ValueType::Vector, _, Some((least, greatest))) => {
            let step = if matches!(field.value_type, ValueType::Int(_)) {
                1.0
            } else {
                0.001
            };
            // A slider over a wide range is useless.
            let slider = if greatest - least > 100.0 {
                "hide_control,"
            } else {
                ""
            };
            (
                PropertyHint::RANGE,
                format!("{least},{greatest},{step},{slider}{suffix}"),
            )
        }
        _ => (PropertyHint::NONE, suffix),
    };
    PropertyHintInfo {
        hint,
        hint_string: GString::from(&text),
    }
}
