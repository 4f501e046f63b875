//! The node that marks its parent as part of a saved level.

#![allow(missing_docs, reason = "`#[var]` generates accessors without docs")]

use godot::classes::Engine;
use godot::prelude::*;

use super::{record, survey, wiring};
use crate::runtime::streamed;

/// Names the properties of its parent that [method KitSaves.capture] saves.
///
/// It also makes the parent come back as it was in [method KitSaves.restore]: gone if it had been
/// freed, and spawned again if code or a pool had spawned its scene.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct KitPersist {
    /// The parent's properties to save, such as `position`, `health` or `modulate:a`. They are
    /// set in this order, and once more if a setter has changed one. The nodes that they hold, also
    /// in arrays and dictionaries, are saved as links.
    #[export]
    #[var(set)]
    properties: PackedStringArray,
    base: Base<Node>,
}

#[godot_api]
impl KitPersist {
    /// Emitted just before the properties are read, so that the parent can bring them up to date.
    #[signal]
    pub fn about_to_capture();

    /// Emitted once the whole level is restored, so that the parent can act on its new state.
    #[signal]
    pub fn restored();

    /// Sets [member properties].
    #[func]
    pub fn set_properties(&mut self, properties: PackedStringArray) {
        self.properties = properties;
        if Engine::singleton().is_editor_hint() {
            self.base_mut().update_configuration_warnings();
        }
    }

    #[func]
    fn _kit_pool_acquire(&self) {
        self.tell_streamer();
    }
}

#[godot_api]
impl INode for KitPersist {
    fn enter_tree(&mut self) {
        self.tell_streamer();
    }

    fn ready(&mut self) {
        if let Some(parent) = self.base().get_parent()
            && !Engine::singleton().is_editor_hint()
        {
            survey::remember_home(&parent);
            wiring::remember_soon(&parent);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let Some(parent) = self.base().get_parent() else {
            return PackedStringArray::new();
        };
        let unknown = self
            .properties
            .as_slice()
            .iter()
            .filter(|name| !has_property(&parent, name));
        unknown
            .map(|name| GString::from(&format!("The parent has no property \"{name}\".")))
            .collect()
    }
}

impl KitPersist {
    fn tell_streamer(&self) {
        self.base().get_parent().as_ref().map(streamed::notice);
    }

    pub(crate) fn markers_of(node: &Gd<Node>) -> Vec<Gd<Self>> {
        let children = node.get_children();
        let markers = children
            .iter_shared()
            .filter_map(|child| child.try_cast().ok());
        markers.collect()
    }

    /// The properties that some markers list, in order.
    pub(crate) fn listed(markers: &[Gd<Self>]) -> Vec<GString> {
        record::property_names(markers)
    }

    pub(super) fn names(this: &Gd<Self>) -> Vec<GString> {
        this.bind().properties.to_vec()
    }
}

/// In the editor a script's plain variables are known to the script, but not to the node.
fn has_property(node: &Gd<Node>, path: &GString) -> bool {
    let name = path.get_slice(":", 0).unwrap_or_default().to_variant();
    let of_script = node
        .get_script()
        .map(|script| script.get_script_property_list());
    let lists = [Some(node.get_property_list()), of_script];
    let mut properties = lists.iter().flatten().flat_map(Array::iter_shared);
    properties.any(|property| property.get("name").as_ref() == Some(&name))
}
