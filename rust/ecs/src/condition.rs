//! Compares one field of many entities: with a value, or with each other.

use std::cmp::Ordering;

use crate::bulk::specialized;
use crate::columns::Cells;
use crate::declare::{Integer, Place, ValueType, decode};
use crate::{Class, Component, Entity, Error, Part, Placement, Result, Store, Value};

/// How a field must compare with a value. All but the first two take numbers only.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Comparison {
    #[default]
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

impl Comparison {
    /// Whether it asks which of the two is greater.
    pub fn needs_numbers(self) -> bool {
        !matches!(self, Self::Equal | Self::NotEqual)
    }

    /// `order` is `None` for two values that differ, of which neither is the greater.
    #[inline(always)]
    fn holds(self, order: Option<Ordering>) -> bool {
        match self {
            Self::Equal => order.is_some_and(Ordering::is_eq),
            Self::NotEqual => order.is_none_or(Ordering::is_ne),
            Self::Less => order.is_some_and(Ordering::is_lt),
            Self::LessEqual => order.is_some_and(Ordering::is_le),
            Self::Greater => order.is_some_and(Ordering::is_gt),
            Self::GreaterEqual => order.is_some_and(Ordering::is_ge),
        }
    }
}

#[inline(always)]
fn order(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
        (Value::Float(a), Value::Float(b)) => a.partial_cmp(b),
        (Value::Int(a), Value::Float(b)) => (*a as f64).partial_cmp(b),
        (Value::Float(a), Value::Int(b)) => a.partial_cmp(&(*b as f64)),
        _ => (a == b).then_some(Ordering::Equal),
    }
}

/// Keeps the first of the entities with the greatest, or the least, of the numbers that it is shown.
#[derive(Debug)]
pub struct Best {
    wanted: Ordering,
    leader: Option<(Entity, Value)>,
}

impl Best {
    /// `wanted` is how the best compares with the others.
    pub fn new(wanted: Ordering) -> Self {
        let leader = None;
        Self { wanted, leader }
    }

    /// Shows it an entity's value. One that is not a number is passed over.
    #[inline(always)]
    pub fn consider(&mut self, entity: Entity, value: Value) {
        let leads = match &self.leader {
            Some((_, best)) => order(&value, best) == Some(self.wanted),
            None => order(&value, &Value::Int(0)).is_some(),
        };
        if leads {
            self.leader = Some((entity, value));
        }
    }

    /// The best so far.
    pub fn entity(&self) -> Option<Entity> {
        self.leader.as_ref().map(|(entity, _)| *entity)
    }
}

/// A field that is still found after its data class was declared anew.
#[derive(Debug, Clone, Copy)]
pub(crate) struct NamedField {
    pub class: &'static Class,
    index: usize,
}

impl NamedField {
    fn new(class: &'static Class, index: usize) -> Result<Self> {
        crate::bulk::field_of(&class.fields, index).map(|_| Self { class, index })
    }

    fn value_type(self) -> ValueType {
        self.class.fields[self.index].value_type
    }

    fn is_number(self) -> bool {
        use ValueType::{Double, Enum, Float, Int};
        matches!(self.value_type(), Int(_) | Enum(_) | Float | Double)
    }

    fn require_number(self) -> Result<()> {
        let found = format_args!("`{}`", self.class.fields[self.index].name);
        match self.is_number() {
            true => Ok(()),
            false => Err(Error::bad_value("field", "a number", found)),
        }
    }

    /// Its index in a class that counts as its own.
    #[inline]
    pub fn index_in(self, class: &'static Class) -> Option<usize> {
        match class == self.class {
            true => Some(self.index),
            false => Some(class.find_field(self.class.fields[self.index].name)?.0),
        }
    }
}

/// What one field of an entity's first component of a class must be.
#[derive(Debug, Clone)]
pub(crate) struct Condition {
    pub field: NamedField,
    value: Value,
    comparison: Comparison,
}

