//! How a snapshot's bytes name the scripts and resources that are not in them.
//!
//! A description has an instance id, for the same run of the game, and a name and a path, for
//! another. No description can get a script loaded that is no component of the project.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, LazyLock};

use ferrokit_save::{Error, Result, Value};
use godot::classes::{PhysicsMaterial, ResourceLoader, Script};
use godot::prelude::*;

use crate::save::shared::{Copies, project_path};
use crate::world::hosting::{ScriptType, data_class, data_class_named, data_script, script_named};
use crate::world::state::{Class, Layout};

/// Shows that this run of the game wrote an instance id. Any other id means nothing here, or
/// stands for an object that no snapshot has held.
fn proof_of(id: i64) -> i64 {
    static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    KEY.hash_one(id) as i64
}

pub(super) fn damaged() -> Error {
    Error::corrupt("the snapshot is damaged or cut short")
}

pub(super) fn list(value: &Value) -> Result<&[Value]> {
    match value {
        Value::Array(items) => Ok(items),
        _ => Err(damaged()),
    }
}

pub(super) fn number(value: &Value) -> Result<i64> {
    match value {
        Value::Int(number) => Ok(*number),
        _ => Err(damaged()),
    }
}

pub(super) fn index(value: &Value) -> Result<usize> {
    number(value)?.try_into().map_err(|_| damaged())
}

fn describe(id: Option<InstanceId>, name: &str, path: &str) -> Value {
    let id = id.map_or(0, InstanceId::to_i64);
    Value::Array(vec![
        Value::Int(proof_of(id)),
        Value::Int(id),
        name.into(),
        path.into(),
    ])
}

pub(super) fn describe_resource(resource: &Variant) -> Value {
    let path = resource.try_to().ok().as_ref().and_then(project_path);
    describe(
        resource.object_id_unchecked(),
        "",
        &path.unwrap_or_default(),
    )
}

/// A physics material comes with its values, since levels are often given one that has no file.
pub(super) fn describe_asset(resource: &Variant) -> Value {
    let mut parts = vec![describe_resource(resource)];
    if let Ok(material) = resource.try_to::<Gd<PhysicsMaterial>>() {
        parts.extend(
            [material.get_friction(), material.get_bounce()].map(|it| Value::Float(it.into())),
        );
        parts.extend([material.is_rough(), material.is_absorbent()].map(Value::Bool));
    }
    Value::Array(parts)
}

pub(super) fn describe_script(script: &Gd<Script>) -> Value {
    let (name, path) = (
        script.get_global_name().to_string(),
        script.get_path().to_string(),
    );
    describe(Some(script.instance_id()), &name, &path)
}

/// A C# struct has only a name.
pub(super) fn describe_data_class(class: &'static ferrokit_world::Class) -> Value {
    data_script(class).map_or_else(|| describe(None, class.name, ""), |it| describe_script(&it))
}

struct Description<'a> {
    /// The resource itself, if the bytes are from this run and it still exists.
    living: Option<Gd<Resource>>,
    name: &'a str,
    path: &'a str,
}

impl<'a> Description<'a> {
    fn read(value: &'a Value) -> Result<Self> {
        let [proof, id, name, path] = list(value)? else {
            return Err(damaged());
        };
        let text = |it: &'a Value| {
            it.as_str()
                .filter(|it| !it.contains('\0'))
                .ok_or_else(damaged)
        };
        let (proof, id) = (number(proof)?, number(id)?);
        let id = InstanceId::try_from_i64(id).filter(|_| proof == proof_of(id));
        Ok(Self {
            living: id.and_then(|id| Gd::try_from_instance_id(id).ok()),
            name: text(name)?,
            path: text(path)?,
        })
    }
}

#[derive(Default)]
pub(super) struct Finder(Copies);

impl Finder {
    pub fn gone() -> Error {
        Error::invalid_data("the snapshot needs a resource that has no file and no longer exists")
    }

    /// Gives `None` for one that has no file, and is gone.
    pub fn resource(&mut self, description: &Value) -> Result<Option<Variant>> {
        let Description { living, path, .. } = Description::read(description)?;
        let living = living.filter(|it| it.clone().try_cast::<Script>().is_err());
        if living.is_some() || path.is_empty() {
            return Ok(living.map(|it| it.to_variant()));
        }
        let loaded = self.0.load(path).map(|it| Some(it.to_variant()));
        loaded.map_err(|error| {
            Error::invalid_data(format_args!("the snapshot needs {path}, but {error}"))
        })
    }

    /// The resource in a field of a declared component.
    pub fn asset(&mut self, description: &Value) -> Result<Variant> {
        use Value::{Bool, Float};

        let (resource, values) = list(description)?.split_first().ok_or_else(damaged)?;
        match (self.resource(resource)?, values) {
            (Some(found), _) => Ok(found),
            (None, &[Float(friction), Float(bounce), Bool(rough), Bool(absorbent)]) => {
                let mut material = PhysicsMaterial::new_gd();
                material.set_friction(friction as f32);
                material.set_bounce(bounce as f32);
                material.set_rough(rough);
                material.set_absorbent(absorbent);
                Ok(material.to_variant())
            }
            (None, _) => Err(Self::gone()),
        }
    }

    /// A script that is loaded already, or a component of the project.
    pub fn script(&self, description: &Value) -> Option<Gd<Script>> {
        let Description { living, name, path } = Description::read(description).ok()?;
        let is_inside = path.starts_with("res://");
        let loaded = || is_inside.then(|| ResourceLoader::singleton().get_cached_ref(path))?;
        let known = living.or_else(loaded).and_then(|it| it.try_cast().ok());
        known.or_else(|| script_named(name))
    }

    /// The class of a script that a world of this run has held.
    pub fn known_class(&self, description: &Value) -> Option<Arc<Layout>> {
        let script = Description::read(description).ok()?.living?;
        Layout::known(&Class::Script(script.instance_id()))
    }

    pub fn component(&self, description: &Value) -> Result<Gd<Script>> {
        let script = self
            .script(description)
            .filter(|it| ScriptType::of(it).is_ok());
        script.ok_or_else(|| missing_component(description))
    }

    pub fn data_class(&self, description: &Value) -> Result<&'static ferrokit_world::Class> {
        let class = match self.script(description) {
            Some(script) => data_class(&script),
            None => data_class_named(Description::read(description)?.name),
        };
        class
            .ok()
            .flatten()
            .ok_or_else(|| missing_component(description))
    }
}

fn missing_component(description: &Value) -> Error {
    Error::invalid_data(match Description::read(description) {
        Err(error) => return error,
        Ok(Description {
            name: "", path: "", ..
        }) => "the snapshot holds an inner class of another run of the game".to_owned(),
        Ok(Description { name: "", path, .. }) => {
            format!(
                "the snapshot needs the component {path} (give it a class_name, or load it first)"
            )
        }
        Ok(Description { name, .. }) => {
            format!("the snapshot holds a {name}, which this game lacks")
        }
    })
}
