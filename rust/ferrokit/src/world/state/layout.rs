//! Which variables of a class are state, and how they are read and set.

use std::cell::RefCell;
use std::hash::Hasher;
use std::sync::Arc;

use ferrokit_save::{Error, Result, Text};
use ferrokit_world::Hosted;
use godot::classes::{ClassDb, Script};
use godot::obj::EngineEnum;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyUsageFlags};
use rustc_hash::FxHashMap;
use twox_hash::XxHash64;

use super::csharp;
use crate::runtime::{as_array, call_method, get_property, zero};
use crate::save::shared::{GENERATOR, UNTYPED, builtin_name};
use crate::world::csharp::script::is_component;
use crate::world::csharp::structs::is_struct_template;
use crate::world::hosting::{ENTITY_CLASS, WorldId};

/// A class whose instances have state.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(in crate::world) enum Class {
    Script(InstanceId),
    Generator,
    /// A C# class that is no object of the engine, by its full name.
    Managed(Text),
}

/// The variables of a class that can be state. It does not keep a script loaded.
pub(in crate::world) struct Layout {
    pub class: Class,
    /// Those that the engine reaches, and then the [fields](Access::Field).
    pub variables: Vec<Variable>,
    /// A hash of the variables' names.
    pub digest: u64,
    /// Whether an instance that a variable holds is state. A component's template is not.
    pub is_object: bool,
    first_field: usize,
}

pub(in crate::world) struct Variable {
    pub name: Text,
    pub property: StringName,
    pub declared: Declared,
    /// Whether it is declared as an array or a dictionary with element types.
    pub is_typed_container: bool,
    /// The type of a C# array's elements, which an array that is null cannot show.
    pub element: Option<Declared>,
    /// An exported variable is state whatever it holds.
    pub is_exported: bool,
    /// Whether it is an `int` that needs all its bits, which Godot's own JSON class would round.
    pub is_wide: bool,
    pub access: Access,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::world) enum Access {
    Direct,
    /// A C# field, which the engine does not list.
    Field,
    Setter,
    /// It is not exported and has a getter too, so it may stand for something of its entity's.
    Accessors,
}

/// The type that a variable, a field or a container's elements are declared with.
#[derive(Clone)]
pub(in crate::world) struct Declared {
    /// `NIL` for one that takes any.
    pub builtin: VariantType,
    /// The name of the built-in type, or of an object's classes, with commas between them.
    pub name: Text,
    /// The names of an enum's values.
    pub constants: Vec<(Text, i64)>,
}

thread_local! {
    static KNOWN: RefCell<FxHashMap<Class, Arc<Layout>>> = RefCell::default();
}

pub(in crate::world) fn forget_layouts() {
    KNOWN.take();
}

impl Declared {
    pub const ANY: Self = Self {
        builtin: VariantType::NIL,
        name: Text::new_inline(UNTYPED),
        constants: Vec::new(),
    };

    pub fn builtin(builtin: VariantType) -> Self {
        let name = match builtin {
            VariantType::NIL => UNTYPED.into(),
            _ => builtin_name(builtin),
        };
        Self {
            builtin,
            name,
            constants: Vec::new(),
        }
    }

    pub fn object(classes: &str) -> Self {
        Self {
            builtin: VariantType::OBJECT,
            name: if classes.is_empty() {
                "Object"
            } else {
                classes
            }
            .into(),
            constants: Vec::new(),
        }
    }

    pub fn enumeration(constants: Vec<(Text, i64)>) -> Self {
        Self {
            constants,
            ..Self::builtin(VariantType::INT)
        }
    }

    /// The hint `Idle,Fire Ball:5,Ice` has IDLE, FIRE_BALL and ICE.
    pub fn of_enum_hint(hint: &str) -> Self {
        let mut next = 0;
        let constant = |entry: &str| {
            let (name, value) = entry.split_once(':').unwrap_or((entry, ""));
            let value: i64 = value.trim().parse().unwrap_or(next);
            next = value.wrapping_add(1);
            (name.trim().to_uppercase().replace(' ', "_").into(), value)
        };
        Self::enumeration(hint.split(',').map(constant).collect())
    }

