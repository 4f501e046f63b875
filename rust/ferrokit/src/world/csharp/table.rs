//! The functions that C# calls. After a change, run `cargo xtask codegen`.

use godot::builtin::Vector2;

use super::abi::{Members, Record};
use super::cast::{self, Hit, Search};
use super::cell::{self, Cell};
use super::component::{self, Found};
use super::entity;
use super::family;
use super::for_each::{self, LentColumn, Loop};
use super::handle::Handle;
use super::query::{self, Column};
use super::script::{self, Contact, Hooks};
use super::structs;
use super::timers;

/// Raise it when a function changes its meaning. A change of a signature is noticed without that.
pub(super) const REVISION: u32 = 1;

pub(super) fn records() -> Vec<(&'static str, Members)> {
    fn of<T: Record>() -> (&'static str, Members) {
        (T::NAME, T::fields())
    }
    vec![
        of::<Cell>(),
        of::<Column>(),
        of::<Contact>(),
        of::<Found>(),
        of::<Handle>(),
        of::<Hit>(),
        of::<Hooks>(),
        of::<LentColumn>(),
        of::<Loop>(),
        of::<Search>(),
    ]
}

table! {
    take_refusal(message: &mut Cell) = cell::take_refusal;
    pack(bytes[count]: &[u8], object_id: u64, cell: &mut Cell) = cell::pack;
    unpack(cell: &Cell, bytes[count]: &mut [u8]) = cell::unpack;
    set_hooks(hooks: &Hooks) = script::set_hooks;
    read_contact(object_id: u64, contact: &mut Contact) = script::read_contact;

    find_class(name[count]: &[u8], key: &mut u64, version: &mut u64) = component::find_class;
    get_field(component: &Handle, field: u32, value: &mut Cell) = component::get_field;
    set_field(component: &Handle, field: u32, value: &Cell) = component::set_field;
    call_method(component: &Handle, owner: u64, method: u32, arguments[count]: &[Cell], result: &mut Cell) = component::call_method;
    identify(component: &Handle, found: &mut Found) = component::identify;
    identify_object(object_id: u64, found: &mut Found) = component::identify_object;
    component_object(component: &Handle, result: &mut Cell) = component::object;

    open_world(node: u64, world: &mut u32) = entity::open_world;
    world_node(world: u32, node: &mut u64) = entity::world_node;
    spawn(world: u32, components[count]: &[u64], position: &Vector2, entity: &mut Handle) = entity::spawn;
    spawn_batch(world: u32, components[count]: &[u64], positions[rows]: &[Vector2], result: &mut Cell) = entity::spawn_batch;
    find_by_uuid(world: u32, uuid[count]: &[u8], entity: &mut Handle) = entity::find_by_uuid;
    find_by_name(world: u32, name: &Cell, entity: &mut Handle) = entity::find_by_name;
    read_entity(object_id: u64, entity: &mut Handle) = entity::read_entity;
    entity_object(entity: &Handle, result: &mut Cell) = entity::object;
    entity_node(entity: &Handle, node: &mut u64) = entity::node;
    is_alive(entity: &Handle, alive: &mut u32) = entity::is_alive;
    find_entity(wanted: &Handle, living: &mut Handle) = entity::find;
    get_uuid(entity: &Handle, uuid[count]: &mut [u8]) = entity::get_uuid;
    get_name(entity: &Handle, name: &mut Cell) = entity::get_name;
    set_name(entity: &Handle, name: &Cell) = entity::set_name;
    find_component(entity: &Handle, key: u64, index: u32, found: &mut Found) = entity::find_component;
    add_component(entity: &Handle, template: u64, result: &mut Cell) = entity::add_component;
    remove_component(component: &Handle) = entity::remove_component;
    remove_type(entity: &Handle, key: u64, removed: &mut u32) = entity::remove_type;
    despawn(entity: &Handle) = entity::despawn;

    get_parent(entity: &Handle, parent: &mut Handle) = family::get_parent;
    set_parent(entity: &Handle, parent: &Handle) = family::set_parent;
    attach_to(entity: &Handle, parent: &Handle, offset: &Vector2) = family::attach_to;
    spawn_child(parent: &Handle, components[count]: &[u64], offset: &Vector2, child: &mut Handle) = family::spawn_child;
    get_enabled(entity: &Handle, enabled: &mut u32) = family::get_enabled;
    set_enabled(entity: &Handle, enabled: u32) = family::set_enabled;

    start_timer(entity: &Handle, component: u64, method: &Cell, seconds: f64, repeats: u32, id: &mut u64) = timers::start;
    cancel_timer(entity: &Handle, id: u64, was_waiting: &mut u32) = timers::cancel;
    timer_time_left(entity: &Handle, id: u64, seconds: &mut f64) = timers::time_left;
    add_component_for(entity: &Handle, template: u64, seconds: f64, result: &mut Cell) = timers::add_component_for;

    declare_struct(key: u64, declaration[count]: &[u8], defaults[size]: &[u8]) = structs::declare;
    get_struct(entity: &Handle, key: u64, record[size]: &mut [u8], found: &mut u32) = structs::get;
    set_struct(entity: &Handle, key: u64, record[size]: &[u8]) = structs::set;
    add_struct(entity: &Handle, key: u64, record[size]: &[u8]) = structs::add;
    begin_loop(query: u64, keys[count]: &[u64], result: &mut Loop) = for_each::begin;
    end_loop() = for_each::end;

    cast(search: &Search, exclude[count]: &[Handle], hit: &mut Hit) = cast::cast;
    raycast_hits(search: &Search, exclude[count]: &[Handle], hits[room]: &mut [Hit], total: &mut u32) = cast::raycast_hits;
    overlap(search: &Search, exclude[count]: &[Handle], entities: &mut Cell) = cast::overlap;
    nearest(search: &Search, exclude[count]: &[Handle], entity: &mut Handle) = cast::nearest;

    new_query(world: u32, keys[count]: &[u64], result: &mut Cell) = query::new;
    query_without(query: u64, keys[count]: &[u64], result: &mut Cell) = query::without;
    query_with_any(query: u64, keys[count]: &[u64], result: &mut Cell) = query::with_any;
    query_where(query: u64, column: &Column, value[size]: &[u8], comparison: u32, result: &mut Cell) = query::where_field;
    query_within(query: u64, point: &Vector2, radius: f64, result: &mut Cell) = query::within;
    query_within_rect(query: u64, corner: &Vector2, opposite: &Vector2, result: &mut Cell) = query::within_rect;
    query_first(query: u64, entity: &mut Handle) = query::first;
    query_max_by(query: u64, column: &Column, entity: &mut Handle) = query::max_by;
    query_min_by(query: u64, column: &Column, entity: &mut Handle) = query::min_by;
    query_despawn_all(query: u64) = query::despawn_all;
    query_count(query: u64, rows: &mut u32) = query::count;
    query_entities(query: u64, entities[count]: &mut [Handle], rows: &mut u32) = query::entities;
    query_read(query: u64, column: &Column, values[count]: &mut [u8], rows: &mut u32) = query::read;
    query_write(query: u64, column: &Column, values[count]: &[u8]) = query::write;
    query_fill(query: u64, column: &Column, value[size]: &[u8]) = query::fill;
    query_add(query: u64, column: &Column, amount[size]: &[u8]) = query::add;
    query_add_field(query: u64, column: &Column, source: &Column, scale: f64) = query::add_field;
}
