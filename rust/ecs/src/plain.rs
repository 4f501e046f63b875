//! Reads and writes the fields of data classes as Rust's own types.
//!
//! A [`Value`](crate::Value) may own memory, so making and dropping one costs several times as much
//! as the access itself. These are for the paths on which that shows. Each declines whatever is
//! unusual, and the caller then takes the general way, which also has the errors.

use std::marker::PhantomData;
use std::sync::Arc;

use crate::columns::{Address, Cells};
use crate::declare::{Integer, ValueType, load, store};
use crate::{Class, ComponentRef, Entity, Placement, Records, Store};

/// A type of which a field in a record takes every value.
pub trait Plain: Copy {
    /// The type of that field.
    const TYPE: ValueType;

    /// Reads the value that `bytes` start with.
    fn load(bytes: &[u8]) -> Self;

    /// The reverse of [`load`](Self::load).
    fn store(self, bytes: &mut [u8]);
}

macro_rules! plain {
    ($($type:ty = $value_type:expr),*) => {$(
        impl Plain for $type {
            const TYPE: ValueType = $value_type;

            #[inline(always)]
            fn load(bytes: &[u8]) -> Self {
                load(bytes)
            }

            #[inline(always)]
            fn store(self, bytes: &mut [u8]) {
                store(bytes, self);
            }
        }
    )*};
}

plain!(
    i64 = ValueType::Int(Integer::I64),
    f64 = ValueType::Double,
    [f32; 2] = ValueType::Vector
);

impl Plain for bool {
    const TYPE: ValueType = ValueType::Bool;

    #[inline(always)]
    fn load(bytes: &[u8]) -> Self {
        bytes[0] != 0
    }

    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        bytes[0] = self.into();
    }
}

/// One field of a query's rows.
pub struct PlainColumn<'a, T> {
    records: Records<'a>,
    offset: usize,
    of: PhantomData<T>,
}

impl<T: Plain> PlainColumn<'_, T> {
    /// Converts each row's value into its place in `places`.
    #[inline]
    pub fn read<E>(&self, mut places: &mut [E], convert: impl Fn(T) -> E) {
        let stride = self.records.stride;
        for run in self.records.runs.iter() {
            let own = (places.split_off_mut(..run.len as usize)).expect("each row has a place");
            let records = self.records.bytes[run.start as usize * stride..].chunks_exact(stride);
            for (place, record) in own.iter_mut().zip(records) {
                *place = convert(T::load(&record[self.offset..]));
            }
        }
    }

    /// The reverse of [`read`](Self::read).
    #[inline]
    pub fn write<E>(&mut self, mut values: &[E], convert: impl Fn(&E) -> T) {
        let stride = self.records.stride;
        for run in self.records.runs.iter() {
            let own = (values.split_off(..run.len as usize)).expect("each row has a value");
            let bytes = &mut self.records.bytes[run.start as usize * stride..];
            for (value, record) in own.iter().zip(bytes.chunks_exact_mut(stride)) {
                convert(value).store(&mut record[self.offset..]);
            }
        }
    }
}

/// A field of a data class that is known to be a `T`.
#[derive(Clone, Copy)]
pub struct PlainField<T> {
    class: &'static Class,
    offset: usize,
    of: PhantomData<T>,
}

impl<T: Plain> PlainField<T> {
    /// The field with this index, if it is a `T`.
    pub fn of(class: &'static Class, index: usize) -> Option<Self> {
        let offset = class.offset(index)?;
        let of = PhantomData;
        (class.fields[index].value_type == T::TYPE).then_some(Self { class, offset, of })
    }
}

impl<P: Placement> Store<P> {
    /// Reads a field of a component, if that is there and of exactly the field's class.
    #[inline(always)]
    pub fn plain_field<T: Plain>(
        &self,
        component: ComponentRef,
        field: PlainField<T>,
    ) -> Option<T> {
        let Address { column, row, .. } = self.locate(component)?;
        match &self.columns.list[column as usize].cells {
            Cells::Records(records) if records.class == field.class => {
                Some(T::load(records.bytes_from(row as usize, field.offset)))
            }
            _ => None,
        }
    }

    /// The reverse of [`plain_field`](Self::plain_field).
    #[inline(always)]
    pub fn set_plain_field<T: Plain>(
        &mut self,
        component: ComponentRef,
        field: PlainField<T>,
        value: T,
    ) -> Option<()> {
        let Address { column, row, .. } = self.locate(component)?;
        let column = &mut self.columns.list[column as usize];
        match &mut column.cells {
            Cells::Records(records) if records.class == field.class => {
                value.store(records.bytes_from_mut(row as usize, field.offset));
                column.edits += 1;
                Some(())
            }
            _ => None,
        }
    }

    /// One field of a query's rows, if that is a `T` and each row has exactly this data class.
    pub fn plain_column<T: Plain>(
        &mut self,
        rows: &Arc<[Entity]>,
        class: &'static Class,
        field: usize,
    ) -> Option<PlainColumn<'_, T>> {
        let offset = PlainField::<T>::of(class, field)?.offset;
        self.columns.only_index_of(class)?;
        Some(PlainColumn {
            records: self.plain_records(rows, class).ok()?,
            offset,
            of: PhantomData,
        })
    }

    #[inline(always)]
    fn locate(&self, component: ComponentRef) -> Option<Address> {
        let slot = self
            .contains(component.entity)
            .then_some(component.entity.slot)?;
        let mut addresses = self.columns.addresses.of(slot).iter().copied();
        addresses.find(|it| it.serial == component.serial)
    }
}
