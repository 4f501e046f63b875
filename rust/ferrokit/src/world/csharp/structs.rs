//! `[KitData]` structs. Each is a data class whose records have the struct's own layout.

use std::cell::RefCell;
use std::sync::OnceLock;

use ferrokit_world::declare::{DataClass, DataField, Hint, Integer, ValueType, find_class};
use ferrokit_world::{AnyComponent, Class, Error, Template, TypeKey, Value, World};
use godot::classes::{ClassDb, Script};
use godot::prelude::*;
use serde::Deserialize;

use super::call_bridge;
use super::handle::Handle;
use crate::runtime::{Misuse, as_packed, call_method, require_main_thread};
use crate::world::hosting::project_components;

/// The names of all of the game's structs.
static NAMES: OnceLock<Vec<String>> = OnceLock::new();

thread_local! {
    /// Those that C# has declared so far.
    static STRUCTS: RefCell<Vec<&'static Class>> = const { RefCell::new(Vec::new()) };
}

/// The types that a record holds in itself.
const PLAIN_TYPES: [ValueType; 15] = {
    use {Integer::*, ValueType::*};
    [
        Bool,
        Int(I8),
        Int(U8),
        Int(I16),
        Int(U16),
        Int(I32),
        Int(U32),
        Int(I64),
        Float,
        Double,
        Vector,
        IntVector,
        ValueType::Vector3,
        ValueType::Color,
        ValueType::Entity,
    ]
};

/// What `DataStruct.cs` says of a struct.
#[derive(Deserialize)]
struct Declaration {
    name: String,
    fields: Vec<DeclaredField>,
}

#[derive(Deserialize)]
struct DeclaredField {
    name: String,
    /// One of [`PLAIN_TYPES`], as `Debug` spells it.
    r#type: String,
    offset: usize,
}

impl DeclaredField {
    fn with_default(self, defaults: &[u8]) -> Result<DataField, Misuse> {
        let mut properties = ClassDb::singleton().class_get_property_list("KitComponent");
        properties.push(&vdict! { "name" => "script" });
        if (properties.iter_shared()).any(|it| it.get_or_nil("name").to_string() == self.name) {
            let cause = format!("every component has a property `{}`", self.name);
            return Err(Misuse::new(cause, "Rename the field"));
        }
        let is_named = |it: &ValueType| format!("{it:?}") == self.r#type;
        let value_type = PLAIN_TYPES
            .into_iter()
            .find(is_named)
            .ok_or_else(mismatch)?;
        Ok(DataField {
            name: self.name,
            value_type,
            default: value_type.decode(&defaults[self.offset..]),
            hint: Hint::None,
            offset: Some(self.offset),
        })
    }
}

fn mismatch() -> Misuse {
    Misuse::new(
        "the library does not understand the struct's description",
        "Install the library and addons/ferrokit/csharp from one version",
    )
}

/// `defaults` are the bytes of a new struct.
pub(super) fn declare(key: u64, declaration: &[u8], defaults: &[u8]) -> Result<(), Misuse> {
    require_main_thread()?;
    // Each build there would give the keys out anew.
    if godot::init::is_editor_hint() {
        let cause = "a [KitData] struct cannot be part of a world in the editor";
        return Err(Misuse::new(cause, "Check Engine.IsEditorHint() first"));
    }
    let Declaration { name, fields } =
        serde_json::from_slice(declaration).map_err(|_| mismatch())?;
    if find_class(&name).is_some() || project_components().contains_key(&name) {
        return Err(Misuse::new(
            "another class has this name, so files could not tell the two apart",
            "Rename one of them",
        ));
    }
    let fields = fields.into_iter().map(|it| it.with_default(defaults));
    let class = DataClass {
        name,
        key: TypeKey(key),
        parent: None,
        fields: fields.collect::<Result<_, _>>()?,
        size: Some(defaults.len()),
    };
    let class = class.declare()?;
    STRUCTS.with_borrow_mut(|structs| structs.push(class));
    Ok(())
}