    /// An array's hint is `TYPE/HINT:CLASS`, of which only the type is always there.
    fn of_element_hint(hint: &str) -> Option<Self> {
        let (builtin, class) = hint.split_once(':')?;
        let builtin = VariantType::try_from_ord(builtin.split('/').next()?.parse().ok()?)?;
        Some(match builtin {
            VariantType::OBJECT => Self::object(class),
            _ => Self::builtin(builtin),
        })
    }

    /// Whether nothing that it can hold is state, so that it is left alone while it is null too.
    fn is_foreign(&self) -> bool {
        let (classes, class) = (ClassDb::singleton(), self.name.as_str());
        match self.builtin {
            VariantType::CALLABLE | VariantType::SIGNAL | VariantType::RID => true,
            VariantType::OBJECT => {
                !["Object", "RefCounted", GENERATOR, ENTITY_CLASS].contains(&class)
                    && classes.class_exists(class)
                    && !classes.is_parent_class(class, "Resource")
            }
            _ => false,
        }
    }
}

impl Variable {
    pub(super) fn new(name: &str, declared: Declared, access: Access) -> Self {
        Self {
            name: name.into(),
            property: name.into(),
            declared,
            is_typed_container: false,
            element: None,
            is_exported: false,
            is_wide: false,
            access,
        }
    }

    fn of_property(property: &VarDictionary, methods: &[String], is_csharp: bool) -> Option<Self> {
        let number = |key: &str| property.get(key)?.try_to::<i64>().ok();
        let text = |key: &str| property.get_or_nil(key).stringify().to_string();
        let usage = PropertyUsageFlags::try_from_ord(number("usage")? as u64)?;
        let (name, is_exported) = (text("name"), usage.is_set(PropertyUsageFlags::STORAGE));
        // Only an exported game lists the other members of a C# class.
        if !usage.is_set(PropertyUsageFlags::SCRIPT_VARIABLE) || (is_csharp && !is_exported) {
            return None;
        }
        let has = |method: String| methods.contains(&method);
        // The engine does not tell which function `set = …` names, so the usual names stand for it.
        let has_setter = has(format!("@{name}_setter"))
            || has(format!("set_{}", name.trim_start_matches('_')))
            || has(format!("_set_{}", name.trim_start_matches('_')));
        let access = match (!is_exported && has(format!("@{name}_getter")), has_setter) {
            (true, false) => return None,
            (true, true) => Access::Accessors,
            (false, true) => Access::Setter,
            (false, false) => Access::Direct,
        };
        let (hint, hint_text) = (
            PropertyHint::try_from_ord(number("hint")? as i32)?,
            text("hint_string"),
        );
        let declared = match VariantType::try_from_ord(number("type")? as i32)? {
            VariantType::INT if hint == PropertyHint::ENUM => Declared::of_enum_hint(&hint_text),
            // C# names a resource's class only in the hint.
            VariantType::OBJECT if is_csharp && hint == PropertyHint::RESOURCE_TYPE => {
                Declared::object(&hint_text)
            }
            VariantType::OBJECT => Declared::object(&text("class_name")),
            builtin => Declared::builtin(builtin),
        };
        let is_typed = [
            PropertyHint::ARRAY_TYPE,
            PropertyHint::DICTIONARY_TYPE,
            PropertyHint::TYPE_STRING,
        ];
        let has_element = is_csharp && declared.builtin == VariantType::ARRAY;
        (is_exported || !declared.is_foreign()).then(|| Self {
            is_typed_container: is_typed.contains(&hint) && access != Access::Accessors,
            element: Declared::of_element_hint(&hint_text).filter(|_| has_element),
            is_exported,
            ..Self::new(&name, declared, access)
        })
    }
}

