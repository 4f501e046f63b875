//! Which entities are alive, in what order, and under which names and UUIDs.

mod uuids;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

pub(crate) use uuids::Uuids;
use uuids::is_custom;

use crate::bits::BitSet;
use crate::handle::next_serial;
use crate::matches::Member;
use crate::{Entity, Error, Result};

/// How many entities a store can hold.
pub const MAX_ENTITIES: usize = 1 << 24;

/// Stands in the spawn order where an entity was.
const GAP: u32 = u32::MAX;

/// What a snapshot keeps of an entity, apart from its components.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub entity: Entity,
    pub uuid_number: u64,
    pub name: Option<Arc<str>>,
}

/// The living entities.
///
/// Each has a *slot*, which indexes its data and is used again after it, and a *rank*, which is its
/// place in the spawn order. Ranks are counted anew once most of that order is gaps, so compare
/// them, but keep none.
#[derive(Default)]
pub struct Entities {
    /// By slot, like the next two. 0 in a free slot.
    serials: Vec<u64>,
    uuid_numbers: Vec<u64>,
    ranks: Vec<u32>,
    free: BitSet,
    /// The slot at each rank.
    order: Vec<u32>,
    gaps: usize,
    pub(crate) uuids: Uuids,
    names: FxHashMap<u32, Arc<str>>,
    ranks_by_name: FxHashMap<Arc<str>, BTreeSet<u32>>,
    /// Most games never search by UUID, so this is built for the first search.
    by_uuid: OnceCell<FxHashMap<Uuid, u32>>,
    /// The entities with a UUID of a kind that is never given out. They need no `by_uuid`, which
    /// would slow every spawn.
    by_custom_uuid: FxHashMap<Uuid, u32>,
    /// For each rank, how many living entities come up to it.
    ordinals: OnceCell<Vec<u32>>,
}

impl Entities {
    /// How many are alive.
    pub fn count(&self) -> usize {
        self.order.len() - self.gaps
    }

