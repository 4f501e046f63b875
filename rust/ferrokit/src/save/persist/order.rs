//! Puts the nodes that a restore has made or moved into their places among their siblings.
//!
//! Godot moves one child at a time, at a cost in step with the distance. So each parent's order is
//! worked out first, and no child moves that is already in its place.

use std::collections::HashMap;

use godot::prelude::*;

#[derive(Default)]
pub(super) struct Order(HashMap<InstanceId, Siblings>);

#[derive(Default)]
struct Siblings {
    /// The index that each name has in the scene file.
    in_scene: HashMap<StringName, usize>,
    /// The nodes that were made again, with that index.
    revived: HashMap<InstanceId, usize>,
    /// The nodes whose index the capture has.
    saved: HashMap<InstanceId, usize>,
}

impl Order {
    /// Notes that `node` is about to go from `original`, which is as in the scene file, to `parent`.
    /// Godot sorts all the children again to list them after a removal, so that is done only once.
    pub fn revive(&mut self, node: &Gd<Node>, original: &Gd<Node>, parent: &Gd<Node>) {
        let siblings = self.0.entry(parent.instance_id()).or_default();
        if siblings.in_scene.is_empty() {
            let children = original.get_children();
            siblings.in_scene = children
                .iter_shared()
                .map(|it| it.get_name())
                .zip(0..)
                .collect();
        }
        let index = siblings.in_scene.get(&node.get_name()).copied();
        siblings
            .revived
            .extend(index.map(|index| (node.instance_id(), index)));
    }

    pub fn place(&mut self, node: &Gd<Node>, parent: &Gd<Node>, index: i64) {
        let siblings = self.0.entry(parent.instance_id()).or_default();
        siblings
            .saved
            .insert(node.instance_id(), usize::try_from(index).unwrap_or(0));
    }

    pub fn apply(self) {
        let mut parents = Vec::from_iter(self.0);
        parents.sort_by_key(|it| it.0);
        for (parent, siblings) in parents {
            let Ok(mut parent) = Gd::<Node>::try_from_instance_id(parent) else {
                continue;
            };
            for (index, child) in (0..).zip(siblings.arrange(&parent)) {
                // A move emits a signal, whose handlers may change anything.
                let is_there = parent.is_instance_valid()
                    && child.is_instance_valid()
                    && child.get_parent().as_ref() == Some(&parent);
                if is_there && index < parent.get_child_count() {
                    parent.move_child(&child, index);
                }
            }
        }
    }
}

impl Siblings {
    fn arrange(&self, parent: &Gd<Node>) -> Vec<Gd<Node>> {
        let (mut others, mut revived, mut saved) = (Vec::new(), Vec::new(), Vec::new());
        for child in parent.get_children().iter_shared() {
            let id = child.instance_id();
            match (self.saved.get(&id), self.revived.get(&id)) {
                (Some(index), _) => saved.push((*index, child)),
                (_, Some(index)) => revived.push((*index, child)),
                _ => others.push((self.in_scene.get(&child.get_name()).copied(), child)),
            }
        }
        // What code has added comes after all of the scene's nodes, unless one of those follows it.
        let after_scene = others
            .iter()
            .rposition(|it| it.0.is_some())
            .map_or(0, |at| at + 1);
        others[after_scene..]
            .iter_mut()
            .for_each(|it| it.0 = Some(usize::MAX));
        let placed = merge(others, revived, |rank, _| rank.unwrap_or(0));
        merge(
            placed.into_iter().map(|it| ((), it)).collect(),
            saved,
            |(), count| count + 1,
        )
    }
}

/// Puts each of `new` before the first of `old` whose `bound` is above its index. That function also
/// gets the count of the nodes so far.
fn merge<T: Copy>(
    old: Vec<(T, Gd<Node>)>,
    mut new: Vec<(usize, Gd<Node>)>,
    bound: impl Fn(T, usize) -> usize,
) -> Vec<Gd<Node>> {
    new.sort_by_key(|it| it.0);
    let (mut new, mut merged) = (new.into_iter().peekable(), Vec::new());
    for (rank, node) in old {
        while let Some(earlier) = new.next_if(|it| it.0 < bound(rank, merged.len())) {
            merged.push(earlier.1);
        }
        merged.push(node);
    }
    merged.extend(new.map(|it| it.1));
    merged
}
