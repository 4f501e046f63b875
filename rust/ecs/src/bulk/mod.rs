//! Reads and writes one field of many entities at once.

mod sum;

use std::sync::Arc;

pub use sum::{Addend, add_values};

use self::sum::Sum;
use crate::columns::Cells;
use crate::declare::{Field, Integer, Place, RecordList, ValueType, decode, encode};
use crate::{Class, Component, Entity, Error, Placement, Result, Run, Store, Value};

/// The records of a data class, and which of them belong to a query's entities.
///
/// The bytes stay in place until a component of the class is added, the class is declared anew or
/// the store is restored. Removing one moves the last record into its place.
pub struct Records<'a> {
    /// All records of the class, aligned to 8 bytes.
    pub bytes: &'a mut [u8],
    /// The bytes of one record.
    pub stride: usize,
    /// The query's rows, in spawn order.
    pub runs: Arc<[Run]>,
}

/// Hold it for as long as you may write to lent [`Records`], so that searches see those writes.
#[derive(Debug, Clone, Default)]
pub struct Loan(Arc<()>);

impl Loan {
    /// Whether anybody but its column holds it.
    pub(crate) fn is_held(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

/// Runs `$body` with `$of` as a constant for the common types, so that each gets a loop of its own.
macro_rules! specialized {
    ($of:ident => $body:expr) => {
        specialized!($of => $body; ValueType::Int(Integer::I64), ValueType::Double, ValueType::Float, ValueType::Vector)
    };
    ($of:ident => $body:expr; $($common:expr),*) => {
        $(if $of == $common {
            let $of = $common;
            $body
        } else)* {
            $body
        }
    };
}

pub(crate) use specialized;

pub(crate) fn field_of(fields: &[Field], index: usize) -> Result<&Field> {
    (fields.get(index)).ok_or_else(|| Error::bad_value("field", "one of the class's", index))
}

impl<P: Placement> Store<P> {
    /// Gives `each` one field of the first `class` component of every entity.
    #[inline]
    pub fn read_column(
        &self,
        rows: &[Entity],
        class: &'static Class,
        field: usize,
        mut each: impl FnMut(Value),
    ) -> Result<()> {
        let of = field_of(&class.fields, field)?.value_type;
        if class == P::Transform::class() {
            for entity in rows {
                each(self.transform_field(self.entities.check(*entity)?, field));
            }
            return Ok(());
        }
        let Some(column) = self
            .columns
            .only_index_of(class)
            .map(|it| &self.columns.list[it])
        else {
            for entity in rows {
                each(self.field(self.require(*entity, class)?, field)?);
            }
            return Ok(());
        };
        let row_of = |it: &Entity| match column.row_of(self.entities.check(*it)?) {
            Some(row) => Ok(row),
            None => Err(Error::Missing(class.name)),
        };
        if let Cells::Records(records) = &column.cells
            && let Place::Record(offset) = records.layout.places[field]
        {
            let (bytes, stride) = (records.bytes(), records.layout.size);
            specialized!(of => for entity in rows {
                each(decode(of, &bytes[row_of(entity)? * stride + offset..]));
            });
            return Ok(());
        }
        for entity in rows {
            each(column.cells.field(row_of(entity)?, field)?);
        }
        Ok(())
    }

    /// Checks that every entity has a `class` component whose field takes `value(row)`.
    #[inline]
    pub fn check_column(
        &self,
        rows: &[Entity],
        class: &'static Class,
        field: usize,
        value: impl Fn(usize) -> Value,
    ) -> Result<()> {
        let (name, mut probe) = (field_of(&class.fields, field)?.name, class.instantiate());
        for (row, entity) in rows.iter().enumerate() {
            self.require(*entity, class)?;
            let value = value(row);
            self.check_reference(name, &value)?;
            probe.set_field(field, value)?;
        }
        Ok(())
    }

    /// Writes `value(row)` to one field of the first `class` component of every entity, or nothing
    /// when any value is refused. It takes no transforms.
    #[inline]
    pub fn write_column(
        &mut self,
        rows: &[Entity],
        class: &'static Class,
        field: usize,
        value: impl Fn(usize) -> Value,
    ) -> Result<()> {
        if !self.write_records(rows, class, field, &value) {
            self.check_column(rows, class, field, &value)?;
            for (row, entity) in rows.iter().enumerate() {
                self.set_field(self.require(*entity, class)?, field, value(row))?;
            }
        }
        Ok(())
    }

    /// The usual case of [`write_column`](Self::write_column). Tells whether it was that.
    #[inline]
    fn write_records(
        &mut self,
        rows: &[Entity],
        class: &'static Class,
        field: usize,
        value: impl Fn(usize) -> Value,
    ) -> bool {
        let (Some(index), Some(Place::Record(offset))) =
            (self.columns.only_index_of(class), class.place(field))
        else {
            return false;
        };
        let (of, column) = (
            class.fields[field].value_type,
            &mut self.columns.list[index],
        );
        let mut targets = Vec::with_capacity(rows.len());
        specialized!(of => for (row, entity) in rows.iter().enumerate() {
            match column.row_of(entity.slot).filter(|_| self.entities.contains(*entity)) {
                Some(target) if of != ValueType::Entity && encode(of, &value(row), &mut [0; 16]) => {
                    targets.push(target as u32);
                }
                _ => return false,
            }
        });
        let Cells::Records(records) = &mut column.cells else {
            return false;
        };
        let (stride, bytes) = (records.layout.size, records.bytes_mut());
        specialized!(of => for (row, target) in targets.iter().enumerate() {
            encode(of, &value(row), &mut bytes[*target as usize * stride + offset..]);
        });
        column.edits += 1;
        true
    }

    /// Lends the records of a data class, of exactly which each of a query's rows must have one.
    pub fn records(
        &mut self,
        rows: &Arc<[Entity]>,
        class: &'static Class,
    ) -> Result<(Records<'_>, Loan)> {
        let index = self.columns.index_for_class(class, &mut self.matches);
        let loan = self.columns.list[index].lend(rows);
        Ok((self.plain_records(rows, class)?, loan))
    }

    /// Like [`records`](Self::records), for a caller that writes no entity field.
    pub(crate) fn plain_records(
        &mut self,
        rows: &Arc<[Entity]>,
        class: &'static Class,
    ) -> Result<Records<'_>> {
        let index = self.columns.index_for_class(class, &mut self.matches);
        let column = &mut self.columns.list[index];
        column.edits += 1;
        match (column.runs(rows), &mut column.cells) {
            (Some(runs), Cells::Records(records)) if records.class == class => Ok(Records {
                stride: records.layout.size,
                bytes: RecordList::bytes_mut(records),
                runs,
            }),
            _ => Err(Error::Missing(class.name)),
        }
    }

    /// Adds to one field of a query's rows, or of none when a sum does not fit. An int takes a
    /// sum with a fraction as GDScript's `+=` does, cut towards zero.
    ///
    /// A data class's records are changed in place. For any other class it gives the sums, for the
    /// caller to write.
    pub fn add_column(
        &mut self,
        rows: &Arc<[Entity]>,
        class: &'static Class,
        field: usize,
        addend: &Addend,
    ) -> Result<Option<Vec<Value>>> {
        let sum = Sum::new(&class.fields, field, addend)?;
        let source = addend.field().unwrap_or(field);
        if let (Some(Place::Record(target)), Some(Place::Record(source))) =
            (class.place(field), class.place(source))
            && self.columns.only_index_of(class).is_some()
        {
            return sum
                .apply(self.plain_records(rows, class)?, target, source)
                .map(|()| None);
        }
        let read = |index, each: &mut dyn FnMut(Value)| self.read_column(rows, class, index, each);
        add_values(&class.fields, field, addend, rows.len(), read).map(Some)
    }
}
