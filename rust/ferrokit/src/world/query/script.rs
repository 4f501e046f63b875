//! Bulk access to the variables of script objects. Their getters and setters run.

use ferrokit_world::declare::{Field, Rules, ValueType};
use ferrokit_world::{Addend, Asset, Entity, Error, TypeKey, Value, add_values};
use godot::prelude::*;

use super::packed::{self, Values};
use super::variable::Variable;
use crate::runtime::{Misuse, deep_copy, get_property, set_property};
use crate::world::hosting::misuse::{endless, wrong_type};
use crate::world::hosting::value::{from_variant, object_in, plain_to_variant, to_amount};
use crate::world::hosting::{Host, plain_value_type};

/// One variable of the first component of a script in each row.
pub(super) struct ScriptColumn<'a> {
    host: &'a Host,
    objects: Vec<Asset>,
    variable: Variable,
}

impl<'a> ScriptColumn<'a> {
    pub fn find(
        host: &'a Host,
        rows: &[Entity],
        key: TypeKey,
        name: &StringName,
    ) -> Result<Self, Misuse> {
        let (variable, world) = (Variable::find(key, name)?, host.world()?);
        let objects = rows.iter().map(|it| variable.owner(&world, *it));
        let objects = objects.collect::<Option<_>>();
        Ok(Self {
            host,
            objects: objects.ok_or(Error::Missing("component of this script"))?,
            variable,
        })
    }

    pub fn read(&self) -> Result<Variant, Misuse> {
        let packed = plain_value_type(self.variable.of).and_then(|of| packed::read(self, of));
        packed.unwrap_or_else(|| Ok(VarArray::from(&self.variants()[..]).to_variant()))
    }

    pub fn write(&self, values: &Variant) -> Result<(), Misuse> {
        let packed =
            plain_value_type(self.variable.of).and_then(|of| packed::write(self, of, values));
        packed.unwrap_or_else(|| {
            let values = packed::elements(values, self.len())?;
            self.write_variants(&values, |value| {
                wrong_type(
                    "values",
                    format!("made of {}", self.variable.type_name()),
                    value,
                )
            })
        })
    }

    /// Each row gets arrays and dictionaries of its own, as from a template.
    pub fn fill(&self, value: &Variant) -> Result<(), Misuse> {
        let refuse = |value: &Variant| {
            wrong_type(
                "value",
                format!("of type {}", self.variable.type_name()),
                value,
            )
        };
        if !self.variable.takes(value.get_type()) {
            return Err(refuse(value));
        }
        let copies = self.objects.iter().map(|_| deep_copy(value));
        let copies = copies.collect::<Result<Vec<_>, _>>();
        self.write_variants(
            &copies.map_err(|why| endless(&self.variable.name, why))?,
            refuse,
        )
    }

    pub fn add(&self, amount: &Variant) -> Result<(), Misuse> {
        let field = self.as_field("field")?;
        let addend = Addend::Value(to_amount(amount, field.value_type)?);
        self.write_sums(&[field], &[self.values()?], &addend)
    }

    pub fn add_field(&self, source: &Self, scale: f64) -> Result<(), Misuse> {
        let fields = [self.as_field("field")?, source.as_field("source_field")?];
        let columns = [self.values()?, source.values()?];
        self.write_sums(&fields, &columns, &Addend::Field(1, scale))
    }

    /// The sums are the store's, so that they round and overflow as in any other column.
    fn write_sums(
        &self,
        fields: &[Field],
        columns: &[Vec<Value>],
        addend: &Addend,
    ) -> Result<(), Misuse> {
        let sums = add_values(fields, 0, addend, self.len(), |field, each| {
            columns[field].iter().cloned().for_each(each);
            Ok(())
        })?;
        self.write_each(|row| sums[row].clone())
    }

    fn as_field(&self, name: &'static str) -> Result<Field, Misuse> {
        let value_type = plain_value_type(self.variable.of).ok_or_else(|| {
            let found = format!(
                "`{}`, of type {}",
                self.variable.name,
                self.variable.type_name()
            );
            Error::bad_value(name, "a number, a vector or a colour", found)
        })?;
        Ok(Field {
            name,
            doc: "",
            value_type,
            rules: Rules::NONE,
        })
    }

    fn objects(&self) -> impl Iterator<Item = &Variant> {
        self.objects.iter().filter_map(object_in)
    }

    fn values(&self) -> Result<Vec<Value>, Misuse> {
        let mut values = Vec::with_capacity(self.len());
        self.read_each(|value| values.push(value))?;
        Ok(values)
    }

    fn variants(&self) -> Vec<Variant> {
        let variants = self
            .objects()
            .map(|it| get_property(it, &self.variable.name));
        self.host.callback(|| variants.collect())
    }

    fn write_variants(
        &self,
        values: &[Variant],
        refuse: impl Fn(&Variant) -> Misuse,
    ) -> Result<(), Misuse> {
        use VariantType as T;
        if let Some(unfit) = values.iter().find(|it| !self.variable.takes(it.get_type())) {
            return Err(refuse(unfit));
        }
        // Only the script knows the class of an object or an element, so a write may be taken back.
        let is_uncertain = matches!(self.variable.of, T::OBJECT | T::ARRAY | T::DICTIONARY);
        let old = if is_uncertain {
            self.variants()
        } else {
            Default::default()
        };
        let set = |(object, value)| set_property(object, &self.variable.name, value);
        self.host.callback(|| {
            let Some(refused) = self.objects().zip(values).position(|it| !set(it)) else {
                return Ok(());
            };
            for pair in self.objects().zip(&old).take(refused) {
                set(pair);
            }
            Err(Misuse::new(
                format_args!(
                    "`{}` does not take the value for row {refused}",
                    self.variable.name
                ),
                "Give it a value of the variable's own class or element type",
            ))
        })
    }
}

impl Values for ScriptColumn<'_> {
    fn len(&self) -> usize {
        self.objects.len()
    }

    #[inline]
    fn read_each(&self, mut each: impl FnMut(Value)) -> Result<(), Misuse> {
        let of: ValueType = self.as_field("field")?.value_type;
        self.host.callback(|| {
            for object in self.objects() {
                each(from_variant(
                    &get_property(object, &self.variable.name),
                    "field",
                    of,
                    &Rules::NONE,
                )?);
            }
            Ok(())
        })
    }

    #[inline]
    fn write_each(&self, value: impl Fn(usize) -> Value) -> Result<(), Misuse> {
        self.host.callback(|| {
            for (row, object) in self.objects().enumerate() {
                set_property(object, &self.variable.name, &plain_to_variant(&value(row)));
            }
        });
        Ok(())
    }
}
