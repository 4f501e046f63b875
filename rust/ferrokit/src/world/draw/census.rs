//! Knows the viewports and the point lights in the scene tree, of which Godot gives no list.

use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::sync::{Arc, Mutex, PoisonError};

use godot::classes::{PointLight2D, Viewport};
use godot::prelude::*;
use rustc_hash::FxHashSet;

/// Nodes that are in the tree or were there when they were last listed.
#[derive(Default)]
struct Members(Mutex<FxHashSet<InstanceId>>);

impl Members {
    fn add(&self, id: InstanceId) {
        (self.0.lock().unwrap_or_else(PoisonError::into_inner)).insert(id);
    }

    fn list<T: Inherits<Node>>(&self) -> Vec<Gd<T>> {
        let mut nodes = Vec::new();
        (self.0.lock().unwrap_or_else(PoisonError::into_inner)).retain(|id| {
            let node = Gd::<T>::try_from_instance_id(*id).ok();
            let node = node.filter(|it| it.upcast_ref::<Node>().is_inside_tree());
            node.map(|it| nodes.push(it)).is_some()
        });
        nodes.sort_by_key(Gd::instance_id_unchecked);
        nodes
    }
}

/// All worlds share one, which listens to the tree for as long as any of them holds it.
pub(super) struct Census {
    tree: Gd<SceneTree>,
    on_node_added: Callable,
    members: Arc<[Members; 2]>,
}

impl Census {
    pub fn shared(mut tree: Gd<SceneTree>) -> Rc<Self> {
        thread_local! {
            static SHARED: RefCell<Weak<Census>> = const { RefCell::new(Weak::new()) };
        }
        if let Some(census) = SHARED.with_borrow(Weak::upgrade) {
            return census;
        }
        let members = Arc::<[Members; 2]>::default();
        let root = tree.get_root().map(Gd::upcast::<Node>);
        let mut unvisited = Vec::from_iter(root);
        while let Some(node) = unvisited.pop() {
            let children = node.get_children_ex().include_internal(true).done();
            unvisited.extend(children.iter_shared());
            note(&members, node);
        }
        let shared = members.clone();
        let on_node_added = Callable::from_sync_fn("ferrokit_census", move |arguments| {
            if let Some(Ok(node)) = arguments.first().map(|it| it.try_to()) {
                note(&shared, node);
            }
        });
        tree.connect("node_added", &on_node_added);
        let census = Rc::new(Self {
            tree,
            on_node_added,
            members,
        });
        SHARED.set(Rc::downgrade(&census));
        census
    }

    pub fn viewports(&self) -> Vec<Gd<Viewport>> {
        self.members[0].list()
    }

    pub fn lights(&self) -> Vec<Gd<PointLight2D>> {
        self.members[1].list()
    }
}

fn note([viewports, lights]: &[Members; 2], node: Gd<Node>) {
    match node
        .try_cast::<Viewport>()
        .map_err(Gd::try_cast::<PointLight2D>)
    {
        Ok(viewport) => viewports.add(viewport.instance_id()),
        Err(Ok(light)) => lights.add(light.instance_id()),
        Err(Err(_)) => {}
    }
}

impl Drop for Census {
    fn drop(&mut self) {
        if self.tree.is_instance_valid() {
            self.tree.disconnect("node_added", &self.on_node_added);
        }
    }
}
