//! Scenes that enter and leave the tree over several frames.
//!
//! Godot can only instantiate a scene whole, and doing that on a thread is not safe for a game's
//! scripts. So a worker cuts the `PackedScene` into a *skeleton*, which lacks the children of its
//! `KitGradual` nodes, and small *batches* of those children. The main thread then instantiates one
//! at a time.

mod arrival;
mod blueprint;
mod budget;
mod departure;
mod node;
mod split;
mod tables;

pub(crate) use arrival::{Arrival, Entrant, Next};
pub(crate) use blueprint::{Blueprint, Reading};
pub(crate) use budget::{Budget, DEFAULT_BUDGET_MSEC, check_budget};
pub(crate) use departure::Departure;
pub use node::{KitGradual, KitGradual3D};
