//! Makes a placed node again after it was freed, as its scene file has it.
//!
//! The node is taken from a spare instance of the scene, which never enters the tree. What tied it
//! to the rest of that instance is then tied to the same nodes of the running level.

use std::collections::HashMap;

use godot::classes::object::ConnectFlags;
use godot::obj::EngineBitfield;
use godot::prelude::*;

use super::connections::{self, Lister};
use super::survey;
use crate::runtime::deep_copy_with;
use crate::save::convert;

#[derive(Default)]
pub(super) struct Originals {
    /// The spare instances, by the id of the running one.
    spares: HashMap<InstanceId, Gd<Node>>,
    /// The indices that their nodes had before a sibling was taken out.
    indices: HashMap<InstanceId, i32>,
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
        if let Some(dying) = parent.get_node_or_null(name) {
            parent.move_child(&dying, -1);
            survey::give_up_name(dying);
        }

        let transplant = Transplant {
            spare,
            running,
            node: node.clone(),
        };
        let (mut owners, mut lister) = (Vec::new(), Lister::default());
        for mut part in survey::subtree(&node) {
            transplant.reconnect(&part, &mut lister);
            transplant.relink(&mut part);
            if let Some(owner) = part.get_owner().and_then(|owner| transplant.twin(&owner)) {
                part.set_owner(Gd::null_arg());
                owners.push((part, owner));
            }
        }
        let index = self.take_out(&node)?;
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
        (node.is_instance_valid() && node.get_parent()? == parent).then(|| {
            let last = parent.get_child_count() - 1;
            parent.move_child(&node, index.min(last));
            node
        })
    }

    /// Takes a node out of its spare, and gives the index that it has in the scene file. Godot sorts
    /// all the siblings again to tell an index after a removal, so it is asked only before the first.
    fn take_out(&mut self, node: &Gd<Node>) -> Option<i32> {
        let mut parent = node.get_parent()?;
        if !self.indices.contains_key(&node.instance_id()) {
            let siblings = parent.get_children();
            let ids = siblings.iter_shared().map(|it| it.instance_id());
            self.indices.extend(ids.zip(0..));
        }
        parent.remove_child(node);
        self.indices.get(&node.instance_id()).copied()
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
