//! The components of one type.

use std::any::Any;
use std::sync::{Arc, Weak};

use super::Cells;
use super::references::References;
use crate::{Component, Entity, Loan, TypeKey, Value};

const NO_ROW: u32 = u32::MAX;

/// Rows of a column that follow each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct Run {
    /// The first row.
    pub start: u32,
    /// How many there are.
    pub len: u32,
}

/// The rows of a query, and where they lie in a column.
type KnownRuns = (Weak<[Entity]>, Arc<[Run]>);

/// Dense rows in no certain order: the last one takes the place of one that is removed.
///
/// A column of a Rust class, which passes walk, keeps the rows of inactive entities at its end. Any
/// other is only reached through queries, and its rows stay where they are.
pub(crate) struct Column {
    pub cells: Cells,
    /// Every type that its components count as, and the indices of those types' sets.
    pub keys: Arc<[TypeKey]>,
    pub sets: Vec<usize>,
    /// For each row, the slot of its entity.
    pub owners: Vec<u32>,
    /// How many rows at the end are set aside for inactive entities.
    pub set_aside: usize,
    /// For each slot, the row of its entity's first component here.
    rows: Vec<u32>,
    /// Grows with each change.
    pub edits: u64,
    /// Grows whenever a row comes, goes or moves.
    pub row_changes: u64,
    /// Where the entities of some queries lie, until a row comes or goes.
    runs: Vec<KnownRuns>,
    /// Whatever may write an entity field marks its slot here.
    pub references: References,
    loan: Loan,
}

impl Column {
    pub fn new(cells: Cells, keys: Arc<[TypeKey]>, sets: Vec<usize>) -> Self {
        Self {
            cells,
            keys,
            sets,
            owners: Vec::new(),
            set_aside: 0,
            rows: Vec::new(),
            edits: 0,
            row_changes: 0,
            runs: Vec::new(),
            references: References::default(),
            loan: Loan::default(),
        }
    }

    #[inline]
    pub fn row_of(&self, slot: u32) -> Option<usize> {
        row_in(&self.rows, slot)
    }

    #[inline]
    pub fn set_row_of(&mut self, slot: u32, row: Option<u32>) {
        if slot as usize >= self.rows.len() {
            self.rows.resize(slot as usize + 1, NO_ROW);
        }
        self.rows[slot as usize] = row.unwrap_or(NO_ROW);
    }

    pub fn reserve(&mut self, additional: usize, slots: usize) {
        self.cells.reserve(additional);
        self.owners.reserve(additional);
        self.rows.reserve(slots.saturating_sub(self.rows.len()));
    }

    /// Gives the next row, which the cells have or are about to get, to the entity in a slot.
    #[inline]
    pub fn assign(&mut self, slot: u32) -> u32 {
        let row = self.owners.len() as u32;
        self.owners.push(slot);
        self.references.mark(slot);
        if self.row_of(slot).is_none() {
            self.set_row_of(slot, Some(row));
        }
        self.rows_moved();
        row
    }

    /// Removes a row. If the last one moves there, gives its entity's slot and its old row.
    pub fn swap_remove(&mut self, row: u32) -> Option<(u32, u32)> {
        self.cells.swap_remove(row as usize);
        self.references.mark(self.owners.swap_remove(row as usize));
        self.rows_moved();
        let (slot, old_row) = (*self.owners.get(row as usize)?, self.owners.len());
        if self.row_of(slot) == Some(old_row) {
            self.set_row_of(slot, Some(row));
        }
        Some((slot, old_row as u32))
    }

    /// Whether it keeps the rows of inactive entities apart.
    #[inline]
    pub fn is_divided(&self) -> bool {
        matches!(self.cells, Cells::Typed(..))
    }

    /// The first row that is set aside, or the end.
    #[inline]
    pub fn divide(&self) -> u32 {
        (self.owners.len() - self.set_aside) as u32
    }

    /// Lets two rows of a divided column change places.
    pub fn swap(&mut self, a: u32, b: u32) {
        if let Cells::Typed(_, list) = &mut self.cells {
            list.swap(a as usize, b as usize);
        }
        self.owners.swap(a as usize, b as usize);
        let firsts = [(a, b), (b, a)].map(|(row, old_row)| {
            let slot = self.owners[row as usize];
            (self.row_of(slot) == Some(old_row as usize)).then_some((slot, row))
        });
        for (slot, row) in firsts.into_iter().flatten() {
            self.set_row_of(slot, Some(row));
        }
        self.rows_moved();
    }

    pub fn clear(&mut self) {
        self.set_aside = 0;
        for slot in self.owners.drain(..) {
            self.rows[slot as usize] = NO_ROW;
            self.references.mark(slot);
        }
        self.cells = Cells::new(self.cells.class());
        self.rows_moved();
    }

