//! What all nodes of one class and script have in common. The engine's lists are slow to get.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use godot::classes::ClassDb;
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

use super::values::Property;
use crate::runtime::{Misuse, has_csharp_script};

pub(super) const ACQUIRE_HOOK: &str = "_on_pool_acquire";
pub(super) const RELEASE_HOOK: &str = "_on_pool_release";

/// The same hooks in a C# script: the methods of `IPoolable`.
const CSHARP_ACQUIRE_HOOK: &str = "OnPoolAcquire";
const CSHARP_RELEASE_HOOK: &str = "OnPoolRelease";

/// The same hooks in Ferrokit's own nodes. Under the usual names, a script that extends such a node
/// could not have its own.
const OWN_ACQUIRE_HOOK: &str = "_kit_pool_acquire";
const OWN_RELEASE_HOOK: &str = "_kit_pool_release";

/// Signals whose connections are left alone, since checking them would slow down each reuse. They
/// serve the editor, or are always connected, to the engine and to the pool itself.
const UNCHECKED_SIGNALS: [&str; 6] = [
    "child_order_changed",
    "editor_description_changed",
    "editor_state_changed",
    "property_list_changed",
    "replacing_by",
    "script_changed",
];

/// Classes that go on acting while their node is disabled and its parent hidden, each with the
/// property that stops it when zero or false.
const SWITCHES: [(&str, &str); 15] = [
    ("Camera2D", "enabled"),
    ("Camera3D", "current"),
    ("CanvasLayer", "visible"),
    ("CSGShape3D", "collision_layer"),
    ("CSGShape3D", "collision_mask"),
    ("GridMap", "collision_layer"),
    ("GridMap", "collision_mask"),
    ("NavigationLink2D", "enabled"),
    ("NavigationLink3D", "enabled"),
    ("NavigationRegion2D", "enabled"),
    ("NavigationRegion3D", "enabled"),
    ("SoftBody3D", "disable_mode"),
    ("SubViewport", "render_target_update_mode"),
    ("TileMapLayer", "enabled"),
    ("Window", "visible"),
];

pub(super) struct Layout {
    /// In the order of their calls.
    pub acquire_hooks: Vec<StringName>,
    /// Likewise, each with whether it belongs to an extension class and not to a script.
    pub release_hooks: Vec<(StringName, bool)>,
    pub switches: Vec<StringName>,
    pub is_notifier: bool,
    signals: OnceCell<Rc<[StringName]>>,
    properties: OnceCell<Properties>,
}

/// A class's properties, sorted by what a reset does with them.
#[derive(Default)]
pub(super) struct Properties {
    pub variables: Vec<Rc<Property>>,
    /// What a scene file would hold, apart from the script and its variables.
    pub stored: Vec<Rc<Property>>,
    types: HashMap<String, VariantType>,
}

impl Layout {
    fn new(node: &Gd<Node>) -> Self {
        let hook = |name| node.has_method(name).then(|| StringName::from(name));
        let class = StringName::from(&node.get_class());
        let acquire = hook(ACQUIRE_HOOK).or_else(|| hook(CSHARP_ACQUIRE_HOOK));
        let release = hook(RELEASE_HOOK).or_else(|| hook(CSHARP_RELEASE_HOOK));
        let is_native = |hook: &StringName| ClassDb::singleton().class_has_method(&class, hook);
        Self {
            acquire_hooks: hook(OWN_ACQUIRE_HOOK).into_iter().chain(acquire).collect(),
            release_hooks: (release.into_iter().chain(hook(OWN_RELEASE_HOOK)))
                .map(|hook| (hook.clone(), is_native(&hook)))
                .collect(),
            switches: (SWITCHES.iter())
                .filter(|(class, _)| node.is_class(*class))
                .map(|(_, property)| StringName::from(*property))
                .collect(),
            is_notifier: node.is_class("VisibleOnScreenNotifier2D")
                || node.is_class("VisibleOnScreenNotifier3D"),
            signals: OnceCell::new(),
            properties: OnceCell::new(),
        }
    }

