//! Components that are scripts: what their classes have, and how their objects are copied.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use ferrokit_world::{Hosted, TypeKey};
use godot::classes::Script;
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use rustc_hash::FxHashMap;

use super::callback::{BEHAVIOUR, Callback, LAST_MARK, mark};
use super::connections::Signals;
use super::language::Language;
use crate::runtime::{Misuse, as_array, call_method, deep_copy};
use crate::world::classdb::Arguments;
use crate::world::hosting::handle::{BASE_CLASS, BEHAVIOUR_CLASS};
use crate::world::hosting::misuse::endless;
use crate::world::hosting::value::{from_asset, is_null, to_asset};

/// A variable of a script.
pub struct Variable {
    pub name: StringName,
    /// `NIL` for an untyped one.
    pub of: VariantType,
    is_exported: bool,
}

/// What is known about a script that extends `KitComponent`. It does not keep the script loaded.
pub struct ScriptType {
    script: InstanceId,
    types: Arc<[TypeKey]>,
    variables: Vec<Variable>,
    callbacks: [StringName; Callback::ALL.len()],
    signals: Signals,
    /// Those that timers have asked for. Any other is looked up, since the script may be edited.
    timer_methods: RefCell<Vec<Arc<str>>>,
    /// `None` for GDScript.
    language: Option<&'static Language>,
}

thread_local! {
    static KNOWN: RefCell<FxHashMap<InstanceId, Rc<ScriptType>>> = RefCell::default();
}

pub fn forget() {
    KNOWN.take();
}

impl ScriptType {
    /// The type that every script component counts as.
    pub const ANY: TypeKey = mark(0xFE);

    #[inline]
    pub fn cached(script: InstanceId) -> Option<Rc<Self>> {
        KNOWN.with_borrow(|known| known.get(&script).cloned())
    }

    pub fn of(script: &Gd<Script>) -> Result<Rc<Self>, Misuse> {
        if let Some(known) = Self::cached(script.instance_id()) {
            return Ok(known);
        }
        let studied = Rc::new(Self::study(script)?);
        KNOWN.with_borrow_mut(|known| {
            known.retain(|script, _| script.lookup_validity());
            known.insert(script.instance_id(), studied.clone());
        });
        Ok(studied)
    }

    /// The script that a key stands for, if it stands for one.
    pub fn with_key(key: TypeKey) -> Option<Gd<Script>> {
        let id = InstanceId::try_from_i64(key.0 as i64).filter(|_| key.0 > LAST_MARK.0)?;
        Gd::try_from_instance_id(id).ok()
    }

    /// The type of a component in a world.
    #[inline]
    pub fn of_hosted(hosted: &Hosted) -> Option<Rc<Self>> {
        Self::cached(InstanceId::try_from_i64(hosted.types.first()?.0 as i64)?)
    }

    fn study(script: &Gd<Script>) -> Result<Self, Misuse> {
        let base = script.get_instance_base_type();
        let language = Language::of(script);
        if base != BASE_CLASS && base != BEHAVIOUR_CLASS && language.is_none() {
            return Err(Misuse::new(
                format!("the script {} extends {base}", script.get_path()),
                "Make a component's script extend KitData, KitComponent or KitBehaviour",
            ));
        }
        let name = |member: &VarDictionary| member.get("name").unwrap_or_default().to_string();
        let description = language.map(|it| (it.describe)(script));
        let description = description.transpose()?.unwrap_or_default();
        let methods: Vec<String> = match language.is_some() {
            true => description.callbacks,
            false => (script.get_script_method_list().iter_shared())
                .map(|it| name(&it))
                .collect(),
        };
        let constructor = script
            .get_script_method_list()
            .iter_shared()
            .find(|it| name(it) == "_init");
        if constructor.is_some_and(|it| needs_arguments(&it)) {
            return Err(Misuse::new(
                format!(
                    "the _init of the script {} needs arguments",
                    script.get_path()
                ),
                "Give each of its parameters a default, so that the component can be copied",
            ));
        }
        let has = |method: &str| methods.iter().any(|it| it == method);

        if base == BEHAVIOUR_CLASS {
            warn_of_node_callbacks(script, has);
        }

        let lineage = std::iter::successors(Some(script.clone()), |it| it.get_base_script());
        let mut types: Vec<_> = lineage
            .map(|it| TypeKey(it.instance_id().to_i64() as u64))
            .collect();
        types.push(Self::ANY);
        types.extend(description.keys.into_iter().map(TypeKey));
        if base == BEHAVIOUR_CLASS || description.is_behaviour {
            types.push(BEHAVIOUR);
            types.extend(
                Callback::ALL
                    .into_iter()
                    .filter(|it| has(it.name()))
                    .map(Callback::key),
            );
        }

        let mut variables: Vec<_> = script
            .get_script_property_list()
            .iter_shared()
            .filter_map(|property| {
                let number = |key: &str| property.get(key)?.try_to::<i64>().ok();
                let usage = PropertyUsageFlags::try_from_ord(number("usage")? as u64)?;
                let (name, is_exported) =
                    (name(&property), usage.is_set(PropertyUsageFlags::STORAGE));
                // An unexported variable with a getter mostly stands for something of its entity's.
                let is_computed = !is_exported && has(&format!("@{name}_getter"));
                let of = VariantType::try_from_ord(number("type")? as i32)?;
                (usage.is_set(PropertyUsageFlags::SCRIPT_VARIABLE) && !is_computed).then(|| {
                    Variable {
                        name: StringName::from(&name),
                        of,
                        is_exported,
                    }
                })
            })
            .collect();
        for (names, of) in [
            (description.entities, VariantType::OBJECT),
            (description.entity_lists, VariantType::ARRAY),
        ] {
            variables.extend(names.iter().map(|name| Variable {
                name: name.into(),
                of,
                is_exported: true,
            }));
        }
        let callbacks = Callback::ALL.map(|it| it.name().into());
        Ok(Self {
            script: script.instance_id(),
            types: types.into(),
            variables,
            callbacks,
            timer_methods: RefCell::default(),
            // In C# they are events, which are copied with the other fields.
            signals: match language.is_some() {
                true => Signals::default(),
                false => Signals::of(script),
            },
            language,
        })
    }

