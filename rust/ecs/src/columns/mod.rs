//! Every component but the transforms, in a column for each type.

mod addresses;
mod cells;
mod column;
mod references;

use std::marker::PhantomData;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use column::{Run, View};

pub(crate) use addresses::Address;
pub(crate) use cells::{Cells, NO_FIELDS};
pub(crate) use column::Column;

use self::addresses::Addresses;
use crate::declare::Storage;
use crate::matches::Matches;
use crate::{AnyComponent, Class, Component, Hosted, Template, TypeKey, Value};

/// One of an entity's components other than its transform.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub(crate) column: &'a Column,
    pub(crate) row: usize,
}

impl<'a> Part<'a> {
    /// Its class, unless it is the host's object.
    #[inline]
    pub fn class(self) -> Option<&'static Class> {
        self.column.cells.class()
    }

    /// The host's object, if it is one.
    #[inline]
    pub fn hosted(self) -> Option<&'a Hosted> {
        match &self.column.cells {
            Cells::Hosted(objects) => Some(&objects[self.row]),
            _ => None,
        }
    }

    /// The component, if it is of a Rust class.
    #[inline]
    pub fn typed(self) -> Option<&'a dyn AnyComponent> {
        match &self.column.cells {
            Cells::Typed(_, list) => Some(list.get(self.row)),
            _ => None,
        }
    }

    /// One of its fields, unless it is the host's object.
    #[inline]
    pub fn field(self, field: usize) -> Option<Value> {
        self.column.cells.field(self.row, field).ok()
    }

    /// One of its fields, if that is an int or a float.
    #[inline]
    pub fn number(self, field: usize) -> Option<f64> {
        if let Cells::Records(records) = &self.column.cells {
            return records.number(self.row, field);
        }
        match self.column.cells.field(self.row, field) {
            Ok(Value::Int(it)) => Some(it as f64),
            Ok(Value::Float(it)) => Some(it),
            _ => None,
        }
    }

    /// Whether it counts as this type.
    #[inline]
    pub fn matches(self, key: TypeKey) -> bool {
        key == TypeKey::ANY || self.column.keys.contains(&key)
    }
}

/// Names the column of a Rust class in one store, for as long as that lasts.
///
/// Unlike a [`View`] it borrows nothing, so the store may change between two uses.
pub struct ColumnOf<T>(usize, PhantomData<fn() -> T>);

impl<T> Copy for ColumnOf<T> {}

impl<T> Clone for ColumnOf<T> {
    fn clone(&self) -> Self {
        *self
    }
}

/// The columns of a [`Store`](crate::Store), which can be borrowed apart from its other members.
///
/// Writes through them are not checked against a field's rules.
#[derive(Default)]
pub struct Columns {
    pub(crate) list: Vec<Column>,
    pub(crate) addresses: Addresses,
    /// Indices into `list`: for Rust's classes by their numbers, for data classes, and for objects.
    typed: Vec<Option<u32>>,
    data: FxHashMap<TypeKey, u32>,
    hosted: FxHashMap<Arc<[TypeKey]>, u32>,
}