    pub fn signals(&self, node: &Gd<Node>) -> Rc<[StringName]> {
        let list = || {
            (node.get_signal_list().iter_shared())
                .map(|signal| signal.get_or_nil("name").to_string())
                .filter(|name| !UNCHECKED_SIGNALS.contains(&name.as_str()))
                .map(|name| StringName::from(&name))
                .collect()
        };
        self.signals.get_or_init(list).clone()
    }

    pub fn properties(&self, node: &Gd<Node>) -> &Properties {
        if let Some(properties) = self.properties.get() {
            return properties;
        }
        // Listing can run a script, so it stays outside of the cell's initializer.
        let properties = Properties::of(node);
        self.properties.get_or_init(|| properties)
    }
}

impl Properties {
    fn of(node: &Gd<Node>) -> Self {
        let mut properties = Self::default();
        let headings = PropertyUsageFlags::CATEGORY.ord()
            | PropertyUsageFlags::GROUP.ord()
            | PropertyUsageFlags::SUBGROUP.ord();
        let is_csharp = has_csharp_script(node);
        for info in node.get_property_list().iter_shared() {
            let number = |key: &str| info.get_or_nil(key).try_to::<i32>().unwrap_or_default();
            let name = info.get_or_nil("name").to_string();
            let usage = number("usage") as u64;
            if usage & headings != 0 || name.starts_with("metadata/") {
                continue;
            }
            if usage & PropertyUsageFlags::SCRIPT_VARIABLE.ord() != 0 {
                // Reading a C# member that holds a freed node throws. Its field is restored anyway.
                let is_exported_value = usage & PropertyUsageFlags::STORAGE.ord() != 0
                    && number("type") != VariantType::OBJECT.ord();
                if !is_csharp || is_exported_value {
                    properties.variables.push(Property::new(&name, true));
                }
            } else if usage & PropertyUsageFlags::STORAGE.ord() != 0 && name != "script" {
                properties.stored.push(Property::new(&name, false));
            }
            (properties.types).insert(name, VariantType::from_ord(number("type")));
        }
        properties
    }

    /// Refuses what `Object.set` would drop without a word.
    pub fn check(&self, name: &Variant, value: &Variant) -> Result<(), Misuse> {
        use VariantType as T;
        let is_text = |kind| matches!(kind, T::STRING | T::STRING_NAME | T::NODE_PATH);
        let is_number = |kind| matches!(kind, T::BOOL | T::INT | T::FLOAT);
        let is_list = |kind: T| kind.ord() >= T::ARRAY.ord();
        let Some(&wanted) = self.types.get(&name.to_string()) else {
            return Err(Misuse::new(
                format!("the scene's root has no property \"{name}\""),
                "Use the name of one of its properties or variables",
            ));
        };
        let given = value.get_type();
        let both = |is_kind: &dyn Fn(T) -> bool| is_kind(wanted) && is_kind(given);
        let fits = wanted == given
            || wanted == T::NIL
            || (wanted, given) == (T::OBJECT, T::NIL)
            || both(&is_text)
            || both(&is_number)
            || both(&is_list)
            || both(&|kind| matches!(kind, T::VECTOR2 | T::VECTOR2I))
            || both(&|kind| matches!(kind, T::VECTOR3 | T::VECTOR3I));
        if fits {
            return Ok(());
        }
        let [wanted, given] =
            [wanted, given].map(|kind| godot::global::type_string(kind.ord().into()));
        Err(Misuse::new(
            format!("\"{name}\" is of type {wanted}, but its value is of type {given}"),
            "Give a value of the property's type",
        ))
    }
}

type ClassAndScript = (String, Option<InstanceId>);

/// The layouts that one pool has met.
#[derive(Default)]
pub(super) struct Layouts(RefCell<HashMap<ClassAndScript, Rc<Layout>>>);

impl Layouts {
    pub fn of(&self, node: &Gd<Node>) -> Rc<Layout> {
        let script = node.get_script().map(|script| script.instance_id());
        let mut layouts = self.0.borrow_mut();
        let layout = layouts.entry((node.get_class().to_string(), script));
        layout.or_insert_with(|| Rc::new(Layout::new(node))).clone()
    }
}
