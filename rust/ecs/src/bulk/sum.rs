//! Adds to a field of many records.

use super::{Records, field_of};
use crate::declare::{Field, Integer, ValueType, decode, encode, load, load_int, store, store_int};
use crate::{Error, Result, Run, Value};

/// What is added to a field.
#[derive(Debug, Clone)]
pub enum Addend {
    /// The same for each entity.
    Value(Value),
    /// Another field of the same component, by its index, times a scale.
    Field(usize, f64),
}

impl Addend {
    pub(super) fn field(&self) -> Option<usize> {
        match self {
            Self::Value(_) => None,
            Self::Field(index, _) => Some(*index),
        }
    }
}

/// The sums of one field in `count` rows that are not records. `read` lists the values of the field
/// with an index.
pub fn add_values(
    fields: &[Field],
    field: usize,
    addend: &Addend,
    count: usize,
    read: impl Fn(usize, &mut dyn FnMut(Value)) -> Result<()>,
) -> Result<Vec<Value>> {
    // Copies of the two fields make records too.
    const HALF: usize = 16;
    let (sum, stride) = (Sum::new(fields, field, addend)?, 2 * HALF);
    let mut bytes = vec![0; count * stride];
    for (index, offset) in [(field, 0)]
        .into_iter()
        .chain(addend.field().map(|it| (it, HALF)))
    {
        let mut records = bytes.chunks_mut(stride);
        read(index, &mut |value| {
            let record = records.next().expect("each row has one");
            encode(fields[index].value_type, &value, &mut record[offset..]);
        })?;
    }
    let len = count as u32;
    let records = Records {
        bytes: &mut bytes,
        stride,
        runs: [Run { start: 0, len }].into(),
    };
    sum.apply(records, 0, HALF)?;
    let of = fields[field].value_type;
    Ok(bytes.chunks(stride).map(|it| decode(of, it)).collect())
}

/// Ints stay ints for as long as they can, so that they keep their 64 bits.
#[derive(Clone, Copy)]
enum Number {
    Whole(i128),
    Real(f64),
}

impl Number {
    #[inline(always)]
    fn real(self) -> f64 {
        match self {
            Self::Whole(it) => it as f64,
            Self::Real(it) => it,
        }
    }
}

/// The type of one axis of a value.
#[derive(Clone, Copy)]
enum Scalar {
    Int(Integer),
    Float,
    Double,
}

/// What the axes of a value are, and how many it has. Only a value with several has 4 bytes in each.
fn axes(of: ValueType) -> Option<(Scalar, usize)> {
    Some(match of {
        ValueType::Int(width) => (Scalar::Int(width), 1),
        ValueType::Float => (Scalar::Float, 1),
        ValueType::Double => (Scalar::Double, 1),
        ValueType::Vector => (Scalar::Float, 2),
        ValueType::IntVector => (Scalar::Int(Integer::I32), 2),
        ValueType::Vector3 => (Scalar::Float, 3),
        ValueType::Color => (Scalar::Float, 4),
        _ => return None,
    })
}

fn numbers(value: &Value) -> Vec<Number> {
    let reals = |all: &[f32]| all.iter().map(|it| Number::Real((*it).into())).collect();
    match value {
        Value::Int(it) => vec![Number::Whole((*it).into())],
        Value::Float(it) => vec![Number::Real(*it)],
        Value::Vector(it) => reals(&it.to_array()),
        Value::IntVector(it) => it.to_array().map(|it| Number::Whole(it.into())).into(),
        Value::Vector3(it) => reals(&it.to_array()),
        Value::Color(it) => reals(&it.0),
        _ => Vec::new(),
    }
}

/// An addition whose types were checked.
pub(super) struct Sum<'a> {
    field: &'a Field,
    target: Scalar,
    /// The type of the field that `factors` multiply. Without one they are added as they are.
    source: Option<Scalar>,
    /// One for each axis.
    factors: Vec<Number>,
}

