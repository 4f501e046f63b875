//! The nodes of Godot's own that entities mirror.

use std::cell::RefCell;

use ferrokit_world::Uuid;
use godot::prelude::*;
use rustc_hash::FxHashMap;

/// The node behind each mirrored entity. It goes by UUID, which such an entity keeps when it is
/// spawned again or comes back with a snapshot.
#[derive(Default)]
pub struct SourceNodes(RefCell<FxHashMap<Uuid, InstanceId>>);

impl SourceNodes {
    /// Gives the node a UUID, unless another node has that.
    pub fn claim(&self, uuid: Uuid, node: InstanceId) -> bool {
        *self.0.borrow_mut().entry(uuid).or_insert(node) == node
    }

    pub fn release(&self, uuid: Uuid) {
        self.0.borrow_mut().remove(&uuid);
    }

    pub fn find(&self, uuid: Uuid) -> Option<Gd<Node2D>> {
        Gd::try_from_instance_id(*self.0.borrow().get(&uuid)?).ok()
    }
}
