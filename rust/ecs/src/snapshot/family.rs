//! The hierarchy in a snapshot.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::{MAX_DEPTH, Placement, Store};

/// Who is whose child and who is disabled, by slot and in spawn order.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Family {
    /// Each child with its parent.
    pub links: Vec<(u32, u32)>,
    disabled: Vec<u32>,
}

impl Family {
    /// Whether a store with entities in these slots could have had it.
    pub fn is_possible(&self, slots: &FxHashSet<u32>) -> bool {
        let mut children = FxHashMap::<u32, Vec<u32>>::default();
        let mut roots = slots.clone();
        for (child, parent) in &self.links {
            children.entry(*parent).or_default().push(*child);
            if !roots.remove(child) {
                return false;
            }
        }
        // What lies on a circle, too deep, or below nobody is not reached.
        let mut generation = Vec::from_iter(roots);
        for _ in 0..MAX_DEPTH {
            let below = generation.iter().filter_map(|it| children.remove(it));
            generation = below.flatten().collect();
        }
        children.is_empty() && self.disabled.iter().all(|it| slots.contains(it))
    }
}

impl<P: Placement> Store<P> {
    /// Also gives the relative transform of each child.
    pub(super) fn family(&self) -> (Family, Vec<P::Transform>) {
        let hierarchy = &self.hierarchy;
        let slots = self.entities.slots().take_while(|_| !hierarchy.is_flat());
        let links = Vec::from_iter(slots.filter_map(|it| Some((it, hierarchy.parent(it)?))));
        let locals = Vec::from_iter(links.iter().map(|it| self.local_at(it.0).clone()));
        let mut disabled = Vec::from_iter(hierarchy.disabled.iter());
        disabled.sort_unstable_by_key(|slot| self.entities.rank(*slot));
        (Family { links, disabled }, locals)
    }

    /// Call it once the entities are back, none of which has a parent or is disabled.
    pub(super) fn restore_family(&mut self, family: &Family, locals: &[P::Transform]) {
        for ((child, parent), local) in family.links.iter().zip(locals) {
            self.hierarchy.link(*child, *parent, local.clone());
        }
        for (child, _) in &family.links {
            if self.hierarchy.ancestors(*child).nth(1).is_none() {
                match self.hierarchy.first_child(*child) {
                    Some(_) => (self.hierarchy).count_depths(&self.hierarchy.subtree(*child)),
                    None => self.hierarchy.count_depths(&[*child]),
                }
            }
        }
        for slot in &family.disabled {
            self.set_enabled(self.entities.at(*slot), false);
        }
    }
}
