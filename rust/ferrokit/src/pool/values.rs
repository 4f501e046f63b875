//! Property values that are saved once and put back on each reuse.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::global::is_same;
use godot::prelude::*;

use super::collider::in_physics_callback;
use super::live;

/// A property of all nodes with one layout.
pub(super) struct Property {
    pub name: StringName,
    /// A script's variable holds on to the container that it is given; the engine makes copies.
    is_variable: bool,
    /// The array or dictionary that the latest instance started with.
    last_container: RefCell<Variant>,
    /// Two instances started with the very same container. It then belongs to the game, like
    /// `Inventory.items`, and a node must keep pointing at it.
    is_shared: Cell<bool>,
}

impl Property {
    pub fn new(name: &str, is_variable: bool) -> Rc<Self> {
        Rc::new(Self {
            name: name.into(),
            is_variable,
            last_container: RefCell::default(),
            is_shared: Cell::new(false),
        })
    }
}

/// One property of one node.
pub(super) struct SavedValue {
    property: Rc<Property>,
    /// What the property was last set to, or found at.
    assigned: RefCell<Variant>,
    /// For a container, a copy that the node cannot change.
    contents: Option<Variant>,
}

impl SavedValue {
    pub fn capture(node: &Gd<Node>, property: &Rc<Property>) -> Option<Self> {
        let value = live(node)?.get(&property.name);
        let contents = copy_of_container(&value);
        if contents.is_some() && is_same(&property.last_container.replace(value.clone()), &value) {
            property.is_shared.set(true);
        }
        Some(Self {
            property: property.clone(),
            assigned: RefCell::new(value),
            contents,
        })
    }

    /// Sets the property only if it changed, since a setter may be slow or have effects.
    pub fn restore(&self, node: &Gd<Node>) {
        let Some(mut node) = live(node) else {
            return;
        };
        let name = &self.property.name;
        let current = node.get(name);
        let is_assigned = is_identical(&current, &self.assigned.borrow());
        let value = match &self.contents {
            Some(contents) if !self.property.is_shared.get() => {
                if (is_assigned || !self.property.is_variable) && current == *contents {
                    return;
                }
                let copy = copy_of_container(contents).unwrap_or_default();
                self.assigned.replace(copy.clone());
                copy
            }
            _ if is_assigned => return,
            _ => null_if_freed(self.assigned.borrow().clone()),
        };
        if !node.is_instance_valid() {
            return;
        }
        if in_physics_callback() && *name == "monitorable" {
            node.set_deferred(name, &value);
        } else {
            node.set(name, &value);
        }
    }
}

fn is_container(kind: VariantType) -> bool {
    kind.ord() >= VariantType::DICTIONARY.ord()
}

fn is_identical(a: &Variant, b: &Variant) -> bool {
    match a.get_type() {
        kind if kind != b.get_type() => false,
        kind if is_container(kind) || kind == VariantType::OBJECT => is_same(a, b),
        _ => a == b,
    }
}

fn copy_of_container(value: &Variant) -> Option<Variant> {
    match value.get_type() {
        VariantType::ARRAY | VariantType::DICTIONARY => {
            Some(value.call("duplicate", vslice![true]))
        }
        kind if is_container(kind) => Some(value.call("duplicate", &[])),
        _ => None,
    }
}

fn null_if_freed(value: Variant) -> Variant {
    if value.get_type() == VariantType::OBJECT && !value.booleanize() {
        Variant::nil()
    } else {
        value
    }
}
