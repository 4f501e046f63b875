//! Bulk access to the fields that lie in a world's columns: those of built-in, Rust and data classes.

use ferrokit_world::declare::Field;
use ferrokit_world::{Class, Entity, Value};
use godot::prelude::*;

use super::packed::{self, Values};
use crate::runtime::Misuse;
use crate::world::hosting::misuse::unknown_field;
use crate::world::hosting::value::{from_variant, to_amount};
use crate::world::hosting::{Host, current_class};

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

    pub fn read(self, host: &Host, rows: &[Entity]) -> Result<Variant, Misuse> {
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

    pub fn write(self, host: &Host, rows: &[Entity], values: &Variant) -> Result<(), Misuse> {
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