impl Layout {
    /// That of a class which this run has met.
    pub fn known(class: &Class) -> Option<Arc<Self>> {
        KNOWN.with_borrow(|known| known.get(class).cloned())
    }

    /// Like [`of`](Self::of), for a component in a world. Its key spares a call into the engine.
    pub fn of_hosted(hosted: &Hosted, object: &Variant) -> Option<Arc<Self>> {
        let script = InstanceId::try_from_i64(hosted.types.first()?.0 as i64)?;
        Self::known(&Class::Script(script)).or_else(|| Self::of(&object.try_to().ok()?))
    }

    /// That of an object of a script, or of a generator.
    pub fn of(object: &Gd<Object>) -> Option<Arc<Self>> {
        let Some(script) = object.get_script() else {
            return object.is_class(GENERATOR).then(Self::of_generator);
        };
        Some(match Self::known(&Class::Script(script.instance_id())) {
            Some(known) => known,
            None if csharp::is_stand_in(&script) => Self::of_managed(&object.to_variant())?,
            None => Self::study(&script, &object.to_variant()),
        })
    }

    /// This makes an instance of a C# script, since only that can describe its class.
    pub fn of_script(script: &Gd<Script>) -> Arc<Self> {
        Self::known(&Class::Script(script.instance_id())).unwrap_or_else(|| {
            let is_asked = script.is_class("CSharpScript") && !script.is_abstract();
            let sample = is_asked.then(|| call_method(&script.to_variant(), &"new".into(), &[]));
            Self::study(script, &sample.flatten().unwrap_or_default())
        })
    }

    pub fn of_generator() -> Arc<Self> {
        Self::known(&Class::Generator)
            .unwrap_or_else(|| Self::remember(Class::Generator, generator_variables(), true))
    }

    pub(super) fn of_managed(stand_in: &Variant) -> Option<Arc<Self>> {
        let class = Class::Managed(csharp::class_name(stand_in)?);
        Self::known(&class).or_else(|| Some(Self::remember(class, csharp::fields(stand_in), true)))
    }

    fn study(script: &Gd<Script>, sample: &Variant) -> Arc<Self> {
        let base = script.get_instance_base_type();
        let mut variables = match base == GENERATOR {
            true => generator_variables(),
            false => Vec::new(),
        };
        variables.extend(script_variables(script));
        if script.is_class("CSharpScript") {
            variables.extend(csharp::fields(sample));
        }
        let is_object = ["RefCounted", "Resource", GENERATOR]
            .iter()
            .any(|it| base == *it);
        let class = Class::Script(script.instance_id());
        Self::remember(
            class,
            variables,
            is_object && !is_component(script) && !is_struct_template(script),
        )
    }

    fn remember(class: Class, variables: Vec<Variable>, is_object: bool) -> Arc<Self> {
        let mut digest = XxHash64::default();
        for variable in &variables {
            digest.write(variable.name.as_bytes());
            digest.write(&[0xFF]);
        }
        let layout = Arc::new(Self {
            class: class.clone(),
            digest: digest.finish(),
            is_object,
            first_field: variables
                .iter()
                .take_while(|it| it.access != Access::Field)
                .count(),
            variables,
        });
        KNOWN.with_borrow_mut(|known| {
            known.retain(|class, _| !matches!(class, Class::Script(id) if !id.lookup_validity()));
            known.insert(class, layout.clone());
        });
        layout
    }

    pub fn script(&self) -> Option<Gd<Script>> {
        match self.class {
            Class::Script(id) => Gd::try_from_instance_id(id).ok(),
            _ => None,
        }
    }

    /// The present value of each [field](Access::Field).
    pub(super) fn fields(&self, object: &Variant, world: WorldId) -> Vec<Variant> {
        let count = self.variables.len() - self.first_field;
        let mut fields = if count > 0 {
            csharp::read(object, world)
        } else {
            Vec::new()
        };
        // After an exception there are none, and a callable is left alone.
        fields.resize_with(count, || Callable::invalid().to_variant());
        fields
    }

