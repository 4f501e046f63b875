//! The values that a member has when its scene is new, to tell whether it has changed.
//!
//! What `_ready` sets may differ the next time, so it counts as a change. Each value is therefore read
//! before the node enters the tree, unless a getter might need the tree.

use std::cell::RefCell;

use ferrokit_save::Value;
use godot::obj::EngineBitfield;
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use rustc_hash::FxHashMap;

use crate::save::shared::{has_same_contents, unchanged_state};

enum Seen {
    Plain(Variant),
    Node(InstanceId),
    Data(Value),
    /// It cannot be compared, so it counts as changed.
    Unknown,
}

impl Seen {
    fn of(node: &Gd<Node>, property: &GString) -> Self {
        if !node.is_instance_valid() {
            return Self::Unknown;
        }
        let value = node.get_indexed(&NodePath::from(property));
        match value.object_id_unchecked() {
            Some(id) if !id.is_ref_counted() => Self::Node(id),
            _ if !value.booleanize() && value.get_type() == VariantType::OBJECT => {
                Self::Plain(Variant::nil())
            }
            _ if value.get_type().ord() < VariantType::OBJECT.ord() => Self::Plain(value),
            _ => unchanged_state(&value).map_or(Self::Unknown, Self::Data),
        }
    }

    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Plain(a), Self::Plain(b)) => has_same_contents(a, b),
            (Self::Node(a), Self::Node(b)) => a == b,
            (Self::Data(a), Self::Data(b)) => a == b,
            _ => false,
        }
    }
}

/// For each script, the names of the variables that may have a getter, without leading underscores.
#[derive(Default)]
pub(super) struct Getters(RefCell<FxHashMap<InstanceId, Vec<String>>>);

impl Getters {
    fn may_need_tree(&self, node: &Gd<Node>, property: &GString) -> bool {
        let property = property.to_string();
        let name = property.split(':').next().unwrap_or_default();
        let Some(script) = node.get_script().filter(|_| !name.starts_with("global_")) else {
            return name.starts_with("global_");
        };
        let mut scripts = self.0.borrow_mut();
        let suspects = scripts.entry(script.instance_id());
        let suspects = suspects.or_insert_with(|| suspects_of(node, &script));
        suspects.iter().any(|it| it == name.trim_start_matches('_'))
    }
}

/// Godot does not tell which variables have getters. In GDScript a getter is a method without
/// parameters, which is named after its variable. In C# only an exported member must do without the tree.
fn suspects_of(node: &Gd<Node>, script: &Gd<godot::classes::Script>) -> Vec<String> {
    let name = |entry: VarDictionary| entry.get_or_nil("name").to_string();
    if crate::runtime::has_csharp_script(node) {
        let is_stored = |it: &VarDictionary| {
            let usage = it.get_or_nil("usage").try_to::<PropertyUsageFlags>();
            usage.is_ok_and(|it| it.is_set(PropertyUsageFlags::STORAGE))
        };
        let members = script.get_script_property_list();
        return members
            .iter_shared()
            .filter(|it| !is_stored(it))
            .map(|it| name(it).trim_start_matches('_').to_owned())
            .collect();
    }
    let variable = |method: String| {
        let inline = method
            .strip_prefix('@')
            .and_then(|it| it.strip_suffix("_getter"));
        let named = || method.trim_start_matches('_').strip_prefix("get_");
        Some(inline.or_else(named)?.trim_start_matches('_').to_owned())
    };
    let methods = script.get_script_method_list();
    let takes_nothing = |it: &VarDictionary| !it.get_or_nil("args").booleanize();
    methods
        .iter_shared()
        .filter(takes_nothing)
        .map(name)
        .filter_map(variable)
        .collect()
}

/// `None` for a value that has yet to be read.
pub(super) struct Baseline(Vec<(GString, Option<Seen>)>);

impl Baseline {
    pub fn before_entry(node: &Gd<Node>, listed: Vec<GString>, getters: &Getters) -> Self {
        let read = |property: GString| {
            let is_safe = node.is_instance_valid() && !getters.may_need_tree(node, &property);
            let seen = is_safe.then(|| Seen::of(node, &property));
            (property, seen)
        };
        Self(listed.into_iter().map(read).collect())
    }

    pub fn after_entry(&mut self, node: &Gd<Node>) {
        for (property, seen) in &mut self.0 {
            seen.get_or_insert_with(|| Seen::of(node, property));
        }
    }

    pub fn holds(&self, node: &Gd<Node>, listed: &[GString]) -> bool {
        let is_same = |(property, seen): &(GString, Option<Seen>)| {
            (seen.as_ref()).is_some_and(|it| it.is_same(&Seen::of(node, property)))
        };
        self.0.iter().map(|it| &it.0).eq(listed) && self.0.iter().all(is_same)
    }
}
