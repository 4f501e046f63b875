//! What there is to reset in the objects of one class and script.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use godot::classes::{CanvasItem, Resource};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use rustc_hash::FxHashSet;

use super::class::{Class, Property, has_usage};
use crate::runtime::has_csharp_script;

/// Its connections are left alone, since the pool's own tells it when a root is freed.
const UNCHECKED_SIGNAL: &str = "script_changed";

/// Nodes whose list of properties depends on their contents, such as a mesh's surfaces. Listing
/// takes many times as long as instantiating, so other nodes share one list.
const VARYING: [&str; 16] = [
    "AnimationMixer",
    "AudioStreamPlayer",
    "AudioStreamPlayer2D",
    "AudioStreamPlayer3D",
    "GeometryInstance3D",
    "GraphNode",
    "GridMap",
    "ItemList",
    "MenuButton",
    "OptionButton",
    "PhysicalBone3D",
    "PopupMenu",
    "Skeleton3D",
    "SkeletonModifier3D",
    "TabBar",
    "TileMap",
];

/// More sets of values than this are random ones, which no other instance would share.
const MAX_SHARED_VALUES: usize = 256;

pub(super) struct Schema {
    pub class: Rc<Class>,
    pub variables: Vec<StringName>,
    pub signals: Rc<[StringName]>,
    pub is_csharp: bool,
    is_varying: bool,
    extras: Rc<[Property]>,
    values: RefCell<FxHashSet<Rc<[u64]>>>,
}

impl Schema {
    fn new(object: &Gd<Object>) -> Self {
        let class = Class::named(&StringName::from(&object.get_class()));
        let is_csharp = has_csharp_script(object);
        let list = object.get_property_list();
        let name = |info: VarDictionary| info.get_or_nil("name").to_string();
        Self {
            variables: (list
                .iter_shared()
                .filter(|info| is_variable(object, info, is_csharp)))
            .map(|info| StringName::from(&name(info)))
            .collect(),
            signals: (object.get_signal_list().iter_shared().map(name))
                .filter(|name| name != UNCHECKED_SIGNAL)
                .map(|name| StringName::from(&name))
                .collect(),
            is_csharp,
            is_varying: VARYING.iter().any(|class| object.is_class(*class))
                || object.has_method("_get_property_list")
                || (object.clone().try_cast::<Resource>().is_ok() && object.get_script().is_none()),
            extras: extras_in(&list, &class),
            values: RefCell::default(),
            class,
        }
    }

    /// The properties that the object has beyond those of its class and script, such as a
    /// material's shader parameters and a `Control`'s theme overrides.
    pub fn extras(&self, object: &Gd<Object>) -> Rc<[Property]> {
        let item = object.clone().try_cast::<CanvasItem>().ok();
        let material = item.and_then(|item| item.get_material());
        match self.is_varying || material.is_some_and(|it| it.is_class("ShaderMaterial")) {
            true => extras_in(&object.get_property_list(), &self.class),
            false => self.extras.clone(),
        }
    }

    /// One copy of equal values for all instances, which then stays in the processor's cache.
    pub fn share(&self, values: &[u64]) -> Rc<[u64]> {
        let mut known = self.values.borrow_mut();
        known.get(values).cloned().unwrap_or_else(|| {
            let values = Rc::<[u64]>::from(values);
            if known.len() < MAX_SHARED_VALUES {
                known.insert(values.clone());
            }
            values
        })
    }
}

/// Whether an entry of a property list only divides the inspector.
pub(in crate::pool) fn is_heading(info: &VarDictionary) -> bool {
    use PropertyUsageFlags as Usage;
    has_usage(info, Usage::CATEGORY | Usage::GROUP | Usage::SUBGROUP)
}

/// Whether an entry of a property list is a script's variable that a reset reads and sets.
fn is_variable(object: &Gd<Object>, info: &VarDictionary, is_csharp: bool) -> bool {
    if !has_usage(info, PropertyUsageFlags::SCRIPT_VARIABLE) || is_heading(info) {
        return false;
    }
    let is_exported = has_usage(info, PropertyUsageFlags::STORAGE);
    if is_csharp {
        // Reading a member that holds a freed node throws. Every field is restored anyway, so this
        // only serves to run the setters of plain values.
        let kind = info.get_or_nil("type").try_to::<i32>().unwrap_or_default();
        return is_exported && kind < VariantType::OBJECT.ord();
    }
    // With a getter alone it is worked out from other variables, and may fail while those are null.
    let has = |accessor| object.has_method(&format!("@{}_{accessor}", info.get_or_nil("name")));
    is_exported || !has("getter") || has("setter")
}

fn extras_in(list: &Array<VarDictionary>, class: &Class) -> Rc<[Property]> {
    use PropertyUsageFlags as Usage;
    let extra = |info: VarDictionary| {
        let name = info.get_or_nil("name").to_string();
        // An override is stored only while it is set, and most of a tree's parameters never are.
        let is_state = has_usage(&info, Usage::STORAGE | Usage::CHECKABLE)
            || name.starts_with("parameters/")
            || name.starts_with("shader_parameter/")
            || name.starts_with("instance_shader_parameters/")
            || name.starts_with("blend_shapes/")
            || name.starts_with("bones/")
            || name.contains("item_");
        let is_extra = is_state
            && !has_usage(&info, Usage::SCRIPT_VARIABLE)
            && !is_heading(&info)
            && !class.covered.contains(&name)
            && !name.starts_with("metadata/")
            && name != "script";
        is_extra.then(|| Property::new(&name))
    };
    list.iter_shared().filter_map(extra).collect()
}

type ClassAndScript = (String, Option<InstanceId>);

/// The schemas that one pool has met.
#[derive(Default)]
pub(super) struct Schemas(RefCell<HashMap<ClassAndScript, Rc<Schema>>>);

impl Schemas {
    pub fn of(&self, object: &Gd<Object>) -> Rc<Schema> {
        let script = object.get_script().map(|script| script.instance_id());
        let key = (object.get_class().to_string(), script);
        let known = self.0.borrow().get(&key).cloned();
        // Listing can run a script, so nothing is borrowed meanwhile.
        known.unwrap_or_else(|| {
            let schema = Rc::new(Schema::new(object));
            self.0.borrow_mut().insert(key, schema.clone());
            schema
        })
    }
}