    /// The present value of one variable.
    pub fn value(&self, object: &Variant, index: usize) -> Variant {
        match index.checked_sub(self.first_field) {
            Some(field) => self.fields(object, WorldId::NONE).swap_remove(field),
            None => get_property(object, &self.variables[index].property),
        }
    }

    /// Sets a variable that is a [field](Access::Field).
    pub fn set_field(&self, object: &Variant, index: usize, value: &Variant) -> Result<()> {
        csharp::write(object, index - self.first_field, value)
    }

    /// What an error calls the class.
    pub fn label(&self) -> String {
        match (&self.class, self.script()) {
            (Class::Managed(name), _) => name.to_string(),
            (Class::Generator, _) => GENERATOR.to_owned(),
            (_, script) => {
                let names =
                    script.map(|it| [it.get_global_name().to_string(), it.get_path().to_string()]);
                let name = names.into_iter().flatten().find(|name| !name.is_empty());
                name.unwrap_or_else(|| "an inner class".to_owned())
            }
        }
    }

    /// A new instance of a script. An `_init` gets zero or an empty value for each argument that it
    /// needs, but never null for an object: a release export calls the methods of that unchecked.
    pub(super) fn instantiate(&self) -> Result<Variant> {
        let made = self
            .script()
            .filter(|it| it.can_instantiate() && !it.is_abstract())
            .and_then(|script| {
                let new = |arguments: &[&Variant]| {
                    call_method(&script.to_variant(), &"new".into(), arguments)
                };
                let types = required_arguments(&script);
                let arguments = Vec::from_iter(types.iter().map(|it| zero(*it)));
                (!types.contains(&VariantType::OBJECT)).then(|| new(&Vec::from_iter(&arguments)))?
            });
        made.filter(|it| it.try_to::<Gd<Object>>().is_ok())
            .ok_or_else(|| {
                Error::invalid_data(format_args!(
                    "an object of {} cannot be made (give the parameters of its _init defaults)",
                    self.label()
                ))
            })
    }
}

/// Those of a script's variables that the engine lists and that can be state.
pub(in crate::world) fn script_variables(script: &Gd<Script>) -> Vec<Variable> {
    let (methods, is_csharp) = (
        script.get_script_method_list(),
        script.is_class("CSharpScript"),
    );
    let methods = methods.iter_shared().filter(|_| !is_csharp);
    let methods = Vec::from_iter(methods.map(|it| it.get_or_nil("name").to_string()));
    let properties = script.get_script_property_list();
    let variable = |property| Variable::of_property(&property, &methods, is_csharp);
    properties.iter_shared().filter_map(variable).collect()
}

/// The seed comes first, since setting it changes the state.
fn generator_variables() -> Vec<Variable> {
    let int = |name| Variable {
        is_wide: true,
        ..Variable::new(name, Declared::builtin(VariantType::INT), Access::Direct)
    };
    vec![int("seed"), int("state")]
}

fn required_arguments(script: &Gd<Script>) -> Vec<VariantType> {
    let methods = script.get_script_method_list();
    let init = methods
        .iter_shared()
        .find(|it| it.get_or_nil("name").to_string() == "_init");
    let list = |key: &str| {
        Some(Vec::from_iter(
            as_array(&init.as_ref()?.get(key)?)?.iter_shared(),
        ))
    };
    let (arguments, defaults) = (
        list("args").unwrap_or_default(),
        list("default_args").unwrap_or_default(),
    );
    let type_of = |argument: &Variant| {
        VariantType::try_from_ord(
            argument
                .try_to::<VarDictionary>()
                .ok()?
                .get("type")?
                .try_to()
                .ok()?,
        )
    };
    let required = &arguments[..arguments.len().saturating_sub(defaults.len())];
    required
        .iter()
        .map(|it| type_of(it).unwrap_or(VariantType::NIL))
        .collect()
}
