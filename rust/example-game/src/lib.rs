//! A game's own Rust crate. Its library holds all of Ferrokit and takes the place of the addon's.

mod cipher;
mod futures;

ferrokit::entry_point!();
