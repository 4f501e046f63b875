//! Registers classes through Godot's C interface.
//!
//! godot-rust cannot do two things that components need: let one Rust class extend another, and
//! call a method without locking its object, which makes a property five times slower than a
//! node's. Nearly all of the world's `unsafe` is in this module.

mod call;
mod help;
mod object;
mod plain;
mod register;
mod script_instance;
mod spec;

pub use help::help_pages;
pub(crate) use help::load_help;
pub(super) use object::{Family, Instance, array_type, object_type, typed_array};
pub(super) use plain::Plain;
pub(super) use register::{add_static_method, unregister_all};
pub(super) use script_instance::{ScriptInstance, is_same_name, set_script_instance};
pub(super) use spec::{Arguments, ClassSpec, Creation, Parameter, Type};
