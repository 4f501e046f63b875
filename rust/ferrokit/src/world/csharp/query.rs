//! Queries, and their columns in spans.

use std::cmp::Ordering;

use ferrokit_world::declare::{Integer, ValueType};
use ferrokit_world::{Class, Entity, Query, TypeKey, Vec2, World};
use godot::prelude::*;

use super::cell::Cell;
use super::cell::{join, split};
use super::component::class;
use super::handle::{self, Handle};
use crate::runtime::{Misuse, require_main_thread};
use crate::world::KitQuery;
use crate::world::hosting::value::to_vec2;
use crate::world::hosting::{Host, ScriptType, WorldId};
use crate::world::query::{Selection, check_length, to_comparison};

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

pub(super) fn with<R>(
    query: u64,
    act: impl FnOnce(&KitQuery, &Host) -> Result<R, Misuse>,
) -> Result<R, Misuse> {
    require_main_thread()?;
    let query = handle::object::<KitQuery>(query)?;
    let query = query.bind();
    let host = query.host()?;
    act(&query, &host).and_then(|it| host.move_nodes().map(|()| it))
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
    let selection = Selection::new(Query::new(keys), scripts);
    *result = Cell::object(KitQuery::create_for_csharp(&host, selection).to_variant());
    Ok(())
}

fn narrow(
    query: u64,
    result: &mut Cell,
    narrow: impl FnOnce(&Selection) -> Result<Selection, Misuse>,
) -> Result<(), Misuse> {
    let narrower = with(query, |query, host| {
        Ok(query.derive(host, narrow(&query.selection)?))
    })?;
    *result = Cell::object(narrower.to_variant());
    Ok(())
}

pub(super) fn without(query: u64, keys: &[u64], result: &mut Cell) -> Result<(), Misuse> {
    narrow(query, result, |it| {
        let (keys, scripts) = types(keys);
        it.without(keys, &scripts)
    })
}

pub(super) fn with_any(query: u64, keys: &[u64], result: &mut Cell) -> Result<(), Misuse> {
    narrow(query, result, |it| {
        let (keys, scripts) = types(keys);
        it.with_any(keys, &scripts)
    })
}

pub(super) fn where_field(
    query: u64,
    column: &Column,
    value: &[u8],
    comparison: u32,
    result: &mut Cell,
) -> Result<(), Misuse> {
    let ((class, field, of), comparison) = (column.resolve()?, to_comparison(comparison.into())?);
    narrow(query, result, |it| {
        it.narrowed(&[], |it| {
            it.where_field(class, field, of.decode(value), comparison)
        })
    })
}

pub(super) fn within(
    query: u64,
    point: &Vector2,
    radius: f64,
    result: &mut Cell,
) -> Result<(), Misuse> {
    narrow(query, result, |it| {
        it.narrowed(&[], |it| it.within(to_vec2(*point), radius as f32))
    })
}

pub(super) fn within_rect(
    query: u64,
    corner: &Vector2,
    opposite: &Vector2,
    result: &mut Cell,
) -> Result<(), Misuse> {
    let (corner, opposite) = (to_vec2(*corner), to_vec2(*opposite));
    narrow(query, result, |it| {
        it.narrowed(&[], |it| it.within_rect(corner, opposite))
    })
}

fn pick(
    query: u64,
    entity: &mut Handle,
    search: impl FnOnce(&Selection, &Host) -> Result<Option<Entity>, Misuse>,
) -> Result<(), Misuse> {
    with(query, |query, host| {
        *entity = Handle::of_entity(host.id, search(&query.selection, host)?);
        Ok(())
    })
}

pub(super) fn first(query: u64, entity: &mut Handle) -> Result<(), Misuse> {
    pick(query, entity, Selection::first)
}

pub(super) fn max_by(query: u64, column: &Column, entity: &mut Handle) -> Result<(), Misuse> {
    best(query, column, Ordering::Greater, entity)
}

pub(super) fn min_by(query: u64, column: &Column, entity: &mut Handle) -> Result<(), Misuse> {
    best(query, column, Ordering::Less, entity)
}

fn best(query: u64, column: &Column, wanted: Ordering, entity: &mut Handle) -> Result<(), Misuse> {
    let (class, field, _) = column.resolve()?;
    pick(query, entity, |selection, host| {
        let rows = selection.staying_rows(host)?;
        Ok(host.world()?.best(&rows, class, field, wanted)?)
    })
}

pub(super) fn despawn_all(query: u64) -> Result<(), Misuse> {
    with(query, |query, host| query.selection.despawn_all(host))
}

pub(super) fn count(query: u64, rows: &mut u32) -> Result<(), Misuse> {
    *rows = with(query, |query, host| query.selection.row_count(host))? as u32;
    Ok(())
}

