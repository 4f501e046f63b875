//! How a field of each type is spelled in a scene.
//!
//! A field's type is known, so its value needs no tag: a vector is a list, an enum is a name, a
//! resource is a path and an entity is a UUID. What has no such spelling stays as it is, for the
//! serializer to tag or to refuse.

use ferrokit_save::{Error, Result, Step};
use ferrokit_world::declare::{Field, Hint, ValueType};
use godot::builtin::{AnyArray, AnyDictionary};
use godot::classes::Script;
use godot::meta::inspect::ElementType;
use godot::prelude::*;

use super::data::{copy, expected, list, number, pairs, string, text, type_name, whole_number};
use super::{numbers, resources};
use crate::runtime::{as_packed, to_gstring};
use crate::world::hosting;

/// The type of a field, or of the elements of its container.
pub(super) enum Kind {
    Any,
    Builtin(VariantType),
    /// An int whose values have names.
    Enum(Vec<(String, i64)>),
    Entity,
    /// An object of one of these engine or script classes, separated by commas.
    Object(String),
    /// An array like this one, and its elements.
    List(Variant, Box<Kind>),
    /// A dictionary like this one, its keys and its values.
    Map(Variant, Box<[Kind; 2]>),
}

/// Gives the UUID of a `KitEntity` of the world that is being written, or else null.
pub(super) type SpellEntity<'a> = &'a dyn Fn(&Variant) -> Variant;

/// Gives the `KitEntity` that has a UUID or a name in the scene that is being read.
pub(super) type FindEntity<'a> = &'a dyn Fn(&str) -> Result<Variant>;

impl Kind {
    /// That of a field that is declared in Rust.
    pub fn of_field(field: &Field) -> Self {
        Self::Builtin(match (field.value_type, field.rules.hint) {
            (ValueType::Enum(enumeration), _) => {
                let names = enumeration
                    .constants
                    .iter()
                    .map(|(name, _)| (*name).to_owned());
                return Self::Enum(names.zip(0..).collect());
            }
            (ValueType::Entity, _) => return Self::Entity,
            (ValueType::Asset, Hint::Resource(classes)) => return Self::Object(classes.to_owned()),
            (ValueType::Asset, _) => return Self::Object("Resource".to_owned()),
            (ValueType::Bool, _) => VariantType::BOOL,
            (ValueType::Int(_), _) => VariantType::INT,
            (ValueType::IntVector, _) => VariantType::VECTOR2I,
            (ValueType::Vector3, _) => VariantType::VECTOR3,
            (ValueType::Name, _) => VariantType::STRING_NAME,
            (ValueType::Float | ValueType::Double, _) => VariantType::FLOAT,
            (ValueType::Vector, _) => VariantType::VECTOR2,
            (ValueType::Color, _) => VariantType::COLOR,
            (ValueType::Text, _) => VariantType::STRING,
            (ValueType::Points, _) => VariantType::PACKED_VECTOR2_ARRAY,
        })
    }

    /// That of a script's variable, which holds `current`.
    pub fn of_variable(declared: VariantType, class: &str, current: &Variant) -> Self {
        let (array, dictionary) = (
            current.try_to::<AnyArray>(),
            current.try_to::<AnyDictionary>(),
        );
        match (declared, array, dictionary) {
            (VariantType::ARRAY, Ok(array), _) => Self::List(
                current.clone(),
                Box::new(Self::of_element(array.element_type())),
            ),
            (VariantType::DICTIONARY, _, Ok(it)) => {
                let types = [it.key_element_type(), it.value_element_type()];
                Self::Map(current.clone(), Box::new(types.map(Self::of_element)))
            }
            (VariantType::OBJECT, ..) => Self::of_class(class.to_owned()),
            (VariantType::NIL, ..) => Self::Any,
            _ => Self::Builtin(declared),
        }
    }

    /// That of a C# member that holds an entity, or an array of them.
    pub fn of_entities(declared: VariantType) -> Self {
        match declared {
            VariantType::ARRAY => Self::List(VarArray::new().to_variant(), Box::new(Self::Entity)),
            _ => Self::Entity,
        }
    }

