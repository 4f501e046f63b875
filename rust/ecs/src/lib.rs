//! Entities, and the one store that holds their components.
//!
//! A component is a Rust struct from [`component!`], a record whose [class](declare::DataClass) is
//! declared while the game runs, or an [object](Hosted) of the host's. Each kind lies in columns
//! of the same [`Store`], so queries, snapshots and checksums treat them alike.
//!
//! ```
//! use ferrokit_ecs::{Placement, Query, Store, TypeKey, component};
//!
//! component! {
//!     /// Where an entity is.
//!     #[class("Tile")]
//!     pub struct Tile { index: u32 = 0 }
//! }
//!
//! impl Placement for Tile {
//!     type Transform = Self;
//!
//!     fn transform(&self) -> &Self {
//!         self
//!     }
//! }
//!
//! component! {
//!     /// What an entity is worth.
//!     #[class("Loot")]
//!     pub struct Loot { coins: u32 = 5 }
//! }
//!
//! let mut store = Store::<Tile>::default();
//! let chest = store.spawn(&[Loot::default().into()], Tile { index: 7 }, None);
//! let mut loot = Query::new([TypeKey::of::<Loot>()]);
//! assert_eq!(*store.rows(&mut loot), [chest]);
//! store.despawn(chest);
//! assert_eq!(store.row_count(&mut loot), 0);
//! ```

#![forbid(unsafe_code)]

#[macro_use]
pub mod declare;

mod bits;
mod bulk;
mod columns;
mod condition;
mod entities;
mod error;
mod handle;
mod hierarchy;
mod journal;
mod matches;
mod plain;
mod query;
mod snapshot;
mod store;
mod template;

pub use bulk::{Addend, Loan, Records, add_values};
pub use columns::{ColumnOf, Columns, Part, Run, View};
pub use condition::{Best, Comparison};
pub use declare::{AnyComponent, Asset, Class, Color, Component, Name, Value};
pub use entities::{Entities, MAX_ENTITIES};
pub use error::{Error, Result};
pub use handle::{ComponentRef, Entity};
pub use hierarchy::{Hierarchy, MAX_DEPTH};
pub use journal::Journal;
pub use plain::{Plain, PlainColumn, PlainField};
pub use query::Query;
pub use snapshot::{Decoder, Encoded, Encoder, Snapshot, lasting_name};
pub use store::{Placement, Store};
pub use template::{Hosted, Template, TypeKey};
