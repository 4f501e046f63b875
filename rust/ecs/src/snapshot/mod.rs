//! Copies of a store, for rollback and replays.

mod checksum;
mod encoded;
mod family;

pub use checksum::lasting_name;
pub use encoded::{Decoder, Encoded, Encoder};

use self::family::Family;
use crate::columns::{Cells, Column};
use crate::entities::{Identity, Uuids};
use crate::{ComponentRef, Hosted, Placement, Store};

/// The entities and components of a store at one moment. It costs what was alive then.
///
/// It holds the host's objects, but not their contents.
#[derive(Clone)]
pub struct Snapshot<T> {
    uuids: Uuids,
    /// In spawn order.
    entities: Vec<SavedEntity<T>>,
    /// The components of all entities, one after the other.
    parts: Vec<SavedPart>,
    /// Each has its rows in the order of `parts`.
    columns: Vec<Cells>,
    family: Family,
    /// For each child in `family`, its transform relative to its parent.
    locals: Vec<T>,
}

#[derive(Clone)]
struct SavedEntity<T> {
    identity: Identity,
    transform: T,
    part_count: u32,
}

#[derive(Clone, Copy)]
struct SavedPart {
    serial: u64,
    column: u32,
    row: u32,
}

impl<T> Snapshot<T> {
    /// How many entities it holds.
    pub fn entity_count(&self) -> usize {
        self.entities.len()
    }

    /// The host's components in it, in spawn order.
    pub fn hosted(&self) -> impl Iterator<Item = (ComponentRef, &Hosted)> {
        let has_any = self.columns.iter().any(|it| it.class().is_none());
        let entities = self.entities_with_parts().take_while(move |_| has_any);
        entities.flat_map(move |(saved, parts)| {
            parts.iter().filter_map(move |part| {
                let Cells::Hosted(objects) = &self.columns[part.column as usize] else {
                    return None;
                };
                let component = ComponentRef::new(saved.identity.entity, part.serial);
                Some((component, &objects[part.row as usize]))
            })
        })
    }

    fn entities_with_parts(&self) -> impl Iterator<Item = (&SavedEntity<T>, &[SavedPart])> {
        let mut rest = &self.parts[..];
        self.entities.iter().map(move |saved| {
            let parts = rest.split_off(..saved.part_count as usize);
            (saved, parts.expect("a snapshot holds each entity's parts"))
        })
    }
}

impl<P: Placement> Store<P> {
    /// Copies it.
    pub fn snapshot(&self) -> Snapshot<P::Transform> {
        // For each column that is in use, its index in the snapshot and the rows to copy.
        let (mut picks, mut used) = (Vec::with_capacity(self.columns.list.len()), 0);
        for Column { owners, .. } in &self.columns.list {
            picks.push((used, Vec::with_capacity(owners.len())));
            used += u32::from(!owners.is_empty());
        }
        let mut entities = Vec::with_capacity(self.entity_count());
        let mut parts =
            Vec::with_capacity(self.columns.list.iter().map(|it| it.owners.len()).sum());
        for slot in self.entities.slots() {
            let addresses = self.columns.addresses.of(slot);
            entities.push(SavedEntity {
                identity: self.entities.identity(slot),
                transform: self.placements[slot as usize].transform().clone(),
                part_count: addresses.len() as u32,
            });
            for address in addresses {
                let (column, rows) = &mut picks[address.column as usize];
                let (serial, column, row) = (address.serial, *column, rows.len() as u32);
                parts.push(SavedPart {
                    serial,
                    column,
                    row,
                });
                rows.push(address.row);
            }
        }
        let in_use =
            (self.columns.list.iter().zip(picks)).filter(|(_, (_, rows))| !rows.is_empty());
        let (family, locals) = self.family();
        Snapshot {
            family,
            locals,
            uuids: self.entities.uuids.clone(),
            entities,
            parts,
            columns: in_use
                .map(|(it, (_, rows))| it.cells.gather(&rows))
                .collect(),
        }
    }

    /// Goes back to a snapshot. Handles work again for what it holds, and for nothing else.
    ///
    /// `place` makes the placement of a transform, and `adopt` chooses the object of each of the
    /// host's components.
    pub fn restore(
        &mut self,
        snapshot: &Snapshot<P::Transform>,
        mut place: impl FnMut(&P::Transform) -> P,
        mut adopt: impl FnMut(ComponentRef, &Hosted) -> Hosted,
    ) {
        // First, so that a panic of the host's leaves the store whole.
        let adopted: Vec<_> = snapshot
            .hosted()
            .map(|(it, saved)| adopt(it, saved))
            .collect();
        let mut adopted = adopted.into_iter().map(crate::Template::Hosted);

        self.columns.addresses.clear(self.entities.slots());
        self.columns.list.iter_mut().for_each(Column::clear);
        self.matches.clear();
        self.hierarchy.clear(self.entities.slots());
        self.entities.clear();
        self.entities.uuids = snapshot.uuids.clone();

        let columns: Vec<_> = snapshot.columns.iter().map(|it| self.refill(it)).collect();
        for (saved, parts) in snapshot.entities_with_parts() {
            let slot = saved.identity.entity.slot;
            self.entities.insert(saved.identity.clone());
            for part in parts {
                let column = columns[part.column as usize].unwrap_or_else(|| {
                    let object = adopted.next().expect("each one was adopted");
                    let column = self.columns.index_for(&object, &mut self.matches);
                    self.columns.list[column].cells.push(&object, false);
                    column
                });
                self.columns.assign(slot, column, part.serial, true);
            }
            self.admit(slot, place(&saved.transform));
        }
        self.restore_family(&snapshot.family, &snapshot.locals);
    }

    /// Gives the column of a class a snapshot's cells, and tells which column that is.
    fn refill(&mut self, saved: &Cells) -> Option<usize> {
        let index = (self.columns).index_for_class(saved.class()?.newest(), &mut self.matches);
        let cells = &mut self.columns.list[index].cells;
        *cells = match (saved, cells.class()) {
            (Cells::Records(old), Some(now)) if old.class != now => {
                Cells::Records(old.gather(now, 0..old.len()))
            }
            _ => saved.clone(),
        };
        Some(index)
    }
}