impl Condition {
    pub fn new(
        class: &'static Class,
        field: usize,
        value: Value,
        comparison: Comparison,
    ) -> Result<Self> {
        let field = NamedField::new(class, field)?;
        if comparison.needs_numbers() {
            field.require_number()?;
        }
        let value = match (field.value_type(), value) {
            // The field has rounded what it was given, and so 0.1 must be rounded to find it.
            (ValueType::Float, Value::Float(it)) => Value::Float((it as f32).into()),
            (_, number @ (Value::Int(_) | Value::Float(_))) if field.is_number() => number,
            (ValueType::Bool, it @ Value::Bool(_))
            | (ValueType::Vector, it @ Value::Vector(_))
            | (ValueType::IntVector, it @ Value::IntVector(_))
            | (ValueType::Vector3, it @ Value::Vector3(_))
            | (ValueType::Color, it @ Value::Color(_))
            | (ValueType::Text | ValueType::Name, it @ Value::Text(_))
            | (ValueType::Points, it @ Value::Points(_))
            | (ValueType::Entity, it @ Value::Entity(_))
            | (ValueType::Asset, it @ Value::Asset(_)) => it,
            (of, other) => return Err(Error::bad_value("value", of, other)),
        };
        Ok(Self {
            field,
            value,
            comparison,
        })
    }

    /// The entity that the field must name, if that is the condition.
    pub fn target(&self) -> Option<Entity> {
        match (&self.value, self.comparison) {
            (Value::Entity(target), Comparison::Equal) => *target,
            _ => None,
        }
    }

    #[inline(always)]
    fn holds(&self, value: &Value) -> bool {
        self.comparison.holds(order(value, &self.value))
    }
}

impl<P: Placement> Store<P> {
    /// The first of some living entities with the greatest, or the least, number in a field of its
    /// first `class` component. `wanted` is how that compares with the others. Entities without
    /// such a component are passed over.
    pub fn best(
        &self,
        rows: &[Entity],
        class: &'static Class,
        field: usize,
        wanted: Ordering,
    ) -> Result<Option<Entity>> {
        let (field, mut best) = (NamedField::new(class, field)?, Best::new(wanted));
        field.require_number()?;
        self.visit_field(rows, field, |entity, value| best.consider(entity, value));
        Ok(best.entity())
    }

    /// Those of some living entities that meet a condition.
    pub(crate) fn meeting(&self, condition: &Condition, rows: &[Entity]) -> Vec<Entity> {
        let mut kept = Vec::new();
        self.visit_field(rows, condition.field, |entity, value| {
            if condition.holds(&value) {
                kept.push(entity);
            }
        });
        kept
    }

    pub(crate) fn meets(&self, condition: &Condition, entity: Entity) -> bool {
        (self.value_of(entity, condition.field)).is_some_and(|it| condition.holds(&it))
    }

    /// Gives `each` the value of every entity that has the field.
    #[inline(always)]
    fn visit_field(&self, rows: &[Entity], field: NamedField, mut each: impl FnMut(Entity, Value)) {
        let Some(index) = self.columns.only_index_of(field.class) else {
            for entity in rows {
                if let Some(value) = self.value_of(*entity, field) {
                    each(*entity, value);
                }
            }
            return;
        };
        let column = &self.columns.list[index];
        let present = (rows.iter()).filter_map(|it| Some((*it, column.row_of(it.slot)?)));
        match (&column.cells, field.class.place(field.index)) {
            (Cells::Records(records), Some(Place::Record(offset))) => {
                let of = field.value_type();
                specialized!(of => for (entity, row) in present {
                    each(entity, decode(of, records.bytes_from(row, offset)));
                });
            }
            (cells, _) => {
                for (entity, row) in present {
                    each(entity, cells.field(row, field.index).unwrap_or_default());
                }
            }
        }
    }

    fn value_of(&self, entity: Entity, field: NamedField) -> Option<Value> {
        if field.class == P::Transform::class() {
            return self.field(entity.transform(), field.index).ok();
        }
        let mut parts = self.parts(entity).ok()?.map(|(_, part)| part);
        let Part { column, row } = parts.find(|it| it.matches(field.class.key()))?;
        let index = field.index_in(column.cells.class()?)?;
        column.cells.field(row, index).ok()
    }
}
