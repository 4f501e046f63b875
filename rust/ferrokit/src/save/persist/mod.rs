//! Saving a level through the `KitPersist` nodes in it.
//!
//! A *placed* node comes from a scene file, and its *home* is the path that it has there. A
//! *spawned* node is an instance of a scene that code added. Paths are relative to the root.

mod bodies;
mod connections;
mod links;
mod node;
mod order;
mod properties;
mod record;
mod restore;
mod revive;
pub(super) mod single;
mod survey;
mod wiring;

pub(crate) use bodies::teleporting;
pub(crate) use links::{find_outside, path_outside};
pub use node::KitPersist;
pub(super) use record::capture;
pub(super) use restore::{restore, summary};
