//! What a world knows about each entity, apart from the components in hecs.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use uuid::Uuid;

use super::roster::{Member, Roster};
use super::uuids::UuidGenerator;
use super::{ComponentRef, Entity, Part, TypeKey, next_serial};
use crate::physics::BodyLink;
use crate::transform::Placement;
use crate::{Error, Result, Transform};

/// The hecs component that leads from an entity's row back to its slot.
pub(crate) struct Slot(pub u32);

pub(crate) struct Record {
    pub sequence: u64,
    pub uuid: Uuid,
    pub name: Option<Arc<str>>,
    pub row: hecs::Entity,
    pub body: Option<BodyLink>,
    /// In the order in which they were added.
    pub parts: SmallVec<[Part; 3]>,
}

/// What decides the slot, sequence and UUID of the next entity. A restore rewinds it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Allocator {
    pub slots: u32,
    pub free: Vec<u32>,
    pub spawned: u64,
    pub uuids: UuidGenerator,
}

/// Columns by slot, and the indices over them.
#[derive(Default)]
pub(crate) struct Table {
    pub allocator: Allocator,
    /// 0 in a free slot.
    serials: Vec<u64>,
    records: Vec<Option<Record>>,
    /// Every entity has a transform and nearly every pass reads it, so it lives in a plain column.
    pub placements: Vec<Placement>,
    by_uuid: FxHashMap<Uuid, u32>,
    by_name: FxHashMap<Arc<str>, Roster>,
    by_type: FxHashMap<TypeKey, Roster>,
    everyone: Roster,
    structure: u64,
}

const OCCUPIED: &str = "a slot in use has a record";

impl Table {
    /// Changes whenever an entity or a part comes or goes, to a number that no world has had.
    #[inline]
    pub fn structure(&self) -> u64 {
        self.structure
    }

