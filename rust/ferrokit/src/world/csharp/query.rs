//! Queries, and their columns in spans.

use ferrokit_world::declare::ValueType;
use ferrokit_world::{Color, Query, TypeKey, Value};
use godot::prelude::*;

use super::cell::{Cell, join, split};
use super::component::class;
use super::handle::{self, Handle};
use crate::runtime::{Misuse, require_main_thread};
use crate::world::KitQuery;
use crate::world::hosting::{Host, ScriptType, WorldId};
use crate::world::query::check_length;

record! {
    /// One field of a declared class.
    struct Column {
        /// The class's.
        key: u64,
        field: u32,
        /// How many bytes a value takes in C#.
        size: u32,
    }
}

fn with<R>(
    query: u64,
    act: impl FnOnce(&KitQuery, &Host) -> Result<R, Misuse>,
) -> Result<R, Misuse> {
    require_main_thread()?;
    let query = handle::object::<KitQuery>(query)?;
    let query = query.bind();
    act(&query, &*query.host()?)
}

/// The keys, and the scripts that some of them stand for.
fn types(keys: &[u64]) -> (Vec<TypeKey>, Vec<Variant>) {
    let keys: Vec<_> = keys.iter().copied().map(TypeKey).collect();
    let scripts = keys.iter().copied().filter_map(ScriptType::with_key);
    let scripts = scripts.map(|script| script.to_variant()).collect();
    (keys, scripts)
}

pub(super) fn new(world: u32, keys: &[u64], result: &mut Cell) -> Result<(), Misuse> {
    let host = Host::find(WorldId(world))?;
    let (keys, scripts) = types(keys);
    *result = Cell::object(KitQuery::create(host.id, Query::new(keys), scripts).to_variant());
    Ok(())
}

pub(super) fn without(query: u64, keys: &[u64], result: &mut Cell) -> Result<(), Misuse> {
    let narrower = with(query, |query, _| {
        let (keys, scripts) = types(keys);
        Ok(query.narrowed(keys, scripts))
    })?;
    *result = Cell::object(narrower.to_variant());
    Ok(())
}

pub(super) fn count(query: u64, rows: &mut u32) -> Result<(), Misuse> {
    *rows = with(query, KitQuery::row_count)? as u32;
    Ok(())
}

/// There is a place for each row.
pub(super) fn entities(query: u64, entities: &mut [Handle]) -> Result<(), Misuse> {
    with(query, |query, host| {
        for (place, entity) in entities.iter_mut().zip(query.show(host)?.iter()) {
            *place = Handle::new(host.id, entity.transform());
        }
        Ok(())
    })
}

pub(super) fn read(
    query: u64,
    column: &Column,
    values: &mut [u8],
    count: &mut u32,
) -> Result<(), Misuse> {
    with(query, |query, host| {
        let (class, field) = (class(column.key)?, column.field as usize);
        let rows = query.rows_to_read(host, class.key(), class.fields[field].name)?;
        let size = column.size as usize;
        if values.len() / size < rows.len() {
            return Err(Misuse::new(
                format!(
                    "there is room for {} of {} rows",
                    values.len() / size,
                    rows.len()
                ),
                "Pass a span that is at least as long as Count",
            ));
        }
        *count = rows.len() as u32;
        let mut places = values.chunks_exact_mut(size);
        Ok(host.world()?.read_column(&rows, class, field, |value| {
            if let Some(place) = places.next() {
                encode(&value, place);
            }
        })?)
    })
}

pub(super) fn write(query: u64, column: &Column, values: &[u8]) -> Result<(), Misuse> {
    with(query, |query, host| {
        let (class, field) = (class(column.key)?, column.field as usize);
        let rows = query.rows_to_write(host, class.key(), class.fields[field].name)?;
        let size = column.size as usize;
        check_length(values.len() / size, rows.len())?;
        let of = class.fields[field].value_type;
        let is_unsigned =
            matches!(of, ValueType::Int(_)) && super::declarations::is_unsigned(class, field);
        let value = |row: usize| decode(&values[row * size..][..size], of, is_unsigned);
        Ok(host.world()?.write_column(&rows, class, field, value)?)
    })
}

#[inline]
fn encode(value: &Value, place: &mut [u8]) {
    match value {
        Value::Bool(value) => place[0] = u8::from(*value),
        Value::Int(value) => place.copy_from_slice(&value.to_le_bytes()[..place.len()]),
        Value::Float(value) => place.copy_from_slice(&(*value as f32).to_le_bytes()),
        Value::Vector(value) => place.copy_from_slice(&join(value.to_array()).to_le_bytes()),
        Value::Color(Color(channels)) => {
            place.copy_from_slice(channels.map(f32::to_le_bytes).as_flattened());
        }
        _ => {}
    }
}

#[inline]
fn decode(bytes: &[u8], of: ValueType, is_unsigned: bool) -> Value {
    let word = |index: usize| bytes.as_chunks::<4>().0[index];
    let float = |index| f32::from_le_bytes(word(index));
    let long = || u64::from_le_bytes(bytes.as_chunks().0[0]);
    match of {
        ValueType::Bool => Value::Bool(bytes[0] != 0),
        ValueType::Int(_) if bytes.len() == 8 => Value::Int(long() as i64),
        ValueType::Int(_) if is_unsigned => Value::Int(u32::from_le_bytes(word(0)).into()),
        ValueType::Int(_) | ValueType::Enum(_) => Value::Int(i32::from_le_bytes(word(0)).into()),
        ValueType::Float => Value::Float(float(0).into()),
        ValueType::Vector => Value::Vector(split(long()).into()),
        ValueType::Color => Value::Color(Color([0, 1, 2, 3].map(float))),
        _ => Value::Nil,
    }
}