    /// Whether the entity is alive.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        entity.serial != 0 && self.serials.get(entity.slot()) == Some(&entity.serial)
    }

    /// The slot of an entity that is alive.
    #[inline]
    pub fn check(&self, entity: Entity) -> Result<u32> {
        match self.contains(entity) {
            true => Ok(entity.slot),
            false => Err(Error::DeadEntity),
        }
    }

    /// The entity in a slot that is in use.
    #[inline]
    pub fn at(&self, slot: u32) -> Entity {
        let serial = self.serials[slot as usize];
        Entity { slot, serial }
    }

    /// The rank of the entity in a slot that is in use.
    #[inline]
    pub fn rank(&self, slot: u32) -> u32 {
        self.ranks[slot as usize]
    }

    #[inline]
    pub(crate) fn member(&self, slot: u32) -> Member {
        let rank = self.rank(slot);
        Member { slot, rank }
    }

    /// A number that grows with each spawn. Unlike a rank it can be kept, to order the dead.
    pub fn spawn_number(&self, slot: u32) -> u64 {
        self.uuid_numbers[slot as usize]
    }

    #[inline]
    pub(crate) fn slot_at_rank(&self, rank: u32) -> u32 {
        self.order[rank as usize]
    }

    /// The slots in use, in spawn order.
    pub(crate) fn slots(&self) -> impl Iterator<Item = u32> + '_ {
        self.order.iter().copied().filter(|slot| *slot != GAP)
    }

    /// The living, against the spawn order.
    pub fn youngest_first(&self) -> impl Iterator<Item = Entity> + '_ {
        let slots = self.order.iter().rev().filter(|slot| **slot != GAP);
        slots.map(|slot| self.at(*slot))
    }

    /// The place of an entity among the living, from 1. Unlike its rank, it owes nothing to the past.
    pub(crate) fn ordinal(&self, slot: u32) -> u32 {
        let count = |living: &mut u32, slot: &u32| {
            *living += u32::from(*slot != GAP);
            Some(*living)
        };
        let ordinals = (self.ordinals).get_or_init(|| self.order.iter().scan(0, count).collect());
        ordinals[self.rank(slot) as usize]
    }

    pub(crate) fn uuid(&self, slot: u32) -> Uuid {
        self.uuids.get(self.uuid_numbers[slot as usize])
    }

    /// Has the UUIDs of later entities follow from `seed`, as in any store with that seed.
    pub fn seed_uuids(&mut self, seed: u64) {
        let living = Vec::from_iter(self.slots().map(|slot| self.spawn_number(slot)));
        self.uuids.reseed(seed, living.into_iter());
    }

    /// Whether the two stores give the same UUIDs, as a store and its snapshots do.
    pub fn has_uuids_of(&self, other: &Self) -> bool {
        self.uuids.seed == other.uuids.seed
    }

    pub(crate) fn name(&self, slot: u32) -> &str {
        self.names.get(&slot).map_or("", |name| name)
    }

    pub(crate) fn find_by_uuid(&self, uuid: Uuid) -> Option<Entity> {
        if is_custom(uuid) {
            return Some(self.at(*self.by_custom_uuid.get(&uuid)?));
        }
        let index = || self.slots().map(|slot| (self.uuid(slot), slot)).collect();
        Some(self.at(*self.by_uuid.get_or_init(index).get(&uuid)?))
    }

    pub(crate) fn find_by_name(&self, name: &str) -> Option<Entity> {
        Some(self.at(self.slot_at_rank(*self.ranks_by_name.get(name)?.first()?)))
    }

    pub(crate) fn identity(&self, slot: u32) -> Identity {
        Identity {
            entity: self.at(slot),
            uuid_number: self.uuid_numbers[slot as usize],
            name: self.names.get(&slot).cloned(),
        }
    }

    /// Makes room for more, and tells how many new slots they need.
    pub(crate) fn reserve(&mut self, additional: usize) -> usize {
        let new_slots = additional.saturating_sub(self.free.len());
        self.serials.reserve(new_slots);
        self.uuid_numbers.reserve(new_slots);
        self.ranks.reserve(new_slots);
        self.order.reserve(additional);
        new_slots
    }

    /// Adds a new entity, in the lowest free slot, so that the slots in use stay close together.
    #[inline]
    pub(crate) fn create(&mut self, uuid: Option<Uuid>) -> Entity {
        let mut uuid_number = self.uuids.next(uuid);
        while uuid.is_none()
            && self.uuids.adopted_count() > self.by_custom_uuid.len()
            && self.find_by_uuid(self.uuids.get(uuid_number)).is_some()
        {
            uuid_number = self.uuids.next(None);
        }
        let entity = Entity {
            slot: self.free.iter().next().unwrap_or(self.serials.len() as u32),
            serial: next_serial(),
        };
        self.insert(Identity {
            entity,
            uuid_number,
            name: None,
        });
        entity
    }

    /// Adds an entity whose slot is free, as the youngest.
    #[inline]
    pub(crate) fn insert(&mut self, identity: Identity) {
        let Entity { slot, serial } = identity.entity;
        for skipped in self.serials.len() as u32..slot {
            self.free.set(skipped, true);
        }
        self.free.set(slot, false);
        let at = slot as usize;
        if at >= self.serials.len() {
            self.serials.resize(at + 1, 0);
            self.uuid_numbers.resize(at + 1, 0);
            self.ranks.resize(at + 1, 0);
        }
        self.serials[at] = serial;
        self.uuid_numbers[at] = identity.uuid_number;
        self.ranks[at] = self.order.len() as u32;
        self.order.push(slot);
        self.ordinals.take();
        if let Some(index) = self.by_uuid.get_mut() {
            index.insert(self.uuids.get(identity.uuid_number), slot);
        }
        if let Some(uuid) = self.uuids.custom(identity.uuid_number) {
            self.by_custom_uuid.insert(uuid, slot);
        }
        if identity.name.is_some() {
            self.rename(slot, identity.name);
        }
    }

    pub(crate) fn remove(&mut self, slot: u32) {
        self.rename(slot, None);
        let uuid_number = self.uuid_numbers[slot as usize];
        if let Some(index) = self.by_uuid.get_mut() {
            index.remove(&self.uuids.get(uuid_number));
        }
        if let Some(uuid) = self.uuids.custom(uuid_number) {
            self.by_custom_uuid.remove(&uuid);
        }
        self.uuids.release(uuid_number);
        self.serials[slot as usize] = 0;
        self.free.set(slot, true);
        self.order[self.ranks[slot as usize] as usize] = GAP;
        self.gaps += 1;
        self.ordinals.take();
    }

    pub(crate) fn rename(&mut self, slot: u32, name: Option<Arc<str>>) {
        let rank = self.rank(slot);
        if let Some(old) = self.names.remove(&slot)
            && let Some(ranks) = self.ranks_by_name.get_mut(&old)
            && ranks.remove(&rank)
            && ranks.is_empty()
        {
            self.ranks_by_name.remove(&old);
        }
        if let Some(name) = name {
            self.names.insert(slot, name.clone());
            self.ranks_by_name.entry(name).or_default().insert(rank);
        }
    }

    /// Closes the gaps once they outnumber the living, and then gives the new rank for each old one.
    pub(crate) fn close_gaps(&mut self) -> Option<Vec<u32>> {
        if self.gaps <= self.count() + 64 {
            return None;
        }
        let old_order = std::mem::take(&mut self.order);
        let new_rank = |slot: u32| {
            let rank = self.order.len() as u32;
            if slot != GAP {
                self.ranks[slot as usize] = rank;
                self.order.push(slot);
            }
            rank
        };
        let new_ranks: Vec<_> = old_order.into_iter().map(new_rank).collect();
        self.gaps = 0;
        for ranks in self.ranks_by_name.values_mut() {
            *ranks = ranks.iter().map(|old| new_ranks[*old as usize]).collect();
        }
        Some(new_ranks)
    }

    /// Forgets them all, at the cost of the living alone.
    pub(crate) fn clear(&mut self) {
        for slot in self.order.drain(..).filter(|slot| *slot != GAP) {
            self.serials[slot as usize] = 0;
            self.free.set(slot, true);
        }
        self.gaps = 0;
        self.names.clear();
        self.ranks_by_name.clear();
        self.by_uuid.take();
        self.by_custom_uuid.clear();
        self.ordinals.take();
    }
}