    /// Must go with each change of hecs's rows, or a [`Column`](super::Column) reads freed memory.
    pub fn restructure(&mut self) {
        self.structure = next_serial();
    }

    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        entity.serial != 0 && self.serials.get(entity.slot()) == Some(&entity.serial)
    }

    /// The entity in a slot that is in use.
    #[inline]
    pub fn entity(&self, slot: u32) -> Entity {
        Entity {
            slot,
            serial: self.serials[slot as usize],
        }
    }

    #[inline]
    pub fn record(&self, entity: Entity) -> Result<&Record> {
        if self.contains(entity) {
            Ok(self.at(entity.slot))
        } else {
            Err(Error::DeadEntity)
        }
    }

    #[inline]
    pub fn occupant(&self, slot: u32) -> Option<&Record> {
        self.records.get(slot as usize)?.as_ref()
    }

    #[inline]
    pub fn at(&self, slot: u32) -> &Record {
        self.occupant(slot).expect(OCCUPIED)
    }

    #[inline]
    pub fn at_mut(&mut self, slot: u32) -> &mut Record {
        self.records[slot as usize].as_mut().expect(OCCUPIED)
    }

    /// Where a component other than a transform stands among its entity's parts.
    #[inline]
    pub fn position(&self, component: ComponentRef) -> Result<usize> {
        let record = self
            .record(component.entity)
            .map_err(|_| Error::RemovedComponent)?;
        let position = record
            .parts
            .iter()
            .position(|part| part.serial == component.serial);
        position.ok_or(Error::RemovedComponent)
    }

    /// A key that sorts live components the same way in every replay.
    pub fn rank(&self, component: ComponentRef) -> (u64, usize) {
        (
            self.at(component.entity.slot).sequence,
            self.position(component).unwrap_or_default(),
        )
    }

    pub fn find_by_uuid(&self, uuid: Uuid) -> Option<Entity> {
        self.by_uuid.get(&uuid).map(|slot| self.entity(*slot))
    }

    pub fn find_by_name(&self, name: &str) -> Option<Entity> {
        Some(self.entity(self.by_name.get(name)?.iter().next()?.slot))
    }

    /// The entities that have a type, in spawn order.
    #[inline]
    pub fn members(&self, key: TypeKey) -> impl Iterator<Item = Member> + '_ {
        static NOBODY: std::sync::LazyLock<Roster> = std::sync::LazyLock::new(Roster::default);
        self.roster(key).unwrap_or(&NOBODY).iter()
    }

    pub fn count(&self, key: TypeKey) -> usize {
        self.roster(key).map_or(0, Roster::len)
    }

    fn roster(&self, key: TypeKey) -> Option<&Roster> {
        if is_universal(key) {
            Some(&self.everyone)
        } else {
            self.by_type.get(&key)
        }
    }

    pub fn has(&self, slot: u32, key: TypeKey) -> bool {
        is_universal(key) || self.at(slot).parts.iter().any(|part| part.matches(key))
    }

    /// Makes room for more entities with the parts of the one in `slot`.
    pub fn reserve_like(&mut self, slot: u32, additional: usize) {
        let new_slots = additional.saturating_sub(self.allocator.free.len());
        self.serials.reserve(new_slots);
        self.records.reserve(new_slots);
        self.placements.reserve(new_slots);
        self.by_uuid.reserve(additional);
        self.everyone.reserve(additional);
        let record = self.records[slot as usize].as_ref().expect(OCCUPIED);
        for key in record.parts.iter().flat_map(Part::keys) {
            self.by_type.entry(key).or_default().reserve(additional);
        }
    }

    pub fn insert(&mut self, entity: Entity, record: Record, placement: Placement) {
        if entity.slot() >= self.serials.len() {
            self.serials.resize(entity.slot() + 1, 0);
            self.records.resize_with(entity.slot() + 1, || None);
            self.placements
                .resize_with(entity.slot() + 1, Placement::default);
        }
        let member = Member {
            sequence: record.sequence,
            row: record.row,
            slot: entity.slot,
        };
        self.everyone.insert(member);
        self.by_uuid.insert(record.uuid, entity.slot);
        if let Some(name) = &record.name {
            self.by_name.entry(name.clone()).or_default().insert(member);
        }
        for key in record.parts.iter().flat_map(Part::keys) {
            self.by_type.entry(key).or_default().insert(member);
        }
        self.serials[entity.slot()] = entity.serial;
        self.records[entity.slot()] = Some(record);
        self.placements[entity.slot()] = placement;
        self.restructure();
    }

    pub fn remove(&mut self, slot: u32) -> Record {
        self.rename(slot, "");
        let record = self.records[slot as usize].take().expect(OCCUPIED);
        self.serials[slot as usize] = 0;
        self.allocator.free.push(slot);
        self.everyone.remove(record.sequence);
        self.by_uuid.remove(&record.uuid);
        for key in record.parts.iter().flat_map(Part::keys) {
            leave(&mut self.by_type, &key, record.sequence);
        }
        self.restructure();
        record
    }

    pub fn push_part(&mut self, slot: u32, part: Part) {
        let member = self.member(slot);
        for key in part.keys() {
            self.by_type.entry(key).or_default().insert(member);
        }
        self.at_mut(slot).parts.push(part);
        self.restructure();
    }

    pub fn remove_part(&mut self, slot: u32, position: usize) -> Part {
        let part = self.at_mut(slot).parts.remove(position);
        let sequence = self.at(slot).sequence;
        for key in part.keys() {
            if !self.has(slot, key) {
                leave(&mut self.by_type, &key, sequence);
            }
        }
        self.restructure();
        part
    }

    pub fn rename(&mut self, slot: u32, name: &str) {
        let member = self.member(slot);
        let name = (!name.is_empty()).then(|| Arc::<str>::from(name));
        if let Some(old) = std::mem::replace(&mut self.at_mut(slot).name, name.clone()) {
            leave(&mut self.by_name, &old, member.sequence);
        }
        if let Some(name) = name {
            self.by_name.entry(name).or_default().insert(member);
        }
    }

    /// Forgets every entity. The allocator is left for the caller to replace.
    pub fn clear(&mut self) {
        self.serials.clear();
        self.records.clear();
        self.placements.clear();
        self.by_uuid.clear();
        self.by_name.clear();
        self.by_type.clear();
        self.everyone = Roster::default();
        self.restructure();
    }

    pub fn member(&self, slot: u32) -> Member {
        let record = self.at(slot);
        Member {
            sequence: record.sequence,
            row: record.row,
            slot,
        }
    }
}

fn is_universal(key: TypeKey) -> bool {
    key == TypeKey::ANY || key == TypeKey::of::<Transform>()
}

fn leave<K: Hash + Eq>(rosters: &mut FxHashMap<K, Roster>, key: &K, sequence: u64) {
    if let Some(roster) = rosters.get_mut(key) {
        roster.remove(sequence);
        if roster.len() == 0 {
            rosters.remove(key);
        }
    }
}
