//! What all nodes of one class and script have in common. The engine's lists are slow to get.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use godot::classes::ClassDb;
use godot::prelude::*;

use super::reset::is_heading;
use crate::runtime::Misuse;

pub(super) const ACQUIRE_HOOK: &str = "_on_pool_acquire";
pub(super) const RELEASE_HOOK: &str = "_on_pool_release";

/// The same hooks in a C# script: the methods of `IPoolable`.
const CSHARP_ACQUIRE_HOOK: &str = "OnPoolAcquire";
const CSHARP_RELEASE_HOOK: &str = "OnPoolRelease";

/// The same hooks in Ferrokit's own nodes. Under the usual names, a script that extends such a node
/// could not have its own.
const OWN_ACQUIRE_HOOK: &str = "_kit_pool_acquire";
const OWN_RELEASE_HOOK: &str = "_kit_pool_release";

const SET_UP_METHODS: [&str; 4] = ["_ready", "_enter_tree", "_Ready", "_EnterTree"];

/// Classes that go on acting while their node is disabled and its parent hidden, each with the
/// property that stops it when zero, false or null.
const SWITCHES: [(&str, &str); 18] = [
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
    ("WorldEnvironment", "camera_attributes"),
    ("WorldEnvironment", "compositor"),
    ("WorldEnvironment", "environment"),
];

pub(super) struct Layout {
    /// In the order of their calls.
    pub acquire_hooks: Vec<StringName>,
    /// Likewise, each with whether it belongs to an extension class and not to a script.
    pub release_hooks: Vec<(StringName, bool)>,
    pub switches: Vec<StringName>,
    pub is_notifier: bool,
    pub is_audible: bool,
    pub is_joint: bool,
    /// Whether its script has a method that runs before the pool sees the node.
    pub has_set_up: bool,
    properties: OnceCell<Properties>,
}

/// The type of each property and variable.
pub(super) struct Properties {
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
            is_notifier: is_a(node, "VisibleOnScreenNotifier"),
            is_audible: is_a(node, "AudioStreamPlayer") || is_a(node, "VideoStreamPlayer"),
            is_joint: is_a(node, "Joint"),
            has_set_up: node.get_script().is_some()
                && SET_UP_METHODS.iter().any(|method| node.has_method(*method)),
            properties: OnceCell::new(),
        }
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

/// Whether the node is of this class, or of its 2D or 3D twin.
pub(super) fn is_a(node: &Gd<Node>, class: &str) -> bool {
    (["", "2D", "3D"].iter()).any(|suffix| node.is_class(&format!("{class}{suffix}")))
}

impl Properties {
    fn of(node: &Gd<Node>) -> Self {
        let entry = |info: VarDictionary| {
            let kind = info.get_or_nil("type").try_to().unwrap_or_default();
            (
                info.get_or_nil("name").to_string(),
                VariantType::from_ord(kind),
            )
        };
        let list = node.get_property_list();
        Self {
            types: list
                .iter_shared()
                .filter(|info| !is_heading(info))
                .map(entry)
                .collect(),
        }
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