    #[inline]
    fn rows_moved(&mut self) {
        self.edits += 1;
        self.row_changes += 1;
        self.runs.clear();
    }

    /// The rows of some living entities, in their order, if each has one here.
    pub fn runs(&mut self, entities: &Arc<[Entity]>) -> Option<Arc<[Run]>> {
        self.runs.retain(|(of, _)| of.strong_count() > 0);
        let wanted = Arc::downgrade(entities);
        if let Some((_, known)) = self.runs.iter().find(|(of, _)| of.ptr_eq(&wanted)) {
            return Some(known.clone());
        }
        let mut runs: Vec<Run> = Vec::new();
        for entity in entities.iter() {
            let start = self.row_of(entity.slot)? as u32;
            match runs.last_mut() {
                Some(last) if last.start + last.len == start => last.len += 1,
                _ => runs.push(Run { start, len: 1 }),
            }
        }
        self.runs.push((wanted, runs.into()));
        self.runs.last().map(|(_, runs)| runs.clone())
    }

    /// Notes that the records of some entities may be written for as long as the loan is held.
    pub fn lend(&mut self, entities: &[Entity]) -> Loan {
        self.references.mark_each(entities, self.owners.len());
        self.loan.clone()
    }

    /// The slots whose first component here names `target` in a field, in no certain order.
    pub fn holders(&mut self, field: usize, target: Entity) -> impl Iterator<Item = u32> {
        let read = |slot, field| match self.cells.field(row_in(&self.rows, slot)?, field) {
            Ok(Value::Entity(entity)) => entity,
            _ => None,
        };
        self.references.catch_up(field, &self.owners, read);
        if !self.loan.is_held() {
            self.references.clear_marks();
        }
        self.references.holders(field, target)
    }

    #[inline]
    pub fn view<T: Component>(&self) -> Option<View<'_, &[T]>> {
        let Cells::Typed(_, list) = &self.cells else {
            return None;
        };
        Some(View {
            cells: (&**list as &dyn Any).downcast_ref::<Vec<T>>()?,
            owners: &self.owners[..self.owners.len() - self.set_aside],
            rows: &self.rows,
        })
    }

    #[inline]
    pub fn view_mut<T: Component>(&mut self) -> Option<View<'_, &mut [T]>> {
        self.references.mark_all();
        self.unmarked_view()
    }

    /// The first component of the entity in a slot.
    #[inline(always)]
    pub fn get_mut<T: Component>(&mut self, slot: u32) -> Option<&mut T> {
        self.references.mark(slot);
        self.unmarked_view()?.into_mut(slot)
    }

    #[inline]
    fn unmarked_view<T: Component>(&mut self) -> Option<View<'_, &mut [T]>> {
        let Cells::Typed(_, list) = &mut self.cells else {
            return None;
        };
        Some(View {
            cells: (&mut **list as &mut dyn Any).downcast_mut::<Vec<T>>()?,
            owners: &self.owners[..self.owners.len() - self.set_aside],
            rows: &self.rows,
        })
    }
}

#[inline]
fn row_in(rows: &[u32], slot: u32) -> Option<usize> {
    let row = *rows.get(slot as usize)?;
    (row != NO_ROW).then_some(row as usize)
}

/// The components of exactly one Rust class, by the slots of their entities.
///
/// Making it looks the class up once. Each access after that is two loads.
#[derive(Clone, Copy, Default)]
pub struct View<'a, C> {
    cells: C,
    /// Of the rows that are not set aside.
    owners: &'a [u32],
    rows: &'a [u32],
}

impl<'a, T> View<'a, &'a [T]> {
    /// The first one of the entity in a slot.
    #[inline]
    pub fn get(&self, slot: u32) -> Option<&'a T> {
        self.cells.get(*self.rows.get(slot as usize)? as usize)
    }

    /// Each one with its entity's slot. The order depends on the past, so no result may depend on it.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (u32, &'a T)> + use<'a, T> {
        self.owners.iter().copied().zip(self.cells)
    }
}

impl<'a, T> View<'a, &'a mut [T]> {
    /// The first one of the entity in a slot.
    #[inline]
    pub fn get_mut(&mut self, slot: u32) -> Option<&mut T> {
        self.cells.get_mut(*self.rows.get(slot as usize)? as usize)
    }

    /// Like [`get_mut`](Self::get_mut), for the whole of the view's borrow.
    #[inline]
    pub fn into_mut(self, slot: u32) -> Option<&'a mut T> {
        self.cells.get_mut(*self.rows.get(slot as usize)? as usize)
    }

    /// Each one of an active entity, with that entity's slot. The order depends on the past, so no
    /// result may depend on it.
    #[inline]
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (u32, &mut T)> {
        self.owners.iter().copied().zip(self.cells.iter_mut())
    }
}