impl<'a> Sum<'a> {
    pub fn new(fields: &'a [Field], field: usize, addend: &Addend) -> Result<Self> {
        let field = field_of(fields, field)?;
        let of = field.value_type;
        let (target, count) = axes(of)
            .ok_or_else(|| Error::bad_value(field.name, "a number, a vector or a colour", of))?;
        let (source, factors) = match addend {
            Addend::Value(amount) if numbers(amount).len() == count => (None, numbers(amount)),
            Addend::Value(amount) => return Err(Error::bad_value("amount", of, amount)),
            Addend::Field(_, scale) if !scale.is_finite() => {
                return Err(Error::bad_value("scale", "finite", scale));
            }
            Addend::Field(index, scale) => {
                let found = field_of(fields, *index)?.value_type;
                let (source, _) = (axes(found).filter(|it| it.1 == count))
                    .ok_or_else(|| Error::bad_value("source_field", of, found))?;
                let is_whole = scale.fract() == 0.0 && scale.abs() < i64::MAX as f64;
                let scale = match (target, source) {
                    (Scalar::Int(_), Scalar::Int(_)) if is_whole => Number::Whole(*scale as i128),
                    _ => Number::Real(*scale),
                };
                (Some(source), vec![scale; count])
            }
        };
        Ok(Self {
            field,
            target,
            source,
            factors,
        })
    }

    /// Adds to the field at the offset `target` of each record, or of none.
    pub fn apply(&self, mut records: Records, target: usize, source: usize) -> Result<()> {
        let offsets = |axis: usize| (target + 4 * axis, source + 4 * axis);
        let mut all_axes = |writes| {
            (self.factors.iter().enumerate())
                .try_for_each(|(axis, it)| self.pass(&mut records, offsets(axis), *it, writes))
        };
        // Only an int can overflow.
        if matches!(self.target, Scalar::Int(_)) {
            all_axes(false)
                .map_err(|sum| Error::bad_value(self.field.name, self.field.value_type, sum))?;
        }
        all_axes(true).expect("each sum fits");
        Ok(())
    }

    /// Gives the common types a loop of their own.
    fn pass(
        &self,
        records: &mut Records,
        offsets: (usize, usize),
        factor: Number,
        writes: bool,
    ) -> Result<(), f64> {
        use {Integer::*, Scalar::*};
        macro_rules! loops {
            ($($target:ident $(($width:ident))? += $source:ident),*) => {
                match (self.target, self.source, factor) {
                    $(($target $(($width))?, Some($source), Number::Real(it)) => {
                        pass(records, offsets, $target $(($width))?, Some($source), Number::Real(it), writes)
                    })*
                    (Double, None, _) => pass(records, offsets, Double, None, Number::Real(factor.real()), writes),
                    (Float, None, _) => pass(records, offsets, Float, None, Number::Real(factor.real()), writes),
                    (target, source, _) => pass(records, offsets, target, source, factor, writes),
                }
            };
        }
        loops!(
            Double += Double,
            Float += Float,
            Int(I64) += Double,
            Int(I32) += Float
        )
    }
}

/// Goes over one axis of all records. Gives the first sum that does not fit.
#[inline(always)]
fn pass(
    records: &mut Records,
    (target_at, source_at): (usize, usize),
    target: Scalar,
    source: Option<Scalar>,
    factor: Number,
    writes: bool,
) -> Result<(), f64> {
    let stride = records.stride;
    for run in records.runs.iter() {
        let bytes = &mut records.bytes[run.start as usize * stride..][..run.len as usize * stride];
        for record in bytes.chunks_exact_mut(stride) {
            let amount = match (source, factor) {
                (None, _) => factor,
                (Some(Scalar::Int(width)), Number::Whole(it)) => {
                    Number::Whole(i128::from(load_int(width, &record[source_at..])) * it)
                }
                (Some(source), _) => {
                    Number::Real(real(source, &record[source_at..]) * factor.real())
                }
            };
            let bytes = &mut record[target_at..];
            match target {
                Scalar::Float => store(bytes, load::<f32>(bytes) + amount.real() as f32),
                Scalar::Double => store(bytes, load::<f64>(bytes) + amount.real()),
                Scalar::Int(width) => {
                    let sum = whole_sum(load_int(width, bytes), amount, width)?;
                    if writes {
                        store_int(width, bytes, sum);
                    }
                }
            }
        }
    }
    Ok(())
}

#[inline(always)]
fn real(of: Scalar, bytes: &[u8]) -> f64 {
    match of {
        Scalar::Int(width) => load_int(width, bytes) as f64,
        Scalar::Float => load::<f32>(bytes).into(),
        Scalar::Double => load(bytes),
    }
}

#[inline(always)]
fn whole_sum(old: i64, amount: Number, width: Integer) -> Result<i64, f64> {
    let sum = match amount {
        Number::Whole(it) => i64::try_from(i128::from(old) + it).ok(),
        Number::Real(it) => {
            let sum = old as f64 + it;
            (sum.abs() < i64::MAX as f64).then_some(sum as i64)
        }
    };
    match sum {
        Some(sum) if width.range().contains(&sum) => Ok(sum),
        _ => Err(old as f64 + amount.real()),
    }
}
