//! Makes a placed node again after it was freed, as its scene file has it.
//!
//! The node is taken from a spare instance of the scene, which never enters the tree. What tied it
//! to the rest of that instance is then tied to the same nodes of the running level.

use std::collections::HashMap;

use godot::classes::object::ConnectFlags;
use godot::obj::EngineBitfield;
use godot::prelude::*;

use super::connections::{self, Lister};
use super::order::Order;
use super::survey;
use crate::runtime::deep_copy_with;
use crate::save::convert;

#[derive(Default)]
pub(super) struct Originals {
    /// The spare instances, by the id of the running one.
    spares: HashMap<InstanceId, Gd<Node>>,
    /// Has the place of each node that was made again, which is at the end of its siblings so far.
    pub order: Order,
    lister: Lister,
}

impl Drop for Originals {
    fn drop(&mut self) {
        self.spares.drain().for_each(|(_, spare)| spare.free());
    }
}

impl Originals {
    pub fn revive(&mut self, mut parent: Gd<Node>, name: &str) -> Option<Gd<Node>> {
        let running = survey::top_owner(&parent);
        let spare = self.spare_of(&running)?;
        let path = survey::join(&running.get_path_to(&parent).to_string(), name);
        let node = spare.get_node_or_null(path.as_str())?;
        // A node that is only waiting to be freed still holds the name.
        match parent.get_node_or_null(name) {
            Some(dying) if dying.is_queued_for_deletion() => parent.remove_child(&dying),
            Some(idle) => survey::give_up_name(idle),
            None => {}
        }
        if !parent.is_instance_valid() || !running.is_instance_valid() {
            return None;
        }

        let transplant = Transplant {
            spare,
            running,
            node: node.clone(),
        };
        let mut owners = Vec::new();
        for mut part in survey::subtree(&node) {
            transplant.reconnect(&part, &mut self.lister);
            transplant.relink(&mut part);
            if let Some(owner) = part.get_owner().and_then(|owner| transplant.twin(&owner)) {
                part.set_owner(Gd::null_arg());
                owners.push((part, owner));
            }
        }
        let mut original = node.get_parent()?;
        self.order.revive(&node, &original, &parent);
        original.remove_child(&node);
        // An owner must be an ancestor, and `%Name` needs it before `_ready`.
        let adopt = Callable::from_fn("adopt", move |_| {
            for (mut part, owner) in owners
                .drain(..)
                .filter(|(part, _)| part.is_instance_valid())
            {
                part.set_owner(&owner);
            }
        });
        node.clone()
            .connect_flags("tree_entered", &adopt, ConnectFlags::ONE_SHOT);
        parent.add_child(&node);
        (node.is_instance_valid() && node.get_parent()? == parent).then_some(node)
    }

    fn spare_of(&mut self, running: &Gd<Node>) -> Option<Gd<Node>> {
        if let Some(spare) = self.spares.get(&running.instance_id()) {
            return Some(spare.clone());
        }
        let scene = convert::load_resource(&running.get_scene_file_path().to_string()).ok()?;
        let spare = scene.try_cast::<PackedScene>().ok()?.instantiate()?;
        self.spares.insert(running.instance_id(), spare.clone());
        Some(spare)
    }
}

struct Transplant {
    spare: Gd<Node>,
    running: Gd<Node>,
    node: Gd<Node>,
}

impl Transplant {
    /// The running level's counterpart of a node that stays behind in the spare.
    fn twin(&self, other: &Gd<Node>) -> Option<Gd<Node>> {
        let holds = |outer: &Gd<Node>| outer == other || outer.is_ancestor_of(other);
        let stays = holds(&self.spare) && !holds(&self.node);
        stays.then(|| {
            self.running
                .get_node_or_null(&self.spare.get_path_to(other))
        })?
    }

    fn twin_of_object(&self, object: Option<Gd<Object>>) -> Option<Gd<Node>> {
        self.twin(&object?.try_cast().ok()?)
    }

    fn reconnect(&self, part: &Gd<Node>, lister: &mut Lister) {
        let twin = |id| self.twin(&Gd::try_from_instance_id(id).ok()?);
        let listed = lister.connections(part);
        let from_the_file = (listed.iter()).filter(|it| it.flags.is_set(ConnectFlags::PERSIST));
        for connection in from_the_file.filter_map(|it| connections::moved(it, &twin)) {
            connection.connect();
        }
    }

    /// Points the variables that were set to other nodes in the inspector at their twins, also those
    /// in arrays and dictionaries.
    fn relink(&self, part: &mut Gd<Node>) {
        let Some(script) = part.get_script() else {
            return;
        };
        for property in script.get_script_property_list().iter_shared() {
            let name = StringName::from(&property.get_or_nil("name").stringify());
            let mut has_twin = false;
            let relinked = deep_copy_with(&part.get(&name), &mut |object| {
                let twin = self.twin_of_object(object.try_to().ok());
                has_twin |= twin.is_some();
                twin.map_or_else(|| object.clone(), |twin| twin.to_variant())
            });
            if let Some(relinked) = relinked.ok().filter(|_| has_twin) {
                part.set(&name, &relinked);
            }
        }
    }
}
