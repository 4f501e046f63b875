//! Entities: their handles, the parts that they are made of, and the order that they keep.

mod access;
mod assembly;
mod column;
mod handle;
mod lifetime;
mod part;
mod query;
mod roster;
mod table;
mod uuids;

pub use handle::{ComponentRef, Entity};
pub use part::{Hosted, Part, Template, TypeKey};
pub use query::Query;

pub(crate) use assembly::{Identity, Piece};
pub(crate) use column::Column;
pub(crate) use handle::next_serial;
pub(crate) use part::Link;
pub(crate) use roster::Member;
pub(crate) use table::{Allocator, Record, Slot, Table};