    pub fn key(&self) -> TypeKey {
        self.types[0]
    }

    pub fn script(&self) -> Option<Gd<Script>> {
        Gd::try_from_instance_id(self.script).ok()
    }

    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// The name of a method that a timer may call: one that the script declares, with no arguments.
    pub fn timer_method(&self, name: &str) -> Result<Arc<str>, Misuse> {
        if let Some(known) = self.timer_methods.borrow().iter().find(|it| ***it == *name) {
            return Ok(known.clone());
        }
        // GDScript lists its constructors and accessors too, and C# what the addon's base class has.
        let is_own =
            !name.starts_with('@') && !["_init", "_static_init", "DescribeClass"].contains(&name);
        let methods = self.script().map(|it| it.get_script_method_list());
        let mut named = (methods.iter().flat_map(Array::iter_shared))
            .filter(|it| is_own && it.get_or_nil("name").to_string() == name)
            .peekable();
        let fix = "Use a method of the component's script that takes no arguments";
        if named.peek().is_none() {
            return Err(Misuse::new(
                format_args!("the component's script declares no method {name}()"),
                fix,
            ));
        } else if named.all(|it| needs_arguments(&it)) {
            return Err(Misuse::new(
                format_args!("the method {name}() needs arguments"),
                fix,
            ));
        }
        let name = Arc::<str>::from(name);
        self.timer_methods.borrow_mut().push(name.clone());
        Ok(name)
    }

    /// A new object with the script's defaults.
    pub fn instantiate(&self) -> Result<Gd<Object>, Misuse> {
        let object = self
            .script()
            .and_then(|script| call_method(&script.to_variant(), &"new".into(), &[]));
        object.and_then(|it| it.try_to().ok()).ok_or_else(|| {
            Misuse::new(
                format!(
                    "the script {} cannot be made with new()",
                    self.script().map(|it| it.get_path()).unwrap_or_default()
                ),
                "Correct the script's errors",
            )
        })
    }

    /// A new object with the template's connections and variables: containers are copied, and
    /// objects shared.
    ///
    /// An unexported variable in which the script makes an object of its own keeps that object. So
    /// does one that calls a method of the template, which the template's `_init` will have set.
    pub fn copy(&self, template: &Gd<Object>) -> Result<Gd<Object>, Misuse> {
        let mut copy = self.instantiate()?;
        if let Some(language) = self.language {
            return (language.copy)(template, &copy).map(|()| copy);
        }
        self.signals.copy_connections(template, &copy);
        for Variable {
            name, is_exported, ..
        } in &self.variables
        {
            let value = template.get(name);
            let keeps_its_own = !is_exported
                && match value.get_type() {
                    VariantType::OBJECT => !is_null(&copy.get(name)),
                    VariantType::CALLABLE => {
                        value.to::<Callable>().object_id() == Some(template.instance_id())
                    }
                    _ => false,
                };
            if !keeps_its_own {
                copy.set(name, &deep_copy(&value).map_err(|why| endless(name, why))?);
            }
        }
        Ok(copy)
    }

    /// Wraps an object of this script for a world.
    pub fn host(&self, object: &Gd<Object>) -> Hosted {
        Hosted {
            object: to_asset(&object.to_variant()),
            types: self.types.clone(),
        }
    }

    /// Calls a method that the behaviour overrides.
    pub fn call(hosted: &Hosted, callback: Callback, arguments: Arguments) {
        if let Some(this) = Self::of_hosted(hosted) {
            if let Some(language) = this.language {
                return (language.call)(hosted.object.id(), callback, arguments);
            }
            call_method(
                &from_asset(&hosted.object),
                &this.callbacks[callback as usize],
                arguments,
            );
        }
    }
}

fn needs_arguments(method: &VarDictionary) -> bool {
    let count = |key: &str| as_array(&method.get_or_nil(key)).map_or(0, |it| it.len());
    count("args") > count("default_args")
}

/// The engine calls these only on nodes, and says nothing when a resource has them.
fn warn_of_node_callbacks(script: &Gd<Script>, has: impl Fn(&str) -> bool) {
    for (method, callback) in [
        ("_ready", Callback::Create),
        ("_process", Callback::Update),
        ("_physics_process", Callback::Update),
    ] {
        if has(method) && !has(callback.name()) {
            let path = script.get_path();
            let owner = match path.is_empty() {
                true => "an inner class".to_owned(),
                false => path.to_string(),
            };
            Misuse::new(
                format_args!("{method} in {owner} never runs, since a behaviour is not a node"),
                format_args!("Rename it to {}", callback.name()),
            )
            .warn(BEHAVIOUR_CLASS);
        }
    }
}
