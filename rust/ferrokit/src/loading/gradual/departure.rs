//! Frees a scene over several frames: the children of its graduals, and then the rest at once.

use godot::prelude::*;

use super::budget::DEFAULT_BUDGET_MSEC;
use super::node::{GROUP, budget_of};
use crate::runtime::as_array;

pub(crate) struct Departure {
    root: Gd<Node>,
    /// In the tree's order. The last goes first.
    graduals: Vec<Gd<Node>>,
    /// The children of the last gradual, and how many of them are left. Godot sorts the siblings
    /// again whenever it is asked for one after a removal.
    children: Option<(AnyArray, usize)>,
}

impl Departure {
    pub fn of(root: &Gd<Node>) -> Self {
        let is_in_tree = root.is_inside_tree();
        let all = is_in_tree.then(|| root.get_tree().get_nodes_in_group(GROUP));
        let graduals = all.iter().flat_map(Array::iter_shared);
        Self {
            root: root.clone(),
            graduals: (graduals.filter(|it| it == root || root.is_ancestor_of(it))).collect(),
            children: None,
        }
    }

    /// That of the gradual whose turn it is.
    pub fn budget_msec(&self) -> f64 {
        self.graduals.last().map_or(DEFAULT_BUDGET_MSEC, budget_of)
    }

    /// Frees a node. Gives `true` once the root is gone.
    pub fn step(&mut self) -> bool {
        let Some(gradual) = self.graduals.last_mut() else {
            if self.root.is_instance_valid() {
                self.root.clone().free();
            }
            return true;
        };
        let is_ours = gradual.is_instance_valid()
            && self.root.is_instance_valid()
            && (*gradual == self.root || self.root.is_ancestor_of(&*gradual));
        match &mut self.children {
            None if is_ours => {
                // As Variants, since one that is freed meanwhile could not be read as a node.
                let children = as_array(&gradual.call("get_children", &[]));
                self.children = children.map(|it| (it.clone(), it.len()));
            }
            Some((children, left @ 1..)) if is_ours => {
                *left -= 1;
                let child = children.at(*left).try_to::<Gd<Node>>().ok();
                if let Some(child) = child.filter(|it| it.get_parent().as_ref() == Some(gradual)) {
                    child.free();
                }
            }
            _ => {
                self.graduals.pop();
                self.children = None;
            }
        }
        false
    }
}
