//! Bulk access to the fields that lie in a world's columns: those of built-in, Rust and data classes.

use std::sync::Arc;

use ferrokit_world::declare::{Field, ValueType};
use ferrokit_world::{Class, Entity, Plain, Value, World};
use godot::meta::PackedElement;
use godot::prelude::*;

use super::packed::{self, Values};
use crate::runtime::{Misuse, as_packed};
use crate::world::hosting::misuse::unknown_field;
use crate::world::hosting::value::{from_variant, to_amount};
use crate::world::hosting::{Host, current_class};

type Rows = Arc<[Entity]>;

/// A field of a class.
#[derive(Clone, Copy)]
pub(super) struct DeclaredField {
    pub class: &'static Class,
    pub index: usize,
    field: &'static Field,
}

impl DeclaredField {
    pub fn find(class: &'static Class, name: &str) -> Result<Self, Misuse> {
        let find = |class: &'static Class| {
            let (index, field) = class.find_field(name)?;
            Some(Self {
                class,
                index,
                field,
            })
        };
        let found = find(current_class(class, false)).or_else(|| find(current_class(class, true)));
        found.ok_or_else(|| {
            let fields = current_class(class, false).public_fields();
            unknown_field(name, fields.map(|(_, field)| field.name))
        })
    }

    pub fn is_int(self) -> bool {
        matches!(
            self.field.value_type,
            ValueType::Int(_) | ValueType::Enum(_)
        )
    }

    pub fn convert(self, value: &Variant) -> Result<Value, Misuse> {
        from_variant(
            value,
            self.field.name,
            self.field.value_type,
            &self.field.rules,
        )
    }

    pub fn amount(self, value: &Variant) -> Result<Value, Misuse> {
        to_amount(value, self.field.value_type)
    }

    /// Reads a data class's field straight from its records, if its type and the rows allow that.
    fn read_records(self, world: &mut World, rows: &Rows) -> Option<Variant> {
        match self.field.value_type {
            ValueType::Bool => self.read_as(world, rows, |it: bool| u8::from(it)),
            ValueType::Double => self.read_as(world, rows, |it: f64| it),
            ValueType::Vector => self.read_as(world, rows, Vector2::from_array),
            _ => self.read_as(world, rows, |it: i64| it),
        }
    }

    /// The reverse of [`read_records`](Self::read_records).
    fn write_records(self, world: &mut World, rows: &Rows, values: &Variant) -> Option<()> {
        match self.field.value_type {
            ValueType::Bool => self.write_as(world, rows, values, |it: &u8| *it != 0),
            ValueType::Double => self.write_as(world, rows, values, |it: &f64| *it),
            ValueType::Vector => self.write_as(world, rows, values, Vector2::to_array),
            _ => self.write_as(world, rows, values, |it: &i64| *it),
        }
    }

    fn read_as<T: Plain, E: PackedElement>(
        self,
        world: &mut World,
        rows: &Rows,
        convert: impl Fn(T) -> E,
    ) -> Option<Variant> {
        let column = world.plain_column(rows, self.class, self.index)?;
        let mut packed = PackedArray::new();
        packed.resize(rows.len());
        column.read(packed.as_mut_slice(), convert);
        Some(packed.to_variant())
    }

    fn write_as<T: Plain, E: PackedElement>(
        self,
        world: &mut World,
        rows: &Rows,
        values: &Variant,
        convert: impl Fn(&E) -> T,
    ) -> Option<()> {
        let values = as_packed::<E>(values).filter(|it| it.len() == rows.len())?;
        let mut column = world.plain_column(rows, self.class, self.index)?;
        column.write(values.as_slice(), convert);
        Some(())
    }

    pub fn read(self, host: &Host, rows: &Rows) -> Result<Variant, Misuse> {
        if let Some(array) = self.read_records(&mut *host.world()?, rows) {
            return Ok(array);
        }
        let column = Column {
            host,
            rows,
            of: self,
        };
        packed::read(&column, self.field.value_type).unwrap_or_else(|| {
            let mut values = Vec::with_capacity(rows.len());
            column.read_each(|value| values.push(value))?;
            let variants = values
                .iter()
                .map(|it| host.field_variant(it, self.field.value_type));
            Ok(variants.collect::<Result<VarArray, _>>()?.to_variant())
        })
    }

    pub fn write(self, host: &Host, rows: &Rows, values: &Variant) -> Result<(), Misuse> {
        if self
            .write_records(&mut *host.world()?, rows, values)
            .is_some()
        {
            return Ok(());
        }
        let column = Column {
            host,
            rows,
            of: self,
        };
        packed::write(&column, self.field.value_type, values).unwrap_or_else(|| {
            let values = packed::elements(values, rows.len())?;
            let values = values.iter().map(|value| self.convert(value));
            let values = values.collect::<Result<Vec<_>, _>>()?;
            column.write_each(|row| values[row].clone())
        })
    }
}

struct Column<'a> {
    host: &'a Host,
    rows: &'a [Entity],
    of: DeclaredField,
}

impl Values for Column<'_> {
    fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    fn read_each(&self, each: impl FnMut(Value)) -> Result<(), Misuse> {
        let world = self.host.world()?;
        Ok(world.read_column(self.rows, self.of.class, self.of.index, each)?)
    }

    #[inline]
    fn write_each(&self, value: impl Fn(usize) -> Value) -> Result<(), Misuse> {
        let mut world = self.host.world()?;
        Ok(world.write_column(self.rows, self.of.class, self.of.index, value)?)
    }
}
