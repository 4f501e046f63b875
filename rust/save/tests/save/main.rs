//! The save crate's tests, in one binary so that it is linked once.

mod disks;
mod durability;
mod editing;
mod fuzz;
mod import;
mod kept;
mod limits;
mod links;
mod names;
mod round_trip;
mod storage;
mod support;
mod transfer;
