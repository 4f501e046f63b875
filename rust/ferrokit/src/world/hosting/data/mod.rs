//! `KitData`: components whose values lie in the world's columns, and in no object.

pub mod data_type;
mod proxy;
pub mod reload;
pub mod script;