/// Fills as many places as there are rows, or all of them, and gives the count of rows.
pub(super) fn entities(query: u64, entities: &mut [Handle], count: &mut u32) -> Result<(), Misuse> {
    with(query, |query, host| {
        let rows = query.show(host)?;
        for (place, entity) in entities.iter_mut().zip(rows.iter()) {
            *place = Handle::new(host.id, entity.transform());
        }
        *count = rows.len() as u32;
        Ok(())
    })
}

impl Column {
    /// The class, the field's index, and the type that C# has for it. That has 32 bits for a
    /// built-in component's enums and narrow ints.
    fn resolve(&self) -> Result<(&'static Class, usize, ValueType), Misuse> {
        let (class, field) = (class(self.key)?, self.field as usize);
        let of = match (class.fields[field].value_type, self.size) {
            (of @ ValueType::Int(Integer::U32), _) => of,
            (ValueType::Int(_) | ValueType::Enum(_), 4) => ValueType::Int(Integer::I32),
            (of, _) => of,
        };
        Ok((class, field, of))
    }
}

pub(super) fn read(
    query: u64,
    column: &Column,
    values: &mut [u8],
    count: &mut u32,
) -> Result<(), Misuse> {
    with(query, |query, host| {
        let ((class, field, of), size) = (column.resolve()?, column.size as usize);
        let rows = query.rows_to_read(host, class.key(), class.fields[field].name)?;
        let room = values.len() / size;
        if room < rows.len() {
            return Err(Misuse::new(
                format!("there is room for {room} of {} rows", rows.len()),
                "Pass a span that is at least as long as Count",
            ));
        }
        *count = rows.len() as u32;
        let world = host.world()?;
        if World::is_position(class, field) {
            let copy = |it: Vec2, place: &mut [u8; 8]| *place = join(it.to_array()).to_le_bytes();
            return Ok(world.read_positions(&rows, values.as_chunks_mut().0, copy)?);
        }
        // Velocities are read the most after those, and get a loop that knows their type.
        if of == ValueType::Vector {
            let mut places = values.as_chunks_mut::<8>().0.iter_mut();
            return Ok(world.read_column(&rows, class, field, |value| {
                if let Some(place) = places.next() {
                    ValueType::Vector.encode(&value, place);
                }
            })?);
        }
        let mut places = values.chunks_exact_mut(size);
        Ok(world.read_column(&rows, class, field, |value| {
            if let Some(place) = places.next() {
                of.encode(&value, place);
            }
        })?)
    })
}

pub(super) fn write(query: u64, column: &Column, values: &[u8]) -> Result<(), Misuse> {
    with(query, |query, host| {
        let ((class, field, of), size) = (column.resolve()?, column.size as usize);
        let rows = query.rows_to_write(host, class.key(), class.fields[field].name)?;
        check_length(values.len() / size, rows.len())?;
        let mut world = host.world()?;
        if of == ValueType::Vector {
            let vectors = values.as_chunks::<8>().0;
            if World::is_position(class, field) {
                let position = |row: usize| split(u64::from_le_bytes(vectors[row])).into();
                return Ok(world.write_positions(&rows, position)?);
            }
            let value = |row: usize| ValueType::Vector.decode(&vectors[row]);
            return Ok(world.write_column(&rows, class, field, value)?);
        }
        let value = |row: usize| of.decode(&values[row * size..]);
        Ok(world.write_column(&rows, class, field, value)?)
    })
}

fn change(
    query: u64,
    act: impl FnOnce(&mut World, &mut Query) -> ferrokit_world::Result<()>,
) -> Result<(), Misuse> {
    with(query, |query, host| query.selection.with_query(host, act))
}

pub(super) fn fill(query: u64, column: &Column, value: &[u8]) -> Result<(), Misuse> {
    let (class, field, of) = column.resolve()?;
    change(query, |world, query| {
        world.fill(query, class, field, of.decode(value))
    })
}

pub(super) fn add(query: u64, column: &Column, amount: &[u8]) -> Result<(), Misuse> {
    let (class, field, of) = column.resolve()?;
    change(query, |world, query| {
        world.add_to(query, class, field, of.decode(amount))
    })
}

pub(super) fn add_field(
    query: u64,
    column: &Column,
    source: &Column,
    scale: f64,
) -> Result<(), Misuse> {
    let ((class, field, _), (source_class, source, _)) = (column.resolve()?, source.resolve()?);
    if class != source_class {
        return Err(Misuse::new(
            format_args!(
                "one field is a {}'s, and the other a {}'s",
                class.name, source_class.name
            ),
            "Pass two fields of the same component",
        ));
    }
    change(query, |world, query| {
        world.add_field(query, class, field, source, scale)
    })
}