    /// That of an int with the hint `Idle,Fire Ball:5,Ice`, which has IDLE, FIRE_BALL and ICE.
    pub fn of_enum_hint(hint: &str) -> Self {
        let mut next = 0;
        let constant = |entry: &str| {
            let (name, value) = entry.split_once(':').unwrap_or((entry, ""));
            let value: i64 = value.trim().parse().unwrap_or(next);
            next = value.wrapping_add(1);
            (name.trim().to_uppercase().replace(' ', "_"), value)
        };
        Self::Enum(hint.split(',').map(constant).collect())
    }

    fn of_element(element: ElementType) -> Self {
        match element {
            ElementType::Builtin(builtin) => Self::Builtin(builtin),
            ElementType::Class(class) => Self::of_class(class.to_string()),
            ElementType::ScriptClass(class) => {
                Self::Object(class.script().as_ref().map(script_name).unwrap_or_default())
            }
            _ => Self::Any,
        }
    }

    fn of_class(class: String) -> Self {
        match class.as_str() {
            hosting::ENTITY_CLASS => Self::Entity,
            "" => Self::Object("Object".to_owned()),
            _ => Self::Object(class),
        }
    }

    /// Whether its values can only be made once the scene's entities exist.
    pub fn holds_entities(&self) -> bool {
        match self {
            Self::Entity => true,
            Self::List(_, element) => element.holds_entities(),
            Self::Map(_, kinds) => kinds.iter().any(Self::holds_entities),
            _ => false,
        }
    }

    /// The data for a value, which must be a copy: the two may share containers.
    pub fn spell(&self, value: &Variant, entities: SpellEntity) -> Variant {
        let spelled = match self {
            Self::Any => None,
            Self::Builtin(VariantType::STRING_NAME | VariantType::NODE_PATH) => {
                Some(value.stringify().to_variant())
            }
            Self::Builtin(VariantType::PACKED_STRING_ARRAY) => {
                as_packed::<GString>(value).map(|it| {
                    it.as_slice()
                        .iter()
                        .map(GString::to_variant)
                        .collect::<VarArray>()
                        .to_variant()
                })
            }
            Self::Builtin(_) => numbers::spell(value),
            Self::Enum(constants) => {
                let constant = constants.iter().find(|(_, it)| it.to_variant() == *value);
                constant.map(|(name, _)| name.to_variant())
            }
            Self::Entity => Some(entities(value)),
            Self::Object(_) => resources::lasting_path(value).map(|path| path.to_variant()),
            Self::List(_, element) => {
                let items = list(value, |item| Ok(element.spell(item, entities)));
                items
                    .ok()
                    .map(|items| VarArray::from_iter(items).to_variant())
            }
            Self::Map(_, kinds) => pairs(value).ok().map(|pairs| {
                let mut entries = VarDictionary::new();
                for (key, value) in pairs {
                    // A list makes a poor key, so numbers keep their tag there.
                    let key = match (&kinds[0], numbers::spell(&key)) {
                        (_, Some(_)) => key,
                        (kind, None) => kind.spell(&key, entities),
                    };
                    entries.set(&key, &kinds[1].spell(&value, entities));
                }
                entries.to_variant()
            }),
        };
        spelled.unwrap_or_else(|| value.clone())
    }

