//! The project's resources as their files have them.

use std::collections::HashMap;

use ferrokit_save::{Result, Text, limits};
use godot::builtin::{AnyArray, AnyDictionary};
use godot::classes::resource_loader::CacheMode;
use godot::classes::{FileAccess, ResourceLoader};
use godot::obj::EngineBitfield;
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

use super::raw::Elements;
use super::resources::{self, file_of};

/// Second instances of resources, read past the engine's cache. A file is read once, for its main
/// resource and those that are built into it. What it takes from other files is the game's own.
#[derive(Default)]
pub(crate) struct Copies(HashMap<Text, HashMap<Text, Gd<Resource>>>);

impl Copies {
    /// The copy of the resource at a checked path, if its file has one.
    pub fn get(&mut self, path: &str) -> Option<Gd<Resource>> {
        let file = file_of(path);
        let parts = self.0.entry(file.into()).or_insert_with(|| read(file));
        parts.get(path).cloned()
    }

    /// The game's own instance of the resource at `path`, which may be built into a file.
    pub fn load(&mut self, path: &str) -> Result<Gd<Resource>> {
        if file_of(path) == path {
            return resources::load_resource(path);
        }
        resources::check_resource_path(file_of(path))?;
        if path.contains(char::is_control) {
            return Err(resources::missing(&path.escape_debug().to_string()));
        }
        // A built-in resource is in the cache while something, such as its file, holds it.
        let cached = || ResourceLoader::singleton().get_cached_ref(path);
        let file = cached()
            .is_none()
            .then(|| resources::load_resource(file_of(path)));
        let _file = file.transpose()?;
        let found = cached().or_else(|| self.adopt(path));
        resources::refuse_script(found.ok_or_else(|| resources::missing(path))?, path)
    }

    /// A value of a copy's variable, with the game's own resources in place of copies.
    pub fn relink(&mut self, value: &Variant) -> Variant {
        let relinked = map_resources(value, 0, &mut |resource| {
            let path = resources::lasting_path(&resource);
            path.and_then(|path| self.load(&path).ok())
                .unwrap_or(resource)
        });
        relinked.unwrap_or_else(|_| value.clone())
    }

    /// A built-in resource is freed once the game has replaced it. Its copy then takes its place.
    fn adopt(&mut self, path: &str) -> Option<Gd<Resource>> {
        let mut copy = self.get(path)?;
        copy.set_path_cache("");
        copy.take_over_path(path);
        for (property, value) in stored(&copy) {
            let relinked = self.relink(&value);
            if relinked != value {
                copy.set(&property, &relinked);
            }
        }
        Some(copy)
    }
}

fn read(file: &str) -> HashMap<Text, Gd<Resource>> {
    // `ResourceLoader.exists` also answers for a resource that only took the path.
    let exists = FileAccess::file_exists(file) || FileAccess::file_exists(&format!("{file}.remap"));
    let mut loader = ResourceLoader::singleton();
    let main = exists.then(|| loader.load_ex(file).cache_mode(CacheMode::IGNORE).done());
    let mut parts = HashMap::new();
    let mut waiting = Vec::from_iter(main.flatten());
    parts.extend(waiting.first().map(|main| (file.into(), main.clone())));
    while let Some(holder) = waiting.pop() {
        for (_, value) in stored(&holder) {
            _ = map_resources(&value, 0, &mut |held| {
                if let Some(path) = resources::lasting_path(&held)
                    && file_of(&path) == file
                    && !parts.contains_key(&path)
                {
                    parts.insert(path, held.clone());
                    waiting.push(held.clone());
                }
                held
            });
        }
    }
    parts
}

/// The stored properties that could hold another resource, with their values.
fn stored(resource: &Gd<Resource>) -> Vec<(StringName, Variant)> {
    let entry = |property: VarDictionary| {
        let name: StringName = property.get("name")?.try_to_relaxed().ok()?;
        let usage: PropertyUsageFlags = property.get("usage")?.try_to().ok()?;
        let is_wanted = usage.is_set(PropertyUsageFlags::STORAGE) && name != "script";
        let value = is_wanted.then(|| resource.get(&name))?;
        could_hold_resources(&value).then_some((name, value))
    };
    let properties = resource.get_property_list();
    properties.iter_shared().filter_map(entry).collect()
}

fn could_hold_resources(value: &Variant) -> bool {
    use VariantType as Type;
    matches!(
        value.get_type(),
        Type::OBJECT | Type::ARRAY | Type::DICTIONARY
    )
}

/// A value of the same types, in which `map` has replaced each resource. Data that is nested past
/// the limit, as it is if it contains itself, gives an error.
fn map_resources(
    value: &Variant,
    depth: usize,
    map: &mut dyn FnMut(Gd<Resource>) -> Gd<Resource>,
) -> Result<Variant> {
    Ok(match value.get_type() {
        VariantType::ARRAY => {
            let (array, depth) = (value.to::<AnyArray>(), limits::deeper(depth)?);
            let mapped = array.duplicate_shallow().to_variant();
            for (at, item) in Elements::of(&array).iter().enumerate() {
                if could_hold_resources(item) {
                    let item = map_resources(item, depth, map)?;
                    mapped.call("set", &[(at as i64).to_variant(), item]);
                }
            }
            mapped
        }
        VariantType::DICTIONARY => {
            let (dictionary, depth) = (value.to::<AnyDictionary>(), limits::deeper(depth)?);
            let (keys, values) = (Elements::keys(&dictionary), Elements::values(&dictionary));
            let mapped = dictionary.duplicate_shallow().to_variant();
            mapped.call("clear", &[]);
            for (key, value) in keys.iter().zip(values.iter()) {
                let key = map_resources(key, depth, map)?;
                mapped.call("set", &[key, map_resources(value, depth, map)?]);
            }
            mapped
        }
        _ => match value.try_to() {
            Ok(resource) => map(resource).to_variant(),
            Err(_) => value.clone(),
        },
    })
}
