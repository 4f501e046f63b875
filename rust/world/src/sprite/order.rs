//! The order in which sprites are drawn: that of nodes in a tree, within each `z_index`.

use std::cmp::Reverse;
use std::iter::once;
use std::ops::Range;

use super::Sprite;
use super::looks::{HAS_PARENT, LOOK, Looks};
use crate::{Store, TypeKey};

/// The sprites with one `z_index`.
#[derive(Default)]
pub(super) struct Layer {
    pub z_index: i16,
    /// Their slots. Entities that were spawned together mostly have slots that follow each other.
    runs: Vec<Range<u32>>,
    /// For y-sorting: the sprites in sight, and their keys as they came and as they were sorted.
    seen: Vec<u32>,
    keys: Vec<SortKey>,
    sorted_keys: Vec<SortKey>,
}

/// Sorts by a height, and then by an index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SortKey(u64);

impl SortKey {
    #[inline]
    pub fn new(y: f32, index: u32) -> Self {
        let bits = (y + 0.0).to_bits();
        let ascending = if bits >> 31 == 1 {
            !bits
        } else {
            bits | 1 << 31
        };
        Self(u64::from(ascending) << 32 | u64::from(index))
    }

    #[inline]
    pub fn y(self) -> f32 {
        let bits = (self.0 >> 32) as u32;
        f32::from_bits(if bits >> 31 == 1 {
            bits & !(1 << 31)
        } else {
            !bits
        })
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as u32 as usize
    }
}

impl Layer {
    #[inline]
    fn push(&mut self, slot: u32) {
        match self.runs.last_mut() {
            Some(run) if run.end == slot => run.end += 1,
            _ => self.runs.push(slot..slot + 1),
        }
    }

    #[inline]
    pub fn slots(&self) -> impl Iterator<Item = u32> + '_ {
        self.runs.iter().cloned().flatten()
    }

    /// Gives `visit` the slots, some at a time.
    #[inline]
    pub fn for_each_chunk(&self, mut visit: impl FnMut(&[u32])) {
        const LENGTH: usize = 2048;
        let mut chunk = Vec::with_capacity(LENGTH);
        for mut run in self.runs.iter().cloned() {
            while !run.is_empty() {
                let end = run.end.min(run.start + (LENGTH - chunk.len()) as u32);
                chunk.extend(std::mem::replace(&mut run.start, end)..end);
                if chunk.len() == LENGTH {
                    visit(&chunk);
                    chunk.clear();
                }
            }
        }
        visit(&chunk);
    }

    /// Sorts the sprites that have a height, unless those are all as they were the last time. Each
    /// key has an index into the slots that come with them.
    #[inline]
    pub fn sort(&mut self, height: impl Fn(u32) -> Option<f32>) -> (&[u32], &[SortKey]) {
        let old_count = self.keys.len();
        self.seen.clear();
        for slot in self.runs.iter().cloned().flatten() {
            if let Some(y) = height(slot) {
                self.keys.push(SortKey::new(y, self.seen.len() as u32));
                self.seen.push(slot);
            }
        }
        let has_changed = self.keys[..old_count] != self.keys[old_count..];
        self.keys.drain(..old_count);
        if has_changed {
            self.sorted_keys.clone_from(&self.keys);
            self.sorted_keys.sort_unstable();
        }
        (&self.seen, &self.sorted_keys)
    }
}

#[derive(Default)]
pub(super) struct Order {
    /// Ascending.
    pub layers: Vec<Layer>,
    /// The counts of the changes to the sprites' rows and to the hierarchy that it is for.
    built_for: (u64, u64),
}

impl Order {
    /// It walks the sprites only after one came, went, or changed its parent or its `z_index`.
    pub fn update(&mut self, store: &Store, looks: &mut Looks, has_new_z: bool) {
        let changes = (
            store.columns.row_changes::<Sprite>(),
            store.hierarchy.edits(),
        );
        if std::mem::replace(&mut self.built_for, changes) == changes && !has_new_z {
            return;
        }
        self.layers.iter_mut().for_each(|it| it.runs.clear());
        let (mut layer, key) = (0, TypeKey::of::<Sprite>());
        let mut add = |slot: u32, z_index: i16| {
            if self
                .layers
                .get(layer)
                .is_none_or(|it| it.z_index != z_index)
            {
                layer = self.layers.partition_point(|it| it.z_index < z_index);
                if self
                    .layers
                    .get(layer)
                    .is_none_or(|it| it.z_index != z_index)
                {
                    self.layers.insert(layer, Layer::default());
                    self.layers[layer].z_index = z_index;
                }
            }
            self.layers[layer].push(slot);
        };
        let Looks { entries, list, .. } = looks;
        if store.hierarchy.is_flat() {
            for slot in store.slots(key) {
                let look = entries[slot as usize] & LOOK;
                add(slot, list[look as usize].z_index);
            }
        } else {
            let sprites = store.columns.view::<Sprite>();
            walk_tree(store, |slot, z_above| {
                if sprites.get(slot).is_none() {
                    return z_above;
                }
                let entry = &mut entries[slot as usize];
                *entry |= store.hierarchy.parent(slot).map_or(0, |_| HAS_PARENT);
                let z_index = add_z(z_above, list[(*entry & LOOK) as usize].z_index);
                add(slot, z_index);
                z_index
            });
        }
        self.layers.retain(|it| !it.runs.is_empty());
    }
}

/// Visits each active entity before its children, and siblings in spawn order. `visit` gets what it
/// gave for the entity's parent.
fn walk_tree(store: &Store, mut visit: impl FnMut(u32, i16) -> i16) {
    let (hierarchy, mut stack) = (&store.hierarchy, Vec::new());
    for root in (store.slots(TypeKey::ANY)).filter(|it| hierarchy.parent(*it).is_none()) {
        stack.push((root, 0));
        while let Some((slot, above)) = stack.pop() {
            let (own, start) = (visit(slot, above), stack.len());
            let children = hierarchy.children(slot).filter(|it| store.is_active(*it));
            stack.extend(children.map(|it| (it, own)));
            stack[start..].sort_unstable_by_key(|(it, _)| Reverse(store.entities.rank(*it)));
        }
    }
}

#[inline]
fn add_z(above: i16, own: i16) -> i16 {
    above.saturating_add(own).clamp(-4096, 4096)
}

/// Finds the layer of a bar or a label, whose `z_index` is relative to its entity's sprite.
pub(super) fn layer_finder(store: &Store) -> impl Fn(u32, i16) -> i16 + '_ {
    let sprites = store.columns.view::<Sprite>();
    move |slot, own| {
        let lineage = once(slot).chain(store.hierarchy.ancestors(slot));
        (lineage.filter_map(|it| Some(sprites.get(it)?.z_index))).fold(own, add_z)
    }
}