impl Columns {
    /// Each declared class, with its components and the slots of their entities, in no certain order.
    pub fn by_class(
        &self,
    ) -> impl Iterator<Item = (&'static Class, impl Iterator<Item = (u32, Part<'_>)>)> {
        self.list.iter().filter_map(|column| {
            let part = move |(row, slot): (usize, &u32)| (*slot, Part { column, row });
            Some((
                column.cells.class()?,
                column.owners.iter().enumerate().map(part),
            ))
        })
    }

    /// The components of exactly this class.
    #[inline]
    pub fn view<T: Component>(&self) -> View<'_, &[T]> {
        let column = self.index_of(T::class()).map(|it| &self.list[it]);
        column.and_then(Column::view).unwrap_or_default()
    }

    /// Like [`view`](Self::view). It does not count as an [edit](Self::edits), since most passes
    /// change nothing that anybody tracks.
    #[inline]
    pub fn view_mut<T: Component>(&mut self) -> View<'_, &mut [T]> {
        let column = self.index_of(T::class()).map(|it| &mut self.list[it]);
        column.and_then(Column::view_mut).unwrap_or_default()
    }

    /// The column of exactly this class, if there has been such a component.
    pub fn find<T: Component>(&self) -> Option<ColumnOf<T>> {
        Some(ColumnOf(self.index_of(T::class())?, PhantomData))
    }

    /// The first component that the entity in a slot has in a column.
    #[inline(always)]
    pub fn get_mut<T: Component>(&mut self, column: ColumnOf<T>, slot: u32) -> Option<&mut T> {
        self.list.get_mut(column.0)?.get_mut(slot)
    }

    /// A number that grows whenever a component of this class is added, written or removed.
    pub fn edits<T: Component>(&self) -> u64 {
        (self.index_of(T::class())).map_or(0, |it| self.list[it].edits)
    }

    /// Like [`edits`](Self::edits), but writes do not count.
    pub fn row_changes<T: Component>(&self) -> u64 {
        (self.index_of(T::class())).map_or(0, |it| self.list[it].row_changes)
    }

    /// The column of a class. For a data class, it may hold another declaration of it.
    #[inline]
    pub(crate) fn index_of(&self, class: &Class) -> Option<usize> {
        let index = match &class.storage {
            Storage::Typed { number, .. } => *self.typed.get(*number)?,
            Storage::Records(key, _) => self.data.get(key).copied(),
        };
        index.map(|it| it as usize)
    }

    /// The column of a class, if no other has components that count as it.
    pub(crate) fn only_index_of(&self, class: &'static Class) -> Option<usize> {
        let counts_as_it = |it: &&Column| !it.owners.is_empty() && it.keys.contains(&class.key());
        let index = self.index_of(class)?;
        let own = &self.list[index];
        let is_only = (self.list.iter().filter(counts_as_it)).all(|it| std::ptr::eq(it, own));
        (is_only && own.cells.class() == Some(class)).then_some(index)
    }

    #[inline]
    pub(crate) fn part(&self, address: &Address) -> Part<'_> {
        Part {
            column: &self.list[address.column as usize],
            row: address.row as usize,
        }
    }

    /// The column that a template goes into, which is made if there is none.
    #[inline]
    pub(crate) fn index_for(&mut self, template: &Template, matches: &mut Matches) -> usize {
        match template {
            Template::Native(component) => self.index_for_class(component.dyn_class(), matches),
            Template::Hosted(hosted) => self.index_for_objects(&hosted.types, matches),
        }
    }

    #[inline]
    pub(crate) fn index_for_class(
        &mut self,
        class: &'static Class,
        matches: &mut Matches,
    ) -> usize {
        self.index_of(class).unwrap_or_else(|| {
            let index = self.add(Some(class), class.keys(), matches);
            match class.storage {
                Storage::Typed { number, .. } => {
                    self.typed.resize(self.typed.len().max(number + 1), None);
                    self.typed[number] = Some(index);
                }
                Storage::Records(key, _) => drop(self.data.insert(key, index)),
            }
            index as usize
        })
    }

    pub(crate) fn index_for_objects(
        &mut self,
        keys: &Arc<[TypeKey]>,
        matches: &mut Matches,
    ) -> usize {
        let index = self.hosted.get(keys).copied().unwrap_or_else(|| {
            let index = self.add(None, keys.clone(), matches);
            self.hosted.insert(keys.clone(), index);
            index
        });
        index as usize
    }

    #[cold]
    fn add(
        &mut self,
        class: Option<&'static Class>,
        keys: Arc<[TypeKey]>,
        matches: &mut Matches,
    ) -> u32 {
        let sets = keys.iter().map(|key| matches.set_of(*key)).collect();
        self.list.push(Column::new(Cells::new(class), keys, sets));
        self.list.len() as u32 - 1
    }

    /// Gives the entity in a slot the next row of a column.
    #[inline]
    pub(crate) fn assign(&mut self, slot: u32, column: usize, serial: u64, is_active: bool) {
        let own = &mut self.list[column];
        let (column, divide, row) = (column as u32, own.divide(), own.assign(slot));
        let address = Address {
            serial,
            column,
            row,
        };
        self.addresses.push(slot, address);
        if !is_active {
            own.set_aside += usize::from(own.is_divided());
        } else if row != divide {
            self.swap(column, row, divide);
        }
    }

    /// Takes the rows of the entity in a slot to the other side of their columns' divides.
    pub(crate) fn set_active(&mut self, slot: u32, is_active: bool) {
        for position in 0..self.addresses.of(slot).len() {
            let Address { column, row, .. } = self.addresses.of(slot)[position];
            self.list[column as usize].edits += 1;
            if self.list[column as usize].is_divided() {
                self.cross_divide(column, row, is_active);
            }
        }
    }

    fn cross_divide(&mut self, column: u32, row: u32, is_active: bool) {
        let own = &mut self.list[column as usize];
        let (edge, set_aside) = match is_active {
            true => (own.divide(), own.set_aside - 1),
            false => (own.divide() - 1, own.set_aside + 1),
        };
        own.set_aside = set_aside;
        self.swap(column, row, edge);
    }

    fn swap(&mut self, column: u32, a: u32, b: u32) {
        let own = &mut self.list[column as usize];
        let places = [a, b].map(|row| {
            let slot = own.owners[row as usize];
            let mut addresses = self.addresses.of(slot).iter();
            let position = addresses.rposition(|it| (it.column, it.row) == (column, row));
            (slot, position.expect("each row has an address"))
        });
        own.swap(a, b);
        for ((slot, position), row) in places.into_iter().zip([b, a]) {
            self.addresses.of_mut(slot)[position].row = row;
        }
    }

    /// Removes one of the components of the entity in a slot, and gives the index of its column.
    pub(crate) fn remove(&mut self, slot: u32, position: usize) -> usize {
        let Address { column, row, .. } = self.addresses.of(slot)[position];
        if self.list[column as usize].set_aside > 0 {
            // The last row takes its place, and so that place must be set aside too.
            if row < self.list[column as usize].divide() {
                self.cross_divide(column, row, false);
            }
            self.list[column as usize].set_aside -= 1;
        }
        let row = self.addresses.remove(slot, position).row;
        let own = &mut self.list[column as usize];
        if let Some((moved_slot, old_row)) = own.swap_remove(row) {
            let mut addresses = self.addresses.of_mut(moved_slot).iter_mut().rev();
            let moved = addresses.find(|it| (it.column, it.row) == (column, old_row));
            moved.expect("each row has an address").row = row;
        }
        let first = (self.addresses.of(slot).iter()).find(|it| it.column == column);
        own.set_row_of(slot, first.map(|it| it.row));
        column as usize
    }

    /// The sets of the types that the entity in a slot has.
    #[inline]
    pub(crate) fn sets_of(&self, slot: u32) -> impl Iterator<Item = usize> + Clone {
        let addresses = self.addresses.of(slot).iter();
        addresses.flat_map(|it| self.list[it.column as usize].sets.iter().copied())
    }
}