fn find(matches: impl Fn(&'static Class) -> bool) -> Option<&'static Class> {
    STRUCTS.with_borrow(|structs| structs.iter().copied().find(|it| matches(it)))
}

/// The struct that was declared with this key.
#[inline]
pub(super) fn with_key(key: u64) -> Option<&'static Class> {
    find(|class| class.key().0 == key)
}

/// The game's struct with this name, which C# declares now unless it has done so.
pub(super) fn named(name: &str) -> Option<&'static Class> {
    let list = || {
        let names = call_bridge("ListStructs", &[]).and_then(|it| as_packed::<GString>(&it));
        Vec::from_iter(
            names
                .unwrap_or_default()
                .as_slice()
                .iter()
                .map(GString::to_string),
        )
    };
    NAMES.get_or_init(list).iter().find(|it| *it == name)?;
    let known = || find(|class| class.name == name);
    known().or_else(|| call_bridge("DeclareStruct", &[&name.to_variant()]).and_then(|_| known()))
}

pub(in crate::world) fn is_struct_template(script: &Gd<Script>) -> bool {
    script.is_class("CSharpScript") && script.get_path().get_file() == "KitData.cs"
}

/// The values of an object of `KitData.cs`, or `None` if it has another script.
pub(super) fn read_template(
    object: &Gd<Object>,
    script: &Gd<Script>,
) -> Result<Option<Box<dyn AnyComponent>>, Misuse> {
    if !is_struct_template(script) {
        return Ok(None);
    }
    let name = object.get("StructName").to_string();
    let class = named(&name).ok_or_else(|| {
        Misuse::new(
            format_args!("the game has no [KitData] struct named \"{name}\" that can be used"),
            "Correct the template's Struct Name, or see the error before this one",
        )
    })?;
    let record = call_method(&object.to_variant(), &"GetRecord".into(), &[]);
    let record = record.as_ref().and_then(as_packed::<u8>);
    template(class, record.unwrap_or_default().as_slice()).map(Some)
}

fn template(class: &'static Class, record: &[u8]) -> Result<Box<dyn AnyComponent>, Misuse> {
    let mut template = class.instantiate();
    let place = (template.record_mut()).filter(|place| place.len() == record.len());
    place.ok_or_else(mismatch)?.copy_from_slice(record);
    Ok(template)
}

pub(super) fn get(
    this: &Handle,
    key: u64,
    record: &mut [u8],
    found: &mut u32,
) -> Result<(), Misuse> {
    let host = this.host()?;
    let world = host.world()?;
    let component = world.find(this.to_entity(), TypeKey(key))?;
    if let Some(component) = component {
        record.copy_from_slice(world.record(component)?);
    }
    *found = component.is_some().into();
    Ok(())
}

pub(super) fn set(this: &Handle, key: u64, record: &[u8]) -> Result<(), Misuse> {
    let (host, class) = (this.host()?, with_key(key).ok_or_else(mismatch)?);
    let mut world = host.world()?;
    let component = world.require(this.to_entity(), class)?;
    check_new_references(&world, class, world.record(component)?, record)?;
    Ok(world.set_record(component, record)?)
}

/// A reference that was there before may be to an entity that has gone since.
fn check_new_references(world: &World, class: &Class, old: &[u8], new: &[u8]) -> Result<(), Error> {
    let fields = class.fields.iter().enumerate();
    for (index, field) in fields.filter(|(_, it)| it.value_type == ValueType::Entity) {
        let offset = class.offset(index).expect("a struct has only plain fields");
        let [old, new]: [Value; 2] = [old, new].map(|it| field.value_type.decode(&it[offset..]));
        if old != new {
            world.check_reference(field.name, &new)?;
        }
    }
    Ok(())
}

pub(super) fn add(this: &Handle, key: u64, record: &[u8]) -> Result<(), Misuse> {
    let (host, class) = (this.host()?, with_key(key).ok_or_else(mismatch)?);
    let template = Template::Native(template(class, record)?);
    host.add_template(this.to_entity(), &template).map(drop)
}