    /// The value for some data, which is its spelling or the value itself.
    pub fn read(&self, data: &Variant, entities: FindEntity) -> Result<Variant> {
        match self {
            Self::Any => copy(data),
            Self::Builtin(wanted) => read_builtin(*wanted, data),
            Self::Enum(constants) => read_enum(constants, data).map(|it| it.to_variant()),
            Self::Entity | Self::Object(_) if data.is_nil() => Ok(Variant::nil()),
            Self::Entity => {
                entities(&text(data).ok_or_else(|| expected("an entity's UUID or name", data))?)
            }
            Self::Object(classes) => read_object(classes, data),
            Self::List(like, element) => {
                let array = emptied(like);
                for item in list(data, |item| element.read(item, entities))? {
                    array.call("append", &[item]);
                }
                Ok(array)
            }
            Self::Map(like, kinds) => {
                let dictionary = emptied(like);
                for (key, value) in pairs(data)? {
                    let entry = [(&kinds[0], &key), (&kinds[1], &value)];
                    let entry = entry.iter().map(|(kind, data)| kind.read(data, entities));
                    let within = |error: Error| error.within(step_to(&key));
                    dictionary.call("set", &entry.collect::<Result<Vec<_>>>().map_err(within)?);
                }
                Ok(dictionary)
            }
        }
    }
}

pub(super) fn read_builtin(wanted: VariantType, data: &Variant) -> Result<Variant> {
    Ok(match wanted {
        _ if data.get_type() == wanted => copy(data)?,
        VariantType::BOOL => return Err(expected("true or false", data)),
        VariantType::INT => whole_number(data)?.to_variant(),
        VariantType::FLOAT => number(data)?.to_variant(),
        VariantType::STRING => to_gstring(&string(data)?).to_variant(),
        VariantType::STRING_NAME => StringName::from(&to_gstring(&string(data)?)).to_variant(),
        VariantType::NODE_PATH => match string(data)? {
            path if path.contains("::") => return Err(expected("a NodePath", data)),
            path => NodePath::from(&path).to_variant(),
        },
        VariantType::PACKED_STRING_ARRAY => {
            let texts = list(data, |item| Ok(to_gstring(&string(item)?)))?;
            PackedStringArray::from(texts).to_variant()
        }
        _ => numbers::read(wanted, data).unwrap_or_else(|| {
            Err(expected(
                format_args!("a value of type {}", type_name(wanted)),
                data,
            ))
        })?,
    })
}

fn read_enum(constants: &[(String, i64)], data: &Variant) -> Result<i64> {
    // Godot hands out a script's constants with their words respaced, so only letters and digits count.
    let letters = |name: &str| name.replace([' ', '_'], "").to_uppercase();
    let found = match text(data) {
        Some(name) => {
            let exact = constants.iter().find(|it| it.0 == name);
            let constant =
                exact.or_else(|| constants.iter().find(|it| letters(&it.0) == letters(&name)));
            constant.map(|it| it.1)
        }
        None => whole_number(data).ok(),
    };
    found.ok_or_else(|| {
        let names: Vec<_> = constants.iter().map(|it| it.0.as_str()).collect();
        expected(format_args!("one of {}", names.join(", ")), data)
    })
}

fn read_object(classes: &str, data: &Variant) -> Result<Variant> {
    let object = match text(data) {
        Some(path) => resources::load(&path)?.upcast(),
        None => (data.try_to::<Gd<Object>>())
            .map_err(|_| expected("a path that starts with res://", data))?,
    };
    let scripts = || std::iter::successors(object.get_script(), |it| it.get_base_script());
    let is = |class| object.is_class(class) || scripts().any(|it| script_name(&it) == class);
    if classes.split(',').any(is) {
        return Ok(object.to_variant());
    }
    let (wanted, found) = (classes.replace(',', " or "), object.get_class());
    Err(Error::invalid_data(format_args!(
        "expected a {wanted}, found a {found}"
    )))
}

/// Tells a script from every other one, and names it as well as it can be named.
fn script_name(script: &Gd<Script>) -> String {
    match script.get_global_name().to_string() {
        name if name.is_empty() => script.to_string(),
        name => name,
    }
}

fn step_to(key: &Variant) -> Step {
    match key.try_to::<i64>() {
        Ok(number) => Step::Key(ferrokit_save::Value::Int(number)),
        Err(_) => Step::key(&key.stringify().to_string()),
    }
}

/// An empty container with the element types of this one.
fn emptied(like: &Variant) -> Variant {
    let container = like.call("duplicate", &[]);
    container.call("clear", &[]);
    container
}
