//! Finds the components of a column whose entity field names a certain entity.

use std::collections::BTreeSet;

use crate::Entity;
use crate::bits::BitSet;

/// The indexes of a column's entity fields. Each is made by the first search in its field.
///
/// A write only marks its entity's slot, and the next search reads the marked ones again. So it
/// does not matter who wrote, or how.
#[derive(Default)]
pub(crate) struct References {
    fields: Vec<FieldIndex>,
    marked: BitSet,
    /// Whether every row counts as marked.
    are_all_marked: bool,
}

struct FieldIndex {
    field: usize,
    /// By slot, the serial of the entity that its first component here names, or 0.
    targets: Vec<u64>,
    /// The same, as pairs of a serial and a slot.
    holders: BTreeSet<(u64, u32)>,
}

impl FieldIndex {
    #[inline]
    fn set(&mut self, slot: u32, target: Option<Entity>) {
        let new = target.map_or(0, |it| it.serial);
        let old = self.targets.get(slot as usize).copied().unwrap_or(0);
        if new == old {
            return;
        }
        if slot as usize >= self.targets.len() {
            self.targets.resize(slot as usize + 1, 0);
        }
        self.targets[slot as usize] = new;
        self.holders.remove(&(old, slot));
        self.holders.extend(target.map(|_| (new, slot)));
    }
}

impl References {
    /// Notes that the entity in a slot may have gained, lost or changed a component.
    #[inline]
    pub fn mark(&mut self, slot: u32) {
        if !self.fields.is_empty() {
            self.marked.set(slot, true);
        }
    }

    /// Like [`mark`](Self::mark), for each of some entities among a column's `row_count`.
    pub fn mark_each(&mut self, entities: &[Entity], row_count: usize) {
        match entities.len() * 2 > row_count {
            true => self.mark_all(),
            false => entities.iter().for_each(|it| self.mark(it.slot)),
        }
    }

    /// Notes that any of the components may have changed.
    #[inline]
    pub fn mark_all(&mut self) {
        self.are_all_marked = true;
    }

    /// Takes in what was marked, and indexes `field` from now on. `owners` are the slots of the
    /// rows, and `read` gives what a slot's field names.
    pub fn catch_up(
        &mut self,
        field: usize,
        owners: &[u32],
        read: impl Fn(u32, usize) -> Option<Entity>,
    ) {
        if self.fields.iter().all(|it| it.field != field) {
            self.mark_all();
            self.fields.push(FieldIndex {
                field,
                targets: Vec::new(),
                holders: BTreeSet::new(),
            });
        }
        let all = if self.are_all_marked { owners } else { &[] };
        for index in &mut self.fields {
            for slot in self.marked.iter().chain(all.iter().copied()) {
                index.set(slot, read(slot, index.field));
            }
        }
    }

    /// Forgets the marks, once it has caught up and nobody can write unseen.
    pub fn clear_marks(&mut self) {
        self.are_all_marked = false;
        self.marked.take_members();
    }

    /// The slots whose `field` named `target` when it last caught up, in no certain order.
    pub fn holders(&self, field: usize, target: Entity) -> impl Iterator<Item = u32> {
        let index = self.fields.iter().filter(move |it| it.field == field);
        let pairs = (target.serial, 0)..=(target.serial, u32::MAX);
        index.flat_map(move |it| it.holders.range(pairs.clone()).map(|(_, slot)| *slot))
    }
}
