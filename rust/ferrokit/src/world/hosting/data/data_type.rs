//! What is known of each data class, and the objects that stand for its components.

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

use ferrokit_world::{AnyComponent, Asset, Class, PlainField, TypeKey};
use godot::classes::{GDScript, Script};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::script;
use crate::runtime::{Misuse, get_property};
use crate::world::classdb::{is_same_name, set_script_instance};
use crate::world::hosting::handle::{Attachment, DATA_CLASS};
use crate::world::hosting::value::{from_asset, from_variant, to_asset};

/// The way straight to a field's bytes, for the types that have one.
#[derive(Clone, Copy)]
pub enum Shortcut {
    Bool(PlainField<bool>),
    Int(PlainField<i64>),
    Float(PlainField<f64>),
    Vector(PlainField<[f32; 2]>),
    None,
}

impl Shortcut {
    fn of(class: &'static Class, index: usize) -> Self {
        (PlainField::of(class, index).map(Self::Bool))
            .or(PlainField::of(class, index).map(Self::Int))
            .or(PlainField::of(class, index).map(Self::Float))
            .or(PlainField::of(class, index).map(Self::Vector))
            .unwrap_or(Self::None)
    }
}

/// One version of a data class. It never changes, so proxies can read it on any thread.
pub struct DataType {
    pub class: &'static Class,
    /// One for each of the class's fields.
    fields: Vec<(StringName, Shortcut)>,
    /// Stays loaded, since worlds know the class by the script's id.
    script: Asset,
    /// Whether the class comes from C#, and its script is an empty one that is only there because
    /// the engine expects every script instance to name a script.
    pub is_foreign: bool,
    pub static_functions: Vec<StringName>,
    pub static_values: Vec<StringName>,
    /// The version after an edit of the script.
    successor: OnceLock<Arc<Self>>,
}

thread_local! {
    /// The newest versions, by the keys of their classes and of their scripts.
    static KNOWN: RefCell<FxHashMap<TypeKey, Arc<DataType>>> = RefCell::default();
}

pub fn forget() {
    KNOWN.take();
}

impl DataType {
    /// Main thread only, like all that finds or makes one.
    pub fn find(key: TypeKey) -> Option<Arc<Self>> {
        KNOWN.with_borrow(|known| known.get(&key).cloned())
    }

    /// Reads a script, and makes the result the newest version.
    pub fn declare(
        script: &Gd<Script>,
        parent: Option<&'static Class>,
    ) -> Result<Arc<Self>, Misuse> {
        Ok(Self::remember(
            script::declare(script, parent)?,
            script,
            false,
        ))
    }

    /// Any data class's. One that no script has declared comes from C#.
    pub fn of_class(class: &'static Class) -> Arc<Self> {
        Self::find(class.key()).unwrap_or_else(|| {
            let mut script = GDScript::new_gd();
            script.set_source_code(&format!("extends {DATA_CLASS}"));
            script.set_name(class.name);
            script.reload();
            Self::remember(class, &script.upcast(), true)
        })
    }

    fn remember(class: &'static Class, script: &Gd<Script>, is_foreign: bool) -> Arc<Self> {
        let new = Arc::new(Self {
            class,
            fields: (class.fields.iter().enumerate())
                .map(|(index, it)| (it.name.into(), Shortcut::of(class, index)))
                .collect(),
            script: to_asset(&script.to_variant()),
            is_foreign,
            static_functions: script::functions(script, true),
            static_values: script::static_values(script),
            successor: OnceLock::new(),
        });
        let old = KNOWN.with_borrow_mut(|known| {
            let old = known.insert(class.key(), new.clone());
            known.insert(script::key_of(script), new.clone());
            old
        });
        if let Some(old) = old {
            old.successor.get_or_init(|| new.clone());
        }
        new
    }

    pub fn script(&self) -> Gd<Script> {
        from_asset(&self.script).to()
    }

    /// The values of a template, which is an ordinary object of the script.
    pub fn read(&self, template: &Variant) -> Result<Box<dyn AnyComponent>, Misuse> {
        let mut values = self.class.instantiate();
        for (index, (field, (name, _))) in self.class.fields.iter().zip(&self.fields).enumerate() {
            let value = get_property(template, name);
            match from_variant(&value, field.name, field.value_type, &field.rules) {
                // An object that is older than an edit of its script has null in the new variables.
                Err(_) if value.is_nil() => {}
                converted => values.set_field(index, converted?)?,
            }
        }
        Ok(values)
    }

    #[inline(always)]
    pub fn newest(&self) -> &Self {
        let mut version = self;
        while let Some(successor) = version.successor.get() {
            version = successor;
        }
        version
    }

    pub fn field_index(&self, name: &StringName) -> Option<usize> {
        self.fields.iter().position(|it| is_same_name(&it.0, name))
    }

    #[inline(always)]
    pub fn shortcut(&self, name: &StringName) -> Option<&Shortcut> {
        Some(&self.fields.iter().find(|it| is_same_name(&it.0, name))?.1)
    }
}

/// The script of a data class, unless it comes from C#.
pub fn data_script(class: &'static Class) -> Option<Gd<Script>> {
    let known = DataType::find(class.key());
    known.filter(|it| !it.is_foreign).map(|it| it.script())
}

/// What a bare `KitData` has in place of a script's variables, to stand for a row of a world.
pub struct DataProxy {
    pub data_type: Arc<DataType>,
    pub attachment: Attachment,
}

impl DataProxy {
    pub fn install(object: &Variant, class: &'static Class, attachment: Attachment) {
        let data_type = DataType::of_class(class);
        let script = data_type.script();
        set_script_instance(
            object,
            &script,
            Self {
                data_type,
                attachment,
            },
        );
    }
}
