//! The save crate's tests, in one binary so that it is linked once.

mod durability;
mod editing;
mod fuzz;
mod limits;
mod links;
mod round_trip;
mod support;
